/* What the physical hair models share: a material in physical terms, and how one fibre of it
 * differs from the next. The material of each such model starts with a kr_hair. */
#pragma once

#include "bsdf/hair/fiber.h"
#include "bsdf/hair/fiber_lobes.h"
#include "bsdf/hair/hair_params.h"
#include "bsdf/hair/longitudinal.h"

/* The longitudinal shape of each lobe, in radians of theta_i + theta_o. */
typedef struct kr_lobe_shape {
    kr_float4 width; /* The standard deviation beta_p. */
    kr_float4 shift; /* The position of the peak, delta_p. */
} kr_lobe_shape;

/* A physical hair material, before the variation between strands. */
typedef struct kr_hair {
    const kr_hair_params *params;
    kr_rgb absorption; /* sigma_a, per radius. It is not used if `color_varies`. */
    kr_lobe_shape shape;
    kr_longitudinal longitudinal; /* M_p for `shape`. */
    kr_float4 weights;            /* The factor on each lobe. */
    float ior;
    float tilt; /* The cuticle's tilt in radians. Positive moves R toward the root. */
    bool color_varies, shape_varies; /* Whether these differ between strands, or along them. */
} kr_hair;

/* The properties of one point of one strand. */
typedef struct kr_fiber {
    kr_rgb absorption;
    /* Where this strand's roughness and tilt lie in the material's range of variation, from -1 to
     * 1. */
    float roughness_deviate, tilt_deviate;
} kr_fiber;

/* Storage for the BSDF of a physical model. It is smaller than a kr_bsdf_state, so that dual
 * scattering can hold one within its own state. */
typedef struct kr_hair_state {
    kr_float4 storage[28];
} kr_hair_state;

/* Checks at compile time that a model's state fits in a kr_hair_state. */
#define KR_HAIR_STATE_FITS(type)                                                                   \
    _Static_assert(sizeof(type) <= sizeof(kr_hair_state), "enlarge kr_hair_state")

/* R's longitudinal standard deviation in radians, for the roughness beta_m. The mapping is
 * perceptually uniform (Chiang et al. 2016, equation 7). */
float kr_hair_longitudinal_width(float roughness);

/* The scale s of the logistic distribution around the fibre, in radians, for the roughness beta_n
 * (Chiang et al. 2016, equation 8). */
float kr_hair_logistic_scale(float azimuthal_roughness);

/* Each lobe's width over R's: TT is half as wide, and the others are twice as wide. */
#define KR_LOBE_WIDTHS ((kr_float4){1, 0.5F, 2, 2})

/* Each lobe's shift for one radian of cuticle tilt. */
#define KR_LOBE_SHIFTS ((kr_float4){-2, 1, 4, 0})

/* Converts the parameters to physical terms. They must outlive the result. */
kr_hair kr_hair_make(const kr_hair_params *params);

/* Replaces the lobes' widths and shifts, for a model that has its own parameters for them. */
void kr_hair_reshape(kr_hair *hair, kr_lobe_shape shape);

/* The fibre at a hit, with its textures, gradient and random variation applied. */
kr_fiber kr_hair_fiber(const kr_hair *hair, const kr_shape_point *point);

/* The factor by which this fibre's lobes are wider than the material's. */
static inline float kr_fiber_width_scale(const kr_hair *hair, const kr_fiber *fiber) {
    return 1 + (float)hair->params->roughness_variation * fiber->roughness_deviate;
}

/* This fibre's tilt less the material's, in radians. */
static inline float kr_fiber_extra_tilt(const kr_hair *hair, const kr_fiber *fiber) {
    return (float)kr_radians(hair->params->tilt_variation) * fiber->tilt_deviate;
}

/* The widths and shifts of this fibre's lobes. */
static inline kr_lobe_shape kr_fiber_shape(const kr_hair *hair, const kr_fiber *fiber) {
    return (kr_lobe_shape){hair->shape.width * kr_fiber_width_scale(hair, fiber),
                           hair->shape.shift + KR_LOBE_SHIFTS * kr_fiber_extra_tilt(hair, fiber)};
}

/* This fibre's M_p. */
static inline kr_longitudinal kr_fiber_longitudinal(const kr_hair *hair, const kr_fiber *fiber) {
    if (!hair->shape_varies)
        return hair->longitudinal;
    kr_lobe_shape shape = kr_fiber_shape(hair, fiber);
    return kr_longitudinal_make(shape.width * shape.width, shape.shift);
}

/* The weights for quadratic interpolation at x, between table entries at -1, 0 and 1. Tables use
 * them for a fibre's roughness and tilt deviates. */
static inline kr_vec3 kr_parabola_weights(float x) {
    return kr_vec(x * (x - 1) / 2, 1 - x * x, x * (x + 1) / 2);
}

/* The frame whose z is the tangent and whose x is an elliptical fibre's major axis. That axis is as
 * near as it can be to `wanted`, or, if that is unset, to a random direction for each strand. */
kr_frame kr_fiber_ellipse(const kr_hair *hair, const kr_shape_point *point, kr_dvec3 wanted);

/* kr_bsdf_model's `traits` for the shared parameters. A model may add flags of its own. */
unsigned kr_hair_traits(const void *material);

/* kr_bsdf_model's `describe` for the shared parameters. A model may add values of its own. */
void kr_hair_describe(const void *material, kr_builder *builder, cJSON *object);
