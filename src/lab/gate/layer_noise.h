/* The differences in alpha and in the layers, which have no variance layer of their own. Their
 * noise is estimated from neighbouring pixels, and held to what their samples' range allows. */
#pragma once

#include "lab/gate/difference.h"

/* What is known of a channel's samples. */
typedef enum kr_sample_kind {
    KR_SAMPLES_UNKNOWN,
    KR_SAMPLES_OF_LIGHT,    /* a share of the picture's sample in the same colour */
    KR_SAMPLES_OF_COVERAGE, /* from 0 to 1 */
    KR_SAMPLES_OF_ALBEDO,   /* weights, which are seldom much more than 1 */
    KR_SAMPLES_OF_VECTORS,  /* a component of a unit vector, or of none */
    KR_SAMPLES_OF_HITS,     /* only those that hit something count; see `no_hit` */
    KR_SAMPLES_OF_COUNTS    /* the same, but a hit may also have the value that means none */
} kr_sample_kind;

/* A channel that both pictures have, other than red, green and blue. */
typedef struct kr_layer_channel {
    kr_channel_pair channel;
    kr_sample_kind kind;
    int color;               /* of light: 0, 1 or 2 */
    kr_channel_pair axes[3]; /* of a vector: all of its components */
    double no_hit;           /* the value of a pixel where no sample hit anything, or NaN */
    bool is_one_sample;      /* a pixel has its first hit's value, and not a mean */
} kr_layer_channel;

/* Describes a channel by its name, which both pictures must have. */
kr_layer_channel kr_layer_channel_of(const kr_gate_pictures *p, const char *name);

/* Fills in each pixel's difference. If `only_hits`, a pixel counts only where both pictures hit
 * something, because more samples find a thin strand in more pixels. `scratch` has room for three
 * values a pixel. */
void kr_layer_differences(const kr_gate_pictures *p, const kr_layer_channel *layer, bool only_hits,
                          double *scratch, kr_difference *pixels);

/* Fills in the terms of a binomial test, whose sum is positive where too many pixels have a hit in
 * the picture `side` alone. */
void kr_lone_hit_terms(const kr_gate_pictures *p, const kr_layer_channel *layer, int side,
                       kr_difference *pixels);
