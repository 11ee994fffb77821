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

/* What one worker keeps while it renders a tile. */
typedef struct tile_state {
    int64_t end_sample; /* the end of the pass, or the next convergence test if that is first */
    const atomic_bool *stop; /* set when the pass is cancelled */
    kr_ray_counts counts;
    uint64_t non_finite;
} tile_state;

/* Takes samples in the frame's pixel (x, y), which is number `pixel` in the film. A sample's random
 * numbers depend only on the seed, the pixel's place in the frame, and the sample's index. */
static void render_pixel(const pass_state *shared, int x, int y, size_t pixel, tile_state *own) {
    const kr_prepared_scene *prepared = shared->prepared;
    uint64_t place = (uint64_t)y << 32 | (uint64_t)x;
    kr_sampler sampler = {&prepared->sobol,
                          kr_hash((uint64_t)prepared->description.render.seed, place),
                          shared->film->counts[pixel]};
    const kr_pixel_policy policy = kr_rrs_cache_pixel(prepared->rrs_cache, x, y);
    kr_float4 layers[KR_MAX_LAYERS];
    for (; sampler.index < own->end_sample && !*own->stop; sampler.index++) {
        kr_float4 u = kr_sampler_get(&sampler, KR_CAMERA_SET);
        kr_dline ray =
            kr_camera_ray(&prepared->camera, x + 0.5 + kr_filter_offset(&prepared->filter, u[0]),
                          y + 0.5 + kr_filter_offset(&prepared->filter, u[1]), (kr_uv){u[2], u[3]});
        kr_path_trace(&shared->tracer, ray, policy, &sampler, &own->counts, layers);
        if (!kr_is_finite3(layers[0])) {
            float alpha = layers[0][3];
            memset(layers, 0, sizeof layers);
            layers[0][3] = alpha;
            own->non_finite++;
        }
        kr_film_add(shared->film, pixel, sampler.index, layers);
    }
    shared->film->counts[pixel] = sampler.index;
}

/* Samples a tile until it reaches the end of the pass or converges, or the pass is cancelled. */
static void render_tile(void *context, size_t index, const atomic_bool *stop) {
    pass_state *shared = context;
    const kr_description *description = &shared->prepared->description;
    const kr_tile *tile = &shared->film->tiles[index];
    bool *is_converged = &shared->pass->is_converged[index];
    tile_state own = {.stop = stop};
    while (!*stop && !*is_converged) {
        int64_t count = kr_film_count_tile_samples(shared->film, index).min;
        int64_t end = shared->pass->end_sample;
        *is_converged = kr_adaptive_is_converged(description, shared->film, index);
        if (*is_converged || count >= end)
            break;
        int64_t next_test = kr_adaptive_next_test(&description->render, count);
        own.end_sample = next_test < end ? next_test : end;
        for (int row = 0; row < tile->height; row++)
            for (int column = 0; column < tile->width; column++)
                render_pixel(shared, tile->x + column, tile->y + row,
                             kr_film_pixel(index, row, column), &own);
    }
    shared->rays += own.counts.rays;
    shared->shadow_rays += own.counts.shadow_rays;
    shared->overflows += own.counts.overflows;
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
    return status;
}
