/* Giving Embree a mesh as quads. Triangulating a quad (a, b, c, d) usually gives the
 * consecutive triangles (a, b, c) and (a, c, d). Embree splits the quad (b, c, d, a) along that
 * same diagonal, so the surface is unchanged, but the BVH is half as large and so faster to build
 * and to traverse. Private to this folder.
 *
 * A quad's primitive ID is the index of its first triangle. A triangle with no partner becomes a
 * quad in which d is a. */
#pragma once

#include "accel/embree.h"

/* Rounding takes the sum of a hit's barycentric coordinates far less than this past 1. */
#define KR_MAX_BARYCENTRIC_EXCESS 1e-4F

/* Whether a triangle and the next one form a quad. */
static inline bool kr_triangle_has_partner(const kr_mesh *mesh, size_t first) {
    const kr_triangle *pair = &mesh->triangles[first];
    return first + 1 < mesh->triangle_count && pair[1].corner[0] == pair[0].corner[0] &&
           pair[1].corner[1] == pair[0].corner[2];
}

/* Turns the primitive ID and the coordinates of a hit on a quad into those of its triangle.
 * Embree's (u, v) is (0, 0) at b, (1, 0) at c, and (1, 1) at d. Reading the triangles would often
 * miss the cache, so this does that only for a hit on the diagonal. */
static inline void kr_quad_hit_to_triangle(const kr_mesh *mesh, uint32_t *primitive, float *u,
                                           float *v) {
    float past_diagonal = *u + *v - 1;
    bool may_be_second = fabsf(past_diagonal) > KR_MAX_BARYCENTRIC_EXCESS
                             ? *primitive + 1 < mesh->triangle_count
                             : kr_triangle_has_partner(mesh, *primitive);
    bool is_second = may_be_second & (past_diagonal > 0);
    const kr_uv barycentrics[] = {{fabsf(past_diagonal), *u}, {1 - *v, past_diagonal}};
    *primitive += is_second;
    *u = barycentrics[is_second].u;
    *v = barycentrics[is_second].v;
}

/* Whether the top-level BVHs should hold a world's meshes as quads. The choice is the same for all
 * the meshes in render space, since Embree would build a second BVH for a second kind of
 * primitive. */
bool kr_world_suits_quads(const kr_world *world);

/* Whether Embree gets an instance's shape as quads. */
bool kr_accel_uses_quads(const kr_accel *accel, const kr_instance *instance);

/* Makes the geometry of a mesh as quads. A failure is left as the device's error. */
RTCGeometry kr_embree_new_quads(RTCDevice device, const kr_mesh *mesh);
