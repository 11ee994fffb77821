/* The public functions that load, edit, save and describe scenes. */
#include "api/handles.h"
#include "base/file.h"
#include "import/json/animation.h"
#include "import/json/import_key.h"
#include "import/json/preview.h"
#include "import/json/relocate.h"
#include "import/json/tables.h"
#include "schema/attachment.h"
#include "schema/publish.h"

#include <stdlib.h>
#include <string.h>

/* Moves a document into a new scene handle if `status`, the result of making the document, is
 * KR_OK. On any failure it frees the document. */
static kr_status wrap_document(kr_status status, kr_document *document, kr_scene **scene,
                               kr_error *error) {
    *scene = status == KR_OK ? malloc(sizeof **scene) : NULL;
    if (*scene) {
        (*scene)->document = *document;
        return KR_OK;
    }
    kr_document_free(document);
    KR_TRY(status);
    return kr_fail_memory(error);
}

/* Makes the document of an OpenPBR material whose "file" is the MaterialX file `path`. */
static kr_status materialx_document(kr_document *document, const char *path, kr_error *error) {
    KR_TRY(kr_document_parse(document, path, "{\"type\": \"openpbr\"}", error));
    return cJSON_AddStringToObject(document->root, "file", basename(path)) ? KR_OK
                                                                           : kr_fail_memory(error);
}

kr_status kr_scene_load(const char *path, kr_scene **scene, kr_error *error) {
    KR_REQUIRE_RESULT(scene, path);
    kr_document document;
    kr_status status = kr_path_has_extension(path, ".mtlx")
                           ? materialx_document(&document, path, error)
                       : kr_is_imported_format(path) ? kr_import_document(&document, path, error)
                       : kr_is_geometry_file(path)   ? kr_preview_document(&document, path, error)
                                                     : kr_document_load(&document, path, error);
    return wrap_document(status, &document, scene, error);
}

bool kr_file_is_imported(const char *path) {
    return path && kr_is_imported_format(path);
}

kr_status kr_scene_parse(const char *json, const char *name, kr_scene **scene, kr_error *error) {
    KR_REQUIRE_RESULT(scene, json);
    kr_document document;
    kr_status status = kr_document_parse(&document, name ? name : "scene", json, error);
    return wrap_document(status, &document, scene, error);
}

kr_status kr_scene_copy(const kr_scene *scene, kr_scene **copy, kr_error *error) {
    KR_REQUIRE_RESULT(copy, scene);
    kr_document document;
    return wrap_document(kr_document_copy(&document, &scene->document, error), &document, copy,
                         error);
}

kr_status kr_scene_set(kr_scene *scene, const char *path, const char *value, kr_error *error) {
    KR_REQUIRE(scene, path, value);
    kr_document *document = &scene->document;
    kr_arena scratch = {0};
    bool replaces_arrays = document->attachments.count &&
                           kr_json_has_attachments(kr_document_find(document, path, &scratch));
    kr_arena_free(&scratch);
    kr_status status = kr_animation_override(document, path, value, error);
    if (replaces_arrays)
        kr_document_prune_attachments(document);
    return status;
}

kr_status kr_scene_check_keys(const kr_scene *scene, kr_error *error) {
    KR_REQUIRE(scene);
    kr_arena scratch = {0};
    kr_description description;
    kr_status status = kr_json_import_scene(&scene->document, (kr_json_import){.arena = &scratch},
                                            &description, error);
    kr_arena_free(&scratch);
    return status;
}

kr_status kr_scene_to_json(const kr_scene *scene, const char *path, char **json, kr_error *error) {
    KR_REQUIRE_RESULT(json, scene);
    if (path && scene->document.attachments.count)
        return kr_fail(
            error, path,
            "the scene has strands, meshes or textures from arrays, which JSON cannot store");
    cJSON *copy = cJSON_Duplicate(scene->document.root, true);
    kr_turn_built_in_directions(copy);
    kr_status status = kr_json_relocate(copy, scene->document.path, path, error);
    if (status == KR_OK)
        return kr_json_to_text(copy, json, error);
    cJSON_Delete(copy);
    return status;
}

void kr_scene_free(kr_scene *scene) {
    if (scene)
        kr_document_free(&scene->document);
    free(scene);
}

kr_status kr_scene_json_schema(char **json, kr_error *error) {
    KR_REQUIRE_RESULT(json);
    return kr_json_to_text(kr_table_json_schema(&kr_scene_table), json, error);
}

static const char REFERENCE_INTRODUCTION[] =
    "# Scene reference\n\n"
    "This page lists every key of a scene file. [Writing a scene](scenes.md) explains the format, "
    "and\n"
    "starts with an example. `keratin schema --markdown` generates this page.\n\n"
    "In the Value column, a *colour* is `[r, g, b]` in linear Rec.709, one number for a grey, or "
    "an\n"
    "sRGB hex string such as `\"#b5651d\"`. A *texture* is an object with the [texture "
    "keys](#texture).\n"
    "A *direction* is an `[x, y, z]` of any length except 0. A *pair* is a list of two numbers, "
    "and a\n"
    "*map* is a JSON object whose keys are names of your choice.\n\n"
    "If the Default column is empty, the key is optional, and the Meaning column says what "
    "happens\n"
    "without it. In the Unit column, *units* are the scene's units of length, which are metres "
    "unless\n"
    "you set `meters_per_unit`.\n";

kr_status kr_scene_reference(char **markdown, kr_error *error) {
    KR_REQUIRE_RESULT(markdown);
    kr_text text;
    KR_TRY(kr_text_start(&text, error));
    fputs(REFERENCE_INTRODUCTION, text.stream);
    kr_table_write_reference(&kr_scene_table, text.stream);
    return kr_text_finish(&text, KR_OK, markdown, error);
}
