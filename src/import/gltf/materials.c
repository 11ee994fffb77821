/* Converting glTF's metallic-roughness model, and Khronos's extensions to it, to OpenPBR.
 * docs/gltf.md has the table of parameters. */
#include "bsdf/openpbr/openpbr_params.h"
#include "import/gltf/textures.h"

#include <string.h>

enum { RED, GREEN, BLUE, ALPHA };

/* The index of refraction of a glTF dielectric and of its clear coat, and their reflectance at
 * normal incidence. */
#define DEFAULT_IOR 1.5F
#define DEFAULT_REFLECTANCE 0.04F

/* An `ior` of 0 stands for an infinite one, which reflects everything. */
#define MIRROR_IOR 1000

/* KHR_materials_dispersion's value is this over the Abbe number. */
#define DISPERSION_ABBE_NUMBER 20

/* Arithmetic on the values of the kr_gltf_shader `s`. */
#define NUMBER(x) kr_value_constant(&s->e, kr_splat((float)(x)))
#define LANE(value, lane) kr_value_lane(&s->e, value, lane)
#define APPLY(operation, a, b) kr_value_apply(&s->e, KR_##operation, a, b)

static kr_value mix(kr_gltf_shader *s, kr_value a, kr_value b, kr_value weight) {
    return kr_value_is(weight, 1) ? b
                                  : APPLY(ADD, a, APPLY(MULTIPLY, APPLY(SUBTRACT, b, a), weight));
}

static kr_value largest_channel(kr_gltf_shader *s, kr_value color) {
    return APPLY(MAX, LANE(color, RED), APPLY(MAX, LANE(color, GREEN), LANE(color, BLUE)));
}

/* Sets one of OpenPBR's parameters. */
static void put(kr_gltf_shader *s, const char *key, kr_value value) {
    const kr_param *param = kr_table_param_named(&kr_openpbr_inputs_table, key);
    const kr_range range = kr_param_range(param);
    const float min = range.excludes_min ? (float)range.min + 1e-3F : (float)range.min;
    cJSON_DeleteItemFromObjectCaseSensitive(s->keys, key);
    cJSON *json = kr_value_to_json(&s->e, value, param->type == &kr_type_scalar_input ? 1 : 3, min,
                                   (float)range.max);
    if (param->type == &kr_type_vector_input &&
        cJSON_IsNumber(json)) /* a zero vector leaves the default */
        cJSON_Delete(json);
    else
        kr_put(s->g->json, s->keys, key, json);
}

static void put_true(kr_gltf_shader *s, const char *key) {
    if (!kr_json_get(s->keys, key))
        kr_put(s->g->json, s->keys, key, cJSON_CreateTrue());
}

static kr_value number(kr_gltf_shader *s, const cJSON *parent, const char *key, double fallback) {
    return NUMBER(kr_gltf_number(s->g, parent, key, fallback));
}

/* A factor times one channel of a texture. The texture is not read if the factor is 0. */
static kr_value scalar(kr_gltf_shader *s, const cJSON *parent, const char *factor_key,
                       double fallback, const char *texture_key, int channel) {
    const kr_value factor = number(s, parent, factor_key, fallback);
    return kr_value_is(factor, 0)
               ? factor
               : APPLY(MULTIPLY, LANE(kr_gltf_texture(s, parent, texture_key, false), channel),
                       factor);
}

/* A factor of `width` numbers times a colour texture. */
static kr_value color(kr_gltf_shader *s, const cJSON *parent, const char *factor_key, size_t width,
                      double fallback, const char *texture_key) {
    double f[4] = {fallback, fallback, fallback, width == 4 ? 1 : fallback};
    kr_gltf_numbers(s->g, parent, factor_key, width, f);
    const kr_value factor =
        kr_value_constant(&s->e, (kr_float4){(float)f[0], (float)f[1], (float)f[2], (float)f[3]});
    return kr_value_is(factor, 0) && width == 3
               ? NUMBER(0)
               : APPLY(MULTIPLY, kr_gltf_texture(s, parent, texture_key, true), factor);
}

static const cJSON *extension(const kr_gltf_shader *s, const char *name) {
    return kr_gltf_extension(s->material, name);
}

static void put_normal(kr_gltf_shader *s, const char *key, const cJSON *parent,
                       const char *texture_key) {
    const kr_value texel = kr_gltf_texture(s, parent, texture_key, false);
    const float scale = (float)kr_gltf_number(s->g, kr_json_get(parent, texture_key), "scale", 1);
    if (!kr_value_is(texel, 1))
        put(s, key,
            APPLY(MULTIPLY, APPLY(SUBTRACT, APPLY(MULTIPLY, texel, NUMBER(2)), NUMBER(1)),
                  kr_value_constant(&s->e, (kr_float4){scale, scale, 1})));
}

/* glTF raises alpha along the tangent toward 1, by the square of the strength. OpenPBR's anisotropy
 * is one less the ratio of the two alphas, and its roughness keeps their mean square. */
static void put_roughness(kr_gltf_shader *s, kr_value roughness) {
    const cJSON *keys = extension(s, "KHR_materials_anisotropy");
    const kr_value strength = scalar(s, keys, "anisotropyStrength", 0, "anisotropyTexture", BLUE);
    put(s, "specular_roughness", roughness);
    if (kr_value_is(strength, 0))
        return;
    const kr_value across = APPLY(MAX, APPLY(MULTIPLY, roughness, roughness), NUMBER(1e-4));
    const kr_value along = mix(s, across, NUMBER(1), APPLY(MULTIPLY, strength, strength));
    const kr_value squares =
        APPLY(ADD, APPLY(MULTIPLY, along, along), APPLY(MULTIPLY, across, across));
    put(s, "specular_roughness", APPLY(POWER, APPLY(MULTIPLY, squares, NUMBER(0.5)), NUMBER(0.25)));
    put(s, "specular_roughness_anisotropy",
        APPLY(SUBTRACT, NUMBER(1), APPLY(DIVIDE, across, along)));

    const double angle = kr_gltf_number(s->g, keys, "anisotropyRotation", 0);
    const kr_value texel = kr_gltf_texture(s, keys, "anisotropyTexture", false);
    const kr_value direction = kr_value_is(texel, 1)
                                   ? kr_value_constant(&s->e, (kr_float4){1})
                                   : APPLY(SUBTRACT, APPLY(MULTIPLY, texel, NUMBER(2)), NUMBER(1));
    const float cosine = (float)cos(angle), sine = (float)sin(angle);
    put(s, "geometry_tangent",
        APPLY(ADD,
              APPLY(MULTIPLY, LANE(direction, RED),
                    kr_value_constant(&s->e, (kr_float4){cosine, sine})),
              APPLY(MULTIPLY, LANE(direction, GREEN),
                    kr_value_constant(&s->e, (kr_float4){-sine, cosine}))));
}

/* `scale` multiplies a dielectric's reflectance at normal incidence. Its largest channel becomes
 * OpenPBR's weight, and the rest its tint. Both act on OpenPBR's metal too, but not on glTF's. */
static void put_specular(kr_gltf_shader *s, kr_value scale, kr_value metalness) {
    const kr_value weight = largest_channel(s, scale);
    if (kr_value_is(scale, 1))
        return;
    put(s, "specular_weight", mix(s, weight, NUMBER(1), metalness));
    put(s, "specular_color", mix(s, APPLY(DIVIDE, scale, weight), NUMBER(1), metalness));
}

/* The base of a material, which the layers need. */
typedef struct base {
    kr_value color, alpha;
} base;

static base with_vertex_color(kr_gltf_shader *s, kr_value rgba) {
    const base result = {APPLY(MULTIPLY, rgba, kr_gltf_vertex_color(s)), LANE(rgba, ALPHA)};
    put(s, "base_color", result.color);
    return result;
}

static base put_metallic_roughness(kr_gltf_shader *s) {
    const cJSON *keys = kr_json_get(s->material, "pbrMetallicRoughness"),
                *specular = extension(s, "KHR_materials_specular");
    const base result =
        with_vertex_color(s, color(s, keys, "baseColorFactor", 4, 1, "baseColorTexture"));
    if (extension(s, "KHR_materials_unlit"))
        return result;
    const kr_value metalness =
        scalar(s, keys, "metallicFactor", 1, "metallicRoughnessTexture", BLUE);
    put(s, "base_metalness", metalness);
    put_roughness(s, scalar(s, keys, "roughnessFactor", 1, "metallicRoughnessTexture", GREEN));
    put_specular(s,
                 APPLY(MULTIPLY,
                       color(s, specular, "specularColorFactor", 3, 1, "specularColorTexture"),
                       scalar(s, specular, "specularFactor", 1, "specularTexture", ALPHA)),
                 metalness);
    return result;
}

/* The older model has no metalness. It is a dielectric whose reflectance may be as high as a
 * metal's. */
static base put_specular_glossiness(kr_gltf_shader *s, const cJSON *keys) {
    const kr_value texel = kr_gltf_texture(s, keys, "specularGlossinessTexture", true);
    put_roughness(
        s, APPLY(SUBTRACT, NUMBER(1),
                 APPLY(MULTIPLY, LANE(texel, ALPHA), number(s, keys, "glossinessFactor", 1))));
    put_specular(s,
                 APPLY(DIVIDE, color(s, keys, "specularFactor", 3, 1, "specularGlossinessTexture"),
                       NUMBER(DEFAULT_REFLECTANCE)),
                 NUMBER(0));
    return with_vertex_color(s, color(s, keys, "diffuseFactor", 4, 1, "diffuseTexture"));
}

/* The base colour tints light once on its way through. A solid has two surfaces, so each takes the
 * square root. OpenPBR has either such a tint or an absorbing interior, so with both, the interior
 * also absorbs the base colour over the file's `thicknessFactor`. */
static void put_volume(kr_gltf_shader *s, const cJSON *volume, kr_value tint) {
    const double thickness = kr_gltf_number(s->g, volume, "thicknessFactor", 0),
                 distance = kr_gltf_number(s->g, volume, "attenuationDistance", KR_LARGEST),
                 dispersion = kr_gltf_number(s->g, extension(s, "KHR_materials_dispersion"),
                                             "dispersion", 0);
    const kr_value attenuation = color(s, volume, "attenuationColor", 3, 1, "");
    if (distance > 0 && distance < KR_LARGEST && !kr_value_is(attenuation, 1)) {
        const double depth = fmin(distance, thickness);
        put(s, "transmission_depth", NUMBER(depth));
        put(s, "transmission_color",
            APPLY(MULTIPLY, APPLY(POWER, attenuation, NUMBER(depth / distance)),
                  APPLY(POWER, tint, NUMBER(depth / thickness))));
    } else {
        put(s, "transmission_color", APPLY(POWER, tint, NUMBER(0.5)));
    }
    if (dispersion > 0) {
        put(s, "transmission_dispersion_scale", NUMBER(1));
        put(s, "transmission_dispersion_abbe_number", NUMBER(DISPERSION_ABBE_NUMBER / dispersion));
    }
}

/* Returns whether the material is a solid. A thin wall's subsurface transmits all of its light when
 * its anisotropy is 1. */
static bool put_transmission(kr_gltf_shader *s, kr_value tint) {
    const cJSON *volume = extension(s, "KHR_materials_volume"),
                *diffuse = extension(s, "KHR_materials_diffuse_transmission");
    const kr_value weight = scalar(s, extension(s, "KHR_materials_transmission"),
                                   "transmissionFactor", 0, "transmissionTexture", RED);
    const kr_value diffuse_weight =
        scalar(s, diffuse, "diffuseTransmissionFactor", 0, "diffuseTransmissionTexture", ALPHA);
    const bool is_solid =
        !kr_value_is(weight, 0) && kr_gltf_number(s->g, volume, "thicknessFactor", 0) > 0;
    if (!kr_value_is(weight, 0)) {
        put(s, "transmission_weight", weight);
        put(s, "transmission_color", tint);
    }
    if (!kr_value_is(diffuse_weight, 0) && !is_solid) {
        put(s, "subsurface_weight", diffuse_weight);
        put(s, "subsurface_color",
            color(s, diffuse, "diffuseTransmissionColorFactor", 3, 1,
                  "diffuseTransmissionColorTexture"));
        put(s, "subsurface_scatter_anisotropy", NUMBER(1));
    }
    if (is_solid)
        put_volume(s, volume, tint);
    else if (!kr_value_is(weight, 0) || !kr_value_is(diffuse_weight, 0))
        put_true(s, "geometry_thin_walled");
    if (is_solid && !kr_value_is(diffuse_weight, 0) && s->g->status == KR_OK)
        s->g->status = kr_imported_omit(s->g->scene,
                                        "left out the diffuse transmission of these solid glasses",
                                        s->needs->name);
    return is_solid;
}

/* glTF's coat neither darkens the base nor weakens its highlight. In OpenPBR the base's index is
 * relative to the coat's, so an opaque base gets a higher one. */
static void put_coat_and_ior(kr_gltf_shader *s) {
    const cJSON *keys = extension(s, "KHR_materials_clearcoat");
    const kr_value weight = scalar(s, keys, "clearcoatFactor", 0, "clearcoatTexture", RED);
    kr_value ior = number(s, extension(s, "KHR_materials_ior"), "ior", DEFAULT_IOR);
    ior = kr_value_is(ior, 0) ? NUMBER(MIRROR_IOR) : ior;
    if (!kr_value_is(weight, 0)) {
        put(s, "coat_weight", weight);
        put(s, "coat_roughness",
            scalar(s, keys, "clearcoatRoughnessFactor", 0, "clearcoatRoughnessTexture", GREEN));
        put(s, "coat_ior", NUMBER(DEFAULT_IOR));
        put(s, "coat_darkening", NUMBER(0));
        put_normal(s, "geometry_coat_normal", keys, "clearcoatNormalTexture");
        if (!kr_json_get(s->keys, "transmission_weight"))
            ior = APPLY(DIVIDE, ior, mix(s, NUMBER(1), NUMBER(1 / DEFAULT_IOR), weight));
    }
    if (!kr_value_is(ior, DEFAULT_IOR))
        put(s, "specular_ior", ior);
}

static void put_sheen(kr_gltf_shader *s) {
    const cJSON *keys = extension(s, "KHR_materials_sheen");
    const kr_value sheen = color(s, keys, "sheenColorFactor", 3, 0, "sheenColorTexture"),
                   weight = largest_channel(s, sheen);
    if (kr_value_is(sheen, 0))
        return;
    put(s, "fuzz_weight", weight);
    put(s, "fuzz_color", APPLY(DIVIDE, sheen, weight));
    put(s, "fuzz_roughness",
        scalar(s, keys, "sheenRoughnessFactor", 0, "sheenRoughnessTexture", ALPHA));
}

/* glTF's thicknesses are in nanometres, and OpenPBR's in micrometres. */
static void put_iridescence(kr_gltf_shader *s) {
    const cJSON *keys = extension(s, "KHR_materials_iridescence");
    const kr_value weight = scalar(s, keys, "iridescenceFactor", 0, "iridescenceTexture", RED);
    if (kr_value_is(weight, 0))
        return;
    const kr_value nanometres =
        mix(s, number(s, keys, "iridescenceThicknessMinimum", 100),
            number(s, keys, "iridescenceThicknessMaximum", 400),
            LANE(kr_gltf_texture(s, keys, "iridescenceThicknessTexture", false), GREEN));
    put(s, "thin_film_weight", weight);
    put(s, "thin_film_thickness", APPLY(DIVIDE, nanometres, NUMBER(1000)));
    put(s, "thin_film_ior", number(s, keys, "iridescenceIor", 1.3));
}

/* Only a thin wall emits from both of its sides. */
static void put_emission(kr_gltf_shader *s, kr_value emission, kr_value nits, bool is_two_sided) {
    if (kr_value_is(emission, 0))
        return;
    put(s, "emission_color", emission);
    put(s, "emission_luminance", nits);
    if (is_two_sided)
        put_true(s, "geometry_thin_walled");
}

static void put_opacity(kr_gltf_shader *s, kr_value base_alpha) {
    const char *mode = kr_gltf_text(s->material, "alphaMode");
    if (strcmp(mode, "MASK") != 0 && strcmp(mode, "BLEND") != 0)
        return;
    kr_value alpha = APPLY(MULTIPLY, base_alpha, kr_gltf_vertex_alpha(s));
    if (strcmp(mode, "MASK") == 0)
        alpha = APPLY(SUBTRACT, NUMBER(1),
                      APPLY(GREATER, number(s, s->material, "alphaCutoff", 0.5), alpha));
    put(s, "geometry_opacity", alpha);
}

static void convert(kr_gltf_shader *s) {
    const cJSON *glossiness = extension(s, "KHR_materials_pbrSpecularGlossiness");
    const bool is_double_sided = cJSON_IsTrue(kr_json_get(s->material, "doubleSided"));
    bool is_solid = false;
    kr_gltf_choose_first_uv_set(s, kr_json_get(s->material, "normalTexture"));
    const base surface =
        glossiness ? put_specular_glossiness(s, glossiness) : put_metallic_roughness(s);
    if (extension(s, "KHR_materials_unlit")) {
        put(s, "base_color", NUMBER(0));
        put(s, "specular_weight", NUMBER(0));
        put_emission(s, surface.color, NUMBER(1), is_double_sided);
    } else {
        is_solid = put_transmission(s, surface.color);
        put_normal(s, "geometry_normal", s->material, "normalTexture");
        put_coat_and_ior(s);
        put_sheen(s);
        put_iridescence(s);
        put_emission(
            s, color(s, s->material, "emissiveFactor", 3, 0, "emissiveTexture"),
            number(s, extension(s, "KHR_materials_emissive_strength"), "emissiveStrength", 1),
            is_double_sided && !is_solid);
    }
    put_opacity(s, surface.alpha);
    if (!is_double_sided && !is_solid)
        put_true(s, "backface_culling");
}

kr_status kr_gltf_convert_material(kr_gltf *g, size_t index) {
    kr_gltf_material *needs = &g->material_needs[index];
    if (needs->name)
        return KR_OK;
    const cJSON *material = index < g->materials.count ? g->materials.items[index] : NULL;
    cJSON *keys =
        kr_gltf_add_entry(g, KR_GLTF_MATERIALS,
                          material ? kr_gltf_text(material, "name") : "default", index, "openpbr");
    KR_TRY(g->status);
    kr_arena values = {0};
    needs->name = keys->string;
    convert(&(kr_gltf_shader){g, {&values, g->json}, material, needs, keys});
    kr_arena_free(&values);
    return g->status;
}
