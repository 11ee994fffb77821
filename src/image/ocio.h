/* The C face of OpenColorIO. No exception crosses it. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#include "image/color_space.h"
#include "image/cube.h"

/* A transform of colours, ready to apply from any thread. */
typedef struct kr_ocio_processor kr_ocio_processor;

/* Prepares an encoding's transfer function, which is a gamma, PQ or ACEScct, to make colours
 * linear. `path` is for the message. */
kr_status kr_ocio_curve_create(const char *path, const kr_color_encoding *encoding,
                               kr_ocio_processor **processor, kr_error *error);

/* Prepares the SDR video Output Transform of ACES 1, from linear Rec.709 to sRGB codes. */
kr_status kr_ocio_aces_create(kr_ocio_processor **processor, kr_error *error);

/* Prepares a .cube file's tables, and copies them. `path` is for the message. */
kr_status kr_ocio_cube_create(const char *path, const kr_cube *cube, kr_ocio_processor **processor,
                              kr_error *error);

/* A display transform as a 3D table over logarithms. */
typedef struct kr_log_lut {
    float matrix[3][3]; /* by rows, from linear Rec.709 to the table's primaries */
    kr_lut lattice;     /* its inputs are base-2 logarithms */
    float gamma;        /* its outputs are the display's linear light to the power 1 / gamma */
} kr_log_lut;

/* Prepares such a table, from linear Rec.709 to sRGB codes, and copies it. */
kr_status kr_ocio_log_lut_create(const kr_log_lut *lut, kr_ocio_processor **processor,
                                 kr_error *error);

/* Prepares a view of the config in the file `path`, from linear Rec.709 to the display's codes.
 * `name` is "DISPLAY/VIEW", or a view of the default display (ocio_view.cpp). */
kr_status kr_ocio_view_create(const char *path, const char *name, kr_ocio_processor **processor,
                              kr_error *error);

/* Lists the views of the default display of the config in the file `path`, as "DISPLAY/VIEW". The
 * list ends with NULL, and belongs to `arena`. */
kr_status kr_ocio_list_views(const char *path, kr_arena *arena, const char *const **views,
                             kr_error *error);

/* Transforms a colour in place. */
void kr_ocio_apply(const kr_ocio_processor *processor, float rgb[3]);

/* Text that differs between processors whose steps or tables do. It belongs to the processor. */
const char *kr_ocio_identity(const kr_ocio_processor *processor);

/* `processor` may be NULL. */
void kr_ocio_free(kr_ocio_processor *processor);

#ifdef __cplusplus
}
#endif
