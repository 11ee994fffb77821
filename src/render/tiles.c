#include "render/tiles.h"

#include "base/threads.h"
#include "film/adaptive.h"

#include <string.h>

/* What the worker threads of a pass share. */
typedef struct pass_state {
    const kr_prepared_scene *prepared;
    const kr_pass *pass;
    const kr_film *film;
    kr_tracer tracer;
    /* Totals, which a worker adds to once for each tile. */
    atomic_uint_least64_t rays, shadow_rays, overflows, non_finite;
} pass_state;

/* What one worker keeps while it renders a tile. It is the context of a kr_sample_stream that gives
 * each pixel's missing samples in turn. */
typedef struct tile_state {
    const pass_state *shared;
    size_t index;       /* the tile's slot in the film */
    int64_t end_sample; /* the end of the pass, or the next convergence test if that is first */
    const atomic_bool *stop; /* set when the pass is cancelled */
    int pixels_started;
    kr_pixel_sample next;
    uint64_t non_finite;
} tile_state;

/* Returns the film's number for a pixel of the tile. */
static size_t film_pixel(const tile_state *own, const kr_pixel_sample *sample) {
    const kr_tile *tile = &own->shared->film->tiles[own->index];
    return kr_film_pixel(own->index, sample->y - tile->y, sample->x - tile->x);
}

/* A sample's random numbers depend only on the seed, the pixel's place in the frame, and the
 * sample's index. */
static bool next_sample(void *context, kr_pixel_sample *sample) {
    tile_state *own = context;
    const kr_film *film = own->shared->film;
    const kr_tile *tile = &film->tiles[own->index];
    kr_pixel_sample *next = &own->next;
    while (own->pixels_started == 0 || next->index >= own->end_sample) {
        if (own->pixels_started == tile->width * tile->height)
            return false;
        next->x = tile->x + own->pixels_started % tile->width;
        next->y = tile->y + own->pixels_started++ / tile->width;
        next->key = kr_pixel_key(own->shared->tracer.settings->seed, next->x, next->y);
        next->index = film->counts[film_pixel(own, next)];
    }
    *sample = *next;
    next->index++;
    return !*own->stop;
}

/* Adds a sample to the film. One that is infinite or NaN counts as black. */
static void add_sample(void *context, const kr_pixel_sample *sample, kr_float4 *layers) {
    tile_state *own = context;
    const kr_film *film = own->shared->film;
    if (!kr_is_finite3(layers[0])) {
        float alpha = layers[0][3];
        memset(layers, 0, film->layers->list.count * sizeof *layers);
        layers[0][3] = alpha;
        own->non_finite++;
    }
    size_t pixel = film_pixel(own, sample);
    kr_film_add(film, pixel, sample->index, layers);
    film->counts[pixel] = sample->index + 1;
}

/* Samples a tile until it reaches the end of the pass or converges, or the pass is cancelled. */
static void render_tile(void *context, size_t index, const atomic_bool *stop) {
    pass_state *shared = context;
    const kr_description *description = &shared->prepared->description;
    bool *is_converged = &shared->pass->is_converged[index];
    tile_state own = {.shared = shared, .index = index, .stop = stop};
    const kr_sample_stream stream = {&own, next_sample, .finish = add_sample};
    kr_ray_counts counts = {0};
    while (!*stop && !*is_converged) {
        int64_t count = kr_film_count_tile_samples(shared->film, index).min;
        int64_t end = shared->pass->end_sample;
        *is_converged = kr_adaptive_is_converged(description, shared->film, index);
        if (*is_converged || count >= end)
            break;
        int64_t next_test = kr_adaptive_next_test(&description->render, count);
        own.end_sample = next_test < end ? next_test : end;
        own.pixels_started = 0;
        KR_DISPATCH(shared->tracer.isa, kr_trace_samples)(&shared->tracer, &stream, &counts);
    }
    shared->rays += counts.rays;
    shared->shadow_rays += counts.shadow_rays;
    shared->overflows += counts.overflows;
    shared->non_finite += own.non_finite;
}

static bool forward_progress(void *context, size_t tiles_done) {
    const kr_pass *pass = ((const pass_state *)context)->pass;
    return pass->progress(pass->context, tiles_done);
}

kr_status kr_render_pass(const kr_prepared_scene *prepared, const kr_pass *pass, kr_film *film,
                         kr_ray_counts *counts, kr_error *error) {
    pass_state shared = {.prepared = prepared,
                         .pass = pass,
                         .film = film,
                         .tracer = kr_prepared_scene_tracer(prepared)};
    const kr_parallel_loop loop = {film->tile_count, &shared, render_tile, forward_progress};
    kr_status status = kr_parallel_for(&loop, pass->threads, error);
    counts->rays += shared.rays;
    counts->shadow_rays += shared.shadow_rays;
    counts->overflows += shared.overflows;
    film->non_finite += shared.non_finite;
    KR_TRY(kr_cache_check(prepared->cache, error)); /* the rays may have met a damaged UDIM tile */
    return status;
}
