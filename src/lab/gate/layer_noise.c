#include "lab/gate/layer_noise.h"

#include "film/layers.h"
#include "lab/gate/spatial_noise.h"
#include "lab/gate/variance_bounds.h"

#include <string.h>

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
    kr_layer_channel found = {.channel = kr_gate_find_channel(p->input, name), .no_hit = NAN};
    const kr_layer layer = kr_layer_of_channel(name);
    const char *dot = strrchr(name, '.');
    const char *color = dot && dot[1] && !dot[2] ? strchr("RGB", dot[1]) : NULL;
    if (strcmp(name, "A") == 0 || strcmp(name, "hair_coverage.Y") == 0) {
        found.kind = KR_SAMPLES_OF_COVERAGE;
    } else if (layer.rule == KR_LAYER_MEAN_OF_HITS || layer.rule == KR_LAYER_FIRST_HIT) {
        bool is_count = strcmp(layer.name, "shadow_strands") == 0;
        found.kind = is_count ? KR_SAMPLES_OF_COUNTS : KR_SAMPLES_OF_HITS;
        found.is_one_sample = layer.rule == KR_LAYER_FIRST_HIT;
        found.no_hit = found.is_one_sample ? -1 : 0;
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

static bool has_hit(const kr_gate_pictures *p, const kr_layer_channel *layer, int side, int x,
                    int y) {
    return kr_gate_value(p, layer->channel, side, x, y) != layer->no_hit;
}

/* How far apart two samples may be: the range of the values that count in either picture, with 0.
 */
static double extent_of(const double *gaps, const double *values, int more, size_t area) {
    double least = 0, greatest = 0;
    for (size_t i = 0; i < area; i++) {
        if (!isfinite(gaps[i]))
            continue;
        double other = more == KR_REFERENCE ? values[i] + gaps[i] : values[i] - gaps[i];
        least = fmin(least, fmin(values[i], other));
        greatest = fmax(greatest, fmax(values[i], other));
    }
    return greatest - least;
}

/* What the neighbours show of a pixel's variance. */
typedef struct spatial_variances {
    double of_gap;
    double of_more; /* in the picture with more samples */
    double extent;  /* of the whole channel */
} spatial_variances;

/* For a channel whose samples have a known range. A bound that does not come from the variance
 * layer is no estimate, and so has no degrees of freedom. */
static void bound_variance(const kr_layer_channel *layer, spatial_variances spatial, double of_more,
                           double of_fewer, double ratio, kr_difference *d) {
    double bound = of_more + fmax(of_fewer, ratio * of_more);
    d->variance = fmin(spatial.of_gap, bound);
    if (ratio > 1)
        d->borrowed_variance = (1 + ratio) * fmin(fmin(spatial.of_gap, spatial.of_more), of_more);
    if (spatial.of_gap < bound || layer->kind == KR_SAMPLES_OF_LIGHT)
        d->variance_square = pow(fmax(d->variance, d->borrowed_variance), 2);
}

/* For any other channel. Where the picture with more samples is smooth, a gap can come only from
 * rare samples. Each moves the pixel by at most the extent over the hits, and their number is
 * Poisson's. */
static void estimate_variance(const kr_surroundings *around, spatial_variances spatial,
                              double ratio, kr_difference *d) {
    double of_smooth = 2 * (1 + ratio) * spatial.of_more;
    double of_rare = fabs(d->gap) * spatial.extent / around->hits;
    double of_pattern = kr_pattern_bound(around, d);
    d->variance = fmin(fmin(spatial.of_gap, of_smooth + of_rare), of_pattern);
    if (ratio > 1)
        d->borrowed_variance =
            fmin((1 + ratio) * fmin(spatial.of_gap, spatial.of_more), of_pattern);
    double estimate = d->variance < spatial.of_gap ? fmin(of_smooth, d->variance) : d->variance;
    d->variance_square = pow(fmax(estimate, d->borrowed_variance), 2);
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
            const spatial_variances spatial = {of_gaps[i], of_more[i], extent};
            double ratio = kr_sample_ratio(p, x, y, &more);
            double bound = kr_variance_bound(p, layer, more, x, y);
            double other_bound = kr_variance_bound(p, layer, 1 - more, x, y);
            if (isfinite(other_bound)) {
                bound_variance(layer, spatial, bound, other_bound, ratio, &pixels[i]);
            } else if (spatial.of_gap > 0) {
                const kr_surroundings around = kr_surroundings_of(p, layer, x, y);
                estimate_variance(&around, spatial, ratio, &pixels[i]);
            }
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
