/* Russian roulette and splitting at a vertex in hair (pbrt-v4, sections 2.2.4 and 2.2.5), with a
 * candidate ray in each SIMD lane.
 *
 * The candidates are a stratified set of 16 BSDF samples, whose weighted sum would estimate the
 * scattered light. Each survives roulette with a probability of its own, so that a vertex may have
 * anything from no branches to 16. A candidate is only a set of random numbers. Its direction and
 * weight are estimated from kr_fiber_lobes, and the BSDF is sampled only for those that survive. */
#include "bsdf/hair/fiber.h"
#include "guiding/ray_features.h"
#include "math/packet_elementary.h"

#include <string.h>

/* A candidate's lobe. TT, which carries most light in pale hair, has 7, TRT has 4, the residual has
 * 1, and R has 4. */
#define LOBES ((kr_vint){1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 0, 0, 0, 0})

/* The candidates of each lobe but the residual, as masks. */
enum { TT_LANES = 0x007f, TRT_LANES = 0x0780, R_LANES = 0xf000 };

/* The part of its lobe that each candidate stands for. */
#define LOBE_SHARES ((kr_float4){1 / 4.F, 1 / 7.F, 1 / 4.F, 1})

/* A candidate's index among those of its lobe. */
#define RANKS ((kr_vfloat){0, 1, 2, 3, 4, 5, 6, 0, 1, 2, 3, 0, 0, 1, 2, 3})

/* Each lobe's candidates form a rank-1 lattice. These are its steps in u[1] and u[2]. */
#define AZIMUTH_STEPS ((kr_float4){0.618034F, 3 / 7.F, 0.618034F, 0})
#define SPREAD_STEPS ((kr_float4){1 / 4.F, 2 / 7.F, 1 / 4.F, 0})

/* Roulette adds noise in proportion to a ray's mean, as well as to its deviation. Systematic
 * sampling cancels some of that, and the control variate cancels all but its own error. These are
 * the fractions of the squared mean that are left, without the control variate and with it. */
#define MEAN_WEIGHT 0.4F
#define MEAN_WEIGHT_WITH_CONTROL 0.1F

/* The greatest splitting factor for unit throughput, so that no branch's throughput falls far below
 * its inverse. */
#define MAX_FACTOR 256

/* An expected number of branches above this is rounded to a whole number. */
#define MIN_ROUNDED_BRANCHES 0.6F

/* The candidate rays of a vertex. */
typedef struct candidates {
    kr_vfloat4 u;    /* the numbers for the BSDF's `sample`, but for x, which is set on survival */
    kr_vrgb weights; /* the estimated throughput after the bounce, before roulette */
    kr_ray_features features;
    kr_vrgb means[KR_LIGHT_PARTS]; /* the predicted radiance, in the cache's units */
    kr_vfloat deviations;          /* the predicted deviation, in the cache's units */
    kr_vfloat probabilities;       /* of surviving */
} candidates;

/* Gives each candidate the value of its lobe. */
KR_INLINE kr_vfloat by_lobe(kr_float4 v) {
    return kr_vselect(TT_LANES | TRT_LANES,
                      kr_vselect(TT_LANES, kr_vsplat(v[KR_TT]), kr_vsplat(v[KR_TRT])),
                      kr_vselect(R_LANES, kr_vsplat(v[KR_R]), kr_vsplat(v[KR_RESIDUAL])));
}

KR_INLINE kr_rgb sum_lanes(kr_vrgb v) {
    return kr_vec(kr_vsum(v.x), kr_vsum(v.y), kr_vsum(v.z));
}

KR_INLINE kr_vfloat mean_square(kr_vrgb v) {
    return kr_vdot(v, v) * (1 / 3.F);
}

/* Gives the candidates their random numbers and weights. Each lobe's lattice is shifted by `u`, so
 * that it covers the cube evenly (Cranley-Patterson rotation). */
static void stratify(const kr_rrs_vertex *vertex, kr_float4 u, candidates *c) {
    const kr_float4 lobe_shifts = {0, 0.3F, 0.6F, 0.9F};
    c->u.y = kr_vfraction(RANKS * by_lobe(AZIMUTH_STEPS) + by_lobe(lobe_shifts + u[1]));
    c->u.z = kr_vfraction(RANKS * by_lobe(SPREAD_STEPS) + by_lobe(lobe_shifts + u[2]));
    c->u.w = kr_vmin((RANKS + u[3]) * by_lobe(LOBE_SHARES), kr_vsplat(KR_BELOW_ONE));
    kr_rgb w[4];
    for (int p = 0; p < 4; p++)
        w[p] = vertex->lobes->albedos[p] * vertex->throughput * LOBE_SHARES[p];
    c->weights = (kr_vrgb){by_lobe((kr_float4){w[0][0], w[1][0], w[2][0], w[3][0]}),
                           by_lobe((kr_float4){w[0][1], w[1][1], w[2][1], w[3][1]}),
                           by_lobe((kr_float4){w[0][2], w[1][2], w[2][2], w[3][2]})};
}

/* Estimates the sine of each candidate's inclination, as kr_longitudinal_sample finds it. */
KR_INLINE kr_vfloat estimate_inclinations(const kr_fiber_lobes *lobes, const kr_vfloat4 *u) {
    kr_float4 mass = 1 - kr_exp4(-2 / kr_max4(lobes->variance, kr_splat(1e-3F)));
    kr_vfloat one_minus_cos =
        kr_vclamp(-kr_vlog(1 - u->z * by_lobe(mass)) * by_lobe(lobes->variance), 0, 2);
    kr_vfloat in_plane = kr_vsqrt(one_minus_cos * (2 - one_minus_cos)) * kr_vcos(KR_PI * u->w);
    return in_plane * by_lobe(lobes->cos_theta) + (1 - one_minus_cos) * by_lobe(lobes->sin_theta);
}

/* Estimates each candidate's azimuth, by the inverse CDF of the trimmed logistic distribution. */
KR_INLINE kr_vfloat estimate_azimuths(const kr_fiber_lobes *lobes, const kr_vfloat4 *u) {
    kr_float4 tail = kr_exp4(-KR_PI / lobes->azimuthal_scale);
    kr_vfloat x = (2 * kr_vfraction(u->y + by_lobe(lobes->azimuthal_phase)) - 1) *
                  by_lobe(KR_BELOW_ONE * (1 - tail) / (1 + tail));
    return by_lobe(lobes->azimuth) + by_lobe(lobes->azimuthal_scale) * kr_vlog((1 + x) / (1 - x));
}

/* Asks the network what each candidate would find. */
static void predict(const kr_rrs_cache *cache, const kr_rrs_vertex *vertex, candidates *c) {
    const kr_frame *frame = &vertex->lobes->frame;
    kr_vfloat sin_theta = estimate_inclinations(vertex->lobes, &c->u);
    kr_vvec3 local = kr_vspherical_direction(kr_vcomplement(sin_theta), sin_theta,
                                             estimate_azimuths(vertex->lobes, &c->u));
    kr_vvec3 directions =
        kr_vstep(kr_vstep(kr_vscale(kr_vsplat3(frame->x), local.x), kr_vsplat3(frame->y), local.y),
                 kr_vsplat3(frame->z), local.z);
    kr_ray_features_compute(vertex, cache->keys.count, &directions, &c->features);

    kr_vfloat outputs[KR_NETWORK_OUTPUTS];
    kr_network_evaluate(&cache->network, c->features.vertex, c->features.vertex_count,
                        (const kr_network_lanes *)c->features.ray, (kr_network_lanes *)outputs);
    const kr_vfloat *control = outputs + KR_OUTPUT_CONTROL_LIGHT,
                    *other = outputs + KR_OUTPUT_OTHER_LIGHTS;
    c->means[KR_CONTROL_LIGHT] = (kr_vrgb){control[0], control[1], control[2]};
    c->means[KR_OTHER_LIGHTS] = (kr_vrgb){other[0], other[1], other[2]};
    c->deviations = outputs[KR_OUTPUT_DEVIATION];
}

/* Sets each candidate's probability in proportion to the noise that it adds to the pixel, which
 * makes variance times cost least. The deviation is taken to have the colour of the mean. */
static void set_probabilities(const kr_rrs_cache *cache, const kr_rrs_vertex *vertex,
                              candidates *c) {
    kr_vrgb mean = kr_vadd(c->means[KR_CONTROL_LIGHT], c->means[KR_OTHER_LIGHTS]);
    kr_vrgb uncontrolled =
        kr_vsub(mean, kr_vmul(c->means[KR_CONTROL_LIGHT], kr_vsplat3(vertex->pixel.control)));
    kr_vfloat relative_variance = c->deviations * c->deviations / mean_square(mean);
    kr_vfloat variance =
        mean_square(kr_vmul(c->weights, mean)) * (relative_variance + MEAN_WEIGHT_WITH_CONTROL) +
        mean_square(kr_vmul(c->weights, uncontrolled)) * (MEAN_WEIGHT - MEAN_WEIGHT_WITH_CONTROL);
    kr_vfloat weight = mean_square(c->weights);
    kr_vfloat squared = variance * kr_square(cache->splitting_scale * vertex->pixel.importance) +
                        weight * kr_square(cache->min_factor);
    c->probabilities = kr_vclamp(kr_vsqrt(kr_vmin(squared, weight * kr_square(MAX_FACTOR))), 0, 1);
}

/* Scales the probabilities so that they sum to a whole number, within the limit. The number of
 * branches is then certain, and adds no noise. Only a vertex that deserves much less than one
 * branch may end its path. */
static void round_branch_count(int max_branches, candidates *c) {
    float expected = kr_vsum(c->probabilities);
    if (!(expected > MIN_ROUNDED_BRANCHES))
        return;
    int count = (int)kr_clamp(expected + 0.5F, 1, (float)max_branches);
    c->probabilities = kr_vmin(c->probabilities * ((float)count / expected), kr_vsplat(1));
}

static void copy_prediction(const kr_rrs_cache *cache, const candidates *c, int lane,
                            kr_rrs_prediction *prediction) {
    const kr_ray_features *features = &c->features;
    memcpy(prediction->inputs, features->vertex, (size_t)features->vertex_count * sizeof(float));
    for (int i = 0; i < features->ray_count; i++)
        prediction->inputs[features->vertex_count + i] = features->ray[i][lane];
    for (int part = 0; part < KR_LIGHT_PARTS; part++)
        prediction->radiance[part] = kr_vlane(&c->means[part], lane) * cache->radiance_scale;
}

/* Chooses the survivors by systematic sampling: the probabilities are laid end to end, and points
 * one unit apart, from `u`, pick among them. Their number then varies as little as it can. Where a
 * point falls within its candidate is a fresh uniform number, which is left in c->u.x. */
static kr_mask select_survivors(int max_branches, float u, candidates *c) {
    kr_vfloat starts, ends;
    float sum = 1 - u; /* this puts the points at the whole numbers from 1 up */
    for (int lane = 0; lane < KR_RRS_CANDIDATES; lane++) {
        starts[lane] = sum;
        ends[lane] = sum += c->probabilities[lane];
    }
    kr_vfloat last_point = kr_vto_float(kr_vto_int(ends));
    c->u.x = (last_point - starts) / (ends - starts);
    kr_mask survivors = kr_vless(starts, last_point);
    bool has_rounded_up = sum >= (float)(max_branches + 1);
    return has_rounded_up ? survivors & (survivors - 1) : survivors;
}

/* Lists the survivors as branches. The BSDF's `sample` divides the range of u[0] among the lobes,
 * so a branch's u[0] goes into that of its lobe, and its weight is its share of that range. */
static void list_branches(const kr_rrs_vertex *vertex, const candidates *c, kr_mask survivors,
                          kr_rrs_split *split) {
    const kr_float4 pmf = kr_lobe_pmf(kr_lobe_means(vertex->lobes->albedos));
    const kr_float4 cdf = {0, pmf[0], pmf[0] + pmf[1], pmf[0] + pmf[1] + pmf[2]};
    split->count = 0;
    KR_FOR_LANES (lane, survivors) {
        int lobe = LOBES[lane];
        kr_float4 u = kr_vlane4(&c->u, lane);
        u[0] = kr_min(cdf[lobe] + pmf[lobe] * u[0], KR_BELOW_ONE);
        split->branches[split->count++] =
            (kr_rrs_branch){u, pmf[lobe] * LOBE_SHARES[lobe] / c->probabilities[lane]};
    }
}

/* Returns the sum of all the candidates' predictions, less the survivors' estimate of that sum. */
static kr_rgb control_variate(const kr_rrs_cache *cache, const kr_rrs_vertex *vertex,
                              const candidates *c, kr_mask survivors) {
    if (!(kr_max3(vertex->pixel.control) > 0))
        return kr_splat(0);
    kr_vfloat factors = kr_vselect(survivors, 1 - 1 / c->probabilities, kr_vsplat(1));
    return sum_lanes(kr_vscale(kr_vmul(c->weights, c->means[KR_CONTROL_LIGHT]), factors)) *
           vertex->pixel.control * cache->radiance_scale;
}

void kr_rrs_cache_split(const kr_rrs_cache *cache, const kr_rrs_vertex *vertex, kr_float4 u,
                        kr_rrs_split *split, kr_rrs_predictions *predictions) {
    candidates c;
    stratify(vertex, u, &c);
    predict(cache, vertex, &c);
    set_probabilities(cache, vertex, &c);
    int max_branches = cache->never_splits ? 1 : vertex->max_branches;
    round_branch_count(max_branches, &c);
    kr_mask survivors = select_survivors(max_branches, u[0], &c);
    list_branches(vertex, &c, survivors, split);
    split->control_variate = control_variate(cache, vertex, &c, survivors);
    if (!predictions)
        return;
    for (int part = 0; part < KR_LIGHT_PARTS; part++)
        predictions->total[part] =
            sum_lanes(kr_vmul(c.weights, c.means[part])) * cache->radiance_scale;
    kr_rrs_prediction *next = predictions->branches;
    KR_FOR_LANES (lane, survivors)
        copy_prediction(cache, &c, lane, next++);
}
