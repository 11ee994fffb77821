#include "lab/masked_view.h"

/* The names in each kr_layer_group. */
static const char *const GROUPS[KR_LAYER_GROUPS][5] = {
    {"hair_R", "hair_TT", "hair_TRT", "hair_residual"},
    {"hair_multiple"},
    {"surface", "volume", "background"}};

kr_status kr_masked_view_make(const kr_picture *reference, const kr_criteria_params *criteria,
                              kr_arena *arena, kr_masked_view *view, kr_error *error) {
    const kr_side side = {reference, .unscaled = reference};
    *view =
        (kr_masked_view){{.sides = {side, side}}, criteria->block > 1 ? (int)criteria->block : 1};
    KR_TRY(kr_alignment_find_window(&view->alignment, error));
    if (criteria->mask_layer)
        return kr_alignment_mask_by_layer(&view->alignment, reference, criteria->mask_layer, arena,
                                          error);
    return criteria->mask
               ? kr_alignment_mask_by_file(&view->alignment, criteria->mask, arena, error)
               : KR_OK;
}

kr_status kr_masked_view_reduce(const kr_masked_view *view, const kr_plane *full, kr_arena *arena,
                                kr_plane *reduced, kr_error *error) {
    for (size_t i = 0; i < kr_plane_area(full); i++) {
        const float weight = kr_masked_view_weight(view, i);
        if (!(weight > 0 && kr_is_finite3(full->pixels[i])))
            full->pixels[i] = kr_splat(0);
        full->pixels[i][3] = weight;
    }
    return kr_plane_block_average(full, view->block, arena, reduced, error);
}

kr_status kr_masked_view_read(const kr_masked_view *view, const kr_picture *picture,
                              kr_layer_group group, kr_arena *arena, kr_plane *plane,
                              kr_error *error) {
    kr_plane sum;
    KR_TRY(kr_plane_alloc(&sum, picture->window.width, picture->window.height, arena, error));
    for (const char *const *name = GROUPS[group]; *name; name++) {
        const kr_channels layer = kr_find_layer(picture, *name);
        for (size_t i = 0; layer.count == 3 && i < kr_plane_area(&sum); i++) {
            const float *rgb =
                &picture->pixels[i * (size_t)picture->channel_count + (size_t)layer.first];
            sum.pixels[i] += kr_vec(rgb[0], rgb[1], rgb[2]);
        }
    }
    KR_TRY(kr_masked_view_reduce(view, &sum, arena, plane, error));
    kr_arena_release(arena, sum.pixels);
    return KR_OK;
}

void kr_plane_add(const kr_plane *to, const kr_plane *from, float factor) {
    for (size_t i = 0; i < kr_plane_area(to); i++) {
        const kr_float4 added = from->pixels[i];
        to->pixels[i] += added * factor;
        to->pixels[i][3] = added[3];
    }
}
