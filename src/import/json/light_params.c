/* The keys of each kind of light. */
#include "import/json/tables.h"

#define KEY(...) KR_KEY(kr_light_params, __VA_ARGS__)

/* The row of the key "visible", which several types of light share. */
#define VISIBLE                                                                                    \
    {                                                                                              \
        KEY(visible, boolean, "true",                                                              \
            "Set this to false to hide the light from the camera. It still lights the scene and "  \
            "appears in reflections, and it does not block other lights.")                         \
    }

/* The row of the key "target", for lights that are aimed. */
#define TARGET                                                                                     \
    { KEY(target, vector, "[0, 0, 0]", "The point that the light is aimed at.") }

static const kr_param common_rows[] = {
    {KEY(color, color, "1", "The colour of the light, which multiplies its brightness."),
     .range = KR_NOT_NEGATIVE},
    {0}};

static const kr_table common_table = {.params = common_rows};

static const kr_param local_light_rows[] = {
    {KEY(position, vector, "[0, 0, 0]", "The position of the light's centre.")},
    {KEY(intensity, color, NULL,
         "The light's luminous intensity, in the direction that it faces. A point or spot light "
         "has an intensity of 1 by default."),
     .range = KR_NOT_NEGATIVE, .unit = "candela"},
    {KEY(power, color, NULL,
         "The total luminous flux that the light emits. It is an alternative to `intensity`."),
     .range = KR_NOT_NEGATIVE, .unit = "lumens"},
    {0}};

/* Allows at most one of the three ways to give a light's brightness. */
static kr_status check_brightness_keys(const kr_reader *reader, const cJSON *node, void *values) {
    (void)values;
    KR_TRY(kr_reader_exclude(reader, node, "radiance", "intensity"));
    KR_TRY(kr_reader_exclude(reader, node, "radiance", "power"));
    return kr_reader_exclude(reader, node, "intensity", "power");
}

static const kr_table local_light_table = {
    .params = local_light_rows, .base = &common_table, .check = check_brightness_keys};

static const kr_param area_rows[] = {
    {KEY(radiance, color, NULL,
         "The luminance of the light's surface. Give only one of `radiance`, `intensity` and "
         "`power`. If you give none, the radiance is 1."),
     .range = KR_NOT_NEGATIVE, .unit = "nits"},
    VISIBLE,
    {0}};

static const kr_table area_table = {.params = area_rows, .base = &local_light_table};

static kr_status check_target(const kr_reader *reader, const cJSON *node, void *values) {
    const kr_light_params *params = values;
    if (kr_dlength(kr_dsub(params->target, params->position)) == 0)
        return kr_reader_fail(reader, node, "\"position\" and \"target\" are the same point");
    return KR_OK;
}

static const kr_param distant_rows[] = {
    {KEY(to_light, direction, "[0, 1, 0]",
         "The direction from the scene toward the light. In a Z-up scene, the default is +Z.")},
    {KEY(irradiance, color, "1",
         "The brightness of the light, as the illuminance on a surface that faces it."),
     .range = KR_NOT_NEGATIVE, .unit = "lux"},
    {KEY(angular_diameter, number, "0",
         "The angle that the light covers in the sky, which is 0.53 for the real sun. A larger "
         "angle gives softer shadows. An angle below 0.01 is treated as 0."),
     .range = {0, 180, false}, .unit = "degrees"},
    VISIBLE,
    {0}};

static const char *const FALLOFFS[] = {"smoothstep", "quadratic", NULL};

static const kr_param spot_rows[] = {
    TARGET,
    {KEY(angle, number, "45", "The full angle of the spot light's cone, from edge to edge."),
     .range = {0.1, 360, false}, .unit = "degrees"},
    {KEY(blend, number, "0.15",
         "The softness of the cone's edge, as the outer fraction of `angle` over which the light "
         "fades out."),
     .range = KR_UNIT_RANGE},
    {KEY(falloff, choice, "\"smoothstep\"",
         "The curve along which the light fades out, in the cosine of the angle. Blender and pbrt "
         "use `smoothstep`, and glTF uses `quadratic`."),
     .choices = FALLOFFS},
    {KEY(radius, number, "0",
         "The radius of the light, which softens its shadows. Above 0, the light is a sphere, each "
         "point of which shines into the cone. Unless `visible` is false, that sphere is also an "
         "opaque black object."),
     .range = KR_NOT_NEGATIVE, .unit = "units"},
    VISIBLE,
    {0}};

static const kr_param flat_rows[] = {
    TARGET,
    {KEY(up, direction, "[0, 1, 0]",
         "The direction along the light's height. If the light faces along +Y or -Y, it uses -Z "
         "instead. In a Z-up scene, the default is +Z, and a light that faces along Z uses +Y.")},
    {KEY(spread, number, "180",
         "The full angle into which each point of the light shines. Under 180, the beam narrows as "
         "it does behind the grid of a softbox. The `radiance` is then that along the axis."),
     .range = {0.1, 180, false}, .unit = "degrees"},
    {0}};

static const kr_table flat_table = {.params = flat_rows, .base = &area_table};

static const kr_param rect_rows[] = {
    {KEY(size, pair, "1", "The width and height of the light. One number makes a square."),
     .range = KR_POSITIVE, .unit = "units"},
    {0}};

static const kr_param disk_rows[] = {
    {.name = "radius",
     .offset = offsetof(kr_light_params, size),
     .type = &kr_type_pair,
     .default_json = "0.5",
     .help = "The radius of the light. A larger light gives softer shadows. A pair makes an "
             "ellipse, with those radii along its width and its height.",
     .range = KR_POSITIVE,
     .unit = "units"},
    {0}};

static const kr_param sphere_rows[] = {
    {KEY(radius, number, "0.5", "The radius of the light. A larger light gives softer shadows."),
     .range = KR_POSITIVE, .unit = "units"},
    {0}};

static const kr_param environment_rows[] = {
    {.name = "radiance",
     .offset = offsetof(kr_light_params, sky),
     .type = &kr_type_color_input,
     .default_json = "1",
     .help = "The environment's constant colour, or an HDRI as a latitude-longitude "
             "(equirectangular) texture. The image has +Y along its top edge, -Z in its centre, "
             "and +X three quarters of the way across. In a Z-up scene, it has +Z along the top "
             "and +Y in the centre. Negative pixels are treated as 0.",
     .range = KR_NOT_NEGATIVE,
     .unit = "nits"},
    {KEY(rotation, number, "0",
         "The rotation of the environment map about the up axis, in the same direction as an "
         "object's `rotate_y` (or `rotate_z` in a Z-up scene)."),
     .unit = "degrees"},
    {KEY(mirror, boolean, "false",
         "Set this to true to mirror the environment map, as for a left-handed engine. It swaps +X "
         "and -X before `rotation` is applied.")},
    VISIBLE,
    {0}};

/* Refuses the texture keys that have no meaning for a latitude-longitude map. */
static kr_status check_environment(const kr_reader *reader, const cJSON *node, void *values) {
    (void)values;
    const cJSON *map = kr_json_get(node, "radiance");
    for (const cJSON *key = cJSON_IsObject(map) ? map->child : NULL; key; key = key->next)
        if (key == kr_json_get(map, "uv_scale") || key == kr_json_get(map, "uv_offset") ||
            key == kr_json_get(map, "wrap"))
            return kr_reader_fail(reader, key,
                                  "does not apply to an environment; use \"rotation\"");
    return KR_OK;
}

/* The table of one type of light. */
#define LIGHT(type_name, params, base_table, check_function, text)                                 \
    {                                                                                              \
        (type_name), NULL, (text), sizeof(kr_light_params), (params), &(base_table),               \
            (check_function)                                                                       \
    }

static const kr_table *light_at(size_t index) {
    static const kr_table tables[] = {
        [KR_LIGHT_DISTANT] =
            LIGHT("distant", distant_rows, common_table, NULL,
                  "A directional light that is infinitely far away, like the sun."),
        [KR_LIGHT_POINT] = LIGHT("point", NULL, local_light_table, NULL,
                                 "A point light, which shines equally in all directions."),
        [KR_LIGHT_SPOT] = LIGHT("spot", spot_rows, local_light_table, check_target,
                                "A spot light, which shines in a cone from a point or a sphere."),
        [KR_LIGHT_RECT] =
            LIGHT("rect", rect_rows, flat_table, check_target,
                  "A rectangular area light that shines from its front side. Unless `visible` is "
                  "false, it is also an opaque black object that casts shadows."),
        [KR_LIGHT_DISK] =
            LIGHT("disk", disk_rows, flat_table, check_target,
                  "A circular area light that shines from its front side. Unless `visible` is "
                  "false, it is also an opaque black object that casts shadows."),
        [KR_LIGHT_SPHERE] = LIGHT("sphere", sphere_rows, area_table, NULL,
                                  "A spherical area light that shines outward. Unless `visible` is "
                                  "false, it is also an opaque black object that casts shadows."),
        [KR_LIGHT_ENVIRONMENT] =
            LIGHT("environment", environment_rows, common_table, check_environment,
                  "An environment (dome) light, which surrounds the scene at an infinite distance "
                  "with a constant colour or an HDRI.")};
    return index < KR_COUNT(tables) ? &tables[index] : NULL;
}

const kr_family kr_light_family = {"light", light_at, .first_is_default = false};
