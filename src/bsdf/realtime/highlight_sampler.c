#include "bsdf/realtime/highlight_sampler.h"

#include "math/warp.h"

/* The probability of sampling the uniform sphere, and not a highlight. */
#define UNIFORM_PROBABILITY 0.5F

/* The narrowest lobe that is sampled, in radians. */
#define MIN_SAMPLED_WIDTH 0.02F

kr_highlight_sampler kr_highlight_sampler_make(const kr_shape_point *point, kr_vec3 wo,
                                               kr_float4 widths, kr_float4 shifts) {
    widths = kr_max4(widths, kr_splat(MIN_SAMPLED_WIDTH));
    kr_highlight_sampler sampler = {.frame = kr_fiber_frame(point, wo),
                                    .highlights = kr_longitudinal_make(widths * widths, shifts)};
    sampler.view = kr_longitudinal_view(&sampler.highlights,
                                        kr_fiber_inclination(kr_to_frame(&sampler.frame, wo)));
    return sampler;
}

kr_vec3 kr_highlight_sampler_sample(const kr_highlight_sampler *sampler, kr_float4 u) {
    if (u[2] < UNIFORM_PROBABILITY)
        return kr_from_frame(&sampler->frame, kr_warp_sphere(u[0], u[1]));
    int lobe = (int)kr_min(4 * (u[2] - UNIFORM_PROBABILITY) / (1 - UNIFORM_PROBABILITY), 3);
    kr_angle theta = kr_longitudinal_sample(&sampler->highlights, &sampler->view, lobe, u[0], u[3]);
    return kr_fiber_direction(&sampler->frame, (kr_fiber_angles){theta, 2 * KR_PI * u[1]});
}

float kr_highlight_sampler_pdf(const kr_highlight_sampler *sampler, kr_vec3 wi) {
    kr_angle theta = kr_fiber_inclination(kr_to_frame(&sampler->frame, wi));
    float highlight_pdf =
        kr_sum4(kr_longitudinal_eval(&sampler->highlights, &sampler->view, theta)) / (8 * KR_PI);
    return kr_lerp(highlight_pdf, 1 / (4 * KR_PI), UNIFORM_PROBABILITY);
}
