/* The variance of a pixel's mean, from the scatter among runs of its samples.
 *
 * Sobol samples are not independent, so their own scatter can overstate the variance many times.
 * That among long runs comes much closer. There are up to eight runs, of a power of two samples
 * each; when they are full, neighbours merge. */
#pragma once

#include <stdint.h>

/* The pixel's red, green and blue sums at the end of each run. */
enum { KR_VARIANCE_RUNS = 8, KR_VARIANCE_SUMS = 3 * KR_VARIANCE_RUNS };

/* The number of runs among `count` samples. */
int64_t kr_variance_runs(int64_t count);

/* After each sample. `sums` are the pixel's three, over `count` samples. */
void kr_variance_note(double *marks, const double *sums, int64_t count);

/* A single sample gives its square, whose expectation is an upper bound. */
double kr_variance_resolve(const double *marks, int channel, int64_t count);
