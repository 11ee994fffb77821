/* An image as a node graph reads it: one file or a set of UDIM tiles, with an address mode for each
 * axis and a choice of filter. */
#pragma once

#include "image/input.h"

/* What a look-up outside the unit square gives. With KR_ADDRESS_CONSTANT, it is the caller's
 * fallback. */
typedef enum kr_address_mode {
    KR_ADDRESS_PERIODIC,
    KR_ADDRESS_CLAMP,
    KR_ADDRESS_MIRROR,
    KR_ADDRESS_CONSTANT
} kr_address_mode;

/* How values between texels are interpolated. The cubic filter is a B-spline. */
typedef enum kr_texel_filter { KR_TEXEL_LINEAR, KR_TEXEL_CLOSEST, KR_TEXEL_CUBIC } kr_texel_filter;

/* The image of a node, and how it is sampled. Each tile of a UDIM set is clamped at its edges. */
typedef struct kr_node_image {
    kr_map *map;                /* it has no UV transform, and a scale of 1 in all four lanes */
    kr_address_mode address[2]; /* along u and v, for a single file */
    kr_texel_filter filter;
} kr_node_image;

/* Linear RGBA, or `fallback` where there is no tile or the address mode is constant. */
kr_float4 kr_node_image_color(const kr_node_image *image, kr_uv uv, kr_float4 fallback);

/* The tangent-space normal at `uv`, decoded by kr_texture_decode_normal. It is (0, 0, 1) where the
 * image has no value. */
kr_vec3 kr_node_image_normal(const kr_node_image *image, kr_uv uv);
