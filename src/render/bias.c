#include "render/bias.h"

/* Whether light samples are averaged across a strand's width. */
static bool is_averaged(const kr_instance *strands) {
    return strands->materials->averaged;
}

/* Whether round strands were asked for, and flat ones are traced. */
static bool is_flattened(const kr_instance *strands) {
    return strands->shape->segments.is_forced_flat;
}

/* Whether any instance of strands passes a test. */
static bool any_strands(const kr_world *world, bool (*test)(const kr_instance *strands)) {
    for (size_t i = 0; i < world->instances.count; i++) {
        const kr_instance *instance = &world->instances.items[i];
        if (instance->shape->kind == KR_SHAPE_STRANDS && test(instance))
            return true;
    }
    return false;
}

const char *kr_bias_list(const kr_prepared_scene *prepared, kr_arena *arena) {
    const kr_render_params *render = &prepared->description.render;
    const kr_world *world = &prepared->world;
    bool is_dual = render->integrator == KR_INTEGRATOR_DUAL_SCATTERING;
    const struct {
        const char *name;
        bool applies;
    } biases[] = {{"dual_scattering", is_dual},
                  {"voxel_grid", is_dual && render->dual_scattering.method == KR_DUAL_GRID},
                  {"direct", render->integrator == KR_INTEGRATOR_DIRECT},
                  {"realtime", render->integrator == KR_INTEGRATOR_REALTIME},
                  {"no_shadows", !render->shadows},
                  {"max_bounces", render->max_bounces >= 0},
                  {"realtime_shader", world->traits & KR_IS_SHADER},
                  {"adaptive", kr_is_set(render->noise_target)},
                  {"far_field_lighting", any_strands(world, is_averaged)},
                  {"dual_scattering_material", world->traits & KR_ADDS_MULTIPLE_SCATTERING},
                  {"unnormalized_hair", world->traits & KR_IS_UNNORMALIZED},
                  {"lobe_weights", world->traits & KR_SCALES_LOBES},
                  {"no_energy_compensation", world->traits & KR_IS_UNCOMPENSATED},
                  {"flattened_strands", any_strands(world, is_flattened)},
                  {"single_strategy", render->strategy != KR_STRATEGY_MIS}};
    const char *list = "";
    for (size_t i = 0; i < KR_COUNT(biases) && list; i++)
        if (biases[i].applies)
            list = kr_arena_format(arena, "%s%s%s", list, list[0] ? "," : "", biases[i].name);
    return list && !list[0] ? "none" : list;
}
