/* The cache for learned Russian roulette and splitting (RRS) in hair. It follows Vorba and Krivanek
 * 2016, "Adjoint-Driven Russian Roulette and Splitting in Light Transport Simulation", and Rath et
 * al. 2022, "EARS: Efficiency-Aware Russian Roulette and Splitting", with three changes.
 *
 * 1. Hair is too fine for a cache over space. A small network (network.h) predicts what a ray will
 *    find from its direction and its depth in the hair (ray_features.h).
 * 2. A vertex considers 16 candidate rays, and follows each with a probability in proportion to the
 *    noise that this one ray adds. The noise of later rays is not counted, since their own vertices
 *    split for it.
 * 3. The predicted radiance is a control variate (Szecsi et al. 2003,
 *    "Variance Reduction for Russian-Roulette"). A vertex adds the prediction for every candidate,
 *    and subtracts it again from those that it follows. Roulette then loses only the prediction's
 *    error. This is done for the brightest light alone, the control light, so that the term belongs
 *    to one layer.
 *
 * Every probability is divided out, and the control variate's mean is zero. So a poor prediction
 * adds noise but never bias. rrs_training.h fills the cache. */
#pragma once

#include "bsdf/hair/fiber_lobes.h"
#include "guiding/network.h"
#include "guiding/optical_depth_grid.h"
#include "guiding/pixel_map.h"

/* The number of candidate rays at a vertex, and so the greatest number of branches. */
enum { KR_RRS_CANDIDATES = KR_NETWORK_WIDTH };

/* Radiance is predicted in two parts: that from the control light, and that from all others. */
enum { KR_CONTROL_LIGHT, KR_OTHER_LIGHTS, KR_LIGHT_PARTS };

/* The network's inputs (ray_features.h) that describe the vertex, and those that describe the ray.
 * Each has a fixed number, and more for each key light. */
enum {
    KR_VERTEX_FEATURES = 16,
    KR_VERTEX_FEATURES_PER_KEY = 4,
    KR_RAY_FEATURES = 7,
    KR_RAY_FEATURES_PER_KEY = 4
};

/* Returns the number of the network's inputs with this many key lights. */
static inline int kr_feature_count(int key_count) {
    return KR_VERTEX_FEATURES + KR_RAY_FEATURES +
           key_count * (KR_VERTEX_FEATURES_PER_KEY + KR_RAY_FEATURES_PER_KEY);
}

/* The network's outputs, in units of the cache's `radiance_scale`. The first of each part's three
 * channels is its mean radiance in red. The deviation is that of the ray's one-step estimate: the
 * light found up to its next vertex in hair, plus the prediction for the rays from there. */
enum { KR_OUTPUT_CONTROL_LIGHT = 0, KR_OUTPUT_DEVIATION = 3, KR_OUTPUT_OTHER_LIGHTS = 4 };

/* Shadow rays are binned by their light lane, and by their optical depth. */
enum { KR_SHADOW_DEPTH_BINS = 24, KR_SHADOW_BINS = (KR_KEY_LIGHTS + 1) * KR_SHADOW_DEPTH_BINS };

/* The cache. The pilot pass changes it between rounds, and it is constant during a render. */
typedef struct kr_rrs_cache {
    kr_key_lights keys; /* the brightest is the control light */
    const kr_optical_depth_grid *grid;
    kr_network network;
    float visibility[KR_SHADOW_BINS]; /* the probability that a shadow ray is unoccluded */
    /* The hair's mean radiance in the picture, in nits. It is 0 until the pilot has found light. */
    float radiance_scale;
    /* The splitting factor of a ray with unit throughput whose deviation is `radiance_scale`. A
     * splitting factor is the expected number of rays that are followed. */
    float splitting_scale;
    /* Does for shadow rays what `splitting_scale` does for scattered rays. */
    float shadow_scale;
    /* The floor on splitting factors for unit throughput, however dark the prediction. It bounds
     * the weight that a path can gain by surviving roulette. */
    float min_factor;
    bool never_splits; /* the pilot pass starts so, to see whether plain sampling is good enough */
    kr_pixel_map pixels;
    kr_isa isa; /* the instruction set to evaluate and train the network with */
} kr_rrs_cache;

/* A vertex in hair, as the cache sees it. */
typedef struct kr_rrs_vertex {
    const kr_optical_depths *depths;
    const kr_fiber_lobes *lobes;
    kr_rgb throughput;     /* that of the path as it arrives */
    kr_pixel_policy pixel; /* from kr_rrs_cache_pixel */
    int64_t bounces_left;  /* after this one; it is negative if there is no limit */
    int max_branches;      /* from 1 to KR_RRS_CANDIDATES */
} kr_rrs_vertex;

/* A ray to follow. */
typedef struct kr_rrs_branch {
    kr_float4 u;  /* the random numbers to give to the BSDF's `sample` */
    float weight; /* multiplies the throughput, as well as that sample's own weight */
} kr_rrs_branch;

/* What is to be done at a vertex. */
typedef struct kr_rrs_split {
    /* The control variate, times the throughput. It is to be added as multiply scattered light from
     * the control light. It may be negative, and its mean is zero. */
    kr_rgb control_variate;
    int count; /* of branches; at 0, the path ends */
    kr_rrs_branch branches[KR_RRS_CANDIDATES];
} kr_rrs_split;

/* The network's inputs for one ray, and the radiance that it predicted from them, in nits. */
typedef struct kr_rrs_prediction {
    float inputs[KR_MAX_NETWORK_INPUTS];
    kr_rgb radiance[KR_LIGHT_PARTS];
} kr_rrs_prediction;

/* What training needs to know of a split. */
typedef struct kr_rrs_predictions {
    /* The predicted radiance that all the candidates bring, times the throughput. */
    kr_rgb total[KR_LIGHT_PARTS];
    kr_rrs_prediction branches[KR_RRS_CANDIDATES];
} kr_rrs_predictions;

/* Plays Russian roulette and splits at a vertex. `u` holds four uniform numbers. `predictions` is
 * filled too, unless it is NULL. */
void kr_rrs_cache_split(const kr_rrs_cache *cache, const kr_rrs_vertex *vertex, kr_float4 u,
                        kr_rrs_split *split, kr_rrs_predictions *predictions)
    KR_PER_ISA(kr_rrs_cache_split);
KR_DISPATCHED(kr_rrs_cache_split);

/* Returns the policy for the paths of the frame's pixel (x, y). If `cache` is NULL, that has no
 * control variate and an importance of 1. */
kr_pixel_policy kr_rrs_cache_pixel(const kr_rrs_cache *cache, int x, int y);

/* Returns the bin of a shadow ray from a point in hair toward a light. */
int kr_rrs_shadow_bin(const kr_rrs_cache *cache, const kr_optical_depths *depths,
                      const kr_light *light, kr_vec3 direction);

/* Returns the probability, not yet limited to 1, with which to trace a shadow ray in this bin.
 * `radiance` is what it would add to the pixel if it were unoccluded. */
float kr_rrs_shadow_survival(const kr_rrs_cache *cache, int bin, kr_rgb radiance,
                             kr_pixel_policy pixel);
