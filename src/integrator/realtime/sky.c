#include "integrator/realtime/sky.h"

#include "math/warp.h"

enum {
    /* The sky is integrated with this many uniform directions, and as many from its own sampling.
     */
    SAMPLES = 4096,
    /* The steps of Lloyd's algorithm that place the directions. */
    LLOYD_STEPS = 12
};

/* The golden angle, in turns. */
#define GOLDEN_TURN 0.38196601125

/* One direction of the integral, with its share of the irradiance. */
typedef struct sky_sample {
    kr_vec3 direction;
    kr_rgb irradiance;
} sky_sample;

/* Point `i` of a spherical Fibonacci lattice, whose `count` points are spread evenly. */
static kr_vec3 fibonacci_direction(int i, int count) {
    return kr_warp_sphere(((float)i + 0.5F) / (float)count, (float)fmod(i * GOLDEN_TURN, 1));
}

/* The light's own samples find a small sun, and the uniform ones reach the dim parts that those
 * leave out. They are combined by the balance heuristic. */
static void take_samples(const kr_light *light, const kr_sobol *sobol, sky_sample *samples) {
    for (int i = 0; i < 2 * SAMPLES; i++) {
        kr_light_sample chosen = {.direction = fibonacci_direction(i / 2, SAMPLES)};
        if (i % 2 && !light->is_uniform)
            light->sample(light, kr_splat(0), kr_sobol_point(sobol, 0, (uint32_t)i / 2), &chosen);
        float pdf = 0;
        const kr_rgb radiance = light->radiance(light, chosen.direction, &pdf);
        samples[i] = (sky_sample){chosen.direction, radiance / (SAMPLES * (pdf + 1 / (4 * KR_PI)))};
    }
}

/* Evaluates each harmonic in a direction. */
static void harmonics_at(kr_vec3 d, float y[KR_SKY_HARMONICS]) {
    const float band_0 = sqrtf(1 / (4 * KR_PI)), band_1 = sqrtf(3 / (4 * KR_PI)),
                band_2 = sqrtf(15 / (4 * KR_PI));
    y[0] = band_0;
    y[1] = band_1 * d[1];
    y[2] = band_1 * d[2];
    y[3] = band_1 * d[0];
    y[4] = band_2 * d[0] * d[1];
    y[5] = band_2 * d[1] * d[2];
    y[6] = band_2 / sqrtf(12) * (3 * d[2] * d[2] - 1);
    y[7] = band_2 * d[0] * d[2];
    y[8] = band_2 / 2 * (d[0] * d[0] - d[1] * d[1]);
}

int kr_sky_nearest_direction(const kr_sky *sky, kr_vec3 direction) {
    int nearest = 0;
    float best = -INFINITY;
    for (int i = 0; i < sky->count; i++) {
        const float cosine = kr_dot(sky->directions[i].direction, direction);
        nearest = cosine > best ? i : nearest;
        best = kr_max(best, cosine);
    }
    return nearest;
}

/* One step of Lloyd's algorithm: each direction takes the samples that are nearest to it, and moves
 * to their centroid. For a narrow cluster, the mean of 1 - cos is its variance along one axis. */
static void move_to_centroids(kr_sky *sky, const sky_sample *samples) {
    kr_vec3 centroids[KR_MAX_SKY_DIRECTIONS] = {{0}};
    kr_rgb sums[KR_MAX_SKY_DIRECTIONS] = {{0}};
    for (const sky_sample *sample = samples; sample < samples + 2 * SAMPLES; sample++) {
        const int nearest = kr_sky_nearest_direction(sky, sample->direction);
        centroids[nearest] += sample->direction * kr_mean3(sample->irradiance);
        sums[nearest] += sample->irradiance;
    }
    for (int i = 0; i < sky->count; i++) {
        const float power = kr_mean3(sums[i]);
        const kr_vec3 mean = power > 0 ? centroids[i] / power : sky->directions[i].direction;
        sky->directions[i] = (kr_sky_direction){kr_normalize_or(mean, sky->directions[i].direction),
                                                sums[i], kr_sqrt(1 - kr_length(mean))};
    }
}

kr_status kr_sky_build(const kr_light *light, const kr_sobol *sobol, int count, kr_arena *arena,
                       const kr_sky **result, kr_error *error) {
    kr_sky *sky = NULL;
    sky_sample *samples = NULL;
    KR_TRY(KR_ALLOC(arena, sky, 1, error));
    KR_TRY(KR_ALLOC(arena, samples, 2 * SAMPLES, error));
    take_samples(light, sobol, samples);
    for (const sky_sample *sample = samples; sample < samples + 2 * SAMPLES; sample++) {
        float y[KR_SKY_HARMONICS];
        harmonics_at(sample->direction, y);
        for (int i = 0; i < KR_SKY_HARMONICS; i++)
            sky->harmonics[i] += sample->irradiance * y[i];
    }
    sky->count = count;
    for (int i = 0; i < count; i++)
        sky->directions[i].direction = fibonacci_direction(i, count);
    for (int step = 0; step < LLOYD_STEPS; step++)
        move_to_centroids(sky, samples);
    kr_arena_release(arena, samples);
    *result = sky;
    return KR_OK;
}

/* The factors are those of the clamped cosine in each band (Ramamoorthi and Hanrahan 2001, equation
 * 9). */
kr_rgb kr_sky_irradiance(const kr_sky *sky, kr_vec3 normal) {
    float y[KR_SKY_HARMONICS];
    harmonics_at(normal, y);
    kr_rgb sum = {0};
    for (int i = 0; i < KR_SKY_HARMONICS; i++)
        sum += sky->harmonics[i] * (y[i] * (i == 0 ? KR_PI : i < 4 ? 2 * KR_PI / 3 : KR_PI / 4));
    return kr_max4(sum, kr_splat(0));
}
