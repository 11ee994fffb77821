/* Reading an Alembic camera. */
#include "geometry/formats/alembic.h"

/* The numbers of the property ".core", in the order of Alembic's CameraSample. The focal length is
 * in millimetres, and the apertures and offsets are in centimetres. */
enum {
    FOCAL_LENGTH,
    HORIZONTAL_APERTURE,
    HORIZONTAL_OFFSET,
    VERTICAL_APERTURE,
    VERTICAL_OFFSET,
    LENS_SQUEEZE,
    FOCUS_DISTANCE = 11,
    NEAR_CLIP = 14,
    FAR_CLIP,
    CORE_NUMBERS
};

#define MILLIMETRES_PER_CENTIMETRE 10

/* Maya exports the cameras of its four viewports with any scene. */
static bool is_viewport_camera(const char *path) {
    static const char *const NAMES[] = {"/persp/", "/top/", "/front/", "/side/"};
    for (size_t i = 0; i < KR_COUNT(NAMES); i++)
        if (strncmp(path, NAMES[i], strlen(NAMES[i])) == 0)
            return true;
    return false;
}

kr_status kr_alembic_camera(kr_alembic *file, const kr_abc_shape *shape, bool is_named,
                            kr_geometry_file *contents) {
    kr_abc_archive *a = &file->archive;
    if (contents->camera.path || (!is_named && is_viewport_camera(shape->path)))
        return KR_OK;
    const kr_abc_array array = kr_abc_read(a, shape->geometry, ".core", CORE_NUMBERS);
    KR_TRY(a->status);
    double core[CORE_NUMBERS] = {0};
    for (size_t i = 0; i < CORE_NUMBERS && array.count; i++)
        core[i] = kr_abc_number(&array, 0, i);
    const double scale = MILLIMETRES_PER_CENTIMETRE / core[FOCAL_LENGTH];
    const double squeeze = core[LENS_SQUEEZE] > 0 ? core[LENS_SQUEEZE] : 1;
    const kr_file_camera camera = {
        kr_arena_format(file->request->arena, "%s", shape->path),
        shape->transform,
        {core[HORIZONTAL_APERTURE] * squeeze * scale, core[VERTICAL_APERTURE] * scale},
        {core[HORIZONTAL_OFFSET] * squeeze * scale, core[VERTICAL_OFFSET] * scale},
        core[FOCUS_DISTANCE],
        {core[NEAR_CLIP], core[FAR_CLIP]}};
    const double sum =
        camera.size[0] + camera.size[1] + fabs(camera.offset[0]) + fabs(camera.offset[1]);
    const bool is_usable = camera.size[0] > 0 && camera.size[1] > 0 && sum < KR_MAX_COORDINATE &&
                           kr_transform_determinant(&camera.transform) != 0;
    if (!is_usable)
        return is_named ? kr_abc_fail(a, "the camera has no usable lens, or is scaled to nothing")
                        : KR_OK;
    contents->camera = camera;
    return camera.path ? KR_OK : kr_fail_memory(a->error);
}
