/* Sampling a far-field hair model, and normalising its albedo. */
#include "bsdf/hair/far_field.h"

/* The albedo table has VIEWS inclinations for each of the tilt deviates -1, 0 and 1. The three
 * lanes of an entry are for the same values of the roughness deviate. */
enum { VIEWS = 97, TILTS = 3 };

/* The least albedo to divide by. A lobe that is shifted past the fibre's end may leave almost
 * nothing to scale up. */
#define MIN_ALBEDO 0.25F

/* Maps theta_o to the albedo table's axis, from 0 to 1. Entries are densest toward the ends of the
 * fibre, where the albedo changes fastest. */
static float view_coordinate(kr_angle theta) {
    float from_end = kr_atan2(theta.cos, fabsf(theta.sin)) * (2 / KR_PI);
    return 0.5F + copysignf(0.5F - sqrtf(from_end) / 2, theta.sin);
}

/* The inverse of view_coordinate. */
static float view_inclination(float coordinate) {
    float side = 2 * coordinate - 1;
    return copysignf(1 - kr_square(1 - fabsf(side)), side) * (KR_PI / 2);
}

/* The albedo that this fibre would have without absorption, or 1 if the model is not normalised. */
static float unabsorbed_albedo(const kr_far_field *model, const kr_fiber *fiber, kr_angle theta_o) {
    if (!model->albedos)
        return 1;
    kr_cell at = kr_cell_at(view_coordinate(theta_o), VIEWS);
    kr_vec3 tilt_weights = kr_parabola_weights(fiber->tilt_deviate), by_roughness = {0};
    for (int row = 0; row < TILTS; row++) {
        const kr_vec3 *pair = &model->albedos[row * VIEWS + at.index];
        by_roughness += kr_lerp4(pair[0], pair[1], at.across) * tilt_weights[row];
    }
    return kr_max(kr_dot(by_roughness, kr_parabola_weights(fiber->roughness_deviate)), MIN_ALBEDO);
}

/* Estimates each lobe's albedo, and from that the probability of sampling it. */
static void estimate_albedos(kr_far_field_state *state) {
    const kr_far_field *model = state->model;
    /* Seen from along its axis a fibre only reflects, but theta_d differs from theta_o by about a
     * lobe's width and shift. A floor on the cosine keeps the other lobes sampled. */
    const float floor_when_smooth = 0.02F, max_floor = 0.5F;
    float min_cos =
        kr_min(floor_when_smooth + (state->shape.width[KR_R] + fabsf(state->shape.shift[KR_R])) / 3,
               max_floor);
    float cos_theta =
        model->uses_theta_d ? kr_max(state->theta_o.cos, min_cos) : state->theta_o.cos;
    kr_azimuthal_albedos(model->table, cos_theta, state->absorption, state->albedos);
    kr_float4 weights = model->hair.weights * model->relative_energy;
    for (int p = 0; p < 4; p++)
        state->albedos[p] *= weights[p];
    state->lobe_pmf = kr_lobe_pmf(kr_lobe_means(state->albedos));
}

void kr_far_field_setup_fiber(const void *material, const kr_fiber *fiber,
                              const kr_shape_point *point, kr_vec3 wo, void *data) {
    kr_far_field_state *state = data;
    const kr_far_field *model = state->model = material;
    state->frame = kr_fiber_frame(point, wo);
    state->theta_o = kr_fiber_inclination(kr_to_frame(&state->frame, wo));
    state->absorption = fiber->absorption;
    state->shape = kr_fiber_shape(&model->hair, fiber);
    state->longitudinal = kr_fiber_longitudinal(&model->hair, fiber);
    state->view = kr_longitudinal_view(&state->longitudinal, state->theta_o);
    state->lobe_scale = model->hair.weights / unabsorbed_albedo(model, fiber, state->theta_o);
    estimate_albedos(state);
    state->major_axis = KR_PI / 4; /* Midway between the two axes, unless the model sets it. */
}

void kr_far_field_setup(const void *material, const kr_shape_point *point, kr_vec3 wo, void *data) {
    kr_fiber fiber = kr_hair_fiber(material, point);
    kr_far_field_setup_fiber(material, &fiber, point, wo, data);
}

static kr_far_field_light light_at(const kr_far_field_state *state, kr_fiber_angles wi) {
    float cos_theta =
        state->model->uses_theta_d ? kr_cos_theta_d(wi.theta, state->theta_o) : state->theta_o.cos;
    return (kr_far_field_light){wi, cos_theta,
                                kr_longitudinal_eval(&state->longitudinal, &state->view, wi.theta)};
}

static void eval_light(const kr_far_field_state *state, const kr_far_field_light *light,
                       kr_bsdf_value *value) {
    state->model->lobes(state, light, value->lobes);
    kr_lobes_scale(value, state->lobe_scale);
    kr_float4 azimuthal_pdf =
        kr_azimuthal_pdf(state->model->table, light->cos_theta, light->angles.phi);
    value->pdf = kr_sum4(state->lobe_pmf * light->longitudinal * azimuthal_pdf);
}

void kr_far_field_eval(const void *data, kr_vec3 wi, kr_random *random, kr_bsdf_value *value) {
    (void)random;
    const kr_far_field_state *state = data;
    kr_far_field_light light = light_at(state, kr_fiber_angles_of(&state->frame, wi));
    eval_light(state, &light, value);
}

bool kr_far_field_sample(const void *data, kr_float4 u, kr_random *random, kr_bsdf_sample *out) {
    (void)random;
    const kr_far_field_state *state = data;
    int lobe = kr_lobe_sample(state->lobe_pmf, u[0]);
    kr_angle theta_i = kr_longitudinal_sample(&state->longitudinal, &state->view, lobe, u[2], u[3]);
    kr_far_field_light light = light_at(state, (kr_fiber_angles){theta_i, 0});
    light.angles.phi = kr_azimuthal_sample(state->model->table, light.cos_theta, lobe, u[1]);
    out->wi = kr_fiber_direction(&state->frame, light.angles);
    eval_light(state, &light, &out->value);
    return out->value.pdf > 0;
}

/* Each logistic distribution has the quartiles of its lobe, which lie ln 3 scales from its centre.
 * kr_azimuthal_sample runs from -pi to pi, and so starts in the middle of TT. */
void kr_far_field_approximate_lobes(const void *data, kr_fiber_lobes *lobes) {
    const float ln_3 = 1.0986123F;
    const kr_far_field_state *state = data;
    lobes->frame = state->frame;
    for (int p = 0; p < 4; p++)
        lobes->albedos[p] = state->albedos[p];
    lobes->sin_theta = -state->view.sin;
    lobes->cos_theta = state->view.cos;
    lobes->variance = 1 / state->longitudinal.inverse_variance;
    lobes->azimuth = (kr_float4){0, KR_PI, 0, 0};
    kr_float4 medians = kr_azimuthal_medians(state->model->table, state->theta_o.cos);
    lobes->azimuthal_scale = kr_abs4(medians - lobes->azimuth) / ln_3 + KR_NARROW_AZIMUTHAL_SCALE;
    lobes->azimuthal_scale[KR_RESIDUAL] = KR_UNIFORM_AZIMUTHAL_SCALE;
    lobes->azimuthal_phase = (kr_float4){0, 0.5F, 0, 0};
}

/* Integrates one lobe over phi at one inclination, at evenly spaced quantiles of the table's pdf.
 * `stagger`, from 0 to 1, offsets the quantiles differently for each inclination. */
static float integrate_azimuth(const kr_far_field_state *state, kr_far_field_light light, int lobe,
                               float stagger) {
    static const int POINTS[] = {[KR_R] = 8, [KR_TT] = 8, [KR_TRT] = 32, [KR_RESIDUAL] = 1};
    const int count = POINTS[lobe];
    float sum = 0;
    for (int i = 0; i < count; i++) {
        float u = 0.5F + 0.5F * ((float)i + stagger) / (float)count;
        light.angles.phi = kr_azimuthal_sample(state->model->table, light.cos_theta, lobe, u);
        float pdf = kr_azimuthal_pdf(state->model->table, light.cos_theta, light.angles.phi)[lobe];
        kr_rgb lobes[4];
        state->model->lobes(state, &light, lobes);
        sum += pdf > 0 ? lobes[lobe][0] / pdf : 0;
    }
    return sum / (float)count;
}

/* One lobe's albedo, by the midpoint rule over theta_i. Most of the rule's error is in the integral
 * of M_p, which should be 1, so the result is divided by that. The steps shorten toward the ends of
 * the range, which may be the fibre's own ends. */
static float integrate_lobe(const kr_far_field_state *state, int lobe) {
    enum { STEPS = 32, STAGGER_STRIDE = 13, WIDTHS_TO_COVER = 5 };
    float peak = kr_atan2(-state->view.sin[lobe], state->view.cos[lobe]),
          extent = WIDTHS_TO_COVER * state->shape.width[lobe];
    float low = kr_max(peak - extent, -KR_PI / 2), high = kr_min(peak + extent, KR_PI / 2);
    float sum = 0, mass = 0;
    for (int i = 0; i < STEPS; i++) {
        float t = ((float)i + 0.5F) / STEPS;
        kr_angle theta = kr_angle_of(kr_lerp(low, high, t * t * (3 - 2 * t)));
        kr_far_field_light light = light_at(state, (kr_fiber_angles){theta, 0});
        float stagger = ((float)(i * STAGGER_STRIDE % STEPS) + 0.5F) / STEPS,
              weight = theta.cos * t * (1 - t);
        sum += integrate_azimuth(state, light, lobe, stagger) * weight;
        mass += light.longitudinal[lobe] * weight;
    }
    return sum / mass;
}

/* The albedo of `fiber` at one of the table's views. */
static float measure_albedo(const kr_far_field *model, kr_fiber fiber, int view) {
    const kr_shape_point point = {.tangent = {0, 0, 1}};
    kr_angle theta = kr_angle_of(view_inclination((float)view / (VIEWS - 1)));
    kr_far_field_state state;
    kr_far_field_setup_fiber(model, &fiber, &point, kr_vec(theta.cos, 0, theta.sin), &state);
    float albedo = 0;
    for (int lobe = 0; lobe < 4; lobe++)
        albedo += model->relative_energy[lobe] > 0 ? integrate_lobe(&state, lobe) : 0;
    return albedo;
}

/* Entries that the material's variation never reaches have no weight, and stay zero. */
kr_status kr_far_field_normalize(kr_far_field *model, kr_arena *arena, kr_error *error) {
    kr_vec3 *albedos = NULL;
    KR_TRY(KR_ALLOC(arena, albedos, (size_t)TILTS * VIEWS, error));
    int max_tilt = model->hair.params->tilt_variation > 0;
    int max_roughness = model->hair.params->roughness_variation > 0;
    for (int tilt = -max_tilt; tilt <= max_tilt; tilt++)
        for (int roughness = -max_roughness; roughness <= max_roughness; roughness++) {
            kr_fiber fiber = {.roughness_deviate = (float)roughness, .tilt_deviate = (float)tilt};
            for (int view = 0; view < VIEWS; view++)
                albedos[(tilt + 1) * VIEWS + view][roughness + 1] =
                    measure_albedo(model, fiber, view);
        }
    model->albedos = albedos;
    return KR_OK;
}
