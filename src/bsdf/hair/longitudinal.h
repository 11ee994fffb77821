/* M_p, the spread of each lobe along the fibre (d'Eon et al. 2011, "An Energy-Conserving Hair
 * Reflectance Model"), with the exact sampling of d'Eon, Marschner and Hanika 2013.
 *
 *     M = I0(cos_i cos_o / v) exp(-(sin_i sin_o + 1) / v) / (v (1 - exp(-2 / v)))
 *
 * It integrates to 1 against cos(theta_i). We take exp(x) out of I0(x) and merge the exponents into
 * a sum of squares, which stays precise in floats at any variance v. */
#pragma once

#include "math/elementary.h"

typedef struct kr_longitudinal {
    kr_float4 inverse_variance, normalization;
    kr_float4 sin_shift, cos_shift; /* of delta_p: lobes peak at theta_i + theta_o = delta_p */
} kr_longitudinal;

/* The viewer's inclination less each lobe's shift. */
typedef struct kr_shifted_view {
    kr_float4 sin, cos;
} kr_shifted_view;

static inline kr_longitudinal kr_longitudinal_make(kr_float4 variance, kr_float4 shift) {
    kr_float4 inverse = 1 / variance;
    return (kr_longitudinal){inverse, inverse / (1 - kr_exp4(-2 * inverse)), kr_sin4(shift),
                             kr_sin4(shift + KR_PI / 2)};
}

static inline kr_shifted_view kr_longitudinal_view(const kr_longitudinal *m, kr_angle theta_o) {
    kr_float4 sin = theta_o.sin * m->cos_shift - theta_o.cos * m->sin_shift;
    kr_float4 cos = theta_o.cos * m->cos_shift + theta_o.sin * m->sin_shift;
    return (kr_shifted_view){sin, kr_abs4(cos)};
}

/* I0(x) exp(-x), to 5e-7 (Abramowitz and Stegun, 9.8.1 and 9.8.2). */
static inline kr_float4 kr_bessel_i0_scaled(kr_float4 x) {
    static const float near[] = {1,          3.5156229F, 3.0899424F, 1.2067492F,
                                 0.2659732F, 0.0360768F, 0.0045813F};
    static const float far[] = {0.39894228F,  0.01328592F, 0.00225319F,  -0.00157565F, 0.00916281F,
                                -0.02057706F, 0.02635537F, -0.01647633F, 0.00392377F};
    kr_float4 low = kr_min4(x, kr_splat(3.75F)), inverse = 1 / kr_max4(x, kr_splat(3.75F));
    return kr_select4(x < 3.75F, KR_POLYNOMIAL4(low * low * (1 / 14.0625F), near) * kr_exp4(-low),
                      KR_POLYNOMIAL4(3.75F * inverse, far) * kr_sqrt4(inverse));
}

static inline kr_float4 kr_longitudinal_eval(const kr_longitudinal *m, const kr_shifted_view *view,
                                             kr_angle theta_i) {
    kr_float4 across = theta_i.cos - view->cos, along = theta_i.sin + view->sin;
    kr_float4 falloff = kr_exp4((across * across + along * along) * m->inverse_variance * -0.5F);
    return kr_bessel_i0_scaled(theta_i.cos * view->cos * m->inverse_variance) * falloff *
           m->normalization;
}

/* M is a von Mises-Fisher lobe about the mirror direction, summed over azimuths: so draw from that
 * lobe and keep the inclination. */
static inline kr_angle kr_longitudinal_sample(const kr_longitudinal *m, const kr_shifted_view *view,
                                              int lobe, float u, float v) {
    float inverse_variance = m->inverse_variance[lobe];
    float covered = inverse_variance / m->normalization[lobe]; /* 1 - exp(-2 / v) */
    float drop = kr_min(-kr_log4(kr_splat(1 - u * covered))[0] / inverse_variance, 2);
    float off_axis = kr_sqrt(drop * (2 - drop));
    kr_angle around = kr_angle_of(KR_PI * v);
    float in_plane = off_axis * around.cos, out_of_plane = off_axis * around.sin;
    float outward = (1 - drop) * view->cos[lobe] + in_plane * view->sin[lobe];
    return (kr_angle){in_plane * view->cos[lobe] - (1 - drop) * view->sin[lobe],
                      sqrtf(outward * outward + out_of_plane * out_of_plane)};
}
