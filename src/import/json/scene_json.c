/* Importing a JSON document as a typed scene. */
#include "import/json/animation.h"
#include "import/json/import_key.h"
#include "import/json/tables.h"

#include <string.h>

/* Reserves the materials whose names are strings anywhere in `node`. */
static void reserve_named_materials(kr_description *scene, const cJSON *node) {
    size_t index = cJSON_IsString(node) ? kr_entries_index(&scene->materials, node->valuestring)
                                        : KR_NOT_FOUND;
    if (index != KR_NOT_FOUND)
        scene->is_material_reserved[index] = true;
    for (const cJSON *child = node->child; child; child = child->next)
        reserve_named_materials(scene, child);
}

/* Marks the materials that get no warning for being unused: those that a keyframe names, and those
 * that are imported, or built into a preview scene. */
static kr_status reserve_materials(const kr_reader *reader, kr_description *scene) {
    const cJSON *root = reader->document->root, *item = NULL;
    KR_TRY(KR_ALLOC(reader->arena, scene->is_material_reserved, scene->materials.count,
                    reader->error));
    size_t index = 0;
    cJSON_ArrayForEach (item, kr_json_get(root, "materials"))
        scene->is_material_reserved[index++] =
            kr_json_is_built_in(item) || kr_json_is_imported(item);
    cJSON_ArrayForEach (item, kr_json_get(root, "animation"))
        reserve_named_materials(scene, kr_json_get(item, "keys"));
    return KR_OK;
}

/* Reads and validates the scene from a document that has already been evaluated at its frame. */
static kr_status read_scene(const kr_reader *reader, kr_description *description) {
    const kr_document *document = reader->document;
    /* This comes first, since a newer file would otherwise be refused for some key that it has. */
    const cJSON *version = kr_json_get(document->root, "version");
    if (cJSON_IsNumber(version) && version->valuedouble > KR_SCENE_VERSION)
        return kr_reader_fail(reader, version, "this scene is version %g; this keratin reads %d",
                              version->valuedouble, KR_SCENE_VERSION);
    kr_scene_file file = {.scene.name = kr_arena_format(reader->arena, "%s", document->path)};
    if (!file.scene.name)
        return kr_fail_memory(reader->error);
    KR_TRY(kr_table_read(reader, &kr_scene_table, document->root, &file));
    *description = file.scene;
    kr_turn_defaults_to_up_axis(document->root, description);
    KR_TRY(kr_animation_apply_to_objects(reader, &file.animation, description));
    KR_TRY(reserve_materials(reader, description));
    kr_status status = kr_description_validate(description, reader->error);
    if (status != KR_OK)
        kr_document_locate(document, reader->error);
    return status;
}

/* Passes on an import's warnings and its files. The first of those is the imported file. */
static kr_status report_import(const kr_imported_scene *imported, kr_json_import import,
                               kr_error *error) {
    for (size_t i = 0; i < imported->warnings.count; i++)
        kr_warn(import.options, "%s: %s", imported->files.paths.items[0],
                imported->warnings.items[i]);
    for (size_t i = 0; i < imported->files.paths.count; i++)
        KR_TRY(kr_file_list_add(import.files, imported->files.paths.items[i], error));
    return KR_OK;
}

kr_status kr_json_import_scene(const kr_document *document, kr_json_import import,
                               kr_description *description, kr_error *error) {
    *description = (kr_description){0};
    kr_document evaluated;
    kr_status status = kr_animation_evaluate(document, &evaluated, error);
    evaluated.files = import.files;
    if (status == KR_OK && evaluated.imported)
        status = report_import(evaluated.imported, import, error);
    if (status == KR_OK)
        status =
            read_scene(&(kr_reader){&evaluated, import.arena, error, import.options}, description);
    kr_animation_release(document, &evaluated);
    return status;
}

kr_status kr_json_locate_error(const kr_document *document, kr_status status, kr_error *error) {
    if (status != KR_ERROR_INPUT || error->file[0])
        return status;
    kr_document evaluated;
    kr_error ignored; /* the document has been evaluated before, so only memory can run out */
    if (kr_animation_evaluate(document, &evaluated, &ignored) == KR_OK)
        kr_document_locate(&evaluated, error);
    kr_animation_release(document, &evaluated);
    return status;
}

const char *kr_choice_name(const kr_table *table, const char *key, int index) {
    const kr_param *param;
    for (size_t i = 0; (param = kr_table_param(table, i)); i++)
        if (strcmp(param->name, key) == 0)
            return param->choices[index];
    return "";
}
