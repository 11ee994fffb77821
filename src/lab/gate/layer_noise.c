#include "lab/gate/layer_noise.h"

#include "film/layers.h"
#include "lab/gate/spatial_noise.h"

#include <string.h>

/* An albedo's sample is taken to be at most this times white, or times the albedo nearby. */
#define MAX_ALBEDO_WEIGHT 4

/* A lobe's variance is at most twice the picture's plus twice that of its share of the picture. */
#define LIGHT_MARGIN 2

/* A pixel's hits are not counted. With no more than these assumed, one stray pixel never fails. */
enum { MAX_ASSUMED_HITS = 24 };

/* Describes a channel of keratin's own layers of unit vectors. */
static void find_axes(const kr_gate_pictures *p, const char *layer, kr_layer_channel *found) {
    found->kind = KR_SAMPLES_OF_VECTORS;
    for (int axis = 0; axis < 3; axis++) {
        char name[32];
        snprintf(name, sizeof name, "%s.%c", layer, "XYZ"[axis]);
        found->axes[axis] = kr_gate_find_channel(p->input, name);
        if (found->axes[axis].index[0] == KR_ABSENT || found->axes[axis].index[1] == KR_ABSENT)
            found->kind = KR_SAMPLES_UNKNOWN;
    }
}

kr_layer_channel kr_layer_channel_of(const kr_gate_pictures *p, const char *name) {
    kr_layer_channel found = {.channel = kr_gate_find_channel(p->input, name)};
    const kr_layer layer = kr_layer_of_channel(name);
    const char *dot = strrchr(name, '.');
    const char *color = dot && dot[1] && !dot[2] ? strchr("RGB", dot[1]) : NULL;
    if (strcmp(name, "A") == 0 || strcmp(name, "hair_coverage.Y") == 0) {
        found.kind = KR_SAMPLES_OF_COVERAGE;
    } else if (layer.rule == KR_LAYER_MEAN_OF_HITS || layer.rule == KR_LAYER_FIRST_HIT) {
        bool is_count = strcmp(layer.name, "shadow_strands") == 0;
        found.kind = is_count ? KR_SAMPLES_OF_COUNTS : KR_SAMPLES_OF_HITS;
        found.no_hit = layer.rule == KR_LAYER_FIRST_HIT ? -1 : 0;
    } else if (strcmp(layer.channels, "XYZ") == 0) {
        find_axes(p, layer.name, &found);
    } else if (layer.name && strcmp(layer.name, "albedo") == 0) {
        found.kind = KR_SAMPLES_OF_ALBEDO;
    } else if (color && (layer.name || strncmp(name, "light_", 6) == 0 ||
                         strncmp(name, "emissive_objects.", 17) == 0)) {
        found.kind = KR_SAMPLES_OF_LIGHT;
        found.color = *color == 'R' ? 0 : *color == 'G' ? 1 : 2;
    }
    return found;
}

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
    return fmin(LIGHT_MARGIN * (fmax(of_picture, 0) + of_share), mean * mean);
}

/* The most variance that a pixel of one picture can have, or INFINITY if that is not known. */
static double variance_bound(const kr_gate_pictures *p, const kr_layer_channel *layer, int side,
                             int x, int y) {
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

static bool has_hit(const kr_gate_pictures *p, const kr_layer_channel *layer, int side, int x,
                    int y) {
    return kr_gate_value(p, layer->channel, side, x, y) != layer->no_hit;
}

/* The greatest value of a channel in either picture, less the least, among the pixels that count.
 */
static double extent_of(const double *gaps, const double *values, int more, size_t area) {
    double least = INFINITY, greatest = -INFINITY;
    for (size_t i = 0; i < area; i++) {
        if (!isfinite(gaps[i]))
            continue;
        double other = more == KR_REFERENCE ? values[i] + gaps[i] : values[i] - gaps[i];
        least = fmin(least, fmin(values[i], other));
        greatest = fmax(greatest, fmax(values[i], other));
    }
    return fmax(greatest - least, 0);
}

/* Where the picture with more samples is smooth, a gap can come only from rare samples. Each moves
 * a pixel by no more than the channel's `extent` over the hits, and their number is Poisson's. */
static double rare_sample_bound(const kr_gate_pictures *p, int x, int y, double gap,
                                double extent) {
    double hits = fmin(kr_gate_samples(p, KR_REFERENCE, x, y), kr_gate_samples(p, KR_TEST, x, y));
    return fabs(gap) * extent / fmin(hits, MAX_ASSUMED_HITS);
}

/* Detail cancels in the gaps, which so give the noise of both pictures. That of the picture with
 * more samples is no more than this, nor than its own pixels show. */
void kr_layer_differences(const kr_gate_pictures *p, const kr_layer_channel *layer, bool only_hits,
                          double *scratch, kr_difference *pixels) {
    size_t area = kr_window_area(&p->input->window), i = 0;
    double *of_gaps = scratch, *of_more = scratch + area;
    double scale = layer->kind == KR_SAMPLES_OF_VECTORS || layer->kind == KR_SAMPLES_OF_COVERAGE;
    int more = 0;
    for (int y = 0; y < p->height; y++)
        for (int x = 0; x < p->width; x++, i++) {
            bool counts = !only_hits || (has_hit(p, layer, KR_REFERENCE, x, y) &&
                                         has_hit(p, layer, KR_TEST, x, y));
            pixels[i] =
                counts ? kr_difference_start(p, layer->channel, scale, x, y) : (kr_difference){0};
            kr_sample_ratio(p, x, y, &more);
            double values[2];
            for (int side = 0; side < 2; side++)
                values[side] = counts ? kr_gate_value(p, layer->channel, side, x, y) : NAN;
            of_gaps[i] = values[KR_TEST] - values[KR_REFERENCE];
            of_more[i] = values[more];
        }
    double extent = extent_of(of_gaps, of_more, more, area);
    kr_spatial_variance(p, of_gaps, scratch + 2 * area);
    kr_spatial_variance(p, of_more, scratch + 2 * area);
    i = 0;
    for (int y = 0; y < p->height; y++)
        for (int x = 0; x < p->width; x++, i++) {
            kr_difference *d = &pixels[i];
            double ratio = kr_sample_ratio(p, x, y, &more);
            const double bounds[] = {variance_bound(p, layer, KR_REFERENCE, x, y),
                                     variance_bound(p, layer, KR_TEST, x, y)};
            double bound = bounds[more] + fmax(bounds[1 - more], ratio * bounds[more]);
            if (isinf(bound) && ratio > 0)
                bound = 2 * (1 + ratio) * of_more[i] + rare_sample_bound(p, x, y, d->gap, extent);
            d->variance = fmin(of_gaps[i], bound);
            if (ratio > 1)
                d->borrowed_variance =
                    (1 + ratio) * fmin(fmin(of_gaps[i], of_more[i]), bounds[more]);
            d->variance_square = pow(fmax(d->variance, d->borrowed_variance), 2);
        }
}

/* If any of a pixel's samples in the two pictures hit, the chance that only one picture has hits is
 * at most its share of the samples. The variance is that of Hoeffding's 1963 Theorem 1. */
void kr_lone_hit_terms(const kr_gate_pictures *p, const kr_layer_channel *layer, int side,
                       kr_difference *pixels) {
    for (int y = 0; y < p->height; y++)
        for (int x = 0; x < p->width; x++, pixels++) {
            bool own = has_hit(p, layer, side, x, y), other = has_hit(p, layer, 1 - side, x, y);
            int more = 0;
            double ratio = kr_sample_ratio(p, x, y, &more);
            double chance = ratio == 0 ? 0.5 : (side == more ? ratio : 1) / (1 + ratio);
            *pixels = (kr_difference){0};
            if (own || other)
                *pixels = (kr_difference){.weight = 1,
                                          .gap = (own && !other) - chance,
                                          .variance = chance > 0.5 ? chance * (1 - chance) : 0.25};
        }
}
