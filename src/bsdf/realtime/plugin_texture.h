/* The textures that a material binds to a plugin, behind the interface of <keratin/plugin.h>. */
#pragma once

#include "image/input.h"
#include "schema/types.h"

#include <keratin/plugin.h>

/* One binding. */
typedef struct kr_plugin_texture {
    kr_map map;     /* it has no image if the material left the texture out */
    int64_t slices; /* of a 3D texture; -1 if not given */
    bool has_wrap;  /* the material chose the map's `wrap` */
    kr_shader_texture interface;
} kr_plugin_texture;

/* Reads a binding from its JSON. */
kr_status kr_plugin_texture_read(const kr_reader *reader, const cJSON *node,
                                 kr_plugin_texture *texture);

/* Loads the image, if there is one, and fills in the interface. */
kr_status kr_plugin_texture_bind(kr_plugin_texture *texture, kr_texture_cache *cache,
                                 kr_error *error);
