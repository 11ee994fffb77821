#include "image/texture_cache.h"

static kr_status make_texture(void *source, kr_arena *arena, void *texture, kr_error *error) {
    return kr_texture_source_load(source, KR_STORE_FLOATS, arena, texture, error);
}

static const kr_resource_type TEXTURE = {sizeof(kr_texture), .make = make_texture};

kr_status kr_texture_cache_get(kr_texture_cache *textures, kr_texture_source source,
                               const kr_texture **texture, kr_error *error) {
    if (!textures->cache)
        KR_TRY(kr_cache_create(textures->arena, &textures->cache, error));
    const kr_resource_request request = {&TEXTURE, kr_texture_source_version(&source), &source};
    return kr_cache_get(textures->cache, request, textures->arena, texture, error);
}

/* The context of `make_mips`. */
typedef struct mips_request {
    kr_cache *cache;
    kr_texture_source source;
} mips_request;

static kr_status make_mips(void *context, kr_arena *arena, void *mips, kr_error *error) {
    const mips_request *request = context;
    const kr_texture *texture = NULL;
    KR_TRY(kr_texture_cache_get(&(kr_texture_cache){arena, .cache = request->cache},
                                request->source, &texture, error));
    return kr_mip_map_build(texture, arena, mips, error);
}

static const kr_resource_type MIP_MAP = {sizeof(kr_mip_map), .make = make_mips};

kr_status kr_texture_cache_get_mips(kr_texture_cache *textures, kr_texture_source source,
                                    const kr_mip_map **mips, kr_error *error) {
    const kr_resource_request request = {&MIP_MAP, kr_texture_source_version(&source),
                                         &(mips_request){textures->cache, source}};
    return kr_cache_get(textures->cache, request, textures->arena, mips, error);
}
