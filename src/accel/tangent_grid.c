/* Filling and reading the grid of bounds on segments' directions. */
#include "accel/tangent_grid.h"

/* A component of a tangent, from -1 to 1, is stored in steps of the reciprocal of this. */
#define STEPS_PER_UNIT 127.F

/* If a grid has too many cells, they are widened by this factor until it does not. */
#define WIDENING 1.25

/* A box of tangents t. Its first half has upper bounds on 1 + t, and its second half on 1 - t. So a
 * zeroed box is empty, and a union is a maximum. */
typedef uint8_t tangent_box __attribute__((vector_size(8)));

kr_status kr_tangent_grid_init(kr_tangent_grid *grid, const kr_box *bounds, double min_cell_width,
                               size_t max_cells, kr_arena *arena, kr_error *error) {
    const kr_dvec3 extent = kr_dsub(bounds->high, bounds->low);
    double width = min_cell_width;
    while ((1 + extent.x / width) * (1 + extent.y / width) * (1 + extent.z / width) >
           1 + (double)max_cells)
        width *= WIDENING;
    const kr_int4 counts =
        __builtin_convertvector(kr_narrow(kr_dscale(extent, 1 / width)), kr_int4) + 1;
    *grid = (kr_tangent_grid){kr_narrow(bounds->low), __builtin_convertvector(counts, kr_float4),
                              (float)(1 / width), NULL};
    return KR_ALLOC(arena, grid->cells, (size_t)counts[0] * (size_t)counts[1] * (size_t)counts[2],
                    error);
}

/* Returns a point's position in units of cells, from the grid's least corner. */
static inline kr_vec3 to_grid(const kr_tangent_grid *grid, kr_vec3 point) {
    return (point - grid->low) * grid->cells_per_unit;
}

/* Returns the coordinates of the cell that is nearest to a point. */
static inline kr_int4 cell_near(const kr_tangent_grid *grid, kr_vec3 point) {
    return __builtin_convertvector(
        kr_min4(kr_max4(to_grid(grid, point), kr_splat(0)), grid->size - 1), kr_int4);
}

static inline _Atomic uint64_t *cell_at(const kr_tangent_grid *grid, int x, int y, int z) {
    return &grid->cells[(z * (int)grid->size[1] + y) * (int)grid->size[0] + x];
}

/* Returns the box of one unit tangent, rounded outward. */
static inline tangent_box box_around(kr_vec3 tangent) {
    const float offset = STEPS_PER_UNIT + 1;
    const kr_int4 above = __builtin_convertvector(offset + tangent * STEPS_PER_UNIT, kr_int4),
                  below = __builtin_convertvector(offset - tangent * STEPS_PER_UNIT, kr_int4);
    return (tangent_box){(uint8_t)above[0], (uint8_t)above[1], (uint8_t)above[2], 0,
                         (uint8_t)below[0], (uint8_t)below[1], (uint8_t)below[2], 0};
}

/* Grows a cell's box to hold another. Most segments change nothing, and so write nothing. */
static inline void include(_Atomic uint64_t *cell, tangent_box box) {
    uint64_t old = atomic_load_explicit(cell, memory_order_relaxed), grown = 0;
    do {
        const tangent_box is_beyond = (tangent_box)(box > (tangent_box)old);
        grown = (uint64_t)((box & is_beyond) | ((tangent_box)old & ~is_beyond));
    } while (grown != old && !atomic_compare_exchange_weak(cell, &old, grown));
}

void kr_tangent_grid_add(kr_tangent_grid *grid, const kr_float4 *ends, float reach) {
    const tangent_box box = box_around(kr_normalize_or(ends[1] - ends[0], kr_splat(0)));
    const kr_int4 first = cell_near(grid, kr_min4(ends[0], ends[1]) - reach),
                  last = cell_near(grid, kr_max4(ends[0], ends[1]) + reach);
    for (int z = first[2]; z <= last[2]; z++)
        for (int y = first[1]; y <= last[1]; y++)
            for (int x = first[0]; x <= last[0]; x++)
                include(cell_at(grid, x, y, z), box);
}

/* Whether a vector is within `tolerance` of the box from `low` to `high`. */
static inline bool is_near_box(kr_vec3 v, kr_vec3 low, kr_vec3 high, float tolerance) {
    kr_vec3 outside = kr_max4(kr_max4(low - v, v - high), kr_splat(0));
    return kr_dot(outside, outside) <= kr_square(tolerance);
}

bool kr_tangent_grid_may_align(const kr_tangent_grid *grid, kr_vec3 point, kr_vec3 direction,
                               float tolerance) {
    const kr_vec3 position = to_grid(grid, point);
    if (!(kr_min3(kr_min4(position, grid->size - position)) > -1)) /* leaves room for rounding */
        return false;
    const kr_int4 cell = cell_near(grid, point);
    const tangent_box box = (tangent_box)atomic_load_explicit(
        cell_at(grid, cell[0], cell[1], cell[2]), memory_order_relaxed);
    const kr_vec3 high = kr_vec(box[0], box[1], box[2]) / STEPS_PER_UNIT - 1,
                  low = 1 - kr_vec(box[4], box[5], box[6]) / STEPS_PER_UNIT;
    return is_near_box(direction, low, high, tolerance) ||
           is_near_box(-direction, low, high, tolerance);
}
