/* IEEE 754's 16-bit floats: a sign, five bits of exponent with a bias of 15, and ten of fraction.
 */
#pragma once

#include <math.h>
#include <stdint.h>

/* Converts a half to a float, which holds it exactly. */
static inline float kr_half_to_float(uint16_t bits) {
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    const float magnitude = exponent == 31 ? (fraction ? NAN : INFINITY)
                            : exponent == 0
                                ? (float)fraction * 0x1p-24F
                                : (float)(1024 + fraction) * 0x1p-25F * (float)(1 << exponent);
    return bits >> 15 ? -magnitude : magnitude;
}

/* Converts a finite float to a half, rounding toward zero. */
static inline uint16_t kr_half_from_float(float value) {
    const float magnitude = fminf(fabsf(value), 65504);
    int exponent = 0;
    const float mantissa = frexpf(magnitude, &exponent); /* from a half to 1 */
    const int bits = magnitude < 0x1p-14F ? (int)(magnitude * 0x1p24F)
                                          : (exponent + 13) * 1024 + (int)(mantissa * 2048);
    return (uint16_t)(signbit(value) ? bits | 0x8000 : bits);
}
