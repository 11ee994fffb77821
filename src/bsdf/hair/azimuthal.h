/* A table of N_p, the far-field azimuthal scattering function: each lobe is blurred by a
 * distribution D_p, and averaged over the fibre's width (d'Eon et al. 2011, equation 10).
 *
 *     N_p(phi) = 1/2 integral over h of A_p(h) D_p(phi - Phi_p(h))
 *
 * The table is for a fibre that absorbs nothing, and holds the mean and variance of the distance
 * that the light travelled inside it. Absorption is applied on look-up, so one table serves every
 * colour. In each function, `cos_theta` is the cosine of the inclination. */
#pragma once

#include "bsdf/hair/fiber.h"

/* Azimuths are tabulated in this many steps from 0 to pi. */
enum { KR_AZIMUTH_STEPS = 128 };

/* The table for one index of refraction and one D_p. */
typedef struct kr_azimuthal kr_azimuthal;

/* Builds a table in `arena`. `distribution` gives D_p, up to a constant factor, at an offset from 0
 * to pi. `width` is passed on to it. */
kr_status kr_azimuthal_build(float ior, kr_float4 (*distribution)(float offset, float width),
                             float width, kr_arena *arena, const kr_azimuthal **table,
                             kr_error *error);

/* Each lobe's N_p, integrated over phi. */
void kr_azimuthal_albedos(const kr_azimuthal *table, float cos_theta, kr_rgb absorption,
                          kr_rgb albedos[4]);

/* Each lobe's N_p at `phi`, which is from -pi to pi. */
void kr_azimuthal_eval(const kr_azimuthal *table, float cos_theta, float phi, kr_rgb absorption,
                       kr_rgb lobes[4]);

/* Roughly the median of |phi| in each lobe, without absorption. */
kr_float4 kr_azimuthal_medians(const kr_azimuthal *table, float cos_theta);

/* The pdf of kr_azimuthal_sample for each lobe, per radian. */
kr_float4 kr_azimuthal_pdf(const kr_azimuthal *table, float cos_theta, float phi);

/* Samples phi in proportion to one lobe's N_p without absorption. */
float kr_azimuthal_sample(const kr_azimuthal *table, float cos_theta, int lobe, float u);
