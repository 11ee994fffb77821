/* A coarse map of the frame, which says how Russian roulette and splitting should treat each
 * pixel's paths. It is made from the light that the pilot pass really found there, and so knows of
 * the shadows and outlines that the cache's network cannot see. */
#pragma once

#include "math/vector.h"

/* What holds for all the paths of one pixel. */
typedef struct kr_pixel_policy {
    kr_rgb control;   /* the coefficient of the control variate in each channel, from 0 to 1 */
    float importance; /* a multiplier on the splitting factors, of 1 or more */
} kr_pixel_policy;

/* The division of the frame into equal blocks. */
typedef struct kr_pixel_blocks {
    int columns, rows;
    float columns_per_pixel, rows_per_pixel;
} kr_pixel_blocks;

/* Sums over the pilot's camera rays in one block. */
typedef struct kr_block_sums {
    /* The radiance from the control light that scattered more than once, first of all in hair. */
    kr_rgb multiple;
    float paths;      /* all the camera rays */
    float hair_paths; /* those that hit hair */
    float hair_light; /* the radiance that those found, as the mean of the channels */
} kr_block_sums;

/* The policy of each block, in rows from the top. */
typedef struct kr_pixel_map {
    kr_pixel_blocks blocks;
    kr_pixel_policy *policies;
} kr_pixel_map;

/* Divides a frame into nearly square blocks: at most `count`, and no smaller than a pixel. */
kr_pixel_blocks kr_pixel_blocks_make(int width, int height, double count);

/* Returns the index of the block that holds the pixel (x, y) of the frame. */
int kr_pixel_block_index(const kr_pixel_blocks *blocks, int x, int y);

/* Fills the policies of a map whose `blocks` are set, and which has room for them. `mean_radiance`
 * is that of the hair in the whole frame, and `ray_noise` is the standard deviation that one ray
 * will add to a sample. Both are in nits. */
void kr_pixel_map_fill(kr_pixel_map *map, const kr_block_sums *sums, float mean_radiance,
                       float ray_noise);

/* Returns the policy of the frame's pixel (x, y). */
kr_pixel_policy kr_pixel_map_lookup(const kr_pixel_map *map, int x, int y);
