/* The OpenPBR Surface model, version 1.1.1 of the Academy Software Foundation's specification,
 * behind the BSDF interface. slabs.h has its structure, and approximate.h and exact.h have the two
 * ways of layering it. */
#include "bsdf/openpbr/approximate.h"
#include "bsdf/openpbr/exact.h"
#include "bsdf/openpbr/interior.h"
#include "bsdf/openpbr/lambertian.h"
#include "bsdf/openpbr/normals.h"
#include "bsdf/openpbr/transmission.h"

/* Exact layering's pdf for MIS mixes the uniform sphere, with this weight, into the pdf of
 * approximate layering. */
#define UNIFORM_PDF_WEIGHT 0.1F

typedef struct openpbr_material {
    kr_openpbr_params params;
    float mean_emission;
    bool is_lambertian;
    kr_input weighted_color; /* base_color, times base_weight if both are constant */
} openpbr_material;

typedef struct openpbr_state {
    bool is_lambertian, is_exact;
    kr_lambertian lambertian;
    kr_lobe_mixture mixture; /* Exact layering uses only its slabs and its pdf. */
} openpbr_state;
KR_BSDF_STATE_FITS(openpbr_state);

static kr_status prepare(const void *values, void *out, kr_arena *arena, kr_error *error) {
    (void)arena, (void)error;
    openpbr_material *material = out;
    material->params = *(const kr_openpbr_params *)values;
    material->is_lambertian = kr_is_lambertian(&material->params);
    material->weighted_color = material->params.base_color;
    material->weighted_color.value *= material->params.base_weight.value;
    material->mean_emission = kr_input_mean(&material->params.emission_luminance)[0];
    if (material->mean_emission > 0)
        material->mean_emission *= kr_mean3(kr_input_mean(&material->params.emission_color));
    return KR_OK;
}

static void setup(const void *data, const kr_shape_point *point, kr_vec3 wo, void *out) {
    const kr_openpbr_params *params = &((const openpbr_material *)data)->params;
    openpbr_state *state = out;
    state->is_lambertian = ((const openpbr_material *)data)->is_lambertian;
    if (state->is_lambertian) {
        kr_lambertian_setup(params, point, wo, &state->lambertian);
        return;
    }
    state->is_exact = params->layering == KR_LAYERING_EXACT;
    kr_slabs_at(params, point, wo, &state->mixture.slabs);
    kr_lobe_mixture_setup(&state->mixture, state->is_exact);
}

/* The approximate pdf by which exact layering is weighted in MIS. */
static float approximate_pdf(const openpbr_state *state, kr_vec3 wi) {
    kr_bsdf_value approximate;
    kr_lobe_mixture_eval(&state->mixture, wi, &approximate);
    return kr_lerp(approximate.pdf, 1 / (4 * KR_PI), UNIFORM_PDF_WEIGHT);
}

static void eval(const void *data, kr_vec3 wi, kr_random *random, kr_bsdf_value *value) {
    const openpbr_state *state = data;
    if (state->is_lambertian) {
        kr_lambertian_eval(&state->lambertian, wi, value);
        return;
    }
    if (!state->is_exact) {
        kr_lobe_mixture_eval(&state->mixture, wi, value);
        return;
    }
    kr_exact_eval(&state->mixture.slabs, wi, random, value);
    value->pdf = approximate_pdf(state, wi);
}

static bool sample(const void *data, kr_float4 u, kr_random *random, kr_bsdf_sample *out) {
    const openpbr_state *state = data;
    if (state->is_lambertian)
        return kr_lambertian_sample(&state->lambertian, u, out);
    if (!state->is_exact)
        return kr_lobe_mixture_sample(&state->mixture, u, random, out);
    if (!kr_exact_sample(&state->mixture.slabs, u, random, out))
        return false;
    float pdf = out->value.pdf = approximate_pdf(state, out->wi);
    out->value.total *= pdf;
    for (int lobe = 0; lobe < KR_SURFACE_LOBES; lobe++)
        out->value.lobes[lobe] *= pdf;
    return true;
}

/* Whether emitted light passes through a coat or fuzz, which makes it depend on its direction. */
static bool emits_through_layers(const kr_openpbr_params *params) {
    return kr_input_is_used(&params->coat_weight) || kr_input_is_used(&params->fuzz_weight);
}

static kr_rgb emission(const void *data, const kr_shape_point *point, kr_vec3 wo) {
    const openpbr_material *material = data;
    const kr_openpbr_params *params = &material->params;
    if (material->mean_emission == 0 ||
        (kr_dot(point->normal, wo) < 0 && !params->geometry_thin_walled))
        return kr_splat(0);
    kr_rgb radiance = kr_input_color(&params->emission_color, point->uv) *
                      kr_input_scalar(&params->emission_luminance, point->uv);
    if (!emits_through_layers(params))
        return radiance;
    openpbr_state state;
    setup(data, point, wo, &state);
    kr_random random =
        kr_random_stream(kr_hash4(point->path.seed, wo), kr_hash4(0, point->position));
    return radiance * (state.is_exact ? kr_exact_emitted(&state.mixture.slabs, &random)
                                      : kr_lobe_mixture_emitted(&state.mixture));
}

static float mean_emission(const void *data) {
    return ((const openpbr_material *)data)->mean_emission;
}

/* A node graph has no texels of its own, and counts as a fine texture. */
static float resolution_of(const kr_input *input) {
    const float graph_resolution = 4096;
    const kr_map *map = input->map;
    if (!map || map->graph)
        return map ? graph_resolution : 0;
    return (float)fmax(map->texture->window.width * fabs(map->uv_scale[0]),
                       map->texture->window.height * fabs(map->uv_scale[1]));
}

static kr_emission_traits emission_traits(const void *data) {
    const kr_openpbr_params *params = &((const openpbr_material *)data)->params;
    return (kr_emission_traits){
        kr_max(resolution_of(&params->emission_color), resolution_of(&params->emission_luminance)),
        params->geometry_thin_walled, !emits_through_layers(params)};
}

static float opacity(const void *data, const kr_shape_point *point) {
    return kr_input_scalar(&((const openpbr_material *)data)->params.geometry_opacity, point->uv);
}

static kr_interior interior(const void *data, const kr_shape_point *point, int lobe) {
    return kr_openpbr_interior(&((const openpbr_material *)data)->params, point, lobe);
}

static bool specular_transmission(const void *data, const kr_shape_point *point, kr_vec3 wo,
                                  kr_specular_transmission *lobe) {
    return kr_openpbr_specular_transmission(&((const openpbr_material *)data)->params, point, wo,
                                            lobe);
}

static bool has_cutout(const kr_openpbr_params *params) {
    return params->geometry_opacity.map || params->geometry_opacity.value[0] < 1;
}

static const kr_input *lambertian_color(const void *data) {
    const openpbr_material *material = data;
    const kr_openpbr_params *params = &material->params;
    bool is_one_input =
        !params->base_weight.map && (!params->base_color.map || params->base_weight.value[0] == 1);
    return material->is_lambertian && is_one_input && material->mean_emission == 0 &&
                   !has_cutout(params) && !kr_input_tilts_normal(&params->geometry_normal)
               ? &material->weighted_color
               : NULL;
}

static unsigned traits(const void *data) {
    const kr_openpbr_params *params = &((const openpbr_material *)data)->params;
    bool is_solid = kr_openpbr_is_solid(params);
    bool disperses = is_solid && kr_input_is_used(&params->transmission_weight) &&
                     kr_input_is_used(&params->transmission_dispersion_scale);
    return (is_solid ? KR_IS_SOLID : 0U) | (disperses ? KR_DISPERSES : 0U) |
           (has_cutout(params) ? KR_HAS_ALPHA_CUTOUT : 0U) |
           kr_openpbr_transmission_traits(params) |
           (params->energy_compensation || kr_is_lambertian(params) ? 0U : KR_IS_UNCOMPENSATED) |
           (params->layering == KR_LAYERING_EXACT && !kr_is_lambertian(params) ? KR_IS_STOCHASTIC
                                                                               : 0U);
}

static const char *const lobe_names[] = {
    "diffuse", "specular", "transmission", "subsurface", "coat", "fuzz", NULL};

static const char *const lossless[] = {
    "{\"base_color\": 1}",
    "{\"base_color\": 1, \"base_metalness\": 1}",
    "{\"base_color\": 1, \"base_diffuse_roughness\": 1, \"specular_weight\": 0}",
    "{\"base_color\": 1, \"base_metalness\": 0.4, \"specular_ior\": 2.4, \"fuzz_weight\": 0.5}",
    "{\"base_color\": 1, \"coat_weight\": 0.7, \"coat_roughness\": 0.3, \"layering\": \"exact\"}",
    NULL};

static const char *const examples[] = {
    "{\"transmission_weight\": 1}",
    "{\"transmission_weight\": 1, \"specular_ior\": 1, \"thin_film_weight\": 1, \"layering\": "
    "\"exact\"}",
    "{\"transmission_weight\": 0.5, \"subsurface_weight\": 0.5, \"geometry_thin_walled\": true}",
    NULL};

const kr_bsdf_model kr_openpbr = {
    .table = {.name = "openpbr",
              .help = "The [OpenPBR Surface](openpbr.md) 1.1.1 material, for everything but hair: "
                      "diffuse surfaces, plastic, metal, glass, skin, cloth and emitters.",
              .size = sizeof(kr_openpbr_params),
              .params = kr_openpbr_rows,
              .base = &kr_openpbr_inputs_table,
              .check = kr_openpbr_check},
    .lobe_names = lobe_names,
    .lossless = lossless,
    .examples = examples,
    .material_size = sizeof(openpbr_material),
    .prepare = prepare,
    .setup = setup,
    .eval = eval,
    .sample = sample,
    .emission = emission,
    .mean_emission = mean_emission,
    .emission_traits = emission_traits,
    .opacity = opacity,
    .interior = interior,
    .specular_transmission = specular_transmission,
    .lambertian_color = lambertian_color,
    .traits = traits};
