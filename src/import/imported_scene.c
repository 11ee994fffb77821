#include "import/imported_scene.h"

#include <string.h>

/* The pixels along the shorter side of an imported camera's image. The usual shapes then have a
 * whole number of pixels along the other side. */
enum { SHORTER_SIDE = 540 };

/* A camera's image is at most this many times as wide as high, or the reverse. */
#define MAX_ASPECT 16

/* A camera whose top is further than this from the vertical looks straight up or down, or is on its
 * side. */
#define MIN_UPRIGHT_COSINE 0.05

const char *const kr_usd_purposes[] = {"render", "proxy", "guide", NULL};

kr_status kr_imported_attach(kr_imported_scene *scene, kr_status status,
                             const kr_attachment *attachment, const char **id) {
    if (status == KR_OK)
        status = kr_arena_keep_alive(scene->arena, attachment->memory, scene->error);
    kr_shared_arena_release(attachment->memory);
    KR_TRY(status);
    *id = kr_arena_format(scene->arena, "%s", attachment->id);
    return *id ? KR_PUSH(scene->arena, scene->attachments, *attachment, scene->error)
               : kr_fail_memory(scene->error);
}

kr_status kr_imported_omit(kr_imported_scene *scene, const char *what, const char *name) {
    size_t index = 0;
    while (index < scene->omissions.count && strcmp(scene->omissions.items[index].what, what) != 0)
        index++;
    if (index == scene->omissions.count)
        KR_TRY(KR_PUSH(scene->arena, scene->omissions, (kr_import_omission){.what = what},
                       scene->error));
    kr_import_omission *omission = &scene->omissions.items[index];
    if (kr_names_find(&omission->seen, name) != KR_NOT_FOUND)
        return KR_OK;
    const char *copy = kr_arena_format(scene->arena, "%s", name);
    kr_name_summary_add(&omission->names, name);
    return copy ? kr_names_add(&omission->seen, scene->arena, copy, 0, scene->error)
                : kr_fail_memory(scene->error);
}

kr_status kr_imported_warn(kr_imported_scene *scene, const char *format, ...) {
    kr_error formatted;
    va_list arguments;
    va_start(arguments, format);
    kr_error_set_list(&formatted, NULL, 0, format, arguments);
    va_end(arguments);
    const char *text = kr_arena_format(scene->arena, "%s", formatted.cause);
    return text ? KR_PUSH(scene->arena, scene->warnings, text, scene->error)
                : kr_fail_memory(scene->error);
}

kr_status kr_imported_warn_of_omissions(kr_imported_scene *scene) {
    for (size_t i = 0; i < scene->omissions.count; i++) {
        kr_import_omission *omission = &scene->omissions.items[i];
        KR_TRY(kr_imported_warn(scene, "%s: %s", omission->what,
                                kr_name_summary_text(&omission->names)));
    }
    return KR_OK;
}

cJSON *kr_put_section(kr_builder *json, cJSON *parent, const char *key) {
    cJSON *section = kr_json_get(parent, key);
    return section ? section : kr_put(json, parent, key, cJSON_CreateObject());
}

void kr_put_vector(kr_builder *json, cJSON *parent, const char *key, kr_dvec3 v) {
    kr_put(json, parent, key, cJSON_CreateDoubleArray((double[]){v.x + 0, v.y + 0, v.z + 0}, 3));
}

void kr_put_transform(kr_builder *json, cJSON *object, const kr_transform *t) {
    const double rows[16] = {t->x.x,      t->y.x, t->z.x, t->origin.x, t->x.y,      t->y.y, t->z.y,
                             t->origin.y, t->x.z, t->y.z, t->z.z,      t->origin.z, 0,      0,
                             0,           1};
    if (!kr_transform_equal(t, &KR_IDENTITY))
        kr_put(json, kr_put_section(json, object, "transform"), "matrix",
               cJSON_CreateDoubleArray(rows, 16));
}

void kr_put_film_shape(kr_builder *json, double aspect) {
    cJSON *film = kr_put_section(json, json->root, "film");
    aspect = fmin(fmax(aspect, 1.0 / MAX_ASPECT), MAX_ASPECT);
    kr_put_number(json, film, "width", round(SHORTER_SIDE * fmax(aspect, 1)));
    kr_put_number(json, film, "height", round(SHORTER_SIDE / fmin(aspect, 1)));
}

kr_dvec3 kr_level_up(const kr_transform *frame, kr_dvec3 vertical) {
    const kr_dvec3 up = kr_dnormalize(frame->y), right = kr_dnormalize(kr_dcross(up, frame->z));
    return kr_ddot(up, vertical) > MIN_UPRIGHT_COSINE
               ? kr_dnormalize(kr_dstep(vertical, right, -kr_ddot(right, vertical)))
               : up;
}
