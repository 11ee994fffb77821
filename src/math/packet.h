/* Packets: 16 numbers that are worked on at once, one in each SIMD lane. The arithmetic operators
 * work lane by lane, and x[i] is lane i. Comparisons are functions here, and give a kr_mask.
 *
 * A packet is one register with AVX-512, two with AVX2, and four with SSE or NEON. Code that uses
 * packets belongs in a *_simd.c file, which is compiled for each of those (base/isa.h). A lane's
 * result never depends on the other lanes, except in the functions that say so. */
#pragma once

#include "math/register.h"

/* The number of lanes in a packet, and the number of registers that hold them. */
enum { KR_LANES = 16, KR_PACKET_REGISTERS = KR_LANES / KR_REGISTER_LANES };

/* A packet of floats. */
typedef float kr_vfloat __attribute__((vector_size(4 * KR_LANES), aligned(64)));

/* A packet of integers. A cast between packets keeps the bits, and does not convert. */
typedef int32_t kr_vint __attribute__((vector_size(4 * KR_LANES), aligned(64)));

/* A packet of unsigned integers, for hashing and work on bits. */
typedef uint32_t kr_vuint __attribute__((vector_size(4 * KR_LANES), aligned(64)));

/* A packet of doubles, for the few steps where floats are too coarse. */
typedef double kr_vdouble __attribute__((vector_size(8 * KR_LANES), aligned(64)));

/* A set of lanes: bit i stands for lane i. Combine masks with & and |, and remove lanes with & ~.
 */
typedef uint32_t kr_mask;

/* The mask of all 16 lanes. */
#define KR_ALL_LANES ((kr_mask)0xffff)

/* Each lane's own index. */
#define KR_LANE_INDICES ((kr_vint){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15})

/* Returns the mask of the first `count` lanes. */
static inline kr_mask kr_first_lanes(int count) {
    return (1U << count) - 1;
}

/* Returns the mask of one lane if `condition` holds, and of none otherwise. */
static inline kr_mask kr_lane_if(bool condition, int lane) {
    return (kr_mask)condition << lane;
}

/* Whether a mask includes a lane. */
static inline bool kr_has_lane(kr_mask mask, int lane) {
    return mask >> lane & 1;
}

/* Runs the statement that follows once for each lane of a mask, in rising order, with the int
 * `lane` as its index. The mask is read only once. */
#define KR_FOR_LANES(lane, mask)                                                                   \
    for (int lane##_rest = (int)(mask), (lane) = 0;                                                \
         lane##_rest && ((lane) = __builtin_ctz((unsigned)lane##_rest), true);                     \
         lane##_rest &= lane##_rest - 1)

/* A packet seen as its registers. */
typedef union kr_packet_registers {
    kr_vfloat packet;
    kr_register at[KR_PACKET_REGISTERS];
} kr_packet_registers;

/* Register `r` of a packet of any 32-bit type. */
#define KR_REGISTER_OF(x, r) (((kr_packet_registers){(kr_vfloat)(x)}).at[r])

/* Runs the statement that follows for each register `r` of a packet. */
#define KR_FOR_REGISTERS(r)                                                                        \
    _Pragma("GCC unroll 4") for (int(r) = 0; (r) < KR_PACKET_REGISTERS; (r)++)

/* The body of a function whose result has `expression` in each register `r`. */
#define KR_RETURN_BY_REGISTER(r, expression)                                                       \
    kr_packet_registers result;                                                                    \
    KR_FOR_REGISTERS (r)                                                                           \
        result.at[r] = (expression);                                                               \
    return result.packet

/* Returns a packet with `x` in every lane. */
KR_INLINE kr_vfloat kr_vsplat(float x) {
    KR_RETURN_BY_REGISTER(r, x - (kr_register){0}); /* adding a zero would lose the sign of -0 */
}

/* Returns a packet with the integer `x` in every lane. */
KR_INLINE kr_vint kr_vsplat_int(int32_t x) {
    kr_packet_registers result;
    KR_FOR_REGISTERS (r)
        result.at[r] = (kr_register)(x + (kr_register_int){0});
    return (kr_vint)result.packet;
}

/* Returns the lanes where a < b. That is false where either is NaN. */
KR_INLINE kr_mask kr_vless(kr_vfloat a, kr_vfloat b) {
    kr_mask mask = 0;
    KR_FOR_REGISTERS (r)
        mask |= kr_register_less(KR_REGISTER_OF(a, r), KR_REGISTER_OF(b, r))
                << r * KR_REGISTER_LANES;
    return mask;
}

/* Returns the lanes where x > 0. */
KR_INLINE kr_mask kr_vpositive(kr_vfloat x) {
    return kr_vless(kr_vsplat(0), x);
}

/* Returns the lanes where x < 0. */
KR_INLINE kr_mask kr_vnegative(kr_vfloat x) {
    return kr_vless(x, kr_vsplat(0));
}

/* Returns the lanes where two integers are equal. */
KR_INLINE kr_mask kr_vequal_int(kr_vint a, kr_vint b) {
    kr_mask mask = 0;
    KR_FOR_REGISTERS (r)
        mask |= kr_register_same(KR_REGISTER_OF(a, r), KR_REGISTER_OF(b, r))
                << r * KR_REGISTER_LANES;
    return mask;
}

/* Returns the lanes where an integer is negative. */
KR_INLINE kr_mask kr_vnegative_int(kr_vint x) {
    kr_mask mask = 0;
    KR_FOR_REGISTERS (r)
        mask |= kr_register_signs((kr_register_int)KR_REGISTER_OF(x, r)) << r * KR_REGISTER_LANES;
    return mask;
}

/* Returns `yes` in the lanes of `mask`, and `no` in the others. */
KR_INLINE kr_vfloat kr_vselect(kr_mask mask, kr_vfloat yes, kr_vfloat no) {
    KR_RETURN_BY_REGISTER(r, kr_register_select(mask >> r * KR_REGISTER_LANES,
                                                KR_REGISTER_OF(yes, r), KR_REGISTER_OF(no, r)));
}

/* Returns the integers `yes` in the lanes of `mask`, and `no` in the others. */
KR_INLINE kr_vint kr_vselect_int(kr_mask mask, kr_vint yes, kr_vint no) {
    return (kr_vint)kr_vselect(mask, (kr_vfloat)yes, (kr_vfloat)no);
}

/* Returns the lesser number in each lane, or `b` where either is NaN. */
KR_INLINE kr_vfloat kr_vmin(kr_vfloat a, kr_vfloat b) {
    KR_RETURN_BY_REGISTER(r, kr_register_min(KR_REGISTER_OF(a, r), KR_REGISTER_OF(b, r)));
}

/* Returns the greater number in each lane, or `b` where either is NaN. */
KR_INLINE kr_vfloat kr_vmax(kr_vfloat a, kr_vfloat b) {
    KR_RETURN_BY_REGISTER(r, kr_register_max(KR_REGISTER_OF(a, r), KR_REGISTER_OF(b, r)));
}

/* Limits each lane to [low, high]. A NaN gives `low`. */
KR_INLINE kr_vfloat kr_vclamp(kr_vfloat x, float low, float high) {
    return kr_vmin(kr_vmax(x, kr_vsplat(low)), kr_vsplat(high));
}

/* Returns the absolute value of each lane. */
KR_INLINE kr_vfloat kr_vabs(kr_vfloat x) {
    return (kr_vfloat)((kr_vint)x & INT32_MAX);
}

/* Returns the magnitude of `x` with the sign of `sign`, in each lane. */
KR_INLINE kr_vfloat kr_vcopysign(kr_vfloat x, kr_vfloat sign) {
    return (kr_vfloat)(((kr_vint)x & INT32_MAX) | ((kr_vint)sign & INT32_MIN));
}

/* Returns the square root of each lane, or 0 where it is negative or NaN, like pbrt's SafeSqrt. */
KR_INLINE kr_vfloat kr_vsqrt(kr_vfloat x) {
    kr_vfloat safe = kr_vmax(x, kr_vsplat(0));
    KR_RETURN_BY_REGISTER(r, kr_register_sqrt(KR_REGISTER_OF(safe, r)));
}

/* Returns a * b + c. AVX2 and AVX-512 round it once, and the baseline twice. */
KR_INLINE kr_vfloat kr_vfma(kr_vfloat a, kr_vfloat b, kr_vfloat c) {
    KR_RETURN_BY_REGISTER(
        r, kr_register_fma(KR_REGISTER_OF(a, r), KR_REGISTER_OF(b, r), KR_REGISTER_OF(c, r)));
}

/* Converts integers to floats. */
KR_INLINE kr_vfloat kr_vto_float(kr_vint x) {
    KR_RETURN_BY_REGISTER(
        r, __builtin_convertvector((kr_register_int)KR_REGISTER_OF(x, r), kr_register));
}

/* Converts floats to integers, rounding toward zero. A lane out of range gives any integer. */
KR_INLINE kr_vint kr_vto_int(kr_vfloat x) {
    kr_packet_registers result;
    KR_FOR_REGISTERS (r)
        result.at[r] = (kr_register) __builtin_convertvector(KR_REGISTER_OF(x, r), kr_register_int);
    return (kr_vint)result.packet;
}

/* Rounds each lane to the nearest whole number, for |x| < 2^22. */
KR_INLINE kr_vfloat kr_vround(kr_vfloat x) {
    return (x + 0x1.8p23F) - 0x1.8p23F;
}

/* Returns the fractional part of each lane, for 0 <= x < 2^31. */
KR_INLINE kr_vfloat kr_vfraction(kr_vfloat x) {
    return x - kr_vto_float(kr_vto_int(x));
}

/* Loads 16 floats from any address. */
KR_INLINE kr_vfloat kr_vload_floats(const float *array) {
    KR_RETURN_BY_REGISTER(r, ((const kr_unaligned_register *)array)[r]);
}

/* Returns the sum of each lane and all the lanes before it. The order of the additions depends on
 * the instruction set. */
KR_INLINE kr_vfloat kr_vprefix_sum(kr_vfloat x) {
    kr_packet_registers sums;
    KR_FOR_REGISTERS (r) {
        sums.at[r] = kr_register_prefix_sum(KR_REGISTER_OF(x, r));
        if (r > 0)
            sums.at[r] += sums.at[r - 1][KR_REGISTER_LANES - 1];
    }
    return sums.packet;
}

/* Returns table[index] for each lane. Every lane's index must be valid. */
KR_INLINE kr_vfloat kr_vlook_up(const float *table, kr_vint index) {
    KR_RETURN_BY_REGISTER(r, kr_register_look_up(table, (kr_register_int)KR_REGISTER_OF(index, r)));
}

/* Returns the sum of all the lanes. They are added in the same order under every instruction set.
 */
KR_INLINE float kr_vsum(kr_vfloat x) {
    const union {
        kr_vfloat packet;
        kr_float4 rows[4];
    } view = {x};
    return kr_sum4((view.rows[0] + view.rows[2]) + (view.rows[1] + view.rows[3]));
}
