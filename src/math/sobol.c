/* Generating Sobol points, and scrambling them by hashes. */
#include "math/sobol.h"

static uint32_t reverse_bits(uint32_t x) {
    KR_REVERSE_BITS_IN_BYTES(x);
    return __builtin_bswap32(x);
}

static kr_uint4 reverse_bits4(kr_uint4 x) {
    KR_REVERSE_BITS(x);
    return x;
}

/* What defines one dimension of the Sobol sequence after the first. */
typedef struct sobol_dimension {
    uint8_t polynomial; /* a primitive polynomial, whose bit i is the coefficient of x^i */
    uint8_t start[7];   /* the first direction numbers m_i, as many as the polynomial's degree */
} sobol_dimension;

/* Those of Joe and Kuo 2008, "Constructing Sobol Sequences with Better Two-Dimensional
 * Projections". */
static const sobol_dimension DIMENSIONS[2 * KR_SOBOL_PAIRS - 1] = {
    {3, {1}},
    {7, {1, 3}},
    {11, {1, 3, 1}},
    {13, {1, 1, 1}},
    {19, {1, 1, 3, 3}},
    {25, {1, 3, 5, 13}},
    {37, {1, 1, 5, 5, 17}},
    {41, {1, 1, 5, 5, 5}},
    {47, {1, 1, 7, 11, 19}},
    {55, {1, 1, 5, 1, 1}},
    {59, {1, 1, 1, 3, 11}},
    {61, {1, 3, 5, 5, 31}},
    {67, {1, 3, 3, 9, 7, 49}},
    {91, {1, 1, 1, 15, 21, 21}},
    {97, {1, 3, 1, 13, 27, 49}},
    {103, {1, 1, 1, 15, 7, 5}},
    {109, {1, 3, 1, 15, 13, 25}},
    {115, {1, 1, 5, 5, 19, 61}},
    {131, {1, 3, 7, 11, 23, 15, 103}},
    {137, {1, 3, 7, 13, 13, 15, 69}},
    {143, {1, 1, 3, 13, 7, 35, 63}},
    {145, {1, 3, 5, 9, 1, 25, 53}},
    {157, {1, 3, 1, 13, 9, 35, 107}}};

/* Computes the direction numbers of one dimension by Sobol's recurrence. */
static void direction_numbers(int dimension, uint32_t v[32]) {
    for (int i = 0; i < 32; i++)
        v[i] = 1U << (31 - i);
    if (dimension == 0)
        return;
    const sobol_dimension *own = &DIMENSIONS[dimension - 1];
    const int degree = 31 - __builtin_clz(own->polynomial);
    for (int i = 0; i < degree; i++)
        v[i] *= own->start[i];
    for (int i = degree; i < 32; i++) {
        v[i] = v[i - degree] >> degree;
        for (int back = 1; back <= degree; back++)
            v[i] ^= own->polynomial >> (degree - back) & 1 ? v[i - back] : 0;
    }
}

/* Returns a dimension's digits for an index whose bits are reversed, with their own bits reversed.
 */
static uint32_t digits_of(const uint32_t directions[32], uint32_t reversed_index) {
    uint32_t digits = 0;
    for (; reversed_index; reversed_index &= reversed_index - 1)
        digits ^= directions[31 - __builtin_ctz(reversed_index)];
    return reverse_bits(digits);
}

void kr_sobol_init(kr_sobol *sobol) {
    for (int dimension = 0; dimension < 4; dimension++) {
        uint32_t directions[32];
        direction_numbers(dimension, directions);
        for (uint32_t place = 0; place < 8; place++)
            for (uint32_t nibble = 0; nibble < 16; nibble++)
                sobol->by_nibble[place][nibble][dimension] =
                    digits_of(directions, nibble << 4 * place);
    }
}

void kr_sobol_pairs_init(kr_sobol_pairs *pairs) {
    for (int pair = 0; pair < KR_SOBOL_PAIRS; pair++) {
        uint32_t even[32], odd[32];
        direction_numbers(2 * pair, even);
        direction_numbers(2 * pair + 1, odd);
        for (uint32_t place = 0; place < 2; place++)
            for (uint32_t byte = 0; byte < 256; byte++) {
                uint32_t index = byte << (16 + 8 * place);
                pairs->by_byte[pair][place][byte] = digits_of(even, index) | digits_of(odd, index)
                                                                                 << 16;
            }
    }
}

kr_float4 kr_sobol_point(const kr_sobol *sobol, uint64_t key, uint32_t index) {
    uint32_t shuffled = reverse_bits(index), order_seed = (uint32_t)key;
    KR_OWEN_SCRAMBLE(shuffled, order_seed);

    kr_uint4 digits = {0};
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++)
        digits ^= sobol->by_nibble[i][(shuffled >> (4 * i)) & 15];

    uint64_t a = kr_mix(key + KR_GOLDEN_STEP), b = kr_mix(key - KR_GOLDEN_STEP);
    kr_uint4 seeds = {(uint32_t)a, (uint32_t)(a >> 32), (uint32_t)b, (uint32_t)(b >> 32)};
    KR_OWEN_SCRAMBLE(digits, seeds);
    return __builtin_convertvector((kr_int4)(reverse_bits4(digits) >> 8), kr_float4) * 0x1p-24F;
}
