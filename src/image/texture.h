/* An image held for look-ups, in linear values. */
#pragma once

#include "image/picture.h"
#include "math/vector.h"

/* Automatic means sRGB for files of whole numbers, and linear for files of floats. */
typedef enum kr_color_space {
    KR_COLOR_SPACE_AUTO,
    KR_COLOR_SPACE_SRGB,
    KR_COLOR_SPACE_LINEAR,
    KR_COLOR_SPACE_ACESCG /* read as linear, and left to the look-up to convert */
} kr_color_space;

typedef enum kr_wrap { KR_WRAP_REPEAT, KR_WRAP_CLAMP } kr_wrap;

typedef struct kr_texture {
    kr_window window;
    int channels;     /* grey; grey and alpha; RGB; RGBA */
    int largest_code; /* 255 or 65535; 0 for a file of floats */
    void *samples;    /* bytes if `decoded` is set, else linear floats */
    float *decoded;   /* the value of each byte */
} kr_texture;

/* Refuses an image that holds NaN or infinity. */
kr_status kr_texture_load(const char *path, kr_color_space space, kr_arena *arena,
                          kr_texture *texture, kr_error *error);

/* RGBA, with rows counted from the top. */
kr_float4 kr_texture_texel(const kr_texture *texture, int x, int y);

/* Bilinear. (0, 0) is the bottom left corner, as in OBJ. There are no mipmaps: a pixel's samples
 * do the filtering, without bias. */
kr_float4 kr_texture_lookup(const kr_texture *texture, kr_uv uv, kr_wrap wrap_u, kr_wrap wrap_v);

/* Whether it is mostly the blue of a tangent-space normal map. */
bool kr_texture_is_normal_map(const kr_texture *texture);

/* The normal map of a repeating image of heights. A value of 1 is `height` times its width high. */
kr_status kr_texture_normals(const kr_texture *heights, float height, kr_arena *arena,
                             kr_texture *normals, kr_error *error);
