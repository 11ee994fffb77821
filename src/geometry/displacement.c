#include "geometry/displacement.h"

#include "geometry/weld.h"
#include "image/node_graph.h"

#include <string.h>

/* A corner's height is read this fraction of the way into its triangle. A corner on the edge of a
 * UDIM tile then reads its own tile. */
#define INSET 1e-3F

/* What the corners at one position add up to. */
typedef struct vertex_sums {
    kr_vec3 normal;
    double height, corners;
} vertex_sums;

static kr_vec3 weighted_normal(const kr_mesh *mesh, size_t triangle, int corner) {
    return kr_angle_weighted_normal(kr_mesh_corner(mesh, triangle, corner),
                                    kr_mesh_corner(mesh, triangle, (corner + 1) % 3),
                                    kr_mesh_corner(mesh, triangle, (corner + 2) % 3));
}

static float height_at(const kr_mesh *mesh, const kr_input *height, size_t triangle, int corner) {
    if (!height->map)
        return height->value[0];
    const kr_uv weights = {corner == 1 ? 1 - 2 * INSET : INSET,
                           corner == 2 ? 1 - 2 * INSET : INSET};
    const kr_uv uv = kr_mesh_uv(mesh, triangle, weights);
    if (!height->map->graph)
        return kr_map_lookup(height->map, uv)[0];
    kr_shape_point point = {.uv = uv};
    kr_mesh_set_extra_uvs(mesh, triangle, weights, &point);
    kr_graph_point at = {kr_mesh_color(mesh, triangle, weights), .uv = uv};
    memcpy(at.extra_uvs, point.extra_uvs, sizeof at.extra_uvs);
    return kr_map_evaluate(height->map, &at)[0];
}

/* All the corners at a position move together, by their mean height along their mean normal. */
static kr_status move_vertices(kr_mesh *mesh, const kr_input *height, const uint32_t *welded,
                               kr_arena *scratch, kr_error *error) {
    vertex_sums *sums = NULL;
    KR_TRY(KR_ALLOC(scratch, sums, mesh->position_count, error));
    for (size_t t = 0; t < mesh->triangle_count; t++)
        for (int corner = 0; corner < 3; corner++) {
            vertex_sums *sum = &sums[welded[mesh->triangles[t].corner[corner]]];
            sum->normal += weighted_normal(mesh, t, corner);
            sum->height += height_at(mesh, height, t, corner);
            sum->corners++;
        }
    for (size_t i = 0; i < mesh->position_count; i++) {
        const vertex_sums *sum = &sums[welded[i]];
        const kr_vec3 moved =
            kr_unpack(mesh->positions[i]) + kr_normalize_or(sum->normal, kr_splat(0)) *
                                                (float)(sum->height / fmax(sum->corners, 1));
        mesh->positions[i] = kr_pack(moved);
    }
    return KR_OK;
}

/* Corners that had the same position and normal before share a normal afterwards. A flat triangle
 * stays flat. */
static kr_status renew_normals(kr_mesh *mesh, const uint32_t *welded, kr_arena *scratch,
                               kr_arena *arena, kr_error *error) {
    const size_t count = 3 * mesh->triangle_count;
    uint32_t *indices = (uint32_t *)mesh->normal_indices, *positions = NULL, *firsts = NULL;
    kr_packed3 *old = NULL, *normals = NULL;
    KR_TRY(KR_ALLOC(scratch, old, count, error));
    KR_TRY(KR_ALLOC(scratch, positions, count, error));
    for (size_t i = 0; i < count; i++) {
        positions[i] = welded[mesh->triangles[i / 3].corner[i % 3]];
        old[i] = indices[i] == KR_NO_INDEX ? (kr_packed3){0} : mesh->normals[indices[i]];
    }
    KR_TRY(kr_weld(old, positions, count, scratch, &firsts, error));
    mesh->normal_count = 0;
    for (size_t i = 0; i < count; i++)
        if (indices[i] != KR_NO_INDEX)
            indices[i] = firsts[i] == i || indices[firsts[i]] == KR_NO_INDEX
                             ? (uint32_t)mesh->normal_count++
                             : indices[firsts[i]];
    KR_TRY(KR_ALLOC(arena, normals, mesh->normal_count, error));
    for (size_t i = 0; i < count; i++)
        if (indices[i] != KR_NO_INDEX && !kr_equal3(kr_unpack(old[i]), kr_splat(0)))
            normals[indices[i]] = kr_pack(kr_unpack(normals[indices[i]]) +
                                          weighted_normal(mesh, i / 3, (int)(i % 3)));
    mesh->normals = normals;
    return KR_OK;
}

kr_status kr_mesh_displace(kr_mesh *mesh, const kr_input *height, kr_arena *arena,
                           kr_error *error) {
    kr_arena scratch = {0};
    uint32_t *welded = NULL;
    kr_status status = kr_mesh_weld(mesh, &scratch, &welded, error);
    if (status == KR_OK)
        status = move_vertices(mesh, height, welded, &scratch, error);
    if (status == KR_OK && mesh->normal_indices)
        status = renew_normals(mesh, welded, &scratch, arena, error);
    mesh->given_tangents = NULL;
    kr_arena_free(&scratch);
    return status;
}
