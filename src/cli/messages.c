/* Results go to standard output; warnings and errors to standard error. */
#include "cli/cli.h"
#include "cli/events.h"

#include <stdarg.h>
#include <stdio.h>

static void print_warning(void *user, const char *message) {
    (void)user;
    if (!print_event("warning", "message", message, NULL))
        fprintf(stderr, "keratin: warning: %s\n", message);
}

kr_options printing_options(void) {
    return (kr_options){.size = sizeof(kr_options), .warning = print_warning};
}

kr_status usage_error(kr_error *error, const char *format, ...) {
    *error = (kr_error){0};
    va_list values;
    va_start(values, format);
    vsnprintf(error->cause, sizeof error->cause, format, values);
    va_end(values);
    return KR_ERROR_INPUT;
}

kr_status memory_error(kr_error *error) {
    *error = (kr_error){.cause = "out of memory"};
    return KR_ERROR_RUNTIME;
}

int finish(kr_status status, const kr_error *error) {
    if (status == KR_OK)
        return 0;
    char message[sizeof *error + 64];
    int code = status == KR_ERROR_INPUT ? EXIT_USAGE : EXIT_RUNTIME;
    kr_error_format(error, message, sizeof message);
    if (!print_event("error", "message", message, (const figure[]){{"status", code}, {0}}))
        fprintf(stderr, "keratin: error: %s\n", message);
    return code;
}

int finish_with_text(kr_status status, char *text, const kr_error *error) {
    if (status == KR_OK)
        fputs(text, stdout);
    kr_text_free(text);
    return finish(status, error);
}
