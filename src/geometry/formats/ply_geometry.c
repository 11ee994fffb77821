/* Making a mesh or strands from the elements of a PLY file. */
#include "geometry/arrays.h"
#include "geometry/formats/ply.h"
#include "geometry/formats/strand_file.h"
#include "math/srgb.h"

#include <string.h>

const char *const kr_ply_basis_names[] = {"linear", "catmull_rom", "bspline", "bezier", NULL};

/* The state of one call of kr_ply_read. */
typedef struct reader {
    const kr_geometry_request *request;
    kr_error *error;
    kr_arena scratch;
    kr_ply ply;
    const kr_ply_element *vertices;
} reader;

/* Finds a property that has one number in each row. */
static const kr_ply_property *find_scalar(const kr_ply_element *element, const char *name) {
    const kr_ply_property *property = kr_ply_property_named(element, name);
    return property && !property->is_list ? property : NULL;
}

static const kr_ply_property *find_list(const kr_ply_element *element, const char *name) {
    const kr_ply_property *property = kr_ply_property_named(element, name);
    return property && property->is_list ? property : NULL;
}

/* A number that is too large for a float becomes infinite, and is refused later. */
static float narrow(double value) {
    return fabs(value) > KR_MAX_COORDINATE ? INFINITY : (float)value;
}

/* Interleaves the properties in `names`, which ends with NULL. If one is missing, or if an earlier
 * call has filled `*values`, that is left as it is. */
static kr_status gather(reader *r, const kr_ply_element *element, const char *const *names,
                        const float **values) {
    size_t width = 0;
    for (; names[width]; width++)
        if (*values || !find_scalar(element, names[width]))
            return KR_OK;
    float *out = NULL;
    KR_TRY(KR_ALLOC(&r->scratch, out, width * element->row_count, r->error));
    for (size_t c = 0; c < width; c++) {
        const kr_ply_property *property = find_scalar(element, names[c]);
        for (size_t i = 0; i < element->row_count; i++)
            out[i * width + c] = narrow(kr_ply_value(property, i));
    }
    *values = out;
    return KR_OK;
}

/* Calls `gather` with the names that follow `values`. */
#define GATHER(r, element, values, ...)                                                            \
    gather(r, element, (const char *[]){__VA_ARGS__, NULL}, values)

/* Exporters have several names for UVs. */
static kr_status gather_uvs(reader *r, const kr_ply_element *element, const float **uvs) {
    KR_TRY(GATHER(r, element, uvs, "u", "v"));
    KR_TRY(GATHER(r, element, uvs, "s", "t"));
    return GATHER(r, element, uvs, "texture_u", "texture_v");
}

/* Colours of 8 or 16 bits are sRGB codes, and floats are linear. */
static kr_status gather_colors(reader *r, const kr_ply_element *element, const float **colors) {
    KR_TRY(GATHER(r, element, colors, "red", "green", "blue"));
    const kr_ply_type type = *colors ? find_scalar(element, "red")->type : KR_PLY_FLOAT;
    const float largest = type == KR_PLY_UINT16 ? UINT16_MAX : UINT8_MAX;
    float *values = (float *)*colors;
    for (size_t i = 0; type < KR_PLY_FLOAT && i < 3 * element->row_count; i++)
        values[i] = kr_srgb_decode(values[i] / largest);
    return KR_OK;
}

/* Converts a property of counts or indices, and adds `offset` to each. NULL stays NULL. */
static kr_status gather_integers(reader *r, const kr_ply_property *property, uint32_t offset,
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

/* Takes an attribute from the faces' list `name`, if they have one, which must hold `width` numbers
 * for each corner. */
static kr_status gather_corners(reader *r, const kr_mesh_source *mesh, const char *name,
                                size_t width, const float **values, kr_attribute_rate *rate) {
    const kr_ply_property *list = find_list(kr_ply_element_named(&r->ply, "face"), name);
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
        out[i] = narrow(kr_ply_value(list, i));
    *values = out;
    *rate = KR_RATE_CORNER;
    return KR_OK;
}

/* A face's own colour goes to each of its corners, unless the vertices have colours. */
static kr_status gather_face_colors(reader *r, const kr_ply_element *faces, kr_mesh_source *mesh) {
    const float *of_faces = NULL;
    float *out = NULL;
    if (!mesh->colors)
        KR_TRY(gather_colors(r, faces, &of_faces));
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
static kr_status gather_materials(reader *r, const kr_ply_element *faces, kr_mesh_source *mesh) {
    const kr_ply_element *materials = kr_ply_element_named(&r->ply, "material");
    const kr_ply_property *bytes = find_list(materials, "name");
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
    return gather_integers(r, find_scalar(faces, "material_index"), 0, &mesh->material_indices);
}

static kr_status make_mesh(reader *r, const kr_ply_element *faces, kr_polygon_mesh *polygons) {
    const kr_ply_property *indices = find_list(faces, "vertex_indices");
    indices = indices ? indices : find_list(faces, "vertex_index");
    if (!indices)
        return kr_fail(r->error, r->request->path, "its faces have no list \"vertex_indices\"");
    kr_mesh_source mesh = {.position_count = r->vertices->row_count,
                           .index_count = indices->count,
                           .face_sizes = indices->lengths,
                           .face_count = faces->row_count};
    KR_TRY(GATHER(r, r->vertices, &mesh.positions, "x", "y", "z"));
    KR_TRY(gather_integers(r, indices, 0, &mesh.indices));
    KR_TRY(GATHER(r, r->vertices, &mesh.normals, "nx", "ny", "nz"));
    KR_TRY(gather_uvs(r, r->vertices, &mesh.uvs));
    KR_TRY(gather_colors(r, r->vertices, &mesh.colors));
    KR_TRY(gather_face_colors(r, faces, &mesh));
    KR_TRY(gather_corners(r, &mesh, "normals", 3, &mesh.normals, &mesh.normal_rate));
    KR_TRY(gather_corners(r, &mesh, "texcoord", 2, &mesh.uvs, &mesh.uv_rate));
    KR_TRY(gather_corners(r, &mesh, "colors", 3, &mesh.colors, &mesh.color_rate));
    KR_TRY(gather_materials(r, faces, &mesh));
    return kr_polygon_mesh_from_arrays(&mesh, r->request->path, r->request->arena, polygons,
                                       r->error);
}

/* Points that are stored as doubles keep their precision far from the origin. */
static kr_status gather_points(reader *r, kr_strands_source *source) {
    static const char *const AXES[] = {"x", "y", "z", NULL};
    if (find_scalar(r->vertices, "x")->type != KR_PLY_DOUBLE)
        return gather(r, r->vertices, AXES, &source->points);
    double *points = NULL;
    KR_TRY(KR_ALLOC(&r->scratch, points, 3 * source->point_count, r->error));
    for (size_t axis = 0; axis < 3; axis++) {
        const kr_ply_property *property = find_scalar(r->vertices, AXES[axis]);
        for (size_t i = 0; i < source->point_count; i++)
            points[3 * i + axis] = kr_ply_value(property, i);
    }
    source->double_points = points;
    return KR_OK;
}

static kr_status find_basis(const reader *r, kr_basis *basis) {
    for (size_t i = 0; kr_ply_basis_names[i]; i++)
        if (!r->ply.basis || strcasecmp(r->ply.basis, kr_ply_basis_names[i]) == 0) {
            *basis = (kr_basis)i;
            return KR_OK;
        }
    return kr_fail(r->error, r->request->path,
                   "the basis \"%.60s\" is not linear, catmull_rom, bspline or bezier",
                   r->ply.basis);
}

static kr_status make_strands(reader *r, const kr_ply_element *rows, kr_strands *strands) {
    kr_strands_source source = {.point_count = r->vertices->row_count,
                                .strand_count = rows->row_count};
    KR_TRY(find_basis(r, &source.basis));
    KR_TRY(gather_points(r, &source));
    KR_TRY(gather_integers(r, find_scalar(rows, "nsegs"), 1, &source.counts));
    KR_TRY(GATHER(r, r->vertices, &source.widths, "width"));
    KR_TRY(gather_colors(r, r->vertices, &source.colors));
    KR_TRY(gather_uvs(r, rows, &source.root_uvs));
    return kr_strands_from_arrays(&source, r->request->path, r->request->arena, strands, r->error);
}

static kr_status read_file(reader *r, kr_geometry_file *contents) {
    const kr_geometry_request *request = r->request;
    kr_bytes file;
    KR_TRY(kr_file_read(request->path, KR_MAX_BINARY_BYTES, &r->scratch, &file, r->error));
    KR_TRY(kr_ply_parse(request->path, file, request->progress, &r->scratch, &r->ply, r->error));
    r->vertices = kr_ply_element_named(&r->ply, "vertex");
    if (!find_scalar(r->vertices, "x") || !find_scalar(r->vertices, "y") ||
        !find_scalar(r->vertices, "z"))
        return kr_fail(r->error, request->path, "it has no vertices with x, y and z");
    const kr_ply_element *faces = kr_ply_element_named(&r->ply, "face"),
                         *strands = kr_ply_element_named(&r->ply, "strand");
    if (request->wants & KR_WANT_MESH && faces && faces->row_count)
        return make_mesh(r, faces, &contents->polygons);
    if (request->wants & KR_WANT_STRANDS && strands && strands->row_count)
        return make_strands(r, strands, &contents->strands);
    return kr_fail(r->error, request->path, "it has no %s",
                   request->wants == KR_WANT_MESH      ? "faces"
                   : request->wants == KR_WANT_STRANDS ? "element \"strand\" to divide its points"
                                                       : "faces, and no element \"strand\"");
}

kr_status kr_ply_read(const kr_geometry_request *request, kr_geometry_file *contents) {
    reader r = {request, request->error, .vertices = NULL};
    kr_status status = read_file(&r, contents);
    kr_arena_free(&r.scratch);
    return status;
}
