/* Embree's callbacks for surfaces: the filter functions of triangles, and the intersection of
 * quadrics. They work on single rays, for which Embree's packet types have the layout of its
 * single-ray types. */
#include "accel/callbacks.h"
#include "accel/triangle_pairs.h"

static const kr_instance *instance_of(const kr_query *query, const kr_hit *hit) {
    return &query->world->instances.items[hit->id.instance];
}

/* Whether a ray that looks for its nearest hit stops at this one. A query that gathers hits records
 * it and goes on. */
static bool stops_ray(const kr_query *query, const kr_hit *hit) {
    if (instance_of(query, hit) == query->ignored || kr_query_is_cut_out(query, hit))
        return false;
    kr_gathering *gathering = query->gathering;
    if (gathering && gathering->count < gathering->capacity)
        gathering->hits[gathering->count++] = *hit;
    return !gathering;
}

/* Whether a shadow ray stops at this hit on a surface. It passes a thin wall that may be smooth,
 * and notes that in the query. */
static bool stops_shadow_ray(kr_query *query, const kr_hit *hit) {
    const unsigned clear_thin_wall = KR_IS_THIN_WALL | KR_HAS_SPECULAR_TRANSMISSION;
    if (kr_query_is_cut_out(query, hit))
        return false;
    const kr_material *material = kr_instance_material(instance_of(query, hit), hit->id.primitive);
    bool may_pass = material && (material->traits & clear_thin_wall) == clear_thin_wall;
    query->met_thin_wall |= may_pass;
    return !may_pass;
}

/* Reads the hit on a triangle that Embree has passed to a filter function. */
static inline void read_hit(const struct RTCFilterFunctionNArguments *call, kr_hit *hit) {
    const struct RTCHit *record = (const struct RTCHit *)call->hit;
    bool is_instanced = record->instID[0] != RTC_INVALID_GEOMETRY_ID;
    kr_hit_set(hit,
               (kr_primitive_id){is_instanced ? record->instID[0] : record->geomID, record->primID},
               ((const struct RTCRay *)call->ray)->tfar, (kr_uv){record->u, record->v},
               kr_vec(record->Ng_x, record->Ng_y, record->Ng_z));
}

/* Accepts or rejects a hit on a triangle, for any query. */
__attribute__((noinline)) static void
filter_any_triangle_hit(const struct RTCFilterFunctionNArguments *call) {
    const kr_query *query = (const kr_query *)call->context;
    kr_hit hit;
    read_hit(call, &hit);
    if (!stops_ray(query, &hit))
        call->valid[0] = 0;
    else if (query->candidates)
        kr_query_add_candidate(query, &hit, query->candidates->surface_tolerance,
                               (struct RTCRay *)call->ray);
}

/* Handles the usual case itself, where every hit is a candidate for the nearest, and writes it
 * straight to its place. */
static void filter_triangle_hit(const struct RTCFilterFunctionNArguments *call) {
    if (call->N > 1) /* a packet brings its own filter (triangle_packets_simd.c) */
        return;
    const kr_query *query = (const kr_query *)call->context;
    kr_candidates *candidates = query->candidates;
    if (!candidates || candidates->count >= KR_MAX_CANDIDATES || query->ignored ||
        kr_ray_may_pass_surfaces(query->world, query->ray)) {
        filter_any_triangle_hit(call);
        return;
    }
    struct RTCRay *ray = (struct RTCRay *)call->ray;
    float tolerance = candidates->surface_tolerance + kr_distance_error(query->ray, ray->tfar);
    read_hit(call, &candidates->hits[candidates->count++]);
    ray->tfar = candidates->t_max = kr_min(candidates->t_max, ray->tfar + tolerance);
}

static void filter_triangle_occlusion(const struct RTCFilterFunctionNArguments *call) {
    kr_hit hit;
    read_hit(call, &hit);
    if (!stops_shadow_ray((kr_query *)call->context, &hit))
        call->valid[0] = 0;
}

/* Turns the hit on a quad that Embree has passed to a filter function into one on a triangle. */
static inline void convert_quad_hit(const struct RTCFilterFunctionNArguments *call) {
    struct RTCHit *hit = (struct RTCHit *)call->hit;
    kr_quad_hit_to_triangle(&((const kr_instance *)call->geometryUserPtr)->shape->mesh,
                            &hit->primID, &hit->u, &hit->v);
}

static void filter_quad_hit(const struct RTCFilterFunctionNArguments *call) {
    if (call->N == 1)
        convert_quad_hit(call);
    filter_triangle_hit(call);
}

static void filter_quad_occlusion(const struct RTCFilterFunctionNArguments *call) {
    convert_quad_hit(call);
    filter_triangle_occlusion(call);
}

static void bound_quadric(const struct RTCBoundsFunctionArguments *call) {
    kr_box box = kr_quadric_bounds(&((const kr_instance *)call->geometryUserPtr)->shape->quadric);
    kr_vec3 low = kr_narrow(box.low), high = kr_narrow(box.high);
    float margin = 4 * KR_ROUNDING * kr_max3(kr_max4(kr_abs4(low), kr_abs4(high)));
    low -= margin;
    high += margin;
    *call->bounds_o = (struct RTCBounds){low[0], low[1], low[2], 0, high[0], high[1], high[2], 0};
}

/* Returns the distance to the first hit within `t_max` at which the ray stops, or infinity. Only
 * the nearer hit on an area light counts. */
static float distance_to_quadric(const kr_instance *instance, kr_query *query, float t_max,
                                 bool is_shadow_ray) {
    double distances[2];
    kr_quadric_intersect(&instance->shape->quadric, kr_line_widen(query->ray->line), distances);
    if (instance->light) {
        distances[0] = (float)distances[0] * (1 - KR_LIGHT_BIAS);
        distances[1] = INFINITY;
        if (!instance->is_hidden_light)
            return distances[0] < t_max && !query->gathering ? (float)distances[0] : INFINITY;
    }
    for (int i = 0; i < 2 && (float)distances[i] < t_max; i++) {
        kr_hit hit = {.id.instance = (uint32_t)(instance - query->world->instances.items),
                      .distance = (float)distances[i]};
        if (is_shadow_ray ? stops_shadow_ray(query, &hit) : stops_ray(query, &hit))
            return hit.distance;
    }
    return INFINITY;
}

bool kr_query_intersect_quadric(kr_query *query, const kr_instance *instance, float t_max) {
    kr_hit hit = {.id.instance = (uint32_t)(instance - query->world->instances.items),
                  .distance = distance_to_quadric(instance, query, t_max, false)};
    if (hit.distance == INFINITY)
        return false;
    kr_query_record(query, &hit, query->candidates->surface_tolerance);
    return true;
}

bool kr_query_is_blocked_by_quadric(kr_query *query, const kr_instance *instance) {
    return distance_to_quadric(instance, query, query->ray->t_max, true) < INFINITY;
}

static void intersect_quadric(const struct RTCIntersectFunctionNArguments *call) {
    struct RTCRay *ray = &((struct RTCRayHit *)call->rayhit)->ray;
    kr_query *query = (kr_query *)call->context;
    if (kr_query_intersect_quadric(query, call->geometryUserPtr, ray->tfar))
        ray->tfar = query->candidates->t_max;
}

static void occlude_by_quadric(const struct RTCOccludedFunctionNArguments *call) {
    if (kr_query_is_blocked_by_quadric((kr_query *)call->context, call->geometryUserPtr))
        ((struct RTCRay *)call->ray)->tfar = -INFINITY;
}

void kr_embree_set_surface_callbacks(RTCGeometry geometry, const kr_instance *instance,
                                     unsigned traits, bool is_quads) {
    rtcSetGeometryUserData(geometry, (void *)instance);
    if (instance->shape->kind == KR_SHAPE_QUADRIC) {
        rtcSetGeometryBoundsFunction(geometry, bound_quadric, NULL);
        rtcSetGeometryIntersectFunction(geometry, intersect_quadric);
        rtcSetGeometryOccludedFunction(geometry, occlude_by_quadric);
    } else {
        rtcSetGeometryIntersectFilterFunction(geometry,
                                              is_quads ? filter_quad_hit : filter_triangle_hit);
        if (traits & (KR_HAS_ALPHA_CUTOUT | KR_IS_THIN_WALL))
            rtcSetGeometryOccludedFilterFunction(geometry, is_quads ? filter_quad_occlusion
                                                                    : filter_triangle_occlusion);
    }
}
