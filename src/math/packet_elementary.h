/* Elementary functions and warps on packets. They use the methods of elementary.h, and are as
 * accurate. */
#pragma once

#include "math/elementary.h"
#include "math/packet_vector.h"

/* Evaluates the polynomial whose coefficients are the array `terms`, constant term first. */
#define KR_VPOLYNOMIAL(x, terms) kr_vpolynomial(x, terms, (int)(sizeof(terms) / sizeof((terms)[0])))

/* Evaluates a polynomial of `count` coefficients, constant term first, by Horner's rule. */
KR_INLINE kr_vfloat kr_vpolynomial(kr_vfloat x, const float *terms, int count) {
    kr_vfloat sum = kr_vsplat(terms[count - 1]);
#pragma GCC unroll 16
    for (int i = count - 2; i >= 0; i--)
        sum = kr_vfma(sum, x, kr_vsplat(terms[i]));
    return sum;
}

/* Returns e^x, or 0 where x is below -87 or NaN. `x` must be under 88. */
KR_INLINE kr_vfloat kr_vexp(kr_vfloat x) {
    kr_mask in_range = kr_vless(kr_vsplat(KR_MIN_EXP_ARGUMENT), x);
    x = kr_vclamp(x, KR_MIN_EXP_ARGUMENT, -KR_MIN_EXP_ARGUMENT + 1);
    kr_vfloat exponent = kr_vround(x * (1 / KR_LN2));
    kr_vfloat rest = (x - exponent * KR_LN2_HIGH) - exponent * KR_LN2_LOW;
    kr_vuint power = (kr_vuint)(kr_vto_int(exponent) + KR_FLOAT_EXPONENT_BIAS)
                     << KR_FLOAT_EXPONENT_SHIFT;
    return kr_vselect(in_range, KR_VPOLYNOMIAL(rest, KR_EXP_SERIES) * (kr_vfloat)power,
                      kr_vsplat(0));
}

/* Returns the natural logarithm of x >= 0. Zero gives about -88, so the result is always finite. */
KR_INLINE kr_vfloat kr_vlog(kr_vfloat x) {
    kr_vint exponent =
        (kr_vint)((kr_vuint)x - (kr_vuint)kr_vsplat(KR_SQRT_HALF)) >> KR_FLOAT_EXPONENT_SHIFT;
    kr_vfloat mantissa = (kr_vfloat)((kr_vuint)x - ((kr_vuint)exponent << KR_FLOAT_EXPONENT_SHIFT));
    kr_vfloat z = (mantissa - 1) / (mantissa + 1);
    return kr_vfma(z, KR_VPOLYNOMIAL(z * z, KR_LOG_SERIES), kr_vto_float(exponent) * KR_LN2);
}

/* Returns the sine of an angle in radians. It is accurate for angles of up to a few turns. */
KR_INLINE kr_vfloat kr_vsin(kr_vfloat x) {
    kr_vfloat half_turns = kr_vround(x * (1 / KR_PI));
    kr_vfloat rest = (x - half_turns * KR_PI_HIGH) - half_turns * KR_PI_LOW;
    kr_vuint sign = (kr_vuint)kr_vto_int(half_turns) << 31;
    return (kr_vfloat)((kr_vuint)(rest * KR_VPOLYNOMIAL(rest * rest, KR_SINE_SERIES)) ^ sign);
}

/* Returns the cosine of an angle in radians. It is accurate for angles of up to a few turns. */
KR_INLINE kr_vfloat kr_vcos(kr_vfloat x) {
    return kr_vsin(x + KR_PI / 2);
}

/* Returns the angle of the point (x, y), in [-pi, pi]. It is 0 at the origin. */
KR_INLINE kr_vfloat kr_vatan2(kr_vfloat y, kr_vfloat x) {
    kr_vfloat across = kr_vabs(x), up = kr_vabs(y), low = kr_vmin(across, up);
    kr_vfloat high = kr_vmax(kr_vmax(across, up), kr_vsplat(KR_MIN_ATAN2_DIVISOR));
    kr_mask past_eighth = kr_vless(KR_TAN_PI_8 * high, low);
    kr_vfloat z =
        kr_vselect(past_eighth, low - high, low) / kr_vselect(past_eighth, low + high, high);
    kr_vfloat angle = z * KR_VPOLYNOMIAL(z * z, KR_ATAN_SERIES);
    angle = kr_vselect(past_eighth, angle + KR_PI / 4, angle);
    angle = kr_vselect(kr_vless(across, up), KR_PI / 2 - angle, angle);
    angle = kr_vselect(kr_vnegative(x), KR_PI - angle, angle);
    return kr_vselect(kr_vnegative(y), -angle, angle);
}

/* Returns sqrt(1 - x^2): the cosine that goes with a sine, or the sine that goes with a cosine. */
KR_INLINE kr_vfloat kr_vcomplement(kr_vfloat x) {
    return kr_vsqrt((1 - x) * (1 + x));
}

/* Returns the unit vector at the polar angle theta from +z and the azimuth `phi` from +x. */
KR_INLINE kr_vvec3 kr_vspherical_direction(kr_vfloat sin_theta, kr_vfloat cos_theta,
                                           kr_vfloat phi) {
    return (kr_vvec3){sin_theta * kr_vcos(phi), sin_theta * kr_vsin(phi), cos_theta};
}
