/* The hair model of Marschner, Jensen, Cammarano, Worley and Hanrahan 2003, "Light Scattering from
 * Human Hair Fibers".
 *
 *     S = sum over R, TT and TRT of M_p(theta_h) N_p(phi, theta_d) cos(theta_i) / cos^2(theta_d)
 *
 * N_p, the paper's equation 8, is in smooth_cylinder.c. Where we depart from the paper:
 * - M_p is a Gaussian of unit area in theta_h, and so of area 2 in theta_i: as published, the model
 *   scatters about twice the light that it receives. Unless `normalize` is false, we divide by the
 *   albedo of a fibre without absorption.
 * - The absorbing chord is 2 cos(gamma_t) / cos(theta_t), as in the later models. */
#include "bsdf/hair/marschner.h"
#include "bsdf/hair/smooth_cylinder.h"

/* The narrowest glint that is taken by default or used for sampling: 2 degrees, in radians. */
#define MIN_GLINT_WIDTH 0.035F

typedef struct marschner_params {
    kr_hair_params hair;
    bool normalize;
    double alpha_r, alpha_tt, alpha_trt, beta_r, beta_tt, beta_trt;
    double glint_gain, glint_width, glint_fade, glint_limit;
    double eccentricity;
    kr_dvec3 major_axis;
} marschner_params;

#define KEY(...) KR_KEY(marschner_params, __VA_ARGS__)
#define SHIFT .range = {-45, 45, false}, .unit = "degrees"
#define WIDTH .range = {0, 90, false}, .unit = "degrees"

static const kr_param table_rows[] = {
    {KEY(normalize, boolean, "true",
         "Scales the lobes to conserve energy, so that hair with no absorption neither loses nor "
         "gains light. With false the model is as published, which about doubles the light and "
         "suits only single scattering.")},
    {KEY(alpha_r, number, NULL,
         "The longitudinal shift of the R lobe, in the half angle. It overrides `tilt`. The paper "
         "suggests -10 to -5."),
     SHIFT},
    {KEY(alpha_tt, number, NULL,
         "The longitudinal shift of the TT lobe, in the half angle. By default it is -1/2 times "
         "`alpha_r` if that is given, and otherwise follows `tilt`."),
     SHIFT},
    {KEY(alpha_trt, number, NULL,
         "The longitudinal shift of the TRT lobe, in the half angle. By default it is -3/2 times "
         "`alpha_r` if that is given, and otherwise follows `tilt`."),
     SHIFT},
    {KEY(beta_r, number, NULL,
         "The longitudinal width of the R lobe, in the half angle. It overrides `roughness`. The "
         "paper suggests 5 to 10."),
     WIDTH},
    {KEY(beta_tt, number, NULL,
         "The longitudinal width of the TT lobe, in the half angle. By default it is half the R "
         "lobe's width."),
     WIDTH},
    {KEY(beta_trt, number, NULL,
         "The longitudinal width of the TRT lobe, in the half angle. By default it is twice the R "
         "lobe's width."),
     WIDTH},
    {KEY(glint_gain, number, "0.5",
         "The strength of the glints, which are the bright caustics in the TRT lobe. The paper "
         "suggests 0.5 to 5."),
     .range = {0, 10, false}},
    {KEY(glint_width, number, NULL,
         "The width of the glints around the strand. It overrides `azimuthal_roughness`. The paper "
         "suggests 10 to 25. With 0, the caustics stay sharp."),
     .range = {0, 45, false}, .unit = "degrees"},
    {KEY(glint_fade, number, "0.3",
         "How gradually the glints fade at oblique angles: the range of the effective (Bravais) "
         "index of refraction, past 2, over which they disappear."),
     .range = {0.01, 1, false}},
    {KEY(glint_limit, number, "0.5",
         "Limits a glint's intensity: the most of the strand's width whose light goes into one "
         "glint."),
     .range = {0, 2, false}, .unit = "radii"},
    {KEY(eccentricity, number, "1",
         "The ratio of the minor axis to the major axis of the strand's elliptical cross-section; "
         "1 is round. It affects only the TRT lobe."),
     .range = {0.75, 1, false}},
    {KEY(major_axis, direction, NULL,
         "The direction of the major axis of the strand's elliptical cross-section. By default, "
         "each strand has a random one.")},
    {0}};

static kr_status check(const kr_reader *reader, const cJSON *node, void *values) {
    if (((const marschner_params *)values)->hair.ior < KR_MARSCHNER_MIN_IOR)
        return kr_reader_fail(reader, kr_json_get(node, "ior"),
                              "Marschner's model needs an index of refraction of %g or more",
                              KR_MARSCHNER_MIN_IOR);
    return KR_OK;
}

typedef struct marschner_material {
    kr_far_field far;
    kr_glints glints;
    /* An ellipse is approximated by giving TRT the index of refraction mean_ior + ior_amplitude
     * cos(2 phi_h), where phi_h is the half azimuth from the major axis. */
    float mean_ior, ior_amplitude;
    kr_dvec3 major_axis;
} marschner_material;

void kr_marschner_n(const kr_far_field_state *state, float cos_theta_d, float phi,
                    kr_rgb lobes[3]) {
    const marschner_material *material = (const marschner_material *)state->model;
    float trt_ior =
        material->mean_ior + material->ior_amplitude * kr_angle_of(phi - 2 * state->major_axis).cos;
    kr_angle theta_d = {kr_complement(cos_theta_d), cos_theta_d};
    kr_cylinder_lobes(theta_d, phi, material->far.hair.ior, trt_ior, state->absorption,
                      &material->glints, lobes);
}

/* M_p as published. The factor 2 turns a Gaussian in theta_i + theta_o into one in theta_h. */
static kr_float4 gaussians(const kr_far_field_state *state, kr_angle theta_i) {
    return 2 * kr_gaussian4(kr_theta_sum(theta_i, state->theta_o) - state->shape.shift,
                            state->shape.width);
}

kr_float4 kr_marschner_m(const kr_far_field_state *state, kr_angle theta_i) {
    return gaussians(state, theta_i) * state->lobe_scale;
}

static void lobes(const kr_far_field_state *state, const kr_far_field_light *light, kr_rgb out[4]) {
    kr_fiber_angles wi = light->angles;
    kr_marschner_n(state, light->cos_theta, wi.phi, out);
    kr_float4 longitudinal = gaussians(state, wi.theta);
    for (int p = KR_R; p <= KR_TRT; p++)
        out[p] *= longitudinal[p] * kr_marschner_projection(wi.theta, light->cos_theta);
    out[KR_RESIDUAL] = kr_splat(0);
}

/* The D_p of the table that is used only for sampling. It is wide enough to cover the error of the
 * cubic approximation, and has a floor for wherever eccentricity moves the glints. */
static kr_float4 sampling_distribution(float offset, float glint_width) {
    const float cubic_error = 0.02F; /* In radians. */
    const kr_float4 floors = {1e-3F, 1e-3F, 0.03F, 0};
    kr_float4 width = {cubic_error, cubic_error, kr_max(glint_width, MIN_GLINT_WIDTH), 1};
    return kr_gaussian4(kr_splat(offset), width) + floors;
}

/* Converts a half angle in degrees to radians of theta_i + theta_o, or returns `fallback` if the
 * angle was not given. */
static float half_angle_or(double half_angle, float fallback) {
    return kr_is_set(half_angle) ? 2 * (float)kr_radians(half_angle) : fallback;
}

/* Overrides the shared widths and shifts with those of the paper's parameters that are given. */
static kr_lobe_shape shape_of(const marschner_params *params, kr_lobe_shape shape) {
    if (kr_is_set(params->alpha_r))
        shape.shift = (kr_float4){1, -0.5F, -1.5F, 0} * half_angle_or(params->alpha_r, 0);
    shape.shift[KR_TT] = half_angle_or(params->alpha_tt, shape.shift[KR_TT]);
    shape.shift[KR_TRT] = half_angle_or(params->alpha_trt, shape.shift[KR_TRT]);
    shape.width = KR_LOBE_WIDTHS * half_angle_or(params->beta_r, shape.width[KR_R]);
    shape.width[KR_TT] = half_angle_or(params->beta_tt, shape.width[KR_TT]);
    shape.width[KR_TRT] = half_angle_or(params->beta_trt, shape.width[KR_TRT]);
    return shape;
}

static kr_status prepare(const void *values, void *out, kr_arena *arena, kr_error *error) {
    const marschner_params *params = values;
    marschner_material *material = out;
    float logistic_scale = kr_hair_logistic_scale((float)params->hair.azimuthal_roughness);
    float width = kr_is_set(params->glint_width) ? (float)kr_radians(params->glint_width)
                                                 : kr_clamp(logistic_scale * KR_LOGISTIC_DEVIATION,
                                                            MIN_GLINT_WIDTH, KR_PI / 4);
    float excess = (float)params->hair.ior - 1, squared = kr_square((float)params->eccentricity);
    *material = (marschner_material){
        .far = {.hair = kr_hair_make(&params->hair),
                .lobes = lobes,
                .uses_theta_d = true,
                .relative_energy = {1, 1, 1 + (float)(params->glint_gain * params->glint_limit),
                                    0}},
        .glints = {(float)params->glint_gain, width, (float)params->glint_fade,
                   (float)params->glint_limit},
        .mean_ior = 1 + excess * (squared + 1 / squared - 1),
        .ior_amplitude = excess * (squared - 1 / squared),
        .major_axis = params->major_axis};
    kr_hair_reshape(&material->far.hair, shape_of(params, material->far.hair.shape));
    KR_TRY(kr_azimuthal_build(material->far.hair.ior, sampling_distribution, width, arena,
                              &material->far.table, error));
    return params->normalize ? kr_far_field_normalize(&material->far, arena, error) : KR_OK;
}

static void setup_fiber(const void *data, const kr_fiber *fiber, const kr_shape_point *point,
                        kr_vec3 wo, void *out) {
    const marschner_material *material = data;
    kr_far_field_state *state = out;
    kr_far_field_setup_fiber(data, fiber, point, wo, state);
    if (material->ior_amplitude != 0) {
        kr_vec3 axis = kr_fiber_ellipse(&material->far.hair, point, material->major_axis).x;
        state->major_axis = kr_fiber_angles_of(&state->frame, axis).phi;
    }
}

static void setup(const void *data, const kr_shape_point *point, kr_vec3 wo, void *out) {
    kr_fiber fiber = kr_hair_fiber(data, point);
    setup_fiber(data, &fiber, point, wo, out);
}

static unsigned traits(const void *data) {
    const marschner_material *material = data;
    return kr_hair_traits(data) |
           (material->far.albedos ? 0U : KR_GAINS_ENERGY | KR_IS_UNNORMALIZED) |
           (material->ior_amplitude != 0 ? KR_IS_ELLIPTICAL : 0U);
}

static void describe(const void *data, kr_builder *builder, cJSON *object) {
    const marschner_material *material = data;
    kr_hair_describe(data, builder, object);
    kr_put_float(builder, object, "glint_width", material->glints.width * (180 / KR_PI));
}

static const char *const lossless[] = {"{\"absorption\": 0}",
                                       "{\"absorption\": 0, \"glint_gain\": 3}", NULL};

const kr_bsdf_model kr_hair_marschner = {
    .table = {.name = "hair_marschner",
              .help = "Physically based hair, in the far-field model of Marschner et al. 2003. It "
                      "has the lobes R, TT and TRT, with glints.",
              .size = sizeof(marschner_params),
              .params = table_rows,
              .base = &kr_hair_params_table,
              .check = check},
    .lobe_names = kr_fiber_lobe_names,
    .is_fiber = true,
    .lossless = lossless,
    .material_size = sizeof(marschner_material),
    .prepare = prepare,
    .setup = setup,
    .setup_fiber = setup_fiber,
    .eval = kr_far_field_eval,
    .sample = kr_far_field_sample,
    .approximate_lobes = kr_far_field_approximate_lobes,
    .traits = traits,
    .describe = describe};
