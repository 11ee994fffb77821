/* The control variate in hair subtracts light. It must leave the layers true, and none negative. */
#include "support/rendering.h"

SUITE(control_variate);

#define PALE "'type': 'hair', 'absorption': [0.06, 0.1, 0.2]"
#define SKY_AND_LAMP                                                                               \
    "'lights': {'sky': {'type': 'environment'}, "                                                  \
    "'lamp': {'type': 'point', 'position': [-2, 1, 3], 'intensity': 2}}"
#define LAYERS "film.aovs=['lights', 'hair_lobes']; "

/* Hair fills this view, so that few pixels are too near an outline for the control variate. */
#define CLOSE "camera.height=1.3; "

static int count_negative(picture p) {
    int count = 0;
    for (int i = 0; i < p.width * p.height * p.channels; i++)
        count += p.pixels[i] < 0;
    return count;
}

static void expect_sum_of_layers(picture p, const char *const *names) {
    picture parts[8];
    int count = 0;
    for (; names[count]; count++)
        parts[count] = layer(p, names[count]);
    for (int y = 0; y < p.height; y++)
        for (int x = 0; x < p.width; x++) {
            kr_rgb rest = pixel(p, x, y);
            for (int i = 0; i < count; i++)
                rest -= pixel(parts[i], x, y);
            cr_assert_lt(kr_max3(kr_abs4(rest)), 1e-5, "%s and the rest, at %d, %d", names[0], x,
                         y);
        }
}

Test(control_variate, layers_sum_to_the_picture_and_change_none_of_its_pixels) {
    static const char *const lights[] = {"light_sky", "light_lamp", NULL};
    static const char *const lobes[] = {"hair_R",        "hair_TT",       "hair_TRT",
                                        "hair_residual", "surface",       "volume",
                                        "background",    "hair_multiple", NULL};
    const char *scene = fur_ball(PALE, SKY_AND_LAMP);
    picture layered = render(scene, CLOSE LAYERS "film.width=32; film.height=32; render.samples=1"),
            bare = render(scene, CLOSE "film.width=32; film.height=32; render.samples=1");
    cr_expect_gt(count_negative(bare), 3, "single samples show that the control variate is on");
    for (int y = 0; y < bare.height; y++)
        for (int x = 0; x < bare.width; x++)
            cr_assert(kr_equal3(pixel(layered, x, y), pixel(bare, x, y)));
    expect_sum_of_layers(layered, lights);
    expect_sum_of_layers(layered, lobes);
}

Test(control_variate, each_layer_has_the_mean_that_plain_gives_it) {
    static const char *const names[] = {"light_sky", "light_lamp", "hair_multiple"};
    static const double tolerances[] = {0.01, 0.1, 0.015}; /* about four standard errors */
    const char *scene = fur_ball(PALE, SKY_AND_LAMP);
    picture learned = render(scene, CLOSE LAYERS "render.samples=128"),
            plain = render(scene, CLOSE LAYERS PLAIN "render.samples=256");
    for (size_t i = 0; i < KR_COUNT(names); i++)
        expect_near(layer(learned, names[i]).mean[0] / layer(plain, names[i]).mean[0], 1,
                    tolerances[i], "%s", names[i]);
}

/* The network knows nothing of the spot's edge, of the outline, or of how dark red hair's blue is.
 */
Test(control_variate, no_layer_is_negative_at_64_samples) {
    const char *scenes[] = {fur_ball(PALE, SKY_AND_LAMP),
                            fur_ball("'type': 'hair', 'absorption': [0.02, 1, 3]", FURNACE),
                            fur_ball(PALE ", 'far_field': true",
                                     "'lights': {'spot': {'type': 'spot', 'position': [0, 0, 4], "
                                     "'target': [1, 0, 0], 'angle': 30, 'intensity': 50}}")};
    for (size_t i = 0; i < KR_COUNT(scenes); i++) {
        picture p = render(scenes[i], LAYERS "film.transparent=true; render.samples=64");
        cr_expect_gt(layer(p, "hair_multiple").mean[0], 0.01, "scene %zu is lit", i);
        cr_expect_eq(count_negative(p), 0, "in scene %zu", i);
    }
}
