#include "unit/packet_checks.h"

#include "math/packet_elementary.h"
#include "support/support.h"

static void fill(kr_random *random, float low, float high, kr_vfloat *x) {
    for (int lane = 0; lane < KR_LANES; lane++)
        (*x)[lane] = uniform(random, low, high);
}

static void check_masks(kr_random *random) {
    kr_vfloat a, b;
    fill(random, -4, 4, &a);
    fill(random, -4, 4, &b);
    kr_mask less = kr_vless(a, b), same = kr_vequal_int(kr_vto_int(a), kr_vto_int(b)), visited = 0;
    kr_vfloat least = kr_vmin(a, b), most = kr_vmax(a, b), chosen = kr_vselect(less, a, b);
    double sum = 0;
    for (int lane = 0; lane < KR_LANES; lane++) {
        cr_assert(kr_has_lane(less, lane) == (a[lane] < b[lane]) &&
                  kr_has_lane(same, lane) == ((int)a[lane] == (int)b[lane]));
        cr_assert(least[lane] == fminf(a[lane], b[lane]) && chosen[lane] == least[lane] &&
                  most[lane] == fmaxf(a[lane], b[lane]));
        sum += a[lane];
    }
    KR_FOR_LANES (lane, less)
        visited |= 1U << lane;
    cr_assert_eq(visited, less);
    cr_assert_eq(kr_vnegative_int((kr_vint)a), kr_vnegative(a));
    expect_near(kr_vsum(a), sum, 1e-5, "the sum of the lanes");
}

static void check_transposition(kr_random *random) {
    kr_float4 rows[KR_LANES], copy[KR_LANES];
    const kr_float4 *pointers[KR_LANES];
    kr_vint indices;
    for (int lane = 0; lane < KR_LANES; lane++) {
        rows[lane] = kr_random_next4(random);
        pointers[lane] = &rows[(int)uniform(random, 0, KR_LANES)];
        indices[lane] = (int)(pointers[lane] - rows) * 4 + 2;
    }
    kr_vfloat4 gathered = kr_vgather(pointers, 0);
    kr_vfloat looked_up = kr_vlook_up((const float *)rows, indices);
    kr_vstore(copy, gathered);
    for (int lane = 0; lane < KR_LANES; lane++) {
        kr_float4 expected = *pointers[lane];
        cr_assert(kr_sum4(kr_abs4(kr_vlane4(&gathered, lane) - expected)) == 0 &&
                  kr_sum4(kr_abs4(copy[lane] - expected)) == 0 && looked_up[lane] == expected[2]);
    }
}

static void check_elementary_functions(kr_random *random) {
    kr_vfloat x, angle;
    fill(random, -86, 86, &x);
    fill(random, -20, 20, &angle);
    kr_vfloat power = kr_vexp(x), logarithm = kr_vlog(power), sine = kr_vsin(angle),
              arctangent = kr_vatan2(x, angle);
    double worst = 0;
    for (int lane = 0; lane < KR_LANES; lane++) {
        double own = x[lane];
        worst = fmax(worst, fabs(power[lane] / exp(own) - 1));
        worst = fmax(worst, fabs(logarithm[lane] - log((double)power[lane])) / fmax(fabs(own), 1));
        worst = fmax(worst, fabs(sine[lane] - sin((double)angle[lane])));
        worst = fmax(worst, fabs(arctangent[lane] - atan2(own, (double)angle[lane])));
    }
    expect_near(worst, 0, 5e-7, "the worst error against libm");
}

void check_packet_operations(kr_random *random) {
    check_masks(random);
    check_transposition(random);
    check_elementary_functions(random);
}
