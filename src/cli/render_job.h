/* One run of `keratin render`, from its checked options to its files. */
#pragma once

#include "cli/plan.h"
#include "cli/progress.h"

enum { OPTION_STATS = OPTION_AFTER_PLAN, OPTION_CHECKPOINT, OPTION_PART, OPTION_ONLY };

typedef struct job {
    plan plan;
    int quiet;
    int first, end; /* the indices of the pictures to render */
    kr_options options;
    kr_renderer *renderer;
    kr_sheet *sheet;

    /* Of the picture in hand. */
    int index;
    double start, last_event;
    progress progress;
} job;

/* The picture's file for an option, or NULL. */
const char *job_path(const job *j, int option, char path[PATH_SIZE]);

/* Prints a failure, and returns the exit status. */
int job_report(const job *j, kr_status status, kr_error *error);

/* For `options`, whose `user` is the job. */
bool job_on_progress(void *user, double done);

/* Returns the exit status. */
int job_make_pictures(job *j);
