/* Embree's callbacks for surfaces: the filter functions of triangles, and the intersection of
 * quadrics as user geometry. Only single rays are traced, so Embree's packet types have the layout
 * of its single-ray types. */
#include "accel/callbacks.h"

/* An area light is hit early by this fraction of the distance, so that one which coincides with a
 * ceiling is in front of it. */
#define LIGHT_BIAS (8 * KR_ROUNDING)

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

static kr_hit hit_of(const struct RTCFilterFunctionNArguments *call) {
    return kr_embree_hit((const struct RTCHit *)call->hit,
                         ((const struct RTCRay *)call->ray)->tfar);
}

static void filter_triangle_hit(const struct RTCFilterFunctionNArguments *call) {
    const kr_query *query = (const kr_query *)call->context;
    kr_hit hit = hit_of(call);
    if (!stops_ray(query, &hit))
        call->valid[0] = 0;
    else if (query->candidates)
        kr_query_add_candidate(query, &hit, query->candidates->surface_tolerance,
                               (struct RTCRay *)call->ray);
}

static void filter_triangle_occlusion(const struct RTCFilterFunctionNArguments *call) {
    kr_hit hit = hit_of(call);
    if (!stops_shadow_ray((kr_query *)call->context, &hit))
        call->valid[0] = 0;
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
        distances[0] = (float)distances[0] * (1 - LIGHT_BIAS);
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

static void intersect_quadric(const struct RTCIntersectFunctionNArguments *call) {
    struct RTCRayHit *record = (struct RTCRayHit *)call->rayhit;
    kr_query *query = (kr_query *)call->context;
    kr_hit hit = {.id.instance = call->geomID,
                  .distance =
                      distance_to_quadric(call->geometryUserPtr, query, record->ray.tfar, false)};
    if (hit.distance < INFINITY)
        kr_query_add_candidate(query, &hit, query->candidates->surface_tolerance, &record->ray);
}

static void occlude_by_quadric(const struct RTCOccludedFunctionNArguments *call) {
    struct RTCRay *ray = (struct RTCRay *)call->ray;
    if (distance_to_quadric(call->geometryUserPtr, (kr_query *)call->context, ray->tfar, true) <
        INFINITY)
        ray->tfar = -INFINITY;
}

void kr_embree_set_surface_callbacks(RTCGeometry geometry, const kr_instance *instance,
                                     unsigned traits) {
    rtcSetGeometryUserData(geometry, (void *)instance);
    if (instance->shape->kind == KR_SHAPE_QUADRIC) {
        rtcSetGeometryBoundsFunction(geometry, bound_quadric, NULL);
        rtcSetGeometryIntersectFunction(geometry, intersect_quadric);
        rtcSetGeometryOccludedFunction(geometry, occlude_by_quadric);
    } else {
        rtcSetGeometryIntersectFilterFunction(geometry, filter_triangle_hit);
        if (traits & (KR_HAS_ALPHA_CUTOUT | KR_IS_THIN_WALL))
            rtcSetGeometryOccludedFilterFunction(geometry, filter_triangle_occlusion);
    }
}
