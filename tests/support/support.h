/* What all tests share. Each test is a process of its own, in an empty temporary folder.
 *
 * JSON in tests is written with single quotes, which these helpers turn into double ones. */
#pragma once

#include "base/arena.h"
#include "math/random.h"
#include "math/vector.h"

#include <keratin/keratin.h>

#include <cJSON.h>
#include <criterion/criterion.h>
#include <string.h>

#define SUITE(name) TestSuite(name, .init = enter_folder, .fini = leave_folder, .timeout = 600)

void enter_folder(void);
void leave_folder(void);

/* Freed when the test ends. */
extern kr_arena arena;
extern kr_error error;

const char *message(void); /* `error`, formatted */

#define assert_ok(call) cr_assert_eq(call, KR_OK, "%s", message())

/* The call must refuse its input with a message that holds `part`. */
#define expect_refusal(call, part)                                                                 \
    do {                                                                                           \
        error = (kr_error){0};                                                                     \
        cr_expect_eq(call, KR_ERROR_INPUT, "not refused with: %s", part);                          \
        expect_contains(message(), part);                                                          \
    } while (0)

#define expect_contains(whole, part)                                                               \
    cr_expect(strstr(whole, part), "\"%s\" is not in \"%s\"", part, whole)

#define expect_near(actual, expected, tolerance, ...)                                              \
    check_near(__FILE__, __LINE__, actual, expected, tolerance, text(__VA_ARGS__))
void check_near(const char *file, int line, double actual, double expected, double tolerance,
                const char *what);

char *text(const char *format, ...) KR_PRINTF(1);
char *json(const char *format, ...) KR_PRINTF(1);
cJSON *parse_json(const char *source); /* freed when the test ends */
double number_in(const cJSON *object, const char *key);

void write_bytes(const char *path, const void *data, size_t size);
void write_text(const char *path, const char *contents);
char *read_text(const char *path, size_t *size); /* `size` may be NULL */

/* RGB rows from the top: floats to an EXR, and bytes to a PNG. */
void write_exr(const char *path, int width, int height, const float *rgb);
void write_png(const char *path, int width, int height, const unsigned char *rgb);

/* Strands of `points` points each, with one width; as the two formats' specifications lay out. */
void write_hair(const char *path, int strands, int points, const float *xyz, float width);
void write_tfx(const char *path, int strands, int points, const float *xyz, float width);

/* Skips the test if the public data is absent. */
const char *public_file(const char *name);

/* Options that gather the library's warnings here. */
extern char warnings[4096];
kr_options listening_options(void);

float uniform(kr_random *random, float low, float high);
kr_vec3 random_direction(kr_random *random);
