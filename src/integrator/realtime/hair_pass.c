/* Building what the hair pass needs before the first sample. */
#include "integrator/realtime/hair_pass.h"

#include "integrator/realtime/light_map.h"
#include "integrator/realtime/occluders.h"
#include "integrator/realtime/voxel_grid.h"

/* Adds an instance's cards to the pass's bounds. */
static void add_cards(kr_hair_pass *pass, const kr_instance *instance) {
    for (size_t i = 0; i < instance->shape->mesh.triangle_count; i++) {
        if (!kr_instance_is_card(instance, i))
            continue;
        pass->has_cards = true;
        for (int corner = 0; corner < 3; corner++)
            kr_box_add(&pass->bounds, kr_widen(kr_card_corner(instance, i, corner)));
    }
}

static void find_bounds(kr_hair_pass *pass) {
    pass->bounds = KR_EMPTY_BOX;
    for (size_t i = 0; i < pass->world->instances.count; i++) {
        const kr_instance *instance = &pass->world->instances.items[i];
        if (kr_may_have_cards(instance))
            add_cards(pass, instance);
        if (!kr_hair_is_fibers(instance->hair) || instance->shape->segments.count == 0)
            continue;
        const kr_box *own = &instance->shape->segments.bounds;
        kr_box bounds = instance->is_instanced ? kr_box_transform(own, &instance->transform) : *own;
        kr_box_merge(&pass->bounds, &bounds);
    }
}

static kr_status list_lights(kr_hair_pass *pass, const kr_description *description,
                             const kr_tracer *tracer, kr_arena *arena, kr_error *error) {
    pass->light_count = description->lights.count;
    KR_TRY(KR_ALLOC(arena, pass->lights, pass->light_count, error));
    for (size_t i = 0; i < pass->light_count; i++) {
        const kr_light *light = tracer->lights->by_entry[i];
        if (!light || light->power == 0)
            continue;
        pass->lights[i].light = light;
        if (description->lights.items[i].kind == KR_LIGHT_ENVIRONMENT)
            KR_TRY(kr_sky_build(light, tracer->sobol, (int)pass->settings.sky.directions, arena,
                                &pass->lights[i].sky, error));
    }
    return KR_OK;
}

/* Half of `pixels` pixels' height, as a function of position. */
static kr_min_radius min_radius_of(const kr_camera *camera, double pixels) {
    const double radius = pixels * camera->pixel_size[1] / 2;
    if (camera->is_orthographic)
        return (kr_min_radius){.at_origin = (float)radius};
    const kr_dvec3 gradient = kr_dscale(kr_dnormalize(camera->frame.z), radius);
    return (kr_min_radius){kr_narrow(gradient), (float)-kr_ddot(gradient, camera->frame.origin)};
}

kr_status kr_hair_pass_build(const kr_description *description, const kr_tracer *tracer,
                             const kr_accel_context *context, const kr_hair_pass **result,
                             kr_error *error) {
    kr_hair_pass *pass = NULL;
    KR_TRY(KR_ALLOC(context->arena, pass, 1, error));
    *result = pass;
    *pass = (kr_hair_pass){.settings = description->render.realtime,
                           .world = tracer->world,
                           .accel = tracer->accel,
                           .shades_all_fragments = description->film.filter == KR_FILTER_CENTER};
    kr_realtime_params *settings = &pass->settings;
    find_bounds(pass);
    KR_TRY(list_lights(pass, description, tracer, context->arena, error));
    if (kr_box_is_empty(&pass->bounds)) {
        settings->shadows.type = KR_SHADOWS_EXACT;
        return KR_OK;
    }
    pass->draws_cards =
        pass->has_cards && (settings->cards.type != KR_CARDS_EXACT || settings->cards.mip_maps);
    if (settings->thin_strands.type != KR_THIN_STRANDS_EXACT && tracer->world->segment_count > 0)
        KR_TRY(kr_wide_strands_build(
            tracer->world, min_radius_of(tracer->camera, settings->thin_strands.min_width), context,
            &pass->wide_strands, error));
    if (settings->shadows.type == KR_SHADOWS_VOXELS)
        return kr_memory_for(kr_voxel_grid_build(pass, context->arena, &pass->voxels, error), error,
                             "the shadows' voxel grid");
    if (settings->shadows.type == KR_SHADOWS_EXACT || settings->shadows.type == KR_SHADOWS_NONE)
        return KR_OK;
    return kr_memory_for(kr_light_maps_build(pass, context, error), error, "the shadow maps");
}
