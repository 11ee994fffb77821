/* Sampling lights for 16 receivers at once. These functions do for each lane what those of
 * light_sampler.h and light.h do for one receiver, and agree with them to within rounding. A lane's
 * result depends only on its own inputs. Lanes outside `lanes` may hold anything, and their results
 * mean nothing. */
#pragma once

#include "base/isa.h"
#include "light/light_sampler.h"
#include "math/packet_vector.h"

/* A packet of kr_light_context. */
typedef struct kr_light_contexts {
    kr_vvec3 position, normal;
} kr_light_contexts;

/* A packet of kr_light_sample, each with the light that it came from. */
typedef struct kr_light_samples {
    kr_vvec3 direction; /* the unit vector toward the light */
    kr_vfloat t_max;    /* where the shadow ray ends; infinite for a light at infinity */
    kr_vrgb radiance;   /* for a delta light this is the irradiance */
    kr_vfloat pdf;      /* per solid angle, times the pmf of selecting the light */
    const kr_light *lights[KR_LANES];
    kr_mask is_delta; /* the lanes, of those that succeeded, whose light no ray can hit */
} kr_light_samples;

/* Selects a light from a group that is not empty, and samples it, for each of `lanes`. u->z selects
 * the light, u->x and u->y choose its point, and u->w is left for the caller. Returns the lanes in
 * which light arrives. */
kr_mask kr_light_sampler_sample_packet(const kr_light_sampler *sampler, int group, kr_mask lanes,
                                       const kr_light_contexts *contexts, const kr_vfloat4 *u,
                                       kr_light_samples *samples)
    KR_PER_ISA(kr_light_sampler_sample_packet);

/* Gives the radiance of an infinite light along the unit directions of `lanes`, and the pdf with
 * which light sampling finds each direction. That includes the pmf of selecting the light, so it is
 * 0 for a light that is left to BSDF samples. */
void kr_infinite_light_radiance_packet(const kr_light *light, kr_mask lanes,
                                       const kr_vvec3 *directions, kr_vrgb *radiance,
                                       kr_vfloat *pdf)
    KR_PER_ISA(kr_infinite_light_radiance_packet);
