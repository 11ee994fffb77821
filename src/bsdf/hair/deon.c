/* The hair model of d'Eon, Francois, Hill, Letteri and Aubry 2011, "An Energy-Conserving Hair
 * Reflectance Model".
 *
 *     S = sum over lobes p of M_p(theta_i, theta_o) N_p(phi, theta_d)
 *
 * M_p is the paper's equation 7, and N_p its equation 10. N_p is blurred by a wrapped Gaussian
 * (equation 11), so it needs neither root finding nor glints. R takes its Fresnel factor from the
 * half vector (equation 12). Where we depart from the paper:
 * - Each lobe meets the fibre at its own theta_d, so the published lobes do not sum to quite 1.
 *   Unless `normalize` is false, we scale them until they do.
 * - We add Chiang's residual lobe, and correct the absorbing chord (fiber.c). */
#include "bsdf/fresnel.h"
#include "bsdf/hair/far_field.h"

/* The least azimuthal standard deviation, in radians. */
#define MIN_AZIMUTHAL_BETA 1e-4F

typedef struct deon_params {
    kr_hair_params hair;
    double beta, azimuthal_beta;
    bool normalize;
} deon_params;

static const kr_param table_rows[] = {
    {KR_KEY(deon_params, beta, number, NULL,
            "The longitudinal roughness as an angle: the standard deviation of the R lobe along "
            "the strand. It overrides `roughness`."),
     .range = {0, 90, false}, .unit = "degrees"},
    {KR_KEY(deon_params, azimuthal_beta, number, NULL,
            "The azimuthal roughness as an angle: the standard deviation of the lobes around the "
            "strand. It overrides `azimuthal_roughness`."),
     .range = {0, 180, false}, .unit = "degrees"},
    {KR_KEY(deon_params, normalize, boolean, "true",
            "Scales the lobes to conserve energy, so that hair with no absorption neither loses "
            "nor gains light.")},
    {0}};

typedef struct deon_material {
    kr_far_field far;
    float azimuthal_beta; /* In radians. */
    /* N_R from phi = 0 to pi, without its Fresnel factor. */
    float reflection[KR_AZIMUTH_STEPS + 1];
} deon_material;

/* D_p, the paper's "Gaussian detector": a Gaussian summed over whole turns. */
static kr_float4 wrapped_gaussian(float offset, float beta) {
    enum { TURNS = 4 };
    kr_float4 sum = {0};
    for (int turn = -TURNS; turn <= TURNS; turn++)
        sum += kr_gaussian4(kr_splat(offset + 2 * KR_PI * (float)turn), kr_splat(beta));
    return sum;
}

/* N_R without its Fresnel factor. A mirror cylinder gives cos(phi / 2) / 4, and convolving with the
 * Gaussian damps each term of that function's Fourier series. */
static float blurred_reflection(double phi, double beta) {
    const double negligible = 8; /* A term is damped by exp(-32) where n beta reaches this. */
    double sum = 1;
    for (int n = 1; n <= KR_AZIMUTH_STEPS && n * beta < negligible; n++)
        sum += (n % 2 ? 2 : -2) * cos(n * phi) * exp(-pow(n * beta, 2) / 2) / (4 * n * n - 1);
    return (float)(sum / (2 * KR_PI_DOUBLE));
}

static void lobes(const kr_far_field_state *state, const kr_far_field_light *light, kr_rgb out[4]) {
    const deon_material *material = (const deon_material *)state->model;
    kr_fiber_angles wi = light->angles;
    kr_azimuthal_eval(material->far.table, light->cos_theta, wi.phi, state->absorption, out);
    float wi_dot_wo = wi.theta.sin * state->theta_o.sin +
                      wi.theta.cos * state->theta_o.cos * kr_angle_of(wi.phi).cos;
    kr_cell at = kr_cell_at(fabsf(wi.phi) * (1 / KR_PI), KR_AZIMUTH_STEPS + 1);
    out[KR_R] =
        kr_splat(kr_fresnel_dielectric(kr_sqrt((1 + wi_dot_wo) / 2), material->far.hair.ior) *
                 kr_cell_read(material->reflection, at));
    for (int p = 0; p < 4; p++)
        out[p] *= light->longitudinal[p];
}

static kr_status prepare(const void *values, void *out, kr_arena *arena, kr_error *error) {
    const deon_params *params = values;
    deon_material *material = out;
    material->far = (kr_far_field){.hair = kr_hair_make(&params->hair),
                                   .lobes = lobes,
                                   .uses_theta_d = true,
                                   .relative_energy = kr_splat(1)};
    kr_hair *hair = &material->far.hair;
    if (kr_is_set(params->beta))
        kr_hair_reshape(hair, (kr_lobe_shape){KR_LOBE_WIDTHS * (float)kr_radians(params->beta),
                                              hair->shape.shift});
    float scale = kr_hair_logistic_scale((float)params->hair.azimuthal_roughness);
    float beta = kr_is_set(params->azimuthal_beta) ? (float)kr_radians(params->azimuthal_beta)
                                                   : scale * KR_LOGISTIC_DEVIATION;
    material->azimuthal_beta = kr_max(beta, MIN_AZIMUTHAL_BETA);
    for (int i = 0; i <= KR_AZIMUTH_STEPS; i++)
        material->reflection[i] = blurred_reflection(KR_PI_DOUBLE * i / KR_AZIMUTH_STEPS, beta);
    KR_TRY(kr_azimuthal_build(hair->ior, wrapped_gaussian, material->azimuthal_beta, arena,
                              &material->far.table, error));
    return params->normalize ? kr_far_field_normalize(&material->far, arena, error) : KR_OK;
}

static unsigned traits(const void *data) {
    return kr_hair_traits(data) |
           (((const deon_material *)data)->far.albedos ? 0U : KR_IS_UNNORMALIZED);
}

static void describe(const void *data, kr_builder *builder, cJSON *object) {
    const deon_material *material = data;
    kr_hair_describe(data, builder, object);
    kr_put_float(builder, object, "azimuthal_beta", material->azimuthal_beta * (180 / KR_PI));
}

static const char *const lossless[] = {
    "{\"absorption\": 0}",
    "{\"absorption\": 0, \"ior\": 2, \"roughness_variation\": 0.3, \"tilt_variation\": 1}", NULL};

const kr_bsdf_model kr_hair_deon = {
    .table = {.name = "hair_deon",
              .help = "Physically based hair, in the energy-conserving far-field model of d'Eon et "
                      "al. 2011.",
              .size = sizeof(deon_params),
              .params = table_rows,
              .base = &kr_hair_params_table},
    .lobe_names = kr_fiber_lobe_names,
    .is_fiber = true,
    .lossless = lossless,
    .material_size = sizeof(deon_material),
    .prepare = prepare,
    .setup = kr_far_field_setup,
    .setup_fiber = kr_far_field_setup_fiber,
    .eval = kr_far_field_eval,
    .sample = kr_far_field_sample,
    .approximate_lobes = kr_far_field_approximate_lobes,
    .traits = traits,
    .describe = describe};
