#include "cli/progress.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { BAR_WIDTH = 30, LOG_SECONDS_AT_LEAST = 1, LOG_SECONDS_AT_MOST = 60 };

double seconds_now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

const char *format_duration(double seconds, char text[32]) {
    int whole = (int)(seconds < 1e9 ? seconds + 0.5 : 1e9);
    if (whole < 60)
        snprintf(text, 32, seconds < 10 ? "%.1f s" : "%.0f s", seconds);
    else if (whole < 3600)
        snprintf(text, 32, "%d min %02d s", whole / 60, whole % 60);
    else
        snprintf(text, 32, "%d h %02d min", whole / 3600, whole / 60 % 60);
    return text;
}

progress progress_start(void) {
    double start = seconds_now();
    return (progress){.on_terminal = isatty(STDERR_FILENO),
                      .start = start,
                      .last_shown = start,
                      .first_done = -1,
                      .tenths_shown = -1};
}

double progress_seconds_left(progress *p, double done) {
    if (p->first_done < 0)
        p->first_done = done;
    return done > p->first_done ? (seconds_now() - p->start) * (1 - done) / (done - p->first_done)
                                : -1;
}

void progress_show(progress *p, double done) {
    double time = seconds_now(), quiet = time - p->last_shown;
    char text[32];
    double seconds = progress_seconds_left(p, done);
    const char *left = seconds >= 0 ? format_duration(seconds, text) : "?";
    if (p->on_terminal) {
        int filled = (int)(done * BAR_WIDTH);
        fprintf(stderr, "\r[%.*s%*s] %3d%%  %s left\033[K", filled,
                "##############################", BAR_WIDTH - filled, "", (int)(100 * done), left);
        p->has_bar = true;
    } else if (quiet >= LOG_SECONDS_AT_MOST ||
               (quiet >= LOG_SECONDS_AT_LEAST && done < 1 && (int)(10 * done) > p->tenths_shown)) {
        fprintf(stderr, "%3d%%, %s left\n", (int)(100 * done), left);
        p->tenths_shown = (int)(10 * done);
        p->last_shown = time;
    }
}

double progress_end(progress *p) {
    if (p->has_bar)
        fputs("\r\033[K", stderr);
    p->has_bar = false;
    return seconds_now() - p->start;
}
