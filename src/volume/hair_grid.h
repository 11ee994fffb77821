/* Hair as a density on a voxel grid, which gives dual scattering's global multiple scattering
 * without visiting each strand. Zinke et al. 2008 store each light's transmittance in a grid; here
 * one grid of density serves all lights. */
#pragma once

#include "bsdf/hair/dual.h"
#include "world/interaction.h"

/* The grid, which does not change once it is built. */
typedef struct kr_hair_grid kr_hair_grid;

/* Builds the grid from the strands whose material has tables for dual scattering, with `voxels`
 * along the longest side of their bounds. */
kr_status kr_hair_grid_build(const kr_world *world, int voxels, kr_arena *arena,
                             const kr_hair_grid **result, kr_error *error);

/* Whether every strand of the world is in the grid. */
bool kr_hair_grid_holds_all(const kr_hair_grid *grid);

/* Returns the expected forward-scattering transmittance and spread along a ray, given that it
 * crosses at least one strand. `u` is uniform, and jitters the steps of the ray march. */
kr_hair_shadow kr_hair_grid_shadow(const kr_hair_grid *grid, const kr_ray *ray, float u);
