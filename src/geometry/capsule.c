/* A line crosses a capsule where it crosses the infinite cylinder about the chord, unless that is
 * beyond an end of the chord. Then it crosses the sphere at that end, or misses. This works in
 * doubles, so that it stays precise for a distant origin and for a line along the chord. */
#include "geometry/capsule.h"

/* A capsule as it is seen from a line's origin. */
typedef struct capsule_problem {
    kr_dvec3 direction;
    kr_dvec3 to_ends[2]; /* from the line's origin to the ends of the chord */
    double squared_radius;
    double squared_speed; /* the squared length of `direction` */
} capsule_problem;

/* Finds where the line crosses the sphere at one end. `side` is -1 for its entry and 1 for its
 * exit. The result is NaN if it misses. */
static inline double cross_sphere(const capsule_problem *p, int end, double side) {
    const kr_dvec3 miss = kr_dcross(p->to_ends[end], p->direction);
    const double half_chord = sqrt(p->squared_radius * p->squared_speed - kr_ddot(miss, miss));
    return (kr_ddot(p->to_ends[end], p->direction) + side * half_chord) / p->squared_speed;
}

bool kr_capsule_intersect(const kr_float4 *ends, const kr_line *line, kr_capsule_span *span) {
    const kr_dline ray = kr_line_widen(*line);
    const capsule_problem p = {
        ray.direction,
        {kr_dsub(kr_widen(ends[0]), ray.origin), kr_dsub(kr_widen(ends[1]), ray.origin)},
        (double)ends[0][3] * ends[0][3],
        kr_ddot(ray.direction, ray.direction)};
    const kr_dvec3 chord = kr_dsub(kr_widen(ends[1]), kr_widen(ends[0]));
    const kr_dvec3 normal = kr_dcross(ray.direction, chord); /* to both the line and the chord */
    const double squared_normal = kr_ddot(normal, normal), squared_length = kr_ddot(chord, chord);
    const double gap = kr_ddot(p.to_ends[0], normal), rate = kr_ddot(ray.direction, chord);
    const double discriminant = p.squared_radius * squared_normal - gap * gap;
    if (discriminant < 0)
        return false;
    const double closest = kr_ddot(kr_dcross(p.to_ends[0], chord), normal);
    const double half_width = sqrt(discriminant * squared_length);
    double t[2], u[2];
    for (int i = 0; i < 2; i++) {
        const double side = i ? 1 : -1;
        t[i] = (closest + side * half_width) / squared_normal;
        /* A line along the chord crosses the cylinder at infinity. */
        u[i] = squared_normal > 0 ? (t[i] * rate - kr_ddot(p.to_ends[0], chord)) / squared_length
                                  : side * rate * HUGE_VAL;
        if (u[i] <= 0 || u[i] >= 1)
            t[i] = cross_sphere(&p, u[i] > 0, side);
    }
    *span = (kr_capsule_span){t[0], t[1], kr_clamp((float)u[0], 0, 1)};
    return !isnan(t[0]);
}
