/* Importance sampling for a fibre that has no sampling routine of its own. Directions come from a
 * mixture of the uniform sphere and four of d'Eon's longitudinal lobes, which lie roughly on the
 * fibre's highlights and are uniform in azimuth. */
#pragma once

#include "bsdf/hair/fiber.h"
#include "bsdf/hair/longitudinal.h"

/* The mixture at one hit. */
typedef struct kr_highlight_sampler {
    kr_frame frame;
    kr_longitudinal highlights;
    kr_shifted_view view;
} kr_highlight_sampler;

/* Makes the mixture. The lobes' `widths` and `shifts` are in radians of theta_i + theta_o. */
kr_highlight_sampler kr_highlight_sampler_make(const kr_shape_point *point, kr_vec3 wo,
                                               kr_float4 widths, kr_float4 shifts);

/* Samples a direction. `u` is uniform on [0, 1)^4. */
kr_vec3 kr_highlight_sampler_sample(const kr_highlight_sampler *sampler, kr_float4 u);

/* The pdf of a direction, per solid angle. It is never 0. */
float kr_highlight_sampler_pdf(const kr_highlight_sampler *sampler, kr_vec3 wi);
