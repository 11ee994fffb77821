/* Displacement mapping (Cook 1984, "Shade Trees"): moving a mesh's vertices along their normals by
 * a texture. Only the vertices move, so the mesh must be as fine as the detail. */
#pragma once

#include "geometry/mesh.h"
#include "image/input.h"

/* Displaces the mesh in place by `height`, whose map must be bound, and gives it new normals. It
 * stays watertight at seams and hard edges, and keeps those edges hard. */
kr_status kr_mesh_displace(kr_mesh *mesh, const kr_input *height, kr_arena *arena, kr_error *error);
