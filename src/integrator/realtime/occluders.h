/* The hair that casts approximate shadows: the segments of strands, and the triangles of cards. */
#pragma once

#include "world/world.h"

/* A segment in render space. Each end has the strand's radius in its last lane. */
typedef struct kr_occluding_segment {
    kr_float4 from, to;
    float opacity; /* of its material */
} kr_occluding_segment;

/* A card's triangle in render space. */
typedef struct kr_occluding_triangle {
    kr_vec3 corner, edges[2]; /* its first corner, and the way to each of the others */
    const kr_instance *instance;
    size_t index;
} kr_occluding_triangle;

/* What is to be done with each occluder. */
typedef struct kr_occluder_visitor {
    void *context; /* is passed to both functions */
    void (*segment)(void *context, const kr_occluding_segment *segment);
    void (*triangle)(void *context, const kr_occluding_triangle *triangle);
} kr_occluder_visitor;

/* Visits the occluders, always in the same order. Of the strands, it visits one in every `stride`,
 * and makes those as many times wider. */
void kr_visit_occluders(const kr_world *world, uint32_t stride, const kr_occluder_visitor *visitor);

/* The number of strands that a point of a card counts as. That is its optical depth, so a card
 * dims light as strands at random places would. `weights` are as in kr_mesh_point_at. */
float kr_card_strand_count(const kr_occluding_triangle *triangle, kr_uv weights);

/* Whether an instance is a mesh that may have cards among its triangles. */
static inline bool kr_may_have_cards(const kr_instance *instance) {
    return instance->shape->kind == KR_SHAPE_MESH && instance->traits & KR_HAS_ALPHA_CUTOUT;
}

/* One corner of a mesh's triangle, in render space. */
static inline kr_vec3 kr_card_corner(const kr_instance *instance, size_t triangle, int corner) {
    return kr_instance_vertex(instance, kr_mesh_corner(&instance->shape->mesh, triangle, corner));
}
