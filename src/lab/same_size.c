/* A tone map does not commute with averaging, so it matters which comes first. A pixel of a render
 * is the mean of the scene's light, and the tone map follows. By default the larger picture is
 * averaged in that way too: an EXR before it is displayed, and a screenshot through the inverse of
 * the tone map. That suits a screenshot that was rendered at its own size. The weights are those
 * that give the result the smaller picture's pixel filter, or a plain box if that fits better, as
 * it does where one picture was made from the other.
 *
 * A screenshot that was resized afterwards carries the blur of some filter, which no averaging
 * undoes. So the usual filters are tried on the other picture, and one is kept if it explains most
 * of the difference. */
#include "lab/same_size.h"

#include "lab/pixel_filter.h"

/* A filter is kept if it leaves at most this share of the difference. Merely smoothing a picture's
 * noise leaves more: about 0.6 with the bilinear filter, which smooths most. */
#define MAX_SHARE_LEFT 0.5

/* Filters are tried on about this many pixels. */
enum { TRIAL_PIXELS = 2048 };

/* A side's colour and alpha at its own size, without the mask. `context` is the side. */
static kr_float4 unscaled_pixel(const void *context, int x, int y) {
    const kr_side *side = context;
    const kr_picture *p = side->unscaled;
    const kr_side whole = {p, .display = side->display, .ignores_alpha = side->ignores_alpha};
    kr_float4 color = kr_alignment_pixel(&(kr_alignment){0}, &whole, KR_COLOR_CHANNELS, x, y);
    size_t index = (size_t)y * (size_t)p->window.width + (size_t)x;
    color[3] = side->ignores_alpha ? 1 : p->pixels[index * (size_t)p->channel_count + 3];
    return color;
}

static kr_pixel_grid grid_of(const kr_side *side) {
    return (kr_pixel_grid){side->unscaled->window.width, side->unscaled->window.height,
                           side->region};
}

/* From a side's own size to the shared window. */
static kr_status make_reducer(const kr_alignment *a, const kr_side *side, kr_resize_kernel kernel,
                              kr_arena *arena, kr_resampler *reducer, kr_error *error) {
    return kr_resampler_make_scaled(kernel, grid_of(side),
                                    (kr_pixel_grid){a->window.width, a->window.height, a->region},
                                    arena, reducer, error);
}

static kr_status make_box(const kr_alignment *a, const kr_side *side, kr_arena *arena,
                          kr_resampler *box, kr_error *error) {
    return make_reducer(a, side, KR_BOX_KERNEL, arena, box, error);
}

static kr_float4 undone_pixel(const void *context, int x, int y) {
    const kr_reduced_screenshot *s = context;
    return kr_grey_curve_undo(&s->curve, unscaled_pixel(s->side, x, y));
}

kr_status kr_reduced_screenshot_start(const kr_alignment *a, const kr_tone_map *map,
                                      kr_resize_kernel kernel, kr_arena *arena,
                                      kr_reduced_screenshot *s, kr_error *error) {
    s->side = &a->sides[a->larger];
    kr_grey_curve_sample(map, &s->curve);
    return make_reducer(a, s->side, kernel, arena, &s->resampler, error);
}

kr_float4 kr_reduced_screenshot_pixel(const void *screenshot, int x, int y) {
    const kr_reduced_screenshot *s = screenshot;
    return kr_grey_curve_apply(&s->curve, kr_resampler_pixel(&s->resampler, undone_pixel, s, x, y));
}

kr_status kr_filtered_light_start(const kr_alignment *a, int index, kr_resize_filter filter,
                                  kr_arena *arena, kr_filtered_light *light, kr_error *error) {
    const kr_side *screenshot = &a->sides[!index];
    light->side = a->sides[index];
    light->side.display = NULL;
    KR_TRY(make_box(a, screenshot, arena, &light->box, error));
    return kr_resampler_make(filter, grid_of(&light->side), grid_of(screenshot), arena,
                             &light->resampler, error);
}

static kr_float4 light_at_screenshot_size(const void *context, int x, int y) {
    const kr_filtered_light *light = context;
    return kr_resampler_pixel(&light->resampler, unscaled_pixel, &light->side, x, y);
}

kr_float4 kr_filtered_light_pixel(const kr_filtered_light *light, int x, int y) {
    return kr_resampler_pixel(&light->box, light_at_screenshot_size, light, x, y);
}

/* Makes a displayed picture over the shared window. */
static kr_status draw(const kr_alignment *a, kr_pixel_source source, const void *context,
                      kr_arena *arena, const kr_picture **result, kr_error *error) {
    kr_picture *p = NULL;
    KR_TRY(KR_ALLOC(arena, p, 1, error));
    KR_TRY(kr_picture_alloc(p, a->window, 4, arena, error));
    p->is_display = true;
    kr_float4 *out = (kr_float4 *)p->pixels;
    for (int y = 0; y < a->window.height; y++)
        for (int x = 0; x < a->window.width; x++)
            *out++ = source(context, x, y);
    *result = p;
    return KR_OK;
}

static kr_float4 plane_pixel(const void *plane, int x, int y) {
    return kr_plane_row(plane, y)[x];
}

/* A reduced screenshot whose every pixel has been taken back through the tone map once. */
typedef struct undone_screenshot {
    kr_reduced_screenshot screenshot;
    kr_plane light;
} undone_screenshot;

static kr_float4 reduced_undone_pixel(const void *context, int x, int y) {
    const undone_screenshot *u = context;
    return kr_grey_curve_apply(
        &u->screenshot.curve,
        kr_resampler_pixel(&u->screenshot.resampler, plane_pixel, &u->light, x, y));
}

/* The tone map that a larger screenshot is taken to have. */
static const kr_tone_map *tone_map_of(const kr_alignment *a) {
    const kr_encoding *display = a->sides[!a->larger].display;
    return display ? display->tone_map : NULL;
}

static kr_status reduce_screenshot(kr_alignment *a, kr_arena *arena, kr_error *error) {
    kr_side *larger = &a->sides[a->larger];
    undone_screenshot u;
    KR_TRY(
        kr_reduced_screenshot_start(a, tone_map_of(a), a->reduction, arena, &u.screenshot, error));
    KR_TRY(kr_plane_alloc(&u.light, grid_of(larger).width, grid_of(larger).height, arena, error));
    for (int y = 0; y < u.light.height; y++)
        for (int x = 0; x < u.light.width; x++)
            kr_plane_row(&u.light, y)[x] = undone_pixel(&u.screenshot, x, y);
    KR_TRY(draw(a, reduced_undone_pixel, &u, arena, &larger->picture, error));
    kr_arena_release(arena, u.light.pixels);
    return KR_OK;
}

static double sum_of_squares(const kr_taps *taps) {
    double sum = 0;
    for (int i = 0; i < taps->count; i++)
        sum += taps->weights[i] * taps->weights[i];
    return sum;
}

/* Gives the larger side its picture, reduced with `kernel`. */
static kr_status reduce(kr_alignment *a, kr_resize_kernel kernel, kr_arena *arena,
                        kr_error *error) {
    kr_side *larger = &a->sides[a->larger];
    kr_resampler resampler;
    KR_TRY(make_reducer(a, larger, kernel, arena, &resampler, error));
    a->reduction = kernel;
    a->pixels_pooled = 1 / (sum_of_squares(&resampler.columns[a->window.width / 2]) *
                            sum_of_squares(&resampler.rows[a->window.height / 2]));
    if (larger->unscaled->is_display)
        return reduce_screenshot(a, arena, error);
    kr_picture *reduced = NULL;
    KR_TRY(KR_ALLOC(arena, reduced, 1, error));
    larger->picture = reduced;
    return kr_picture_resample(larger->unscaled, &resampler, a->window, arena, reduced, error);
}

/* One way in which the screenshot may have been made from a picture like the source. */
typedef struct resizing {
    const kr_side *source, *screenshot;
    kr_resize_filter filter;
    kr_resize_stage stage;
    kr_plane values;        /* the source's, at that stage, premultiplied */
    kr_resampler resampler; /* from those to the screenshot's own size */
    kr_resampler box;       /* from that size to the shared window */
} resizing;

/* A premultiplied colour without its alpha, which stays in the last lane. */
static kr_float4 unpremultiply(kr_float4 color) {
    float alpha = color[3] > 0 ? color[3] : 1;
    return color / (kr_float4){alpha, alpha, alpha, 1};
}

static kr_float4 premultiply(kr_float4 color) {
    float alpha = color[3] > 0 ? color[3] : 1;
    return color * (kr_float4){alpha, alpha, alpha, 1};
}

/* A pixel of the screenshot, as the resizing in `context` would make it. */
static kr_float4 resized_pixel(const void *context, int x, int y) {
    const resizing *r = context;
    kr_float4 color =
        unpremultiply(kr_resampler_pixel(&r->resampler, plane_pixel, &r->values, x, y));
    color[3] = kr_clamp(color[3], 0, 1);
    if (r->stage == KR_SCENE_LIGHT)
        return premultiply(kr_encoding_display(r->source->display, color));
    color = kr_tone_map_apply(NULL, color);
    return premultiply(r->stage == KR_SRGB_CODES ? kr_srgb_decode3(color) : color);
}

static void fill_values(const resizing *r) {
    kr_side source = *r->source;
    source.display = r->stage == KR_SCENE_LIGHT ? NULL : source.display;
    for (int y = 0; y < r->values.height; y++)
        for (int x = 0; x < r->values.width; x++) {
            kr_float4 color = unscaled_pixel(&source, x, y);
            kr_plane_row(&r->values, y)[x] =
                r->stage == KR_SRGB_CODES ? premultiply(kr_srgb_encode3(unpremultiply(color)))
                                          : color;
        }
}

/* That pixel, reduced to the shared window. */
static kr_float4 shared_resized_pixel(const void *context, int x, int y) {
    const resizing *r = context;
    return kr_resampler_pixel(&r->box, resized_pixel, r, x, y);
}

/* A pixel of the real screenshot, reduced to the shared window in the same way. */
static kr_float4 shared_screenshot_pixel(const void *context, int x, int y) {
    const resizing *r = context;
    return kr_resampler_pixel(&r->box, unscaled_pixel, r->screenshot, x, y);
}

static double gap_in_codes(kr_float4 one, kr_float4 other) {
    return kr_sum3(kr_abs4(kr_srgb_encode3(one) - kr_srgb_encode3(other)));
}

/* For light in any units. */
static double relative_gap(kr_float4 one, kr_float4 other) {
    double whole = kr_sum3(kr_abs4(one) + kr_abs4(other));
    return whole > 0 ? kr_sum3(kr_abs4(one - other)) / whole : 0;
}

/* The difference that a resizing leaves between the sides, over some of the pixels. */
static double trial_error(const kr_alignment *a, const resizing *r) {
    double sum = 0;
    kr_sparse_pixels at = kr_sparse_pixels_start(a, TRIAL_PIXELS);
    while (kr_sparse_pixels_next(&at))
        sum += at.weight * gap_in_codes(shared_resized_pixel(r, at.x, at.y),
                                        shared_screenshot_pixel(r, at.x, at.y));
    return sum;
}

/* One pixel of the larger side as it would be compared. If that side is not a screenshot, the
 * curve is not used. */
static kr_float4 reduced_pixel(const kr_reduced_screenshot *s, int x, int y) {
    if (s->side->unscaled->is_display)
        return kr_reduced_screenshot_pixel(s, x, y);
    kr_side light = *s->side;
    light.display = NULL;
    kr_float4 color = kr_resampler_pixel(&s->resampler, unscaled_pixel, &light, x, y);
    return s->side->display
               ? premultiply(kr_encoding_display(s->side->display, unpremultiply(color)))
               : color;
}

/* A reduction, and the difference that it leaves over the same pixels as trial_error. */
typedef struct reduction {
    kr_resize_kernel kernel;
    double error;
} reduction;

/* Makes `kernel` the best reduction if it leaves less than that does. */
static kr_status try_reduction(const kr_alignment *a, kr_resize_kernel kernel, kr_arena *arena,
                               reduction *best, kr_error *error) {
    const kr_side *smaller = &a->sides[!a->larger];
    bool is_displayed = smaller->display || smaller->unscaled->is_display;
    kr_reduced_screenshot larger;
    KR_TRY(kr_reduced_screenshot_start(a, tone_map_of(a), kernel, arena, &larger, error));
    double sum = 0;
    kr_sparse_pixels at = kr_sparse_pixels_start(a, TRIAL_PIXELS);
    while (kr_sparse_pixels_next(&at))
        sum += at.weight * (is_displayed ? gap_in_codes : relative_gap)(
                               reduced_pixel(&larger, at.x, at.y),
                               kr_alignment_pixel(a, smaller, KR_COLOR_CHANNELS, at.x, at.y));
    if (sum < best->error)
        *best = (reduction){kernel, sum};
    return KR_OK;
}

/* Tries each pair of pixel filters that the two pictures may have, against the box in `best`. If
 * the smaller's filter is a guess, a wide one must do more than smooth the other's noise. */
static kr_status try_pixel_filters(const kr_alignment *a, kr_arena *arena, reduction *best,
                                   kr_error *error) {
    const kr_pixel_filters fine = kr_pixel_filters_of(a->sides[a->larger].unscaled);
    const kr_pixel_filters coarse = kr_pixel_filters_of(a->sides[!a->larger].unscaled);
    reduction matched = {.error = INFINITY};
    for (int i = 0; i < fine.count; i++)
        for (int k = 0; k < coarse.count; k++)
            KR_TRY(try_reduction(
                a, kr_kernel_between(fine.items[i], coarse.items[k], kr_alignment_ratio(a)), arena,
                &matched, error));
    if (matched.error < (coarse.count > 1 ? MAX_SHARE_LEFT : 1) * best->error)
        *best = matched;
    return KR_OK;
}

/* Leaves `best->source` NULL unless a resizing leaves a difference under `least`. */
static kr_status find_resizing(const kr_alignment *a, const kr_side *source,
                               const kr_side *screenshot, double least, kr_arena *arena,
                               resizing *best, kr_error *error) {
    resizing r = {.source = source, .screenshot = screenshot};
    KR_TRY(make_box(a, screenshot, arena, &r.box, error));
    KR_TRY(kr_plane_alloc(&r.values, grid_of(source).width, grid_of(source).height, arena, error));
    for (r.stage = source->display ? KR_SCENE_LIGHT : KR_DISPLAY_LIGHT;
         r.stage < KR_RESIZE_STAGE_COUNT; r.stage++) {
        fill_values(&r);
        for (r.filter = 0; r.filter < KR_RESIZE_FILTER_COUNT; r.filter++) {
            KR_TRY(kr_resampler_make(r.filter, grid_of(source), grid_of(screenshot), arena,
                                     &r.resampler, error));
            double left = trial_error(a, &r);
            if (left < least) {
                least = left;
                *best = r;
            }
        }
    }
    return KR_OK;
}

kr_status kr_alignment_match_sizes(kr_alignment *a, kr_arena *arena, kr_error *error) {
    reduction box = {KR_BOX_KERNEL, INFINITY};
    KR_TRY(try_reduction(a, KR_BOX_KERNEL, arena, &box, error));
    reduction best = box;
    KR_TRY(try_pixel_filters(a, arena, &best, error));
    int index = a->sides[1].unscaled->is_display ? 1 : 0;
    kr_side *screenshot = &a->sides[index], *source = &a->sides[!index];
    resizing found = {0};
    if (screenshot->unscaled->is_display)
        KR_TRY(find_resizing(a, source, screenshot, fmin(MAX_SHARE_LEFT * box.error, best.error),
                             arena, &found, error));
    KR_TRY(reduce(a, found.source ? box.kernel : best.kernel, arena, error));
    if (!found.source)
        return KR_OK;
    fill_values(&found);
    a->filter_name = kr_resize_filter_name(found.filter);
    a->filter = found.filter;
    a->stage = found.stage;
    KR_TRY(draw(a, shared_resized_pixel, &found, arena, &source->resized, error));
    return draw(a, shared_screenshot_pixel, &found, arena, &screenshot->resized, error);
}

kr_status kr_alignment_resize(const kr_alignment *a, int index, const kr_picture *picture,
                              kr_arena *arena, const kr_picture **resized, kr_error *error) {
    kr_side source = a->sides[index];
    source.unscaled = picture;
    resizing r = {&source, &a->sides[!index], a->filter, .stage = a->stage};
    KR_TRY(make_box(a, r.screenshot, arena, &r.box, error));
    KR_TRY(kr_resampler_make(r.filter, grid_of(&source), grid_of(r.screenshot), arena, &r.resampler,
                             error));
    KR_TRY(kr_plane_alloc(&r.values, picture->window.width, picture->window.height, arena, error));
    fill_values(&r);
    return draw(a, shared_resized_pixel, &r, arena, resized, error);
}
