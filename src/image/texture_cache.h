/* Loading each texture once, however many materials, lights and frames use it. */
#pragma once

#include "base/cache.h"
#include "image/mip_map.h"

/* Where textures are found, and who keeps them. With `{.arena = arena}`, they are shared only
 * among those that are loaded through this struct. */
typedef struct kr_texture_cache {
    kr_arena *arena; /* keeps the textures alive */
    kr_cache *cache; /* is made when it is first needed, if it is NULL */
    bool makes_mips; /* the maps that are bound through this struct get mip maps */
} kr_texture_cache;

/* An image that a program has given as an array: linear floats, premultiplied by alpha. */
typedef struct kr_pixel_array {
    uint64_t version; /* a hash of the contents */
    kr_window window;
    int channels;        /* 3 for RGB, or 4 for RGBA */
    const float *pixels; /* rows from the top, with each pixel's channels together */
} kr_pixel_array;

/* What a texture is made from: a file or an array, and the colour space to read it in. */
typedef struct kr_texture_source {
    const char *file;
    const kr_pixel_array *array;
    kr_color_space color_space;
} kr_texture_source;

/* A hash of the source, which changes whenever its file does. */
uint64_t kr_texture_source_version(const kr_texture_source *source);

/* Finds the texture in the cache, or else loads it. */
kr_status kr_texture_cache_get(kr_texture_cache *textures, kr_texture_source source,
                               const kr_texture **texture, kr_error *error);

/* Finds the mip map of a texture in the cache, or else makes it. Call it after
 * kr_texture_cache_get. */
kr_status kr_texture_cache_get_mips(kr_texture_cache *textures, kr_texture_source source,
                                    const kr_mip_map **mips, kr_error *error);
