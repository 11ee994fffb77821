/* The manifold walk: finding the direction in which a ray must leave a point so that, after
 * refracting at every smooth interface on its way, it arrives at a light sample (Jakob and
 * Marschner 2012, "Manifold Exploration"; Hanika, Droske and Fascione 2015, "Manifold Next Event
 * Estimation").
 *
 * The papers solve for the positions of all the vertices. Here the only unknown is the first
 * direction: each step traces the whole specular chain again, so the chain always obeys Snell's
 * law, and may gain or lose interfaces as it moves. Ray differentials (Igehy 1999, "Tracing Ray
 * Differentials") give the 2 by 2 Jacobian for Newton's method, whose determinant also gives the
 * generalised geometry term. A rough interface refracts by a microfacet whose random numbers stay
 * fixed throughout. */
#pragma once

#include "integrator/manifold/manifold_nee.h"

/* All that is fixed while one light sample is connected to one receiver. */
typedef struct kr_manifold {
    const kr_receiver *receiver;
    const kr_sampled_light *selected; /* the light, which is sampled from wherever the chain ends */
    uint64_t microfacet_key;          /* seeds the microfacet of each interface */
    float wavelength;                 /* in nanometres, or 0 if nothing disperses */
} kr_manifold;

/* A chain of refractions from the receiver, and how it misses the light. */
typedef struct kr_refracted_path {
    kr_frame frame; /* its z is the direction that leaves the receiver */
    /* The rotation, in radians about two axes, that would take the last direction to the light. */
    float error[2];
    /* Element [i][j] is how fast the last direction turns against the light's along axis i, as the
     * first direction turns toward the frame's axis j. */
    float jacobian[2][2];
    float first_length;  /* the distance from the receiver to the first refraction */
    float last_fraction; /* the fraction of the path's length that is after the last refraction */
    int refractions;
} kr_refracted_path;

/* Runs Newton's method from a seed direction to a path that ends at the light, ignoring occlusion.
 * Returns false if it does not converge. */
bool kr_manifold_walk(const kr_manifold *manifold, kr_vec3 seed, kr_refracted_path *refracted);

/* Whether two converged paths are the same solution. */
bool kr_refracted_paths_agree(const kr_refracted_path *a, const kr_refracted_path *b);

/* Predicts from the Jacobian the angle by which the path would miss the light, as seen over its
 * whole length, if its first direction were `direction`. */
float kr_refracted_path_miss_angle(const kr_refracted_path *refracted, kr_vec3 direction);

/* Returns the absolute determinant of the Jacobian: the solid angle about the direction to the
 * light, per solid angle at the receiver. The generalised geometry term divides by it. */
static inline float kr_refracted_path_determinant(const kr_refracted_path *refracted) {
    return fabsf(refracted->jacobian[0][0] * refracted->jacobian[1][1] -
                 refracted->jacobian[0][1] * refracted->jacobian[1][0]);
}

/* Returns the ray by which a chain leaves the receiver. */
kr_ray kr_manifold_first_ray(const kr_manifold *manifold, kr_vec3 direction);

/* Returns the uniform numbers that choose the microfacet at the interface with this index. */
kr_uv kr_manifold_microfacet(const kr_manifold *manifold, int index);
