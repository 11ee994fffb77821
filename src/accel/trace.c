/* Ray queries. */
#include "accel/embree.h"

static struct RTCRay embree_ray(const kr_ray *ray) {
    kr_vec3 o = ray->line.origin, d = ray->line.direction;
    return (struct RTCRay){.org_x = o[0],
                           .org_y = o[1],
                           .org_z = o[2],
                           .dir_x = d[0],
                           .dir_y = d[1],
                           .dir_z = d[2],
                           .tfar = ray->reach,
                           .mask = UINT32_MAX};
}

static bool intersect(const kr_accel *accel, RTCScene scene, const kr_ray *ray,
                      kr_gathering *gathering, kr_hit *hit) {
    kr_query query = {.world = accel->world, .ray = ray, .gathering = gathering};
    struct RTCRayHit record = {
        .ray = embree_ray(ray),
        .hit = {.geomID = RTC_INVALID_GEOMETRY_ID, .instID = {RTC_INVALID_GEOMETRY_ID}}};
    kr_embree_intersect(scene, &query, &record);
    if (record.hit.geomID == RTC_INVALID_GEOMETRY_ID)
        return false;
    *hit = kr_embree_hit(&record.hit, record.ray.tfar);
    return true;
}

bool kr_accel_intersect(const kr_accel *accel, const kr_ray *ray, kr_hit *hit) {
    return intersect(accel, accel->scene, ray, NULL, hit);
}

bool kr_accel_intersect_surfaces(const kr_accel *accel, const kr_ray *ray, kr_hit *hit) {
    return intersect(accel, accel->surfaces, ray, NULL, hit);
}

size_t kr_accel_gather_triangles(const kr_accel *accel, const kr_ray *ray, kr_hit *hits,
                                 size_t most) {
    kr_gathering gathering = {hits, 0, most};
    intersect(accel, accel->scene, ray, &gathering, &(kr_hit){0});
    return gathering.count;
}

static bool occluded(const kr_accel *accel, const kr_ray *ray, kr_crossings *crossings) {
    kr_query query = {.world = accel->world, .ray = ray, .crossings = crossings};
    struct RTCRay record = embree_ray(ray);
    kr_embree_occluded(accel->scene, &query, &record);
    return record.tfar < 0;
}

bool kr_accel_occluded(const kr_accel *accel, const kr_ray *ray) {
    return occluded(accel, ray, NULL);
}

bool kr_accel_cross_strands(const kr_accel *accel, const kr_ray *ray, kr_strand_visitor visit,
                            void *context) {
    return !occluded(accel, ray, &(kr_crossings){.visit = visit, .context = context});
}

/* How far the line can go and still be short of the sphere. */
static double distance_before(kr_dline line, kr_dvec3 center, double radius) {
    return fmax(kr_ddot(kr_dsub(center, line.origin), line.direction) - 2 * radius, 0);
}

/* Skips the empty space before the scene, then restarts once more just before the hair. */
bool kr_accel_intersect_from_afar(const kr_accel *accel, kr_dline line, uint32_t seed, kr_ray *ray,
                                  kr_hit *hit) {
    double start = distance_before(line, accel->center, accel->radius);
    double restart = distance_before(line, accel->focus_center, accel->focus_radius);
    *ray = (kr_ray){
        {kr_narrow(kr_dstep(line.origin, line.direction, start)), kr_narrow(line.direction)},
        INFINITY,
        KR_NO_PIECE,
        true,
        seed};
    if (restart - start > 4 * accel->focus_radius) {
        /* The two stretches overlap, so that no surface slips between them. */
        ray->reach = (float)(restart - start) * (1 + 8 * KR_ROUNDING);
        if (kr_accel_intersect(accel, ray, hit))
            return true;
        ray->line.origin = kr_narrow(kr_dstep(line.origin, line.direction, restart));
        ray->reach = INFINITY;
    }
    return kr_accel_intersect(accel, ray, hit);
}
