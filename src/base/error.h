/* Reporting failures and warnings. The library never prints or exits. */
#pragma once

#include <keratin/common.h>

#include <stdarg.h>

#define KR_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Returns from the calling function if `call` fails. */
#define KR_TRY(call)                                                                               \
    do {                                                                                           \
        kr_status status_of_call = (call);                                                         \
        if (status_of_call != KR_OK)                                                               \
            return status_of_call;                                                                 \
    } while (0)

/* Each fills the error and yields the status to return. They are macros so that the compiler and
 * the analyser can see that status. `file` may be NULL. */
#define kr_fail(error, file, ...) (kr_error_set(error, file, 0, __VA_ARGS__), KR_ERROR_INPUT)
#define kr_fail_line(error, file, line, ...)                                                       \
    (kr_error_set(error, file, line, __VA_ARGS__), KR_ERROR_INPUT)
#define kr_fail_runtime(error, file, ...)                                                          \
    (kr_error_set(error, file, 0, __VA_ARGS__), (kr_status)KR_ERROR_RUNTIME)
#define kr_fail_memory(error) kr_fail_runtime(error, NULL, "out of memory")
#define kr_fail_cancelled(error) (kr_error_set(error, NULL, 0, "cancelled"), KR_CANCELLED)

void kr_error_set(kr_error *error, const char *file, int line, const char *format, ...)
    KR_PRINTF(4);
void kr_error_set_list(kr_error *error, const char *file, int line, const char *format,
                       va_list arguments) __attribute__((format(printf, 4, 0)));

void kr_warn(const kr_options *options, const char *format, ...) KR_PRINTF(2);

/* Passes on, as a warning, an error that the caller can do without. */
void kr_warn_error(const kr_options *options, const kr_error *error);
