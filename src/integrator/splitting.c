/* Applying learned Russian roulette and splitting (RRS) to a path at a vertex in hair, and keeping
 * the records of the pilot pass. guiding/rrs_cache.h explains the method, and makes the decisions.
 */
#include "integrator/path_state.h"

/* A branch that is this many splits deep splits no further, which bounds the recursion. */
enum { MAX_SPLIT_DEPTH = 12 };

/* A shadow ray's survival probability is at least this times the throughput times the BSDF. That
 * keeps a dim light's own AOV from being all fireflies. */
#define MIN_SHADOW_FACTOR 0.25F

/* A stochastic BSDF is evaluated this many times for each shadow ray that a value of 1 would earn,
 * up to MAX_EVALUATIONS. */
#define EVALUATIONS_PER_SHADOW_RAY 0.1F
#define MAX_EVALUATIONS 12

/* Describes the BSDF's lobes. A model that cannot counts as one lobe that goes straight on. */
static void approximate_lobes(const kr_interaction *at, const kr_bsdf_state *bsdf,
                              kr_fiber_lobes *lobes) {
    if (at->material->model->approximate_lobes)
        at->material->model->approximate_lobes(bsdf, lobes);
    else
        kr_fiber_lobes_straight(&at->point, at->wo, lobes);
}

/* Asks the cache what to do at this vertex. Only a path that starts on a fibre gets the control
 * variate, since that goes into the layer of light that hair has scattered repeatedly. */
static void decide(const kr_path_state *path, const kr_interaction *at, const kr_bsdf_state *bsdf,
                   kr_rrs_split *split, kr_rrs_predictions *predictions) {
    const kr_rrs_cache *cache = path->tracer->rrs_cache;
    kr_fiber_lobes lobes;
    approximate_lobes(at, bsdf, &lobes);
    kr_rrs_vertex vertex = {
        .depths = path->hair.optical_depths,
        .lobes = &lobes,
        .throughput = path->throughput,
        .pixel = path->pixel,
        .bounces_left = path->max_bounces < 0 ? -1 : path->max_bounces - path->bounces - 1,
        .max_branches = path->split_depth < MAX_SPLIT_DEPTH ? KR_RRS_CANDIDATES : 1};
    if (!kr_path_starts_on_fiber(path))
        vertex.pixel.lanes *= (kr_float4){0, 0, 0, 1};
    KR_DISPATCH(cache->isa, kr_rrs_cache_split)
    (cache, &vertex, kr_path_get_4d(path, KR_SET_BSDF), split, predictions);
}

/* Samples the BSDF for one branch, and bounces. Returns false if the branch ends at once.
 * `prediction` is read only in the pilot pass. */
static bool start_branch(kr_path_state *path, const kr_interaction *at, const kr_bsdf_state *bsdf,
                         const kr_rrs_branch *branch, const kr_rrs_prediction *prediction) {
    kr_bsdf_sample sample;
    path->throughput *= branch->weight;
    if (!at->material->model->sample(bsdf, branch->u, &path->random, &sample) ||
        !kr_path_bounce(path, at, &sample))
        return false;
    if (path->training)
        path->estimate = kr_rrs_batch_add_ray(path->training->batch, path->estimate, prediction,
                                              path->throughput);
    return true;
}

bool kr_path_split(kr_path_state *path, const kr_interaction *at, const kr_bsdf_state *bsdf) {
    kr_rrs_split split;
    kr_rrs_predictions predictions;
    decide(path, at, bsdf, &split, path->training ? &predictions : NULL);
    if (kr_max3(kr_abs4(split.control_variate)) > 0)
        kr_path_add_multiple_scattering(path, path->tracer->rrs_cache->keys.brightest,
                                        split.control_variate);
    for (int part = 0; path->training && part < KR_LIGHT_PARTS; part++)
        path->estimate->one_step[part] += predictions.total[part];

    for (int i = 1; i < split.count; i++) {
        kr_path_state branch;
        kr_path_state_copy(&branch, path);
        branch.first_dimension_set = kr_hash(path->first_dimension_set, (uint64_t)i);
        branch.random = kr_random_stream(path->random.state, branch.first_dimension_set);
        branch.split_depth++;
        bool survives =
            start_branch(&branch, at, bsdf, &split.branches[i], &predictions.branches[i]);
        branch.hair = (kr_hair_vertex){0};
        if (survives)
            kr_path_loop(&branch);
    }
    return split.count > 0 && start_branch(path, at, bsdf, split.branches, predictions.branches);
}

static int shadow_bin(const kr_path_state *path, const kr_sampled_light *sampled) {
    return kr_rrs_shadow_bin(path->tracer->rrs_cache, path->hair.optical_depths, sampled->light,
                             sampled->sample.direction);
}

/* Returns what a light sample adds to the pixel if it is unoccluded, before roulette. */
static kr_rgb unoccluded_radiance(const kr_sampled_light *sampled, kr_rgb weight) {
    return weight * sampled->sample.radiance / sampled->sample.pdf;
}

float kr_path_shadow_survival(const kr_path_state *path, const kr_sampled_light *sampled,
                              kr_rgb weight) {
    return kr_max(kr_rrs_shadow_survival(path->tracer->rrs_cache, shadow_bin(path, sampled),
                                         unoccluded_radiance(sampled, weight), path->pixel),
                  kr_max3(weight) * MIN_SHADOW_FACTOR);
}

int kr_path_fiber_evaluations(const kr_path_state *path, const kr_sampled_light *sampled) {
    float rays = kr_path_shadow_survival(path, sampled, path->throughput);
    return (int)kr_clamp(rays * EVALUATIONS_PER_SHADOW_RAY, 1, MAX_EVALUATIONS);
}

void kr_path_record_light(const kr_path_state *path, const kr_light *light, kr_rgb radiance,
                          int64_t scatterings) {
    int part = kr_rrs_light_part(path->tracer->rrs_cache, light);
    path->estimate->one_step[part] += radiance;
    path->training->radiance += radiance;
    if (part == KR_CONTROL_LIGHT && scatterings > 1 && kr_path_starts_on_fiber(path))
        path->training->multiple += radiance;
}

/* The noise of a shadow ray's roulette is not the scattered ray's to answer for, so these two take
 * it out of the one-step estimate. A skipped ray counts at the learned visibility. */
void kr_path_record_skipped_shadow_ray(const kr_path_state *path, const kr_sampled_light *sampled,
                                       kr_rgb weight) {
    const kr_rrs_cache *cache = path->tracer->rrs_cache;
    path->estimate->one_step[kr_rrs_light_part(cache, sampled->light)] +=
        unoccluded_radiance(sampled, weight) * cache->visibility[shadow_bin(path, sampled)];
}

void kr_path_record_shadow_ray(const kr_path_state *path, const kr_sampled_light *sampled,
                               kr_rgb weight, float survival_probability) {
    kr_rrs_batch *batch = path->training->batch;
    int bin = shadow_bin(path, sampled);
    batch->shadow_rays[bin]++;
    batch->unoccluded[bin] += kr_max3(weight) > 0 ? 1.F : 0.F;
    path->estimate->one_step[kr_rrs_light_part(path->tracer->rrs_cache, sampled->light)] +=
        unoccluded_radiance(sampled, weight) * (1 - 1 / survival_probability);
}
