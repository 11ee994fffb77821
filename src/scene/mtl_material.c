/* MTL describes Phong shading, and exporters stretch it in different ways. docs/scenes.md has the
 * rules as a table. */
#include "scene/mtl_material.h"

#include "base/file.h"
#include "image/oiio.h"
#include "schema/builder.h"

#include <string.h>

/* MTL gives heights no scale. White stands this far above black, in widths of the image. */
#define BUMP_HEIGHT 0.005F

typedef struct converter {
    kr_builder json;
    const kr_mtl *mtl;
    const char *obj_path;
    const kr_options *options;
    bool is_pbr;
} converter;

static bool has_map(const converter *c, kr_mtl_map_kind kind) {
    return c->mtl->maps[kind].file[0];
}

static cJSON *put_map(converter *c, const char *key, kr_mtl_map_kind kind) {
    const kr_mtl_map *map = &c->mtl->maps[kind];
    if (!has_map(c, kind))
        return NULL;
    const char *problem = kr_file_problem(map->file);
    if (problem) {
        kr_warn(c->options, "%s: cannot read the texture \"%s\": %s", c->obj_path, map->file,
                problem);
        return NULL;
    }
    cJSON *texture = kr_put(&c->json, c->json.root, key, cJSON_CreateObject());
    kr_put_string(&c->json, texture, "file", map->file);
    kr_put_string(&c->json, texture, "wrap", map->clamp ? "clamp" : "repeat");
    kr_put(&c->json, texture, "uv_scale", cJSON_CreateFloatArray(map->scale, 2));
    kr_put(&c->json, texture, "uv_offset", cJSON_CreateFloatArray(map->offset, 2));
    return texture;
}

static void put_color(converter *c, const char *key, const float color[3], float scale, float max) {
    const float clamped[] = {kr_clamp(color[0] * scale, 0, max), kr_clamp(color[1] * scale, 0, max),
                             kr_clamp(color[2] * scale, 0, max)};
    kr_put(&c->json, c->json.root, key, cJSON_CreateFloatArray(clamped, 3));
}

static void put_share(converter *c, const char *key, float value) {
    kr_put_number(&c->json, c->json.root, key, kr_clamp(value, 0, 1));
}

static float largest(const float color[3]) {
    return kr_max(color[0], kr_max(color[1], color[2]));
}

static bool has_model(const converter *c, int one, int other) {
    return !c->is_pbr && (c->mtl->illumination == one || c->mtl->illumination == other);
}

static bool has_alpha_channel(const char *path) {
    kr_arena scratch = {0};
    kr_raster header;
    kr_error ignored; /* it is reported when the texture is loaded */
    bool found = false;
    if (kr_oiio_read(path, 0, &scratch, &header, &ignored) == KR_OK)
        for (int i = 0; i < header.shape.channel_count; i++)
            found |= strcmp(header.shape.channel_names[i], "A") == 0;
    kr_arena_free(&scratch);
    return found;
}

static void put_opacity(converter *c) {
    cJSON *map = put_map(c, "geometry_opacity", KR_MAP_D);
    if (map && has_alpha_channel(c->mtl->maps[KR_MAP_D].file))
        kr_put_string(&c->json, map, "channel", "a");
    if (map)
        return;
    /* Some exporters write "d 0" beside a map that takes its place. */
    float opacity = has_map(c, KR_MAP_D) ? 1 : c->mtl->opacity;
    if (opacity <= 0)
        kr_warn(c->options, "%s: the material \"%s\" is invisible, since its d is 0 or its Tr is 1",
                c->obj_path, c->mtl->name);
    put_share(c, "geometry_opacity", opacity);
}

/* Illumination models 6 and 7 refract. So do 4 and 9 if they have no colour to show; otherwise they
 * are panes, as clear as d says. Maya writes model 4 for every material. Exporters disagree on
 * whether Tf is the light that passes or the light that is stopped, so only its hue is used. */
static bool put_transparency(converter *c) {
    const kr_mtl *m = c->mtl;
    bool is_dark = largest(m->diffuse) < 0.05F && !has_map(c, KR_MAP_KD);
    bool is_solid = has_model(c, 6, 7) || (has_model(c, 4, 9) && is_dark && m->ior > 1);
    bool is_pane = !is_solid && has_model(c, 4, 9) && m->opacity < 1;
    float filter = largest(m->filter);
    if ((!is_solid && !is_pane) || has_map(c, KR_MAP_D)) {
        put_opacity(c);
        if (m->coat_roughness >= 0) /* Blender, whose Tf is a weight */
            put_share(c, "transmission_weight", filter);
        else if (filter > 0 && kr_min(m->filter[0], kr_min(m->filter[1], m->filter[2])) < 1 &&
                 m->opacity == 1)
            kr_warn(c->options, "%s: the material \"%s\" has Tf, but is opaque; glass is illum 7",
                    c->obj_path, m->name);
        return false;
    }
    put_share(c, "transmission_weight", m->opacity < 1 ? 1 - m->opacity : 1);
    if (filter > 1e-6F)
        put_color(c, "transmission_color", m->filter, 1 / filter, 1);
    kr_put(&c->json, c->json.root, "geometry_thin_walled", cJSON_CreateBool(is_pane));
    return true;
}

/* Ks = 0.5 is the usual 4% gloss, as Blender writes it. Phong's exponent n matches a microfacet
 * alpha of sqrt(2 / (n + 2)). Illumination models 3 and 5 are mirrors, coloured by Ks. */
static void put_reflection(converter *c, bool is_glass) {
    const kr_mtl *m = c->mtl;
    bool is_mirror = has_model(c, 3, 5) && largest(m->specular) > 4 * largest(m->diffuse) &&
                     !has_map(c, KR_MAP_KD);
    float phong_roughness = is_glass && m->shininess <= 1
                                ? 0 /* it has no Ns */
                                : sqrtf(sqrtf(2 / (kr_max(m->shininess, 0) + 2)));
    if (!put_map(c, "base_color", KR_MAP_KD))
        put_color(c, "base_color", is_mirror ? m->specular : m->diffuse, 1, 1);
    if (!put_map(c, "base_metalness", KR_MAP_PM))
        put_share(c, "base_metalness", is_mirror ? 1 : m->metallic);
    if (!put_map(c, "specular_roughness", KR_MAP_PR))
        put_share(c, "specular_roughness", m->roughness >= 0 ? m->roughness : phong_roughness);
    bool has_gloss_map = put_map(c, "specular_color", KR_MAP_KS) != NULL;
    kr_put_number(&c->json, c->json.root, "specular_weight",
                  c->is_pbr || is_mirror || is_glass || has_gloss_map
                      ? 1
                      : kr_clamp(2 * largest(m->specular), 0, 2));
    if (m->ior > 1) /* exporters write 1, or nothing, for any opaque material */
        kr_put_number(&c->json, c->json.root, "specular_ior", kr_min(m->ior, 100));
    put_share(c, "specular_roughness_anisotropy", m->anisotropy);
    put_share(c, "coat_weight", m->coat);
    put_share(c, "coat_roughness", m->coat_roughness);
    if (!put_map(c, "fuzz_weight", KR_MAP_PS))
        put_share(c, "fuzz_weight", m->sheen);
}

/* Ke is the only way to make a map brighter than 1. Beside a map, Blender leaves it out or 0. */
static void put_emission(converter *c) {
    float color[3];
    for (int i = 0; i < 3; i++)
        color[i] = kr_clamp(c->mtl->emission[i], 0, 1e14F);
    kr_put_number(&c->json, c->json.root, "emission_luminance", 1);
    cJSON *map = put_map(c, "emission_color", KR_MAP_KE);
    if (!map)
        kr_put(&c->json, c->json.root, "emission_color", cJSON_CreateFloatArray(color, 3));
    else if (largest(color) > 0)
        kr_put(&c->json, map, "scale", cJSON_CreateFloatArray(color, 3));
}

static void put_normals(converter *c) {
    kr_mtl_map_kind kind = has_map(c, KR_MAP_NORM) ? KR_MAP_NORM : KR_MAP_BUMP;
    cJSON *map = put_map(c, "geometry_normal", kind);
    float strength = kr_clamp(c->mtl->maps[kind].strength, -1e6F, 1e6F);
    if (map)
        kr_put(&c->json, map, "scale", cJSON_CreateFloatArray((float[]){strength, strength, 1}, 3));
}

cJSON *kr_mtl_to_openpbr(const kr_mtl *mtl, const char *obj_path, const kr_options *options) {
    converter c = {kr_builder_start(), mtl, obj_path, options, false};
    c.is_pbr = mtl->roughness >= 0 || mtl->metallic >= 0 || has_map(&c, KR_MAP_PR) ||
               has_map(&c, KR_MAP_PM);
    kr_put_string(&c.json, c.json.root, "type", "openpbr");
    put_reflection(&c, put_transparency(&c));
    put_emission(&c);
    put_normals(&c);
    return kr_builder_finish(&c.json);
}

kr_status kr_mtl_settle_bump(const kr_mtl *mtl, kr_map *normal, kr_texture_cache *cache,
                             kr_error *error) {
    if (!normal || mtl->maps[KR_MAP_NORM].file[0] || kr_texture_is_normal_map(normal->texture))
        return KR_OK;
    size_t index = kr_names_find(&cache->keys, normal->file);
    if (index == KR_NOT_FOUND) {
        kr_texture *made = NULL;
        index = cache->textures.count;
        KR_TRY(KR_ALLOC(cache->arena, made, 1, error));
        KR_TRY(kr_texture_normals(normal->texture, BUMP_HEIGHT, cache->arena, made, error));
        KR_TRY(KR_PUSH(cache->arena, cache->textures, made, error));
        KR_TRY(kr_names_add(&cache->keys, cache->arena, normal->file, index, error));
    }
    normal->texture = cache->textures.items[index];
    return KR_OK;
}
