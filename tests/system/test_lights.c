/* Lights against photometry's closed forms, on a Lambertian floor of albedo 0.5. */
#include "support/rendering.h"

SUITE(lights);

static char *floor_under(const char *lights, int samples) {
    return text("{%s, 'materials': {'grey': " LAMBERT(
                    0.5) "}, 'objects': {'floor': {'type': 'quad', "
                         "'size': 1000, 'material': 'grey'}}, 'lights': {%s}}",
                spot_meter("[0.3, 0.4, 0]", samples), lights);
}

static double lux_at_origin(const char *light, const char *settings, int samples) {
    return render(floor_under(text("'a': %s", light), samples), settings).mean[1] * 2 *
           KR_PI_DOUBLE;
}

Test(lights, candela_lumens_and_lux_agree_in_any_unit) {
    const char *cases[][2] = {
        {"{'type': 'point', 'position': [0, 2, 0], 'intensity': 100}", ""},
        {"{'type': 'point', 'position': [0, 2, 0], 'power': 1256.637}", ""},
        {"{'type': 'point', 'position': [0, 200, 0], 'intensity': 50, 'color': 2}",
         "meters_per_unit=0.01"},
        {"{'type': 'distant', 'irradiance': 25}", ""},
        {"{'type': 'distant', 'irradiance': 50, 'to_light': [1.7320508, 1, 0]}", ""},
        {"{'type': 'distant', 'irradiance': 25, 'angular_diameter': 0.53}", ""},
        {"{'type': 'distant', 'irradiance': 25, 'angular_diameter': 120}", ""},
        {"{'type': 'spot', 'position': [0, 2, 0], 'intensity': 100}", ""},
        {"{'type': 'spot', 'position': [0, 2, 0], 'power': 314.1593, 'angle': 120, 'blend': 0}",
         ""},
        {"{'type': 'sphere', 'position': [0, 2, 0], 'intensity': 100, 'radius': 1}", ""},
        {"{'type': 'sphere', 'position': [0, 200, 0], 'power': 1256.637, 'radius': 0.01}",
         "meters_per_unit=0.01"},
        {"{'type': 'rect', 'position': [0, 2, 0], 'intensity': 100, 'size': 0.001}", ""},
        {"{'type': 'disk', 'position': [0, 200, 0], 'power': 314.1593, 'radius': 1}",
         "meters_per_unit=0.01"},
        {"{'type': 'environment', 'radiance': 7.957747}", ""}};
    for (size_t i = 0; i < KR_COUNT(cases); i++)
        expect_near(lux_at_origin(cases[i][0], cases[i][1], 8192) / (2 * KR_PI), 3.979, 0.004, "%s",
                    cases[i][0]);
}

/* The form factor of a centred 2a by 2b rectangle at unit height. */
static double rectangle_factor(double a, double b) {
    double x = hypot(1, a), y = hypot(1, b);
    return 2 * (a / x * atan(b / x) + b / y * atan(a / y)) / KR_PI_DOUBLE;
}

Test(lights, area_lights_match_their_form_factors_with_every_sampling_strategy) {
    write_text("pair.obj", "v -1 1 -1\nv 1 1 -1\nv 1 1 1\nv -1 1 1\nv 0.6 1 1\nf 1 2 3 5 4\n");
    const char *glow =
        "materials.glow={'type': 'openpbr', 'base_color': 0, 'specular_weight': 0, "
        "'emission_luminance': 2, 'emission_color': 0.5, 'geometry_thin_walled': true}";
    const struct {
        const char *settings;
        double factor;
    } cases[] = {
        {"lights.a={'type': 'rect', 'position': [0, 1, 0], 'size': [4, 1]}",
         rectangle_factor(2, 0.5)},
        {"lights.a={'type': 'disk', 'position': [0, 1, 0], 'radius': 2}", 0.8},
        {"lights.a={'type': 'sphere', 'position': [0, 2, 0], 'radius': 1.4}", 0.49},
        {"objects.a={'type': 'sphere', 'material': 'glow', 'transform': [{'scale': [2, 1, 2]}, "
         "{'translate': [0, 2, 0]}]}",
         4 / 7.0},
        {"objects.a={'type': 'sphere', 'material': 'glow', 'transform': [{'scale': [1, 2, 3]}, "
         "{'translate': [0.1, 0.2, 0]}]}",
         1},
        {"objects.a={'type': 'mesh', 'file': 'pair.obj', 'material': 'glow'}",
         rectangle_factor(1, 1)},
        {"objects.a={'type': 'mesh', 'file': 'pair.obj', 'visible': false}; objects.b={'type': "
         "'instance', "
         "'source': 'a', 'material': 'glow', 'transform': {'scale': [-6, 2, 1]}}",
         rectangle_factor(3, 0.5)}};
    const char *strategies[] = {"mis", "light", "bsdf"};
    for (size_t i = 0; i < 3 * KR_COUNT(cases); i++) {
        const char *settings =
            text("%s; %s; render.strategy=%s", glow, cases[i / 3].settings, strategies[i % 3]);
        expect_near(render(floor_under("", 32768), settings).mean[0] * 2, cases[i / 3].factor,
                    0.002, "%s", settings);
    }
}

Test(lights, many_lights_add_up) {
    const char *lights = "'a': {'type': 'point', 'position': [0, 1, 0], 'intensity': 1}, "
                         "'b': {'type': 'point', 'position': [0, 10, 0], 'intensity': 200}, "
                         "'c': {'type': 'distant', 'irradiance': 3}, "
                         "'d': {'type': 'distant', 'irradiance': 4, 'angular_diameter': 20}, "
                         "'e': {'type': 'environment', 'radiance': 1}, "
                         "'off': {'type': 'point', 'intensity': 0}";
    expect_near(render(floor_under(lights, 16384), "").mean[0] * 2 * KR_PI, 10 + KR_PI, 0.02,
                "lux");
}

Test(lights, a_spot_emits_its_lumens_within_its_cone) {
    const char *scene = floor_under(
        "'a': {'type': 'spot', 'position': [0, 1, 0], 'power': 10, 'angle': 90, 'blend': 0.5}", 64);
    picture p =
        render(scene, "camera={'type': 'orthographic', 'position': [0, 5, 0], 'height': 2.5}; "
                      "film={'width': 40, 'height': 40, 'filter': 'box'}");
    expect_near(p.mean[0] * 2 * KR_PI * 6.25, 10, 0.01, "lumens");
    cr_expect_eq(block_mean(p, 0, 0, 4, 40)[0], 0);
}

Test(lights, a_flat_light_is_one_sided_and_can_be_hidden) {
    const char *scene = text("{%s, 'lights': {'a': {'type': 'rect', 'size': [1, 0.5], 'target': "
                             "[0, 0, 1], 'radiance': 8}}}",
                             front_view(2, 8, 4));
    picture p = render(scene, "");
    cr_expect(p.mean[0] == 1 && pixel(p, 2, 3)[0] == 8);
    cr_expect_eq(render(scene, "lights.a.target.2=-1").mean[0], 0);
    cr_expect_eq(render(scene, "lights.a.visible=false").mean[0], 0);
    expect_near(
        lux_at_origin(
            "{'type': 'disk', 'position': [0, 1, 0], 'radius': 1, 'visible': false}",
            "objects.ceiling={'type': 'quad', 'size': 9, 'transform': {'translate': [0, 1, 0]}}; "
            "render.max_bounces=1",
            8192),
        KR_PI / 2, 0.005, "coincident with a ceiling");
}

/* Radiance 1 / (1 - albedo), less the terms past the bounce limit. */
Test(lights, an_emissive_room_sums_the_geometric_series_of_bounces) {
    const char *scene =
        text("{%s, 'materials': {'m': {'type': 'openpbr', 'base_color': 0.8, 'specular_weight': 0, "
             "'emission_luminance': 1, 'geometry_thin_walled': true}}, 'objects': {'room': "
             "{'type': 'sphere', 'material': 'm'}}}",
             spot_meter("[0, 0, 0.5]", 65536));
    expect_near(render(scene, "").mean[0], 5, 0.02, "unlimited");
    expect_near(render(scene, "render.max_bounces=2").mean[0], 2.44, 0.005, "two bounces");
    cr_expect_eq(render(scene, "render.max_bounces=0").mean[0], 1);
    cr_expect_eq(render(scene, "materials.m.geometry_thin_walled=false").mean[0], 0, "from behind");
    cr_expect_gt(render(scene, "materials.m.base_color=1; render.samples=2").mean[0], 500,
                 "and it ends");
}

enum { MAP_WIDTH = 64, MAP_HEIGHT = 32 };

/* Each texel holds its own direction, by the documented layout, moved into 0 to 2. */
static void write_direction_map(void) {
    float map[MAP_HEIGHT][MAP_WIDTH][3];
    for (int y = 0; y < MAP_HEIGHT; y++)
        for (int x = 0; x < MAP_WIDTH; x++) {
            float down = KR_PI * ((float)y + 0.5F) / MAP_HEIGHT,
                  around = 2 * KR_PI * ((float)x + 0.5F) / MAP_WIDTH;
            map[y][x][0] = 1 - sinf(down) * sinf(around);
            map[y][x][1] = 1 + cosf(down);
            map[y][x][2] = 1 + sinf(down) * cosf(around);
        }
    write_exr("map.exr", MAP_WIDTH, MAP_HEIGHT, &map[0][0][0]);
}

Test(lights, an_environment_map_has_the_documented_orientation_and_rotation) {
    write_direction_map();
    const char *scene =
        text("{%s, 'lights': {'a': {'type': 'environment', 'radiance': {'file': 'map.exr'}}}}",
             spot_meter("[0, 0, 1]", 4));
    for (int i = 0; i < 6; i++) {
        kr_vec3 look = {0};
        look[i / 2] = i % 2 ? -1 : 1;
        const char *camera = text("camera.position=[%g, %g, %g]", -look[0], -look[1], -look[2]);
        expect_near(kr_length(render(scene, camera).mean - 1 - look), 0, 0.06, "%s", camera);
        kr_vec3 turned = render(scene, text("%s; lights.a.rotation=90", camera)).mean - 1;
        expect_near(kr_length(turned - kr_vec(-look[2], look[1], look[0])), 0, 0.06, "turned, %s",
                    camera);
    }
    /* Looking at the map's centre, its right is on the right and its top on top: not mirrored. */
    picture p = render(scene, "camera.fov=60");
    cr_expect(pixel(p, 1, 0)[0] > pixel(p, 0, 0)[0] && pixel(p, 0, 0)[1] > pixel(p, 0, 1)[1]);
}

/* Radiance 1 + d gives a Lambertian surface of normal n the radiance albedo (1 + 2n / 3). */
Test(lights, a_rotated_environment_map_agrees_with_every_sampling_strategy) {
    write_direction_map();
    const char *scene = floor_under(
        "'a': {'type': 'environment', 'radiance': {'file': 'map.exr'}, 'rotation': -270}", 32768);
    const char *strategies[] = {"mis", "light", "bsdf"};
    for (int i = 0; i < 3; i++) {
        kr_rgb seen =
            render(scene, text("objects.floor.transform={'rotate_z': -90}; render.strategy=%s",
                               strategies[i]))
                .mean;
        expect_near(kr_length(2 * seen - kr_vec(1, 1, 5 / 3.F)), 0, 0.006, "%s", strategies[i]);
    }
}

Test(lights, a_one_texel_sun_is_importance_sampled_and_negative_texels_are_black) {
    float map[MAP_HEIGHT][MAP_WIDTH][3] = {{{0}}};
    map[8][0][1] = 1e5F;
    map[3][20][1] = -1e5F;
    write_exr("map.exr", MAP_WIDTH, MAP_HEIGHT, &map[0][0][0]);
    double theta = KR_PI_DOUBLE * 8.5 / MAP_HEIGHT,
           texel = pow(KR_PI_DOUBLE / MAP_HEIGHT, 2) * sin(theta);
    double lux =
        lux_at_origin("{'type': 'environment', 'radiance': {'file': 'map.exr'}}", "", 4096);
    expect_near(lux / (1e5 * texel * cos(theta)), 1, 0.01, "ratio");
}

Test(lights, light_sampling_and_bsdf_sampling_agree_on_hair) {
    for (int tilt = 0; tilt <= 10; tilt += 5) {
        const char *scene =
            text("{%s, 'materials': {'m': {'type': 'hair', 'absorption': 0.2, 'tilt': %d}}, "
                 "'objects': {'a': {'type': 'strands', 'material': 'm', 'width': 0.4, 'points': "
                 "[[[0, -2, -1], [0, 2, 1]], [[-2, 0, -1], [2, 0.2, -1]], [[-1, -2, -2], [1, 2, "
                 "-2]]]}}, "
                 "'lights': {'a': {'type': 'sphere', 'position': [1, 2, -8], 'radius': 4}}}",
                 front_view(0.4, 8, 1024), tilt);
        float both = render(scene, "").mean[0];
        expect_near(render(scene, "render.strategy=light; render.samples=2048").mean[0] / both, 1,
                    0.012, "light, tilt %d", tilt);
        expect_near(render(scene, "render.strategy=bsdf").mean[0] / both, 1, 0.012, "bsdf, tilt %d",
                    tilt);
    }
}

Test(lights, a_spot_with_a_radius_is_a_sphere_that_shines_only_into_its_cone) {
    const char *spot = "{'type': 'spot', 'position': [0, 2, 0], 'radius': 1, 'blend': 0, "
                       "'intensity': 100, 'angle': 90}";
    const char *strategies[] = {"mis", "light", "bsdf"};
    for (size_t i = 0; i < KR_COUNT(strategies); i++) {
        const char *strategy = text("render.strategy=%s", strategies[i]);
        expect_near(lux_at_origin(spot, strategy, 16384), 25, 0.25, "%s, all in view", strategy);
        /* Its radiance is 100 / pi, and the cone leaves a disc of 15 degrees' radius. */
        expect_near(lux_at_origin(spot, text("%s; lights.a.angle=30", strategy), 16384),
                    100 * pow(sin(kr_radians(15)), 2), 0.1, "%s, part in view", strategy);
    }
    expect_near(
        lux_at_origin(spot, "lights.a.intensity=null; lights.a.power=314.1593; lights.a.angle=120",
                      4096),
        25, 0.05, "lumens");
    cr_expect_eq(lux_at_origin(spot, "lights.a.target=[1, 2, 0]", 64), 0);
}

/* Under a light that is wider than its beam, the illuminance is the power over the area. */
Test(lights, a_spread_narrows_the_beam_and_keeps_the_power) {
    const char *shapes[] = {"'type': 'rect', 'size': [4, 6], 'power': 240",
                            "'type': 'disk', 'radius': [2, 3], 'power': 188.4956"};
    for (size_t i = 0; i < KR_COUNT(shapes); i++) {
        const char *light = text("{%s, 'position': [0, 1, 0]}", shapes[i]);
        expect_near(lux_at_origin(light, "lights.a.spread=1", 4096), 10, 0.05, "%s", light);
        expect_near(lux_at_origin(light, "lights.a.spread=90", 4096), 10, 0.1, "%s", light);
        expect_near(lux_at_origin(light, "lights.a.spread=90; render.strategy=bsdf", 8192), 10, 0.1,
                    "%s", light);
    }
    const char *edge = "{'type': 'rect', 'size': 2, 'position': [1, 1, 0], 'target': [1, 0, 0], "
                       "'power': 40, 'spread': 20}";
    expect_near(lux_at_origin(edge, "", 8192), 5, 0.05, "under an edge");
    cr_expect_eq(lux_at_origin(edge, "lights.a.size=1.5", 64), 0);
}
