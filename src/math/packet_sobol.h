/* Owen-scrambled Sobol points for 16 samples at once, by the method of sobol.h. */
#pragma once

#include "math/packet_vector.h"
#include "math/sobol.h"

/* Mixes the bits of each lane, with the two rounds of Wellons' hash "lowbias32". */
KR_INLINE kr_vuint kr_vmix(kr_vuint x) {
    x = (x ^ (x >> 16)) * 0x7feb352dU;
    x = (x ^ (x >> 15)) * 0x846ca68bU;
    return x ^ (x >> 16);
}

/* 2^32 over the golden ratio, which spreads consecutive integers evenly before they are mixed. */
#define KR_GOLDEN_STEP32 0x9e3779b9U

/* Turns the highest 24 bits of each lane into a number in [0, 1). */
KR_INLINE kr_vfloat kr_vto_unit_interval(kr_vuint bits) {
    return kr_vto_float((kr_vint)(bits >> 8)) * 0x1p-24F;
}

/* Reverses the order of each lane's bits. */
KR_INLINE kr_vuint kr_vreverse_bits(kr_vuint x) {
    KR_REVERSE_BITS(x);
    return x;
}

/* One sample of a scrambled sequence in each lane, from which any of its dimensions can be read. */
typedef struct kr_vsobol_point {
    kr_vuint key;     /* seeds the scrambling of the digits */
    kr_vint bytes[2]; /* the two bytes of the shuffled index, with their bits reversed */
} kr_vsobol_point;

/* Finds the point with this index in the sequence that `key` shuffles and scrambles. The tables
 * cover 2^16 points, so each run of that many indices has a key of its own. */
KR_INLINE kr_vsobol_point kr_vsobol_point_at(kr_vuint key, kr_vuint index) {
    key = kr_vmix(key + (index >> 16) * KR_GOLDEN_STEP32);
    kr_vuint shuffled = kr_vreverse_bits(index & 0xffffU);
    KR_OWEN_SCRAMBLE(shuffled, key);
    return (kr_vsobol_point){key, {(kr_vint)(shuffled >> 16 & 0xffU), (kr_vint)(shuffled >> 24)}};
}

/* Scrambles the digits of one dimension, which are given with their bits reversed. */
KR_INLINE kr_vfloat kr_vsobol_scramble(kr_vuint digits, kr_vuint key) {
    kr_vuint seed = kr_vmix(key);
    KR_OWEN_SCRAMBLE(digits, seed);
    return kr_vto_unit_interval(kr_vreverse_bits(digits));
}

/* A packet of two uniform numbers. */
typedef struct kr_vuv {
    kr_vfloat u, v;
} kr_vuv;

/* Returns the dimensions 2 * pair and 2 * pair + 1 of each lane's point. */
KR_INLINE kr_vuv kr_vsobol_pair(const kr_sobol_pairs *pairs, const kr_vsobol_point *point,
                                kr_vint pair) {
    const float *table = (const float *)pairs->by_byte;
    kr_vint start = pair * (int)(sizeof pairs->by_byte[0] / sizeof(uint32_t));
    kr_vuint both = (kr_vuint)kr_vlook_up(table, start + point->bytes[0]) ^
                    (kr_vuint)kr_vlook_up(table + 256, start + point->bytes[1]);
    kr_vuint key = point->key + (kr_vuint)(2 * pair + 1) * KR_GOLDEN_STEP32;
    return (kr_vuv){kr_vsobol_scramble(both & 0xffffU, key),
                    kr_vsobol_scramble(both >> 16, key + KR_GOLDEN_STEP32)};
}
