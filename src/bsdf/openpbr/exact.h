/* Exact layering: a random walk among the slabs, with no formula for what one does to another. See
 * Guo, Hasan and Zhao 2018, "Position-Free Monte Carlo Simulation for Arbitrary Layered BSDFs",
 * which pbrt's LayeredBxDF also follows. Each result is an unbiased estimate. */
#pragma once

#include "bsdf/openpbr/slab_frames.h"

/* Estimates the value of each lobe and their total. It leaves the pdf at 0. */
void kr_exact_eval(const kr_slabs *slabs, const kr_slab_frames *frames, kr_vec3 wi,
                   kr_random *random, kr_bsdf_value *value);

/* Samples a direction, or returns false if the light is absorbed. The sample's value holds its
 * weight, which is already divided by the pdf, and its pdf is left at 0. */
bool kr_exact_sample(const kr_slabs *slabs, const kr_slab_frames *frames, kr_float4 u,
                     kr_random *random, kr_bsdf_sample *sample);

/* Estimates the fraction of the base's emission that reaches the viewer. */
kr_rgb kr_exact_emitted(const kr_slabs *slabs, const kr_slab_frames *frames, kr_random *random);
