/* A coarse grid that bounds the directions of the segments in each of its cells. It tells whether
 * any segment near a point may be nearly parallel to a ray. Private to this folder. */
#pragma once

#include "geometry/segments.h"

#include <stdatomic.h>

/* A uniform grid of cubic cells. */
typedef struct kr_tangent_grid {
    kr_vec3 low;          /* its least corner */
    kr_vec3 size;         /* the number of cells along each axis */
    float cells_per_unit; /* the reciprocal of a cell's width */
    /* For each cell, with x changing fastest: a box around the unit tangents, as eight bytes. */
    _Atomic uint64_t *cells;
} kr_tangent_grid;

/* Makes an empty grid over `bounds`, with no more than about `max_cells` cells, which are at least
 * `min_cell_width` wide. */
kr_status kr_tangent_grid_init(kr_tangent_grid *grid, const kr_box *bounds, double min_cell_width,
                               size_t max_cells, kr_arena *arena, kr_error *error);

/* Adds a segment to every cell that comes within `reach` of its axis, which must lie within the
 * grid. Several threads may add at once, and the order does not change the result. */
void kr_tangent_grid_add(kr_tangent_grid *grid, const kr_float4 *ends, float reach);

/* Whether a segment that reaches `point` may have a unit tangent within the distance `tolerance` of
 * the unit vector `direction`, or of its opposite. */
bool kr_tangent_grid_may_align(const kr_tangent_grid *grid, kr_vec3 point, kr_vec3 direction,
                               float tolerance);
