/* The film: the running sums of a render's samples, for every pixel and layer. A pixel's samples
 * are added in order, in double precision, by one thread at a time, so the picture does not depend
 * on how the work was divided or interrupted.
 *
 * Most layers are zero in most tiles: there is no hair lobe where there is no hair. So the sums are
 * stored layer by layer, in a block for each tile, and a block that only ever receives zeros is
 * never touched. It then takes no physical memory, and no room in a checkpoint. Address space is
 * still reserved for every block, so that a film too large for a memory limit fails at once. */
#pragma once

#include "film/layers.h"
#include "film/tiling.h"

/* A film holds only its own part's tiles, and numbers them by their slots. It numbers its pixels
 * tile by tile, as kr_film_pixel does, with room for a whole tile even where one is clipped. */
typedef struct kr_film {
    kr_window window; /* the part of the frame that the whole render covers */
    const kr_layers *layers;
    kr_part part;
    kr_tile *tiles;
    size_t tile_count;
    uint32_t *counts; /* the number of samples in each pixel */
    /* For each layer, how many sums a pixel has in the layers before it; and then the total. */
    size_t *offsets;
    double *sums; /* by layer, then pixel, then channel */
    /* For each block of sums, by layer and then tile: 1 if it has been written, and otherwise 0. */
    uint8_t *is_written;
    uint64_t non_finite; /* samples that were infinite or NaN, and counted as black */
} kr_film;

/* The crop window that the film's parameters ask for, within their frame. */
kr_window kr_film_window(const kr_film_params *params);

/* Makes an empty film for a part of a render. With a noise target, its tiles are not clipped to the
 * crop window, so that they converge exactly when those of the whole frame would. */
kr_status kr_film_make(const kr_description *description, const kr_layers *layers, kr_part part,
                       kr_arena *arena, kr_film *film, kr_error *error);

/* The number of the pixel in this row and column of a tile, counted from the tile's corner. */
static inline size_t kr_film_pixel(size_t tile, int row, int column) {
    return tile * KR_TILE_PIXELS + (size_t)(row * KR_TILE_SIDE + column);
}

/* The number of sums that each pixel has in a layer. */
static inline size_t kr_film_sum_count(const kr_film *film, size_t layer) {
    return film->offsets[layer + 1] - film->offsets[layer];
}

/* A pixel's sums in a layer, for reading. If the block has been written, those of the rest of the
 * tile's pixels follow them. */
const double *kr_film_sums(const kr_film *film, size_t layer, size_t pixel);

/* A pixel's sums in a layer, for writing. Those of the rest of the tile's pixels follow them. This
 * marks their block as written. */
double *kr_film_writable_sums(const kr_film *film, size_t layer, size_t pixel);

/* Adds a sample, which has one value for each layer, to a pixel that has `count` samples already.
 * The caller keeps `film->counts` up to date. */
void kr_film_add(const kr_film *film, size_t pixel, int64_t count, const kr_float4 *values);

/* The minimum, maximum and mean number of samples in a set of pixels. All are 0 if it is empty. */
typedef struct kr_sample_counts {
    int64_t min, max;
    double mean;
} kr_sample_counts;

/* Counts the samples in one tile's pixels. */
kr_sample_counts kr_film_count_tile_samples(const kr_film *film, size_t tile);

/* Counts the samples in all the film's pixels that lie inside its window. */
kr_sample_counts kr_film_count_samples(const kr_film *film);

/* Makes a black picture with the film's channels and no attributes, in the layout that
 * kr_tile_layout_of_part gives. This reads only the film's window, layers and part. */
kr_status kr_film_make_picture(const kr_film *film, kr_arena *arena, kr_picture *picture,
                               kr_error *error);

/* Computes the value of every pixel that has a sample, into a picture from kr_film_make_picture. */
void kr_film_resolve(const kr_film *film, const kr_picture *picture);

/* Does what kr_film_resolve does, but gives up the memory of the sums as it goes, so that the film
 * and the picture are not both in memory at once. The sums are undefined afterwards. */
void kr_film_resolve_and_discard(const kr_film *film, const kr_picture *picture);
