/* Which part of a rendered picture is noise, as far as its pixels and their variances tell. */
#pragma once

#include "lab/plane.h"

#include <float.h>
#include <stdint.h>

/* A part over a whole that is not negative; 0 if both are 0. */
static inline kr_float4 kr_share4(kr_float4 part, kr_float4 whole) {
    return part / kr_max4(whole, kr_splat(FLT_MIN));
}

/* A picture's values, and the variance of each. The planes have one size, and are finite. */
typedef struct kr_noisy_plane {
    kr_plane values, variances;
} kr_noisy_plane;

/* What is known of each pixel's noise, channel by channel. */
typedef struct kr_noise_model {
    kr_plane weights;    /* in its tile's means; a firefly's is near 0 */
    kr_plane shares;     /* of its departure from the tile's mean, the part that is noise: 0 to 1 */
    kr_plane expected;   /* that part, which is the noise that the pixel most likely holds */
    kr_plane deviations; /* the standard deviation of its noise */
    kr_plane details;    /* the standard deviation of the noiseless picture, within the tile */
    float correlation;   /* between the noise in R, G and B, over the whole picture: 0 to 1 */
} kr_noise_model;

/* Variances from runs of stratified samples are too high, most of all where the light is smooth.
 * Noise is independent from pixel to pixel, so it cannot exceed a picture's finest grain. This
 * makes the plane of factors, from 0 to 1, that bring the variances down to that (noise_bound.c).
 */
kr_status kr_noise_bound(const kr_noisy_plane *picture, kr_arena *arena, kr_plane *factors,
                         kr_error *error);

/* The model is owned by `arena`. */
kr_status kr_noise_model_make(const kr_noisy_plane *picture, kr_arena *arena, kr_noise_model *model,
                              kr_error *error);

/* Changes `noise`, a guess that was made without the picture's values, to agree with them wherever
 * they show the noise. `arena` is for scratch. */
kr_status kr_noise_model_condition(const kr_noise_model *model, uint64_t seed,
                                   const kr_plane *noise, kr_arena *arena, kr_error *error);

/* Makes a plane of noise that the picture may hold, so that the picture less it is one that the
 * render may converge to. Each `seed` gives another. */
kr_status kr_noise_model_draw(const kr_noise_model *model, uint64_t seed, kr_arena *arena,
                              kr_plane *noise, kr_error *error);
