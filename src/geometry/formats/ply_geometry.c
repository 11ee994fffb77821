/* Reading a PLY file, and taking arrays from its properties. */
#include "geometry/formats/ply_geometry.h"

#include "geometry/formats/strand_file.h"
#include "math/srgb.h"

kr_status kr_ply_gather(kr_ply_reader *r, const kr_ply_element *element, const char *const *names,
                        const float **values) {
    size_t width = 0;
    for (; names[width]; width++)
        if (*values || !kr_ply_find_scalar(element, names[width]))
            return KR_OK;
    float *out = NULL;
    KR_TRY(KR_ALLOC(&r->scratch, out, width * element->row_count, r->error));
    for (size_t c = 0; c < width; c++) {
        const kr_ply_property *property = kr_ply_find_scalar(element, names[c]);
        for (size_t i = 0; i < element->row_count; i++)
            out[i * width + c] = kr_ply_narrow(kr_ply_value(property, i));
    }
    *values = out;
    return KR_OK;
}

kr_status kr_ply_gather_uvs(kr_ply_reader *r, const kr_ply_element *element, const float **uvs) {
    KR_TRY(KR_PLY_GATHER(r, element, uvs, "u", "v"));
    KR_TRY(KR_PLY_GATHER(r, element, uvs, "s", "t"));
    return KR_PLY_GATHER(r, element, uvs, "texture_u", "texture_v");
}

kr_status kr_ply_gather_colors(kr_ply_reader *r, const kr_ply_element *element,
                               const float **colors) {
    KR_TRY(KR_PLY_GATHER(r, element, colors, "red", "green", "blue"));
    const kr_ply_type type = *colors ? kr_ply_find_scalar(element, "red")->type : KR_PLY_FLOAT;
    const float largest = type == KR_PLY_UINT16 ? UINT16_MAX : UINT8_MAX;
    float *values = (float *)*colors;
    for (size_t i = 0; type < KR_PLY_FLOAT && i < 3 * element->row_count; i++)
        values[i] = kr_srgb_decode(values[i] / largest);
    return KR_OK;
}

kr_status kr_ply_gather_integers(kr_ply_reader *r, const kr_ply_property *property, uint32_t offset,
                                 const uint32_t **integers) {
    uint32_t *out = NULL;
    if (!property)
        return KR_OK;
    KR_TRY(KR_ALLOC(&r->scratch, out, property->count, r->error));
    for (size_t i = 0; i < property->count; i++) {
        const double value = kr_ply_value(property, i);
        if (!(value >= 0 && value <= KR_MAX_MESH_CORNERS && value == floor(value)))
            return kr_fail(r->error, r->request->path, "%s[%zu] is %g, which is no count or index",
                           property->name, i, value);
        out[i] = (uint32_t)value + offset;
    }
    *integers = out;
    return KR_OK;
}

static kr_status read_file(kr_ply_reader *r, kr_geometry_file *contents) {
    const kr_geometry_request *request = r->request;
    kr_bytes file;
    KR_TRY(kr_file_read(request->path, KR_MAX_BINARY_BYTES, &r->scratch, &file, r->error));
    KR_TRY(kr_ply_parse(request->path, file, request->progress, &r->scratch, &r->ply, r->error));
    r->vertices = kr_ply_element_named(&r->ply, "vertex");
    if (!kr_ply_find_scalar(r->vertices, "x") || !kr_ply_find_scalar(r->vertices, "y") ||
        !kr_ply_find_scalar(r->vertices, "z"))
        return kr_fail(r->error, request->path, "it has no vertices with x, y and z");
    const kr_ply_element *faces = kr_ply_element_named(&r->ply, "face");
    const bool has_faces = faces && faces->row_count;
    if (request->wants & KR_WANT_MESH && has_faces)
        return kr_ply_make_mesh(r, faces, &contents->polygons);
    if (request->wants & KR_WANT_STRANDS && (!has_faces || kr_ply_element_named(&r->ply, "strand")))
        return kr_ply_make_strands(r, &contents->strands);
    return kr_fail(r->error, request->path, "%s",
                   has_faces ? "it has no strands, only faces, which are for the type \"mesh\""
                             : "it has no faces");
}

kr_status kr_ply_read(const kr_geometry_request *request, kr_geometry_file *contents) {
    kr_ply_reader r = {request, request->error, .vertices = NULL};
    kr_status status = read_file(&r, contents);
    kr_arena_free(&r.scratch);
    return status;
}
