#include "cli/json.h"

#include "cli/cli.h"

#include <math.h>

const char *json_number(const char *format, double number, char text[JSON_NUMBER_SIZE]) {
    snprintf(text, JSON_NUMBER_SIZE, format, number);
    return isfinite(number) ? text : "null";
}

void print_json_string(FILE *stream, const char *text) {
    char buffer[KR_UTF8_GROWTH * PATH_SIZE];
    const char *utf8 = kr_text_to_utf8(text, buffer, sizeof buffer);
    fputc('"', stream);
    for (const unsigned char *c = (const unsigned char *)utf8; *c; c++)
        fprintf(stream, *c < ' ' ? "\\u%04x" : *c == '"' || *c == '\\' ? "\\%c" : "%c", *c);
    fputc('"', stream);
}
