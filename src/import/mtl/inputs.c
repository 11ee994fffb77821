/* Converting the MTL values and maps that mean the same in every exporter to OpenPBR inputs. */
#include "base/file.h"
#include "image/udim_files.h"
#include "import/mtl/converter.h"

#include <string.h>

/* The largest emission, in nits. It keeps a colour within the scene format's limit on numbers. */
#define MAX_EMISSION 1e14F

/* The largest strength of a normal or bump map. It keeps that within the scene format's limit. */
#define MAX_FACTOR 1e6F

/* An alpha channel that is nowhere below this counts as fully opaque. Paint programs can leave
 * alpha one 8-bit step short of 1. */
#define SOLID_ALPHA 0.99F

static kr_rgb clamp_color(kr_rgb color, float min, float max) {
    return kr_min4(kr_max4(color, kr_splat(min)), kr_splat(max));
}

static void put_triple(kr_mtl_converter *c, cJSON *parent, const char *key, kr_rgb value) {
    kr_put(&c->json, parent, key,
           cJSON_CreateFloatArray((float[]){value[0], value[1], value[2]}, 3));
}

void kr_mtl_put_number(kr_mtl_converter *c, const char *key, float value, float max) {
    kr_put_number(&c->json, c->json.root, key, kr_clamp(value, 0, max));
}

void kr_mtl_put_color(kr_mtl_converter *c, const char *key, kr_rgb color, float max) {
    put_triple(c, c->json.root, key, clamp_color(color, 0, max));
}

/* Whether the material has a readable map of this kind. Warns if the map is named but cannot be
 * read. */
static bool is_readable(const kr_mtl_converter *c, kr_mtl_map_kind kind) {
    const char *file = c->mtl->maps[kind].file, *problem = file[0] ? kr_file_problem(file) : NULL;
    if (problem)
        kr_warn(c->options, "%s: cannot read the texture \"%s\": %s", c->obj_path, file, problem);
    return file[0] && !problem;
}

/* Puts a texture whose values are multiplied by `scale` and then have `offset` added. Returns its
 * JSON object. */
static cJSON *put_texture(kr_mtl_converter *c, const char *key, const kr_mtl_map *map, kr_rgb scale,
                          kr_rgb offset) {
    cJSON *texture = kr_put(&c->json, c->json.root, key, cJSON_CreateObject());
    kr_put_string(&c->json, texture, "file", map->file);
    kr_put_string(&c->json, texture, "wrap", map->clamp ? "clamp" : "repeat");
    kr_put(&c->json, texture, "uv_scale", cJSON_CreateFloatArray(map->scale, 2));
    kr_put(&c->json, texture, "uv_offset", cJSON_CreateFloatArray(map->offset, 2));
    put_triple(c, texture, "scale", clamp_color(scale, -MAX_EMISSION, MAX_EMISSION));
    put_triple(c, texture, "offset", clamp_color(offset, -MAX_EMISSION, MAX_EMISSION));
    if (strcmp(map->color_space, "srgb") == 0 || strcmp(map->color_space, "linear") == 0)
        kr_put_string(&c->json, texture, "color_space", map->color_space);
    return texture;
}

bool kr_mtl_put_color_map(kr_mtl_converter *c, const char *key, kr_mtl_map_kind kind,
                          kr_rgb scale) {
    const kr_mtl_map *map = &c->mtl->maps[kind];
    return is_readable(c, kind) && put_texture(c, key, map, scale * map->gain, scale * map->base);
}

/* The scene format's name for the channel that -imfchan chooses; NULL if it chooses none. */
static const char *chosen_channel(const kr_mtl_map *map) {
    static const char LETTERS[] = "rgbml"; /* in the order of kr_channel */
    const char *letter = map->channel ? strchr(LETTERS, map->channel) : NULL;
    return letter ? kr_channel_names[letter - LETTERS] : NULL;
}

bool kr_mtl_put_scalar_map(kr_mtl_converter *c, const char *key, kr_mtl_map_kind kind, float scale,
                           float offset) {
    const kr_mtl_map *map = &c->mtl->maps[kind];
    if (!is_readable(c, kind))
        return false;
    cJSON *texture =
        put_texture(c, key, map, kr_splat(scale * map->gain), kr_splat(scale * map->base + offset));
    const char *channel = chosen_channel(map);
    kr_put_string(&c->json, texture, "channel",
                  channel ? channel : kr_channel_names[KR_CHANNEL_LUMINANCE]);
    return true;
}

void kr_mtl_put_fraction(kr_mtl_converter *c, const char *key, kr_mtl_map_kind kind, float value) {
    if (!kr_mtl_put_scalar_map(c, key, kind, 1, 0))
        kr_mtl_put_number(c, key, value, 1);
}

void kr_mtl_add_remap(kr_mtl_converter *c, const char *key, kr_mtl_curve *curve, float parameter) {
    c->remaps[c->remap_count++] = (kr_mtl_remap){key, curve, parameter};
}

static bool has_alpha(const kr_texture *texture) {
    return texture->channels % 2 == 0;
}

static bool has_solid_alpha(const kr_texture *texture) {
    for (int y = 0; has_alpha(texture) && y < texture->window.height; y++)
        for (int x = 0; x < texture->window.width; x++)
            if (kr_texture_texel(texture, x, y)[3] < SOLID_ALPHA)
                return false;
    return true;
}

/* Computes has_solid_alpha as a cached resource, so that materials that share a mask scan its
 * texels only once. */
static kr_status make_has_solid_alpha(void *texture, kr_arena *arena, void *resource,
                                      kr_error *error) {
    (void)arena, (void)error;
    *(bool *)resource = has_solid_alpha(texture);
    return KR_OK;
}

static const kr_resource_type HAS_SOLID_ALPHA = {sizeof(bool), .make = make_has_solid_alpha};

/* Finds the channel that holds an opacity mask. That is the image's alpha, or its luminance if
 * alpha is absent or fully opaque. Exporters often name the colour map as the mask, and then mean
 * only its alpha. Blender means that even if the image has no alpha. */
static kr_status find_mask_channel(kr_mtl_converter *c, const char *file, kr_channel *channel) {
    kr_udim_files tiles; /* the first stands for a UDIM set */
    KR_TRY(kr_udim_list(file, c->textures->arena, &tiles, c->error));
    const kr_texture_source source = {tiles.count ? tiles.items[0].path : file,
                                      .color_space = KR_COLOR_SPACE_RAW};
    bool is_color_map = strcmp(file, c->mtl->maps[KR_MAP_KD].file) == 0;
    const kr_texture *texture = NULL;
    KR_TRY(kr_texture_cache_get(c->textures, source, &texture, c->error));
    *channel = KR_CHANNEL_A;
    if (is_color_map && (has_alpha(texture) || c->mtl->writer != KR_MTL_OTHER_WRITER))
        return KR_OK;
    const bool *is_solid = NULL;
    const kr_resource_request request = {&HAS_SOLID_ALPHA, kr_texture_source_version(&source),
                                         (void *)texture};
    KR_TRY(kr_cache_get(c->textures->cache, request, c->textures->arena, &is_solid, c->error));
    *channel = *is_solid ? KR_CHANNEL_LUMINANCE : KR_CHANNEL_A;
    return KR_OK;
}

/* Puts an opacity map. A map of Tr is white where the surface is transparent, so it is inverted,
 * unless it is read from alpha, which always means opacity. */
static kr_status put_mask(kr_mtl_converter *c, kr_mtl_map_kind kind) {
    const kr_mtl_map *map = &c->mtl->maps[kind];
    const char *name = chosen_channel(map);
    kr_channel channel = KR_CHANNEL_LUMINANCE;
    if (!name)
        KR_TRY(find_mask_channel(c, map->file, &channel));
    bool is_inverted = kind == KR_MAP_TR && channel != KR_CHANNEL_A;
    cJSON *texture =
        put_texture(c, "geometry_opacity", map, kr_splat(is_inverted ? -map->gain : map->gain),
                    kr_splat(is_inverted ? 1 - map->base : map->base));
    kr_put_string(&c->json, texture, "channel", name ? name : kr_channel_names[channel]);
    return KR_OK;
}

kr_status kr_mtl_put_opacity(kr_mtl_converter *c) {
    kr_mtl_map_kind kind = kr_mtl_has_map(c, KR_MAP_D) ? KR_MAP_D : KR_MAP_TR;
    if (is_readable(c, kind))
        return put_mask(c, kind);
    /* Some exporters write "d 0" beside a map that takes its place. */
    float opacity = kr_mtl_has_map(c, kind) ? 1 : c->mtl->opacity;
    if (opacity <= 0)
        kr_warn(c->options, "%s: the material \"%s\" is invisible, since its d is 0", c->obj_path,
                c->mtl->name);
    kr_mtl_put_number(c, "geometry_opacity", opacity, 1);
    return KR_OK;
}

void kr_mtl_put_emission(kr_mtl_converter *c, kr_rgb map_scale) {
    kr_mtl_put_number(c, "emission_luminance", 1, 1);
    if (!kr_mtl_put_color_map(c, "emission_color", KR_MAP_KE,
                              clamp_color(map_scale, 0, MAX_EMISSION)))
        kr_mtl_put_color(c, "emission_color", kr_mtl_color(c->mtl->emission), MAX_EMISSION);
}

/* Blender's Normal Map node multiplies x and y by its strength, and a strength under 1 also moves z
 * toward 1. Other programs leave z alone, and -mm's gain scales their heights. */
void kr_mtl_put_normals(kr_mtl_converter *c) {
    kr_mtl_map_kind kind = kr_mtl_has_map(c, KR_MAP_NORM) ? KR_MAP_NORM : KR_MAP_BUMP;
    const kr_mtl_map *map = &c->mtl->maps[kind];
    if (!is_readable(c, kind))
        return;
    float strength = map->strength * (kind == KR_MAP_BUMP ? map->gain : 1), z_scale = 1;
    if (c->mtl->writer != KR_MTL_OTHER_WRITER) {
        strength = kr_max(strength, 0);
        z_scale = kr_min(strength, 1);
    }
    strength = kr_clamp(strength, -MAX_FACTOR, MAX_FACTOR);
    cJSON *texture = put_texture(c, "geometry_normal", map, kr_vec(strength, strength, z_scale),
                                 kr_vec(0, 0, 1 - z_scale));
    if (kind == KR_MAP_BUMP && chosen_channel(map))
        kr_put_string(&c->json, texture, "channel", chosen_channel(map));
}
