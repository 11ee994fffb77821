#include "schema/import_cache.h"

static void free_cache(void *object) {
    kr_import_cache *cache = object;
    kr_shared_arena_release(cache->memory);
    pthread_mutex_destroy(&cache->lock);
}

kr_status kr_import_cache_create(kr_import_cache **cache, kr_error *error) {
    kr_shared_arena *owner = kr_shared_arena_create();
    kr_import_cache *made = owner ? kr_arena_alloc(&owner->arena, 1, sizeof *made) : NULL;
    if (made)
        *made = (kr_import_cache){owner, .lock = PTHREAD_MUTEX_INITIALIZER};
    kr_status status =
        made ? kr_arena_adopt(&owner->arena, made, free_cache, error) : kr_fail_memory(error);
    *cache = status == KR_OK ? made : NULL;
    if (status != KR_OK)
        kr_shared_arena_release(owner);
    return status;
}
