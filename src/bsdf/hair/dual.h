/* The shading of dual scattering: Zinke, Yuksel, Weber and Keyser 2008, "Dual Scattering
 * Approximation for Fast Multiple Scattering in Hair".
 *
 * Multiple scattering is split in two. The global part (section 3.1) is light that the strands on
 * the shadow path scatter forward. The local part (section 3.2) is light that the strands around
 * the hit scatter back. This wraps a physical hair material, and the integrator finds what lies on
 * the shadow path. Where we depart from the paper:
 * - The backscatter's shift and width are exact moments, and not the paper's fits.
 * - The density factors default to 0.8 and not 0.7, and the backscatter of forward-scattered light
 *   is multiplied by 1 and not pi. */
#pragma once

#include "bsdf/hair/dual_params.h"
#include "bsdf/hair/dual_tables.h"

/* The lobes of multiple scattering, which follow the wrapped model's four. */
enum { KR_DUAL_GLOBAL = 4, KR_DUAL_LOCAL, KR_DUAL_LOBES };

/* The parameter table that fills a kr_dual_params. */
extern const kr_table kr_dual_params_table;

/* A physical hair material with its dual scattering tables. */
typedef struct kr_dual {
    kr_material hair;
    const kr_dual_tables *tables;
    kr_dual_params params;
} kr_dual;

/* Builds the tables for `hair`, which must have a physical model, in `arena`. */
kr_status kr_dual_prepare(const kr_material *hair, const kr_dual_params *params, kr_arena *arena,
                          kr_dual *dual, kr_error *error);

/* What the strands on a shadow path do to the light, by colour channel. */
typedef struct kr_hair_shadow {
    bool is_direct;       /* No strand is on the path. */
    kr_rgb transmittance; /* The product of the strands' forward attenuations a_f. */
    kr_rgb variance;      /* sigma_f^2, the sum of the strands' forward variances beta_f^2. */
} kr_hair_shadow;

/* The shadow of one strand. `cosine` is that of the light's inclination to the strand. */
kr_hair_shadow kr_dual_strand_shadow(const kr_dual *dual, const kr_fiber *fiber, float cosine);

/* A Gaussian lobe in theta_i + theta_o that stands for several paths, for each colour channel. */
typedef struct kr_mean_lobe {
    kr_rgb albedo, shift, variance;
} kr_mean_lobe;

/* Merges a fibre's four lobes in the forward or the backward half. Their shifts and variances are
 * averaged with their albedos as weights. */
kr_mean_lobe kr_dual_mean_lobe(const kr_float4 albedos[3], kr_lobe_shape shape);

/* The average backscattering attenuation A_b (equations 11, 13 and 14), with its shift Delta_b and
 * variance sigma_b^2, from a fibre's forward and backward halves. */
kr_mean_lobe kr_dual_backscatter(kr_mean_lobe forward, kr_mean_lobe backward);

/* The local term f_back, on the lit half circle, for light whose inclination has the given
 * variance. It integrates to 2 A_b, because light comes back either before or after it passes this
 * fibre. */
kr_rgb kr_dual_local_term(kr_mean_lobe forward, kr_mean_lobe backward, float theta_sum,
                          kr_rgb variance);

/* Marschner's projection, with a floor on cos(theta_d) that keeps it bounded along the fibre. */
static inline float kr_dual_projection(kr_angle theta_i, float cos_theta_d) {
    const float min_cos_theta_d = 0.1F;
    return kr_marschner_projection(theta_i, kr_max(cos_theta_d, min_cos_theta_d));
}

/* The dual scattering BSDF at one hit. */
typedef struct kr_dual_state {
    kr_hair_state hair; /* The wrapped model's BSDF, which gives the single scattering. */
    const kr_dual *dual;
    kr_frame frame;
    kr_angle theta_o;
    kr_rgb absorption;
    kr_lobe_shape shape;
    kr_longitudinal broad; /* A wide lobe, by which multiple scattering is sampled. */
    kr_shifted_view broad_view;
    /* The probability of sampling the wrapped model, and not the wide lobe. */
    float single_probability;
} kr_dual_state;

/* Computes the BSDF at a hit. It sets a `single_probability` that suits a point whose shadow is not
 * known yet. */
void kr_dual_setup(const kr_dual *dual, const kr_shape_point *point, kr_vec3 wo,
                   kr_dual_state *state);

/* Evaluates both terms of multiple scattering, with their density factors and the cosine. */
void kr_dual_eval_multiple(const kr_dual_state *state, kr_fiber_angles wi,
                           const kr_hair_shadow *shadow, kr_rgb *global, kr_rgb *local);

/* Evaluates the BSDF for light that arrives through `shadow`. The pdf serves only for MIS, and does
 * not depend on the shadow. */
void kr_dual_eval(const kr_dual_state *state, kr_vec3 wi, const kr_hair_shadow *shadow,
                  kr_random *random, kr_bsdf_value *value);

/* A sample, which is made in two steps so that the integrator can find its shadow between them. */
typedef struct kr_dual_sample {
    kr_bsdf_sample bsdf;
    bool is_single; /* It samples single scattering, which counts only in direct light. */
} kr_dual_sample;

/* The first step of sampling: chooses single or multiple scattering, and then a direction. Returns
 * false if the light is absorbed. */
bool kr_dual_sample_direction(const kr_dual_state *state, kr_float4 u, kr_random *random,
                              kr_dual_sample *sample);

/* The second step of sampling: fills in the value and the pdf, given the direction's shadow. */
void kr_dual_finish_sample(const kr_dual_state *state, const kr_hair_shadow *shadow,
                           kr_random *random, kr_dual_sample *sample);
