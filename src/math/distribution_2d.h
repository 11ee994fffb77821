/* Piecewise-constant distributions over the unit square, like pbrt's PiecewiseConstant2D: a
 * marginal distribution chooses a row of cells, and that row's conditional one chooses a column.
 *
 * Each CDF is inverted with a guide table, which is also called the cutpoint method (Chen and Asau
 * 1974, "On Generating Random Variates from an Empirical Distribution"). That takes constant time
 * on average, as an alias table does, but it is monotonic, and so keeps samples stratified. */
#pragma once

#include "base/arena.h"
#include "math/vector.h"

/* Some CDFs of equal length, each with its guide table. */
typedef struct kr_guided_cdfs {
    /* Each CDF has `count` + 1 values, from 0 to 1. Item i lies between values i and i + 1. */
    float *values;
    /* Each table cuts [0, 1) into `guide_size` equal parts, and holds the first item of each. */
    uint32_t *guides;
    size_t count, guide_size;
} kr_guided_cdfs;

/* A distribution over a grid. Allocate it, fill each row's weights, and then finish it. */
typedef struct kr_distribution_2d {
    kr_guided_cdfs rows;    /* the one marginal CDF */
    kr_guided_cdfs columns; /* a conditional CDF for each row */
} kr_distribution_2d;

/* Allocates a distribution over a grid of `width` columns and `height` rows. */
kr_status kr_distribution_2d_alloc(kr_distribution_2d *distribution, size_t width, size_t height,
                                   kr_arena *arena, kr_error *error);

/* Returns where to write the weights of one row's cells, before the distribution is finished. */
static inline float *kr_distribution_2d_weights(kr_distribution_2d *distribution, size_t row) {
    return distribution->columns.values + row * (distribution->columns.count + 1) + 1;
}

/* Turns the weights into CDFs. If they are all zero, the distribution is uniform. */
void kr_distribution_2d_finish(kr_distribution_2d *distribution);

/* Returns the values of the CDF with this index. */
static inline const float *kr_guided_cdf(const kr_guided_cdfs *cdfs, size_t index) {
    return cdfs->values + index * (cdfs->count + 1);
}

/* Returns the item in which `u`, from [0, 1), falls under the CDF with this index. The first two
 * steps from the guide's item have no branch to mispredict, and more are seldom needed. */
static inline size_t kr_guided_cdf_find(const kr_guided_cdfs *cdfs, size_t index, float u) {
    const float *ends = kr_guided_cdf(cdfs, index) + 1;
    const uint32_t *guide = cdfs->guides + index * cdfs->guide_size;
    size_t item = guide[(int32_t)(u * (float)(int32_t)cdfs->guide_size)];
    item += u >= ends[item];
    item += u >= ends[item];
    while (u >= ends[item])
        item++;
    return item;
}

/* Returns the pdf at a point of the unit square. Its u runs along the rows, and its v across
 * them. */
float kr_distribution_2d_pdf(const kr_distribution_2d *distribution, kr_uv point);

/* Warps a uniform point of [0, 1)^2 to the distribution, and gives the pdf of the result. */
kr_uv kr_distribution_2d_sample(const kr_distribution_2d *distribution, kr_uv u, float *pdf);
