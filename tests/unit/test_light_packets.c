/* The packet forms of the lights against the scalar ones, and an environment map's own look-ups
 * against those of any texture. */
#include "light/environment.h"
#include "render/prepared_scene.h"
#include "support/support.h"
#include "unit/light_packet_checks.h"

SUITE(light_packets);

#define GLOW "'type': 'openpbr', 'emission_luminance': 3"

/* Loads the lights around a unit sphere, and around any further `objects`. They last until the test
 * ends. */
static const kr_light_sampler *lights_of(const char *lights, const char *objects) {
    kr_document document;
    kr_prepared_scene *prepared = kr_arena_alloc(&arena, 1, sizeof *prepared);
    const char *source =
        json("{'materials': {'m': {'type': 'openpbr'}, 'glow': {" GLOW "}, "
             "'two_sided': {" GLOW ", 'geometry_thin_walled': true}, 'coated': {" GLOW
             ", 'coat_weight': 1}, "
             "'faint': {" GLOW ", 'geometry_opacity': 0.5}}, "
             "'objects': {'ball': {'type': 'sphere', 'material': 'm'}%s}, 'lights': {%s}}",
             objects, lights);
    assert_ok(kr_document_parse(&document, "scene.json", source, &error));
    assert_ok(kr_prepared_scene_load(prepared, &document, &(kr_options){.threads = 1}, &error));
    kr_document_free(&document);
    assert_ok(
        kr_arena_adopt(&arena, prepared, (void (*)(void *))kr_prepared_scene_release, &error));
    return &prepared->lights;
}

static void check_under_every_isa(const char *lights, const char *objects) {
    const kr_light_sampler *sampler = lights_of(lights, objects);
    const char *what = text("%.200s%s", lights, objects);
    for (int isa = KR_ISA_BASELINE; isa <= (int)kr_isa_best(); isa++) {
        for (int group = 0; group < KR_LIGHT_GROUPS; group++)
            if (sampler->groups[group].lights.count > 0)
                KR_DISPATCH(isa, check_light_samples)(sampler, group, what);
        for (size_t i = 0; i < sampler->at_infinity.count; i++)
            KR_DISPATCH(isa, check_infinite_light)(sampler->at_infinity.items[i], what);
    }
}

static const char *const LAMPS[] = {
    "'type': 'point'",
    "'type': 'spot', 'angle': 70, 'blend': 0.5, 'falloff': 'quadratic'",
    "'type': 'spot', 'angle': 250, 'blend': 0",
    "'type': 'spot', 'angle': 70, 'blend': 0.5",
    "'type': 'rect', 'size': [0.5, 2]",
    "'type': 'disk', 'radius': 0.7, 'color': [1, 0.5, 0]",
    "'type': 'sphere', 'radius': 1.2",
    "'type': 'sphere', 'radius': 0.05, 'intensity': 1"};

Test(light_packets, each_lone_lamp_matches_scalar_code_from_near_and_far) {
    for (size_t i = 0; i < KR_COUNT(LAMPS); i++) {
        check_under_every_isa(text("'a': {%s, 'position': [1, 1.5, -0.7]}", LAMPS[i]), "");
        check_under_every_isa(text("'a': {%s, 'position': [3000, 700, 1100]}", LAMPS[i]), "");
    }
}

Test(light_packets, a_mixture_of_lamps_and_emissive_objects_matches_scalar_code) {
    const char *objects =
        ", 'panel': {'type': 'quad', 'material': 'glow', 'transform': {'translate': [0, -1, 0]}}, "
        "'egg': {'type': 'sphere', 'material': 'glow', 'transform': [{'scale': [0.2, 0.3, 0.2]}, "
        "{'translate': [1, 1, 1]}]}";
    kr_random random = kr_random_stream(3, 0);
    const char *lights = "'first': {'type': 'point'}";
    for (size_t i = 0; i < 60; i++) {
        kr_vec3 p = random_direction(&random) * 3;
        lights = text("%s, 'l%zu': {%s, 'position': [%g, %g, %g]}", lights, i,
                      LAMPS[i % KR_COUNT(LAMPS)], p[0], p[1], p[2]);
        if (i == 3 || i == 59)
            check_under_every_isa(lights, objects);
    }
}

Test(light_packets, emissive_objects_match_scalar_code_whatever_their_material_and_transform) {
    write_text("fan.obj",
               "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nvn 0 0 -1\nvn 0 0.2 1\nvn 0 1 0\nvn 0 -1 0\n"
               "f 1//1 2//1 3//1\nf 1//3 2//4 4//3\nf 1 3 4\n");
    const char *materials[] = {"glow", "two_sided", "coated", "faint"};
    for (size_t i = 0; i < KR_COUNT(materials); i++)
        check_under_every_isa(
            "", text(", 'bulb': {'type': 'sphere', 'radius': 0.6, 'material': '%s'}"
                     ", 'fan': {'type': 'mesh', 'file': 'fan.obj', 'material': '%s'}, "
                     "'twin': {'type': 'instance', 'source': 'fan', 'transform': [{'scale': [-1, "
                     "2, 0.5]}, {'rotate_x': 30}]}",
                     materials[i], materials[i]));
}

enum { MAP_WIDTH = 13, MAP_HEIGHT = 6 };

/* Writes a map of floats, some of them negative, and a map of bytes. */
static void write_maps(void) {
    float floats[3 * MAP_WIDTH * MAP_HEIGHT];
    unsigned char bytes[KR_COUNT(floats)];
    kr_random random = kr_random_stream(4, 0);
    for (size_t i = 0; i < KR_COUNT(floats); i++) {
        floats[i] = expf(uniform(&random, -3, 3)) - 0.1F;
        bytes[i] = (unsigned char)uniform(&random, 0, 255);
    }
    write_exr("sky.exr", MAP_WIDTH, MAP_HEIGHT, floats);
    write_png("sky.png", MAP_WIDTH, MAP_HEIGHT, bytes);
}

#define FLOAT_SKY                                                                                  \
    "'sky': {'type': 'environment', 'rotation': 250, 'mirror': true, 'color': [1, 2, 3], "         \
    "'radiance': {'file': 'sky.exr', 'scale': [2, 1, 0.5], 'offset': -0.2}}"

Test(light_packets, lights_at_infinity_match_scalar_code_alone_and_together) {
    write_maps();
    const char *first = FLOAT_SKY ", 'sun': {'type': 'distant', 'to_light': [1, 2, -3]}";
    const char *second =
        "'bytes': {'type': 'environment', 'radiance': {'file': 'sky.png'}}, "
        "'even': {'type': 'environment'}, 'disk': {'type': 'distant', 'angular_diameter': 70}";
    check_under_every_isa(first, "");
    check_under_every_isa(second, "");
    check_under_every_isa(text("%s, %s", first, second), "");
}

Test(light_packets, an_environment_map_is_filtered_like_any_panorama) {
    write_maps();
    const kr_environment *sky = (const kr_environment *)lights_of(FLOAT_SKY, "")->by_entry[0];
    cr_assert_not_null(sky->map->texels);
    float worst = 0;
    for (int i = 0; i <= 100; i++)
        for (int j = 0; j <= 50; j++) {
            kr_uv point = {(float)i / 100, (float)j / 50};
            kr_rgb expected =
                sky->color * kr_map_lookup_panorama(&sky->map->map, (kr_uv){point.u, 1 - point.v});
            worst = kr_max(worst, kr_max3(kr_abs4(kr_environment_look_up(sky, point) - expected)));
        }
    expect_near(worst, 0, 1e-4, "the worst difference");
}
