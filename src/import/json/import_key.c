/* Reading the key "import", choosing the importer, and keeping its result. */
#include "import/json/import_key.h"

#include "base/decimal.h"
#include "base/file_format.h"
#include "base/file_version.h"
#include "base/hash.h"
#include "geometry/formats/geometry_file.h"
#include "geometry/subdivision/subdivision.h"
#include "import/gltf/gltf.h"
#include "import/imported_lights.h"
#include "import/json/dependencies.h"
#include "import/json/preview.h"
#include "import/usd/usd.h"
#include "schema/digest.h"
#include "schema/import_cache.h"
#include "schema/types.h"

#include <string.h>

#define KEY(...) KR_KEY(kr_import_request, __VA_ARGS__)

static kr_status read_variants(const kr_reader *reader, const kr_param *param, const cJSON *node,
                               void *field) {
    bool is_valid = cJSON_IsObject(node);
    for (const cJSON *item = node->child; item; item = item->next)
        is_valid &= cJSON_IsString(item);
    *(const cJSON **)field = node;
    return is_valid ? KR_OK : kr_reader_fail_type(reader, param, node);
}

static const kr_type kr_type_variants = {
    .name = "map",
    .expected = "a map from variant sets to variants, such as {\"look\": \"red\"}",
    .schema = "{\"type\": \"object\", \"additionalProperties\": " KR_SCHEMA_STRING "}",
    .read = read_variants};

static const kr_param import_rows[] = {
    {KEY(file, file, NULL,
         "The [glTF](gltf.md) or [USD](usd.md) file to import. It may also be a groom or a mesh."),
     .required = true},
    {KEY(camera, string, NULL,
         "The name or path of the file's camera to look through. The default is the one that the "
         "file renders with, or else its first.")},
    {KEY(light_scale, number, NULL,
         "Multiplies the brightness of all the file's lights, but not of its emissive materials. "
         "The default is 1, except for [glTF from Blender](gltf.md#lights)."),
     .range = KR_NOT_NEGATIVE},
    {KEY(variants, variants, NULL,
         "For USD: the variant to select in each variant set. A set's name, such as `look`, "
         "applies to every prim that has that set, and `/World/Chair:look` applies to one prim.")},
    {KEY(purposes, choices, "\"render\"",
         "For USD: the purposes to draw, besides the default one."),
     .choices = kr_usd_purposes},
    {KEY(subdivision, integer, NULL,
         "For USD: the levels of subdivision for every subdivision surface. By default, a coarser "
         "mesh gets [more levels](usd.md#meshes)."),
     .range = {0, KR_MAX_SUBDIVISION_LEVELS, false}},
    {KEY(scene, string, NULL,
         "For glTF: the name or the number of the scene. The default is the file's own choice.")},
    {KEY(variant, string, NULL,
         "For glTF: the name of the material variant, from `KHR_materials_variants`.")},
    {KEY(animation, string, NULL,
         "For glTF: the name or the number of the animation that the scene's `frame` plays. By "
         "default, it plays all that do not [conflict](gltf.md#animation).")},
    {KEY(fps, number, "24",
         "For glTF: the frame rate, which turns the scene's `frame` into seconds."),
     .range = {0.001, 1e6, false}},
    {0}};

static bool is_gltf(const char *path) {
    return kr_path_has_extension(path, ".gltf") || kr_path_has_extension(path, ".glb") ||
           kr_path_has_extension(path, ".vrm");
}

static bool is_usd(const char *path) {
    return kr_path_has_extension(path, ".usd") || kr_path_has_extension(path, ".usda") ||
           kr_path_has_extension(path, ".usdc") || kr_path_has_extension(path, ".usdz");
}

bool kr_is_imported_format(const char *path) {
    return is_gltf(path) || is_usd(path);
}

/* Refuses a key that is for another format. */
static kr_status check_request(const kr_reader *reader, const cJSON *node, void *values) {
    static const struct {
        const char *key;
        bool is_for_usd;
    } KEYS[] = {{"variants", true}, {"purposes", true},   {"subdivision", true}, {"scene", false},
                {"variant", false}, {"animation", false}, {"fps", false}};
    const kr_import_request *request = values;
    for (size_t i = 0; i < KR_COUNT(KEYS) && request->file; i++) {
        const cJSON *given = kr_json_get(node, KEYS[i].key);
        if (given && !(KEYS[i].is_for_usd ? is_usd : is_gltf)(request->file))
            return kr_reader_fail(reader, given, "this key is only for %s files",
                                  KEYS[i].is_for_usd ? "USD" : "glTF");
    }
    return KR_OK;
}

static const kr_table import_table = {
    .name = "import",
    .help = "The key `import` is a file's path, or an object with these keys. The scene [starts "
            "from that file](importing.md).",
    .size = sizeof(kr_import_request),
    .params = import_rows,
    .check = check_request};

static kr_status read_nothing(const kr_reader *reader, const kr_param *param, const cJSON *node,
                              void *field) {
    (void)reader, (void)param, (void)node, (void)field;
    return KR_OK;
}

const kr_type kr_type_import = {.name = "path or object",
                                .schema =
                                    KR_SCHEMA_EITHER(KR_SCHEMA_STRING, KR_SCHEMA_TABLE("import")),
                                .nested_table = &import_table,
                                .read = read_nothing};

kr_status kr_import_document(kr_document *document, const char *path, kr_error *error) {
    KR_TRY(kr_document_parse(document, path, "{}", error));
    document->text = NULL;
    const char *problem = kr_file_problem(path);
    if (problem)
        return kr_fail(error, path, "cannot read: %s", problem);
    return cJSON_AddStringToObject(document->root, "import", basename(path))
               ? KR_OK
               : kr_fail_memory(error);
}

static kr_status read_request(const kr_reader *reader, const cJSON *node,
                              kr_import_request *request) {
    const cJSON *frame = kr_json_get(reader->document->root, "frame");
    cJSON file = {.type = cJSON_String, .valuestring = ".", .string = "file"};
    if (!cJSON_IsString(node)) {
        KR_TRY(kr_table_read(reader, &import_table, node, request));
    } else { /* the path is read first, so that an error points to it */
        KR_TRY(kr_type_file.read(reader, &import_rows[0], node, &request->file));
        file.valuestring = node->valuestring;
        KR_TRY(kr_table_read(reader, &import_table, &(cJSON){.type = cJSON_Object, .child = &file},
                             request));
    }
    request->frame = cJSON_IsNumber(frame) ? frame->valuedouble : NAN;
    return request->file ? KR_OK : kr_reader_fail(reader, node, "the key \"file\" is missing");
}

/* A groom or a mesh is imported as its preview, which leaves its lights to the merge. */
static kr_status import_geometry(const kr_import_request *request, kr_imported_scene *scene) {
    kr_document preview;
    kr_status status = kr_preview_document(&preview, request->file, scene->error);
    for (size_t i = 0; i < preview.notes.count && status == KR_OK; i++)
        status = kr_imported_warn(scene, "%s", preview.notes.items[i]);
    cJSON_Delete(scene->json.root);
    scene->json.root = preview.root;
    preview.root = NULL;
    kr_document_free(&preview);
    KR_TRY(status);
    cJSON *root = scene->json.root, *camera = kr_json_get(root, "camera");
    cJSON_DeleteItemFromObjectCaseSensitive(root, "lights");
    cJSON_DeleteItemFromObjectCaseSensitive(root, "render");
    cJSON_DeleteItemFromObjectCaseSensitive(kr_json_get(root, "film"), "tone_map");
    if (request->camera && !kr_json_get(camera, "file"))
        return kr_fail(scene->error, request->file, "it has no camera");
    if (request->camera)
        kr_put_string(&scene->json, camera, "object", request->camera);
    return KR_OK;
}

static kr_status run_importer(const kr_import_request *request, kr_imported_scene *scene) {
    if (kr_is_geometry_file(request->file))
        return import_geometry(request, scene);
    if (!kr_is_imported_format(request->file)) {
        KR_TRY(kr_file_refuse_foreign(
            request->file, KR_READS_IMPORT | KR_READS_STRANDS | KR_READS_MESH, scene->error));
        return kr_fail(scene->error, request->file,
                       "an imported file's name must end in " KR_IMPORTED_EXTENSIONS
                       ", or be that of a groom or a mesh");
    }
    kr_status status = (is_gltf(request->file) ? kr_gltf_import : kr_usd_import)(request, scene);
    if (status == KR_ERROR_INPUT)
        KR_TRY(kr_file_refuse_foreign(request->file, KR_READS_SCENE, scene->error));
    KR_TRY(status);
    KR_TRY(kr_imported_adjust_lights(scene, request->light_scale));
    kr_json_mark_imported(scene->json.root);
    return kr_imported_warn_of_omissions(scene);
}

/* The context of `rebase_file`. */
typedef struct rebasing {
    const char *imported_file; /* as the importing scene writes it */
    kr_imported_scene *scene;
} rebasing;

/* Makes a file's name relative to the importing scene. */
static kr_status rebase_file(void *context, cJSON *name) {
    const rebasing *r = context;
    char *path = kr_path_resolve(r->scene->arena, r->imported_file, name->valuestring);
    const bool is_set = path && cJSON_SetValuestring(name, path);
    kr_arena_release(r->scene->arena, path);
    return is_set ? KR_OK : kr_fail_memory(r->scene->error);
}

static uint64_t version_of_files(const kr_file_list *files) {
    uint64_t version = 0;
    for (size_t i = 0; i < files->paths.count; i++)
        version = kr_file_version(version, files->paths.items[i]);
    return version;
}

static void delete_json(void *builder) {
    cJSON_Delete(((kr_builder *)builder)->root);
}

static kr_status import(const kr_import_request *request, const cJSON *node, kr_arena *arena,
                        kr_imported_scene *scene, kr_error *error) {
    *scene = (kr_imported_scene){arena,
                                 error,
                                 kr_builder_start(),
                                 .files.arena = arena,
                                 .bounds = KR_EMPTY_BOX,
                                 .frame = request->frame};
    KR_TRY(kr_arena_adopt(arena, &scene->json, delete_json, error));
    KR_TRY(kr_file_list_add(&scene->files, request->file, error));
    const uint64_t before = version_of_files(&scene->files);
    locale_t callers = kr_decimal_begin();
    kr_status status = scene->json.root ? run_importer(request, scene) : kr_fail_memory(error);
    kr_decimal_end(callers);
    KR_TRY(scene->json.failed && status == KR_OK ? kr_fail_memory(error) : status);
    /* A file that was saved again meanwhile gets a version that nothing matches. */
    scene->files_version =
        version_of_files(&scene->files) + (kr_file_version(0, request->file) != before);
    char *written = kr_path_resolve(
        arena, "", (cJSON_IsString(node) ? node : kr_json_get(node, "file"))->valuestring);
    return written ? kr_json_visit_files(scene->json.root, rebase_file, &(rebasing){written, scene})
                   : kr_fail_memory(error);
}

static bool is_current(const kr_imported_scene *scene, uint64_t request_version, double frame,
                       bool takes_any_frame) {
    const bool is_same_frame =
        scene && (scene->frame == frame || (isnan(scene->frame) && isnan(frame)));
    return scene && scene->request_version == request_version &&
           (is_same_frame || !scene->is_animated || takes_any_frame) &&
           scene->files_version == version_of_files(&scene->files);
}

/* The caller holds the cache's lock. */
static kr_status update_cache(const kr_reader *reader, kr_import_cache *cache) {
    const kr_document *document = reader->document;
    const cJSON *node = kr_json_get(document->root, "import");
    kr_import_request request = {0};
    KR_TRY(read_request(reader, node, &request));
    const uint64_t version = kr_hash_text(kr_digest_json(0, node), request.file);
    if (is_current(cache->result, version, request.frame, document->takes_any_imported_frame))
        return KR_OK;
    kr_shared_arena_release(cache->memory);
    cache->result = NULL;
    cache->memory = kr_shared_arena_create();
    if (!cache->memory)
        return kr_fail_memory(reader->error);
    kr_imported_scene *scene = NULL;
    KR_TRY(KR_ALLOC(&cache->memory->arena, scene, 1, reader->error));
    const kr_status status = import(&request, node, &cache->memory->arena, scene, reader->error);
    KR_TRY(kr_memory_for(status, reader->error, "the import of %s", request.file));
    scene->request_version = version;
    cache->result = scene;
    return KR_OK;
}

kr_status kr_import_get(const kr_document *document, kr_arena *owner,
                        const kr_imported_scene **result, kr_error *error) {
    kr_import_cache *cache = document->import_cache;
    pthread_mutex_lock(&cache->lock);
    kr_status status = update_cache(&(kr_reader){document, owner, error, NULL}, cache);
    if (status == KR_OK)
        status = kr_arena_keep_alive(owner, cache->memory, error);
    *result = status == KR_OK ? cache->result : NULL;
    pthread_mutex_unlock(&cache->lock);
    return status;
}
