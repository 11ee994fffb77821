/* Within a small tile, a picture is taken as a constant, plus detail, plus noise. A pixel's
 * departure from the tile's mean is then split in proportion to the two variances, as in Lee 1980,
 * "Digital Image Enhancement and Noise Filtering by Use of Local Statistics". Where noise
 * dominates, this keeps the picture's own noise, with its skew, its colour and its fireflies.
 *
 * That estimate has less variance than the noise. A draw makes up the rest by conditional
 * simulation: it adds the error that the same estimate makes on simulated detail and noise. Tiles
 * keep the noise white in this, where a sliding window would lose its middle frequencies.
 *
 * The constants were chosen by holding floors against pairs of real renders (docs/assess.md). */
#include "lab/noise_model.h"

#include "math/random.h"

/* The most pixels along a tile's side. */
enum { TILE_SIDE = 7 };

/* A pixel with this many times its tile's mean variance has half its weight. */
#define OUTLIER_VARIANCE_RATIO 3

/* Pooling raises a pixel's variance to at most this many times its own, or to its tile's typical
 * one, so that an edge's noise does not spread over a clean background. */
#define MAX_POOLING_GAIN 4

/* A departure whose square is over this many variances is detail, such as a small highlight. */
#define MAX_NOISE_SQUARE 7

/* The radius in pixels over which the expected noise is centred, and the most standard deviations
 * that it is moved by. */
enum { CENTERING_RADIUS = 5 };
#define MAX_CENTERING 0.25F

/* The correlation counts noise up to this many standard deviations. */
#define MAX_CORRELATED_NOISE 3

static kr_float4 limit(kr_float4 value, float most) {
    return kr_max4(kr_min4(value, kr_splat(most)), kr_splat(-most));
}

/* The first pixel of a tile, where tiles divide `length` pixels as evenly as they can. */
static int tile_start(int tile, int length) {
    return (int)((int64_t)tile * length / ((length + TILE_SIDE - 1) / TILE_SIDE));
}

static void average_tile(const kr_plane *plane, const kr_plane *weights, int column, int row) {
    int left = tile_start(column, plane->width), right = tile_start(column + 1, plane->width);
    int top = tile_start(row, plane->height), bottom = tile_start(row + 1, plane->height);
    kr_float4 sum = {0}, total = {0};
    for (int y = top; y < bottom; y++)
        for (int x = left; x < right; x++) {
            kr_float4 weight = weights ? kr_plane_row(weights, y)[x] : kr_splat(1);
            sum += kr_plane_row(plane, y)[x] * weight;
            total += weight;
        }
    for (int y = top; y < bottom; y++)
        for (int x = left; x < right; x++)
            kr_plane_row(plane, y)[x] = sum / total;
}

/* Replaces each pixel by the mean of its tile. `weights` may be NULL. */
static void average_tiles(const kr_plane *plane, const kr_plane *weights) {
    for (int row = 0; row * TILE_SIDE < plane->height; row++)
        for (int column = 0; column * TILE_SIDE < plane->width; column++)
            average_tile(plane, weights, column, row);
}

static void find_weights(const kr_plane *variances, const kr_plane *weights) {
    size_t area = kr_plane_area(variances);
    for (size_t i = 0; i < area; i++)
        weights->pixels[i] = variances->pixels[i];
    average_tiles(weights, NULL);
    for (size_t i = 0; i < area; i++) {
        kr_float4 excess =
            kr_share4(variances->pixels[i], weights->pixels[i] * OUTLIER_VARIANCE_RATIO);
        weights->pixels[i] = 1 / (1 + excess * excess);
    }
}

/* Weighted means over a pixel's tile. */
typedef struct tile_means {
    kr_float4 value, scatter, variance;
    kr_float4 variance_root; /* the fourth root, which a few large variances hardly move */
} tile_means;

/* One pixel's variance is itself noisy, so where the tile is all noise its mean is pooled in. */
static void split_pixel(kr_float4 value, kr_float4 variance, tile_means tile,
                        const kr_noise_model *m, size_t i) {
    kr_float4 detail = kr_max4(tile.scatter - tile.variance, kr_splat(0));
    kr_float4 noisiness = kr_share4(tile.variance, tile.variance + detail);
    kr_float4 typical = tile.variance_root * tile.variance_root;
    kr_float4 pooled = variance + (tile.variance - variance) * noisiness * m->weights.pixels[i];
    variance = kr_min4(pooled, kr_max4(variance * MAX_POOLING_GAIN, typical * typical * noisiness));
    kr_float4 departure = value - tile.value;
    detail = kr_max4(detail, departure * departure - variance * MAX_NOISE_SQUARE);
    m->shares.pixels[i] = kr_share4(variance, variance + detail);
    m->expected.pixels[i] = m->shares.pixels[i] * departure;
    m->deviations.pixels[i] = kr_sqrt4(variance);
    m->details.pixels[i] = kr_sqrt4(detail);
}

/* The model's own planes hold the tiles' means until each pixel is split. */
static void split_pixels(const kr_noisy_plane *picture, const kr_noise_model *m) {
    const kr_float4 *values = picture->values.pixels, *variances = picture->variances.pixels;
    const kr_plane *means = &m->expected, *scatters = &m->details;
    const kr_plane *noises = &m->deviations, *roots = &m->shares;
    size_t area = kr_plane_area(means);
    for (size_t i = 0; i < area; i++) {
        means->pixels[i] = values[i];
        noises->pixels[i] = variances[i];
        roots->pixels[i] = kr_sqrt4(kr_sqrt4(variances[i]));
    }
    average_tiles(means, &m->weights);
    average_tiles(noises, &m->weights);
    average_tiles(roots, &m->weights);
    for (size_t i = 0; i < area; i++)
        scatters->pixels[i] = (values[i] - means->pixels[i]) * (values[i] - means->pixels[i]);
    average_tiles(scatters, &m->weights);
    for (size_t i = 0; i < area; i++) {
        const tile_means tile = {means->pixels[i], scatters->pixels[i], noises->pixels[i],
                                 roots->pixels[i]};
        split_pixel(values[i], variances[i], tile, m, i);
    }
}

/* How much of a shift in the expected noise a pixel takes. */
static kr_float4 mobility(const kr_noise_model *m, size_t i) {
    return m->shares.pixels[i] * m->deviations.pixels[i] * m->weights.pixels[i];
}

/* Noise has a mean of zero, but a tile's mean leaves out its fireflies, and so is too low. */
static kr_status center(const kr_noise_model *m, kr_arena *arena, kr_error *error) {
    kr_plane biases, mobilities, scratch;
    kr_plane *const planes[] = {&biases, &mobilities, &scratch};
    for (size_t i = 0; i < KR_COUNT(planes); i++)
        KR_TRY(kr_plane_alloc(planes[i], m->shares.width, m->shares.height, arena, error));
    size_t area = kr_plane_area(&scratch);
    for (size_t i = 0; i < area; i++) {
        biases.pixels[i] = m->expected.pixels[i];
        mobilities.pixels[i] = mobility(m, i);
    }
    kr_plane_blur(&biases, CENTERING_RADIUS, &scratch);
    kr_plane_blur(&mobilities, CENTERING_RADIUS, &scratch);
    for (size_t i = 0; i < area; i++)
        m->expected.pixels[i] -=
            limit(kr_share4(biases.pixels[i], mobilities.pixels[i]), MAX_CENTERING) *
            mobility(m, i);
    for (size_t i = 0; i < KR_COUNT(planes); i++)
        kr_arena_release(arena, planes[i]->pixels);
    return KR_OK;
}

/* Each pixel counts alike, however bright it is. */
static float find_correlation(const kr_noise_model *m) {
    double products = 0, squares = 0;
    for (size_t i = 0; i < kr_plane_area(&m->expected); i++) {
        kr_float4 n =
            limit(kr_share4(m->expected.pixels[i], m->deviations.pixels[i]), MAX_CORRELATED_NOISE);
        products += n[0] * n[1] + n[1] * n[2] + n[2] * n[0];
        squares += kr_dot(n, n);
    }
    return squares > 0 ? kr_clamp((float)(products / squares), 0, 1) : 0;
}

kr_status kr_noise_model_make(const kr_noisy_plane *picture, kr_arena *arena, kr_noise_model *m,
                              kr_error *error) {
    kr_plane *const planes[] = {&m->weights, &m->shares, &m->expected, &m->deviations, &m->details};
    for (size_t i = 0; i < KR_COUNT(planes); i++)
        KR_TRY(
            kr_plane_alloc(planes[i], picture->values.width, picture->values.height, arena, error));
    find_weights(&picture->variances, &m->weights);
    split_pixels(picture, m);
    KR_TRY(center(m, arena, error));
    m->correlation = find_correlation(m);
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

kr_status kr_noise_model_condition(const kr_noise_model *m, uint64_t seed, const kr_plane *noise,
                                   kr_arena *arena, kr_error *error) {
    kr_plane simulated;
    KR_TRY(kr_plane_alloc(&simulated, noise->width, noise->height, arena, error));
    kr_random random = kr_random_stream(seed, 1);
    size_t area = kr_plane_area(noise);
    for (size_t i = 0; i < area; i++) {
        simulated.pixels[i] =
            noise->pixels[i] + m->details.pixels[i] * draw_normals(&random, m->correlation);
        noise->pixels[i] += m->expected.pixels[i] - m->shares.pixels[i] * simulated.pixels[i];
    }
    average_tiles(&simulated, &m->weights);
    for (size_t i = 0; i < area; i++)
        noise->pixels[i] += m->shares.pixels[i] * simulated.pixels[i];
    kr_arena_release(arena, simulated.pixels);
    return KR_OK;
}

kr_status kr_noise_model_draw(const kr_noise_model *m, uint64_t seed, kr_arena *arena,
                              kr_plane *noise, kr_error *error) {
    KR_TRY(kr_plane_alloc(noise, m->shares.width, m->shares.height, arena, error));
    kr_random random = kr_random_stream(seed, 0);
    for (size_t i = 0; i < kr_plane_area(noise); i++)
        noise->pixels[i] = m->deviations.pixels[i] * draw_normals(&random, m->correlation);
    return kr_noise_model_condition(m, seed, noise, arena, error);
}
