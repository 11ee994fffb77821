/* Dual scattering (hair/dual.h) for a real-time shader. As an engine does, this integrates the
 * shader's own single scattering to find the average forward and backward attenuations a_f and a_b.
 * Each half of the fibre's scattering is then taken for one Gaussian lobe. */
#pragma once

#include "bsdf/hair/dual.h"

/* A fibre's scattering into the forward and the backward half. */
typedef struct kr_fiber_halves {
    kr_mean_lobe forward, backward;
} kr_fiber_halves;

/* Integrates a shader, and sets the material's `shader_dual`. */
kr_status kr_shader_dual_prepare(kr_material *material, kr_arena *arena, kr_error *error);

/* Looks up the halves of the fibre at a point. `cosine` is that of the inclination. */
kr_fiber_halves kr_shader_dual_halves(const kr_material *material, const kr_shape_point *point,
                                      float cosine);

/* Evaluates the sum of the global and the local term, with their density factors and the cosine. */
kr_rgb kr_shader_dual_eval(const kr_fiber_halves *halves, const kr_dual_params *params,
                           kr_angle theta_o, kr_fiber_angles wi, const kr_hair_shadow *shadow);
