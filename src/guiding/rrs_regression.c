/* Turning recorded rays into examples, and the loss and schedule with which they train the network.
 */
#include "guiding/rrs_regression.h"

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

/* The weight decay is WEIGHT_DECAY times the paths' relative variance, over the number of examples.
 * Where few rays find much of the light, a small pilot has only a handful of those to go by, and
 * must not trust them far. The variance and the decay each have a bound. */
#define WEIGHT_DECAY 900
#define MAX_RELATIVE_VARIANCE 9
#define MAX_WEIGHT_DECAY 1.8

/* In the second half of the pilot pass, each round moves the cache's network this far toward the
 * one in training. */
#define AVERAGING_RATE 0.3F

/* Radiance below this, in the cache's units, is too dim to be worth predicting well. */
#define NEGLIGIBLE_RADIANCE 0.05F

/* Bounds on how hard one example can pull on the mean and on the deviation, so that a firefly does
 * not undo the training. */
#define MAX_MEAN_PULL 30.F
#define MAX_DEVIATION_PULL 256.F

/* The weight of the deviation's loss, relative to the mean's. */
#define DEVIATION_LOSS_WEIGHT 0.3F

/* One ray to train on. Its radiances are in nits. */
typedef struct example {
    float inputs[KR_MAX_NETWORK_INPUTS];
    kr_rgb targets[KR_LIGHT_PARTS]; /* for the means */
    kr_rgb one_step;                /* for the deviation */
} example;

struct kr_rrs_regression {
    kr_rrs_cache *cache;
    kr_network_optimizer optimizer;
    kr_random random;
    example *examples; /* a ring buffer */
    size_t capacity;   /* of `examples` */
    size_t count;      /* all the examples so far, including those that have been overwritten */
    size_t uses;       /* the examples in all the minibatches so far */
};

kr_status kr_rrs_regression_create(kr_rrs_cache *cache, double rays, kr_arena *arena,
                                   kr_rrs_regression **regression, kr_error *error) {
    kr_rrs_regression *r = NULL;
    KR_TRY(KR_ALLOC(arena, r, 1, error));
    r->cache = cache;
    r->capacity = (size_t)fmin(rays, MAX_EXAMPLES);
    KR_TRY(KR_ALLOC(arena, r->examples, r->capacity, error));
    kr_network_init(&cache->network, kr_feature_count(cache->keys.count), 1.F / KR_LIGHT_PARTS,
                    &r->random);
    r->optimizer.network = cache->network;
    *regression = r;
    return KR_OK;
}

/* Returns the radiance that brought some light. It is 0 in a channel that has no throughput. */
static kr_rgb per_throughput(kr_rgb light, kr_rgb throughput) {
    return kr_select4(throughput > 0, light / throughput, kr_splat(0));
}

/* Going backward, each ray's target is complete before its parent needs it. */
void kr_rrs_regression_add(kr_rrs_regression *regression, kr_rrs_batch *batch) {
    for (int i = batch->ray_count - 1; i >= 0; i--) {
        const kr_rrs_ray_record *ray = &batch->rays[i];
        example e = {.one_step = per_throughput(kr_rrs_one_step(&ray->estimate), ray->throughput)};
        memcpy(e.inputs, ray->prediction.inputs, sizeof e.inputs);
        for (int part = 0; part < KR_LIGHT_PARTS; part++) {
            kr_rgb light =
                ray->estimate.one_step[part] + TRACE_DECAY * ray->estimate.correction[part];
            ray->parent->correction[part] +=
                light - ray->throughput * ray->prediction.radiance[part];
            e.targets[part] = per_throughput(light, ray->throughput);
        }
        if (kr_is_finite3(e.targets[KR_CONTROL_LIGHT] + e.targets[KR_OTHER_LIGHTS]))
            regression->examples[regression->count++ % regression->capacity] = e;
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

/* Starts to load an example into the processor's cache. */
static void prefetch(const void *e) {
    enum { CACHE_LINE = 64 };
    for (size_t offset = 0; offset < sizeof(example); offset += CACHE_LINE)
        __builtin_prefetch((const char *)e + offset);
}

/* Takes one step of training, on recent examples drawn at random. */
static void train_step(kr_rrs_regression *regression, float learning_rate) {
    const void *examples[MINIBATCH];
    double recent = fmin(RECENT_FRACTION * (double)regression->count, (double)regression->capacity);
    for (int i = 0; i < MINIBATCH; i++) {
        size_t age = (size_t)(kr_random_next(&regression->random) * recent);
        examples[i] = &regression->examples[(regression->count - 1 - age) % regression->capacity];
        prefetch(examples[i]);
    }
    const kr_minibatch minibatch = {examples, MINIBATCH, differentiate, regression->cache};
    KR_DISPATCH(regression->cache->isa, kr_network_train)
    (&regression->optimizer, &minibatch, learning_rate);
}

void kr_rrs_regression_fit(kr_rrs_regression *regression, double relative_variance, float done) {
    double expected_count = (double)(regression->count + 1) / done;
    regression->optimizer.weight_decay =
        (float)fmin(WEIGHT_DECAY * fmin(relative_variance, MAX_RELATIVE_VARIANCE) / expected_count,
                    MAX_WEIGHT_DECAY);
    for (; regression->uses < regression->count * USES_PER_EXAMPLE; regression->uses += MINIBATCH)
        train_step(regression, kr_lerp(FIRST_LEARNING_RATE, LAST_LEARNING_RATE, done));
    kr_network_blend(&regression->cache->network, &regression->optimizer.network,
                     done < 0.5F ? 1 : AVERAGING_RATE);
}
