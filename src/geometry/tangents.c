/* Vertex tangents by the rules of MikkTSpace (Mikkelsen 2008, "Simulation of Wrinkled Surfaces
 * Revisited"), in which normal maps are baked.
 *
 * Corners share a tangent where they have the same position, normal and UV, and their UVs have the
 * same handedness. Each adds its triangle's dP/du and dP/dv, projected at right angles to the
 * normal, normalised, and weighted by the corner's angle in that plane. MikkTSpace also asks that
 * the triangles be joined by edges, which matters only where two sheets touch in a point. */
#include "geometry/mesh.h"

#include <string.h>

/* Flat faces have no stored normals, so those of one plane differ by rounding. */
#define SAME_NORMAL_COSINE 0.99999F

/* At one position, only this many of the latest vertices are searched, which bounds the time. */
enum { MAX_VERTICES_SEARCHED = 64 };

/* The corners that share a tangent, and their sums so far. */
typedef struct vertex {
    kr_packed3 normal, tangent, bitangent;
    kr_uv uv;
    bool is_mirrored;
    uint32_t previous; /* the vertex before it at the same position, counted from 1; or 0 */
} vertex;

/* The state of one call of kr_mesh_make_tangents. */
typedef struct builder {
    kr_mesh *mesh;
    kr_arena scratch;
    uint32_t *welded; /* from kr_mesh_weld */
    uint32_t *latest; /* the last vertex at each welded position, counted from 1 */
    KR_ARRAY(vertex) vertices;
} builder;

static bool can_share(const vertex *a, const vertex *b) {
    return a->uv.u == b->uv.u && a->uv.v == b->uv.v && a->is_mirrored == b->is_mirrored &&
           kr_dot(kr_unpack(a->normal), kr_unpack(b->normal)) > SAME_NORMAL_COSINE;
}

/* Gives the index of a vertex at `position` that can share a tangent with `wanted`. If there is
 * none, `wanted` is added. */
static kr_status find_vertex(builder *b, uint32_t position, vertex wanted, uint32_t *index,
                             kr_error *error) {
    uint32_t *latest = &b->latest[b->welded[position]], at = *latest;
    for (int i = 0; at && i < MAX_VERTICES_SEARCHED; i++, at = b->vertices.items[at - 1].previous)
        if (can_share(&b->vertices.items[at - 1], &wanted)) {
            *index = at - 1;
            return KR_OK;
        }
    wanted.previous = *latest;
    *index = (uint32_t)b->vertices.count;
    *latest = *index + 1;
    return KR_PUSH(&b->scratch, b->vertices, wanted, error);
}

/* The unit vector along the part of `v` at right angles to `normal`, or else zero. */
static kr_vec3 projected(kr_dvec3 v, kr_vec3 normal) {
    return kr_normalize_or(kr_reject(kr_direction_of(v, kr_splat(0)), normal), kr_splat(0));
}

/* Adds a triangle's derivatives to the sums at its corners. A degenerate triangle adds nothing. */
static kr_status add_triangle(builder *b, size_t triangle, kr_error *error) {
    kr_mesh *mesh = b->mesh;
    kr_uv_derivatives face = kr_mesh_uv_derivatives(mesh, triangle);
    kr_vec3 face_normal = kr_direction_of(kr_mesh_area_vector(mesh, triangle), kr_splat(0));
    if (face.signed_area == 0 || kr_dot(face_normal, face_normal) == 0)
        return KR_OK;
    const uint32_t *normals = kr_triangle_corners(mesh->normal_indices, triangle);
    for (int i = 0; i < 3; i++) {
        kr_vec3 normal = normals
                             ? kr_normalize_or(kr_unpack(mesh->normals[normals[i]]), face_normal)
                             : face_normal;
        vertex wanted = {.normal = kr_pack(normal),
                         .uv = mesh->uvs[mesh->uv_indices[triangle].corner[i]],
                         .is_mirrored = face.signed_area < 0};
        uint32_t *index = &mesh->tangent_indices[triangle].corner[i];
        KR_TRY(find_vertex(b, mesh->triangles[triangle].corner[i], wanted, index, error));

        kr_vec3 corner = kr_mesh_corner(mesh, triangle, i);
        kr_vec3 next = kr_mesh_corner(mesh, triangle, (i + 1) % 3) - corner;
        kr_vec3 last = kr_mesh_corner(mesh, triangle, (i + 2) % 3) - corner;
        float cosine = kr_dot(projected(kr_widen(next), normal), projected(kr_widen(last), normal));
        float angle = acosf(kr_clamp(cosine, -1, 1));
        vertex *sum = &b->vertices.items[*index];
        sum->tangent = kr_pack(kr_unpack(sum->tangent) + projected(face.dp_du, normal) * angle);
        sum->bitangent = kr_pack(kr_unpack(sum->bitangent) + projected(face.dp_dv, normal) * angle);
    }
    return KR_OK;
}

static bool has_given_tangents(const kr_mesh *mesh, size_t triangle) {
    const uint32_t position = mesh->triangles[triangle].corner[0];
    return mesh->given_tangents &&
           !kr_equal3(kr_unpack(mesh->given_tangents[position].tangent), kr_splat(0));
}

/* The file's tangents come first among the vertices, so they have the indices of the positions. */
static kr_status build(builder *b, kr_arena *arena, kr_error *error) {
    kr_mesh *mesh = b->mesh;
    KR_TRY(kr_mesh_weld(mesh, &b->scratch, &b->welded, error));
    KR_TRY(KR_ALLOC(&b->scratch, b->latest, mesh->position_count, error));
    KR_TRY(KR_ALLOC(arena, mesh->tangent_indices, mesh->triangle_count, error));
    memset(mesh->tangent_indices, 0xff, mesh->triangle_count * sizeof(kr_triangle));
    for (size_t i = 0; mesh->given_tangents && i < mesh->position_count; i++) {
        const vertex given = {.tangent = mesh->given_tangents[i].tangent,
                              .bitangent = mesh->given_tangents[i].bitangent};
        KR_TRY(KR_PUSH(&b->scratch, b->vertices, given, error));
    }
    for (size_t i = 0; i < mesh->triangle_count; i++)
        if (has_given_tangents(mesh, i))
            mesh->tangent_indices[i] = mesh->triangles[i];
        else if (kr_triangle_corners(mesh->uv_indices, i))
            KR_TRY(add_triangle(b, i, error));

    mesh->tangent_count = b->vertices.count;
    KR_TRY(KR_ALLOC(arena, mesh->tangents, mesh->tangent_count, error));
    for (size_t i = 0; i < mesh->tangent_count; i++) {
        const vertex *v = &b->vertices.items[i];
        mesh->tangents[i] =
            (kr_vertex_tangents){kr_pack(kr_normalize_or(kr_unpack(v->tangent), kr_splat(0))),
                                 kr_pack(kr_normalize_or(kr_unpack(v->bitangent), kr_splat(0)))};
    }
    return KR_OK;
}

kr_status kr_mesh_make_tangents(kr_mesh *mesh, kr_arena *arena, kr_error *error) {
    if (!mesh->uv_indices && !mesh->given_tangents)
        return KR_OK;
    builder b = {.mesh = mesh};
    kr_status status = build(&b, arena, error);
    kr_arena_free(&b.scratch);
    return status;
}
