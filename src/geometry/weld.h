/* Finding the values of a mesh that are equal, as where an exporter split its positions at a UV
 * seam. */
#pragma once

#include "geometry/mesh.h"

/* Gives, for each value, the index of the first that equals it. If `groups` is not NULL, it has a
 * number for each value, and values of different groups never count as equal. */
kr_status kr_weld(const kr_packed3 *values, const uint32_t *groups, size_t count, kr_arena *arena,
                  uint32_t **welded, kr_error *error);
