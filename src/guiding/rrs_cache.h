/* The cache for learned Russian roulette and splitting (RRS) in hair. A pilot pass learns where
 * paths find light and at what cost, and the cache turns that into splitting factors.
 *
 * It follows Vorba and Krivanek 2016, "Adjoint-Driven Russian Roulette and Splitting in Light
 * Transport Simulation", and Rath et al. 2022, "EARS: Efficiency-Aware Russian Roulette and
 * Splitting". Hair is too fine for their caches over space. So a ray is binned instead by how deep
 * in the hair it starts, and by how it points relative to the open sky and each key light.
 *
 * What is learned only sets probabilities that are then divided out, so a poor estimate adds noise
 * but never bias. Arrays of four are indexed by light lane (optical_depth_grid.h). */
#pragma once

#include "guiding/optical_depth_grid.h"

/* The number of bins along each axis, and in all. */
enum {
    KR_DEPTH_BINS = 8,       /* by optical depth toward the light */
    KR_INCLINATION_BINS = 6, /* by the ray's inclination to the strand, relative to the light's */
    KR_AZIMUTH_BINS = 4,     /* by the ray's azimuth about the strand, relative to the light's */
    KR_OUTWARD_BINS = 4,     /* by the cosine between the ray and the way out of the hair */
    KR_RRS_SHADOW_BINS = KR_DEPTH_BINS * KR_OUTWARD_BINS,
    KR_RRS_BINS = KR_DEPTH_BINS * KR_INCLINATION_BINS * KR_AZIMUTH_BINS * KR_OUTWARD_BINS
};

/* Sums over the training samples in one bin. */
typedef struct kr_rrs_sums {
    double count;   /* the number of samples */
    double light;   /* the radiance that they found, per unit of throughput */
    double squares; /* the squares of that radiance, for the second moment */
    double rays;    /* their cost, in rays traced */
} kr_rrs_sums;

/* Adds one sample, which found `light` at a cost of `rays`. */
static inline void kr_rrs_sums_record(kr_rrs_sums *sums, double light, uint64_t rays) {
    *sums = (kr_rrs_sums){sums->count + 1, sums->light + light, sums->squares + light * light,
                          sums->rays + (double)rays};
}

/* The training statistics of some paths of the pilot pass. */
typedef struct kr_rrs_statistics {
    kr_rrs_sums scattered[4][KR_RRS_BINS];          /* rays that were scattered from hair */
    kr_rrs_sums shadow_rays[4][KR_RRS_SHADOW_BINS]; /* `light` counts the unoccluded ones */
    kr_rrs_sums paths;                              /* whole paths whose camera ray hit hair */
    kr_rrs_sums regions[KR_REGIONS];                /* whole paths, by the region of that hit */
    double misses;                                  /* camera rays that hit no hair */
} kr_rrs_statistics;

/* The trained cache. It does not change during a render. */
typedef struct kr_rrs_cache {
    const kr_optical_depth_grid *grid;
    /* A ray's splitting factor is the square root of the sum of these over the light lanes. At a
     * factor of 1, a path of unit throughput goes on as one path. */
    float squared_factors[4][KR_RRS_BINS];
    /* The floor on splitting factors, however dark the pilot found a bin. It bounds the weight that
     * a path can gain by surviving roulette. */
    float min_factor;
    /* A shadow ray's survival probability, for each nit that it would add if unoccluded. */
    float shadow_factors[4][KR_RRS_SHADOW_BINS];
    /* A multiplier on the factors, by the region that the camera ray hits. It is greater where the
     * hair is dim, since noise shows more there. */
    float pixel_importance[KR_REGIONS];
    /* The standard deviation of the paths' radiance, over its root mean square. */
    float relative_deviation;
} kr_rrs_cache;

/* Returns the bin, in each light lane, of a ray that leaves a strand with this tangent. Lanes
 * without a light get -1. */
kr_int4 kr_rrs_bins(const kr_optical_depths *depths, kr_vec3 tangent, kr_vec3 direction);

/* Returns a shadow ray's bin: its index in `shadow_rays` and `shadow_factors`. */
int kr_rrs_shadow_bin(const kr_optical_depths *depths, int lane, kr_vec3 direction);

/* Returns the splitting factor of a ray in these bins, for a unit of throughput. */
float kr_rrs_splitting_factor(const kr_rrs_cache *rrs_cache, kr_int4 bins);

/* Adds the statistics in `more` to `sum`. */
void kr_rrs_statistics_add(kr_rrs_statistics *sum, const kr_rrs_statistics *more);

/* Fills all of the cache but its `grid`. Returns false if the pilot pass found too little hair or
 * light to learn from. */
bool kr_rrs_cache_train(const kr_rrs_statistics *statistics, kr_rrs_cache *rrs_cache);
