/* The top-level keys of a scene file, and those of its fog. */
#include "bsdf/bsdf.h"
#include "import/json/import_key.h"
#include "import/json/tables.h"
#include "import/json/track.h"

/* The typed scene is the first member of kr_scene_file, so their offsets agree. */
#define KEY(...) KR_KEY(kr_description, __VA_ARGS__)
_Static_assert(offsetof(kr_scene_file, scene) == 0, "KEY relies on this");

static const kr_param fog_rows[] = {
    {KR_KEY(
         kr_fog_params, density, triple, "0",
         "The fog's extinction coefficient, as one number or as one each for red, green and blue. "
         "Light that travels a distance of 1 / `density` through the fog is dimmed to 37%."),
     .range = KR_NOT_NEGATIVE, .unit = "per unit"},
    {KR_KEY(kr_fog_params, color, color, "1",
            "The fog's single-scattering albedo: of the light that the fog intercepts, the "
            "fraction that is scattered instead of absorbed."),
     .range = KR_UNIT_RANGE},
    {KR_KEY(
         kr_fog_params, anisotropy, number, "0",
         "The anisotropy (g) of the fog's phase function, which is the mean cosine of the "
         "scattering angle. Positive values scatter light forward, and negative values backward."),
     .range = {-0.99, 0.99, false}},
    {KR_KEY(
        kr_fog_params, center, vector, NULL,
        "The centre of the sphere that the fog fills. The default is the centre of the objects.")},
    {KR_KEY(kr_fog_params, radius, number, NULL,
            "The radius of the sphere that the fog fills. By default, it is 25% larger than the "
            "bounding sphere of the objects, wherever the camera and the lights are. In a scene "
            "with no objects, the default is 2 / `density`."),
     .range = KR_POSITIVE, .unit = "units"},
    {0}};

static const kr_table fog_table = {
    .name = "fog",
    .help = "Homogeneous [fog](media.md#fog) around the objects. It fills a sphere of finite size, "
            "so that light from the sun and the sky can get in.",
    .size = sizeof(kr_fog_params),
    .params = fog_rows};

static const char *const UP_AXES[] = {"y", "z", NULL};

static const kr_param scene_rows[] = {
    {KR_KEY(kr_scene_file, version, integer, "1",
            "The version of the scene format that the file is written in."),
     .range = {0, KR_SCENE_VERSION, true}},
    {.name = "$schema",
     .offset = offsetof(kr_scene_file, schema),
     .type = &kr_type_string,
     .help = "The path of the JSON Schema, which gives autocompletion in an editor. keratin "
             "ignores it."},
    {.name = "import",
     .type = &kr_type_import,
     .help = "A glTF or USD file whose camera, lights, objects and materials the scene [starts "
             "from](importing.md). The scene's own keys override the file's."},
    {KEY(meters_per_unit, number, "1",
         "The length of one scene unit in metres, such as 0.01 for a scene in centimetres. It "
         "affects lights whose brightness is in candela or lumens, and the default width of hair."),
     .range = {1e-9, 1e9, false}, .unit = "m"},
    {KEY(up_axis, choice, "\"y\"",
         "The axis that points up. `z` rotates environment maps, the gravity of grooms, and the "
         "default directions of the camera and the lights [to match](up-axis.md). It does not "
         "rotate shapes, or geometry from files."),
     .choices = UP_AXES},
    {KEY(camera, variant, "{}",
         "The camera's position and lens. By default, the camera frames all the objects."),
     .family = &kr_camera_family},
    {KEY(film, section, "{}",
         "The output image: its resolution, pixel filter, exposure, tone map and AOVs."),
     .table = &kr_film_table},
    {KEY(render, section, "{}",
         "The render settings: the integrator, the number of samples and the bounce limit."),
     .table = &kr_render_table},
    {KEY(fog, section, "{}",
         "A homogeneous fog volume around the objects. By default, there is no fog."),
     .table = &fog_table},
    {KEY(materials, map, "{}",
         "The scene's materials, each under a name of your choice, by which objects refer to it."),
     .family = &kr_material_family},
    {KEY(objects, map, "{}", "The scene's geometry, with each object under a name of your choice."),
     .family = &kr_object_family},
    {KEY(lights, map, "{}", "The scene's lights, each under a name of your choice."),
     .family = &kr_light_family},
    {KEY(frame, number, NULL,
         "The frame to render, for keyframes, for Alembic files and for the imported file. By "
         "default, each track and "
         "each file is at its own first frame.")},
    {KR_KEY(kr_scene_file, animation, map, "{}",
            "The scene's [keyframe tracks](animation.md#keyframes). Each is named by the path of "
            "the value that it animates, such as `camera.position`."),
     .family = &kr_track_family},
    {0}};

/* Turns on the layers (AOVs) that adaptive sampling and the denoiser read. */
static kr_status add_needed_layers(const kr_reader *reader, const cJSON *node, void *values) {
    (void)reader, (void)node;
    kr_description *scene = values;
    if (kr_is_set(scene->render.noise_target))
        scene->film.aovs |= 1U << KR_AOV_VARIANCE | 1U << KR_AOV_SAMPLES;
    if (scene->render.denoise)
        scene->film.aovs |= 1U << KR_AOV_ALBEDO | 1U << KR_AOV_NORMAL;
    return KR_OK;
}

const kr_table kr_scene_table = {.name = "scene",
                                 .help = "These keys go at the top level of a scene file.",
                                 .size = sizeof(kr_scene_file),
                                 .params = scene_rows,
                                 .check = add_needed_layers};

const kr_family *kr_family_of_section(const char *key) {
    const kr_param *param = kr_table_param_named(&kr_scene_table, key);
    return param && param->type == &kr_type_map && param->family != &kr_track_family ? param->family
                                                                                     : NULL;
}
