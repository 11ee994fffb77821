/* Changing the size of pictures. */
#pragma once

#include "image/picture.h"
#include "lab/plane.h"

/* A rectangle in a frame, in fractions of the frame's width and height. */
typedef struct kr_frame_region {
    double x, y, width, height;
} kr_frame_region;

/* Rows and columns of pixels that cover a region. */
typedef struct kr_pixel_grid {
    int width, height;
    kr_frame_region region;
} kr_pixel_grid;

/* The filters that engines and image tools resize with. */
typedef enum kr_resize_filter {
    KR_RESIZE_BOX, /* weighs each pixel by the area that it shares with the new one */
    KR_RESIZE_NEAREST,
    KR_RESIZE_TRIANGLE,
    KR_RESIZE_CATMULL_ROM,
    KR_RESIZE_MITCHELL,
    KR_RESIZE_LANCZOS3,
    KR_RESIZE_BLACKMAN_HARRIS,
    KR_RESIZE_FILTER_COUNT
} kr_resize_filter;

/* The filter's name, for people. */
const char *kr_resize_filter_name(kr_resize_filter filter);

/* A filter, and its width as a multiple of its usual one. */
typedef struct kr_resize_kernel {
    kr_resize_filter filter;
    double scale;
} kr_resize_kernel;

/* The plain mean over each new pixel's area. */
#define KR_BOX_KERNEL ((kr_resize_kernel){KR_RESIZE_BOX, 1})

/* The old rows or columns that make one new one. Their weights sum to 1. */
typedef struct kr_taps {
    int first, count;
    const double *weights;
} kr_taps;

/* The taps of each new column and row. */
typedef struct kr_resampler {
    const kr_taps *columns, *rows;
} kr_resampler;

/* Prepares to take pixels from one grid to another. Nothing outside `from` is counted. */
kr_status kr_resampler_make(kr_resize_filter filter, kr_pixel_grid from, kr_pixel_grid to,
                            kr_arena *arena, kr_resampler *resampler, kr_error *error);

/* The same with a filter of any width. */
kr_status kr_resampler_make_scaled(kr_resize_kernel kernel, kr_pixel_grid from, kr_pixel_grid to,
                                   kr_arena *arena, kr_resampler *resampler, kr_error *error);

/* Gives a pixel of the old grid. */
typedef kr_float4 (*kr_pixel_source)(const void *context, int x, int y);

/* One pixel of the new grid. */
kr_float4 kr_resampler_pixel(const kr_resampler *resampler, kr_pixel_source source,
                             const void *context, int x, int y);

/* Resamples every channel into `window`, which has the new grid's size. The `variance` layer
 * becomes that of the new pixels, taking the old ones to be independent. */
kr_status kr_picture_resample(const kr_picture *picture, const kr_resampler *resampler,
                              kr_window window, kr_arena *arena, kr_picture *resampled,
                              kr_error *error);
