#include "film/tiling.h"

#include "math/random.h"

static int smaller(int a, int b) {
    return a < b ? a : b;
}

static int round_down(int pixel) {
    return pixel - pixel % KR_TILE_SIDE;
}

static size_t tiles_along(int start, int length) {
    return (size_t)(start + length - round_down(start) + KR_TILE_SIDE - 1) / KR_TILE_SIDE;
}

size_t kr_tile_count(const kr_window *w) {
    return tiles_along(w->x, w->width) * tiles_along(w->y, w->height);
}

kr_tile kr_tile_at(const kr_window *w, size_t index) {
    size_t columns = tiles_along(w->x, w->width);
    int left = round_down(w->x) + (int)(index % columns) * KR_TILE_SIDE;
    int top = round_down(w->y) + (int)(index / columns) * KR_TILE_SIDE;
    int x = left > w->x ? left : w->x, y = top > w->y ? top : w->y;
    return (kr_tile){x, y, smaller(left + KR_TILE_SIDE, w->x + w->width) - x,
                     smaller(top + KR_TILE_SIDE, w->y + w->height) - y};
}

kr_window kr_window_of_whole_tiles(const kr_window *w) {
    kr_window whole = *w;
    whole.x = round_down(w->x);
    whole.y = round_down(w->y);
    whole.width =
        smaller((int)tiles_along(w->x, w->width) * KR_TILE_SIDE, w->frame_width - whole.x);
    whole.height =
        smaller((int)tiles_along(w->y, w->height) * KR_TILE_SIDE, w->frame_height - whole.y);
    return whole;
}

/* Each run of `count` tiles is dealt out one to a part. Hair is far slower than background, so the
 * deal starts at random: otherwise a part could get the same columns all the way down. */
bool kr_part_has_tile(kr_part part, size_t tile) {
    size_t count = (size_t)part.count;
    return count == 0 ||
           (tile + kr_hash(0, tile / count) % count) % count == (size_t)part.index - 1;
}
