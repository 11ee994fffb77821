/* What the real-time hair shaders share: a model supplies only the value of its lobes, and this
 * supplies the rest of kr_bsdf_model. Such models do not conserve energy, so they receive only
 * direct light. Symbols are as in hair/fiber.h. */
#pragma once

#include "bsdf/realtime/highlight_sampler.h"

/* The entry in `lobe_roles` for a lobe that stands for multiple scattering. */
enum { KR_MULTIPLE = KR_RESIDUAL + 1 };

/* The parameters that every shader has. Each shader's own parameter struct starts with this. */
typedef struct kr_shader_params {
    kr_card_params card;
    kr_input ambient;
} kr_shader_params;

/* The parameter table that fills a kr_shader_params. */
extern const kr_table kr_shader_table;

/* What the realtime integrator knows of one light at a fragment. */
typedef struct kr_fragment_light {
    float strand_count;  /* The strands between the fragment and the light. */
    float depth;         /* The distance to the farthest of those strands, in scene units. */
    float transmittance; /* The fraction of the light that passes them all, from 0 to 1. */
    /* The standard deviation of the directions that the light stands for, in radians. A shader
     * widens its highlights by it. */
    float width;
} kr_fragment_light;

/* A light from one direction, with no hair in its way. */
#define KR_UNSHADOWED_LIGHT ((kr_fragment_light){.transmittance = 1})

/* The number of real spherical harmonics in the first three bands. */
enum { KR_SKY_HARMONICS = 9 };

/* The inputs of a shader at one hit. */
typedef struct kr_fragment {
    const void *params; /* The shader's own parameter struct. */
    kr_shape_point point;
    kr_vec3 wo;
    /* The normal on the viewer's side. On a card it is the shading normal, and on a strand it is
     * the normal that faces the viewer most. */
    kr_vec3 normal;
    kr_fragment_light light;
} kr_fragment;

/* The prepared material of every shader. */
typedef struct kr_shader_material {
    const kr_shader_params *params;
    const kr_table *table; /* The table through which `params` was read. */
    /* Evaluates each lobe of S, which includes any cosine. `lobes` start at zero. The caller
     * multiplies them by the light's transmittance, unless `applies_transmittance`. */
    void (*shade)(const kr_fragment *fragment, kr_vec3 wi, kr_rgb *lobes);
    /* Optional: radiance that only the camera sees, whatever the lights. It adds to `ambient`. */
    kr_rgb (*view_emission)(const kr_fragment *fragment);
    /* Roughly the widths and shifts of the highlights, in radians of theta_i + theta_o. They affect
     * only the importance sampling. */
    kr_float4 widths, shifts;
    /* Optional: evaluates each lobe's radiance under a sky that is given as spherical harmonics. */
    void (*shade_sky)(const kr_fragment *fragment, const kr_rgb harmonics[KR_SKY_HARMONICS],
                      kr_rgb *lobes);
    /* The shader may give light where the transmittance is 0, from the strand count or depth. */
    bool applies_transmittance;
    bool has_own_images;   /* One of its own textures is not a baked table. */
    bool has_own_textures; /* It has textures that are not in `table`. */
} kr_shader_material;

/* The inputs of a shader at a point, for a light with no hair in its way. */
kr_fragment kr_fragment_at(const kr_shader_material *material, const kr_shape_point *point,
                           kr_vec3 wo);

/* The exponent of a cosine lobe, once a light's width is added to its own. Such a lobe is about a
 * Gaussian of variance 1 / exponent. `*scale` is the factor that keeps its integral. */
static inline float kr_widened_exponent(float exponent, float width, float *scale) {
    float ratio = 1 / (1 + exponent * width * width);
    *scale = sqrtf(ratio);
    return exponent * ratio;
}

/* The value of a colour parameter at a fragment. */
#define KR_FRAGMENT_COLOR(fragment, input) kr_fiber_input(&(input), &(fragment)->point)

/* The value of a scalar parameter at a fragment. */
#define KR_FRAGMENT_SCALAR(fragment, input) KR_FRAGMENT_COLOR(fragment, input)[0]

/* HLSL's saturate: x clamped to [0, 1]. */
static inline float kr_saturate(float x) {
    return kr_clamp(x, 0, 1);
}

/* Lists for fitting those of the `count` parameters from `first` on that have no texture, and
 * returns how many there are. */
int kr_shader_fit_params(const kr_param *first, int count, const void *values,
                         kr_fit_param *fit_params);

/* kr_bsdf_model's `setup` for a shader. */
void kr_shader_setup(const void *data, const kr_shape_point *point, kr_vec3 wo, void *out);

/* kr_bsdf_model's `eval` for a shader. */
void kr_shader_eval(const void *storage, kr_vec3 wi, kr_random *random, kr_bsdf_value *value);

/* kr_bsdf_model's `sample` for a shader. */
bool kr_shader_sample(const void *storage, kr_float4 u, kr_random *random, kr_bsdf_sample *sample);

/* kr_bsdf_model's `emission` for a shader. It is zero for all but camera rays. */
kr_rgb kr_shader_emission(const void *data, const kr_shape_point *point, kr_vec3 wo);

/* kr_bsdf_model's `traits` for a shader. */
unsigned kr_shader_traits(const void *data);

/* The fields of kr_bsdf_model that all shaders share. */
#define KR_SHADER_FIELDS                                                                           \
    .is_fiber = true, .material_size = sizeof(kr_shader_material), .setup = kr_shader_setup,       \
    .eval = kr_shader_eval, .sample = kr_shader_sample, .emission = kr_shader_emission,            \
    .traits = kr_shader_traits
