/* Reading the options that say how two images are compared. */
#include "cli/comparing.h"

#include <stdio.h>
#include <string.h>

/* The row at `index` of the table below. */
#define CRITERION(index, name, value, help)                                                        \
    VALUE_OPTION(name, OPTION_CRITERIA + (index), value, help)

/* The rows that `pixel_options` has too. */
#define MASK_ROW                                                                                   \
    CRITERION(0, "mask", "IMAGE",                                                                  \
              "Weight each pixel by a mask image: black ignores it, and white counts it fully")
#define MASK_LAYER_ROW                                                                             \
    CRITERION(1, "mask-layer", "NAME",                                                             \
              "Weight each pixel by a layer (AOV) of the reference, such as hair_coverage")
#define BLOCK_ROW                                                                                  \
    CRITERION(3, "block", "N",                                                                     \
              "Average blocks of N x N pixels before measuring, which reduces noise")
#define PIXELS_PER_DEGREE_ROW                                                                      \
    CRITERION(4, "pixels-per-degree", "X",                                                         \
              "Viewing distance for FLIP, in pixels per degree of visual angle (default: 67)")

const struct poptOption pixel_options[] = {MASK_ROW, MASK_LAYER_ROW, BLOCK_ROW,
                                           PIXELS_PER_DEGREE_ROW, POPT_TABLEEND};

const struct poptOption criteria_options[] = {
    MASK_ROW,
    MASK_LAYER_ROW,
    CRITERION(2, "layer", "NAME", "Compare only this layer (AOV) of the reference, such as hair_R"),
    BLOCK_ROW,
    PIXELS_PER_DEGREE_ROW,
    CRITERION(5, "exposure", "STOPS",
              "Exposure in stops for displaying an EXR; overrides the one stored in it"),
    CRITERION(
        6, "ev100", "EV",
        "Camera exposure value at ISO 100 for displaying an EXR; overrides the one stored in it"),
    CRITERION(
        7, "tone-map", "NAME",
        "Tone mapping for displaying an EXR; overrides the one stored in it: " TONE_MAP_CHOICES),
    CRITERION(8, "gate", "none|noise",
              "With noise, fail if the images differ by more than their Monte Carlo noise explains "
              "(default: noise for test, and otherwise none)"),
    CRITERION(9, "max-flip", "X", "Fail if FLIP, a perceptual error from 0 to 1, is above X"),
    CRITERION(10, "max-rmse", "X", "Fail if the root mean squared error (RMSE) is above X"),
    CRITERION(11, "max-relmse", "X", "Fail if the relative mean squared error is above X"),
    CRITERION(12, "min-ssim", "X", "Fail if the structural similarity (SSIM) is below X"),
    CRITERION(13, "max-mean-error", "X",
              "Fail if the mean of red, green or blue differs from the reference's by more than "
              "the fraction X"),
    CRITERION(14, "sensitivity", "X",
              "Smallest relative change in brightness that the noise gate must be able to detect, "
              "or the result is inconclusive (default: 0.05 for test)"),
    POPT_TABLEEND};

/* An option's key is its name with "_" for "-". */
static kr_status set_criterion(kr_criteria *criteria, const given_option *option, kr_error *error) {
    const char *name = criteria_options[option->id - OPTION_CRITERIA].longName;
    char key[NAME_SIZE];
    snprintf(key, sizeof key, "%s", name);
    for (char *dash = key; (dash = strchr(dash, '-'));)
        *dash = '_';
    kr_status status = kr_criteria_set(criteria, key, option->value, error);
    snprintf(error->place, sizeof error->place, "--%s", name);
    return status;
}

static bool on_progress(void *user, double done) {
    comparing *c = user;
    progress_show_render(&c->progress, done);
    if (done >= 1)
        progress_end(&c->progress);
    return true;
}

static bool on_phase_progress(void *user, kr_phase phase, double done) {
    comparing *c = user;
    progress_show_phase(&c->progress, phase, done);
    return true;
}

kr_status comparing_start(comparing *c, const arguments *args, kr_error *error) {
    c->args = args;
    c->report = option_value(args, OPTION_REPORT);
    c->progress.style = c->quiet ? PROGRESS_HIDDEN : PROGRESS_BAR_ONLY;
    c->options = printing_options();
    c->options.user = c;
    c->options.progress = on_progress;
    c->options.phase_progress = on_phase_progress;
    kr_status status = read_threads(args, &c->options, error);
    if (status == KR_OK)
        status = kr_criteria_create(&c->criteria, error);
    for (int i = 0; i < args->option_count && status == KR_OK; i++)
        if (args->options[i].id >= OPTION_CRITERIA)
            status = set_criterion(c->criteria, &args->options[i], error);
    return status;
}

bool announce_render(void *user, const kr_event *event) {
    comparing *c = user;
    progress_end(&c->progress);
    if (event->type == KR_EVENT_STARTED && !c->quiet)
        fprintf(stderr, "Rendering %s, %s %d samples\n", event->label,
                event->number == 0 ? "to" : "with", event->samples);
    return true;
}

kr_status announce_report(const comparing *c, kr_status status) {
    if (status == KR_OK && !c->quiet)
        fprintf(stderr, "Wrote %s/index.html\n", c->report);
    return status;
}

int comparing_finish(comparing *c, kr_status status, bool passed, const kr_error *error) {
    kr_criteria_free(c->criteria);
    return status != KR_OK ? finish(status, error) : passed ? 0 : EXIT_DIFFERENT;
}
