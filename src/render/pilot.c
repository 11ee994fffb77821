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
 * the round that uses up its paths or its rays. Only the rays of paths in hair are counted. */
#define PATHS_PER_PIXEL 4
#define RAYS_PER_PIXEL 0.6
enum { MIN_PATHS = 4096, MAX_PATHS = 1 << 20, MIN_RAYS = 9000, MAX_RAYS = 400000 };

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

/* Traces the path with this index. Each pair of paths shares a pixel, and the pairs are stratified
 * over the whole frame. Returns the rays that it took, if it hit hair. */
static uint64_t trace_path(const pilot *p, uint32_t index, kr_rrs_batch *batch) {
    const kr_prepared_scene *prepared = p->prepared;
    const kr_film_params *film = &prepared->description.film;
    kr_float4 place = kr_sobol_point(&prepared->sobol, KR_GOLDEN_STEP, index / 2);
    int x = (int)(place[0] * (double)film->width), y = (int)(place[1] * (double)film->height);
    const kr_sampler sampler = {&prepared->sobol, kr_hash(KR_GOLDEN_STEP, index), 0};
    kr_float4 u = kr_sampler_get(&sampler, KR_CAMERA_SET);
    kr_dline line =
        kr_camera_ray(&prepared->camera, x + (double)u[0], y + (double)u[1], (kr_uv){u[2], u[3]});
    kr_rrs_path_record *record = kr_rrs_batch_add_path(batch, x, y);
    kr_ray_counts counts = {0};
    kr_path_trace_training(&p->tracer, line, &sampler, &counts, record);
    return record->first_hit == KR_HIT_HAIR ? counts.rays + counts.shadow_rays : 0;
}

/* Traces one batch of training paths, as an item of a parallel loop. */
static void run_batch(void *context, size_t batch, const atomic_bool *stop) {
    (void)stop;
    pilot *p = context;
    uint32_t first = p->paths + (uint32_t)batch * p->batch_paths;
    uint64_t rays = 0;
    kr_rrs_batch_clear(&p->batches[batch]);
    for (uint32_t i = 0; i < p->batch_paths; i++)
        rays += trace_path(p, first + i, &p->batches[batch]);
    p->batch_rays[batch] += rays;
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
