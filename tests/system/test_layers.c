/* The layers of film.aovs, and colour that varies over a groom. */
#include "support/rendering.h"

SUITE(layers);

#define BLOND "'type': 'hair', 'eumelanin': 0.2"
#define LIGHTS                                                                                     \
    "'lights': {'0': {'type': 'distant', 'to_light': [1, 1, 1], 'angular_diameter': 30}, "         \
    "'key.left': {'type': 'sphere', 'position': [-0.9, 0.9, 0], 'radius': 0.1, 'radiance': 20}, "  \
    "'sky': {'type': 'environment', 'radiance': 0.2}}"
#define GLOW "materials.skin.emission_luminance=0.5"
#define ALL                                                                                        \
    "film.aovs=['hair_lobes', 'dual_scattering', 'lights', 'variance', 'depth', 'normal', "        \
    "'albedo', 'tangent', 'h', 'root_to_tip', 'strand_id', 'hair_coverage', 'shadow_strands']"

static const char *const LOBES[] = {"hair_R",        "hair_TT", "hair_TRT",   "hair_residual",
                                    "hair_multiple", "surface", "background", "volume"};
static const char *const INTEGRATORS[] = {"path", "dual_scattering", "direct"};

static void expect_sum(picture whole, const char *const *names, size_t count, const char *what) {
    picture parts[8];
    for (size_t i = 0; i < count; i++)
        parts[i] = layer(whole, names[i]);
    float worst = 0;
    for (int y = 0; y < whole.height; y++)
        for (int x = 0; x < whole.width; x++) {
            kr_rgb rest = pixel(whole, x, y);
            for (size_t i = 0; i < count; i++)
                rest -= pixel(parts[i], x, y);
            worst = kr_max(worst, kr_max3(kr_abs4(rest) / (pixel(whole, x, y) + 1e-3F)));
        }
    expect_near(worst, 0, 1e-5, "%s", what);
}

Test(layers, lobe_and_light_layers_sum_to_the_image_and_leave_it_unchanged) {
    const char *lights[] = {"light_0", "light_key_left", "light_sky", "emissive_objects"};
    const char *types[] = {"hair", "hair_marschner", "hair_deon", "hair_huang"};
    for (size_t i = 0; i < 12; i++) {
        const char *how = text(GLOW "; materials.m.type=%s; render.integrator=%s; render.samples=8",
                               types[i % 4], INTEGRATORS[i / 4]);
        picture p = render(fur_ball(BLOND, LIGHTS), text("%s; " ALL, how));
        expect_sum(p, LOBES, KR_COUNT(LOBES), how);
        expect_sum(p, lights, KR_COUNT(lights), how);
        picture plain = render(fur_ball(BLOND, LIGHTS), how);
        cr_expect(p.mean[0] == plain.mean[0] && p.mean[2] == plain.mean[2], "%s", how);
        cr_expect_eq(layer(p, "hair_multiple").mean[0] > 0, i < 8, "%s", how);
        cr_expect_eq(layer(p, "dual_global").mean[0] > 0, i / 4 == 1, "%s", how);
    }
}

Test(layers, surface_lobe_layers_sum_to_the_surface_layer) {
    const char *lobes[] = {"diffuse", "specular", "transmission", "subsurface",
                           "coat",    "fuzz",     "emission"};
    for (int i = 0; i < 2; i++) {
        picture p = render(
            fur_ball(BLOND, LIGHTS),
            text("film.aovs=['hair_lobes', 'surface_lobes']; fog.density=0.02; "
                 "objects.fur.strands=50; "
                 "materials.skin={'type': 'openpbr', 'layering': '%s', 'transmission_weight': 0.3, "
                 "'subsurface_weight': 0.5, 'coat_weight': 0.5, 'fuzz_weight': 1}; " GLOW,
                 i ? "exact" : "approximate"));
        expect_sum(p, LOBES, KR_COUNT(LOBES), "the picture");
        kr_rgb sum = {0};
        for (size_t k = 0; k < KR_COUNT(lobes); k++) {
            cr_expect_gt(layer(p, lobes[k]).mean[0], 0, "%s", lobes[k]);
            sum += layer(p, lobes[k]).mean;
        }
        expect_near(sum[2] / layer(p, "surface").mean[2], 1, 1e-5, "the surface");
    }
}

Test(layers, a_lobes_layer_is_single_scattering_by_that_lobe_alone) {
    const char *keys[] = {"r", "tt", "trt", "residual"};
    const char *scene = fur_ball(BLOND, SUN("[1, 0.3, -0.3]"));
    picture p = render(scene, PLAIN "film.aovs=hair_lobes");
    for (int lobe = 0; lobe < 4; lobe++) {
        char *only = "render.integrator=direct; materials.skin.base_color=0";
        for (int other = 0; other < 4; other++)
            only = text("%s; materials.m.%s_weight=%d", only, keys[other], other == lobe);
        expect_near(layer(p, LOBES[lobe]).mean[1] / render(scene, only).mean[1], 1, 1e-4, "%s",
                    only);
    }
}

Test(layers, a_lights_layer_is_the_image_under_that_light_alone) {
    const char *scene = fur_ball(BLOND, LIGHTS);
    picture p = render(scene, PLAIN "film.aovs=lights; render.samples=128");
    picture sun =
        render(scene, PLAIN "lights.sky=null; lights.key\\.left.radiance=0; render.samples=128");
    expect_near(layer(p, "light_0").mean[0] / sun.mean[0], 1, 0.02, "the sun");
    expect_refusal(check_scene(scene, "film.aovs=lights; lights.key left.type=point"),
                   "already has the layer \"light_key_left\"");
    expect_refusal(check_scene(scene, "film.aovs=['depht']"), "did you mean \"depth\"");
    expect_refusal(check_scene(scene, "film.shadow_light=sun"), "no light named \"sun\"");
}

/* At an outline, a pixel's samples are stratified far better than each run of them, so the layer is
 * too high there. By 64 samples that outweighs the hair's own noise, so that view is from closer.
 */
Test(layers, the_variance_layer_predicts_the_difference_between_seeds) {
    const int counts[] = {2, 13, 64};
    for (size_t i = 0; i < KR_COUNT(counts); i++) {
        const char *scene = fur_ball(BLOND, FURNACE);
        const int side = counts[i] < 64 ? 48 : 36;
        const char *how = text("film.aovs=variance; render.samples=%d; film.width=%d; "
                               "film.height=%d; camera.height=%g",
                               counts[i], side, side, counts[i] < 64 ? 2 : 1.2);
        picture a = render(scene, how), b = render(scene, text("%s; render.seed=1", how));
        double measured = 0;
        for (int k = 0; k < side * side; k++)
            measured += pow(pixel(a, k % side, k / side)[1] - pixel(b, k % side, k / side)[1], 2) /
                        (2 * side * side);
        expect_near(layer(a, "variance").mean[1] / measured, 1.1, 0.2, "%d samples", counts[i]);
    }
}

/* Two upright strands, a quarter wide, before a wall. Pixels are an eighth across. */
static char *two_strands(const char *material) {
    return text("{%s, 'materials': {'m': {'type': 'hair', %s}, 'wall': " LAMBERT(
                    0.4) "}, "
                         "'objects': {'wall': {'type': 'quad', 'size': [4, 1], 'material': 'wall', "
                         "'transform': [{'rotate_x': 90}, {'translate': [0, 0.5, -1]}]}, "
                         "'hair': {'type': 'strands', 'material': 'm', 'width': 0.25, 'points': "
                         "[[[-0.5, -1, 0], [-0.5, 1, 0]], [[0.5, 1, 0], [0.5, -1, 0]]]}}, " SUN(
                             "[1, 0, -0.1]") "}",
                front_view(2, 16, 256), material);
}

Test(layers, first_hit_layers_are_in_scene_units) {
    picture p = render(two_strands("'absorption': 0"), ALL);
    const struct {
        const char *name;
        int x, y, lane;
        double expected;
    } cases[] = {{"depth", 8, 2, 0, 11},
                 {"depth", 4, 12, 0, 10 - 0.125 * KR_PI / 4},
                 {"depth", 8, 12, 0, 0},
                 {"normal", 8, 2, 2, 1},
                 {"normal", 4, 12, 0, 0.5},
                 {"normal", 4, 12, 2, KR_PI / 4},
                 {"albedo", 8, 2, 1, 0.4},
                 {"albedo", 4, 12, 1, 1},
                 {"tangent", 4, 12, 1, 1},
                 {"tangent", 12, 12, 1, -1},
                 {"h", 4, 12, 0, -0.5},
                 {"h", 12, 12, 0, 0.5},
                 {"root_to_tip", 4, 12, 0, 3.5 / 16},
                 {"root_to_tip", 12, 12, 0, 12.5 / 16},
                 {"strand_id", 4, 12, 0, 0},
                 {"strand_id", 12, 12, 0, 1},
                 {"strand_id", 8, 2, 0, -1},
                 {"hair_coverage", 4, 2, 0, 1},
                 {"hair_coverage", 8, 2, 0, 0},
                 {"shadow_strands", 4, 12, 0, 1},
                 {"shadow_strands", 12, 12, 0, 0}};
    for (size_t i = 0; i < KR_COUNT(cases); i++)
        expect_near(pixel(layer(p, cases[i].name), cases[i].x, cases[i].y)[cases[i].lane],
                    cases[i].expected, 0.002, "%s at %d, %d", cases[i].name, cases[i].x,
                    cases[i].y);
}

static kr_rgb albedo_at(const char *material, const char *settings, int x, int y) {
    return pixel(
        layer(render(two_strands(material), text("film.aovs=albedo; %s", settings)), "albedo"), x,
        y);
}

static void expect_color(kr_rgb albedo, const char *color, int x, int y) {
    kr_rgb expected = albedo_at(text("'color': %s", color), "", x, y);
    expect_near(kr_max3(kr_abs4(albedo - expected)), 0, 0.002, "%s at %d, %d", color, x, y);
}

Test(layers, a_scalp_texture_colours_each_strand_by_its_root) {
    write_exr("scalp.exr", 2, 1, (const float[]){0.6F, 0.1F, 0.01F, 0.02F, 0.2F, 0.7F});
    const char *material = "'color': {'file': 'scalp.exr'}";
    const char *uvs = "objects.hair.root_uvs=[[0.25, 0.5], [0.75, 0.5]]";
    expect_color(albedo_at(material, uvs, 4, 1), "[0.6, 0.1, 0.01]", 4, 1);
    expect_color(albedo_at(material, uvs, 12, 14), "[0.02, 0.2, 0.7]", 12, 14);

    /* On a sphere, u passes 0.5 at +Z. */
    picture p = layer(render(fur_ball("'type': 'hair', 'color': {'file': 'scalp.exr'}", FURNACE),
                             "film.aovs=albedo"),
                      "albedo");
    kr_rgb left = block_mean(p, 2, 6, 5, 12), right = block_mean(p, 11, 6, 14, 12);
    cr_expect(left[0] > 1.1F * left[2] && right[2] > 1.1F * right[0]);
}

Test(layers, per_point_colours_from_a_file_vary_along_the_strand) {
    /* The first point is repeated, and tessellation drops one of the two. */
    write_hair("a.hair", 1, 3, (const float[]){-0.5F, -1, 0, -0.5F, -1, 0, -0.5F, 1, 0}, 0.25F);
    size_t size = 0;
    char *plain = read_text("a.hair", &size), *file = kr_arena_alloc(&arena, size + 36, 1);
    const float colors[] = {0.1F, 0.5F, 0.9F, 0.1F, 0.5F, 0.9F, 0.9F, 0.5F, 0.1F};
    memcpy(file, plain, size);
    memcpy(file + 28, colors, 12);
    write_bytes("a.hair", file, size);
    const char *settings = "objects.hair.points=null; objects.hair.file=a.hair";
    expect_color(albedo_at("'file_color': true", settings, 4, 2), "[0.1, 0.5, 0.9]", 4, 2);
    file[12] |= 16;
    memcpy(file + size, colors, 36);
    write_bytes("a.hair", file, size + 36);
    expect_color(albedo_at("'file_color': true", settings, 4, 2), "[0.775, 0.5, 0.225]", 4, 2);
}
