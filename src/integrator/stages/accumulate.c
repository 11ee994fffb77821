/* Dividing a sample's radiance among the AOVs that split it by light and by lobe. */
#include "bsdf/hair/dual.h"
#include "integrator/stages/stages.h"

/* How a Lambertian surface divides its light among the lobes. */
static const kr_bsdf_value ALL_DIFFUSE = {.total = {1, 1, 1}, .lobes[KR_DIFFUSE] = {1, 1, 1}};

/* Adds radiance to one layer of an AOV, if the film has that AOV. */
static void add_to_aov(const kr_layers *layers, kr_camera_sample *sample, kr_aov aov, int layer,
                       kr_rgb radiance) {
    if (layers->first[aov])
        sample->layers[layers->first[aov] + layer] += radiance;
}

/* Divides radiance among the lobes of the first hit, in proportion to their values. `is_single`
 * says that the light scattered only there. */
static void add_by_lobe(const kr_layers *layers, kr_camera_sample *sample, kr_rgb radiance,
                        const kr_bsdf_value *value, bool is_single) {
    const kr_bsdf_model *model = sample->first_material->model;
    kr_rgb total = kr_select4(value->total > 0, value->total, kr_splat(1));
    bool is_dual = sample->first_is_dual;
    for (int lobe = 0; is_dual ? lobe < KR_DUAL_LOBES : !!model->lobe_names[lobe]; lobe++) {
        kr_rgb part = radiance * (value->lobes[lobe] / total);
        int role = kr_lobe_role(model, lobe);
        if (!model->is_fiber)
            add_to_aov(layers, sample, KR_AOV_SURFACE_LOBES, lobe, part);
        else
            add_to_aov(layers, sample, KR_AOV_HAIR_LOBES,
                       is_single && role <= KR_RESIDUAL ? role : KR_LAYER_HAIR_MULTIPLE, part);
        if (is_dual && lobe >= KR_DUAL_GLOBAL)
            add_to_aov(layers, sample, KR_AOV_DUAL_SCATTERING, lobe - KR_DUAL_GLOBAL, part);
    }
}

/* Adds radiance to the layer of its light. */
static void add_by_light(const kr_layers *layers, kr_camera_sample *sample, const kr_light *light,
                         kr_rgb radiance) {
    if (light && light->entry != KR_NOT_FOUND)
        add_to_aov(layers, sample, KR_AOV_LIGHTS, (int)light->entry, radiance);
    else if (layers->emissive_objects)
        sample->layers[layers->emissive_objects] += radiance;
}

void kr_add_multiple_scattering(const kr_path_pool *pool, const kr_path *path,
                                const kr_light *light, kr_rgb radiance) {
    path->sample->layers[0] += radiance;
    add_by_light(pool->tracer->layers, path->sample, light, radiance);
    add_to_aov(pool->tracer->layers, path->sample, KR_AOV_HAIR_LOBES, KR_LAYER_HAIR_MULTIPLE,
               radiance);
}

void kr_track_light(const kr_path_pool *pool, const kr_path *path, const kr_light *light,
                    kr_rgb radiance, const kr_bsdf_value *first_value, int scatterings) {
    const kr_layers *layers = pool->tracer->layers;
    kr_camera_sample *sample = path->sample;
    if (pool->observer)
        pool->observer->add_light(pool, path, light, radiance, scatterings);
    add_by_light(layers, sample, light, radiance);
    if (!pool->has_lobe_layers)
        return;
    if (!sample->first_material) {
        add_to_aov(layers, sample, KR_AOV_HAIR_LOBES,
                   scatterings ? KR_LAYER_VOLUME : KR_LAYER_BACKGROUND, radiance);
        return;
    }
    bool is_fiber = sample->first_material->model->is_fiber;
    if (scatterings > 0)
        add_by_lobe(layers, sample, radiance, first_value ? first_value : &ALL_DIFFUSE,
                    scatterings == 1);
    else if (is_fiber) /* emission from a fibre is a real-time shader's ambient light */
        add_to_aov(layers, sample, KR_AOV_HAIR_LOBES, KR_LAYER_HAIR_MULTIPLE, radiance);
    else
        add_to_aov(layers, sample, KR_AOV_SURFACE_LOBES, KR_LAYER_EMISSION, radiance);
    if (!is_fiber)
        add_to_aov(layers, sample, KR_AOV_HAIR_LOBES, KR_LAYER_SURFACE, radiance);
}

void kr_record_first_sample(kr_path *path, const kr_bsdf_value *value) {
    path->extras->first_sample = value ? *value : ALL_DIFFUSE;
}
