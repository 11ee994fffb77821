/* What Embree's callbacks for strands and for surfaces have in common. Private to this folder. */
#pragma once

#include "accel/embree.h"

/* Whether a hit fails the alpha test, so that the ray goes through it. */
static inline bool kr_query_is_cut_out(const kr_query *query, const kr_hit *hit) {
    return !query->is_local && kr_ray_may_pass_surfaces(query->world, query->ray) &&
           !kr_hit_passes_alpha_test(query->world, query->ray, hit);
}

/* Records a hit as a candidate for the nearest. The search must go on for `tolerance` past it, to
 * find coincident hits. */
static inline void kr_query_record(const kr_query *query, const kr_hit *hit, float tolerance) {
    tolerance += kr_distance_error(query->ray, hit->distance);
    kr_candidates_add(query->candidates, query->world, query->ray, hit, tolerance);
}

/* Accepts a hit, and has the search go on for `tolerance` past it to find coincident hits. Embree
 * reads `tfar` again after a callback, and this never leaves it above its value before the hit. */
static inline void kr_query_add_candidate(const kr_query *query, const kr_hit *hit, float tolerance,
                                          struct RTCRay *ray) {
    kr_query_record(query, hit, tolerance);
    ray->tfar = query->candidates->t_max;
}

/* Intersects a query's ray with a quadric, up to `t_max`, and records or gathers what it hits.
 * Returns whether there is a new candidate for the nearest hit. */
bool kr_query_intersect_quadric(kr_query *query, const kr_instance *instance, float t_max);

/* Whether a quadric stops a query's shadow ray. */
bool kr_query_is_blocked_by_quadric(kr_query *query, const kr_instance *instance);

/* Whether a query's ray stops where it enters a strand. It passes through the strand that it is
 * leaving, through any that coincides with that, and through cutouts. A query with a visitor asks
 * that. `line` is the ray in the space of `segments`. */
bool kr_query_stops_at_strand(const kr_query *query, const kr_segments *segments,
                              const kr_line *line, const kr_hit *hit);

/* Gives the geometry of a mesh or a quadric its callbacks, for the traits of the materials that it
 * may have. `is_quads` says that the geometry came from kr_embree_new_quads. */
void kr_embree_set_surface_callbacks(RTCGeometry geometry, const kr_instance *instance,
                                     unsigned traits, bool is_quads);

/* Gives a geometry of segments its callbacks. */
void kr_embree_set_strand_callbacks(RTCGeometry geometry, const kr_instance *instance);

/* Gives a geometry of end caps its callbacks. `caps` is its vertex buffer. */
void kr_embree_set_cap_callbacks(RTCGeometry geometry, kr_cap *caps);
