#include "geometry/mesh.h"

#include <string.h>

kr_status kr_mesh_quad(kr_mesh *mesh, const double size[2], kr_arena *arena, kr_error *error) {
    static const kr_uv uvs[] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
    static const kr_triangle triangles[] = {{{0, 1, 2}}, {{0, 2, 3}}};
    *mesh = (kr_mesh){.triangle_count = 2, .position_count = 4};
    KR_TRY(KR_ALLOC(arena, mesh->positions, 4, error));
    KR_TRY(KR_ALLOC(arena, mesh->uvs, 4, error));
    KR_TRY(KR_ALLOC(arena, mesh->triangles, 2, error));
    KR_TRY(KR_ALLOC(arena, mesh->uv_indices, 2, error));
    for (int i = 0; i < 4; i++)
        mesh->positions[i] =
            (kr_packed3){(uvs[i].u - 0.5F) * (float)size[0], 0, (0.5F - uvs[i].v) * (float)size[1]};
    memcpy(mesh->uvs, uvs, sizeof uvs);
    memcpy(mesh->triangles, triangles, sizeof triangles);
    memcpy(mesh->uv_indices, triangles, sizeof triangles);
    return KR_OK;
}

kr_status kr_mesh_sphere(kr_mesh *mesh, kr_arena *arena, kr_error *error) {
    enum { AROUND = 128, DOWN = 64, ROW = AROUND + 1, POINTS = ROW * (DOWN + 1) };
    *mesh = (kr_mesh){.position_count = POINTS};
    KR_TRY(KR_ALLOC(arena, mesh->positions, POINTS, error));
    KR_TRY(KR_ALLOC(arena, mesh->uvs, POINTS, error));
    KR_TRY(KR_ALLOC(arena, mesh->triangles, (size_t)2 * AROUND * DOWN, error));
    for (uint32_t i = 0; i < POINTS; i++) {
        uint32_t column = i % ROW, row = i / ROW;
        kr_uv uv = {(float)column / AROUND, (float)row / DOWN};
        float longitude = 2 * KR_PI * (uv.u - 0.5F), ring = row < DOWN ? sinf(KR_PI * uv.v) : 0;
        mesh->uvs[i] = uv;
        mesh->positions[i] =
            (kr_packed3){ring * sinf(longitude), -cosf(KR_PI * uv.v), ring * cosf(longitude)};
        if (column < AROUND && row > 0 && row < DOWN) {
            mesh->triangles[mesh->triangle_count++] = (kr_triangle){{i, i + 1, i + ROW}};
            mesh->triangles[mesh->triangle_count++] = (kr_triangle){{i + 1, i, i + 1 - ROW}};
        }
    }
    KR_TRY(KR_ALLOC(arena, mesh->uv_indices, mesh->triangle_count, error));
    memcpy(mesh->uv_indices, mesh->triangles, mesh->triangle_count * sizeof(kr_triangle));
    return KR_OK;
}

static void *duplicate(const void *items, size_t count, size_t size, kr_arena *arena,
                       bool *failed) {
    void *copy = items ? kr_arena_alloc(arena, count, size) : NULL;
    *failed |= items && !copy;
    return copy ? memcpy(copy, items, count * size) : NULL;
}

kr_status kr_mesh_copy(const kr_mesh *mesh, kr_arena *arena, kr_mesh *copy, kr_error *error) {
    size_t count = mesh->triangle_count, size = sizeof(kr_triangle);
    bool failed = false;
    *copy = *mesh;
    copy->positions =
        duplicate(mesh->positions, mesh->position_count, sizeof(kr_packed3), arena, &failed);
    copy->normals =
        duplicate(mesh->normals, mesh->normal_count, sizeof(kr_packed3), arena, &failed);
    copy->triangles = duplicate(mesh->triangles, count, size, arena, &failed);
    copy->normal_indices = duplicate(mesh->normal_indices, count, size, arena, &failed);
    copy->uv_indices = duplicate(mesh->uv_indices, count, size, arena, &failed);
    return failed ? kr_fail_memory(error) : KR_OK;
}

static void reverse_corners(kr_triangle *triangles, size_t count) {
    for (size_t i = 0; triangles && i < count; i++) {
        const uint32_t *c = triangles[i].corner;
        triangles[i] = (kr_triangle){{c[0], c[2], c[1]}};
    }
}

static kr_vec3 direction_of(kr_dvec3 v, kr_vec3 fallback) {
    return kr_ddot(v, v) > 0 ? kr_narrow(kr_dnormalize(v)) : fallback;
}

void kr_mesh_transform(kr_mesh *mesh, const kr_transform *transform) {
    kr_transform inverse = kr_transform_inverse(transform);
    for (kr_packed3 *p = mesh->positions; p != mesh->positions + mesh->position_count; p++)
        *p = kr_pack(kr_narrow(kr_transform_point(transform, kr_widen(kr_unpack(*p)))));
    for (size_t i = 0; i < mesh->normal_count; i++) {
        kr_dvec3 normal = kr_transform_normal(&inverse, kr_widen(kr_unpack(mesh->normals[i])));
        mesh->normals[i] = kr_pack(direction_of(normal, kr_splat(0)));
    }
    if (kr_transform_determinant(transform) < 0) {
        reverse_corners(mesh->triangles, mesh->triangle_count);
        reverse_corners(mesh->normal_indices, mesh->triangle_count);
        reverse_corners(mesh->uv_indices, mesh->triangle_count);
    }
}

kr_box kr_mesh_bounds(const kr_mesh *mesh) {
    kr_box box = KR_EMPTY_BOX;
    for (size_t i = 0; i < mesh->triangle_count; i++)
        for (int corner = 0; corner < 3; corner++)
            kr_box_add(&box, kr_widen(kr_mesh_corner(mesh, i, corner)));
    return box;
}

kr_dvec3 kr_mesh_area_vector(const kr_mesh *mesh, size_t triangle) {
    kr_dvec3 first = kr_widen(kr_mesh_corner(mesh, triangle, 0));
    return kr_dcross(kr_dsub(kr_widen(kr_mesh_corner(mesh, triangle, 1)), first),
                     kr_dsub(kr_widen(kr_mesh_corner(mesh, triangle, 2)), first));
}

static const uint32_t *corners_in(const kr_triangle *indices, size_t triangle) {
    return indices && indices[triangle].corner[0] != KR_NO_INDEX ? indices[triangle].corner : NULL;
}

static kr_vec3 blend(kr_vec3 a, kr_vec3 b, kr_vec3 c, kr_uv weights) {
    return a + (b - a) * weights.u + (c - a) * weights.v;
}

static void set_uv_frame(const kr_mesh *mesh, size_t triangle, kr_uv weights, const kr_vec3 p[3],
                         kr_shape_point *point) {
    const uint32_t *index = corners_in(mesh->uv_indices, triangle);
    kr_float4 uv[3] = {{0, 0}, {1, 0}, {0, 1}};
    for (int i = 0; index && i < 3; i++)
        uv[i] = (kr_float4){mesh->uvs[index[i]].u, mesh->uvs[index[i]].v};
    kr_float4 at = blend(uv[0], uv[1], uv[2], weights), a = uv[1] - uv[0], b = uv[2] - uv[0];
    point->uv = (kr_uv){at[0], at[1]};

    float handedness = a[0] * b[1] < a[1] * b[0] ? -1 : 1;
    kr_vec3 along_u = (p[1] - p[0]) * b[1] - (p[2] - p[0]) * a[1];
    kr_vec3 along_v = (p[2] - p[0]) * a[0] - (p[1] - p[0]) * b[0];
    kr_frame any = kr_frame_about(point->normal);
    point->tangent = kr_normalize_or(along_u * handedness, any.x);
    point->bitangent = kr_normalize_or(along_v * handedness, any.y);
}

kr_shape_point kr_mesh_point_at(const kr_mesh *mesh, size_t triangle, kr_uv weights) {
    kr_vec3 p[3] = {kr_mesh_corner(mesh, triangle, 0), kr_mesh_corner(mesh, triangle, 1),
                    kr_mesh_corner(mesh, triangle, 2)};
    kr_shape_point point = {.position = blend(p[0], p[1], p[2], weights),
                            .normal =
                                direction_of(kr_mesh_area_vector(mesh, triangle), kr_vec(0, 1, 0))};

    /* Only coordinates along the normal blur the plane, so a vast level floor stays sharp. */
    kr_vec3 extent = kr_max4(kr_abs4(p[0]), kr_max4(kr_abs4(p[1]), kr_abs4(p[2])));
    point.error = 2 * KR_ROUNDING * kr_dot(kr_abs4(point.normal), extent);

    point.shading_normal = point.normal;
    const uint32_t *index = corners_in(mesh->normal_indices, triangle);
    if (index) {
        kr_vec3 smooth =
            blend(kr_unpack(mesh->normals[index[0]]), kr_unpack(mesh->normals[index[1]]),
                  kr_unpack(mesh->normals[index[2]]), weights);
        point.shading_normal = kr_normalize_or(smooth, point.normal);
        if (kr_dot(point.shading_normal, point.normal) <
            0) /* the file's normals name the outside */
            point.normal = -point.normal;
    }
    set_uv_frame(mesh, triangle, weights, p, &point);
    return point;
}

/* The point is found again on the ray, in double precision: weights in floats would scatter it
 * over a large triangle, perhaps to behind a wall that stands on it. */
kr_shape_point kr_mesh_point(const kr_mesh *mesh, const kr_shape_hit *hit) {
    kr_shape_point point = kr_mesh_point_at(mesh, hit->primitive, (kr_uv){hit->u, hit->v});
    kr_dline ray = kr_line_widen(hit->ray);
    kr_dvec3 normal = kr_mesh_area_vector(mesh, hit->primitive);
    kr_dvec3 to_corner = kr_dsub(kr_widen(kr_mesh_corner(mesh, hit->primitive, 0)), ray.origin);
    double distance = kr_ddot(to_corner, normal) / kr_ddot(ray.direction, normal);
    if (fabs(distance - hit->distance) < 0.01 * hit->distance) /* not so on a grazing ray */
        point.position = kr_narrow(kr_dstep(ray.origin, ray.direction, distance));
    return point;
}
