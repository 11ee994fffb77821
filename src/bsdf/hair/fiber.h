/* The optics of a dielectric cylinder, which the physical hair models share. See Marschner, Jensen,
 * Cammarano, Worley and Hanrahan 2003, "Light Scattering from Human Hair Fibers".
 *
 * - theta is the longitudinal angle, or inclination, toward the tip: sin(theta) = w . tangent.
 * - phi is the light's azimuth less the viewer's, right-handed about the tangent. At phi = 0, light
 *   is scattered back.
 * - h = sin(gamma) is the ray's offset from the axis, in radii.
 * - S is the fibre's scattering function (BCSDF) with its cosine. M_p and N_p are the longitudinal
 *   and azimuthal factors of its lobe p, and A_p is that lobe's attenuation.
 * - The lobes R, TT, TRT and the residual (all longer paths) are the four lanes of a kr_float4. */
#pragma once

#include "bsdf/bsdf.h"
#include "math/elementary.h"

/* The lobes, by the reflections (R) and transmissions (T) along their paths. */
enum { KR_R, KR_TT, KR_TRT, KR_RESIDUAL };

/* The names of the four lobes, and then NULL. */
extern const char *const kr_fiber_lobe_names[];

/* Half the spacing of the values that 2u - 1 takes for a random float u. Adding it makes them
 * symmetric about 0, and keeps them off -1. */
#define KR_HALF_RANDOM_STEP 0x1p-24F

/* Each lobe's mean over the colour channels. */
static inline kr_float4 kr_lobe_means(const kr_rgb lobes[4]) {
    return (kr_float4){kr_mean3(lobes[0]), kr_mean3(lobes[1]), kr_mean3(lobes[2]),
                       kr_mean3(lobes[3])};
}

/* Multiplies each of the four lobes by its factor, and sets the total to their sum. */
static inline void kr_lobes_scale(kr_bsdf_value *value, kr_float4 factors) {
    for (int p = 0; p < 4; p++)
        value->lobes[p] *= factors[p];
    value->total = (value->lobes[0] + value->lobes[1]) + (value->lobes[2] + value->lobes[3]);
}

/* The probability of sampling each lobe, in proportion to its energy. */
static inline kr_float4 kr_lobe_pmf(kr_float4 energy) {
    return energy / kr_max(kr_sum4(energy), 1e-30F);
}

/* Samples a lobe's index with the uniform number `u`. `pmf` need not sum to 1. */
static inline int kr_lobe_sample(kr_float4 pmf, float u) {
    float to_tt = pmf[0], to_trt = to_tt + pmf[1], to_residual = to_trt + pmf[2];
    u *= to_residual + pmf[3];
    return (u >= to_tt) + (u >= to_trt) + (u >= to_residual);
}

/* A direction, as its longitudinal and azimuthal angles about a fibre. */
typedef struct kr_fiber_angles {
    kr_angle theta;
    float phi;
} kr_fiber_angles;

/* The frame in which a fibre's angles are measured: z is the tangent, and x is toward the
 * viewer. */
static inline kr_frame kr_fiber_frame(const kr_shape_point *point, kr_vec3 wo) {
    return kr_frame_toward(point->tangent, wo);
}

/* The longitudinal angle theta of a direction that is given in the fibre's frame. */
static inline kr_angle kr_fiber_inclination(kr_vec3 local) {
    return (kr_angle){kr_clamp(local[2], -1, 1), sqrtf(local[0] * local[0] + local[1] * local[1])};
}

/* The angles of a direction in render space. phi is from -pi to pi. */
static inline kr_fiber_angles kr_fiber_angles_of(const kr_frame *frame, kr_vec3 w) {
    kr_vec3 local = kr_to_frame(frame, w);
    return (kr_fiber_angles){kr_fiber_inclination(local), kr_atan2(local[1], local[0])};
}

/* The direction in render space that has these angles. */
static inline kr_vec3 kr_fiber_direction(const kr_frame *frame, kr_fiber_angles angles) {
    kr_angle phi = kr_angle_of(angles.phi);
    return kr_from_frame(
        frame, kr_vec(angles.theta.cos * phi.cos, angles.theta.cos * phi.sin, angles.theta.sin));
}

/* theta_i + theta_o, which is 0 on the mirror cone and twice Marschner's theta_h. */
static inline float kr_theta_sum(kr_angle theta_i, kr_angle theta_o) {
    kr_float4 thetas =
        kr_atan2_4((kr_float4){theta_i.sin, theta_o.sin}, (kr_float4){theta_i.cos, theta_o.cos});
    return thetas[0] + thetas[1];
}

/* The cosine of the difference angle theta_d = (theta_o - theta_i) / 2, which is half the length of
 * the sum of the two angles' unit vectors. */
static inline float kr_cos_theta_d(kr_angle theta_i, kr_angle theta_o) {
    return kr_min(
        sqrtf(kr_square(theta_i.cos + theta_o.cos) + kr_square(theta_i.sin + theta_o.sin)) / 2, 1);
}

/* Marschner's factor cos(theta_i) / cos^2(theta_d), which turns M_p N_p into a value of S. */
static inline float kr_marschner_projection(kr_angle theta_i, float cos_theta_d) {
    return theta_i.cos / kr_max(cos_theta_d * cos_theta_d, 1e-8F);
}

/* Where the light of one ray goes in a smooth cylinder. */
typedef struct kr_fiber_paths {
    kr_rgb attenuation[4];  /* A_p, the fraction of the light that leaves as each lobe. */
    kr_float4 exit_azimuth; /* Phi_p, the azimuth at which each lobe leaves. */
    float chord;            /* The length of one crossing of the fibre, in radii. */
} kr_fiber_paths;

/* Follows a ray that arrives with the inclination `theta` and the offset `h`. `absorption` is
 * sigma_a, per radius. */
kr_fiber_paths kr_fiber_trace(kr_angle theta, float h, float ior, kr_rgb absorption);

/* How four rays of one inclination cross a smooth cylinder, with a ray in each lane. */
typedef struct kr_fiber_crossings {
    kr_float4 gamma, gamma_t; /* The angles of incidence and refraction, seen along the axis. */
    kr_float4 fresnel;        /* The reflectance at the surface. */
    kr_float4 chord;          /* The length of one crossing, in radii. */
} kr_fiber_crossings;

/* Refracts rays with the offsets `h`, as kr_fiber_trace does one. `ior` must be 1 or more. */
kr_fiber_crossings kr_fiber_cross(float cos_theta, kr_float4 h, float ior);
