/* The ways to find how much light gets along a shadow ray. Next-event estimation calls whichever
 * one the scene asks for, and each has a file in this folder. */
#pragma once

#include "integrator/vertices.h"

/* One shadow ray for each of some lanes of a packet of vertices. */
typedef struct kr_shadow_rays {
    kr_vrgb transmittance; /* starts as 1; it leaves out the transmittance of the medium */
    kr_vfloat mis_weight;  /* the light sample's weight against BSDF sampling */
    kr_vfloat bsdf_pdf;    /* the pdf with which BSDF sampling finds the ray's direction */
    kr_vfloat u;           /* a uniform number, for a method that has its own Russian roulette */
    kr_ray rays[KR_LANES];
    const kr_medium_stack *stacks[KR_LANES]; /* the solids that each ray starts inside */
    const kr_light *const *lights;           /* the light that each ray goes to */
    kr_mask active;
} kr_shadow_rays;

/* One way to trace shadow rays. */
typedef struct kr_transmittance {
    /* Returns the lanes whose light arrives, and may change their transmittance and MIS weight. */
    kr_mask (*trace)(kr_path_pool *pool, const kr_vertices *vertices, kr_shadow_rays *shadows);
    bool has_own_roulette; /* it plays Russian roulette on the rays from hits, by `u` */
    /* Optional. If it is set, scattered rays pass through hair, and this gives the fraction that
     * arrives of the emission that a path's ray finds at `distance`. `light` may be NULL. */
    float (*of_emission)(const kr_path_pool *pool, const kr_path *path, const kr_light *light,
                         float distance);
} kr_transmittance;

/* Exact shadows: a ray is blocked by everything but smooth thin walls (exact.c). */
extern const kr_transmittance kr_exact_shadows;

/* Dual scattering's shadows, which hair dims and does not block (through_hair.c). */
extern const kr_transmittance kr_shadows_through_hair;

/* The realtime integrator's shadow maps and voxels, or no shadow from hair (realtime.c). */
extern const kr_transmittance kr_approximate_hair_shadows;

/* Returns the way that a render's settings ask for. */
const kr_transmittance *kr_transmittance_for(const kr_tracer *tracer);

/* Returns the fraction that arrives of the emission that a path's ray has found at `distance`. */
static inline float kr_emission_transmittance(const kr_path_pool *pool, const kr_path *path,
                                              const kr_light *light, float distance) {
    const kr_transmittance *method = pool->transmittance;
    return method->of_emission && path->depth > 0 ? method->of_emission(pool, path, light, distance)
                                                  : 1;
}

/* Traces one shadow ray that starts inside the solids of `stack`, surface by surface. Returns the
 * transmittance of the smooth thin walls that it crosses, or 0 if it is occluded. */
kr_rgb kr_shadow_surface_transmittance(const kr_tracer *tracer, kr_subset subset, kr_random *random,
                                       const kr_medium_stack *stack, const kr_ray *ray);

/* Returns the transmittance of the medium along a shadow ray to `light`. For a light that is not at
 * infinity, it includes the 1 / ior^2 that turns emitted radiance into basic radiance. */
kr_rgb kr_shadow_medium_transmittance(const kr_tracer *tracer, const kr_medium_stack *stack,
                                      const kr_light *light, kr_line line, float t_max);
