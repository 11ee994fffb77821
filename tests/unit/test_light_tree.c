/* The light tree over random emitters, against sums and searches over all of them. */
#include "light/light_tree.h"
#include "support/support.h"

SUITE(light_tree);

static kr_vec3 random_point(kr_random *random, float size) {
    return (2 * kr_random_next4(random) - 1) * size;
}

/* Flat emitters, narrow and wide beams, and emitters that shine to all sides, whose powers differ a
 * million times. `kinds` says how many of those three kinds are used. */
static kr_light_bounds *random_emitters(kr_random *random, size_t count, size_t kinds) {
    kr_light_bounds *emitters = kr_arena_alloc(&arena, count, sizeof *emitters);
    for (size_t i = 0; i < count; i++) {
        const float spreads[] = {0, uniform(random, -1.5F, -0.1F), KR_PI};
        kr_vec3 point = random_point(random, 5), half = kr_abs4(random_point(random, 0.2F));
        half = i % kinds == 1 ? kr_splat(0) : half;
        kr_vec3 axis = kr_normalize(random_direction(random) + point * 0.5F);
        emitters[i] = (kr_light_bounds){point - half,
                                        point + half,
                                        point,
                                        axis,
                                        spreads[i % kinds],
                                        expf(uniform(random, -7, 7)),
                                        0};
    }
    return emitters;
}

static kr_light_tree tree_of(const kr_light_bounds *emitters, size_t count) {
    kr_light_tree tree;
    kr_light_bounds *copy = kr_arena_alloc(&arena, count, sizeof *copy);
    memcpy(copy, emitters, count * sizeof *copy);
    assert_ok(kr_light_tree_build(&tree, copy, count, &arena, &error));
    return tree;
}

static kr_light_context random_context(kr_random *random) {
    return (kr_light_context){random_point(random, 7), uniform(random, 0, 1) < 0.3F
                                                           ? kr_splat(0)
                                                           : random_direction(random)};
}

static int depth_of(const kr_light_tree *tree, uint32_t emitter) {
    int depth = 0;
    for (uint32_t place = tree->places[emitter]; place != KR_NO_INDEX; depth++)
        place = tree->nodes.items[place / KR_LIGHT_TREE_WIDTH].place;
    return depth;
}

/* Evenly spaced numbers must select each emitter as often as its pmf says, give or take one. */
static void check_selection(const kr_light_tree *tree, size_t count, kr_isa isa,
                            const kr_light_context *context) {
    enum { SAMPLES = 4096 };
    int *times = kr_arena_alloc(&arena, count, sizeof *times);
    float *claimed = kr_arena_alloc(&arena, count, sizeof *claimed);
    for (int i = 0; i < SAMPLES; i++) {
        float u = ((float)i + 0.5F) / SAMPLES, pmf = 0;
        uint32_t emitter = KR_DISPATCH(isa, kr_light_tree_sample)(tree, context, &u, &pmf);
        times[emitter]++;
        claimed[emitter] = pmf;
    }
    double total = 0;
    int wrong = 0;
    for (uint32_t i = 0; i < count; i++) {
        double pmf = KR_DISPATCH(isa, kr_light_tree_pmf)(tree, context, i);
        total += pmf;
        wrong += !(pmf > 0) || fabs(times[i] - pmf * SAMPLES) > 1.01 ||
                 (times[i] && fabs(claimed[i] / pmf - 1) > 1e-5);
    }
    cr_expect_eq(wrong, 0, "%d of %zu emitters, under ISA %d", wrong, count, isa);
    expect_near(total, 1, 1e-5, "the sum of %zu probabilities", count);
}

Test(light_tree, emitters_are_selected_as_often_as_their_pmf_says_and_stay_stratified) {
    const size_t counts[] = {2, 16, 17, 300, 20000};
    kr_random random = kr_random_stream(1, 0);
    for (size_t i = 0; i < KR_COUNT(counts); i++) {
        kr_light_tree tree = tree_of(random_emitters(&random, counts[i], 3), counts[i]);
        for (int isa = KR_ISA_BASELINE; isa <= (int)kr_isa_best(); isa++) {
            kr_light_context context = random_context(&random);
            check_selection(&tree, counts[i], (kr_isa)isa, &context);
        }
    }
}

static bool lights(const kr_light_bounds *emitter, const kr_light_context *context) {
    kr_vec3 outward = kr_normalize(context->position - emitter->point);
    return kr_dot(context->normal, outward) <= 0 &&
           acosf(kr_dot(emitter->axis, outward)) < emitter->spread + KR_PI / 2 - 1e-3F;
}

/* An emitter whose clusters all face the receiver gets a part of each level's uniform choice. One
 * that a bound had wrongly left out would have far less. */
Test(light_tree, bounds_never_leave_out_an_emitter_that_lights_the_receiver) {
    enum { COUNT = 400 };
    kr_random random = kr_random_stream(2, 0);
    for (size_t kinds = 1; kinds <= 3; kinds++) {
        const kr_light_bounds *emitters = random_emitters(&random, COUNT, kinds);
        kr_light_tree tree = tree_of(emitters, COUNT);
        int starved = 0, lit = 0;
        for (int round = 0; round < 100; round++) {
            kr_light_context context = random_context(&random);
            for (uint32_t i = 0; i < COUNT; i++) {
                if (!lights(&emitters[i], &context))
                    continue;
                lit++;
                starved +=
                    kr_light_tree_pmf(&tree, &context, i) <
                    pow(0.999 * tree.uniform_probability / KR_LIGHT_TREE_WIDTH, depth_of(&tree, i));
            }
        }
        cr_expect(lit > 1000 && starved == 0, "%d of %d are starved", starved, lit);
    }
}

Test(light_tree, selection_near_a_segment_favours_the_emitter_beside_it_even_if_it_faces_away) {
    enum { COUNT = 300, SAMPLES = 1 << 14 };
    kr_random random = kr_random_stream(3, 0);
    kr_light_bounds *emitters = random_emitters(&random, COUNT, 1);
    for (size_t i = 0; i < COUNT; i++)
        emitters[i].power = 1;
    kr_light_tree tree = tree_of(emitters, COUNT);
    kr_vec3 behind = emitters[0].point - emitters[0].axis * 0.01F;
    kr_vec3 along = kr_frame_about(emitters[0].axis).x;
    double count = 0, first = 0;
    for (int i = 0; i < SAMPLES; i++) {
        float u = ((float)i + 0.5F) / SAMPLES, pmf = 0;
        first +=
            kr_light_tree_sample_near(&tree, behind - along * 20, behind + along, &u, &pmf) == 0;
        count += 1 / pmf / SAMPLES;
    }
    expect_near(count, COUNT, 3, "the mean of 1 / pmf");
    cr_expect_gt(first, 5.0 * SAMPLES / COUNT);
}

Test(light_tree, coincident_emitters_give_a_shallow_tree_and_a_receiver_may_sit_on_them) {
    enum { COUNT = 4096 };
    kr_light_bounds *emitters = kr_arena_alloc(&arena, COUNT, sizeof *emitters);
    for (size_t i = 0; i < COUNT; i++)
        emitters[i] = (kr_light_bounds){.axis = kr_vec(0, 0, 1), .spread = KR_PI, .power = 1e34F};
    kr_light_tree tree = tree_of(emitters, COUNT);
    cr_expect_eq(depth_of(&tree, COUNT - 1), 3);
    check_selection(&tree, COUNT, tree.isa, &(kr_light_context){0});
    check_selection(&tree, COUNT, tree.isa, &(kr_light_context){.position = kr_splat(1e25F)});
}

Test(light_tree, a_large_tree_takes_under_150_bytes_for_each_emitter) {
    enum { COUNT = 50000 };
    kr_random random = kr_random_stream(4, 0);
    kr_light_tree tree = tree_of(random_emitters(&random, COUNT, 1), COUNT);
    cr_expect_lt(tree.nodes.count * sizeof(kr_light_node), 150 * COUNT, "%zu nodes",
                 tree.nodes.count);
}
