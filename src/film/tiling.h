/* The frame's grid of square tiles, and how parts share them. Adaptive sampling looks at one tile
 * at a time and a part is whole tiles, so neither depends on the other. */
#pragma once

#include "image/picture.h"

enum { KR_TILE_SIDE = 8, KR_TILE_PIXELS = KR_TILE_SIDE * KR_TILE_SIDE, KR_MAX_PARTS = 100000 };

/* In pixels from the frame's corner. */
typedef struct kr_tile {
    int x, y, width, height;
} kr_tile;

/* `index` counts from 1. Zero is the whole picture. */
typedef struct kr_part {
    int index, count;
} kr_part;

/* The tiles that a window touches, row by row, and each cut to it. */
size_t kr_tile_count(const kr_window *window);
kr_tile kr_tile_at(const kr_window *window, size_t index);

/* The window grown to whole tiles, within its frame. */
kr_window kr_window_of_whole_tiles(const kr_window *window);

bool kr_part_has_tile(kr_part part, size_t tile);
