/* Multiple importance sampling between manifold sampling and path tracing.
 *
 * Light that reaches a vertex through a chain of specular transmissions can be found in three ways:
 * by manifold sampling from that vertex, the receiver; by a light sample at the last boundary; and
 * by a scattered ray that hits the light. Each way keeps the same record of the chain, and so gives
 * manifold sampling the same share of it. The other two divide the rest as they always do. */
#pragma once

#include "integrator/manifold/ray_differential.h"

/* Manifold sampling connects to a light through at most this many boundaries. */
enum { KR_MAX_REFRACTIONS = 16 };

/* The specular transmissions that a path has made since it last scattered in any other way. */
typedef struct kr_specular_chain {
    float receiver_pdf; /* of the direction that left the receiver; 0 if it takes no share */
    int refractions;
    /* The rest is set from the first refraction on. */
    float refraction_pdf;                 /* of the last direction, by its specular lobe */
    kr_vec3 direction;                    /* the last */
    kr_ray_differential differentials[2]; /* as the first direction turns along two axes */
} kr_specular_chain;

static inline void kr_specular_chain_start(kr_specular_chain *chain, float receiver_pdf) {
    chain->receiver_pdf = receiver_pdf;
    chain->refractions = 0;
}

/* Adds the passage through a lobe toward `wi`, at a hit whose ray set out from `from`. */
void kr_specular_chain_extend(kr_specular_chain *chain, kr_vec3 from, const kr_interaction *at,
                              const kr_specular_transmission *lobe, kr_vec3 wi);

/* Manifold sampling's share of a light at the chain's end, `light_distance` away. `light_pdf` is
 * the density of the light's samples from there, or 0 if no scattered ray can find it. */
float kr_manifold_share(const kr_specular_chain *chain, float light_distance, float light_pdf);

/* That share through a flat window, which is a guess at it before any chain is known. */
float kr_manifold_typical_share(float receiver_pdf, float light_pdf);
