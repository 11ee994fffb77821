/* Rays, and the description of the point where one hits a shape. */
#pragma once

#include "math/transform.h"

/* A generous bound on the rounding error of a few float operations, relative to their operands. */
#define KR_ROUNDING 5e-7F

/* A ray with no t_min or t_max. Its direction need not be of unit length. */
typedef struct kr_line {
    kr_vec3 origin, direction;
} kr_line;

/* A ray with no t_min or t_max, in double precision. */
typedef struct kr_dline {
    kr_dvec3 origin, direction;
} kr_dline;

/* A hit as the ray tracer reports it, in the shape's own space. */
typedef struct kr_shape_hit {
    kr_line ray;
    float distance;     /* the ray's parameter t, in lengths of its direction */
    uint32_t primitive; /* the primitive ID: the index of the triangle or the segment */
    float u, v;         /* barycentric coordinates on a triangle; on a segment, u runs along it */
    kr_vec3 normal;     /* the geometric normal, not normalised; a quadric may leave it zero */
} kr_shape_hit;

/* The part of a path's state that a BSDF may depend on. A zeroed struct suits a path in a
 * vacuum. */
typedef struct kr_path_context {
    float ambient_ior;  /* the index of refraction outside the shape; 0 stands for 1 */
    float wavelength;   /* in nanometres, once dispersion has made the path choose one */
    uint32_t seed;      /* a random seed that is constant along the path */
    bool from_camera;   /* the ray is a camera ray */
    bool in_subsurface; /* the path arrived by a random walk in the shape's own subsurface */
    kr_vec3 camera_up;  /* the camera's up direction */
    /* On a mip-mapped hair card: how far u and v change across a pixel. Otherwise 0. */
    kr_uv footprint;
    const kr_transform *to_scene; /* from render space; NULL outside a scene */
} kr_path_context;

/* The local geometry at a point of a shape, like pbrt's SurfaceInteraction. Directions are of unit
 * length. Normals point out of the shape, whichever side was hit. */
typedef struct kr_shape_point {
    kr_vec3 position;
    kr_vec3 normal, shading_normal; /* the geometric normal, and the interpolated one */
    kr_vec3 tangent;                /* the direction of dp/du; on a strand, toward the tip */
    kr_vec3 bitangent;              /* the direction of dp/dv */
    kr_rgb color;                   /* the colour of the strand or the vertices, if they have one */
    float error; /* a ray whose origin is offset this far along the normal clears the shape */
    kr_uv uv;    /* on a strand: u runs from root to tip, and v across it */
    kr_uv extra_uvs[KR_EXTRA_UV_SETS]; /* on a mesh: its further UV sets, or 0 */
    float h;         /* on a strand: the ray's offset from the axis in radii, from -1 to 1 */
    uint32_t strand; /* on a strand: its index in the groom */
    kr_uv root_uv;   /* on a strand: the UV of its root on the scalp, if that is known */
    bool is_card;    /* the point is on a hair card, and has the strands' fields too */
    kr_path_context path;
} kr_shape_point;

/* Converts a ray to double precision. */
static inline kr_dline kr_line_widen(kr_line line) {
    return (kr_dline){kr_widen(line.origin), kr_widen(line.direction)};
}

/* Transforms a ray. The direction is not normalised, so each point keeps its parameter t. */
static inline kr_dline kr_dline_transform(const kr_transform *t, kr_dline line) {
    return (kr_dline){kr_transform_point(t, line.origin), kr_transform_vector(t, line.direction)};
}
