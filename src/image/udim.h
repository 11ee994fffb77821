/* UDIM sets: textures that have an image, called a tile, for each unit square of UV space. A
 * character may have hundreds of large tiles, of which a shot sees few. So a tile is read only when
 * a look-up first lands on it, and keeps its file's bit depth. */
#pragma once

#include "image/texture_cache.h"

/* One tile of a set. */
typedef struct kr_udim_tile {
    kr_texture_source source;
    int column, row;
    struct kr_lazy_texture *lazy; /* once the set is bound */
    const kr_texture *texture;    /* if not NULL, it is used in place of the source's */
} kr_udim_tile;

typedef struct kr_udim_set {
    kr_udim_tile *tiles;
    size_t count;
    int columns, rows;
    const kr_udim_tile **grid; /* by rows from v = 0, with NULL for a tile that the set lacks */
} kr_udim_set;

/* Lists the tiles of a source. `*result` is NULL if the source is a single image. */
kr_status kr_udim_set_make(kr_texture_source source, kr_arena *arena, kr_udim_set **result,
                           kr_error *error);

/* A hash of the set, which changes whenever one of its files does. */
uint64_t kr_udim_set_version(const kr_udim_set *set);

/* Finds the set's tiles in the cache. Unless that defers tiles, each file is checked now. */
kr_status kr_udim_set_bind(kr_udim_set *set, kr_texture_cache *textures, kr_error *error);

/* Returns the texture of the tile that holds `uv`, and makes `uv` relative to that tile. Returns
 * NULL if the set has no tile there, or if its file is damaged. Any thread may call it. */
const kr_texture *kr_udim_set_find(const kr_udim_set *set, kr_uv *uv);
