/* A glTF camera, which looks along its node's -Z with +Y up. */
#include "import/gltf/reader.h"
#include "scene/object.h"

#include <string.h>

/* The limits of a field of view, in degrees. */
#define MIN_FOV 1e-6
#define MAX_FOV 179

/* Finds the node that the user has named, by its own name or its camera's. The default is the
 * first. */
static kr_status choose_node(kr_gltf *g, const size_t *nodes, size_t count, size_t *chosen) {
    kr_suggestion suggestion = {.typed = g->request->camera};
    for (size_t i = 0; i < 2 * count; i++) {
        const cJSON *node = g->nodes.items[ *chosen = nodes[i % count]];
        const char *name =
            kr_gltf_text(i < count ? node : kr_gltf_follow(g, node, "camera", &g->cameras), "name");
        if (!suggestion.typed || strcmp(name, suggestion.typed) == 0)
            return KR_OK;
        if (name[0])
            kr_suggestion_offer(&suggestion, name);
    }
    char *end = NULL;
    const size_t number = strtoul(suggestion.typed, &end, 10);
    if (end == suggestion.typed || *end || number >= count)
        return kr_gltf_fail(g, NULL, "there is no camera \"%s\" among the scene's %zu%s",
                            suggestion.typed, count,
                            suggestion.offered[0] ? kr_suggestion_advice(&suggestion) : "");
    *chosen = nodes[number];
    return KR_OK;
}

/* The target is level with the middle of the objects, so that a turntable circles them. */
static void put_placement(kr_gltf *g, const kr_transform *world, cJSON *keys) {
    const kr_dvec3 forward = kr_dscale(kr_dnormalize(world->z), -1);
    const double distance =
        kr_ddot(kr_dsub(kr_box_center(&g->scene->bounds), world->origin), forward);
    kr_put_vector(g->json, keys, "position", world->origin);
    kr_put_vector(g->json, keys, "target",
                  kr_dstep(world->origin, forward,
                           distance > kr_box_radius(&g->scene->bounds) / 100 ? distance : 1));
    kr_put_vector(g->json, keys, "up", kr_level_up(world, (kr_dvec3){0, 1, 0}));
}

kr_status kr_gltf_add_camera(kr_gltf *g, const size_t *nodes, size_t count) {
    size_t node = 0;
    if (!count && !g->request->camera)
        return KR_OK;
    KR_TRY(choose_node(g, nodes, count, &node));
    const cJSON *camera = kr_gltf_follow(g, g->nodes.items[node], "camera", &g->cameras);
    const bool is_orthographic = strcmp(kr_gltf_text(camera, "type"), "orthographic") == 0;
    const cJSON *lens = kr_json_get(camera, is_orthographic ? "orthographic" : "perspective");
    const kr_transform *world = kr_gltf_world(g, node);
    const double height = 2 * fabs(kr_gltf_number(g, lens, "ymag", 0)),
                 fov = kr_gltf_number(g, lens, "yfov", 0);
    if (!kr_transform_is_usable(world) || !((is_orthographic ? height : fov) > 0))
        return kr_gltf_fail(g, camera, "the camera has no field of view, or is scaled to nothing");
    cJSON *keys = kr_put_section(g->json, g->json->root, "camera");
    kr_put_string(g->json, keys, "type", is_orthographic ? "orthographic" : "perspective");
    put_placement(g, world, keys);
    kr_put_number(g->json, keys, is_orthographic ? "height" : "fov",
                  is_orthographic ? height : fmin(fmax(fov * 180 / M_PI, MIN_FOV), MAX_FOV));
    const double clip[] = {kr_gltf_number(g, lens, "znear", 0),
                           kr_gltf_number(g, lens, "zfar", KR_LARGEST)};
    if (clip[0] >= 0 && clip[1] > clip[0])
        kr_put(g->json, keys, "clip", cJSON_CreateDoubleArray(clip, 2));
    const double aspect = is_orthographic ? 2 * fabs(kr_gltf_number(g, lens, "xmag", 0)) / height
                                          : kr_gltf_number(g, lens, "aspectRatio", 0);
    if (aspect > 0)
        kr_put_film_shape(g->json, aspect);
    return g->status;
}
