/* The noise floors of kr_compare, against renders that differ only in their seeds. */
#include "image/color.h"
#include "support/comparing.h"
#include "support/rendering.h"

#include <keratin/batch.h>
#include <keratin/lab.h>

static KR_ARRAY(kr_image *) images;

static void free_images(void) {
    for (size_t i = 0; i < images.count; i++)
        kr_image_free(images.items[i]);
    leave_folder();
}

TestSuite(noise_floor, .init = enter_folder, .fini = free_images, .timeout = 600);

/* One object on a floor, with the material "m". It has no pilot, which would take longer than these
 * renders. */
#define STUDIO(material, object)                                                                   \
    "{'camera': {'position': [0.8, 0.6, 3.5], 'target': [0, -0.1, 0], 'fov': 32}, "                \
    "'film': {'width': 48, 'height': 48}, 'render': {'plain': true}, "                             \
    "'materials': {'matte': {'type': 'openpbr', 'base_color': 0.3, 'specular_weight': 0}, "        \
    "'m': " material "}, 'objects': {'subject': {" object                                          \
    ", 'material': 'm'}, 'floor': {'type': 'quad', 'size': 4, 'material': 'matte', "               \
    "'transform': [{'translate': [0, -0.85, 0]}]}}, 'lights': {"                                   \
    "'key': {'type': 'disk', 'position': [2, 1.5, 3], 'radius': 0.8, 'radiance': 12}, "            \
    "'rim': {'type': 'distant', 'to_light': [-0.4, 0.5, -1], 'irradiance': 1}, "                   \
    "'sky': {'type': 'environment', 'radiance': 0.2}}}"
#define BALL "'type': 'sphere', 'radius': 0.7"

static const char HAIR[] =
    STUDIO("{'type': 'hair_chiang', 'eumelanin': 0.5}",
           "'type': 'strands', 'file': '" SOURCE_DIR
           "/tests/goldens/lock.obj', 'basis': 'catmull_rom', 'width': [0.05, 0.02]");
static const char MATTE[] = STUDIO(LAMBERT(0.8), BALL);
static const char GLASS[] =
    STUDIO("{'type': 'openpbr', 'transmission_weight': 1, 'transmission_color': [0.5, 0.8, 0.9], "
           "'transmission_depth': 1}",
           BALL);

#define VARIANCE "film.aovs=variance; "
#define LOBES "film.aovs=['variance', 'hair_lobes']; "

/* The image is freed when the test ends. */
static kr_image *keep(kr_image *image) {
    assert_ok(KR_PUSH(&arena, images, image, &error));
    return image;
}

/* `settings` is as for `render`, and ends in a semicolon unless it is empty. */
static kr_image *take(const char *source, const char *settings, int samples, int seed) {
    kr_scene *scene = NULL;
    kr_renderer *renderer = NULL;
    kr_image *image = NULL;
    assert_ok(open_scene(
        source, text("%srender.samples=%d; render.seed=%d", settings, samples, seed), &scene));
    assert_ok(kr_renderer_create(scene, NULL, &renderer, &error));
    assert_ok(kr_renderer_render(renderer, &image, &error));
    kr_renderer_free(renderer);
    kr_scene_free(scene);
    return keep(image);
}

/* The image as it is after being saved at `path`. */
static kr_image *saved_as(const kr_image *image, const char *path) {
    kr_image *read = NULL;
    assert_ok(kr_image_write(image, path, &error));
    assert_ok(kr_image_read(path, &read, &error));
    return keep(read);
}

/* With one criterion, unless `key` is NULL. */
static const char *compare_as_text(const kr_image *reference, const kr_image *test, const char *key,
                                   const char *value, bool as_json, int threads) {
    kr_criteria *criteria = NULL;
    kr_comparison *comparison = NULL;
    char *printed = NULL;
    assert_ok(kr_criteria_create(&criteria, &error));
    if (key)
        assert_ok(kr_criteria_set(criteria, key, value, &error));
    const kr_options options = {.size = sizeof options, .threads = threads};
    assert_ok(kr_compare(reference, test, NULL, criteria, &options, &comparison, &error));
    assert_ok(kr_comparison_text(comparison, as_json, &printed, &error));
    const char *copy = text("%s", printed);
    kr_text_free(printed);
    kr_comparison_free(comparison);
    kr_criteria_free(criteria);
    return copy;
}

static const cJSON *compare_with(const kr_image *reference, const kr_image *test, const char *key,
                                 const char *value) {
    return parse_json(compare_as_text(reference, test, key, value, true, 1));
}

static const cJSON *compare(const kr_image *reference, const kr_image *test) {
    return compare_with(reference, test, NULL, NULL);
}

static const cJSON *floor_of(const cJSON *result) {
    return cJSON_GetObjectItem(result, "noise_floor");
}

static const cJSON *verdict_of(const cJSON *result) {
    return cJSON_GetObjectItem(result, "within_noise");
}

static const cJSON *layer_of(const cJSON *result, const char *name) {
    return cJSON_GetObjectItem(cJSON_GetObjectItem(result, "layers"), name);
}

/* The relative MSE and the loss of SSIM go as the square of the noise, so their roots are held to
 * the tolerance. */
static void expect_floor(const cJSON *result, const cJSON *truth, double tolerance,
                         const char *what) {
    const cJSON *floor = floor_of(result);
    cr_assert(cJSON_IsObject(floor), "%s has no floor", what);
    expect_near(number_in(floor, "flip") / number_in(truth, "flip"), 1, tolerance, "%s: FLIP",
                what);
    expect_near(number_in(floor, "rmse") / number_in(truth, "rmse"), 1, tolerance, "%s: RMSE",
                what);
    expect_near(sqrt(number_in(floor, "relmse") / number_in(truth, "relmse")), 1, tolerance,
                "%s: relative MSE", what);
    expect_near(sqrt((1 - number_in(floor, "ssim")) / (1 - number_in(truth, "ssim"))), 1, tolerance,
                "%s: SSIM", what);
}

/* The tolerance of a floor against another pair of renders, whose measures vary by chance too. */
#define TOLERANCE 0.25

static void expect_floor_of_other_seeds(const char *source, const char *settings, int samples,
                                        int test_samples) {
    kr_image *renders[4];
    for (int i = 0; i < 4; i++)
        renders[i] = take(source, settings, i % 2 ? test_samples : samples, i + 1);
    for (int block = 1; block <= 2; block++) {
        const cJSON *result = compare_with(renders[0], renders[1], "block", text("%d", block));
        const char *what = text("%d and %d samples, block %d", samples, test_samples, block);
        expect_floor(result, compare_with(renders[2], renders[3], "block", text("%d", block)),
                     TOLERANCE, what);
        cr_expect(cJSON_IsTrue(verdict_of(result)), "%s is not within noise", what);
    }
}

Test(noise_floor, hair_floor_matches_renders_with_other_seeds) {
    expect_floor_of_other_seeds(HAIR, VARIANCE, 4, 4);
    expect_floor_of_other_seeds(HAIR, VARIANCE, 32, 8);
}

Test(noise_floor, smooth_surface_floor_allows_for_stratified_samples) {
    expect_floor_of_other_seeds(MATTE, VARIANCE "render.integrator=direct; ", 16, 16);
}

Test(noise_floor, floor_includes_the_fireflies_of_the_compared_pair) {
    const cJSON *result = compare(take(GLASS, VARIANCE, 8, 1), take(GLASS, VARIANCE, 8, 2));
    expect_floor(result, result, TOLERANCE, "glass");
    cr_expect(cJSON_IsTrue(verdict_of(result)));
}

Test(noise_floor, a_real_difference_exceeds_the_floor) {
    const kr_image *reference = take(HAIR, VARIANCE, 16, 1);
    const cJSON *noise = compare(reference, take(HAIR, VARIANCE, 16, 2));
    const char *changes[] = {"objects.subject.transform=[{'translate': [0.05, 0, 0]}]",
                             "lights.sky.radiance=0.21"};
    for (size_t i = 0; i < KR_COUNT(changes); i++) {
        const cJSON *result =
            compare(reference, take(HAIR, text(VARIANCE "%s; ", changes[i]), 16, 3));
        expect_floor(result, noise, 0.4, changes[i]); /* FLIP's takes in part of a fine shift */
        expect_near(number_in(floor_of(result), "rmse") / number_in(noise, "rmse"), 1, TOLERANCE,
                    "%s: RMSE", changes[i]);
        cr_expect(cJSON_IsFalse(verdict_of(result)), "%s is within noise", changes[i]);
    }
}

Test(noise_floor, floor_against_a_screenshot_is_the_renders_noise_after_tone_mapping) {
    const char *display = "film.exposure=1; film.tone_map=filmic; ";
    const kr_image *clean = saved_as(take(HAIR, display, 128, 0), "clean.png");
    const kr_image *noisy = take(HAIR, text(VARIANCE "%s", display), 4, 1);
    const kr_image *other = take(HAIR, display, 4, 2);
    expect_floor(compare(noisy, clean), compare(other, clean), TOLERANCE, "the test is a PNG");
    expect_floor(compare(clean, noisy), compare(clean, other), TOLERANCE, "the reference is a PNG");
}

Test(noise_floor, floor_shrinks_when_a_larger_render_is_downsampled) {
    const char *small = "film.width=24; film.height=24; film.filter=box; ";
    const kr_image *clean = saved_as(take(HAIR, small, 256, 0), "clean.png");
    const kr_image *noisy = take(HAIR, VARIANCE "film.filter=box; ", 4, 1);
    expect_floor(compare(noisy, clean), compare(take(HAIR, "film.filter=box; ", 4, 2), clean),
                 TOLERANCE, "reduced");
}

/* A screenshot that was enlarged with a filter, which the comparison then gives the render too. */
Test(noise_floor, floor_shrinks_when_the_render_is_filtered_like_the_screenshot) {
    const kr_image *render = take(HAIR, VARIANCE, 4, 1);
    enum { SIDE = 48, LARGE = 2 * SIDE };
    static float enlarged[LARGE][LARGE][3];
    for (int i = 0; i < LARGE * LARGE * 4; i++) { /* bilinear: each pixel has four sources */
        int x = i / 4 % LARGE, y = i / 4 / LARGE;
        int column = i & 1 ? (x + 2 * (x % 2) - 1) / 2 : x / 2,
            row = i & 2 ? (y + 2 * (y % 2) - 1) / 2 : y / 2;
        ptrdiff_t source =
            (row < SIDE ? row : SIDE - 1) * SIDE + (column < SIDE ? column : SIDE - 1);
        for (int c = 0; c < 3; c++)
            enlarged[y][x][c] +=
                (i & 1 ? 0.25F : 0.75F) * (i & 2 ? 0.25F : 0.75F) *
                kr_image_pixels(render)[source * kr_image_channel_count(render) + c];
    }
    kr_image *large = NULL;
    write_exr("large.exr", LARGE, LARGE, &enlarged[0][0][0]);
    assert_ok(kr_image_read("large.exr", &large, &error));
    const cJSON *filtered = compare(render, saved_as(keep(large), "large.png"));
    const cJSON *plain = compare(render, saved_as(render, "plain.png"));
    /* Enlarging and reducing is the filter 1/8, 3/4, 1/8 each way, whose squares sum to 38/64. */
    expect_near(number_in(floor_of(filtered), "rmse") / number_in(floor_of(plain), "rmse"),
                38. / 64, 0.1, "the floor with the filter, over that without");
}

Test(noise_floor, floor_is_weighted_by_the_mask) {
    const char *layers = "film.aovs=['variance', 'hair_coverage']; ";
    kr_image *renders[4];
    for (int i = 0; i < 4; i++)
        renders[i] = take(HAIR, layers, 8, i);
    const cJSON *truth = compare_with(renders[2], renders[3], "mask_layer", "hair_coverage");
    cr_assert_gt(number_in(truth, "rmse"),
                 1.25 * number_in(compare(renders[2], renders[3]), "rmse"));
    expect_floor(compare_with(renders[0], renders[1], "mask_layer", "hair_coverage"), truth,
                 TOLERANCE, "masked");
}

Test(noise_floor, floor_of_the_mean_ratio_is_its_standard_deviation) {
    enum { RENDERS = 48, PAIRS = 4, SIDE = 12 };
    const char *small = text(VARIANCE "film.width=%d; film.height=%d; ", SIDE, SIDE);
    const kr_image *renders[RENDERS];
    double sum = 0, squares = 0, floors = 0;
    for (int i = 0; i < RENDERS; i++) {
        renders[i] = take(HAIR, small, 4, i);
        double red = 0;
        for (ptrdiff_t k = 0; k < (ptrdiff_t)SIDE * SIDE; k++)
            red += kr_image_pixels(renders[i])[k * kr_image_channel_count(renders[i])];
        sum += red;
        squares += red * red;
    }
    for (int i = 0; i < 2 * PAIRS; i += 2) {
        const cJSON *floor = floor_of(compare(renders[i], renders[i + 1]));
        floors += pow(cJSON_GetObjectItem(floor, "mean_ratio")->child->valuedouble, 2) / PAIRS;
    }
    double mean = sum / RENDERS, variance = (squares - sum * mean) / (RENDERS - 1);
    expect_near(sqrt(floors / (2 * variance)) * mean, 1, 0.3, "the floor over the ratio's scatter");
}

Test(noise_floor, floor_is_null_without_variance_and_borrows_the_other_renders) {
    const kr_image *plain[] = {take(HAIR, "", 16, 1), take(HAIR, "", 4, 2)};
    const cJSON *truth = compare(plain[0], plain[1]);
    cr_expect(cJSON_IsNull(floor_of(truth)) && cJSON_IsNull(verdict_of(truth)));
    cr_expect_null(strstr(compare_as_text(plain[0], plain[1], NULL, NULL, false, 1), "noise"));
    const cJSON *result = compare(take(HAIR, VARIANCE, 16, 3), plain[1]);
    expect_floor(result, truth, 0.4, "borrowed"); /* it cannot know the borrower's fireflies */
    cr_expect_not(cJSON_IsFalse(verdict_of(result)));
}

Test(noise_floor, renders_that_share_a_seed_get_no_verdict) {
    const kr_image *reference = take(HAIR, VARIANCE, 8, 1);
    const kr_image *changed = take(HAIR, VARIANCE "materials.m.eumelanin=0.502; ", 8, 1);
    const cJSON *result = compare(reference, changed);
    cr_expect(cJSON_IsTrue(cJSON_GetObjectItem(result, "shared_seed")));
    cr_expect(cJSON_IsNull(verdict_of(result)));
    expect_contains(compare_as_text(reference, changed, NULL, NULL, false, 1), "one seed");
    expect_floor(result, compare(reference, take(HAIR, VARIANCE, 8, 2)), TOLERANCE, "one seed");
    cr_expect(cJSON_IsTrue(verdict_of(compare(reference, reference))));
}

Test(noise_floor, floor_of_a_layer_needs_an_estimate_from_part_of_the_samples) {
    kr_image *renders[4];
    for (int i = 0; i < 4; i++)
        renders[i] = take(HAIR, LOBES, 8, i);
    const cJSON *truth = compare(renders[2], renders[3]);
    cr_expect(cJSON_IsNull(floor_of(layer_of(truth, "hair_multiple"))));
    for (int i = 0; i < 2; i++)
        assert_ok(kr_image_estimate_noise(renders[i], take(HAIR, LOBES, 4, i), &error));
    const cJSON *result = compare(renders[0], renders[1]);
    const char *lobes[] = {"hair_R", "hair_multiple", "surface"};
    for (size_t i = 0; i < KR_COUNT(lobes); i++)
        expect_floor(layer_of(result, lobes[i]), layer_of(truth, lobes[i]), TOLERANCE, lobes[i]);
    cr_expect_eq(number_in(floor_of(layer_of(result, "volume")), "rmse"), 0);
    expect_refusal(kr_image_estimate_noise(renders[0], renders[1], &error), "fewer samples");
}

Test(noise_floor, floor_is_printed_and_independent_of_the_thread_count) {
    const kr_image *a = take(HAIR, LOBES, 4, 1), *b = take(HAIR, LOBES, 4, 2);
    cr_expect_str_eq(compare_as_text(a, b, NULL, NULL, true, 1),
                     compare_as_text(a, b, NULL, NULL, true, 3));
    const char *table = compare_as_text(a, b, NULL, NULL, false, 1);
    expect_contains(table, text("%.4f", number_in(floor_of(compare(a, b)), "ssim")));
    expect_contains(table, "The difference is within the noise floor.");
}

Test(noise_floor, floor_is_finite_for_tiny_images) {
    for (int side = 1; side <= 9; side++) {
        const char *size =
            text(VARIANCE "film.width=%d; film.height=%d; ", side, side % 3 ? 1 + side / 2 : 1);
        const cJSON *floor = floor_of(compare(take(HAIR, size, side, 1), take(HAIR, size, 2, 2)));
        cr_expect(number_in(floor, "rmse") >= 0 && number_in(floor, "flip") >= 0 &&
                      number_in(floor, "ssim") <= 1.001,
                  "%s", size);
    }
}

Test(noise_floor, verdict_never_contradicts_the_noise_gate) {
    const char *layers = "film.aovs=['variance', 'depth']; ";
    const kr_image *reference = take(MATTE, layers, 16, 1), *test = take(MATTE, VARIANCE, 16, 2);
    cr_assert(cJSON_IsTrue(verdict_of(compare(reference, test))), "the colours agree");
    cr_expect(cJSON_IsFalse(verdict_of(compare_with(reference, test, "gate", "noise"))));
    const char *printed = compare_as_text(reference, test, "gate", "noise", false, 1);
    expect_contains(printed, "The noise gate failed");
    cr_expect_null(strstr(printed, "within"), "%s", printed);
}

Test(noise_floor, resampling_error_is_not_reported_as_a_real_difference) {
    const kr_image *small = take(HAIR, VARIANCE "film.width=16; film.height=16; ", 256, 1);
    for (int side = 17; side <= 32; side += 15) {
        const char *size = text(VARIANCE "film.width=%d; film.height=%d; ", side, side);
        const cJSON *result = compare(small, take(HAIR, size, 64, 1));
        cr_expect_not(cJSON_IsFalse(verdict_of(result)), "at %d pixels", side);
        cr_expect(cJSON_IsFalse(cJSON_GetObjectItem(result, "shared_seed")));
    }
}

Test(noise_floor, floor_includes_the_quantization_and_dither_of_a_screenshot) {
    const char *settings = VARIANCE "film.width=24; film.height=24; film.exposure=-3; ";
    const kr_image *render = take(MATTE, settings, 256, 1);
    const cJSON *result = compare(render, saved_as(render, "own.png"));
    cr_expect(cJSON_IsTrue(verdict_of(result)), "rounded");
    expect_near(number_in(floor_of(result), "rmse") / number_in(result, "rmse"), 1, 0.25, "RMSE");

    static float dithered[24 * 24][3];
    kr_random random = kr_random_stream(7, 0);
    for (ptrdiff_t i = 0; i < 24L * 24; i++) {
        float dither = (uniform(&random, 0, 1) - uniform(&random, 0, 1)) / 255;
        const float *light = kr_image_pixels(render) + i * kr_image_channel_count(render);
        for (int c = 0; c < 3; c++)
            dithered[i][c] = kr_srgb_decode(fmaxf(kr_srgb_encode(light[c] / 8) + dither, 0));
    }
    kr_image *screenshot = NULL;
    write_exr("dithered.exr", 24, 24, &dithered[0][0]);
    assert_ok(kr_image_read("dithered.exr", &screenshot, &error));
    cr_expect(
        cJSON_IsTrue(verdict_of(compare(render, saved_as(keep(screenshot), "dithered.png")))));
    assert_ok(kr_image_set(screenshot, "exposure", "0.15", &error));
    cr_expect(cJSON_IsFalse(verdict_of(compare(render, saved_as(screenshot, "brighter.png")))));
}

Test(noise_floor, verdict_allows_for_chance_when_few_pixels_are_noisy) {
    const char *lamp =
        json("{%s, 'materials': {'m': {'type': 'openpbr', 'emission_luminance': 20}}, "
             "'objects': {'lamp': {'type': 'sphere', 'radius': 0.08, 'material': 'm'}}}",
             front_view(2, 48, 8));
    const kr_image *reference = take(lamp, VARIANCE, 8, 0);
    for (int seed = 1; seed <= 6; seed++)
        cr_expect(cJSON_IsTrue(verdict_of(compare(reference, take(lamp, VARIANCE, 8, seed)))),
                  "seed %d", seed);
}

Test(noise_floor, noise_is_not_named_as_the_cause_when_the_gate_is_inconclusive) {
    const kr_image *renders[] = {take(MATTE, VARIANCE, 16, 1), take(MATTE, VARIANCE, 16, 2)};
    assert_ok(kr_image_write(renders[0], "a.exr", &error));
    assert_ok(kr_image_write(renders[1], "b.exr", &error));
    const cJSON *result = compare_files("a.exr", "b.exr", "gate=noise sensitivity=0.0001");
    cr_expect(cJSON_IsNull(verdict_of(result)));
    expect_contains(cJSON_GetObjectItem(result, "inconclusive")->valuestring, "change of 0.01%");
    const kr_image *same_seed = take(MATTE, VARIANCE, 32, 1);
    cr_expect_null(
        strstr(compare_as_text(renders[0], same_seed, "gate", "noise", false, 1), "--seed"));
}
