/* The hair shader of Scheuermann 2004, "Practical Real-Time Hair Rendering and Shading": two
 * Kajiya-Kay highlights, about tangents that are shifted toward the normal.
 *
 *     t_j = normalize(t + s_j n)
 *     lobe_j = smoothstep(-1, 0, t_j . H) sin(t_j, H)^e_j
 *     pi S = K_d saturate(0.25 + 0.75 n . wi) + K_1 lobe_1 + K_2 noise lobe_2
 *
 * H is the half vector. We add the pi, to match an engine that writes Lambert's law as albedo (n .
 * l). */
#include "bsdf/realtime/shader.h"

/* The diffuse term is wrapped: it has this value where n . wi is 0. */
#define DIFFUSE_WRAP 0.25F

/* The value of the `shift` texture that shifts nothing. */
#define NEUTRAL_SHIFT 0.5F

typedef struct scheuermann_params {
    kr_shader_params shader;
    kr_input diffuse, primary, primary_exponent, primary_shift;
    kr_input secondary, secondary_exponent, secondary_shift, shift, noise;
} scheuermann_params;

#define KEY(...) KR_KEY(scheuermann_params, __VA_ARGS__)

static const kr_param table_rows[] = {
    {KEY(diffuse, color_input, "[0.2, 0.1, 0.04]", "The diffuse colour, K_d."),
     .range = {0, 10, false}},
    {KEY(primary, color_input, "0.15",
         "The colour and strength of the primary (white) highlight, K_1."),
     .range = {0, 100, false}},
    {KEY(primary_exponent, scalar_input, "120",
         "The specular exponent of the primary highlight. A higher exponent makes it shorter along "
         "the strand."),
     .range = {1, 10000, false}},
    {KEY(primary_shift, scalar_input, "0.05",
         "Shifts the primary highlight along the strand. A positive shift moves it toward the "
         "root."),
     .range = {-1, 1, false}},
    {KEY(secondary, color_input, "[0.2, 0.1, 0.04]",
         "The colour and strength of the secondary (tinted) highlight, K_2."),
     .range = {0, 100, false}},
    {KEY(secondary_exponent, scalar_input, "30",
         "The specular exponent of the secondary highlight. A higher exponent makes it shorter "
         "along the strand."),
     .range = {1, 10000, false}},
    {KEY(secondary_shift, scalar_input, "-0.1",
         "Shifts the secondary highlight along the strand. A positive shift moves it toward the "
         "root."),
     .range = {-1, 1, false}},
    {KEY(shift, scalar_input, "0.5",
         "The shift texture, which breaks up the highlights. Its value minus 0.5 is added to both "
         "`primary_shift` and `secondary_shift`."),
     .range = KR_UNIT_RANGE},
    {KEY(noise, scalar_input, "1",
         "The noise texture, which multiplies the secondary highlight to make it sparkle."),
     .range = KR_UNIT_RANGE},
    {0}};

static const char *const lobe_names[] = {"primary", "secondary", "diffuse", NULL};
static const int lobe_roles[] = {KR_R, KR_TRT, KR_MULTIPLE};

/* lobe_j / pi. The half vector turns by half as much as the light does. */
static float highlight(const kr_fragment *fragment, kr_vec3 half, float shift, float exponent) {
    float t_dot_h = kr_dot(kr_normalize(fragment->point.tangent + fragment->normal * shift), half);
    float x = kr_saturate(t_dot_h + 1);
    float scale = 1, widened = kr_widened_exponent(exponent, fragment->light.width / 2, &scale);
    return x * x * (3 - 2 * x) * powf(kr_complement(t_dot_h), widened) * scale / KR_PI;
}

static void shade(const kr_fragment *fragment, kr_vec3 wi, kr_rgb *lobes) {
    const scheuermann_params *params = fragment->params;
    kr_vec3 half = kr_normalize_or(wi + fragment->wo, fragment->point.tangent);
    float shift = KR_FRAGMENT_SCALAR(fragment, params->shift) - NEUTRAL_SHIFT;
    lobes[0] =
        KR_FRAGMENT_COLOR(fragment, params->primary) *
        highlight(fragment, half, KR_FRAGMENT_SCALAR(fragment, params->primary_shift) + shift,
                  KR_FRAGMENT_SCALAR(fragment, params->primary_exponent));
    lobes[1] =
        KR_FRAGMENT_COLOR(fragment, params->secondary) *
        KR_FRAGMENT_SCALAR(fragment, params->noise) *
        highlight(fragment, half, KR_FRAGMENT_SCALAR(fragment, params->secondary_shift) + shift,
                  KR_FRAGMENT_SCALAR(fragment, params->secondary_exponent));
    lobes[2] =
        KR_FRAGMENT_COLOR(fragment, params->diffuse) *
        (kr_saturate(DIFFUSE_WRAP + (1 - DIFFUSE_WRAP) * kr_dot(fragment->normal, wi)) / KR_PI);
}

extern const kr_bsdf_model kr_scheuermann;

static kr_status prepare(const void *values, void *out, kr_arena *arena, kr_error *error) {
    (void)arena, (void)error;
    const scheuermann_params *params = values;
    float width_1 = 2 / sqrtf(kr_input_mean(&params->primary_exponent)[0]);
    float width_2 = 2 / sqrtf(kr_input_mean(&params->secondary_exponent)[0]);
    float shift_1 = -2 * kr_input_mean(&params->primary_shift)[0],
          shift_2 = -2 * kr_input_mean(&params->secondary_shift)[0];
    *(kr_shader_material *)out =
        (kr_shader_material){&params->shader, &kr_scheuermann.table, shade,
                             .widths = {width_1, width_1, width_2, width_2},
                             .shifts = {shift_1, shift_1, shift_2, shift_2}};
    return KR_OK;
}

static int fit_params(const void *values, kr_fit_param *out) {
    enum { FITTED_ROWS = 7 }; /* All but the two textures. */
    return kr_shader_fit_params(table_rows, FITTED_ROWS, values, out);
}

const kr_bsdf_model kr_scheuermann = {
    .table = {.name = "scheuermann",
              .help = "Scheuermann's [real-time hair shader](realtime.md) (2004), with a diffuse "
                      "term and two shifted Kajiya-Kay highlights.",
              .size = sizeof(scheuermann_params),
              .params = table_rows,
              .base = &kr_shader_table},
    .lobe_names = lobe_names,
    .lobe_roles = lobe_roles,
    .prepare = prepare,
    .fit_params = fit_params,
    KR_SHADER_FIELDS};
