#include "lab/gate/variance_bounds.h"

/* An albedo's sample is taken to be at most this times white, or times the albedo nearby. */
#define MAX_ALBEDO_WEIGHT 4

/* A lobe's variance is at most twice the picture's plus twice that of its share of the picture. */
#define LIGHT_MARGIN 2

/* A pixel's hits are not counted. Where every pixel within this distance has some in both pictures,
 * it probably has FEW_HITS at least, and is credited with no more than MANY_HITS, so that one stray
 * pixel never fails. */
enum { COVERAGE_RADIUS = 2, FEW_HITS = 3, MANY_HITS = 24 };

/* A pixel of FEW_HITS shows no more than this squared normal deviate (see kr_difference_start). */
#define MAX_SQUARED_DEVIATE_OF_FEW 5.0

/* A picture has a pattern like the gap's if its values nearby span this share of the gap. */
#define MIN_PATTERN_SHARE 0.75

/* The most variance that a sample from 0 to `most` can have, given its mean (Bhatia and Davis
 * 2000). */
static double bhatia_davis(double mean, double most) {
    return fmax(mean * (most - mean), 0);
}

/* A unit vector's components have 1 less its mean's squared length as their total variance. */
static double vector_variance(const kr_gate_pictures *p, const kr_layer_channel *layer, int side,
                              int x, int y) {
    double square = 0;
    for (int axis = 0; axis < 3; axis++)
        square += pow(kr_gate_value(p, layer->axes[axis], side, x, y), 2);
    return square > 0 ? fmax(1 - square, 0) : 0;
}

/* Light is never negative, so its standard error is also no more than its value. */
static double light_bound(const kr_gate_pictures *p, const kr_layer_channel *layer, int side, int x,
                          int y) {
    double mean = kr_gate_value(p, layer->channel, side, x, y);
    if (p->variance[layer->color].index[side] == KR_ABSENT)
        return mean * mean;
    const kr_channel_pair picture = {{layer->color, layer->color}};
    double most = kr_gate_local_range(p, picture, side, x, y).greatest;
    double of_share = bhatia_davis(mean, most) / kr_gate_samples(p, side, x, y);
    double of_picture = kr_gate_local_range(p, p->variance[layer->color], side, x, y).greatest;
    return fmin(LIGHT_MARGIN * (fmax(of_picture, 0) + p->lost_variance[side] + of_share),
                mean * mean);
}

double kr_variance_bound(const kr_gate_pictures *p, const kr_layer_channel *layer, int side, int x,
                         int y) {
    double samples = kr_gate_samples(p, side, x, y);
    double mean = kr_gate_value(p, layer->channel, side, x, y);
    if (isinf(samples))
        return 0;
    if (samples < 2)
        return INFINITY;
    switch (layer->kind) {
    case KR_SAMPLES_OF_LIGHT:
        return light_bound(p, layer, side, x, y);
    case KR_SAMPLES_OF_COVERAGE:
        return bhatia_davis(mean, 1) / (samples - 1);
    case KR_SAMPLES_OF_ALBEDO: {
        double nearby = kr_gate_local_range(p, layer->channel, side, x, y).greatest;
        return bhatia_davis(mean, MAX_ALBEDO_WEIGHT * fmax(nearby, 1)) / (samples - 1);
    }
    case KR_SAMPLES_OF_VECTORS:
        return vector_variance(p, layer, side, x, y) / (samples - 1);
    default:
        return INFINITY;
    }
}

kr_surroundings kr_surroundings_of(const kr_gate_pictures *p, const kr_layer_channel *layer, int x,
                                   int y) {
    kr_neighborhood around = kr_neighborhood_of(p, x, y, COVERAGE_RADIUS);
    kr_surroundings found = {.ranges = {{INFINITY, -INFINITY}, {INFINITY, -INFINITY}}};
    for (int side = 0; side < 2; side++)
        for (int v = around.top; v < around.bottom; v++)
            for (int u = around.left; u < around.right; u++) {
                double value = kr_gate_value(p, layer->channel, side, u, v);
                kr_value_range *range = &found.ranges[side];
                if (!isfinite(value) || value == layer->no_hit)
                    return (kr_surroundings){.hits = 1};
                range->least = value < range->least ? value : range->least;
                range->greatest = value > range->greatest ? value : range->greatest;
            }
    double samples =
        fmin(kr_gate_samples(p, KR_REFERENCE, x, y), kr_gate_samples(p, KR_TEST, x, y));
    found.hits = layer->is_one_sample ? 1 : fmin(samples, MANY_HITS);
    return found;
}

double kr_pattern_bound(const kr_surroundings *around, const kr_difference *d) {
    const kr_value_range *ranges = around->ranges;
    for (int side = 0; side < 2; side++)
        if (around->hits < FEW_HITS ||
            ranges[side].greatest - ranges[side].least < MIN_PATTERN_SHARE * fabs(d->gap))
            return INFINITY;
    double least = fmin(ranges[0].least, ranges[1].least);
    double span = fmax(ranges[0].greatest, ranges[1].greatest) - least;
    double of_samples = bhatia_davis(d->reference - least, span) +
                        bhatia_davis(d->reference + d->gap - least, span);
    return of_samples / (FEW_HITS - 1) + d->gap * d->gap / MAX_SQUARED_DEVIATE_OF_FEW;
}
