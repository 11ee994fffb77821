/* Within a small window, a picture is taken as a constant, plus detail, plus noise. A pixel's
 * departure from the window's mean is then split in proportion to the two variances, as in Lee
 * 1980, "Digital Image Enhancement and Noise Filtering by Use of Local Statistics". Where noise
 * dominates, this keeps the picture's own noise, with its skew, its colour and its fireflies.
 *
 * That estimate has less variance than the noise. A draw makes up the rest by conditional
 * simulation: it adds the error that the same estimate makes on a picture of Gaussian detail and
 * noise. */
#include "lab/noise_model.h"

#include "math/random.h"

#include <float.h>

/* The radii, in pixels, of the square windows for local statistics and for bounding variances. */
#define LOCAL_RADIUS 2
#define BOUND_RADIUS 6

/* A pixel with this many times its window's mean variance has half its weight. */
#define OUTLIER_VARIANCE_RATIO 3

/* Grain counts up to this many times its expected square. Any more is an edge. */
#define MAX_GRAIN_RATIO 6

/* Replaces each pixel by the mean of the square window around it. */
static void average(const kr_plane *plane, int radius, const kr_plane *scratch) {
    kr_kernel box = {.radius = radius};
    for (int i = 0; i <= 2 * radius; i++)
        box.across[i] = box.down[i] = kr_splat(1 / (float)(2 * radius + 1));
    kr_plane_filter(plane, &box, scratch);
}

/* Filters by the same three taps across and down. */
static void filter3(const kr_plane *plane, float middle, const kr_plane *scratch) {
    kr_kernel kernel = {.radius = 1};
    for (int i = 0; i < 3; i++)
        kernel.across[i] = kernel.down[i] = kr_splat(i == 1 ? middle : 1);
    kr_plane_filter(plane, &kernel, scratch);
}

/* 0 where the denominator is. */
static kr_float4 ratio(kr_float4 numerator, kr_float4 denominator) {
    return numerator / kr_max4(denominator, kr_splat(FLT_MIN));
}

static kr_status alloc_planes(kr_plane *const *planes, size_t count, const kr_plane *like,
                              kr_arena *arena, kr_error *error) {
    for (size_t i = 0; i < count; i++)
        KR_TRY(kr_plane_alloc(planes[i], like->width, like->height, arena, error));
    return KR_OK;
}

static void release_planes(kr_plane *const *planes, size_t count, kr_arena *arena) {
    for (size_t i = 0; i < count; i++)
        kr_arena_release(arena, planes[i]->pixels);
}

/* The grain is the second difference across of the second difference down (Immerkaer 1996, "Fast
 * Noise Variance Estimation"), which is blind to gradients and to straight edges along the axes. */
kr_status kr_noise_bound(const kr_noisy_plane *picture, kr_arena *arena, kr_plane *factors,
                         kr_error *error) {
    kr_plane expected, scratch;
    kr_plane *const planes[] = {&expected, &scratch, factors};
    KR_TRY(alloc_planes(planes, KR_COUNT(planes), &picture->values, arena, error));
    for (size_t i = 0; i < kr_plane_area(factors); i++) {
        factors->pixels[i] = picture->values.pixels[i];
        expected.pixels[i] = picture->variances.pixels[i];
    }
    filter3(factors, -2, &scratch);
    filter3(&expected, 4, &scratch);
    for (int y = 0; y < factors->height; y++)
        for (int x = 0; x < factors->width; x++) {
            kr_float4 *grain = &kr_plane_row(factors, y)[x],
                      *square = &kr_plane_row(&expected, y)[x];
            if (x == 0 || y == 0 || x == factors->width - 1 || y == factors->height - 1)
                *square = kr_splat(0); /* the border lacks neighbours */
            *grain = kr_min4(*grain * *grain, *square * MAX_GRAIN_RATIO);
        }
    average(factors, BOUND_RADIUS, &scratch);
    average(&expected, BOUND_RADIUS, &scratch);
    for (size_t i = 0; i < kr_plane_area(factors); i++) {
        kr_float4 found = factors->pixels[i], wanted = expected.pixels[i];
        factors->pixels[i] = kr_select4(found < wanted, ratio(found, wanted), kr_splat(1));
    }
    release_planes(planes, 2, arena);
    return KR_OK;
}

static void find_weights(const kr_plane *variances, const kr_noise_model *m,
                         const kr_plane *scratch) {
    size_t area = kr_plane_area(variances);
    for (size_t i = 0; i < area; i++)
        m->weights.pixels[i] = variances->pixels[i];
    average(&m->weights, LOCAL_RADIUS, scratch);
    for (size_t i = 0; i < area; i++) {
        kr_float4 excess =
            ratio(variances->pixels[i], m->weights.pixels[i] * OUTLIER_VARIANCE_RATIO);
        m->weight_sums.pixels[i] = m->weights.pixels[i] = 1 / (1 + excess * excess);
    }
    average(&m->weight_sums, LOCAL_RADIUS, scratch);
}

/* Replaces each pixel by the weighted mean of its window. */
static void find_means(const kr_noise_model *m, const kr_plane *plane, const kr_plane *scratch) {
    size_t area = kr_plane_area(plane);
    for (size_t i = 0; i < area; i++)
        plane->pixels[i] *= m->weights.pixels[i];
    average(plane, LOCAL_RADIUS, scratch);
    for (size_t i = 0; i < area; i++)
        plane->pixels[i] /= m->weight_sums.pixels[i];
}

/* Each pixel counts alike, however bright it is. */
static float find_correlation(const kr_noise_model *m) {
    double products = 0, squares = 0;
    for (size_t i = 0; i < kr_plane_area(&m->expected); i++) {
        kr_float4 n = ratio(m->expected.pixels[i], m->deviations.pixels[i]);
        n = kr_max4(kr_min4(n, kr_splat(3)), kr_splat(-3));
        products += n[0] * n[1] + n[1] * n[2] + n[2] * n[0];
        squares += n[0] * n[0] + n[1] * n[1] + n[2] * n[2];
    }
    return squares > 0 ? kr_clamp((float)(products / squares), 0, 1) : 0;
}

kr_status kr_noise_model_make(const kr_noisy_plane *picture, kr_arena *arena, kr_noise_model *m,
                              kr_error *error) {
    kr_plane scratch;
    kr_plane *const planes[] = {&scratch,     &m->weights,    &m->weight_sums, &m->shares,
                                &m->expected, &m->deviations, &m->details};
    KR_TRY(alloc_planes(planes, KR_COUNT(planes), &picture->values, arena, error));
    const kr_float4 *values = picture->values.pixels, *variances = picture->variances.pixels;
    const kr_plane *means = &m->expected, *squares = &m->details, *noises = &m->deviations;
    size_t area = kr_plane_area(&scratch);
    find_weights(&picture->variances, m, &scratch);
    for (size_t i = 0; i < area; i++) {
        means->pixels[i] = values[i];
        squares->pixels[i] = values[i] * values[i];
        noises->pixels[i] = variances[i];
    }
    find_means(m, means, &scratch);
    find_means(m, squares, &scratch);
    find_means(m, noises, &scratch);
    const float count = kr_square((float)(2 * LOCAL_RADIUS + 1));
    for (size_t i = 0; i < area; i++) {
        kr_float4 mean = means->pixels[i], noise = noises->pixels[i];
        kr_float4 scatter = (squares->pixels[i] - mean * mean) * (count / (count - 1));
        kr_float4 detail = kr_max4(scatter - noise, kr_splat(0));
        /* One pixel's variance is itself noisy, so where all is noise the window's is better. */
        kr_float4 pooling = ratio(noise, noise + detail) * m->weights.pixels[i];
        kr_float4 variance = variances[i] + (noise - variances[i]) * pooling;
        m->shares.pixels[i] = ratio(variance, variance + detail);
        m->expected.pixels[i] = m->shares.pixels[i] * (values[i] - mean);
        m->deviations.pixels[i] = kr_sqrt4(variance);
        m->details.pixels[i] = kr_sqrt4(detail);
    }
    m->correlation = find_correlation(m);
    release_planes(planes, 1, arena);
    return KR_OK;
}

/* Standard normal numbers in the first three lanes, with this correlation (Box and Muller 1958). */
static kr_float4 draw_normals(kr_random *random, float correlation) {
    kr_float4 u = kr_random_next4(random), z = {0};
    for (int i = 0; i < 4; i += 2) {
        float radius = sqrtf(-2 * logf(1 - u[i]));
        z[i] = radius * cosf(2 * KR_PI * u[i + 1]);
        z[i + 1] = radius * sinf(2 * KR_PI * u[i + 1]);
    }
    return z * sqrtf(1 - correlation) + z[3] * sqrtf(correlation);
}

static kr_status draw(const kr_noise_model *m, uint64_t seed, const kr_plane *noise,
                      kr_arena *arena, kr_error *error) {
    kr_plane means, scratch;
    kr_plane *const planes[] = {&means, &scratch};
    KR_TRY(alloc_planes(planes, KR_COUNT(planes), noise, arena, error));
    kr_random random = kr_random_stream(seed, 0);
    size_t area = kr_plane_area(noise);
    for (size_t i = 0; i < area; i++) {
        kr_float4 own = m->deviations.pixels[i] * draw_normals(&random, m->correlation);
        means.pixels[i] = own + m->details.pixels[i] * draw_normals(&random, m->correlation);
        noise->pixels[i] = m->expected.pixels[i] + own - m->shares.pixels[i] * means.pixels[i];
    }
    find_means(m, &means, &scratch);
    for (size_t i = 0; i < area; i++)
        noise->pixels[i] += m->shares.pixels[i] * means.pixels[i];
    return KR_OK;
}

kr_status kr_noise_model_draw(const kr_noise_model *model, uint64_t seed, const kr_plane *noise,
                              kr_error *error) {
    kr_arena scratch = {0};
    kr_status status = draw(model, seed, noise, &scratch, error);
    kr_arena_free(&scratch);
    return status;
}
