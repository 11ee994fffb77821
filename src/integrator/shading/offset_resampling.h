/* Resampling the offset h across a strand, for its light samples.
 *
 * A near-field hair BSDF sends a small light toward the viewer from only a narrow band of the
 * strand's width. Which band a scattered ray happens to hit is then much of the noise in hair. So a
 * light sample considers four rays that hit the segment at evenly spaced offsets, and is taken at
 * one of them, in proportion to the BSDF there. The path itself goes on from its own hit.
 *
 * The four rays come from the path's by a shift mapping (shifted_rays.h; Lin et al. 2022,
 * "Generalized Resampled Importance Sampling"). Sampling any one of them is thus a technique for
 * finding all four, and multiple importance sampling (MIS) combines those techniques without bias.
 * A ray counts only if the segment is its nearest hit. That is mostly tested after the shadow ray
 * has arrived, which in hair is seldom. */
#pragma once

#include "integrator/vertices.h"

/* Gives roughly the mean of the BSDF over the four offsets, for one lane's light sample, to steer
 * its Russian roulette. Returns false if this light sample is not to be resampled. */
bool kr_estimate_over_offsets(const kr_path_pool *pool, kr_vertices *vertices, int lane,
                              const kr_light_samples *light, kr_rgb *mean);

/* Takes a light sample at one of the offsets, and adds its light. The sample must have been through
 * kr_estimate_over_offsets, and then through a roulette that it survived with the probability
 * `survival`. `u` is uniform. */
void kr_add_resampled_light(kr_path_pool *pool, const kr_vertices *vertices, int lane,
                            const kr_light_samples *light, float survival, float u);
