/* Setting each block's pixel importance and control-variate coefficient, and looking them up. */
#include "guiding/pixel_map.h"

/* A control variate subtracts light in steps of about one ray's noise, so it could make a dim pixel
 * negative. Its coefficient therefore rises from 0 to 1 as the light that it is added to rises
 * between these multiples of that noise. */
#define CONTROL_STARTS_AT 0.4F
#define CONTROL_IS_WHOLE_AT 0.8F

/* A pixel in which few camera rays hit hair could go negative whatever the noise of a ray. So the
 * control variate is used only where hair covers at least this much of the frame. */
#define MIN_COVERAGE 0.5F

/* A window with fewer paths in hair than this says nothing about the light there. */
#define MIN_WINDOW_PATHS 16

/* Pixel importance rises above 1 where the hair has less than this fraction of its mean radiance.
 */
#define DIM_FRACTION 0.25F

/* The greatest pixel importance, which the dimmest hair gets. */
#define MAX_IMPORTANCE 4

/* How many paths a cautious guess counts for, in each estimate of a window's radiance. */
#define PRIOR_PATHS 2

static int clamp_index(int index, int count) {
    return index < 0 ? 0 : index < count ? index : count - 1;
}

/* Returns the index of the block nearest to a column and row. */
static int block_at(const kr_pixel_blocks *blocks, int column, int row) {
    return clamp_index(row, blocks->rows) * blocks->columns + clamp_index(column, blocks->columns);
}

kr_pixel_blocks kr_pixel_blocks_make(int width, int height, double count) {
    count = fmax(count, 1);
    double side = fmax(sqrt((double)width * height / count), 1);
    int columns = (int)fmin(fmax(width / side, 1), count);
    int rows = (int)fmin(fmax(height / side, 1), count / columns);
    return (kr_pixel_blocks){columns, rows, (float)columns / (float)width,
                             (float)rows / (float)height};
}

int kr_pixel_block_index(const kr_pixel_blocks *blocks, int x, int y) {
    return block_at(blocks, (int)(((float)x + 0.5F) * blocks->columns_per_pixel),
                    (int)(((float)y + 0.5F) * blocks->rows_per_pixel));
}

/* Returns the sums over a block and its eight neighbours. One block has too few paths to say how
 * bright it is. */
static kr_block_sums sum_window(const kr_pixel_blocks *blocks, const kr_block_sums *sums,
                                int column, int row) {
    kr_block_sums all = {0};
    for (int down = -1; down <= 1; down++)
        for (int across = -1; across <= 1; across++) {
            const kr_block_sums *block = &sums[block_at(blocks, column + across, row + down)];
            all.multiple += block->multiple;
            all.hair_paths += block->hair_paths;
            all.hair_light += block->hair_light;
        }
    return all;
}

/* Whether hair covers a block and each of its neighbours, so that no outline runs through it. */
static bool is_inside_hair(const kr_pixel_blocks *blocks, const kr_block_sums *sums, int column,
                           int row) {
    for (int down = -1; down <= 1; down++)
        for (int across = -1; across <= 1; across++) {
            const kr_block_sums *block = &sums[block_at(blocks, column + across, row + down)];
            if (block->hair_paths < MIN_COVERAGE * block->paths)
                return false;
        }
    return true;
}

/* Returns the least mean of `multiple` in the windows on and around a block. If the edge of a
 * shadow runs through the block, one of those windows lies in the shadow. */
static kr_rgb least_multiple(const kr_pixel_blocks *blocks, const kr_block_sums *sums, int column,
                             int row) {
    kr_rgb least = kr_splat(INFINITY);
    for (int down = -2; down <= 2; down += 2)
        for (int across = -2; across <= 2; across += 2) {
            kr_block_sums window = sum_window(blocks, sums, column + across, row + down);
            if (window.hair_paths >= MIN_WINDOW_PATHS || (down == 0 && across == 0))
                least = kr_min4(least, window.multiple / (window.hair_paths + PRIOR_PATHS));
        }
    return least;
}

static kr_rgb control_coefficients(const kr_pixel_blocks *blocks, const kr_block_sums *sums,
                                   int column, int row, float ray_noise) {
    bool is_at_border =
        column == 0 || row == 0 || column == blocks->columns - 1 || row == blocks->rows - 1;
    if (is_at_border || !is_inside_hair(blocks, sums, column, row))
        return kr_splat(0);
    kr_rgb ramp = (least_multiple(blocks, sums, column, row) / ray_noise - CONTROL_STARTS_AT) /
                  (CONTROL_IS_WHOLE_AT - CONTROL_STARTS_AT);
    return kr_min4(kr_max4(ramp, kr_splat(0)), kr_splat(1));
}

/* A display shows about the square root of the radiance, so noise is more visible in dim hair. */
static float importance(const kr_block_sums *sums, float mean_radiance) {
    float relative =
        (sums->hair_light / mean_radiance + PRIOR_PATHS) / (sums->hair_paths + PRIOR_PATHS);
    return kr_clamp(sqrtf(DIM_FRACTION / relative), 1, MAX_IMPORTANCE);
}

void kr_pixel_map_fill(kr_pixel_map *map, const kr_block_sums *sums, float mean_radiance,
                       float ray_noise) {
    for (int row = 0; row < map->blocks.rows; row++)
        for (int column = 0; column < map->blocks.columns; column++) {
            kr_block_sums window = sum_window(&map->blocks, sums, column, row);
            map->policies[block_at(&map->blocks, column, row)] =
                (kr_pixel_policy){control_coefficients(&map->blocks, sums, column, row, ray_noise),
                                  importance(&window, mean_radiance)};
        }
}

kr_pixel_policy kr_pixel_map_lookup(const kr_pixel_map *map, int x, int y) {
    return map->policies[kr_pixel_block_index(&map->blocks, x, y)];
}
