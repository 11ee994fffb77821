/* Shading hair by dual scattering (Zinke, Yuksel, Weber and Keyser 2008, "Dual Scattering
 * Approximation for Fast Multiple Scattering in Hair"). bsdf/hair/dual.h has the model.
 *
 * No path bounces from hair to hair. Rays toward lights and surfaces pass through the hair instead
 * (transmittance/through_hair.h). The value of a strand depends on the hair's shadow along each
 * such ray, so the ray is traced before the value is known. Surfaces are path traced as usual. */
#include "integrator/manifold/manifold_nee.h"
#include "integrator/mis.h"
#include "integrator/russian_roulette.h"
#include "integrator/shading/shading.h"
#include "integrator/transmittance/through_hair.h"

/* A BSDF sample's ray through hair plays Russian roulette once the throughput times its
 * transmittance is below this. */
#define SCATTERED_RAY_THRESHOLD 0.5F

/* A ray that must stop short of a surface goes this fraction of the way, less a margin for rounding
 * that is relative to the size of its coordinates. */
#define SHORT_FRACTION 0.999F
#define SURFACE_MARGIN (20 * KR_ROUNDING)

/* The floor on a divisor that may be zero. */
#define MIN_DIVISOR 1e-30F

/* What a vertex keeps in its `bsdf`. */
typedef struct dual_vertex {
    kr_dual_state state;
    kr_rgb emission_weight; /* that of the BSDF sample, as in kr_path_extras */
} dual_vertex;
KR_BSDF_STATE_FITS(dual_vertex);

static dual_vertex *dual_vertex_of(kr_vertices *vertices, int lane) {
    return (dual_vertex *)&vertices->lanes[lane].bsdf;
}

/* Returns the hair's value toward `wi`, less the forward scattering that the previous vertex's
 * shadow ray has already counted. */
static kr_rgb uncounted_value(const kr_path *path, const kr_dual_state *state, kr_vec3 wi,
                              const kr_bsdf_value *value) {
    if (path->scatter_pdf == 0)
        return value->total;
    float forwardness = fabsf(kr_fiber_angles_of(&state->frame, wi).phi) / KR_PI;
    kr_rgb own_lobes = value->total - value->lobes[KR_DUAL_LOCAL];
    return value->total -
           own_lobes * (forwardness * (1 - kr_forward_scattering_bsdf_weight(path->scatter_pdf)));
}

/* Adds one light sample at a hit on hair. */
static void add_light_sample(kr_path_pool *pool, kr_path *path, const kr_interaction *at,
                             const kr_dual_state *state, const kr_sampled_light *sampled) {
    kr_hair_shadow shadow = {0};
    const kr_light_sample *sample = &sampled->sample;
    const kr_medium_stack *stack = &path->extras->medium_stack;
    kr_ray ray = kr_interaction_spawn_ray(at, sample->direction, sample->t_max);
    kr_rgb visibility = kr_find_shadow_of_light(pool, path, stack, &ray, sampled->u[3], &shadow);
    if (kr_max3(visibility) == 0)
        return;
    kr_bsdf_value value;
    kr_dual_eval(state, sample->direction, &shadow, &path->random, &value);
    kr_rgb carried = path->throughput * uncounted_value(path, state, sample->direction, &value);
    carried *= visibility * kr_shadow_medium_transmittance(pool->tracer, stack, sampled->light,
                                                           ray.line, ray.t_max);
    float light_pdf = kr_mis_light_pdf(pool->tracer, sampled->light, sample->pdf);
    float weight = light_pdf > 0 ? KR_POWER_HEURISTIC(light_pdf, value.pdf) : 1;
    kr_add_direct_light(pool, path, sampled->light,
                        carried * sample->radiance * (weight / sample->pdf), &value);
}

/* Returns a t_max with which a ray from a strand surely stops short of a surface at `distance`. */
static float t_max_before(const kr_interaction *at, float distance) {
    float rounding = SURFACE_MARGIN * (distance + kr_max3(kr_abs4(at->origin)));
    return kr_max(distance * SHORT_FRACTION - rounding, 0);
}

/* The `evaluate` of a kr_receiver on hair. It includes the shadow of the hair between the hit and
 * the glass. */
static void evaluate_receiver(const kr_receiver *receiver, kr_vec3 wi, float t_max,
                              kr_bsdf_value *value) {
    kr_path *path = receiver->path;
    kr_hair_shadow shadow = {.is_direct = true};
    kr_ray ray = kr_interaction_spawn_ray(receiver->at, wi, t_max_before(receiver->at, t_max));
    *value = (kr_bsdf_value){0};
    if (t_max == 0 || kr_find_hair_shadow(receiver->pool, path, &ray, KR_HAIR_SHADOW_THRESHOLD,
                                          kr_random_next(&path->random), &shadow))
        kr_dual_eval(receiver->bsdf, wi, &shadow, &path->random, value);
}

/* Samples direct lighting at a hit on hair, with one light sample for each group. */
static void sample_lights(kr_path_pool *pool, kr_path *path, const kr_interaction *at,
                          const kr_dual_state *state) {
    const kr_tracer *tracer = pool->tracer;
    const kr_light_context context = kr_light_context_at_hit(at);
    for (int group = 0; group < KR_LIGHT_GROUPS; group++) {
        if (tracer->lights->groups[group].lights.count == 0)
            continue;
        kr_float4 u = kr_path_get_4d(pool, path, group);
        kr_sampled_light sampled;
        if (kr_select_and_sample_light(tracer->lights, group, &context, u, &sampled))
            add_light_sample(pool, path, at, state, &sampled);
        if (tracer->casters)
            kr_mnee_sample_light(
                &(kr_receiver){pool, path, at, at->origin, NULL, evaluate_receiver, state, true},
                group, u);
    }
}

/* Finds the surface that a BSDF sample's ray ends on, and the shadow of the hair before it. Returns
 * false if no light can come along that ray. */
static bool trace_scattered_ray(kr_path_pool *pool, kr_path *path, const kr_interaction *at,
                                const kr_dual_sample *sample, kr_hair_shadow *shadow) {
    const kr_tracer *tracer = pool->tracer;
    kr_ray ray = kr_interaction_spawn_ray(at, sample->bsdf.wi, INFINITY);
    pool->counts.rays++;
    path->has_hit = kr_accel_intersect(tracer->accel, KR_SUBSET_SURFACES, &ray, &path->hit);
    if (!path->has_hit && tracer->lights->at_infinity.count == 0 &&
        !tracer->world->has_hidden_lights)
        return false;
    if (path->has_hit)
        ray.t_max = t_max_before(at, path->hit.distance);
    if (!sample->is_single)
        return kr_find_hair_shadow(pool, path, &ray, SCATTERED_RAY_THRESHOLD,
                                   kr_path_get_4d(pool, path, KR_SET_ROULETTE)[1], shadow);
    *shadow = (kr_hair_shadow){.is_direct = true};
    pool->counts.shadow_rays++;
    return kr_accel_visibility(tracer->accel, &ray) != KR_OCCLUDED;
}

/* Samples a direction, traces it through the hair to the next surface, and weights it by the hair's
 * shadow. Returns false if it brings no light. */
static bool sample_hair(kr_path_pool *pool, kr_path *path, const kr_interaction *at,
                        dual_vertex *vertex, kr_bsdf_sample *result) {
    kr_dual_sample sample;
    kr_hair_shadow shadow = {0};
    if (!kr_dual_sample_direction(&vertex->state, kr_path_get_4d(pool, path, KR_SET_BSDF),
                                  &path->random, &sample))
        return false;
    sample.bsdf.wi = kr_normalize(sample.bsdf.wi);
    if (!trace_scattered_ray(pool, path, at, &sample, &shadow))
        return false;
    kr_dual_finish_sample(&vertex->state, &shadow, &path->random, &sample);
    *result = sample.bsdf;
    vertex->emission_weight = uncounted_value(path, &vertex->state, result->wi, &result->value) /
                              kr_max4(result->value.total, kr_splat(MIN_DIVISOR));
    return result->value.pdf > 0;
}

/* The kr_sample_function of hair under dual scattering. */
static kr_mask sample_lanes(kr_path_pool *pool, kr_vertices *vertices, kr_mask lanes,
                            const kr_vsampler *sampler, int branch, kr_bsdf_samples *samples) {
    (void)sampler, (void)branch;
    kr_mask sampled = 0;
    KR_FOR_LANES (lane, lanes)
        sampled |=
            kr_lane_if(sample_hair(pool, vertices->packet.paths[lane], &vertices->lanes[lane].at,
                                   dual_vertex_of(vertices, lane), &samples->by_lane[lane]),
                       lane);
    kr_load_bsdf_samples(samples, sampled);
    return sampled;
}

/* Keeps the hit that a path's new ray has found already. */
static void finish(kr_path_pool *pool, kr_vertices *vertices, int lane, int branch, kr_path *path) {
    (void)pool, (void)branch;
    path->is_intersected = true;
    path->extras->emission_weight = dual_vertex_of(vertices, lane)->emission_weight;
}

static void set_up_bsdfs(kr_path_pool *pool, kr_vertices *vertices, kr_vertex_sampling *sampling) {
    KR_FOR_LANES (lane, vertices->packet.active) {
        kr_path *path = vertices->packet.paths[lane];
        const kr_interaction *at = &vertices->lanes[lane].at;
        kr_dual_state *state = &dual_vertex_of(vertices, lane)->state;
        path->sample->first_is_dual |= path->depth == 0;
        kr_dual_setup(at->material->dual, &at->point, at->wo, state);
        sample_lights(pool, path, at, state);
    }
    vertices->has_bsdf = vertices->packet.active;
    kr_load_vertices(vertices);
    sampling->lights.has_own_sampling = KR_ALL_LANES;
    sampling->bsdf = (kr_bsdf_sampling){kr_vsplat_int(1), kr_vsplat(KR_ROULETTE_ELSEWHERE),
                                        sample_lanes, finish, false};
}

const kr_shading kr_dual_scattering_shading = {kr_find_interactions, set_up_bsdfs};
