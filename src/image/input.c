#include "image/input.h"

#include "base/hash.h"
#include "image/color.h"
#include "image/node_json.h"
#include "image/udim_files.h"
#include "schema/attachment.h"
#include "schema/types.h"

const kr_type kr_type_memory_image = {.name = "an image", .read = kr_read_attachment};

static kr_status read_image_file(const kr_reader *reader, const kr_param *param, const cJSON *node,
                                 void *field) {
    const char *path = cJSON_IsString(node) ? kr_path_resolve(reader->arena, reader->document->path,
                                                              node->valuestring)
                                            : NULL;
    if (!path || !kr_udim_is_pattern(path))
        return kr_type_file.read(reader, param, node, field);
    kr_udim_files tiles;
    KR_TRY(kr_udim_list(path, reader->arena, &tiles, reader->error));
    if (!tiles.count)
        return kr_reader_fail(reader, node, "there is no tile of \"%s\"", path);
    *(const char **)field = path;
    return kr_file_list_add_image(reader->document->files, path, reader->error);
}

const kr_type kr_type_image_file = {
    .name = "path", .expected = "a file name", .schema = KR_SCHEMA_STRING, .read = read_image_file};

static const char *const WRAPS[] = {"repeat", "clamp", NULL};
const char *const kr_channel_names[] = {"r", "g", "b", "a", "luminance", NULL};

static const kr_param map_rows[] = {
    {KR_KEY(kr_map, file, image_file, NULL,
            "The image file, in PNG, JPEG, TIFF, EXR, HDR or [another supported "
            "format](images.md). With `<UDIM>` in its name, it is a [set of "
            "tiles](images.md#udim-tiles). A texture needs either this key or `nodes`.")},
    {.name = "nodes",
     .type = &kr_type_nodes,
     .help = "A [node graph](nodes.md) that computes the texture, as a map of [nodes](#node). The "
             "node called `output` gives the value. A texture that has this key has no others."},
    KR_ARRAYS_KEY(kr_map, array, kr_type_memory_image),
    {KR_KEY(kr_map, scale, color, "1",
            "A factor or tint that multiplies the texture's values. In a normal map it multiplies "
            "x, y and "
            "z, so use `[1, -1, 1]` for a DirectX normal map.")},
    {KR_KEY(kr_map, offset, triple, "0",
            "An offset that is added to the texture's values after `scale`. A `scale` of -1 with "
            "an `offset` of 1 inverts the texture. In a normal map, it is added to x, y and z.")},
    {KR_KEY(kr_map, color_space, choice, "\"auto\"",
            "The [colour space](images.md#colour-spaces) of the file. For a colour texture, `auto` "
            "follows the file's metadata, and without any it means `srgb` for 8- or 16-bit "
            "integers and `linear` for floats. For any other texture, `auto` means `raw`, which "
            "uses the stored numbers as non-colour data."),
     .choices = kr_color_space_names},
    {KR_KEY(kr_map, channel, choice, NULL,
            "The single channel of the image to use, such as `a` for an alpha mask. For a key that "
            "takes one number, the default is `r`."),
     .choices = kr_channel_names},
    {KR_KEY(kr_map, wrap, choice, "\"repeat\"",
            "The wrap mode for UVs outside the range 0 to 1. `repeat` tiles the image, and `clamp` "
            "extends its edge pixels."),
     .choices = WRAPS},
    {KR_KEY(kr_map, uv_scale, pair, "1",
            "A factor that multiplies the UVs. A value of 2 tiles the texture twice in each "
            "direction.")},
    {KR_KEY(kr_map, uv_offset, pair, "0",
            "An offset that is added to the UVs, after they are multiplied by `uv_scale`.")},
    {0}};

static kr_status check_source(const kr_reader *reader, const cJSON *node, void *values) {
    (void)values;
    if (kr_json_get(node, "nodes"))
        return kr_reader_fail(reader, kr_json_get(node, "nodes"),
                              "a shader's texture must be an image, and not a node graph");
    if (!kr_json_get(node, "file") && !kr_json_get(node, "arrays"))
        return kr_reader_fail(reader, node, "the key \"file\" is missing");
    return kr_reader_exclude(reader, node, "arrays", "file");
}

const kr_table kr_map_table = {
    .name = "texture",
    .help = "A texture, such as `{\"file\": \"skin.png\"}`, can replace the value of any key that "
            "allows one. The image is filtered bilinearly, and its values are clamped to the key's "
            "range. UV (0, 0) is the bottom left corner of the image.",
    .size = sizeof(kr_map),
    .params = map_rows,
    .check = check_source};

static kr_status read_map(const kr_reader *reader, const kr_param *param, const cJSON *node,
                          kr_input *input) {
    if (!cJSON_IsObject(node))
        return kr_reader_fail_type(reader, param, node);
    KR_TRY(KR_ALLOC(reader->arena, input->map, 1, reader->error));
    kr_map *map = input->map;
    const bool has_nodes = kr_json_get(node, "nodes");
    KR_TRY(has_nodes ? kr_read_node_texture(reader, node, param->type == &kr_type_vector_input, map)
                     : kr_table_read(reader, &kr_map_table, node, map));
    map->min = (float)kr_param_range(param).min;
    map->max = (float)kr_param_range(param).max;
    if (!has_nodes && param->type != &kr_type_color_input &&
        map->color_space == KR_COLOR_SPACE_AUTO)
        map->color_space = KR_COLOR_SPACE_RAW;
    return has_nodes
               ? KR_OK
               : kr_udim_set_make(kr_map_source(map), reader->arena, &map->udim, reader->error);
}

static kr_status read_input(const kr_reader *reader, const kr_param *param, const cJSON *node,
                            void *field) {
    kr_input *input = field;
    bool is_constant = (cJSON_IsNumber(node) && param->type != &kr_type_vector_input) ||
                       (cJSON_IsArray(node) && param->type != &kr_type_scalar_input) ||
                       (cJSON_IsString(node) && param->type == &kr_type_color_input);
    if (is_constant && param->type != &kr_type_texture)
        return kr_type_color.read(reader, param, node, &input->value);
    return read_map(reader, param, node, input);
}

const kr_type kr_type_color_input = {
    .name = "colour or texture",
    .expected = "a number, [r, g, b], \"#rrggbb\" or {\"file\": ...}",
    .schema = KR_SCHEMA_EITHER(KR_SCHEMA_COLOR, KR_SCHEMA_TABLE("texture")),
    .nested_table = &kr_map_table,
    .unset_size = sizeof(kr_rgb),
    .read = read_input};

const kr_type kr_type_scalar_input = {
    .name = "number or texture",
    .expected = "a number or {\"file\": ...}",
    .schema = KR_SCHEMA_EITHER(KR_SCHEMA_NUMBER, KR_SCHEMA_TABLE("texture")),
    .nested_table = &kr_map_table,
    .unset_size = sizeof(kr_rgb),
    .read = read_input};

const kr_type kr_type_vector_input = {
    .name = "[x, y, z] or texture",
    .expected = "[x, y, z] or {\"file\": ...}",
    .schema = KR_SCHEMA_EITHER(KR_SCHEMA_NUMBERS(3), KR_SCHEMA_TABLE("texture")),
    .nested_table = &kr_map_table,
    .read = read_input};

const kr_type kr_type_texture = {.name = "texture",
                                 .expected = "{\"file\": ...}",
                                 .schema = KR_SCHEMA_TABLE("texture"),
                                 .nested_table = &kr_map_table,
                                 .read = read_input};

uint64_t kr_map_texels_version(const kr_map *map) {
    if (map->graph)
        return map->graph->version;
    const kr_texture_source source = kr_map_source(map);
    const kr_float4 adjustments[] = {
        map->scale, map->offset, {map->min, map->max, (float)map->channel}};
    return KR_HASH_VALUE(map->udim ? kr_udim_set_version(map->udim)
                                   : kr_texture_source_version(&source),
                         adjustments);
}

kr_status kr_map_bind(kr_map *map, kr_texture_cache *cache, kr_error *error) {
    if (map->graph)
        return kr_node_graph_bind(map->graph, cache, error);
    if (map->udim)
        return kr_udim_set_bind(map->udim, cache, error);
    KR_TRY(kr_texture_cache_get(cache, kr_map_source(map), &map->texture, error));
    return cache->makes_mips
               ? kr_texture_cache_get_mips(cache, kr_map_source(map), &map->mips, error)
               : KR_OK;
}

kr_status kr_inputs_bind(kr_texture_cache *cache, const kr_table *table, void *values,
                         kr_error *error) {
    const kr_param *param;
    for (size_t i = 0; (param = kr_table_param(table, i)); i++) {
        void *field = (char *)values + param->offset;
        const kr_entry *nested = field;
        if (param->type == &kr_type_variant)
            KR_TRY(
                kr_inputs_bind(cache, param->family->member(nested->kind), nested->values, error));
        kr_map *map = param->type->read == read_input ? ((kr_input *)field)->map : NULL;
        if (map)
            KR_TRY(kr_map_bind(map, cache, error));
    }
    return KR_OK;
}

unsigned kr_input_attributes(const kr_input *input) {
    const kr_map *map = input->map;
    return !map ? 0U : KR_ATTRIBUTE_ANY | (map->graph ? map->graph->attributes : KR_ATTRIBUTE_UV);
}

unsigned kr_inputs_attributes(const kr_table *table, const void *values) {
    unsigned attributes = 0;
    const kr_param *param;
    for (size_t i = 0; (param = kr_table_param(table, i)); i++) {
        const void *field = (const char *)values + param->offset;
        const kr_entry *nested = field;
        if (param->type == &kr_type_variant)
            attributes |= kr_inputs_attributes(param->family->member(nested->kind), nested->values);
        if (param->type->read == read_input)
            attributes |= kr_input_attributes(field);
    }
    return attributes;
}

static kr_uv transformed_uv(const kr_map *map, kr_uv uv) {
    return (kr_uv){uv.u * (float)map->uv_scale[0] + (float)map->uv_offset[0],
                   uv.v * (float)map->uv_scale[1] + (float)map->uv_offset[1]};
}

/* A UDIM set is 0 where it has no tile. */
static kr_float4 lookup_tile(const kr_udim_set *set, kr_uv uv) {
    const kr_texture *tile = kr_udim_set_find(set, &uv);
    return tile ? kr_texture_lookup(tile, uv, KR_WRAP_CLAMP, KR_WRAP_CLAMP) : kr_splat(0);
}

static kr_float4 lookup(const kr_map *map, kr_uv uv) {
    if (map->udim)
        return lookup_tile(map->udim, transformed_uv(map, uv));
    return kr_texture_lookup(map->texture, transformed_uv(map, uv), (kr_wrap)map->wrap,
                             (kr_wrap)map->wrap);
}

void kr_map_prefetch(const kr_map *map, kr_uv uv) {
    if (map->texture)
        kr_texture_prefetch(map->texture, transformed_uv(map, uv), (kr_wrap)map->wrap);
}

static kr_rgb adjust(const kr_map *map, kr_float4 texel) {
    if (map->channel >= 0)
        texel = kr_splat(map->channel == KR_CHANNEL_LUMINANCE ? kr_luminance(texel)
                                                              : texel[map->channel]);
    return kr_map_clamp(map, texel * map->scale + map->offset);
}

kr_rgb kr_map_lookup(const kr_map *map, kr_uv uv) {
    if (map->graph)
        return kr_map_evaluate(
            map, &(kr_graph_point){kr_splat(0.5F), uv, uv, {uv, uv, uv}, .root_to_tip = 0.5F});
    return adjust(map, lookup(map, uv));
}

kr_float4 kr_map_lookup_filtered(const kr_map *map, kr_uv uv, kr_uv footprint) {
    if (map->graph)
        return kr_map_lookup(map, uv);
    footprint.u *= (float)fabs(map->uv_scale[0]);
    footprint.v *= (float)fabs(map->uv_scale[1]);
    kr_float4 texel = map->mips ? kr_mip_map_lookup(map->mips, transformed_uv(map, uv), footprint,
                                                    (kr_wrap)map->wrap)
                                : lookup(map, uv);
    kr_float4 value = adjust(map, texel);
    value[3] = texel[3];
    return value;
}

/* Returns the texel, of `size` along one axis, that a coordinate falls in. */
static int nearest_texel(float coordinate, int size, kr_wrap wrap) {
    coordinate -= wrap == KR_WRAP_REPEAT ? floorf(coordinate) : 0;
    return (int)kr_clamp(coordinate * (float)size, 0, (float)(size - 1));
}

kr_rgb kr_map_lookup_nearest(const kr_map *map, kr_uv uv) {
    if (!map->texture)
        return kr_map_lookup(map, uv);
    const kr_window *window = &map->texture->window;
    uv = transformed_uv(map, uv);
    return kr_map_texel(map, nearest_texel(uv.u, window->width, (kr_wrap)map->wrap),
                        nearest_texel(1 - uv.v, window->height, (kr_wrap)map->wrap));
}

kr_rgb kr_map_lookup_panorama(const kr_map *map, kr_uv uv) {
    return adjust(map, kr_texture_lookup(map->texture, uv, KR_WRAP_REPEAT, KR_WRAP_CLAMP));
}

kr_rgb kr_map_texel(const kr_map *map, int x, int y) {
    return adjust(map, kr_texture_texel(map->texture, x, y));
}

kr_rgb kr_input_mean(const kr_input *input) {
    if (!input->map)
        return input->value;
    if (!input->map->texture)
        return kr_map_estimate_mean(input->map);
    const kr_window *window = &input->map->texture->window;
    kr_rgb mean = {0};
    for (int y = 0; y < window->height; y++) {
        kr_rgb row = {0};
        for (int x = 0; x < window->width; x++)
            row += kr_map_texel(input->map, x, y);
        mean += row / (float)kr_window_area(window);
    }
    return mean;
}

kr_vec3 kr_map_normal(const kr_map *map, kr_uv uv) {
    uv = transformed_uv(map, uv);
    const kr_texture *texture = map->udim ? kr_udim_set_find(map->udim, &uv) : map->texture;
    if (!texture)
        return kr_vec(0, 0, 1);
    const kr_wrap wrap = map->udim ? KR_WRAP_CLAMP : (kr_wrap)map->wrap;
    kr_vec3 half_normal =
        kr_texture_decode_normal(texture, kr_texture_lookup(texture, uv, wrap, wrap));
    return half_normal * map->scale + map->offset * 0.5F;
}
