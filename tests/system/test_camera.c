/* Cameras, filters, crops, and the promise of identical pixels. */
#include "support/rendering.h"

SUITE(camera);

#define BALL "'objects': {'a': {'type': 'sphere'}}"

Test(camera, the_field_of_view_is_vertical_and_the_image_upright) {
    const char *scene =
        "{'camera': {'position': [0, 0, 5], 'target': [0, 0, 0], 'fov': 90}, 'film': {'width': 40, "
        "'height': 20, 'transparent': true, 'filter': 'box'}, " BALL ", " FURNACE "}";
    picture p = render(scene, "render.samples=1024");
    expect_near(p.mean[3], KR_PI / 24 / 8, 5e-5, "a disk of radius tan(asin(1/5))");
    cr_expect_eq(kr_sum4(pixel(p, 0, 0)), 0);
    p = render(scene, "objects.a.transform={'translate': [5, 2.5, 0]}");
    cr_expect_eq(pixel(p, 30, 5)[3], 1);
    cr_expect_eq(render(scene, "film.transparent=false").mean[3], 1);
}

Test(camera, automatic_framing_fits_the_scene_tightly) {
    const char *scene =
        "{'film': {'width': 24, 'height': 48, 'transparent': true, 'filter': 'box'}, "
        "'render': {'samples': 4}, 'objects': {'a': {'type': 'sphere', 'transform': "
        "[{'scale': 1e-3}, {'translate': [50, 60, 70]}]}}, " FURNACE "}";
    const char *cameras[] = {"", "camera.type=orthographic", "camera.from=[0, 1, 0]",
                             "camera.fov=5"};
    for (size_t i = 0; i < KR_COUNT(cameras); i++) {
        picture p = render(scene, cameras[i]);
        cr_expect(p.mean[3] > 0.25F && p.mean[3] < 0.36F, "%s: %g", cameras[i], p.mean[3]);
        cr_expect_lt(block_mean(p, 0, 0, 1, 48)[3], 0.05F);
    }
}

/* The variance in x, in square pixels, of the picture's brightness about its centre. */
static double spread(picture p) {
    double sum = 0;
    for (int x = 0; x < p.width; x++)
        sum += pow(x + 0.5 - p.width / 2.0, 2) * block_mean(p, x, 0, x + 1, p.height)[0];
    return sum / (p.mean[0] * (double)p.width);
}

Test(camera, a_lens_blurs_a_point_into_its_circle_of_confusion) {
    const char *scene = "{'camera': {'position': [0, 0, 4], 'target': [0, 0, 0], 'fov': 28.0725}, "
                        "'film': {'width': 32, "
                        "'height': 32, 'filter': 'box'}, 'render': {'samples': 256}, "
                        "'lights': {'a': {'type': 'disk', 'radius': 0.25, 'target': [0, 0, 1]}}}";
    picture sharp = render(scene, ""),
            blurred = render(scene, "camera.aperture=1; camera.focus_distance=2");
    expect_near(spread(render(scene, "camera.aperture=1")), spread(sharp), 0.02, "in focus");
    expect_near(spread(blurred) - spread(sharp), 8 * 8 / 4.0, 0.2, "a circle of radius 8 pixels");
    expect_near(blurred.mean[0] / sharp.mean[0], 1, 0.01, "energy");
}

/* The share of each filter that lies beyond half a pixel on one side, by quadrature. */
Test(camera, pixel_filters_have_their_analytic_shapes) {
    const char *scene =
        text("{%s, 'lights': {'a': {'type': 'rect', 'size': [8, 16], 'position': [4, 0, 0], "
             "'target': [4, 0, 1]}}}",
             front_view(4, 4, 4096));
    cr_expect_eq(pixel(render(scene, ""), 1, 1)[0], 0);
    expect_near(pixel(render(scene, "film.filter_radius=1"), 1, 1)[0], 0.25, 1e-3, "wide box");
    expect_near(pixel(render(scene, "film.filter=gaussian"), 1, 1)[0], 0.15773, 1e-3, "Gaussian");
    expect_near(pixel(render(scene, "film.filter=blackman_harris"), 1, 1)[0], 0.11860, 1e-3,
                "Blackman-Harris");
}

#define FUR(name, material)                                                                        \
    "'" name                                                                                       \
    "': {'type': 'groom', 'surface': 'a', 'strands': 2500, 'width': 0.01, 'material': '" material  \
    "'}"

/* Two grooms of different colours coincide exactly. */
static const char tangle[] =
    "{'film': {'width': 64, 'height': 48}, 'render': {'samples': 9}, 'camera': {'aperture': 0.1}, "
    "'materials': {'red': {'type': 'hair', 'color': [0.8, 0.1, 0.1]}, 'blue': {'type': 'hair', "
    "'color': [0.1, 0.1, 0.8]}}, 'objects': {'a': {'type': 'sphere'}, " FUR("b", "red") ", " FUR(
        "c", "blue") "}, "
                     "'lights': {'sky': {'type': 'environment'}, 'sun': {'type': 'distant'}}}";

Test(camera, pixels_are_identical_on_any_number_of_threads) {
    picture one = render_on(1, tangle, "");
    cr_expect(same_pixels(one, render_on(2, tangle, "")));
    cr_expect(same_pixels(one, render_on(16, tangle, "")));
    cr_expect(!same_pixels(one, render(tangle, "render.seed=1")));
}

Test(camera, a_crop_has_the_full_renders_pixels) {
    picture full = render(tangle, ""), crop = render(tangle, "film.crop=[13, 7, 40, 30]");
    cr_assert(crop.width == 27 && crop.height == 23);
    for (int i = 0; i < 27 * 23; i++)
        expect_near(
            kr_sum4(kr_abs4(pixel(crop, i % 27, i / 27) - pixel(full, 13 + i % 27, 7 + i / 27))), 0,
            0, "pixel %d", i);
}

Test(camera, stratified_sampling_converges_faster_than_independent_sampling) {
    const char *scene = text(
        "{%s, 'materials': {'m': " LAMBERT(1) "}, 'objects': {'a': {'type': 'quad', 'size': 9, "
                                              "'material': 'm', 'transform': {'rotate_x': 90}}}, "
                                              "'lights': {'a': {'type': 'distant', "
                                              "'to_light': [0, 1, 2], 'angular_diameter': 60}}}",
        front_view(1, 32, 1));
    double variance[2] = {0};
    for (int k = 0; k < 2; k++) {
        picture p = render(scene, k ? "render.samples=256" : "render.samples=16");
        for (int i = 0; i < 32 * 32; i++)
            variance[k] += kr_square(pixel(p, i % 32, i / 32)[0] - p.mean[0]);
    }
    cr_expect_gt(variance[0] / variance[1], 3 * 16);
}

Test(camera, a_shift_moves_the_view_by_a_share_of_the_image) {
    const char *scene = text("{%s, " BALL ", " FURNACE "}", front_view(8, 16, 16));
    const char *cameras[] = {"", "camera={'position': [0, 0, 9], 'target': [0, 0, 0], 'fov': 50}"};
    for (size_t i = 0; i < KR_COUNT(cameras); i++) {
        const char *camera = text("film.transparent=true; film.filter=center; %s", cameras[i]);
        picture plain = render(scene, camera);
        picture shifted = render(scene, text("camera.shift=[0.25, -0.125]; %s%s", camera,
                                             i ? "; camera.shift=[0.25, -0.125]" : ""));
        cr_expect_gt(plain.mean[3], 0.03F);
        for (int y = 4; y < 12; y++)
            for (int x = 4; x < 12; x++)
                cr_expect_eq(pixel(shifted, x - 4, y - 2)[3], pixel(plain, x, y)[3]);
    }
}

/* The camera is far away, so that its rays are traced in two stretches. */
Test(camera, only_what_lies_between_the_clipping_planes_is_seen) {
    const char *scene =
        "{'camera': {'position': [0, 0, 100], 'target': [0, 0, 0], 'fov': 0.01}, 'film': {'width': "
        "1, 'height': 1, 'aovs': ['depth'], 'transparent': true}, 'objects': {'near': {'type': "
        "'sphere', 'radius': 2, "
        "'transform': {'translate': [0, 0, 50]}}, 'far': {'type': 'sphere'}}, " FURNACE "}";
    const double cases[][3] = {{0, 1000, 48}, {49, 1000, 52}, {60, 99.5, 99}, {60, 98.5, 0},
                               {60, 70, 0},   {0, 47, 0},     {100, 102, 101}};
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        picture p = render(scene, text("camera.clip=[%g, %g]", cases[i][0], cases[i][1]));
        expect_near(layer(p, "depth").mean[0], cases[i][2], 1e-3, "case %zu", i);
        cr_expect_eq(p.mean[3], cases[i][2] > 0);
    }
    expect_refusal(check_scene(scene, "camera.clip=5"), "far is the greater");
}

/* Under a sky, a black ball whose edge is 30 degrees from the zenith takes a quarter of the light.
 */
Test(camera, an_object_that_is_hidden_from_the_camera_still_casts_shadows) {
    const char *scene =
        text("{%s, 'materials': {'white': " LAMBERT(1) ", 'black': " LAMBERT(
                 0) "}, 'objects': {"
                    "'floor': {'type': 'quad', 'material': 'white'}, 'ball': {'type': 'sphere', "
                    "'material': "
                    "'black', 'transform': {'translate': [0, 2, 0]}}}, " FURNACE "}",
             spot_meter("[0, 5, 0]", 4096));
    cr_expect_eq(render(scene, "").mean[0], 0);
    expect_near(render(scene, "objects.ball.visible_to_camera=false").mean[0], 0.75, 0.005,
                "a ball");
    const char *passes[] = {"", "render={'integrator': 'realtime', 'realtime': {'thin_strands': "
                                "{'type': 'blended'}}}"};
    const char *strand = text("{%s, 'objects': {'a': {'type': 'strands', 'width': 1, 'points': "
                              "[[[0, -2, 0], [0, 2, 0]]]}}, " FURNACE "}",
                              front_view(2, 4, 4));
    for (size_t i = 0; i < KR_COUNT(passes); i++) {
        cr_expect_gt(render(strand, text("film.transparent=true; %s", passes[i])).mean[3], 0.4F);
        cr_expect_eq(
            render(strand,
                   text("film.transparent=true; objects.a.visible_to_camera=false; %s", passes[i]))
                .mean[3],
            0);
    }
}
