#include "lab/gate/difference.h"

/* The tolerance for half floats and instruction sets, relative to a value. The gate's limits are
 * above four deviations, and a half float is within 4.9e-4 of the value that it stands for. */
#define RELATIVE_ROUNDING 2e-4

/* The tolerance near zero, where half floats are 6e-8 apart. */
#define ABSOLUTE_ROUNDING 1e-8

/* The largest half float, which an EXR holds in place of any larger value. */
#define MAX_HALF 65504

/* Stands for a gap between a finite value and one that is not. Its square is finite. */
#define ENDLESS_GAP 1e100

/* A picture without noise counts as having this many times the samples of the other. */
#define MAX_SAMPLE_RATIO 1000.0

/* So many degrees of freedom that Student's distribution is the normal one. */
#define MAX_FREEDOM 1e9

bool kr_is_rounding(double reference, double test) {
    double tolerance = RELATIVE_ROUNDING * fabs(reference) + ABSOLUTE_ROUNDING;
    return reference == test || fmin(reference, test) == MAX_HALF ||
           (isfinite(reference) && fabs(test - reference) <= KR_ROUNDING_TOLERANCES * tolerance);
}

/* However far apart two pixels are, one picture's n samples may be the most extreme of all N by
 * chance: once in C(N, n) times. A squared normal deviate of n (1 + ln(N / n)) is about as rare as
 * the square root of that, and one pixel is never taken to show more. */
static double max_squared_deviate(const kr_gate_pictures *p, int x, int y) {
    double a = kr_gate_samples(p, KR_REFERENCE, x, y), b = kr_gate_samples(p, KR_TEST, x, y);
    double fewer = fmin(a, b);
    return fewer * (1 + log(fmin((a + b) / fewer, MAX_SAMPLE_RATIO)));
}

kr_difference kr_difference_start(const kr_gate_pictures *p, kr_channel_pair channel, double scale,
                                  int x, int y) {
    double reference = kr_gate_value(p, channel, KR_REFERENCE, x, y);
    double test = kr_gate_value(p, channel, KR_TEST, x, y);
    if (!isfinite(reference) || !isfinite(test))
        return (kr_difference){.weight = 1,
                               .gap = isfinite(reference) == isfinite(test) ? 0 : ENDLESS_GAP};
    double gap = fmin(reference, test) == MAX_HALF ? 0 : test - reference;
    return (kr_difference){.weight = 1,
                           .reference = reference,
                           .gap = gap,
                           .tolerance =
                               RELATIVE_ROUNDING * fmax(fabs(reference), scale) + ABSOLUTE_ROUNDING,
                           .added_variance = gap * gap / max_squared_deviate(p, x, y)};
}

double kr_sample_ratio(const kr_gate_pictures *p, int x, int y, int *more) {
    const double samples[] = {kr_gate_samples(p, KR_REFERENCE, x, y),
                              kr_gate_samples(p, KR_TEST, x, y)};
    *more = samples[KR_TEST] > samples[KR_REFERENCE] ? KR_TEST : KR_REFERENCE;
    return isinf(samples[*more]) ? 0 : samples[*more] / samples[1 - *more];
}

void kr_differences_weigh(const kr_gate_pictures *p, kr_difference *pixels) {
    const kr_plane *mask = &p->input->mask;
    for (size_t i = 0; mask->pixels && i < kr_plane_area(mask); i++) {
        kr_difference *d = &pixels[i];
        double weight = mask->pixels[i][0], square = weight * weight;
        d->weight *= weight;
        d->reference *= weight;
        d->gap *= weight;
        d->brightness *= weight;
        d->tolerance *= weight;
        d->variance *= square;
        d->borrowed_variance *= square;
        d->neighbor_variance *= square;
        d->added_variance *= square;
        d->variance_square *= square * square;
    }
}

void kr_difference_add(kr_difference *a, const kr_difference *b) {
    a->weight += b->weight;
    a->reference += b->reference;
    a->gap += b->gap;
    a->brightness += b->brightness;
    a->tolerance += b->tolerance;
    a->variance += b->variance;
    a->borrowed_variance += b->borrowed_variance;
    a->neighbor_variance += b->neighbor_variance;
    a->added_variance += b->added_variance;
    a->variance_square += b->variance_square;
}

static double total_variance(const kr_difference *d) {
    double estimate = d->variance > d->borrowed_variance ? d->variance : d->borrowed_variance;
    estimate = estimate > d->neighbor_variance ? estimate : d->neighbor_variance;
    return estimate + d->added_variance + d->tolerance * d->tolerance;
}

double kr_difference_deviation(const kr_difference *d) {
    return sqrt(total_variance(d) + 1e-60);
}

double kr_difference_freedom(const kr_difference *d) {
    double variance = total_variance(d);
    return d->variance_square > 0
               ? fmax(fmin(variance * variance / d->variance_square, MAX_FREEDOM), 1)
               : MAX_FREEDOM;
}

double kr_normal_of_t(double t, double freedom) {
    return sqrt((freedom - 0.5) * log1p(t * t / freedom));
}

double kr_t_of_normal(double z, double freedom) {
    return sqrt(freedom * expm1(z * z / (freedom - 0.5)));
}
