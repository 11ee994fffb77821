/* Russian roulette on the path throughput, which ends dim paths without bias (Arvo and Kirk 1990,
 * "Particle Transport and Image Synthesis"; pbrt-v4, section 2.2.4).
 *
 * A path whose throughput is below a threshold survives with the probability that brings it back up
 * to that threshold. Hair has a learned roulette instead (shading/hair_simd.c), and shadow rays
 * have their own (stages/direct_lighting_simd.c). */
#pragma once

#include "integrator/path_lanes.h"

/* The threshold for the first KR_FIRST_BOUNCES bounces on surfaces. It is low because those are
 * well stratified, so that roulette's own noise would stand out, and because a faint gloss may be
 * mirroring a lamp. */
#define KR_ROULETTE_AT_FIRST_BOUNCES 0.05F
enum { KR_FIRST_BOUNCES = 2 };

/* The threshold at later bounces on surfaces. */
#define KR_ROULETTE_ON_SURFACES 0.25F

/* The threshold in the medium of a solid, under classical sampling. */
#define KR_ROULETTE_IN_SOLIDS 1.0F

/* The threshold on strands, in fog, and under Dwivedi sampling. */
#define KR_ROULETTE_ELSEWHERE 0.5F

/* In a closed white room the throughput never falls. So after this many bounces, roulette ends a
 * path at each further one with at least the probability KR_LONG_PATH_TERMINATION. */
#define KR_LONG_PATH_BOUNCES 512
#define KR_LONG_PATH_TERMINATION 0.002F

/* The part of a bounce that a step in a medium counts for toward a long path. A dense medium needs
 * far more steps than a room does. */
#define KR_MEDIUM_STEP_IN_BOUNCES (1 / 128.F)

/* Returns the thresholds for bounces on surfaces. */
KR_INLINE kr_vfloat kr_roulette_threshold_on_surfaces(const kr_vpath *state) {
    return kr_vselect(kr_vnegative_int(state->depth - KR_FIRST_BOUNCES),
                      kr_vsplat(KR_ROULETTE_AT_FIRST_BOUNCES), kr_vsplat(KR_ROULETTE_ON_SURFACES));
}

/* Returns the probability, at most 1, that each path survives. A threshold of 0 ends only long
 * paths and black ones. `bounces` is what this scattering event counts for toward a long path. */
KR_INLINE kr_vfloat kr_survival_probability(const kr_vpath *state, kr_vfloat threshold,
                                            float bounces) {
    kr_vfloat length = kr_vto_float((kr_vint)state->sampler.vertex) +
                       kr_vto_float(state->depth) * KR_MEDIUM_STEP_IN_BOUNCES;
    kr_vfloat limit = kr_vselect(kr_vless(length, kr_vsplat(KR_LONG_PATH_BOUNCES)), kr_vsplat(1),
                                 kr_vsplat(1 - KR_LONG_PATH_TERMINATION * bounces));
    kr_vfloat weight = kr_vmax3(state->throughput) * state->split_factor;
    return kr_vselect(kr_vpositive(weight), kr_vmin(weight / threshold, limit), kr_vsplat(0));
}

/* Plays Russian roulette with the uniform numbers `u`. Returns the lanes that survive, whose
 * throughput it divides by their survival probability. */
KR_INLINE kr_mask kr_russian_roulette(kr_vpath *state, kr_vfloat probability, kr_vfloat u) {
    state->throughput = kr_vscale(state->throughput, 1 / probability);
    return kr_vless(u, probability);
}
