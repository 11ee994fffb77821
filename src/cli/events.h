/* Standard error for programs: after `--progress json`, each line is one JSON object. */
#pragma once

#include <stdbool.h>

/* A list of them ends with a row of zeros. One that is negative or not finite is printed as null.
 */
typedef struct figure {
    const char *key;
    double value;
} figure;

/* Turns events on if the command line has `--progress json`. It looks before the line is parsed, so
 * that a mistake in the line is an event too. */
void start_events_if_asked(int argc, const char **argv);

/* Whether events are on. */
bool has_events(void);

/* Returns false, and prints nothing, unless events are on. `key` and `figures` may be NULL. */
bool print_event(const char *name, const char *key, const char *text, const figure *figures);
