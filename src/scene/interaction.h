/* Rays in a world, where they land, and how the next ray starts from there. */
#pragma once

#include "scene/world.h"

/* Which piece of which object. */
typedef struct kr_piece {
    uint32_t placement, primitive;
} kr_piece;

#define KR_NO_PIECE ((kr_piece){KR_NO_INDEX, KR_NO_INDEX})

static inline bool kr_piece_equal(kr_piece a, kr_piece b) {
    return a.placement == b.placement && a.primitive == b.primitive;
}

typedef struct kr_ray {
    kr_line line; /* the direction has unit length */
    float reach;
    kr_piece leaving; /* the segment of a strand that it starts from, if any */
    bool from_camera;
    uint32_t seed; /* its path's, which decides where there are holes */
} kr_ray;

static inline bool kr_ray_leaves_strand(const kr_ray *ray) {
    return ray->leaving.placement != KR_NO_INDEX;
}

typedef struct kr_hit {
    kr_piece piece;
    float distance, u, v;
    kr_vec3 normal; /* in the shape's space */
} kr_hit;

typedef struct kr_interaction {
    kr_shape_point point; /* in render space */
    kr_vec3 wo;
    kr_piece piece;
    const kr_placement *placement;
    const kr_material *material;        /* NULL on a light's body */
    kr_vec3 origin;                     /* for rays that leave on the viewer's side */
    const struct kr_boundary *boundary; /* if it is one of several faces that lie in each other */
} kr_interaction;

void kr_interaction_at(const kr_world *world, const kr_ray *ray, const kr_hit *hit,
                       kr_interaction *at);

/* From an instanced shape's space to render space. */
void kr_placement_transform_point(const kr_placement *placement, kr_shape_point *point);

/* Whether a surface that has holes is there for this ray. A solid is there, or not, for the whole
 * path. */
bool kr_hit_is_present(const kr_world *world, const kr_ray *ray, const kr_hit *hit);

static inline bool kr_interaction_on_strand(const kr_interaction *at) {
    return at->placement->shape->kind == KR_SHAPE_STRANDS;
}

/* Whether a ray in this direction passes through a surface. */
static inline bool kr_interaction_crosses(const kr_interaction *at, kr_vec3 direction) {
    return !kr_interaction_on_strand(at) &&
           (kr_dot(at->point.normal, at->wo) < 0) != (kr_dot(at->point.normal, direction) < 0);
}

/* A ray leaves a strand from where the last one entered it, on any side, and passes through.
 * `reach` is measured from `at->origin`. */
static inline kr_ray kr_interaction_ray(const kr_interaction *at, kr_vec3 direction, float reach) {
    kr_ray ray = {{at->origin, direction}, reach, KR_NO_PIECE, false, at->point.path.seed};
    if (kr_interaction_on_strand(at)) {
        ray.leaving = at->piece;
    } else if (kr_interaction_crosses(at, direction)) {
        ray.line.origin = 2 * at->point.position - at->origin;
        ray.reach = kr_max(reach - 4 * kr_length(at->point.position - at->origin), 0);
    }
    return ray;
}
