/* Memory with one owner: all that an arena hands out is freed with it, so a function that fails
 * halfway has nothing to undo. An arena is not thread-safe. */
#pragma once

#include "base/error.h"

#define KR_COUNT(array) (sizeof(array) / sizeof((array)[0]))

typedef struct kr_arena {
    struct kr_block *newest;
    struct kr_adopted *adopted; /* the newest of the objects that it is to release */
} kr_arena;

/* Zeroed and aligned to 16 bytes, with 16 spare bytes at the end, because Embree reads that far.
 * NULL if memory runs out. */
void *kr_arena_alloc(kr_arena *arena, size_t count, size_t size);
char *kr_arena_format(kr_arena *arena, const char *format, ...) KR_PRINTF(2);

/* Makes the arena own an object from elsewhere: freeing the arena calls `release(object)`. If this
 * fails, the object is released at once. */
kr_status kr_arena_adopt(kr_arena *arena, void *object, void (*release)(void *object),
                         kr_error *error);

/* Frees one allocation early. `memory` may be NULL. */
void kr_arena_release(kr_arena *arena, void *memory);
void kr_arena_free(kr_arena *arena);

/* Points `pointer` at `count` new items and yields a status. */
#define KR_ALLOC(arena, pointer, count, error)                                                     \
    (((pointer) = kr_arena_alloc(arena, count, sizeof(__typeof__(*(pointer)))))                    \
         ? KR_OK                                                                                   \
         : kr_fail_memory(error))

/* A growing array. Zero is empty. */
#define KR_ARRAY(type)                                                                             \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Appends `item` to a KR_ARRAY and yields a status. */
#define KR_PUSH(arena, array, item, error)                                                         \
    ((array).items = kr_arena_grow(arena, (array).items, (array).count, &(array).capacity,         \
                                   sizeof(__typeof__(*(array).items))),                            \
     (array).count < (array).capacity                                                              \
         ? ((array).items[(array).count++] = (item), (kr_status)KR_OK)                             \
         : kr_fail_memory(error))

/* Makes room for one more item, or leaves `*capacity` as it is. Returns the items' address. */
void *kr_arena_grow(kr_arena *arena, void *items, size_t count, size_t *capacity, size_t size);
