/* Bringing two pictures of different sizes to the size of the smaller. */
#pragma once

#include "lab/alignment.h"
#include "lab/grey_curve.h"

/* Gives the larger side a picture at the size of the shared window. Call it for pictures that
 * differ in size, after masking and before reading any pixel. */
kr_status kr_alignment_match_sizes(kr_alignment *alignment, kr_arena *arena, kr_error *error);

/* Gives what `resized` would be for the side numbered `index`, which is not the screenshot, if its
 * `unscaled` were `picture`. The two have one size. */
kr_status kr_alignment_resize(const kr_alignment *alignment, int index, const kr_picture *picture,
                              kr_arena *arena, const kr_picture **resized, kr_error *error);

/* A screenshot that is the larger side, as it is reduced if it was made with some tone map. */
typedef struct kr_reduced_screenshot {
    const kr_side *side;
    kr_grey_curve curve;
    kr_resampler resampler;
} kr_reduced_screenshot;

/* Prepares to reduce the larger side through the inverse of `map`, which may be NULL. */
kr_status kr_reduced_screenshot_start(const kr_alignment *alignment, const kr_tone_map *map,
                                      kr_resize_kernel kernel, kr_arena *arena,
                                      kr_reduced_screenshot *screenshot, kr_error *error);

/* Its colour and alpha in one pixel of the shared window. This is a kr_pixel_source. */
kr_float4 kr_reduced_screenshot_pixel(const void *screenshot, int x, int y);

/* An EXR's light as it would be in a screenshot that was resized before its tone map. */
typedef struct kr_filtered_light {
    kr_side side;           /* the EXR's, not displayed */
    kr_resampler resampler; /* from its own size to the screenshot's */
    kr_resampler box;       /* from there to the shared window */
} kr_filtered_light;

/* Prepares to filter the side numbered `index`, whose other side is the screenshot. */
kr_status kr_filtered_light_start(const kr_alignment *alignment, int index, kr_resize_filter filter,
                                  kr_arena *arena, kr_filtered_light *light, kr_error *error);

/* Its premultiplied colour and its alpha, in one pixel of the shared window. */
kr_float4 kr_filtered_light_pixel(const kr_filtered_light *light, int x, int y);
