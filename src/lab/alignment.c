#include "lab/alignment.h"

#include "image/texture.h"

#include <string.h>

static int larger(int a, int b) {
    return a > b ? a : b;
}

static int smaller(int a, int b) {
    return a < b ? a : b;
}

kr_channels kr_find_layer(const kr_picture *picture, const char *name) {
    size_t length = strlen(name);
    kr_channels found = {0};
    for (int c = picture->channel_count - 1; c >= 4; c--)
        if (strncmp(picture->channel_names[c], name, length) == 0 &&
            strrchr(picture->channel_names[c], '.') == picture->channel_names[c] + length)
            found = (kr_channels){c, found.count + 1};
    return found;
}

static const float *channels_at(const kr_side *side, int x, int y) {
    const kr_picture *p = side->picture;
    size_t index = (size_t)(side->y + y) * (size_t)p->window.width + (size_t)(side->x + x);
    return p->pixels + index * (size_t)p->channel_count;
}

static float weight_at(const kr_alignment *a, int x, int y) {
    return a->mask.pixels ? kr_plane_row(&a->mask, y)[x][0] : 1;
}

kr_float4 kr_alignment_pixel(const kr_alignment *a, const kr_side *side, kr_channels from, int x,
                             int y) {
    const float *pixel = channels_at(side, x, y);
    float alpha = pixel[3] > 0 && !side->ignores_alpha ? pixel[3] : 1, weight = weight_at(a, x, y);
    kr_float4 straight, value = {0};
    if (side->ignores_alpha && side->picture->straight) {
        straight = kr_texture_texel(side->picture->straight, side->x + x, side->y + y);
        pixel = (const float *)&straight;
    }
    for (int c = 0; c < 3 && weight > 0; c++) {
        float given = pixel[from.first + (from.count < 3 ? 0 : c)];
        value[c] = isfinite(given) ? given : 0;
    }
    if (side->display && weight > 0)
        value = kr_encoding_display(side->display, value / alpha) * alpha;
    value[3] = weight;
    return value;
}

kr_status kr_alignment_read(const kr_alignment *a, const kr_side *side, kr_channels from,
                            kr_arena *arena, kr_plane *plane, kr_error *error) {
    KR_TRY(kr_plane_alloc(plane, a->window.width, a->window.height, arena, error));
    for (int y = 0; y < plane->height; y++)
        for (int x = 0; x < plane->width; x++)
            kr_plane_row(plane, y)[x] = kr_alignment_pixel(a, side, from, x, y);
    return KR_OK;
}

bool kr_alignment_is_finite(const kr_alignment *a) {
    for (int y = 0; y < a->window.height; y++)
        for (int x = 0; x < a->window.width; x++)
            for (int i = 0; i < 2 && weight_at(a, x, y) > 0; i++) {
                const float *pixel = channels_at(&a->sides[i], x, y);
                if (!kr_is_finite3(kr_vec(pixel[0], pixel[1], pixel[2])) || !isfinite(pixel[3]))
                    return false;
            }
    return true;
}

/* Crops of one frame are compared where they overlap. A PNG does not know that it is a crop. */
kr_status kr_alignment_line_up(kr_alignment *alignment, kr_error *error) {
    kr_side *sides = alignment->sides;
    const kr_window *a = &sides[0].picture->window, *b = &sides[1].picture->window;
    kr_window *w = &alignment->window;
    *w = *a;
    if (a->frame_width != b->frame_width || a->frame_height != b->frame_height)
        return a->width == b->width && a->height == b->height
                   ? KR_OK
                   : kr_fail(error, NULL,
                             "the reference is %d x %d pixels, but the test is %d x %d",
                             a->frame_width, a->frame_height, b->frame_width, b->frame_height);
    w->x = larger(a->x, b->x);
    w->y = larger(a->y, b->y);
    w->width = smaller(a->x + a->width, b->x + b->width) - w->x;
    w->height = smaller(a->y + a->height, b->y + b->height) - w->y;
    for (int i = 0; i < 2; i++) {
        sides[i].x = w->x - sides[i].picture->window.x;
        sides[i].y = w->y - sides[i].picture->window.y;
    }
    return w->width > 0 && w->height > 0 ? KR_OK
                                         : kr_fail(error, NULL, "the two crops do not overlap");
}

static kr_status set_mask(kr_alignment *a, const kr_side *side, kr_channels from, const char *path,
                          kr_arena *arena, kr_error *error) {
    kr_plane mask;
    KR_TRY(kr_alignment_read(a, side, from, arena, &mask, error));
    bool any = false;
    for (size_t i = 0; i < kr_plane_area(&mask); i++) {
        mask.pixels[i][0] = kr_clamp(kr_mean3(mask.pixels[i]), 0, 1);
        any |= mask.pixels[i][0] > 0;
    }
    a->mask = mask;
    return any ? KR_OK : kr_fail(error, path, "the mask is all black");
}

kr_status kr_alignment_mask_by_file(kr_alignment *a, const char *path, kr_arena *arena,
                                    kr_error *error) {
    kr_picture picture;
    KR_TRY(kr_picture_read_mask(path, arena, &picture, error));
    const kr_window *own = &picture.window, *w = &a->window;
    bool is_frame = own->width == w->frame_width && own->height == w->frame_height;
    if (!is_frame && (own->width != w->width || own->height != w->height))
        return kr_fail(error, path, "the mask is %d x %d pixels, not %d x %d", own->width,
                       own->height, w->width, w->height);
    return set_mask(a, &(kr_side){&picture, .x = is_frame ? w->x : 0, .y = is_frame ? w->y : 0},
                    KR_COLOR_CHANNELS, path, arena, error);
}

kr_status kr_alignment_mask_by_layer(kr_alignment *a, const kr_picture *reference, const char *name,
                                     kr_arena *arena, kr_error *error) {
    return set_mask(a, &(kr_side){reference, .x = a->sides[0].x, .y = a->sides[0].y},
                    kr_find_layer(reference, name), NULL, arena, error);
}
