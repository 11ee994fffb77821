/* Standard error for programs: after `--progress json`, each line is one JSON object. */
#pragma once

#include <stdbool.h>

/* A list of them ends with a row of zeros. One that is negative is printed as null. */
typedef struct figure {
    const char *key;
    double value;
} figure;

void start_events(void);
bool has_events(void);

/* Returns false, and prints nothing, unless events are on. `key` and `figures` may be NULL. */
bool print_event(const char *name, const char *key, const char *text, const figure *figures);
