/* Mip maps, with trilinear filtering (Williams 1983, "Pyramidal Parametrics"). They blur a texture,
 * so they serve only to draw what a game engine would. */
#pragma once

#include "image/texture.h"

/* Enough levels for the widest image. */
enum { KR_MAX_MIP_LEVELS = 32 };

/* A texture, and copies of it that are each half as large as the last, down to one texel. */
typedef struct kr_mip_map {
    int count;
    kr_texture levels[KR_MAX_MIP_LEVELS];
} kr_mip_map;

/* Builds the levels with a box filter, in linear values. The texture must outlive the result. */
kr_status kr_mip_map_build(const kr_texture *texture, kr_arena *arena, kr_mip_map *mips,
                           kr_error *error);

/* Blends the two levels whose texels are nearest in size to a pixel. `footprint` is how far u and v
 * change across that pixel, and the longer of the two in texels decides. */
kr_float4 kr_mip_map_lookup(const kr_mip_map *mips, kr_uv uv, kr_uv footprint, kr_wrap wrap);
