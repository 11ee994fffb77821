/* The two pictures of a comparison, lined up pixel for pixel and masked. */
#pragma once

#include "lab/resample.h"

/* Some of a picture's channels: the first three from `first` on, or that one as a grey. */
typedef struct kr_channels {
    int first, count;
} kr_channels;

/* A picture's own colour, and its alpha. */
#define KR_COLOR_CHANNELS ((kr_channels){0, 3})
#define KR_ALPHA_CHANNEL ((kr_channels){3, 1})

/* The channels "NAME.x". Their count is 0 if the picture has no such layer. */
kr_channels kr_find_layer(const kr_picture *picture, const char *name);

/* One of the two pictures. */
typedef struct kr_side {
    const kr_picture *picture;  /* at the size at which it is compared */
    const kr_picture *unscaled; /* at its own size; the same picture unless it was resampled */
    const kr_encoding *display; /* NULL unless it must be displayed, to match the other */
    int x, y;                   /* where the shared window starts in `picture` */
    bool ignores_alpha;         /* since the other picture is opaque */
    kr_frame_region region;     /* of the frame, that `unscaled` covers */
    /* NULL unless a screenshot was resized. It is then this side's displayed colour over the shared
     * window, filtered to match the other's, and is read in place of the picture's own. */
    const kr_picture *resized;
} kr_side;

/* The values that a picture can be resized in. */
typedef enum kr_resize_stage {
    KR_SCENE_LIGHT,
    KR_DISPLAY_LIGHT,
    KR_SRGB_CODES,
    KR_RESIZE_STAGE_COUNT
} kr_resize_stage;

typedef struct kr_alignment {
    kr_side sides[2];       /* the reference, and the test */
    kr_window window;       /* that they share */
    kr_plane mask;          /* weights in its first lane; it has no pixels if there is no mask */
    kr_frame_region region; /* of the frame, that the shared window covers */
    bool is_resampled;      /* whether the pictures' pixels differ in size */
    int larger;             /* if so, the index of the side that has more of them */
    kr_resize_kernel reduction; /* that takes that side to the shared window */
    double pixels_pooled;       /* by that: it divides the variance of independent pixels by this */
    const char *filter_name;    /* that a screenshot was found to be resized with, or NULL */
    kr_resize_filter filter;    /* of that name */
    kr_resize_stage stage;      /* at which it was used */
} kr_alignment;

/* One pixel of the shared window, with the mask's weight in its last lane. It is black if that
 * weight is 0, and so is any channel that is infinite or not a number. */
kr_float4 kr_alignment_pixel(const kr_alignment *alignment, const kr_side *side, kr_channels from,
                             int x, int y);

/* All those pixels. Masked-out ones are black on both sides, so that no filter spreads their
 * difference. */
kr_status kr_alignment_read(const kr_alignment *alignment, const kr_side *side, kr_channels from,
                            kr_arena *arena, kr_plane *plane, kr_error *error);

/* How many of the larger picture's pixels lie across one of the smaller's. */
double kr_alignment_ratio(const kr_alignment *alignment);

/* A walk over some of the pixels that the mask lets through, spread evenly. */
typedef struct kr_sparse_pixels {
    const kr_alignment *alignment;
    double share; /* of those pixels, that it visits */
    double phase; /* in the sequence that chooses them */
    int x, y;     /* the current pixel, in the shared window */
    float weight; /* the mask's, there */
} kr_sparse_pixels;

/* Starts before the first of about `count` pixels, or of all if there are no more. There are
 * fewer if one picture is many times the size of the other. */
kr_sparse_pixels kr_sparse_pixels_start(const kr_alignment *alignment, int count);

/* Moves to the next pixel. Returns false after the last. */
bool kr_sparse_pixels_next(kr_sparse_pixels *walk);

/* Whether every colour and alpha that the mask lets through is finite, on both sides. */
bool kr_alignment_is_finite(const kr_alignment *alignment);

/* Finds the window that the sides' pictures share, at the size of the smaller. Frames of different
 * sizes must have the same shape. */
kr_status kr_alignment_line_up(kr_alignment *alignment, kr_error *error);

/* Sets the mask from the image at `path`. */
kr_status kr_alignment_mask_by_file(kr_alignment *alignment, const char *path, kr_arena *arena,
                                    kr_error *error);

/* Sets the mask from a layer of `reference`, which has the window of the first side's `unscaled`.
 */
kr_status kr_alignment_mask_by_layer(kr_alignment *alignment, const kr_picture *reference,
                                     const char *name, kr_arena *arena, kr_error *error);
