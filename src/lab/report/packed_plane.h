/* A plane of floats, compressed for the report's page, where planes.js unpacks it.
 *
 * Each value is rounded to `mantissa_bits`, and its remaining bits, read as an integer, are its
 * code. A code grows like a logarithm, so precision is relative and the whole range is kept.
 *
 * The values follow in rows from the top, with channels interleaved, as LEB128 symbols. The symbol
 * 0 is the value zero. Any other is 1 plus the zigzag form of a residual: the code's step from the
 * last one of its channel that was not zero, less the step of the channel before it in this pixel,
 * modulo 2^32. The symbols are then a zlib stream (RFC 1950). */
#pragma once

#include "lab/plane.h"

/* The mantissa of a float, at which nothing is lost; and that of a half float. */
enum { KR_FLOAT_MANTISSA_BITS = 23, KR_HALF_MANTISSA_BITS = 10 };

/* Zero stands for no plane. */
typedef struct kr_packed_plane {
    int width, height;
    int channels; /* 1 if every pixel is a grey, or else 3 */
    int mantissa_bits;
    const unsigned char *bytes;
    size_t size;
} kr_packed_plane;

/* Packs the first three lanes. A plane of whole numbers, such as identifiers, is never rounded. */
kr_status kr_plane_pack(const kr_plane *plane, int mantissa_bits, kr_arena *arena,
                        kr_packed_plane *packed, kr_error *error);

/* Whether the two unpack to the same. */
bool kr_packed_planes_equal(const kr_packed_plane *a, const kr_packed_plane *b);
