/* The path loop: a sample's result depends on nothing but its pixel and its index, and the loop's
 * fast ways to shade agree with its general ones. */
#include "support/batch.h"
#include "support/shapes.h"

#include <stdlib.h>
#include <unistd.h>

SUITE(path_loop);

/* Values of KERATIN_MAX_ISA. The empty one sets no limit. */
static const char *const INSTRUCTION_SETS[] = {"", "avx2", "sse4.2"};

/* The side of a still life's picture, in pixels, which is no whole number of tiles. */
enum { SIDE = 18 };

/* A block and a ball on a floor, under each group of lights. One of the lights is hidden. All is
 * opaque, so first hits split, and all is triangles, so rays are traced in packets. */
static const char *still_life(void) {
    write_text("block.obj", box_obj(kr_vec(-1.2F, 0, -0.5F), kr_vec(-0.3F, 1, 0.4F), false));
    write_text("ball.obj", ball_obj(0.5, 8, false));
    return text(
        "{'camera': {'position': [0.5, 2, 4], 'target': [0, 0.4, 0], 'fov': 40}, "
        "'film': {'width': %d, 'height': %d}, 'materials': {'floor': %s, 'ball': %s, "
        "'block': {'type': 'openpbr', 'base_color': [0.8, 0.5, 0.3], 'specular_roughness': 0.5}}, "
        "'objects': {'floor': {'type': 'quad', 'size': 5, 'material': 'floor'}, "
        "'block': {'type': 'mesh', 'file': 'block.obj', 'material': 'block'}, "
        "'ball': {'type': 'mesh', 'file': 'ball.obj', 'material': 'ball', "
        "'transform': {'translate': [0.5, 0.5, 0]}}}, 'lights': {"
        "'sky': {'type': 'environment', 'radiance': 0.1}, "
        "'sun': {'type': 'distant', 'to_light': [1, 2, 1], 'angular_diameter': 20}, "
        "'key': {'type': 'rect', 'position': [-1, 3, 2], 'size': 2, 'radiance': 3, "
        "'visible': false}, 'fill': {'type': 'point', 'position': [3, 1, 2], 'intensity': 3}}}",
        SIDE, SIDE, LAMBERT(0.7), LAMBERT(0.9));
}

#define FUR                                                                                        \
    "materials.hair={'type': 'hair', 'eumelanin': 0.5}; objects.fur={'type': 'groom', "            \
    "'surface': 'ball', 'material': 'hair', 'strands': 200, 'points': 3, 'length': 0.3, "          \
    "'width': 0.02}; "
#define FOG "fog={'density': [0.1, 0.15, 0.2], 'color': 0.8, 'anisotropy': 0.3}; "
#define WAX "materials.block.subsurface_weight=1; materials.block.subsurface_radius=0.3; "
#define GLASS                                                                                      \
    "materials.ball={'type': 'openpbr', 'transmission_weight': 1, 'specular_roughness': 0, "       \
    "'transmission_dispersion_scale': 1}; "
#define PANE                                                                                       \
    "materials.pane={'type': 'openpbr', 'transmission_weight': 1, 'specular_roughness': 0, "       \
    "'geometry_thin_walled': true, 'geometry_opacity': 0.8}; objects.pane={'type': 'quad', "       \
    "'size': 2, 'material': 'pane', 'transform': {'translate': [0, 1.2, 0]}}; "

/* Changes to the still life that between them use every queue and every kind of shading. */
static const struct {
    const char *name, *settings;
} MIXES[] = {{"surfaces", ""},
             {"hair, fog and wax", FUR FOG WAX},
             {"glass and a pane", GLASS PANE "render.max_bounces=4; "},
             {"dual scattering", FUR PANE "render.integrator=dual_scattering; "}};

/* Expects the colour and alpha of `part` to be exactly those of `whole` from (left, top) on. */
static void expect_same_color(picture part, picture whole, int left, int top, const char *what) {
    int differences = 0;
    for (int y = 0; y < part.height; y++)
        for (int x = 0; x < part.width; x++)
            for (int c = 0; c < 4; c++)
                differences += pixel(part, x, y)[c] != pixel(whole, left + x, top + y)[c];
    cr_expect_eq(differences, 0, "%s: %d values differ", what, differences);
}

/* Each of these changes which samples share a packet. */
Test(path_loop, crops_threads_resumes_and_aovs_change_no_pixel_under_any_instruction_set) {
    const char *scene = still_life();
    for (size_t isa = 0; isa < KR_COUNT(INSTRUCTION_SETS); isa++)
        for (size_t mix = 0; mix < KR_COUNT(MIXES); mix++) {
            setenv("KERATIN_MAX_ISA", INSTRUCTION_SETS[isa], 1);
            const char *what = text("%s on \"%s\"", MIXES[mix].name, INSTRUCTION_SETS[isa]);
            const char *settings = text("%s render.samples=7; ", MIXES[mix].settings);
            picture whole = render_on(1, scene, settings);
            cr_assert_gt(whole.mean[0], 0.05, "%s", what);
            picture crop =
                render_on(3, scene, text("%s film.crop=[5, 7, 18, 12]; %s", settings, ALL_LAYERS));
            expect_same_color(crop, whole, 5, 7, text("a crop with AOVs, of %s", what));

            unlink("saved");
            const kr_render_options *saved = WITH(.checkpoint = "saved");
            assert_ok(render_to_file("a.exr", scene, text("%s render.samples=2", settings), saved));
            assert_ok(render_to_file("a.exr", scene, settings, saved));
            expect_same_color(read_picture("a.exr"), whole, 0, 0, text("a resume of %s", what));
        }
}

/* Expects the means of two pictures over each quarter to agree, by their own variance. */
static void expect_same_means(picture a, picture b, const char *what) {
    const int side = SIDE / 2;
    const picture variances[] = {layer(a, "variance"), layer(b, "variance")};
    for (int y = 0; y < SIDE; y += side)
        for (int x = 0; x < SIDE; x += side) {
            kr_float4 gap =
                block_mean(a, x, y, x + side, y + side) - block_mean(b, x, y, x + side, y + side);
            kr_float4 variance = block_mean(variances[0], x, y, x + side, y + side) +
                                 block_mean(variances[1], x, y, x + side, y + side);
            for (int c = 0; c < 3; c += 2)
                expect_near(gap[c], 0, 4 * sqrtf(variance[c]) / (float)side, "%s, at %d, %d", what,
                            x, y);
        }
}

Test(path_loop, every_instruction_set_gives_the_same_mean) {
    const char *scene = still_life();
    for (size_t mix = 0; mix < KR_COUNT(MIXES); mix++) {
        const char *settings =
            text("%s film.aovs=variance; render.samples=24", MIXES[mix].settings);
        picture pictures[KR_COUNT(INSTRUCTION_SETS)];
        for (size_t isa = 0; isa < KR_COUNT(INSTRUCTION_SETS); isa++) {
            setenv("KERATIN_MAX_ISA", INSTRUCTION_SETS[isa], 1);
            pictures[isa] = render(scene, settings);
            if (isa > 0)
                expect_same_means(pictures[isa], pictures[0],
                                  text("%s on %s", MIXES[mix].name, INSTRUCTION_SETS[isa]));
        }
    }
}

/* A material that emits is shaded through its model, and this emission is far too faint to see. */
Test(path_loop, lambertian_packets_agree_with_the_model_on_every_kind_of_shape) {
    const struct {
        const char *name, *settings;
    } shapes[] = {{"smooth", ""},
                  {"flat", "objects.ball.normals=flat"},
                  {"textured",
                   "materials.floor.base_color={'file': 'tiles.exr'}; "
                   "materials.ball.base_color={'file': 'tiles.exr'}; objects.ball={'type': "
                   "'sphere', 'radius': 0.5, 'material': 'ball'}"},
                  {"instanced",
                   "objects.ball.normals=flat; objects.copy={'type': 'instance', 'source': "
                   "'ball', 'transform': [{'scale': [-1, 0.5, 1.5]}, {'translate': [0, 0, 1]}]}"}};
    write_exr("tiles.exr", 2, 2,
              (float[]){0.9F, 0.1F, 0.1F, 0.1F, 0.9F, 0.5F, 0.2F, 0.2F, 0.9F, 0.6F, 0.6F, 0});
    const char *scene = still_life();
    for (size_t i = 0; i < KR_COUNT(shapes); i++) {
        const char *settings =
            text("film.aovs=variance; render.samples=64; %s", shapes[i].settings);
        picture packets = render(scene, settings),
                model = render(scene, text("%s; materials.floor.emission_luminance=1e-9; "
                                           "materials.ball.emission_luminance=1e-9",
                                           settings));
        cr_expect(!same_pixels(packets, model), "%s", shapes[i].name);
        expect_same_means(packets, model, shapes[i].name);
    }
}

Test(path_loop, splitting_at_the_first_hit_agrees_with_plain_in_every_lobe) {
    const char *cases[] = {"", "render.max_bounces=1", PANE "render.max_bounces=2",
                           PANE "materials.pane.specular_roughness=0.4"};
    const char *scene = still_life();
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        const char *settings = text("film.aovs=['variance', 'surface_lobes']; %s", cases[i]);
        picture split = render(scene, text("%s; render.samples=32", settings)),
                plain = render(scene, text("%s; " PLAIN "render.samples=128", settings));
        expect_same_means(split, plain, text("case %zu", i));
        /* A lobe has no variance layer of its own, so it is allowed the noise of their sum. */
        double noise =
            sqrtf(layer(split, "variance").mean[0] + layer(plain, "variance").mean[0]) / SIDE;
        const char *lobes[] = {"diffuse", "specular", "transmission"};
        for (size_t lobe = 0; lobe < KR_COUNT(lobes); lobe++)
            expect_near(layer(split, lobes[lobe]).mean[0], layer(plain, lobes[lobe]).mean[0],
                        4 * noise, "%s, in case %zu", lobes[lobe], i);
    }
}

/* The material has no tables of its own for the integrator, so its strands are like any others. */
Test(path_loop, dual_scattering_shades_hair_that_has_no_tables_as_direct_lighting_does) {
    const char *scene = fur_ball("'type': 'dual_scattering'", SUN("[1, 1, 0.5]"));
    picture dual = render(scene, "render.max_bounces=1; render.integrator=dual_scattering"),
            direct = render(scene, "render.integrator=direct");
    cr_assert_gt(direct.mean[0], 0.001);
    expect_near(dual.mean[0] / direct.mean[0], 1, 0.02, "the ratio of the means");
}

/* The camera looks down at a glowing floor, 60 degrees from its normal and through a layer of black
 * fog that is 0.7 deep. */
Test(path_loop, a_shallow_fog_on_a_huge_sphere_follows_beer_lambert) {
    for (int power = 3; power <= 9; power += 2) {
        double radius = pow(10, power);
        picture p = render(
            text("{%s, 'fog': {'density': 1, 'color': 0, 'center': [0, 0, %.17g], 'radius': %.17g},"
                 "'materials': {'m': {'type': 'openpbr', 'base_color': 0, 'specular_weight': 0, "
                 "'emission_luminance': 1}}, 'objects': {'floor': {'type': 'quad', 'size': 2, "
                 "'material': 'm', 'transform': {'rotate_x': 90}}}}",
                 spot_meter("[3, 1.7320508, 2]", 64), -radius, radius + 0.7),
            "");
        expect_near(p.mean[0], exp(-2 * 0.7), 1e-3, "with a radius of %g", radius);
    }
}

Test(path_loop, dispersion_adds_no_noise_to_a_surfaces_own_emission) {
    const char *scene =
        text("{%s, 'materials': {'m': {'type': 'openpbr', 'transmission_weight': 1, "
             "'emission_luminance': 1}}, 'objects': {'ball': {'type': 'sphere', 'material': 'm'}}}",
             front_view(1, 4, 1));
    picture clear = render(scene, "render.max_bounces=0");
    cr_assert_gt(clear.mean[0], 0.5);
    cr_expect(same_pixels(
        clear, render(scene, "render.max_bounces=0; materials.m.transmission_dispersion_scale=1")));
}
