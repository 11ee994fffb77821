/* The OpenPBR Surface model, version 1.1.1 of the Academy Software Foundation's specification,
 * behind the BSDF interface. slabs.h has its structure, and approximate.h and exact.h have the two
 * ways of layering it. */
#include "bsdf/openpbr/approximate.h"
#include "bsdf/openpbr/exact.h"
#include "bsdf/openpbr/interior.h"
#include "bsdf/openpbr/lambertian.h"
#include "bsdf/openpbr/normals.h"
#include "bsdf/openpbr/precomputed.h"
#include "bsdf/openpbr/transmission.h"

/* Exact layering's pdf for MIS mixes the uniform sphere, with this weight, into the pdf of
 * approximate layering. */
#define UNIFORM_PDF_WEIGHT 0.1F

typedef struct openpbr_material {
    kr_openpbr_params params;
    float mean_emission;
    bool is_lambertian, is_solid;
    kr_input weighted_color; /* The base's colour, times its weight if both are constant. */
    kr_precomputed precomputed;
    kr_isa isa;
} openpbr_material;

typedef struct openpbr_state {
    bool is_lambertian, is_exact;
    union {
        kr_lambertian lambertian;
        kr_lobe_mixture mixture; /* Exact layering uses only its frames and its pdf. */
    };
    kr_slabs slabs; /* They are set only for exact layering. */
} openpbr_state;
KR_BSDF_STATE_FITS(openpbr_state);

static kr_status prepare(const void *values, void *out, kr_arena *arena, kr_error *error) {
    openpbr_material *material = out;
    material->params = *(const kr_openpbr_params *)values;
    material->isa = kr_isa_best();
    material->is_lambertian = kr_is_lambertian(&material->params);
    material->is_solid = kr_openpbr_is_solid(&material->params);
    material->weighted_color = material->params.base_color;
    material->weighted_color.value *= material->params.base_weight.value;
    material->mean_emission = kr_input_mean(&material->params.emission_luminance)[0];
    if (material->mean_emission > 0)
        material->mean_emission *= kr_mean3(kr_input_mean(&material->params.emission_color));
    return material->is_lambertian
               ? KR_OK
               : kr_precompute(&material->params, arena, &material->precomputed, error);
}

/* Sets up the state of a material that is not Lambertian. Returns the slabs, which are the
 * material's own if they were precomputed, and otherwise are in `scratch`. */
static inline const kr_slabs *setup_layers(const openpbr_material *material,
                                           const kr_shape_point *point, kr_vec3 wo,
                                           kr_lobe_constants *scratch, openpbr_state *state) {
    const kr_openpbr_params *params = &material->params;
    kr_viewer_place place = kr_viewer_place_at(material->is_solid, point, wo);
    const kr_lobe_constants *constants = scratch;
    kr_rgb color;
    if (kr_precomputed_applies(&material->precomputed, &point->path)) {
        constants = &material->precomputed.constants[place];
        color = kr_surface_input(&params->base_color, point);
    } else {
        kr_slabs_at(params, point, place, &scratch->slabs);
        kr_lobe_constants_derive(scratch);
        color = scratch->slabs.base.color;
    }
    state->is_exact = params->layering == KR_LAYERING_EXACT;
    if (state->is_exact) {
        state->slabs = constants->slabs;
        state->slabs.base.color = color;
    }
    kr_slab_frames_at(params, &constants->slabs, point, wo, &state->mixture.frames);
    kr_lobe_mixture_setup(&state->mixture, constants, color, state->is_exact, material->isa);
    return &constants->slabs;
}

static void setup(const void *data, const kr_shape_point *point, kr_vec3 wo, void *out) {
    const openpbr_material *material = data;
    openpbr_state *state = out;
    state->is_lambertian = material->is_lambertian;
    if (state->is_lambertian) {
        kr_lambertian_setup(&material->params, point, wo, &state->lambertian);
        return;
    }
    kr_lobe_constants scratch;
    setup_layers(material, point, wo, &scratch, state);
}

/* These are the inputs that most often have textures. */
static void prefetch(const void *data, const kr_shape_point *point) {
    const kr_openpbr_params *params = &((const openpbr_material *)data)->params;
    kr_input_prefetch(&params->base_color, point->uv);
    kr_input_prefetch(&params->base_metalness, point->uv);
    kr_input_prefetch(&params->specular_roughness, point->uv);
    kr_input_prefetch(&params->geometry_normal, point->uv);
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
    kr_exact_eval(&state->slabs, &state->mixture.frames, wi, random, value);
    value->pdf = approximate_pdf(state, wi);
}

static bool sample(const void *data, kr_float4 u, kr_random *random, kr_bsdf_sample *out) {
    const openpbr_state *state = data;
    if (state->is_lambertian)
        return kr_lambertian_sample(&state->lambertian, u, out);
    if (!state->is_exact)
        return kr_lobe_mixture_sample(&state->mixture, u, random, out);
    if (!kr_exact_sample(&state->slabs, &state->mixture.frames, u, random, out))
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
    kr_rgb radiance = kr_surface_input(&params->emission_color, point) *
                      kr_surface_input(&params->emission_luminance, point)[0];
    if (!emits_through_layers(params))
        return radiance;
    openpbr_state state;
    kr_lobe_constants scratch;
    const kr_slabs *slabs = setup_layers(material, point, wo, &scratch, &state);
    kr_random random =
        kr_random_stream(kr_hash4(point->path.seed, wo), kr_hash4(0, point->position));
    return radiance * (state.is_exact
                           ? kr_exact_emitted(&state.slabs, &state.mixture.frames, &random)
                           : kr_lobe_mixture_emitted(&state.mixture, slabs));
}

static float mean_emission(const void *data) {
    return ((const openpbr_material *)data)->mean_emission;
}

/* A node graph or a UDIM set has no one size, and counts as a fine texture. */
static float resolution_of(const kr_input *input) {
    const float graph_resolution = 4096;
    const kr_map *map = input->map;
    if (!map || !map->texture)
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
    return kr_surface_input(&((const openpbr_material *)data)->params.geometry_opacity, point)[0];
}

static kr_interior interior(const void *data, const kr_shape_point *point, int lobe) {
    const openpbr_material *material = data;
    return material->is_solid && kr_precomputed_applies(&material->precomputed, &point->path)
               ? kr_precomputed_interior(&material->precomputed, lobe)
               : kr_openpbr_interior(&material->params, point, lobe);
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
    bool reads_only_uv = !(kr_input_attributes(&params->base_color) &
                           ~(unsigned)(KR_ATTRIBUTE_ANY | KR_ATTRIBUTE_UV));
    return material->is_lambertian && is_one_input && reads_only_uv &&
                   material->mean_emission == 0 && !has_cutout(params) &&
                   !kr_input_tilts_normal(&params->geometry_normal)
               ? &material->weighted_color
               : NULL;
}

static unsigned traits(const void *data) {
    const kr_openpbr_params *params = &((const openpbr_material *)data)->params;
    bool is_solid = kr_openpbr_is_solid(params);
    bool disperses = is_solid && kr_input_is_used(&params->transmission_weight) &&
                     kr_input_is_used(&params->transmission_dispersion_scale);
    return (kr_slab_frames_need_tangents(params) ? 0U : KR_IGNORES_TANGENTS) |
           (is_solid ? KR_IS_SOLID : 0U) | (disperses ? KR_DISPERSES : 0U) |
           (has_cutout(params) ? KR_HAS_ALPHA_CUTOUT : 0U) |
           (params->backface_culling ? KR_CULLS_BACKFACES : 0U) |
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
    .prefetch = prefetch,
    .lambertian_color = lambertian_color,
    .traits = traits};
