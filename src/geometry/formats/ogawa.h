/* Alembic's storage, read only. An archive is a tree of objects; an object has a tree of named
 * properties; a property has an array of numbers for each moment.
 *
 * The first fault is kept in `status`, and everything read after it is empty. So a caller can read
 * on, and check once. Nothing is copied: results point into the file. */
#pragma once

#include "geometry/formats/abc_array.h"

typedef uint64_t kr_abc_node; /* an object, or a compound of properties; 0 is an empty one */

/* Sample i is at times[i % count] + period * (i / count), in seconds. */
typedef struct kr_abc_clock {
    size_t samples, count;
    double period;
    kr_bytes times;
} kr_abc_clock;

/* A range of times, in seconds. */
typedef struct kr_abc_interval {
    double first, last;
} kr_abc_interval;

/* The interval that holds no time. */
#define KR_ABC_NEVER ((kr_abc_interval){HUGE_VAL, -HUGE_VAL})

/* The smallest interval that holds both. */
static inline kr_abc_interval kr_abc_interval_union(kr_abc_interval a, kr_abc_interval b) {
    return (kr_abc_interval){fmin(a.first, b.first), fmax(a.last, b.last)};
}

typedef struct kr_archive {
    const char *path, *place; /* for messages; `place` is the object being read */
    kr_bytes file;
    kr_error *error;
    kr_status status;
    size_t budget; /* bytes that may still be visited */
    kr_abc_node top;
    kr_bytes metadata, shared_metadata[255];
    KR_ARRAY(kr_abc_clock) clocks;
    double time;              /* samples nearest to it are read; NaN reads the first */
    kr_abc_interval animated; /* grows to hold the samples of each changing property that is read */
} kr_archive;

/* Set the path, the file and the error first. */
kr_status kr_abc_open(kr_archive *archive, kr_arena *arena);

/* Records a fault, unless there is one already. */
void kr_abc_blame(kr_archive *archive, const char *format, ...) KR_PRINTF(2);
#define kr_abc_fail(archive, ...) (kr_abc_blame(archive, __VA_ARGS__), KR_ERROR_INPUT)

/* Counts bytes of work against the archive's limit. False after any fault. */
bool kr_abc_spend(kr_archive *archive, size_t bytes);

double kr_abc_clock_time(const kr_abc_clock *clock, size_t sample);

/* The value of `key` in metadata of the form "key=value;key=value"; empty if it is absent. */
kr_bytes kr_abc_tag(kr_bytes metadata, const char *key);
double kr_abc_tag_number(kr_bytes metadata, const char *key); /* 0 if it is absent */

static inline bool kr_abc_starts_with(kr_bytes text, const char *start) {
    return text.data && text.size >= strlen(start) && memcmp(text.data, start, strlen(start)) == 0;
}

/* An object, and a place among its siblings. */
typedef struct kr_abc_object {
    kr_abc_node node, parent;
    kr_bytes name, metadata;
    kr_bytes rest; /* of the siblings' headers */
    size_t index;
} kr_abc_object;

/* for (kr_abc_object o = kr_abc_children(archive, parent); kr_abc_next(archive, &o);) */
kr_abc_object kr_abc_children(kr_archive *archive, kr_abc_node parent);
bool kr_abc_next(kr_archive *archive, kr_abc_object *object);

kr_abc_node kr_abc_properties(kr_archive *archive, kr_abc_node object);
kr_abc_node kr_abc_compound(kr_archive *archive, kr_abc_node compound, const char *name);

/* A property's sample, whose items must have at least `extent` numbers. Empty if it is absent.
 * With no name, the first property that is a colour. */
kr_abc_array kr_abc_read(kr_archive *archive, kr_abc_node compound, const char *name,
                         size_t extent);
kr_bytes kr_abc_read_text(kr_archive *archive, kr_abc_node compound, const char *name);

/* Whether a property of one array has any bytes at the archive's time. */
bool kr_abc_has_data(kr_archive *archive, kr_abc_node compound, const char *name);

/* When a property was sampled. */
typedef struct kr_abc_timing {
    size_t samples;            /* 0 if the property is absent */
    const kr_abc_clock *clock; /* NULL if all its samples are the same */
} kr_abc_timing;

/* The timing of a property of one array, or of one value. */
kr_abc_timing kr_abc_timing_of(kr_archive *archive, kr_abc_node compound, const char *name);
