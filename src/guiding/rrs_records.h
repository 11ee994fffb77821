/* What the paths of the pilot pass record, to train the RRS cache (rrs_training.h).
 *
 * Each ray that leaves hair has a record. Light is added to it until the path next scatters in
 * hair, and then the prediction for the rays from there. Light may arrive in any order, since
 * nothing is read until the whole batch has been traced. */
#pragma once

#include "guiding/rrs_cache.h"

/* The greatest numbers of camera rays and of scattered rays that one batch records. */
enum { KR_MAX_BATCH_PATHS = 256, KR_MAX_BATCH_RAYS = 512 };

/* What a ray brought to the camera: radiance times throughput, for each part of the lights. */
typedef struct kr_rrs_estimate {
    /* The one-step estimate: the light that the ray found, plus the prediction for the rest. */
    kr_rgb one_step[KR_LIGHT_PARTS];
    /* How much more than their prediction the next rays brought. Training fills this in. */
    kr_rgb correction[KR_LIGHT_PARTS];
} kr_rrs_estimate;

/* Returns a one-step estimate for all the lights together. */
static inline kr_rgb kr_rrs_one_step(const kr_rrs_estimate *estimate) {
    return estimate->one_step[KR_CONTROL_LIGHT] + estimate->one_step[KR_OTHER_LIGHTS];
}

/* The record of a ray that left hair. */
typedef struct kr_rrs_ray_record {
    kr_rrs_prediction prediction;
    kr_rgb throughput; /* that of the path along this ray */
    kr_rrs_estimate estimate;
    kr_rrs_estimate *parent; /* that of the ray before it */
} kr_rrs_ray_record;

/* What a camera ray of the pilot pass hit. Paths from other surfaces are not followed. */
typedef enum kr_rrs_first_hit { KR_HIT_NOTHING, KR_HIT_HAIR, KR_HIT_OTHER } kr_rrs_first_hit;

/* The record of a camera ray, and of the whole path that it starts. */
typedef struct kr_rrs_path_record {
    kr_rrs_estimate estimate; /* that of the camera ray */
    kr_rgb radiance;          /* all the light that the path found */
    kr_rgb multiple;          /* the part of it from the control light that scattered repeatedly */
    struct kr_rrs_batch *batch; /* the batch that holds this record */
    int x, y;                   /* the pixel of the frame */
    kr_rrs_first_hit first_hit;
} kr_rrs_path_record;

/* The records of the paths that one thread traces in one round of the pilot pass. */
typedef struct kr_rrs_batch {
    /* Each even path and the next go through one part of a pixel, and so show its variance. */
    kr_rrs_path_record paths[KR_MAX_BATCH_PATHS];
    kr_rrs_ray_record rays[KR_MAX_BATCH_RAYS]; /* a ray comes after the one before it in its path */
    int path_count, ray_count;
    /* The shadow rays that were traced in each bin, and those of them that were unoccluded. */
    float shadow_rays[KR_SHADOW_BINS], unoccluded[KR_SHADOW_BINS];
    kr_rrs_estimate overflow; /* takes the light of the rays that there was no room to record */
} kr_rrs_batch;

/* Empties a batch. */
void kr_rrs_batch_clear(kr_rrs_batch *batch);

/* Adds the record of a path through the frame's pixel (x, y). There must be room for it. */
kr_rrs_path_record *kr_rrs_batch_add_path(kr_rrs_batch *batch, int x, int y);

/* Adds the record of a ray that follows the one with the estimate `parent`, and returns its own
 * estimate. */
kr_rrs_estimate *kr_rrs_batch_add_ray(kr_rrs_batch *batch, kr_rrs_estimate *parent,
                                      const kr_rrs_prediction *prediction, kr_rgb throughput);

/* Returns the part of the lights that a light is in. It may be NULL, for an emissive strand. */
static inline int kr_rrs_light_part(const kr_rrs_cache *cache, const kr_light *light) {
    return light && light == cache->keys.brightest ? KR_CONTROL_LIGHT : KR_OTHER_LIGHTS;
}
