/* A cache of resources that are costly to make: textures, materials with their tables, the sampling
 * tables of environment maps, shapes and BVHs.
 *
 * A resource is found by its type and its version. The version is a hash of all that the resource
 * is made from, so an edit gives a new version and nothing is ever invalidated. Equal versions
 * share one resource, whether they are asked for by one scene or by successive frames. A resource
 * keeps its value once it is made, and lives as long as some arena that asked for it. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

/* It is not thread-safe. */
typedef struct kr_cache kr_cache;

/* One kind of resource. Define it as a static constant, since its address identifies it. */
typedef struct kr_resource_type {
    size_t size; /* of the resource's struct */
    /* Fills the zeroed struct `resource`. All that it points to must belong to `arena`. This may
     * ask the cache for other resources, with `arena` as their owner. */
    kr_status (*make)(void *context, kr_arena *arena, void *resource, kr_error *error);
    /* For a resource that puts off some of its work until it is used: reports whether that work has
     * failed. It is NULL for any other. */
    kr_status (*check)(const void *resource, kr_error *error);
} kr_resource_type;

/* A request for one resource. */
typedef struct kr_resource_request {
    const kr_resource_type *type;
    uint64_t version;
    void *context; /* is handed to the type's `make` */
} kr_resource_request;

/* Makes an empty cache, which is freed with `arena`. */
kr_status kr_cache_create(kr_arena *arena, kr_cache **cache, kr_error *error);

/* Finds a resource, or else makes it, and stores its address in the pointer that `resource` points
 * to. The resource stays valid until the arena `owner` is freed. */
kr_status kr_cache_get(kr_cache *cache, kr_resource_request request, kr_arena *owner,
                       void *resource, kr_error *error);

/* Fails if the deferred work of any resource has failed. No thread may be using the resources. */
kr_status kr_cache_check(const kr_cache *cache, kr_error *error);

/* Whether the cache holds this resource from before its last trim. */
bool kr_cache_is_reused(const kr_cache *cache, const kr_resource_type *type, uint64_t version);

/* Frees the resources that have no owner. Call it once a new scene has asked for all that it needs,
 * and the old one has been freed. */
void kr_cache_trim(kr_cache *cache);
