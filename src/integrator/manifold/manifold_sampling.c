/* Next-event estimation through refraction: lighting a point by the paths that pass smooth glass on
 * their way from a light.
 *
 * One light sample may have many such paths. The walk from the straight line finds the main one,
 * with no noise (Hanika et al. 2015, "Manifold Next Event Estimation"). Walks from random seeds
 * find the others, and each counts by an unbiased estimate of the inverse of its chance of being
 * found (Zeltner, Georgiev and Jakob 2020, "Specular Manifold Sampling for Rendering High-Frequency
 * Caustics and Glints"). Scattered rays, and light samples at the last boundary, can find the same
 * paths. kr_manifold_share divides each path among the three, so that none counts twice. */
#include "integrator/manifold/manifold_walk.h"

/* A connection costs as much as many scattered rays, so MIS counts their density this many times.
 */
#define RELATIVE_COST 4

/* Random seeds are tried with this chance for each unit of the casters' apparent size. */
#define SEED_CHANCE_PER_SIZE 16

/* The factor on that chance at vertices that the camera does not see, even through glass. */
#define INDIRECT_SEED_CHANCE 0.125F

/* How many random seeds are tried at once where the straight line led to no path. */
enum { SEEDS_IF_NONE_FOUND = 4 };

/* A random seed counts only if it lies within this turn of the path that it leads to, in radians at
 * the light's end. Most trials then need no walk, however many paths bumpy glass has. */
#define MAX_SEED_TURN 2

/* The trials of one estimate end after this many seeds, or this many walks. Only a path whose
 * chance of being found is smaller still then loses light. */
enum { MAX_TRIAL_SEEDS = 1 << 18, MAX_TRIAL_WALKS = 1 << 10 };

/* A connection plays Russian roulette if its likely weight, per steradian, is below the first of
 * these. That weight is only a guess, so it keeps at least the chance that the second gives. */
#define ROULETTE_WEIGHT 0.05F
#define MIN_CHANCE 0.0625F

/* A connection from deep in a medium keeps at least this chance, since a walk has many steps. */
#define MIN_CHANCE_IN_MEDIUM 0.004F

/* The last ray of a path that is followed in earnest must be this near the light, as a chord. */
#define MAX_MISS 0.01F

/* The power heuristic. Each strategy samples all but one end of the path alike, so its density is
 * about the inverse of the density that it does without. */
float kr_manifold_share(const kr_walk *walk, const kr_specular_chain *chain, float light_pdf) {
    if (chain->refractions == 0 || chain->receiver_pdf == 0)
        return 0;
    float pdf = RELATIVE_COST * chain->receiver_pdf;
    bool can_be_hit = light_pdf > 0 && walk->tracer->settings->strategy == KR_STRATEGY_MIS;
    return 1 / (1 + kr_square(pdf / chain->refraction_pdf) +
                (can_be_hit ? kr_square(pdf / light_pdf) : 0));
}

/* A path's light, and the receiver's value toward it. */
typedef struct connection {
    kr_rgb radiance; /* times all weights but the walk's throughput */
    kr_bsdf_value via;
} connection;

/* A path that is being followed in earnest, through the whole scene. */
typedef struct follower {
    const kr_manifold *manifold;
    kr_rgb weight;
    kr_specular_chain chain;
    int64_t bounces;
    bool disperses;
    kr_shadow_ray shadow;
} follower;

/* Goes straight on to the next deflection or the end of the ray, through the medium on the way. */
static kr_shadow_end follow_segment(follower *f, kr_specular_vertex *vertex) {
    kr_walk *walk = f->manifold->walk;
    const kr_tracer *tracer = walk->tracer;
    bool passes_hair = f->manifold->receiver->shades_hair_shadow && f->chain.refractions == 0;
    kr_ray ray = f->shadow.ray;
    float start = f->shadow.length;
    walk->counts->shadow_rays++;
    kr_shadow_end end = kr_shadow_ray_follow(tracer->accel, tracer->world,
                                             passes_hair ? KR_SUBSET_SURFACES : KR_SUBSET_ALL,
                                             &walk->random, &f->shadow, vertex);
    float length = end == KR_SHADOW_DEFLECTED ? f->shadow.length - start : ray.reach;
    kr_span span = kr_span_along(tracer->atmosphere, &f->shadow.media, ray.line, length);
    f->weight *= kr_span_transmittance(&span, length);
    return end;
}

/* Passes the next boundary as a scattered ray would, max_bounces included. */
static bool follow_refraction(follower *f) {
    kr_walk *walk = f->manifold->walk;
    kr_specular_vertex vertex;
    const kr_interaction *at = &vertex.at;
    kr_vec3 wi;
    f->bounces += !kr_media_in_subsurface(&f->shadow.media);
    if (f->bounces == walk->most_bounces || follow_segment(f, &vertex) != KR_SHADOW_DEFLECTED ||
        !kr_specular_sample(&vertex.lobe, kr_manifold_microfacet(f->manifold, f->chain.refractions),
                            &wi))
        return false;
    kr_bsdf_value value;
    kr_specular_weight(&vertex.lobe, at->material, &at->point, at->wo, wi, &walk->random, &value);
    if (kr_is_solid(at))
        kr_walk_cross(walk, at, &value, &f->shadow.media);
    f->weight *= value.total;
    f->disperses |= (at->material->traits & KR_DISPERSES) != 0;
    f->chain.refraction_pdf = value.pdf;
    f->chain.refractions++;
    f->shadow.ray = kr_interaction_ray(at, wi, INFINITY);
    return kr_max3(f->weight) > 0;
}

/* Weighs a converged path. False if it is blocked, or brings no light. */
static bool connect(const kr_manifold *m, const kr_refracted_path *path, connection *c) {
    kr_walk *walk = m->walk;
    const kr_receiver *receiver = m->receiver;
    kr_vec3 direction = path->frame.z;
    receiver->evaluate(walk, receiver, direction, path->first_length, &c->via);
    if (kr_max3(c->via.total) == 0)
        return false;
    follower f;
    kr_ray first = kr_manifold_first_ray(m, direction);
    kr_shadow_ray_start(&f.shadow, &first, &walk->media);
    if (receiver->at && kr_is_solid(receiver->at) &&
        kr_interaction_crosses(receiver->at, direction))
        kr_walk_cross(walk, receiver->at, &c->via, &f.shadow.media);
    f.manifold = m;
    f.weight = c->via.total;
    f.chain = (kr_specular_chain){.receiver_pdf = c->via.pdf};
    f.bounces = walk->bounces;
    f.disperses = false;
    f.shadow.wavelength = m->wavelength;
    while (f.chain.refractions < path->refractions)
        if (!follow_refraction(&f))
            return false;

    kr_ray *last = &f.shadow.ray;
    kr_light_choice choice = {.light = m->light, .u = m->light_numbers};
    if (!kr_walk_aim_light(last->line.origin, &choice) ||
        kr_length(choice.sample.direction - last->line.direction) > MAX_MISS)
        return false;
    last->line.direction = choice.sample.direction;
    last->reach = choice.sample.reach;
    kr_specular_vertex unused;
    if (follow_segment(&f, &unused) != KR_SHADOW_ARRIVES)
        return false;
    if (f.disperses && walk->wavelength == 0)
        f.weight *= kr_walk_wavelength(walk).weight;
    float share =
        kr_manifold_share(walk, &f.chain, kr_light_is_delta(m->light) ? 0 : choice.sample.pdf);
    float ior = m->light->is_local ? kr_media_ior(&f.shadow.media) : 1;
    c->radiance = f.weight * f.shadow.transmittance * choice.sample.radiance *
                  (share / (ior * ior * choice.sample.pdf * kr_refracted_path_spread(path)));
    return kr_max3(c->radiance) > 0;
}

/* The normal on the side of the receiver from which most of its light comes, or zero. */
static kr_vec3 lit_side(const kr_receiver *receiver) {
    const kr_interaction *at = receiver->at;
    if (!at || at->material->model->is_fiber || at->material->traits & KR_IS_THIN_WALL)
        return kr_splat(0);
    return kr_is_entering(at) || at->point.path.in_subsurface ? at->point.normal
                                                              : -at->point.normal;
}

/* Most seeds that point away from the lit side are mirrored to it, if the casters are all around.
 */
static kr_vec3 random_seed(const kr_manifold *m, bool is_among_casters) {
    const float mirrored_share = 0.875F;
    kr_float4 u = kr_random_next4(&m->walk->random);
    kr_vec3 seed = kr_casters_sample(m->walk->tracer->casters, m->receiver->position, u);
    kr_vec3 side = lit_side(m->receiver);
    float cosine = kr_dot(seed, side);
    return is_among_casters && cosine < 0 && u[3] < mirrored_share ? seed - side * (2 * cosine)
                                                                   : seed;
}

static bool is_near(const kr_refracted_path *path, kr_vec3 seed) {
    return kr_refracted_path_turn(path, seed) < MAX_SEED_TURN;
}

/* An unbiased estimate of 1 / p, where p is the chance that a batch of seeds finds the path: the
 * number of batches until one finds it again. */
static int count_batches(const kr_manifold *m, bool is_among_casters, int batch_size,
                         const kr_refracted_path *path) {
    int seeds = 0;
    for (int walks = 0; seeds < MAX_TRIAL_SEEDS && walks < MAX_TRIAL_WALKS; seeds++) {
        kr_vec3 seed = random_seed(m, is_among_casters);
        kr_refracted_path again;
        if (!is_near(path, seed))
            continue;
        walks++;
        if (kr_manifold_walk(m, seed, &again) && kr_refracted_paths_agree(path, &again))
            break;
    }
    return seeds / batch_size + 1;
}

static void add_connection(const kr_manifold *m, const connection *c, float weight) {
    kr_walk_add_sampled(m->walk, m->light, m->walk->throughput * c->radiance * weight, &c->via);
}

/* Adds the paths that one batch of random seeds finds, other than `principal`, which may be NULL.
 */
static void add_other_paths(const kr_manifold *m, bool is_among_casters, int batch_size,
                            const kr_refracted_path *principal, float weight) {
    kr_refracted_path found[SEEDS_IF_NONE_FOUND];
    int count = 0;
    for (int i = 0; i < batch_size; i++) {
        kr_vec3 seed = random_seed(m, is_among_casters);
        kr_refracted_path *path = &found[count];
        bool is_new = kr_manifold_walk(m, seed, path) && is_near(path, seed) &&
                      !(principal && kr_refracted_paths_agree(principal, path));
        for (int k = 0; k < count && is_new; k++)
            is_new = !kr_refracted_paths_agree(&found[k], path);
        count += is_new;
        connection c;
        if (is_new && connect(m, path, &c))
            add_connection(m, &c,
                           weight * (float)count_batches(m, is_among_casters, batch_size, path));
    }
}

/* Whether the camera sees this surface, directly or through glass. */
static bool is_seen(const kr_walk *walk, const kr_receiver *receiver) {
    return receiver->at && !walk->specular && walk->bounces <= walk->specular_bounces;
}

/* The square root of what the medium lets through on the straight way out. The refracted way is
 * usually the shorter. */
static float chance_in_medium(const kr_walk *walk, kr_line line) {
    kr_ray ray = kr_ray_from(line, INFINITY, walk->ray.seed);
    kr_hit hit;
    if (!kr_accel_intersect(walk->tracer->accel, KR_SUBSET_REFRACTIVE, &ray, &hit))
        return MIN_CHANCE_IN_MEDIUM;
    kr_span span = kr_span_along(walk->tracer->atmosphere, &walk->media, line, hit.distance);
    return kr_max(sqrtf(kr_max3(kr_span_transmittance(&span, hit.distance))), MIN_CHANCE_IN_MEDIUM);
}

/* The chance of connecting at all. The straight direction to the light stands in for the refracted
 * one, except where the camera sees the receiver: there a wrong guess would show as noise. */
static float roulette_chance(const kr_manifold *m, const kr_light_sample *straight) {
    kr_walk *walk = m->walk;
    const kr_receiver *receiver = m->receiver;
    kr_bsdf_value guess = {.total = kr_splat(1 / KR_PI), .pdf = 1 / KR_PI};
    if (!is_seen(walk, receiver))
        receiver->evaluate(walk, receiver, straight->direction, 0, &guess);
    kr_specular_chain chain = {guess.pdf, INFINITY, 1};
    float light_pdf = kr_light_is_delta(m->light) ? 0 : straight->pdf * m->light->chance;
    float weight =
        kr_max3(walk->throughput * guess.total) * kr_manifold_share(walk, &chain, light_pdf);
    float chance = kr_clamp(weight / ROULETTE_WEIGHT, MIN_CHANCE, 1);
    return receiver->at || walk->media.count == 0
               ? chance
               : chance *
                     chance_in_medium(walk, (kr_line){receiver->position, straight->direction});
}

void kr_walk_light_through_glass(kr_walk *walk, const kr_receiver *receiver, int group,
                                 kr_float4 u) {
    const kr_casters *casters = walk->tracer->casters;
    kr_light_choice choice;
    if (!kr_walk_pick_light(walk, group, u, &choice))
        return;
    kr_light_sample straight;
    bool has_line = choice.light->sample(choice.light, receiver->position, choice.u, &straight);
    if (!has_line)
        straight = (kr_light_sample){.direction = walk->tracer->world->up};
    bool is_behind_glass =
        has_line && kr_casters_cross(casters, (kr_line){receiver->position, straight.direction},
                                     straight.reach);
    float seed_chance =
        kr_min(SEED_CHANCE_PER_SIZE * kr_casters_apparent_size(casters, receiver->position), 1) *
        (is_seen(walk, receiver) ? 1 : INDIRECT_SEED_CHANCE);
    bool tries_seeds = kr_random_next(&walk->random) < seed_chance;
    if (!is_behind_glass && !tries_seeds)
        return;

    kr_manifold m = {
        walk,
        receiver,
        choice.light,
        choice.u,
        kr_mix(~walk->random.state),
        walk->tracer->world->traits & KR_DISPERSES ? kr_walk_wavelength(walk).nanometres : 0};
    float chance = roulette_chance(&m, &straight);
    if (kr_random_next(&walk->random) >= chance)
        return;

    /* Beside a lens, the straight line misses it, and the way to its middle is the better seed. */
    kr_vec3 to_nearest = kr_casters_nearest(casters, receiver->position);
    bool is_among_casters = kr_dot(to_nearest, to_nearest) == 0;
    kr_vec3 second_seed = is_among_casters ? lit_side(receiver) : to_nearest;
    kr_refracted_path principal;
    bool has_principal =
        (is_behind_glass && kr_manifold_walk(&m, straight.direction, &principal)) ||
        (seed_chance == 1 && kr_dot(second_seed, second_seed) > 0 &&
         kr_manifold_walk(&m, second_seed, &principal));
    connection c;
    if (has_principal && connect(&m, &principal, &c))
        add_connection(&m, &c, 1 / chance);
    if (tries_seeds)
        add_other_paths(&m, is_among_casters,
                        !has_principal && is_among_casters && seed_chance == 1 ? SEEDS_IF_NONE_FOUND
                                                                               : 1,
                        has_principal ? &principal : NULL, 1 / (chance * seed_chance));
}
