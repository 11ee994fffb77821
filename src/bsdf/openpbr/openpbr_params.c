/* The parameter tables of OpenPBR Surface. */
#include "bsdf/openpbr/openpbr_params.h"

#include "bsdf/openpbr/materialx.h"

#define KEY(...) KR_KEY(kr_openpbr_params, __VA_ARGS__)
#define FRACTION(field, default_json, text)                                                        \
    KEY(field, scalar_input, default_json, text), .range = KR_UNIT_RANGE
#define COLOR(field, default_json, text)                                                           \
    KEY(field, color_input, default_json, text), .range = KR_UNIT_RANGE
#define IOR(field, default_json, text)                                                             \
    KEY(field, scalar_input, default_json, text), .range = KR_POSITIVE
#define ANISOTROPY(field, text) KEY(field, scalar_input, "0", text), .range = {-1, 1, false}

static const kr_param inputs[] = {
    {FRACTION(base_weight, "1", "Multiplies the reflection of the diffuse or metal base.")},
    {COLOR(base_color, "0.8",
           "The base colour: the diffuse albedo, or a metal's reflectance at normal incidence.")},
    {FRACTION(base_metalness, "0",
              "How metallic the surface is: the fraction of it that is metal and not dielectric.")},
    {FRACTION(base_diffuse_roughness, "0",
              "The roughness of the diffuse reflection (Oren-Nayar). With 0 it is Lambertian, and "
              "with 1 it looks flat and dusty.")},
    {KEY(specular_weight, scalar_input, "1",
         "The strength of the specular reflection. It multiplies a dielectric's reflectance at "
         "normal incidence. It multiplies all of a metal's reflection, where values above 1 count "
         "as 1."),
     .range = KR_NOT_NEGATIVE},
    {KEY(specular_color, color_input, "1",
         "Tints a dielectric's specular reflection, or a metal's reflection near 82 degrees (its "
         "edge tint). Values above 1 count as 1."),
     .range = KR_NOT_NEGATIVE},
    {FRACTION(specular_roughness, "0.3",
              "The roughness of specular reflection and refraction: the square root of GGX's "
              "alpha. Values under 0.01 count as 0.01.")},
    {FRACTION(specular_roughness_anisotropy, "0",
              "Stretches the specular highlight along the tangent, as on brushed metal.")},
    {IOR(specular_ior, "1.5", "The index of refraction (IOR) of the dielectric base.")},
    {FRACTION(
        transmission_weight, "0",
        "The fraction of the dielectric base that transmits light, as glass and liquids do.")},
    {COLOR(transmission_color, "1",
           "The colour of glass or liquid: what white light becomes after travelling "
           "`transmission_depth` inside it.")},
    {KEY(transmission_depth, scalar_input, "0",
         "The distance inside the material at which white light has become `transmission_color`. "
         "With 0 there is no interior medium, and that colour tints light each time it crosses the "
         "surface."),
     .range = KR_NOT_NEGATIVE, .unit = "units"},
    {COLOR(transmission_scatter, "0",
           "How cloudy the transmissive medium is: its scattering coefficient times "
           "`transmission_depth`.")},
    {ANISOTROPY(transmission_scatter_anisotropy,
                "The anisotropy of scattering inside the transmissive medium: the mean cosine (g) "
                "of its phase function. Positive values scatter forward.")},
    {FRACTION(transmission_dispersion_scale, "0",
              "The amount of dispersion, which splits white light into colours. It divides the "
              "Abbe number, and 0 turns dispersion off.")},
    {KEY(transmission_dispersion_abbe_number, scalar_input, "20",
         "The Abbe number of the transmissive material. A lower number gives more dispersion."),
     .range = KR_NOT_NEGATIVE},
    {FRACTION(subsurface_weight, "0",
              "The fraction of the opaque dielectric base that has subsurface scattering (SSS) in "
              "place of diffuse reflection.")},
    {COLOR(subsurface_color, "0.8",
           "The colour of subsurface scattering: the fraction of the light that enters which comes "
           "back out.")},
    {KEY(subsurface_radius, scalar_input, "1",
         "How far light travels under the surface between scattering events (the mean free path). "
         "For skin, it is about a millimetre."),
     .range = KR_NOT_NEGATIVE, .unit = "units"},
    {KEY(subsurface_radius_scale, color_input, "[1, 0.5, 0.25]",
         "Multiplies `subsurface_radius` for each of red, green and blue."),
     .range = KR_NOT_NEGATIVE},
    {ANISOTROPY(subsurface_scatter_anisotropy,
                "The anisotropy of subsurface scattering: the mean cosine (g) of its phase "
                "function. Positive values scatter forward.")},
    {FRACTION(coat_weight, "0", "The fraction of the surface that has a clear coat.")},
    {COLOR(coat_color, "1",
           "The coat's tint: the colour of light that has passed through the coat and back at "
           "normal incidence.")},
    {FRACTION(coat_roughness, "0",
              "The roughness of the coat: the square root of GGX's alpha. Values under 0.01 count "
              "as 0.01. A rough coat also blurs the base's highlight.")},
    {FRACTION(coat_roughness_anisotropy, "0",
              "Stretches the coat's highlight along the coat's tangent.")},
    {IOR(coat_ior, "1.6", "The index of refraction (IOR) of the coat.")},
    {FRACTION(coat_darkening, "1",
              "How much reflections inside the coat darken the base. The physical value is 1, and "
              "0 keeps the base as bright as it is without a coat.")},
    {FRACTION(fuzz_weight, "0",
              "The fraction of the surface that has fuzz (sheen), as on velvet or a peach.")},
    {COLOR(fuzz_color, "1", "Tints the light that the fuzz reflects.")},
    {FRACTION(fuzz_roughness, "0.5",
              "The roughness of the fuzz. Low values look like upright fibres with a sharp sheen, "
              "and high values look like dust.")},
    {KEY(emission_luminance, scalar_input, "0",
         "The brightness of the light that the surface emits. It is emitted under the coat, from "
         "the front of the surface, which is the side that the normals face."),
     .range = KR_NOT_NEGATIVE, .unit = "nits"},
    {KEY(emission_color, color_input, "1",
         "The colour of the emitted light, which multiplies `emission_luminance`."),
     .range = KR_NOT_NEGATIVE},
    {FRACTION(thin_film_weight, "0",
              "The fraction of the base that has an iridescent thin film, as on a soap bubble.")},
    {KEY(thin_film_thickness, scalar_input, "0.5", "The thickness of the iridescent thin film."),
     .range = KR_NOT_NEGATIVE, .unit = "micrometres"},
    {IOR(thin_film_ior, "1.4", "The index of refraction (IOR) of the iridescent thin film.")},
    {FRACTION(geometry_opacity, "1",
              "The opacity (alpha cutout): the probability that a ray, including a shadow ray, "
              "stops at the surface.")},
    {KEY(geometry_thin_walled, boolean, "false",
         "Makes the surface a thin, double-sided sheet with no inside, such as a leaf or a window "
         "pane.")},
    {KEY(geometry_normal, vector_input, "[0, 0, 1]",
         "The normal map: the shading normal in tangent space, with x along u and y along v, as in "
         "OpenGL's normal maps.")},
    {KEY(geometry_tangent, vector_input, "[1, 0, 0]",
         "The direction along which `specular_roughness_anisotropy` stretches the highlight. It is "
         "in tangent space, with x along u and y along v.")},
    {KEY(geometry_coat_normal, vector_input, "[0, 0, 1]",
         "The coat's normal map: its shading normal in tangent space, with x along u and y along "
         "v, as in OpenGL's normal maps.")},
    {KEY(geometry_coat_tangent, vector_input, "[1, 0, 0]",
         "The direction along which `coat_roughness_anisotropy` stretches the coat's highlight. It "
         "is in tangent space, with x along u and y along v.")},
    {0}};

const kr_table kr_openpbr_inputs_table = {.params = inputs};

static const char *const LAYERINGS[] = {"approximate", "exact", NULL};

const kr_param kr_openpbr_rows[] = {
    {KEY(layering, choice, "\"approximate\"",
         "How the fuzz, coat and base are combined. `approximate` scales each layer by the light "
         "that those above it let through (albedo scaling). `exact` follows light through the "
         "layers with a random walk."),
     .choices = LAYERINGS},
    {KEY(energy_compensation, boolean, "true",
         "Restores the light that bounces between microfacets on a rough surface. With false that "
         "light is lost, as it is in many game engines. Only `approximate` layering can turn it "
         "off.")},
    {KEY(backface_culling, boolean, "false",
         "Hides the backs of a mesh's faces from the camera, as a game engine does. They still "
         "cast shadows and appear in reflections.")},
    {KEY(priority, integer, "0",
         "The priority for nested dielectrics: where solids overlap, the one with the highest "
         "priority fills the space."),
     .range = {-1e6, 1e6, false}},
    {KEY(file, file, NULL,
         "A MaterialX (.mtlx) file to read the material from. Keys that are given in the scene "
         "override the file's.")},
    {KEY(name, string, NULL,
         "The name of the material to read from the MaterialX `file`, if it has several.")},
    {0}};

kr_status kr_openpbr_check(const kr_reader *reader, const cJSON *node, void *values) {
    const kr_openpbr_params *params = values;
    if (!params->energy_compensation && params->layering == KR_LAYERING_EXACT)
        return kr_reader_fail(reader, kr_json_get(node, "energy_compensation"),
                              "this can be false only with approximate layering, because exact "
                              "layering loses no energy");
    if (params->name && !params->file)
        return kr_reader_fail(reader, kr_json_get(node, "name"),
                              "this names a material in a MaterialX file, so it needs a \"file\"");
    return params->file ? kr_materialx_read(reader, node, values) : KR_OK;
}
