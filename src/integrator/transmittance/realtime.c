/* The light that reaches surfaces and media under the realtime integrator, when the hair's shadows
 * are approximate. Their rays pass through the hair, and are dimmed by the same shadows that the
 * hair casts on itself (realtime/shadows.h). */
#include "integrator/realtime/shadows.h"
#include "integrator/transmittance/transmittance.h"

static float through_hair(const kr_path_pool *pool, const kr_light *light, const kr_ray *ray) {
    const kr_hair_pass *pass = pool->tracer->hair_pass;
    const kr_strand_shadow shadow =
        kr_shadow_with_density(pass, light, kr_find_strand_shadow(pass, light, ray, false));
    return kr_strand_shadow_transmittance(&shadow);
}

static kr_mask trace(kr_path_pool *pool, const kr_vertices *vertices, kr_shadow_rays *shadows) {
    kr_mask arrived = 0;
    KR_FOR_LANES (lane, shadows->active) {
        kr_ray *ray = &shadows->rays[lane];
        ray->cards = KR_CARDS_SKIPPED;
        pool->counts.shadow_rays++;
        kr_rgb transmittance = kr_shadow_surface_transmittance(
            pool->tracer, KR_SUBSET_SURFACES, &vertices->packet.paths[lane]->random,
            shadows->stacks[lane], ray);
        if (kr_max3(transmittance) > 0)
            transmittance *= through_hair(pool, shadows->lights[lane], ray);
        kr_vset_lane(&shadows->transmittance, lane, transmittance);
        arrived |= kr_lane_if(kr_max3(transmittance) > 0, lane);
    }
    return arrived;
}

/* The ray stops a little short of what it has hit, which would otherwise block it. */
static float of_emission(const kr_path_pool *pool, const kr_path *path, const kr_light *light,
                         float distance) {
    kr_ray ray = path->ray;
    ray.t_max = distance * (1 - 1e-3F);
    return through_hair(pool, light, &ray);
}

const kr_transmittance kr_approximate_hair_shadows = {.trace = trace, .of_emission = of_emission};
