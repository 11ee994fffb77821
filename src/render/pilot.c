#include "render/pilot.h"

#include "base/threads.h"
#include "guiding/rrs_training.h"

/* The pilot runs in rounds of BATCHES parallel batches. Each batch has its own records, and these
 * are learned from in a fixed order, so that the result does not depend on the threads. */
enum { BATCHES = 16 };

/* The paths in a batch start at this number, and double while a round has too few rays to record.
 */
enum { MIN_BATCH_PATHS = 16, MIN_RECORDS_PER_ROUND = 600 };

/* The pilot's budget is in proportion to the frame's pixels, within these bounds. It stops after
 * the round that uses up its paths or its rays. Only the rays of paths in hair are counted.
 * With fewer than MIN_RAYS, the network is often sure that a bright direction is dark. */
#define PATHS_PER_PIXEL 4
#define RAYS_PER_PIXEL 1.2
enum { MIN_PATHS = 8192, MAX_PATHS = 1 << 20, MIN_RAYS = 20000, MAX_RAYS = 400000 };

/* The state that the pilot's threads share. */
typedef struct pilot {
    const kr_prepared_scene *prepared;
    kr_tracer tracer;
    kr_rrs_trainer *trainer;
    kr_rrs_batch *batches;
    uint64_t batch_rays[BATCHES]; /* the rays of each batch's paths in hair, over all rounds */
    uint32_t paths;               /* the number traced in earlier rounds */
    uint32_t batch_paths;         /* the number in each batch of this round */
    double max_paths, max_rays;
    float done; /* the fraction of the budget that is used */
} pilot;

/* The paths of one batch, as the context of a kr_sample_stream. */
typedef struct batch_paths {
    const kr_prepared_scene *prepared;
    uint32_t next, end; /* indices among all the pilot's paths */
} batch_paths;

/* The pairs of paths are stratified over the whole frame. Each pair shares one stratum of a pixel,
 * so that it shows only the noise that a render's stratified samples will still have. */
static bool next_path(void *context, kr_pixel_sample *sample) {
    batch_paths *paths = context;
    if (paths->next == paths->end)
        return false;
    const kr_film_params *film = &paths->prepared->description.film;
    kr_float4 place = kr_sobol_point(&paths->prepared->sobol, KR_GOLDEN_STEP, paths->next / 2);
    *sample = (kr_pixel_sample){(int)(place[0] * (double)film->width),
                                (int)(place[1] * (double)film->height),
                                kr_hash(KR_GOLDEN_STEP, paths->next++), 0,
                                1 + (int)(place[2] * (KR_STRATA_ACROSS * KR_STRATA_ACROSS))};
    return true;
}

/* Traces one batch of training paths, as an item of a parallel loop. */
static void run_batch(void *context, size_t index, const atomic_bool *stop) {
    (void)stop;
    pilot *p = context;
    kr_rrs_batch *batch = &p->batches[index];
    uint32_t first = p->paths + (uint32_t)index * p->batch_paths;
    batch_paths paths = {p->prepared, first, first + p->batch_paths};
    const kr_sample_stream stream = {.context = &paths, .next = next_path, .training = batch};
    kr_ray_counts counts = {0};
    kr_rrs_batch_clear(batch);
    KR_DISPATCH(p->tracer.isa, kr_trace_samples)(&p->tracer, &stream, &counts);
    p->batch_rays[index] += counts.rays + counts.shadow_rays;
    for (int i = 0; i < batch->path_count; i++)
        p->batch_rays[index] -= batch->paths[i].first_hit != KR_HIT_HAIR;
}

/* Learns from a round. It runs on a worker thread, where denormal numbers are flushed to zero. */
static void learn(void *context, size_t item, const atomic_bool *stop) {
    (void)item, (void)stop;
    const pilot *p = context;
    kr_rrs_trainer_learn(p->trainer, p->batches, BATCHES, p->done);
}

/* Counts a round against the budget, and sizes the next one. */
static void end_round(pilot *p) {
    double rays = 0;
    int records = 0;
    for (size_t i = 0; i < BATCHES; i++) {
        rays += (double)p->batch_rays[i];
        records += p->batches[i].ray_count;
    }
    p->paths += BATCHES * p->batch_paths;
    p->done = (float)fmin(fmax(p->paths / p->max_paths, rays / p->max_rays), 1);
    if (records < MIN_RECORDS_PER_ROUND && p->batch_paths < KR_MAX_BATCH_PATHS)
        p->batch_paths *= 2;
}

/* Trains a cache whose grid is built. `scratch` holds what only training needs. */
static kr_status train(kr_prepared_scene *prepared, kr_rrs_cache *cache, int threads,
                       kr_progress *progress, kr_arena *scratch, kr_error *error) {
    const kr_film_params *film = &prepared->description.film;
    double pixels = (double)film->width * (double)film->height;
    pilot p = {.prepared = prepared,
               .tracer = kr_prepared_scene_tracer(prepared),
               .batch_paths = MIN_BATCH_PATHS,
               .max_paths = fmin(fmax(PATHS_PER_PIXEL * pixels, MIN_PATHS), MAX_PATHS),
               .max_rays = fmin(fmax(RAYS_PER_PIXEL * pixels, MIN_RAYS), MAX_RAYS)};
    p.tracer.rrs_cache = cache;
    /* The pilot has no AOVs, so that asking for them cannot change what it learns. */
    const kr_layers color_only = {.list = {prepared->layers.list.items, 1, 1}};
    p.tracer.layers = &color_only;
    const kr_rrs_training_plan plan = {(int)film->width, (int)film->height, p.max_rays};
    KR_TRY(kr_rrs_trainer_create(cache, plan, &prepared->arena, scratch, &p.trainer, error));
    KR_TRY(KR_ALLOC(scratch, p.batches, BATCHES, error));
    while (p.done < 1) {
        KR_TRY(kr_parallel_for_cancellable(&(kr_parallel_loop){BATCHES, &p, run_batch, NULL},
                                           threads, progress, error));
        end_round(&p);
        KR_TRY(kr_parallel_for(&(kr_parallel_loop){1, &p, learn, NULL}, 1, error));
        KR_TRY(kr_progress_check(progress, p.done, error));
    }
    if (kr_rrs_trainer_finish(p.trainer))
        prepared->rrs_cache = cache;
    return KR_OK;
}

kr_status kr_pilot_run(kr_prepared_scene *prepared, int threads, kr_progress *progress,
                       kr_error *error) {
    const kr_render_params *render = &prepared->description.render;
    const kr_world *world = &prepared->world;
    if (render->plain || render->integrator != KR_INTEGRATOR_PATH || !kr_world_has_strands(world))
        return KR_OK;
    kr_rrs_cache *cache = NULL;
    KR_TRY(KR_ALLOC(&prepared->arena, cache, 1, error));
    cache->keys = kr_key_lights_choose(&prepared->lights, &world->focus);
    KR_TRY(kr_optical_depth_grid_build(world, &cache->keys, threads, &prepared->arena, &cache->grid,
                                       error));
    kr_arena scratch = {0};
    kr_status status = train(prepared, cache, threads, progress, &scratch, error);
    kr_arena_free(&scratch);
    return status;
}
