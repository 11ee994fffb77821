/* Gathering the pilot pass's statistics, and setting the cache's scales and pixel map from them.
 * rrs_regression.c trains its network. */
#include "guiding/rrs_training.h"

#include "guiding/rrs_regression.h"

/* The cache's `splitting_scale`, `shadow_scale` and `min_factor` during the pilot pass. It splits
 * less than a render, to see more of the hair, and is slower to give up on a path. */
#define TRAINING_SPLITTING_SCALE 1.5F
#define TRAINING_SHADOW_SCALE 3
#define TRAINING_MIN_FACTOR 0.1F

/* The costs of a camera ray that misses the hair, and of one that hits it, in scattered rays. They
 * include the work of starting and ending a sample, and the light samples at its first hit. */
#define COST_OF_A_MISS 0.2
#define COST_OF_A_HIT 1.6

/* Two camera rays count as differing by at most this, in the cache's units. So neither a firefly
 * nor a bright background can take all the rays away from the inside of the hair. */
#define MAX_PAIR_DIFFERENCE 24

/* The bounds on the render's `splitting_scale`. A greater one would gain little even in a close-up,
 * where camera rays hardly differ. It would make each sample slow, and its rays go deeper into the
 * hair, where they miss the cache and cost more than the model allows for. */
#define MIN_SPLITTING_SCALE 0.2F
#define MAX_SPLITTING_SCALE 2.2F

/* A pilot of few rays may have missed the light. So the floor on splitting factors is 1 up to
 * RAYS_TO_LOWER_FLOOR rays, and falls as the inverse square root of their number, to MIN_FACTOR. */
#define MIN_FACTOR 0.05F
#define RAYS_TO_LOWER_FLOOR 100

/* The pilot's camera rays for each block of the pixel map, and the greatest number of blocks. */
enum { PATHS_PER_BLOCK = 8, MAX_BLOCKS = 1 << 14 };

/* Where the paths all find much the same light, as in a white furnace or on a lone pale strand
 * under a uniform sky, plain sampling is nearly exact, and the network's errors could only add
 * noise. So the pilot's paths are plain until their relative variance passes this. */
#define EVEN_VARIANCE 0.02

/* The `min_factor` of those plain paths, which play roulette below a throughput of its inverse. */
#define PLAIN_MIN_FACTOR 2

/* One path counts toward a block's light for at most this, in the cache's units, so that a firefly
 * cannot make a dim block look bright. */
#define MAX_EVIDENCE 4

/* Nothing is learned from fewer paths in hair than this, or from a lower mean radiance in nits. */
enum { MIN_PATHS = 64 };
#define MIN_RADIANCE 1e-20

/* The sums from which the mean and the deviation of some values follow. */
typedef struct moments {
    double count, sum, squares;
} moments;

struct kr_rrs_trainer {
    kr_rrs_cache *cache;
    kr_rrs_regression *regression;
    double shadow_rays[KR_SHADOW_BINS], unoccluded[KR_SHADOW_BINS];
    double ray_count;   /* the scattered rays that have been recorded */
    moments hair_paths; /* of the radiance of the camera rays that hit hair */
    /* Sums of the cost of camera rays, and of the variance of their one-step estimates within a
     * pixel. Later rounds, whose predictions are better, have more weight. */
    double camera_cost, camera_variance;
    kr_rrs_training_plan plan;
    kr_block_sums *blocks;
};

static void add_value(moments *m, double value) {
    *m = (moments){m->count + 1, m->sum + value, m->squares + value * value};
}

/* Returns the variance over the square of the mean, which must not be 0. */
static double relative_variance(moments m) {
    return fmax(m.squares * m.count / (m.sum * m.sum) - 1, 0);
}

/* Estimates the visibility in each bin as if it had one more ray that half got through, so that
 * no bin is ever taken to be wholly dark (the Jeffreys prior). */
static void update_visibility(const kr_rrs_trainer *trainer) {
    for (int bin = 0; bin < KR_SHADOW_BINS; bin++)
        trainer->cache->visibility[bin] =
            (float)((trainer->unoccluded[bin] + 0.5) / (trainer->shadow_rays[bin] + 1));
}

static size_t max_blocks(kr_rrs_training_plan plan) {
    return (size_t)fmin((double)plan.width * plan.height, MAX_BLOCKS);
}

kr_status kr_rrs_trainer_create(kr_rrs_cache *cache, kr_rrs_training_plan plan, kr_arena *arena,
                                kr_arena *scratch, kr_rrs_trainer **trainer, kr_error *error) {
    kr_rrs_trainer *t = NULL;
    KR_TRY(KR_ALLOC(scratch, t, 1, error));
    KR_TRY(kr_rrs_regression_create(cache, plan.rays, scratch, &t->regression, error));
    KR_TRY(KR_ALLOC(scratch, t->blocks, max_blocks(plan), error));
    KR_TRY(KR_ALLOC(arena, cache->pixels.policies, max_blocks(plan), error));
    t->cache = cache;
    t->plan = plan;
    update_visibility(t);
    cache->never_splits = true;
    cache->min_factor = PLAIN_MIN_FACTOR;
    cache->shadow_scale = TRAINING_SHADOW_SCALE;
    cache->isa = kr_isa_best();
    *trainer = t;
    return KR_OK;
}

/* Adds a camera ray's cost, and the light that its path found. */
static void add_path(kr_rrs_trainer *trainer, const kr_rrs_path_record *path, float weight) {
    kr_block_sums *block =
        &trainer->blocks[kr_pixel_block_index(&trainer->cache->pixels.blocks, path->x, path->y)];
    block->paths++;
    trainer->camera_cost +=
        weight * (path->first_hit == KR_HIT_HAIR ? COST_OF_A_HIT : COST_OF_A_MISS);
    if (path->first_hit != KR_HIT_HAIR || !kr_is_finite3(path->radiance))
        return;
    block->multiple +=
        kr_min4(path->multiple, kr_splat(MAX_EVIDENCE * trainer->cache->radiance_scale));
    block->hair_paths++;
    block->hair_light += kr_mean3(path->radiance);
    add_value(&trainer->hair_paths, kr_mean3(path->radiance));
}

/* Adds the variance that two camera rays through one pixel show, if that pixel has hair. The
 * expected square of their difference is the sum of their variances. */
static void add_pair(kr_rrs_trainer *trainer, const kr_rrs_path_record pair[2], float weight) {
    bool has_hair = pair[0].first_hit == KR_HIT_HAIR || pair[1].first_hit == KR_HIT_HAIR;
    bool is_known = pair[0].first_hit != KR_HIT_OTHER && pair[1].first_hit != KR_HIT_OTHER;
    kr_rgb difference = kr_rrs_one_step(&pair[0].estimate) - kr_rrs_one_step(&pair[1].estimate);
    double limit = MAX_PAIR_DIFFERENCE * (double)trainer->cache->radiance_scale;
    if (has_hair && is_known)
        trainer->camera_variance +=
            weight * fmin(kr_ddot(kr_widen(difference), kr_widen(difference)) / 3, limit * limit);
}

static void add_batch(kr_rrs_trainer *trainer, kr_rrs_batch *batch, float weight) {
    kr_rrs_regression_add(trainer->regression, batch);
    trainer->ray_count += batch->ray_count;
    for (int i = 0; i < batch->path_count; i++)
        add_path(trainer, &batch->paths[i], weight);
    for (int i = 0; i + 1 < batch->path_count; i += 2)
        add_pair(trainer, &batch->paths[i], weight);
    for (int bin = 0; bin < KR_SHADOW_BINS; bin++) {
        trainer->shadow_rays[bin] += batch->shadow_rays[bin];
        trainer->unoccluded[bin] += batch->unoccluded[bin];
    }
}

void kr_rrs_trainer_learn(kr_rrs_trainer *trainer, kr_rrs_batch *batches, size_t count,
                          float done) {
    kr_rrs_cache *cache = trainer->cache;
    if (cache->pixels.blocks.columns == 0) { /* the first round shows how many paths to expect */
        double paths = (double)count * batches[0].path_count / done;
        cache->pixels.blocks = kr_pixel_blocks_make(trainer->plan.width, trainer->plan.height,
                                                    fmin(paths / PATHS_PER_BLOCK, MAX_BLOCKS));
    }
    for (size_t i = 0; i < count; i++)
        add_batch(trainer, &batches[i], done);
    update_visibility(trainer);

    const moments paths = trainer->hair_paths;
    if (!(paths.sum > MIN_RADIANCE * paths.count))
        return;
    cache->radiance_scale = (float)(paths.sum / paths.count);
    if (cache->never_splits && relative_variance(paths) < EVEN_VARIANCE)
        return;
    cache->never_splits = false;
    cache->splitting_scale = TRAINING_SPLITTING_SCALE;
    cache->min_factor = TRAINING_MIN_FACTOR;
    kr_rrs_regression_fit(trainer->regression, relative_variance(paths), done);
}

/* With a splitting scale s, a sample's variance is V + A / s, and its cost is C + A s, where V and
 * C are those of the camera ray and A sums the deviations of all other rays. Their product is least
 * at s = sqrt(C / V). */
bool kr_rrs_trainer_finish(kr_rrs_trainer *trainer) {
    kr_rrs_cache *cache = trainer->cache;
    if (trainer->hair_paths.count < MIN_PATHS || cache->never_splits)
        return false;
    double best = cache->radiance_scale * sqrt(trainer->camera_cost / trainer->camera_variance);
    cache->splitting_scale = kr_clamp((float)best, MIN_SPLITTING_SCALE, MAX_SPLITTING_SCALE);
    cache->shadow_scale = cache->splitting_scale;
    cache->min_factor =
        kr_clamp(sqrtf(RAYS_TO_LOWER_FLOOR / (float)trainer->ray_count), MIN_FACTOR, 1);
    kr_pixel_map_fill(&cache->pixels, trainer->blocks, cache->radiance_scale,
                      cache->radiance_scale / cache->splitting_scale);
    return true;
}
