/* Keeping the automatic camera still over the frames of an imported animation. A camera that framed
 * each picture afresh would follow the objects, and so cancel their motion. Metering each afresh
 * would flicker. */
#include "api/sequence.h"
#include "import/json/animation.h"
#include "import/json/import_key.h"

/* The frames that are imported beforehand, to find where the objects go. */
enum { SAMPLED_FRAMES = 5 };

/* Whether the camera frames the objects, and those are where the imported file has them. */
static bool frames_imported_objects(const cJSON *own, const cJSON *merged) {
    static const char *const PLACING_KEYS[] = {"position", "file", "view", "bounds_min"};
    const cJSON *item = NULL;
    for (size_t i = 0; i < KR_COUNT(PLACING_KEYS); i++)
        if (kr_json_get(kr_json_get(merged, "camera"), PLACING_KEYS[i]))
            return false;
    cJSON_ArrayForEach (item, kr_json_get(own, "objects"))
        if (cJSON_IsNull(item) || kr_json_get(item, "type") || kr_json_get(item, "transform"))
            return false;
    return !kr_json_get(own, "animation");
}

/* Adds one picture's imported objects to `bounds`, if its camera would follow them. */
static kr_status add_bounds(const kr_scene *scene, kr_box *bounds, kr_error *error) {
    kr_document view;
    const kr_status status = kr_document_expand(&scene->document, &view, error);
    if (status == KR_OK && view.imported->is_animated &&
        frames_imported_objects(scene->document.root, view.root))
        kr_box_merge(bounds, &view.imported->bounds);
    kr_animation_release(&scene->document, &view);
    return status;
}

static kr_status set_corner(kr_scene *scene, const char *path, kr_dvec3 corner, kr_error *error) {
    cJSON *value = cJSON_CreateDoubleArray((double[]){corner.x, corner.y, corner.z}, 3);
    return value ? kr_document_put(&scene->document, path, value, error) : kr_fail_memory(error);
}

static kr_status hold_framing(kr_sequence *sequence, kr_error *error) {
    const int count = sequence->series.count,
              samples = count < SAMPLED_FRAMES ? count : SAMPLED_FRAMES;
    kr_box bounds = KR_EMPTY_BOX;
    for (int i = 0; i < samples; i++) {
        kr_scene *scene = NULL;
        kr_status status =
            kr_sequence_scene(sequence, i * (count - 1) / (samples - 1), &scene, error);
        if (status == KR_OK)
            status = add_bounds(scene, &bounds, error);
        kr_scene_free(scene);
        KR_TRY(status);
        if (kr_box_is_empty(&bounds))
            return KR_OK;
    }
    KR_TRY(set_corner(sequence->scene, "camera.bounds_min", bounds.low, error));
    return set_corner(sequence->scene, "camera.bounds_max", bounds.high, error);
}

/* Gives every picture the exposure that was metered for the first, unless the scene has its own. */
static kr_status hold_exposure(kr_sequence *sequence, const kr_scene *first, kr_error *error) {
    const cJSON *own = kr_json_get(first->document.root, "film");
    const kr_imported_scene *imported = NULL;
    kr_arena scratch = {0};
    kr_status status = kr_import_get(&first->document, &scratch, &imported, error);
    if (status == KR_OK && imported->is_metered && !kr_json_get(own, "exposure") &&
        !kr_json_get(own, "ev100")) {
        cJSON *exposure = cJSON_Duplicate(
            kr_json_get(kr_json_get(imported->json.root, "film"), "exposure"), false);
        status = exposure
                     ? kr_document_put(&sequence->scene->document, "film.exposure", exposure, error)
                     : kr_fail_memory(error);
    }
    kr_arena_free(&scratch);
    return status;
}

kr_status kr_sequence_hold_camera(kr_sequence *sequence, kr_error *error) {
    if (sequence->series.kind != KR_SERIES_FRAMES || sequence->series.count < 2 ||
        !kr_json_get(sequence->scene->document.root, "import"))
        return KR_OK;
    kr_scene *first = NULL;
    kr_status status = kr_sequence_scene(sequence, 0, &first, error);
    if (status == KR_OK)
        status = hold_exposure(sequence, first, error);
    kr_scene_free(first);
    KR_TRY(status);
    return hold_framing(sequence, error);
}
