/* The colour appearance model of ACES 2: Hellwig and Fairchild 2022, "Brightness, lightness,
 * colorfulness, and chroma in CIECAM02 and CAM16", simplified, for a dim surround and 100 nits. */
#pragma once

#include "image/color.h"

/* The exponent cz, which takes the achromatic response to lightness. */
#define KR_JMH_GAMMA 1.1370560F

/* The lightness of white, whose linear value is 1. */
#define KR_JMH_WHITE 100.0F

/* A colour's appearance. */
typedef struct kr_jmh {
    float j; /* lightness */
    float m; /* colourfulness */
    float h; /* hue, in radians from -pi to pi */
} kr_jmh;

/* The primaries of a linear colour. */
typedef enum kr_jmh_primaries { KR_JMH_AP1, KR_JMH_REC709 } kr_jmh_primaries;

/* The appearance of a linear colour. */
kr_jmh kr_jmh_of(kr_rgb color, kr_jmh_primaries primaries);

/* The linear colour that has an appearance. It may be outside the primaries' gamut. */
kr_rgb kr_jmh_to_rgb(kr_jmh color, kr_jmh_primaries primaries);
