/* The Sobol points of packets: stratified within a pixel, and uniform over many pixels. */
#include "support/support.h"
#include "unit/packet_sobol_points.h"

SUITE(packet_sobol);

enum { LOG2_POINTS = 12, POINTS = 1 << LOG2_POINTS };

static kr_sobol_pairs pairs;
static float points[POINTS][PACKET_DIMENSIONS];

/* The starts of some runs of POINTS indices, up to the last that four branches of a sample reach.
 */
static const uint32_t FIRST_INDICES[] = {0, 3 * POINTS, 1 << 16, 0U - POINTS};

static void fill_points(kr_isa isa, uint32_t key, uint32_t first) {
    for (uint32_t i = 0; i < POINTS; i += PACKET_POINTS)
        KR_DISPATCH(isa, packet_sobol_points)(&pairs, key, first + i, &points[i]);
}

/* Whether each cell of a grid over two dimensions holds the same number of points. */
static bool fills_grid_evenly(int a, int b, int columns, int rows) {
    int counts[POINTS] = {0};
    for (int i = 0; i < POINTS; i++) {
        int cell = (int)(points[i][a] * (float)columns) * rows + (int)(points[i][b] * (float)rows);
        if (++counts[cell] > POINTS / (columns * rows))
            return false;
    }
    return true;
}

/* Two dimensions form a (t, m, 2)-net whose t is at most the sum of their polynomials' degrees,
 * less 2 (Sobol 1967). There are 1, 1, 2, 2, 6, 6 and 18 primitive polynomials of degrees 1 to 7,
 * and the first dimension counts as of degree 1. */
static int max_t_of_pair(int pair) {
    static const int degrees[PACKET_DIMENSIONS] = {1, 1, 2, 3, 3, 4, 4, 5, 5, 5, 5, 5,
                                                   5, 6, 6, 6, 6, 6, 6, 7, 7, 7, 7, 7};
    return degrees[2 * (size_t)pair] + degrees[2 * (size_t)pair + 1] - 2;
}

Test(packet_sobol, each_dimension_and_each_pair_is_stratified) {
    kr_sobol_pairs_init(&pairs);
    for (size_t run = 0; run < KR_COUNT(FIRST_INDICES); run++) {
        fill_points(kr_isa_best(), (uint32_t)kr_hash(run, 0), FIRST_INDICES[run]);
        for (int dimension = 0; dimension < PACKET_DIMENSIONS; dimension++)
            cr_expect(fills_grid_evenly(dimension, 0, POINTS, 1), "dimension %d", dimension);
        for (int pair = 0; pair < KR_SOBOL_PAIRS; pair++) {
            int cells = POINTS >> max_t_of_pair(pair);
            for (int columns = 1; columns <= cells; columns *= 2)
                cr_expect(fills_grid_evenly(2 * pair, 2 * pair + 1, columns, cells / columns),
                          "pair %d in %d columns, from %u", pair, columns, FIRST_INDICES[run]);
        }
    }
}

Test(packet_sobol, every_instruction_set_gives_the_same_points) {
    static float expected[POINTS][PACKET_DIMENSIONS];
    kr_sobol_pairs_init(&pairs);
    fill_points(KR_ISA_BASELINE, 7, 0);
    memcpy(expected, points, sizeof points);
    for (int isa = KR_ISA_AVX2; isa <= (int)kr_isa_best(); isa++) {
        fill_points((kr_isa)isa, 7, 0);
        cr_expect_arr_eq(points, expected, sizeof points, "instruction set %d", isa);
    }
}

/* An estimate is unbiased only if one sample's dimensions are independent, over the keys. So each
 * two of them must fill a grid by chance, as Pearson's chi-squared test measures. */
Test(packet_sobol, the_dimensions_of_one_sample_are_jointly_uniform) {
    enum { SIDE = 8, CELLS = SIDE * SIDE };
    const double limit = 135; /* chance exceeds this once in two million tests, with 64 cells */
    kr_sobol_pairs_init(&pairs);
    for (int index = 0; index < PACKET_POINTS; index += 5) {
        for (uint32_t key = 0; key < POINTS; key++) {
            float packet[PACKET_POINTS][PACKET_DIMENSIONS];
            KR_DISPATCH(kr_isa_best(), packet_sobol_points)(&pairs, key, 0, packet);
            memcpy(points[key], packet[index], sizeof points[key]);
        }
        for (int a = 0; a < PACKET_DIMENSIONS; a++)
            for (int b = 0; b < a; b++) {
                double counts[CELLS] = {0}, expected = (double)POINTS / CELLS, chi_squared = 0;
                for (int i = 0; i < POINTS; i++)
                    counts[(int)(points[i][a] * SIDE) * SIDE + (int)(points[i][b] * SIDE)]++;
                for (int cell = 0; cell < CELLS; cell++)
                    chi_squared += pow(counts[cell] - expected, 2) / expected;
                cr_expect_lt(chi_squared, limit, "dimensions %d and %d of sample %d", a, b, index);
            }
    }
}
