/* The realtime integrator's lighting: against `direct`, against `dual_scattering`, and against
 * closed forms. */
#include "support/rendering.h"

#include <keratin/lab.h>

SUITE(hair_pass);

#define REALTIME "render.integrator=realtime; "
#define PART(name, keys) "render.realtime." name "={" keys "}; "

#define LAMPS                                                                                      \
    "'lights': {'sun': {'type': 'distant', 'to_light': [1, 1, 0.3], 'angular_diameter': 10}, "     \
    "'lamp': {'type': 'rect', 'position': [-2, 1, 1], 'size': 1.5, 'radiance': 4}, "               \
    "'hidden': {'type': 'sphere', 'position': [0, -2, -1], 'radius': 0.6, 'radiance': 4, "         \
    "'visible': false}, 'spot': {'type': 'spot', 'position': [0, 0, 3], 'intensity': 4}, "         \
    "'sky': {'type': 'environment', 'radiance': 0.3}}"

static void expect_same_means(picture a, picture b, double tolerance, const char *what) {
    for (int c = 0; c < 4; c++)
        expect_near(a.mean[c] / b.mean[c], 1, tolerance, "%s, channel %d", what, c);
}

static void expect_equals_direct(const char *scene, const char *settings, const char *what) {
    const char *common =
        text("%s film.aovs=[\"hair_lobes\", \"lights\"]; render.samples=128;", settings);
    picture direct = render(scene, text("%s render.integrator=direct", common));
    picture realtime = render(scene, text("%s " REALTIME, common));
    expect_same_means(realtime, direct, 0.025, what);
    for (int i = 0; i < 4; i++)
        expect_near(block_mean(realtime, i % 2 * 8, i / 2 * 8, i % 2 * 8 + 8, i / 2 * 8 + 8)[0] /
                        block_mean(direct, i % 2 * 8, i / 2 * 8, i % 2 * 8 + 8, i / 2 * 8 + 8)[0],
                    1, 0.05, "%s, quarter %d", what, i);
    expect_near(layer(realtime, "hair_R").mean[0] / layer(direct, "hair_R").mean[0], 1, 0.06, "%s",
                what);
}

Test(hair_pass, with_every_part_exact_physical_hair_equals_direct) {
    expect_equals_direct(fur_ball("'type': 'hair', 'eumelanin': 0.3", LAMPS), "", "Chiang");
}

Test(hair_pass, with_every_part_exact_a_shader_equals_direct_in_fog_and_under_an_emissive_object) {
    expect_equals_direct(
        fur_ball("'type': 'karis', 'ambient': 0.01", LAMPS),
        "fog={'density': 0.1, 'radius': 2}; materials.glow={'type': 'openpbr', "
        "'emission_luminance': 5}; objects.glow={'type': 'sphere', 'radius': 0.4, 'material': "
        "'glow', 'transform': [{'translate': [1.5, -1, 1]}]};",
        "Karis");
}

/* A card of this material fills the view. It has no hair in front of it. */
static char *card(const char *material, const char *lights) {
    return text("{%s, 'materials': {'m': {%s}}, 'objects': {'card': {'type': 'quad', 'size': 0.01, "
                "'material': 'm', 'transform': [{'rotate_x': 90}]}}, %s}",
                front_view(0.005, 2, 4), material, lights);
}

/* Kajiya and Kay's diffuse term is K_d cos(theta_i) / pi, whose integral is pi K_d. */
#define DIFFUSE "'type': 'kajiya_kay', 'diffuse': 0.2, 'specular': 0"

Test(hair_pass, each_form_of_a_uniform_sky_gives_its_closed_form) {
    const char *scene = card(DIFFUSE, FURNACE);
    expect_near(render(scene, REALTIME "render.samples=1024").mean[0], 0.2 * M_PI, 0.01, "exact");
    expect_near(
        render(scene, REALTIME PART("sky", "'type': 'directions', 'directions': 64")).mean[0],
        0.2 * M_PI, 0.01, "directions");
    /* One light of pi lux, across the strand. */
    expect_near(render(scene, REALTIME PART("sky", "'type': 'spherical_harmonics', 'intensity': 2"))
                    .mean[0],
                2 * 0.2, 1e-3, "harmonics");
}

/* The sky is 1 + d.z / 2 toward the direction d, so a surface that faces +Z gets pi (1 + 1 / 3). */
Test(hair_pass, harmonics_give_the_irradiance_of_a_linear_sky) {
    enum { WIDTH = 64, HEIGHT = 32 };
    static float rgb[3 * WIDTH * HEIGHT];
    for (int i = 0; i < 3 * WIDTH * HEIGHT; i++) {
        const int row = i / 3 / WIDTH, column = i / 3 % WIDTH;
        const double theta = M_PI * (row + 0.5) / HEIGHT,
                     phi = 2 * M_PI * ((column + 0.5) / WIDTH - 0.5);
        rgb[i] = (float)(1 - sin(theta) * cos(phi) / 2);
    }
    write_exr("sky.exr", WIDTH, HEIGHT, rgb);
    const char *scene = card(
        DIFFUSE, "'lights': {'sky': {'type': 'environment', 'radiance': {'file': 'sky.exr'}}}");
    expect_near(render(scene, REALTIME PART("sky", "'type': 'spherical_harmonics'")).mean[0],
                0.2 * 4 / 3, 0.002, "irradiance");
}

/* Each light is on the mirror cone, and wider than the highlight. Without widening, the peak would
 * be far too bright. */
Test(hair_pass, an_area_light_as_a_point_keeps_its_highlight_by_widening_it) {
    const char *materials[] = {
        "'type': 'kajiya_kay', 'diffuse': 0, 'exponent': 400",
        "'type': 'scheuermann', 'diffuse': 0, 'secondary': 0, 'primary_shift': 0, "
        "'primary_exponent': 1600",
        "'type': 'hair', 'eumelanin': 20, 'roughness': 0.06, 'tilt': 0, 'far_field': true"};
    const char *lights[] = {
        "'type': 'disk', 'position': [0, 0, 5], 'radius': 0.5, 'visible': false",
        "'type': 'sphere', 'position': [0, 0, 5], 'radius': 0.5, 'visible': false",
        "'type': 'distant', 'to_light': [0, 0, 1], 'angular_diameter': 11.4"};
    for (size_t i = 0; i < KR_COUNT(materials); i++) {
        const char *scene = card(materials[i], text("'lights': {'l': {%s}}", lights[i]));
        const float exact = render(scene, REALTIME "render.samples=1024").mean[0];
        expect_near(render(scene, REALTIME PART("area_lights", "'type': 'point'")).mean[0] / exact,
                    1, 0.1, "%s", materials[i]);
        cr_expect_gt(
            render(scene, REALTIME PART("area_lights", "'type': 'point', 'widening': 0")).mean[0],
            1.3 * exact, "%s", materials[i]);
    }
}

/* A white wall in z = 0, under a slab of `count` strands that run along y at random places. A ray
 * along z expects to cross count / 1000 of them. The camera is between the two. */
static char *wall_under_slab(int count, const char *light) {
    kr_random random = kr_random_stream(1, 2);
    float *xyz = kr_arena_alloc(&arena, (size_t)count, 6 * sizeof(float));
    for (int i = 0; i < count; i++) {
        const float x = uniform(&random, -1, 1), z = uniform(&random, 1, 1.3F);
        memcpy(&xyz[6 * (size_t)i], (float[]){x, -1, z, x + uniform(&random, -0.1F, 0.1F), 1, z},
               6 * sizeof(float));
    }
    write_hair("slab.hair", count, 2, xyz, 0.002F);
    return text("{'camera': {'type': 'orthographic', 'position': [0, 0, 0.5], 'target': [0, 0, 0], "
                "'height': 1}, 'film': {'width': 32, 'height': 32}, 'render': {'samples': 8}, "
                "'materials': {'w': " LAMBERT(
                    1) "}, 'objects': {'slab': {'type': 'strands', 'file': "
                       "'slab.hair', 'basis': 'linear'}, 'wall': {'type': 'quad', 'size': 2, "
                       "'material': 'w', "
                       "'transform': [{'rotate_x': 90}]}}, 'lights': {'l': {%s}}}",
                light);
}

/* The share of the light that reaches the wall through the slab. */
static double transmittance(const char *scene, const char *shadows) {
    return render(scene, text(REALTIME PART("shadows", "%s"), shadows)).mean[0] /
           render(scene, REALTIME PART("shadows", "'type': 'none'")).mean[0];
}

Test(hair_pass, strands_at_random_pass_the_exponential_of_their_number) {
    const char *lights[] = {"'type': 'distant', 'to_light': [0, 0, 1]",
                            "'type': 'point', 'position': [0, 0, 20]",
                            "'type': 'disk', 'position': [0, 0, 20], 'radius': 3"};
    for (size_t i = 0; i < KR_COUNT(lights); i++) {
        const char *scene = wall_under_slab(1000, lights[i]);
        expect_near(transmittance(scene, "'type': 'exact'"), exp(-1), 0.03, "%s", lights[i]);
        expect_near(transmittance(scene, "'type': 'deep_opacity_map', 'resolution': 32"), exp(-1),
                    0.03, "%s", lights[i]);
        expect_near(
            transmittance(scene, "'type': 'deep_opacity_map', 'resolution': 32, 'density': 2"),
            exp(-2), 0.02, "%s", lights[i]);
        /* The grid takes the strands to point in all directions. */
        expect_near(transmittance(scene, "'type': 'voxels', 'resolution': 16"), exp(-M_PI / 4),
                    0.03, "%s", lights[i]);
    }
}

/* The nearest hair is 1.3 from the wall. */
Test(hair_pass, a_shadow_map_counts_a_strand_for_each_spacing_of_depth) {
    const char *scene = wall_under_slab(1000, "'type': 'distant', 'to_light': [0, 0, 1]");
    expect_near(
        transmittance(scene, "'type': 'shadow_map', 'resolution': 16, 'strand_spacing': 0.65"),
        exp(-2), 0.003, "transmittance");
}

Test(hair_pass, a_lamp_among_the_hair_gets_a_cube_of_maps) {
    const char *scene = wall_under_slab(1000, "'type': 'point', 'position': [0, 0, 1.5]");
    expect_near(transmittance(scene, "'type': 'deep_opacity_map', 'resolution': 32"),
                transmittance(scene, "'type': 'exact'"), 0.05, "transmittance");
}

/* The mean absolute difference, over the mean of `exact`. */
static double relative_error(picture p, picture exact) {
    double sum = 0;
    for (int y = 0; y < p.height; y++)
        for (int x = 0; x < p.width; x++)
            sum += fabsf(pixel(p, x, y)[0] - pixel(exact, x, y)[0]);
    return sum / (p.width * p.height) / exact.mean[0];
}

Test(hair_pass, each_shadowing_method_nears_exact_as_it_grows) {
    const char *scene = fur_ball(DIFFUSE, SUN("[1, 0.5, 0.3]"));
    const picture exact = render(scene, REALTIME);
    const char *series[][3] = {
        {"'shadow_map', 'resolution': 8", "'shadow_map', 'resolution': 64",
         "'shadow_map', 'resolution': 512"},
        {"'voxels', 'resolution': 4", "'voxels', 'resolution': 16", "'voxels', 'resolution': 64"},
        {"'deep_opacity_map', 'resolution': 4, 'layers': 16",
         "'deep_opacity_map', 'resolution': 16, 'layers': 16",
         "'deep_opacity_map', 'resolution': 64, 'layers': 16"},
        {"'deep_opacity_map', 'resolution': 64, 'layers': 1",
         "'deep_opacity_map', 'resolution': 64, 'layers': 3",
         "'deep_opacity_map', 'resolution': 64, 'layers': 16"}};
    for (size_t i = 0; i < KR_COUNT(series); i++) {
        double previous = INFINITY;
        for (int step = 0; step < 3; step++) {
            const double now = relative_error(
                render(scene, text(REALTIME PART("shadows", "'type': %s"), series[i][step])),
                exact);
            cr_expect_lt(now, previous, "%s: %g after %g", series[i][step], now, previous);
            previous = now;
        }
        cr_expect_lt(previous, 0.25, "%s: %g", series[i][2], previous);
    }
}

/* The strands are all parallel, so each is like the one that is shaded. */
Test(hair_pass, dual_scattering_by_exact_counts_equals_that_integrator_on_parallel_strands) {
    const char *scene = wall_under_slab(3000, "'type': 'distant', 'to_light': [0.5, 0.1, 1]");
    const char *view =
        "objects.wall.visible=false; camera.position=[0, 0, 3]; materials.m={'type': 'hair', "
        "'eumelanin': 0.2}; objects.slab.material=m; film.aovs=hair_lobes;";
    const picture dual = render(scene, text("%s render.integrator=dual_scattering", view));
    const char *realtime =
        text("%s " REALTIME PART("multiple_scattering", "'type': 'dual_scattering'"), view);
    const picture exact = render(scene, realtime);
    cr_expect_gt(layer(exact, "hair_multiple").mean[0], 0.5 * exact.mean[0]);
    expect_same_means(exact, dual, 0.03, "exact counts");
    expect_same_means(
        render(scene, text("%s " PART("shadows",
                                      "'type': 'deep_opacity_map', 'layers': 32, 'resolution': 64"),
                           realtime)),
        dual, 0.08, "expected counts");
}

Test(hair_pass, dual_scattering_replaces_a_shaders_own_term_and_none_drops_it) {
    const char *scene =
        fur_ball("'type': 'karis', 'base_color': [0.8, 0.4, 0.1]", SUN("[1, 0.5, 0.6]"));
    const char *settings = REALTIME
        "film.aovs=hair_lobes; render.samples=4; render.realtime.multiple_scattering.type=";
    const picture own = render(scene, text("%sshader", settings)),
                  none = render(scene, text("%snone", settings)),
                  dual = render(scene, text("%sdual_scattering", settings));
    cr_expect_gt(layer(own, "hair_multiple").mean[0], 0);
    cr_expect_eq(layer(none, "hair_multiple").mean[0], 0);
    expect_near(none.mean[0], own.mean[0] - layer(own, "hair_multiple").mean[0], 1e-6, "the rest");
    const kr_float4 multiple = layer(dual, "hair_multiple").mean;
    expect_near(dual.mean[0] - multiple[0], none.mean[0], 1e-6, "single scattering");
    cr_expect(multiple[0] > 2 * multiple[1] && multiple[1] > 2 * multiple[2] && multiple[2] > 0);
    cr_expect(same_pixels(
        dual, render(scene, text("%sdual_scattering; materials.m.scatter=1", settings))));
}

Test(hair_pass, a_whole_pipeline_gives_the_same_bytes_on_any_threads_and_crop) {
    const char *scene = fur_ball("'type': 'karis'", LAMPS);
    const char *settings = REALTIME
        "render.samples=2; " PART("shadows", "'type': 'deep_opacity_map', 'resolution': 32")
            PART("multiple_scattering", "'type': 'dual_scattering'")
                PART("sky", "'type': 'spherical_harmonics'")
                    PART("thin_strands", "'type': 'k_buffer'")
                        PART("level_of_detail", "'share': 0.3");
    const picture whole = render_on(1, scene, settings);
    cr_expect(same_pixels(whole, render_on(3, scene, settings)));
    const picture crop = render(scene, text("%s film.crop=[5, 6, 9, 9]", settings));
    cr_expect(kr_equal3(pixel(crop, 1, 1), pixel(whole, 6, 7)));
}

Test(hair_pass, bad_settings_are_refused_with_their_place) {
    const char *scene = card(DIFFUSE, FURNACE);
    expect_refusal(check_scene(scene, REALTIME "render.shadows=false"),
                   "render.realtime.shadows.type");
    expect_refusal(check_scene(scene, REALTIME "render.strategy=light"), "only the strategy");
    expect_refusal(
        check_scene(scene, REALTIME PART("shadows", "'type': 'voxels', 'resolution': 2048")),
        "render.realtime.shadows.resolution");
    kr_scene *huge = NULL;
    kr_renderer *renderer = NULL;
    assert_ok(open_scene(
        scene,
        REALTIME PART("shadows", "'type': 'deep_opacity_map', 'resolution': 8192, 'layers': 256"),
        &huge));
    expect_refusal(kr_renderer_create(huge, NULL, &renderer, &error), "lower the resolution");
    kr_scene_free(huge);
}

/* Gives the shadow's inputs as colours, and the position as the sky's. */
static void show_inputs(const kr_shader_input *in, const float *parameters, kr_shader_output *out) {
    (void)parameters;
    out->unshadowed[0] = in->strand_count;
    out->unshadowed[1] = in->depth;
    out->r[2] = in->position[2];
}

static picture render_plugin(const char *source, const char *settings) {
    static const kr_shader shader = {KR_SHADER_VERSION, "inputs", .shade = show_inputs};
    kr_scene *scene = NULL;
    kr_renderer *renderer = NULL;
    kr_image *image = NULL;
    assert_ok(open_scene(source, settings, &scene));
    assert_ok(kr_scene_add_shader(scene, &shader, &error));
    assert_ok(kr_renderer_create(scene, NULL, &renderer, &error));
    assert_ok(kr_renderer_render(renderer, &image, &error));
    assert_ok(kr_image_write(image, "plugin.exr", &error));
    kr_image_free(image);
    kr_renderer_free(renderer);
    kr_scene_free(scene);
    return read_picture("plugin.exr");
}

/* The wall is a card at z = 0.25, under 2 strands on average. The farthest of those in a ray's way
 * is 0.75 + 0.3 u above it, where u is the largest of that many uniform numbers. */
Test(hair_pass, a_plugin_gets_the_position_and_the_shadow_toward_the_light) {
    const char *scene = wall_under_slab(2000, "'type': 'distant', 'to_light': [0, 0, 1]");
    const char *plugin =
        "materials.w={'type': 'plugin'}; objects.wall.transform.1={'translate': [0, 0, 0.25]};";
    const kr_float4 exact = render_plugin(scene, text("%s " REALTIME, plugin)).mean;
    const double any = 1 - exp(-2);
    expect_near(exact[0], 2, 0.12, "strands");
    expect_near(exact[1], 0.75 * any + 0.3 * (1 - any / 2), 0.03, "depth");
    expect_near(exact[2], 0.25 * exp(-2), 0.006, "the position, times the transmittance");
    const kr_float4 path = render_plugin(scene, plugin).mean;
    cr_expect(path[0] == 0 && path[1] == 0);
    expect_near(path[2], exact[2], 0.003, "under the path tracer");
}
