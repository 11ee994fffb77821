/* The steps from an MTL material to a prepared one: its keys are written and read, its images are
 * loaded, and those that OpenPBR cannot use as they are get textures computed from them. */
#include "base/hash.h"
#include "bsdf/openpbr/openpbr_params.h"
#include "import/mtl/converter.h"

#include <string.h>

/* The height of white above black in a bump map, as a fraction of the image's width. MTL itself
 * gives heights no scale. */
#define BUMP_HEIGHT 0.005F

/* Puts the statements of MTL's PBR extension that mean the same in every exporter. */
static void put_pbr_extension(kr_mtl_converter *c) {
    const kr_mtl *m = c->mtl;
    kr_mtl_put_fraction(c, "coat_roughness", KR_MAP_PCR, m->coat_roughness);
    kr_mtl_put_fraction(c, "fuzz_weight", KR_MAP_PS, m->sheen);
    kr_mtl_put_number(c, "specular_roughness_anisotropy", m->anisotropy, 1);
    float angle = 2 * KR_PI * m->anisotropy_rotation;
    if (m->anisotropy > 0)
        kr_put(&c->json, c->json.root, "geometry_tangent",
               cJSON_CreateFloatArray((float[]){cosf(angle), sinf(angle), 0}, 3));
}

static kr_status put_keys(kr_mtl_converter *c) {
    kr_put_string(&c->json, c->json.root, "type", "openpbr");
    put_pbr_extension(c);
    kr_mtl_put_normals(c);
    return c->mtl->writer == KR_MTL_OTHER_WRITER ? kr_mtl_put_phong(c) : kr_mtl_put_blender(c);
}

/* Makes a float texture of 1 or 3 channels from the map's values, with `remap`'s curve applied if
 * it has one. */
static kr_status bake(const kr_map *map, const kr_mtl_remap *remap, kr_arena *arena,
                      kr_texture *baked, kr_error *error) {
    const kr_window *window = &map->texture->window;
    int channels = map->channel < 0 ? 3 : 1;
    float *out = NULL;
    KR_TRY(KR_ALLOC(arena, out, kr_window_area(window) * (size_t)channels, error));
    *baked = (kr_texture){.window = *window, .channels = channels, .samples = out};
    for (int y = 0; y < window->height; y++)
        for (int x = 0; x < window->width; x++) {
            kr_rgb value = kr_map_texel(map, x, y);
            value = remap->curve ? remap->curve(value, remap->parameter) : value;
            for (int c = 0; c < channels; c++)
                *out++ = value[c];
        }
    return KR_OK;
}

/* Makes the normal map of a map of heights. */
static kr_status bake_normals(const kr_map *map, const kr_mtl_remap *remap, kr_arena *arena,
                              kr_texture *normals, kr_error *error) {
    kr_map height_map = *map;
    height_map.channel = map->channel < 0 ? KR_CHANNEL_LUMINANCE : map->channel;
    kr_texture heights;
    KR_TRY(bake(&height_map, remap, arena, &heights, error));
    KR_TRY(kr_texture_normals(&heights, BUMP_HEIGHT, arena, normals, error));
    kr_arena_release(arena, heights.samples);
    return KR_OK;
}

/* The context of `make_derived_texture`. */
typedef struct derivation {
    const kr_map *map;
    const kr_mtl_remap *remap;
} derivation;

static kr_status make_derived_texture(void *context, kr_arena *arena, void *texture,
                                      kr_error *error) {
    const derivation *d = context;
    return (d->remap->curve ? bake : bake_normals)(d->map, d->remap, arena, texture, error);
}

static const kr_resource_type DERIVED_TEXTURE = {sizeof(kr_texture), .make = make_derived_texture};

/* Points a map of one image at the texture that is computed from it. Materials that would compute
 * the same one share it. With no curve, it is the normal map of the image's heights. */
static kr_status derive_single(const kr_mtl_converter *c, const kr_mtl_remap *remap, kr_map *map) {
    kr_map as_read = *map;
    if (!remap->curve) { /* `scale` and `offset` then act on the normals, and not on the heights */
        as_read.scale = kr_splat(1);
        as_read.offset = kr_splat(0);
    }
    uint64_t version = kr_hash_text(kr_map_texels_version(&as_read), remap->key);
    version = KR_HASH_VALUE(KR_HASH_VALUE(version, remap->curve), remap->parameter);
    const kr_resource_request request = {&DERIVED_TEXTURE, version, &(derivation){&as_read, remap}};
    KR_TRY(kr_cache_get(c->textures->cache, request, c->textures->arena, &map->texture, c->error));
    map->channel = -1;
    return KR_OK;
}

/* Gives the map that one tile of a UDIM set would be alone, and loads its image. */
static kr_status load_tile(const kr_mtl_converter *c, const kr_map *map, size_t index,
                           kr_map *tile) {
    *tile = *map;
    tile->file = map->udim->tiles[index].source.file;
    tile->udim = NULL;
    return kr_map_bind(tile, c->textures, c->error);
}

/* Does what derive_single does, to each tile if the map is a UDIM set. */
static kr_status derive_texture(const kr_mtl_converter *c, const kr_mtl_remap *remap, kr_map *map) {
    if (!map->udim)
        return derive_single(c, remap, map);
    for (size_t i = 0; i < map->udim->count; i++) {
        kr_map tile;
        KR_TRY(load_tile(c, map, i, &tile));
        KR_TRY(derive_single(c, remap, &tile));
        map->udim->tiles[i].texture = tile.texture;
    }
    map->channel = -1;
    return KR_OK;
}

/* The texture of the OpenPBR input `key`, which must have one. */
static kr_map *map_of(kr_openpbr_params *params, const char *key) {
    const kr_param *param = kr_openpbr_inputs_table.params;
    while (strcmp(param->name, key) != 0)
        param++;
    return ((kr_input *)((char *)params + param->offset))->map;
}

/* Turns the `bump` map into a normal map if it is a height map. Current versions of Blender write a
 * normal map there. In other files it is a normal map if it, or its first tile, has the colours of
 * one, and no channel is selected. */
static kr_status derive_normals(const kr_mtl_converter *c, kr_map *map) {
    if (!map || kr_mtl_has_map(c, KR_MAP_NORM) || c->mtl->writer == KR_MTL_BLENDER)
        return KR_OK;
    kr_map first = *map;
    if (map->udim)
        KR_TRY(load_tile(c, map, 0, &first));
    return map->channel >= 0 || !kr_texture_is_normal_map(first.texture)
               ? derive_texture(c, &(kr_mtl_remap){.key = "geometry_normal"}, map)
               : KR_OK;
}

/* Replaces each texture that needs a curve, and a height map, with the texture computed from it. */
static kr_status derive_textures(const kr_mtl_converter *c, kr_openpbr_params *params) {
    for (const kr_mtl_remap *remap = c->remaps; remap != c->remaps + c->remap_count; remap++) {
        kr_map *map = map_of(params, remap->key);
        KR_TRY(derive_texture(c, remap, map));
        map->scale = kr_splat(1);
        map->offset = kr_splat(0);
    }
    return derive_normals(c, params->geometry_normal.map);
}

/* Reads the converted JSON as any scene's material is read, loads its textures, and prepares it. */
static kr_status create(const kr_mtl_converter *c, cJSON *json, kr_material *material) {
    kr_texture_cache *images = c->textures;
    const kr_document document = {.path = "", .root = json};
    const kr_reader reader = {&document, images->arena, c->error, c->options};
    kr_entry entry;
    kr_json_forget_positions(json);
    KR_TRY(kr_entry_read(&reader, &kr_material_family, json, &entry));
    KR_TRY(kr_inputs_bind(images, kr_material_family.member(entry.kind), entry.values, c->error));
    KR_TRY(derive_textures(c, entry.values));
    return kr_material_prepare(&kr_material_family, &entry, images->arena, material, c->error);
}

kr_status kr_mtl_create_material(const kr_mtl *mtl, const char *obj_path, const kr_options *options,
                                 kr_texture_cache *textures, kr_material *material,
                                 kr_error *error) {
    kr_mtl_converter c = {kr_builder_start(), mtl, obj_path, options, textures, .error = error};
    kr_status status = put_keys(&c);
    cJSON *json = kr_builder_finish(&c.json);
    if (status == KR_OK)
        status = json ? create(&c, json, material) : kr_fail_memory(error);
    cJSON_Delete(json);
    return status;
}
