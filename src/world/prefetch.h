/* Prefetching what the interactions of many hits will read. In a large mesh, that takes two cache
 * misses in a row for each hit. Asked for together, the misses of all the hits overlap. */
#pragma once

#include "math/packet.h"
#include "world/interaction.h"

/* Starts to load the vertices that kr_interaction_at needs for the hits in `lanes`. */
void kr_prefetch_interactions(const kr_world *world, kr_mask lanes,
                              const kr_hit *const hits[KR_LANES]);
