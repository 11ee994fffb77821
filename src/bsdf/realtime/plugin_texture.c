/* A 3D texture is an image whose slices lie one below the other, as in a baked table. */
#include "bsdf/realtime/plugin_texture.h"

#include "image/udim_files.h"

#include <string.h>

static const kr_param table_rows[] = {{KR_KEY(kr_plugin_texture, slices, integer, NULL, NULL),
                                       .range = {1, KR_MAX_IMAGE_SIDE, false}},
                                      {0}};

static const kr_table table = {.name = "texture", .params = table_rows, .base = &kr_map_table};

kr_status kr_plugin_texture_read(const kr_reader *reader, const cJSON *node,
                                 kr_plugin_texture *texture) {
    if (!cJSON_IsObject(node)) {
        kr_reader_set_type_error(reader, "a texture, such as {\"file\": ...}", node);
        return KR_ERROR_INPUT;
    }
    KR_TRY(kr_table_read(reader, &table, node, texture));
    kr_map *map = &texture->map;
    map->min = (float)-KR_LARGEST;
    map->max = (float)KR_LARGEST;
    if (map->color_space == KR_COLOR_SPACE_AUTO)
        map->color_space = KR_COLOR_SPACE_RAW;
    texture->has_wrap = kr_json_get(node, "wrap");
    return KR_OK;
}

static const kr_plugin_texture *binding_of(const kr_shader_texture *interface) {
    return (const kr_plugin_texture *)((const char *)interface -
                                       offsetof(kr_plugin_texture, interface));
}

/* Filters one slice of a 3D texture, and keeps clear of its neighbours. */
static kr_float4 sample_slice(const kr_plugin_texture *texture, const float uvw[3], int slice) {
    const float half_texel = 0.5F / (float)texture->interface.height;
    float v = ((float)slice + kr_clamp(uvw[1], half_texel, 1 - half_texel)) /
              (float)texture->interface.depth;
    return kr_map_lookup_filtered(&texture->map, (kr_uv){uvw[0], 1 - v}, (kr_uv){0});
}

/* A 3D texture is always clamped along v and w. */
static kr_float4 sample_volume(const kr_plugin_texture *texture, const float uvw[3]) {
    const int depth = texture->interface.depth;
    float place = kr_clamp(uvw[2] * (float)depth - 0.5F, 0, (float)(depth - 1));
    int first = (int)kr_min(place, (float)(depth - 2));
    return kr_lerp4(sample_slice(texture, uvw, first), sample_slice(texture, uvw, first + 1),
                    place - (float)first);
}

/* A shader may compute coordinates that are not numbers, and a GPU reads some texel for those. */
static void sample(const kr_shader_texture *interface, const float uvw[3], const float *footprint,
                   float rgba[4]) {
    const kr_plugin_texture *texture = binding_of(interface);
    kr_float4 value = {0};
    if (texture->map.texture && isfinite(uvw[0] + uvw[1] + uvw[2]))
        value = interface->depth > 1
                    ? sample_volume(texture, uvw)
                    : kr_map_lookup_filtered(&texture->map, (kr_uv){uvw[0], 1 - uvw[1]},
                                             footprint ? (kr_uv){footprint[0], footprint[1]}
                                                       : (kr_uv){0});
    memcpy(rgba, &value, sizeof value);
}

static void load(const kr_shader_texture *interface, const int xyz[3], float rgba[4]) {
    const kr_map *map = &binding_of(interface)->map;
    kr_float4 value = {0};
    if (xyz[0] >= 0 && xyz[0] < interface->width && xyz[1] >= 0 && xyz[1] < interface->height &&
        xyz[2] >= 0 && xyz[2] < interface->depth) {
        const int row = xyz[2] * interface->height + xyz[1];
        value = kr_map_texel(map, xyz[0], row);
        value[3] = kr_texture_texel(map->texture, xyz[0], row)[3];
    }
    memcpy(rgba, &value, sizeof value);
}

/* A baked table knows its own slices, and is meant to be clamped. */
kr_status kr_plugin_texture_bind(kr_plugin_texture *texture, kr_texture_cache *cache,
                                 kr_error *error) {
    kr_map *map = &texture->map;
    texture->interface = (kr_shader_texture){.sample = sample, .load = load};
    if (!map->file && !map->array)
        return KR_OK;
    if (map->file && kr_udim_is_pattern(map->file))
        return kr_fail(error, map->file,
                       "a shader's texture must be one image, and not a UDIM set");
    KR_TRY(kr_map_bind(map, cache, error));
    const kr_texture *image = map->texture;
    if (image->baked_slices > 0 && !texture->has_wrap)
        map->wrap = KR_WRAP_CLAMP;
    const int slices = texture->slices > 0       ? (int)texture->slices
                       : image->baked_slices > 0 ? image->baked_slices
                                                 : 1;
    if (image->window.height % slices)
        return kr_fail(error, map->file, "its %d rows cannot be divided into %d slices",
                       image->window.height, slices);
    texture->interface.width = image->window.width;
    texture->interface.height = image->window.height / slices;
    texture->interface.depth = slices;
    return KR_OK;
}
