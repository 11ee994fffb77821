/* Building and sampling piecewise-constant distributions over the unit square. */
#include "math/distribution_2d.h"

#include "math/distribution.h"

/* A guide table has an entry for each item, unless its distribution has more cells than this. Then
 * it has one for every few items, which saves memory for a slightly longer search. */
enum { MAX_CELLS_WITH_FULL_GUIDES = 1 << 22, ITEMS_PER_SPARSE_GUIDE = 4 };

static kr_status alloc_cdfs(kr_guided_cdfs *cdfs, size_t cdf_count, size_t count, kr_arena *arena,
                            kr_error *error) {
    bool is_large = cdf_count * count > MAX_CELLS_WITH_FULL_GUIDES;
    cdfs->count = count;
    cdfs->guide_size = is_large ? count / ITEMS_PER_SPARSE_GUIDE + 1 : count;
    KR_TRY(KR_ALLOC(arena, cdfs->values, cdf_count * (count + 1), error));
    return KR_ALLOC(arena, cdfs->guides, cdf_count * cdfs->guide_size, error);
}

kr_status kr_distribution_2d_alloc(kr_distribution_2d *distribution, size_t width, size_t height,
                                   kr_arena *arena, kr_error *error) {
    KR_TRY(alloc_cdfs(&distribution->rows, 1, height, arena, error));
    return alloc_cdfs(&distribution->columns, height, width, arena, error);
}

/* Turns one row of weights into a CDF with a guide table, and returns the weights' mean. The parts
 * of the table are found with the same rounding as in a search, so no guide lies past its item. */
static float finish_cdf(kr_guided_cdfs *cdfs, size_t index) {
    kr_distribution line = {cdfs->values + index * (cdfs->count + 1) + 1, cdfs->count, 0};
    kr_distribution_finish(&line);
    uint32_t *guide = cdfs->guides + index * cdfs->guide_size, item = 0;
    for (size_t part = 0; part < cdfs->guide_size; part++) {
        while (line.cdf[item] * (float)cdfs->guide_size < (float)part)
            item++;
        guide[part] = item;
    }
    return (float)(line.total / (double)cdfs->count);
}

void kr_distribution_2d_finish(kr_distribution_2d *distribution) {
    for (size_t row = 0; row < distribution->rows.count; row++)
        distribution->rows.values[row + 1] = finish_cdf(&distribution->columns, row);
    finish_cdf(&distribution->rows, 0);
}

/* Returns the density of an item over [0, 1), given the CDF's value at its start. */
static float density(const kr_guided_cdfs *cdfs, const float *start) {
    return (start[1] - start[0]) * (float)(int32_t)cdfs->count;
}

/* Returns the item that holds a coordinate from 0 to 1. */
static size_t item_at(const kr_guided_cdfs *cdfs, float coordinate) {
    float count = (float)(int32_t)cdfs->count;
    return (size_t)(int32_t)kr_clamp(coordinate * count, 0, count - 1);
}

float kr_distribution_2d_pdf(const kr_distribution_2d *distribution, kr_uv point) {
    const kr_guided_cdfs *rows = &distribution->rows, *columns = &distribution->columns;
    size_t row = item_at(rows, point.v);
    return density(rows, rows->values + row) *
           density(columns, kr_guided_cdf(columns, row) + item_at(columns, point.u));
}

/* Returns the coordinate at which a CDF reaches `u`, within the item that starts at `start`. */
static float coordinate_of(const kr_guided_cdfs *cdfs, size_t item, const float *start, float u) {
    float across = (u - start[0]) / (start[1] - start[0]);
    return ((float)(int32_t)item + across) / (float)(int32_t)cdfs->count;
}

kr_uv kr_distribution_2d_sample(const kr_distribution_2d *distribution, kr_uv u, float *pdf) {
    const kr_guided_cdfs *rows = &distribution->rows, *columns = &distribution->columns;
    size_t row = kr_guided_cdf_find(rows, 0, u.v), column = kr_guided_cdf_find(columns, row, u.u);
    const float *row_start = rows->values + row,
                *column_start = kr_guided_cdf(columns, row) + column;
    *pdf = density(rows, row_start) * density(columns, column_start);
    return (kr_uv){coordinate_of(columns, column, column_start, u.u),
                   coordinate_of(rows, row, row_start, u.v)};
}
