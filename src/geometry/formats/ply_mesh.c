/* Making a mesh from the elements of a PLY file. */
#include "geometry/formats/ply_geometry.h"

#include <string.h>

/* Takes an attribute from the faces' list `name`, if they have one, which must hold `width` numbers
 * for each corner. */
static kr_status gather_corners(kr_ply_reader *r, const kr_mesh_source *mesh, const char *name,
                                size_t width, const float **values, kr_attribute_rate *rate) {
    const kr_ply_property *list = kr_ply_find_list(kr_ply_element_named(&r->ply, "face"), name);
    float *out = NULL;
    if (!list || !list->count)
        return KR_OK;
    for (size_t face = 0; face < mesh->face_count; face++)
        if (list->lengths[face] != width * mesh->face_sizes[face])
            return kr_fail(r->error, r->request->path,
                           "face %zu has %u corners, but %u numbers in \"%s\"", face,
                           mesh->face_sizes[face], list->lengths[face], name);
    KR_TRY(KR_ALLOC(&r->scratch, out, list->count, r->error));
    for (size_t i = 0; i < list->count; i++)
        out[i] = kr_ply_narrow(kr_ply_value(list, i));
    *values = out;
    *rate = KR_RATE_CORNER;
    return KR_OK;
}

/* A face's own colour goes to each of its corners, unless the vertices have colours. */
static kr_status gather_face_colors(kr_ply_reader *r, const kr_ply_element *faces,
                                    kr_mesh_source *mesh) {
    const float *of_faces = NULL;
    float *out = NULL;
    if (!mesh->colors)
        KR_TRY(kr_ply_gather_colors(r, faces, &of_faces));
    if (!of_faces)
        return KR_OK;
    KR_TRY(KR_ALLOC(&r->scratch, out, 3 * mesh->index_count, r->error));
    mesh->colors = out;
    mesh->color_rate = KR_RATE_CORNER;
    for (size_t face = 0; face < mesh->face_count; face++)
        for (uint32_t corner = 0; corner < mesh->face_sizes[face]; corner++, out += 3)
            memcpy(out, of_faces + 3 * face, 3 * sizeof *out);
    return KR_OK;
}

/* Each row of the element "material" has its name as a list of bytes. Without names, the faces'
 * indices mean nothing to a scene, and are left out. */
static kr_status gather_materials(kr_ply_reader *r, const kr_ply_element *faces,
                                  kr_mesh_source *mesh) {
    const kr_ply_element *materials = kr_ply_element_named(&r->ply, "material");
    const kr_ply_property *bytes = kr_ply_find_list(materials, "name");
    const char **names = NULL;
    if (!bytes || bytes->type > KR_PLY_UINT8)
        return KR_OK;
    KR_TRY(KR_ALLOC(&r->scratch, names, materials->row_count, r->error));
    for (size_t i = 0, start = 0; i < materials->row_count; start += bytes->lengths[i++]) {
        char *name = NULL;
        KR_TRY(KR_ALLOC(&r->scratch, name, (size_t)bytes->lengths[i] + 1, r->error));
        names[i] = memcpy(name, bytes->values + start, bytes->lengths[i]);
    }
    mesh->material_names = names;
    mesh->material_count = materials->row_count;
    return kr_ply_gather_integers(r, kr_ply_find_scalar(faces, "material_index"), 0,
                                  &mesh->material_indices);
}

/* The further UV sets are "s1" and "t1" of the vertices, or "texcoord1" of the faces, and so on. */
static kr_status gather_extra_uvs(kr_ply_reader *r, kr_mesh_source *mesh) {
    static const char *const NAMES[KR_EXTRA_UV_SETS][3] = {
        {"s1", "t1", "texcoord1"}, {"s2", "t2", "texcoord2"}, {"s3", "t3", "texcoord3"}};
    for (int i = 0; i < KR_EXTRA_UV_SETS; i++) {
        KR_TRY(KR_PLY_GATHER(r, r->vertices, &mesh->extra_uvs[i], NAMES[i][0], NAMES[i][1]));
        KR_TRY(
            gather_corners(r, mesh, NAMES[i][2], 2, &mesh->extra_uvs[i], &mesh->extra_uv_rates[i]));
    }
    return KR_OK;
}

static kr_status gather_creases(kr_ply_reader *r, kr_mesh_source *mesh) {
    const kr_ply_element *creases = kr_ply_element_named(&r->ply, "crease");
    const uint32_t *ends[2] = {NULL, NULL};
    uint32_t *pairs = NULL;
    if (!creases)
        return KR_OK;
    KR_TRY(kr_ply_gather_integers(r, kr_ply_find_scalar(creases, "vertex1"), 0, &ends[0]));
    KR_TRY(kr_ply_gather_integers(r, kr_ply_find_scalar(creases, "vertex2"), 0, &ends[1]));
    KR_TRY(KR_PLY_GATHER(r, creases, &mesh->crease_sharpnesses, "sharpness"));
    if (!ends[0] || !ends[1] || !mesh->crease_sharpnesses)
        return kr_fail(r->error, r->request->path,
                       "its creases need vertex1, vertex2 and sharpness");
    KR_TRY(KR_ALLOC(&r->scratch, pairs, 2 * creases->row_count, r->error));
    for (size_t i = 0; i < 2 * creases->row_count; i++)
        pairs[i] = ends[i % 2][i / 2];
    mesh->crease_ends = pairs;
    mesh->crease_count = creases->row_count;
    return KR_OK;
}

kr_status kr_ply_make_mesh(kr_ply_reader *r, const kr_ply_element *faces,
                           kr_polygon_mesh *polygons) {
    const kr_ply_property *indices = kr_ply_find_list(faces, "vertex_indices");
    indices = indices ? indices : kr_ply_find_list(faces, "vertex_index");
    if (!indices)
        return kr_fail(r->error, r->request->path, "its faces have no list \"vertex_indices\"");
    kr_mesh_source mesh = {.position_count = r->vertices->row_count,
                           .index_count = indices->count,
                           .face_sizes = indices->lengths,
                           .face_count = faces->row_count};
    KR_TRY(KR_PLY_GATHER(r, r->vertices, &mesh.positions, "x", "y", "z"));
    KR_TRY(kr_ply_gather_integers(r, indices, 0, &mesh.indices));
    KR_TRY(KR_PLY_GATHER(r, r->vertices, &mesh.normals, "nx", "ny", "nz"));
    KR_TRY(kr_ply_gather_uvs(r, r->vertices, &mesh.uvs));
    KR_TRY(kr_ply_gather_colors(r, r->vertices, &mesh.colors));
    KR_TRY(gather_face_colors(r, faces, &mesh));
    KR_TRY(gather_corners(r, &mesh, "normals", 3, &mesh.normals, &mesh.normal_rate));
    KR_TRY(gather_corners(r, &mesh, "texcoord", 2, &mesh.uvs, &mesh.uv_rate));
    KR_TRY(gather_corners(r, &mesh, "colors", 3, &mesh.colors, &mesh.color_rate));
    KR_TRY(gather_materials(r, faces, &mesh));
    KR_TRY(gather_extra_uvs(r, &mesh));
    KR_TRY(KR_PLY_GATHER(r, r->vertices, &mesh.tangents, "tx", "ty", "tz", "bx", "by", "bz"));
    KR_TRY(kr_ply_gather_integers(r, kr_ply_find_scalar(faces, "hole"), 0, &mesh.holes));
    KR_TRY(gather_creases(r, &mesh));
    return kr_polygon_mesh_from_arrays(&mesh, r->request->path, r->request->arena, polygons,
                                       r->error);
}
