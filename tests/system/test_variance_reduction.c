/* All that only makes a render faster must leave the picture as `render.plain` has it. */
#include "image/picture.h"
#include "support/rendering.h"

SUITE(variance_reduction);

#define BLOND "'type': 'hair', 'absorption': [0.06, 0.1, 0.2]"
#define STUDIO                                                                                     \
    "'lights': {'sky': {'type': 'environment', 'radiance': {'file': 'sky.exr'}}, "                 \
    "'key': {'type': 'disk', 'position': [3, 2, 2], 'radius': 1, 'radiance': 8}, "                 \
    "'rim': {'type': 'point', 'position': [-2, 1, -3], 'intensity': 9}}"

#define FAST_AND_FINE "render.quality=fast; " FINE
#define FINE "objects.fur.strands=16000; objects.fur.width=0.002"

static void write_sky(void) {
    write_exr("sky.exr", 2, 2, (float[]){1, 0.8F, 0.6F, 0.1F, 0.1F, 0.2F, 0, 0, 0, 0.2F, 0.1F, 0});
}

/* Of the mean over a square, by the pictures' own variance. A render that misses its rare bright
 * paths understates its variance along with its mean. So each variance is scaled to the mean of
 * both pictures, as in a score test of two Poisson rates. */
static void expect_same_square(picture a, picture b, int x, int y, int side, const char *what) {
    const kr_float4 mean_a = block_mean(a, x, y, x + side, y + side),
                    mean_b = block_mean(b, x, y, x + side, y + side);
    const kr_float4 gap = mean_a - mean_b, mean = (mean_a + mean_b) / 2;
    const kr_float4 variance =
        block_mean(layer(a, "variance"), x, y, x + side, y + side) * mean / mean_a +
        block_mean(layer(b, "variance"), x, y, x + side, y + side) * mean / mean_b;
    for (int c = 0; c < 3; c += 2)
        expect_near(gap[c], 0, 4 * sqrtf(variance[c]) / (float)side, "%s, at %d, %d", what, x, y);
}

/* A plain render needs many samples to meet its rare bright paths in the shadowed squares. */
static void expect_as_plain(const char *scene, const char *more, const char *what) {
    const char *settings = text("film.aovs=['variance', 'hair_lobes']; %s", more);
    picture with_rrs = render(scene, text("render.samples=256; %s", settings)),
            plain = render(scene, text(PLAIN "render.samples=512; %s", settings));
    cr_expect(!same_pixels(with_rrs, plain), "%s", what);
    expect_same_square(with_rrs, plain, 0, 0, 16, what);
    for (int quarter = 0; quarter < 4; quarter++)
        expect_same_square(with_rrs, plain, quarter % 2 * 8, quarter / 2 * 8, 8, what);
    expect_near(layer(with_rrs, "hair_R").mean[0] / layer(plain, "hair_R").mean[0], 1, 0.08,
                "%s: R", what);
}

Test(variance_reduction, adaptive_roulette_and_splitting_is_unbiased_for_each_light) {
    write_sky();
    expect_as_plain(fur_ball(BLOND, SUN("[1, 1, 0.5]")), "", "sun");
    expect_as_plain(fur_ball(BLOND, FURNACE), "", "sky");
    expect_as_plain(fur_ball(BLOND, STUDIO), "", "studio");
}

Test(variance_reduction, adaptive_roulette_and_splitting_is_unbiased_for_other_hair) {
    write_sky();
    expect_as_plain(fur_ball("'type': 'hair_deon', 'eumelanin': 0.4", STUDIO), "", "far field");
    expect_as_plain(fur_ball("'type': 'hair_marschner', 'eumelanin': 0.2", FURNACE), "",
                    "Marschner");
    expect_as_plain(fur_ball("'type': 'hair_huang', 'eumelanin': 1", SUN("[1, 1, 0.5]")), "",
                    "Huang");
    expect_as_plain(fur_ball("'type': 'hair', 'eumelanin': 1, 'roughness_variation': 0.5, "
                             "'opacity': 0.7, 'tt_weight': 0.5",
                             STUDIO),
                    "render.max_bounces=3; fog.density=0.1", "variation and fog");
}

static char *waxy_ball(const char *keys, const char *lights) {
    return text("{%s, %s, 'materials': {'m': {'type': 'openpbr', 'subsurface_weight': 1, %s}}, "
                "'objects': {'ball': {'type': 'sphere', 'material': 'm'}}}",
                front_view(2, 16, 1024), lights, keys);
}

Test(variance_reduction, dwivedi_and_classical_sampling_agree_in_a_subsurface) {
    write_sky();
    const char *scenes[] = {
        waxy_ball("'subsurface_color': [0.7, 0.5, 0.2], 'subsurface_radius': 0.05", STUDIO),
        waxy_ball("'subsurface_color': 0.8, 'subsurface_radius': 0.6", SUN("[0, 0.3, -1]")),
        waxy_ball("'subsurface_color': [1, 0.4, 0], 'subsurface_radius': 0.3", FURNACE)};
    for (size_t i = 0; i < KR_COUNT(scenes); i++) {
        picture with_dwivedi = render(scenes[i], "film.aovs=variance"),
                plain = render(scenes[i], PLAIN "film.aovs=variance");
        expect_same_square(with_dwivedi, plain, 0, 0, 16, scenes[i]);
        expect_same_square(with_dwivedi, plain, 4, 4, 8, scenes[i]);
    }
}

static double cost_of_noise(const char *scene, const char *settings) {
    picture p = render(
        scene,
        text("film.width=64; film.height=64; render.samples=16; film.aovs=variance; %s", settings));
    return kr_mean3(layer(p, "variance").mean) *
           (number_in(stats, "rays") + number_in(stats, "shadow_rays"));
}

Test(variance_reduction, fewer_rays_are_needed_than_by_plain_for_the_same_noise) {
    const char *fur = fur_ball(BLOND, SUN("[1, 1, 0.5]"));
    const char *wax = waxy_ball("'subsurface_color': 0.6, 'subsurface_radius': 0.02", FURNACE);
    cr_expect_lt(cost_of_noise(fur, ""), 0.6 * cost_of_noise(fur, PLAIN));
    cr_expect_lt(cost_of_noise(fur, FAST_AND_FINE), cost_of_noise(fur, FINE));
    cr_expect_lt(cost_of_noise(wax, ""), 0.8 * cost_of_noise(wax, PLAIN));
}

Test(variance_reduction, threads_and_crops_change_no_pixel) {
    write_sky();
    const char *scene = fur_ball(BLOND, STUDIO);
    picture one = render_on(1, scene, "render.samples=8");
    cr_expect(same_pixels(one, render_on(7, scene, "render.samples=8")));
    picture crop = render(scene, "render.samples=8; film.crop=[9, 3, 10, 4]");
    cr_expect_eq(pixel(crop, 0, 0)[0], pixel(one, 9, 3)[0]);
}

Test(variance_reduction, fast_quality_is_exact_where_a_pixel_block_has_few_strands) {
    const char *scene = fur_ball(BLOND, SUN("[1, 1, 0.5]"));
    const char *few_or_thick[] = {"objects.fur.width=0.002", FINE "; objects.fur.width=0.05"};
    for (size_t i = 0; i < KR_COUNT(few_or_thick); i++)
        cr_expect(same_pixels(render(scene, few_or_thick[i]),
                              render(scene, text("%s; render.quality=fast", few_or_thick[i]))));
}

Test(variance_reduction, fast_quality_stays_close_to_plain_and_records_its_bias) {
    write_sky();
    const char *scene = fur_ball(BLOND, STUDIO);
    expect_as_plain(scene, FAST_AND_FINE, "fast");
    const char *cases[][2] = {{"", "none"},
                              {"render.quality=fast", "far_field_lighting"},
                              {"render.quality=fast; render.plain=true", "none"}};
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        kr_picture file;
        save_render("a.exr", scene, text("render.samples=1; %s", cases[i][0]));
        assert_ok(kr_picture_read("a.exr", &arena, &file, &error));
        cr_expect_str_eq(kr_picture_attribute(&file, "keratin:bias")->text, cases[i][1]);
    }
}
