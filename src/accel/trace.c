/* Ray queries against the BVH: the nearest hit, occlusion for shadow rays, and all hits along a
 * ray. */
#include "accel/embree.h"

#include <stdlib.h>
#include <string.h>

/* Fills in Embree's ray. Embree loads the origin and the direction as vectors, and would stall if
 * they had been stored a float at a time. Their fourth lanes are `tnear` and `time`. */
static inline void set_ray(struct RTCRay *out, const kr_ray *ray, float t_max) {
    const kr_int4 xyz = {-1, -1, -1, 0};
    const kr_int4 vectors[] = {(kr_int4)ray->line.origin & xyz, (kr_int4)ray->line.direction & xyz};
    _Static_assert(offsetof(struct RTCRay, tfar) == sizeof vectors, "the layout of RTCRay");
    memcpy(out, vectors, sizeof vectors);
    out->tfar = t_max;
    out->mask = UINT32_MAX;
    out->id = out->flags = 0;
}

/* Runs the query, whose callbacks see each hit. `record` gets the last one that they accepted. */
static inline void traverse(RTCScene scene, kr_query *query, float t_max,
                            struct RTCRayHit *record) {
    set_ray(&record->ray, query->ray, t_max);
    record->hit.geomID = record->hit.instID[0] = RTC_INVALID_GEOMETRY_ID;
    kr_embree_intersect(scene, query, record);
}

/* Finds the nearest hit, or of several that tie for it, the one that precedes the others. The ray
 * passes through `ignored`, which may be NULL. */
static bool intersect(const kr_accel *accel, kr_subset subset, const kr_ray *ray,
                      const kr_instance *ignored, kr_hit *hit) {
    kr_candidates candidates; /* its hits are written before they are read */
    candidates.t_max = ray->t_max;
    candidates.count = 0;
    candidates.surface_tolerance = accel->surface_tolerance;
    candidates.is_resolved = false;
    kr_query query = {
        .world = accel->world, .ray = ray, .candidates = &candidates, .ignored = ignored};
    struct RTCRayHit record;
    traverse(accel->scenes[subset], &query, ray->t_max, &record);
    if (candidates.count == 0)
        return false;
    if (candidates.count == 1) {
        *hit = candidates.hits[0];
        return true;
    }
    kr_candidates_resolve(&candidates, accel->world, ray);
    if (candidates.count > KR_MAX_CANDIDATES)
        traverse(accel->scenes[subset], &query, candidates.t_max, &record);
    *hit = candidates.winner;
    return true;
}

bool kr_accel_intersect(const kr_accel *accel, kr_subset subset, const kr_ray *ray, kr_hit *hit) {
    return intersect(accel, subset, ray, NULL, hit);
}

/* Intersects one sphere or instanced mesh. The line is in render space, and is transformed in
 * double precision. */
static bool intersect_in_object_space(const kr_accel *accel, const kr_instance *instance,
                                      kr_dline line, float t_max, kr_hit *hit) {
    if (instance->shape->kind == KR_SHAPE_QUADRIC) {
        const kr_quadric *sphere = &instance->shape->quadric;
        double distances[2];
        kr_quadric_intersect(sphere, line, distances);
        if (!(distances[0] < t_max))
            return false;
        kr_dvec3 point = kr_dstep(line.origin, line.direction, distances[0]);
        *hit = (kr_hit){.distance = (float)distances[0],
                        .normal = kr_narrow(kr_transform_point(&sphere->inverse, point))};
        return true;
    }
    line = kr_dline_transform(&instance->inverse, line);
    kr_ray ray =
        kr_ray_from((kr_line){kr_narrow(line.origin), kr_narrow(line.direction)}, t_max, 0);
    kr_query query = {.world = accel->world, .ray = &ray, .is_local = true};
    struct RTCRayHit record;
    traverse(accel->shape_scenes[instance->shape->index], &query, t_max, &record);
    if (record.hit.geomID == RTC_INVALID_GEOMETRY_ID)
        return false;
    *hit = kr_embree_hit(&record.hit, record.ray.tfar);
    return true;
}

bool kr_accel_intersect_object_space(const kr_accel *accel, const kr_ray *ray, kr_dvec3 origin,
                                     uint32_t instance, kr_hit *hit) {
    const kr_instance *own = &accel->world->instances.items[instance];
    kr_dline line = {origin, kr_widen(ray->line.direction)};
    kr_ray before = *ray;
    bool hits_own = intersect_in_object_space(accel, own, line, ray->t_max, hit);
    if (hits_own) {
        hit->id.instance = instance;
        before.t_max = hit->distance;
    }
    return intersect(accel, KR_SUBSET_ALL, &before, own, hit) || hits_own;
}

/* Collects up to `capacity` hits on surfaces along a ray, and returns their number. */
static size_t gather(const kr_accel *accel, kr_subset subset, const kr_ray *ray, kr_hit *hits,
                     size_t capacity) {
    kr_gathering gathering = {hits, 0, capacity};
    kr_query query = {.world = accel->world, .ray = ray, .gathering = &gathering};
    struct RTCRayHit record;
    traverse(accel->scenes[subset], &query, ray->t_max, &record);
    return gathering.count;
}

/* Orders hits for qsort_r by which would win a tie. The two hits on one sphere go by distance. */
static int by_precedence(const void *first, const void *second, void *world) {
    const kr_hit *a = first, *b = second;
    if (kr_primitive_id_equal(a->id, b->id))
        return (a->distance > b->distance) - (a->distance < b->distance);
    return kr_primitive_precedes(world, a->id, b->id) ? -1 : 1;
}

size_t kr_accel_gather_faces(const kr_accel *accel, const kr_ray *ray, kr_hit *hits,
                             size_t capacity) {
    size_t count = gather(accel, KR_SUBSET_ALL, ray, hits, capacity);
    qsort_r(hits, count, sizeof *hits, by_precedence, (void *)accel->world);
    return count;
}

size_t kr_accel_gather_hidden_lights(const kr_accel *accel, const kr_ray *ray, kr_hit *hits,
                                     size_t capacity) {
    return gather(accel, KR_SUBSET_HIDDEN_LIGHTS, ray, hits, capacity);
}

/* Traces a shadow ray. If `crossings` is not NULL, its visitor decides which strands let it
 * pass. */
static kr_visibility test_occlusion(const kr_accel *accel, const kr_ray *ray,
                                    kr_crossings *crossings) {
    kr_query query = {.world = accel->world, .ray = ray, .crossings = crossings};
    struct RTCRay record;
    set_ray(&record, ray, ray->t_max);
    kr_embree_occluded(accel->scenes[KR_SUBSET_ALL], &query, &record);
    if (record.tfar < 0)
        return KR_OCCLUDED;
    return query.met_thin_wall ? KR_BEHIND_THIN_WALLS : KR_UNOCCLUDED;
}

kr_visibility kr_accel_visibility(const kr_accel *accel, const kr_ray *ray) {
    return test_occlusion(accel, ray, NULL);
}

bool kr_accel_visit_strands(const kr_accel *accel, const kr_ray *ray, kr_strand_visitor visit,
                            void *context) {
    kr_crossings crossings = {.visit = visit, .context = context};
    return test_occlusion(accel, ray, &crossings) != KR_OCCLUDED;
}
