#include "lab/comparison.h"

#include "base/threads.h"
#include "image/color.h"
#include "image/texture.h"

#include <string.h>

/* One of the pictures, and where the shared window starts in it. */
typedef struct side {
    const kr_picture *picture;
    const kr_encoding *display; /* NULL unless it must be displayed, to match the other */
    int x, y;
    bool ignores_alpha; /* since the other picture is opaque */
} side;

typedef struct maker {
    kr_comparison *out;
    const kr_criteria_keys *keys;
    kr_error *error;
    side sides[2];
    kr_window window; /* that they share */
    kr_plane mask;
    size_t non_finite;
} maker;

static int larger(int a, int b) {
    return a > b ? a : b;
}

static int smaller(int a, int b) {
    return a < b ? a : b;
}

/* Crops of one frame are compared where they overlap. A PNG does not know that it is a crop. */
static kr_status line_up(maker *m) {
    const kr_window *a = &m->sides[0].picture->window, *b = &m->sides[1].picture->window;
    kr_window *w = &m->window;
    *w = *a;
    if (a->frame_width != b->frame_width || a->frame_height != b->frame_height)
        return a->width == b->width && a->height == b->height
                   ? KR_OK
                   : kr_fail(m->error, NULL,
                             "the reference is %d x %d pixels, but the test is %d x %d",
                             a->frame_width, a->frame_height, b->frame_width, b->frame_height);
    w->x = larger(a->x, b->x);
    w->y = larger(a->y, b->y);
    w->width = smaller(a->x + a->width, b->x + b->width) - w->x;
    w->height = smaller(a->y + a->height, b->y + b->height) - w->y;
    for (int i = 0; i < 2; i++) {
        m->sides[i].x = w->x - m->sides[i].picture->window.x;
        m->sides[i].y = w->y - m->sides[i].picture->window.y;
    }
    return w->width > 0 && w->height > 0 ? KR_OK
                                         : kr_fail(m->error, NULL, "the two crops do not overlap");
}

/* The first three channels from `first` on, or that one as a grey. */
typedef struct channels {
    int first, count;
} channels;

static channels find_layer(const kr_picture *picture, const char *name) {
    size_t length = strlen(name);
    channels found = {0};
    for (int c = picture->channel_count - 1; c >= 4; c--)
        if (strncmp(picture->channel_names[c], name, length) == 0 &&
            strrchr(picture->channel_names[c], '.') == picture->channel_names[c] + length)
            found = (channels){c, found.count + 1};
    return found;
}

static kr_float4 read_pixel(maker *m, const side *s, channels from, int x, int y) {
    const kr_picture *p = s->picture;
    size_t index = (size_t)(s->y + y) * (size_t)p->window.width + (size_t)(s->x + x);
    const float *pixel = p->pixels + index * (size_t)p->channel_count;
    float alpha = pixel[3] > 0 && !s->ignores_alpha ? pixel[3] : 1;
    kr_float4 straight;
    if (s->ignores_alpha && p->straight) {
        straight = kr_texture_texel(p->straight, s->x + x, s->y + y);
        pixel = (const float *)&straight;
    }
    kr_float4 value = {0, 0, 0, m->mask.pixels ? kr_plane_row(&m->mask, y)[x][0] : 1};
    for (int c = 0; c < 3 && value[3] > 0; c++) {
        float given = pixel[from.first + (from.count < 3 ? 0 : c)];
        m->non_finite += !isfinite(given) && from.first == 0;
        value[c] = !isfinite(given) ? 0
                   : s->display     ? kr_encoding_display(s->display, given / alpha) * alpha
                                    : given;
    }
    return value;
}

/* Masked-out pixels become black in both pictures, so that no filter spreads their difference. */
static kr_status read_plane(maker *m, const side *s, channels from, kr_plane *plane) {
    KR_TRY(kr_plane_alloc(plane, m->window.width, m->window.height, &m->out->arena, m->error));
    for (int y = 0; y < plane->height; y++)
        for (int x = 0; x < plane->width; x++)
            kr_plane_row(plane, y)[x] = read_pixel(m, s, from, x, y);
    return KR_OK;
}

static kr_status read_mask_file(maker *m, kr_plane *mask) {
    kr_picture picture;
    KR_TRY(kr_picture_read_mask(m->keys->mask, &m->out->arena, &picture, m->error));
    const kr_window *own = &picture.window, *w = &m->window;
    bool is_frame = own->width == w->frame_width && own->height == w->frame_height;
    if (!is_frame && (own->width != w->width || own->height != w->height))
        return kr_fail(m->error, m->keys->mask, "the mask is %d x %d pixels, not %d x %d",
                       own->width, own->height, w->width, w->height);
    return read_plane(m, &(side){&picture, .x = is_frame ? w->x : 0, .y = is_frame ? w->y : 0},
                      (channels){0, 3}, mask);
}

static kr_status find_mask_layer(const maker *m, channels *layer) {
    *layer = find_layer(m->sides[0].picture, m->keys->mask_layer);
    return layer->count
               ? KR_OK
               : kr_fail(m->error, NULL, "the reference has no layer \"%s\"", m->keys->mask_layer);
}

static kr_status read_mask(maker *m) {
    kr_plane mask;
    if (m->keys->mask_layer) {
        side reference = {m->sides[0].picture, .x = m->sides[0].x, .y = m->sides[0].y};
        channels layer;
        KR_TRY(find_mask_layer(m, &layer));
        KR_TRY(read_plane(m, &reference, layer, &mask));
    } else {
        KR_TRY(read_mask_file(m, &mask));
    }
    bool any = false;
    for (size_t i = 0; i < kr_plane_area(&mask); i++) {
        mask.pixels[i][0] = kr_clamp(kr_mean3(mask.pixels[i]), 0, 1);
        any |= mask.pixels[i][0] > 0;
    }
    m->mask = mask;
    return any ? KR_OK : kr_fail(m->error, m->keys->mask, "the mask is all black");
}

kr_status kr_comparison_check_mask(const kr_picture *reference, const kr_criteria_keys *criteria,
                                   kr_error *error) {
    kr_comparison scratch = {0};
    maker m = {&scratch, criteria, error, .sides[0].picture = reference,
               .window = reference->window};
    kr_status status = criteria->mask_layer ? find_mask_layer(&m, &(channels){0})
                       : criteria->mask     ? read_mask(&m)
                                            : KR_OK;
    kr_arena_free(&scratch.arena);
    return status;
}

static kr_status add_layer(maker *m, const char *name, const channels from[2], bool is_data) {
    kr_compared_layer layer = {.pair = {.name = name, .is_data = is_data}};
    KR_TRY(read_plane(m, &m->sides[0], from[0], &layer.pair.reference));
    KR_TRY(read_plane(m, &m->sides[1], from[1], &layer.pair.test));
    return KR_PUSH(&m->out->arena, m->out->layers, layer, m->error);
}

static kr_status add_shared_layers(maker *m) {
    const kr_picture *reference = m->sides[0].picture;
    for (int c = 4; c < reference->channel_count; c++) {
        const char *channel = reference->channel_names[c], *dot = strrchr(channel, '.');
        const char *name =
            kr_arena_format(&m->out->arena, "%.*s", dot ? (int)(dot - channel) : 0, channel);
        if (!name)
            return kr_fail_memory(m->error);
        const channels from[] = {find_layer(reference, name),
                                 find_layer(m->sides[1].picture, name)};
        if (dot && from[0].first == c && smaller(from[0].count, 3) == smaller(from[1].count, 3) &&
            strcmp(name, "variance") != 0 && strcmp(name, "samples") != 0)
            KR_TRY(add_layer(m, name, from, strcmp(dot, ".R") != 0));
    }
    return KR_OK;
}

static bool is_opaque(const kr_picture *picture) {
    for (size_t i = 0; i < kr_window_area(&picture->window); i++)
        if (picture->pixels[i * (size_t)picture->channel_count + 3] < 1)
            return false;
    return true;
}

/* If so, it is the layer after the picture. */
static bool has_alpha(const maker *m) {
    return m->out->viewing.is_hdr &&
           !(is_opaque(m->sides[0].picture) && is_opaque(m->sides[1].picture));
}

static kr_status run_gate(maker *m) {
    kr_noise noises[2] = {0};
    for (int i = 0; i < 2; i++) {
        channels layer = find_layer(m->sides[i].picture, "variance");
        const kr_attribute *samples = kr_picture_attribute(m->sides[i].picture, "keratin:samples");
        noises[i].samples = samples ? larger(samples->number, 0) : 0;
        if (layer.count)
            KR_TRY(read_plane(m, &m->sides[i], layer, &noises[i].variance));
        if ((layer = find_layer(m->sides[i].picture, "samples")).count)
            KR_TRY(read_plane(m, &m->sides[i], layer, &noises[i].counts));
        if (find_layer(m->sides[i].picture, "raw").count)
            return kr_fail(m->error, NULL, "the noise gate cannot judge a denoised picture");
    }
    if (!m->out->viewing.is_hdr || (!noises[0].variance.pixels && !noises[1].variance.pixels))
        return kr_fail(m->error, NULL,
                       "the noise gate needs two EXRs, and a variance layer in at least one; "
                       "render with --set film.aovs=variance");
    kr_gate *gate = &m->out->gate;
    *gate = kr_noise_gate(&m->out->layers.items[0].pair, &noises[0], &noises[1]);
    if (gate->passed && noises[0].samples && noises[1].samples && has_alpha(m))
        KR_TRY(kr_noise_gate_alpha(&m->out->layers.items[1].pair, noises, &m->out->arena, gate,
                                   m->error));
    gate->x += m->window.x;
    gate->y += m->window.y;
    m->out->has_gate = true;
    return KR_OK;
}

typedef struct measuring {
    kr_comparison *comparison;
    atomic_bool failed;
} measuring;

static void measure_layer(void *context, size_t index, const atomic_bool *stop) {
    (void)stop;
    measuring *job = context;
    kr_compared_layer *layer = &job->comparison->layers.items[index];
    kr_error error;
    if (kr_measure(&layer->pair, &job->comparison->viewing, &layer->measures, &error) != KR_OK)
        job->failed = true;
}

static kr_status measure_layers(const maker *m, int threads) {
    kr_comparison *c = m->out;
    for (size_t i = 0; i < c->layers.count; i++) {
        kr_compared_layer *layer = &c->layers.items[i];
        kr_plane *planes[] = {&layer->pair.reference, &layer->pair.test};
        for (int k = 0; k < 2 && m->keys->block > 1; k++)
            KR_TRY(kr_plane_reduce(planes[k], (int)m->keys->block, &c->arena, planes[k], m->error));
        KR_TRY(KR_ALLOC(&c->arena, layer->measures.flips, kr_plane_area(planes[0]), m->error));
    }
    measuring job = {c, false};
    KR_TRY(kr_job_run(&(kr_job){c->layers.count, &job, measure_layer, NULL}, threads, m->error));
    return job.failed ? kr_fail_memory(m->error) : KR_OK;
}

static kr_viewing viewing_of(const kr_exhibit *reference, const kr_exhibit *test,
                             const kr_criteria_keys *keys) {
    kr_viewing viewing = {!reference->picture->is_display && !test->picture->is_display,
                          (reference->picture->is_display ? test : reference)->encoding,
                          keys->pixels_per_degree};
    if (kr_is_set(keys->exposure))
        viewing.encoding.exposure = keys->exposure + viewing.encoding.ev100_stops;
    if (kr_is_set(keys->ev100))
        viewing.encoding.exposure += kr_stops_of_ev100(keys->ev100) - viewing.encoding.ev100_stops;
    if (keys->tone_map >= 0)
        viewing.encoding.tone_map = keys->tone_map;
    return viewing;
}

/* A factor of pi comes before clipping and the tone map, so an EXR is displayed again with it. */
static kr_status find_hint(maker *m) {
    const kr_pair *pair = &m->out->layers.items[0].pair;
    kr_pair undone[2] = {*pair, *pair};
    int shown = m->sides[0].display ? 0 : 1;
    side s = m->sides[shown];
    for (int i = 0; i < 2 && s.display; i++) {
        kr_encoding encoding = m->out->viewing.encoding;
        encoding.exposure += log2(KR_PI_DOUBLE) * (i == shown ? 1 : -1);
        KR_TRY(read_plane(m, &(side){s.picture, &encoding, s.x, s.y, s.ignores_alpha},
                          (channels){0, 3}, shown ? &undone[i].test : &undone[i].reference));
    }
    m->out->hint = kr_find_hint(pair, s.display ? undone : NULL);
    return KR_OK;
}

kr_status kr_comparison_make(const kr_exhibit *reference, const kr_exhibit *test,
                             const kr_criteria_keys *criteria, int threads, kr_comparison *c,
                             kr_error *error) {
    maker m = {c, criteria, error,
               .sides = {{.picture = reference->picture}, {.picture = test->picture}}};
    c->viewing = viewing_of(reference, test, criteria);
    for (int i = 0; i < 2 && !c->viewing.is_hdr; i++) {
        m.sides[i].display = m.sides[i].picture->is_display ? NULL : &c->viewing.encoding;
        m.sides[i].ignores_alpha = is_opaque(m.sides[1 - i].picture);
    }
    KR_TRY(line_up(&m));
    for (int i = 0; i < 2 && criteria->same_crop; i++)
        if (kr_window_area(&m.sides[i].picture->window) != kr_window_area(&m.window))
            return kr_fail(error, NULL, "the two pictures are different crops of the frame");
    if (criteria->mask || criteria->mask_layer)
        KR_TRY(read_mask(&m));
    KR_TRY(add_layer(&m, NULL, (channels[]){{0, 3}, {0, 3}}, false));
    if (m.non_finite)
        KR_TRY(KR_PUSH(&c->arena, c->failures,
                       "some pixels are infinite or not a number, and are measured as black",
                       error));
    if (has_alpha(&m))
        KR_TRY(add_layer(&m, "alpha", (channels[]){{3, 1}, {3, 1}}, true));
    KR_TRY(add_shared_layers(&m));
    if (criteria->gate)
        KR_TRY(run_gate(&m));
    KR_TRY(find_hint(&m));
    KR_TRY(measure_layers(&m, threads));
    return kr_comparison_judge(c, criteria, error);
}
