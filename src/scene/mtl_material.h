/* An MTL material as OpenPBR. */
#pragma once

#include "geometry/formats/tinyobj.h"
#include "image/input.h"

/* As a scene would write it, with textures' paths as the MTL reader resolved them. A texture that
 * is missing is left out, with a warning. NULL if memory runs out. */
cJSON *kr_mtl_to_openpbr(const kr_mtl *mtl, const char *obj_path, const kr_options *options);

/* `bump` names a normal map in Blender's files, and heights in older ones. If the bound image is of
 * heights, this replaces it with their normals, which `cache` keeps. */
kr_status kr_mtl_settle_bump(const kr_mtl *mtl, kr_map *normal, kr_texture_cache *cache,
                             kr_error *error);
