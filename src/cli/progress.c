/* Drawing the progress bar, and choosing when a log or a program gets a line. */
#include "cli/progress.h"

#include "cli/events.h"

#include <math.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

/* The bar's length, in characters. */
enum { BAR_WIDTH = 30 };

/* A log gets a line for each tenth that is done, but within these bounds on the seconds between
 * two. Events come at the shorter interval. */
enum { MIN_LINE_SECONDS = 1, MAX_LINE_SECONDS = 60 };

/* The values of `step`. A phase is STEP_FIRST_PHASE plus its kr_phase. */
enum { STEP_NONE, STEP_RENDER, STEP_FIRST_PHASE };

/* Each phase's name in events, and for people. */
static const struct {
    const char *key, *title;
} PHASES[] = {[KR_PHASE_LOAD] = {"load", "Loading"},
              [KR_PHASE_BVH] = {"bvh", "Building the BVH"},
              [KR_PHASE_PILOT] = {"pilot", "Pilot pass"},
              [KR_PHASE_FIT] = {"fit", "Fitting"}};

/* Whether the terminal's last line holds a bar. */
static bool has_bar;

double seconds_now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

const char *format_duration(double seconds, char text[DURATION_SIZE]) {
    int whole = (int)(seconds < 1e9 ? seconds + 0.5 : 1e9);
    if (whole < 60)
        snprintf(text, DURATION_SIZE, seconds < 10 ? "%.1f s" : "%.0f s", seconds);
    else if (whole < 3600)
        snprintf(text, DURATION_SIZE, "%d min %02d s", whole / 60, whole % 60);
    else
        snprintf(text, DURATION_SIZE, "%d h %02d min", whole / 3600, whole / 60 % 60);
    return text;
}

void erase_progress_bar(void) {
    if (has_bar)
        fputs("\r\033[K", stderr);
    has_bar = false;
}

void progress_end(progress *p) {
    erase_progress_bar();
    p->step = STEP_NONE;
}

/* Starts the clock if `step` is not the one in hand, and returns whether it did. */
static bool enter_step(progress *p, int step, double done) {
    if (p->step == step)
        return false;
    double now = seconds_now();
    *p = (progress){p->style, step, now, now, done, .tenths_shown = -1};
    return true;
}

/* Whether a program is due an event: at a step's start and end, and at intervals between. */
static bool is_event_due(progress *p, bool is_first, double done) {
    double now = seconds_now();
    if (!is_first && done < 1 && now < p->last_shown + MIN_LINE_SECONDS)
        return false;
    p->last_shown = now;
    return true;
}

/* Draws the bar with `note` after it, or prints the note on a line of the log if one is due. */
static void show_text(progress *p, double done, const char *note) {
    if (p->style == PROGRESS_HIDDEN)
        return;
    if (isatty(STDERR_FILENO)) {
        int filled = (int)(done * BAR_WIDTH);
        fprintf(stderr, "\r[%.*s%*s] %3d%%  %s\033[K", filled, "##############################",
                BAR_WIDTH - filled, "", (int)(100 * done), note);
        has_bar = true;
        return;
    }
    double now = seconds_now(), silence = now - p->last_shown;
    bool has_new_tenth = done < 1 && (int)(10 * done) > p->tenths_shown;
    if (p->style == PROGRESS_BAR_OR_LINES &&
        (silence >= MAX_LINE_SECONDS || (silence >= MIN_LINE_SECONDS && has_new_tenth))) {
        fprintf(stderr, "%3d%%, %s\n", (int)(100 * done), note);
        p->tenths_shown = (int)(10 * done);
        p->last_shown = now;
    }
}

void progress_show_phase(progress *p, kr_phase phase, double done) {
    if ((size_t)phase >= sizeof PHASES / sizeof *PHASES) /* from a later library */
        return;
    const int step = STEP_FIRST_PHASE + (int)phase;
    bool is_first = enter_step(p, step, done);
    if (!has_events())
        show_text(p, done, PHASES[phase].title);
    else if (is_event_due(p, is_first, done))
        print_event("phase",
                    FIELDS({"phase", .text = PHASES[phase].key}, {"done", .number = done}));
    if (done >= 1)
        progress_end(p);
}

void progress_show_render(progress *p, double done) {
    bool is_first = enter_step(p, STEP_RENDER, done);
    double left = done > p->first_done
                      ? (seconds_now() - p->start) * (1 - done) / (done - p->first_done)
                      : NAN;
    if (!has_events()) {
        char duration[DURATION_SIZE], note[DURATION_SIZE + sizeof " left"];
        snprintf(note, sizeof note, "%s left", isnan(left) ? "?" : format_duration(left, duration));
        show_text(p, done, note);
    } else if (is_event_due(p, is_first, done)) {
        print_event("progress", FIELDS({"done", .number = done}, {"seconds_left", .number = left}));
    }
    if (done >= 1)
        erase_progress_bar();
}
