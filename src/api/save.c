/* Saving a scene as JSON, with its arrays and what it imports as files beside it. */
#include "api/asset_folder.h"
#include "api/handles.h"
#include "import/json/animation.h"
#include "import/json/dependencies.h"
#include "import/json/relocate.h"
#include "import/json/tables.h"
#include "schema/attachment.h"

/* The state of saving one scene. */
typedef struct saver {
    const kr_document *document;
    const char *path;
    cJSON *json; /* the copy that is written */
    char *text;  /* that copy, printed */
    kr_asset_folder assets;
    kr_arena scratch;
    kr_error *error;
} saver;

/* Writes the arrays that are referred to in or under `node`, and replaces each key "arrays" with
 * the key "file". */
static kr_status save_arrays(saver *s, cJSON *node) {
    for (cJSON *child = node->child; child; child = child->next)
        KR_TRY(save_arrays(s, child));
    const char *id = cJSON_GetStringValue(kr_json_get(node, "arrays")), *name = NULL;
    const kr_attachment *attachment = kr_document_attachment(s->document, id);
    if (!attachment)
        return KR_OK;
    KR_TRY(kr_asset_folder_add_arrays(&s->assets, attachment, &name));
    cJSON_DeleteItemFromObjectCaseSensitive(node, "arrays");
    return cJSON_AddStringToObject(node, "file", name) ? KR_OK : kr_fail_memory(s->error);
}

/* Copies an image that an imported file names, which has been made relative to the saved scene. */
static kr_status copy_imported_image(void *context, cJSON *file) {
    saver *s = context;
    if (!kr_json_is_imported(file))
        return KR_OK;
    const char *path = kr_path_resolve(&s->scratch, s->path, file->valuestring), *name = NULL;
    KR_TRY(path ? kr_asset_folder_add_image(&s->assets, path, &name) : kr_fail_memory(s->error));
    return cJSON_SetValuestring(file, name) ? KR_OK : kr_fail_memory(s->error);
}

/* cJSON prints 15 digits wherever they are nearly right, which can change a number's last bit, and
 * with it a picture's noise. So each such number in or under `node` is replaced by its exact text.
 */
static kr_status spell_out_numbers(saver *s, cJSON *node) {
    for (cJSON *child = node->child; child; child = child->next)
        KR_TRY(spell_out_numbers(s, child));
    if (!cJSON_IsNumber(node))
        return KR_OK;
    char text[32];
    int digits = 15;
    do
        kr_decimal_print(text, sizeof text, "%.*g", digits, node->valuedouble);
    while (kr_decimal_read(text, NULL) != node->valuedouble && ++digits <= 17);
    if (digits == 15)
        return KR_OK;
    node->type = cJSON_Raw | cJSON_IsReference; /* the arena owns the text */
    node->valuestring = kr_arena_format(&s->scratch, "%s", text);
    return node->valuestring ? KR_OK : kr_fail_memory(s->error);
}

/* No asset has such a name, so a scene cannot replace a file that it needs. */
static kr_status check_path(saver *s) {
    if (!kr_path_has_extension(s->path, ".json") && !kr_path_has_extension(s->path, ".jsonc"))
        return kr_fail(s->error, s->path, "a scene's name must end in .json");
    return kr_file_check_writable(s->path, s->error);
}

/* The JSON is written last, so that a scene never names a file that is not there yet. */
static kr_status save(saver *s) {
    const kr_document *document = s->document;
    KR_TRY(check_path(s));
    s->json = cJSON_Duplicate(document->root, true);
    if (!s->json)
        return kr_fail_memory(s->error);
    kr_turn_built_in_directions(s->json);
    KR_TRY(kr_json_relocate(s->json, document->path, s->path, s->error));
    KR_TRY(kr_json_visit_files(s->json, copy_imported_image, s));
    KR_TRY(save_arrays(s, s->json));
    KR_TRY(spell_out_numbers(s, s->json));
    cJSON *json = s->json;
    s->json = NULL;
    KR_TRY(kr_json_to_text(json, &s->text, s->error));
    return kr_text_write(s->text, s->path, s->error);
}

static kr_status save_document(const kr_document *document, const char *path, kr_error *error) {
    saver s = {document, path, .error = error};
    s.assets = (kr_asset_folder){path, &s.scratch, .error = error};
    kr_status status = save(&s);
    cJSON_Delete(s.json);
    kr_text_free(s.text);
    kr_arena_free(&s.scratch);
    return status;
}

kr_status kr_scene_save(const kr_scene *scene, const char *path, kr_error *error) {
    KR_REQUIRE(scene, path);
    return save_document(&scene->document, path, error);
}

kr_status kr_scene_convert(const kr_scene *scene, const char *path, const kr_options *options,
                           kr_error *error) {
    KR_REQUIRE(scene, path);
    kr_options resolved;
    kr_arena scratch = {0};
    kr_description unused;
    KR_TRY(kr_options_resolve(options, &resolved, error));
    kr_status status = kr_json_import_scene(
        &scene->document, (kr_json_import){&scratch, .options = &resolved}, &unused, error);
    kr_arena_free(&scratch);
    KR_TRY(status);
    kr_document view;
    status = kr_document_expand(&scene->document, &view, error);
    if (status == KR_OK)
        status = save_document(&view, path, error);
    kr_animation_release(&scene->document, &view);
    return status;
}
