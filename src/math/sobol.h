/* Owen-scrambled Sobol points, after Burley 2020, "Practical Hash-based Owen Scrambling".
 *
 * Only the first four Sobol dimensions are used. Each further set of four is the same sequence
 * under another key, which scrambles its digits and shuffles its order. Any prefix whose length is
 * a power of two is stratified, best of all in lanes 0 and 1. */
#pragma once

#include "math/random.h"

/* The generator matrices, applied four bits of the index at a time. */
typedef struct kr_sobol {
    kr_uint4 by_nibble[8][16];
} kr_sobol;

void kr_sobol_init(kr_sobol *sobol);

/* Four numbers in [0, 1): a pure function of `key` and `index`. */
kr_float4 kr_sobol_point(const kr_sobol *sobol, uint64_t key, uint32_t index);

/* The random numbers of one sample of one pixel. */
typedef struct kr_sampler {
    const kr_sobol *sobol;
    uint64_t pixel_key;
    uint32_t index;
} kr_sampler;

static inline kr_float4 kr_sampler_get(const kr_sampler *sampler, uint64_t set) {
    return kr_sobol_point(sampler->sobol, kr_hash(sampler->pixel_key, set), sampler->index);
}

/* For estimators that need an unknown count of numbers. */
static inline kr_random kr_sampler_stream(const kr_sampler *sampler) {
    return kr_random_stream(~sampler->pixel_key, sampler->index);
}
