/* The reference of an assessment, kept between runs as renders with different seeds.
 *
 * The first two renders have 4 samples, and each later one as many as all before it. So a reference
 * is doubled by adding one render, and is the same picture whether or not its renders were kept. */
#pragma once

#include "cli/judging.h"

/* The samples of the first render, and the most renders that an int's samples can need. */
enum { FIRST_RENDER_SAMPLES = 4, MAX_REFERENCE_RENDERS = 29 };

typedef struct reference {
    judge *judge;
    kr_scene *scene;        /* that is rendered, which has no exposure or tone map */
    kr_scene *shown;        /* the same with those, which `image` is given */
    char folder[PATH_SIZE]; /* of the renders */
    bool is_temporary;      /* the folder is removed at the end */
    long long first_seed;   /* each later render has the next */
    int render_count;       /* the first so many are in the folder, and up to date */
    int samples;            /* of those together */
    int reused_samples;     /* how many of those an earlier run left */
    kr_image *image;        /* their average, which knows the noise of each layer */
} reference;

/* Takes ownership of `scene`, validates it, and makes its folder under `cache`, or under the user's
 * cache folder if that is NULL. The reference must be released even after a failure. */
kr_status reference_open(reference *r, judge *j, kr_scene *scene, const char *cache,
                         kr_error *error);

/* Brings the image to the next power of two from `samples`, and to at least 8. No render has the
 * seed `other_seed`, which must be the same in every call. `renderer` may be left with any scene.
 */
kr_status reference_extend(reference *r, kr_renderer *renderer, int samples, long long other_seed,
                           kr_error *error);

/* Frees what the reference holds. */
void reference_release(reference *r);
