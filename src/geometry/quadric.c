/* Intersecting spheres, disks and squares, and describing their points. */
#include "geometry/quadric.h"

#include "math/elementary.h"

/* Bounds the rounding error of the work in double precision, relative to the shape's size. */
#define DOUBLE_ROUNDING 1e-12

/* A hit's distance, which is a float, is precise enough if it gives a point of the unit sphere
 * whose squared distance from the centre is this near to 1. */
#define MAX_SPHERE_RESIDUAL 1e-6

kr_quadric kr_quadric_make(kr_quadric_kind kind, kr_transform transform) {
    kr_transform inverse = kr_transform_inverse(&transform);
    kr_dvec3 normal = kr_transform_normal(&inverse, (kr_dvec3){0, 0, 1});
    return (kr_quadric){kind,
                        transform,
                        inverse,
                        kr_narrow(kr_dnormalize(normal)),
                        kr_narrow(kr_dnormalize(transform.x)),
                        kr_narrow(kr_dnormalize(transform.y))};
}

kr_box kr_quadric_bounds(const kr_quadric *quadric) {
    const kr_transform *t = &quadric->transform;
    if (quadric->kind != KR_QUADRIC_SPHERE)
        return kr_box_transform(&(kr_box){{-1, -1, 0}, {1, 1, 0}}, t);
    kr_dvec3 half_extent = {kr_dlength((kr_dvec3){t->x.x, t->y.x, t->z.x}),
                            kr_dlength((kr_dvec3){t->x.y, t->y.y, t->z.y}),
                            kr_dlength((kr_dvec3){t->x.z, t->y.z, t->z.z})};
    return (kr_box){kr_dstep(t->origin, half_extent, -1), kr_dstep(t->origin, half_extent, 1)};
}

double kr_quadric_area(const kr_quadric *quadric) {
    const kr_transform *t = &quadric->transform;
    if (quadric->kind == KR_QUADRIC_SPHERE)
        return 4 * KR_PI_DOUBLE * pow(kr_transform_mean_scale(t), 2);
    double unit_area = quadric->kind == KR_QUADRIC_DISK ? KR_PI_DOUBLE : 4;
    return unit_area * kr_dlength(kr_dcross(t->x, t->y));
}

/* Intersects the unit sphere. The discriminant comes from the ray's nearest point to the centre,
 * which stays precise from far away (Haines et al. 2019, "Precision Improvements for Ray/Sphere
 * Intersection"). */
static void intersect_sphere(kr_dline ray, double distances[2]) {
    double length_squared = kr_ddot(ray.direction, ray.direction);
    double t_nearest = -kr_ddot(ray.origin, ray.direction) / length_squared;
    kr_dvec3 nearest = kr_dstep(ray.origin, ray.direction, t_nearest);
    double discriminant = 1 - kr_ddot(nearest, nearest);
    if (discriminant < 0)
        return;
    double half_chord = sqrt(discriminant / length_squared);
    if (t_nearest > half_chord)
        *distances++ = t_nearest - half_chord;
    if (t_nearest + half_chord > 0)
        *distances = t_nearest + half_chord;
}

void kr_quadric_intersect(const kr_quadric *quadric, kr_dline ray, double distances[2]) {
    distances[0] = distances[1] = HUGE_VAL;
    ray = kr_dline_transform(&quadric->inverse, ray);
    if (quadric->kind == KR_QUADRIC_SPHERE) {
        intersect_sphere(ray, distances);
        return;
    }
    double distance = -ray.origin.z / ray.direction.z;
    kr_dvec3 p = kr_dstep(ray.origin, ray.direction, distance);
    bool is_within = quadric->kind == KR_QUADRIC_DISK ? p.x * p.x + p.y * p.y <= 1
                                                      : fabs(p.x) <= 1 && fabs(p.y) <= 1;
    if (is_within && distance > 0)
        distances[0] = distance;
}

static kr_vec3 transformed_direction(const kr_quadric *quadric, kr_dvec3 local) {
    return kr_narrow(kr_dnormalize(kr_transform_vector(&quadric->transform, local)));
}

void kr_quadric_set_point(const kr_quadric *quadric, kr_dvec3 local, kr_shape_point *point) {
    kr_vec3 normal = quadric->normal;
    if (quadric->kind == KR_QUADRIC_SPHERE) {
        normal = kr_narrow(kr_dnormalize(kr_transform_normal(&quadric->inverse, local)));
        local = kr_dnormalize(local);
    } else {
        local.z = 0;
    }
    kr_vec3 position = kr_narrow(kr_transform_point(&quadric->transform, local));
    point->position = position;
    point->normal = point->shading_normal = normal;
    point->error = KR_ROUNDING * kr_max3(kr_abs4(position)) +
                   (float)(DOUBLE_ROUNDING * kr_dlength(quadric->transform.x));
}

void kr_quadric_set_uv(const kr_quadric *quadric, kr_dvec3 local, kr_shape_point *point) {
    if (quadric->kind != KR_QUADRIC_SPHERE) {
        point->uv = (kr_uv){(float)(local.x + 1) / 2, (float)(local.y + 1) / 2};
        point->tangent = quadric->tangent;
        point->bitangent = quadric->bitangent;
        return;
    }
    local = kr_dnormalize(local);
    kr_vec3 n = kr_narrow(local);
    float from_axis = sqrtf(n[0] * n[0] + n[2] * n[2]);
    kr_float4 angles = kr_atan2_4((kr_float4){n[0], n[1]}, (kr_float4){n[2], from_axis});
    kr_dvec3 dp_du = from_axis > 0 ? (kr_dvec3){local.z, 0, -local.x} : (kr_dvec3){1, 0, 0};
    point->uv = (kr_uv){0.5F + angles[0] / (2 * KR_PI), 0.5F + angles[1] / KR_PI};
    point->tangent = transformed_direction(quadric, dp_du);
    point->bitangent = transformed_direction(quadric, kr_dcross(local, dp_du));
}

kr_shape_point kr_quadric_point_at(const kr_quadric *quadric, kr_dvec3 local) {
    kr_shape_point point = {0};
    kr_quadric_set_point(quadric, local, &point);
    kr_quadric_set_uv(quadric, local, &point);
    return point;
}

kr_dvec3 kr_quadric_local_hit(const kr_quadric *quadric, const kr_shape_hit *hit) {
    if (kr_dot(hit->normal, hit->normal) > 0) /* a unit sphere's normal is the point itself */
        return kr_widen(hit->normal);
    kr_dline ray = kr_line_widen(hit->ray);
    if (quadric->kind == KR_QUADRIC_SPHERE) {
        kr_dvec3 local = kr_transform_point(&quadric->inverse,
                                            kr_dstep(ray.origin, ray.direction, hit->distance));
        if (fabs(kr_ddot(local, local) - 1) < MAX_SPHERE_RESIDUAL)
            return local;
    }
    double both[2];
    kr_quadric_intersect(quadric, ray, both);
    double distance = both[fabs(both[1] - hit->distance) < fabs(both[0] - hit->distance)];
    kr_dvec3 at =
        kr_dstep(ray.origin, ray.direction, isfinite(distance) ? distance : hit->distance);
    return kr_transform_point(&quadric->inverse, at);
}
