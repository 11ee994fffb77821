#include "lab/gate/color_noise.h"

#include "film/variance.h"
#include "lab/gate/spatial_noise.h"

/* A pixel is taken to have at least this share of the variance of its second noisiest neighbour.
 * Eight runs often agree by chance, which sixty-four do not. The noisiest may be a firefly. */
#define NEIGHBOR_SHARE 0.5

/* Stratified runs can all agree on an edge's coverage, and all be wrong. The error of n stratified
 * samples on an edge falls as n^(-3/4) (Mitchell 1996), and is less than this times that. */
#define EDGE_ERROR 0.35

/* Missing a strand altogether counts as four standard deviations. */
#define MISSED_STRAND_ERROR 0.25

/* A pixel holds a firefly if its samples' squared deviations sum to this times the median of its
 * neighbours'. */
#define FIREFLY_RATIO 25

/* The two pictures' chances of losing a firefly near that threshold differ by less than this. */
#define FIREFLY_ASYMMETRY 0.05

static size_t index_of(const kr_gate_pictures *p, int x, int y) {
    return (size_t)y * (size_t)p->width + (size_t)x;
}

/* The degrees of freedom of the variance layer. A lone sample's is a bound, not an estimate. */
static double freedom_of(double samples) {
    return samples < 2 || isinf(samples)
               ? KR_VARIANCE_RUNS - 1
               : (double)kr_variance_runs((int64_t)fmin(samples, 1e15)) - 1;
}

/* Up to nine values, from the greatest. */
typedef struct sorted_values {
    double items[9];
    int count;
} sorted_values;

/* A value that is not finite is left out. */
static void insert(sorted_values *values, double value) {
    if (!isfinite(value))
        return;
    int i = values->count++;
    for (; i > 0 && values->items[i - 1] < value; i--)
        values->items[i] = values->items[i - 1];
    values->items[i] = value;
}

/* The values of a pixel's neighbours that are no more than `most`. */
static sorted_values neighbors_of(const kr_gate_pictures *p, const double *values, int x, int y,
                                  double most) {
    kr_neighborhood around = kr_neighborhood_of(p, x, y, 1);
    sorted_values found = {0};
    for (int v = around.top; v < around.bottom; v++)
        for (int u = around.left; u < around.right; u++)
            if ((u != x || v != y) && values[index_of(p, u, v)] <= most)
                insert(&found, values[index_of(p, u, v)]);
    return found;
}

/* The greater of a pixel's two values, by magnitude. */
static double greater_value(const kr_difference *d) {
    return fmax(fabs(d->reference), fabs(d->reference + d->gap));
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

/* The step across an edge in one picture. An edge runs on through the neighbours, and a glint does
 * not, so it is the range of the values around without the extreme ones. */
static double edge_contrast(const kr_gate_pictures *p, kr_channel_pair channel, int side, int x,
                            int y) {
    kr_neighborhood around = kr_neighborhood_of(p, x, y, 1);
    sorted_values values = {0};
    for (int v = around.top; v < around.bottom; v++)
        for (int u = around.left; u < around.right; u++)
            insert(&values, kr_gate_value(p, channel, side, u, v));
    int skipped = values.count < 6 ? 0 : values.count / 3 - 1;
    return values.count ? values.items[skipped] - values.items[values.count - 1 - skipped] : 0;
}

/* The variance that stratified runs hide. An edge counts only if both pictures have it. For every
 * run to see its bright side, that side cannot be brighter than the pixel times a run's length. */
static double edge_variance(const kr_gate_pictures *p, const double contrasts[2], int x, int y,
                            const kr_difference *d) {
    double error = 0, run_length = 2;
    for (int side = 0; side < 2; side++) {
        double samples = kr_gate_samples(p, side, x, y);
        run_length = isinf(samples) ? run_length : fmax(run_length, samples / KR_VARIANCE_RUNS);
        error += 1 / (samples * sqrt(samples));
    }
    double contrast = fmin(fmin(contrasts[0], contrasts[1]), run_length * greater_value(d));
    return EDGE_ERROR * EDGE_ERROR * contrast * contrast * error;
}

/* Each run of the picture with more samples may hit a thin strand just once, and so show no noise,
 * while the other picture, with no more samples than such a run, misses it. */
static double missed_strand_variance(const kr_gate_pictures *p, const double contrasts[2], int x,
                                     int y, const kr_difference *d) {
    int more = 0;
    double share = fmin(kr_sample_ratio(p, x, y, &more) / KR_VARIANCE_RUNS, 1);
    return pow(MISSED_STRAND_ERROR * share * fmin(fabs(d->gap), contrasts[more]), 2);
}

/* The other picture's variance layer says nothing of the fireflies in a render that has none. */
static void add_spatial_variance(const kr_gate_pictures *p, kr_channel_pair channel, int side,
                                 double *scratch, kr_difference *pixels) {
    size_t area = kr_window_area(&p->input->window);
    for (int y = 0; y < p->height; y++)
        for (int x = 0; x < p->width; x++)
            scratch[index_of(p, x, y)] = kr_gate_value(p, channel, side, x, y);
    kr_spatial_variance(p, scratch, scratch + area);
    for (int y = 0; y < p->height; y++)
        for (int x = 0; x < p->width; x++) {
            kr_difference *d = &pixels[index_of(p, x, y)];
            int more = 0;
            double ratio = kr_sample_ratio(p, x, y, &more);
            double variance = fmin(scratch[index_of(p, x, y)], d->gap * d->gap);
            d->variance += variance;
            if (side == more)
                d->borrowed_variance = fmax(d->borrowed_variance, (1 + ratio) * variance);
        }
}

/* A neighbour whose noise is more than this pixel's whole value holds a glint, and does not count.
 */
static void add_neighbor_variance(const kr_gate_pictures *p, const double *variances, int x, int y,
                                  kr_difference *d) {
    const sorted_values around = neighbors_of(p, variances, x, y, pow(greater_value(d), 2));
    if (around.count < 2)
        return;
    double least_samples =
        fmin(kr_gate_samples(p, KR_REFERENCE, x, y), kr_gate_samples(p, KR_TEST, x, y));
    d->neighbor_variance = NEIGHBOR_SHARE * around.items[1];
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
            const double contrasts[] = {edge_contrast(p, channel, KR_REFERENCE, x, y),
                                        edge_contrast(p, channel, KR_TEST, x, y)};
            double edge = edge_variance(p, contrasts, x, y, d);
            d->added_variance += edge + missed_strand_variance(p, contrasts, x, y, d);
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
 * dropped whichever picture the sample fell in, and the rest differ by nothing on average. That
 * takes both pictures' variances. */
void kr_drop_fireflies(const kr_gate_pictures *p, int color, double *scratch,
                       kr_difference *pixels) {
    if (p->variance[color].index[KR_REFERENCE] == KR_ABSENT ||
        p->variance[color].index[KR_TEST] == KR_ABSENT)
        return;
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
            const sorted_values around = neighbors_of(p, scratch, x, y, INFINITY);
            double threshold =
                around.count ? FIREFLY_RATIO * around.items[around.count / 2] : INFINITY;
            double samples =
                kr_gate_samples(p, KR_REFERENCE, x, y) + kr_gate_samples(p, KR_TEST, x, y);
            if (scratch[index_of(p, x, y)] > threshold)
                pixels[index_of(p, x, y)] =
                    (kr_difference){.tolerance = FIREFLY_ASYMMETRY * sqrt(threshold) / samples};
        }
}
