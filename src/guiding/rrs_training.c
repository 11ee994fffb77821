/* Training the cache: fitting its network to the recorded rays, and setting its scales. */
#include "guiding/rrs_training.h"

#include <string.h>

/* The target for a ray's mean is its one-step estimate, plus this fraction of what the next rays
 * brought beyond their prediction. At 0 light would spread one bounce in each round, and at 1 the
 * target would have the noise of a whole path. This is temporal-difference learning, TD(lambda)
 * (Sutton 1988, "Learning to Predict by the Methods of Temporal Differences"). */
#define TRACE_DECAY 0.5F

/* The number of the latest examples that are kept, and the number in a minibatch. */
enum { MAX_EXAMPLES = 1 << 15, MINIBATCH = 64 };

/* Only this much of the examples so far is used, since the oldest have poor predictions in their
 * targets. */
#define RECENT_FRACTION 0.6F

/* How many times an example is trained on, on average. */
#define USES_PER_EXAMPLE 8

/* Adam's learning rate falls linearly over the pilot pass, from the first of these to the last. */
#define FIRST_LEARNING_RATE 0.01F
#define LAST_LEARNING_RATE 0.0005F

/* The weight decay is WEIGHT_DECAY times the paths' relative variance, up to the given bound, over
 * the square root of the pilot's rays. Where few rays find much of the light, a small pilot has
 * only a handful of those to go by, and must not trust them far. */
#define WEIGHT_DECAY 18
#define MAX_RELATIVE_VARIANCE 9

/* In the second half of the pilot pass, each round moves the cache's network this far toward the
 * one in training. */
#define AVERAGING_RATE 0.3F

/* Radiance below this, in the cache's units, is too dim to be worth predicting well. */
#define NEGLIGIBLE_RADIANCE 0.05F

/* Bounds on how hard one example can pull on the mean and on the deviation, so that a firefly does
 * not undo the training. */
#define MAX_MEAN_PULL 30.F
#define MAX_DEVIATION_PULL 200.F

/* The weight of the deviation's loss, relative to the mean's. */
#define DEVIATION_LOSS_WEIGHT 0.3F

/* The cache's `splitting_scale`, `shadow_scale` and `min_factor` during the pilot pass. It splits
 * less than a render, to see more of the hair, and is slower to give up on a path. */
#define TRAINING_SPLITTING_SCALE 1.5F
#define TRAINING_SHADOW_SCALE 3
#define TRAINING_MIN_FACTOR 0.1F

/* The costs of a camera ray that misses the hair, and of one that hits it, in scattered rays. They
 * include the work of starting and ending a sample, and the light samples at its first hit. */
#define COST_OF_A_MISS 0.25
#define COST_OF_A_HIT 2.2

/* Two camera rays count as differing by at most this, in the cache's units. So neither a firefly
 * nor a bright background can take all the rays away from the inside of the hair. */
#define MAX_PAIR_DIFFERENCE 24

/* The bounds on the render's `splitting_scale`. */
#define MIN_SPLITTING_SCALE 0.2F
#define MAX_SPLITTING_SCALE 8

/* A pilot of few rays may have missed the light. So the floor on splitting factors is 1 up to
 * RAYS_TO_LOWER_FLOOR rays, and falls as the inverse square root of their number, to MIN_FACTOR. */
#define MIN_FACTOR 0.05F
#define RAYS_TO_LOWER_FLOOR 100

/* The pilot's camera rays for each block of the pixel map, and the greatest number of blocks. */
enum { MAX_BLOCKS = 1 << 14 };
#define PATHS_PER_BLOCK 8

/* Where the paths all find much the same light, as in a white furnace or on a lone pale strand
 * under a uniform sky, plain sampling is nearly exact, and the network's errors could only add
 * noise. So the pilot's paths are plain until their relative variance passes this. */
#define EVEN_VARIANCE 0.02

/* The `min_factor` of those plain paths, which play roulette below a throughput of its inverse. */
#define PLAIN_MIN_FACTOR 2

/* Nothing is learned from fewer paths in hair than this, or from a lower mean radiance in nits. */
enum { MIN_PATHS = 64 };
#define MIN_RADIANCE 1e-20

/* One ray to train on. Its radiances are in nits. */
typedef struct example {
    float inputs[KR_MAX_NETWORK_INPUTS];
    kr_rgb targets[KR_LIGHT_PARTS]; /* for the means */
    kr_rgb one_step;                /* for the deviation */
} example;

/* The sums from which the mean and the deviation of some values follow. */
typedef struct moments {
    double count, sum, squares;
} moments;

struct kr_rrs_trainer {
    kr_rrs_cache *cache;
    kr_network_optimizer optimizer;
    kr_random random;
    example *examples; /* a ring buffer */
    size_t capacity;   /* of `examples` */
    size_t ray_count;  /* all the examples so far, including those that have been overwritten */
    double shadow_rays[KR_SHADOW_BINS], unoccluded[KR_SHADOW_BINS];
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
    t->capacity = (size_t)fmin(plan.rays, MAX_EXAMPLES);
    KR_TRY(KR_ALLOC(scratch, t->examples, t->capacity, error));
    KR_TRY(KR_ALLOC(scratch, t->blocks, max_blocks(plan), error));
    KR_TRY(KR_ALLOC(arena, cache->pixels.policies, max_blocks(plan), error));
    t->cache = cache;
    t->plan = plan;
    kr_network_init(&cache->network, kr_feature_count(cache->keys.count), 1.F / KR_LIGHT_PARTS,
                    &t->random);
    t->optimizer.network = cache->network;
    update_visibility(t);
    cache->never_splits = true;
    cache->min_factor = PLAIN_MIN_FACTOR;
    cache->shadow_scale = TRAINING_SHADOW_SCALE;
    cache->isa = kr_isa_best();
    *trainer = t;
    return KR_OK;
}

static kr_rgb total_one_step(const kr_rrs_estimate *estimate) {
    return estimate->one_step[KR_CONTROL_LIGHT] + estimate->one_step[KR_OTHER_LIGHTS];
}

/* Returns the radiance that brought some light. It is 0 in a channel that has no throughput. */
static kr_rgb per_throughput(kr_rgb light, kr_rgb throughput) {
    return kr_select4(throughput > 0, light / throughput, kr_splat(0));
}

/* Turns a batch's rays into examples. Going backward, each is complete before its parent. */
static void add_examples(kr_rrs_trainer *trainer, kr_rrs_batch *batch) {
    for (int i = batch->ray_count - 1; i >= 0; i--) {
        const kr_rrs_ray_record *ray = &batch->rays[i];
        example e = {.one_step = per_throughput(total_one_step(&ray->estimate), ray->throughput)};
        memcpy(e.inputs, ray->prediction.inputs, sizeof e.inputs);
        for (int part = 0; part < KR_LIGHT_PARTS; part++) {
            kr_rgb light =
                ray->estimate.one_step[part] + TRACE_DECAY * ray->estimate.correction[part];
            ray->parent->correction[part] +=
                light - ray->throughput * ray->prediction.radiance[part];
            e.targets[part] = per_throughput(light, ray->throughput);
        }
        if (kr_is_finite3(e.targets[KR_CONTROL_LIGHT] + e.targets[KR_OTHER_LIGHTS]))
            trainer->examples[trainer->ray_count++ % trainer->capacity] = e;
    }
}

static void add_path(kr_rrs_trainer *trainer, const kr_rrs_path_record *path, float weight) {
    kr_block_sums *block =
        &trainer->blocks[kr_pixel_block_index(&trainer->cache->pixels.blocks, path->x, path->y)];
    block->paths++;
    trainer->camera_cost +=
        weight * (path->first_hit == KR_HIT_HAIR ? COST_OF_A_HIT : COST_OF_A_MISS);
    if (path->first_hit != KR_HIT_HAIR || !kr_is_finite3(path->radiance))
        return;
    block->multiple += path->multiple;
    block->hair_paths++;
    block->hair_light += kr_mean3(path->radiance);
    add_value(&trainer->hair_paths, kr_mean3(path->radiance));
}

/* Adds the variance that two camera rays through one pixel show, if that pixel has hair. Each ray's
 * is half the expected square of their difference. */
static void add_pair(kr_rrs_trainer *trainer, const kr_rrs_path_record pair[2], float weight) {
    bool has_hair = pair[0].first_hit == KR_HIT_HAIR || pair[1].first_hit == KR_HIT_HAIR;
    bool is_known = pair[0].first_hit != KR_HIT_OTHER && pair[1].first_hit != KR_HIT_OTHER;
    kr_rgb difference = total_one_step(&pair[0].estimate) - total_one_step(&pair[1].estimate);
    double limit = MAX_PAIR_DIFFERENCE * (double)trainer->cache->radiance_scale;
    if (has_hair && is_known)
        trainer->camera_variance +=
            weight * fmin(kr_ddot(kr_widen(difference), kr_widen(difference)) / 3, limit * limit);
}

static void add_batch(kr_rrs_trainer *trainer, kr_rrs_batch *batch, float weight) {
    add_examples(trainer, batch);
    for (int i = 0; i < batch->path_count; i++)
        add_path(trainer, &batch->paths[i], weight);
    for (int i = 0; i + 1 < batch->path_count; i += 2)
        add_pair(trainer, &batch->paths[i], weight);
    for (int bin = 0; bin < KR_SHADOW_BINS; bin++) {
        trainer->shadow_rays[bin] += batch->shadow_rays[bin];
        trainer->unoccluded[bin] += batch->unoccluded[bin];
    }
}

/* The `differentiate` of a kr_minibatch. Each derivative is a prediction less its target, over a
 * size that does not depend on the target. So training settles at the target's mean, however skewed
 * its distribution is, which a loss on logarithms would not. */
static void differentiate(const void *context, const void *data, const float *outputs,
                          float *derivatives) {
    const example *e = data;
    const float to_units = 1 / ((const kr_rrs_cache *)context)->radiance_scale;
    const float deviation = outputs[KR_OUTPUT_DEVIATION];
    kr_rgb means[KR_LIGHT_PARTS], pulls[KR_LIGHT_PARTS];
    memcpy(means, outputs, sizeof means);
    kr_rgb mean = means[KR_CONTROL_LIGHT] + means[KR_OTHER_LIGHTS];
    float size = sqrtf(kr_mean3(mean * mean)) + NEGLIGIBLE_RADIANCE;
    for (int part = 0; part < KR_LIGHT_PARTS; part++) {
        kr_rgb error = (means[part] - e->targets[part] * to_units) / (deviation + size);
        pulls[part] = kr_min4(kr_max4(error, kr_splat(-MAX_MEAN_PULL)), kr_splat(MAX_MEAN_PULL));
        pulls[part][3] = 0;
    }
    memcpy(derivatives, pulls, sizeof pulls);
    kr_rgb error = e->one_step * to_units - mean;
    float pull = (kr_square(deviation) - kr_mean3(error * error)) /
                 (kr_square(deviation) + kr_square(size / 2));
    derivatives[KR_OUTPUT_DEVIATION] = DEVIATION_LOSS_WEIGHT * kr_max(pull, -MAX_DEVIATION_PULL);
}

/* Takes one step of training, on recent examples drawn at random. */
static void train_step(kr_rrs_trainer *trainer, float learning_rate) {
    const void *examples[MINIBATCH];
    double recent = fmin(RECENT_FRACTION * (double)trainer->ray_count, (double)trainer->capacity);
    for (int i = 0; i < MINIBATCH; i++) {
        size_t age = (size_t)(kr_random_next(&trainer->random) * recent);
        examples[i] = &trainer->examples[(trainer->ray_count - 1 - age) % trainer->capacity];
    }
    const kr_minibatch minibatch = {examples, MINIBATCH, differentiate, trainer->cache};
    KR_DISPATCH(trainer->cache->isa, kr_network_train)
    (&trainer->optimizer, &minibatch, learning_rate);
}

/* Trains the network on a round that has added this many examples. */
static void train_network(kr_rrs_trainer *trainer, size_t new_examples, float done) {
    double noise = fmin(relative_variance(trainer->hair_paths), MAX_RELATIVE_VARIANCE);
    trainer->optimizer.weight_decay = (float)(WEIGHT_DECAY * noise / sqrt(trainer->plan.rays));
    for (size_t used = 0; used < new_examples * USES_PER_EXAMPLE; used += MINIBATCH)
        train_step(trainer, kr_lerp(FIRST_LEARNING_RATE, LAST_LEARNING_RATE, done));
    kr_network_blend(&trainer->cache->network, &trainer->optimizer.network,
                     done < 0.5F ? 1 : AVERAGING_RATE);
}

void kr_rrs_trainer_learn(kr_rrs_trainer *trainer, kr_rrs_batch *batches, size_t count,
                          float done) {
    kr_rrs_cache *cache = trainer->cache;
    if (cache->pixels.blocks.columns == 0) { /* the first round shows how many paths to expect */
        double paths = (double)count * batches[0].path_count / done;
        cache->pixels.blocks = kr_pixel_blocks_make(trainer->plan.width, trainer->plan.height,
                                                    fmin(paths / PATHS_PER_BLOCK, MAX_BLOCKS));
    }
    size_t old_count = trainer->ray_count;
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
    train_network(trainer, trainer->ray_count - old_count, done);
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
