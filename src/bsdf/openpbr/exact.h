/* Exact layering: a random walk among the slabs, with no formula for what one does to another (Guo,
 * Hasan and Zhao 2018, "Position-Free Monte Carlo Simulation for Arbitrary Layered BSDFs"). Each
 * result is an unbiased estimate. */
#pragma once

#include "bsdf/openpbr/slabs.h"

/* Fills the lobes and their total, but not the density. */
void kr_exact_eval(const kr_slabs *slabs, kr_vec3 wi, kr_random *random, kr_bsdf_value *value);

/* Likewise, with the sample's weight for its value. */
bool kr_exact_sample(const kr_slabs *slabs, kr_float4 u, kr_random *random, kr_bsdf_sample *sample);

/* The share of the base's emission that reaches the viewer. */
kr_rgb kr_exact_emitted(const kr_slabs *slabs, kr_random *random);
