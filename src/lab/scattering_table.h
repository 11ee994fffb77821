/* The far field of any physical hair material as a 3D table, which assumes nothing about the shape
 * of its lobes (docs/baking.md). Angles are as in bsdf/hair/fiber.h, in radians.
 *
 * - u runs along theta_i + theta_o, with its texels crowded toward the mirror cone.
 * - v is |phi| / pi.
 * - w is theta_o / pi + 1/2.
 *
 * A lobe keeps its u from one view to the next, so few slices along w are enough. */
#pragma once

#include "bsdf/hair/hair.h"
#include "lab/lut.h"

/* R, TT, and TRT together with the residual, which is as wide along the fibre. */
enum { KR_TABULATED_LOBES = 3 };

/* Values include the cosine. They are means across the fibre's width, and over all turns of an
 * elliptical fibre about its axis. */
typedef struct kr_scattering_table {
    kr_lut lobes[KR_TABULATED_LOBES];
} kr_scattering_table;

/* u for theta_i + theta_o. */
static inline float kr_scattering_table_u(float theta_sum) {
    return 0.5F + copysignf(sqrtf(fabsf(theta_sum) / KR_PI), theta_sum) / 2;
}

/* theta_i + theta_o for u. */
static inline float kr_scattering_table_theta_sum(float u) {
    return KR_PI * (2 * u - 1) * fabsf(2 * u - 1);
}

/* Reads a texture of this layout. */
static inline kr_float4 kr_scattering_table_sample(const kr_lut *lut, float theta_i, float theta_o,
                                                   float phi) {
    return kr_lut_sample(lut, kr_scattering_table_u(theta_i + theta_o), fabsf(phi) / KR_PI,
                         theta_o / KR_PI + 0.5F);
}

/* The fibre that is baked: the material's at its root, without the variation among strands. */
kr_fiber kr_baked_fiber(const kr_material *hair);

/* A direction at kr_probe_point, by its inclination and its azimuth from the normal. */
static inline kr_vec3 kr_probe_direction(float theta, float azimuth) {
    kr_angle along = kr_angle_of(theta), around = kr_angle_of(azimuth);
    return kr_vec(along.sin, along.cos * around.sin, along.cos * around.cos);
}

/* The table is `size` texels along u, and half of that along v and w, within the limits in
 * docs/baking.md. It is the same for any number of threads. */
kr_status kr_scattering_table_build(const kr_material *hair, int size, kr_arena *arena,
                                    kr_scattering_table *table, kr_error *error);
