/* Shadows from a grid of the hair's density, which is ray marched toward each light, as in Unreal
 * Engine. Like that grid, and unlike the one in volume/hair_grid.h, it knows neither the direction
 * of the strands nor their material. */
#pragma once

#include "integrator/realtime/shadows.h"

/* The grid, which does not change once it is built. */
typedef struct kr_voxel_grid kr_voxel_grid;

/* Builds the grid over the pass's bounds, at the resolution of its shadows. */
kr_status kr_voxel_grid_build(const kr_hair_pass *pass, kr_arena *arena,
                              const kr_voxel_grid **result, kr_error *error);

/* Marches along a ray in steps of one voxel, and leaves out the first `bias` voxels of the way. */
kr_strand_shadow kr_voxel_grid_march(const kr_voxel_grid *grid, const kr_ray *ray, float bias);
