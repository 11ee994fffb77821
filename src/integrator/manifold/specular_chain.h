/* Multiple importance sampling (MIS) between manifold next-event estimation (MNEE) and path
 * tracing.
 *
 * Three techniques can find light that reaches a vertex through a chain of specular transmissions:
 * MNEE from that vertex, the receiver; a light sample at the last interface; and a BSDF sample that
 * hits the light. Each keeps the same record of the chain, and so computes the same MIS weight for
 * MNEE. The other two divide the rest between them as usual (mis.h). */
#pragma once

#include "integrator/manifold/ray_differential.h"

/* MNEE connects to a light through at most this many interfaces. */
enum { KR_MAX_REFRACTIONS = 16 };

/* The specular transmissions that a path has made since it last scattered in any other way. */
typedef struct kr_specular_chain {
    /* The pdf of the direction that left the receiver; 0 if MNEE has no weight. */
    float receiver_pdf;
    int refractions;
    /* The pdf of the last direction under its specular lobe. This field and those after it are set
     * only from the first refraction on. */
    float refraction_pdf;
    kr_vec3 direction;                    /* the direction after the last refraction */
    kr_ray_differential differentials[2]; /* with respect to the first direction, about two axes */
} kr_specular_chain;

/* Starts an empty chain at a receiver. */
static inline void kr_specular_chain_start(kr_specular_chain *chain, float receiver_pdf) {
    chain->receiver_pdf = receiver_pdf;
    chain->refractions = 0;
}

/* Adds a refraction through `lobe` toward `wi`, at a hit whose ray started at `from`. */
void kr_specular_chain_extend(kr_specular_chain *chain, kr_vec3 from, const kr_interaction *at,
                              const kr_specular_transmission *lobe, kr_vec3 wi);

/* Returns MNEE's MIS weight for a light that is `light_distance` past the chain's end. `light_pdf`
 * is the pdf of sampling the light from there, or 0 if no BSDF sample can hit it. */
float kr_mnee_mis_weight(const kr_specular_chain *chain, float light_distance, float light_pdf);

/* Returns MNEE's MIS weight through a flat window, as an estimate before any chain is known. */
float kr_mnee_typical_mis_weight(float receiver_pdf, float light_pdf);
