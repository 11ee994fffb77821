/* Rays, and what a shape says about the point where one meets it. */
#pragma once

#include "math/transform.h"

/* A generous bound on the rounding error of a few float operations, relative to their operands. */
#define KR_ROUNDING 5e-7F

typedef struct kr_line {
    kr_vec3 origin, direction;
} kr_line;

typedef struct kr_dline {
    kr_dvec3 origin, direction;
} kr_dline;

/* A hit as the ray tracer reports it, in the shape's own space. */
typedef struct kr_shape_hit {
    kr_line ray;
    float distance; /* in lengths of the ray's direction */
    uint32_t primitive;
    float u, v;
    kr_vec3 normal; /* not normalised; a quadric may leave it zero */
} kr_shape_hit;

/* What a path brings to a point. Zeros suit a path in a vacuum. */
typedef struct kr_path_context {
    float ambient_ior; /* of the medium outside the shape; 0 stands for 1 */
    float wavelength;  /* in nanometres, once dispersion has made the path choose one */
    uint32_t seed;     /* the same all along the path */
    bool from_camera;
    kr_vec3 camera_up;
    bool in_subsurface; /* it has walked there through the shape's own subsurface */
} kr_path_context;

/* Directions are of unit length. Normals point out of the shape, whichever side was hit. */
typedef struct kr_shape_point {
    kr_vec3 position;
    kr_vec3 normal, shading_normal;
    kr_vec3 tangent;   /* where u grows; on a strand, toward the tip */
    kr_vec3 bitangent; /* where v grows */
    kr_rgb color;      /* on a strand: from its file, if that has one */
    float error;       /* a ray that starts this far off, along the normal, is clear of the shape */
    kr_uv uv;          /* on a strand: root to tip, and across it */
    float h;           /* on a strand: the ray's offset from the axis, -1 to 1 */
    uint32_t strand;   /* on a strand: its index in the groom */
    kr_uv root_uv;     /* on a strand: where it grows on the scalp, if that is known */
    bool is_card;      /* a surface that stands for strands has their fields too */
    kr_path_context path;
} kr_shape_point;

static inline kr_dline kr_line_widen(kr_line line) {
    return (kr_dline){kr_widen(line.origin), kr_widen(line.direction)};
}

/* Distances along the line are unchanged. */
static inline kr_dline kr_dline_transform(const kr_transform *t, kr_dline line) {
    return (kr_dline){kr_transform_point(t, line.origin), kr_transform_vector(t, line.direction)};
}
