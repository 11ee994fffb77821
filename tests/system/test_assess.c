/* keratin assess: its kept reference, its budget, and candidates as scenes. */
#include "image/attributes.h"
#include "support/images.h"
#include "support/program.h"
#include "support/rendering.h"

#include <keratin/batch.h>
#include <keratin/lab.h>

#include <sys/stat.h>

SUITE(assess);

#define ASSESS KERATIN "assess s.json --material m=k.json --json "
#define QUAD "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\n"

/* A mesh with the material "m", under a large lamp that makes it noisy. */
static char *card_scene(const char *material) {
    return json("{%s, 'materials': {'m': %s}, 'objects': {'card': {'type': 'mesh', 'file': "
                "'card.obj', 'material': 'm'}}, 'lights': {'sky': {'type': 'environment'}, 'lamp': "
                "{'type': 'disk', 'position': [1, 1, 1], 'radius': 1}}}",
                front_view(2, 16, 4), material);
}

static void write_card(const char *material, const char *candidate) {
    write_text("card.obj", QUAD "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n");
    write_text("s.json", card_scene(material));
    write_text("k.json", json("%s", candidate));
}

static const cJSON *first_result(void) {
    return cJSON_GetArrayItem(parse_json(out), 0);
}

static double floor_share(const cJSON *result) {
    return number_in(cJSON_GetObjectItem(result, "noise_floor"), "rmse") /
           number_in(result, "rmse");
}

Test(assess, the_cached_reference_is_reused_only_while_complete_and_current) {
    write_card(LAMBERT(0.5), LAMBERT(0.1));
    expect_run(0, ASSESS);
    expect_contains(err, "0 of its 8 samples were there");
    const char *first = out;
    expect_run(0, ASSESS "--plugin " PLUGIN);
    cr_expect_null(strstr(err, "Rendering reference"), "%s", err);
    cr_expect_str_eq(out, first);
    expect_run(0, "truncate -s -40 keratin/*/seed-1001.exr && " ASSESS);
    expect_contains(err, "4 of its 8 samples were there");
    cr_expect_str_eq(out, first);
    expect_run(0, ASSESS "--samples 16");
    expect_contains(err, "8 of its 16 samples were there");
    expect_run(0, "echo '# changed' >> card.obj && " ASSESS);
    expect_contains(err, "0 of its 8 samples were there");
}

Test(assess, the_cached_reference_survives_a_change_of_display_settings) {
    write_card(LAMBERT(0.5), LAMBERT(0.1));
    write_text("a.cube", "LUT_1D_SIZE 2\n0 0 0\n0.5 0.5 0.5\n");
    const char *display = "--set film.exposure=2 --set film.ev100=1 --set film.tone_map=a.cube ";
    expect_run(0, text(ASSESS "%s --cache other", display));
    const char *afresh = out;
    expect_run(0, ASSESS "--set film.tone_map=filmic");
    cr_expect_str_neq(out, afresh, "the display does not reach the measures");
    expect_run(0, text(ASSESS "%s --report r", display));
    cr_expect_null(strstr(err, "Rendering reference"), "%s", err);
    cr_expect_str_eq(out, afresh);
    expect_run(0, KERATIN "convert r/reference.exr own.png && " KERATIN
                          "convert r/reference.exr given.png --exposure 2 --tone-map a.cube && "
                          "cmp own.png given.png");
    const kr_picture reference = load_picture("r/reference.exr"),
                     candidate = load_picture("r/1-k.exr");
    cr_expect_str_eq(kr_attribute_text(&reference, "keratin:exposure"),
                     kr_attribute_text(&candidate, "keratin:exposure"));
}

Test(assess, concurrent_runs_sharing_a_cache_match_a_single_run) {
    write_card(LAMBERT(0.5), LAMBERT(0.45));
    expect_run(0, ASSESS "--cache alone > alone.json");
    expect_run(0, ASSESS "--set film.exposure=3 > other.json & " ASSESS
                         "> own.json && wait $! && cmp own.json alone.json");
}

Test(assess, its_own_overrides_are_not_reported_as_scene_changes) {
    write_card(LAMBERT(0.5), LAMBERT(0.1));
    expect_run(0, ASSESS "--set film.half=true --set render.noise_target=0.1 --set "
                         "render.min_samples=4 --set film.ev100=1 --set film.tone_map=filmic --set "
                         "'animation={\"film.exposure\": {\"keys\": [[0, 1], [9, 2]]}, "
                         "\"render.seed\": {\"keys\": [[0, 1]]}}' --max-samples 1");
    const cJSON *changes = cJSON_GetObjectItem(first_result(), "changes");
    cr_assert_eq(cJSON_GetArraySize(changes), 1, "%s", out);
    cr_expect_str_eq(changes->child->valuestring, "materials.m.base_color was 0.5, and is 0.1");
}

Test(assess, no_cache_folder_is_needed_but_a_bad_explicit_one_is_refused) {
    write_card(LAMBERT(0.5), LAMBERT(0.1));
    expect_run(0, "mkdir t && TMPDIR=t XDG_CACHE_HOME=$PWD/s.json " ASSESS "&& rmdir t");
    expect_contains(err, "will not be kept");
    expect_run(2, ASSESS "--cache s.json");
    cr_expect_null(strstr(err, "Rendering"));
}

Test(assess, samples_are_added_until_the_noise_floor_is_small_or_the_budget_ends) {
    write_card(LAMBERT(0.5), LAMBERT(0.45));
    expect_run(0, ASSESS "--max-samples 8");
    cr_expect_gt(floor_share(first_result()), 1. / 3);
    expect_contains(out, "The budget of 8 samples ended");
    expect_run(0, ASSESS "--max-samples 4096");
    cr_expect_leq(floor_share(first_result()), 1. / 3);
    cr_expect_null(strstr(out, "The budget of"));
    const cJSON *diffuse =
        cJSON_GetObjectItem(cJSON_GetObjectItem(first_result(), "layers"), "diffuse");
    expect_near(floor_share(diffuse), floor_share(first_result()), 0.1, "the only lobe's floor");
}

Test(assess, the_reference_and_a_candidate_never_share_a_seed) {
    write_card(LAMBERT(0.5), LAMBERT(0.5));
    expect_run(0, ASSESS "--seed 1000");
    const cJSON *result = first_result();
    cr_expect(cJSON_IsFalse(cJSON_GetObjectItem(result, "shared_seed")));
    cr_expect(cJSON_IsTrue(cJSON_GetObjectItem(result, "within_noise")));
    expect_near(floor_share(result), 1, 0.2, "the floor over the RMSE");
}

Test(assess, an_invalid_candidate_is_refused_before_rendering) {
    write_card(LAMBERT(0.5), LAMBERT(0.1));
    write_text("card.obj", QUAD "f 1 2 3 4\n");
    write_text("hair.json", json("{'type': 'hair'}"));
    expect_run(2, ASSESS "--material m=hair.json");
    expect_contains(err, "no UVs");
    cr_expect_null(strstr(err, "Rendering"));
}

static kr_scene *parse(const char *source, const char *name) {
    kr_scene *scene = NULL;
    assert_ok(kr_scene_parse(json("%s", source), name, &scene, &error));
    return scene;
}

static kr_status set_material(kr_renderer *renderer, const char *source, const char *name) {
    kr_scene *material = parse(source, name);
    kr_status status = kr_renderer_set_material(renderer, "m", material, &error);
    kr_scene_free(material);
    return status;
}

/* The renderer must give the channels and the pixels of the scene with `material` written in. */
static void expect_picture_of(kr_renderer *renderer, const char *material) {
    picture expected = render(card_scene(material), "film.aovs=lights");
    kr_image *image = NULL;
    assert_ok(kr_renderer_render(renderer, &image, &error));
    const picture found = {kr_image_width(image), kr_image_height(image),
                           kr_image_channel_count(image), .pixels = kr_image_pixels(image)};
    cr_expect(found.channels == expected.channels && same_pixels(found, expected), "%s", material);
    kr_image_free(image);
}

Test(assess, replacing_a_renderers_material_matches_editing_the_scene) {
    const char *own = "{'type': 'hair', 'opacity': 0.5}";
    write_card(own, "{}");
    cr_assert(mkdir("looks", 0777) == 0);
    write_exr("looks/tint.exr", 1, 1, (float[]){0.1F, 0.6F, 0.3F});
    kr_scene *scene = NULL;
    kr_renderer *renderer = NULL;
    assert_ok(open_scene(card_scene(own), "film.aovs=lights", &scene));
    assert_ok(kr_renderer_create(scene, NULL, &renderer, &error));
    kr_scene_free(scene);

    assert_ok(set_material(renderer, "{'type': 'karis', 'ambient': 1, 'opacity': 1}", "k.json"));
    expect_picture_of(renderer, "{'type': 'karis', 'ambient': 1, 'opacity': 1}");
    assert_ok(set_material(renderer, "{'type': 'karis', 'base_color': {'file': 'tint.exr'}}",
                           "looks/k.json"));
    const char *tinted =
        "{'type': 'karis', 'base_color': {'file': 'looks/tint.exr'}, 'opacity': 0.5}";
    expect_picture_of(renderer, tinted);
    expect_refusal(set_material(renderer, "{'type': 'karis', 'roughnes': 1}", "typo.json"),
                   "typo.json:1:");
    write_text("broken.exr", "not an image");
    expect_refusal(
        set_material(renderer, "{'type': 'karis', 'base_color': {'file': 'broken.exr'}}", "k.json"),
        "broken.exr");
    expect_picture_of(renderer, tinted);
    assert_ok(kr_renderer_set_material(renderer, "m", NULL, &error));
    expect_picture_of(renderer, own);
    kr_renderer_free(renderer);
}

Test(assess, replacing_a_material_drops_its_animation_except_for_card_keys) {
    kr_scene *scene = parse("{'materials': {'a.b': {'type': 'hair'}}, 'animation': {"
                            "'materials.a\\\\.b.eumelanin': {'keys': [[0, 1]]}, "
                            "'materials.a\\\\.b.opacity': {'keys': [[0, 0.5]]}}}",
                            "s.json");
    kr_scene *material = parse("{'type': 'karis'}", "k.json");
    char *written = NULL;
    assert_ok(kr_scene_set_material(scene, "a.b", material, &error));
    assert_ok(kr_scene_check_keys(scene, &error));
    assert_ok(kr_scene_to_json(scene, NULL, &written, &error));
    cr_expect(strstr(written, "karis") && strstr(written, "opacity") && !strstr(written, "eumel"),
              "%s", written);
    kr_text_free(written);
    kr_scene_free(material);
    kr_scene_free(scene);
}
