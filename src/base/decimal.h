/* Numbers as text with a decimal point, whatever locale the calling program has chosen. */
#pragma once

#include "base/error.h"

#include <locale.h>

/* Puts this thread in the C locale, and returns what `kr_decimal_end` needs to put it back. */
locale_t kr_decimal_begin(void);
void kr_decimal_end(locale_t callers);

/* `strtod` and `snprintf`, between those two. */
double kr_decimal_read(const char *text, char **end);
int kr_decimal_print(char *text, size_t size, const char *format, ...) KR_PRINTF(3);
int kr_decimal_print_list(char *text, size_t size, const char *format, va_list arguments);
