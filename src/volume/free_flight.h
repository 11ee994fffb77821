/* Free-flight distance sampling in homogeneous media, and Dwivedi sampling for subsurface
 * scattering.
 *
 * There are four sampling techniques, one in each SIMD lane. A path follows one of them, its hero,
 * and is weighted against all four by MIS with the balance heuristic (Wilkie et al. 2014, "Hero
 * Wavelength Spectral Sampling"). Lanes 0 to 2 each suit one colour channel.
 *
 * In a subsurface, those three use Dwivedi sampling, which steers the random walk back toward the
 * surface (Krivanek and d'Eon 2014, "A Zero-variance-based Sampling Scheme for Monte Carlo
 * Subsurface Scattering"). Lane 3 always uses classical sampling, and so finds the light that
 * passes right through a thin part, such as an ear. */
#pragma once

#include "volume/medium_segment.h"

/* The technique that a path follows in all media. Choosing once for the whole path lets the choice
 * be stratified, which removes much of the coloured noise. */
typedef struct kr_hero_channel {
    kr_float4 probabilities; /* each technique's MIS weight, given the path so far */
    int lane;                /* the technique that draws the samples */
    bool is_chosen;          /* false until the path first enters a medium */
    bool allows_dwivedi;     /* lanes 0 to 2 may use Dwivedi sampling */
} kr_hero_channel;

/* The four techniques in one medium. Along a direction with the cosine mu to `normal`, each samples
 * distances with the coefficient sigma - stretch * mu, per render unit. */
typedef struct kr_free_flight {
    kr_float4 sigma;   /* sigma_t for Dwivedi sampling, and sigma_s for classical sampling */
    kr_float4 stretch; /* sigma_t / nu_0 for Dwivedi sampling, and 0 for classical sampling */
    /* This, over sigma - stretch * mu, is the pdf of a direction relative to a uniform pdf. */
    kr_float4 normalizer;
    kr_vec3 normal;  /* points out of the medium */
    bool is_dwivedi; /* false if all four techniques are classical */
} kr_free_flight;

/* Chooses a path's technique. The colour channels are chosen in proportion to the throughput. */
kr_hero_channel kr_hero_channel_sample(kr_rgb throughput, bool allows_dwivedi, float u);

/* Sets up classical sampling in every lane: exponential distances, with directions left to the
 * phase function. */
kr_free_flight kr_free_flight_classical(const kr_medium *medium);

/* Sets up Dwivedi sampling. `normal` is the outward normal where the path last met the medium's
 * surface. It falls back to classical sampling if that is zero, if the medium is anisotropic, or if
 * some channel does not scatter. */
kr_free_flight kr_free_flight_dwivedi(const kr_medium *medium, kr_vec3 normal);

/* Samples the distance along the ray at which the path next scatters. A distance past the segment's
 * end means that it does not scatter there. */
float kr_free_flight_sample_distance(const kr_free_flight *flight, const kr_medium_segment *segment,
                                     kr_vec3 direction, const kr_hero_channel *hero, float u);

/* Returns the factor on the throughput for scattering at `distance`, or for crossing the whole
 * segment if `distance` is past its end. It updates the MIS weights in `hero`. */
kr_rgb kr_free_flight_weight(const kr_free_flight *flight, const kr_medium_segment *segment,
                             kr_vec3 direction, kr_hero_channel *hero, float distance);

/* Samples the next direction by Dwivedi sampling, and returns the factor on the throughput. It
 * updates the MIS weights in `hero`. The flight must have `is_dwivedi` set. */
float kr_dwivedi_sample_direction(const kr_free_flight *flight, kr_hero_channel *hero, float u,
                                  float v, kr_vec3 *direction);
