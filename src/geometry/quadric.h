/* Analytic shapes, which are intersected in double precision: the unit sphere, and the unit disk
 * and the square from -1 to 1 in the plane z = 0. Each is placed by an affine transform. */
#pragma once

#include "geometry/hit.h"

/* The analytic shapes. The square is no quadric, but is traced in the same way. */
typedef enum kr_quadric_kind {
    KR_QUADRIC_SPHERE,
    KR_QUADRIC_DISK,
    KR_QUADRIC_SQUARE
} kr_quadric_kind;

/* One analytic shape. */
typedef struct kr_quadric {
    kr_quadric_kind kind;
    kr_transform transform, inverse;    /* from the unit shape, and back to it */
    kr_vec3 normal, tangent, bitangent; /* the constant frame of a disk or a square */
} kr_quadric;

/* Places a unit shape by a transform, which must be invertible. */
kr_quadric kr_quadric_make(kr_quadric_kind kind, kr_transform transform);

/* The bounding box of the transformed shape. */
kr_box kr_quadric_bounds(const kr_quadric *quadric);

/* The surface area. It is exact, except for an unevenly scaled sphere. */
double kr_quadric_area(const kr_quadric *quadric);

/* Gives the ray's parameter t at each hit ahead of its origin, nearest first, and infinity for each
 * hit that is missing. */
void kr_quadric_intersect(const kr_quadric *quadric, kr_dline ray, double distances[2]);

/* Describes the point that is at `local` on the unit shape. A sphere's u and v are longitude and
 * latitude, with u = 0.5 at +Z and v = 1 at +Y. */
kr_shape_point kr_quadric_point_at(const kr_quadric *quadric, kr_dvec3 local);

/* The point of the unit shape where a ray hit the shape. */
kr_dvec3 kr_quadric_local_hit(const kr_quadric *quadric, const kr_shape_hit *hit);

/* Sets the position, the normals and the error bound of the point that is at `local`. */
void kr_quadric_set_point(const kr_quadric *quadric, kr_dvec3 local, kr_shape_point *point);

/* Sets the UV and the tangents of the point that is at `local`. */
void kr_quadric_set_uv(const kr_quadric *quadric, kr_dvec3 local, kr_shape_point *point);
