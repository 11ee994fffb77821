/* The C face of OpenImageIO. No exception crosses it. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#include "image/picture.h"

typedef enum kr_depth { KR_DEPTH_8, KR_DEPTH_16, KR_DEPTH_HALF, KR_DEPTH_FLOAT } kr_depth;

/* Pixels as a file has them, with no colour conversion. Alpha is as the format defines it:
 * premultiplied in EXR, separate in PNG. */
typedef struct kr_raster {
    kr_picture shape; /* all but its pixels */
    kr_depth depth;
    void *samples; /* bytes for KR_DEPTH_8, else floats */
} kr_raster;

/* Whether the extension is that of an image format. */
bool kr_oiio_knows(const char *path);

/* Reads at most `channel_limit` channels of each pixel; with 0, only the header. Of the metadata,
 * it keeps the attributes named "keratin:...". */
kr_status kr_oiio_read(const char *path, int channel_limit, kr_arena *arena, kr_raster *raster,
                       kr_error *error);

/* Encodes in memory and then writes with kr_file_write, because OpenImageIO can miss a full disk.
 */
kr_status kr_oiio_write(const char *path, const kr_raster *raster, kr_error *error);

/* Draws one line of UTF-8 in DejaVu Sans, at `size` pixels or as much smaller as will fit, onto a
 * black image of one channel. */
kr_status kr_oiio_draw_text(const char *text, int size, int width, int height, float *coverage,
                            kr_error *error);

#ifdef __cplusplus
}
#endif
