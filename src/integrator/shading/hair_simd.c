/* Shading hair with learned Russian roulette and splitting (RRS). guiding/rrs_cache.h explains the
 * method, and makes the decisions: which shadow rays to trace, and which directions to follow. */
#include "integrator/shading/offset_resampling.h"
#include "integrator/shading/shading.h"

/* The light samples for each group. Hair takes several because most miss its narrow lobes, and so
 * cost no shadow ray. */
enum { LIGHT_SAMPLES_AT_FIRST_HIT = 4, LIGHT_SAMPLES = 2 };

/* A shadow ray's survival probability is at least this times the throughput times the BSDF. That
 * keeps a dim light's own AOV from being all fireflies. */
#define MIN_SHADOW_FACTOR 0.25F

/* A shadow ray from the first hit is this many times as likely to survive. Those rays are coherent
 * and well stratified, and they alone make the layers of single scattering. */
#define FIRST_HIT_SHADOW_FACTOR 3

/* A stochastic BSDF is evaluated this many times for each shadow ray that a value of 1 would earn,
 * up to MAX_EVALUATIONS. */
#define EVALUATIONS_PER_SHADOW_RAY 0.1F
#define MAX_EVALUATIONS 12

/* The floor on a far-field pdf, since a `scatter_pdf` of 0 would turn MIS off. */
#define MIN_FAR_FIELD_PDF 1e-20F

/* Returns the probability, not yet limited to 1, that one lane's shadow ray survives. `weight` is
 * the factor on the light's radiance over its pdf. */
static float shadow_survival(const kr_rrs_cache *cache, const kr_hair_vertex *hair,
                             const kr_light_samples *light, int lane, kr_rgb weight) {
    int bin = kr_rrs_shadow_bin(cache, &hair->depths, light->lights[lane],
                                kr_vlane(&light->direction, lane));
    kr_rgb radiance = weight * kr_vlane(&light->radiance, lane) / light->pdf[lane];
    return kr_max(kr_rrs_shadow_survival(cache, bin, radiance, hair->pixel),
                  kr_max3(weight) * MIN_SHADOW_FACTOR);
}

static void set_shadow_survival(kr_path_pool *pool, kr_vertices *vertices,
                                kr_shadow_roulette *roulette) {
    KR_FOR_LANES (lane, roulette->lanes)
        roulette->survival[lane] =
            shadow_survival(pool->tracer->rrs_cache, &vertices->lanes[lane].hair, roulette->light,
                            lane, kr_vlane(&roulette->weight, lane));
    roulette->survival *= kr_vselect(kr_vpath_is_first(&vertices->state),
                                     kr_vsplat(FIRST_HIT_SHADOW_FACTOR), kr_vsplat(1));
}

/* The kr_evaluate_function of hair. A light sample that is to be resampled across the strand gets
 * only an estimate. The more light is at stake, the more evaluations of a stochastic BSDF it
 * averages. */
static void evaluate(kr_path_pool *pool, kr_vertices *vertices, kr_mask lanes,
                     const kr_light_samples *light, kr_bsdf_values *values) {
    KR_FOR_LANES (lane, lanes) {
        kr_path *path = vertices->packet.paths[lane];
        kr_vertex *vertex = &vertices->lanes[lane];
        kr_rgb mean;
        vertex->hair.is_resampled = kr_estimate_over_offsets(pool, vertices, lane, light, &mean);
        if (vertex->hair.is_resampled) {
            kr_vset_lane(&values->total, lane, mean);
            values->pdf[lane] = 0;
            continue;
        }
        const kr_material *material = vertex->at.material;
        float count = 1;
        if (material->traits & KR_IS_STOCHASTIC)
            count = shadow_survival(pool->tracer->rrs_cache, &vertex->hair, light, lane,
                                    path->throughput) *
                    EVALUATIONS_PER_SHADOW_RAY;
        kr_bsdf_value *value = &values->by_lobe[lane];
        kr_average_evaluations(material, &vertex->bsdf, kr_vlane(&light->direction, lane),
                               (int)kr_clamp(count, 1, MAX_EVALUATIONS), &path->random, value);
        kr_vset_lane(&values->total, lane, value->total);
        values->pdf[lane] = value->pdf;
    }
}

/* Takes the surviving light samples that `evaluate` has only estimated. */
static kr_mask resample(kr_path_pool *pool, kr_vertices *vertices,
                        const kr_shadow_roulette *roulette, kr_mask survivors, const kr_vfloat *u) {
    kr_mask resampled = 0;
    KR_FOR_LANES (lane, survivors) {
        if (!vertices->lanes[lane].hair.is_resampled)
            continue;
        const float survival = roulette->survival[lane];
        kr_add_resampled_light(pool, vertices, lane, roulette->light, survival,
                               (*u)[lane] / survival);
        resampled |= kr_lane_if(true, lane);
    }
    return resampled;
}

/* Keeps what a branch needs to find this vertex's BSDF again. Its hit is still this vertex's. */
static void remember_vertex(kr_path_pool *pool, kr_vertices *vertices, int lane, int branch,
                            kr_path *path) {
    (void)pool, (void)branch;
    path->previous_ray = vertices->lanes[lane].hair.ray;
    path->previous_hit = path->hit;
}

/* The kr_sample_function of hair, which takes each branch's numbers and weight from its split. */
static kr_mask sample(kr_path_pool *pool, kr_vertices *vertices, kr_mask lanes,
                      const kr_vsampler *sampler, int branch, kr_bsdf_samples *samples) {
    (void)sampler;
    kr_mask sampled = 0, is_far_field = 0;
    kr_vfloat weights = kr_vsplat(0);
    KR_FOR_LANES (lane, lanes) {
        const kr_vertex *vertex = &vertices->lanes[lane];
        const kr_rrs_branch *chosen = &vertex->hair.split.branches[branch];
        sampled |= kr_lane_if(vertex->at.material->model->sample(
                                  vertex->hair.sampled_bsdf, chosen->u,
                                  &vertices->packet.paths[lane]->random, &samples->by_lane[lane]),
                              lane);
        is_far_field |= kr_lane_if(vertex->hair.sampled_bsdf != &vertex->bsdf, lane);
        weights[lane] = chosen->weight;
    }
    kr_load_bsdf_samples(samples, sampled);
    samples->wi = kr_vnormalize(samples->wi);
    samples->weight = kr_vscale(samples->weight, weights);

    /* The MIS weights sum to 1 only if both use the pdf that the light samples used. */
    KR_FOR_LANES (lane, pool->tracer->lights->can_be_hit ? sampled & is_far_field : 0) {
        const kr_vertex *vertex = &vertices->lanes[lane];
        kr_bsdf_value value;
        vertex->at.material->model->eval(&vertex->bsdf, samples->by_lane[lane].wi,
                                         &vertices->packet.paths[lane]->random, &value);
        samples->pdf[lane] = kr_max(value.pdf, MIN_FAR_FIELD_PDF);
    }
    return sampled;
}

/* Sets up a vertex's BSDF, and its far-field form for light samples where that is allowed. */
static void set_up_bsdf(const kr_path_pool *pool, kr_path *path, kr_vertex *vertex) {
    const kr_interaction *at = &vertex->at;
    const kr_material *material = at->material;
    kr_bsdf_state *near_field = &vertex->bsdf;
    if (material->averaged && kr_may_use_far_field(pool->tracer->camera, path, at)) {
        material->model->setup(material->averaged, &at->point, at->wo, &vertex->bsdf);
        near_field = &vertex->hair.near_field;
    }
    material->model->setup(material->data, &at->point, at->wo, near_field);
    vertex->hair.sampled_bsdf = near_field;
}

/* Asks the cache which branches to follow from a vertex, and adds its control variate. Only a path
 * that starts on a fibre gets that, since it goes into the layer of light that hair has scattered
 * repeatedly. */
static void split(kr_path_pool *pool, kr_path *path, kr_vertex *vertex, kr_float4 u) {
    const kr_rrs_cache *cache = pool->tracer->rrs_cache;
    const kr_interaction *at = &vertex->at;
    kr_hair_vertex *hair = &vertex->hair;
    kr_fiber_lobes lobes;
    if (at->material->model->approximate_lobes)
        at->material->model->approximate_lobes(hair->sampled_bsdf, &lobes);
    else
        kr_fiber_lobes_straight(&at->point, at->wo, &lobes);
    int room = kr_pool_max_branches(pool, path);
    kr_rrs_vertex question = {
        .depths = &hair->depths,
        .lobes = &lobes,
        .throughput = path->throughput,
        .pixel = hair->pixel,
        .bounces_left = pool->tracer->settings->max_bounces < 0 ? -1 : path->bounces_left - 1,
        .max_branches = room < KR_RRS_CANDIDATES ? room : KR_RRS_CANDIDATES};
    if (!kr_sample_starts_on_fiber(path->sample))
        question.pixel.control = kr_splat(0);
    kr_rrs_cache_split(cache, &question, u, &hair->split,
                       pool->stream->training ? &hair->predictions : NULL);
    if (kr_max3(kr_abs4(hair->split.control_variate)) > 0)
        kr_add_multiple_scattering(pool, path, cache->keys.brightest, hair->split.control_variate);
}

void kr_set_up_hair(kr_path_pool *pool, kr_vertices *vertices, kr_vertex_sampling *sampling) {
    const kr_rrs_cache *cache = pool->tracer->rrs_cache;
    vertices->evaluate = evaluate;
    vertices->has_bsdf = vertices->packet.active;
    kr_load_vertices(vertices);
    kr_float4 u[KR_LANES];
    kr_vstore(u,
              kr_vsampler_get_4d(pool->tracer->sobol_pairs, &vertices->state.sampler, KR_SET_BSDF));
    kr_mask goes_on = ~kr_futile_bounces(pool->tracer, vertices);
    KR_FOR_LANES (lane, vertices->packet.active) {
        kr_path *path = vertices->packet.paths[lane];
        kr_vertex *vertex = &vertices->lanes[lane];
        const kr_pixel_sample *pixel = &path->sample->pixel;
        set_up_bsdf(pool, path, vertex);
        vertex->hair.ray = path->ray;
        kr_optical_depth_grid_lookup(cache->grid, vertex->at.origin, &vertex->hair.depths);
        vertex->hair.pixel =
            kr_rrs_cache_pixel(pool->stream->training ? NULL : cache, pixel->x, pixel->y);
        if (!kr_has_lane(goes_on, lane))
            continue;
        split(pool, path, vertex, u[lane]);
        sampling->bsdf.counts[lane] = vertex->hair.split.count;
    }
    sampling->lights.counts =
        kr_vselect_int(kr_vpath_is_first(&vertices->state),
                       kr_vsplat_int(LIGHT_SAMPLES_AT_FIRST_HIT), kr_vsplat_int(LIGHT_SAMPLES));
    sampling->lights.set_survival = set_shadow_survival;
    sampling->lights.resample = resample;
    /* The roulette threshold stays 0, since RRS has already chosen the branches that survive. */
    sampling->bsdf.sample = sample;
    sampling->bsdf.finish = remember_vertex;
}

const kr_shading kr_hair_shading = {kr_find_interactions, kr_set_up_hair};
