/* The difference seen when flipping between two pictures, from 0 to 1: Andersson et al. 2020,
 * "FLIP: A Difference Evaluator for Alternating Images", and 2021, "Visualizing Errors in Rendered
 * High Dynamic Range Images". */
#pragma once

#include "lab/plane.h"

enum { KR_FLIP_MAX_PIXELS_PER_DEGREE = 500 };

/* Both give one error for each pixel. The first takes linear values from 0 to 1. The second chooses
 * its exposures by the reference's pixels whose last lane is above 0, of which there must be some.
 */
kr_status kr_flip_ldr(const kr_plane *reference, const kr_plane *test, double pixels_per_degree,
                      float *errors, kr_error *error);
kr_status kr_flip_hdr(const kr_plane *reference, const kr_plane *test, double pixels_per_degree,
                      float *errors, kr_error *error);
