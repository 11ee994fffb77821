/* Embree's filter functions for strands, which decide whether a hit on a segment counts. Only
 * single rays reach them, so Embree's packet types have the layout of its single-ray types. */
#include "accel/callbacks.h"

/* Whether a hit on the segment `to` is a self-intersection: part of the same crossing of the same
 * strand as the segment `from`. */
static bool is_self_hit(const kr_segments *segments, const kr_line *line, kr_primitive_id from,
                        kr_primitive_id to) {
    return from.instance == to.instance &&
           kr_segments_is_self_hit(segments, line, from.primitive, to.primitive);
}

/* Reports a hit on a strand to the query's visitor, unless this crossing was reported already.
 * Returns whether the ray goes on past it. */
static bool visit_crossing(kr_crossings *crossings, const kr_segments *segments,
                           const kr_line *line, const kr_hit *hit) {
    for (size_t i = 0; i < crossings->count && i < KR_REMEMBERED_CROSSINGS; i++)
        if (is_self_hit(segments, line, crossings->latest[i], hit->id))
            return true;
    crossings->latest[crossings->count++ % KR_REMEMBERED_CROSSINGS] = hit->id;
    return crossings->visit(crossings->context, hit);
}

bool kr_query_stops_at_strand(const kr_query *query, const kr_segments *segments,
                              const kr_line *line, const kr_hit *hit) {
    return !is_self_hit(segments, line, query->ray->leaving, hit->id) &&
           !(kr_ray_leaves_strand(query->ray) &&
             kr_hit_coincides_with_origin_strand(query->world, query->ray, hit)) &&
           !kr_query_is_cut_out(query, hit) &&
           !(query->crossings && visit_crossing(query->crossings, segments, line, hit));
}

/* Accepts or rejects a hit on a strand's segment. A ray hits a round strand only from outside, so
 * one that starts inside an overlapping strand leaves freely. */
static inline void filter_segment_hit(const struct RTCFilterFunctionNArguments *call,
                                      const kr_segments *segments) {
    const kr_query *query = (const kr_query *)call->context;
    struct RTCRay *ray = (struct RTCRay *)call->ray;
    kr_hit hit = kr_embree_hit((const struct RTCHit *)call->hit, ray->tfar);
    __builtin_prefetch(&segments->starts[hit.id.primitive]); /* shading will read this */
    kr_line line = kr_embree_line(ray);
    bool counts = segments->is_flat
                      ? kr_segments_on_ribbon(segments, &line, hit.id.primitive, hit.u)
                      : kr_dot(hit.normal, line.direction) < 0;
    if (!counts || query->gathering || !kr_query_stops_at_strand(query, segments, &line, &hit))
        call->valid[0] = 0;
    else if (query->candidates)
        kr_query_add_candidate(
            query, &hit, KR_STRAND_TIE_RADII * segments->max_radius / kr_length(line.direction),
            ray);
}

static void filter_strand_hit(const struct RTCFilterFunctionNArguments *call) {
    filter_segment_hit(call, &((const kr_instance *)call->geometryUserPtr)->shape->segments);
}

/* Turns a hit on an end cap (round_strands.c) into a hit on its segment, and filters that. */
static void filter_cap_hit(const struct RTCFilterFunctionNArguments *call) {
    struct RTCHit *hit = (struct RTCHit *)call->hit;
    const kr_cap *cap = (const kr_cap *)call->geometryUserPtr + hit->primID;
    hit->geomID = cap->owner;
    hit->primID = cap->segment;
    hit->u = cap->at_end;
    const kr_instance *instances = ((const kr_query *)call->context)->world->instances.items;
    const kr_segments *segments = &instances[kr_embree_hit(hit, 0).id.instance].shape->segments;
    if (kr_cap_faces_ray(cap, segments, kr_embree_line((const struct RTCRay *)call->ray).direction))
        filter_segment_hit(call, segments);
    else
        call->valid[0] = 0;
}

void kr_embree_set_strand_callbacks(RTCGeometry geometry, const kr_instance *instance) {
    rtcSetGeometryUserData(geometry, (void *)instance);
    rtcSetGeometryIntersectFilterFunction(geometry, filter_strand_hit);
    rtcSetGeometryOccludedFilterFunction(geometry, filter_strand_hit);
}

void kr_embree_set_cap_callbacks(RTCGeometry geometry, kr_cap *caps) {
    rtcSetGeometryUserData(geometry, caps);
    rtcSetGeometryIntersectFilterFunction(geometry, filter_cap_hit);
    rtcSetGeometryOccludedFilterFunction(geometry, filter_cap_hit);
}
