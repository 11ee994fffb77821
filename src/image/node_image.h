/* An image as a node graph reads it: one file or a set of UDIM tiles, with an address mode for each
 * axis and a choice of filter. */
#pragma once

#include "image/input.h"

/* What lies outside the unit square. The constant is a value that the caller gives. */
typedef enum kr_address_mode {
    KR_ADDRESS_PERIODIC,
    KR_ADDRESS_CLAMP,
    KR_ADDRESS_MIRROR,
    KR_ADDRESS_CONSTANT
} kr_address_mode;

/* How values between texels are found. The cubic is a B-spline. */
typedef enum kr_texel_filter { KR_TEXEL_LINEAR, KR_TEXEL_CLOSEST, KR_TEXEL_CUBIC } kr_texel_filter;

typedef struct kr_node_image {
    /* By rows from v = 0, with NULL for a tile that the set lacks. Each map repeats, and has no UV
     * transform and a scale of 1 in all four lanes. */
    kr_map **tiles;
    int columns, rows;          /* both 1 for a single file */
    bool is_tiled;              /* each tile covers one unit square, and is clamped at its edges */
    kr_address_mode address[2]; /* along u and v, for a single file */
    kr_texel_filter filter;
} kr_node_image;

/* Linear RGBA, or `fallback` where there is no tile or the address mode is constant. */
kr_float4 kr_node_image_color(const kr_node_image *image, kr_uv uv, kr_float4 fallback);

/* As `kr_map_normal`. Where the image has no value, the normal is not tilted. */
kr_vec3 kr_node_image_normal(const kr_node_image *image, kr_uv uv);
