/* The hair shader of Kajiya and Kay 1989, "Rendering Fur with Three Dimensional Textures".
 *
 *     pi S = K_d cos(theta_i) + K_s max(0, cos(theta_i + theta_o))^e
 *
 * The paper measures angles from the tangent, so its sines are our cosines. We add the pi, to match
 * an engine that writes Lambert's law as albedo (n . l). */
#include "bsdf/realtime/shader.h"

typedef struct kajiya_kay_params {
    kr_shader_params shader;
    kr_input diffuse, specular, exponent;
} kajiya_kay_params;

#define KEY(...) KR_KEY(kajiya_kay_params, __VA_ARGS__)

static const kr_param table_rows[] = {
    {KEY(diffuse, color_input, "[0.12, 0.06, 0.025]",
         "The diffuse colour, K_d. The diffuse albedo is pi times this."),
     .range = {0, 10, false}},
    {KEY(specular, color_input, "0.15", "The colour and strength of the specular highlight, K_s."),
     .range = {0, 100, false}},
    {KEY(exponent, scalar_input, "60",
         "The specular exponent (shininess). A higher exponent makes the highlight shorter along "
         "the strand."),
     .range = {1, 10000, false}},
    {0}};

static const char *const lobe_names[] = {"specular", "diffuse", NULL};
static const int lobe_roles[] = {KR_R, KR_MULTIPLE};

static void shade(const kr_fragment *fragment, kr_vec3 wi, kr_rgb *lobes) {
    const kajiya_kay_params *params = fragment->params;
    float sin_i = kr_dot(wi, fragment->point.tangent),
          sin_o = kr_dot(fragment->wo, fragment->point.tangent);
    float cone = kr_saturate(kr_complement(sin_i) * kr_complement(sin_o) - sin_i * sin_o);
    float scale = 1, exponent = kr_widened_exponent(KR_FRAGMENT_SCALAR(fragment, params->exponent),
                                                    fragment->light.width, &scale);
    lobes[0] =
        KR_FRAGMENT_COLOR(fragment, params->specular) * (powf(cone, exponent) * scale / KR_PI);
    lobes[1] = KR_FRAGMENT_COLOR(fragment, params->diffuse) * (kr_complement(sin_i) / KR_PI);
}

extern const kr_bsdf_model kr_kajiya_kay;

static kr_status prepare(const void *values, void *out, kr_arena *arena, kr_error *error) {
    (void)arena, (void)error;
    const kajiya_kay_params *params = values;
    *(kr_shader_material *)out =
        (kr_shader_material){&params->shader, &kr_kajiya_kay.table, shade,
                             .widths = kr_splat(1 / sqrtf(kr_input_mean(&params->exponent)[0]))};
    return KR_OK;
}

static int fit_params(const void *values, kr_fit_param *out) {
    enum { FITTED_ROWS = 3 };
    return kr_shader_fit_params(table_rows, FITTED_ROWS, values, out);
}

const kr_bsdf_model kr_kajiya_kay = {
    .table = {.name = "kajiya_kay",
              .help = "The Kajiya-Kay [real-time hair shader](realtime.md) (Kajiya and Kay 1989), "
                      "with a diffuse term and one highlight.",
              .size = sizeof(kajiya_kay_params),
              .params = table_rows,
              .base = &kr_shader_table},
    .lobe_names = lobe_names,
    .lobe_roles = lobe_roles,
    .prepare = prepare,
    .fit_params = fit_params,
    KR_SHADER_FIELDS};
