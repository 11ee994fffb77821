/* Four floats at once, in the compiler's vector extension: operators work lane by lane. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#define KR_PI 3.14159265358979323846F
#define KR_PI_DOUBLE 3.14159265358979323846
#define KR_BELOW_ONE 0x1.fffffep-1F

typedef float kr_float4 __attribute__((vector_size(16)));
typedef int32_t kr_int4 __attribute__((vector_size(16))); /* comparisons give 0 or -1 */
typedef uint32_t kr_uint4 __attribute__((vector_size(16)));

/* Unlike fminf and fmaxf these are one instruction. A NaN in `a` gives `b`. */
static inline float kr_min(float a, float b) {
    return a < b ? a : b;
}

static inline float kr_max(float a, float b) {
    return a > b ? a : b;
}

static inline float kr_clamp(float x, float low, float high) {
    return kr_min(kr_max(x, low), high);
}

static inline float kr_square(float x) {
    return x * x;
}

static inline float kr_lerp(float a, float b, float t) {
    return a + (b - a) * t;
}

/* Zero where rounding has made `x` negative. */
static inline float kr_sqrt(float x) {
    return sqrtf(kr_max(x, 0));
}

/* The cosine that goes with a sine, or the reverse. */
static inline float kr_complement(float x) {
    return kr_sqrt((1 - x) * (1 + x));
}

/* A place in a table: between `index` and the next entry. */
typedef struct kr_cell {
    int index;
    float across;
} kr_cell;

/* The table's `size` entries lie evenly from 0 to 1. */
static inline kr_cell kr_cell_at(float coordinate, int size) {
    float position = kr_clamp(coordinate, 0, 1) * (float)(size - 1);
    int index = (int)kr_min(position, (float)(size - 2));
    return (kr_cell){index, position - (float)index};
}

static inline float kr_cell_read(const float *table, kr_cell at) {
    return kr_lerp(table[at.index], table[at.index + 1], at.across);
}

static inline double kr_radians(double degrees) {
    return degrees * (KR_PI_DOUBLE / 180);
}

static inline kr_float4 kr_splat(float x) {
    return (kr_float4){x, x, x, x};
}

static inline kr_float4 kr_select4(kr_int4 mask, kr_float4 yes, kr_float4 no) {
    return (kr_float4)((mask & (kr_int4)yes) | (~mask & (kr_int4)no));
}

static inline kr_float4 kr_min4(kr_float4 a, kr_float4 b) {
    return kr_select4(a < b, a, b);
}

static inline kr_float4 kr_max4(kr_float4 a, kr_float4 b) {
    return kr_select4(a > b, a, b);
}

static inline kr_float4 kr_abs4(kr_float4 x) {
    return (kr_float4)((kr_int4)x & INT32_MAX);
}

static inline kr_float4 kr_lerp4(kr_float4 a, kr_float4 b, float t) {
    return a + (b - a) * t;
}

static inline kr_float4 kr_sqrt4(kr_float4 x) {
#ifdef __SSE__
    return __builtin_ia32_sqrtps(x);
#else
    return (kr_float4){sqrtf(x[0]), sqrtf(x[1]), sqrtf(x[2]), sqrtf(x[3])};
#endif
}

/* To the nearest whole number, for |x| < 2^22: the sum has no bits left for a fraction. */
static inline kr_float4 kr_round4(kr_float4 x) {
    return (x + 0x1.8p23F) - 0x1.8p23F;
}

/* For 0 <= x < 2^31. */
static inline kr_float4 kr_fraction4(kr_float4 x) {
    return x - __builtin_convertvector(__builtin_convertvector(x, kr_int4), kr_float4);
}

static inline float kr_sum4(kr_float4 x) {
    return (x[0] + x[1]) + (x[2] + x[3]);
}
