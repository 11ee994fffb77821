/* The differences in the picture's red, green and blue, whose noise the variance layer gives. */
#pragma once

#include "lab/gate/difference.h"

/* Fills in each pixel's difference in one colour, which is 0, 1 or 2. `scratch` has room for two
 * values a pixel. */
void kr_color_differences(const kr_gate_pictures *p, int color, double *scratch,
                          kr_difference *pixels);

/* Takes the fireflies and glints of that colour out of the differences, since one of them can hold
 * most of a square's variance. `scratch` has room for one value a pixel. */
void kr_drop_fireflies(const kr_gate_pictures *p, int color, double *scratch,
                       kr_difference *pixels);
