/* Computing smooth vertex normals for meshes that come without them, and dropping those that
 * smooth nothing. */
#include "geometry/mesh.h"

#include <stdlib.h>
#include <string.h>

/* A vertex normal within this many radians of the geometric normal is taken to equal it. Rounding
 * to four decimals, as Blender does in an OBJ file, turns a normal by less. */
#define MAX_FLAT_ANGLE 1e-4F

/* The running sum for one vertex normal, over the triangles of one smoothing group around one
 * position. Triangles are visited group by group, so a position has one open sum at a time. */
typedef struct normal_sum {
    kr_vec3 sum;
    uint32_t group;
} normal_sum;

/* The state of one call of kr_mesh_smooth. */
typedef struct smoother {
    kr_mesh *mesh;
    kr_arena scratch;
    uint32_t *last_sum; /* each position's newest sum, counted from 1; 0 if it has none */
    KR_ARRAY(normal_sum) sums;
} smoother;

/* Gives the index of the sum for a position in a group, and starts one if there is none. */
static kr_status find_sum(smoother *s, uint32_t position, uint32_t group, uint32_t *index,
                          kr_error *error) {
    uint32_t at = s->last_sum[position];
    if (!at || s->sums.items[at - 1].group != group) {
        KR_TRY(KR_PUSH(&s->scratch, s->sums, (normal_sum){.group = group}, error));
        at = s->last_sum[position] = (uint32_t)s->sums.count;
    }
    *index = at - 1;
    return KR_OK;
}

/* Adds a triangle's normal to the sums at its corners. It is weighted by the angle at each corner
 * (Thurmer and Wuthrich 1998, "Computing Vertex Normals from Polygonal Facets"), so that the result
 * does not depend on how polygons were triangulated. */
static kr_status add_triangle(smoother *s, size_t triangle, uint32_t group, kr_error *error) {
    kr_mesh *mesh = s->mesh;
    kr_dvec3 area = kr_mesh_area_vector(mesh, triangle);
    double size = kr_dlength(area);
    for (int i = 0; i < 3; i++) {
        uint32_t index = 0;
        KR_TRY(find_sum(s, mesh->triangles[triangle].corner[i], group, &index, error));
        kr_vec3 corner = kr_mesh_corner(mesh, triangle, i);
        kr_dvec3 a = kr_widen(kr_mesh_corner(mesh, triangle, (i + 1) % 3) - corner);
        kr_dvec3 b = kr_widen(kr_mesh_corner(mesh, triangle, (i + 2) % 3) - corner);
        if (size > 0)
            s->sums.items[index].sum +=
                kr_narrow(kr_dscale(area, atan2(size, kr_ddot(a, b)) / size));
        mesh->normal_indices[triangle].corner[i] = (uint32_t)mesh->normal_count + index;
    }
    return KR_OK;
}

static int compare_keys(const void *a, const void *b) {
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

/* Adds the triangles that need normals, in order of their smoothing groups. */
static kr_status add_triangles(smoother *s, const uint32_t *groups, kr_error *error) {
    const kr_mesh *mesh = s->mesh;
    uint64_t *keys = NULL; /* group, then triangle */
    size_t count = 0;
    bool is_sorted = true;
    KR_TRY(KR_ALLOC(&s->scratch, keys, mesh->triangle_count, error));
    for (size_t i = 0; i < mesh->triangle_count; i++)
        if (mesh->normal_indices[i].corner[0] == KR_NO_INDEX && (!groups || groups[i])) {
            keys[count++] = (uint64_t)(groups ? groups[i] : 1) << 32 | i;
            is_sorted &= count == 1 || keys[count - 2] < keys[count - 1];
        }
    if (!is_sorted)
        qsort(keys, count, sizeof *keys, compare_keys);
    for (size_t i = 0; i < count; i++)
        KR_TRY(add_triangle(s, (uint32_t)keys[i], (uint32_t)(keys[i] >> 32), error));
    return KR_OK;
}

static kr_status smooth(smoother *s, const uint32_t *groups, kr_arena *arena, kr_error *error) {
    kr_mesh *mesh = s->mesh;
    KR_TRY(KR_ALLOC(&s->scratch, s->last_sum, mesh->position_count, error));
    if (!mesh->normal_indices) {
        KR_TRY(KR_ALLOC(arena, mesh->normal_indices, mesh->triangle_count, error));
        memset(mesh->normal_indices, 0xff, mesh->triangle_count * sizeof(kr_triangle));
    }
    KR_TRY(add_triangles(s, groups, error));

    kr_packed3 *normals = NULL;
    KR_TRY(KR_ALLOC(arena, normals, mesh->normal_count + s->sums.count, error));
    for (size_t i = 0; i < mesh->normal_count; i++)
        normals[i] = mesh->normals[i];
    for (size_t i = 0; i < s->sums.count; i++)
        normals[mesh->normal_count++] = kr_pack(kr_normalize_or(s->sums.items[i].sum, kr_splat(0)));
    kr_arena_release(arena, mesh->normals);
    mesh->normals = normals;
    return KR_OK;
}

kr_status kr_mesh_smooth(kr_mesh *mesh, const uint32_t *groups, kr_arena *arena, kr_error *error) {
    smoother s = {.mesh = mesh};
    kr_status status = smooth(&s, groups, arena, error);
    kr_arena_free(&s.scratch);
    return status;
}

static bool has_flat_normals(const kr_mesh *mesh, size_t triangle) {
    const uint32_t *index = kr_triangle_corners(mesh->normal_indices, triangle);
    if (!index)
        return false;
    kr_vec3 normal = kr_unpack(mesh->normals[index[0]]);
    if (!kr_equal3(normal, kr_unpack(mesh->normals[index[1]])) ||
        !kr_equal3(normal, kr_unpack(mesh->normals[index[2]])))
        return false;
    kr_vec3 geometric = kr_direction_of(kr_mesh_area_vector(mesh, triangle), kr_splat(0));
    return kr_length(kr_normalize(normal) - geometric) <= MAX_FLAT_ANGLE;
}

void kr_mesh_drop_flat_normals(kr_mesh *mesh) {
    for (size_t i = 0; mesh->normal_indices && i < mesh->triangle_count; i++)
        if (has_flat_normals(mesh, i))
            mesh->normal_indices[i] = (kr_triangle){{KR_NO_INDEX, KR_NO_INDEX, KR_NO_INDEX}};
}
