/* Free-flight distance sampling in homogeneous media, and Dwivedi sampling for subsurface
 * scattering.
 *
 * There are four sampling techniques, one in each component of a kr_float4. A path follows one of
 * them, its hero, and is weighted against all four by MIS with the balance heuristic (Wilkie et al.
 * 2014, "Hero Wavelength Spectral Sampling"). Techniques 0 to 2 each suit one colour channel.
 *
 * In a subsurface, those three use Dwivedi sampling, which steers the random walk back toward the
 * surface (Krivanek and d'Eon 2014, "A Zero-variance-based Sampling Scheme for Monte Carlo
 * Subsurface Scattering"). Technique 3 always uses classical sampling, and so finds the light that
 * passes right through a thin part, such as an ear. */
#pragma once

#include "volume/medium_segment.h"

/* The technique that a path follows in all media. Choosing once for the whole path lets the choice
 * be stratified, which removes much of the coloured noise. */
typedef struct kr_hero_channel {
    kr_float4 probabilities; /* each technique's MIS weight, given the path so far */
    int technique;           /* the one that draws the samples */
    bool is_chosen;          /* false until the path first enters a medium */
    bool allows_dwivedi;     /* techniques 0 to 2 may use Dwivedi sampling */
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

/* Sets up classical sampling for all four techniques: exponential distances, with directions left
 * to the phase function. */
kr_free_flight kr_free_flight_classical(const kr_medium *medium);

/* Sets up Dwivedi sampling. `normal` is the outward normal where the path last met the medium's
 * surface. It falls back to classical sampling if that is zero, if the medium is anisotropic, or if
 * some channel does not scatter. */
kr_free_flight kr_free_flight_dwivedi(const kr_medium *medium, kr_vec3 normal);

/* A step whose combined pdf is below this gets no weight, since the inverse could overflow. */
#define KR_MIN_FREE_FLIGHT_PDF 1e-30F

/* A path's way through media. free_flight_packet.h takes its steps. */
typedef struct kr_random_walk {
    kr_medium medium; /* the one that the ray is in, with its coefficients per render unit */
    kr_free_flight flight;
    kr_hero_channel hero;
    float start, end; /* the part of the ray that is in the medium */
    float distance;   /* where the ray scatters; it does not if that is past `end` */
    /* How far behind the ray's origin those three are measured from, since camera rays skip empty
     * space. It is 0 for all later rays. */
    float origin_offset;
    /* The normal where the path last scattered from a solid, on the side opposite to the scattered
     * ray. Dwivedi sampling steers the walk along it, back toward the surface. */
    kr_vec3 surface_normal;
    kr_dvec3 precise_origin; /* the ray's origin, if `is_in_object_space` (walk_precision.h) */
    bool is_in_medium;       /* the ray is in a medium that absorbs or scatters */
    bool is_in_solid, is_subsurface, is_in_object_space;
    bool has_flight; /* `flight` has been set up for this medium */
} kr_random_walk;

/* Starts a walk, for a ray that leaves a surface or the camera inside the solids of `stack`.
 * Returns whether the ray is in a medium. */
bool kr_random_walk_start(kr_random_walk *walk, const kr_scene_media *scene_media,
                          const kr_medium_stack *stack);

/* Returns the part of the walk's present ray that is in its medium. */
static inline kr_medium_segment kr_random_walk_segment(const kr_random_walk *walk) {
    return (kr_medium_segment){&walk->medium, walk->start, walk->end};
}

/* Returns the factor on the throughput for a ray that has got to `distance` without scattering. */
kr_rgb kr_random_walk_weight_to(const kr_random_walk *walk, kr_vec3 direction, float distance);
