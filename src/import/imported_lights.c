#include "import/imported_lights.h"

/* The exposure is left alone unless a white surface would be this many times as bright as white. */
#define MAX_OVEREXPOSURE 16

/* The luminous efficacy of light at 555 nm. */
enum { LUMENS_PER_WATT = 683 };

/* The keys that give a light's brightness. */
static const char *const QUANTITIES[] = {"irradiance", "intensity", "radiance"};

/* The item of a list at `index`, or a number itself, or else `fallback`. */
static double number_in(const cJSON *node, int index, double fallback) {
    node = cJSON_IsArray(node) ? cJSON_GetArrayItem(node, index) : node;
    return cJSON_IsNumber(node) ? node->valuedouble : fallback;
}

static double mean_of(const cJSON *node) {
    return (number_in(node, 0, 1) + number_in(node, 1, 1) + number_in(node, 2, 1)) / 3;
}

/* The area that a light shows along its axis. */
static double projected_area(const cJSON *light) {
    const cJSON *size = kr_json_get(light, "size"), *radius = kr_json_get(light, "radius");
    return size ? number_in(size, 0, 0) * number_in(size, 1, 0)
                : M_PI * number_in(radius, 0, 0) * number_in(radius, 1, 0);
}

/* Roughly the illuminance at the objects' centre, in lux. A lamp among them counts as being half
 * their radius away, since it lights little of them from nearer. */
static double illuminance_from(const cJSON *light, const kr_box *bounds, double meters_per_unit) {
    const cJSON *position = kr_json_get(light, "position"),
                *radiance = kr_json_get(light, "radiance");
    const double color = mean_of(kr_json_get(light, "color"));
    if (!position)
        return color *
               (radiance ? M_PI * mean_of(radiance) : mean_of(kr_json_get(light, "irradiance")));
    const kr_dvec3 at = {number_in(position, 0, 0), number_in(position, 1, 0),
                         number_in(position, 2, 0)};
    const double distance =
        fmax(kr_dlength(kr_dsub(at, kr_box_center(bounds))), kr_box_radius(bounds) / 2);
    if (radiance)
        return color * mean_of(radiance) *
               fmin(projected_area(light) / (distance * distance), M_PI);
    return color * mean_of(kr_json_get(light, "intensity")) / pow(distance * meters_per_unit, 2);
}

/* A texture's brightness is in the light's colour. */
static void scale_light(cJSON *light, double scale) {
    cJSON *value = kr_json_get(light, "color");
    for (size_t i = 0; i < KR_COUNT(QUANTITIES); i++)
        if (cJSON_IsNumber(kr_json_get(light, QUANTITIES[i])))
            value = kr_json_get(light, QUANTITIES[i]);
    if (cJSON_IsNumber(value))
        value->valuedouble *= scale;
    for (cJSON *item = value ? value->child : NULL; item; item = item->next)
        item->valuedouble *= scale;
}

/* Roughly the radiance of a white surface among the objects. No surface faces every light, so those
 * after the brightest count by half. */
static double white_radiance(const kr_imported_scene *scene) {
    const cJSON *root = scene->json.root, *light = NULL;
    double brightest = 0, total = 0;
    cJSON_ArrayForEach (light, kr_json_get(root, "lights")) {
        const double lux = illuminance_from(light, &scene->bounds,
                                            number_in(kr_json_get(root, "meters_per_unit"), 0, 1));
        brightest = fmax(brightest, lux);
        total += lux;
    }
    return (brightest + total) / 2 / M_PI;
}

/* Blender's glTF exporter multiplies its lamps, but not its emissive materials, by 683, unless it
 * is told not to. The file does not say which it did. A Blender scene is lit so that white is near
 * 1, so the reading that is nearer to that is taken. */
static kr_status choose_scale(kr_imported_scene *scene, double *scale) {
    const bool is_scaled = scene->is_blender_gltf && white_radiance(scene) > sqrt(LUMENS_PER_WATT);
    *scale = is_scaled ? 1.0 / LUMENS_PER_WATT : 1;
    return is_scaled ? kr_imported_warn(scene,
                                        "divided its lights by %d, which undoes Blender's "
                                        "exporter; to keep them, set import.light_scale to 1",
                                        LUMENS_PER_WATT)
                     : KR_OK;
}

kr_status kr_imported_adjust_lights(kr_imported_scene *scene, double scale) {
    cJSON *root = scene->json.root, *light = NULL;
    if (!kr_is_set(scale))
        KR_TRY(choose_scale(scene, &scale));
    cJSON_ArrayForEach (light, kr_json_get(root, "lights"))
        scale_light(light, scale);
    const double white = white_radiance(scene);
    scene->is_metered = white > MAX_OVEREXPOSURE && white < KR_LARGEST &&
                        !kr_json_get(kr_json_get(root, "film"), "exposure");
    if (scene->is_metered)
        kr_put_number(&scene->json, kr_put_section(&scene->json, root, "film"), "exposure",
                      -round(log2(white)));
    return KR_OK;
}
