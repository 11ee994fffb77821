/* A voxel grid of optical depth in the hair, toward the sky and toward each key light. It gives the
 * RRS cache (rrs_cache.h) most of its inputs. It only steers sampling, so it may be rough.
 *
 * An optical depth is the expected number of strands on the way, n. It is given as ln(1 + n), since
 * the first few strands matter most. Each key light has a SIMD lane, its light lane. The last lane
 * is for the sky and all other lights. */
#pragma once

#include "guiding/key_lights.h"

/* The grid, which does not change once it is built. */
typedef struct kr_optical_depth_grid kr_optical_depth_grid;

/* What the grid says of one point. */
typedef struct kr_optical_depths {
    kr_float4 depth;               /* the optical depth in each light lane */
    kr_vec3 ahead, behind;         /* the optical depths along each axis, and against it */
    kr_vec3 outward;               /* the mean of the directions in which the sky shows */
    kr_vec3 to_key[KR_KEY_LIGHTS]; /* the direction toward each key light */
    kr_vec3 slopes[KR_KEY_LIGHTS]; /* the gradient of each key light's depth, per voxel */
    kr_vec3 in_grid;               /* the point's place in the grid, from -1 to 1 on each axis */
    kr_vec3 in_voxel;              /* its offset from the centre of its voxel, in voxels */
    float density;                 /* the optical depth across that voxel */
} kr_optical_depths;

/* Whether a world has any strands to build a grid of. */
bool kr_world_has_strands(const kr_world *world);

/* Builds the grid of a world that has strands. `keys` must outlive it. */
kr_status kr_optical_depth_grid_build(const kr_world *world, const kr_key_lights *keys, int threads,
                                      kr_arena *arena, const kr_optical_depth_grid **result,
                                      kr_error *error);

/* Reads the voxel nearest to a position in render space. */
void kr_optical_depth_grid_lookup(const kr_optical_depth_grid *grid, kr_vec3 position,
                                  kr_optical_depths *depths);
