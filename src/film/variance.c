#include "film/variance.h"

#include <string.h>

static int64_t run_length(int64_t count) {
    int64_t length = 1;
    while (length * KR_VARIANCE_RUNS < count)
        length *= 2;
    return length;
}

int64_t kr_variance_runs(int64_t count) {
    return (count - 1) / run_length(count) + 1;
}

void kr_variance_note(double *marks, const double *sums, int64_t count) {
    int64_t length = run_length(count);
    if (length > 1 && count == length * KR_VARIANCE_RUNS / 2 + 1)
        for (size_t run = 0; run < KR_VARIANCE_RUNS / 2; run++)
            memcpy(&marks[3 * run], &marks[3 * (2 * run + 1)], 3 * sizeof *marks);
    memcpy(&marks[3 * ((count - 1) / length)], sums, 3 * sizeof *marks);
}

/* The last run may be short, so each is weighted by its length. */
double kr_variance_resolve(const double *marks, int channel, int64_t count) {
    int64_t length = run_length(count), runs = kr_variance_runs(count);
    double mean = marks[3 * (runs - 1) + channel] / (double)count, scatter = 0, before = 0;
    if (runs == 1)
        return mean * mean;
    for (int64_t run = 0; run < runs; run++) {
        double size = (double)(run + 1 < runs ? length : count - run * length);
        double excess = marks[3 * run + channel] - before - size * mean;
        scatter += excess * excess / size;
        before = marks[3 * run + channel];
    }
    return scatter / (double)((runs - 1) * count);
}
