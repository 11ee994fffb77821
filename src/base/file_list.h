/* The files that something was made from, each once, in the order first met. */
#pragma once

#include "base/names.h"

/* Start from `{.arena = arena}`. */
typedef struct kr_file_list {
    kr_arena *arena;
    kr_names seen;
    KR_ARRAY(const char *) paths;
} kr_file_list;

/* Copies the path. Does nothing if `list` is NULL. */
kr_status kr_file_list_add(kr_file_list *list, const char *path, kr_error *error);
