/* Values for the JSON that the program prints itself, which must parse whatever they hold. */
#pragma once

#include <stdio.h>

/* Room for any double in the format %f. */
enum { JSON_NUMBER_SIZE = 320 };

/* The number in a printf `format`, or "null" if it is infinite or NaN, which JSON cannot hold. */
const char *json_number(const char *format, double number, char text[JSON_NUMBER_SIZE]);

/* Prints a path or a message, of any bytes, as a JSON string with its quotes. */
void print_json_string(FILE *stream, const char *text);
