/* Student's test on the sums over squares of every size. Small squares find a local change, or
 * changes that cancel in a larger sum; large ones find a faint change. The sides are powers of two,
 * and squares of one size overlap by half, so that no change falls between them. */
#pragma once

#include "lab/gate/difference.h"

/* Which sign of a gap counts against the test. */
typedef enum kr_tails { KR_BOTH_TAILS, KR_UPPER_TAIL, KR_LOWER_TAIL } kr_tails;

/* One quantity's differences in every pixel, and how to test them. */
typedef struct kr_square_test {
    const char *channel; /* its name must last as long as the gate's result */
    kr_gate_statistic statistic;
    kr_difference *pixels; /* rows from the top; the test uses them up */
    /* This test's part of the gate's false alarms. By Bonferroni's rule, it is split evenly among
     * the sizes of square, and then among the squares of each size. */
    double share;
    kr_tails tails;
    double min_freedom; /* the degrees of freedom that any square has at least */
    /* NULL, or room for a difference a pixel, to test by chi-square too. That finds a pattern of
     * changes, each of which is too faint to fail alone. */
    kr_difference *chi_square_terms;
    /* NULL, or for each pixel the smallest relative bias that a square around it would reveal,
     * which the test lowers unless it is NaN: among all squares, and among those up to
     * KR_GATE_LOCAL_SIDE. */
    float *smallest_bias, *smallest_local_bias;
} kr_square_test;

/* Runs the test, and notes its worst and its failed squares in `gate`, growing the list in
 * `arena`. */
kr_status kr_test_squares(const kr_gate_pictures *pictures, const kr_square_test *test,
                          kr_arena *arena, kr_gate *gate, kr_error *error);

/* Sorts the gate's failed squares, drops those that overlap a worse one of the same layer, and
 * keeps no more than KR_GATE_MAX_SQUARES. */
void kr_prune_squares(kr_gate *gate);
