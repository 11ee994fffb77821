/* Next-event estimation (NEE), or direct lighting: selecting a light with the light sampler
 * (light/light_sampler.h), sampling a point on it, and tracing a shadow ray. mis.c weights the
 * result against BSDF sampling. */
#include "integrator/path_state.h"

/* A shadow ray from a strand plays Russian roulette if the throughput times the BSDF, per
 * steradian, is below this. Hair's lobes are narrow, so most light samples carry too little to
 * justify a ray. */
#define SHADOW_ROULETTE_IN_HAIR 0.05F

/* The threshold of Russian roulette for a shadow ray from a surface or a medium. */
#define SHADOW_ROULETTE_ELSEWHERE 0.01F

/* How many evaluations of a stochastic BSDF are averaged at the first hit. */
enum { FIRST_HIT_EVALUATIONS = 6 };

/* The light samples for each group, at the vertices that take more than one. */
enum {
    LIGHT_SAMPLES_AT_FIRST_HAIR_HIT = 4,
    LIGHT_SAMPLES_IN_HAIR = 2,
    LIGHT_SAMPLES_AT_SUBSURFACE_EXIT = 4,
    ENVIRONMENT_SAMPLES_AT_FIRST_HIT = 2
};

/* The steps of the low-discrepancy sequences R1 and R2, in one and two dimensions (Roberts 2018,
 * "The Unreasonable Effectiveness of Quasirandom Sequences"). */
#define R1_STEP 0.618034F
#define R2_STEP_X 0.7548777F
#define R2_STEP_Y 0.5698403F

kr_rgb kr_shadow_medium_transmittance(const kr_path_state *path, const kr_medium_stack *stack,
                                      const kr_light *light, const kr_ray *ray) {
    kr_medium_segment segment =
        kr_medium_segment_along(path->tracer->scene_media, stack, ray->line, ray->t_max);
    return kr_medium_segment_transmittance(&segment, ray->t_max) /
           (light->is_local ? kr_square(kr_medium_stack_ior(stack)) : 1);
}

/* Returns the probability, not yet limited to 1, that a shadow ray survives Russian roulette.
 * Without the RRS cache the first vertex always gets its ray: in dark hair, it makes most of the
 * image. */
static float shadow_survival_probability(const kr_path_state *path, const kr_ray *ray,
                                         const kr_sampled_light *sampled, kr_rgb weight) {
    if (!kr_path_uses_rrs(path))
        return path->depth == 0 || path->tracer->settings->plain
                   ? 1
                   : kr_max3(weight) / (kr_ray_leaves_strand(ray) ? SHADOW_ROULETTE_IN_HAIR
                                                                  : SHADOW_ROULETTE_ELSEWHERE);
    return kr_path_shadow_survival(path, sampled, weight);
}

/* Outside all solids there are no false intersections, so an occlusion query usually settles it. */
kr_rgb kr_shadow_surface_transmittance(kr_path_state *path, kr_subset subset,
                                       const kr_medium_stack *stack, const kr_ray *ray) {
    const kr_tracer *tracer = path->tracer;
    if (subset == KR_SUBSET_ALL && stack->count == 0 && !ray->next_layer) {
        kr_visibility visibility = kr_accel_visibility(tracer->accel, ray);
        if (visibility != KR_BEHIND_THIN_WALLS)
            return kr_splat(visibility == KR_UNOCCLUDED ? 1 : 0);
    }
    kr_shadow_ray shadow;
    kr_specular_vertex unused;
    kr_shadow_ray_start(&shadow, ray, stack);
    return kr_shadow_ray_follow(tracer->accel, tracer->world, subset, &path->random, &shadow,
                                &unused) == KR_SHADOW_ARRIVES
               ? shadow.transmittance
               : kr_splat(0);
}

void kr_nee_trace_shadow_ray(kr_path_state *path, const kr_medium_stack *stack, const kr_ray *ray,
                             const kr_sampled_light *sampled, kr_rgb weight,
                             const kr_bsdf_value *bsdf_value) {
    float survival_probability = kr_min(shadow_survival_probability(path, ray, sampled, weight), 1);
    bool is_recorded = path->training && kr_path_uses_rrs(path);
    if (kr_max3(weight) == 0 || sampled->u[3] >= survival_probability) {
        if (is_recorded)
            kr_path_record_skipped_shadow_ray(path, sampled, weight);
        return;
    }
    if (path->tracer->settings->shadows) {
        path->counts->shadow_rays++;
        weight *= kr_shadow_surface_transmittance(path, KR_SUBSET_ALL, stack, ray);
    }
    if (is_recorded)
        kr_path_record_shadow_ray(path, sampled, weight, survival_probability);
    if (kr_max3(weight) > 0)
        kr_path_add_direct_light(path, sampled->light,
                                 weight * sampled->sample.radiance /
                                     (sampled->sample.pdf * survival_probability),
                                 bsdf_value);
}

/* Returns how many evaluations of the BSDF a light sample averages. A stochastic BSDF's random walk
 * is much noisier than the rest of a path, and cheaper. So a surface averages several at the first
 * hit, which matters most. `sampled` may be NULL. */
static int evaluation_count(const kr_path_state *path, const kr_material *material,
                            const kr_sampled_light *sampled) {
    if (!(material->traits & KR_IS_STOCHASTIC))
        return 1;
    if (material->model->is_fiber)
        return sampled && kr_path_uses_rrs(path) ? kr_path_fiber_evaluations(path, sampled) : 1;
    return path->depth == 0 ? FIRST_HIT_EVALUATIONS : 1;
}

/* Evaluates the BSDF for a light sample, as the mean of this many evaluations. */
static void evaluate_bsdf(kr_path_state *path, const kr_material *material,
                          const kr_bsdf_state *bsdf, kr_vec3 wi, int evaluations,
                          kr_bsdf_value *mean) {
    material->model->eval(bsdf, wi, &path->random, mean);
    for (int count = 2; count <= evaluations; count++) {
        kr_bsdf_value value;
        material->model->eval(bsdf, wi, &path->random, &value);
        mean->total += (value.total - mean->total) / (float)count;
        for (int lobe = 0; material->model->lobe_names[lobe]; lobe++)
            mean->lobes[lobe] += (value.lobes[lobe] - mean->lobes[lobe]) / (float)count;
    }
}

/* Returns the weight of a light sample that passes through the surface's specular lobe. An earlier
 * vertex may find the same light, by a shadow ray through this thin wall or by manifold NEE, and
 * this is the part that it leaves. */
static float specular_mis_weight(const kr_path_state *path, const kr_interaction *at,
                                 const kr_sampled_light *sampled) {
    if (kr_path_at_smooth_thin_wall(path))
        return 0;
    kr_specular_chain chain = path->chain;
    kr_specular_chain_extend(&chain, path->last_vertex.position, at, path->specular_lobe,
                             sampled->sample.direction);
    return 1 - kr_mnee_mis_weight(&chain, sampled->sample.t_max, kr_mis_light_pdf(path, sampled));
}

/* Evaluates the BSDF, the medium's transmittance and the MIS weight for one light sample, and hands
 * it on to be tested for visibility. */
static void add_light_sample(kr_path_state *path, const kr_interaction *at,
                             const kr_bsdf_state *bsdf, kr_sampled_light *sampled) {
    kr_vec3 wi = sampled->sample.direction;
    kr_bsdf_value value;
    evaluate_bsdf(path, at->material, bsdf, wi, evaluation_count(path, at->material, sampled),
                  &value);
    float specular_weight =
        kr_path_specular_pdf(path, at, wi) > 0 ? specular_mis_weight(path, at, sampled) : 1;
    if (kr_max3(value.total) * specular_weight == 0)
        return;
    kr_medium_stack far_side;
    const kr_medium_stack *stack = &path->medium_stack;
    if (kr_is_solid(at) && kr_interaction_crosses(at, wi)) {
        kr_medium_stack_copy(&far_side, stack);
        kr_path_cross_surface(path, at, &value, &far_side);
        stack = &far_side;
    }
    kr_ray ray;
    kr_path_spawn_ray(path, at, wi, sampled->sample.t_max, &ray);
    kr_rgb transmittance =
        kr_shadow_medium_transmittance(path, stack, sampled->light, &ray) * specular_weight;
    if (path->tracer->settings->integrator == KR_INTEGRATOR_DUAL_SCATTERING) {
        sampled->sample.radiance *= transmittance;
        kr_dual_scattering_light_surface(path, stack, &ray, sampled, &value);
        return;
    }
    float weight = kr_mis_light_weight(path, sampled, value.pdf);
    kr_nee_trace_shadow_ray(path, stack, &ray, sampled,
                            path->throughput * value.total * transmittance * weight, &value);
}

/* The `evaluate` of a kr_receiver on a surface. It leaves out the surface's own specular lobe,
 * which belongs to the specular chain of an earlier receiver. */
static void evaluate_receiver(kr_path_state *path, const kr_receiver *receiver, kr_vec3 wi,
                              float t_max, kr_bsdf_value *value) {
    (void)t_max;
    if (kr_path_specular_pdf(path, receiver->at, wi) > 0)
        *value = (kr_bsdf_value){0};
    else
        evaluate_bsdf(path, receiver->at->material, receiver->context, wi,
                      evaluation_count(path, receiver->at->material, NULL), value);
}

/* Returns how many light samples a hit takes from a group. A lone point, spot or distant light
 * needs only one. Hair takes more because most miss its narrow lobes, and so cost no shadow ray.
 * The exit of a subsurface random walk takes more because the walk was expensive. */
static int light_sample_count(const kr_path_state *path, const kr_interaction *at, int group) {
    const kr_light_group *lights = &path->tracer->lights->groups[group];
    bool varies =
        lights->lights.count > 1 || group == KR_GROUP_ENVIRONMENT || lights->lights.items[0]->pdf;
    if (!varies || path->tracer->settings->plain)
        return 1;
    if (kr_path_uses_rrs(path))
        return path->depth == 0 ? LIGHT_SAMPLES_AT_FIRST_HAIR_HIT : LIGHT_SAMPLES_IN_HAIR;
    if (at->point.path.in_subsurface)
        return LIGHT_SAMPLES_AT_SUBSURFACE_EXIT;
    return path->depth == 0 && group == KR_GROUP_ENVIRONMENT && !kr_interaction_on_strand(at)
               ? ENVIRONMENT_SAMPLES_AT_FIRST_HIT
               : 1;
}

/* Adds the direct lighting from one group of lights. Samples after the first shift its numbers
 * along Roberts' sequences, and are stratified over the selection of the light. */
static void sample_group(kr_path_state *path, const kr_interaction *at, const kr_bsdf_state *bsdf,
                         int group) {
    if (!kr_path_has_lights(path, group))
        return;
    int count = light_sample_count(path, at, group);
    const kr_light_context context = kr_light_context_at_hit(at);
    kr_float4 first = kr_path_get_4d(path, group),
              step = {R2_STEP_X, R2_STEP_Y, 1 / (float)count, R1_STEP};
    for (int i = 0; i < count; i++) {
        kr_sampled_light sampled;
        if (kr_select_and_sample_light(path->tracer->lights, group, &context,
                                       kr_fraction4(first + step * (float)i), &sampled)) {
            sampled.sample.radiance /= (float)count;
            add_light_sample(path, at, bsdf, &sampled);
        }
    }
    if (path->tracer->casters)
        kr_mnee_sample_light(path, &(kr_receiver){at, at->origin, evaluate_receiver, bsdf, false},
                             group, first);
}

void kr_nee_at_surface(kr_path_state *path, const kr_interaction *at, const kr_bsdf_state *bsdf) {
    for (int group = 0; group < KR_LIGHT_GROUPS; group++)
        sample_group(path, at, bsdf, group);
}
