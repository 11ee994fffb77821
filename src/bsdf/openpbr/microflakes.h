/* Fuzz as the specification defines it: a layer of unit depth, of white mirror flakes that lie as
 * on upright fibres (Zeltner, Burley and Chiang 2022, "Practical Multiple-Scattering Sheen Using
 * Linearly Transformed Cosines"). Their normals are those of the ellipsoid diag(1, 1, sigma^2) in
 * the SGGX distribution of Heitz et al. 2015. */
#pragma once

#include "bsdf/openpbr/passage.h"

/* The share of light that passes along w without meeting a flake. */
float kr_microflakes_clear(float roughness, kr_vec3 w);

/* That light is no part of the estimate for a target. */
kr_passage kr_microflakes_walk(float roughness, const kr_arrival *arrival);
