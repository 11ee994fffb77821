/* Vectors, affine transforms and bounding boxes in double precision, for placing things in a scene.
 * A float holds a position only to 1 part in 10^7, which is a hair's radius at 400 m from the
 * origin. */
#pragma once

#include "math/vector.h"

/* A point or vector in double precision. */
typedef struct kr_dvec3 {
    double x, y, z;
} kr_dvec3;

/* Converts a vector from floats to doubles. */
static inline kr_dvec3 kr_widen(kr_vec3 v) {
    return (kr_dvec3){v[0], v[1], v[2]};
}

/* Rounds a vector from doubles to floats. */
static inline kr_vec3 kr_narrow(kr_dvec3 v) {
    return kr_vec((float)v.x, (float)v.y, (float)v.z);
}

/* Returns a - b. */
static inline kr_dvec3 kr_dsub(kr_dvec3 a, kr_dvec3 b) {
    return (kr_dvec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

/* Returns v * factor. */
static inline kr_dvec3 kr_dscale(kr_dvec3 v, double factor) {
    return (kr_dvec3){v.x * factor, v.y * factor, v.z * factor};
}

/* Returns from + direction * distance. */
static inline kr_dvec3 kr_dstep(kr_dvec3 from, kr_dvec3 direction, double distance) {
    return kr_dsub(from, kr_dscale(direction, -distance));
}

/* Returns the dot product. */
static inline double kr_ddot(kr_dvec3 a, kr_dvec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* Returns the cross product. */
static inline kr_dvec3 kr_dcross(kr_dvec3 a, kr_dvec3 b) {
    return (kr_dvec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* Returns the Euclidean length. */
static inline double kr_dlength(kr_dvec3 v) {
    return sqrt(kr_ddot(v, v));
}

/* Returns the unit vector along `v`, which must not be zero. */
static inline kr_dvec3 kr_dnormalize(kr_dvec3 v) {
    return kr_dscale(v, 1 / kr_dlength(v));
}

/* Returns the unit vector along `v` in floats, however short `v` is, or `fallback` if it is
 * zero. */
static inline kr_vec3 kr_direction_of(kr_dvec3 v, kr_vec3 fallback) {
    return kr_ddot(v, v) > 0 ? kr_narrow(kr_dnormalize(v)) : fallback;
}

/* An affine transform, as the columns of its matrix: the images of the three axes and of the
 * origin. */
typedef struct kr_transform {
    kr_dvec3 x, y, z, origin;
} kr_transform;

/* The transform that changes nothing. */
#define KR_IDENTITY ((kr_transform){.x = {1, 0, 0}, .y = {0, 1, 0}, .z = {0, 0, 1}})

/* Transforms a vector, which ignores the translation. */
static inline kr_dvec3 kr_transform_vector(const kr_transform *t, kr_dvec3 v) {
    return kr_dstep(kr_dstep(kr_dscale(t->x, v.x), t->y, v.y), t->z, v.z);
}

/* Transforms a point. */
static inline kr_dvec3 kr_transform_point(const kr_transform *t, kr_dvec3 p) {
    return kr_dstep(t->origin, kr_transform_vector(t, p), 1);
}

/* Transforms a normal by the transpose of the inverse, which the caller passes. The result is not
 * normalised. */
static inline kr_dvec3 kr_transform_normal(const kr_transform *inverse, kr_dvec3 n) {
    return (kr_dvec3){kr_ddot(inverse->x, n), kr_ddot(inverse->y, n), kr_ddot(inverse->z, n)};
}

/* Returns the factor by which a transform scales volumes. It is negative if the transform
 * mirrors. */
static inline double kr_transform_determinant(const kr_transform *t) {
    return kr_ddot(t->x, kr_dcross(t->y, t->z));
}

/* Returns the transform that moves points by `offset`. */
kr_transform kr_translation(kr_dvec3 offset);

/* Returns the transform that scales each axis about the origin. */
kr_transform kr_scaling(kr_dvec3 factors);

/* Returns a right-handed rotation about axis 0, 1 or 2 (x, y or z). Quarter turns are exact. */
kr_transform kr_rotation(int axis, double degrees);

/* Returns a look-at transform: at `position`, with +Z along `forward` and +Y toward `up`. If those
 * two are parallel, -Z or +Y stands in for `up`. */
kr_transform kr_transform_facing(kr_dvec3 position, kr_dvec3 forward, kr_dvec3 up);

/* Composes two transforms into one that applies `first` and then `second`. */
kr_transform kr_transform_then(kr_transform first, kr_transform second);

/* Returns the inverse of a transform, whose determinant must not be zero. */
kr_transform kr_transform_inverse(const kr_transform *t);

/* Whether two transforms are exactly equal. */
bool kr_transform_equal(const kr_transform *a, const kr_transform *b);

/* Returns the geometric mean of the scales along a transform's principal axes. */
double kr_transform_mean_scale(const kr_transform *t);

/* Returns the root mean square of those scales over their geometric mean. It is 1 if they are
 * equal, and greater otherwise. */
double kr_transform_stretch(const kr_transform *t);

/* An axis-aligned bounding box. */
typedef struct kr_box {
    kr_dvec3 low, high;
} kr_box;

/* The box that contains no point, from which bounds are grown. */
#define KR_EMPTY_BOX ((kr_box){{HUGE_VAL, HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}})

/* Whether a box contains no point. */
static inline bool kr_box_is_empty(const kr_box *box) {
    return box->low.x > box->high.x;
}

/* Whether a point is inside a box or on its surface. */
static inline bool kr_box_contains(const kr_box *box, kr_dvec3 p) {
    return p.x >= box->low.x && p.y >= box->low.y && p.z >= box->low.z && p.x <= box->high.x &&
           p.y <= box->high.y && p.z <= box->high.z;
}

/* Grows a box to contain a point. */
void kr_box_add(kr_box *box, kr_dvec3 point);

/* Grows a box to contain another. */
void kr_box_merge(kr_box *box, const kr_box *other);

/* Returns a box with each face moved outward by `margin`. */
kr_box kr_box_expand(const kr_box *box, double margin);

/* Returns the bounding box of a transformed box. */
kr_box kr_box_transform(const kr_box *box, const kr_transform *t);

/* Returns one of a box's eight corners. Bits 0, 1 and 2 of `corner` choose the high x, y and z. */
kr_dvec3 kr_box_corner(const kr_box *box, int corner);

/* Returns the centre of a box, or the origin if it is empty. */
kr_dvec3 kr_box_center(const kr_box *box);

/* Returns the radius of a box's bounding sphere, or 0 if it is empty. */
double kr_box_radius(const kr_box *box);

/* The transform in the first three rows of a 4 x 4 matrix that is stored row by row. */
static inline kr_transform kr_transform_of_rows(const double m[16]) {
    return (kr_transform){
        {m[0], m[4], m[8]}, {m[1], m[5], m[9]}, {m[2], m[6], m[10]}, {m[3], m[7], m[11]}};
}
