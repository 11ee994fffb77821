/* Taking one material out of a scene. */
#include "api/handles.h"
#include "import/json/named_material.h"
#include "lab/bake.h"

#include <stdlib.h>

bool kr_scene_is_whole(const kr_scene *scene) {
    return scene && !kr_scene_is_material(scene) &&
           (kr_json_get(scene->document.root, "materials") ||
            kr_json_get(scene->document.root, "objects") ||
            kr_json_get(scene->document.root, "import"));
}

static bool is_any(const kr_bsdf_model *model) {
    (void)model;
    return true;
}

static bool is_fiber(const kr_bsdf_model *model) {
    return model->is_fiber;
}

kr_status kr_scene_get_material(const kr_scene *scene, const char *name, kr_material_use use,
                                kr_scene **material, kr_error *error) {
    KR_REQUIRE_RESULT(material, scene);
    *material = malloc(sizeof **material);
    if (!*material)
        return kr_fail_memory(error);
    kr_model_test is_suitable = use == KR_MATERIAL_FIBER      ? is_fiber
                                : use == KR_MATERIAL_BAKEABLE ? kr_can_bake
                                                              : is_any;
    kr_status status = kr_named_material_extract(&scene->document, name, is_suitable,
                                                 &(*material)->document, error);
    if (status != KR_OK) {
        kr_scene_free(*material);
        *material = NULL;
    }
    return status;
}
