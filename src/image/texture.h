/* Image textures: an image held in memory for look-ups, which give linear values. */
#pragma once

#include "image/channels.h"
#include "image/color_transform.h"

/* What a look-up outside the unit square gives. */
typedef enum kr_wrap { KR_WRAP_REPEAT, KR_WRAP_CLAMP } kr_wrap;

/* A premultiplied colour whose alpha is below this is not divided by it. Such a pixel is emission
 * that occludes nothing, as in a flame. */
#define KR_MIN_ALPHA 1e-6F

/* A texture, whose colours are linear Rec.709 and not premultiplied by alpha. */
typedef struct kr_texture {
    kr_window window;          /* always the whole frame */
    int channels;              /* 1 (grey), 2 (grey and alpha), 3 (RGB) or 4 (RGBA) */
    int largest_code;          /* 255 or 65535; 0 for a file of floats */
    void *samples;             /* codes if `decoder` is set, else linear floats */
    const kr_decoder *decoder; /* from the codes to linear values */
    bool is_data;              /* the values are as stored, and alpha is just a channel */
    bool was_premultiplied;    /* the file was, so filtering weights colours by alpha */
    /* For a table that `keratin bsdf bake` wrote, the slices that it stacks. Otherwise 0. */
    int baked_slices;
} kr_texture;

/* The bytes that one of a texture's samples takes. */
static inline size_t kr_texture_sample_size(const kr_texture *texture) {
    return !texture->decoder ? sizeof(float) : texture->decoder->format == KR_CODES_8 ? 1 : 2;
}

/* What a texture does with 16-bit integers and halves. Floats are quicker to read, and take twice
 * the memory. Bytes always stay bytes. */
typedef enum kr_texture_storage { KR_STORE_FLOATS, KR_STORE_OWN_DEPTH } kr_texture_storage;

/* Reads an image as docs/images.md describes. Any `space` but the automatic one overrides the
 * file's own. Refuses a cube map, and an image that holds NaN or infinity (texture_file.c). */
kr_status kr_texture_load(const char *path, kr_color_space space, kr_texture_storage storage,
                          kr_arena *arena, kr_texture *texture, kr_error *error);

/* Makes a texture from a copy of RGB or premultiplied RGBA floats. With the automatic colour space,
 * they are linear Rec.709. */
kr_status kr_texture_from_floats(const float *pixels, kr_window window, int channels,
                                 kr_color_space space, kr_arena *arena, kr_texture *texture,
                                 kr_error *error);

/* Makes a texture from a copy of 8-bit sRGB codes, whose alpha, if they have one, is straight. */
kr_status kr_texture_from_srgb(const unsigned char *codes, kr_window window, int channels,
                               kr_arena *arena, kr_texture *texture, kr_error *error);

/* Reads the given channels of a file, in the given encoding, whatever its projection. */
kr_status kr_texture_decode(const char *path, const kr_channel_layout *layout,
                            const kr_color_encoding *encoding, kr_texture_storage storage,
                            kr_arena *arena, kr_texture *texture, kr_error *error);

/* One texel as RGBA, with rows counted from the top. */
kr_float4 kr_texture_texel(const kr_texture *texture, int x, int y);

/* One texel with its colour multiplied by its alpha, unless the texture is data. */
kr_float4 kr_texture_premultiplied_texel(const kr_texture *texture, int x, int y);

/* A bilinear look-up. (0, 0) is the bottom left corner, as in OBJ. It needs no mip map: a
 * pixel's many samples filter the texture, without bias. */
kr_float4 kr_texture_lookup(const kr_texture *texture, kr_uv uv, kr_wrap wrap_u, kr_wrap wrap_v);

/* Starts to load the texels that kr_texture_lookup will read, with one wrap mode for u and v. */
void kr_texture_prefetch(const kr_texture *texture, kr_uv uv, kr_wrap wrap);

/* Composites the texture over black, which gives the radiance of an environment map with alpha. The
 * result is `texture` itself if that changes nothing. */
kr_status kr_texture_over_black(const kr_texture *texture, kr_arena *arena,
                                const kr_texture **result, kr_error *error);

/* Decodes a texel or look-up of a tangent-space normal map, to a vector of length about one half.
 * In a two-channel map, z is rebuilt from x and y. Such a map has a blue of 0, or has x as its grey
 * and y as its alpha. */
kr_vec3 kr_texture_decode_normal(const kr_texture *texture, kr_float4 texel);

/* Guesses from its mean colour whether a texture is a tangent-space normal map, of two or three
 * channels. */
bool kr_texture_is_normal_map(const kr_texture *texture);

/* Converts a repeating height map (bump map) to a normal map. A value of 1 stands for a height of
 * `height` times the image's width. */
kr_status kr_texture_normals(const kr_texture *heights, float height, kr_arena *arena,
                             kr_texture *normals, kr_error *error);
