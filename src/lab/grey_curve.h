/* What a tone map does to greys, as a curve that can be undone. Each channel is taken through it
 * alone. That only approximates the tone map, but going there and back changes no colour. */
#pragma once

#include "image/tone_map.h"

enum { KR_GREY_CURVE_POINTS = 512 };

/* Both axes are linear, and rise strictly from 0. */
typedef struct kr_grey_curve {
    double scene[KR_GREY_CURVE_POINTS], shown[KR_GREY_CURVE_POINTS];
} kr_grey_curve;

/* Fills the curve from a tone map, which may be NULL. */
void kr_grey_curve_sample(const kr_tone_map *map, kr_grey_curve *curve);

/* From the scene's light to the display's. The colour is premultiplied by its last lane. */
kr_float4 kr_grey_curve_apply(const kr_grey_curve *curve, kr_float4 color);

/* From the display's light to the scene's. The colour is premultiplied by its last lane. */
kr_float4 kr_grey_curve_undo(const kr_grey_curve *curve, kr_float4 color);
