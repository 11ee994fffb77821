/* KHR_lights_punctual. Its lights shine along their node's -Z, in candela or in lux. */
#include "import/gltf/reader.h"
#include "scene/object.h"

#include <string.h>

/* The narrowest cone that a spot light may have, in degrees. */
#define MIN_SPOT_ANGLE 0.1

/* The cone's angles are from its axis, in radians. Blender's exporter takes its blend for a share
 * of the angle, though its renderers take it for a share of the range of cosines. */
static void put_cone(kr_gltf *g, const cJSON *spot, cJSON *keys) {
    const double outer = fmin(kr_gltf_number(g, spot, "outerConeAngle", M_PI / 4), M_PI),
                 inner = kr_gltf_number(g, spot, "innerConeAngle", 0);
    double blend = outer > 0 ? fmin(fmax(1 - inner / outer, 0), 1) : 0;
    if (!g->scene->is_blender_gltf)
        kr_put_string(g->json, keys, "falloff", "quadratic");
    else if (blend > 0)
        blend = fmax(1 - acos(fmin(cos(outer) + (1 - cos(outer)) * blend, 1)) / outer, 0);
    kr_put_number(g->json, keys, "angle", fmax(2 * outer * 180 / M_PI, MIN_SPOT_ANGLE));
    kr_put_number(g->json, keys, "blend", blend);
}

kr_status kr_gltf_add_light(kr_gltf *g, const cJSON *light, size_t node) {
    const kr_transform *world = kr_gltf_world(g, node);
    const char *type = kr_gltf_text(light, "type"),
               *name = kr_gltf_text(g->nodes.items[node], "name");
    const bool is_distant = strcmp(type, "directional") == 0, is_spot = strcmp(type, "spot") == 0;
    if (!is_distant && !is_spot && strcmp(type, "point") != 0)
        return kr_imported_omit(g->scene, "left out the lights of unknown types", type);
    if (!kr_transform_is_usable(world))
        return g->status;
    cJSON *keys = kr_gltf_add_entry(g, KR_GLTF_LIGHTS, name[0] ? name : kr_gltf_text(light, "name"),
                                    node, is_distant ? "distant" : type);
    KR_TRY(g->status);
    double color[3] = {1, 1, 1};
    kr_gltf_numbers(g, light, "color", 3, color);
    kr_put_vector(g->json, keys, "color",
                  (kr_dvec3){fmax(color[0], 0), fmax(color[1], 0), fmax(color[2], 0)});
    kr_put_number(g->json, keys, is_distant ? "irradiance" : "intensity",
                  fmax(kr_gltf_number(g, light, "intensity", 1), 0));
    kr_put_vector(g->json, keys, is_distant ? "to_light" : "position",
                  is_distant ? kr_dnormalize(world->z) : world->origin);
    if (is_spot) {
        kr_put_vector(g->json, keys, "target",
                      kr_dstep(world->origin, kr_dnormalize(world->z), -1));
        put_cone(g, kr_json_get(light, "spot"), keys);
    }
    if (!is_distant && kr_gltf_number(g, light, "range", 0) > 0)
        KR_TRY(kr_imported_omit(g->scene,
                                "left out the range of these lights, which fall off with the "
                                "square of the distance alone",
                                keys->string));
    return g->status;
}
