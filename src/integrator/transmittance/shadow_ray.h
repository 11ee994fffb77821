/* Shadow rays that go straight on through whatever does not deflect light: smooth thin walls, and
 * the false intersections of overlapping solids. */
#pragma once

#include "bsdf/specular_transmission.h"
#include "volume/medium_stack.h"

/* A shadow ray in progress. */
typedef struct kr_shadow_ray {
    kr_ray ray;           /* the part that is still ahead */
    kr_rgb transmittance; /* that of the thin walls crossed so far, without the medium's */
    float length;         /* the distance to the last surface that it reached */
    float wavelength;     /* in nanometres, or 0 without dispersion */
    kr_medium_stack medium_stack;
} kr_shadow_ray;

/* A hit on a surface that refracts or blurs a shadow ray. `at` may point into `coincident`. */
typedef struct kr_specular_vertex {
    kr_interaction at;
    kr_specular_transmission lobe;
    kr_coincident_faces coincident;
} kr_specular_vertex;

/* How a shadow ray ended. */
typedef enum kr_shadow_end {
    KR_SHADOW_ARRIVES,  /* it reached its t_max */
    KR_SHADOW_BLOCKED,  /* it is occluded */
    KR_SHADOW_DEFLECTED /* it hit a specular transmission lobe that changes its direction */
} kr_shadow_end;

/* Gets the specular transmission lobe at a hit. Returns false if there is none, or if it deflects
 * light and the material casts no caustics. */
bool kr_interaction_specular(const kr_interaction *at, kr_specular_transmission *lobe);

/* Returns the fraction of light that goes straight through a smooth thin wall. */
kr_rgb kr_thin_wall_transmittance(const kr_interaction *at, const kr_specular_transmission *lobe,
                                  kr_random *random);

/* Starts a shadow ray inside the solids of `stack`. */
void kr_shadow_ray_start(kr_shadow_ray *shadow, const kr_ray *ray, const kr_medium_stack *stack);

/* Follows a shadow ray until it ends, and fills `vertex` if it is deflected. Against
 * KR_SUBSET_REFRACTIVE it only searches for that vertex: nothing occludes it, its transmittance is
 * left alone, and `random` may be NULL. */
kr_shadow_end kr_shadow_ray_follow(const kr_accel *accel, const kr_world *world, kr_subset subset,
                                   kr_random *random, kr_shadow_ray *shadow,
                                   kr_specular_vertex *vertex);
