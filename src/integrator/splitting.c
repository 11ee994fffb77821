/* Learned Russian roulette and splitting (RRS) at a vertex in hair (pbrt-v4, sections 2.2.4 and
 * 2.2.5). Each lobe of the BSDF gets a splitting factor from the cache in rrs_cache.h. A factor
 * under 1 is a survival probability, and one over 1 is a mean number of branches.
 *
 * The training paths of the pilot pass do not split. They record what each of their rays went on to
 * find. */
#include "bsdf/hair/fiber.h"
#include "bsdf/hair/fiber_lobes.h"
#include "integrator/path_state.h"

/* The greatest number of branches at one vertex. */
enum { MAX_BRANCHES = 16 };

/* A branch that is this many splits deep splits no further, which bounds the recursion. */
enum { MAX_SPLIT_DEPTH = 12 };

/* The steps of the low-discrepancy sequence R3, in lanes 1 to 3 (Roberts 2018, "The Unreasonable
 * Effectiveness of Quasirandom Sequences"). */
#define R3_STEPS ((kr_float4){0, 0.8191725F, 0.6710436F, 0.5497005F})

/* A path has at most this many branches for each unit of its throughput, so that no branch's
 * throughput falls far below its inverse. */
#define MAX_SPLITTING_FACTOR 64

static float root_mean_square(kr_rgb value) {
    return sqrtf(kr_dot(value, value) * (1 / 3.F));
}

/* Each lobe's albedo, and a typical direction for it. */
typedef struct kr_lobe_albedos {
    kr_float4 albedos;
    kr_vec3 directions[4];
} kr_lobe_albedos;

/* Returns each lobe's albedo and typical direction. A model that does not report them counts as one
 * lobe that goes straight on. */
static kr_lobe_albedos lobe_albedos_at(const kr_interaction *at, const kr_bsdf_state *bsdf) {
    kr_lobe_albedos lobe_albedos = {.albedos = {1}, .directions = {-at->wo}};
    if (!at->material->model->approximate_lobes)
        return lobe_albedos;
    kr_fiber_lobes lobes;
    at->material->model->approximate_lobes(bsdf, &lobes);
    lobe_albedos.albedos = kr_lobe_means(lobes.albedos);
    for (int p = 0; p < 4; p++)
        lobe_albedos.directions[p] = kr_fiber_direction(
            &lobes.frame,
            (kr_fiber_angles){{lobes.sin_theta[p], lobes.cos_theta[p]}, lobes.azimuth[p]});
    return lobe_albedos;
}

void kr_rrs_record_vertex(kr_path_state *path, const kr_interaction *at, const kr_bsdf_state *bsdf,
                          float u) {
    kr_training_path *training = path->training;
    if (training->count == KR_MAX_RECORDED_VERTICES)
        return;
    kr_lobe_albedos lobe_albedos = lobe_albedos_at(at, bsdf);
    kr_vec3 direction = lobe_albedos.directions[kr_lobe_sample(lobe_albedos.albedos, u)];
    training->vertices[training->count++] = (kr_recorded_vertex){
        kr_rrs_bins(path->hair.optical_depths, at->point.tangent, direction), training->radiance,
        root_mean_square(path->throughput), path->counts->rays + path->counts->shadow_rays};
}

void kr_rrs_record_path(const kr_path_state *path) {
    const kr_training_path *training = path->training;
    uint64_t rays = path->counts->rays + path->counts->shadow_rays;
    if (!isfinite(kr_sum4(training->radiance)))
        return;
    kr_rrs_sums_record(&training->statistics->paths, kr_sum4(training->radiance), rays);
    kr_rrs_sums_record(&training->statistics->regions[training->region],
                       kr_sum4(training->radiance), rays);
    for (const kr_recorded_vertex *vertex = training->vertices;
         vertex < training->vertices + training->count; vertex++)
        for (int lane = 0; lane < 4; lane++) /* the light lanes of optical_depth_grid.h */
            if (vertex->bins[lane] >= 0)
                kr_rrs_sums_record(&training->statistics->scattered[lane][vertex->bins[lane]],
                                   (training->radiance - vertex->radiance)[lane] /
                                       vertex->throughput,
                                   rays - vertex->rays);
}

/* Returns the expected number of branches for each lobe. A total over 1 is scaled down by the
 * radiance's relative standard deviation, since splitting helps only as far as the branches differ.
 */
static kr_float4 splitting_factors(const kr_path_state *path, const kr_interaction *at,
                                   const kr_lobe_albedos *lobe_albedos) {
    const kr_rrs_cache *rrs_cache = path->tracer->rrs_cache;
    kr_float4 factors = lobe_albedos->albedos * root_mean_square(path->throughput);
    for (int lobe = 0; lobe < 4; lobe++)
        if (factors[lobe] > 0) {
            kr_int4 bins = kr_rrs_bins(path->hair.optical_depths, at->point.tangent,
                                       lobe_albedos->directions[lobe]);
            float factor = path->pixel_importance * kr_rrs_splitting_factor(rrs_cache, bins);
            factors[lobe] *= kr_min(factor, MAX_SPLITTING_FACTOR);
        }
    float sum = kr_sum4(factors);
    float max_branches = path->split_depth < MAX_SPLIT_DEPTH ? MAX_BRANCHES : 1;
    return sum > 1
               ? factors * (kr_clamp(sum * rrs_cache->relative_deviation, 1, max_branches) / sum)
               : factors;
}

/* What the branches of one vertex share. */
typedef struct split_vertex {
    const kr_interaction *at;
    const kr_bsdf_state *bsdf;
    kr_float4 factors;       /* the expected number of branches for each lobe */
    kr_float4 probabilities; /* those with which the BSDF's `sample` picks each lobe */
    kr_float4 u;             /* the random numbers of branch 0 */
} split_vertex;

/* Samples the BSDF for the branch with this index, and bounces. Returns false if there is no such
 * branch, or it ends at once.
 *
 * Lobes are chosen by systematic sampling: the factors are laid end to end, and the branches lie
 * one unit apart along them. The other numbers are spread out along the sequence R3. */
static bool sample_branch(kr_path_state *path, const split_vertex *split, int index) {
    float position = split->u[0] + (float)index, cdf = 0;
    int lobe = 0;
    for (; lobe < 3 && position >= split->factors[lobe]; lobe++) {
        position -= split->factors[lobe];
        cdf += split->probabilities[lobe];
    }
    if (position >= split->factors[lobe])
        return false;
    kr_float4 u = kr_fraction4(split->u + R3_STEPS * (float)index);
    u[0] = kr_min(cdf + split->probabilities[lobe] * position / split->factors[lobe], KR_BELOW_ONE);
    path->throughput *= split->probabilities[lobe] / split->factors[lobe];
    kr_bsdf_sample sample;
    return split->at->material->model->sample(split->bsdf, u, &path->random, &sample) &&
           kr_path_bounce(path, split->at, &sample);
}

bool kr_path_split(kr_path_state *path, const kr_interaction *at, const kr_bsdf_state *bsdf) {
    kr_lobe_albedos lobe_albedos = lobe_albedos_at(at, bsdf);
    const split_vertex split = {at, bsdf, splitting_factors(path, at, &lobe_albedos),
                                kr_lobe_pmf(lobe_albedos.albedos),
                                kr_path_get_4d(path, KR_SET_BSDF)};
    for (int index = 1; split.u[0] + (float)index < kr_sum4(split.factors); index++) {
        kr_path_state branch;
        kr_path_state_copy(&branch, path);
        branch.first_dimension_set = kr_hash(path->first_dimension_set, (uint64_t)index);
        branch.random = kr_random_stream(path->random.state, branch.first_dimension_set);
        branch.split_depth++;
        bool survives = sample_branch(&branch, &split, index);
        branch.hair = (kr_hair_vertex){0};
        if (survives)
            kr_path_loop(&branch);
    }
    return sample_branch(path, &split, 0);
}
