#include "cli/events.h"

#include <stdio.h>

enum { EVENT_FORMAT_VERSION = 1 };

static bool is_on;

void start_events(void) {
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ); /* a reader gets whole lines */
    is_on = true;
}

bool has_events(void) {
    return is_on;
}

static void print_string(const char *text) {
    fputc('"', stderr);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        fprintf(stderr, *c < ' ' ? "\\u%04x" : *c == '"' || *c == '\\' ? "\\%c" : "%c", *c);
    fputc('"', stderr);
}

bool print_event(const char *name, const char *key, const char *text, const figure *figures) {
    if (!is_on)
        return false;
    fprintf(stderr, "{\"version\": %d, \"event\": \"%s\"", EVENT_FORMAT_VERSION, name);
    if (key) {
        fprintf(stderr, ", \"%s\": ", key);
        print_string(text);
    }
    for (const figure *f = figures; f && f->key; f++)
        if (f->value < 0)
            fprintf(stderr, ", \"%s\": null", f->key);
        else
            fprintf(stderr, ", \"%s\": %.10g", f->key, f->value);
    fputs("}\n", stderr);
    return true;
}
