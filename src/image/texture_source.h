/* What a texture is made from: a file, or an image that the scene holds in memory. */
#pragma once

#include "base/file.h"
#include "base/shared_arena.h"
#include "image/texture.h"

/* An image that a program has given as an array, or that an imported file embeds. It has exactly
 * one of `pixels`, `file` and `tiles`. */
typedef struct kr_memory_image {
    uint64_t version;        /* a hash of the contents */
    kr_shared_arena *memory; /* owns it */

    /* Linear floats, premultiplied by alpha, in rows from the top. */
    const float *pixels;
    kr_window window;
    int channels; /* 3 for RGB, or 4 for RGBA */

    kr_bytes file;    /* the bytes of an image file */
    const char *name; /* stands for that file in messages, and ends in its extension */

    const struct kr_memory_image *tiles; /* of a UDIM set, each a file */
    size_t tile_count;
    int udim; /* of one such tile: its number, from 1001 */
} kr_memory_image;

/* A file or an image in memory, and the colour space to read it in. */
typedef struct kr_texture_source {
    const char *file;
    const kr_memory_image *array;
    kr_color_space color_space;
} kr_texture_source;

/* A hash of the source, which changes whenever its file does. */
uint64_t kr_texture_source_version(const kr_texture_source *source);

/* Makes the texture of a source that is not a UDIM set. */
kr_status kr_texture_source_load(const kr_texture_source *source, kr_texture_storage storage,
                                 kr_arena *arena, kr_texture *texture, kr_error *error);
