/* Building and inverting affine transforms, and growing bounding boxes. */
#include "math/transform.h"

/* Two directions count as parallel if the sine of the angle between them is below this. */
#define PARALLEL_SINE 1e-9

kr_transform kr_translation(kr_dvec3 offset) {
    kr_transform t = KR_IDENTITY;
    t.origin = offset;
    return t;
}

kr_transform kr_scaling(kr_dvec3 factors) {
    return (kr_transform){.x = {factors.x, 0, 0}, .y = {0, factors.y, 0}, .z = {0, 0, factors.z}};
}

kr_transform kr_rotation(int axis, double degrees) {
    double s = sin(kr_radians(degrees)), c = cos(kr_radians(degrees));
    if (fmod(degrees, 90) == 0) {
        s = round(s);
        c = round(c);
    }
    if (axis == 0)
        return (kr_transform){.x = {1, 0, 0}, .y = {0, c, s}, .z = {0, -s, c}};
    if (axis == 1)
        return (kr_transform){.x = {c, 0, -s}, .y = {0, 1, 0}, .z = {s, 0, c}};
    return (kr_transform){.x = {c, s, 0}, .y = {-s, c, 0}, .z = {0, 0, 1}};
}

kr_transform kr_transform_facing(kr_dvec3 position, kr_dvec3 forward, kr_dvec3 up) {
    kr_dvec3 z = kr_dnormalize(forward);
    kr_dvec3 x = kr_dcross(kr_dnormalize(up), z);
    if (!(kr_dlength(x) > PARALLEL_SINE))
        x = kr_dcross(fabs(z.y) > 0.5 ? (kr_dvec3){0, 0, -1} : (kr_dvec3){0, 1, 0}, z);
    x = kr_dnormalize(x);
    return (kr_transform){x, kr_dcross(z, x), z, position};
}

kr_transform kr_transform_then(kr_transform first, kr_transform second) {
    return (kr_transform){
        kr_transform_vector(&second, first.x), kr_transform_vector(&second, first.y),
        kr_transform_vector(&second, first.z), kr_transform_point(&second, first.origin)};
}

kr_transform kr_transform_inverse(const kr_transform *t) {
    double factor = 1 / kr_transform_determinant(t);
    kr_dvec3 a = kr_dscale(kr_dcross(t->y, t->z), factor);
    kr_dvec3 b = kr_dscale(kr_dcross(t->z, t->x), factor);
    kr_dvec3 c = kr_dscale(kr_dcross(t->x, t->y), factor);
    kr_transform inverse = {.x = {a.x, b.x, c.x}, .y = {a.y, b.y, c.y}, .z = {a.z, b.z, c.z}};
    inverse.origin = kr_dscale(kr_transform_vector(&inverse, t->origin), -1);
    return inverse;
}

static bool is_same(kr_dvec3 a, kr_dvec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

bool kr_transform_equal(const kr_transform *a, const kr_transform *b) {
    return is_same(a->x, b->x) && is_same(a->y, b->y) && is_same(a->z, b->z) &&
           is_same(a->origin, b->origin);
}

double kr_transform_mean_scale(const kr_transform *t) {
    return cbrt(fabs(kr_transform_determinant(t)));
}

double kr_transform_stretch(const kr_transform *t) {
    const double squares = kr_ddot(t->x, t->x) + kr_ddot(t->y, t->y) + kr_ddot(t->z, t->z);
    return sqrt(squares / 3) / kr_transform_mean_scale(t);
}

static void extend_interval(double *low, double *high, double value) {
    *low = value < *low ? value : *low;
    *high = value > *high ? value : *high;
}

void kr_box_add(kr_box *box, kr_dvec3 point) {
    extend_interval(&box->low.x, &box->high.x, point.x);
    extend_interval(&box->low.y, &box->high.y, point.y);
    extend_interval(&box->low.z, &box->high.z, point.z);
}

void kr_box_merge(kr_box *box, const kr_box *other) {
    if (kr_box_is_empty(other))
        return;
    kr_box_add(box, other->low);
    kr_box_add(box, other->high);
}

kr_box kr_box_expand(const kr_box *box, double margin) {
    kr_dvec3 diagonal = {1, 1, 1};
    return (kr_box){kr_dstep(box->low, diagonal, -margin), kr_dstep(box->high, diagonal, margin)};
}

kr_box kr_box_transform(const kr_box *box, const kr_transform *t) {
    kr_box moved = KR_EMPTY_BOX;
    for (int corner = 0; corner < 8 && !kr_box_is_empty(box); corner++)
        kr_box_add(&moved, kr_transform_point(t, kr_box_corner(box, corner)));
    return moved;
}

kr_dvec3 kr_box_corner(const kr_box *box, int corner) {
    return (kr_dvec3){corner & 1 ? box->high.x : box->low.x, corner & 2 ? box->high.y : box->low.y,
                      corner & 4 ? box->high.z : box->low.z};
}

kr_dvec3 kr_box_center(const kr_box *box) {
    if (kr_box_is_empty(box))
        return (kr_dvec3){0, 0, 0};
    return kr_dstep(box->low, kr_dsub(box->high, box->low), 0.5);
}

double kr_box_radius(const kr_box *box) {
    return kr_box_is_empty(box) ? 0 : kr_dlength(kr_dsub(box->high, box->low)) / 2;
}
