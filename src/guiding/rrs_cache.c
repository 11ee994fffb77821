/* Looking up a pixel's policy, and Russian roulette for shadow rays in hair. rrs_split_simd.c has
 * the roulette and splitting of scattered rays. */
#include "guiding/rrs_cache.h"

/* The bins for each unit of optical depth, as the grid gives it. */
#define BINS_PER_DEPTH 7

kr_pixel_policy kr_rrs_cache_pixel(const kr_rrs_cache *cache, int x, int y) {
    return cache ? kr_pixel_map_lookup(&cache->pixels, x, y) : (kr_pixel_policy){.importance = 1};
}

/* The depth toward any light but a key light is interpolated between those along the axes. */
int kr_rrs_shadow_bin(const kr_rrs_cache *cache, const kr_optical_depths *depths,
                      const kr_light *light, kr_vec3 direction) {
    int lane = kr_key_lights_lane(&cache->keys, light);
    float depth = lane < KR_KEY_LIGHTS
                      ? depths->depth[lane]
                      : kr_dot(direction * direction,
                               kr_select4(direction > 0, depths->ahead, depths->behind));
    return lane * KR_SHADOW_DEPTH_BINS +
           (int)kr_clamp(depth * BINS_PER_DEPTH, 0, KR_SHADOW_DEPTH_BINS - 1);
}

/* The best probability is in proportion to the root mean square of what the ray adds. */
float kr_rrs_shadow_survival(const kr_rrs_cache *cache, int bin, kr_rgb radiance,
                             kr_pixel_policy pixel) {
    if (cache->radiance_scale == 0)
        return 1;
    kr_rgb relative = radiance / cache->radiance_scale;
    return cache->shadow_scale * pixel.importance *
           sqrtf(kr_mean3(relative * relative) * cache->visibility[bin]);
}
