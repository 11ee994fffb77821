#include "lab/gate/spatial_noise.h"

/* Squared residuals are averaged over the pixels within this distance. */
enum { SMOOTHING_RADIUS = 2 };

/* An average of fewer squared residuals than this is filled up with the picture's typical one. */
enum { MIN_SQUARES = 20 };

/* A variance that hides any difference, and whose square is finite. */
#define UNKNOWN_VARIANCE 1e100

/* The sum of the finite values within `radius` of a pixel, itself included, and their number. */
static double sum_around(const kr_gate_pictures *p, const double *values, int x, int y, int radius,
                         int *count) {
    kr_neighborhood around = kr_neighborhood_of(p, x, y, radius);
    double sum = 0;
    *count = 0;
    for (int v = around.top; v < around.bottom; v++)
        for (int u = around.left; u < around.right; u++) {
            double value = values[(size_t)v * (size_t)p->width + (size_t)u];
            sum += isfinite(value) ? value : 0;
            *count += isfinite(value);
        }
    return sum;
}

/* The square of a value less the mean of its neighbours, scaled so that its expectation is the
 * variance where the noise is even. A value without neighbours may be all noise. */
static double squared_residual(const kr_gate_pictures *p, const double *values, int x, int y) {
    double value = values[(size_t)y * (size_t)p->width + (size_t)x];
    int count = 0;
    double others = sum_around(p, values, x, y, 1, &count) - value;
    if (count <= 1)
        return value * value;
    double residual = value - others / (count - 1);
    return residual * residual * (count - 1) / count;
}

/* The mean of the finite squares, which stands in for the absent ones. Too few of them may agree by
 * chance, and then nothing is known. */
static double typical_square(const double *squares, size_t area) {
    double sum = 0;
    size_t count = 0;
    for (size_t i = 0; i < area; i++) {
        sum += isfinite(squares[i]) ? squares[i] : 0;
        count += isfinite(squares[i]);
    }
    return count > KR_SPATIAL_FREEDOM ? sum / (double)count : UNKNOWN_VARIANCE;
}

/* A pixel's own residual counts in full, so that a firefly brings its own variance. */
void kr_spatial_variance(const kr_gate_pictures *p, double *values, double *scratch) {
    double *square = scratch;
    for (int y = 0; y < p->height; y++)
        for (int x = 0; x < p->width; x++)
            *square++ = squared_residual(p, values, x, y);
    double typical = typical_square(scratch, kr_window_area(&p->input->window));
    square = scratch;
    for (int y = 0; y < p->height; y++)
        for (int x = 0; x < p->width; x++, square++) {
            int count = 0;
            double sum = sum_around(p, scratch, x, y, SMOOTHING_RADIUS, &count);
            int absent = count < MIN_SQUARES ? MIN_SQUARES - count : 0;
            double mean = (sum + absent * typical) / (count + absent);
            *values++ = isfinite(*square) ? fmax(*square, mean) : 0;
        }
}
