/* Hair as a rasteriser draws it: ribbons that face the camera, and are never narrower than some
 * number of pixels. They have a BVH of their own, which only camera rays meet. */
#pragma once

#include "accel/accel.h"

/* The least radius at which a strand is drawn, in render units. It grows linearly with the depth
 * in front of a perspective camera. */
typedef struct kr_min_radius {
    kr_vec3 gradient;
    float at_origin;
} kr_min_radius;

/* The ribbons of all of a world's strands of hair. */
typedef struct kr_wide_strands kr_wide_strands;

/* Builds the ribbons' BVH in the context's arena. The world must outlive it. */
kr_status kr_wide_strands_build(const kr_world *world, kr_min_radius min_radius,
                                const kr_accel_context *context, const kr_wide_strands **result,
                                kr_error *error);

/* A ray's hit on a ribbon. */
typedef struct kr_ribbon_hit {
    uint64_t rank; /* its place in the order of the query that found it */
    kr_primitive_id id;
    float distance; /* along the ray, to where it passes the strand's axis */
    float u;        /* along the segment */
    float alpha;    /* the strand's true width over the ribbon's */
} kr_ribbon_hit;

/* The orders in which hits can be found. */
typedef enum kr_ribbon_order { KR_NEAREST_FIRST, KR_LAST_DRAWN_FIRST } kr_ribbon_order;

/* The most hits that one query finds. */
enum { KR_RIBBON_BATCH = 64 };

/* A search for a ray's hits, a batch at a time. Start it with the first two fields. */
typedef struct kr_ribbon_search {
    kr_ribbon_order order;
    float t_min;        /* only hits beyond this count */
    uint64_t next_rank; /* the least rank that has not been given yet */
    size_t count, given;
    bool is_last_batch;
    kr_ribbon_hit hits[KR_RIBBON_BATCH];
} kr_ribbon_search;

/* Returns a search's next hit, or NULL if there are no more. It lasts until the next call. */
const kr_ribbon_hit *kr_wide_strands_next(const kr_wide_strands *strands, const kr_ray *ray,
                                          kr_ribbon_search *search);

/* Moves a ray sideways, so that it hits the true strand at the same offset h at which it hit the
 * ribbon, and gives that hit. */
void kr_ribbon_hit_to_strand(const kr_world *world, const kr_ribbon_hit *ribbon, kr_ray *ray,
                             kr_hit *hit);
