/* Saving a scene as JSON, with its arrays as files beside it. */
#include "api/handles.h"
#include "base/folder.h"
#include "geometry/formats/ply.h"
#include "image/input.h"
#include "import/arrays.h"
#include "import/json/relocate.h"
#include "schema/attachment.h"

/* The folder of the arrays' files, beside the scene's. */
#define ASSETS "assets"

/* The state of one call of kr_scene_save. */
typedef struct saver {
    const kr_scene *scene;
    const char *path;
    cJSON *json; /* the copy that is written */
    char *text;  /* that copy, printed */
    kr_arena scratch;
    kr_error *error;
} saver;

/* The name of an attachment's file, relative to the scene's. It holds the hash of the arrays, so
 * scenes in one folder share what is equal, and never replace what is not. */
static const char *file_name(saver *s, const kr_attachment *attachment) {
    const bool is_texture = attachment->type == &kr_type_pixel_array;
    const char *kind = attachment->type == &kr_type_mesh_arrays ? "mesh" : "strands";
    return kr_arena_format(&s->scratch, ASSETS "/%s-%s.%s", is_texture ? "texture" : kind,
                           attachment->id, is_texture ? "exr" : "ply");
}

/* Replaces each key "arrays" in or under `node` with the key "file". */
static kr_status name_files(saver *s, cJSON *node) {
    for (cJSON *child = node->child; child; child = child->next)
        KR_TRY(name_files(s, child));
    const char *id = cJSON_GetStringValue(kr_json_get(node, "arrays"));
    const kr_attachment *attachment = kr_document_attachment(&s->scene->document, id);
    if (!attachment)
        return KR_OK;
    const char *name = file_name(s, attachment);
    cJSON_DeleteItemFromObjectCaseSensitive(node, "arrays");
    return name && cJSON_AddStringToObject(node, "file", name) ? KR_OK : kr_fail_memory(s->error);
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

static void print_geometry(FILE *stream, const void *context) {
    const kr_attachment *attachment = context;
    if (attachment->type == &kr_type_mesh_arrays)
        kr_ply_write_mesh(stream, attachment->data);
    else
        kr_ply_write_strands(stream, attachment->data);
}

static kr_status write_attachment(saver *s, const kr_attachment *attachment) {
    static const char *channels[] = {"R", "G", "B", "A"};
    const char *name = file_name(s, attachment);
    const char *path = name ? kr_path_resolve(&s->scratch, s->path, name) : NULL,
               *folder = kr_path_resolve(&s->scratch, s->path, ASSETS);
    if (!path || !folder)
        return kr_fail_memory(s->error);
    KR_TRY(kr_folder_make(folder, s->error));
    if (attachment->type != &kr_type_pixel_array)
        return kr_file_write_stream(path, print_geometry, attachment, s->error);
    const kr_pixel_array *array = attachment->data;
    const kr_picture picture = {array->window, array->channels, channels,
                                .pixels = (float *)array->pixels};
    return kr_picture_write(&picture, path, &(kr_encoding){0}, s->error);
}

/* No asset has such a name, so a scene cannot replace a file that it needs. */
static kr_status check_path(saver *s) {
    if (!kr_path_has_extension(s->path, ".json") && !kr_path_has_extension(s->path, ".jsonc"))
        return kr_fail(s->error, s->path, "a scene's name must end in .json");
    return kr_file_check_writable(s->path, s->error);
}

/* The JSON is written last, so that a scene never names a file that is not there yet. */
static kr_status save(saver *s) {
    const kr_document *document = &s->scene->document;
    KR_TRY(check_path(s));
    s->json = cJSON_Duplicate(document->root, true);
    if (!s->json)
        return kr_fail_memory(s->error);
    KR_TRY(kr_json_relocate(s->json, document->path, s->path, s->error));
    KR_TRY(name_files(s, s->json));
    KR_TRY(spell_out_numbers(s, s->json));
    for (size_t i = 0; i < document->attachments.count; i++)
        KR_TRY(write_attachment(s, &document->attachments.items[i]));
    cJSON *json = s->json;
    s->json = NULL;
    KR_TRY(kr_json_to_text(json, &s->text, s->error));
    return kr_text_write(s->text, s->path, s->error);
}

kr_status kr_scene_save(const kr_scene *scene, const char *path, kr_error *error) {
    KR_REQUIRE(scene, path);
    saver s = {scene, path, .error = error};
    kr_status status = save(&s);
    cJSON_Delete(s.json);
    kr_text_free(s.text);
    kr_arena_free(&s.scratch);
    return status;
}
