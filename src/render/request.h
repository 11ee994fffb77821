/* The attributes that say what was asked for, which are known before any asset is loaded. */
#pragma once

#include "render/metadata.h"

/* All are text. One that is empty is not written. */
typedef struct kr_request_items {
    kr_attribute items[11];
} kr_request_items;

kr_status kr_request_describe(const kr_description *description, const char *scene_identity,
                              kr_part part, kr_arena *arena, kr_request_items *request,
                              kr_error *error);
