/* The dual scattering integrator (Zinke, Yuksel, Weber and Keyser 2008, "Dual Scattering
 * Approximation for Fast Multiple Scattering in Hair"). bsdf/hair/dual.h has its shading.
 *
 * No path bounces from hair to hair. Rays toward lights and surfaces pass through the hair instead,
 * and gather its global multiple scattering: a transmittance and a spread, here called the hair's
 * shadow. Surfaces are path traced as usual. */
#include "bsdf/hair/dual.h"
#include "integrator/path_state.h"

/* A ray through hair plays Russian roulette once the throughput times its transmittance is below a
 * threshold. These are the thresholds for light samples and for BSDF samples. */
#define SHADOW_RAY_THRESHOLD 0.15F
#define SCATTERED_RAY_THRESHOLD 0.5F

/* Embree reports crossings in no fixed order, so they are summed in fixed point with this unit. The
 * sum then does not depend on the order. */
#define FIXED_POINT_UNIT 0x1p-20F

/* The greatest term of a fixed-point sum, which keeps the sum within 32 bits. */
#define MAX_TERM 500

/* The floor on the transmittance at which a ray starts to play roulette. */
#define MIN_THRESHOLD 1e-3F

/* The BSDF pdf, per steradian, at which bsdf_sample_weight is a half. */
#define EQUAL_WEIGHT_PDF 2

/* A ray that must stop short of a surface goes this fraction of the way, less a margin for rounding
 * that is relative to the size of its coordinates. */
#define SHORT_FRACTION 0.999F
#define SURFACE_MARGIN (20 * KR_ROUNDING)

/* The floor on a divisor that may be zero. */
#define MIN_DIVISOR 1e-30F

/* Fixed-point sums over the strands that a ray has crossed. */
typedef struct crossings {
    const kr_world *world;
    const kr_ray *ray;
    kr_int4 depth, variance; /* the optical depth, -ln(transmittance), and the spread */
    int32_t limit;           /* the optical depth at which roulette ends the ray */
    bool any;                /* the ray has crossed a strand */
} crossings;

/* Adds a term to a fixed-point sum, which saturates instead of overflowing. */
static kr_int4 add_fixed_point(kr_int4 sum, kr_float4 term) {
    const int32_t max_sum = 1 << 30;
    sum += __builtin_convertvector(kr_min4(term, kr_splat(MAX_TERM)) * (1 / FIXED_POINT_UNIT),
                                   kr_int4);
    return (sum & (sum < max_sum)) | (max_sum & (sum >= max_sum));
}

/* A kr_strand_visitor that adds one strand to the `crossings` at `context`. A strand without tables
 * for dual scattering is opaque. */
static bool cross_strand(void *context, const kr_hit *hit) {
    crossings *sums = context;
    kr_interaction at;
    kr_interaction_at(sums->world, sums->ray, hit, &at);
    const kr_dual *dual = at.material->dual;
    if (!dual)
        return false;
    kr_fiber fiber = kr_hair_fiber(dual->hair.data, &at.point);
    kr_hair_shadow one =
        kr_dual_strand_shadow(dual, &fiber, kr_complement(kr_dot(at.point.tangent, at.wo)));
    sums->depth = add_fixed_point(sums->depth, -kr_log4(one.transmittance));
    sums->variance = add_fixed_point(sums->variance, one.variance);
    sums->any = true;
    return sums->depth[0] < sums->limit || sums->depth[1] < sums->limit ||
           sums->depth[2] < sums->limit;
}

/* Finds the hair's shadow by visiting each strand along a ray. Returns false if the ray is blocked,
 * or its transmittance falls below `u` times `threshold`. That is Russian roulette with a single
 * random number, whose outcome does not depend on the order of the crossings. */
static bool trace_through_strands(const kr_tracer *tracer, const kr_ray *ray, float threshold,
                                  float u, kr_hair_shadow *shadow) {
    float limit = -kr_log4(kr_splat(threshold * u))[0];
    crossings sums = {
        .world = tracer->world, .ray = ray, .limit = (int32_t)(limit * (1 / FIXED_POINT_UNIT))};
    if (!kr_accel_visit_strands(tracer->accel, ray, cross_strand, &sums))
        return false;
    kr_rgb transmittance =
        kr_exp4(__builtin_convertvector(sums.depth, kr_float4) * -FIXED_POINT_UNIT);
    float survival_probability = kr_clamp(kr_max3(transmittance) / threshold, MIN_DIVISOR, 1);
    *shadow =
        (kr_hair_shadow){!sums.any, transmittance / survival_probability,
                         __builtin_convertvector(sums.variance, kr_float4) * FIXED_POINT_UNIT};
    return true;
}

/* A kr_strand_visitor that passes only the strands that have tables for dual scattering. */
static bool has_tables(void *world, const kr_hit *hit) {
    return ((const kr_world *)world)->instances.items[hit->id.instance].materials->dual;
}

/* Finds the hair's shadow along a ray that no surface blocks. Returns false if no light comes along
 * it. The grid is too coarse to say whether the light is direct, so that takes an ordinary shadow
 * ray. It also lacks the opaque strands of real-time shaders, which take another. */
static bool find_hair_shadow(kr_path_state *path, const kr_ray *ray, float threshold, float u,
                             kr_hair_shadow *shadow) {
    const kr_tracer *tracer = path->tracer;
    path->counts->shadow_rays++;
    if (!tracer->grid)
        return trace_through_strands(tracer, ray, kr_clamp(threshold, MIN_THRESHOLD, 1), u, shadow);
    *shadow = (kr_hair_shadow){.is_direct = true};
    if (kr_accel_visibility(tracer->accel, ray) != KR_OCCLUDED)
        return true;
    *shadow = kr_hair_grid_shadow(tracer->grid, ray, u);
    return kr_hair_grid_holds_all(tracer->grid) ||
           kr_accel_visit_strands(tracer->accel, ray, has_tables, (void *)tracer->world);
}

/* Finds the hair's shadow on the way to a light. Returns the transmittance of the thin walls on the
 * way, or 0 if no light arrives. */
static kr_rgb shadow_of_light(kr_path_state *path, const kr_medium_stack *stack, const kr_ray *ray,
                              float u, kr_hair_shadow *shadow) {
    kr_rgb visibility = kr_shadow_surface_transmittance(path, KR_SUBSET_SURFACES, stack, ray);
    return kr_max3(visibility) > 0 &&
                   find_hair_shadow(path, ray, SHADOW_RAY_THRESHOLD / kr_max3(path->throughput), u,
                                    shadow)
               ? visibility
               : kr_splat(0);
}

/* Light that hair scatters on toward a surface is found twice: by the surface's shadow ray, and by
 * its BSDF sample, which hits that hair. The shadow ray suits a diffuse surface and the BSDF sample
 * suits a mirror. This returns the BSDF sample's weight, from its pdf. */
static float bsdf_sample_weight(float pdf) {
    return 1 - 1 / (1 + kr_square(pdf / EQUAL_WEIGHT_PDF));
}

void kr_dual_scattering_light_surface(kr_path_state *path, const kr_medium_stack *stack,
                                      const kr_ray *ray, const kr_sampled_light *sampled,
                                      const kr_bsdf_value *value) {
    kr_hair_shadow shadow = {0};
    if (kr_max3(sampled->sample.radiance) == 0)
        return;
    kr_rgb visibility = shadow_of_light(path, stack, ray, sampled->u[3], &shadow);
    if (kr_max3(visibility) == 0)
        return;
    float density = (float)path->tracer->settings->dual_scattering.shading.forward_density;
    kr_rgb arriving = shadow.is_direct
                          ? kr_splat(kr_mis_light_weight(path, sampled, value->pdf))
                          : shadow.transmittance * density * (1 - bsdf_sample_weight(value->pdf));
    arriving *= visibility * sampled->sample.radiance / sampled->sample.pdf;
    kr_path_add_direct_light(path, sampled->light, path->throughput * value->total * arriving,
                             value);
}

/* Returns the hair's value toward `wi`, less the forward scattering that the previous vertex's
 * shadow ray has already counted. */
static kr_rgb uncounted_value(const kr_path_state *path, const kr_dual_state *state, kr_vec3 wi,
                              const kr_bsdf_value *value) {
    if (path->scatter_pdf == 0)
        return value->total;
    float forwardness = fabsf(kr_fiber_angles_of(&state->frame, wi).phi) / KR_PI;
    kr_rgb own_lobes = value->total - value->lobes[KR_DUAL_LOCAL];
    return value->total - own_lobes * (forwardness * (1 - bsdf_sample_weight(path->scatter_pdf)));
}

/* Adds one light sample at a hit on hair. */
static void add_light_sample(kr_path_state *path, const kr_interaction *at,
                             const kr_dual_state *state, const kr_sampled_light *sampled) {
    kr_hair_shadow shadow = {0};
    const kr_light_sample *sample = &sampled->sample;
    kr_ray ray = kr_interaction_spawn_ray(at, sample->direction, sample->t_max);
    kr_rgb visibility = shadow_of_light(path, &path->medium_stack, &ray, sampled->u[3], &shadow);
    if (kr_max3(visibility) == 0)
        return;
    kr_bsdf_value value;
    kr_dual_eval(state, sample->direction, &shadow, &path->random, &value);
    kr_rgb carried = path->throughput * uncounted_value(path, state, sample->direction, &value);
    carried *= visibility *
               kr_shadow_medium_transmittance(path, &path->medium_stack, sampled->light, &ray);
    float weight = kr_mis_light_weight(path, sampled, value.pdf) / sample->pdf;
    kr_path_add_direct_light(path, sampled->light, carried * sample->radiance * weight, &value);
}

/* Returns a t_max with which a ray from a strand surely stops short of a surface at `distance`. */
static float t_max_before(const kr_interaction *at, float distance) {
    float rounding = SURFACE_MARGIN * (distance + kr_max3(kr_abs4(at->origin)));
    return kr_max(distance * SHORT_FRACTION - rounding, 0);
}

/* The `evaluate` of a kr_receiver on hair. It includes the shadow of the hair between the hit and
 * the glass. */
static void evaluate_receiver(kr_path_state *path, const kr_receiver *receiver, kr_vec3 wi,
                              float t_max, kr_bsdf_value *value) {
    kr_hair_shadow shadow = {.is_direct = true};
    kr_ray ray = kr_interaction_spawn_ray(receiver->at, wi, t_max_before(receiver->at, t_max));
    *value = (kr_bsdf_value){0};
    if (t_max == 0 || find_hair_shadow(path, &ray, SHADOW_RAY_THRESHOLD / kr_max3(path->throughput),
                                       kr_random_next(&path->random), &shadow))
        kr_dual_eval(receiver->context, wi, &shadow, &path->random, value);
}

/* Finds the surface that a BSDF sample's ray ends on, and the shadow of the hair before it. Returns
 * false if no light can come along that ray. */
static bool trace_scattered_ray(kr_path_state *path, const kr_interaction *at,
                                const kr_dual_sample *sample, kr_hair_shadow *shadow) {
    const kr_tracer *tracer = path->tracer;
    kr_ray ray = kr_interaction_spawn_ray(at, kr_normalize(sample->bsdf.wi), INFINITY);
    path->counts->rays++;
    path->has_hit = kr_accel_intersect(tracer->accel, KR_SUBSET_SURFACES, &ray, &path->hit);
    if (!path->has_hit && tracer->lights->at_infinity.count == 0 &&
        !tracer->world->has_hidden_lights)
        return false;
    if (path->has_hit)
        ray.t_max = t_max_before(at, path->hit.distance);
    if (!sample->is_single)
        return find_hair_shadow(path, &ray, SCATTERED_RAY_THRESHOLD / kr_max3(path->throughput),
                                kr_path_get_4d(path, KR_SET_ROULETTE)[1], shadow);
    *shadow = (kr_hair_shadow){.is_direct = true};
    path->counts->shadow_rays++;
    return kr_accel_visibility(tracer->accel, &ray) != KR_OCCLUDED;
}

bool kr_dual_scattering_shade_hair(kr_path_state *path, const kr_interaction *at) {
    kr_dual_state state;
    kr_dual_setup(at->material->dual, &at->point, at->wo, &state);

    /* Sample direct lighting, with one light sample for each group. */
    const kr_light_context context = kr_light_context_at_hit(at);
    for (int group = 0; group < KR_LIGHT_GROUPS; group++) {
        if (!kr_path_has_lights(path, group))
            continue;
        kr_float4 u = kr_path_get_4d(path, group);
        kr_sampled_light sampled;
        if (kr_select_and_sample_light(path->tracer->lights, group, &context, u, &sampled))
            add_light_sample(path, at, &state, &sampled);
        if (path->tracer->casters)
            kr_mnee_sample_light(
                path, &(kr_receiver){at, at->origin, evaluate_receiver, &state, true}, group, u);
    }

    /* Sample a direction, and trace it through the hair to the next surface. */
    kr_dual_sample sample;
    kr_hair_shadow shadow = {0};
    if (!kr_dual_sample_direction(&state, kr_path_get_4d(path, KR_SET_BSDF), &path->random,
                                  &sample) ||
        !trace_scattered_ray(path, at, &sample, &shadow))
        return false;

    /* Weight the sample by the hair's shadow, and bounce. */
    kr_dual_finish_sample(&state, &shadow, &path->random, &sample);
    const kr_bsdf_value *value = &sample.bsdf.value;
    kr_rgb emission_weight = uncounted_value(path, &state, sample.bsdf.wi, value) /
                             kr_max4(value->total, kr_splat(MIN_DIVISOR));
    if (!(value->pdf > 0) || !kr_path_bounce(path, at, &sample.bsdf))
        return false;
    path->emission_weight = emission_weight;
    return true;
}
