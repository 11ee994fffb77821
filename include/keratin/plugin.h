/* Your own hair shader, as a material of type "plugin" (docs/shaders.md).
 *
 * Define `keratin_shader`, build a shared library, and name it with --plugin. It needs only this
 * header. Later versions add fields only at the ends of these structs, and still load plugins that
 * were built for this version. */
#ifndef KERATIN_PLUGIN_H
#define KERATIN_PLUGIN_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The version of this interface, for kr_shader's `version`. */
#define KR_SHADER_VERSION 2

/* The most parameters, and the most textures, that one shader may declare. */
#define KR_SHADER_MAX_PARAMETERS 1024

/* The most numbers in one parameter. */
#define KR_SHADER_MAX_SIZE 16384

/* The point to be shaded. Directions are of unit length, on the scene's axes, and point away from
 * the hit. */
typedef struct kr_shader_input {
    float to_viewer[3], to_light[3];
    float tangent[3]; /* from root to tip */
    float normal[3];  /* a card's, or a strand's that is nearest the viewer; on the viewer's side */
    float uv[2];      /* of a strand's root, or on a card */
    float root_to_tip; /* 0 to 1 */
    float h;           /* across the strand, -1 to 1 */
    unsigned strand;   /* identifies the strand, for variation among strands */

    /* The fields below were added in version 2. */
    float position[3]; /* in the scene's coordinates */
    /* The hair's shadow toward the light, as the realtime integrator's shadowing finds it. Under
     * any other integrator these are 0, 0 and 1, and only light that arrives is shaded. */
    float strand_count;  /* the strands between this point and the light */
    float depth;         /* the distance to the farthest of them, in scene units */
    float transmittance; /* the fraction of the light that passes them all, 0 to 1 */
    /* For a light that stands for many directions: their standard deviation, in radians. Widen the
     * highlights by it. Otherwise 0. */
    float light_width;
    float footprint[2];    /* on a mip-mapped card, how far `uv` changes across a pixel; else 0 */
    const void *constants; /* what the shader's `prepare` wrote, or NULL */
} kr_shader_input;

/* The shader's result, by lobe: RGB radiance for a light of one lux at normal incidence. It
 * includes any cosine factor, so Lambert would be albedo (n . l) / pi. The lobes start at zero and
 * are summed, and each has its own layer. keratin multiplies them by the input's `transmittance`.
 */
typedef struct kr_shader_output {
    float r[3], tt[3], trt[3], residual[3], multiple[3];
    /* Added in version 2: multiple scattering that the shader has dimmed itself, from the strand
     * count or the depth. It is added to `multiple` after that has been shadowed. */
    float unshadowed[3];
} kr_shader_output;

/* A key under the material's "parameters". A fit adjusts it within its range. */
typedef struct kr_shader_parameter {
    const char *name;        /* letters, digits and underscores */
    int size;                /* how many numbers it holds, such as 3 for a colour */
    float initial, min, max; /* its default, and its range */
} kr_shader_parameter;

/* A key under the material's "parameters" that takes a texture. */
typedef struct kr_shader_texture_key {
    const char *name; /* letters, digits and underscores */
    int is_optional;  /* if so, the material may leave it out, and it then reads as zeros */
} kr_shader_texture_key;

/* A texture that a material has bound. As on a GPU, v = 0 is the top row of the image, so read it
 * at the input's `uv` as (u, 1 - v). */
typedef struct kr_shader_texture {
    int width, height, depth; /* in texels; the depth is 1 unless it is a 3D texture */
    /* Filters linearly. `footprint` is NULL, or chooses a mip level as the input's does. */
    void (*sample)(const struct kr_shader_texture *texture, const float uvw[3],
                   const float *footprint, float rgba[4]);
    /* Reads one texel. It gives zeros outside the texture. */
    void (*load)(const struct kr_shader_texture *texture, const int xyz[3], float rgba[4]);
} kr_shader_texture;

/* A shader: its name, its parameters and its functions. */
typedef struct kr_shader {
    int version;                           /* KR_SHADER_VERSION */
    const char *name;                      /* the material's "name" */
    const kr_shader_parameter *parameters; /* NULL, or a list that ends with a NULL name */
    /* `parameters` holds their numbers, in order. It is called from many threads at once. */
    void (*shade)(const kr_shader_input *input, const float *parameters, kr_shader_output *output);

    /* The fields below were added in version 2, and each may be zero. */
    const float *defaults; /* a default for each number, in place of the parameters' `initial` */
    const kr_shader_texture_key *textures; /* a list that ends with a NULL name */
    /* Is called once for each material, with a texture for each of `textures`. It fills
     * `constants_size` zeroed bytes, which are aligned to 16. They, the parameters and the textures
     * stay where they are for as long as the material is shaded. */
    void (*prepare)(const float *parameters, const kr_shader_texture *const *textures,
                    void *constants);
    size_t constants_size;
    /* Gives the radiance under a sky, when the realtime integrator has it as spherical harmonics.
     * `sky` holds the RGB coefficients of its radiance, in nits (docs/shaders.md#the-sky). The
     * input's shadow is the mean over the sky that `to_light` faces. */
    void (*shade_sky)(const kr_shader_input *input, const float sky[9][3], const float *parameters,
                      kr_shader_output *output);
} kr_shader;

/* The symbol that keratin looks for in a plugin's library. */
extern __attribute__((visibility("default"))) const kr_shader keratin_shader;

#ifdef __cplusplus
}
#endif

#endif
