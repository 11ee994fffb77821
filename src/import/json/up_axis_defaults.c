/* The tables' default directions assume that +Y is up. In a Z-up scene they are rotated to match.
 * Directions that the user gives are never rotated. */
#include "import/json/tables.h"

#include <strings.h>

/* Turns a direction unless the user gave it, under `key` of the object `node`. */
static void turn_default(const cJSON *node, const char *key, kr_dvec3 *direction) {
    const cJSON *given = kr_json_get(node, key);
    kr_transform rotation = kr_from_y_up(KR_UP_AXIS_Z);
    if (!given || kr_json_is_built_in(given))
        *direction = kr_transform_vector(&rotation, *direction);
}

static void turn_light(const cJSON *node, const kr_entry *light) {
    kr_light_params *params = light->values;
    params->up_axis = KR_UP_AXIS_Z;
    if (light->kind == KR_LIGHT_DISTANT)
        turn_default(node, "to_light", &params->to_light);
    if (light->kind == KR_LIGHT_RECT || light->kind == KR_LIGHT_DISK) {
        turn_default(node, "up", &params->up);
        kr_dvec3 forward = kr_dsub(params->target, params->position);
        params->up = kr_up_axis_facing(KR_UP_AXIS_Z, params->position, forward, params->up).y;
    }
}

/* Removes the rotation with which a preview scene guessed its file's up axis, since the user has
 * now stated the axis. */
static void drop_guessed_rotation(const cJSON *node, const kr_entry *object) {
    const cJSON *transform = kr_json_get(node, "transform");
    if (transform && kr_json_is_built_in(transform))
        ((kr_object_params *)object->values)->transform = KR_IDENTITY;
}

void kr_turn_defaults_to_up_axis(const cJSON *root, kr_description *description) {
    if (description->up_axis != KR_UP_AXIS_Z)
        return;
    kr_camera_params *camera = description->camera.values;
    turn_default(kr_json_get(root, "camera"), "up", &camera->up);
    turn_default(kr_json_get(root, "camera"), "from", &camera->from);
    const cJSON *node = NULL;
    const kr_entry *light = description->lights.items, *object = description->objects.items;
    cJSON_ArrayForEach (node, kr_json_get(root, "lights"))
        turn_light(node, light++);
    cJSON_ArrayForEach (node, kr_json_get(root, "objects"))
        drop_guessed_rotation(node, object++);
}

/* Takes a built-in [x, y, z] to [x, -z, y]. */
static void turn_numbers(const cJSON *list) {
    if (!list || !kr_json_is_built_in(list))
        return;
    cJSON *y = list->child->next, *z = y->next;
    const double old_y = y->valuedouble;
    y->valuedouble = -z->valuedouble;
    z->valuedouble = old_y;
}

void kr_turn_built_in_directions(cJSON *root) {
    const char *axis = cJSON_GetStringValue(kr_json_get(root, "up_axis"));
    cJSON *node = NULL;
    if (!axis || strcasecmp(axis, "z") != 0)
        return;
    turn_numbers(kr_json_get(kr_json_get(root, "camera"), "from"));
    cJSON_ArrayForEach (node, kr_json_get(root, "lights"))
        turn_numbers(kr_json_get(node, "to_light"));
    cJSON_ArrayForEach (node, kr_json_get(root, "objects")) {
        const cJSON *transform = kr_json_get(node, "transform");
        if (transform && kr_json_is_built_in(transform))
            cJSON_DeleteItemFromObjectCaseSensitive(node, "transform");
    }
}
