/* Piecewise-constant distributions over the unit square, against their weights. */
#include "math/distribution_2d.h"
#include "support/support.h"

SUITE(distribution_2d);

/* Weights that span many orders of magnitude, with empty cells and one empty row. */
static float weight_at(size_t x, size_t y) {
    kr_random random = kr_random_stream(x, y);
    return y == 1 || kr_random_next(&random) < 0.3F ? 0 : expf(uniform(&random, -6, 6));
}

static kr_distribution_2d distribution_of(size_t width, size_t height, double *mean) {
    kr_distribution_2d distribution;
    assert_ok(kr_distribution_2d_alloc(&distribution, width, height, &arena, &error));
    *mean = 0;
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++)
            *mean += (kr_distribution_2d_weights(&distribution, y)[x] = weight_at(x, y)) /
                     (double)(width * height);
    kr_distribution_2d_finish(&distribution);
    return distribution;
}

Test(distribution_2d, guide_tables_find_the_item_that_holds_the_number) {
    const size_t sizes[][2] = {{1, 1}, {3, 5}, {64, 32}, {1000, 7}, {2051, 2050}};
    kr_random random = kr_random_stream(1, 0);
    for (size_t i = 0; i < KR_COUNT(sizes); i++) {
        double mean = 0;
        const kr_guided_cdfs columns = distribution_of(sizes[i][0], sizes[i][1], &mean).columns;
        int wrong = 0;
        for (size_t round = 0; round < 20000; round++) {
            size_t row = round % sizes[i][1];
            const float *cdf = kr_guided_cdf(&columns, row);
            float on_boundary = cdf[round / 3 % (columns.count + 1)];
            const float choices[] = {kr_random_next(&random), on_boundary,
                                     nextafterf(on_boundary, 0)};
            float u = kr_min(choices[round % 3], KR_BELOW_ONE);
            size_t item = kr_guided_cdf_find(&columns, row, u);
            wrong += !(item < columns.count && cdf[item] <= u && u < cdf[item + 1]);
        }
        cr_expect_eq(wrong, 0, "%d with %zu columns", wrong, columns.count);
    }
}

Test(distribution_2d, samples_fall_in_proportion_to_the_weights_and_report_that_pdf) {
    enum { WIDTH = 7, HEIGHT = 5, SIDE = 512 };
    double mean = 0, shares[HEIGHT][WIDTH] = {0}, worst = 0;
    kr_distribution_2d distribution = distribution_of(WIDTH, HEIGHT, &mean);
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++) {
            float pdf = 0;
            kr_uv u = {((float)i + 0.5F) / SIDE, ((float)j + 0.5F) / SIDE};
            kr_uv point = kr_distribution_2d_sample(&distribution, u, &pdf);
            size_t x = (size_t)(point.u * WIDTH), y = (size_t)(point.v * HEIGHT);
            shares[y][x] += 1.0 / (SIDE * SIDE);
            worst = fmax(worst, fabs(pdf - weight_at(x, y) / mean));
            worst = fmax(worst, fabsf(pdf - kr_distribution_2d_pdf(&distribution, point)));
        }
    expect_near(worst, 0, 1e-4, "the worst error in a pdf");
    for (size_t y = 0; y < HEIGHT; y++)
        for (size_t x = 0; x < WIDTH; x++)
            expect_near(shares[y][x], weight_at(x, y) / mean / (WIDTH * HEIGHT), 2.0 / SIDE,
                        "cell %zu, %zu", x, y);
}
