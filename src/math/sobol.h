/* The sampler: Owen-scrambled Sobol points, after Burley 2020, "Practical Hash-based Owen
 * Scrambling".
 *
 * Only the first four Sobol dimensions are used, and further dimensions are padded in sets of four.
 * Each set is the same sequence under another key, which scrambles its digits and shuffles its
 * order. Any prefix whose length is a power of two is stratified, best of all in lanes 0 and 1. */
#pragma once

#include "math/random.h"

/* These macros reverse the order of bits, in a scalar or in each lane of a vector. Scrambling works
 * on reversed bits, so the tables take and give reversed bits too. */
#define KR_SWAP_BITS(x, mask, shift) ((((x) & (mask)) << (shift)) | (((x) >> (shift)) & (mask)))
#define KR_REVERSE_BITS_IN_BYTES(x)                                                                \
    do {                                                                                           \
        (x) = KR_SWAP_BITS(x, 0x0f0f0f0fU, 4);                                                     \
        (x) = KR_SWAP_BITS(x, 0x33333333U, 2);                                                     \
        (x) = KR_SWAP_BITS(x, 0x55555555U, 1);                                                     \
    } while (0)
#define KR_REVERSE_BITS(x)                                                                         \
    do {                                                                                           \
        KR_REVERSE_BITS_IN_BYTES(x);                                                               \
        (x) = KR_SWAP_BITS(x, 0x00ff00ffU, 8);                                                     \
        (x) = ((x) << 16) | ((x) >> 16);                                                           \
    } while (0)

/* A permutation in which each bit depends only on the bits below it (Laine and Karras 2011, with
 * Vegdahl's 2021 constants): on reversed bits, that is Owen's nested scramble. */
#define KR_OWEN_SCRAMBLE(x, seed)                                                                  \
    do {                                                                                           \
        (x) ^= (x)*0x3d20adeaU;                                                                    \
        (x) += (seed);                                                                             \
        (x) *= ((seed) >> 16) | 1U;                                                                \
        (x) ^= (x)*0x05526c56U;                                                                    \
        (x) ^= (x)*0x53a22864U;                                                                    \
    } while (0)

/* The generator matrices of the first four dimensions, applied four bits of the index at a time. */
typedef struct kr_sobol {
    kr_uint4 by_nibble[8][16];
} kr_sobol;

/* Computes the generator matrices. */
void kr_sobol_init(kr_sobol *sobol);

/* The number of pairs of dimensions that packet_sobol.h can draw from one point. */
enum { KR_SOBOL_PAIRS = 12 };

/* The generator matrices for packet_sobol.h, applied a byte of a 16-bit index at a time. Each entry
 * has the first 16 digits of both dimensions of a pair. */
typedef struct kr_sobol_pairs {
    uint32_t by_byte[KR_SOBOL_PAIRS][2][256];
} kr_sobol_pairs;

/* Computes the generator matrices of the pairs. */
void kr_sobol_pairs_init(kr_sobol_pairs *pairs);

/* Returns the point with this index in the sequence that `key` scrambles: four numbers in [0,
 * 1). */
kr_float4 kr_sobol_point(const kr_sobol *sobol, uint64_t key, uint32_t index);

/* The random numbers of one sample of one pixel. */
typedef struct kr_sampler {
    const kr_sobol *sobol;
    uint64_t pixel_key; /* a hash of the seed and the pixel */
    uint32_t index;     /* the sample's index within its pixel */
} kr_sampler;

/* Returns the sample's numbers in one set of four dimensions. The sampler has no state, so sets can
 * be read in any order. */
static inline kr_float4 kr_sampler_get(const kr_sampler *sampler, uint64_t set) {
    return kr_sobol_point(sampler->sobol, kr_hash(sampler->pixel_key, set), sampler->index);
}

/* Returns the sample's generator of independent numbers, for estimators that need an unknown count
 * of them. */
static inline kr_random kr_sampler_stream(const kr_sampler *sampler) {
    return kr_random_stream(~sampler->pixel_key, sampler->index);
}
