/* Looking up the cache for Russian roulette and splitting: the bins of a ray, and its factor. */
#include "guiding/rrs_cache.h"

/* The optical depth, in strands, with half of the depth bins below it. Their edges are then at 0.4,
 * 1, 1.8, 3, 5, 9 and 21 strands. */
#define MIDDLE_DEPTH 3

/* Scales sqrt(1 - cos) of a difference in inclination onto its bins, so that the last bin starts at
 * about 60 degrees. */
#define INCLINATION_SCALE 1.2F

/* The floor on a squared product of cosines, for a ray or a light that lies along the strand. */
#define MIN_SQUARED_COSINES 1e-6F

/* Returns which of `count` equal bins from 0 to 1 each lane falls in. */
static kr_int4 quantize(kr_float4 fraction, int count) {
    return __builtin_convertvector(
        kr_min4(kr_max4(fraction * (float)count, kr_splat(0)), kr_splat((float)count - 1)),
        kr_int4);
}

static kr_int4 depth_bins(kr_float4 depth) {
    return quantize(depth / (depth + MIDDLE_DEPTH), KR_DEPTH_BINS);
}

static int outward_bin(const kr_optical_depths *depths, kr_vec3 direction) {
    return quantize(kr_splat(0.5F + kr_dot(depths->outward, direction) / 2), KR_OUTWARD_BINS)[0];
}

/* Scattering among parallel strands keeps a ray's inclination and soon loses its azimuth. So the
 * angle between the ray and a key light is split into those two: `inclination` is sqrt(1 - cos) of
 * the one difference, and `azimuth` is the sine of half the other. The sky has no direction, so its
 * lane uses the ray's own inclination. */
kr_int4 kr_rrs_bins(const kr_optical_depths *depths, kr_vec3 tangent, kr_vec3 direction) {
    kr_float4 key_sines = {0}, cosines = {0};
    for (int k = 0; k < depths->key_count; k++) {
        key_sines[k] = kr_dot(depths->to_key[k], tangent);
        cosines[k] = kr_dot(depths->to_key[k], direction);
    }
    float sine = kr_dot(direction, tangent);
    kr_float4 cosine_products = kr_sqrt4(
        kr_max4((1 - key_sines * key_sines) * (1 - sine * sine), kr_splat(MIN_SQUARED_COSINES)));
    kr_float4 inclination = kr_sqrt4(kr_max4(1 - cosine_products - key_sines * sine, kr_splat(0)));
    kr_float4 azimuth =
        kr_sqrt4(kr_max4(0.5F - (cosines - key_sines * sine) / (2 * cosine_products), kr_splat(0)));
    kr_int4 angle_bins =
        quantize(inclination * INCLINATION_SCALE, KR_INCLINATION_BINS) * KR_AZIMUTH_BINS +
        quantize(azimuth, KR_AZIMUTH_BINS);
    angle_bins[KR_KEY_LIGHTS] = quantize(kr_splat(fabsf(sine)), KR_AZIMUTH_BINS)[0];
    kr_int4 bins =
        (depth_bins(depths->depth) * (KR_INCLINATION_BINS * KR_AZIMUTH_BINS) + angle_bins) *
            KR_OUTWARD_BINS +
        outward_bin(depths, direction);
    return bins | ((kr_int4){0, 1, 2, -1} >= depths->key_count);
}

int kr_rrs_shadow_bin(const kr_optical_depths *depths, int lane, kr_vec3 direction) {
    return depth_bins(depths->depth)[lane] * KR_OUTWARD_BINS + outward_bin(depths, direction);
}

float kr_rrs_splitting_factor(const kr_rrs_cache *rrs_cache, kr_int4 bins) {
    float squared = 0;
    for (int lane = 0; lane < 4; lane++)
        squared += bins[lane] < 0 ? 0 : rrs_cache->squared_factors[lane][bins[lane]];
    return kr_max(sqrtf(squared), rrs_cache->min_factor);
}
