#include "lab/display_search.h"

#include "lab/same_size.h"

#include <string.h>

/* Encodings are tried on about this many pixels. Their errors are summed in a grid of cells, which
 * sees past noise and thin strands. */
enum { TRIAL_PIXELS = 8192, CELLS_A_SIDE = 12 };

/* At most this many views of a config are tried. */
enum { MAX_VIEWS = 16 };

/* An exposure is found by halving a range of stops, on every few of those pixels. */
enum { MAX_STOPS = 32, HALVINGS = 14, EXPOSURE_STRIDE = 5 };

/* A change of both tone map and exposure must leave less than this share of the error that the
 * better change of one leaves, and must be of at least so many stops. */
#define MAX_SHARE_FOR_BOTH 0.6
#define MIN_STOPS_FOR_BOTH 0.2

/* Errors in sRGB codes that differ by less than this are equal: rounding to bytes explains that. */
#define ROUNDING (0.25 / 255)

/* An encoding whose error is over this share of the screenshot's mean code is only near the right
 * one. Resampling may double that error. */
#define MAX_SHARE_IF_RIGHT 0.012

/* A test of floats has been through a tone map if that leaves a mean error in sRGB codes under the
 * first, and under that share of the error without it. */
#define MAX_ERROR_IF_APPLIED 0.01
#define MAX_SHARE_IF_APPLIED 0.2

/* One pixel of both pictures. */
typedef struct sample {
    kr_rgb scene;  /* not premultiplied */
    kr_rgb target; /* the codes that it should be displayed as */
    float alpha, weight;
    int x, y, cell;
} sample;

typedef KR_ARRAY(sample) samples;

/* Leaves each target as the other side has it, which is linear. */
static kr_status gather(const kr_alignment *a, int scene_index, kr_arena *arena, samples *list,
                        kr_error *error) {
    kr_side scene = a->sides[scene_index];
    scene.display = NULL;
    kr_sparse_pixels at = kr_sparse_pixels_start(a, TRIAL_PIXELS);
    while (kr_sparse_pixels_next(&at)) {
        float alpha = kr_alignment_pixel(a, &scene, KR_ALPHA_CHANNEL, at.x, at.y)[0];
        alpha = alpha > 0 && !scene.ignores_alpha ? alpha : 1;
        const sample item = {
            kr_alignment_pixel(a, &scene, KR_COLOR_CHANNELS, at.x, at.y) / alpha,
            kr_alignment_pixel(a, &a->sides[!scene_index], KR_COLOR_CHANNELS, at.x, at.y),
            alpha,
            at.weight,
            at.x,
            at.y,
            at.y * CELLS_A_SIDE / a->window.height * CELLS_A_SIDE +
                at.x * CELLS_A_SIDE / a->window.width};
        KR_TRY(KR_PUSH(arena, *list, item, error));
    }
    return KR_OK;
}

static void encode_targets(const samples *list) {
    for (size_t i = 0; i < list->count; i++)
        list->items[i].target = kr_srgb_encode3(list->items[i].target);
}

/* A screenshot that is the larger picture is averaged through the inverse of the tone map on trial,
 * as it will be once that tone map is given. */
static kr_status reduce_targets(const kr_alignment *a, const kr_tone_map *map, const samples *list,
                                kr_arena *arena, kr_error *error) {
    if (!a->is_resampled || !a->sides[a->larger].unscaled->is_display)
        return KR_OK;
    kr_reduced_screenshot screenshot;
    KR_TRY(kr_reduced_screenshot_start(a, map, a->reduction, arena, &screenshot, error));
    for (size_t i = 0; i < list->count; i++) {
        sample *s = &list->items[i];
        s->target = kr_srgb_encode3(kr_reduced_screenshot_pixel(&screenshot, s->x, s->y));
    }
    return KR_OK;
}

/* Gathers the samples again, with the scene's light put through a filter. */
static kr_status gather_filtered(const kr_alignment *a, int scene_index, kr_resize_filter filter,
                                 kr_arena *arena, samples *list, kr_error *error) {
    kr_filtered_light light;
    KR_TRY(kr_filtered_light_start(a, scene_index, filter, arena, &light, error));
    KR_TRY(gather(a, scene_index, arena, list, error));
    for (size_t i = 0; i < list->count; i++) {
        sample *s = &list->items[i];
        kr_float4 color = kr_filtered_light_pixel(&light, s->x, s->y);
        s->alpha = color[3] > 0 ? color[3] : 1;
        s->scene = color / s->alpha;
    }
    return KR_OK;
}

static kr_rgb weighted_gap(const sample *s, const kr_encoding *encoding) {
    kr_rgb shown = kr_encoding_display(encoding, s->scene) * s->alpha;
    return (kr_srgb_encode3(shown) - s->target) * s->weight;
}

/* An encoding, and the mean error in sRGB codes that it leaves. */
typedef struct trial {
    kr_encoding encoding;
    double error;
} trial;

static trial try_encoding(const samples *list, kr_encoding encoding) {
    kr_rgb gaps[CELLS_A_SIDE * CELLS_A_SIDE] = {0};
    double weights = 0, sum = 0;
    for (size_t i = 0; i < list->count; i++) {
        gaps[list->items[i].cell] += weighted_gap(&list->items[i], &encoding);
        weights += list->items[i].weight;
    }
    for (size_t i = 0; i < KR_COUNT(gaps); i++)
        sum += kr_mean3(kr_abs4(gaps[i]));
    return (trial){encoding, sum / weights};
}

static double mean_target(const samples *list) {
    double weights = 0, sum = 0;
    for (size_t i = 0; i < list->count; i++) {
        sum += kr_mean3(list->items[i].target) * list->items[i].weight;
        weights += list->items[i].weight;
    }
    return sum / weights;
}

/* With the exposure at which the two have the same mean code. */
static kr_encoding match_exposure(const samples *list, kr_encoding encoding) {
    double step = MAX_STOPS;
    for (int i = 0; i < HALVINGS; i++) {
        double gap = 0;
        for (size_t k = 0; k < list->count; k += EXPOSURE_STRIDE)
            gap += kr_sum3(weighted_gap(&list->items[k], &encoding));
        step /= 2;
        encoding.exposure += gap > 0 ? -step : step;
    }
    return encoding;
}

static void keep_better(trial *best, trial other) {
    if (other.error < best->error)
        *best = other;
}

/* The tone maps to try. */
typedef KR_ARRAY(const kr_tone_map *) tone_maps;

/* The built-in ones, and the user's views. A view that cannot be used is passed over. */
static kr_status open_tone_maps(kr_arena *arena, tone_maps *maps, kr_error *error) {
    const kr_tone_map *map = NULL;
    for (size_t i = 0; kr_tone_map_built_in(i); i++) {
        KR_TRY(kr_tone_map_open(kr_tone_map_built_in(i), "", arena, &map, error));
        KR_TRY(KR_PUSH(arena, *maps, map, error));
    }
    const char *const *views = NULL;
    KR_TRY(kr_tone_map_list_views(arena, &views, error));
    for (size_t i = 0; i < MAX_VIEWS && views[i]; i++) {
        kr_status status = kr_tone_map_open(views[i], "", arena, &map, error);
        if (status != KR_ERROR_INPUT)
            KR_TRY(status == KR_OK ? KR_PUSH(arena, *maps, map, error) : status);
    }
    return KR_OK;
}

/* A built-in tone map wins a tie with a view, since it needs no config. */
static double handicap_of(const kr_tone_map *map) {
    return kr_tone_map_file(map) ? ROUNDING : 0;
}

static trial try_tone_map(const samples *list, kr_encoding encoding) {
    trial tried = try_encoding(list, encoding);
    tried.error += handicap_of(encoding.tone_map);
    return tried;
}

/* The best encodings so far that change the tone map or the exposure, and that change both. */
typedef struct leaders {
    tone_maps maps; /* among which they are sought */
    trial one, both;
} leaders;

static kr_status try_all(const kr_alignment *a, const kr_encoding *given, const samples *list,
                         kr_arena *arena, leaders *best, kr_error *error) {
    KR_TRY(reduce_targets(a, given->tone_map, list, arena, error));
    trial exposed = try_encoding(list, match_exposure(list, *given));
    exposed.error += ROUNDING; /* any exposure fits a flat picture, so a tone map wins a tie */
    keep_better(&best->one, exposed);
    for (size_t i = 0; i < best->maps.count && given->black == given->white; i++) {
        kr_encoding other = *given;
        other.tone_map = best->maps.items[i];
        if (strcmp(kr_tone_map_name(other.tone_map), kr_tone_map_name(given->tone_map)) == 0)
            continue;
        KR_TRY(reduce_targets(a, other.tone_map, list, arena, error));
        keep_better(&best->one, try_tone_map(list, other));
        other = match_exposure(list, other);
        if (fabs(other.exposure - given->exposure) >= MIN_STOPS_FOR_BOTH)
            keep_better(&best->both, try_tone_map(list, other));
    }
    return KR_OK;
}

/* A screenshot that was resized before its tone map has its glints spread, and so looks brighter.
 * The box, a soft filter and a sharp one stand for all those that may have done it. */
kr_status kr_search_display(const kr_alignment *a, kr_arena *arena, kr_encoding *found,
                            double *share_left, bool *is_close, kr_error *error) {
    static const kr_resize_filter filters[] = {KR_RESIZE_BOX, KR_RESIZE_TRIANGLE,
                                               KR_RESIZE_LANCZOS3};
    int scene_index = a->sides[0].display ? 0 : 1;
    const kr_encoding *given = a->sides[scene_index].display;
    samples list = {0};
    KR_TRY(gather(a, scene_index, arena, &list, error));
    encode_targets(&list);
    const trial as_given = try_encoding(&list, *given);
    leaders best = {.one = as_given, .both = as_given};
    KR_TRY(open_tone_maps(arena, &best.maps, error));
    KR_TRY(try_all(a, given, &list, arena, &best, error));
    kr_alignment boxed = *a;
    boxed.reduction = KR_BOX_KERNEL;
    for (size_t i = 0; i < KR_COUNT(filters) && a->is_resampled; i++) {
        list.count = 0;
        KR_TRY(gather_filtered(a, scene_index, filters[i], arena, &list, error));
        encode_targets(&list);
        KR_TRY(try_all(&boxed, given, &list, arena, &best, error));
    }
    const trial *winner =
        best.both.error + ROUNDING < MAX_SHARE_FOR_BOTH * best.one.error ? &best.both : &best.one;
    *found = winner->encoding;
    double most = MAX_SHARE_IF_RIGHT * (a->is_resampled ? 2 : 1) * mean_target(&list);
    *is_close = winner->error - handicap_of(found->tone_map) <= fmax(most, ROUNDING);
    *share_left = winner->error / as_given.error;
    return KR_OK;
}

static bool fits_a_display(const samples *list) {
    const float most = 1.1F; /* tone maps may overshoot white a little */
    for (size_t i = 0; i < list->count; i++)
        if (kr_max3(list->items[i].target) > most)
            return false;
    return true;
}

/* The test's values are tried as sRGB codes, and then as the display's linear light. */
kr_status kr_search_applied_tone_map(const kr_alignment *a, const kr_encoding *encoding,
                                     kr_arena *arena, const kr_tone_map **found, kr_error *error) {
    *found = NULL;
    samples lists[2] = {0};
    KR_TRY(gather(a, 0, arena, &lists[0], error));
    if (!fits_a_display(&lists[0]))
        return KR_OK;
    KR_TRY(gather(a, 0, arena, &lists[1], error));
    encode_targets(&lists[1]);
    kr_encoding tried = {.exposure = encoding->exposure};
    trial best = {.error = MAX_ERROR_IF_APPLIED};
    for (int k = 0; k < 2; k++)
        best.error =
            fmin(best.error, MAX_SHARE_IF_APPLIED *
                                 try_encoding(&lists[k], match_exposure(&lists[k], tried)).error);
    for (size_t i = 1; kr_tone_map_built_in(i) && best.error > ROUNDING; i++) {
        KR_TRY(kr_tone_map_open(kr_tone_map_built_in(i), "", arena, &tried.tone_map, error));
        for (int k = 0; k < 2; k++)
            keep_better(&best, try_encoding(&lists[k], tried));
    }
    *found = best.encoding.tone_map;
    return KR_OK;
}
