/* Building the interactions of 16 hits at once, for the simplest kind of surface. */
#pragma once

#include "base/isa.h"
#include "math/packet_vector.h"
#include "world/interaction.h"

/* Does what kr_interaction_at does, for those of `lanes` that hit a triangle with no vertex normals
 * in a mesh that is not instanced, and returns those lanes. It gives only the offset origin for
 * reflected rays, and the unit normal on the side of the ray. All 32 pointers must be valid. */
kr_mask kr_flat_triangle_interactions(const kr_world *world, kr_mask lanes,
                                      const kr_ray *const rays[KR_LANES],
                                      const kr_hit *const hits[KR_LANES], kr_vvec3 *origins,
                                      kr_vvec3 *normals) KR_PER_ISA(kr_flat_triangle_interactions);
