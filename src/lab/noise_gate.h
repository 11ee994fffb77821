/* Whether two renders differ by more than their noise. */
#pragma once

#include "lab/measures.h"

typedef struct kr_noise {
    kr_plane variance; /* of each pixel's value; it has no pixels if that is not known */
    kr_plane counts;   /* of each pixel's samples; it has no pixels if they all have `samples` */
    int samples;       /* 0 if it is not a render, and so has no noise */
} kr_noise;

typedef struct kr_gate {
    bool passed;
    /* Relative to the noisy pixels' brightness, in any channel: found 99 times in 100. */
    double smallest_bias;
    /* The square and the channel that come nearest to failing, or fail by most. */
    int x, y, side, channel;
    double bias;          /* relative to the reference there */
    double sigmas, limit; /* as normal deviates */
} kr_gate;

/* One of the two must have a variance. */
kr_gate kr_noise_gate(const kr_pair *pair, const kr_noise *reference, const kr_noise *test);

/* For the alphas of two renders, as greys. Changes `overall` only if they fail, to the channel 3.
 */
kr_status kr_noise_gate_alpha(const kr_pair *alphas, const kr_noise noises[2], kr_arena *arena,
                              kr_gate *overall, kr_error *error);
