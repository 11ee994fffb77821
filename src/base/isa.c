/* Finding the best instruction set that the processor has and the user allows. */
#include "base/isa.h"

#include <stdlib.h>
#include <strings.h>

static kr_isa best_of_processor(void) {
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2"))
        return KR_ISA_BASELINE;
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                   __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")
               ? KR_ISA_AVX512
               : KR_ISA_AVX2;
#else
    return KR_ISA_BASELINE;
#endif
}

/* The names are Embree's, which takes any that it does not know for SSE2. */
static kr_isa limit_of_environment(void) {
    const char *name = getenv("KERATIN_MAX_ISA");
    if (!name || !*name || strcasecmp(name, "avx512") == 0)
        return KR_ISA_AVX512;
    return strcasecmp(name, "avx2") == 0 ? KR_ISA_AVX2 : KR_ISA_BASELINE;
}

kr_isa kr_isa_best(void) {
    kr_isa best = best_of_processor(), limit = limit_of_environment();
    return best < limit ? best : limit;
}
