#include "support/support.h"
#include "unit/packet_checks.h"

#include <stdlib.h>

SUITE(packets);

Test(packets, operations_match_scalar_code_under_every_instruction_set) {
    kr_random random = kr_random_stream(1, 0);
    for (int isa = KR_ISA_BASELINE; isa <= (int)kr_isa_best(); isa++)
        for (int round = 0; round < 200; round++)
            KR_DISPATCH(isa, check_packet_operations)(&random);
}

Test(packets, the_environment_limits_the_instruction_set) {
    setenv("KERATIN_MAX_ISA", "", 1);
    kr_isa best = kr_isa_best();
    setenv("KERATIN_MAX_ISA", "AVX2", 1);
    cr_expect_eq(kr_isa_best(), best < KR_ISA_AVX2 ? best : KR_ISA_AVX2);
    setenv("KERATIN_MAX_ISA", "sse4.2", 1);
    cr_expect_eq(kr_isa_best(), KR_ISA_BASELINE);
}
