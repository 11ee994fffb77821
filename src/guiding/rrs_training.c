/* Training the cache for Russian roulette and splitting from the pilot pass's statistics.
 *
 * The most efficient splitting factor for a ray that costs C, and finds radiance with the second
 * moment M, is sqrt(M / C) times sqrt(cost / variance) of the image's own samples (Rath et al.
 * 2022, "EARS: Efficiency-Aware Russian Roulette and Splitting"). The paper iterates to a fixed
 * point; this takes one step. */
#include "guiding/rrs_cache.h"

/* A scale on all splitting factors, chosen by measurement. Training paths run without the cache, so
 * they overstate both the variance and the cost of the image's samples. */
#define FACTOR_SCALE 1.5

/* The cost, in rays, of a camera ray that misses the hair. Where hair is sparse, each path into it
 * is paid for with many that miss. */
#define COST_OF_A_MISS 0.5

/* A pilot of few rays may have missed the light. So the floor on splitting factors is 1 up to
 * RAYS_TO_LOWER_FLOOR rays, and falls as the inverse square root of their number, to MIN_FACTOR. */
#define MIN_FACTOR 0.1F
#define RAYS_TO_LOWER_FLOOR 1000

/* The greatest multiplier on splitting factors, which the dimmest regions get. */
#define MAX_PIXEL_IMPORTANCE 8

/* Nothing is learned from fewer paths than this, or from less radiance in all than MIN_RADIANCE. */
enum { MIN_PATHS = 64 };
#define MIN_RADIANCE 1e-20

/* The floor on the image's variance, relative to its second moment. */
#define MIN_RELATIVE_VARIANCE 1e-6

/* How many samples the fitted model counts for in each bin, for the second moment and the cost. */
enum { SECOND_MOMENT_PRIOR_COUNT = 200, COST_PRIOR_COUNT = 20 };

/* How many paths the overall mean counts for in each region. */
enum { REGION_PRIOR_COUNT = 2 };

static void add_sums(kr_rrs_sums *sums, const kr_rrs_sums *more, size_t count) {
    for (size_t i = 0; i < count; i++)
        sums[i] = (kr_rrs_sums){sums[i].count + more[i].count, sums[i].light + more[i].light,
                                sums[i].squares + more[i].squares, sums[i].rays + more[i].rays};
}

void kr_rrs_statistics_add(kr_rrs_statistics *sum, const kr_rrs_statistics *more) {
    for (int lane = 0; lane < 4; lane++) {
        add_sums(sum->scattered[lane], more->scattered[lane], KR_RRS_BINS);
        add_sums(sum->shadow_rays[lane], more->shadow_rays[lane], KR_RRS_SHADOW_BINS);
    }
    add_sums(&sum->paths, &more->paths, 1);
    add_sums(sum->regions, more->regions, KR_REGIONS);
    sum->misses += more->misses;
}

/* Returns a bin's index along one of its four axes. */
static int bin_along(int bin, int axis) {
    static const int sizes[] = {KR_OUTWARD_BINS, KR_AZIMUTH_BINS, KR_INCLINATION_BINS,
                                KR_DEPTH_BINS};
    for (int before = 0; before < axis; before++)
        bin /= sizes[before];
    return bin % sizes[axis];
}

/* Estimates the mean of a quantity in each bin from its `sums`. Most bins have too few samples to
 * trust their own mean. So a product of one factor for each axis is fitted to all the bins, by
 * iterative proportional fitting, and counts as `prior_count` more samples in each. */
static void estimate_means(const kr_rrs_sums *bins, const double *sums, double prior_count,
                           double *means) {
    /* Each round fits one axis. The pseudo-count keeps an empty slice near the overall mean. */
    enum { ROUNDS = 16, PSEUDO_COUNT = 4 };
    double count = 0, total = 0;
    for (int i = 0; i < KR_RRS_BINS; i++) {
        count += bins[i].count;
        total += sums[i];
    }
    double mean = total > 0 ? total / count : 0;
    for (int i = 0; i < KR_RRS_BINS; i++)
        means[i] = mean;
    for (int round = 0; round < ROUNDS && mean > 0; round++) {
        double observed[KR_DEPTH_BINS] = {0}, expected[KR_DEPTH_BINS] = {0};
        for (int i = 0; i < KR_RRS_BINS; i++) {
            observed[bin_along(i, round % 4)] += sums[i];
            expected[bin_along(i, round % 4)] += bins[i].count * means[i];
        }
        for (int i = 0; i < KR_RRS_BINS; i++) {
            int bin = bin_along(i, round % 4);
            means[i] *=
                (observed[bin] + PSEUDO_COUNT * mean) / (expected[bin] + PSEUDO_COUNT * mean);
        }
    }
    for (int i = 0; i < KR_RRS_BINS; i++)
        means[i] = (sums[i] + prior_count * means[i]) / (bins[i].count + prior_count);
}

/* Computes the factors of one light lane. `cost_per_variance` is the cost of one of the image's
 * samples, in rays, over its variance. A shadow ray's visibility is estimated by Laplace's rule of
 * succession. */
static void train_lane(const kr_rrs_statistics *statistics, int lane, double cost_per_variance,
                       kr_rrs_cache *rrs_cache) {
    const kr_rrs_sums *bins = statistics->scattered[lane];
    double sums[2][KR_RRS_BINS], squares[KR_RRS_BINS], costs[KR_RRS_BINS];
    for (int i = 0; i < KR_RRS_BINS; i++) {
        sums[0][i] = bins[i].squares;
        sums[1][i] = bins[i].rays;
    }
    estimate_means(bins, sums[0], SECOND_MOMENT_PRIOR_COUNT, squares);
    estimate_means(bins, sums[1], COST_PRIOR_COUNT, costs);
    for (int i = 0; i < KR_RRS_BINS; i++)
        rrs_cache->squared_factors[lane][i] =
            (float)(FACTOR_SCALE * FACTOR_SCALE * cost_per_variance * squares[i] / (costs[i] + 1));
    for (int i = 0; i < KR_RRS_SHADOW_BINS; i++) {
        const kr_rrs_sums *rays = &statistics->shadow_rays[lane][i];
        rrs_cache->shadow_factors[lane][i] =
            (float)sqrt(cost_per_variance * (rays->light + 1) / (rays->count + 2));
    }
}

bool kr_rrs_cache_train(const kr_rrs_statistics *statistics, kr_rrs_cache *rrs_cache) {
    const kr_rrs_sums *paths = &statistics->paths;
    if (paths->count < MIN_PATHS || !(paths->light > MIN_RADIANCE))
        return false;
    double mean = paths->light / paths->count, square = paths->squares / paths->count;
    double variance = fmax(square - mean * mean, MIN_RELATIVE_VARIANCE * square);
    rrs_cache->relative_deviation = (float)sqrt(variance / square);
    rrs_cache->min_factor = kr_clamp((float)sqrt(RAYS_TO_LOWER_FLOOR / paths->rays), MIN_FACTOR, 1);
    /* A display shows about the square root of the radiance, so noise is more visible in dim
     * regions. */
    for (int i = 0; i < KR_REGIONS; i++) {
        const kr_rrs_sums *region = &statistics->regions[i];
        rrs_cache->pixel_importance[i] =
            kr_clamp((float)sqrt((region->count + REGION_PRIOR_COUNT) /
                                 (region->light / mean + REGION_PRIOR_COUNT)),
                     1, MAX_PIXEL_IMPORTANCE);
    }
    double cost = (paths->rays + COST_OF_A_MISS * statistics->misses) / paths->count;
    for (int lane = 0; lane < 4; lane++)
        train_lane(statistics, lane, cost / variance, rrs_cache);
    return true;
}
