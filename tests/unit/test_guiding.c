/* The parts of learned Russian roulette and splitting: the network, the split at one vertex, and
 * the pixel map. */
#include "guiding/rrs_cache.h"
#include "support/scattering.h"

SUITE(guiding);

static const char *const FIBERS[] = {
    "{'type': 'hair', 'eumelanin': 0.4, 'tilt': 3}",
    "{'type': 'hair', 'eumelanin': 2, 'far_field': true, 'r_weight': 0}",
    "{'type': 'hair_deon', 'eumelanin': 0.4}",
    "{'type': 'hair_marschner', 'eumelanin': 0.4}",
    "{'type': 'hair_huang', 'eumelanin': 0.4}",
    "{'type': 'dual_scattering', 'hair': {'eumelanin': 0.4}}"};

/* A cache whose predictions are arbitrary, and differ several times over between directions. */
static kr_rrs_cache arbitrary_cache(uint64_t seed) {
    kr_random random = {seed};
    kr_rrs_cache cache = {.radiance_scale = 1, .splitting_scale = 0.8F, .min_factor = 0.3F};
    kr_network_init(&cache.network, kr_feature_count(0), 0.5F, &random);
    for (int row = KR_OUTPUT_LAYER + 1; row < KR_SECOND_LAYER; row++)
        for (int unit = 0; unit < KR_NETWORK_OUTPUTS; unit++)
            cache.network.weights[row][unit] = uniform(&random, -0.7F, 0.7F);
    return cache;
}

static kr_fiber_lobes lobes_of(const probe *p) {
    kr_fiber_lobes lobes;
    if (p->model->approximate_lobes)
        p->model->approximate_lobes(&p->state, &lobes);
    else
        kr_fiber_lobes_straight(&(kr_shape_point){.tangent = {1, 0, 0}}, p->wo, &lobes);
    return lobes;
}

/* One BSDF sample's estimate of the light scattered from a sky that varies with direction. */
static float scattered_light(probe *p, kr_float4 u) {
    kr_bsdf_sample sample;
    if (!p->model->sample(&p->state, u, &p->random, &sample))
        return 0;
    float sky = kr_square(1 + kr_dot(sample.wi, kr_vec(0.6F, 0.48F, 0.64F)));
    return sky * sample.value.total[0] / sample.value.pdf;
}

/* The sums from which a mean and its standard error follow. */
typedef struct moments {
    double count, sum, squares;
} moments;

static void add_value(moments *m, double value) {
    *m = (moments){m->count + 1, m->sum + value, m->squares + value * value};
}

static void expect_zero_mean(moments m, const char *what, const char *fiber) {
    cr_expect_gt(m.squares, 0, "%s of %s", what, fiber);
    expect_near(m.sum / m.count, 0, 4 * sqrt(m.squares) / m.count, "%s of %s", what, fiber);
}

Test(guiding, a_split_is_unbiased_for_every_fibre_whatever_is_predicted) {
    for (size_t i = 0; i < 2 * KR_COUNT(FIBERS); i++) {
        const kr_rrs_cache cache = arbitrary_cache(i);
        probe p = make_probe(make_material(FIBERS[i / 2]), view_at(25), 0.4F);
        const kr_fiber_lobes lobes = lobes_of(&p);
        const kr_rrs_vertex vertex = {.depths = &(kr_optical_depths){.outward = {0, 0.8F, 0}},
                                      .lobes = &lobes,
                                      .throughput = kr_splat(1),
                                      .pixel = {kr_splat(1), 1},
                                      .bounces_left = -1,
                                      .max_branches = i % 2 ? 1 : KR_RRS_CANDIDATES};
        moments excess = {0}, control = {0};
        int most_branches = 0;
        for (int trial = 0; trial < 16000; trial++) {
            kr_rrs_split split;
            KR_DISPATCH(kr_isa_best(), kr_rrs_cache_split)
            (&cache, &vertex, kr_random_next4(&p.random), &split, NULL);
            float light = 0;
            for (int b = 0; b < split.count; b++)
                light += split.branches[b].weight * scattered_light(&p, split.branches[b].u);
            add_value(&excess, light - scattered_light(&p, kr_random_next4(&p.random)));
            add_value(&control, split.control_variate[0]);
            most_branches = split.count > most_branches ? split.count : most_branches;
        }
        expect_zero_mean(excess, "branches less plain sampling", FIBERS[i / 2]);
        expect_zero_mean(control, "the control variate", FIBERS[i / 2]);
        cr_expect_leq(most_branches, vertex.max_branches);
    }
}

/* The mean cosine between the direction that a branch was judged by, and the one that it takes. */
static float mean_agreement(const char *fiber) {
    enum { DIRECTION = KR_VERTEX_FEATURES + KR_RAY_FEATURES - 3 }; /* the last three inputs */
    const kr_rrs_cache cache = arbitrary_cache(1);
    kr_material material = make_material(fiber);
    kr_random random = {2};
    moments cosines = {0};
    for (int trial = 0; trial < 200; trial++) {
        probe p = make_probe(material, view_at(uniform(&random, -60, 60)), uniform(&random, -1, 1));
        const kr_fiber_lobes lobes = lobes_of(&p);
        const kr_rrs_vertex vertex = {&(kr_optical_depths){.density = 0},
                                      &lobes,
                                      kr_splat(1),
                                      {.importance = 1},
                                      -1,
                                      KR_RRS_CANDIDATES};
        kr_rrs_split split;
        kr_rrs_predictions predictions;
        kr_rrs_cache_split(&cache, &vertex, kr_random_next4(&random), &split, &predictions);
        for (int b = 0; b < split.count; b++) {
            const float *judged = predictions.branches[b].inputs + DIRECTION;
            kr_bsdf_sample sample;
            if (p.model->sample(&p.state, split.branches[b].u, &p.random, &sample))
                add_value(&cosines, kr_dot(sample.wi, kr_vec(judged[0], judged[1], judged[2])));
        }
    }
    return (float)(cosines.sum / cosines.count);
}

Test(guiding, a_branch_goes_where_its_candidate_was_expected_to) {
    cr_expect_gt(mean_agreement(FIBERS[0]), 0.9999F, "Chiang's near field");
    for (size_t i = 1; i <= 3; i++)
        cr_expect_gt(mean_agreement(FIBERS[i]), 0.97F, "%s", FIBERS[i]);
    cr_expect_gt(mean_agreement(FIBERS[4]), 0.6F, "Huang");
}

typedef struct noisy_example {
    float inputs[2], target;
} noisy_example;

static float true_mean(float x, float y) {
    return 1 + x * x + y / 2;
}

static void pull_toward_target(const void *context, const void *example, const float *outputs,
                               float *derivatives) {
    (void)context;
    derivatives[0] = outputs[0] - ((const noisy_example *)example)->target;
}

/* Trains a network on targets that are 0 three times in four, as a ray's light often is. */
static kr_network train_on_noisy_targets(kr_isa isa) {
    enum { STEPS = 1200, COUNT = 64 };
    kr_network_optimizer optimizer = {0};
    kr_random random = {3};
    kr_network_init(&optimizer.network, 2, 1, &random);
    for (int step = 0; step < STEPS; step++) {
        noisy_example examples[COUNT];
        const void *pointers[COUNT];
        for (int i = 0; i < COUNT; i++) {
            float x = uniform(&random, -1, 1), y = uniform(&random, -1, 1);
            examples[i] = (noisy_example){{x, y}, i % 4 ? 0 : 4 * true_mean(x, y)};
            pointers[i] = &examples[i];
        }
        KR_DISPATCH(isa, kr_network_train)
        (&optimizer, &(kr_minibatch){pointers, COUNT, pull_toward_target, NULL},
         0.01F * (1 - (float)step / STEPS));
    }
    return optimizer.network;
}

Test(guiding, the_network_learns_the_mean_of_noisy_targets_under_every_instruction_set) {
    for (kr_isa isa = KR_ISA_BASELINE; isa <= kr_isa_best(); isa++) {
        const kr_network network = train_on_noisy_targets(isa);
        const float x = 0.7F;
        kr_network_lanes y, outputs[KR_NETWORK_OUTPUTS];
        for (int lane = 0; lane < KR_NETWORK_WIDTH; lane++)
            y.lanes[lane] = (float)lane / 10 - 0.75F;
        KR_DISPATCH(isa, kr_network_evaluate)(&network, &x, 1, &y, outputs);
        for (int lane = 0; lane < KR_NETWORK_WIDTH; lane++)
            expect_near(outputs[0].lanes[lane] / true_mean(x, y.lanes[lane]), 1, 0.1,
                        "ISA %d, lane %d", isa, lane);
    }
}

/* From the left, the frame has 10 columns of background, 20 of bright red hair, and 10 of hair in
 * shadow. */
Test(guiding, the_control_variate_keeps_away_from_outlines_shadows_and_dark_channels) {
    enum { WIDTH = 40, HEIGHT = 8 };
    kr_block_sums sums[WIDTH * HEIGHT];
    kr_pixel_policy policies[WIDTH * HEIGHT];
    kr_pixel_map map = {kr_pixel_blocks_make(WIDTH, HEIGHT, WIDTH * HEIGHT), policies};
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            float hair = x < 10 ? 0 : 8, light = x < 30 ? hair : 0;
            sums[kr_pixel_block_index(&map.blocks, x, y)] =
                (kr_block_sums){kr_vec(light, light, light / 100), 8, hair, light};
        }
    kr_pixel_map_fill(&map, sums, 1, 0.25F);
    for (int x = 0; x < WIDTH; x++) {
        kr_pixel_policy policy = kr_pixel_map_lookup(&map, x, 3);
        cr_expect_eq(policy.control[0], x > 10 && x < 29 ? 1 : 0, "red in column %d", x);
        cr_expect_eq(policy.control[2], 0, "blue in column %d", x);
        cr_expect_eq(policy.importance > 1, x > 30, "the importance of column %d", x);
    }
}

Test(guiding, every_pixel_of_any_frame_falls_in_one_of_the_allowed_blocks) {
    kr_random random = {4};
    for (int trial = 0; trial < 2000; trial++) {
        int width = (int)exp2f(uniform(&random, 0, 16)),
            height = (int)exp2f(uniform(&random, 0, 16));
        double count = exp2f(uniform(&random, 0, 14));
        kr_pixel_blocks blocks = kr_pixel_blocks_make(width, height, count);
        cr_assert(blocks.columns >= 1 && blocks.columns <= width && blocks.rows >= 1 &&
                  blocks.rows <= height && blocks.columns * blocks.rows <= count);
        cr_assert_eq(kr_pixel_block_index(&blocks, width - 1, height - 1),
                     blocks.columns * blocks.rows - 1);
    }
}
