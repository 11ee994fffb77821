/* The values that a glTF material reads: its textures and its vertex colours. */
#pragma once

#include "import/expression.h"
#include "import/gltf/reader.h"

/* The conversion of one material. */
typedef struct kr_gltf_shader {
    kr_gltf *g;
    kr_expressions e;
    const cJSON *material; /* NULL for the default one */
    kr_gltf_material *needs;
    cJSON *keys; /* of the OpenPBR material */
} kr_gltf_shader;

/* The RGBA of the texture under `key` of `parent`, or 1 if there is none. A colour is in sRGB. */
kr_value kr_gltf_texture(kr_gltf_shader *s, const cJSON *parent, const char *key, bool is_color);

/* The colour and the alpha of COLOR_0, or 1 if no primitive of the material has them. */
kr_value kr_gltf_vertex_color(kr_gltf_shader *s);
kr_value kr_gltf_vertex_alpha(kr_gltf_shader *s);

/* Makes the UVs of a normal texture, which may be NULL, the mesh's first set, from which its
 * tangents are made. Call it before any texture is read. */
void kr_gltf_choose_first_uv_set(kr_gltf_shader *s, const cJSON *normal_texture);
