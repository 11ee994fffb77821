/* Progress on standard error: a bar on a terminal, and plain lines in a log. */
#pragma once

#include <stdbool.h>

typedef struct progress {
    bool on_terminal, has_bar;
    double start, last_shown;
    double first_done; /* of a resumed render; negative until it is known */
    int tenths_shown;
} progress;

progress progress_start(void);
void progress_show(progress *p, double done);

/* Negative while it is not known. */
double progress_seconds_left(progress *p, double done);

/* Seconds from an arbitrary start. */
double seconds_now(void);

/* Ends the bar's line, and returns the seconds since the start. */
double progress_end(progress *p);

/* "42 s", "3 min 07 s" or "2 h 05 min". */
const char *format_duration(double seconds, char text[32]);
