/* N_p, the far field around a fibre: each lobe blurred, and averaged over the fibre's width.
 *
 *     N_p(phi) = 1/2 integral over h of A_p(h) D_p(phi - Phi_p(h))
 *
 * The table is of a clear fibre, with the mean and spread of the distance that the light travelled
 * inside it. Absorption is applied on look-up, so one table serves every colour. */
#pragma once

#include "bsdf/hair/fiber.h"

/* Azimuths are tabulated in this many steps from 0 to pi. */
enum { KR_AZIMUTH_STEPS = 128 };

typedef struct kr_azimuthal kr_azimuthal;

/* `blur` gives D_p at an offset from 0 to pi, up to a factor. `width` is passed on to it. */
kr_status kr_azimuthal_build(float ior, kr_float4 (*blur)(float offset, float width), float width,
                             kr_arena *arena, const kr_azimuthal **table, kr_error *error);

/* Each lobe integrated over phi. `cosine` is that of the inclination. */
void kr_azimuthal_albedos(const kr_azimuthal *table, float cosine, kr_rgb absorption,
                          kr_rgb albedos[4]);

void kr_azimuthal_eval(const kr_azimuthal *table, float cosine, float phi, kr_rgb absorption,
                       kr_rgb lobes[4]);

/* Each lobe is sampled as a clear fibre scatters it. The density is per radian. */
kr_float4 kr_azimuthal_pdf(const kr_azimuthal *table, float cosine, float phi);
float kr_azimuthal_sample(const kr_azimuthal *table, float cosine, int lobe, float u);
