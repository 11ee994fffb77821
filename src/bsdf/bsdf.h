/* The one interface between scattering models (BSDFs) and everything that uses them.
 *
 * Conventions:
 * - Directions are unit vectors in render space, and point away from the hit: `wo` to the viewer
 *   and `wi` to the light.
 * - Values include the cosine, so that L_o is the integral of value * L_i over the sphere of wi.
 * - Probability densities (pdfs) are per solid angle.
 * - Refraction leaves out the change in radiance, 1 / eta^2, so clear glass has an albedo of 1.
 * - A model never traces a ray, and never allocates while rendering.
 *
 * To add a model, define its kr_bsdf_model and add a line to registry.c. */
#pragma once

#include "bsdf/card.h"
#include "math/random.h"
#include "schema/builder.h"
#include "schema/types.h"

/* The most lobes that a model may report separately. */
enum { KR_MAX_LOBES = 8 };

/* The indices of a surface's lobes in kr_bsdf_value. A model may have only the first few. */
enum {
    KR_DIFFUSE,
    KR_SPECULAR,
    KR_TRANSMISSION,
    KR_SUBSURFACE,
    KR_COAT,
    KR_FUZZ,
    KR_SURFACE_LOBES
};

/* Storage for the BSDF at one hit, which a model's `setup` fills with a struct of its own. */
typedef struct kr_bsdf_state {
    kr_float4 storage[80];
} kr_bsdf_state;

/* Checks at compile time that a model's state fits in a kr_bsdf_state. */
#define KR_BSDF_STATE_FITS(type)                                                                   \
    _Static_assert(sizeof(type) <= sizeof(kr_bsdf_state), "enlarge kr_bsdf_state")

/* The BSDF times the cosine for one pair of directions, with its pdf. */
typedef struct kr_bsdf_value {
    kr_rgb total;
    kr_rgb lobes[KR_MAX_LOBES]; /* The value of each of the model's lobes. They sum to `total`. */
    float pdf;                  /* The density with which `sample` chooses this direction. */
} kr_bsdf_value;

/* A sampled direction. The path's throughput is multiplied by value.total / value.pdf. */
typedef struct kr_bsdf_sample {
    kr_vec3 wi;
    kr_bsdf_value value; /* What `eval` would give for `wi`. */
} kr_bsdf_sample;

/* The flags in a material's `traits`. */
enum {
    /* The material reads a texture at the UV of a strand's root. */
    KR_NEEDS_ROOT_UVS = 1 << 0,
    /* The material reads the colours of the strands or of the mesh's vertices. */
    KR_NEEDS_COLORS = 1 << 1,
    /* The material may scatter more light than it receives. */
    KR_GAINS_ENERGY = 1 << 2,
    /* `eval` returns a Monte Carlo estimate, and its pdf is an approximation that serves only for
     * MIS weights. A sample's weight is still total / pdf. */
    KR_IS_STOCHASTIC = 1 << 3,
    /* Transmitted light enters the medium that the model's `interior` describes. */
    KR_IS_SOLID = 1 << 4,
    /* The opacity may be under 1. */
    KR_HAS_ALPHA_CUTOUT = 1 << 5,
    /* The index of refraction depends on the path's wavelength. */
    KR_DISPERSES = 1 << 6,
    /* A real-time shader. It is not physical, so as in a rasteriser it gets only direct light. */
    KR_IS_SHADER = 1 << 7,
    /* At least one parameter has a texture. */
    KR_IS_TEXTURED = 1 << 8,
    /* The surface transmits light, and has no inside. */
    KR_IS_THIN_WALL = 1 << 9,
    /* The model's `specular_transmission` may find a lobe somewhere on the surface. */
    KR_HAS_SPECULAR_TRANSMISSION = 1 << 10,
    /* The specular transmission may deflect light, as solid glass does, unlike a smooth pane. */
    KR_CASTS_CAUSTICS = 1 << 11,
    /* The fibre's cross-section is an ellipse, so its look changes as it turns about its axis. */
    KR_IS_ELLIPTICAL = 1 << 12,
    /* The value includes an approximation of the light that other fibres scatter. */
    KR_ADDS_MULTIPLE_SCATTERING = 1 << 13,
    /* The fibre's lobes are left as published, so that it gains or loses light even when it absorbs
     * none. */
    KR_IS_UNNORMALIZED = 1 << 14,
    /* One of the fibre's lobes has a weight under 1. */
    KR_SCALES_LOBES = 1 << 15,
    /* The surface has no energy compensation: it loses the light that hits a second microfacet. */
    KR_IS_UNCOMPENSATED = 1 << 16,
    /* The model never reads a point's tangents, and reads its UV only for textures, so a hit need
     * not compute them. */
    KR_IGNORES_TANGENTS = 1 << 17,
    /* A plugin has a texture, which it may read at the UV of a strand's root. */
    KR_MAY_READ_ROOT_UVS = 1 << 18,
    /* One of its textures reads the UVs, as all but a few node graphs do. */
    KR_READS_UVS = 1 << 19,
    /* Camera rays pass through the backs of its triangles. */
    KR_CULLS_BACKFACES = 1 << 20
};

/* A homogeneous participating medium. */
typedef struct kr_medium {
    kr_rgb absorption, scattering; /* sigma_a and sigma_s, per scene unit. */
    float anisotropy;              /* The Henyey-Greenstein phase function's g. */
} kr_medium;

/* What fills a solid. */
typedef struct kr_interior {
    kr_medium medium;
    kr_rgb color; /* For subsurface scattering, the fraction of entering light that comes back. */
    float ior;    /* The absolute index of refraction. */
    int priority; /* Where solids overlap (nested dielectrics), the highest fills the space. */
    bool is_subsurface;     /* The medium is that of subsurface scattering, not of transmission. */
    bool leaves_specularly; /* Light may leave by the material's `specular_transmission`. */
} kr_interior;

/* How a material's emission varies over a surface, and with direction. */
typedef struct kr_emission_traits {
    float resolution;  /* The texels of its finest texture along one unit of UV, or 0 for none. */
    bool is_two_sided; /* The surface emits from its back as well as its front. */
    bool is_diffuse;   /* The radiance is the same in all directions in which it emits. */
} kr_emission_traits;

/* A parameter that fitting may adjust. */
typedef struct kr_fit_param {
    const char *parent; /* The key of the object that holds it, or NULL for the material itself. */
    const char *name;
    int size;        /* The number of its components, from 1 to 4. */
    double min, max; /* They are -KR_LARGEST and KR_LARGEST if it has no known range. */
    kr_float4 value; /* The value that the material has now. */
} kr_fit_param;

/* The most parameters that a model may offer for fitting. */
enum { KR_MAX_FIT_PARAMS = 1024 };

struct kr_fiber;
struct kr_fiber_lobes;
struct kr_fiber_offsets;
struct kr_specular_transmission;
struct kr_texture_cache;

/* A scattering model: its parameter table and its functions. */
typedef struct kr_bsdf_model {
    kr_table table;                /* The model's name and parameters. */
    const char *const *lobe_names; /* The name of each lobe, and then NULL. */

    /* The model scatters about the tangent, to all sides, and its parameters start with a
     * kr_card_params. Its first four lobes are R, TT, TRT and the residual, and any others are
     * multiple scattering. */
    bool is_fiber;

    /* Optional, for a fibre whose lobes are not in that order: the index in that order which each
     * of its lobes stands for. */
    const int *lobe_roles;

    /* Parameter sets for the white furnace test: JSON objects that make the model lose no
     * light. Only shaders and models that gain energy may have none. The list ends with NULL. */
    const char *const *lossless;

    /* Optional parameter sets for the other tests, as JSON objects. The list ends with NULL. */
    const char *const *examples;

    /* The size of the struct that `prepare` fills. */
    size_t material_size;

    /* Optional: loads the textures that are not in a row of `table`. */
    kr_status (*bind)(void *values, struct kr_texture_cache *textures, kr_error *error);

    /* Computes all that is the same for every hit, such as look-up tables. `values` was read
     * through `table`, and outlives the material. */
    kr_status (*prepare)(const void *values, void *material, kr_arena *arena, kr_error *error);

    /* Computes the BSDF at one hit: all that depends on the point and on `wo`. */
    void (*setup)(const void *material, const kr_shape_point *point, kr_vec3 wo, void *state);

    /* Does what `setup` does, for a fibre that the caller chooses (hair/hair.h). The physical hair
     * models have this function, and no others do. */
    void (*setup_fiber)(const void *material, const struct kr_fiber *fiber,
                        const kr_shape_point *point, kr_vec3 wo, void *state);

    /* Evaluates the BSDF and its pdf for `wi`. Only stochastic models draw from `random`. */
    void (*eval)(const void *state, kr_vec3 wi, kr_random *random, kr_bsdf_value *value);

    /* Samples a direction, or returns false if the light is absorbed. `u` is uniform on [0, 1)^4,
     * and is best stratified in its first lanes. */
    bool (*sample)(const void *state, kr_float4 u, kr_random *random, kr_bsdf_sample *sample);

    /* Optional, for a fibre: says roughly where its samples will go (hair/fiber_lobes.h), so that
     * the integrator can favour those that lead to light. */
    void (*approximate_lobes)(const void *state, struct kr_fiber_lobes *lobes);

    /* Optional, for a near-field fibre: gives roughly the value for `wi` of four rays that hit the
     * fibre at other offsets h (hair/fiber_lobes.h). Returns false if the value hardly depends on
     * h. */
    bool (*eval_at_offsets)(const void *state, kr_vec3 wi, const struct kr_fiber_offsets *offsets,
                            kr_rgb *values);

    /* Optional, for a near-field fibre, whose value depends on the offset h: makes its far-field
     * form, which is averaged across the width. Leaves `*averaged` alone if the material is far
     * field already. */
    kr_status (*average)(const void *material, kr_arena *arena, const void **averaged,
                         kr_error *error);

    /* Optional: the radiance emitted toward `wo`, in nits. */
    kr_rgb (*emission)(const void *material, const kr_shape_point *point, kr_vec3 wo);

    /* Optional: roughly the mean of the emitted radiance over the surface. A material is sampled as
     * a light only if this is above zero. */
    float (*mean_emission)(const void *material);

    /* With `mean_emission`: how the emission varies, for importance sampling. */
    kr_emission_traits (*emission_traits)(const void *material);

    /* For a surface with KR_HAS_ALPHA_CUTOUT: the probability that a ray stops at this point. */
    float (*opacity)(const void *material, const kr_shape_point *point);

    /* With KR_IS_SOLID: what fills the solid. `lobe` is the one by which light enters,
     * KR_TRANSMISSION or KR_SUBSURFACE, or -1 for whichever has the greater weight. */
    kr_interior (*interior)(const void *material, const kr_shape_point *point, int lobe);

    /* With KR_HAS_SPECULAR_TRANSMISSION: describes the narrow lobe by which light passes through
     * (specular_transmission.h). Returns false if there is none at this point. */
    bool (*specular_transmission)(const void *material, const kr_shape_point *point, kr_vec3 wo,
                                  struct kr_specular_transmission *lobe);

    /* Optional: starts to load the texels that `setup` will read at this point. */
    void (*prefetch)(const void *material, const kr_shape_point *point);

    /* Optional: the value of kr_material's `lambertian_color`. */
    const kr_input *(*lambertian_color)(const void *material);

    /* Optional: the material's flags, such as KR_IS_SOLID. */
    unsigned (*traits)(const void *material);

    /* Optional: adds the physical values that the parameters resolve to, to the JSON `object`. */
    void (*describe)(const void *material, kr_builder *builder, cJSON *object);

    /* Optional: lists the parameters that fitting may adjust, and returns how many there are. */
    int (*fit_params)(const void *values, kr_fit_param fit_params[KR_MAX_FIT_PARAMS]);
} kr_bsdf_model;

/* The lobe of a physical fibre that one of a model's lobes stands for. A surface's lobes stand for
 * themselves. */
static inline int kr_lobe_role(const kr_bsdf_model *model, int lobe) {
    return model->lobe_roles ? model->lobe_roles[lobe] : lobe;
}

/* A model with its prepared parameters. */
typedef struct kr_material {
    const kr_bsdf_model *model;
    const void *data; /* What the model's `prepare` filled. */
    unsigned traits;
    const kr_card_params *card; /* The opacity and card direction of a fibre; otherwise NULL. */
    /* The tables of physical hair, and those of a shader, when rendering by dual scattering. */
    const struct kr_dual *dual;
    const struct kr_shader_dual *shader_dual;
    const void *averaged; /* The far-field form of `data`, at the quality "fast". */
    /* The albedo of a purely Lambertian surface, which has no normal map, emission or cutout, and
     * otherwise NULL. It lets the integrator shade many hits at once without calling the model.
     * Such a surface reflects in KR_DIFFUSE, by the cosine to the shading normal on the viewer's
     * side, and sends nothing through the geometric surface. */
    const kr_input *lambertian_color;
} kr_material;

/* The registered model with this index, or NULL past the last. */
const kr_bsdf_model *kr_bsdf_model_at(size_t index);

/* The choices of a material's "type" key: every model. */
extern const kr_family kr_material_family;

/* The choices of a "type" key that takes only the physical hair models. */
extern const kr_family kr_hair_family;

/* Loads the textures of an entry of kr_material_family, and prepares its material. The cache's
 * arena owns the result. */
kr_status kr_material_create(const kr_entry *entry, struct kr_texture_cache *textures,
                             kr_material *material, kr_error *error);

/* Prepares a material whose textures are loaded already, such as one nested in another. */
kr_status kr_material_prepare(const kr_family *family, const kr_entry *entry, kr_arena *arena,
                              kr_material *material, kr_error *error);

/* The probability that a ray stops at this point. It is 1 if `material` is NULL. */
static inline float kr_material_opacity(const kr_material *material, const kr_shape_point *point) {
    if (!material || !(material->traits & KR_HAS_ALPHA_CUTOUT))
        return 1;
    return material->card ? kr_fiber_input(&material->card->opacity, point)[0]
                          : material->model->opacity(material->data, point);
}

/* Whether a material may emit light anywhere. */
static inline bool kr_material_may_emit(const kr_material *material) {
    const kr_bsdf_model *model = material->model;
    return model->emission && (!model->mean_emission || model->mean_emission(material->data) > 0);
}

/* Roughly the mean emitted radiance in nits, or 0 for a material that is not sampled as a light. */
static inline float kr_material_mean_emission(const kr_material *material) {
    return material->model->mean_emission ? material->model->mean_emission(material->data) : 0;
}
