/* One ray's paths through a smooth cylinder.
 *
 * Phi_p is Marschner et al. 2003, equation 3, and A_p is d'Eon et al. 2011, equations 13 and 14.
 * The residual is the geometric series of all later A_p, as in Chiang et al. 2016. The absorbing
 * chord is not the one printed by Marschner or d'Eon, but the corrected one of Zinke and Weber
 * 2007, "Light Scattering from Filaments", equation 20. */
#include "bsdf/hair/fiber.h"

#include "bsdf/fresnel.h"

const char *const kr_fiber_lobe_names[] = {"R", "TT", "TRT", "residual", NULL};

/* Keeps a cosine of refraction from being 0 at an index of 1. */
#define MIN_SQUARED_COSINE 1e-12F

/* Returns ior cos(theta_t), where theta_t is the inclination inside the fibre. Seen along the axis,
 * a ray refracts by the Bravais index, which is this over cos(theta) (Marschner's appendix B). */
static float refract_inclination(float cos_theta, float ior) {
    return sqrtf((ior - 1) * (ior + 1) + kr_square(cos_theta) + MIN_SQUARED_COSINE);
}

kr_fiber_paths kr_fiber_trace(kr_angle theta, float h, float ior, kr_rgb absorption) {
    float ior_cos_theta_t = refract_inclination(theta.cos, ior);
    float sin_gamma_t = h * theta.cos / ior_cos_theta_t;
    float cos_gamma = kr_complement(h), cos_gamma_t = kr_complement(sin_gamma_t);
    kr_float4 gammas = kr_atan2_4((kr_float4){h, sin_gamma_t}, (kr_float4){cos_gamma, cos_gamma_t});

    float fresnel = kr_fresnel_dielectric(theta.cos * cos_gamma, ior);
    float chord = 2 * cos_gamma_t * ior / ior_cos_theta_t;
    kr_rgb transmittance = kr_exp4(absorption * -chord);
    kr_rgb round_trip = fresnel * transmittance;
    kr_rgb tt = kr_square(1 - fresnel) * transmittance, trt = tt * round_trip;
    kr_rgb residual = trt * round_trip / kr_max4(1 - round_trip, kr_splat(1e-9F));

    const kr_float4 p = {0, 1, 2, 3};
    return (kr_fiber_paths){
        {kr_splat(fresnel), tt, trt, residual}, p * (2 * gammas[1] + KR_PI) - 2 * gammas[0], chord};
}

kr_fiber_crossings kr_fiber_cross(float cos_theta, kr_float4 h, float ior) {
    const float ior_cos_theta_t = refract_inclination(cos_theta, ior);
    const kr_float4 sin_gamma_t = h * (cos_theta / ior_cos_theta_t);
    const kr_float4 cos_gamma = kr_sqrt4(kr_max4(1 - h * h, kr_splat(0))),
                    cos_gamma_t = kr_sqrt4(kr_max4(1 - sin_gamma_t * sin_gamma_t, kr_splat(0)));

    /* The Fresnel equations, in the form that kr_fresnel_dielectric uses. */
    const kr_float4 cos_i = cos_theta * cos_gamma, scaled = ior * ior * cos_i;
    const kr_float4 g = kr_sqrt4((ior - 1) * (ior + 1) + cos_i * cos_i + MIN_SQUARED_COSINE);
    const kr_float4 perpendicular = (cos_i - g) / (cos_i + g),
                    parallel = (scaled - g) / (scaled + g);
    return (kr_fiber_crossings){kr_atan2_4(h, cos_gamma), kr_atan2_4(sin_gamma_t, cos_gamma_t),
                                (perpendicular * perpendicular + parallel * parallel) / 2,
                                cos_gamma_t * (2 * ior / ior_cos_theta_t)};
}
