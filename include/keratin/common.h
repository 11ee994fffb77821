/* What every keratin call shares: statuses, errors and options. */
#ifndef KERATIN_COMMON_H
#define KERATIN_COMMON_H

#include <stdbool.h>
#include <stddef.h>

/* Marks a function that the shared library exports. */
#define KR_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* The result of a call that can fail. */
typedef enum kr_status {
    KR_OK = 0,
    KR_ERROR_INPUT = 2,   /* a bad argument, scene or asset */
    KR_ERROR_RUNTIME = 3, /* memory, threads or disk ran out */
    KR_CANCELLED = 4      /* the progress callback returned false */
} kr_status;

/* Filled by a call that fails. Parts that do not apply are empty or zero. */
typedef struct kr_error {
    char file[1024];
    int line;        /* from 1 */
    int column;      /* from 1, in characters */
    char place[256]; /* a dotted scene path, or a part of a binary file */
    char cause[1536];
} kr_error;

/* Writes "file:line:column: place: cause", cut to `size` bytes, and returns `text`. */
KR_API const char *kr_error_format(const kr_error *error, char *text, size_t size);

/* kr_text_to_utf8 makes a text at most this many times as long. */
#define KR_UTF8_GROWTH 3

/* Copies a name or a message as valid UTF-8, cut between characters to fit `size` bytes, and
 * returns the copy. A byte that is not UTF-8 is read as Latin-1, or else becomes U+FFFD, as do
 * U+FFFE and U+FFFF. Control characters stay. */
KR_API const char *kr_text_to_utf8(const char *text, char *utf8, size_t size);

/* The phases in which a scene is prepared for rendering, in their order. */
typedef enum kr_phase {
    KR_PHASE_LOAD = 0,  /* reading assets, growing hair and preparing materials */
    KR_PHASE_BVH = 1,   /* building the acceleration structure */
    KR_PHASE_PILOT = 2, /* a short render that trains Russian roulette and splitting in hair */
    KR_PHASE_FIT = 3    /* the search of kr_scene_fit */
} kr_phase;

/* Start from `{.size = sizeof(kr_options)}`: zero is every field's default. Callbacks run on the
 * calling thread. */
typedef struct kr_options {
    size_t size;
    int threads; /* 0: every core that the process may use */
    void *user;  /* handed to the callbacks */
    /* Called with each warning. If it is NULL, warnings are discarded. */
    void (*warning)(void *user, const char *message);
    /* Called about ten times a second with the fraction of the render that is done, from 0 to 1.
     * Return false to cancel. Without `phase_progress`, it is also called, with 0, while a scene is
     * being prepared. */
    bool (*progress)(void *user, double done);
    /* Called with each file that a scene needs, as that file is loaded. Any status but KR_OK makes
     * the load fail. */
    kr_status (*asset)(void *user, const char *path, kr_error *error);
    /* Called at the start and the end of each phase of preparing a scene, and about ten times a
     * second in between, with the fraction of that phase that is done. Return false to cancel. */
    bool (*phase_progress)(void *user, kr_phase phase, double done);
} kr_options;

#ifdef __cplusplus
}
#endif

#endif
