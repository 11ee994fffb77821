/* The diffuse slab: energy-preserving Oren-Nayar, or EON (Portsmouth, Kutz and Hill 2024). It is
 * Fujii's form of Oren-Nayar plus a lobe for the light that form loses, and Lambert at roughness 0.
 * Directions are in the slab's frame. */
#pragma once

#include "math/vector.h"

typedef struct kr_diffuse {
    kr_vec3 wo;
    kr_rgb single;   /* rho A / pi */
    kr_rgb multiple; /* the added lobe, but for its factor 1 - E(wi) */
    float roughness;
    float
        even_share; /* of samples spread evenly, for the glow of rough surfaces at grazing angles */
} kr_diffuse;

/* `weight` multiplies the whole slab; `color` also saturates with multiple scattering. */
kr_diffuse kr_diffuse_make(kr_rgb color, float weight, float roughness, kr_vec3 wo);

/* With the cosine. wi must be above the horizon. */
kr_rgb kr_diffuse_eval(const kr_diffuse *slab, kr_vec3 wi, float *pdf);

kr_vec3 kr_diffuse_sample(const kr_diffuse *slab, float u, float v);
