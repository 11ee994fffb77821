/* Keyframes, and going from one picture to the next. */
#include "support/alembic_writer.h"
#include "support/batch.h"
#include "support/program.h"

#include <unistd.h>

SUITE(animation);

/* The sky's radiance is the track's value. */
static double value_at(const char *track, double frame) {
    return render("{'film': {'width': 1, 'height': 1}, 'render': {'samples': 1}, " FURNACE "}",
                  text("animation={'lights.sky.radiance': %s}; frame=%g", track, frame))
        .mean[1];
}

Test(animation, tracks_interpolate_their_keyframes_and_hold_beyond_them) {
    const char *keys =
        "'keys': [[0, [0, 1, 0]], [10, [0, 3, 0]], [12, [0, 9, 0]], [20, [0, 2, 0]]]";
    const double frames[] = {-5, 0, 5, 10, 11, 12, 14, 20, 99};
    /* At frame 10, the smooth slope is the harmonic mean of 0.2 and 3; at the other keys it is 0.
     */
    const struct {
        const char *type;
        double values[9];
    } cases[] = {
        {"linear", {1, 1, 2, 3, 6, 9, 7.25, 2, 2}},
        {"step", {1, 1, 1, 3, 3, 9, 9, 2, 2}},
        {"smooth", {1, 1, 2 - 10 * 0.375 / 8, 3, 6 + 2 * 0.375 / 8, 9, 9 - 7 * 0.15625, 2, 2}}};
    for (size_t i = 0; i < KR_COUNT(cases); i++)
        for (size_t k = 0; k < KR_COUNT(frames); k++)
            expect_near(value_at(text("{'type': '%s', %s}", cases[i].type, keys), frames[k]),
                        cases[i].values[k], 1e-5, "%s at %g", cases[i].type, frames[k]);
}

Test(animation, errors_in_tracks_give_their_json_path) {
    const char *cases[][2] = {
        {"{'camera.fov': {'keys': []}}", "a list of [frame, value]"},
        {"{'camera.fov': {'keys': [30]}}", "keys.0 (as overridden): a keyframe is [frame, value]"},
        {"{'camera.fov': {'keys': [[2, 30], [2, 40]]}}", "increasing frame"},
        {"{'camera.fov': {'keys': [['a', 30]]}}", "expected a number"},
        {"{'camera.fov': {'keys': [[1, 30], [2, [1, 2]]]}}", "only in its numbers"},
        {"{'camera.fov': {'keys': [[1, 300]]}}",
         "camera.fov (as keyframed for the first frame): 300 is out of range"},
        {"{'camera.fovv': {'keys': [[1, 30]]}}", "did you mean \"fov\""},
        {"{'frame': {'keys': [[1, 30]]}}", "cannot be animated"},
        {"[]", "expected an object"}};
    for (size_t i = 0; i < KR_COUNT(cases); i++)
        expect_refusal(check_scene(tuft(), text("animation=%s", cases[i][0])), cases[i][1]);
    expect_refusal(check_scene(tuft(), "frame=2; animation={'objects.ball.transform': {'keys': "
                                       "[[1, {'scale': -1}], [3, {'scale': 1}]]}}"),
                   "(as keyframed for frame 2): this flattens the object: a scale may be small");
}

static kr_float4 sky_at_frame_2(const char *path, const char *first, const char *last,
                                const char *settings) {
    return render(text("{'film': {'width': 1, 'height': 1}, 'render': {'samples': 1}, 'frame': 2, "
                       "'animation': {'%s': {'keys': [[1, %s], [3, %s]]}}, " FURNACE "}",
                       path, first, last),
                  settings)
        .mean;
}

/* A track with keyframes at the frames 0, 2 and 4. */
static const char *three_keys(const char *type, const char *a, const char *b, const char *c) {
    return text("{'type': '%s', 'keys': [[0, %s], [2, %s], [4, %s]]}", type, a, b, c);
}

Test(animation, hex_colours_blend_in_linear_values_but_a_name_stays_a_name) {
    const char *types[] = {"linear", "smooth"};
    for (size_t i = 0; i < KR_COUNT(types); i++)
        for (int frame = 1; frame < 4; frame++)
            expect_near(
                value_at(three_keys(types[i], "'#f00'", "[0, 0.25, 0]", "'#00ff00'"), frame),
                value_at(three_keys(types[i], "0", "0.25", "1"), frame), 1e-6, "%s at %d", types[i],
                frame);
    expect_near(value_at(three_keys("linear", "0", "0.5", "'#fff'"), 3), 0.75, 1e-6, "from a grey");
    kr_float4 sky = sky_at_frame_2("lights.sky", "{'type': 'environment', 'radiance': '#ff0000'}",
                                   "{'type': 'environment', 'radiance': '#0000ff'}", "");
    cr_expect(fabsf(sky[0] - 0.5F) < 1e-6 && sky[1] == 0 && fabsf(sky[2] - 0.5F) < 1e-6);
    assert_ok(check_scene("{'frame': 2, 'materials': {'#bad': {'type': 'openpbr'}}, 'animation': "
                          "{'objects.a': {'keys': "
                          "[[1, {'type': 'sphere', 'material': '#bad', 'radius': 1}], "
                          "[3, {'type': 'sphere', 'material': '#bad', 'radius': 2}]]}}, " FURNACE
                          "}",
                          ""));
    expect_refusal(
        check_scene(tuft(), "animation={'camera.fov': {'keys': [[1, '#f00'], [2, [1, 2]]]}}"),
        "only in its numbers and colours");
}

Test(animation, an_override_replaces_the_tracks_that_it_overlaps) {
    const char *path = "lights.sky.radiance";
    const struct {
        const char *settings;
        double red, green;
    } cases[] = {{"lights.sky.radiance=10", 10, 10},
                 {"lights.sky={'type': 'environment', 'radiance': 7}", 7, 7},
                 {"lights.sky.radiance.1=9", 2, 9},
                 {"lights.sky.radiance=null", 1, 1},
                 {"lights.sky.rotation=10", 2, 2},
                 {"animation.lights\\.sky\\.radiance.keys.1.1.0=5", 3, 2}};
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        kr_float4 sky = sky_at_frame_2(path, "[1, 1, 1]", "[3, 3, 3]", cases[i].settings);
        expect_near(sky[0], cases[i].red, 1e-5, "%s", cases[i].settings);
        expect_near(sky[1], cases[i].green, 1e-5, "%s", cases[i].settings);
        cr_expect_str_empty(warnings);
    }
    expect_refusal(check_scene(tuft(), "animation={'lights.sun.irradiance': {'keys': [[1, 2]]}}; "
                                       "lights.sun.irradiance.1=3"),
                   "this key gives all of lights.sun.irradiance, and cannot set 1");
}

Test(animation, integer_keys_interpolate_to_the_nearest_integer) {
    const char *tracks = "animation={'render.seed': {'keys': [[1, 1], [24, 24]]}, 'film.width': "
                         "{'keys': [[0, 10], [42, 12]]}, 'film.crop': {'keys': [[0, [0, 0, 4, 4]], "
                         "[42, [0, 0, 5, 6]]]}}";
    cr_expect(same_pixels(render(tuft(), text("%s; frame=14", tracks)),
                          render(tuft(), "render.seed=14; film.width=11; film.crop=[0, 0, 4, 5]")));
    expect_refusal(check_scene(tuft(), "animation={'render.seed': {'keys': [[1, 1.5], [3, 4]]}}"),
                   "a whole number, not 1.5");
}

static double largest_gap(picture a, picture b) {
    double gap = 0;
    for (int i = 0; i < a.width * a.height * a.channels; i++)
        gap = fmax(gap, fabsf(a.pixels[i] - b.pixels[i]));
    return gap;
}

/* One sample in 64 that rounding takes across an edge moves a pixel by less than 0.05. */
#define SHADED                                                                                     \
    "render.integrator=direct; lights.sky=null; film.aovs=['normal', 'tangent']; "                 \
    "render.samples=64; materials.m=" LAMBERT(0.5)

Test(animation, a_keyframed_transform_matches_the_same_static_transform) {
    const char *steps =
        "[{'rotate_x': 20}, {'scale': [1, 1.5, 1]}, {'rotate_z': %g}, {'translate': [%g, 0, 0]}]";
    const char *objects[] = {"fur", "ball", "card"};
    const char *base = SHADED "; objects.card={'type': 'quad', 'size': 2}; "
                              "objects.copy={'type': 'instance', 'source': 'card', 'transform': "
                              "{'translate': [0, 1, 0]}}";
    for (size_t i = 0; i < KR_COUNT(objects); i++) {
        picture fixed = render(
            tuft(), text("%s; objects.%s.transform=%s", base, objects[i], text(steps, 30.0, 0.5)));
        picture keyed = render(
            tuft(),
            text("%s; frame=1; animation={'objects.%s.transform': {'keys': [[0, %s], [4, %s]]}}",
                 base, objects[i], text(steps, 0.0, 0.0), text(steps, 120.0, 2.0)));
        expect_near(largest_gap(fixed, keyed), 0, 0.05, "%s", objects[i]);
        cr_expect_gt(largest_gap(fixed, render(tuft(), base)), 0.5);
    }
}

Test(animation, the_camera_orbits_its_target_and_keeps_everything_in_view) {
    expect_near(largest_gap(render(tuft(), SHADED "; camera.position=[0, 2, 6]; camera.orbit=90"),
                            render(tuft(), SHADED "; camera.position=[6, 2, 0]")),
                0, 0.05, "a quarter turn");
    const char *rod =
        "{'film': {'width': 16, 'height': 16, 'transparent': true, 'filter': 'center'}, "
        "'camera': {'type': 'orthographic'}, 'objects': {'a': {'type': 'sphere', "
        "'transform': {'scale': [1, 1, 3]}}}, " FURNACE "}";
    double end_on = render(rod, "camera.orbit=0").mean[3],
           side_on = render(rod, "camera.orbit=90").mean[3];
    expect_near(side_on / end_on, 3, 0.5, "one scale for the whole turn, and nothing cut off");
}

/* Each is held to a new renderer's picture, and has this many of its shapes and BVHs from the last.
 */
typedef struct change {
    const char *settings;
    int shapes, bvhs;
} change;

static void go_through(const char *base, const change *changes, size_t count) {
    kr_renderer *renderer = NULL;
    kr_options options = listening_options();
    for (size_t i = 0; i < count; i++) {
        const char *settings = text("render.samples=2; %s; %s", base, changes[i].settings);
        kr_scene *scene = NULL;
        assert_ok(open_scene(tuft(), settings, &scene));
        assert_ok(renderer ? kr_renderer_set_scene(renderer, scene, &error)
                           : kr_renderer_create(scene, &options, &renderer, &error));
        kr_scene_free(scene);
        assert_ok(render_to_file_with("a.exr", renderer, NULL));
        expect_near(number_in(stats, "reused_shapes"), changes[i].shapes, 0, "shapes: %s",
                    changes[i].settings);
        expect_near(number_in(stats, "reused_bvhs"), changes[i].bvhs, 0, "BVHs: %s",
                    changes[i].settings);
        assert_ok(render_to_file("fresh.exr", tuft(), settings, NULL));
        cr_expect(same_bytes("a.exr", "fresh.exr"), "%s", changes[i].settings);
    }
    kr_renderer_free(renderer);
}

#define FLOOR "objects.floor={'type': 'quad', 'size': 3, 'transform': {'translate': [0, -1, 0]}}"

Test(animation, unchanged_geometry_and_bvhs_are_reused_between_frames) {
    const change changes[] = {
        {"", 0, 0},
        {"camera.orbit=40; film.width=20", 2, 2},
        {"materials.m.eumelanin=1; lights.sun.to_light=[0, 1, 0]", 2, 2},
        {"film.aovs=shadow_strands", 2, 2},
        {"film.aovs=shadow_strands; render.seed=2", 2, 2},
        {"materials.skin.geometry_opacity=0.5", 2, 2}, /* a lone sphere is in no BVH */
        {"materials.skin.geometry_opacity=0.5; objects.floor.material=skin", 2, 0},
        {"lights.lamp={'type': 'sphere', 'position': [0, 2, 0], 'radius': 0.2}", 2, 0},
        {"lights.lamp={'type': 'sphere', 'position': [1, 2, 0], 'radius': 0.2}", 2, 2},
        {"objects.floor.size=2", 1, 0},
        {"objects.floor.size=2; objects.ball.radius=0.7", 0, 0},
        {"objects.fur.visible=false", 0, 0},
        {"", 0, 0},
        {"objects.fur.surface=floor", 0, 0},
        {"objects.fur.surface=floor; objects.fur.length=0.2", 0, 0},
        {"objects.fur.surface=floor; objects.fur.length=0.2; objects.fur.material=skin", 2, 2}};
    go_through(FLOOR, changes, KR_COUNT(changes));
}

Test(animation, moving_objects_keep_their_bvhs_and_alembic_follows_the_frame) {
    write_abc("waving.abc",
              "{'/a': {'.geom': {'P:f3': [[1,0,0, 1,1,0], [1,0,0, 2,1,0], [1,0,0, 1,3,0]], "
              "'nVertices:i1': [2], 'width:f1': [0.2]}}}");
    const char *base =
        FLOOR "; objects.waving={'type': 'strands', 'file': 'waving.abc'}; "
              "objects.held={'type': 'strands', 'file': 'waving.abc', 'frame': 3}; "
              "objects.fur.transform=[{'scale': 1.2}, {'rotate_z': 0}]; "
              "animation={'objects.fur.transform.1.rotate_z': {'keys': [[1, 0], [3, 90]]}}";
    const change changes[] = {
        {"frame=1", 0, 0}, {"frame=2", 3, 3}, {"frame=3", 3, 3}, {"frame=3; render.seed=1", 4, 4}};
    go_through(base, changes, KR_COUNT(changes));
    const change still[] = {{"frame=1", 0, 0}, {"frame=2", 2, 2}};
    go_through("objects.a={'type': 'strands', 'file': '" SOURCE_DIR
               "/tests/data/blender.abc', 'frame': 3}",
               still, 2);
    const char *alone =
        SHADED "; objects.a={'type': 'strands', 'file': 'waving.abc', 'material': 'skin'}";
    picture second = render(tuft(), text("%s; frame=2", alone));
    expect_near(largest_gap(second, render(tuft(), text("%s; objects.a.frame=2", alone))), 0, 0.05,
                "frame 2");
    cr_expect_gt(largest_gap(second, render(tuft(), text("%s; frame=1", alone))), 0.3);
}

Test(animation, a_file_edited_between_renders_is_read_again) {
    kr_scene *scene = NULL;
    kr_renderer *renderer = NULL;
    const char *settings = "objects.a={'type': 'strands', 'file': 'a.hair'}";
    write_hair("a.hair", 1, 2, (const float[]){1, 0, 0, 1, 0.5F, 0}, 0.1F);
    assert_ok(open_scene(tuft(), settings, &scene));
    assert_ok(kr_renderer_create(scene, NULL, &renderer, &error));
    assert_ok(render_to_file_with("a.exr", renderer, NULL));
    assert_ok(render_to_file_with("a.png", renderer, NULL));
    cr_expect(kr_scene_is_rendered(scene, NULL, "a.exr") &&
              kr_scene_is_rendered(scene, NULL, "a.png"));
    write_hair("a.hair", 1, 3, (const float[]){1, 0, 0, 1, 0.5F, 0, 0, 0.6F, 0}, 0.1F);
    cr_expect(!kr_scene_is_rendered(scene, NULL, "a.exr") &&
              !kr_scene_is_rendered(scene, NULL, "a.png"));
    assert_ok(kr_renderer_set_scene(renderer, scene, &error));
    assert_ok(render_to_file_with("a.exr", renderer, NULL));
    assert_ok(render_to_file("fresh.exr", tuft(), settings, NULL));
    expect_same_bytes("a.exr", "fresh.exr");
    kr_renderer_free(renderer);
    kr_scene_free(scene);
}

static bool is_rendered(const char *path, const char *settings, const kr_render_options *options) {
    kr_scene *scene = NULL;
    assert_ok(open_scene(tuft(), settings, &scene));
    bool result = kr_scene_is_rendered(scene, options, path);
    kr_scene_free(scene);
    return result;
}

Test(animation, only_a_complete_image_of_the_same_scene_is_up_to_date) {
    const char *changes[] = {"frame=2",         "render.samples=13",      "render.seed=1",
                             "film.exposure=1", "film.tone_map=filmic",   "render.denoise=true",
                             "film.aovs=depth", "objects.ball.radius=0.4"};
    for (int png = 0; png < 2; png++) {
        const char *path = png ? "a.png" : "a.exr";
        assert_ok(render_to_file(path, tuft(), "", WITH(.time_limit = 1e-9)));
        cr_expect(!is_rendered(path, "", NULL) && is_rendered(path, "", WITH(.time_limit = 5)) &&
                  !is_rendered(path, "", WITH(.time_limit = 5, .checkpoint = "saved")));
        assert_ok(render_to_file(path, tuft(), "", NULL));
        cr_expect(is_rendered(path, "", NULL) &&
                  !is_rendered(path, "", WITH(.part = 1, .part_count = 2)));
        for (size_t i = 0; i < KR_COUNT(changes); i++)
            cr_expect(!is_rendered(path, changes[i], NULL), "%s: %s", path, changes[i]);
        size_t size = 0;
        const char *whole = read_text(path, &size);
        write_bytes(path, whole, size - 100);
        cr_expect(!is_rendered(path, "", NULL), "%s, cut short", path);
    }
}

Test(animation, a_rerun_renders_only_missing_frames_and_continues_past_a_bad_one) {
    const char *track = "animation={'camera.fov': {'keys': [[1, 30], [9, 50]]}}";
    write_text("s.json", json("%s", tuft()));
    const char *command =
        text(KERATIN "render s.json --set '%s' --checkpoint 'saved%%02d' --progress json",
             json("%s", track));
    expect_run(2, text("echo junk >saved03; %s --frames 1-5x2", command));
    expect_contains(err, "1 of 3 pictures failed");
    expect_run(0, text("rm saved03; %s --frames 5,1,3", command));
    const char *events = "";
    for (char *rest = text("%s", err), *line; (line = strsep(&rest, "\n")) && *line;) {
        const char *name = cJSON_GetStringValue(cJSON_GetObjectItem(parse_json(line), "event"));
        bool is_progress = strcmp(name, "progress") == 0 || strcmp(name, "phase") == 0;
        events = is_progress ? events : text("%s %s", events, name);
    }
    cr_expect_str_eq(events, " started skipped started rendered wrote started skipped");
    assert_ok(render_to_file("alone.exr", tuft(), text("%s; frame=5", track), NULL));
    expect_same_bytes("alone.exr", "s.0005.exr");
}

Test(animation, a_sweeps_contact_sheet_is_labelled_and_includes_skipped_images) {
    write_text("s.json",
               json("{'film': {'width': 8, 'height': 2}, 'render': {'samples': 1}, " FURNACE "}"));
    const char *command =
        KERATIN "render s.json --sweep 'lights.sky.radiance=[1,0,0], [0,1,1],0.5' "
                "--sweep film.exposure=0:-1:2 -o 'a#.exr'";
    expect_run(0, text("%s && cp asheet.png first.png && %s && cmp asheet.png first.png", command,
                       command));
    expect_contains(err, "a6.exr is up to date\nWrote asheet.png");
    picture sheet = read_picture("asheet.png");
    cr_assert(sheet.width == 8 + 3 * 328 && sheet.height == 8 + 2 * 128);
    const float greens[] = {0, 1, 0.5F, 0, 0.5F, 0.25F};
    float ink[6];
    for (int i = 0; i < 6; i++) {
        int x = 8 + i % 3 * 328, y = 8 + i / 3 * 128;
        expect_near(block_mean(sheet, x, y, x + 320, y + 80)[1], greens[i], 0.005, "cell %d", i);
        ink[i] = block_mean(sheet, x, y + 80, x + 320, y + 120)[1];
        cr_expect(ink[i] > 0.02 && (i == 0 || ink[i] != ink[i - 1]), "label %d", i);
    }
}

Test(animation, a_turntable_frame_matches_the_same_camera_orbit) {
    write_text("s.json", json("%s", tuft()));
    expect_run(0, KERATIN "render s.json --turntable 8 --only 3");
    assert_ok(render_to_file("alone.exr", tuft(), "camera.orbit=90", NULL));
    expect_same_bytes("alone.exr", "s.0003.exr");
    cr_expect_neq(access("s.0001.exr", F_OK), 0);
}

Test(animation, a_keyframed_camera_can_orbit) {
    const char *track = "animation={'camera': {'keys': [[1, {'position': [0, 1, 5]}]]}}";
    cr_expect(same_pixels(render(tuft(), text("%s; camera.orbit=90", track)),
                          render(tuft(), "camera={'position': [0, 1, 5], 'orbit': 90}")));
}
