/* The keys of the camera. */
#include "import/json/tables.h"

#define CAMERA(...) KR_KEY(kr_camera_params, __VA_ARGS__)

static const kr_param view_rows[] = {
    {CAMERA(position, vector, NULL,
            "The position of the camera. By default, the camera moves back from `target` until all "
            "the objects are in view.")},
    {CAMERA(target, vector, NULL,
            "The point that the camera looks at. The default is the centre of the objects.")},
    {CAMERA(up, direction, "[0, 1, 0]",
            "The direction that appears as up in the image. If the camera looks along +Y or -Y, it "
            "uses -Z instead. In a Z-up scene, the default is +Z, and a camera that looks along Z "
            "uses +Y.")},
    {CAMERA(from, direction, "[0, 0, 1]",
            "The direction from `target` toward the camera, which is used only if the camera has "
            "no `position`. In a Z-up scene, the default is -Y.")},
    {.name = "bounds_min",
     .offset = offsetof(kr_camera_params, bounds.low),
     .type = &kr_type_vector,
     .help = "The lowest corner of a box that the camera frames in place of the objects. It keeps "
             "the camera still while they move."},
    {.name = "bounds_max",
     .offset = offsetof(kr_camera_params, bounds.high),
     .type = &kr_type_vector,
     .help = "The highest corner of the box that `bounds_min` starts."},
    {CAMERA(orbit, number, NULL,
            "The angle by which the camera orbits `target`, anticlockwise about `up`, as in a "
            "turntable. If this key is present, automatic framing keeps the objects in view at "
            "every angle."),
     .unit = "degrees"},
    {CAMERA(shift, pair, "0",
            "The lens shift, which moves the view without turning the camera. The first number "
            "moves it right, in widths of the image, and the second moves it up, in heights."),
     .range = {-100, 100, false}},
    {CAMERA(clip, pair, NULL,
            "The distances of the near and far clipping planes. The camera sees only what lies "
            "between them, but the rest still reflects light and casts shadows. By default, "
            "nothing is clipped."),
     .range = KR_NOT_NEGATIVE, .unit = "units"},
    {0}};

static kr_status check_view(const kr_reader *reader, const cJSON *node, void *values) {
    const kr_camera_params *params = values;
    if (kr_dlength(kr_dsub(params->target, params->position)) == 0)
        return kr_reader_fail(reader, kr_json_get(node, "target"), "the same as the position");
    if (params->clip[0] >= params->clip[1])
        return kr_reader_fail(reader, kr_json_get(node, "clip"),
                              "expected [near, far], where far is the greater");
    const kr_dvec3 size = kr_dsub(params->bounds.high, params->bounds.low);
    if (size.x < 0 || size.y < 0 || size.z < 0)
        return kr_reader_fail(reader, kr_json_get(node, "bounds_max"), "it is below bounds_min");
    KR_TRY(kr_reader_require(reader, node, "bounds_min", "bounds_max"));
    return kr_reader_require(reader, node, "bounds_max", "bounds_min");
}

static const kr_table view_table = {.params = view_rows, .check = check_view};

static const kr_param perspective_rows[] = {
    {CAMERA(fov, number, "30", "The camera's vertical field of view."), .range = {0, 179, true},
     .unit = "degrees"},
    {CAMERA(aperture, number, "0",
            "The diameter of the lens, which gives depth of field. A larger aperture gives more "
            "blur, and 0 keeps everything in focus."),
     .range = KR_NOT_NEGATIVE, .unit = "units"},
    {CAMERA(focus_distance, number, NULL,
            "The distance from the camera to the plane that is in focus. The default is the "
            "distance to `target`."),
     .range = KR_POSITIVE, .unit = "units"},
    {CAMERA(file, file, NULL,
            "An Alembic file to read the [camera](animation.md#cameras) from, at the scene's "
            "frame. The camera's other keys override the file's values.")},
    {.name = "object",
     .offset = offsetof(kr_camera_params, selection.object),
     .type = &kr_type_string,
     .help = "The name or path of the camera in the Alembic `file`. The default is the first."},
    {.name = "fps",
     .offset = offsetof(kr_camera_params, selection.fps),
     .type = &kr_type_number,
     .help = "The frame rate of the Alembic `file`. The default is the rate that the file records.",
     .range = {0.001, 1e6, false}},
    {CAMERA(transform, transform, "[]",
            "The [transform](#transform) that moves the camera of the Alembic `file`, as it would "
            "move that file's objects.")},
    {0}};

static kr_status check_perspective(const kr_reader *reader, const cJSON *node, void *values) {
    kr_camera_params *params = values;
    if (params->file && !kr_path_has_extension(params->file, ".abc"))
        return kr_reader_fail(reader, kr_json_get(node, "file"),
                              "a camera's file must be Alembic (.abc); a USD or glTF file gives "
                              "its camera through \"import\"");
    params->is_given.up = kr_json_get(node, "up");
    params->is_given.from = kr_json_get(node, "from");
    params->is_given.fov = kr_json_get(node, "fov");
    params->is_given.shift = kr_json_get(node, "shift");
    KR_TRY(kr_reader_require(reader, node, "object", "file"));
    KR_TRY(kr_reader_require(reader, node, "fps", "file"));
    return kr_reader_require(reader, node, "transform", "file");
}

static const kr_param orthographic_rows[] = {
    {CAMERA(height, number, NULL,
            "The height of the region that the orthographic camera sees. By default, it is large "
            "enough to show all the objects."),
     .range = KR_POSITIVE, .unit = "units"},
    {0}};

static const kr_table *camera_at(size_t index) {
    static const kr_table tables[] = {
        [KR_CAMERA_PERSPECTIVE] = {"perspective", NULL,
                                   "A perspective camera. It is a pinhole camera by default, or a "
                                   "thin lens with depth of field if it has an `aperture`.",
                                   sizeof(kr_camera_params), perspective_rows, &view_table,
                                   check_perspective},
        [KR_CAMERA_ORTHOGRAPHIC] = {"orthographic", NULL,
                                    "An orthographic camera. Its rays are parallel, and start on "
                                    "the plane through `position`.",
                                    sizeof(kr_camera_params), orthographic_rows, &view_table,
                                    NULL}};
    if (index == KR_CAMERA_MATRIX)
        return &kr_matrix_camera_table;
    return index < KR_COUNT(tables) ? &tables[index] : NULL;
}

const kr_family kr_camera_family = {"camera", camera_at, .first_is_default = true};
