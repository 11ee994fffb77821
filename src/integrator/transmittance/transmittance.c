/* Choosing how shadow rays are traced, and the parts of their transmittance that all ways share. */
#include "integrator/transmittance/transmittance.h"

#include "integrator/realtime/hair_pass.h"

/* The `trace` of a render without shadows. */
static kr_mask let_all_arrive(kr_path_pool *pool, const kr_vertices *vertices,
                              kr_shadow_rays *shadows) {
    (void)pool, (void)vertices;
    return shadows->active;
}

const kr_transmittance *kr_transmittance_for(const kr_tracer *tracer) {
    static const kr_transmittance no_shadows = {.trace = let_all_arrive};
    const kr_render_params *settings = tracer->settings;
    if (tracer->hair_pass && tracer->hair_pass->settings.shadows.type != KR_SHADOWS_EXACT)
        return &kr_approximate_hair_shadows;
    if (settings->integrator == KR_INTEGRATOR_DUAL_SCATTERING)
        return &kr_shadows_through_hair;
    return settings->shadows ? &kr_exact_shadows : &no_shadows;
}

kr_rgb kr_shadow_surface_transmittance(const kr_tracer *tracer, kr_subset subset, kr_random *random,
                                       const kr_medium_stack *stack, const kr_ray *ray) {
    kr_shadow_ray shadow;
    kr_specular_vertex unused;
    kr_shadow_ray_start(&shadow, ray, stack);
    kr_shadow_end end =
        kr_shadow_ray_follow(tracer->accel, tracer->world, subset, random, &shadow, &unused);
    return end == KR_SHADOW_ARRIVES ? shadow.transmittance : kr_splat(0);
}

kr_rgb kr_shadow_medium_transmittance(const kr_tracer *tracer, const kr_medium_stack *stack,
                                      const kr_light *light, kr_line line, float t_max) {
    kr_medium_segment segment = kr_medium_segment_along(tracer->scene_media, stack, line, t_max);
    return kr_medium_segment_transmittance(&segment, t_max) /
           (light->is_local ? kr_square(kr_medium_stack_ior(stack)) : 1);
}
