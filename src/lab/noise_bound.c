/* The grain at a pixel is the second difference across of the second difference down (Immerkaer
 * 1996, "Fast Noise Variance Estimation"). It is blind to gradients, so in a smooth picture it is
 * noise alone, and detail can only add to it. */
#include "lab/noise_model.h"

/* The radius, in pixels, of the square window over which the grain is averaged. */
enum { WINDOW_RADIUS = 6 };

/* The grain's variance where every pixel has a variance of 1: the sum of its squared taps. */
#define GRAIN_GAIN 36

/* Grain counts up to this many times its expected square. Any more is an edge. */
#define MAX_GRAIN_RATIO 6

/* Sums over a window. */
typedef struct grain {
    kr_plane found, expected; /* the grain's square, and what the variances predict of it */
    kr_plane ratios, counts;  /* the one over the other, and the pixels where that has a value */
} grain;

/* Filters by the taps 1, `middle` and 1, across and down. */
static void filter_three(const kr_plane *plane, float middle, const kr_plane *scratch) {
    kr_kernel kernel = {.radius = 1};
    for (int i = 0; i < 3; i++)
        kernel.across[i] = kernel.down[i] = kr_splat(i == 1 ? middle : 1);
    kr_plane_filter(plane, &kernel, scratch);
}

/* The border is left out, since it lacks neighbours. */
static void measure_grain(const kr_noisy_plane *picture, const grain *g, const kr_plane *scratch) {
    for (size_t i = 0; i < kr_plane_area(scratch); i++) {
        g->found.pixels[i] = picture->values.pixels[i];
        g->expected.pixels[i] = picture->variances.pixels[i];
    }
    filter_three(&g->found, -2, scratch);
    filter_three(&g->expected, 4, scratch);
    for (int y = 0; y < scratch->height; y++)
        for (int x = 0; x < scratch->width; x++) {
            size_t i = (size_t)y * (size_t)scratch->width + (size_t)x;
            if (x == 0 || y == 0 || x == scratch->width - 1 || y == scratch->height - 1)
                g->expected.pixels[i] = kr_splat(0);
            kr_float4 found = g->found.pixels[i], expected = g->expected.pixels[i];
            g->found.pixels[i] = kr_min4(found * found, expected * MAX_GRAIN_RATIO);
            g->ratios.pixels[i] = kr_share4(g->found.pixels[i], expected);
            g->counts.pixels[i] = kr_share4(expected, expected);
        }
}

/* The ratio of a window's sums is that of its noisiest pixels, such as those on an edge. Quiet
 * pixels beside them take the mean of the ratios instead. */
kr_status kr_noise_bound(const kr_noisy_plane *picture, kr_arena *arena, kr_plane *factors,
                         kr_error *error) {
    grain g;
    kr_plane *const sums[] = {&g.found, &g.expected, &g.ratios, &g.counts};
    int width = picture->values.width, height = picture->values.height;
    KR_TRY(kr_plane_alloc(factors, width, height, arena, error));
    for (size_t i = 0; i < KR_COUNT(sums); i++)
        KR_TRY(kr_plane_alloc(sums[i], width, height, arena, error));
    measure_grain(picture, &g, factors);
    for (size_t i = 0; i < KR_COUNT(sums); i++)
        kr_plane_blur(sums[i], WINDOW_RADIUS, factors);
    for (size_t i = 0; i < kr_plane_area(factors); i++) {
        kr_float4 expected = g.expected.pixels[i], own = picture->variances.pixels[i] * GRAIN_GAIN;
        kr_float4 of_noisiest = kr_share4(g.found.pixels[i], expected);
        kr_float4 of_all = kr_share4(g.ratios.pixels[i], g.counts.pixels[i]);
        kr_float4 factor = of_all + (of_noisiest - of_all) * kr_share4(own, own + expected);
        factors->pixels[i] = kr_select4(expected > 0, kr_min4(factor, kr_splat(1)), kr_splat(1));
    }
    for (size_t i = 0; i < KR_COUNT(sums); i++)
        kr_arena_release(arena, sums[i]->pixels);
    return KR_OK;
}
