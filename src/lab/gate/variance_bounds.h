/* Upper bounds on the noise of a layer, from the range that its samples can have. */
#pragma once

#include "lab/gate/layer_noise.h"

/* The most variance that a pixel of one picture can have, or INFINITY if that is not known. */
double kr_variance_bound(const kr_gate_pictures *p, const kr_layer_channel *layer, int side, int x,
                         int y);

/* What the pixels around one tell of its samples, in a layer whose range is not known. */
typedef struct kr_surroundings {
    double hits;              /* the samples that may be taken to count in each picture's pixel */
    kr_value_range ranges[2]; /* of the values nearby in each picture, if `hits` is more than 1 */
} kr_surroundings;

/* Looks around the pixel (x, y). */
kr_surroundings kr_surroundings_of(const kr_gate_pictures *p, const kr_layer_channel *layer, int x,
                                   int y);

/* Where both pictures have a pattern, such as stripes, its range is taken as that of the samples.
 * Gives the most variance that the gap can then have, or else INFINITY. */
double kr_pattern_bound(const kr_surroundings *around, const kr_difference *d);
