/* kr_compare: its measures, masks, hints and noise gate. */
#include "image/color.h"
#include "image/oiio.h"
#include "support/comparing.h"
#include "support/rendering.h"

SUITE(compare);

enum { SIDE = 32, VALUES = 3 * SIDE * SIDE };

static bool passed(const cJSON *result) {
    return cJSON_IsTrue(cJSON_GetObjectItem(result, "passed"));
}

static const cJSON *first_of(const cJSON *result, const char *key) {
    return cJSON_GetArrayItem(cJSON_GetObjectItem(result, key), 0);
}

static void paint(const char *path, float (*value)(int x, int y, int channel, int kind), int kind) {
    float rgb[VALUES];
    for (int i = 0; i < VALUES; i++)
        rgb[i] = value(i / 3 % SIDE, i / 3 / SIDE, i % 3, kind);
    write_exr(path, SIDE, SIDE, rgb);
}

enum { GREY, BRIGHT, LEFT_BRIGHT, RIGHT_MASK, STRIPES, OTHER_STRIPES };

static float pattern(int x, int y, int channel, int kind) {
    const float values[] = {0.2F,
                            0.3F,
                            x < SIDE / 2 ? 0.9F : 0.2F,
                            x >= SIDE / 2 ? 1 : 0,
                            (float)(x % 2),
                            (float)(1 - x % 2)};
    (void)y, (void)channel;
    return values[kind];
}

static void paint_patterns(void) {
    for (int kind = GREY; kind <= OTHER_STRIPES; kind++)
        paint(text("%d.exr", kind), pattern, kind);
}

static cJSON *compare_patterns(int reference, int test, const char *criteria) {
    return compare_files(text("%d.exr", reference), text("%d.exr", test), criteria);
}

Test(compare, flip_matches_the_published_value_for_the_public_pair) {
    cJSON *result =
        compare_files(public_file("flip/tree-ref.png"), public_file("flip/tree-test.png"), "");
    expect_near(number_in(result, "flip"), 0.133285, 5e-5, "NVIDIA's published value");
}

Test(compare, metrics_and_limits_are_exact_for_constant_images) {
    paint_patterns();
    cJSON *result = compare_patterns(GREY, BRIGHT, "");
    double a = kr_srgb_encode(0.2F), b = kr_srgb_encode(0.3F), flip = number_in(result, "flip");
    expect_near(number_in(result, "rmse"), 0.1, 1e-6, "RMSE");
    expect_near(number_in(result, "relmse"), 0.01 / (0.04 + 0.01), 1e-6, "relative MSE");
    expect_near(number_in(result, "ssim"), (2 * a * b + 1e-4) / (a * a + b * b + 1e-4), 1e-3,
                "SSIM");
    expect_near(first_of(result, "mean_ratio")->valuedouble, 1.5, 1e-6, "ratio");
    cr_expect(passed(result) && flip > 0.1 && flip < 1);
    cr_expect_eq(number_in(compare_patterns(GREY, GREY, ""), "flip"), 0);
    const char *limits[][2] = {{"max_rmse=0.11", "max_rmse=0.09"},
                               {"max_relmse=0.21", "max_relmse=0.19"},
                               {"min_ssim=0.9", "min_ssim=0.99"},
                               {"max_flip=0.9", "max_flip=0.1"},
                               {"max_mean_error=0.51", "max_mean_error=0.49"}};
    for (size_t i = 0; i < KR_COUNT(limits); i++)
        for (int strict = 0; strict < 2; strict++)
            cr_expect_eq(passed(compare_patterns(GREY, BRIGHT, limits[i][strict])), !strict, "%s",
                         limits[i][strict]);
}

Test(compare, masks_and_block_averaging_exclude_the_right_differences) {
    paint_patterns();
    cr_expect_gt(number_in(compare_patterns(GREY, LEFT_BRIGHT, ""), "flip"), 0.1);
    cr_expect_eq(
        number_in(compare_patterns(GREY, LEFT_BRIGHT, text("mask=%d.exr", RIGHT_MASK)), "flip"), 0);
    cr_expect_eq(number_in(compare_patterns(STRIPES, OTHER_STRIPES, ""), "rmse"), 1);
    cr_expect_eq(number_in(compare_patterns(STRIPES, OTHER_STRIPES, "block=2"), "rmse"), 0);
    cJSON *result = NULL;
    write_exr("small.exr", 2, 1, (float[]){1, 1, 1, 1, 1, 1});
    expect_refusal(try_compare_files("0.exr", "small.exr", "", &result),
                   "32 x 32 pixels, but the test is 2 x 1");
    expect_refusal(try_compare_files("0.exr", "1.exr", "mask=small.exr", &result),
                   "the mask is 2 x 1");
    expect_refusal(try_compare_files("0.exr", "1.exr", "gate=noise", &result), "variance");
}

static float mistaken(int x, int y, int channel, int kind) {
    int across = kind == 1 ? SIDE - 1 - x : x, down = kind == 2 ? SIDE - 1 - y : y;
    float value =
        (float)((2 + across) * (3 + down) * (1 + (kind == 3 ? 2 - channel : channel))) / 4000;
    const float values[] = {value * KR_PI,         value / KR_PI, kr_srgb_encode(value),
                            kr_srgb_decode(value), 2 * value,     value + (float)(x % 7 == 0) / 4};
    return kind < 4 ? value : values[kind - 4];
}

Test(compare, hints_name_common_shader_mistakes) {
    const char *hints[] = {NULL,
                           "left to right",
                           "upside down",
                           "red and blue",
                           "brighter by pi",
                           "darker by pi",
                           "sRGB codes taken as linear",
                           "linear values taken as sRGB",
                           "a constant",
                           NULL};
    paint("right.exr", mistaken, 0);
    for (int kind = 0; kind < (int)KR_COUNT(hints); kind++) {
        paint("wrong.exr", mistaken, kind);
        const cJSON *hint = first_of(compare_files("right.exr", "wrong.exr", ""), "hints");
        cr_assert_eq(!hint, !hints[kind], "mistake %d", kind);
        if (hint)
            expect_contains(hint->valuestring, hints[kind]);
    }
}

static void render_fur(const char *path, const char *settings) {
    const char *scene = fur_ball("'type': 'hair', 'eumelanin': 1", FURNACE);
    save_render(path, scene,
                text("film.aovs=['variance', 'hair_lobes', 'hair_coverage']; %s", settings));
}

/* Only plain renders keep their noise when the light is scaled, since the pilot's training
 * amplifies rounding. */
Test(compare, a_screenshot_matches_the_exr_under_its_exposure) {
    const char *bright = PLAIN "lights.sky.radiance=600; film.ev100=10";
    render_fur("a.exr", bright);
    render_fur("a.png", bright);
    render_fur("b.png", PLAIN "lights.sky.radiance=0.48828125"); /* 600 / (1.2 x 2^10) */
    cr_expect_lt(number_in(compare_files("a.exr", "a.png", ""), "rmse"), 0.002);
    cr_expect_lt(number_in(compare_files("a.exr", "b.png", ""), "rmse"), 0.002);
    cr_expect_gt(number_in(compare_files("a.exr", "a.png", "ev100=11"), "rmse"), 0.05);
}

Test(compare, hints_name_a_factor_of_pi_through_the_tone_map) {
    render_fur("a.exr", "film.tone_map=filmic");
    render_fur("b.png", "film.tone_map=filmic; lights.sky.radiance=3.1416");
    expect_contains(first_of(compare_files("a.exr", "b.png", ""), "hints")->valuestring,
                    "brighter by pi");
    expect_contains(first_of(compare_files("b.png", "a.exr", ""), "hints")->valuestring,
                    "darker by pi");
}

/* Of one pixel. */
static void write_channels(const char *path, kr_depth depth, const char **names,
                           const void *samples) {
    kr_raster raster = {.metadata = {.window = {0, 0, 1, 1, 1, 1}, .channel_names = names},
                        .depth = depth,
                        .samples = (void *)samples};
    while (names[raster.metadata.channel_count])
        raster.metadata.channel_count++;
    assert_ok(kr_oiio_write(path, &raster, &error));
}

Test(compare, images_from_other_programs_are_decoded_correctly) {
    write_exr("a.exr", 1, 1, (float[]){1, 0, 1});
    write_channels("junk.png", KR_DEPTH_8, (const char *[]){"R", "G", "B", "A", NULL},
                   (unsigned char[]){255, 0, 255, 0});
    write_channels("blender.exr", KR_DEPTH_FLOAT,
                   (const char *[]){"V.AO.R", "V.AO.G", "V.AO.B", "V.Combined.R", "V.Combined.G",
                                    "V.Combined.B", NULL},
                   (float[]){5, 5, 5, 1, 0, 1});
    write_channels("bare.exr", KR_DEPTH_FLOAT, (const char *[]){"R", "G", "B", "mask.Y", NULL},
                   (float[]){1, 0, 1, 0.5F});
    write_channels("parts.exr", KR_DEPTH_FLOAT,
                   (const char *[]){"a.R", "a.G", "a.B", "b.R", "b.G", "b.B", NULL}, (float[6]){0});
    cr_expect_eq(number_in(compare_files("a.exr", "junk.png", ""), "rmse"), 0);
    cr_expect_eq(number_in(compare_files("a.exr", "blender.exr", ""), "rmse"), 0);
    cr_expect_eq(number_in(compare_files("bare.exr", "a.exr", "mask_layer=mask"), "rmse"), 0);
    kr_image *image = NULL;
    expect_refusal(kr_image_read("parts.exr", &image, &error), "no channels R, G and B");
}

Test(compare, crops_line_up_and_shared_layers_are_measured) {
    render_fur("whole.exr", "");
    render_fur("crop.exr", "film.crop=[3, 5, 12, 11]");
    render_fur("dim.exr", "lights.sky.radiance=0.5");
    cJSON *result = compare_files("whole.exr", "crop.exr", "gate=noise");
    cr_expect(passed(result) && number_in(result, "width") == 9 && number_in(result, "rmse") == 0);
    const cJSON *layers = cJSON_GetObjectItem(
        compare_files("whole.exr", "dim.exr", "mask_layer=hair_coverage"), "layers");
    expect_near(first_of(cJSON_GetObjectItem(layers, "hair_R"), "mean_ratio")->valuedouble, 0.5,
                1e-3, "R");
    cr_expect_null(cJSON_GetObjectItem(layers, "variance"));
}

Test(compare, the_noise_gate_passes_noise_and_fails_its_detectable_bias) {
    render_fur("golden.exr", "render.samples=128");
    for (int seed = 1; seed <= 4; seed++) {
        const char *other = text("render.seed=%d; render.samples=%d", seed, seed % 2 ? 128 : 16);
        render_fur("new.exr", other);
        cJSON *result = compare_files("golden.exr", "new.exr", "gate=noise");
        double bias = number_in(cJSON_GetObjectItem(result, "gate"), "smallest_bias");
        cr_expect(passed(result) && bias < (seed % 2 ? 0.07 : 0.2), "seed %d: %g", seed, bias);
        render_fur("new.exr", text("%s; lights.sky.radiance=%g", other, 1 + bias));
        cr_expect(!passed(compare_files("golden.exr", "new.exr", "gate=noise")), "seed %d", seed);
    }
}

Test(compare, the_noise_gate_passes_a_render_from_another_instruction_set) {
    render_fur("golden.exr", "");
    setenv("KERATIN_MAX_ISA", "sse4.2", 1);
    render_fur("new.exr", "");
    cr_expect(passed(compare_files("golden.exr", "new.exr", "gate=noise")));
}

Test(compare, a_black_reference_gives_no_hints) {
    save_render("black.exr", fur_ball("'type': 'hair'", FURNACE), "lights.sky.radiance=0");
    save_render("lit.exr", fur_ball("'type': 'hair'", FURNACE), "");
    cr_expect_eq(
        cJSON_GetArraySize(cJSON_GetObjectItem(compare_files("black.exr", "lit.exr", ""), "hints")),
        0);
}
