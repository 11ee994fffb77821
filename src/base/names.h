/* Looking things up by name, and guessing what a misspelt name meant. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

/* A hash map from names to indices. Zero is empty. It does not copy the names. */
typedef struct kr_names {
    struct kr_name_slot *slots;
    size_t count, capacity;
} kr_names;

#define KR_NOT_FOUND SIZE_MAX

size_t kr_names_find(const kr_names *names, const char *name);

/* `name` must not be in the map yet. */
kr_status kr_names_add(kr_names *names, kr_arena *arena, const char *name, size_t index,
                       kr_error *error);

/* Start from `{.typed = word}`, offer each valid name, then ask for the advice. */
typedef struct kr_suggestion {
    const char *typed;
    const char *nearest;
    size_t distance;
    char offered[400];
    char advice[440];
} kr_suggestion;

void kr_suggestion_offer(kr_suggestion *suggestion, const char *name);

/* The end of a message: `; did you mean "x"?`, or else a list of the valid names. */
const char *kr_suggestion_advice(kr_suggestion *suggestion);
