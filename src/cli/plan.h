/* What `render` and `farm` are asked for: their shared options, and the pictures that those make.
 */
#pragma once

#include "cli/cli.h"

enum {
    OPTION_NOISE_TARGET = OPTION_OTHER,
    OPTION_DENOISE,
    OPTION_FRAMES,
    OPTION_TURNTABLE,
    OPTION_SWEEP,
    OPTION_FORCE,
    OPTION_CHECKPOINT_INTERVAL,
    OPTION_REFRESH_INTERVAL,
    OPTION_TIME_LIMIT,
    OPTION_MEMORY_LIMIT,
    OPTION_PROGRESS,
    OPTION_OUTPUT, /* a farm's tasks get all those before this as they are */
    OPTION_CONTACT_SHEET,
    OPTION_AFTER_PLAN
};

extern const struct poptOption plan_options[];

enum { MAX_PICTURES = 100000, MAX_SWEEPS = 4, LABEL_SIZE = 1024 };

typedef struct sweep {
    char *path;
    char **values;
    int count;
} sweep;

/* Pictures have an index, from 0, and a number for their files: the frame, or else the index + 1.
 */
typedef struct sequence {
    int kind; /* the option that asked for it, or 0 for one picture with no number */
    int count;
    int *frames;
    sweep sweeps[MAX_SWEEPS];
    int sweep_count;
} sequence;

/* Start from zero, and free it even after a failure. */
kr_status sequence_read(const arguments *args, sequence *s, kr_error *error);
void sequence_free(sequence *s);

int sequence_number(const sequence *s, int index);
const char *sequence_label(const sequence *s, int index, char label[LABEL_SIZE]);

/* Changes a scene into one picture's. */
kr_status sequence_apply(const sequence *s, int index, kr_scene *scene, kr_error *error);

/* `pattern` with the picture's number for the last run of # in its file name, or for %04d. */
const char *sequence_path(const sequence *s, int index, const char *pattern, char path[PATH_SIZE]);

/* Refuses a pattern that would give two pictures one name. */
kr_status sequence_check_pattern(const sequence *s, const char *pattern, kr_error *error);

/* Likewise with any text in the number's place. False if there is no such place. */
bool fill_pattern(const char *pattern, const char *text, char path[PATH_SIZE]);

typedef struct plan {
    const arguments *args;
    kr_scene *scene; /* with the command line's changes, but no picture's */
    sequence sequence;
    const char **outputs; /* patterns; the list ends with NULL */
    const char *sheet;    /* NULL if there is to be none */
    kr_render_options render;
    bool never_refreshes;
    unsigned long long memory_limit; /* bytes; 0 if there is none */
    char default_output[PATH_SIZE], default_sheet[PATH_SIZE];
} plan;

/* Start from zero, and free it even after a failure. `render.part` may be set first. */
kr_status plan_read(const arguments *args, plan *p, kr_error *error);
void plan_free(plan *p);

/* Gives the guard the files that a picture needs. */
kr_status plan_add_inputs(const plan *p, int index, kr_error *error);

/* Gives the guard a file that a picture writes. One that is up to date may be read-only, since the
 * picture will be skipped. */
kr_status plan_add_output(const plan *p, int index, const char *path, kr_error *error);

/* Finds a mistake in one picture's keys, and gives the guard its inputs and its images. */
kr_status plan_check(const plan *p, int index, kr_error *error);

/* Free `*scene` even after a failure. */
kr_status plan_scene(const plan *p, int index, kr_scene **scene, kr_error *error);

/* Whether a picture of a sequence is to be skipped, since all its outputs are up to date. */
bool plan_is_done(const plan *p, int index, const kr_scene *scene,
                  const kr_render_options *options);

bool has_option(const arguments *args, int id);

/* Reads a whole number of up to nine digits, and moves past it. */
bool take_number(const char **text, int *number);

/* An option that is a whole number from `least` to `most`. Leaves `*number` alone without it. */
kr_status read_number(const arguments *args, int id, const char *name, int least, int most,
                      int *number, kr_error *error);
