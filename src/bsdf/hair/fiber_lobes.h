/* A rough description of a fibre's BSDF at one hit, as four lobes of one simple shape. From it the
 * integrator can tell where a model's `sample` would send light for many random numbers at once,
 * without calling it. It only steers sampling, so an error here adds noise but never bias. */
#pragma once

#include "bsdf/hair/fiber.h"

/* An `azimuthal_scale` at which a lobe is nearly even around the fibre. */
#define KR_UNIFORM_AZIMUTHAL_SCALE 10.0F

/* An `azimuthal_scale` at which all of a lobe's samples are near its centre. */
#define KR_NARROW_AZIMUTHAL_SCALE 1e-3F

/* The lobes R, TT, TRT and the residual, in the angles of fiber.h. Each kr_float4 has a lane for
 * each lobe. `sample` is taken to use its random numbers u as hair_chiang does: u[0] picks the
 * lobe, u[1] the azimuth, and u[2] and u[3] the inclination, as in kr_longitudinal_sample. */
typedef struct kr_fiber_lobes {
    kr_frame frame;    /* The fibre's frame, from kr_fiber_frame. */
    kr_rgb albedos[4]; /* The fraction of the light that leaves as each lobe. */
    /* The sine and cosine of the inclination at which each lobe peaks. */
    kr_float4 sin_theta, cos_theta;
    kr_float4 variance; /* The variance v of M_p. At 0, all samples have the peak's inclination. */
    kr_float4 azimuth;  /* The azimuth of each lobe's centre. */
    /* The scale, in radians, of a logistic distribution about that centre. It must be positive. */
    kr_float4 azimuthal_scale;
    /* Is added to u[1], modulo 1, before that distribution's CDF is inverted. */
    kr_float4 azimuthal_phase;
} kr_fiber_lobes;

/* The number of rays in a kr_fiber_offsets. */
enum { KR_FIBER_OFFSETS = 4 };

/* Rays that hit a fibre at the inclination of a given ray, with one in each lane. */
typedef struct kr_fiber_offsets {
    kr_float4 h;        /* Each ray's offset from the axis, in radii. */
    kr_float4 rotation; /* Its azimuth about the tangent less the given ray's, in radians. */
} kr_fiber_offsets;

/* Describes a fibre that lets all light straight through, for a model that says nothing better. */
static inline void kr_fiber_lobes_straight(const kr_shape_point *point, kr_vec3 wo,
                                           kr_fiber_lobes *lobes) {
    const kr_frame frame = kr_fiber_frame(point, wo);
    const kr_angle theta_o = kr_fiber_inclination(kr_to_frame(&frame, wo));
    *lobes = (kr_fiber_lobes){.frame = frame,
                              .albedos = {[KR_TT] = kr_splat(1)},
                              .sin_theta = kr_splat(-theta_o.sin),
                              .cos_theta = kr_splat(theta_o.cos),
                              .azimuth = kr_splat(KR_PI),
                              .azimuthal_scale = kr_splat(KR_NARROW_AZIMUTHAL_SCALE)};
}
