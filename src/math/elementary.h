/* Elementary functions on four lanes, good to a few units in the last place. Each reduces its
 * argument and sums a Taylor series, which keeps libm out of the inner loop. */
#pragma once

#include "math/simd.h"

#define KR_LN2 0.693147180559945309F

/* Horner's rule on the array `terms`, constant term first. */
#define KR_POLYNOMIAL4(x, terms) kr_polynomial4(x, terms, (int)(sizeof(terms) / sizeof((terms)[0])))

static inline kr_float4 kr_polynomial4(kr_float4 x, const float *terms, int count) {
    kr_float4 sum = kr_splat(terms[count - 1]);
#pragma GCC unroll 16
    for (int i = count - 2; i >= 0; i--)
        sum = sum * x + terms[i];
    return sum;
}

/* Zero below -87; `x` must be under 88. */
static inline kr_float4 kr_exp4(kr_float4 x) {
    static const float terms[] = {1, 1, 1 / 2.F, 1 / 6.F, 1 / 24.F, 1 / 120.F, 1 / 720.F};
    kr_int4 in_range = x > -87.0F;
    x = kr_select4(in_range, x, kr_splat(0));
    kr_float4 twos = kr_round4(x * (1 / KR_LN2));
    kr_float4 rest = (x - twos * 0.693359375F) + twos * 2.12194440e-4F; /* ln 2 in two parts */
    kr_float4 power = (kr_float4)((__builtin_convertvector(twos, kr_int4) + 127) << 23);
    return kr_select4(in_range, KR_POLYNOMIAL4(rest, terms) * power, kr_splat(0));
}

/* For x >= 0. Zero gives about -88, so the result is always finite. */
static inline kr_float4 kr_log4(kr_float4 x) {
    static const float atanh_terms[] = {2, 2 / 3.F, 2 / 5.F, 2 / 7.F, 2 / 9.F};
    kr_int4 twos = ((kr_int4)x - (kr_int4)kr_splat(0.70710678F)) >> 23;
    kr_float4 mantissa = (kr_float4)((kr_uint4)x - ((kr_uint4)twos << 23)); /* 0.71 to 1.41 */
    kr_float4 z = (mantissa - 1) / (mantissa + 1);
    return z * KR_POLYNOMIAL4(z * z, atanh_terms) +
           __builtin_convertvector(twos, kr_float4) * KR_LN2;
}

/* Into [-pi, pi]. */
static inline kr_float4 kr_wrap_angle4(kr_float4 x) {
    return x - kr_round4(x * (0.5F / KR_PI)) * (2 * KR_PI);
}

/* For angles of a few turns. */
static inline kr_float4 kr_sin4(kr_float4 x) {
    static const float terms[] = {1,           -1 / 6.F,     1 / 120.F,
                                  -1 / 5040.F, 1 / 362880.F, -1 / 39916800.F};
    kr_float4 half_turns = kr_round4(x * (1 / KR_PI));
    kr_float4 rest = (x - half_turns * 3.140625F) - half_turns * 9.67653590e-4F; /* pi, likewise */
    kr_uint4 sign = (kr_uint4) __builtin_convertvector(half_turns, kr_int4) << 31;
    return (kr_float4)((kr_uint4)(rest * KR_POLYNOMIAL4(rest * rest, terms)) ^ sign);
}

/* Zero at the origin. */
static inline kr_float4 kr_atan2_4(kr_float4 y, kr_float4 x) {
    static const float terms[] = {1,       -1 / 3.F,  1 / 5.F,  -1 / 7.F,
                                  1 / 9.F, -1 / 11.F, 1 / 13.F, -1 / 15.F};
    kr_float4 across = kr_abs4(x), up = kr_abs4(y);
    kr_float4 low = kr_min4(across, up), high = kr_max4(kr_max4(across, up), kr_splat(1e-37F));
    kr_int4 past_eighth = low > 0.41421356F * high; /* tan(pi/8): measure from pi/4 instead */
    kr_float4 z =
        kr_select4(past_eighth, low - high, low) / kr_select4(past_eighth, low + high, high);
    kr_float4 angle = z * KR_POLYNOMIAL4(z * z, terms);
    angle = kr_select4(past_eighth, angle + KR_PI / 4, angle);
    angle = kr_select4(up > across, KR_PI / 2 - angle, angle);
    angle = kr_select4(x < 0, KR_PI - angle, angle);
    return kr_select4(y < 0, -angle, angle);
}

static inline float kr_atan2(float y, float x) {
    return kr_atan2_4(kr_splat(y), kr_splat(x))[0];
}

/* The normal density. */
static inline kr_float4 kr_gaussian4(kr_float4 x, kr_float4 deviation) {
    kr_float4 inverse = 1 / deviation, z = x * inverse;
    return kr_exp4(z * z * -0.5F) * inverse * 0.39894228F;
}

/* The logistic density, whose standard deviation is pi / sqrt(3) times its scale. */
#define KR_LOGISTIC_DEVIATION 1.81379936F
static inline kr_float4 kr_logistic4(kr_float4 x, kr_float4 scale) {
    kr_float4 falloff = kr_exp4(-kr_abs4(x) / scale);
    return falloff / ((1 + falloff) * (1 + falloff) * scale);
}

typedef struct kr_angle {
    float sin, cos;
} kr_angle;

static inline kr_angle kr_angle_of(float radians) {
    kr_float4 both = kr_sin4((kr_float4){radians, radians + KR_PI / 2, 0, 0});
    return (kr_angle){both[0], both[1]};
}
