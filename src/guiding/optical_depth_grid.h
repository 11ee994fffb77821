/* A voxel grid of optical depth in the hair, toward the sky and toward each key light. The RRS
 * cache (rrs_cache.h) bins rays by it. An optical depth here is the expected number of strands on
 * the way. It only steers sampling, so it may be rough.
 *
 * The key lights are the brightest lights that come from one side. Each has a SIMD lane, its light
 * lane. The last lane is for the sky and all other lights. */
#pragma once

#include "light/light_sampler.h"

/* The greatest number of key lights, which is also the index of the sky's lane. */
enum { KR_KEY_LIGHTS = 3 };

/* The hair's bounding box is divided into coarse regions, each with its own pixel importance. */
enum {
    KR_REGIONS_ACROSS = 8,
    KR_REGIONS = KR_REGIONS_ACROSS * KR_REGIONS_ACROSS * KR_REGIONS_ACROSS
};

/* The grid, which does not change once it is built. */
typedef struct kr_optical_depth_grid kr_optical_depth_grid;

/* What the grid says of one point. */
typedef struct kr_optical_depths {
    kr_float4 depth;               /* the optical depth in each light lane */
    kr_vec3 outward;               /* the direction toward the open sky, or zero */
    kr_vec3 to_key[KR_KEY_LIGHTS]; /* the direction toward each key light */
    int key_count;
    int region; /* the index of the region that holds the point */
} kr_optical_depths;

/* Chooses the key lights and builds the grid. `*result` is NULL if the world has no strands. */
kr_status kr_optical_depth_grid_build(const kr_world *world, const kr_light_sampler *lights,
                                      int threads, kr_arena *arena,
                                      const kr_optical_depth_grid **result, kr_error *error);

/* Reads the voxel nearest to a position in render space. */
void kr_optical_depth_grid_lookup(const kr_optical_depth_grid *grid, kr_vec3 position,
                                  kr_optical_depths *depths);

/* Returns a key light's lane, or the sky's lane for any other light and for NULL. */
int kr_optical_depth_grid_lane(const kr_optical_depth_grid *grid, const kr_light *light);
