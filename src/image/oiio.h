/* The C face of OpenImageIO. No exception crosses it. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#include "base/file.h"
#include "image/raster.h"

/* Whether the extension is that of an image format. */
bool kr_oiio_knows(const char *path);

/* Consecutive channels of a file. */
typedef struct kr_channel_range {
    int first, count;
} kr_channel_range;

/* Reads the header, and those channels in `range` that exist, as stored. The parts of an EXR are
 * joined into one image, whose window holds all of theirs. `dds`, if not NULL, is a DDS file in
 * memory, which is read in place of the file at `path`. */
kr_status kr_oiio_decode(const char *path, const kr_bytes *dds, kr_channel_range range,
                         kr_arena *arena, kr_raster *raster, kr_error *error);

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
