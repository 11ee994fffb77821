/* Converting colours to linear Rec.709, in two steps: a transfer function, and then a matrix.
 *
 * OpenColorIO supplies the transfer functions. Little CMS reads ICC profiles and finds the matrix
 * for a set of primaries, since OpenColorIO 2.1 reads no profile with a parametric curve, such as
 * Display P3, and takes no chromaticities. White is adapted with the Bradford transform. */
#pragma once

#include "image/color_space.h"
#include "math/half.h"
#include "math/vector.h"

/* A matrix from linear values with other primaries to Rec.709. It stores what red, white and blue
 * become, rather than red, green and blue, so that a grey stays exactly grey. */
typedef struct kr_color_matrix {
    kr_rgb red, white, blue;
} kr_color_matrix;

/* Converts the first three lanes, and keeps the last. */
static inline kr_float4 kr_color_matrix_apply(const kr_color_matrix *matrix, kr_float4 color) {
    kr_float4 result = matrix->white * color[1] + matrix->red * (color[0] - color[1]) +
                       matrix->blue * (color[2] - color[1]);
    result[3] = color[3];
    return result;
}

/* A view of the colours among the interleaved channels of an image. */
typedef struct kr_color_span {
    float *pixels;
    size_t count;    /* of pixels */
    size_t stride;   /* floats from one pixel to the next */
    int channels[3]; /* where R, G and B are in a pixel; all the same for a grey */
} kr_color_span;

/* Converts colours to linear Rec.709, in place. `path` is used only in error messages. */
kr_status kr_color_convert(const char *path, const kr_color_encoding *encoding,
                           const kr_color_span *colors, kr_error *error);

/* Converts one colour to linear Rec.709, and keeps its last lane. `space` must not be
 * KR_COLOR_SPACE_AUTO. */
kr_status kr_color_to_rec709(kr_color_space space, kr_float4 *color, kr_error *error);

/* The number of values that an 8-bit sample can have. */
enum { KR_BYTE_CODES = 256 };

/* The number of values that a 16-bit sample can have. */
enum { KR_WORD_CODES = 65536 };

/* How a texture stores a sample that is not a float. */
typedef enum kr_code_format { KR_CODES_8, KR_CODES_16, KR_CODES_HALF } kr_code_format;

/* The conversion of a file's codes, which lets a texture keep them as they are. */
typedef struct kr_decoder {
    kr_code_format format;
    bool has_matrix; /* false if the primaries are those of Rec.709 */
    kr_color_matrix matrix;
    float linear[]; /* the linear value of each code */
} kr_decoder;

/* The number of codes that a format has. */
static inline size_t kr_code_count(kr_code_format format) {
    return format == KR_CODES_8 ? KR_BYTE_CODES : KR_WORD_CODES;
}

/* The number that a code stands for, before any transfer function. */
static inline float kr_code_value(kr_code_format format, unsigned code) {
    return format == KR_CODES_HALF ? kr_half_to_float((uint16_t)code)
                                   : (float)code / (float)(kr_code_count(format) - 1);
}

/* Makes a decoder if the encoding is one curve, shared by all channels, and a matrix. Only some ICC
 * profiles are not, and they give NULL. `path` is used only in error messages. */
kr_status kr_decoder_make(const char *path, const kr_color_encoding *encoding,
                          kr_code_format format, kr_arena *arena, kr_decoder **decoder,
                          kr_error *error);
