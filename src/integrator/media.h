/* Which medium a path is in. Where solids overlap, that of highest priority fills the space, and
 * the others' surfaces there are false (Schmidt and Budge 2002, "Simple Nested Dielectrics in Ray
 * Traced Images"). Outside all solids is the fog. */
#pragma once

#include "integrator/boundary.h"

/* Past this, the oldest is forgotten. */
enum { KR_MAX_NESTING = 8 };

typedef struct kr_solid {
    kr_interior interior; /* per render unit */
    const void *material;
    uint32_t placement;
} kr_solid;

/* The solids that a point is inside, in the order of entering them. A mesh is there once for each
 * of its shells. */
typedef struct kr_media {
    int count;
    kr_solid solids[KR_MAX_NESTING];
} kr_media;

/* The one that fills the space, or NULL. */
const kr_solid *kr_media_top(const kr_media *media);

static inline float kr_media_ior(const kr_media *media) {
    return media->count ? kr_media_top(media)->interior.ior : 1;
}

static inline bool kr_is_solid(const kr_interaction *at) {
    return at->material && at->material->traits & KR_IS_SOLID && !kr_interaction_on_strand(at);
}

/* Tells the point what surrounds it. Of several faces, `at` becomes the one that counts. False if
 * the surface is false. */
bool kr_media_meet(const kr_media *media, const kr_world *world, kr_interaction *at);

/* Passes through a solid's surface, by one of its lobes, or by -1 if it is false; and through
 * any faces that lie in it. */
void kr_media_cross(kr_media *media, const kr_world *world, const kr_interaction *at, int lobe);

/* Finds the solids around a point, which are those that rays both up and down from it leave. */
void kr_media_locate(const kr_accel *accel, const kr_world *world, kr_dvec3 point, kr_media *media);

/* Whether some solid is so far from the origin that floats cannot hold the steps of its walks. */
bool kr_media_are_thinned(const kr_world *world);
