/* The hair shader of Karis 2016, "Physically Based Hair Shading in Unreal": Marschner's lobes as
 * fitted curves, and a wrapped diffuse term for multiple scattering. Each M_p is a Gaussian in
 * sin(theta_i) + sin(theta_o). Unreal writes Lambert's law with its 1 / pi, so S is the shader's
 * value as it stands. */
#include "bsdf/realtime/shader.h"

/* TT's longitudinal shift. R's is -2 times this, and TRT's is 4 times. */
#define SHIFT 0.035F

/* The least roughness, which is one step of an 8-bit G-buffer. */
#define MIN_ROUGHNESS (1 / 255.F)

/* The reflectance at normal incidence, for an index of refraction of 1.55. */
#define F0 kr_square(0.55F / 2.55F)

/* The widths and shifts of the four lobes that are sampled, as multiples of the shaded widths and
 * of SHIFT. */
#define SAMPLED_WIDTHS ((kr_float4){1.5F, 1, 2, 1})
#define SAMPLED_SHIFTS ((kr_float4){-3, 1, 1, 4})

/* The weight of Kajiya and Kay's diffuse term against the wrapped Lambert term. */
#define KAJIYA_DIFFUSE_WEIGHT 0.33F

/* The weights of red, green and blue in Unreal's luma. */
#define LUMA_WEIGHTS kr_vec(0.3F, 0.59F, 0.11F)

typedef struct karis_params {
    kr_shader_params shader;
    kr_input base_color, roughness, specular, scatter, backlit;
    double area, shadow;
    bool flip_tangent;
} karis_params;

#define KEY(...) KR_KEY(karis_params, __VA_ARGS__)

static const kr_param table_rows[] = {
    {KEY(base_color, color_input, "[0.3, 0.14, 0.05]",
         "Unreal's Base Color. It is not on the same scale as the `color` of physical hair; "
         "`keratin bsdf fit` converts from that."),
     .range = KR_UNIT_RANGE},
    {KEY(roughness, scalar_input, "0.4",
         "Unreal's Roughness. It is not on the same scale as the `roughness` of physical hair; "
         "`keratin bsdf fit` converts from that. Values under 1/255 count as 1/255."),
     .range = KR_UNIT_RANGE},
    {KEY(specular, scalar_input, "0.5",
         "Unreal's Specular, which multiplies the white highlight (R). The physical value is 0.5."),
     .range = KR_UNIT_RANGE},
    {KEY(scatter, scalar_input, "0.3",
         "Unreal's Scatter, which multiplies the diffuse term that stands for multiple scattering. "
         "Unreal takes it from the Metallic input."),
     .range = KR_UNIT_RANGE},
    {KEY(backlit, scalar_input, "1",
         "Unreal's Backlit, which multiplies the transmitted light (TT), and also the white "
         "highlight (R) when the light is behind the hair."),
     .range = KR_UNIT_RANGE},
    {KEY(area, number, "0",
         "Widens the highlights to imitate an area light. Leave it at 0 for rendering, since a "
         "path tracer samples the light's area instead."),
     .range = KR_UNIT_RANGE},
    {KEY(shadow, number, "1",
         "The filtered shadow value (1 is fully lit) with which Unreal tints the diffuse term. It "
         "is for making test vectors. The `realtime` integrator multiplies it by the hair's "
         "shadow."),
     .range = KR_UNIT_RANGE},
    {KEY(flip_tangent, boolean, "false",
         "Reverses the tangent, to match an engine whose tangent points from tip to root.")},
    {0}};

static const char *const lobe_names[] = {"R", "TT", "TRT", "scatter", NULL};
static const int lobe_roles[] = {KR_R, KR_TT, KR_TRT, KR_MULTIPLE};

/* The angles between the two directions and the tangent. */
typedef struct hair_angles {
    /* theta_i, theta_o, theta_d and phi are as in hair/fiber.h. */
    float sin_i, sin_o, cos_d, cos_phi, cos_half_phi;
    float wi_dot_wo; /* The dot product of wi and wo. */
} hair_angles;

static hair_angles angles_of(kr_vec3 tangent, kr_vec3 wo, kr_vec3 wi) {
    hair_angles angles = {kr_dot(wi, tangent), kr_dot(wo, tangent), .wi_dot_wo = kr_dot(wi, wo)};
    float cos_i_cos_o = kr_complement(angles.sin_i) * kr_complement(angles.sin_o);
    angles.cos_d = kr_max(kr_sqrt((1 + cos_i_cos_o + angles.sin_i * angles.sin_o) / 2), 1e-4F);
    angles.cos_phi = kr_clamp(
        (angles.wi_dot_wo - angles.sin_i * angles.sin_o) / kr_max(cos_i_cos_o, 1e-6F), -1, 1);
    angles.cos_half_phi = kr_max(sqrtf((1 + angles.cos_phi) / 2), 1e-4F);
    return angles;
}

/* Schlick's approximation. */
static float fresnel(float cosine) {
    float x = 1 - cosine;
    return kr_lerp(F0, 1, kr_square(x * x) * x);
}

/* base^exponent for each channel, where 0^0 is 1. */
static kr_rgb power(kr_rgb base, float exponent) {
    return kr_select4(base > 0, kr_exp4(kr_log4(base) * exponent), kr_splat(exponent == 0 ? 1 : 0));
}

/* Each lobe's longitudinal standard deviation. Unreal adds a light's width to it as it stands. */
static kr_float4 widths_of(const karis_params *params, float roughness, float light_width) {
    return (float)params->area + light_width +
           kr_square(kr_max(roughness, MIN_ROUGHNESS)) * (kr_float4){1, 0.5F, 2, 2};
}

/* M_p. R's shift and width narrow toward the forward direction, as those of a tilted cone do. */
static kr_float4 longitudinal(const hair_angles *angles, kr_float4 widths) {
    kr_angle tilt = kr_angle_of(-2 * SHIFT);
    float shift =
        2 * tilt.sin *
        (tilt.cos * angles->cos_half_phi * kr_complement(angles->sin_o) + tilt.sin * angles->sin_o);
    widths[KR_R] *= sqrtf(2) * angles->cos_half_phi;
    return kr_gaussian4(angles->sin_i + angles->sin_o - (kr_float4){shift, SHIFT, 4 * SHIFT},
                        widths);
}

/* N_TT, with its attenuation. The numbers are Karis's fits to the Bravais index, to the offset h of
 * the one path that he follows, and to the azimuthal distribution. */
static kr_rgb azimuthal_tt(const hair_angles *angles, kr_rgb color) {
    float inverse_index = 1 / (1.19F / angles->cos_d + 0.36F * angles->cos_d);
    float h = angles->cos_half_phi * (1 + inverse_index * (0.6F - 0.8F * angles->cos_phi));
    return power(color, kr_complement(h * inverse_index) / (2 * angles->cos_d)) *
           (expf(-3.65F * angles->cos_phi - 3.98F) *
            kr_square(1 - fresnel(angles->cos_d * kr_complement(h))));
}

/* N_TRT, with its attenuation. The numbers are Karis's fits to the length of the absorbing path,
 * and to the azimuthal distribution. */
static kr_rgb azimuthal_trt(const hair_angles *angles, kr_rgb color) {
    float reflectance = fresnel(angles->cos_d / 2);
    return power(color, 0.8F / angles->cos_d) *
           (expf(17 * angles->cos_phi - 16.78F) * kr_square(1 - reflectance) * reflectance);
}

/* The diffuse term that stands for multiple scattering, which takes more of the hair's hue in
 * shadow. */
static kr_rgb multiple_scattering(const kr_fragment *fragment, const hair_angles *angles,
                                  kr_vec3 wi, kr_rgb color) {
    const karis_params *params = fragment->params;
    float wrapped =
        kr_saturate((kr_dot(kr_fiber_frame(&fragment->point, fragment->wo).x, wi) + 1) / 4);
    float luma = kr_max(kr_dot(color, LUMA_WEIGHTS), 1e-9F);
    return kr_sqrt4(color) *
           power(color / luma, 1 - (float)params->shadow * fragment->light.transmittance) *
           (kr_lerp(wrapped, 1 - kr_min(fabsf(angles->sin_i), 1), KAJIYA_DIFFUSE_WEIGHT) / KR_PI);
}

static void shade(const kr_fragment *fragment, kr_vec3 wi, kr_rgb *lobes) {
    const karis_params *params = fragment->params;
    kr_rgb color = KR_FRAGMENT_COLOR(fragment, params->base_color);
    float backlit = KR_FRAGMENT_SCALAR(fragment, params->backlit);
    hair_angles angles =
        angles_of(params->flip_tangent ? -fragment->point.tangent : fragment->point.tangent,
                  fragment->wo, wi);
    kr_float4 m =
        longitudinal(&angles, widths_of(params, KR_FRAGMENT_SCALAR(fragment, params->roughness),
                                        fragment->light.width));
    lobes[0] =
        kr_splat(m[KR_R] * angles.cos_half_phi / 4 * fresnel(kr_sqrt((1 + angles.wi_dot_wo) / 2)) *
                 2 * KR_FRAGMENT_SCALAR(fragment, params->specular) *
                 kr_lerp(1, backlit, kr_saturate(-angles.wi_dot_wo)));
    lobes[1] = azimuthal_tt(&angles, color) * (m[KR_TT] * backlit);
    lobes[2] = azimuthal_trt(&angles, color) * m[KR_TRT];
    lobes[3] = multiple_scattering(fragment, &angles, wi, color) *
               KR_FRAGMENT_SCALAR(fragment, params->scatter);
}

extern const kr_bsdf_model kr_karis;

static kr_status prepare(const void *values, void *out, kr_arena *arena, kr_error *error) {
    (void)arena, (void)error;
    const karis_params *params = values;
    *(kr_shader_material *)out = (kr_shader_material){
        &params->shader, &kr_karis.table, shade,
        .widths = widths_of(params, kr_input_mean(&params->roughness)[0], 0) * SAMPLED_WIDTHS,
        .shifts = SAMPLED_SHIFTS * (params->flip_tangent ? -SHIFT : SHIFT)};
    return KR_OK;
}

static int fit_params(const void *values, kr_fit_param *out) {
    enum { FITTED_ROWS = 5 }; /* From base_color to backlit. */
    return kr_shader_fit_params(table_rows, FITTED_ROWS, values, out);
}

const kr_bsdf_model kr_karis = {
    .table = {.name = "karis",
              .help = "Unreal Engine's [real-time hair shader](realtime.md) (Karis 2016), which "
                      "approximates Marschner's model.",
              .size = sizeof(karis_params),
              .params = table_rows,
              .base = &kr_shader_table},
    .lobe_names = lobe_names,
    .lobe_roles = lobe_roles,
    .prepare = prepare,
    .fit_params = fit_params,
    KR_SHADER_FIELDS};
