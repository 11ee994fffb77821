/* The reference of an assessment, cached between runs as renders with different seeds.
 *
 * The first two renders have 4 samples, and each later one as many as all before it. So a reference
 * is doubled by adding one render, and is the same picture whether or not it was cached. */
#pragma once

#include "api/run.h"

/* A reference, and the folder of its renders. */
typedef struct kr_cached_reference {
    kr_run *run;
    kr_scene *scene;      /* that is rendered, which has no exposure or tone map */
    kr_scene *displayed;  /* that scene with its exposure and tone map, which `image` is given */
    const char *folder;   /* of the renders; the run owns its name */
    bool is_temporary;    /* the folder is removed with the run */
    long long first_seed; /* each later render has the next */
    int render_count;     /* the first so many are in the folder, and up to date */
    int samples;          /* of those renders together */
    int reused_samples;   /* how many of those samples an earlier run left */
    kr_image *image;      /* the renders' average, which knows the noise of each layer */
    kr_image *first_half; /* the average of all the renders but the last */
} kr_cached_reference;

/* Validates a copy of `scene`, and makes its folder under `cache`, or under the user's cache folder
 * if that is NULL. The copy gets the `plugins`, a list that ends with NULL, only if it needs them.
 * Start from zero, and release the reference even after a failure. */
kr_status kr_cached_reference_open(kr_cached_reference *reference, kr_run *run,
                                   const kr_scene *scene, const char *const *plugins,
                                   const char *cache, kr_error *error);

/* Brings the image to the next power of two from `samples`, and to at least 8. No render has the
 * seed `other_seed`, which must be the same in every call. Afterwards `renderer` may hold any
 * scene, so set its scene before using it again. */
kr_status kr_cached_reference_extend(kr_cached_reference *reference, kr_renderer *renderer,
                                     int samples, long long other_seed, kr_error *error);

/* Frees the images. */
void kr_cached_reference_release(kr_cached_reference *reference);
