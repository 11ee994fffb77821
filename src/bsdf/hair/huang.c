/* The hair model of Huang, Hullin and Hanika 2022, "A Microfacet-based Hair Scattering Model".
 *
 * The lobes are not products M_p N_p. They come from a random walk through a rough elliptical
 * cylinder (rough_cylinder.h), so `eval` is stochastic. Where we depart from the paper:
 * - The walk starts at the ray's own h, which leaves the integral across the fibre to the renderer.
 * - The ellipse fills the strand's width from every side.
 * - As in Cycles, each interaction with the cuticle is divided by its albedo, and longer paths form
 *   a residual lobe. Our residual also takes the light that the tilted scales send to the wrong
 *   side of the surface, so that a fibre without absorption conserves energy. */
#include "bsdf/hair/hair.h"
#include "bsdf/hair/rough_cylinder.h"

/* The GGX alpha whose highlight is as wide as a Gaussian of unit standard deviation. GGX's
 * highlight falls to half at 1.533 alpha, and a Gaussian at 1.177 standard deviations. */
#define ALPHA_PER_WIDTH 0.768F

/* No lobe is a Dirac delta, because that could never meet a point light. */
#define MIN_ALPHA 0.001F

/* At an index of refraction of 1, refraction would be a Dirac delta at any roughness. */
#define MIN_IOR 1.01F

/* The weight of the uniform sphere in the pdf for MIS, which stands for GGX's long tails. */
#define UNIFORM_PDF_WEIGHT 0.15F

/* Each lobe's logistic scale in the pdf for MIS, for a GGX alpha of 1. */
#define LOGISTIC_SCALES ((kr_float4){0.9F, 0.5F, 1.5F, 1})

typedef struct huang_params {
    kr_hair_params hair;
    double alpha, aspect_ratio;
    kr_dvec3 major_axis;
} huang_params;

static const kr_param table_rows[] = {
    {KR_KEY(huang_params, alpha, number, NULL,
            "The GGX microfacet roughness (alpha), which Blender Cycles calls Roughness. It "
            "overrides `roughness`. It sets the spread both along and around the strand, so in "
            "this model `azimuthal_roughness` affects only how `color` becomes absorption."),
     .range = KR_UNIT_RANGE},
    {KR_KEY(huang_params, aspect_ratio, number, "0.85",
            "The ratio of the minor axis to the major axis of the strand's elliptical "
            "cross-section; 1 is round."),
     .range = {0.1, 1, false}},
    {KR_KEY(huang_params, major_axis, direction, NULL,
            "The direction of the major axis of the strand's elliptical cross-section. By default, "
            "each strand has a random one.")},
    {0}};

typedef struct huang_material {
    kr_hair hair;
    float alpha; /* GGX's alpha, before the variation between strands. */
    kr_cuticle_albedo albedo;
} huang_material;

typedef struct huang_state {
    kr_rough_cylinder cylinder;
    kr_frame ellipse; /* The frame of rough_cylinder.h. */
    kr_vec3 wo;       /* In the frame `ellipse`. */
    kr_float4 weights;
    float h;
    /* The rest are Chiang's lobes at about the same widths. They give the residual its shape, and
     * the pdf for MIS. */
    kr_frame frame;
    kr_longitudinal longitudinal;
    kr_shifted_view view;
    kr_float4 exit_azimuth, lobe_pmf;
} huang_state;
KR_HAIR_STATE_FITS(huang_state);

/* GGX's alpha for a strand with this roughness deviate. */
static float alpha_at(const huang_material *material, float roughness_deviate) {
    return material->alpha *
           kr_fiber_width_scale(&material->hair,
                                &(kr_fiber){.roughness_deviate = roughness_deviate});
}

static kr_status prepare(const void *values, void *out, kr_arena *arena, kr_error *error) {
    (void)arena, (void)error;
    const huang_params *params = values;
    huang_material *material = out;
    kr_hair *hair = &material->hair;
    *hair = kr_hair_make(&params->hair);
    hair->ior = kr_max(hair->ior, MIN_IOR);
    float alpha =
        kr_is_set(params->alpha) ? (float)params->alpha : hair->shape.width[KR_R] * ALPHA_PER_WIDTH;
    material->alpha = kr_clamp(alpha, MIN_ALPHA, 1);
    kr_lobe_shape shape = {KR_LOBE_WIDTHS * (material->alpha / ALPHA_PER_WIDTH), hair->shape.shift};
    shape.width[KR_RESIDUAL] = 2 * sqrtf(material->alpha);
    kr_hair_reshape(hair, shape);
    kr_cuticle_albedo_measure(
        kr_vec(alpha_at(material, -1), material->alpha, alpha_at(material, 1)), hair->ior,
        &material->albedo);
    return KR_OK;
}

static void setup_fiber(const void *data, const kr_fiber *fiber, const kr_shape_point *point,
                        kr_vec3 wo, void *out) {
    const huang_material *material = data;
    const kr_hair *hair = &material->hair;
    const huang_params *params = (const huang_params *)hair->params;
    huang_state *state = out;
    state->cylinder =
        (kr_rough_cylinder){.absorption = fiber->absorption,
                            .albedo_weights = kr_parabola_weights(fiber->roughness_deviate),
                            .albedo = &material->albedo,
                            .tilt = kr_angle_of(hair->tilt + kr_fiber_extra_tilt(hair, fiber)),
                            .alpha = alpha_at(material, fiber->roughness_deviate),
                            .ior = hair->ior,
                            .aspect_ratio = (float)params->aspect_ratio};
    state->frame = kr_fiber_frame(point, wo);
    state->ellipse =
        params->aspect_ratio < 1 ? kr_fiber_ellipse(hair, point, params->major_axis) : state->frame;
    state->wo = kr_to_frame(&state->ellipse, wo);
    state->weights = hair->weights;
    state->h = point->h;

    kr_angle theta_o = kr_fiber_inclination(state->wo);
    state->longitudinal = kr_fiber_longitudinal(hair, fiber);
    state->view = kr_longitudinal_view(&state->longitudinal, theta_o);
    kr_fiber_paths paths = kr_fiber_trace(theta_o, point->h, hair->ior, fiber->absorption);
    state->exit_azimuth = paths.exit_azimuth;
    state->lobe_pmf = kr_lobe_pmf(kr_lobe_means(paths.attenuation) * hair->weights);
}

static void setup(const void *data, const kr_shape_point *point, kr_vec3 wo, void *out) {
    kr_fiber fiber = kr_hair_fiber(data, point);
    setup_fiber(data, &fiber, point, wo, out);
}

/* The approximate pdf for MIS. Also sets `*residual` to the exact pdf of the residual lobe. */
static float approximate_pdf(const huang_state *state, kr_vec3 wi, float *residual) {
    const kr_rough_cylinder *cylinder = &state->cylinder;
    kr_fiber_angles angles = kr_fiber_angles_of(&state->frame, wi);
    kr_float4 scale = LOGISTIC_SCALES * (cylinder->alpha + (1 - cylinder->aspect_ratio) / 2);
    kr_float4 azimuthal = kr_logistic4(kr_wrap_angle4(angles.phi - state->exit_azimuth), scale);
    azimuthal[KR_RESIDUAL] = 1 / (2 * KR_PI);
    kr_float4 density =
        kr_longitudinal_eval(&state->longitudinal, &state->view, angles.theta) * azimuthal;
    *residual = density[KR_RESIDUAL];
    return kr_lerp(kr_sum4(state->lobe_pmf * density), 1 / (4 * KR_PI), UNIFORM_PDF_WEIGHT);
}

static void eval(const void *data, kr_vec3 wi, kr_random *random, kr_bsdf_value *value) {
    const huang_state *state = data;
    kr_float4 u = kr_random_next4(random);
    kr_cylinder_walk walk;
    kr_cylinder_walk_trace(&state->cylinder, state->wo, state->h, (kr_uv){u[0], u[1]}, random,
                           &walk);
    kr_vec3 local = kr_to_frame(&state->ellipse, wi);
    for (int p = KR_R; p <= KR_TRT; p++)
        value->lobes[p] = kr_cylinder_walk_connect(&state->cylinder, &walk, p, local);
    float residual = 0;
    value->pdf = approximate_pdf(state, wi, &residual);
    value->lobes[KR_RESIDUAL] = walk.residual * residual;
    kr_lobes_scale(value, state->weights);
}

/* One walk samples an exit direction for each lobe, and one of those is chosen by its weight. */
static bool sample(const void *data, kr_float4 u, kr_random *random, kr_bsdf_sample *out) {
    const huang_state *state = data;
    kr_cylinder_walk walk;
    kr_cylinder_walk_trace(&state->cylinder, state->wo, state->h, (kr_uv){u[1], u[2]}, random,
                           &walk);
    kr_rgb *lobes = out->value.lobes;
    for (int p = 0; p < 4; p++)
        lobes[p] = p == KR_RESIDUAL ? walk.residual : walk.hits[p].leaving;
    kr_float4 lobe_pmf = kr_lobe_pmf(kr_lobe_means(lobes) * state->weights);
    int lobe = kr_lobe_sample(lobe_pmf, u[0]);
    if (!(lobe_pmf[lobe] > 0))
        return false;
    if (lobe == KR_RESIDUAL) {
        kr_float4 v = kr_random_next4(random);
        kr_angle theta =
            kr_longitudinal_sample(&state->longitudinal, &state->view, lobe, v[0], v[1]);
        out->wi = kr_fiber_direction(&state->frame, (kr_fiber_angles){theta, 2 * KR_PI * u[3]});
    } else {
        out->wi = kr_from_frame(&state->ellipse, walk.hits[lobe].exit);
    }
    float unused = 0;
    out->value.pdf = approximate_pdf(state, out->wi, &unused);
    kr_float4 factors = {0};
    factors[lobe] = state->weights[lobe] * out->value.pdf;
    lobes[lobe] /= lobe_pmf[lobe];
    kr_lobes_scale(&out->value, factors);
    return true;
}

/* The random walk, and not `u`, decides a sample's direction, so each lobe is given as its peak.
 * A rough fibre lets light in even at its edge, so the albedos are those of a ray nearer the axis.
 */
static void approximate_lobes(const void *data, kr_fiber_lobes *lobes) {
    const float offset_scale = 0.9F;
    const huang_state *state = data;
    kr_fiber_paths paths = kr_fiber_trace(kr_fiber_inclination(state->wo), offset_scale * state->h,
                                          state->cylinder.ior, state->cylinder.absorption);
    *lobes = (kr_fiber_lobes){.frame = state->frame,
                              .sin_theta = -state->view.sin,
                              .cos_theta = state->view.cos,
                              .azimuth = state->exit_azimuth,
                              .azimuthal_scale = kr_splat(KR_NARROW_AZIMUTHAL_SCALE)};
    for (int p = 0; p < 4; p++)
        lobes->albedos[p] = paths.attenuation[p] * state->weights[p];
}

static unsigned traits(const void *data) {
    const huang_params *params = (const huang_params *)((const huang_material *)data)->hair.params;
    return kr_hair_traits(data) | KR_IS_STOCHASTIC |
           (params->aspect_ratio < 1 ? KR_IS_ELLIPTICAL : 0U);
}

static void describe(const void *data, kr_builder *builder, cJSON *object) {
    kr_hair_describe(data, builder, object);
    kr_put_float(builder, object, "alpha", ((const huang_material *)data)->alpha);
}

static const char *const lossless[] = {
    "{\"absorption\": 0, \"aspect_ratio\": 1}", "{\"absorption\": 0, \"aspect_ratio\": 0.6}",
    "{\"absorption\": 0, \"roughness_variation\": 0.3, \"tilt_variation\": 2}", NULL};

const kr_bsdf_model kr_hair_huang = {
    .table = {.name = "hair_huang",
              .help = "Physically based hair, in the microfacet model of Huang et al. 2022. "
                      "Strands have an elliptical cross-section.",
              .size = sizeof(huang_params),
              .params = table_rows,
              .base = &kr_hair_params_table},
    .lobe_names = kr_fiber_lobe_names,
    .is_fiber = true,
    .lossless = lossless,
    .material_size = sizeof(huang_material),
    .prepare = prepare,
    .setup = setup,
    .setup_fiber = setup_fiber,
    .eval = eval,
    .sample = sample,
    .approximate_lobes = approximate_lobes,
    .traits = traits,
    .describe = describe};
