/* Reducing a picture so that it has the pixel filter of a smaller one. */
#pragma once

#include "lab/resample.h"

/* How a picture's pixel weighs the light around its centre, along one axis. */
typedef struct kr_pixel_filter {
    bool is_box;     /* otherwise it is a bell, or a point */
    double variance; /* of the distance from the centre, in the picture's own pixels squared */
} kr_pixel_filter;

/* Pixel filters, of which one picture has one. */
typedef struct kr_pixel_filters {
    kr_pixel_filter items[4];
    int count;
} kr_pixel_filters;

/* The filter that a render records; or, for any other picture, those that renderers usually have.
 */
kr_pixel_filters kr_pixel_filters_of(const kr_picture *picture);

/* The kernel that takes pixels with the filter `fine` to pixels `ratio` times as wide, with the
 * filter `coarse`. */
kr_resize_kernel kr_kernel_between(kr_pixel_filter fine, kr_pixel_filter coarse, double ratio);
