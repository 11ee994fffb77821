/* Loading each texture once, however many materials, lights and frames use it. */
#pragma once

#include "base/cache.h"
#include "image/mip_map.h"
#include "image/texture_source.h"

/* Where textures are found, and who keeps them. With `{.arena = arena}`, they are shared only
 * among those that are loaded through this struct. */
typedef struct kr_texture_cache {
    kr_arena *arena; /* keeps the textures alive */
    kr_cache *cache; /* is made when it is first needed, if it is NULL */
    bool makes_mips; /* the maps that are bound through this struct get mip maps */
    /* UDIM tiles are not read when they are bound. The owner must then call kr_cache_check after it
     * has used them, to hear of one that was damaged. */
    bool defers_tiles;
} kr_texture_cache;

/* Finds the texture in the cache, or else loads it. */
kr_status kr_texture_cache_get(kr_texture_cache *textures, kr_texture_source source,
                               const kr_texture **texture, kr_error *error);

/* Finds the mip map of a texture in the cache, or else makes it. Call it after
 * kr_texture_cache_get. */
kr_status kr_texture_cache_get_mips(kr_texture_cache *textures, kr_texture_source source,
                                    const kr_mip_map **mips, kr_error *error);
