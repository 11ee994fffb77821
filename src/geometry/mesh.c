/* Making and transforming triangle meshes, and interpolating their attributes at a point. */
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
    enum { COLUMNS = 128, ROWS = 64, ROW_LENGTH = COLUMNS + 1, POINTS = ROW_LENGTH * (ROWS + 1) };
    *mesh = (kr_mesh){.position_count = POINTS};
    KR_TRY(KR_ALLOC(arena, mesh->positions, POINTS, error));
    KR_TRY(KR_ALLOC(arena, mesh->uvs, POINTS, error));
    KR_TRY(KR_ALLOC(arena, mesh->triangles, (size_t)2 * COLUMNS * ROWS, error));
    for (uint32_t i = 0; i < POINTS; i++) {
        uint32_t column = i % ROW_LENGTH, row = i / ROW_LENGTH;
        kr_uv uv = {(float)column / COLUMNS, (float)row / ROWS};
        float longitude = 2 * KR_PI * (uv.u - 0.5F), ring = row < ROWS ? sinf(KR_PI * uv.v) : 0;
        mesh->uvs[i] = uv;
        mesh->positions[i] =
            (kr_packed3){ring * sinf(longitude), -cosf(KR_PI * uv.v), ring * cosf(longitude)};
        if (column < COLUMNS && row > 0 && row < ROWS) {
            mesh->triangles[mesh->triangle_count++] = (kr_triangle){{i, i + 1, i + ROW_LENGTH}};
            mesh->triangles[mesh->triangle_count++] = (kr_triangle){{i + 1, i, i + 1 - ROW_LENGTH}};
        }
    }
    KR_TRY(KR_ALLOC(arena, mesh->uv_indices, mesh->triangle_count, error));
    memcpy(mesh->uv_indices, mesh->triangles, mesh->triangle_count * sizeof(kr_triangle));
    return KR_OK;
}

/* Copies an array into the arena. NULL stays NULL. Sets `failed` if memory runs out. */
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
    copy->tangent_count = 0;
    copy->tangents = NULL;
    copy->tangent_indices = NULL;
    copy->given_tangents = NULL;
    copy->positions =
        duplicate(mesh->positions, mesh->position_count, sizeof(kr_packed3), arena, &failed);
    copy->normals =
        duplicate(mesh->normals, mesh->normal_count, sizeof(kr_packed3), arena, &failed);
    copy->triangles = duplicate(mesh->triangles, count, size, arena, &failed);
    copy->normal_indices = duplicate(mesh->normal_indices, count, size, arena, &failed);
    copy->uv_indices = duplicate(mesh->uv_indices, count, size, arena, &failed);
    copy->color_indices = duplicate(mesh->color_indices, count, size, arena, &failed);
    for (int set = 0; set < KR_EXTRA_UV_SETS; set++)
        copy->extra_uv_indices[set] =
            duplicate(mesh->extra_uv_indices[set], count, size, arena, &failed);
    return failed ? kr_fail_memory(error) : KR_OK;
}

static void reverse_corners(kr_triangle *triangles, size_t count) {
    for (size_t i = 0; triangles && i < count; i++) {
        const uint32_t *c = triangles[i].corner;
        triangles[i] = (kr_triangle){{c[0], c[2], c[1]}};
    }
}

static kr_packed3 transformed_tangent(const kr_transform *transform, kr_packed3 tangent) {
    return kr_pack(
        kr_direction_of(kr_transform_vector(transform, kr_widen(kr_unpack(tangent))), kr_splat(0)));
}

void kr_mesh_transform(kr_mesh *mesh, const kr_transform *transform) {
    kr_transform inverse = kr_transform_inverse(transform);
    for (kr_packed3 *p = mesh->positions; p != mesh->positions + mesh->position_count; p++)
        *p = kr_pack(kr_narrow(kr_transform_point(transform, kr_widen(kr_unpack(*p)))));
    for (size_t i = 0; i < mesh->normal_count; i++) {
        kr_dvec3 normal = kr_transform_normal(&inverse, kr_widen(kr_unpack(mesh->normals[i])));
        mesh->normals[i] = kr_pack(kr_direction_of(normal, kr_splat(0)));
    }
    for (size_t i = 0; i < mesh->tangent_count; i++) {
        kr_vertex_tangents *at = &mesh->tangents[i];
        at->tangent = transformed_tangent(transform, at->tangent);
        at->bitangent = transformed_tangent(transform, at->bitangent);
    }
    if (kr_transform_determinant(transform) < 0) {
        reverse_corners(mesh->triangles, mesh->triangle_count);
        reverse_corners(mesh->normal_indices, mesh->triangle_count);
        reverse_corners(mesh->uv_indices, mesh->triangle_count);
        reverse_corners(mesh->color_indices, mesh->triangle_count);
        reverse_corners(mesh->tangent_indices, mesh->triangle_count);
        for (int set = 0; set < KR_EXTRA_UV_SETS; set++)
            reverse_corners(mesh->extra_uv_indices[set], mesh->triangle_count);
    }
}

kr_box kr_mesh_bounds(const kr_mesh *mesh) {
    kr_box box = KR_EMPTY_BOX;
    for (size_t i = 0; i < mesh->triangle_count; i++)
        for (int corner = 0; corner < 3; corner++)
            kr_box_add(&box, kr_widen(kr_mesh_corner(mesh, i, corner)));
    return box;
}

/* The edge from a triangle's first corner to another. */
static kr_dvec3 edge_to(const kr_mesh *mesh, size_t triangle, int corner) {
    return kr_dsub(kr_widen(kr_mesh_corner(mesh, triangle, corner)),
                   kr_widen(kr_mesh_corner(mesh, triangle, 0)));
}

kr_dvec3 kr_mesh_area_vector(const kr_mesh *mesh, size_t triangle) {
    return kr_dcross(edge_to(mesh, triangle, 1), edge_to(mesh, triangle, 2));
}

kr_vec3 kr_angle_weighted_normal(kr_vec3 corner, kr_vec3 next, kr_vec3 previous) {
    const kr_dvec3 a = kr_widen(next - corner), b = kr_widen(previous - corner),
                   across = kr_dcross(a, b);
    return kr_direction_of(across, kr_splat(0)) * (float)atan2(kr_dlength(across), kr_ddot(a, b));
}

kr_uv_derivatives kr_mesh_uv_derivatives(const kr_mesh *mesh, size_t triangle) {
    kr_dvec3 first = edge_to(mesh, triangle, 1), second = edge_to(mesh, triangle, 2);
    const uint32_t *index = kr_triangle_corners(mesh->uv_indices, triangle);
    if (!index)
        return (kr_uv_derivatives){first, second, 1};
    kr_uv origin = mesh->uvs[index[0]];
    kr_uv a = {mesh->uvs[index[1]].u - origin.u, mesh->uvs[index[1]].v - origin.v};
    kr_uv b = {mesh->uvs[index[2]].u - origin.u, mesh->uvs[index[2]].v - origin.v};
    double area = (double)a.u * b.v - (double)a.v * b.u, sign = area < 0 ? -1 : 1;
    return (kr_uv_derivatives){kr_dstep(kr_dscale(first, b.v * sign), second, -a.v * sign),
                               kr_dstep(kr_dscale(second, a.u * sign), first, -b.u * sign), area};
}

kr_uv kr_mesh_barycentric_offset(const kr_mesh *mesh, size_t triangle, kr_dvec3 offset) {
    kr_dvec3 first = edge_to(mesh, triangle, 1), second = edge_to(mesh, triangle, 2);
    kr_dvec3 area = kr_dcross(first, second);
    double squared = kr_ddot(area, area);
    return (kr_uv){(float)(kr_ddot(kr_dcross(offset, second), area) / squared),
                   (float)(kr_ddot(kr_dcross(first, offset), area) / squared)};
}

/* Barycentric interpolation, where `weights` are those of `b` and `c`. */
static kr_vec3 interpolate(kr_vec3 a, kr_vec3 b, kr_vec3 c, kr_uv weights) {
    return a + (b - a) * weights.u + (c - a) * weights.v;
}

static inline kr_uv interpolate_uv(const kr_uv *uvs, const uint32_t *index, kr_uv weights) {
    kr_float4 uv[3];
    for (int i = 0; i < 3; i++)
        uv[i] = (kr_float4){uvs[index[i]].u, uvs[index[i]].v};
    kr_float4 at = interpolate(uv[0], uv[1], uv[2], weights);
    return (kr_uv){at[0], at[1]};
}

kr_uv kr_mesh_uv(const kr_mesh *mesh, size_t triangle, kr_uv weights) {
    const uint32_t *index = kr_triangle_corners(mesh->uv_indices, triangle);
    return index ? interpolate_uv(mesh->uvs, index, weights) : (kr_uv){0, 0};
}

void kr_mesh_set_extra_uvs(const kr_mesh *mesh, size_t triangle, kr_uv weights,
                           kr_shape_point *point) {
    for (int set = 0; set < KR_EXTRA_UV_SETS && mesh->extra_uv_indices[set]; set++)
        point->extra_uvs[set] = interpolate_uv(
            mesh->extra_uvs[set], mesh->extra_uv_indices[set][triangle].corner, weights);
}

kr_rgb kr_mesh_color(const kr_mesh *mesh, size_t triangle, kr_uv weights) {
    if (!mesh->color_indices)
        return kr_splat(0);
    const uint32_t *index = mesh->color_indices[triangle].corner;
    return interpolate(kr_unpack(mesh->colors[index[0]]), kr_unpack(mesh->colors[index[1]]),
                       kr_unpack(mesh->colors[index[2]]), weights);
}

void kr_mesh_set_tangents(const kr_mesh *mesh, size_t triangle, kr_uv weights,
                          kr_shape_point *point) {
    const uint32_t *index = kr_triangle_corners(mesh->tangent_indices, triangle);
    kr_vec3 dp_du, dp_dv;
    if (index) {
        const kr_vertex_tangents *a = &mesh->tangents[index[0]], *b = &mesh->tangents[index[1]],
                                 *c = &mesh->tangents[index[2]];
        dp_du = interpolate(kr_unpack(a->tangent), kr_unpack(b->tangent), kr_unpack(c->tangent),
                            weights);
        dp_dv = interpolate(kr_unpack(a->bitangent), kr_unpack(b->bitangent),
                            kr_unpack(c->bitangent), weights);
    } else {
        kr_uv_derivatives own = kr_mesh_uv_derivatives(mesh, triangle);
        dp_du = kr_narrow(own.dp_du);
        dp_dv = kr_narrow(own.dp_dv);
    }
    kr_frame any = kr_frame_about(point->normal);
    point->tangent = kr_normalize_or(dp_du, any.x);
    point->bitangent = kr_normalize_or(dp_dv, any.y);
}

/* Sets a point's position, normals and error bound. `area` is the triangle's area vector. */
static inline void set_point(const kr_mesh *mesh, size_t triangle, kr_uv weights, kr_dvec3 area,
                             kr_shape_point *point) {
    kr_vec3 a = kr_mesh_corner(mesh, triangle, 0), b = kr_mesh_corner(mesh, triangle, 1),
            c = kr_mesh_corner(mesh, triangle, 2);
    kr_vec3 normal = kr_direction_of(area, kr_vec(0, 1, 0)), shading_normal = normal;
    const uint32_t *index = kr_triangle_corners(mesh->normal_indices, triangle);
    if (index) {
        kr_vec3 smooth =
            interpolate(kr_unpack(mesh->normals[index[0]]), kr_unpack(mesh->normals[index[1]]),
                        kr_unpack(mesh->normals[index[2]]), weights);
        shading_normal = kr_normalize_or(smooth, normal);
        if (kr_dot(shading_normal, normal) < 0) /* the file's normals decide what is outside */
            normal = -normal;
    }
    point->position = interpolate(a, b, c, weights);
    point->normal = normal;
    point->shading_normal = shading_normal;

    /* Only rounding along the normal moves a point off the plane, so a huge level floor still gets
     * a small error bound. */
    kr_vec3 extent = kr_max4(kr_abs4(a), kr_max4(kr_abs4(b), kr_abs4(c)));
    point->error = 2 * KR_ROUNDING * kr_dot(kr_abs4(normal), extent);
}

kr_shape_point kr_mesh_point_at(const kr_mesh *mesh, size_t triangle, kr_uv weights) {
    kr_shape_point point = {.color = kr_mesh_color(mesh, triangle, weights),
                            .uv = kr_mesh_uv(mesh, triangle, weights)};
    set_point(mesh, triangle, weights, kr_mesh_area_vector(mesh, triangle), &point);
    kr_mesh_set_tangents(mesh, triangle, weights, &point);
    kr_mesh_set_extra_uvs(mesh, triangle, weights, &point);
    return point;
}

/* The position is recomputed along the ray in double precision. Barycentric coordinates in floats
 * are too coarse on a large triangle, and could put the point behind a wall that stands on it. */
void kr_mesh_set_hit_point(const kr_mesh *mesh, const kr_shape_hit *hit, kr_shape_point *point) {
    kr_dline ray = kr_line_widen(hit->ray);
    kr_dvec3 area = kr_mesh_area_vector(mesh, hit->primitive);
    kr_dvec3 to_corner = kr_dsub(kr_widen(kr_mesh_corner(mesh, hit->primitive, 0)), ray.origin);
    double distance = kr_ddot(to_corner, area) / kr_ddot(ray.direction, area);
    set_point(mesh, hit->primitive, (kr_uv){hit->u, hit->v}, area, point);
    if (fabs(distance - hit->distance) < KR_MAX_DISTANCE_CORRECTION * hit->distance)
        point->position = kr_narrow(kr_dstep(ray.origin, ray.direction, distance));
}
