/* What compare, assess and test share. */
#pragma once

#include "cli/cli.h"
#include "cli/progress.h"

enum { OPTION_REPORT = OPTION_OTHER, OPTION_OWN, OPTION_CRITERIA = 100 };

extern const struct poptOption criteria_options[];

#define CRITERIA_OPTIONS                                                                           \
    { NULL, 0, POPT_ARG_INCLUDE_TABLE, (void *)criteria_options, 0, "Comparing:", NULL }
#define SCENE_OPTIONS                                                                              \
    { NULL, 0, POPT_ARG_INCLUDE_TABLE, (void *)scene_options, 0, "Changing the scene:", NULL }

typedef struct judge {
    const arguments *args;
    int quiet;
    kr_options options;
    progress progress;
    kr_criteria *criteria;
    const char *report; /* its folder, or NULL */
    kr_comparison **kept;
    size_t kept_count;
} judge;

/* Reads those options, makes the report's folder, and gives the guard the mask and the report's
 * page. `gate` is the default for --gate. The judge must be released even after a failure. */
kr_status judge_start(judge *j, const arguments *args, const char *gate, kr_error *error);

/* With a progress bar. */
kr_status judge_render(judge *j, kr_renderer *renderer, kr_image **image, kr_error *error);

/* Takes over a comparison, even after a failure, and keeps it as the last for the report. */
kr_status judge_keep(judge *j, kr_comparison *comparison, kr_error *error);

/* Compares two pictures, and keeps the comparison so. */
kr_status judge_compare(judge *j, const kr_image *reference, const kr_image *test,
                        const char *title, kr_error *error);

kr_status judge_print(const kr_comparison *comparison, bool as_json, kr_error *error);
kr_status judge_write_report(const judge *j, kr_error *error);

/* Frees it all, and returns the exit status. */
int judge_finish(judge *j, kr_status status, const kr_error *error);
