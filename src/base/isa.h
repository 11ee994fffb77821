/* Choosing an instruction set architecture (ISA) at run time.
 *
 * The build compiles each file named *_simd.c once for every ISA below, with KR_ISA defined as the
 * ISA's name. All other files are compiled only for the baseline. A function that such a file
 * exports is declared in one of two ways:
 * - With KR_PER_ISA, a caller links to the copy that was compiled for the caller's own ISA.
 * - With KR_DISPATCHED as well, baseline code can call the best copy through KR_DISPATCH. */
#pragma once

/* The ISAs, from the oldest. Processors other than x86-64 have only the baseline. */
typedef enum kr_isa {
    KR_ISA_BASELINE, /* SSE2 on x86-64, and NEON on Arm */
    KR_ISA_AVX2,     /* with FMA and BMI2 */
    KR_ISA_AVX512    /* the subsets F, DQ, BW and VL */
} kr_isa;

/* Returns the best ISA that the processor has and that the environment variable KERATIN_MAX_ISA
 * allows. It reads the environment, so keep its result instead of calling it for each sample. */
kr_isa kr_isa_best(void);

#ifndef KR_ISA
#define KR_ISA baseline
#endif

/* Gives a declaration the linker's name `name_isa`. The second macro expands `isa` first. */
#define KR_LINK_NAME_EXPANDED(name, isa) __asm__(#name "_" #isa)
#define KR_LINK_NAME(name, isa) KR_LINK_NAME_EXPANDED(name, isa)

/* Follows the declaration of a function that a *_simd.c file defines:
 *     void kr_example(int x) KR_PER_ISA(kr_example); */
#define KR_PER_ISA(name) KR_LINK_NAME(name, KR_ISA)

#ifdef __x86_64__
/* Declares the other copies of a KR_PER_ISA function, for KR_DISPATCH. Such a function must not
 * take or return packets by value, since each ISA passes them differently. */
#define KR_DISPATCHED(name) extern __typeof__(name) name##_avx2, name##_avx512

/* In baseline code, the copy of a KR_DISPATCHED function for a kr_isa:
 *     KR_DISPATCH(isa, kr_example)(1); */
#define KR_DISPATCH(isa, name)                                                                     \
    ((isa) == KR_ISA_AVX512 ? name##_avx512 : (isa) == KR_ISA_AVX2 ? name##_avx2 : (name))
#else
#define KR_DISPATCHED(name) _Static_assert(1, #name " has only its baseline copy")
#define KR_DISPATCH(isa, name) ((void)(isa), (name))
#endif
