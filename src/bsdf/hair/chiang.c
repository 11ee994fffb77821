/* The hair model of Chiang, Bitterli, Tappan and Burley 2016, "A Practical and Controllable Hair
 * and Fur Model for Production Path Tracing". It is pbrt's HairBxDF.
 *
 *     S = sum over lobes p of M_p(theta_i, theta_o) A_p(h) D(phi - Phi_p(h))
 *
 * D is a logistic distribution trimmed to [-pi, pi], or a constant for the residual. The model is
 * near field: it uses the ray's own offset h, and the renderer does the integral across the fibre.
 * It conserves energy exactly, but is not reciprocal. The paper's roughness mappings, equations 7
 * and 8, are in hair.c, and its colour mapping, equation 9, is in pigment.c.
 *
 * We add a far-field form, which takes the integral across the fibre from a table. */
#include "bsdf/hair/far_field.h"

/* Above this logistic scale, which an `azimuthal_roughness` of 0.4 gives, the BSDF changes too
 * little across the strand for offset resampling to repay its rays. */
#define MAX_SCALE_TO_RESAMPLE 0.19F

typedef struct chiang_params {
    kr_hair_params hair;
    bool far_field;
    double coat;
} chiang_params;

static const kr_param table_rows[] = {
    {KR_KEY(chiang_params, far_field, boolean, "false",
            "Uses the far-field model, which averages the shading across each strand's width as "
            "real-time shaders do. It is less noisy, but strands look flat in a close-up.")},
    {KR_KEY(
         chiang_params, coat, number, "0",
         "A shiny coat, as on animal fur: the fraction by which the white highlight (R) has less "
         "`roughness` than the other lobes. It is the Coat of Blender Cycles."),
     .range = KR_UNIT_RANGE},
    {0}};

typedef struct chiang_material {
    kr_far_field far;     /* In the near field, its `table` is NULL. */
    float logistic_scale; /* The paper's s. */
    float logistic_mass;  /* The logistic distribution's mass within [-pi, pi]: tanh(pi / 2s). */
} chiang_material;

/* The near-field BSDF at one hit. The far field has a kr_far_field_state in its place. */
typedef struct chiang_state {
    /* It comes first, as in kr_far_field_state, so that it can be read from either. */
    const chiang_material *material;
    kr_frame frame;
    kr_longitudinal longitudinal;
    kr_shifted_view view;
    kr_fiber_paths paths;
    kr_float4 lobe_pmf; /* The probability of sampling each lobe. */
    kr_rgb absorption;  /* sigma_a, per radius. */
    float cos_theta_o;  /* The cosine of the viewer's inclination. */
} chiang_state;
KR_HAIR_STATE_FITS(chiang_state);

/* D, for the far field's table. */
static kr_float4 logistic_distribution(float offset, float scale) {
    return kr_logistic4(kr_splat(offset), kr_splat(scale));
}

static void far_lobes(const kr_far_field_state *state, const kr_far_field_light *light,
                      kr_rgb lobes[4]) {
    kr_azimuthal_eval(state->model->table, light->cos_theta, light->angles.phi, state->absorption,
                      lobes);
    for (int p = 0; p < 4; p++)
        lobes[p] *= light->longitudinal[p];
}

static kr_status prepare(const void *values, void *out, kr_arena *arena, kr_error *error) {
    const chiang_params *params = values;
    chiang_material *material = out;
    float scale = kr_hair_logistic_scale((float)params->hair.azimuthal_roughness);
    *material = (chiang_material){
        {.hair = kr_hair_make(&params->hair), .lobes = far_lobes, .relative_energy = kr_splat(1)},
        scale,
        tanhf(KR_PI / (2 * scale))};
    kr_lobe_shape shape = material->far.hair.shape;
    shape.width[0] =
        kr_hair_longitudinal_width((float)(params->hair.roughness * (1 - params->coat)));
    kr_hair_reshape(&material->far.hair, shape);
    if (!params->far_field)
        return KR_OK;
    return kr_azimuthal_build(material->far.hair.ior, logistic_distribution, scale, arena,
                              &material->far.table, error);
}

/* Makes the far-field form of a near-field material. */
static kr_status average(const void *data, kr_arena *arena, const void **averaged,
                         kr_error *error) {
    chiang_material *material = NULL;
    if (((const chiang_material *)data)->far.table)
        return KR_OK;
    KR_TRY(KR_ALLOC(arena, material, 1, error));
    *material = *(const chiang_material *)data;
    *averaged = material;
    return kr_azimuthal_build(material->far.hair.ior, logistic_distribution,
                              material->logistic_scale, arena, &material->far.table, error);
}

static void setup_fiber(const void *data, const kr_fiber *fiber, const kr_shape_point *point,
                        kr_vec3 wo, void *out) {
    chiang_state *state = out;
    const chiang_material *material = state->material = data;
    const kr_hair *hair = &material->far.hair;
    if (material->far.table) {
        kr_far_field_setup_fiber(data, fiber, point, wo, out);
        return;
    }
    state->frame = kr_fiber_frame(point, wo);
    kr_angle theta_o = kr_fiber_inclination(kr_to_frame(&state->frame, wo));
    state->longitudinal = kr_fiber_longitudinal(hair, fiber);
    state->view = kr_longitudinal_view(&state->longitudinal, theta_o);
    state->paths = kr_fiber_trace(theta_o, point->h, hair->ior, fiber->absorption);
    state->lobe_pmf = kr_lobe_pmf(kr_lobe_means(state->paths.attenuation) * hair->weights);
    state->absorption = fiber->absorption;
    state->cos_theta_o = theta_o.cos;
}

static void setup(const void *data, const kr_shape_point *point, kr_vec3 wo, void *out) {
    kr_fiber fiber = kr_hair_fiber(data, point);
    setup_fiber(data, &fiber, point, wo, out);
}

/* Evaluates the near field. */
static void eval_angles(const chiang_state *state, kr_fiber_angles wi, kr_bsdf_value *value) {
    const chiang_material *material = state->material;
    kr_float4 azimuthal = kr_logistic4(kr_wrap_angle4(wi.phi - state->paths.exit_azimuth),
                                       kr_splat(material->logistic_scale)) /
                          material->logistic_mass;
    azimuthal[KR_RESIDUAL] = 1 / (2 * KR_PI);
    kr_float4 density =
        kr_longitudinal_eval(&state->longitudinal, &state->view, wi.theta) * azimuthal;
    for (int p = 0; p < 4; p++)
        value->lobes[p] = state->paths.attenuation[p];
    kr_lobes_scale(value, density * material->far.hair.weights);
    value->pdf = kr_sum4(state->lobe_pmf * density);
}

static void eval(const void *data, kr_vec3 wi, kr_random *random, kr_bsdf_value *value) {
    const chiang_state *state = data;
    if (state->material->far.table)
        kr_far_field_eval(data, wi, random, value);
    else
        eval_angles(state, kr_fiber_angles_of(&state->frame, wi), value);
}

/* Evaluates the near field at four offsets, with one in each lane. The values are rough, since
 * every offset gets the residual, the colour and the tangent of the hit itself. */
static bool eval_at_offsets(const void *data, kr_vec3 wi, const kr_fiber_offsets *offsets,
                            kr_rgb *values) {
    const chiang_state *state = data;
    const chiang_material *material = state->material;
    if (material->far.table || material->logistic_scale > MAX_SCALE_TO_RESAMPLE)
        return false;
    const kr_hair *hair = &material->far.hair;
    const kr_fiber_crossings rays = kr_fiber_cross(state->cos_theta_o, offsets->h, hair->ior);
    const kr_fiber_angles angles = kr_fiber_angles_of(&state->frame, wi);
    const kr_float4 longitudinal =
        kr_longitudinal_eval(&state->longitudinal, &state->view, angles.theta) * hair->weights;

    /* Each lobe without absorption, and then with it. */
    const kr_float4 tt = (1 - rays.fresnel) * (1 - rays.fresnel);
    kr_float4 lobes[KR_RESIDUAL] = {rays.fresnel, tt, tt * rays.fresnel};
    for (int p = 0; p < KR_RESIDUAL; p++) {
        const kr_float4 exit_azimuth = (float)p * (2 * rays.gamma_t + KR_PI) - 2 * rays.gamma;
        lobes[p] *= kr_logistic4(kr_wrap_angle4(angles.phi - offsets->rotation - exit_azimuth),
                                 kr_splat(material->logistic_scale)) *
                    (longitudinal[p] / material->logistic_mass);
    }
    const kr_rgb residual =
        state->paths.attenuation[KR_RESIDUAL] * (longitudinal[KR_RESIDUAL] / (2 * KR_PI));
    for (int k = 0; k < KR_FIBER_OFFSETS; k++) {
        const kr_rgb transmittance = kr_exp4(state->absorption * -rays.chord[k]);
        values[k] = lobes[KR_R][k] + residual +
                    transmittance * (lobes[KR_TT][k] + transmittance * lobes[KR_TRT][k]);
    }
    return true;
}

/* Samples the trimmed logistic distribution by its inverse CDF, 2s atanh((2u - 1) mass). The half
 * step keeps u off 0, where a narrow lobe's inverse is infinite. */
static float sample_logistic(const chiang_material *material, float u) {
    float x = (2 * u - 1 + KR_HALF_RANDOM_STEP) * material->logistic_mass;
    return material->logistic_scale * kr_log4(kr_splat((1 + x) / (1 - x)))[0];
}

static bool sample(const void *data, kr_float4 u, kr_random *random, kr_bsdf_sample *out) {
    const chiang_state *state = data;
    const chiang_material *material = state->material;
    if (material->far.table)
        return kr_far_field_sample(data, u, random, out);
    int lobe = kr_lobe_sample(state->lobe_pmf, u[0]);
    kr_fiber_angles wi = {
        kr_longitudinal_sample(&state->longitudinal, &state->view, lobe, u[2], u[3]),
        lobe == KR_RESIDUAL ? 2 * KR_PI * u[1]
                            : state->paths.exit_azimuth[lobe] + sample_logistic(material, u[1])};
    out->wi = kr_fiber_direction(&state->frame, wi);
    eval_angles(state, wi, &out->value);
    return out->value.pdf > 0;
}

static void approximate_lobes(const void *data, kr_fiber_lobes *lobes) {
    const chiang_state *state = data;
    const chiang_material *material = state->material;
    if (material->far.table) {
        kr_far_field_approximate_lobes(data, lobes);
        return;
    }
    const float scale = material->logistic_scale;
    const kr_float4 exits = state->paths.exit_azimuth;
    lobes->frame = state->frame;
    for (int p = 0; p < 4; p++)
        lobes->albedos[p] = state->paths.attenuation[p] * material->far.hair.weights[p];
    lobes->sin_theta = -state->view.sin;
    lobes->cos_theta = state->view.cos;
    lobes->variance = 1 / state->longitudinal.inverse_variance;
    lobes->azimuth = (kr_float4){exits[KR_R], exits[KR_TT], exits[KR_TRT], KR_PI};
    lobes->azimuthal_scale = (kr_float4){scale, scale, scale, KR_UNIFORM_AZIMUTHAL_SCALE};
    lobes->azimuthal_phase = kr_splat(0);
}

static const char *const lossless[] = {
    "{\"absorption\": 0}", "{\"color\": 1, \"far_field\": true}", "{\"eumelanin\": 0, \"ior\": 1}",
    "{\"absorption\": 0, \"roughness_variation\": 0.5, \"tilt_variation\": 2}", NULL};

const kr_bsdf_model kr_hair_chiang = {
    .table = {.name = "hair_chiang",
              .alias = "hair",
              .help = "Physically based hair, in the near-field model of Chiang et al. 2016. It "
                      "has the lobes R, TT and TRT, and a residual for all longer paths.",
              .size = sizeof(chiang_params),
              .params = table_rows,
              .base = &kr_hair_params_table},
    .lobe_names = kr_fiber_lobe_names,
    .is_fiber = true,
    .lossless = lossless,
    .material_size = sizeof(chiang_material),
    .prepare = prepare,
    .setup = setup,
    .setup_fiber = setup_fiber,
    .eval = eval,
    .sample = sample,
    .approximate_lobes = approximate_lobes,
    .eval_at_offsets = eval_at_offsets,
    .average = average,
    .traits = kr_hair_traits,
    .describe = kr_hair_describe};
