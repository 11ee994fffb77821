/* Multiple importance sampling (MIS) between light sampling and BSDF sampling (Veach and Guibas
 * 1995, "Optimally Combining Sampling Techniques for Monte Carlo Rendering"; pbrt-v4, section
 * 2.2.3). manifold/specular_chain.h adds manifold next-event estimation as a third technique.
 *
 * Where a vertex takes several samples, the weights are still those for one sample of each
 * technique. They sum to 1, so the estimate is unbiased. */
#pragma once

#include "integrator/pool.h"

/* The power heuristic with an exponent of 2, for numbers or for packets. It is written so that
 * neither pdf can overflow it. */
#define KR_POWER_HEURISTIC(pdf, other_pdf) (1 / (1 + ((other_pdf) / (pdf)) * ((other_pdf) / (pdf))))

/* Whether BSDF samples compete with light samples for the lights that rays can hit. */
static inline bool kr_uses_mis(const kr_tracer *tracer) {
    return tracer->settings->strategy == KR_STRATEGY_MIS;
}

/* Returns the pdf with which a light sample competes against BSDF samples. It is 0 where they do
 * not compete: for a delta light, or under a strategy other than MIS. */
static inline float kr_mis_light_pdf(const kr_tracer *tracer, const kr_light *light, float pdf) {
    return kr_light_is_delta(light) || !kr_uses_mis(tracer) ? 0 : pdf;
}

/* Returns the part of the MIS weight of emission that only some scenes need. It leaves out what
 * manifold next-event estimation and dual scattering have counted already. `light_pdf` is the pdf
 * of finding the emission by light sampling from the path's last vertex, which is `distance` away.
 */
static inline kr_rgb kr_mis_extra_weight(const kr_path *path, float light_pdf, float distance) {
    const kr_path_extras *extras = path->extras;
    return extras->chain.refractions > 0
               ? extras->emission_weight *
                     (1 - kr_mnee_mis_weight(&extras->chain, distance, light_pdf))
               : extras->emission_weight;
}
