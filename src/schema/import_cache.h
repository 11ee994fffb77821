/* Where a document keeps the result of its last import, which may have taken seconds. Copies of a
 * document share it, and may be on different threads. import/json/import_key.c fills it. */
#pragma once

#include "base/shared_arena.h"

#include <pthread.h>

typedef struct kr_import_cache {
    kr_shared_arena *owner;                 /* of this struct; each document holds one reference */
    pthread_mutex_t lock;                   /* guards the fields below */
    const struct kr_imported_scene *result; /* NULL before the first import */
    kr_shared_arena *memory;                /* of the result; the cache holds one reference */
} kr_import_cache;

/* Makes an empty cache. The caller must release its `owner`. */
kr_status kr_import_cache_create(kr_import_cache **cache, kr_error *error);
