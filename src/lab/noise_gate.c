/* Welch's test on the sums over squares of several sizes: large ones find a faint bias, and small
 * ones a local one. Bonferroni's rule shares the chance of a false alarm among them all. */
#include "lab/noise_gate.h"

#define FALSE_ALARMS 1e-4
#define ONE_IN_A_HUNDRED 2.33 /* as a normal deviate */

/* Relative differences that are no bias: those of half floats and of instruction sets. */
#define ROUNDING 2e-4

static const int SIDES[] = {8, 32, 128, KR_MAX_IMAGE_SIDE};

typedef struct sums {
    double reference, gap, noisy_reference;
    double variances[2], borrowed[2];
    double variance_squares; /* each pixel's, over its degrees of freedom */
} sums;

typedef struct gate {
    const kr_pair *pair;
    const kr_noise *noises[2];
} gate;

/* The layer comes from five to eight runs, or from fewer samples than that. */
static double freedom_of(const kr_noise *noise) {
    return noise->samples ? fmax(fmin(noise->samples - 1, 4), 1) : 4;
}

static double samples_at(const kr_noise *noise, int x, int y) {
    return noise->counts.pixels ? kr_plane_row(&noise->counts, y)[x][0] : (double)noise->samples;
}

/* A render with few samples usually misses the rare bright ones, and then underrates its own noise.
 * So it is taken to be at least as noisy as the other would be with as few: by this factor. */
static double borrowing(const kr_noise *own, const kr_noise *other, int x, int y) {
    double few = samples_at(own, x, y), many = samples_at(other, x, y);
    return few > 0 && (few < many || !own->variance.pixels) ? many / few : 0;
}

static sums sum_square(const gate *g, int left, int top, int side, int channel) {
    const kr_plane *a = &g->pair->reference;
    sums s = {0};
    for (int y = top; y < top + side && y < a->height; y++)
        for (int x = left; x < left + side && x < a->width; x++) {
            double weight = kr_plane_row(a, y)[x][3], value = kr_plane_row(a, y)[x][channel],
                   both = 0;
            s.reference += weight * value;
            s.gap += weight * (kr_plane_row(&g->pair->test, y)[x][channel] - value);
            for (int i = 0; i < 2; i++) {
                const kr_plane *layer = &g->noises[i]->variance;
                double variance =
                    layer->pixels ? weight * weight * kr_max(kr_plane_row(layer, y)[x][channel], 0)
                                  : 0;
                s.variances[i] += variance;
                s.borrowed[1 - i] += variance * borrowing(g->noises[1 - i], g->noises[i], x, y);
                s.variance_squares += variance * variance / freedom_of(g->noises[i]);
                both += variance;
            }
            s.noisy_reference += both > pow(ROUNDING * weight * value, 2) ? weight * value : 0;
        }
    return s;
}

static double deviation_of(const sums *s) {
    return sqrt(pow(ROUNDING * s->reference, 2) + 1e-60 + fmax(s->variances[0], s->borrowed[0]) +
                fmax(s->variances[1], s->borrowed[1]));
}

/* Welch and Satterthwaite's. */
static double freedom_of_sum(const sums *s) {
    double total = s->variances[0] + s->variances[1];
    return s->variance_squares > 0 ? total * total / s->variance_squares : 1e9;
}

/* Wallace 1959's bound from Student's t to a normal deviate, and back. */
static double normal_of_t(double t, double freedom) {
    return sqrt((freedom - 0.5) * log1p(t * t / freedom));
}

static double t_of_normal(double z, double freedom) {
    return sqrt(freedom * expm1(z * z / (freedom - 0.5)));
}

/* The deviate that is passed, on either side, with this chance. */
static double normal_limit(double chance) {
    double low = 0, high = 16;
    for (int i = 0; i < 40; i++) {
        double middle = (low + high) / 2;
        *(erfc(middle / sqrt(2)) > chance ? &low : &high) = middle;
    }
    return high;
}

static void test_squares(const gate *g, int side, double chance, kr_gate *result) {
    int width = g->pair->reference.width, height = g->pair->reference.height;
    double count = 3 * ceil((double)width / side) * ceil((double)height / side);
    double limit = normal_limit(chance / count);
    for (int y = 0; y < height; y += side)
        for (int x = 0; x < width; x += side)
            for (int c = 0; c < 3; c++) {
                sums s = sum_square(g, x, y, side, c);
                double deviation = deviation_of(&s), freedom = freedom_of_sum(&s);
                double sigmas = normal_of_t(s.gap / deviation, freedom),
                       bias = result->smallest_bias;
                if (count == 3 && s.reference > 0) {
                    double lit = s.noisy_reference > 0 ? s.noisy_reference : s.reference;
                    bias = fmax(bias,
                                t_of_normal(limit + ONE_IN_A_HUNDRED, freedom) * deviation / lit);
                }
                if (sigmas / limit >= result->sigmas / result->limit)
                    *result = (kr_gate){
                        sigmas <= limit, 0,    x, y, side, c, s.gap == 0 ? 0 : s.gap / s.reference,
                        sigmas,          limit};
                result->smallest_bias = bias;
            }
}

kr_gate kr_noise_gate(const kr_pair *pair, const kr_noise *reference, const kr_noise *test) {
    const gate g = {pair, {reference, test}};
    const int scales = KR_COUNT(SIDES);
    int longest = pair->test.width > pair->test.height ? pair->test.width : pair->test.height;
    kr_gate result = {.limit = 1};
    for (int i = 0; i < scales && (i == 0 || SIDES[i - 1] < longest); i++)
        test_squares(&g, SIDES[i] < longest ? SIDES[i] : longest, FALSE_ALARMS / scales, &result);
    return result;
}

/* Alpha has no variance layer. But a sample's is from 0 to 1, so its variance is at most a (1 - a),
 * where a is the mean of both renders' samples. */
kr_status kr_noise_gate_alpha(const kr_pair *alphas, const kr_noise noises[2], kr_arena *arena,
                              kr_gate *overall, kr_error *error) {
    const kr_plane *a = &alphas->reference, *b = &alphas->test;
    kr_noise own[2] = {noises[0], noises[1]};
    for (int i = 0; i < 2; i++)
        KR_TRY(kr_plane_alloc(&own[i].variance, a->width, a->height, arena, error));
    for (int y = 0; y < a->height; y++)
        for (int x = 0; x < a->width; x++) {
            const float counts[] = {(float)fmax(samples_at(&own[0], x, y), 1),
                                    (float)fmax(samples_at(&own[1], x, y), 1)};
            float mean = kr_lerp(kr_plane_row(a, y)[x][0], kr_plane_row(b, y)[x][0],
                                 counts[1] / (counts[0] + counts[1]));
            for (int i = 0; i < 2; i++)
                kr_plane_row(&own[i].variance, y)[x] = kr_splat(mean * (1 - mean) / counts[i]);
        }
    kr_gate result = kr_noise_gate(alphas, &own[0], &own[1]);
    result.channel = 3;
    result.smallest_bias = overall->smallest_bias;
    *overall = result.passed ? *overall : result;
    return KR_OK;
}
