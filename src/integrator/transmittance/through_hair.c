/* Shadows under dual scattering. Rays toward lights and surfaces pass through the hair, and gather
 * its global multiple scattering: a transmittance and a spread, here called the hair's shadow
 * (Zinke, Yuksel, Weber and Keyser 2008, "Dual Scattering Approximation for Fast Multiple
 * Scattering in Hair"). */
#include "integrator/transmittance/through_hair.h"

/* Embree reports crossings in no fixed order, so they are summed in fixed point with this unit. The
 * sum then does not depend on the order. */
#define FIXED_POINT_UNIT 0x1p-20F

/* The greatest term of a fixed-point sum, which keeps the sum within 32 bits. */
#define MAX_TERM 500

/* The floor on the transmittance at which a ray starts to play roulette. */
#define MIN_THRESHOLD 1e-3F

/* The floor on a survival probability, which is a divisor. */
#define MIN_SURVIVAL 1e-30F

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
    float survival_probability = kr_clamp(kr_max3(transmittance) / threshold, MIN_SURVIVAL, 1);
    *shadow =
        (kr_hair_shadow){!sums.any, transmittance / survival_probability,
                         __builtin_convertvector(sums.variance, kr_float4) * FIXED_POINT_UNIT};
    return true;
}

/* A kr_strand_visitor that passes only the strands that have tables for dual scattering. */
static bool has_tables(void *world, const kr_hit *hit) {
    return ((const kr_world *)world)->instances.items[hit->id.instance].materials->dual;
}

/* The grid is too coarse to say whether the light is direct, so that takes an ordinary shadow ray.
 * It also lacks the opaque strands of real-time shaders, which take another. */
bool kr_find_hair_shadow(kr_path_pool *pool, const kr_path *path, const kr_ray *ray,
                         float threshold, float u, kr_hair_shadow *shadow) {
    const kr_tracer *tracer = pool->tracer;
    pool->counts.shadow_rays++;
    threshold /= kr_max3(path->throughput) * path->split_factor;
    if (!tracer->grid)
        return trace_through_strands(tracer, ray, kr_clamp(threshold, MIN_THRESHOLD, 1), u, shadow);
    *shadow = (kr_hair_shadow){.is_direct = true};
    if (kr_accel_visibility(tracer->accel, ray) != KR_OCCLUDED)
        return true;
    *shadow = kr_hair_grid_shadow(tracer->grid, ray, u);
    return kr_hair_grid_holds_all(tracer->grid) ||
           kr_accel_visit_strands(tracer->accel, ray, has_tables, (void *)tracer->world);
}

kr_rgb kr_find_shadow_of_light(kr_path_pool *pool, kr_path *path, const kr_medium_stack *stack,
                               const kr_ray *ray, float u, kr_hair_shadow *shadow) {
    kr_rgb visibility = kr_shadow_surface_transmittance(pool->tracer, KR_SUBSET_SURFACES,
                                                        &path->random, stack, ray);
    return kr_max3(visibility) > 0 &&
                   kr_find_hair_shadow(pool, path, ray, KR_HAIR_SHADOW_THRESHOLD, u, shadow)
               ? visibility
               : kr_splat(0);
}

/* Traces the shadow rays of surfaces. Hair stays opaque to those of a medium. */
static kr_mask trace(kr_path_pool *pool, const kr_vertices *vertices, kr_shadow_rays *shadows) {
    if (vertices->is_in_medium)
        return kr_exact_shadows.trace(pool, vertices, shadows);
    float density = (float)pool->tracer->settings->dual_scattering.shading.forward_density;
    kr_mask arrived = 0;
    KR_FOR_LANES (lane, shadows->active) {
        kr_hair_shadow shadow = {0};
        kr_rgb transmittance =
            kr_find_shadow_of_light(pool, vertices->packet.paths[lane], shadows->stacks[lane],
                                    &shadows->rays[lane], shadows->u[lane], &shadow);
        if (!shadow.is_direct) {
            transmittance *= shadow.transmittance * density;
            shadows->mis_weight[lane] =
                1 - kr_forward_scattering_bsdf_weight(shadows->bsdf_pdf[lane]);
        }
        kr_vset_lane(&shadows->transmittance, lane, transmittance);
        arrived |= kr_lane_if(kr_max3(transmittance) > 0, lane);
    }
    return arrived;
}

const kr_transmittance kr_shadows_through_hair = {.trace = trace, .has_own_roulette = true};
