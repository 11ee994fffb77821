/* Tracing a ray through a slender BVH, so that it gets the hits that round segments would give.
 *
 * Embree reports a proxy at the distance where the ray passes closest to its axis. The ray enters
 * the round segment up to radius / sin(angle) before that, where the angle is between the ray and
 * the segment. So Embree's ray overshoots the end of the true range by a few radii, which is enough
 * for all but the segments that are nearly parallel to it.
 *
 * If the ray enters one of those within its range, and Embree would report it only later, then the
 * end of the range is inside that segment. A very short ray through that point, at a right angle,
 * therefore finds it. That ray is called a probe here. It is traced only where the tangent grid
 * says that such a segment may be. */
#include "accel/callbacks.h"
#include "accel/slender_bvh.h"

#include "geometry/capsule.h"

/* The overshoot, in the largest radius. A segment is nearly parallel to a ray if the sine of their
 * angle is less than the reciprocal of this. */
#define OVERSHOOT_RADII 5.F

/* A nearly parallel segment's unit tangent is within this distance of the ray's unit direction, or
 * of its opposite. It has a margin for the difference between a sine and a chord. */
#define PARALLEL_TOLERANCE (1.05F / OVERSHOOT_RADII)

/* A probe reaches this many of the largest radius to each side. */
#define PROBE_RADII 1.1F

/* Embree ignores a flat segment within two of its radii of a ray's origin, so its rays start this
 * many of the largest radius early. */
#define BLIND_RADII 2.1F

enum { MAX_DEFERRED = 8 };

/* A hit on a proxy, as Embree reports it. */
typedef struct proxy_hit {
    kr_primitive_id id;
    float distance; /* along the ray, and not along Embree's */
    float u;
} proxy_hit;

/* One ray's search of one BVH. Embree passes `context` to the filter function. */
typedef struct slender_search {
    kr_embree_context context;
    const kr_slender_bvh *bvh;
    const kr_query *query;
    kr_line line;      /* the ray, in the BVH's space */
    uint32_t instance; /* the one being traced, or KR_NO_INDEX if the BVH is in render space */
    float t_per_unit;  /* the reciprocal of the length of the line's direction */
    /* These are differences in the line's parameter t. */
    float lead;      /* how far before the line's origin Embree's ray starts */
    float overshoot; /* how far past the end of the range Embree's ray goes */
    bool is_probing;
    bool may_defer;
    float expected_end; /* the range will end before this, if the ray stops at each deferred hit */
    size_t deferred_count;
    proxy_hit deferred[MAX_DEFERRED];
} slender_search;

/* Returns the distance up to which hits still count. */
static inline float range_end(const slender_search *search) {
    const kr_query *query = search->query;
    return query->candidates ? query->candidates->t_max : query->ray->t_max;
}

/* Returns the `tfar` of Embree's ray, with a margin for rounding. */
static inline float embree_range_end(const slender_search *search) {
    return (search->lead + kr_min(range_end(search), search->expected_end) + search->overshoot) *
           (1 + OVERSHOOT_RADII * KR_ROUNDING);
}

/* Whether the segment that Embree reports is nearly parallel to the ray. A flat segment's `Ng` is
 * its tangent. */
static bool is_nearly_parallel(const slender_search *search, const struct RTCHit *proxy) {
    const kr_vec3 tangent = kr_vec(proxy->Ng_x, proxy->Ng_y, proxy->Ng_z);
    const kr_vec3 across = kr_cross(tangent, search->line.direction * search->t_per_unit);
    return kr_dot(across, across) <= kr_square(PARALLEL_TOLERANCE) * kr_dot(tangent, tangent);
}

static inline const kr_segments *segments_of(const slender_search *search, kr_primitive_id id) {
    return &search->query->world->instances.items[id.instance].shape->segments;
}

/* Finds where the ray enters the round segment `ends`, whose proxy it has hit. */
static inline bool find_entry(const slender_search *search, const proxy_hit *proxy,
                              const kr_float4 *ends, kr_capsule_span *span) {
    if (kr_capsule_intersect(ends, &search->line, span))
        return true;
    /* Unless a probe found the proxy, the ray grazes it, and rounding decides. Embree loses as many
     * such hits as it adds, so dropping those that it adds would make strands too thin. */
    span->enter = proxy->distance;
    span->u = proxy->u;
    return !search->is_probing;
}

/* Tests the round segment whose proxy was hit, and returns whether the ray stops there. If so, that
 * is a candidate for the nearest hit. */
static bool test_segment(const slender_search *search, const proxy_hit *proxy) {
    const kr_query *query = search->query;
    const kr_line *line = &search->line;
    const kr_primitive_id id = proxy->id;
    const kr_segments *segments = segments_of(search, id);
    const kr_float4 *ends = &segments->vertices[segments->starts[id.primitive]];
    kr_capsule_span span;
    if (!find_entry(search, proxy, ends, &span) || span.enter < 0 ||
        (float)span.enter > range_end(search))
        return false;
    const float distance = (float)span.enter;
    kr_hit hit;
    kr_hit_set(&hit, id, distance, (kr_uv){span.u, 0},
               kr_capsule_normal(ends, line, distance, span.u));
    kr_segments_prefetch(segments, id.primitive);
    if (kr_segments_is_inside_joint(segments, line, id.primitive, span.enter) ||
        !kr_query_stops_at_strand(query, segments, line, &hit))
        return false;
    if (query->candidates)
        kr_query_record(query, &hit,
                        KR_STRAND_TIE_RADII * segments->max_radius * search->t_per_unit);
    return true;
}

/* Reading where a segment's vertices are is a cache miss, which would stall the traversal. So if
 * the ray is all but sure to stop at a segment, this only starts that read, and shortens the range
 * as if the ray had stopped. Returns whether it has deferred the test in that way. */
static inline bool defer_test(slender_search *search, const proxy_hit *proxy,
                              const struct RTCHit *hit) {
    if (!search->may_defer || search->deferred_count == MAX_DEFERRED ||
        proxy->distance < search->overshoot || is_nearly_parallel(search, hit))
        return false;
    __builtin_prefetch(&segments_of(search, proxy->id)->starts[proxy->id.primitive]);
    search->deferred[search->deferred_count++] = *proxy;
    const float tolerance = search->bvh->max_radius * search->t_per_unit +
                            kr_distance_error(search->query->ray, proxy->distance);
    search->expected_end = kr_min(search->expected_end, proxy->distance + tolerance);
    return true;
}

void kr_slender_bvh_filter(const struct RTCFilterFunctionNArguments *call) {
    slender_search *search = (slender_search *)call->context;
    const kr_query *query = search->query;
    struct RTCRay *ray = (struct RTCRay *)call->ray;
    const struct RTCHit *hit = (const struct RTCHit *)call->hit;
    const proxy_hit proxy = {
        {search->instance == KR_NO_INDEX ? hit->geomID : search->instance, hit->primID},
        ray->tfar - search->lead,
        hit->u};
    const bool stops = !kr_primitive_id_equal(proxy.id, query->ray->leaving) &&
                       (!search->is_probing || is_nearly_parallel(search, hit)) &&
                       (defer_test(search, &proxy, hit) || test_segment(search, &proxy));
    if (!stops || (query->candidates && search->is_probing)) /* a probe must find every candidate */
        call->valid[0] = 0;
    else if (query->candidates)
        ray->tfar = embree_range_end(search);
}

/* Traces a probe through the end of the range. Returns whether it stops a shadow ray. */
static bool probe(slender_search *search) {
    const kr_slender_bvh *bvh = search->bvh;
    const kr_vec3 point = search->line.origin + search->line.direction * range_end(search);
    const kr_vec3 direction = search->line.direction * search->t_per_unit;
    if (!kr_tangent_grid_may_align(&bvh->tangents, point, direction, PARALLEL_TOLERANCE))
        return false;
    const kr_vec3 across = kr_frame_about(direction).x;
    const float blind = BLIND_RADII * bvh->max_radius, reach = PROBE_RADII * bvh->max_radius;
    struct RTCRay ray;
    kr_embree_set_ray(&ray, (kr_line){point - across * (blind + reach), across}, blind,
                      blind + 2 * reach);
    search->is_probing = true;
    kr_embree_occluded(bvh->scene, &search->context, &ray);
    return ray.tfar < 0;
}

/* Traces Embree's ray along the line. Returns whether that stops a shadow ray. */
static inline bool traverse(slender_search *search) {
    const kr_line *line = &search->line;
    struct RTCRayHit record;
    kr_embree_set_ray(&record.ray,
                      (kr_line){line->origin - line->direction * search->lead, line->direction},
                      search->lead, embree_range_end(search));
    if (search->query->candidates) {
        record.hit.geomID = record.hit.instID[0] = RTC_INVALID_GEOMETRY_ID;
        kr_embree_intersect(search->bvh->scene, &search->context, &record);
        return false;
    }
    kr_embree_occluded(search->bvh->scene, &search->context, &record.ray);
    return record.ray.tfar < 0;
}

/* Runs the tests that were deferred, the latest first since it is the nearest. Returns whether the
 * range has ended as early as the traversal assumed. */
static bool run_deferred_tests(slender_search *search) {
    for (size_t i = search->deferred_count; i-- > 0;)
        if (search->deferred[i].distance <= range_end(search) + search->overshoot)
            test_segment(search, &search->deferred[i]);
    const bool was_right = range_end(search) <= search->expected_end;
    search->may_defer = false;
    search->expected_end = INFINITY;
    return was_right;
}

/* Runs a query for the nearest hit or for occlusion. Returns whether a shadow ray is stopped. A
 * visitor must not meet a strand twice, so its ray has no probe, and overshoots by the longest
 * segment instead. */
static bool search_bvh(const kr_slender_bvh *bvh, const kr_query *query, kr_line line,
                       uint32_t instance) {
    slender_search search; /* Embree's context is set for each of Embree's rays */
    search.bvh = bvh;
    search.query = query;
    search.line = line;
    search.instance = instance;
    search.t_per_unit = 1 / kr_length(line.direction);
    search.is_probing = false;
    search.may_defer = query->candidates && !(query->world->traits & KR_HAS_ALPHA_CUTOUT);
    search.expected_end = INFINITY;
    search.deferred_count = 0;
    search.lead = BLIND_RADII * bvh->max_radius * search.t_per_unit;
    const float rounding = KR_ROUNDING * kr_max3(kr_abs4(line.origin));
    search.overshoot = search.t_per_unit * (OVERSHOOT_RADII * (bvh->max_radius + rounding) +
                                            (query->crossings ? bvh->max_length : 0));
    if (traverse(&search))
        return true;
    if (!run_deferred_tests(&search))
        traverse(&search);
    return !query->crossings && range_end(&search) < INFINITY && probe(&search);
}

void kr_slender_bvh_intersect(const kr_slender_bvh *bvh, const kr_query *query) {
    if (query->candidates) /* a query that gathers faces passes through strands */
        search_bvh(bvh, query, query->ray->line, KR_NO_INDEX);
}

bool kr_slender_bvh_occludes(const kr_slender_bvh *bvh, const kr_query *query) {
    return search_bvh(bvh, query, query->ray->line, KR_NO_INDEX);
}

static void bound_instanced(const struct RTCBoundsFunctionArguments *call) {
    rtcGetSceneBounds(((const kr_slender_bvh *)call->geometryUserPtr)->scene, call->bounds_o);
}

static void intersect_instanced(const struct RTCIntersectFunctionNArguments *call) {
    const kr_query *query = (const kr_query *)call->context;
    struct RTCRay *ray = &((struct RTCRayHit *)call->rayhit)->ray;
    if (!query->candidates)
        return;
    search_bvh(call->geometryUserPtr, query, kr_embree_line(ray), call->context->instID[0]);
    ray->tfar = query->candidates->t_max;
}

static void occlude_instanced(const struct RTCOccludedFunctionNArguments *call) {
    struct RTCRay *ray = (struct RTCRay *)call->ray;
    if (search_bvh(call->geometryUserPtr, (const kr_query *)call->context, kr_embree_line(ray),
                   call->context->instID[0]))
        ray->tfar = -INFINITY;
}

RTCGeometry kr_slender_bvh_new_geometry(RTCDevice device, const kr_slender_bvh *bvh) {
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_USER);
    rtcSetGeometryUserPrimitiveCount(geometry, 1);
    rtcSetGeometryUserData(geometry, (void *)bvh);
    rtcSetGeometryBoundsFunction(geometry, bound_instanced, NULL);
    rtcSetGeometryIntersectFunction(geometry, intersect_instanced);
    rtcSetGeometryOccludedFunction(geometry, occlude_instanced);
    return geometry;
}
