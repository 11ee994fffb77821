/* Next-event estimation (NEE), or direct lighting: selecting a light with the light sampler
 * (light/light_sampler.h), sampling a point on it, and tracing a shadow ray. */
#include "integrator/manifold/manifold_nee.h"
#include "integrator/mis.h"
#include "integrator/spawn.h"
#include "integrator/stages/stages.h"

/* A shadow ray from a strand plays Russian roulette if the throughput times the BSDF, per
 * steradian, is below this. Hair's lobes are narrow, so most light samples carry too little to
 * justify a ray. */
#define SHADOW_ROULETTE_IN_HAIR 0.05F

/* The threshold of Russian roulette for a shadow ray from a surface or a medium. */
#define SHADOW_ROULETTE_ELSEWHERE 0.01F

/* Returns each light sample's MIS weight against BSDF sampling. With `shadows` off, a BSDF sample's
 * ray hits nothing, so it finds only the infinite lights. */
KR_INLINE kr_vfloat mis_weight(const kr_tracer *tracer, const kr_light_samples *light,
                               kr_vfloat bsdf_pdf) {
    kr_mask competes = kr_uses_mis(tracer) ? ~light->is_delta : 0;
    if (!tracer->settings->shadows)
        competes &= ~kr_vless(light->t_max, kr_vsplat(INFINITY));
    return kr_vselect(competes, KR_POWER_HEURISTIC(light->pdf, bsdf_pdf), kr_vsplat(1));
}

/* Returns the probability that each shadow ray survives Russian roulette. The first vertex always
 * gets its ray: in dark hair, it makes most of the image. */
KR_INLINE kr_vfloat shadow_survival(const kr_path_pool *pool, const kr_vertices *vertices,
                                    kr_vrgb weight) {
    if (pool->tracer->settings->plain ||
        (pool->transmittance->has_own_roulette && !vertices->is_in_medium))
        return kr_vsplat(1);
    kr_vfloat threshold = kr_vselect(vertices->is_on_strand, kr_vsplat(SHADOW_ROULETTE_IN_HAIR),
                                     kr_vsplat(SHADOW_ROULETTE_ELSEWHERE));
    return kr_vselect(kr_vpath_is_first(&vertices->state), kr_vsplat(1),
                      kr_vmax3(weight) * vertices->state.split_factor / threshold);
}

/* Finds the media on the side of each vertex that its shadow ray leaves by, and multiplies `weight`
 * by their transmittance. */
static void enter_media(const kr_path_pool *pool, const kr_vertices *vertices,
                        const kr_light_samples *light, kr_mask is_on_far_side,
                        kr_shadow_rays *shadows, kr_vrgb *weight) {
    KR_FOR_LANES (lane, shadows->active)
        shadows->stacks[lane] = kr_has_lane(is_on_far_side, lane)
                                    ? &vertices->lanes[lane].far_side
                                    : &vertices->packet.paths[lane]->extras->medium_stack;
    KR_FOR_LANES (lane, pool->has_media ? shadows->active : 0) {
        const kr_line line = {vertices->origins[lane], kr_vlane(&light->direction, lane)};
        kr_vset_lane(weight, lane,
                     kr_vlane(weight, lane) * kr_shadow_medium_transmittance(
                                                  pool->tracer, shadows->stacks[lane],
                                                  light->lights[lane], line, light->t_max[lane]));
    }
}

/* Spawns the active shadow rays and traces them. Returns the lanes whose light arrives. */
static kr_mask trace_shadow_rays(kr_path_pool *pool, const kr_vertices *vertices,
                                 const kr_light_samples *light, kr_shadow_rays *shadows) {
    kr_vec3 directions[KR_LANES];
    kr_vstore(directions, kr_vxyzw(light->direction, kr_vsplat(0)));
    KR_FOR_LANES (lane, shadows->active)
        kr_vertex_spawn_ray(pool, vertices, lane, directions[lane], light->t_max[lane],
                            &shadows->rays[lane]);
    shadows->lights = light->lights;
    shadows->transmittance = kr_vsplat3(kr_splat(1));
    return pool->transmittance->trace(pool, vertices, shadows);
}

void kr_add_light_samples(kr_path_pool *pool, kr_vertices *vertices,
                          const kr_light_sampling *sampling, kr_mask lanes,
                          const kr_light_samples *light, const kr_vfloat *u) {
    /* Evaluate the BSDF toward the light, the transmittance of the medium, and the MIS weight. */
    kr_bsdf_values bsdf;
    bsdf.is_on_far_side = 0;
    vertices->evaluate(pool, vertices, lanes, light, &bsdf);
    kr_vrgb weight = kr_vmul(vertices->state.throughput, bsdf.total);
    kr_shadow_rays shadows;
    shadows.active = lanes & kr_vpositive(kr_vmax3(weight));
    shadows.mis_weight = mis_weight(pool->tracer, light, bsdf.pdf);
    shadows.bsdf_pdf = bsdf.pdf;
    shadows.u = *u;
    enter_media(pool, vertices, light, bsdf.is_on_far_side, &shadows, &weight);

    /* Play Russian roulette, so that dim samples seldom cost a shadow ray. */
    const kr_vrgb weighted = kr_vscale(weight, shadows.mis_weight);
    kr_shadow_roulette roulette = {weighted, shadow_survival(pool, vertices, weighted), light,
                                   shadows.active};
    if (sampling->set_survival)
        sampling->set_survival(pool, vertices, &roulette);
    roulette.survival = kr_vmin(roulette.survival, kr_vsplat(1));
    shadows.active &= kr_vless(*u, roulette.survival);
    if (sampling->resample)
        shadows.active &= ~sampling->resample(pool, vertices, &roulette, shadows.active, u);

    /* Trace the shadow rays, and add the light that arrives. */
    kr_mask arrived = shadows.active ? trace_shadow_rays(pool, vertices, light, &shadows) : 0;
    if (sampling->observe)
        sampling->observe(pool, vertices, &roulette, shadows.active, arrived);
    if (!arrived)
        return;
    const kr_vrgb arriving = kr_vmul(light->radiance, shadows.transmittance);
    const kr_vfloat factor = shadows.mis_weight / (light->pdf * roulette.survival);
    kr_rgb radiance[KR_LANES];
    kr_vstore(radiance, kr_vxyzw(kr_vscale(kr_vmul(weight, arriving), factor), kr_vsplat(0)));
    KR_FOR_LANES (lane, arrived)
        kr_add_direct_light(pool, vertices->packet.paths[lane], light->lights[lane], radiance[lane],
                            kr_has_lane(vertices->has_bsdf, lane) ? &bsdf.by_lobe[lane] : NULL);
}

/* Adds the direct lighting from one group of lights. */
static void sample_group(kr_path_pool *pool, kr_vertices *vertices,
                         const kr_light_sampling *sampling, int group, kr_mask lanes) {
    const kr_tracer *tracer = pool->tracer;
    const kr_light_group *lights = &tracer->lights->groups[group];
    bool varies = lights->lights.count > 1 || group == KR_GROUP_ENVIRONMENT ||
                  kr_light_is_area(lights->lights.items[0]);
    const kr_vint counts = vertices->light_samples = varies ? sampling->counts : kr_vsplat_int(1);
    vertices->light_group = group;
    for (int i = 0; (lanes &= kr_vnegative_int(i - counts)); i++) {
        const kr_vsampler sampler = kr_vsampler_split(vertices->state.sampler, counts, i);
        const kr_vfloat4 u = vertices->light_u =
            kr_vsampler_get_4d(tracer->sobol_pairs, &sampler, group);
        kr_light_samples light;
        kr_mask lit = kr_light_sampler_sample_packet(tracer->lights, group, lanes,
                                                     &vertices->context, &u, &light);
        lit &= light.is_delta | ~sampling->only_delta_lights;
        light.radiance = kr_vscale(light.radiance, 1 / kr_vto_float(counts));
        if (lit)
            kr_add_light_samples(pool, vertices, sampling, lit, &light, &u.w);
    }
}

void kr_sample_direct_lighting(kr_path_pool *pool, kr_vertices *vertices,
                               const kr_light_sampling *sampling) {
    kr_mask lanes = vertices->packet.active & ~sampling->has_own_sampling;
    for (int group = 0; group < KR_LIGHT_GROUPS; group++) {
        if (pool->tracer->lights->groups[group].lights.count == 0)
            continue;
        sample_group(pool, vertices, sampling, group,
                     group == KR_GROUP_LOCAL ? lanes : lanes & ~sampling->only_delta_lights);

        /* Behind glass, manifold next-event estimation finds the light that is refracted. */
        KR_FOR_LANES (lane, pool->tracer->casters ? lanes & vertices->has_bsdf : 0)
            kr_mnee_light_hit(pool, vertices, lane, group);
    }
}
