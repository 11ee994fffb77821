/* Elementary functions on four SIMD lanes, good to a few units in the last place. Each reduces its
 * argument and sums a Taylor series, which keeps libm out of the inner loop. */
#pragma once

#include "math/simd.h"

/* The natural logarithm of 2. */
#define KR_LN2 0.693147180559945309F

/* ln 2 and pi, each split into a short high part and the remainder, for Cody-Waite range reduction.
 * A small whole multiple of the high part is exact in a float. */
#define KR_LN2_HIGH 0.693359375F
#define KR_LN2_LOW (-2.12194440e-4F)
#define KR_PI_HIGH 3.140625F
#define KR_PI_LOW 9.67653590e-4F

/* The position and the bias of the exponent in an IEEE 754 float. */
enum { KR_FLOAT_EXPONENT_SHIFT = 23, KR_FLOAT_EXPONENT_BIAS = 127 };

/* The Taylor series of e^x in x, and in x^2 those of 2 atanh(x) / x, sin(x) / x and atan(x) / x. */
static const float KR_EXP_SERIES[] = {1, 1, 1 / 2.F, 1 / 6.F, 1 / 24.F, 1 / 120.F, 1 / 720.F};
static const float KR_LOG_SERIES[] = {2, 2 / 3.F, 2 / 5.F, 2 / 7.F, 2 / 9.F};
static const float KR_SINE_SERIES[] = {1,           -1 / 6.F,     1 / 120.F,
                                       -1 / 5040.F, 1 / 362880.F, -1 / 39916800.F};
static const float KR_ATAN_SERIES[] = {1,       -1 / 3.F,  1 / 5.F,  -1 / 7.F,
                                       1 / 9.F, -1 / 11.F, 1 / 13.F, -1 / 15.F};

/* e^x underflows not far below this. */
#define KR_MIN_EXP_ARGUMENT (-87.0F)

/* A logarithm reduces its mantissa to between the square root of a half and twice that. */
#define KR_SQRT_HALF 0.70710678F

/* Past this tangent, that of pi / 8, an arctangent is measured from pi / 4. */
#define KR_TAN_PI_8 0.41421356F

/* The floor on an arctangent's divisor, which makes the angle of the origin 0. */
#define KR_MIN_ATAN2_DIVISOR 1e-37F

/* Evaluates the polynomial whose coefficients are the array `terms`, constant term first. */
#define KR_POLYNOMIAL4(x, terms) kr_polynomial4(x, terms, (int)(sizeof(terms) / sizeof((terms)[0])))

/* Evaluates a polynomial of `count` coefficients, constant term first, by Horner's rule. */
static inline kr_float4 kr_polynomial4(kr_float4 x, const float *terms, int count) {
    kr_float4 sum = kr_splat(terms[count - 1]);
#pragma GCC unroll 16
    for (int i = count - 2; i >= 0; i--)
        sum = sum * x + terms[i];
    return sum;
}

/* Returns e^x, or 0 where x is below -87. `x` must be under 88. */
static inline kr_float4 kr_exp4(kr_float4 x) {
    kr_int4 in_range = x > KR_MIN_EXP_ARGUMENT;
    x = kr_select4(in_range, x, kr_splat(0));
    kr_float4 exponent = kr_round4(x * (1 / KR_LN2));
    kr_float4 rest = (x - exponent * KR_LN2_HIGH) - exponent * KR_LN2_LOW;
    kr_float4 power =
        (kr_float4)((__builtin_convertvector(exponent, kr_int4) + KR_FLOAT_EXPONENT_BIAS)
                    << KR_FLOAT_EXPONENT_SHIFT);
    return kr_select4(in_range, KR_POLYNOMIAL4(rest, KR_EXP_SERIES) * power, kr_splat(0));
}

/* Returns the natural logarithm of x >= 0. Zero gives about -88, so the result is always finite. */
static inline kr_float4 kr_log4(kr_float4 x) {
    kr_int4 exponent = ((kr_int4)x - (kr_int4)kr_splat(KR_SQRT_HALF)) >> KR_FLOAT_EXPONENT_SHIFT;
    kr_float4 mantissa = (kr_float4)((kr_uint4)x - ((kr_uint4)exponent << KR_FLOAT_EXPONENT_SHIFT));
    kr_float4 z = (mantissa - 1) / (mantissa + 1);
    return z * KR_POLYNOMIAL4(z * z, KR_LOG_SERIES) +
           __builtin_convertvector(exponent, kr_float4) * KR_LN2;
}

/* Wraps an angle in radians into [-pi, pi]. */
static inline kr_float4 kr_wrap_angle4(kr_float4 x) {
    return x - kr_round4(x * (0.5F / KR_PI)) * (2 * KR_PI);
}

/* Returns the sine of an angle in radians. It is accurate for angles of up to a few turns. */
static inline kr_float4 kr_sin4(kr_float4 x) {
    kr_float4 half_turns = kr_round4(x * (1 / KR_PI));
    kr_float4 rest = (x - half_turns * KR_PI_HIGH) - half_turns * KR_PI_LOW;
    kr_uint4 sign = (kr_uint4) __builtin_convertvector(half_turns, kr_int4) << 31;
    return (kr_float4)((kr_uint4)(rest * KR_POLYNOMIAL4(rest * rest, KR_SINE_SERIES)) ^ sign);
}

/* Returns the angle of the point (x, y), in [-pi, pi]. It is 0 at the origin. */
static inline kr_float4 kr_atan2_4(kr_float4 y, kr_float4 x) {
    kr_float4 across = kr_abs4(x), up = kr_abs4(y);
    kr_float4 low = kr_min4(across, up),
              high = kr_max4(kr_max4(across, up), kr_splat(KR_MIN_ATAN2_DIVISOR));
    kr_int4 past_eighth = low > KR_TAN_PI_8 * high;
    kr_float4 z =
        kr_select4(past_eighth, low - high, low) / kr_select4(past_eighth, low + high, high);
    kr_float4 angle = z * KR_POLYNOMIAL4(z * z, KR_ATAN_SERIES);
    angle = kr_select4(past_eighth, angle + KR_PI / 4, angle);
    angle = kr_select4(up > across, KR_PI / 2 - angle, angle);
    angle = kr_select4(x < 0, KR_PI - angle, angle);
    return kr_select4(y < 0, -angle, angle);
}

/* Returns kr_atan2_4 of a single point. */
static inline float kr_atan2(float y, float x) {
    return kr_atan2_4(kr_splat(y), kr_splat(x))[0];
}

/* Returns the pdf of the normal distribution with a mean of 0 and this standard deviation. */
static inline kr_float4 kr_gaussian4(kr_float4 x, kr_float4 deviation) {
    const float inv_sqrt_2pi = 0.39894228F;
    kr_float4 inverse = 1 / deviation, z = x * inverse;
    return kr_exp4(z * z * -0.5F) * inverse * inv_sqrt_2pi;
}

/* pi / sqrt(3): the standard deviation of the logistic distribution, over its scale. */
#define KR_LOGISTIC_DEVIATION 1.81379936F

/* Returns the pdf of the logistic distribution with a mean of 0 and this scale. */
static inline kr_float4 kr_logistic4(kr_float4 x, kr_float4 scale) {
    kr_float4 falloff = kr_exp4(-kr_abs4(x) / scale);
    return falloff / ((1 + falloff) * (1 + falloff) * scale);
}

/* An angle, held as its sine and cosine. */
typedef struct kr_angle {
    float sin, cos;
} kr_angle;

/* Returns the sine and cosine of an angle. */
static inline kr_angle kr_angle_of(float radians) {
    kr_float4 both = kr_sin4((kr_float4){radians, radians + KR_PI / 2, 0, 0});
    return (kr_angle){both[0], both[1]};
}
