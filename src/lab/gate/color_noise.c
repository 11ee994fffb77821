#include "lab/gate/color_noise.h"

#include "film/variance.h"
#include "lab/gate/spatial_noise.h"

/* A pixel is taken to have at least this share of the variance of its second noisiest neighbour.
 * Eight runs often agree by chance, which sixty-four do not. The noisiest may be a firefly. */
#define NEIGHBOR_SHARE 0.5

/* Stratified runs can all agree on an edge's coverage, and all be wrong. The error of n stratified
 * samples on an edge falls as n^(-3/4) (Mitchell 1996), and is less than this times that. */
#define EDGE_ERROR 0.35

/* For every run to see both sides of an edge, neither side can be much brighter than the pixel:
 * the contrast that counts is at most this times its value. */
#define MAX_EDGE_CONTRAST 4

/* A pixel holds a firefly if its samples' squared deviations sum to this times the median of its
 * neighbours'. */
#define FIREFLY_RATIO 25

/* The two pictures' chances of losing a firefly near that threshold differ by less than this. */
#define FIREFLY_ASYMMETRY 0.05

/* A chi-square term is a squared normal deviate, up to MAX_TERM, less a bound on its mean. Its
 * variance is 2, and is taken to be TERM_VARIANCE, because a sum's upper tail is long. */
#define MAX_TERM 9.0
#define TERM_MEAN 1.2
#define TERM_VARIANCE 3.0

static size_t index_of(const kr_gate_pictures *p, int x, int y) {
    return (size_t)y * (size_t)p->width + (size_t)x;
}

/* The degrees of freedom of the variance layer. A lone sample's is a bound, not an estimate. */
static double freedom_of(double samples) {
    return samples < 2 || isinf(samples)
               ? KR_VARIANCE_RUNS - 1
               : (double)kr_variance_runs((int64_t)fmin(samples, 1e15)) - 1;
}

/* Sorts the values of a pixel's neighbours into `sorted`, from the greatest. Returns their number.
 */
static int sort_neighbors(const kr_gate_pictures *p, const double *values, int x, int y,
                          double sorted[8]) {
    kr_neighborhood around = kr_neighborhood_of(p, x, y, 1);
    int count = 0;
    for (int v = around.top; v < around.bottom; v++)
        for (int u = around.left; u < around.right; u++) {
            if (u == x && v == y)
                continue;
            double value = values[index_of(p, u, v)];
            int i = count++;
            for (; i > 0 && sorted[i - 1] < value; i--)
                sorted[i] = sorted[i - 1];
            sorted[i] = value;
        }
    return count;
}

/* Each picture's variance, scaled to the other's samples, estimates that of the gap. */
static void add_variances(const kr_gate_pictures *p, int color, int x, int y, kr_difference *d) {
    int more = 0;
    double ratio = kr_sample_ratio(p, x, y, &more), sum = 0, squares = 0;
    for (int side = 0; side < 2; side++) {
        double variance = kr_gate_variance(p, color, side, x, y);
        double scaled = variance * (ratio == 0 ? 1 : side == more ? 1 + ratio : 1 + 1 / ratio);
        d->variance += variance;
        if ((side == more && ratio > 1) || p->variance[color].index[1 - side] == KR_ABSENT)
            d->borrowed_variance = fmax(d->borrowed_variance, scaled);
        sum += scaled;
        squares += scaled * scaled / freedom_of(kr_gate_samples(p, side, x, y));
    }
    double estimate = fmax(d->variance, d->borrowed_variance);
    d->variance_square = sum > 0 ? squares * (estimate / sum) * (estimate / sum) : 0;
}

/* An edge counts only if both pictures have it. */
static double edge_variance(const kr_gate_pictures *p, kr_channel_pair channel, int x, int y,
                            const kr_difference *d) {
    double contrast = MAX_EDGE_CONTRAST * fmax(fabs(d->reference), fabs(d->reference + d->gap));
    double error = 0;
    for (int side = 0; side < 2; side++) {
        kr_value_range range = kr_gate_local_range(p, channel, side, x, y);
        double samples = kr_gate_samples(p, side, x, y);
        contrast = fmin(contrast, fmax(range.greatest - range.least, 0));
        error += 1 / (samples * sqrt(samples));
    }
    return EDGE_ERROR * EDGE_ERROR * contrast * contrast * error;
}

/* The other picture's variance layer says nothing of the fireflies in a render that has none. */
static void add_spatial_variance(const kr_gate_pictures *p, kr_channel_pair channel, int side,
                                 double *scratch, kr_difference *pixels) {
    size_t area = kr_window_area(&p->input->window);
    for (int y = 0; y < p->height; y++)
        for (int x = 0; x < p->width; x++)
            scratch[index_of(p, x, y)] = kr_gate_value(p, channel, side, x, y);
    kr_spatial_variance(p, scratch, scratch + area);
    for (size_t i = 0; i < area; i++)
        pixels[i].variance += fmin(scratch[i], pixels[i].gap * pixels[i].gap);
}

static void add_neighbor_variance(const kr_gate_pictures *p, const double *variances, int x, int y,
                                  kr_difference *d) {
    double sorted[8];
    if (sort_neighbors(p, variances, x, y, sorted) < 2)
        return;
    double least_samples =
        fmin(kr_gate_samples(p, KR_REFERENCE, x, y), kr_gate_samples(p, KR_TEST, x, y));
    d->neighbor_variance = NEIGHBOR_SHARE * sorted[1];
    d->variance_square = fmax(d->variance_square, d->neighbor_variance * d->neighbor_variance /
                                                      (8 * freedom_of(least_samples)));
}

void kr_color_differences(const kr_gate_pictures *p, int color, double *scratch,
                          kr_difference *pixels) {
    const kr_channel_pair channel = {{color, color}};
    for (int y = 0; y < p->height; y++)
        for (int x = 0; x < p->width; x++) {
            kr_difference *d = &pixels[index_of(p, x, y)];
            *d = kr_difference_start(p, channel, 0, x, y);
            add_variances(p, color, x, y, d);
            double edge = edge_variance(p, channel, x, y, d);
            d->added_variance += edge;
            if (d->variance + edge > d->tolerance * d->tolerance)
                d->brightness = fabs(d->reference);
            scratch[index_of(p, x, y)] = fmax(d->variance, d->borrowed_variance);
        }
    for (int y = 0; y < p->height; y++)
        for (int x = 0; x < p->width; x++)
            add_neighbor_variance(p, scratch, x, y, &pixels[index_of(p, x, y)]);
    for (int side = 0; side < 2; side++)
        if (p->variance[color].index[side] == KR_ABSENT && isfinite(p->samples[side]))
            add_spatial_variance(p, channel, side, scratch, pixels);
}

/* A firefly is told by the size of the sample, and not by what it adds to its pixel. So a pixel is
 * dropped whichever picture the sample fell in, and the rest differ by nothing on average. */
void kr_drop_fireflies(const kr_gate_pictures *p, int color, double *scratch,
                       kr_difference *pixels) {
    for (int y = 0; y < p->height; y++)
        for (int x = 0; x < p->width; x++) {
            double *squares = &scratch[index_of(p, x, y)];
            *squares = 0;
            for (int side = 0; side < 2; side++) {
                double samples = kr_gate_samples(p, side, x, y);
                *squares += samples * samples * kr_gate_variance(p, color, side, x, y);
            }
        }
    for (int y = 0; y < p->height; y++)
        for (int x = 0; x < p->width; x++) {
            double sorted[8];
            int count = sort_neighbors(p, scratch, x, y, sorted);
            double threshold = count ? FIREFLY_RATIO * sorted[count / 2] : INFINITY;
            double samples =
                kr_gate_samples(p, KR_REFERENCE, x, y) + kr_gate_samples(p, KR_TEST, x, y);
            if (scratch[index_of(p, x, y)] > threshold)
                pixels[index_of(p, x, y)] =
                    (kr_difference){.tolerance = FIREFLY_ASYMMETRY * sqrt(threshold) / samples};
        }
}

void kr_chi_square_terms(const kr_gate_pictures *p, kr_difference *pixels) {
    for (size_t i = 0; i < kr_window_area(&p->input->window); i++) {
        const kr_difference *d = &pixels[i];
        double z = kr_normal_of_t(d->gap / kr_difference_deviation(d), kr_difference_freedom(d));
        bool counts = d->brightness > 0 || fabs(d->gap) > d->tolerance;
        pixels[i] = (kr_difference){.weight = 1,
                                    .gap = counts ? fmin(z * z, MAX_TERM) - TERM_MEAN : 0,
                                    .variance = counts ? TERM_VARIANCE : 0};
    }
}
