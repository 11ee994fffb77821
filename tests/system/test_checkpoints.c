/* Stopping and going on. tests/kills.py does the same to the program, with SIGKILL. */
#include "base/file.h"
#include "support/batch.h"
#include "support/program.h"

#include <keratin/lab.h>

#include <stdatomic.h>
#include <sys/file.h>
#include <unistd.h>
#include <zlib.h>

SUITE(checkpoints);

#define SAVED WITH(.checkpoint = "saved")

Test(checkpoints, more_samples_continue_a_finished_render_in_every_layer) {
    const char *settings[] = {ALL_LAYERS, "render.noise_target=0.1; film.crop=[3, 2, 20, 19]"};
    for (size_t i = 0; i < KR_COUNT(settings); i++) {
        unlink("saved");
        assert_ok(
            render_to_file("whole.exr", tuft(), text("%s; render.samples=50", settings[i]), NULL));
        double rays = number_in(stats, "rays");
        for (int samples = 5; samples <= 50; samples += 15) {
            assert_ok(render_to_file("a.exr", tuft(),
                                     text("%s; render.samples=%d", settings[i], samples), SAVED));
            rays -= number_in(stats, "rays");
        }
        expect_same_bytes("whole.exr", "a.exr");
        cr_expect_eq(rays, 0, "no sample is traced twice");
        expect_refusal(render_to_file("a.exr", tuft(), settings[i], SAVED),
                       "render.samples is only 12");
    }
}

/* The shader holds its thread in the middle of a pixel until the render has been cancelled. */
static atomic_int calls_left;
static atomic_bool is_waiting;

static void shade(const kr_shader_input *in, const float *parameters, kr_shader_output *result) {
    (void)parameters;
    result->r[0] = 0.1F * in->h * in->h;
    if (--calls_left != 0)
        return;
    for (is_waiting = true; is_waiting;)
        usleep(1000);
    usleep(20000);
}

static bool cancel_if_waiting(void *user, double done) {
    (void)user, (void)done;
    return !atomic_exchange(&is_waiting, false);
}

static kr_renderer *stoppable_renderer(const char *settings) {
    static const kr_shader shader = {KR_SHADER_VERSION, "waiting", .shade = shade};
    kr_scene *scene = NULL;
    kr_renderer *renderer = NULL;
    const kr_options options = {
        .size = sizeof options, .threads = 1, .progress = cancel_if_waiting};
    assert_ok(open_scene(tuft(),
                         text("materials.m={'type': 'plugin'}; render.integrator=direct; "
                              "render.samples=40; %s",
                              settings),
                         &scene));
    assert_ok(kr_scene_add_shader(scene, &shader, &error));
    assert_ok(kr_renderer_create(scene, &options, &renderer, &error));
    kr_scene_free(scene);
    return renderer;
}

Test(checkpoints, a_render_cancelled_within_a_pass_resumes_to_the_same_bytes) {
    const char *settings[] = {ALL_LAYERS, "render.noise_target=0.05; render.min_samples=4"};
    for (size_t i = 0; i < KR_COUNT(settings); i++) {
        kr_renderer *renderer = stoppable_renderer(settings[i]);
        unlink("saved");
        calls_left = 0;
        assert_ok(render_to_file_with("whole.exr", renderer, NULL));
        for (int calls = -calls_left / 4, stop = 0; stop < 2; stop++) {
            calls_left = calls;
            cr_expect_eq(render_to_file_with("a.exr", renderer, SAVED), KR_CANCELLED);
        }
        calls_left = 0;
        assert_ok(render_to_file_with("a.exr", renderer, SAVED));
        double resumed = number_in(stats, "samples_resumed");
        cr_expect(resumed > 1 && resumed != floor(resumed), "%g", resumed);
        expect_same_bytes("whole.exr", "a.exr");
        kr_renderer_free(renderer);
    }
}

Test(checkpoints, a_changed_scene_is_refused_by_name_and_the_checkpoint_survives) {
    assert_ok(render_to_file("a.exr", tuft(), "", SAVED));
    cr_assert_eq(link("saved", "before"), 0);
    const char *cases[][2] = {
        {"materials.m.eumelanin=2.0000001", "materials.m.eumelanin has changed"},
        {"materials.m.tilt=1", "materials.m.tilt has changed"},
        {"lights.sun=null", "lights.sun."},
        {"camera.position.2=7", "camera.position has changed"},
        {"film.width=28", "film.width"},
        {"film.aovs=depth", "film.aovs"},
        {"render.seed=3", "render.seed was 0"},
        {"frame=2", "frame has changed"},
        {"lights.sun=null; lights.sun={'type': 'distant', 'to_light': [1, 1, 1], 'irradiance': 2}",
         "the order of the lights"}};
    for (size_t i = 0; i < KR_COUNT(cases); i++)
        expect_refusal(render_to_file("b.exr", tuft(), cases[i][0], SAVED), cases[i][1]);
    expect_refusal(render_to_file("b.exr", tuft(), "",
                                  WITH(.checkpoint = "saved", .part = 1, .part_count = 2)),
                   "whole picture");
    expect_same_bytes("saved", "before");
    assert_ok(render_to_file("b.exr", tuft(),
                             "film.exposure=2; film.half=true; render.seed=0; fog={}", SAVED));
    cr_expect_eq(number_in(stats, "rays"), 0);
}

static void write_assets(int changed) {
    write_hair("a.hair", 1, 2, (const float[]){0, 0, 0, 0, changed == 0 ? 2 : 1, 0}, 0.1F);
    write_text("b.obj",
               text("mtllib b.mtl\nv 0 0 0\nv 1 0 0\nv 0 %d 0\nvt 0 0\nusemtl x\nf 1/1 2/1 3/1\n",
                    1 + (changed == 1)));
    write_text("b.mtl", text("newmtl x\nNs %d\nmap_Kd c.png\n", 5 + (changed == 2)));
    write_png("c.png", 1, 1, (const unsigned char[]){9, 9, changed == 3});
    write_exr("d.exr", 1, 1, (const float[]){1, 1, changed == 4});
    write_text("e.mtlx",
               "<materialx version='1.39'><image name='i' type='color3'><input name='file' "
               "type='filename' value='f.png'/></image><open_pbr_surface name='s' "
               "type='surfaceshader'><input name='base_color' type='color3' nodename='i'/>"
               "</open_pbr_surface></materialx>");
    write_png("f.png", 1, 1, (const unsigned char[]){9, 9, changed == 5});
}

Test(checkpoints, every_kind_of_asset_is_listed_and_a_changed_one_is_refused) {
    static const char *const names[] = {"a.hair", "b.obj", "b.mtl", "c.png", "d.exr", "f.png"};
    const char *scene =
        "{'film': {'width': 4, 'height': 4}, 'render': {'samples': 1}, "
        "'materials': {'x': {'type': 'openpbr', 'file': 'e.mtlx'}}, 'objects': {"
        "'a': {'type': 'strands', 'file': 'a.hair'}, 'b': {'type': 'mesh', 'file': 'b.obj'}}, "
        "'lights': {'sky': {'type': 'environment', 'radiance': {'file': 'd.exr'}}}}";
    write_assets(-1);
    write_text("scene.json", json("%s", scene));
    assert_ok(render_to_file("a.exr", scene, "", SAVED));
    expect_run(0, KERATIN "check scene.json");
    for (int i = 0; i < (int)KR_COUNT(names); i++) {
        expect_contains(out, text(" bytes  %s\n", names[i]));
        write_assets(i);
        expect_refusal(render_to_file("a.exr", scene, "", SAVED),
                       text("the asset %s has changed", names[i]));
    }
    write_assets(-1);
    expect_run(0,
               "mkdir moved && mv ?.* scene.json saved moved && " KERATIN
               "render moved/scene.json --checkpoint moved/saved && cmp scene.exr moved/a.exr && "
               "rm moved/c.png && " KERATIN "check moved/scene.json --json");
    expect_contains(
        cJSON_PrintPreallocated(parse_json(out), warnings, sizeof warnings, false) ? warnings : "",
        "{\"path\":\"moved/c.png\",\"bytes\":null}");
}

Test(checkpoints, corruption_of_any_byte_is_refused) {
    kr_renderer *renderer = stoppable_renderer("film.width=2; film.height=2");
    assert_ok(render_to_file_with("a.exr", renderer, SAVED));
    size_t size = 0;
    char *whole = read_text("saved", &size);
    for (size_t i = 0; i < size; i += i < 100 || i > size - 100 ? 3 : 97) {
        write_bytes("saved", whole, i);
        expect_refusal(render_to_file_with("b.exr", renderer, SAVED), "damaged");
        whole[i] ^= 4;
        write_bytes("saved", whole, size);
        expect_refusal(render_to_file_with("b.exr", renderer, SAVED), "damaged");
        whole[i] ^= 4;
    }
    whole[20] = 3;
    uint32_t crc = (uint32_t)crc32_z(0, (const Bytef *)whole, size - 4);
    memcpy(whole + size - 4, &crc, 4);
    write_bytes("saved", whole, size);
    expect_refusal(render_to_file_with("b.exr", renderer, SAVED), "version 3");
    cr_expect_neq(access("b.exr", F_OK), 0);
    kr_renderer_free(renderer);
}

Test(checkpoints, a_failed_save_keeps_the_old_checkpoint_and_still_writes_the_image) {
    assert_ok(render_to_file("a.exr", tuft(), "render.samples=2", SAVED));
    assert_ok(render_to_file("whole.exr", tuft(), "", NULL));
    write_text("tuft.json", json("%s", tuft()));
    expect_run(3, "cp saved before; ulimit -f 16; " KERATIN
                  "render tuft.json -o a.exr --checkpoint saved");
    expect_contains(err, "saved: cannot write");
    expect_same_bytes("saved", "before");
    expect_same_bytes("a.exr", "whole.exr");
}

Test(checkpoints, sigterm_saves_a_checkpoint_that_the_next_run_resumes) {
    write_text("tuft.json", json("%s", tuft()));
    expect_run(143,
               KERATIN "render tuft.json --samples 100000000 --checkpoint saved --progress json & "
                       "until grep -q progress .err; do sleep 0.02; done; kill -TERM $!; wait $!");
    expect_contains(err, "\"event\":\"stopped\",\"signal\":15");
    cr_expect_neq(access("tuft.exr", F_OK), 0);
    cr_assert_eq(access("saved", F_OK), 0);
    assert_ok(render_to_file("a.exr", tuft(), "render.samples=100000000",
                             WITH(.checkpoint = "saved", .time_limit = 1e-9)));
    const char *samples = attribute("a.exr", "samples");
    cr_expect_str_eq(samples, attribute("a.exr", "samples_most"));
    cr_expect(
        same_pixels(read_picture("a.exr"), render(tuft(), text("render.samples=%s", samples))));
}

Test(checkpoints, a_time_limit_gives_the_image_of_a_whole_number_of_samples) {
    const double limits[] = {1e-9, 0.1};
    for (size_t i = 0; i < KR_COUNT(limits); i++) {
        assert_ok(render_to_file("a.exr", tuft(), ALL_LAYERS "; render.samples=1000000000",
                                 WITH(.time_limit = limits[i])));
        cr_expect_str_eq(attribute("a.exr", "state"), "time_limit");
        assert_ok(render_to_file(
            "b.exr", tuft(), text(ALL_LAYERS "; render.samples=%s", attribute("a.exr", "samples")),
            WITH(.time_limit = 1e6)));
        cr_expect_str_eq(attribute("b.exr", "state"), "finished");
        cr_expect(same_pixels(read_picture("a.exr"), read_picture("b.exr")));
    }
}

static void keep_refresh(void *user, const kr_image *image) {
    (void)user;
    assert_ok(kr_image_write(image, text("%d.exr", kr_image_samples(image)), &error));
}

Test(checkpoints, periodic_refreshes_show_the_image_so_far_and_change_no_pixel) {
    assert_ok(render_to_file("a.exr", tuft(), "",
                             WITH(.refresh = keep_refresh, .refresh_interval = 1e-9)));
    cr_expect_str_eq(attribute("8.exr", "state"), "in_progress");
    cr_expect_neq(access("0.exr", F_OK), 0, "a black picture is no refresh");
    expect_near(read_picture("8.exr").mean[1] / read_picture("a.exr").mean[1], 1, 0.05,
                "brightness");
    cr_expect(same_pixels(read_picture("a.exr"), render(tuft(), "")));
    expect_refusal(merge("b.exr", "8.exr"), "not finished");
}

Test(checkpoints, a_killed_writers_temporary_file_is_removed_by_the_next_writer) {
    const char *hidden = text(".keratin-%08lx-0.tmp", crc32_z(0, (const Bytef *)"a", 1));
    write_text(hidden, "half written");
    FILE *held = fopen(hidden, "r+");
    cr_assert(held && flock(fileno(held), LOCK_EX) == 0);
    assert_ok(kr_file_write("a", "1", 1, &error));
    cr_expect_str_eq(read_text(hidden, NULL), "half written", "its writer is alive");
    fclose(held);
    assert_ok(kr_file_write("a", "2", 1, &error));
    cr_expect_neq(access(hidden, F_OK), 0);
}
