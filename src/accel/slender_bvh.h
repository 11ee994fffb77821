/* A faster BVH for round strands of constant width, whose segments are much longer than they are
 * thick. Private to this folder.
 *
 * Embree tests a flat segment, which faces the ray, faster than a round one, and the two have the
 * same outline. So this BVH holds flat segments as proxies, and a filter function finds where the
 * ray enters the round segment itself. slender_bvh.c builds it, and slender_search.c traces it.
 *
 * Seen along its axis, a tapered segment is wider than its flat proxy. It would need a wider proxy,
 * and reading those second vertices costs all that is gained, so tapered strands are left out. */
#pragma once

#include "accel/device.h"
#include "accel/tangent_grid.h"

/* The proxies of one or more shapes. It shares the shapes' vertices, and does not keep them alive.
 */
typedef struct kr_slender_bvh {
    RTCScene scene;
    kr_tangent_grid tangents;
    float max_radius; /* of any segment, with a margin for rounding */
    float max_length; /* of any segment */
} kr_slender_bvh;

/* One shape in a slender BVH. */
typedef struct kr_slender_member {
    const kr_segments *segments;
    uint32_t id; /* of its geometry: the index of its instance, or 0 if the shape is instanced */
} kr_slender_member;

/* What a slender BVH is built from. */
typedef struct kr_slender_input {
    const kr_slender_member *members;
    size_t member_count;
    const kr_embree_device *device;
    int threads;
    kr_progress *progress; /* may be NULL */
    double share;          /* how much the progress rises during the build */
} kr_slender_input;

/* Whether a shape's segments are round, of constant width, and slender enough to be a member. */
bool kr_segments_are_slender(const kr_segments *segments);

/* Whether these members would trace faster in a slender BVH than as Embree's round segments. */
bool kr_slender_bvh_pays(const kr_slender_member *members, size_t member_count);

/* Builds the BVH in `bvh->scene`, which must be empty. `arena` owns all else that it needs. */
kr_status kr_slender_bvh_build(const kr_slender_input *input, kr_arena *arena, kr_slender_bvh *bvh,
                               kr_error *error);

/* Adds a ray's hits on a BVH in render space to its query's candidates for the nearest hit. */
void kr_slender_bvh_intersect(const kr_slender_bvh *bvh, const kr_query *query);

/* Whether a BVH in render space stops a query's shadow ray. */
bool kr_slender_bvh_occludes(const kr_slender_bvh *bvh, const kr_query *query);

/* Makes a user geometry that stands for the BVH of one instanced shape, in the scene that the
 * shape's instances refer to. */
RTCGeometry kr_slender_bvh_new_geometry(RTCDevice device, const kr_slender_bvh *bvh);

/* The filter function of the proxies. */
void kr_slender_bvh_filter(const struct RTCFilterFunctionNArguments *call);
