/* Manifold next-event estimation (MNEE): lighting a point by the paths that refract through smooth
 * glass on their way from a light. These are the caustics that a straight shadow ray cannot find.
 *
 * One light sample may have many such paths. A manifold walk that is seeded with the straight line
 * finds the main one, with no noise (Hanika, Droske and Fascione 2015, "Manifold Next Event
 * Estimation"). Walks from random seeds find the others, and each is weighted by an unbiased
 * estimate of the inverse of its probability of being found (Zeltner, Georgiev and Jakob 2020,
 * "Specular Manifold Sampling for Rendering High-Frequency Caustics and Glints"). Path tracing can
 * find the same paths, so specular_chain.h weights the techniques by MIS. */
#include "integrator/manifold/manifold_walk.h"
#include "integrator/mis.h"
#include "integrator/spawn.h"
#include "integrator/stages/stages.h"

/* Random seeds are tried with this probability for each unit of the casters' apparent size. */
#define SEED_PROBABILITY_PER_SIZE 4

/* Scales the probability of random seeds at vertices that the camera does not see, even through
 * glass. */
#define INDIRECT_SEED_FACTOR 0.125F

/* The number of deterministic seeds, and of random ones in a batch where those find no path. */
enum { FIXED_SEEDS = 2, SEEDS_IF_NONE_FOUND = 4 };

/* A random seed counts only if the Jacobian of the path that it leads to predicts that it misses
 * the light by less than this many radians. Most Bernoulli trials then need no manifold walk,
 * however many paths bumpy glass has. */
#define MAX_SEED_MISS_ANGLE 2

/* The Bernoulli trials of one estimate end after this many seeds, or this many manifold walks. Only
 * a path whose probability of being found is smaller still then loses light. */
enum { MAX_TRIAL_SEEDS = 1 << 18, MAX_TRIAL_WALKS = 1 << 10 };

/* A connection plays Russian roulette if its estimated weight, per steradian, is below this. */
#define ROULETTE_THRESHOLD 0.05F

/* The floor on a connection's survival probability, since its weight is only an estimate. */
#define MIN_SURVIVAL 0.0625F

/* The floor on the further survival probability of a connection from deep in a medium. It can be
 * low, since a random walk has many steps. */
#define MIN_SURVIVAL_IN_MEDIUM 0.004F

/* When a converged path is traced through the whole scene, its last direction must be this near the
 * light's, as a chord between unit vectors. */
#define MAX_MISS 0.1F

/* The probability that a random seed on a receiver's unlit side is mirrored to the lit side. */
#define MIRRORED_SEED_PROBABILITY 0.875F

/* The contribution of one refracted path to a light. */
typedef struct connection {
    kr_rgb radiance;          /* includes every weight but the camera path's throughput */
    kr_bsdf_value bsdf_value; /* the receiver's BSDF or phase function along the path */
} connection;

/* A converged path while it is traced through the whole scene, to find its visibility and weight.
 * The manifold walk itself sees only the refractive surfaces. */
typedef struct chain_trace {
    const kr_manifold *manifold;
    kr_rgb weight;
    kr_specular_chain chain;
    kr_vec3 last_vertex;
    int32_t bounces_left;
    bool disperses;
    kr_shadow_ray shadow;
} chain_trace;

/* Goes straight on to the next refraction or the end of the ray, and applies the transmittance of
 * the medium on the way. */
static kr_shadow_end follow_segment(chain_trace *trace, kr_specular_vertex *vertex) {
    const kr_receiver *receiver = trace->manifold->receiver;
    const kr_tracer *tracer = receiver->pool->tracer;
    bool passes_hair = receiver->shades_hair_shadow && trace->chain.refractions == 0;
    kr_ray ray = trace->shadow.ray;
    float start = trace->shadow.length;
    receiver->pool->counts.shadow_rays++;
    kr_shadow_end end = kr_shadow_ray_follow(tracer->accel, tracer->world,
                                             passes_hair ? KR_SUBSET_SURFACES : KR_SUBSET_ALL,
                                             &receiver->path->random, &trace->shadow, vertex);
    float length = end == KR_SHADOW_DEFLECTED ? trace->shadow.length - start : ray.t_max;
    kr_medium_segment segment =
        kr_medium_segment_along(tracer->scene_media, &trace->shadow.medium_stack, ray.line, length);
    trace->weight *= kr_medium_segment_transmittance(&segment, length);
    return end;
}

/* Refracts at the next interface as a BSDF sample would, which counts toward max_bounces. Returns
 * false if no light gets through. */
static bool follow_refraction(chain_trace *trace) {
    const kr_receiver *receiver = trace->manifold->receiver;
    kr_random *random = &receiver->path->random;
    kr_specular_vertex vertex;
    const kr_interaction *at = &vertex.at;
    kr_vec3 wi;
    trace->bounces_left -= !kr_medium_stack_in_subsurface(&trace->shadow.medium_stack);
    if (trace->bounces_left == 0 || follow_segment(trace, &vertex) != KR_SHADOW_DEFLECTED ||
        !kr_specular_sample(&vertex.lobe,
                            kr_manifold_microfacet(trace->manifold, trace->chain.refractions), &wi))
        return false;
    kr_bsdf_value value;
    kr_specular_weight(&vertex.lobe, at->material, &at->point, at->wo, wi, random, &value);
    if (kr_is_solid(at))
        kr_cross_surface(receiver->pool->tracer->world, at, random, &value,
                         &trace->shadow.medium_stack);
    trace->weight *= value.total;
    trace->disperses |= (at->material->traits & KR_DISPERSES) != 0;
    kr_specular_chain_extend(&trace->chain, trace->last_vertex, at, &vertex.lobe, wi);
    trace->last_vertex = at->origin;
    trace->shadow.ray = kr_interaction_spawn_ray(at, wi, INFINITY);
    return kr_max3(trace->weight) > 0;
}

/* Computes the contribution of a converged path. Returns false if it is occluded, or brings no
 * light. */
static bool evaluate_connection(const kr_manifold *manifold, const kr_refracted_path *refracted,
                                connection *result) {
    const kr_receiver *receiver = manifold->receiver;
    const kr_tracer *tracer = receiver->pool->tracer;
    kr_path *path = receiver->path;
    kr_vec3 direction = refracted->frame.z;
    receiver->evaluate(receiver, direction, refracted->first_length, &result->bsdf_value);
    if (kr_max3(result->bsdf_value.total) == 0)
        return false;
    chain_trace trace;
    kr_ray first = kr_manifold_first_ray(manifold, direction);
    kr_shadow_ray_start(&trace.shadow, &first, &path->extras->medium_stack);
    if (receiver->at && kr_is_solid(receiver->at) &&
        kr_interaction_crosses(receiver->at, direction))
        kr_cross_surface(tracer->world, receiver->at, &path->random, &result->bsdf_value,
                         &trace.shadow.medium_stack);
    trace.manifold = manifold;
    trace.weight = result->bsdf_value.total;
    kr_specular_chain_start(&trace.chain, result->bsdf_value.pdf);
    trace.last_vertex = receiver->position;
    trace.bounces_left = path->bounces_left;
    trace.disperses = false;
    trace.shadow.wavelength = manifold->wavelength;
    while (trace.chain.refractions < refracted->refractions)
        if (!follow_refraction(&trace))
            return false;

    kr_ray *last = &trace.shadow.ray;
    kr_sampled_light sampled = *manifold->selected;
    trace.weight *= kr_light_sampler_reweight(tracer->lights, trace.last_vertex, &sampled);
    if (!kr_sample_selected_light(last->line.origin, &sampled) ||
        kr_length(sampled.sample.direction - last->line.direction) > MAX_MISS)
        return false;
    last->line.direction = sampled.sample.direction;
    last->t_max = sampled.sample.t_max;
    kr_specular_vertex unused;
    if (follow_segment(&trace, &unused) != KR_SHADOW_ARRIVES)
        return false;
    if (trace.disperses && path->extras->wavelength == 0)
        trace.weight *= kr_sample_wavelength(receiver->pool, path->sample).weight;
    float mis_weight = kr_mnee_mis_weight(
        &trace.chain, last->t_max, kr_mis_light_pdf(tracer, sampled.light, sampled.sample.pdf));
    float ior = sampled.light->is_local ? kr_medium_stack_ior(&trace.shadow.medium_stack) : 1;
    result->radiance =
        trace.weight * trace.shadow.transmittance * sampled.sample.radiance *
        (mis_weight / (ior * ior * sampled.sample.pdf * kr_refracted_path_determinant(refracted)));
    return kr_max3(result->radiance) > 0;
}

/* Whether the camera sees this surface, directly or through glass. */
static bool is_seen_by_camera(const kr_receiver *receiver) {
    return receiver->at && !receiver->specular_lobe && receiver->path->extras->is_seen_by_camera;
}

/* Returns the normal on the side of the receiver from which most of its light comes, or zero if it
 * is lit from all sides. */
static kr_vec3 lit_side(const kr_receiver *receiver) {
    const kr_interaction *at = receiver->at;
    if (!at || at->material->model->is_fiber || at->material->traits & KR_IS_THIN_WALL)
        return kr_splat(0);
    return kr_is_entering(at) || at->point.path.in_subsurface ? at->point.normal
                                                              : -at->point.normal;
}

/* Samples a seed direction toward a caster, mostly on the receiver's lit side. */
static kr_vec3 random_seed(const kr_manifold *manifold) {
    kr_float4 u = kr_random_next4(&manifold->receiver->path->random);
    kr_vec3 seed = kr_caustic_casters_sample(manifold->receiver->pool->tracer->casters,
                                             manifold->receiver->position, u);
    kr_vec3 side = lit_side(manifold->receiver);
    float cosine = kr_dot(seed, side);
    return cosine < 0 && u[3] < MIRRORED_SEED_PROBABILITY ? seed - side * (2 * cosine) : seed;
}

/* Whether a random seed is near enough to a path to count as finding it. */
static bool is_near(const kr_refracted_path *refracted, kr_vec3 seed) {
    return kr_refracted_path_miss_angle(refracted, seed) < MAX_SEED_MISS_ANGLE;
}

/* Returns an unbiased estimate of 1 / p, where p is the probability that a batch of random seeds
 * finds the path. It is the number of Bernoulli trials, one batch each, until one finds it
 * again. */
static int estimate_inverse_probability(const kr_manifold *manifold, int batch_size,
                                        const kr_refracted_path *refracted) {
    int seeds = 0;
    for (int walks = 0; seeds < MAX_TRIAL_SEEDS && walks < MAX_TRIAL_WALKS; seeds++) {
        kr_vec3 seed = random_seed(manifold);
        kr_refracted_path again;
        if (!is_near(refracted, seed))
            continue;
        walks++;
        if (kr_manifold_walk(manifold, seed, &again) && kr_refracted_paths_agree(refracted, &again))
            break;
    }
    return seeds / batch_size + 1;
}

static void add_connection(const kr_manifold *manifold, const connection *result, float weight) {
    const kr_receiver *receiver = manifold->receiver;
    kr_add_direct_light(receiver->pool, receiver->path, manifold->selected->light,
                        receiver->path->throughput * result->radiance * weight,
                        &result->bsdf_value);
}

/* The distinct paths that have been found to one light sample. */
typedef struct solutions {
    int count;
    kr_refracted_path paths[FIXED_SEEDS + SEEDS_IF_NONE_FOUND];
} solutions;

/* Returns the path that a seed leads to, or NULL if there is none or it is known already. */
static const kr_refracted_path *find_new_path(const kr_manifold *manifold, kr_vec3 seed,
                                              bool is_random, solutions *known) {
    kr_refracted_path *refracted = &known->paths[known->count];
    if (!kr_manifold_walk(manifold, seed, refracted) || (is_random && !is_near(refracted, seed)))
        return NULL;
    for (int i = 0; i < known->count; i++)
        if (kr_refracted_paths_agree(&known->paths[i], refracted))
            return NULL;
    known->count++;
    return refracted;
}

/* Adds the path that a deterministic seed leads to, if it is new. */
static void try_fixed_seed(const kr_manifold *manifold, kr_vec3 seed, float weight,
                           solutions *known) {
    const kr_refracted_path *refracted = find_new_path(manifold, seed, false, known);
    connection result;
    if (refracted && evaluate_connection(manifold, refracted, &result))
        add_connection(manifold, &result, weight);
}

/* Specular manifold sampling: adds the new paths that one batch of random seeds leads to. */
static void try_random_seeds(const kr_manifold *manifold, bool is_among_casters, float weight,
                             solutions *known) {
    int batch_size = known->count == 0 && is_among_casters && is_seen_by_camera(manifold->receiver)
                         ? SEEDS_IF_NONE_FOUND
                         : 1;
    for (int i = 0; i < batch_size; i++) {
        const kr_refracted_path *refracted =
            find_new_path(manifold, random_seed(manifold), true, known);
        connection result;
        if (refracted && evaluate_connection(manifold, refracted, &result))
            add_connection(
                manifold, &result,
                weight * (float)estimate_inverse_probability(manifold, batch_size, refracted));
    }
}

/* Returns a survival probability for a connection from inside a solid: the square root of the
 * transmittance on the straight way out. The root allows for the refracted way, which is usually
 * shorter. */
static float survival_in_medium(const kr_tracer *tracer, const kr_path *path, kr_line line) {
    kr_ray ray = kr_ray_from(line, INFINITY, path->ray.seed);
    kr_hit hit;
    if (!kr_accel_intersect(tracer->accel, KR_SUBSET_REFRACTIVE, &ray, &hit))
        return MIN_SURVIVAL_IN_MEDIUM;
    kr_medium_segment segment = kr_medium_segment_along(
        tracer->scene_media, &path->extras->medium_stack, line, hit.distance);
    return kr_max(sqrtf(kr_max3(kr_medium_segment_transmittance(&segment, hit.distance))),
                  MIN_SURVIVAL_IN_MEDIUM);
}

/* Returns the probability that a connection survives Russian roulette. The straight direction to
 * the light stands in for the refracted one, except where the camera sees the receiver: there a
 * wrong estimate would show as noise. */
static float survival_probability(const kr_manifold *manifold, const kr_sampled_light *straight) {
    const kr_receiver *receiver = manifold->receiver;
    const kr_tracer *tracer = receiver->pool->tracer;
    kr_path *path = receiver->path;
    kr_bsdf_value guess = {.total = kr_splat(1 / KR_PI), .pdf = 1 / KR_PI};
    if (!is_seen_by_camera(receiver))
        receiver->evaluate(receiver, straight->sample.direction, 0, &guess);
    float mis_weight = kr_mnee_typical_mis_weight(
        guess.pdf, kr_mis_light_pdf(tracer, straight->light, straight->sample.pdf));
    float weight = kr_min(
        kr_max3(path->throughput * guess.total) * path->split_factor / ROULETTE_THRESHOLD, 1);
    float survival = kr_max(weight * mis_weight, MIN_SURVIVAL);
    return receiver->at || path->extras->medium_stack.count == 0
               ? survival
               : survival *
                     survival_in_medium(tracer, path,
                                        (kr_line){receiver->position, straight->sample.direction});
}

void kr_mnee_sample_light(const kr_receiver *receiver, int group, kr_float4 u) {
    const kr_tracer *tracer = receiver->pool->tracer;
    kr_path *path = receiver->path;
    const kr_caustic_casters *casters = tracer->casters;
    kr_sampled_light sampled;
    if (!kr_light_sampler_sample_near(tracer->lights, group, receiver->position, receiver->position,
                                      u, &sampled))
        return;
    sampled.sample = (kr_light_sample){.direction = tracer->world->up};
    /* Failure is ignored: a light that is dark along the straight line may be lit by refraction. */
    kr_sample_selected_light(receiver->position, &sampled);

    /* Decide which seeds to try: the straight line if it meets a caster, and perhaps random
     * ones. */
    kr_line straight = {receiver->position, sampled.sample.direction};
    bool is_behind_glass = kr_caustic_casters_intersect(casters, straight, sampled.sample.t_max);
    float apparent_size = kr_caustic_casters_apparent_size(casters, receiver->position);
    float seed_probability = kr_min(SEED_PROBABILITY_PER_SIZE * apparent_size, 1) *
                             (is_seen_by_camera(receiver) ? 1 : INDIRECT_SEED_FACTOR);
    bool tries_seeds = kr_random_next(&path->random) < seed_probability;
    if (!is_behind_glass && !tries_seeds)
        return;

    /* Play Russian roulette on the whole connection. */
    kr_manifold manifold = {receiver, &sampled, kr_mix(~path->random.state),
                            tracer->world->traits & KR_DISPERSES
                                ? kr_sample_wavelength(receiver->pool, path->sample).nanometres
                                : 0};
    float survival = survival_probability(&manifold, &sampled);
    if (kr_random_next(&path->random) >= survival)
        return;

    /* Run a manifold walk from each seed, and add each distinct path that they find. */
    solutions known;
    known.count = 0;
    if (is_behind_glass)
        try_fixed_seed(&manifold, straight.direction, 1 / survival, &known);
    /* The straight line may miss a lens that is close by, or leave a block by the wrong face. */
    kr_vec3 to_largest = kr_caustic_casters_largest(casters, receiver->position);
    bool is_among_casters = kr_dot(to_largest, to_largest) == 0;
    kr_vec3 second_seed = is_among_casters ? lit_side(receiver) : to_largest;
    if (seed_probability == 1 && kr_dot(second_seed, second_seed) > 0 &&
        kr_dot(second_seed, lit_side(receiver)) >= 0)
        try_fixed_seed(&manifold, second_seed, 1 / survival, &known);
    if (tries_seeds)
        try_random_seeds(&manifold, is_among_casters, 1 / (survival * seed_probability), &known);
}
