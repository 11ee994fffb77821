/* A tone map as a three-dimensional table, so that the page can apply it at any exposure.
 *
 * Node n of each axis stands for the linear value KR_TONE_TABLE_TOE * (2^(n / 4) - 1), with 4 being
 * KR_TONE_TABLE_NODES_PER_STOP. That is linear near black and logarithmic above; node 36 is exactly
 * 1, where many tone maps clip, and the last is 128. */
#pragma once

#include "image/tone_map.h"
#include "lab/report/packed_plane.h"

enum { KR_TONE_TABLE_SIDE = 65, KR_TONE_TABLE_NODES_PER_STOP = 4 };

#define KR_TONE_TABLE_TOE (1.0 / 511)

/* The display's sRGB-encoded values. Red runs along a row, then green, and then blue. */
kr_status kr_tone_table_make(const kr_tone_map *map, kr_arena *arena, kr_packed_plane *table,
                             kr_error *error);
