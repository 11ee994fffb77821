/* One visit of a walk to one slab, in a frame whose z is on the side that it comes from. */
#pragma once

#include "math/elementary.h"
#include "math/random.h"
#include "math/vector.h"

typedef struct kr_arrival {
    kr_vec3 wo;
    const kr_vec3 *target; /* a direction in which to estimate the slab's BSDF, if any */
    kr_float4 u;           /* for the first scattering: a direction, a choice and a depth */
    kr_random *random;     /* for the rest */
} kr_arrival;

typedef struct kr_passage {
    kr_vec3 wi;
    kr_rgb weight;       /* of leaving that way */
    kr_rgb connected;    /* the estimate for the target, with its cosine */
    bool is_unscattered; /* it went straight through fuzz, and met no flake */
} kr_passage;

/* An optical distance to the next collision. */
static inline float kr_free_flight(float u) {
    return -kr_log4(kr_splat(1 - u))[0];
}

/* No walk is cut short, but one that has made this many steps starts to play roulette. False if it
 * loses. */
static inline bool kr_outlasts(int steps, kr_rgb *weight, kr_random *random) {
    const float survival = 0.999F;
    if (steps < 1024)
        return true;
    *weight *= kr_random_next(random) < survival ? 1 / survival : 0;
    return kr_max3(*weight) > 0;
}
