/* The C face of OpenColorIO. No exception crosses it, and it reads no configuration. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#include "image/color_space.h"

/* One transfer function, ready to apply. */
typedef struct kr_ocio_curve kr_ocio_curve;

/* Prepares an encoding's transfer function, which is a gamma, PQ or ACEScct. `path` is for the
 * message. */
kr_status kr_ocio_curve_create(const char *path, const kr_color_encoding *encoding,
                               kr_ocio_curve **curve, kr_error *error);

/* Makes a colour linear, in place. */
void kr_ocio_curve_apply(const kr_ocio_curve *curve, float rgb[3]);

/* `curve` may be NULL. */
void kr_ocio_curve_free(kr_ocio_curve *curve);

#ifdef __cplusplus
}
#endif
