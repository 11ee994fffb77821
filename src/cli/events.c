#include "cli/events.h"

#include "cli/json.h"

#include <math.h>
#include <string.h>

enum { EVENT_FORMAT_VERSION = 1 };

static bool is_on;

void start_events_if_asked(int argc, const char **argv) {
    static const char JOINED[] = "--progress=";
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        if (strncmp(argv[i], JOINED, strlen(JOINED)) == 0)
            is_on = strcmp(argv[i] + strlen(JOINED), "json") == 0;
        else if (strcmp(argv[i], "--progress") == 0 && i + 1 < argc)
            is_on = strcmp(argv[i + 1], "json") == 0;
    if (is_on)
        setvbuf(stderr, NULL, _IOLBF, BUFSIZ); /* a reader gets whole lines */
}

bool has_events(void) {
    return is_on;
}

bool print_event(const char *name, const char *key, const char *text, const figure *figures) {
    if (!is_on)
        return false;
    fprintf(stderr, "{\"version\": %d, \"event\": \"%s\"", EVENT_FORMAT_VERSION, name);
    if (key) {
        fprintf(stderr, ", \"%s\": ", key);
        print_json_string(stderr, text);
    }
    char number[JSON_NUMBER_SIZE];
    for (const figure *f = figures; f && f->key; f++)
        fprintf(stderr, ", \"%s\": %s", f->key,
                json_number("%.10g", f->value < 0 ? NAN : f->value, number));
    fputs("}\n", stderr);
    return true;
}
