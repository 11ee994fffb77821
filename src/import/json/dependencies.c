#include "import/json/dependencies.h"

#include "base/decimal.h"
#include "base/hash.h"
#include "base/statements.h"
#include "bsdf/bsdf.h"
#include "geometry/formats/obj.h"
#include "geometry/formats/strand_file.h"
#include "image/tone_map.h"
#include "image/udim_files.h"
#include "import/imported_scene.h"
#include "import/json/animation.h"
#include "schema/entry_version.h"

#include <inttypes.h>
#include <string.h>

/* Whether a string under `key` names a file. The key may be a track's dotted path. */
static bool names_file(const char *key, const char *value) {
    const char *dot = strrchr(key, '.'), *name = dot ? dot + 1 : key;
    return strcmp(name, "file") == 0 || strcmp(key, "import") == 0 ||
           (strcmp(name, "tone_map") == 0 && kr_tone_map_names_file(value));
}

/* Visits the file names in or under `node`. `key` is the nearest key above `node`. A track's "keys"
 * is passed over, so that keyframes count as values of the track's path. */
static kr_status visit_files(cJSON *node, const char *key, kr_file_visitor visit, void *context) {
    if (node->string && strcmp(node->string, "keys") != 0)
        key = node->string;
    if (cJSON_IsString(node) && names_file(key, node->valuestring))
        return visit(context, node);
    for (cJSON *child = node->child; child; child = child->next)
        KR_TRY(visit_files(child, key, visit, context));
    return KR_OK;
}

kr_status kr_json_visit_files(cJSON *node, kr_file_visitor visit, void *context) {
    return node ? visit_files(node, "", visit, context) : KR_OK;
}

/* One document being searched. */
typedef struct search {
    kr_dependencies *dependencies;
    const kr_document *document;
    kr_arena scratch;
    kr_error *error;
} search;

/* Bad input is for loading to report; only a lack of memory ends the search. */
static kr_status ignore_bad_input(kr_status status) {
    return status == KR_ERROR_INPUT ? KR_OK : status;
}

/* Marks `key` as searched, and sets `*is_first` to whether it was new. `key` is NULL if its
 * allocation failed. */
static kr_status begin_search(search *s, const char *key, bool *is_first) {
    kr_file_list *searched = &s->dependencies->searched;
    size_t before = searched->paths.count;
    KR_TRY(key ? kr_file_list_add(searched, key, s->error) : kr_fail_memory(s->error));
    *is_first = searched->paths.count > before;
    return KR_OK;
}

static kr_status add_named_file(void *context, cJSON *name) {
    search *s = context;
    const char *path = kr_path_resolve(&s->scratch, s->document->path, name->valuestring);
    return path ? kr_file_list_add_image(&s->dependencies->files, path, s->error)
                : kr_fail_memory(s->error);
}

/* Adds a keyframe's file only if it exists. A missing one may be an output that this frame is about
 * to write. */
static kr_status add_keyframed_file(void *context, cJSON *name) {
    search *s = context;
    const char *path = kr_path_resolve(&s->scratch, s->document->path, name->valuestring);
    return path && kr_file_problem(path) && !kr_udim_is_pattern(path)
               ? KR_OK
               : add_named_file(context, name);
}

/* Reads the `mtllib` statements of an OBJ file into `slots->mtl_libraries`. They nearly always come
 * first, so parsing stops after the last one. */
static kr_status read_library_names(const char *path, kr_arena *arena, kr_material_slots *slots,
                                    kr_error *error) {
    kr_bytes text;
    KR_TRY(kr_file_read_text(path, KR_MAX_TEXT_BYTES, arena, &text, error));
    const char *last = NULL;
    for (const char *found = text.data; (found = strcasestr(found, "mtllib")); found++)
        last = found;
    kr_statements statements = kr_statements_start(path, text);
    while (last && statements.cursor <= last && kr_statements_next(&statements))
        if (kr_statement_is(&statements, "mtllib"))
            KR_TRY(KR_PUSH(arena, slots->mtl_libraries, statements.arguments, error));
    return KR_OK;
}

/* Adds the MTL libraries of the OBJ file `path`, and their textures. */
static kr_status add_mtl_libraries(search *s, const char *path, kr_arena *arena) {
    kr_material_slots slots = {0};
    kr_mtl_library library = {0};
    KR_TRY(ignore_bad_input(read_library_names(path, arena, &slots, s->error)));
    KR_TRY(ignore_bad_input(kr_mtl_read(path, &slots, NULL, arena, &library, s->error)));
    for (size_t i = 0; i < library.files.count; i++)
        KR_TRY(kr_file_list_add(&s->dependencies->files, library.files.items[i], s->error));
    for (size_t i = 0; i < library.materials.count; i++)
        for (size_t kind = 0; kind < KR_MTL_MAP_KINDS; kind++) {
            const char *texture = library.materials.items[i].maps[kind].file;
            if (texture[0])
                KR_TRY(kr_file_list_add_image(&s->dependencies->files, texture, s->error));
        }
    return KR_OK;
}

static kr_status search_mesh(void *context, cJSON *name) {
    search *s = context;
    if (!kr_path_has_extension(name->valuestring, ".obj"))
        return KR_OK;
    const char *path = kr_path_resolve(&s->scratch, s->document->path, name->valuestring);
    bool is_first = false;
    KR_TRY(begin_search(s, path, &is_first));
    kr_arena arena = {0};
    kr_status status = is_first ? add_mtl_libraries(s, path, &arena) : KR_OK;
    kr_arena_free(&arena);
    return status;
}

/* Adds the textures of a material's MaterialX file. Reading the material does that, through the
 * document's list of files. */
static kr_status search_material(search *s, const cJSON *material) {
    if (!kr_json_get(material, "file"))
        return KR_OK;
    uint64_t digest = kr_hash_text(
        kr_entry_version(s->document, material, NULL, &(kr_file_list){0}), s->document->path);
    bool is_first = false;
    KR_TRY(begin_search(s, kr_arena_format(&s->scratch, "%" PRIx64, digest), &is_first));
    const kr_reader reader = {s->document, &s->scratch, s->error, NULL};
    kr_entry entry;
    return is_first
               ? ignore_bad_input(kr_entry_read(&reader, &kr_material_family, material, &entry))
               : KR_OK;
}

static kr_status search_document(search *s) {
    cJSON *root = s->document->root;
    const cJSON *tracks = kr_json_get(root, "animation");
    for (cJSON *key = root ? root->child : NULL; key; key = key->next)
        KR_TRY(kr_json_visit_files(key, key == tracks ? add_keyframed_file : add_named_file, s));
    const kr_imported_scene *imported = s->document->imported;
    for (size_t i = 0; imported && i < imported->files.paths.count; i++)
        KR_TRY(kr_file_list_add(&s->dependencies->files, imported->files.paths.items[i], s->error));
    KR_TRY(kr_json_visit_files(kr_json_get(root, "objects"), search_mesh, s));
    const cJSON *materials = kr_json_get(root, "materials");
    for (const cJSON *item = materials ? materials->child : NULL; item; item = item->next)
        KR_TRY(search_material(s, item));
    return search_material(s, root); /* the document may be one material */
}

kr_dependencies kr_dependencies_start(kr_arena *arena) {
    return (kr_dependencies){{.arena = arena}, {.arena = arena}};
}

kr_status kr_dependencies_add(kr_dependencies *dependencies, const kr_document *document,
                              kr_error *error) {
    for (size_t i = 0; i < document->other_assets.count; i++)
        KR_TRY(kr_file_list_add(&dependencies->files, document->other_assets.items[i], error));
    kr_document evaluated;
    kr_status status = kr_animation_evaluate(document, &evaluated, error);
    kr_document searched = status == KR_OK ? evaluated : *document;
    searched.files = &dependencies->files;
    search s = {dependencies, &searched, .error = error};
    locale_t callers = kr_decimal_begin();
    if (ignore_bad_input(status) == KR_OK)
        status = search_document(&s);
    kr_decimal_end(callers);
    kr_arena_free(&s.scratch);
    kr_animation_release(document, &evaluated);
    return status;
}
