/* Vectors, colours and frames. Vectors and colours are SIMD values whose last lane means nothing,
 * so that formulas can be written with operators. */
#pragma once

#include "math/simd.h"

typedef kr_float4 kr_vec3;
typedef kr_float4 kr_rgb; /* linear Rec.709 */

/* As stored in arrays. */
typedef struct kr_packed3 {
    float x, y, z;
} kr_packed3;

typedef struct kr_uv {
    float u, v;
} kr_uv;

static inline kr_vec3 kr_vec(float x, float y, float z) {
    return (kr_vec3){x, y, z, 0};
}

static inline kr_vec3 kr_unpack(kr_packed3 p) {
    return kr_vec(p.x, p.y, p.z);
}

static inline kr_packed3 kr_pack(kr_vec3 v) {
    return (kr_packed3){v[0], v[1], v[2]};
}

static inline float kr_sum3(kr_vec3 v) {
    return v[0] + v[1] + v[2];
}

static inline float kr_mean3(kr_vec3 v) {
    return kr_sum3(v) * (1 / 3.F);
}

static inline float kr_max3(kr_vec3 v) {
    return kr_max(v[0], kr_max(v[1], v[2]));
}

/* The least of the first three lanes. */
static inline float kr_min3(kr_vec3 v) {
    return -kr_max3(-v);
}

static inline bool kr_equal3(kr_vec3 a, kr_vec3 b) {
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

static inline bool kr_is_finite3(kr_vec3 v) {
    return isfinite(v[0]) && isfinite(v[1]) && isfinite(v[2]);
}

static inline float kr_dot(kr_vec3 a, kr_vec3 b) {
    return kr_sum3(a * b);
}

static inline kr_vec3 kr_cross(kr_vec3 a, kr_vec3 b) {
    return kr_vec(a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]);
}

static inline float kr_length(kr_vec3 v) {
    return sqrtf(kr_dot(v, v));
}

static inline kr_vec3 kr_normalize(kr_vec3 v) {
    return v * (1 / kr_length(v));
}

/* `fallback` if `v` is too short to have a direction. */
static inline kr_vec3 kr_normalize_or(kr_vec3 v, kr_vec3 fallback) {
    float squared = kr_dot(v, v);
    return squared > 1e-35F ? v * (1 / sqrtf(squared)) : fallback;
}

/* The part of `v` at right angles to the unit vector `axis`. */
static inline kr_vec3 kr_reject(kr_vec3 v, kr_vec3 axis) {
    return v - axis * kr_dot(v, axis);
}

/* The mirror image of `v` about `normal`; both point away from the surface. */
static inline kr_vec3 kr_reflect(kr_vec3 v, kr_vec3 normal) {
    return normal * (2 * kr_dot(v, normal)) - v;
}

/* Likewise through the surface, by Snell's law. `eta` is the far side's index over the near side's,
 * and the light must not be totally reflected. */
static inline kr_vec3 kr_refract(kr_vec3 v, kr_vec3 normal, float eta) {
    kr_vec3 across = kr_reject(v, normal) * (-1 / eta);
    return across - normal * kr_sqrt(1 - kr_dot(across, across));
}

/* Right-handed and orthonormal. */
typedef struct kr_frame {
    kr_vec3 x, y, z;
} kr_frame;

/* Some frame about the unit vector `z` (Duff et al. 2017). */
static inline kr_frame kr_frame_about(kr_vec3 z) {
    float sign = copysignf(1, z[2]);
    float a = -1 / (sign + z[2]), b = z[0] * z[1] * a;
    return (kr_frame){kr_vec(1 + sign * z[0] * z[0] * a, sign * b, -sign * z[0]),
                      kr_vec(b, sign + z[1] * z[1] * a, -z[1]), z};
}

/* The frame about `z` whose x is nearest the unit vector `toward`; any, if the two are parallel. */
static inline kr_frame kr_frame_toward(kr_vec3 z, kr_vec3 toward) {
    kr_vec3 y = kr_cross(z, toward);
    if (!(kr_dot(y, y) > 1e-12F))
        return kr_frame_about(z);
    kr_vec3 x = kr_normalize(kr_cross(y, z));
    return (kr_frame){x, kr_cross(z, x), z};
}

static inline kr_vec3 kr_to_frame(const kr_frame *frame, kr_vec3 v) {
    return kr_vec(kr_dot(v, frame->x), kr_dot(v, frame->y), kr_dot(v, frame->z));
}

static inline kr_vec3 kr_from_frame(const kr_frame *frame, kr_vec3 v) {
    return frame->x * v[0] + frame->y * v[1] + frame->z * v[2];
}
