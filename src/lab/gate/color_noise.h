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

/* The variance that a square of chi-square terms is taken to have at least. It is that of 64
 * pixels, since a sum of fewer is far from normal. */
#define KR_CHI_SQUARE_MIN_VARIANCE (64 * 3.0)

/* Replaces each difference by its term in a chi-square test, whose sum is positive where pixels
 * differ by more than their noise, in whichever direction. */
void kr_chi_square_terms(const kr_gate_pictures *p, kr_difference *pixels);
