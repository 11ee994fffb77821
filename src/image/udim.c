#include "image/udim.h"

#include "base/hash.h"
#include "image/udim_files.h"

#include <pthread.h>

/* A texture that is read by the first thread that needs it. It is a resource of the cache. */
typedef struct kr_lazy_texture {
    kr_texture_source source;
    pthread_mutex_t lock; /* is held while the file is read */
    atomic_bool is_tried; /* the fields below are final */
    kr_arena arena;       /* owns the texels */
    kr_texture texture;
    kr_status status;
    kr_error error;
} lazy_texture;

static void free_lazy_texture(void *object) {
    lazy_texture *lazy = object;
    kr_arena_free(&lazy->arena);
    pthread_mutex_destroy(&lazy->lock);
}

static kr_status make_lazy_texture(void *context, kr_arena *arena, void *resource,
                                   kr_error *error) {
    const kr_texture_source *source = context;
    lazy_texture *lazy = resource;
    *lazy = (lazy_texture){.source = *source, .lock = PTHREAD_MUTEX_INITIALIZER};
    KR_TRY(kr_arena_adopt(arena, lazy, free_lazy_texture, error));
    if (source->array)
        return kr_arena_keep_alive(arena, source->array->memory, error);
    lazy->source.file = kr_arena_format(arena, "%s", source->file);
    return lazy->source.file ? KR_OK : kr_fail_memory(error);
}

static kr_status check_lazy_texture(const void *resource, kr_error *error) {
    const lazy_texture *lazy = resource;
    if (lazy->status != KR_OK)
        *error = lazy->error;
    return lazy->status;
}

static const kr_resource_type LAZY_TEXTURE = {sizeof(lazy_texture), make_lazy_texture,
                                              check_lazy_texture};

static const kr_texture *texture_of(lazy_texture *lazy) {
    if (!atomic_load_explicit(&lazy->is_tried, memory_order_acquire)) {
        pthread_mutex_lock(&lazy->lock);
        if (!lazy->is_tried)
            lazy->status = kr_texture_source_load(&lazy->source, KR_STORE_OWN_DEPTH, &lazy->arena,
                                                  &lazy->texture, &lazy->error);
        lazy->is_tried = true;
        pthread_mutex_unlock(&lazy->lock);
    }
    return lazy->status == KR_OK ? &lazy->texture : NULL;
}

static kr_status list_tiles(kr_texture_source source, kr_arena *arena, kr_udim_set *set,
                            kr_error *error) {
    kr_udim_files files = {0};
    if (!source.array)
        KR_TRY(kr_udim_list(source.file, arena, &files, error));
    set->count = source.array ? source.array->tile_count : files.count;
    if (!set->count)
        return kr_fail(error, source.file, "there is no tile of this UDIM set");
    KR_TRY(KR_ALLOC(arena, set->tiles, set->count, error));
    for (size_t i = 0; i < files.count; i++)
        set->tiles[i] = (kr_udim_tile){{files.items[i].path, NULL, source.color_space},
                                       files.items[i].column,
                                       .row = files.items[i].row};
    for (size_t i = 0; source.array && i < set->count; i++) {
        const kr_memory_image *image = &source.array->tiles[i];
        const int index = image->udim - KR_FIRST_UDIM;
        set->tiles[i] = (kr_udim_tile){{NULL, image, source.color_space},
                                       index % KR_UDIM_COLUMNS,
                                       .row = index / KR_UDIM_COLUMNS};
    }
    return KR_OK;
}

kr_status kr_udim_set_make(kr_texture_source source, kr_arena *arena, kr_udim_set **result,
                           kr_error *error) {
    *result = NULL;
    if (source.array ? !source.array->tiles : !source.file || !kr_udim_is_pattern(source.file))
        return KR_OK;
    kr_udim_set *set = NULL;
    KR_TRY(KR_ALLOC(arena, set, 1, error));
    KR_TRY(list_tiles(source, arena, set, error));
    for (const kr_udim_tile *tile = set->tiles; tile != set->tiles + set->count; tile++) {
        set->columns = tile->column < set->columns ? set->columns : tile->column + 1;
        set->rows = tile->row < set->rows ? set->rows : tile->row + 1;
    }
    KR_TRY(KR_ALLOC(arena, set->grid, (size_t)(set->columns * set->rows), error));
    for (const kr_udim_tile *tile = set->tiles; tile != set->tiles + set->count; tile++)
        set->grid[tile->row * set->columns + tile->column] = tile;
    *result = set;
    return KR_OK;
}

uint64_t kr_udim_set_version(const kr_udim_set *set) {
    uint64_t version = 0;
    for (const kr_udim_tile *tile = set->tiles; tile != set->tiles + set->count; tile++) {
        const uint64_t parts[] = {kr_texture_source_version(&tile->source), (uint64_t)tile->column,
                                  (uint64_t)tile->row};
        version = KR_HASH_VALUE(version, parts);
    }
    return version;
}

/* Reads a tile and drops it again, so that checking a large set takes the memory of one tile. */
static kr_status check_file(const kr_texture_source *source, kr_error *error) {
    kr_arena scratch = {0};
    kr_texture texture;
    kr_status status = kr_texture_source_load(source, KR_STORE_FLOATS, &scratch, &texture, error);
    kr_arena_free(&scratch);
    return status;
}

kr_status kr_udim_set_bind(kr_udim_set *set, kr_texture_cache *textures, kr_error *error) {
    if (!textures->cache)
        KR_TRY(kr_cache_create(textures->arena, &textures->cache, error));
    for (kr_udim_tile *tile = set->tiles; tile != set->tiles + set->count; tile++) {
        const kr_resource_request request = {
            &LAZY_TEXTURE, kr_texture_source_version(&tile->source), &tile->source};
        KR_TRY(kr_cache_get(textures->cache, request, textures->arena, &tile->lazy, error));
        if (!textures->defers_tiles)
            KR_TRY(check_file(&tile->source, error));
    }
    return KR_OK;
}

const kr_texture *kr_udim_set_find(const kr_udim_set *set, kr_uv *uv) {
    const float columns = (float)set->columns, rows = (float)set->rows;
    if (!(uv->u >= 0 && uv->u <= columns && uv->v >= 0 && uv->v <= rows))
        return NULL;
    const int column = (int)kr_min(uv->u, columns - 1), row = (int)kr_min(uv->v, rows - 1);
    *uv = (kr_uv){uv->u - (float)column, uv->v - (float)row};
    const kr_udim_tile *tile = set->grid[row * set->columns + column];
    return !tile ? NULL : tile->texture ? tile->texture : texture_of(tile->lazy);
}
