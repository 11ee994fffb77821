/* Which part of a rendered picture is noise, as far as its pixels and their variances tell. */
#pragma once

#include "lab/plane.h"

#include <stdint.h>

/* A picture's values, and the variance of each. The planes have one size, and are finite. */
typedef struct kr_noisy_plane {
    kr_plane values, variances;
} kr_noisy_plane;

/* What is known of each pixel's noise, channel by channel. */
typedef struct kr_noise_model {
    kr_plane weights;     /* in its neighbours' means; a firefly's is near 0 */
    kr_plane weight_sums; /* over the window around it */
    kr_plane shares;      /* of its departure from that mean, the part that is noise: 0 to 1 */
    kr_plane expected;    /* that part, which is the noise that the pixel most likely holds */
    kr_plane deviations;  /* the standard deviation of its noise */
    kr_plane details;     /* and that of the noiseless picture, within the window */
    float correlation;    /* between the noise in R, G and B, over the whole picture: 0 to 1 */
} kr_noise_model;

/* Variances from runs of stratified samples are too high, most of all where the light is smooth.
 * Noise is independent from pixel to pixel, so it cannot exceed a picture's finest grain. This
 * fills `factors`, from 0 to 1, with what brings the variances down to that. */
kr_status kr_noise_bound(const kr_noisy_plane *picture, kr_arena *arena, kr_plane *factors,
                         kr_error *error);

/* The model is owned by `arena`. */
kr_status kr_noise_model_make(const kr_noisy_plane *picture, kr_arena *arena, kr_noise_model *model,
                              kr_error *error);

/* Fills `noise` with noise that the picture may hold, so that the picture less it is one that the
 * render may converge to. Each `seed` gives another. */
kr_status kr_noise_model_draw(const kr_noise_model *model, uint64_t seed, const kr_plane *noise,
                              kr_error *error);
