/* Accumulating a path's radiance into the sample's layers: the beauty image, and the AOVs that
 * divide it by light and by lobe. */
#include "integrator/path_state.h"

#include "bsdf/hair/dual.h"

static bool has_lobe_layers(const kr_path_state *path) {
    const int *first = path->tracer->layers->first;
    return first[KR_AOV_HAIR_LOBES] || first[KR_AOV_SURFACE_LOBES] || first[KR_AOV_DUAL_SCATTERING];
}

/* Adds radiance to one layer of an AOV, if the film has that AOV. */
static void add_to_aov(kr_path_state *path, kr_aov aov, int layer, kr_rgb radiance) {
    int first = path->tracer->layers->first[aov];
    if (first)
        path->layers[first + layer] += radiance;
}

/* Divides radiance among the lobes of the first hit, in proportion to their values. `is_single`
 * says that the light scattered only there. */
static void add_by_lobe(kr_path_state *path, kr_rgb radiance, const kr_bsdf_value *bsdf_value,
                        bool is_single) {
    const kr_material *material = path->first_material;
    kr_rgb total = kr_select4(bsdf_value->total > 0, bsdf_value->total, kr_splat(1));
    bool is_dual = path->first_is_dual;
    for (int lobe = 0; is_dual ? lobe < KR_DUAL_LOBES : !!material->model->lobe_names[lobe];
         lobe++) {
        kr_rgb part = radiance * (bsdf_value->lobes[lobe] / total);
        int role = material->model->lobe_roles ? material->model->lobe_roles[lobe] : lobe;
        if (!material->model->is_fiber)
            add_to_aov(path, KR_AOV_SURFACE_LOBES, lobe, part);
        else
            add_to_aov(path, KR_AOV_HAIR_LOBES,
                       is_single && role <= KR_RESIDUAL ? role : KR_LAYER_HAIR_MULTIPLE, part);
        if (is_dual && lobe >= KR_DUAL_GLOBAL)
            add_to_aov(path, KR_AOV_DUAL_SCATTERING, lobe - KR_DUAL_GLOBAL, part);
    }
}

/* Adds radiance to the beauty image, and to the layer of its light. */
static void add_by_light(kr_path_state *path, const kr_light *light, kr_rgb radiance) {
    const kr_layers *layers = path->tracer->layers;
    path->layers[0] += radiance;
    if (light && light->entry != KR_NOT_FOUND)
        add_to_aov(path, KR_AOV_LIGHTS, (int)light->entry, radiance);
    else if (layers->emissive_objects)
        path->layers[layers->emissive_objects] += radiance;
}

/* Adds radiance that has scattered `scatterings` times to every layer where it belongs.
 * `bsdf_value` is the BSDF by which it left the first hit toward the camera. */
static void add_to_layers(kr_path_state *path, const kr_light *light, kr_rgb radiance,
                          const kr_bsdf_value *bsdf_value, int64_t scatterings) {
    add_by_light(path, light, radiance);
    if (path->training)
        kr_path_record_light(path, light, radiance, scatterings);
    if (!has_lobe_layers(path))
        return;
    if (!path->first_material) {
        add_to_aov(path, KR_AOV_HAIR_LOBES, scatterings ? KR_LAYER_VOLUME : KR_LAYER_BACKGROUND,
                   radiance);
        return;
    }
    bool is_fiber = path->first_material->model->is_fiber;
    if (scatterings > 0)
        add_by_lobe(path, radiance, bsdf_value, scatterings == 1);
    else if (is_fiber) /* emission from a fibre is a real-time shader's ambient light */
        add_to_aov(path, KR_AOV_HAIR_LOBES, KR_LAYER_HAIR_MULTIPLE, radiance);
    else
        add_to_aov(path, KR_AOV_SURFACE_LOBES, KR_LAYER_EMISSION, radiance);
    if (!is_fiber)
        add_to_aov(path, KR_AOV_HAIR_LOBES, KR_LAYER_SURFACE, radiance);
}

void kr_path_add_direct_light(kr_path_state *path, const kr_light *light, kr_rgb radiance,
                              const kr_bsdf_value *bsdf_value) {
    add_to_layers(path, light, radiance, path->depth ? &path->first_sample : bsdf_value,
                  path->depth + 1);
}

void kr_path_add_emission(kr_path_state *path, const kr_light *light, kr_rgb radiance) {
    add_to_layers(path, light, radiance, &path->first_sample, path->depth);
}

void kr_path_add_multiple_scattering(kr_path_state *path, const kr_light *light, kr_rgb radiance) {
    add_by_light(path, light, radiance);
    add_to_aov(path, KR_AOV_HAIR_LOBES, KR_LAYER_HAIR_MULTIPLE, radiance);
}

void kr_path_record_first_sample(kr_path_state *path, const kr_bsdf_value *value) {
    if (has_lobe_layers(path))
        path->first_sample = *value;
}
