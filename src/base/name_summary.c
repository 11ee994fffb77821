#include "base/name_summary.h"

#include <stdio.h>
#include <string.h>

/* In bytes. The text has room for one name past the full length, and for the count of the rest. */
enum { FULL_LENGTH = 300, MAX_NAME_LENGTH = 250 };

void kr_name_summary_add(kr_name_summary *summary, const char *name) {
    size_t length = strlen(summary->text);
    summary->count++;
    if (length >= FULL_LENGTH)
        return;
    snprintf(summary->text + length, sizeof summary->text - length, "%s\"%.*s\"",
             summary->listed ? ", " : "", MAX_NAME_LENGTH, name);
    summary->listed++;
}

const char *kr_name_summary_text(kr_name_summary *summary) {
    size_t length = strlen(summary->text);
    if (summary->count > summary->listed)
        snprintf(summary->text + length, sizeof summary->text - length, " and %zu more",
                 summary->count - summary->listed);
    return summary->text;
}
