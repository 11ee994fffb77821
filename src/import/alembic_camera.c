#include "import/alembic_camera.h"

#include "import/imported_scene.h"
#include "scene/place.h"

/* The widest field of view that a camera may have, in degrees. */
#define MAX_FOV 179

/* A camera that the scene aims with "from" frames the objects, and takes only the file's lens. */
static void take_placement(const kr_file_camera *given, kr_camera_params *camera) {
    const kr_transform frame = kr_transform_then(given->transform, camera->transform);
    const double scale = kr_transform_mean_scale(&camera->transform);
    if (camera->is_given.from)
        return;
    const double distance = given->focus_distance > 0 && given->focus_distance < KR_MAX_COORDINATE
                                ? given->focus_distance * scale
                                : 1;
    if (!kr_is_set(camera->position.x))
        camera->position = frame.origin;
    if (!kr_is_set(camera->target.x))
        camera->target = kr_dstep(camera->position, kr_dnormalize(frame.z), -distance);
    if (!camera->is_given.up)
        camera->up = kr_level_up(&frame, kr_dnormalize(camera->up)); /* the scene's up axis */
    if (!kr_is_set(camera->clip[0]) && given->clip[0] >= 0 && given->clip[1] > given->clip[0]) {
        camera->clip[0] = fmin(given->clip[0] * scale, KR_MAX_COORDINATE);
        camera->clip[1] = fmin(given->clip[1] * scale, KR_MAX_COORDINATE);
    }
}

static void take_lens(const kr_file_camera *given, const kr_film_params *film,
                      kr_camera_params *camera) {
    const double height = given->size[0] * (double)film->height / (double)film->width;
    if (!camera->is_given.fov)
        camera->fov = fmin(2 * atan(height / 2) * 180 / M_PI, MAX_FOV);
    if (!camera->is_given.shift) {
        camera->shift[0] = given->offset[0] / given->size[0];
        camera->shift[1] = given->offset[1] / height;
    }
}

kr_status kr_import_alembic_camera(kr_description *scene, const kr_options *options,
                                   kr_error *error) {
    kr_camera_params *camera = scene->camera.values;
    if (!camera->file)
        return KR_OK;
    kr_arena scratch = {0};
    const kr_geometry_request request = {
        camera->file,
        KR_WANT_CAMERA,
        {camera->selection.object, scene->frame, camera->selection.fps, -1},
        .options = options,
        .arena = &scratch,
        .error = error};
    kr_geometry_file contents;
    kr_status status = kr_geometry_file_read(&request, &contents);
    if (status == KR_OK) {
        take_placement(&contents.camera, camera);
        take_lens(&contents.camera, &scene->film, camera);
    }
    kr_arena_free(&scratch);
    if (status == KR_OK && kr_dlength(kr_dsub(camera->target, camera->position)) == 0)
        return kr_fail_in(error, ("camera.target"), "the same as the position");
    return status;
}
