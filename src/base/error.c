#include "base/error.h"

#include "base/decimal.h"
#include "base/utf8.h"

#include <stdio.h>

enum { MESSAGE_SIZE = sizeof(kr_error) + 64 };

void kr_error_set_list(kr_error *error, const char *file, int line, const char *format,
                       va_list arguments) {
    *error = (kr_error){.line = line};
    snprintf(error->file, sizeof error->file, "%s", file ? file : "");
    kr_decimal_print_list(error->cause, sizeof error->cause, format, arguments);
}

void kr_error_set(kr_error *error, const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    kr_error_set_list(error, file, line, format, arguments);
    va_end(arguments);
}

/* Messages quote users' text, which must not steer a terminal or forge a line of a log. */
const char *kr_error_format(const kr_error *error, char *text, size_t size) {
    if (!text || size == 0)
        return "";
    if (!error) {
        text[0] = '\0';
        return text;
    }
    char position[32] = "";
    if (error->column > 0)
        snprintf(position, sizeof position, ":%d:%d", error->line, error->column);
    else if (error->line > 0)
        snprintf(position, sizeof position, ":%d", error->line);
    snprintf(text, size, "%s%s%s%s%s%s", error->file, position, error->file[0] ? ": " : "",
             error->place, error->place[0] ? ": " : "", error->cause);
    kr_replace_control_characters(text);
    return text;
}

void kr_warn_error(const kr_options *options, const kr_error *error) {
    char message[MESSAGE_SIZE];
    if (options && options->warning)
        options->warning(options->user, kr_error_format(error, message, sizeof message));
}

void kr_warn(const kr_options *options, const char *format, ...) {
    kr_error warning;
    va_list arguments;
    va_start(arguments, format);
    kr_error_set_list(&warning, NULL, 0, format, arguments);
    va_end(arguments);
    kr_warn_error(options, &warning);
}
