/* Between linear Rec.709 and other encodings of colour. */
#pragma once

#include "math/vector.h"

/* Of a linear Rec.709 colour. */
static inline float kr_luminance(kr_rgb c) {
    return kr_dot(c, kr_vec(0.2126F, 0.7152F, 0.0722F));
}

/* The transfer curve of IEC 61966-2-1. */
static inline float kr_srgb_decode(float code) {
    return code <= 0.04045F ? code / 12.92F : powf((code + 0.055F) / 1.055F, 2.4F);
}

static inline float kr_srgb_encode(float linear) {
    return linear <= 0.0031308F ? linear * 12.92F : 1.055F * powf(linear, 1 / 2.4F) - 0.055F;
}

/* An S-curve for each channel, x^c / (x^c + k). It keeps 18% grey, adds a little contrast, and
 * rolls highlights off toward white instead of clipping them. */
static inline float kr_tone_map_filmic(float linear) {
    const float contrast = 1.35F, grey = 0.18F;
    float raised = powf(kr_clamp(linear, 0, 1e12F) / grey, contrast);
    return raised / (raised + (1 - grey) / grey);
}

/* A camera saturates at 1.2 times 2^EV100 nits (ISO 12232). NaN is no camera. */
static inline double kr_stops_of_ev100(double ev100) {
    return isnan(ev100) ? 0 : -ev100 - log2(1.2);
}
