/* Reading renders as a comparison's metrics see them: weighted by its mask, and averaged in its
 * blocks. */
#pragma once

#include "lab/comparison.h"

typedef struct kr_masked_view {
    kr_alignment alignment; /* of the reference with itself */
    int block;
} kr_masked_view;

/* Makes the view of a reference, whose mask it copies into `arena`. */
kr_status kr_masked_view_make(const kr_picture *reference, const kr_criteria_params *criteria,
                              kr_arena *arena, kr_masked_view *view, kr_error *error);

/* The mask's weight at a pixel of the reference's window. */
static inline float kr_masked_view_weight(const kr_masked_view *view, size_t pixel) {
    return view->alignment.mask.pixels ? view->alignment.mask.pixels[pixel][0] : 1;
}

/* The groups of the layers of `hair_lobes`, which together sum to a render's colour. */
typedef enum kr_layer_group {
    KR_SINGLE_SCATTERING,   /* light that has scattered once, from hair */
    KR_MULTIPLE_SCATTERING, /* the rest of the light from hair */
    KR_BEHIND_HAIR,         /* the surfaces, the fog and the background */
    KR_LAYER_GROUPS
} kr_layer_group;

/* Reads the sum of one group of a render's layers into a new plane. The render must have the
 * reference's frame and crop. */
kr_status kr_masked_view_read(const kr_masked_view *view, const kr_picture *picture,
                              kr_layer_group group, kr_arena *arena, kr_plane *plane,
                              kr_error *error);

/* Masks a plane of the size of the reference's window in place, and averages its blocks into a new
 * one. */
kr_status kr_masked_view_reduce(const kr_masked_view *view, const kr_plane *full, kr_arena *arena,
                                kr_plane *reduced, kr_error *error);

/* Adds `factor` times the colours of `from` to those of `to`, which is as large and may be the
 * same. `to` takes the weights of `from`. */
void kr_plane_add(const kr_plane *to, const kr_plane *from, float factor);
