/* The operations on one SIMD register that the compiler's vector extension lacks, for the
 * instruction set that this file is being compiled for. packet.h builds its 16 lanes from these,
 * and no other file uses intrinsics.
 *
 * A register is made of rows of four floats: one row for SSE and NEON, two for AVX2, and four for
 * AVX-512. A comparison gives one bit for each lane. */
#pragma once

#include "math/simd.h"

#include <stddef.h>

#if defined __AVX512F__
#include <immintrin.h>
#define KR_REGISTER_ROWS 4
#define KR_INTRINSIC(name) _mm512_##name
#elif defined __AVX2__
#include <immintrin.h>
#define KR_REGISTER_ROWS 2
#define KR_INTRINSIC(name) _mm256_##name
#elif defined __SSE2__
#include <emmintrin.h>
#define KR_REGISTER_ROWS 1
#define KR_INTRINSIC(name) _mm_##name
#else
#define KR_REGISTER_ROWS 1
#endif

/* GCC warns that each instruction set passes wide vectors in its own way, even in a file that only
 * includes these functions. They are always inlined, so that does no harm. */
#pragma GCC diagnostic ignored "-Wpsabi"

/* Declares a function on packets or registers. A call would pass its arguments through memory. */
#define KR_INLINE static inline __attribute__((always_inline))

/* The number of floats in a register. */
enum { KR_REGISTER_LANES = 4 * KR_REGISTER_ROWS };

/* A register of floats. */
typedef float kr_register __attribute__((vector_size(4 * KR_REGISTER_LANES)));

/* A register of integers. */
typedef int32_t kr_register_int __attribute__((vector_size(4 * KR_REGISTER_LANES)));

/* Returns the sign bit of each lane. */
KR_INLINE uint32_t kr_register_signs(kr_register_int x) {
#if defined __AVX512F__
    return _mm512_movepi32_mask((__m512i)x);
#elif defined KR_INTRINSIC
    return (uint32_t)KR_INTRINSIC(movemask_ps)((kr_register)x);
#else
    x = (x < 0) & (kr_register_int){1, 2, 4, 8};
    return (uint32_t)((x[0] | x[1]) | (x[2] | x[3]));
#endif
}

/* Returns a bit for each lane where a < b. */
KR_INLINE uint32_t kr_register_less(kr_register a, kr_register b) {
#if defined __AVX512F__
    return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ);
#else
    return kr_register_signs(a < b);
#endif
}

/* Returns a bit for each lane where two registers hold the same bits. */
KR_INLINE uint32_t kr_register_same(kr_register a, kr_register b) {
#if defined __AVX512F__
    return _mm512_cmpeq_epi32_mask((__m512i)a, (__m512i)b);
#else
    return kr_register_signs((kr_register_int)a == (kr_register_int)b);
#endif
}

/* Returns `yes` in the lanes whose bit is set, and `no` in the others. */
KR_INLINE kr_register kr_register_select(uint32_t bits, kr_register yes, kr_register no) {
#if defined __AVX512F__
    return _mm512_mask_blend_ps((__mmask16)bits, no, yes);
#elif defined __AVX2__
    const __m256i to_sign = _mm256_setr_epi32(31, 30, 29, 28, 27, 26, 25, 24);
    return _mm256_blendv_ps(no, yes,
                            (__m256)_mm256_sllv_epi32(_mm256_set1_epi32((int)bits), to_sign));
#else
    return kr_select4(((kr_uint4){1, 2, 4, 8} & bits) != 0, yes, no);
#endif
}

/* Returns the lesser number in each lane, or `b` where either is NaN. */
KR_INLINE kr_register kr_register_min(kr_register a, kr_register b) {
#ifdef KR_INTRINSIC
    return KR_INTRINSIC(min_ps)(a, b);
#else
    return kr_min4(a, b);
#endif
}

/* Returns the greater number in each lane, or `b` where either is NaN. */
KR_INLINE kr_register kr_register_max(kr_register a, kr_register b) {
#ifdef KR_INTRINSIC
    return KR_INTRINSIC(max_ps)(a, b);
#else
    return kr_max4(a, b);
#endif
}

/* Returns the square root of each lane. */
KR_INLINE kr_register kr_register_sqrt(kr_register x) {
#ifdef KR_INTRINSIC
    return KR_INTRINSIC(sqrt_ps)(x);
#else
    return kr_sqrt4(x);
#endif
}

/* Returns a * b + c, with one rounding where the instruction set has a fused multiply-add. */
KR_INLINE kr_register kr_register_fma(kr_register a, kr_register b, kr_register c) {
#ifdef __AVX2__
    return KR_INTRINSIC(fmadd_ps)(a, b, c);
#else
    return a * b + c;
#endif
}

/* Returns table[index] for each lane's index. */
KR_INLINE kr_register kr_register_look_up(const float *table, kr_register_int index) {
#if defined __AVX512F__
    return _mm512_i32gather_ps((__m512i)index, table, sizeof *table);
#elif defined __AVX2__
    return _mm256_i32gather_ps(table, (__m256i)index, sizeof *table);
#else
    return (kr_register){table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
#endif
}

/* Interleaves the first halves of each row: (a0, b0, a1, b1). */
KR_INLINE kr_register kr_register_interleave_low(kr_register a, kr_register b) {
#ifdef KR_INTRINSIC
    return KR_INTRINSIC(unpacklo_ps)(a, b);
#else
    return (kr_register){a[0], b[0], a[1], b[1]};
#endif
}

/* Interleaves the second halves of each row: (a2, b2, a3, b3). */
KR_INLINE kr_register kr_register_interleave_high(kr_register a, kr_register b) {
#ifdef KR_INTRINSIC
    return KR_INTRINSIC(unpackhi_ps)(a, b);
#else
    return (kr_register){a[2], b[2], a[3], b[3]};
#endif
}

/* Returns the sum of each lane and all the lanes before it. */
KR_INLINE kr_register kr_register_prefix_sum(kr_register x) {
#if defined __AVX512F__
#define KR_SHIFTED(lanes)                                                                          \
    (kr_register) _mm512_alignr_epi32((__m512i)x, _mm512_setzero_si512(), 16 - (lanes))
    x += KR_SHIFTED(1);
    x += KR_SHIFTED(2);
    x += KR_SHIFTED(4);
    return x + KR_SHIFTED(8);
#undef KR_SHIFTED
#elif defined __AVX2__
    x += (kr_register)_mm256_slli_si256((__m256i)x, 4);
    x += (kr_register)_mm256_slli_si256((__m256i)x, 8);
    return x + _mm256_set_m128(_mm_set1_ps(x[3]), _mm_setzero_ps());
#else
    x += (kr_register){0, x[0], x[1], x[2]};
    return x + (kr_register){0, 0, x[0], x[1]};
#endif
}

/* A register of floats at any address. */
typedef float kr_unaligned_register
    __attribute__((vector_size(4 * KR_REGISTER_LANES), aligned(4), may_alias));

/* Four floats at any address. */
typedef float kr_unaligned_float4 __attribute__((vector_size(16), aligned(4), may_alias));

/* Loads a register's row r from `offset` bytes past the address `sources[4 * r]`. */
KR_INLINE kr_register kr_register_load_rows(const void *const *sources, size_t offset) {
#define KR_ROW(r) (*(const kr_unaligned_float4 *)((const char *)sources[4 * (r)] + offset))
#if defined __AVX512F__
    kr_register x = _mm512_insertf32x4(_mm512_broadcast_f32x4(KR_ROW(0)), KR_ROW(1), 1);
    return _mm512_insertf32x4(_mm512_insertf32x4(x, KR_ROW(2), 2), KR_ROW(3), 3);
#elif defined __AVX2__
    return _mm256_set_m128(KR_ROW(1), KR_ROW(0));
#else
    return KR_ROW(0);
#endif
#undef KR_ROW
}

/* Stores a register's row r at `offset` bytes past the address `targets[4 * r]`. */
KR_INLINE void kr_register_store_rows(void *const *targets, size_t offset, kr_register x) {
#define KR_ROW(r) (*(kr_unaligned_float4 *)((char *)targets[4 * (r)] + offset))
#if defined __AVX512F__
    KR_ROW(0) = _mm512_castps512_ps128(x);
    KR_ROW(1) = _mm512_extractf32x4_ps(x, 1);
    KR_ROW(2) = _mm512_extractf32x4_ps(x, 2);
    KR_ROW(3) = _mm512_extractf32x4_ps(x, 3);
#elif defined __AVX2__
    KR_ROW(0) = _mm256_castps256_ps128(x);
    KR_ROW(1) = _mm256_extractf128_ps(x, 1);
#else
    KR_ROW(0) = x;
#endif
#undef KR_ROW
}
