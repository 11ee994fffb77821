/* Reading the USD importer's reply: arrays of numbers, then JSON that describes them and the scene,
 * and then the offset of that JSON as 8 bytes. */
#include "import/usd/usd.h"

#include "geometry/formats/ply.h"

#include <string.h>

/* The state of reading one reply. */
typedef struct reader {
    const char *path;
    kr_bytes arrays;
    kr_imported_scene *scene;
    kr_arena scratch;
    KR_ARRAY(const char *) ids; /* of the attachments, in the reply's order */
    bool is_damaged;
} reader;

/* Finds the array whose offset and size in bytes are under `key`, and counts its items of `size`
 * bytes. Returns NULL if there is none. */
static const void *find_array(reader *r, const cJSON *node, const char *key, size_t size,
                              size_t *count) {
    const cJSON *place = kr_json_get(node, key);
    const double start = cJSON_GetNumberValue(cJSON_GetArrayItem(place, 0)),
                 length = cJSON_GetNumberValue(cJSON_GetArrayItem(place, 1));
    const bool fits = start >= 0 && length >= 0 && start + length <= (double)r->arrays.size &&
                      fmod(start, sizeof(double)) == 0;
    r->is_damaged |= place && !fits;
    *count = fits ? (size_t)length / size : 0;
    return fits ? r->arrays.data + (size_t)start : NULL;
}

/* Finds an optional array, which must have `count` items. */
static const void *find_sized(reader *r, const cJSON *node, const char *key, size_t size,
                              size_t count) {
    size_t found = 0;
    const void *items = find_array(r, node, key, size, &found);
    r->is_damaged |= items && found != count;
    return items;
}

/* Finds a mesh's attribute of `width` floats. Its key has the prefix "corner_" if it is
 * face-varying. */
static const float *find_attribute(reader *r, const cJSON *node, const char *corner_key,
                                   size_t width, const kr_mesh_source *mesh,
                                   kr_attribute_rate *rate) {
    *rate = kr_json_get(node, corner_key) ? KR_RATE_CORNER : KR_RATE_VERTEX;
    return *rate == KR_RATE_CORNER
               ? find_sized(r, node, corner_key, width * sizeof(float), mesh->index_count)
               : find_sized(r, node, corner_key + strlen("corner_"), width * sizeof(float),
                            mesh->position_count);
}

static kr_status fail_damaged(const reader *r) {
    return kr_fail_runtime(r->scene->error, r->path, "the USD importer's reply is damaged");
}

static kr_status read_mesh(reader *r, const cJSON *node, kr_attachment *attachment) {
    static const char *const UV_KEYS[KR_EXTRA_UV_SETS] = {"corner_uvs1", "corner_uvs2",
                                                          "corner_uvs3"};
    kr_mesh_source mesh = {0};
    const cJSON *listed = kr_json_get(node, "material_names"), *name = NULL;
    const char **names = NULL;
    KR_TRY(KR_ALLOC(&r->scratch, names, (size_t)cJSON_GetArraySize(listed), r->scene->error));
    cJSON_ArrayForEach (name, listed)
        names[mesh.material_count++] = cJSON_GetStringValue(name);
    mesh.material_names = names;
    mesh.positions = find_array(r, node, "positions", sizeof(kr_packed3), &mesh.position_count);
    mesh.indices = find_array(r, node, "indices", sizeof(uint32_t), &mesh.index_count);
    mesh.face_sizes = find_array(r, node, "face_sizes", sizeof(uint32_t), &mesh.face_count);
    mesh.material_indices =
        find_sized(r, node, "material_indices", sizeof(uint32_t), mesh.face_count);
    mesh.holes = find_sized(r, node, "holes", sizeof(uint32_t), mesh.face_count);
    mesh.normals = find_attribute(r, node, "corner_normals", 3, &mesh, &mesh.normal_rate);
    mesh.uvs = find_attribute(r, node, "corner_uvs", 2, &mesh, &mesh.uv_rate);
    mesh.colors = find_attribute(r, node, "corner_colors", 3, &mesh, &mesh.color_rate);
    for (int i = 0; i < KR_EXTRA_UV_SETS; i++)
        mesh.extra_uvs[i] = find_attribute(r, node, UV_KEYS[i], 2, &mesh, &mesh.extra_uv_rates[i]);
    mesh.crease_sharpnesses =
        find_array(r, node, "crease_sharpnesses", sizeof(float), &mesh.crease_count);
    mesh.crease_ends = find_sized(r, node, "crease_ends", 2 * sizeof(uint32_t), mesh.crease_count);
    return r->is_damaged || !mesh.face_sizes
               ? fail_damaged(r)
               : kr_import_mesh_source(&mesh, attachment, r->scene->error);
}

static kr_status read_strands(reader *r, const cJSON *node, kr_attachment *attachment) {
    kr_strands_source strands = {0};
    const char *basis = cJSON_GetStringValue(kr_json_get(node, "basis"));
    for (size_t i = 0; basis && kr_ply_basis_names[i]; i++)
        strands.basis = strcmp(basis, kr_ply_basis_names[i]) == 0 ? (kr_basis)i : strands.basis;
    strands.points = find_array(r, node, "points", sizeof(kr_packed3), &strands.point_count);
    strands.counts = find_array(r, node, "counts", sizeof(uint32_t), &strands.strand_count);
    strands.widths = find_sized(r, node, "widths", sizeof(float), strands.point_count);
    strands.colors = find_sized(r, node, "colors", sizeof(kr_packed3), strands.point_count);
    strands.root_uvs = find_sized(r, node, "root_uvs", sizeof(kr_uv), strands.strand_count);
    return r->is_damaged ? fail_damaged(r)
                         : kr_import_strands_source(&strands, attachment, r->scene->error);
}

static kr_status read_image(reader *r, const cJSON *list, kr_attachment *attachment) {
    kr_memory_image *files = NULL;
    size_t count = 0;
    KR_TRY(KR_ALLOC(&r->scratch, files, (size_t)cJSON_GetArraySize(list), r->scene->error));
    for (const cJSON *node = list->child; node; node = node->next) {
        kr_memory_image *file = &files[count++];
        const cJSON *udim = kr_json_get(node, "udim");
        file->file.data = (char *)find_array(r, node, "bytes", 1, &file->file.size);
        file->name = cJSON_GetStringValue(kr_json_get(node, "name"));
        file->udim = udim ? udim->valueint : 0;
        r->is_damaged |= !file->name;
    }
    return r->is_damaged ? fail_damaged(r)
                         : kr_import_image_files(files, count, attachment, r->scene->error);
}

static kr_status make_attachment(reader *r, const cJSON *node, kr_attachment *attachment) {
    size_t count = 0;
    const kr_transform *transforms =
        find_array(r, node, "transforms", sizeof(kr_transform), &count);
    if (count)
        return kr_import_transforms(transforms, count, attachment, r->scene->error);
    if (kr_json_get(node, "files"))
        return read_image(r, kr_json_get(node, "files"), attachment);
    return (kr_json_get(node, "points") ? read_strands : read_mesh)(r, node, attachment);
}

/* An error in the arrays is placed at the prim that they came from. */
static kr_status read_attachments(reader *r, const cJSON *list) {
    kr_error *error = r->scene->error;
    const cJSON *node = NULL;
    cJSON_ArrayForEach (node, list) {
        kr_attachment attachment = {0};
        const char *id = NULL, *prim = cJSON_GetStringValue(kr_json_get(node, "prim"));
        kr_status status =
            kr_imported_attach(r->scene, make_attachment(r, node, &attachment), &attachment, &id);
        if (status == KR_ERROR_INPUT) {
            snprintf(error->file, sizeof error->file, "%s", r->path);
            snprintf(error->place, sizeof error->place, "%s", prim ? prim : "");
        }
        KR_TRY(status);
        KR_TRY(KR_PUSH(&r->scratch, r->ids, id, error));
    }
    return KR_OK;
}

/* Replaces the number under each key "arrays" with the ID of that attachment. */
static kr_status link_arrays(reader *r, cJSON *node) {
    for (cJSON *child = node->child; child; child = child->next)
        KR_TRY(link_arrays(r, child));
    const cJSON *index = kr_json_get(node, "arrays");
    if (!cJSON_IsNumber(index))
        return KR_OK;
    if (index->valueint < 0 || (size_t)index->valueint >= r->ids.count)
        return fail_damaged(r);
    cJSON *id = cJSON_CreateString(r->ids.items[index->valueint]);
    return cJSON_ReplaceItemInObjectCaseSensitive(node, "arrays", id)
               ? KR_OK
               : kr_fail_memory(r->scene->error);
}

static const char *text_of(const cJSON *node) {
    return cJSON_IsString(node) ? node->valuestring : "";
}

static kr_status read_description(reader *r, cJSON *root) {
    kr_imported_scene *scene = r->scene;
    const cJSON *failure = kr_json_get(root, "error"), *item = NULL;
    if (failure) {
        kr_error_set(scene->error, r->path, 0, "%s", text_of(kr_json_get(failure, "cause")));
        snprintf(scene->error->place, sizeof scene->error->place, "%s",
                 text_of(kr_json_get(failure, "place")));
        return KR_ERROR_INPUT;
    }
    cJSON_ArrayForEach (item, kr_json_get(root, "files")) {
        const char *path = kr_path_resolve(&r->scratch, r->path, text_of(item));
        KR_TRY(path ? kr_file_list_add(&scene->files, path, scene->error)
                    : kr_fail_memory(scene->error));
    }
    cJSON_ArrayForEach (item, kr_json_get(root, "warnings"))
        KR_TRY(kr_imported_warn(scene, "%s", text_of(item)));
    const kr_box *bounds = find_sized(r, root, "bounds", sizeof *bounds, 1);
    scene->bounds = bounds && !r->is_damaged ? *bounds : KR_EMPTY_BOX;
    scene->is_animated = cJSON_IsTrue(kr_json_get(root, "is_animated"));
    KR_TRY(read_attachments(r, kr_json_get(root, "arrays")));
    if (!cJSON_IsObject(kr_json_get(root, "scene")))
        return fail_damaged(r);
    cJSON_Delete(scene->json.root);
    scene->json.root = cJSON_DetachItemFromObjectCaseSensitive(root, "scene");
    return link_arrays(r, scene->json.root);
}

kr_status kr_usd_read_reply(const char *path, kr_bytes reply, kr_imported_scene *scene) {
    uint64_t start = UINT64_MAX;
    reader r = {path, reply, .scene = scene};
    if (reply.size > sizeof start)
        memcpy(&start, reply.data + reply.size - sizeof start, sizeof start);
    if (reply.size <= sizeof start || start >= reply.size - sizeof start)
        return fail_damaged(&r);
    r.arrays.size = start;
    cJSON *root = cJSON_ParseWithLength(reply.data + start, reply.size - sizeof start - start);
    kr_status status = root ? read_description(&r, root) : fail_damaged(&r);
    cJSON_Delete(root);
    kr_arena_free(&r.scratch);
    return status;
}
