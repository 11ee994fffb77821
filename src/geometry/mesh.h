/* Triangle meshes. Counter-clockwise corners face outward. */
#pragma once

#include "base/arena.h"
#include "geometry/hit.h"

#define KR_NO_INDEX UINT32_MAX

typedef struct kr_triangle {
    uint32_t corner[3];
} kr_triangle;

/* Positions, normals and UVs are indexed apart, as in OBJ. A triangle without normals is flat, and
 * one without UVs gets (0, 0), (1, 0) and (0, 1). */
typedef struct kr_mesh {
    size_t triangle_count, position_count, normal_count, slot_count;
    kr_packed3 *positions, *normals;
    kr_uv *uvs;
    kr_triangle *triangles;
    kr_triangle *normal_indices, *uv_indices; /* NULL, or KR_NO_INDEX where a triangle has none */
    uint32_t *slots;                          /* each triangle's material; NULL if all are 0 */
} kr_mesh;

/* Centred in the plane y = 0 and facing +Y; u runs along +X, and v along -Z. */
kr_status kr_mesh_quad(kr_mesh *mesh, const double size[2], kr_arena *arena, kr_error *error);

/* The unit sphere, fine enough to grow hair on: its facets lie within 0.06% of the radius. */
kr_status kr_mesh_sphere(kr_mesh *mesh, kr_arena *arena, kr_error *error);

/* A copy that can be transformed by itself. */
kr_status kr_mesh_copy(const kr_mesh *mesh, kr_arena *arena, kr_mesh *copy, kr_error *error);

/* In place. A mirroring transform leaves the outside outside. */
void kr_mesh_transform(kr_mesh *mesh, const kr_transform *transform);

/* Of the positions that triangles use. */
kr_box kr_mesh_bounds(const kr_mesh *mesh);

/* Gives normals to the triangles that lack them, shared among those of the same group. Group 0
 * stays flat; with no `groups`, all are in one. */
kr_status kr_mesh_smooth(kr_mesh *mesh, const uint32_t *groups, kr_arena *arena, kr_error *error);

static inline kr_vec3 kr_mesh_corner(const kr_mesh *mesh, size_t triangle, int corner) {
    return kr_unpack(mesh->positions[mesh->triangles[triangle].corner[corner]]);
}

/* The normal, times twice the area. */
kr_dvec3 kr_mesh_area_vector(const kr_mesh *mesh, size_t triangle);

/* `weights` are those of the second and third corners. */
kr_shape_point kr_mesh_point_at(const kr_mesh *mesh, size_t triangle, kr_uv weights);
kr_shape_point kr_mesh_point(const kr_mesh *mesh, const kr_shape_hit *hit);
