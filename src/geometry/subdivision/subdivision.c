/* Preparing a control mesh for OpenSubdiv, and making a polygon mesh of what that returns. */
#include "geometry/subdivision/subdivision.h"

#include "geometry/subdivision/opensubdiv.h"
#include "geometry/weld.h"

#include <string.h>

/* The state of one call of kr_subdivide. */
typedef struct subdivider {
    const kr_polygon_mesh *cage;
    kr_arena *arena, scratch;
    kr_error *error;
    kr_osd_request request;
    kr_osd_result result;
} subdivider;

static kr_status check_size(const kr_polygon_mesh *cage, const kr_subdivision *settings,
                            kr_error *error) {
    const bool is_loop = settings->scheme == KR_SCHEME_LOOP;
    if (is_loop && cage->corner_count != 3 * cage->face_count)
        return kr_fail(error, NULL, "Loop subdivision needs a mesh of triangles alone");
    const double first_level = (double)(is_loop ? 4 * cage->face_count : cage->corner_count);
    const double faces = ldexp(first_level, 2 * ((int)settings->levels - 1));
    if (faces > KR_MAX_SUBDIVIDED_FACES)
        return kr_fail(error, NULL,
                       "%d levels of subdivision would turn %zu faces into %.0f; the limit is %d",
                       (int)settings->levels, cage->face_count, faces, KR_MAX_SUBDIVIDED_FACES);
    return KR_OK;
}

/* A format that has one index for all of a vertex's attributes, such as glTF, must split the vertex
 * at each seam and hard edge. The surface would tear there, unless they are joined again. */
static bool is_split_at_seams(const kr_polygon_mesh *cage) {
    return cage->uv_indices == cage->position_indices ||
           cage->normal_indices == cage->position_indices ||
           cage->position_count == cage->corner_count;
}

/* Gives the request its faces, positions and creases. */
static kr_status add_topology(subdivider *s) {
    const kr_polygon_mesh *cage = s->cage;
    uint32_t *welded = NULL, *indices = NULL, *sizes = NULL, *ends = NULL;
    float *sharpnesses = NULL;
    if (is_split_at_seams(cage))
        KR_TRY(
            kr_weld(cage->positions, NULL, cage->position_count, &s->scratch, &welded, s->error));
    KR_TRY(KR_ALLOC(&s->scratch, indices, cage->corner_count, s->error));
    KR_TRY(KR_ALLOC(&s->scratch, sizes, cage->face_count, s->error));
    KR_TRY(KR_ALLOC(&s->scratch, ends, 2 * cage->crease_count, s->error));
    KR_TRY(KR_ALLOC(&s->scratch, sharpnesses, cage->crease_count, s->error));
    for (size_t i = 0; i < cage->corner_count; i++)
        indices[i] = welded ? welded[cage->position_indices[i]] : cage->position_indices[i];
    for (size_t face = 0; face < cage->face_count; face++)
        sizes[face] = kr_polygon_mesh_face_size(cage, face);
    for (size_t i = 0; i < 2 * cage->crease_count; i++) {
        const kr_crease *crease = &cage->creases[i / 2];
        ends[i] = welded ? welded[crease->ends[i % 2]] : crease->ends[i % 2];
        sharpnesses[i / 2] = kr_min(crease->sharpness, KR_INFINITE_SHARPNESS);
    }
    kr_osd_request *r = &s->request;
    r->face_count = cage->face_count;
    r->face_sizes = sizes;
    r->channels[r->channel_count++] =
        (kr_osd_channel){cage->position_count, (const float *)cage->positions, indices};
    r->crease_count = cage->crease_count;
    r->crease_ends = ends;
    r->sharpnesses = sharpnesses;
    return KR_OK;
}

/* Adds a face-varying attribute of `width` floats, if the mesh has it. OpenSubdiv sees a seam
 * wherever the corners at a vertex have different indices, so those that have equal values are
 * given one. */
static kr_status add_channel(subdivider *s, const void *values, size_t width,
                             const uint32_t *indices) {
    const size_t count = s->cage->corner_count;
    kr_packed3 *of_corners = NULL;
    uint32_t *shared = NULL;
    if (!indices)
        return KR_OK;
    KR_TRY(KR_ALLOC(&s->scratch, of_corners, count, s->error));
    for (size_t i = 0; i < count; i++)
        if (indices[i] != KR_NO_INDEX)
            memcpy(&of_corners[i], (const float *)values + width * indices[i],
                   width * sizeof(float));
    KR_TRY(
        kr_weld(of_corners, s->request.channels[0].indices, count, &s->scratch, &shared, s->error));
    s->request.channels[s->request.channel_count++] =
        (kr_osd_channel){count, (const float *)of_corners, shared};
    return KR_OK;
}

/* Turns a refined channel's values into UVs, in place. */
static kr_uv_set take_uvs(const kr_osd_channel *channel) {
    kr_uv *uvs = (kr_uv *)channel->values;
    for (size_t i = 0; i < channel->count; i++)
        uvs[i] = (kr_uv){channel->values[3 * i], channel->values[3 * i + 1]};
    return (kr_uv_set){channel->count, uvs, channel->indices};
}

/* Takes the channels in the order in which `refine` added them. */
static void take_channels(const subdivider *s, kr_polygon_mesh *mesh) {
    const kr_osd_channel *channel = s->result.channels;
    mesh->position_count = channel->count;
    mesh->positions = (const kr_packed3 *)channel->values;
    mesh->position_indices = channel->indices;
    if (s->cage->uv_indices) {
        const kr_uv_set set = take_uvs(++channel);
        mesh->uv_count = set.count;
        mesh->uvs = set.uvs;
        mesh->uv_indices = set.indices;
    }
    for (int i = 0; i < KR_EXTRA_UV_SETS && s->cage->extra_uv_sets[i].indices; i++)
        mesh->extra_uv_sets[i] = take_uvs(++channel);
    if (s->cage->color_indices) {
        mesh->color_count = (++channel)->count;
        mesh->colors = (const kr_packed3 *)channel->values;
        mesh->color_indices = channel->indices;
    }
}

/* Gives each face its size, and what it inherits from its control face. */
static kr_status take_faces(const subdivider *s, kr_polygon_mesh *mesh) {
    uint32_t *sizes = NULL, *slots = NULL, *holes = NULL;
    KR_TRY(KR_ALLOC(s->arena, sizes, mesh->face_count, s->error));
    KR_TRY(KR_ALLOC(s->arena, slots, mesh->face_count, s->error));
    KR_TRY(KR_ALLOC(s->arena, holes, mesh->face_count, s->error));
    for (size_t face = 0; face < mesh->face_count; face++) {
        const uint32_t base = s->result.base_faces[face];
        sizes[face] = (uint32_t)s->result.face_size;
        holes[face] = base == KR_NO_INDEX || (s->cage->holes && s->cage->holes[base]);
        slots[face] = !holes[face] && s->cage->face_slots ? s->cage->face_slots[base] : 0;
    }
    mesh->face_sizes = sizes;
    mesh->face_slots = slots;
    mesh->holes = holes;
    return KR_OK;
}

/* The root of a corner's set in a union-find forest, with path halving. */
static uint32_t find_root(uint32_t *parents, uint32_t corner) {
    while (parents[corner] != corner)
        corner = parents[corner] = parents[parents[corner]];
    return corner;
}

static uint32_t next_corner(const kr_osd_result *r, uint32_t corner, size_t steps) {
    const size_t within = corner % r->face_size;
    return (uint32_t)(corner - within + (within + steps) % r->face_size);
}

/* Numbers the groups of corners that share a normal. Those are the corners at one vertex that no
 * sharp edge divides. */
static kr_status group_corners(subdivider *s, kr_polygon_mesh *mesh) {
    const kr_osd_result *r = &s->result;
    uint32_t *parents = NULL, *groups = NULL, *first_of_edge = NULL; /* a corner, counted from 1 */
    KR_TRY(KR_ALLOC(&s->scratch, parents, mesh->corner_count, s->error));
    KR_TRY(KR_ALLOC(&s->scratch, first_of_edge, r->edge_count, s->error));
    KR_TRY(KR_ALLOC(s->arena, groups, mesh->corner_count, s->error));
    for (uint32_t i = 0; i < mesh->corner_count; i++)
        parents[i] = i;
    for (uint32_t i = 0; i < mesh->corner_count; i++) {
        if (r->edges[i] == KR_NO_INDEX)
            continue;
        const uint32_t other = first_of_edge[r->edges[i]] - 1;
        first_of_edge[r->edges[i]] = i + 1;
        if (other == KR_NO_INDEX || mesh->position_indices[other] == mesh->position_indices[i])
            continue; /* faces that are wound against each other cannot share a normal */
        parents[find_root(parents, i)] = find_root(parents, next_corner(r, other, 1));
        parents[find_root(parents, other)] = find_root(parents, next_corner(r, i, 1));
    }
    for (uint32_t i = 0; i < mesh->corner_count; i++)
        if (parents[i] == i)
            groups[i] = (uint32_t)mesh->normal_count++;
    for (uint32_t i = 0; i < mesh->corner_count; i++)
        groups[i] = groups[find_root(parents, i)];
    mesh->normal_indices = groups;
    return KR_OK;
}

/* Each corner adds the normal of its own two edges, weighted by the angle between them. */
static kr_status make_normals(subdivider *s, kr_polygon_mesh *mesh) {
    kr_packed3 *normals = NULL;
    KR_TRY(group_corners(s, mesh));
    KR_TRY(KR_ALLOC(s->arena, normals, mesh->normal_count, s->error));
    for (uint32_t i = 0; i < mesh->corner_count; i++) {
        kr_vec3 points[3];
        const size_t steps[] = {0, 1, s->result.face_size - 1};
        for (int k = 0; k < 3; k++)
            points[k] = kr_unpack(
                mesh->positions[mesh->position_indices[next_corner(&s->result, i, steps[k])]]);
        kr_packed3 *sum = &normals[mesh->normal_indices[i]];
        *sum = kr_pack(kr_unpack(*sum) + kr_angle_weighted_normal(points[0], points[1], points[2]));
    }
    mesh->normals = normals;
    return KR_OK;
}

static void *allocate(void *arena, size_t count, size_t size) {
    return kr_arena_alloc(arena, count, size);
}

static kr_status refine(subdivider *s, kr_polygon_mesh *mesh) {
    const kr_polygon_mesh *cage = s->cage;
    KR_TRY(add_topology(s));
    KR_TRY(add_channel(s, cage->uvs, 2, cage->uv_indices));
    for (int i = 0; i < KR_EXTRA_UV_SETS; i++)
        KR_TRY(add_channel(s, cage->extra_uv_sets[i].uvs, 2, cage->extra_uv_sets[i].indices));
    KR_TRY(add_channel(s, cage->colors, 3, cage->color_indices));
    const kr_status status = kr_osd_refine(&s->request, &s->result);
    if (status == KR_ERROR_INPUT)
        return kr_fail(s->error, NULL,
                       "cannot subdivide a mesh that has over 65,535 faces at one vertex");
    if (status != KR_OK)
        return kr_fail_memory(s->error);
    *mesh = (kr_polygon_mesh){.face_count = s->result.face_count,
                              .corner_count = s->result.face_count * s->result.face_size,
                              .material_slots = cage->material_slots};
    take_channels(s, mesh);
    KR_TRY(take_faces(s, mesh));
    return make_normals(s, mesh);
}

kr_status kr_subdivide(const kr_polygon_mesh *cage, const kr_subdivision *settings, kr_arena *arena,
                       kr_polygon_mesh *refined, kr_error *error) {
    KR_TRY(check_size(cage, settings, error));
    subdivider s = {cage, arena, .error = error,
                    .request = {(int)settings->levels, settings->scheme, settings->boundary,
                                settings->linear_uvs, .allocate = allocate, .owner = arena}};
    kr_status status = refine(&s, refined);
    kr_arena_free(&s.scratch);
    return status;
}
