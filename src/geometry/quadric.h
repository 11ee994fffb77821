/* Shapes with exact formulas, traced in double precision: the unit sphere, and the unit disk and
 * the square from -1 to 1 in the plane z = 0, each under an affine transform. */
#pragma once

#include "geometry/hit.h"

typedef enum kr_quadric_kind {
    KR_QUADRIC_SPHERE,
    KR_QUADRIC_DISK,
    KR_QUADRIC_SQUARE
} kr_quadric_kind;

typedef struct kr_quadric {
    kr_quadric_kind kind;
    kr_transform transform, inverse;
    kr_vec3 normal, tangent, bitangent; /* of a disk or a square, on which they are constant */
} kr_quadric;

kr_quadric kr_quadric_make(kr_quadric_kind kind, kr_transform transform);
kr_box kr_quadric_bounds(const kr_quadric *quadric);

/* Exact, except for an unevenly scaled sphere. */
double kr_quadric_area(const kr_quadric *quadric);

/* The distances to the hits ahead, nearest first; infinity for each that is missing. */
void kr_quadric_intersect(const kr_quadric *quadric, kr_dline ray, double distances[2]);

/* At a point of the untransformed shape. A sphere's UVs are latitude and longitude, with v = 1 at
 * +Y and u = 0.5 at +Z. */
kr_shape_point kr_quadric_point_at(const kr_quadric *quadric, kr_dvec3 local);
kr_shape_point kr_quadric_point(const kr_quadric *quadric, const kr_shape_hit *hit);
