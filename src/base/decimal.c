#include "base/decimal.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static locale_t plain;

/* This allocates nothing in glibc or musl. Were it to fail, `uselocale` would change nothing. */
static void make_plain(void) {
    plain = newlocale(LC_ALL_MASK, "C", NULL);
}

locale_t kr_decimal_begin(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_plain);
    return uselocale(plain);
}

void kr_decimal_end(locale_t callers) {
    uselocale(callers);
}

double kr_decimal_read(const char *text, char **end) {
    locale_t callers = kr_decimal_begin();
    double number = strtod(text, end);
    kr_decimal_end(callers);
    return number;
}

int kr_decimal_print_list(char *text, size_t size, const char *format, va_list arguments) {
    locale_t callers = kr_decimal_begin();
    int length = vsnprintf(text, size, format, arguments);
    kr_decimal_end(callers);
    return length;
}

int kr_decimal_print(char *text, size_t size, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = kr_decimal_print_list(text, size, format, arguments);
    va_end(arguments);
    return length;
}
