/* Triangle meshes. A triangle's corners run counter-clockwise as seen from outside. */
#pragma once

#include "base/arena.h"
#include "geometry/hit.h"
#include "geometry/material_slots.h"

/* Stands for an index where there is none. */
#define KR_NO_INDEX UINT32_MAX

/* The indices of a triangle's corners, in an array of positions, normals, UVs or tangents. */
typedef struct kr_triangle {
    uint32_t corner[3];
} kr_triangle;

/* The unit directions of dp/du and dp/dv at a vertex. */
typedef struct kr_vertex_tangents {
    kr_packed3 tangent, bitangent;
} kr_vertex_tangents;

/* A triangle mesh. Positions, normals and UVs have separate indices, as in OBJ. A triangle without
 * normals is flat. A triangle without UVs has (0, 0) all over, as in Blender, and uses its first
 * edge as its tangent. */
typedef struct kr_mesh {
    size_t triangle_count, position_count, normal_count;
    kr_packed3 *positions, *normals;
    kr_uv *uvs;
    kr_packed3 *colors;                       /* linear */
    kr_triangle *color_indices;               /* NULL if there are no vertex colours */
    kr_triangle *triangles;                   /* each triangle's indices of positions */
    kr_triangle *normal_indices, *uv_indices; /* NULL, or KR_NO_INDEX where a triangle has none */
    kr_uv *extra_uvs[KR_EXTRA_UV_SETS];
    kr_triangle *extra_uv_indices[KR_EXTRA_UV_SETS]; /* NULL from the first set that it lacks */
    /* The tangents that its file gives for each position, or NULL. A zero tangent is not given. */
    const kr_vertex_tangents *given_tangents;
    uint32_t *slots; /* each triangle's material slot; NULL for a quad or a sphere */
    size_t tangent_count;
    kr_vertex_tangents *tangents; /* from kr_mesh_make_tangents */
    kr_triangle *tangent_indices; /* NULL, or KR_NO_INDEX where a triangle uses its face tangents */
    kr_material_slots material_slots; /* empty for a quad or a sphere */
} kr_mesh;

/* The barycentric coordinates of a triangle's centroid. */
#define KR_TRIANGLE_CENTER ((kr_uv){1 / 3.F, 1 / 3.F})

/* A triangle's three entries in an array of indices, or NULL if it has none. */
static inline const uint32_t *kr_triangle_corners(const kr_triangle *indices, size_t triangle) {
    return indices && indices[triangle].corner[0] != KR_NO_INDEX ? indices[triangle].corner : NULL;
}

/* Makes a rectangle of two triangles, centred in the plane y = 0 and facing +Y. Its u runs along
 * +X, and its v along -Z. */
kr_status kr_mesh_quad(kr_mesh *mesh, const double size[2], kr_arena *arena, kr_error *error);

/* Makes a mesh of the unit sphere that is fine enough to grow hair on: its facets lie within 0.06%
 * of the radius. */
kr_status kr_mesh_sphere(kr_mesh *mesh, kr_arena *arena, kr_error *error);

/* Makes a copy that can be transformed without changing the original. It shares the original's UVs,
 * colours and material slots, and has no vertex tangents. */
kr_status kr_mesh_copy(const kr_mesh *mesh, kr_arena *arena, kr_mesh *copy, kr_error *error);

/* Transforms the mesh in place. A mirroring transform also reverses the winding, so that the
 * outside stays outside. */
void kr_mesh_transform(kr_mesh *mesh, const kr_transform *transform);

/* The bounding box of the positions that triangles use. */
kr_box kr_mesh_bounds(const kr_mesh *mesh);

/* Gives smooth vertex normals to the triangles that have none. `groups` holds each triangle's
 * smoothing group: normals are shared within a group, and group 0 stays flat. If it is NULL, all
 * triangles are in one group. The mesh's normals must belong to `arena`. */
kr_status kr_mesh_smooth(kr_mesh *mesh, const uint32_t *groups, kr_arena *arena, kr_error *error);

/* Takes the vertex normals from each triangle on which they only repeat its geometric normal, as
 * exporters write them for flat faces. A triangle without normals is faster to shade. */
void kr_mesh_drop_flat_normals(kr_mesh *mesh);

/* Gives vertex tangents to the triangles: those of the file, or else MikkTSpace's if they have UVs.
 */
kr_status kr_mesh_make_tangents(kr_mesh *mesh, kr_arena *arena, kr_error *error);

/* Gives, for each position, the index of the first position that equals it. */
kr_status kr_mesh_weld(const kr_mesh *mesh, kr_arena *arena, uint32_t **welded, kr_error *error);

/* The position of corner 0, 1 or 2 of a triangle. */
static inline kr_vec3 kr_mesh_corner(const kr_mesh *mesh, size_t triangle, int corner) {
    return kr_unpack(mesh->positions[mesh->triangles[triangle].corner[corner]]);
}

/* The cross product of a triangle's edges: its geometric normal times twice its area. */
kr_dvec3 kr_mesh_area_vector(const kr_mesh *mesh, size_t triangle);

/* What a face adds to the normal of one of its vertices: its unit normal there, times its angle
 * there (Thuermer and Wuethrich 1998, "Computing Vertex Normals from Polygonal Facets"). `next` and
 * `previous` are the corners on either side. */
kr_vec3 kr_angle_weighted_normal(kr_vec3 corner, kr_vec3 next, kr_vec3 previous);

/* How a triangle's position changes with its UVs. Both vectors are multiplied by the absolute value
 * of `signed_area`, which avoids a division. */
typedef struct kr_uv_derivatives {
    kr_dvec3 dp_du, dp_dv;
    double signed_area; /* twice the area in UV space; negative where the UVs are mirrored */
} kr_uv_derivatives;

/* Computes a triangle's dp/du and dp/dv. Without UVs, they are its edges from the first corner. */
kr_uv_derivatives kr_mesh_uv_derivatives(const kr_mesh *mesh, size_t triangle);

/* The change in barycentric coordinates for an offset within a triangle's plane. */
kr_uv kr_mesh_barycentric_offset(const kr_mesh *mesh, size_t triangle, kr_dvec3 offset);

/* Describes the point of a triangle whose barycentric weights for the second and third corners are
 * `weights`. */
kr_shape_point kr_mesh_point_at(const kr_mesh *mesh, size_t triangle, kr_uv weights);

/* A hit's distance is recomputed in double precision. The result is not used if it differs by more
 * than this fraction, as it may for a grazing ray. */
#define KR_MAX_DISTANCE_CORRECTION 0.01

/* Sets the position, the normals and the error bound of the point where a ray hit the mesh. */
void kr_mesh_set_hit_point(const kr_mesh *mesh, const kr_shape_hit *hit, kr_shape_point *point);

/* The UV at a point of a triangle. `weights` are as in kr_mesh_point_at. */
kr_uv kr_mesh_uv(const kr_mesh *mesh, size_t triangle, kr_uv weights);

/* Sets the point's further UV sets, of those that the mesh has. */
void kr_mesh_set_extra_uvs(const kr_mesh *mesh, size_t triangle, kr_uv weights,
                           kr_shape_point *point);

/* The vertex colour at a point of a triangle, or black if the mesh has none. */
kr_rgb kr_mesh_color(const kr_mesh *mesh, size_t triangle, kr_uv weights);

/* Sets the tangent and bitangent of a point whose normal is set: from the vertex tangents if there
 * are any, or else from the triangle's UVs, or else from its edges. */
void kr_mesh_set_tangents(const kr_mesh *mesh, size_t triangle, kr_uv weights,
                          kr_shape_point *point);
