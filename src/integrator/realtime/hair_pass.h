/* The realtime integrator, which draws hair as a game engine's hair pass does (docs/hair-pass.md).
 * Surfaces go through the path loop as they do under `direct`. Hair takes three steps, which are
 * apart so that a fit can take the first two once and the last many times:
 *
 * 1. fragments.h finds the hair that a camera ray sees, and the coverage of each piece.
 * 2. lighting.h lists the light that arrives at a fragment, with the hair's shadow (shadows.h).
 * 3. shading.h evaluates the material for each of those lights, with its multiple scattering.
 *
 * This header has what is built once for all of them. */
#pragma once

#include "accel/wide_strands.h"
#include "integrator/path.h"
#include "integrator/realtime/sky.h"

struct kr_light_map;
struct kr_voxel_grid;

/* One of the scene's `lights`, with what the approximations keep for it. */
typedef struct kr_pass_light {
    const kr_light *light; /* NULL if it gives no light */
    const kr_sky *sky;     /* only for an environment light */
    /* Its shadow map or deep opacity map, or a sky's for each of its directions. NULL if the
     * shadows need none. */
    struct kr_light_map *maps;
} kr_pass_light;

/* All that the hair pass reads besides the tracer. */
typedef struct kr_hair_pass {
    kr_realtime_params settings;
    const kr_world *world;
    const kr_accel *accel;
    kr_pass_light *lights; /* in the order of the scene's `lights` */
    size_t light_count;
    kr_box bounds; /* of the strands and the cards */
    bool has_cards;
    bool draws_cards; /* the camera finds them as fragments, and not by the stochastic alpha test */
    /* Every fragment along a camera ray is shaded, and not a few that are chosen at random. */
    bool shades_all_fragments;
    const struct kr_voxel_grid *voxels;  /* NULL unless the shadows use it */
    const kr_wide_strands *wide_strands; /* NULL if strands have their true width */
} kr_hair_pass;

/* Builds the hair pass in the context's arena. The tracer needs its world, lights, camera and
 * BVHs, with KR_SUBSET_SURFACES. */
kr_status kr_hair_pass_build(const kr_description *description, const kr_tracer *tracer,
                             const kr_accel_context *context, const kr_hair_pass **result,
                             kr_error *error);

/* Whether a camera ray may see several fragments, or others than it would hit. */
static inline bool kr_hair_pass_blends(const kr_hair_pass *pass) {
    return pass->wide_strands || pass->draws_cards;
}
