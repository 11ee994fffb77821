/* The shadow that hair casts toward a light, by any of the realtime integrator's methods. Opaque
 * surfaces are no part of it: their shadows are always traced. */
#pragma once

#include "integrator/realtime/hair_pass.h"

/* The hair between a point and a light. */
typedef struct kr_strand_shadow {
    float crossed; /* the strands that are known to be in the way */
    /* The mean number of others. They are taken to lie at random, so their number has a Poisson
     * distribution, and none is in the way with probability exp(-expected). */
    float expected;
    float depth; /* the distance to the farthest hair, in render units */
} kr_strand_shadow;

/* The probability that no strand is in the way. */
static inline float kr_strand_shadow_transmittance(const kr_strand_shadow *shadow) {
    return shadow->crossed > 0 ? 0 : shadow->expected > 0 ? expf(-shadow->expected) : 1;
}

/* Whether a light's shadow comes from rays. No map or grid is kept for an emissive object. */
static inline bool kr_shadow_is_traced(const kr_hair_pass *pass, const kr_light *light) {
    return pass->settings.shadows.type == KR_SHADOWS_EXACT ||
           (pass->settings.shadows.type != KR_SHADOWS_NONE &&
            (!light || light->entry == KR_NOT_FOUND));
}

/* Finds the shadow along a ray that no surface blocks, before the `density` is applied. `light` is
 * NULL for an emissive strand. Unless `counts` is set, a traced shadow only says whether it has
 * crossed any strand, which is much faster. */
kr_strand_shadow kr_find_strand_shadow(const kr_hair_pass *pass, const kr_light *light,
                                       const kr_ray *ray, bool counts);

/* Applies the settings' `density` to a light's shadow. */
static inline kr_strand_shadow
kr_shadow_with_density(const kr_hair_pass *pass, const kr_light *light, kr_strand_shadow shadow) {
    if (!kr_shadow_is_traced(pass, light))
        shadow.expected *= (float)pass->settings.shadows.density;
    return shadow;
}
