/* Building JSON without a check at every step: a failed allocation is remembered instead. */
#pragma once

#include <cJSON.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct kr_builder {
    cJSON *root;
    bool failed;
} kr_builder;

static inline kr_builder kr_builder_start(void) {
    return (kr_builder){.root = cJSON_CreateObject()};
}

/* Adds `item` under `key`, or to a list if `key` is NULL. Returns it, or NULL on failure. */
static inline cJSON *kr_put(kr_builder *builder, cJSON *parent, const char *key, cJSON *item) {
    if (key ? cJSON_AddItemToObject(parent, key, item) : cJSON_AddItemToArray(parent, item))
        return item;
    cJSON_Delete(item);
    builder->failed = true;
    return NULL;
}

static inline void kr_put_number(kr_builder *builder, cJSON *parent, const char *key, double x) {
    kr_put(builder, parent, key, cJSON_CreateNumber(x));
}

/* To six digits, so that 0.1F is 0.1 and not 0.100000001490116. */
static inline double kr_decimal(float x) {
    char digits[32];
    snprintf(digits, sizeof digits, "%.6g", (double)x + 0);
    return strtod(digits, NULL);
}

static inline void kr_put_float(kr_builder *builder, cJSON *parent, const char *key, float x) {
    kr_put_number(builder, parent, key, kr_decimal(x));
}

static inline void kr_put_floats(kr_builder *builder, cJSON *parent, const char *key,
                                 const float *values, int count) {
    cJSON *list = kr_put(builder, parent, key, cJSON_CreateArray());
    for (int i = 0; i < count; i++)
        kr_put_float(builder, list, NULL, values[i]);
}

static inline void kr_put_string(kr_builder *builder, cJSON *parent, const char *key,
                                 const char *text) {
    kr_put(builder, parent, key, cJSON_CreateString(text));
}

/* The whole tree, or NULL if any of it is missing. */
static inline cJSON *kr_builder_finish(kr_builder *builder) {
    if (!builder->failed)
        return builder->root;
    cJSON_Delete(builder->root);
    return NULL;
}
