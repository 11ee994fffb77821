/* How a picture's values are displayed and stored. */
#pragma once

#include "image/tone_map.h"

typedef struct kr_encoding {
    double exposure;             /* stops; PNG only */
    const kr_tone_map *tone_map; /* PNG only; NULL clips */
    bool half;                   /* 16-bit floats; EXR only */
    double ev100_stops;          /* the part of `exposure` that an ev100 gave */
    float black, white;          /* if they differ, PNG codes run evenly between these values */
    const char *missing;         /* if a recorded tone map cannot be had, a sentence on why */
} kr_encoding;

/* Makes what a copy of an encoding points to last as long as `arena`. */
kr_status kr_encoding_keep(kr_encoding *encoding, kr_arena *arena, kr_error *error);

/* A linear colour as a display shows it: exposed, tone-mapped, and clipped to between 0 and 1. The
 * result is linear light, and keeps the colour's last lane. */
kr_float4 kr_encoding_display(const kr_encoding *encoding, kr_float4 color);

/* The same colour as sRGB codes from 0 to 1. */
kr_float4 kr_encoding_codes(const kr_encoding *encoding, kr_float4 color);

/* What a PNG records of its encoding, as keratin:display. */
enum { KR_DISPLAY_TEXT_SIZE = 64 };
void kr_encoding_describe(const kr_encoding *encoding, char text[KR_DISPLAY_TEXT_SIZE]);
