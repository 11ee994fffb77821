/* Manifold next-event estimation (MNEE), which lights a vertex through glass. The tracer must have
 * caustic casters. manifold_nee.c has the method. */
#pragma once

#include "integrator/vertices.h"

/* A vertex that MNEE may light: a hit, or a scattering point in a medium. */
typedef struct kr_receiver {
    kr_path_pool *pool;
    kr_path *path;
    const kr_interaction *at; /* NULL in a medium */
    kr_vec3 position;
    const kr_specular_transmission *specular_lobe; /* the surface's own, or NULL */
    /* Evaluates the BSDF times the cosine, or the phase function, toward `wi`. The first refraction
     * is `t_max` away. A `t_max` of 0 asks only for a cheap estimate. */
    void (*evaluate)(const struct kr_receiver *receiver, kr_vec3 wi, float t_max,
                     kr_bsdf_value *value);
    const void *bsdf;        /* the state that `evaluate` reads */
    bool shades_hair_shadow; /* `evaluate` accounts for the hair before the first refraction */
} kr_receiver;

/* Adds the light of one group that reaches a receiver through refraction. `u` holds uniform
 * numbers, as for kr_light_sampler_sample. */
void kr_mnee_sample_light(const kr_receiver *receiver, int group, kr_float4 u);

/* Calls kr_mnee_sample_light for one lane's hit, which must have a model's BSDF. */
void kr_mnee_light_hit(kr_path_pool *pool, const kr_vertices *vertices, int lane, int group);

/* Calls kr_mnee_sample_light for each group of lights, at a point where a path's ray scatters.
 * Returns whether MNEE applies there, as it does in fog and inside a solid with a smooth surface.
 */
bool kr_mnee_light_scattering_point(kr_path_pool *pool, kr_path *path, kr_vec3 position);
