/* Intersecting a packet of rays with the listed quadrics. The arithmetic is that of
 * kr_quadric_intersect, in double precision. It is written as loops over the lanes without
 * branches, which the compiler vectorises. */
#include "accel/ray_packet.h"

/* Returns the rays that may enter a bounding sphere, as kr_quadric_list_cull does for one. */
KR_INLINE kr_mask may_enter(kr_float4 sphere, const kr_vray *rays) {
    kr_vvec3 to_center = kr_vsub(kr_vsplat3(sphere), rays->origin), size = kr_vabs3(to_center);
    kr_vfloat t = kr_vdot(to_center, rays->direction) / kr_vdot(rays->direction, rays->direction);
    t = kr_vmin(kr_vmax(t, kr_vsplat(0)), rays->reach);
    kr_vvec3 apart = kr_vstep(to_center, rays->direction, -t);
    kr_vfloat radius = sphere[3] + KR_BOUNDING_SPHERE_ERROR * (size.x + size.y + size.z);
    return ~kr_vless(radius * radius, kr_vdot(apart, apart));
}

/* Returns one ray in the space of a quadric's unit shape. */
KR_INLINE kr_dline local_ray(const kr_transform *inverse, const kr_vray *rays, int lane) {
    const kr_vvec3 *o = &rays->origin, *d = &rays->direction;
    const kr_dvec3 origin = {o->x[lane], o->y[lane], o->z[lane]};
    const kr_dvec3 direction = {d->x[lane], d->y[lane], d->z[lane]};
    return (kr_dline){kr_transform_point(inverse, origin), kr_transform_vector(inverse, direction)};
}

/* Returns the distance to the first hit on a sphere ahead of each origin. It is not positive, or is
 * NaN, where there is none. */
KR_INLINE kr_vfloat distance_to_sphere(const kr_quadric *sphere, const kr_vray *rays) {
    kr_vfloat entry, exit;
    for (int lane = 0; lane < KR_LANES; lane++) {
        kr_dline ray = local_ray(&sphere->inverse, rays, lane);
        double length_squared = kr_ddot(ray.direction, ray.direction);
        double t_nearest = -kr_ddot(ray.origin, ray.direction) / length_squared;
        kr_dvec3 nearest = kr_dstep(ray.origin, ray.direction, t_nearest);
        double half_chord = sqrt((1 - kr_ddot(nearest, nearest)) / length_squared);
        entry[lane] = (float)(t_nearest - half_chord);
        exit[lane] = (float)(t_nearest + half_chord);
    }
    return kr_vselect(kr_vpositive(entry), entry, exit);
}

/* Returns the distance to the hit on a disk or a square ahead of each origin. It is not positive,
 * or is NaN, where there is none. */
KR_INLINE kr_vfloat distance_to_flat(const kr_quadric *flat, const kr_vray *rays) {
    kr_vfloat distance, within_disk, within_x, within_y; /* the last three are negative outside */
    for (int lane = 0; lane < KR_LANES; lane++) {
        kr_dline ray = local_ray(&flat->inverse, rays, lane);
        double t = -ray.origin.z / ray.direction.z;
        kr_dvec3 p = kr_dstep(ray.origin, ray.direction, t);
        distance[lane] = (float)t;
        within_disk[lane] = (float)(1 - (p.x * p.x + p.y * p.y));
        within_x[lane] = (float)(1 - fabs(p.x));
        within_y[lane] = (float)(1 - fabs(p.y));
    }
    kr_vfloat within = flat->kind == KR_QUADRIC_DISK ? within_disk : kr_vmin(within_x, within_y);
    return kr_vselect(kr_vnegative(within), kr_vsplat(0), distance);
}

/* Returns those of the rays in `lanes` that hit listed quadric `index`, and their distances. */
static kr_mask intersect_one(const kr_quadric_list *list, int index, const kr_vray *rays,
                             kr_mask lanes, kr_vfloat *distance) {
    lanes &= may_enter(list->bounding_spheres[index], rays);
    if (!lanes)
        return 0;
    const kr_instance *instance = list->instances[index];
    const kr_quadric *quadric = &instance->shape->quadric;
    *distance = quadric->kind == KR_QUADRIC_SPHERE ? distance_to_sphere(quadric, rays)
                                                   : distance_to_flat(quadric, rays);
    if (instance->light)
        *distance *= 1 - KR_LIGHT_BIAS;
    return lanes & kr_vpositive(*distance) & kr_vless(*distance, rays->t_max);
}

void kr_packet_intersect_quadrics(const kr_accel *accel, const kr_vray *rays, kr_mask lanes,
                                  kr_vnearest *nearest, kr_hit *const *hits) {
    const kr_quadric_list *list = &accel->quadrics;
    kr_vfloat first = kr_vsplat(INFINITY), second = first;
    kr_vint ids = {0};
    for (int i = 0; i < list->count; i++) {
        kr_vfloat distance;
        kr_mask hit = intersect_one(list, i, rays, lanes, &distance);
        if (!hit)
            continue;
        distance = kr_vselect(hit, distance, kr_vsplat(INFINITY));
        int32_t id = (int32_t)(list->instances[i] - accel->world->instances.items);
        ids = kr_vselect_int(kr_vless(distance, first), kr_vsplat_int(id), ids);
        second = kr_vmin(second, kr_vmax(first, distance));
        first = kr_vmin(first, distance);
    }
    nearest->distance = first;
    nearest->tied =
        kr_vless(second, KR_END_OF_TIES(accel, first, kr_vmax3(kr_vabs3(rays->origin))));
    KR_FOR_LANES (lane, kr_vless(first, kr_vsplat(INFINITY)))
        kr_hit_set(hits[lane], (kr_primitive_id){(uint32_t)ids[lane], 0}, first[lane],
                   (kr_uv){0, 0}, kr_splat(0));
}

kr_mask kr_packet_blocked_by_quadrics(const kr_accel *accel, const kr_vray *rays, kr_mask lanes) {
    kr_mask blocked = 0;
    for (int i = 0; i < accel->quadrics.count; i++) {
        kr_vfloat distance;
        blocked |= intersect_one(&accel->quadrics, i, rays, lanes & ~blocked, &distance);
    }
    return blocked;
}
