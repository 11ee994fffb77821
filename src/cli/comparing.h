/* What compare, assess, fit and test share: the options that say how to compare, and the exit
 * status. */
#pragma once

#include "cli/cli.h"
#include "cli/progress.h"

#include <keratin/events.h>

/* The `val` of --report. A command's own options start at OPTION_OWN, and the criteria at
 * OPTION_CRITERIA. */
enum { OPTION_REPORT = OPTION_OTHER, OPTION_OWN, OPTION_CRITERIA = 100 };

/* The options that are keys of kr_criteria_set, and those of them that choose and weight pixels. */
extern const struct poptOption criteria_options[], pixel_options[];
#define CRITERIA_OPTIONS OPTION_GROUP(criteria_options, "Comparing the images:")

/* The row of --cache, which is gathered under `id`. */
#define CACHE_OPTION(id)                                                                           \
    VALUE_OPTION(                                                                                  \
        "cache", id, "DIR",                                                                        \
        "Folder that caches the reference render between runs (default: ~/.cache/keratin)")

/* One run of such a command, which is the `user` of the library's callbacks. */
typedef struct comparing {
    const arguments *args;
    int quiet, as_json;
    kr_options options; /* print warnings, and show a progress bar on a terminal */
    progress progress;
    kr_criteria *criteria;
    const char *report; /* its folder, or NULL */
} comparing;

/* Reads the shared options. Call comparing_finish even after a failure. */
kr_status comparing_start(comparing *c, const arguments *args, kr_error *error);

/* A kr_event_callback that says which render is starting. `user` is a `comparing`. */
bool announce_render(void *user, const kr_event *event);

/* Says that the report was written, if `status`, which it returns, is KR_OK. */
kr_status announce_report(const comparing *c, kr_status status);

/* Frees the criteria, prints the error if there is one, and returns the exit status. */
int comparing_finish(comparing *c, kr_status status, bool passed, const kr_error *error);
