/* Turning a polygon mesh into the triangle mesh that is traced. */
#include "geometry/polygon_mesh.h"

#include "geometry/ear_clipping.h"

#include <string.h>

/* Copies an array into the arena. An empty one gives NULL, as does a lack of memory. */
static void *copy_values(const void *values, size_t count, size_t size, kr_arena *arena) {
    void *copy = count ? kr_arena_alloc(arena, count, size) : NULL;
    return copy ? memcpy(copy, values, count * size) : NULL;
}

/* Gives the mesh the attributes that few meshes have. */
static kr_status allocate_extras(const kr_polygon_mesh *polygons, kr_arena *arena, kr_mesh *mesh,
                                 kr_error *error) {
    for (int i = 0; i < KR_EXTRA_UV_SETS && polygons->extra_uv_sets[i].indices; i++) {
        const kr_uv_set *set = &polygons->extra_uv_sets[i];
        if (!(mesh->extra_uvs[i] = copy_values(set->uvs, set->count, sizeof(kr_uv), arena)))
            return kr_fail_memory(error);
        KR_TRY(KR_ALLOC(arena, mesh->extra_uv_indices[i], kr_polygon_mesh_triangle_count(polygons),
                        error));
    }
    if (!polygons->tangents)
        return KR_OK;
    mesh->given_tangents = copy_values(polygons->tangents, polygons->position_count,
                                       sizeof *polygons->tangents, arena);
    return mesh->given_tangents ? KR_OK : kr_fail_memory(error);
}

/* Gives the mesh its copies of the polygons' values, and room for its triangles. */
static kr_status allocate_mesh(const kr_polygon_mesh *polygons, kr_arena *arena, kr_mesh *mesh,
                               kr_error *error) {
    size_t count = kr_polygon_mesh_triangle_count(polygons);
    *mesh = (kr_mesh){
        .position_count = polygons->position_count,
        .normal_count = polygons->normal_count,
        .positions =
            copy_values(polygons->positions, polygons->position_count, sizeof(kr_packed3), arena),
        .normals =
            copy_values(polygons->normals, polygons->normal_count, sizeof(kr_packed3), arena),
        .uvs = copy_values(polygons->uvs, polygons->uv_count, sizeof(kr_uv), arena),
        .colors = copy_values(polygons->colors, polygons->color_count, sizeof(kr_packed3), arena)};
    if ((polygons->position_count && !mesh->positions) ||
        (polygons->normal_count && !mesh->normals) || (polygons->uv_count && !mesh->uvs) ||
        (polygons->color_count && !mesh->colors))
        return kr_fail_memory(error);
    KR_TRY(KR_ALLOC(arena, mesh->triangles, count, error));
    KR_TRY(KR_ALLOC(arena, mesh->slots, count, error));
    if (polygons->uv_indices)
        KR_TRY(KR_ALLOC(arena, mesh->uv_indices, count, error));
    if (polygons->normal_indices)
        KR_TRY(KR_ALLOC(arena, mesh->normal_indices, count, error));
    if (polygons->color_indices)
        KR_TRY(KR_ALLOC(arena, mesh->color_indices, count, error));
    KR_TRY(allocate_extras(polygons, arena, mesh, error));
    return kr_material_slots_copy(&polygons->material_slots, arena, &mesh->material_slots, error);
}

/* Looks up a triangle's three corners, which count from the face's first, in the face's indices. */
static kr_triangle look_up(const uint32_t *face_indices, kr_triangle corners) {
    return (kr_triangle){{face_indices[corners.corner[0]], face_indices[corners.corner[1]],
                          face_indices[corners.corner[2]]}};
}

/* Appends the triangles of one face, whose corners start at `first`. */
static void add_face(const kr_polygon_mesh *polygons, size_t face, size_t first,
                     kr_polygon_corner *workspace, kr_mesh *mesh) {
    uint32_t size = kr_polygon_mesh_face_size(polygons, face);
    for (uint32_t i = 0; i < size; i++)
        workspace[i].position =
            kr_unpack(polygons->positions[polygons->position_indices[first + i]]);
    kr_polygon_triangulate(workspace, size, &mesh->triangles[mesh->triangle_count]);
    for (uint32_t i = 2; i < size; i++) {
        size_t triangle = mesh->triangle_count++;
        kr_triangle corners = mesh->triangles[triangle];
        mesh->triangles[triangle] = look_up(polygons->position_indices + first, corners);
        if (polygons->uv_indices)
            mesh->uv_indices[triangle] = look_up(polygons->uv_indices + first, corners);
        if (polygons->normal_indices)
            mesh->normal_indices[triangle] = look_up(polygons->normal_indices + first, corners);
        if (polygons->color_indices)
            mesh->color_indices[triangle] = look_up(polygons->color_indices + first, corners);
        for (int set = 0; set < KR_EXTRA_UV_SETS && mesh->extra_uv_indices[set]; set++)
            mesh->extra_uv_indices[set][triangle] =
                look_up(polygons->extra_uv_sets[set].indices + first, corners);
        if (polygons->face_slots)
            mesh->slots[triangle] = polygons->face_slots[face];
    }
}

static bool is_hole(const kr_polygon_mesh *polygons, size_t face) {
    return polygons->holes && polygons->holes[face];
}

static kr_status add_faces(const kr_polygon_mesh *polygons, kr_arena *scratch, kr_mesh *mesh,
                           kr_error *error) {
    uint32_t max_size = 0;
    for (size_t face = 0; face < polygons->face_count; face++)
        if (kr_polygon_mesh_face_size(polygons, face) > max_size)
            max_size = kr_polygon_mesh_face_size(polygons, face);
    kr_polygon_corner *workspace = NULL;
    KR_TRY(KR_ALLOC(scratch, workspace, max_size, error));
    for (size_t face = 0, first = 0; face < polygons->face_count; face++) {
        if (!is_hole(polygons, face))
            add_face(polygons, face, first, workspace, mesh);
        first += kr_polygon_mesh_face_size(polygons, face);
    }
    return KR_OK;
}

/* Gives each triangle its face's smoothing group, and computes the groups' normals. */
static kr_status smooth_groups(const kr_polygon_mesh *polygons, kr_arena *scratch, kr_arena *arena,
                               kr_mesh *mesh, kr_error *error) {
    uint32_t *groups = NULL;
    KR_TRY(KR_ALLOC(scratch, groups, mesh->triangle_count, error));
    for (size_t face = 0, triangle = 0; face < polygons->face_count; face++)
        for (uint32_t i = 2;
             i < kr_polygon_mesh_face_size(polygons, face) && !is_hole(polygons, face); i++)
            groups[triangle++] = polygons->smoothing_groups[face];
    return kr_mesh_smooth(mesh, groups, arena, error);
}

kr_status kr_polygon_mesh_triangulate(const kr_polygon_mesh *polygons, kr_arena *arena,
                                      kr_mesh *mesh, kr_error *error) {
    KR_TRY(allocate_mesh(polygons, arena, mesh, error));
    kr_arena scratch = {0};
    kr_status status = add_faces(polygons, &scratch, mesh, error);
    if (status == KR_OK && polygons->smoothing_groups)
        status = smooth_groups(polygons, &scratch, arena, mesh, error);
    kr_arena_free(&scratch);
    return status;
}
