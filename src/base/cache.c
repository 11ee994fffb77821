#include "base/cache.h"

#include "base/hash.h"
#include "base/names.h"
#include "base/shared_arena.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* A key is 16 hexadecimal digits. */
enum { KEY_SIZE = 17 };

typedef struct cache_entry {
    kr_shared_arena *memory; /* holds this entry and the resource; the cache has one reference */
    void *resource;
    const kr_resource_type *type;
    bool has_survived_trim;
    char key[KEY_SIZE];
} cache_entry;

struct kr_cache {
    kr_arena arena; /* owns the list and the index */
    /* In the order in which they were finished, so each comes after the resources that it owns. */
    KR_ARRAY(cache_entry *) entries;
    kr_names index;
};

static void free_cache(void *object) {
    kr_cache *cache = object;
    for (size_t i = cache->entries.count; i-- > 0;)
        kr_shared_arena_release(cache->entries.items[i]->memory);
    kr_arena_free(&cache->arena);
}

kr_status kr_cache_create(kr_arena *arena, kr_cache **cache, kr_error *error) {
    KR_TRY(KR_ALLOC(arena, *cache, 1, error));
    return kr_arena_adopt(arena, *cache, free_cache, error);
}

static void write_key(const kr_resource_type *type, uint64_t version, char key[KEY_SIZE]) {
    uintptr_t address = (uintptr_t)type;
    snprintf(key, KEY_SIZE, "%016" PRIx64, KR_HASH_VALUE(version, address));
}

/* Returns NULL if the cache does not hold the resource. */
static cache_entry *find_entry(const kr_cache *cache, const kr_resource_type *type,
                               uint64_t version) {
    char key[KEY_SIZE];
    write_key(type, version, key);
    size_t index = kr_names_find(&cache->index, key);
    return index == KR_NOT_FOUND ? NULL : cache->entries.items[index];
}

/* Makes a resource in `memory`. On success, the cache has taken over the caller's reference. */
static kr_status add_entry(kr_cache *cache, kr_resource_request request, kr_shared_arena *memory,
                           cache_entry **result, kr_error *error) {
    cache_entry *entry = NULL;
    KR_TRY(KR_ALLOC(&memory->arena, entry, 1, error));
    *entry = (cache_entry){memory, kr_arena_alloc(&memory->arena, 1, request.type->size),
                           .type = request.type};
    if (!entry->resource)
        return kr_fail_memory(error);
    write_key(request.type, request.version, entry->key);
    KR_TRY(request.type->make(request.context, &memory->arena, entry->resource, error));
    KR_TRY(KR_PUSH(&cache->arena, cache->entries, entry, error));
    kr_status status =
        kr_names_add(&cache->index, &cache->arena, entry->key, cache->entries.count - 1, error);
    cache->entries.count -= status != KR_OK;
    *result = entry;
    return status;
}

kr_status kr_cache_get(kr_cache *cache, kr_resource_request request, kr_arena *owner,
                       void *resource, kr_error *error) {
    cache_entry *entry = find_entry(cache, request.type, request.version);
    if (!entry) {
        kr_shared_arena *memory = kr_shared_arena_create();
        kr_status status =
            memory ? add_entry(cache, request, memory, &entry, error) : kr_fail_memory(error);
        if (status != KR_OK) {
            kr_shared_arena_release(memory);
            return status;
        }
    }
    memcpy(resource, &entry->resource, sizeof entry->resource);
    return kr_arena_keep_alive(owner, entry->memory, error);
}

kr_status kr_cache_check(const kr_cache *cache, kr_error *error) {
    for (size_t i = 0; i < cache->entries.count; i++) {
        const cache_entry *entry = cache->entries.items[i];
        if (entry->type->check)
            KR_TRY(entry->type->check(entry->resource, error));
    }
    return KR_OK;
}

bool kr_cache_is_reused(const kr_cache *cache, const kr_resource_type *type, uint64_t version) {
    const cache_entry *entry = find_entry(cache, type, version);
    return entry && entry->has_survived_trim;
}

/* If memory runs out here, the remaining resources cannot be found, and are only made again. */
static void rebuild_index(kr_cache *cache) {
    kr_error ignored;
    kr_arena_release(&cache->arena, cache->index.slots);
    cache->index = (kr_names){0};
    for (size_t i = 0; i < cache->entries.count; i++)
        kr_names_add(&cache->index, &cache->arena, cache->entries.items[i]->key, i, &ignored);
}

void kr_cache_trim(kr_cache *cache) {
    cache_entry **entries = cache->entries.items;
    /* Newest first, so that freeing a material frees its textures in the same pass. */
    for (size_t i = cache->entries.count; i-- > 0;) {
        entries[i]->has_survived_trim = true;
        if (atomic_load(&entries[i]->memory->references) == 1) {
            kr_shared_arena_release(entries[i]->memory);
            entries[i] = NULL;
        }
    }
    size_t survivors = 0;
    for (size_t i = 0; i < cache->entries.count; i++)
        if (entries[i])
            entries[survivors++] = entries[i];
    cache->entries.count = survivors;
    rebuild_index(cache);
}
