/* A picture is an image in memory: float pixels with named channels, and metadata. The public
 * kr_image wraps one. This header also declares how pictures are read from files and written to
 * them. */
#pragma once

#include "base/arena.h"
#include "image/encoding.h"

/* The largest image that is read or made. */
enum { KR_MAX_IMAGE_SIDE = 65536, KR_MAX_IMAGE_PIXELS = 1 << 29, KR_MAX_IMAGE_CHANNELS = 1024 };

/* The start of the name of every attribute that keratin writes and reads. */
#define KR_ATTRIBUTE_PREFIX "keratin:"

/* The attribute in which a packed part records the window of the whole render, as the text
 * "X Y WIDTH HEIGHT FRAME_WIDTH FRAME_HEIGHT". */
#define KR_PART_WINDOW_ATTRIBUTE "keratin:part_window"

/* An item of metadata. Its value is `text` if that is not NULL, and otherwise `number`. */
typedef struct kr_attribute {
    const char *name, *text;
    int number;
} kr_attribute;

/* The rectangle of pixels that an image holds (OpenEXR's data window), within its frame (the
 * display window). Pixel (0, 0) is the frame's top left. */
typedef struct kr_window {
    int x, y, width, height;
    int frame_width, frame_height;
} kr_window;

/* An image of interleaved float channels. Its memory belongs to an arena. */
typedef struct kr_picture {
    kr_window window;
    int channel_count;
    const char **channel_names; /* R, G, B and A first; colour is linear and premultiplied */
    bool is_display; /* display-referred: read from integer codes, so already tone-mapped */
    bool *is_data;   /* for each channel, whether it must stay 32-bit; may be NULL */
    float *pixels;   /* rows from the top, channels interleaved */
    const kr_attribute *attributes;
    size_t attribute_count;
    const struct kr_texture *straight; /* if is_display, the unpremultiplied colours */
    const char *main_layer; /* the file's layer that R, G, B and A came from; NULL if none */
} kr_picture;

/* The number of pixels in the window. */
static inline size_t kr_window_area(const kr_window *window) {
    return (size_t)window->width * (size_t)window->height;
}

/* Allocates a black picture of at least four channels, and names the first four R, G, B and A. */
kr_status kr_picture_alloc(kr_picture *picture, kr_window window, int channel_count,
                           kr_arena *arena, kr_error *error);

/* Makes a copy that shares no memory with the picture (picture_copy.c). */
kr_status kr_picture_copy(const kr_picture *picture, kr_arena *arena, kr_picture *copy,
                          kr_error *error);

/* Copies an array of 1 to 4 channels into an RGBA picture, as kr_image_create describes. */
kr_status kr_picture_from_array(const float *values, int width, int height, int channel_count,
                                kr_arena *arena, kr_picture *picture, kr_error *error);

/* Does what kr_picture_from_array does for 8-bit sRGB with straight alpha (picture_file.c). */
kr_status kr_picture_from_srgb(const unsigned char *codes, int width, int height, int channel_count,
                               kr_arena *arena, kr_picture *picture, kr_error *error);

/* Refuses an array of pixels that has too many channels, or too many or too few pixels. */
kr_status kr_picture_check_array(int width, int height, int channel_count, kr_error *error);

/* Reads the RGBA of any image as docs/images.md describes, and the other channels of a file of
 * floats after them. Only a crop that keratin rendered keeps its window (picture_file.c). */
kr_status kr_picture_read(const char *path, kr_arena *arena, kr_picture *picture, kr_error *error);

/* Reads an image of weights as kr_picture_read does, but takes its values as linear whatever colour
 * space the file declares. */
kr_status kr_picture_read_mask(const char *path, kr_arena *arena, kr_picture *picture,
                               kr_error *error);

/* Copies the channels "NAME.x" into an opaque picture. A layer of three or more channels gives its
 * first three as RGB, and any other gives its first as grey. */
kr_status kr_picture_layer(const kr_picture *picture, const char *name, kr_arena *arena,
                           kr_picture *layer, kr_error *error);

/* Finds an attribute by its full name. Returns NULL if there is none. */
const kr_attribute *kr_picture_attribute(const kr_picture *picture, const char *name);

/* Refuses a packed part of a render, whose pixels are not in their places. The message starts with
 * `path`, which may be NULL, and calls the picture `noun`, such as "the reference". */
kr_status kr_picture_refuse_part(const kr_picture *picture, const char *path, const char *noun,
                                 kr_error *error);

/* Restores the exposure and tone map that a render recorded in the picture, which was read from
 * `path`. Any other picture gives a zeroed encoding. If the recorded tone map cannot be loaded,
 * this still succeeds, and the encoding's `missing` says why. */
kr_status kr_picture_encoding(const kr_picture *picture, const char *path, kr_arena *arena,
                              kr_encoding *encoding, kr_error *error);

/* Whether an attribute is one of those that tell whether a render is up to date. Only these are
 * stored in a PNG or JPEG. */
bool kr_attribute_is_provenance(const char *name);

/* Writes an EXR, PNG or JPEG, as the path's extension says. The file is replaced atomically. */
kr_status kr_picture_write(const kr_picture *picture, const char *path, const kr_encoding *encoding,
                           kr_error *error);

/* Refuses an unknown extension or a path that cannot be written, so that no render is wasted. */
kr_status kr_picture_check_output(const char *path, kr_error *error);
