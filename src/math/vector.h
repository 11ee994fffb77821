/* Vectors, colours and frames. Vectors and colours are SIMD values whose last lane means nothing,
 * so that formulas can be written with operators. */
#pragma once

#include "math/simd.h"

/* A point, vector or normal. */
typedef kr_float4 kr_vec3;

/* A colour in linear Rec.709. */
typedef kr_float4 kr_rgb;

/* Three floats without the spare lane, as arrays store them. */
typedef struct kr_packed3 {
    float x, y, z;
} kr_packed3;

/* A pair of texture coordinates, barycentrics or random numbers. */
typedef struct kr_uv {
    float u, v;
} kr_uv;

/* How many UV sets a mesh may have besides its first. */
enum { KR_EXTRA_UV_SETS = 3 };

/* Makes a vector, with 0 in its spare lane. */
static inline kr_vec3 kr_vec(float x, float y, float z) {
    return (kr_vec3){x, y, z, 0};
}

/* Loads a stored vector. */
static inline kr_vec3 kr_unpack(kr_packed3 p) {
    return kr_vec(p.x, p.y, p.z);
}

/* Drops a vector's spare lane, for storing it. */
static inline kr_packed3 kr_pack(kr_vec3 v) {
    return (kr_packed3){v[0], v[1], v[2]};
}

/* Returns the sum of the first three lanes. */
static inline float kr_sum3(kr_vec3 v) {
    return v[0] + v[1] + v[2];
}

/* Returns the mean of the first three lanes. */
static inline float kr_mean3(kr_vec3 v) {
    return kr_sum3(v) * (1 / 3.F);
}

/* Returns the greatest of the first three lanes. */
static inline float kr_max3(kr_vec3 v) {
    return kr_max(v[0], kr_max(v[1], v[2]));
}

/* Returns the least of the first three lanes. */
static inline float kr_min3(kr_vec3 v) {
    return -kr_max3(-v);
}

/* Whether the first three lanes are exactly equal. */
static inline bool kr_equal3(kr_vec3 a, kr_vec3 b) {
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

/* Whether none of the first three lanes is infinite or NaN. */
static inline bool kr_is_finite3(kr_vec3 v) {
    return isfinite(v[0]) && isfinite(v[1]) && isfinite(v[2]);
}

/* Returns the dot product. */
static inline float kr_dot(kr_vec3 a, kr_vec3 b) {
    return kr_sum3(a * b);
}

/* Returns the cross product. */
static inline kr_vec3 kr_cross(kr_vec3 a, kr_vec3 b) {
    return kr_vec(a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]);
}

/* Returns the Euclidean length. */
static inline float kr_length(kr_vec3 v) {
    return sqrtf(kr_dot(v, v));
}

/* Returns the unit vector along `v`, which must not be zero. */
static inline kr_vec3 kr_normalize(kr_vec3 v) {
    return v * (1 / kr_length(v));
}

/* Returns the unit vector along `v`, or `fallback` if `v` is too short to have a direction. */
static inline kr_vec3 kr_normalize_or(kr_vec3 v, kr_vec3 fallback) {
    float squared = kr_dot(v, v);
    const float min_squared = 1e-35F; /* floats lose precision not far below this */
    return squared > min_squared ? v * (1 / sqrtf(squared)) : fallback;
}

/* Returns the part of `v` at right angles to the unit vector `axis`, like pbrt's GramSchmidt. */
static inline kr_vec3 kr_reject(kr_vec3 v, kr_vec3 axis) {
    return v - axis * kr_dot(v, axis);
}

/* Returns the mirror reflection of `v` about `normal`. Both point away from the surface. */
static inline kr_vec3 kr_reflect(kr_vec3 v, kr_vec3 normal) {
    return normal * (2 * kr_dot(v, normal)) - v;
}

/* Returns the refraction of `v` by Snell's law. `v` and `normal` point away from the surface on the
 * same side, and `eta` is the far side's index over that side's. The caller must rule out total
 * internal reflection. */
static inline kr_vec3 kr_refract(kr_vec3 v, kr_vec3 normal, float eta) {
    kr_vec3 across = kr_reject(v, normal) * (-1 / eta);
    return across - normal * kr_sqrt(1 - kr_dot(across, across));
}

/* A right-handed orthonormal basis. */
typedef struct kr_frame {
    kr_vec3 x, y, z;
} kr_frame;

/* Returns some frame whose z is the unit vector `z` (Duff et al. 2017, "Building an Orthonormal
 * Basis, Revisited"). */
static inline kr_frame kr_frame_about(kr_vec3 z) {
    float sign = copysignf(1, z[2]);
    float a = -1 / (sign + z[2]), b = z[0] * z[1] * a;
    return (kr_frame){kr_vec(1 + sign * z[0] * z[0] * a, sign * b, -sign * z[0]),
                      kr_vec(b, sign + z[1] * z[1] * a, -z[1]), z};
}

/* Returns the frame about `z` whose x is nearest the unit vector `toward`, or any frame about `z`
 * if the two are parallel. */
static inline kr_frame kr_frame_toward(kr_vec3 z, kr_vec3 toward) {
    const float min_sine_squared = 1e-12F;
    kr_vec3 y = kr_cross(z, toward);
    if (!(kr_dot(y, y) > min_sine_squared))
        return kr_frame_about(z);
    kr_vec3 x = kr_normalize(kr_cross(y, z));
    return (kr_frame){x, kr_cross(z, x), z};
}

/* Returns a vector's local coordinates in a frame. */
static inline kr_vec3 kr_to_frame(const kr_frame *frame, kr_vec3 v) {
    return kr_vec(kr_dot(v, frame->x), kr_dot(v, frame->y), kr_dot(v, frame->z));
}

/* Returns the vector that has these local coordinates in a frame. */
static inline kr_vec3 kr_from_frame(const kr_frame *frame, kr_vec3 v) {
    return frame->x * v[0] + frame->y * v[1] + frame->z * v[2];
}
