/* Ray queries against the BVH: the nearest hit, occlusion for shadow rays, and all hits along a
 * ray. */
#include "accel/callbacks.h"
#include "accel/packets.h"
#include "accel/slender_bvh.h"

#include <stdlib.h>

/* A query first culls the targets that its ray cannot hit, and then searches the rest. In a mask of
 * targets, the low bits stand for the listed quadrics, and the next two for the top-level BVH and
 * the slender BVH. */
enum {
    TARGET_BVH = 1 << KR_MAX_LISTED_QUADRICS,
    TARGET_SLENDER = TARGET_BVH << 1,
    TARGET_QUADRICS = TARGET_BVH - 1
};

/* Runs the query, whose callbacks see each hit. `record` gets the last one that they accepted. */
static inline void traverse(RTCScene scene, kr_query *query, float t_max,
                            struct RTCRayHit *record) {
    kr_embree_set_ray(&record->ray, query->ray->line, 0, t_max);
    record->hit.geomID = record->hit.instID[0] = RTC_INVALID_GEOMETRY_ID;
    kr_embree_intersect(scene, &query->context, record);
}

/* Whether a line stays on one side of a box until it has gone `reach`. */
static inline bool misses_box(const kr_bvh_box *box, const kr_line *line, float reach) {
    kr_vec3 end = line->origin + line->direction * reach;
    kr_int4 is_outside = ((line->origin < box->low) & (end < box->low)) |
                         ((line->origin > box->high) & (end > box->high));
    return is_outside[0] | is_outside[1] | is_outside[2];
}

/* Returns the mask of a subset's targets that a ray may hit. */
static inline uint32_t cull(const kr_accel *accel, kr_subset subset, const kr_ray *ray) {
    float reach = kr_min(ray->t_max * KR_CULLING_MARGIN, KR_MAX_CULLING_REACH);
    return kr_quadric_list_cull(&accel->quadrics, subset, &ray->line, reach) |
           (misses_box(&accel->boxes[subset], &ray->line, reach) ? 0 : TARGET_BVH) |
           (!accel->slender[subset] || misses_box(&accel->slender_boxes[subset], &ray->line, reach)
                ? 0
                : TARGET_SLENDER);
}

/* Returns the first listed quadric in a mask of targets, which must have one. */
static inline const kr_instance *first_quadric(const kr_accel *accel, uint32_t targets) {
    return accel->quadrics.instances[__builtin_ctz(targets)];
}

/* Returns how far a query that finds or gathers hits still has to look. */
static inline float t_max_of(const kr_query *query) {
    return query->candidates ? query->candidates->t_max : query->ray->t_max;
}

/* Runs a query that finds or gathers hits on some of a subset's targets. */
static inline void search(const kr_accel *accel, kr_subset subset, uint32_t targets,
                          kr_query *query) {
    for (uint32_t rest = targets & TARGET_QUADRICS; rest; rest &= rest - 1)
        kr_query_intersect_quadric(query, first_quadric(accel, rest), t_max_of(query));
    if (targets & TARGET_SLENDER)
        kr_slender_bvh_intersect(accel->slender[subset], query);
    struct RTCRayHit record;
    if (targets & TARGET_BVH)
        traverse(accel->scenes[subset], query, t_max_of(query), &record);
}

/* Where to look for a ray's nearest hit. */
typedef struct search_scope {
    kr_subset subset;
    uint32_t targets;
    const kr_instance *ignored; /* an instance that the ray passes through, or NULL */
    const kr_hit *known;        /* a hit that competes with those on the targets, or NULL */
} search_scope;

static inline void find_candidates(const kr_accel *accel, const search_scope *scope,
                                   kr_query *query) {
    if (scope->known)
        kr_query_record(query, scope->known, accel->surface_tolerance);
    search(accel, scope->subset, scope->targets, query);
}

/* Returns the winner among several candidates. */
static kr_hit choose_candidate(const kr_accel *accel, const search_scope *scope, kr_query *query) {
    kr_candidates *candidates = query->candidates;
    kr_candidates_resolve(candidates, accel->world, query->ray);
    if (candidates->count > KR_MAX_CANDIDATES)
        find_candidates(accel, scope, query);
    return candidates->winner;
}

/* Finds the nearest hit, or of several that tie for it, the one that precedes the others. */
static inline bool intersect(const kr_accel *accel, const search_scope *scope, const kr_ray *ray,
                             kr_hit *hit) {
    kr_candidates candidates; /* its hits are written before they are read */
    candidates.t_max = ray->t_max;
    candidates.count = 0;
    candidates.surface_tolerance = accel->surface_tolerance;
    candidates.is_resolved = false;
    kr_query query = {
        .world = accel->world, .ray = ray, .candidates = &candidates, .ignored = scope->ignored};
    find_candidates(accel, scope, &query);
    if (candidates.count == 0)
        return false;
    *hit = candidates.count == 1 ? candidates.hits[0] : choose_candidate(accel, scope, &query);
    return true;
}

bool kr_accel_intersect(const kr_accel *accel, kr_subset subset, const kr_ray *ray, kr_hit *hit) {
    const search_scope scope = {subset, .targets = cull(accel, subset, ray)};
    return intersect(accel, &scope, ray, hit);
}

bool kr_accel_intersect_bvh(const kr_accel *accel, const kr_ray *ray, bool has_hit, kr_hit *hit) {
    const search_scope scope = {KR_SUBSET_ALL, TARGET_BVH, .known = has_hit ? hit : NULL};
    return intersect(accel, &scope, ray, hit);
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
    const search_scope others = {KR_SUBSET_ALL, cull(accel, KR_SUBSET_ALL, &before),
                                 .ignored = own};
    return intersect(accel, &others, &before, hit) || hits_own;
}

/* Collects up to `capacity` hits on surfaces along a ray, and returns their number. */
static size_t gather(const kr_accel *accel, kr_subset subset, const kr_ray *ray, kr_hit *hits,
                     size_t capacity) {
    kr_gathering gathering = {hits, 0, capacity};
    kr_query query = {.world = accel->world, .ray = ray, .gathering = &gathering};
    search(accel, subset, cull(accel, subset, ray), &query);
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

/* Orders hits for qsort_r by distance, and then by which would win a tie. */
static int by_distance(const void *first, const void *second, void *world) {
    const kr_hit *a = first, *b = second;
    return a->distance == b->distance ? by_precedence(a, b, world)
                                      : (a->distance > b->distance ? 1 : -1);
}

/* Whether two hits are one, on an edge that two triangles share. Embree reports both. */
static bool is_shared_edge(const kr_hit *a, const kr_hit *b) {
    return a->id.instance == b->id.instance &&
           fabsf(a->distance - b->distance) <= 4 * KR_ROUNDING * a->distance &&
           kr_min(kr_min(a->u, a->v), 1 - a->u - a->v) <= 4 * KR_ROUNDING;
}

size_t kr_accel_gather_cards(const kr_accel *accel, const kr_ray *ray, kr_hit *hits,
                             size_t capacity) {
    kr_ray only_cards = *ray;
    only_cards.cards = KR_CARDS_ONLY;
    size_t count = gather(accel, KR_SUBSET_SURFACES, &only_cards, hits, capacity);
    qsort_r(hits, count, sizeof *hits, by_distance, (void *)accel->world);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || !is_shared_edge(&hits[i], &hits[kept - 1]))
            hits[kept++] = hits[i];
    return kept;
}

size_t kr_accel_gather_hidden_lights(const kr_accel *accel, const kr_ray *ray, kr_hit *hits,
                                     size_t capacity) {
    return gather(accel, KR_SUBSET_HIDDEN_LIGHTS, ray, hits, capacity);
}

/* Traces a shadow ray. If `crossings` is not NULL, its visitor decides which strands let it
 * pass. */
static kr_visibility test_occlusion(const kr_accel *accel, const kr_ray *ray, uint32_t targets,
                                    kr_crossings *crossings) {
    kr_query query = {.world = accel->world, .ray = ray, .crossings = crossings};
    for (uint32_t rest = targets & TARGET_QUADRICS; rest; rest &= rest - 1)
        if (kr_query_is_blocked_by_quadric(&query, first_quadric(accel, rest)))
            return KR_OCCLUDED;
    if (targets & TARGET_BVH) {
        struct RTCRay record;
        kr_embree_set_ray(&record, ray->line, 0, ray->t_max);
        kr_embree_occluded(accel->scenes[KR_SUBSET_ALL], &query.context, &record);
        if (record.tfar < 0)
            return KR_OCCLUDED;
    }
    if (targets & TARGET_SLENDER && kr_slender_bvh_occludes(accel->slender[KR_SUBSET_ALL], &query))
        return KR_OCCLUDED;
    return query.met_thin_wall ? KR_BEHIND_THIN_WALLS : KR_UNOCCLUDED;
}

kr_visibility kr_accel_visibility(const kr_accel *accel, const kr_ray *ray) {
    return test_occlusion(accel, ray, cull(accel, KR_SUBSET_ALL, ray), NULL);
}

kr_visibility kr_accel_visibility_in_bvh(const kr_accel *accel, const kr_ray *ray) {
    return test_occlusion(accel, ray, TARGET_BVH, NULL);
}

bool kr_accel_visit_strands(const kr_accel *accel, const kr_ray *ray, kr_strand_visitor visit,
                            void *context) {
    kr_crossings crossings = {.visit = visit, .context = context};
    return test_occlusion(accel, ray, cull(accel, KR_SUBSET_ALL, ray), &crossings) != KR_OCCLUDED;
}
