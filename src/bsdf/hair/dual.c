/* Evaluating and sampling dual scattering's global and local terms. */
#include "bsdf/hair/dual.h"

/* The variance of the wide lobe that samples multiple scattering is the first of these, plus the
 * second times R's variance. */
#define BROAD_MIN_VARIANCE 0.1F
#define BROAD_VARIANCE_PER_R 6

/* Black hair samples single scattering with the first of these probabilities. Lighter hair scatters
 * more often, so the probability falls by up to the second. */
#define BLACK_SINGLE_PROBABILITY 0.8F
#define SINGLE_PROBABILITY_RANGE 0.5F

static const kr_param table_rows[] = {
    {KR_KEY(kr_dual_params, forward_density, number, "0.8",
            "The forward scattering density factor (d_f in Zinke et al. 2008), which multiplies "
            "light that has come through other strands. The paper's 0.7 leaves blond hair over 20% "
            "too dark."),
     .range = KR_UNIT_RANGE},
    {KR_KEY(kr_dual_params, backward_density, number, "0.8",
            "The backscattering density factor (d_b in Zinke et al. 2008), which multiplies the "
            "light that nearby strands scatter back."),
     .range = KR_UNIT_RANGE},
    {KR_KEY(kr_dual_params, shadowed_backscatter, number, "1",
            "Multiplies the backscattering of light that has come through other strands. Zinke et "
            "al. 2008 use pi, which is too bright for coloured hair."),
     .range = {0, 10, false}},
    {0}};

const kr_table kr_dual_params_table = {.params = table_rows};

kr_status kr_dual_prepare(const kr_material *hair, const kr_dual_params *params, kr_arena *arena,
                          kr_dual *dual, kr_error *error) {
    *dual = (kr_dual){.hair = *hair, .params = *params};
    return kr_dual_tables_build(hair, arena, &dual->tables, error);
}

kr_mean_lobe kr_dual_mean_lobe(const kr_float4 albedos[3], kr_lobe_shape shape) {
    kr_mean_lobe mean = {.variance = kr_splat(1e-9F)};
    for (int c = 0; c < 3; c++) {
        mean.albedo[c] = kr_sum4(albedos[c]);
        kr_float4 weights = albedos[c] / kr_max(mean.albedo[c], 1e-30F);
        mean.shift[c] = kr_sum4(weights * shape.shift);
        mean.variance[c] += kr_sum4(weights * shape.width * shape.width);
    }
    return mean;
}

kr_hair_shadow kr_dual_strand_shadow(const kr_dual *dual, const kr_fiber *fiber, float cosine) {
    kr_dual_albedos albedos = kr_dual_albedos_at(dual->tables, cosine, fiber->absorption);
    kr_mean_lobe forward =
        kr_dual_mean_lobe(albedos.forward, kr_fiber_shape(dual->hair.data, fiber));
    return (kr_hair_shadow){false, forward.albedo, forward.variance};
}

/* A_b sums the paths with one or three backward scattering events. The paper's shift and width
 * (equation 17) are fits. These are the exact moments of that series, from the mean number of
 * events each way. */
kr_mean_lobe kr_dual_backscatter(kr_mean_lobe forward, kr_mean_lobe backward) {
    kr_rgb x = forward.albedo * forward.albedo, ratio = backward.albedo / (1 - x);
    kr_rgb r = ratio * ratio;
    kr_rgb backward_events = (1 + 3 * r) / (1 + r),
           forward_events = 2 * (1 + r * (1 + 2 * x)) / ((1 - x) * (1 + r));
    return (kr_mean_lobe){x * ratio * (1 + r),
                          backward_events * backward.shift + forward_events * forward.shift,
                          backward_events * backward.variance + forward_events * forward.variance};
}

void kr_dual_setup(const kr_dual *dual, const kr_shape_point *point, kr_vec3 wo,
                   kr_dual_state *state) {
    const kr_hair *hair = dual->hair.data;
    kr_fiber fiber = kr_hair_fiber(hair, point);
    dual->hair.model->setup_fiber(hair, &fiber, point, wo, &state->hair);
    state->dual = dual;
    state->frame = kr_fiber_frame(point, wo);
    state->theta_o = kr_fiber_inclination(kr_to_frame(&state->frame, wo));
    state->absorption = fiber.absorption;
    state->shape = kr_fiber_shape(hair, &fiber);
    state->broad = kr_longitudinal_make(
        kr_splat(BROAD_MIN_VARIANCE + BROAD_VARIANCE_PER_R * kr_square(state->shape.width[KR_R])),
        kr_splat(0));
    state->broad_view = kr_longitudinal_view(&state->broad, state->theta_o);
    state->single_probability = BLACK_SINGLE_PROBABILITY -
                                SINGLE_PROBABILITY_RANGE * kr_max3(kr_exp4(-2 * fiber.absorption));
}

/* The global term f_G: the fibre's own lobes, widened by the strands on the shadow path and lit
 * from a half circle. */
static kr_rgb global_part(const kr_dual_state *state, const kr_dual_albedos *albedos,
                          kr_float4 azimuthal, float theta_sum, kr_rgb variance) {
    kr_rgb value = {0};
    for (int c = 0; c < 3; c++) {
        kr_float4 width = kr_sqrt4(state->shape.width * state->shape.width + variance[c]);
        value[c] = kr_sum4(kr_gaussian4(theta_sum - state->shape.shift, width) * azimuthal *
                           (albedos->forward[c] + albedos->backward[c]));
    }
    return value;
}

kr_rgb kr_dual_local_term(kr_mean_lobe forward, kr_mean_lobe backward, float theta_sum,
                          kr_rgb variance) {
    kr_mean_lobe back = kr_dual_backscatter(forward, backward);
    return back.albedo * (2 / KR_PI) *
           kr_gaussian4(theta_sum - back.shift, kr_sqrt4(back.variance + variance));
}

void kr_dual_eval_multiple(const kr_dual_state *state, kr_fiber_angles wi,
                           const kr_hair_shadow *shadow, kr_rgb *global, kr_rgb *local) {
    const kr_dual_params *params = &state->dual->params;
    float cosine = kr_cos_theta_d(wi.theta, state->theta_o),
          sum = kr_theta_sum(wi.theta, state->theta_o);
    kr_dual_albedos albedos = kr_dual_albedos_at(state->dual->tables, cosine, state->absorption);
    kr_rgb arriving = kr_splat(kr_dual_projection(wi.theta, cosine));
    kr_rgb variance = {0};
    *global = *local = kr_splat(0);
    if (!shadow->is_direct) {
        variance = shadow->variance;
        arriving *= shadow->transmittance * (float)params->forward_density;
        kr_float4 azimuthal = kr_dual_azimuthal_at(state->dual->tables, cosine, wi.phi);
        *global = arriving * global_part(state, &albedos, azimuthal, sum, variance);
        arriving *= (float)params->shadowed_backscatter;
    }
    if (fabsf(wi.phi) < KR_PI / 2)
        *local =
            arriving * (float)params->backward_density *
            kr_dual_local_term(kr_dual_mean_lobe(albedos.forward, state->shape),
                               kr_dual_mean_lobe(albedos.backward, state->shape), sum, variance);
}

static float broad_pdf(const kr_dual_state *state, kr_angle theta_i) {
    return kr_longitudinal_eval(&state->broad, &state->broad_view, theta_i)[0] / (2 * KR_PI);
}

/* The pdf of the two sampling strategies together, given the wrapped model's pdf. */
static float mixed_pdf(const kr_dual_state *state, kr_angle theta_i, float single_pdf) {
    return kr_lerp(broad_pdf(state, theta_i), single_pdf, state->single_probability);
}

void kr_dual_eval(const kr_dual_state *state, kr_vec3 wi, const kr_hair_shadow *shadow,
                  kr_random *random, kr_bsdf_value *value) {
    kr_fiber_angles angles = kr_fiber_angles_of(&state->frame, wi);
    state->dual->hair.model->eval(&state->hair, wi, random, value);
    kr_lobes_scale(value, kr_splat(shadow->is_direct ? 1 : 0));
    kr_dual_eval_multiple(state, angles, shadow, &value->lobes[KR_DUAL_GLOBAL],
                          &value->lobes[KR_DUAL_LOCAL]);
    value->total += value->lobes[KR_DUAL_GLOBAL] + value->lobes[KR_DUAL_LOCAL];
    value->pdf = mixed_pdf(state, angles.theta, value->pdf);
}

bool kr_dual_sample_direction(const kr_dual_state *state, kr_float4 u, kr_random *random,
                              kr_dual_sample *out) {
    out->is_single = u[0] < state->single_probability;
    if (out->is_single) {
        u[0] = kr_min(u[0] / state->single_probability, KR_BELOW_ONE);
        return state->dual->hair.model->sample(&state->hair, u, random, &out->bsdf);
    }
    kr_angle theta = kr_longitudinal_sample(&state->broad, &state->broad_view, 0, u[2], u[3]);
    out->bsdf.wi = kr_fiber_direction(&state->frame, (kr_fiber_angles){theta, 2 * KR_PI * u[1]});
    return true;
}

/* Each kind of sample carries only its own lobes, so the wrapped model's pdf need not be exact. The
 * value is scaled so that value / pdf is right for the pdf that kr_dual_eval reports. */
void kr_dual_finish_sample(const kr_dual_state *state, const kr_hair_shadow *shadow,
                           kr_random *random, kr_dual_sample *sample) {
    kr_bsdf_value *value = &sample->bsdf.value;
    kr_angle theta = kr_fiber_inclination(kr_to_frame(&state->frame, sample->bsdf.wi));
    float single = 0, multiple = 0;
    if (sample->is_single) {
        single = shadow->is_direct ? 1 / (value->pdf * state->single_probability) : 0;
        value->pdf = mixed_pdf(state, theta, value->pdf);
        value->lobes[KR_DUAL_GLOBAL] = value->lobes[KR_DUAL_LOCAL] = kr_splat(0);
    } else {
        kr_dual_eval(state, sample->bsdf.wi, shadow, random, value);
        multiple = 1 / (broad_pdf(state, theta) * (1 - state->single_probability));
    }
    kr_lobes_scale(value, kr_splat(single * value->pdf));
    for (int lobe = KR_DUAL_GLOBAL; lobe < KR_DUAL_LOBES; lobe++)
        value->total += value->lobes[lobe] *= multiple * value->pdf;
}
