/* keratin/golden.h, keratin/assess.h and plugins, as a binding would use them. */
#include "support/events.h"
#include "support/rendering.h"

#include <keratin/assess.h>
#include <keratin/batch.h>
#include <keratin/golden.h>

#include <unistd.h>

SUITE(lab_api);

#define SKY "{'film': {'width': 4, 'height': 4}, 'render': {'samples': 8}, " FURNACE "}"

/* Sets the sky's radiance to the text at `user`. */
static kr_status set_radiance(void *user, const char *path, kr_scene *scene, kr_error *failure) {
    (void)path;
    return kr_scene_set(scene, "lights.sky.radiance", user, failure);
}

/* A suite of the working folder, under a sky of this radiance. */
static kr_test_suite *create_suite(bool update, char *radiance) {
    const kr_test_options settings = {sizeof settings, update, .edit_scene = set_radiance,
                                      .on_event = record_event};
    kr_test_suite *suite = NULL;
    events = "";
    assert_ok(kr_test_suite_create(
        ".", &settings, &(kr_options){sizeof(kr_options), .user = radiance}, &suite, &error));
    return suite;
}

static void expect_verdict(bool update, char *radiance, kr_verdict verdict) {
    kr_test_suite *suite = create_suite(update, radiance);
    assert_ok(kr_test_suite_run(suite, &error));
    const kr_test_result *result = kr_test_suite_result(suite, 0);
    cr_expect_eq(result->verdict, verdict, "radiance %s: %s", radiance, result->details);
    cr_expect_eq(result->status, verdict == KR_VERDICT_ERROR ? KR_ERROR_INPUT : KR_OK);
    cr_expect_eq(result->picture != NULL, verdict == KR_VERDICT_FAILED);
    cr_expect_eq(kr_test_suite_passed(suite),
                 verdict == KR_VERDICT_PASSED || verdict == KR_VERDICT_UPDATED);
    kr_test_suite_free(suite);
}

Test(lab_api, a_test_suite_updates_passes_and_fails_with_the_callers_edits) {
    write_text("a.json", json(SKY));
    expect_verdict(false, "1", KR_VERDICT_FAILED);
    expect_verdict(true, "1", KR_VERDICT_UPDATED);
    expect_verdict(false, "1", KR_VERDICT_PASSED);
    expect_verdict(false, "2", KR_VERDICT_FAILED);
    expect_verdict(false, "bright", KR_VERDICT_ERROR);
}

Test(lab_api, a_test_suite_gives_its_results_as_events_json_and_junit) {
    write_text("a.json", json(SKY));
    write_text("gone.json", json(SKY));
    expect_verdict(true, "1", KR_VERDICT_UPDATED);
    unlink("gone.json");
    write_text("material.json", json("{'type': 'karis'}"));
    kr_test_suite *suite = create_suite(false, "2");
    char *results = NULL, *xml = NULL;
    assert_ok(kr_test_suite_run(suite, &error));
    cr_expect_str_eq(events, "started(a.json) tested(a.json) tested(golden/gone.exr) ");
    cr_expect_null(kr_test_suite_result(suite, 2));
    assert_ok(kr_test_suite_json(suite, &results, &error));
    const cJSON *test = cJSON_GetObjectItem(parse_json(results), "tests")->child;
    cr_expect_str_eq(cJSON_GetObjectItem(test, "verdict")->valuestring, "failed");
    expect_near(number_in(cJSON_GetObjectItem(test, "comparison"), "rmse"), 1, 1e-6, "the RMSE");
    assert_ok(kr_test_suite_junit(suite, &xml, &error));
    expect_contains(xml, "tests=\"2\" failures=\"1\" errors=\"0\" skipped=\"1\"");
    expect_refusal(kr_test_suite_write_report(suite, &error), "no report folder");
    expect_refusal(kr_test_suite_run(suite, &error), "only once");
    kr_text_free(results);
    kr_text_free(xml);
    kr_test_suite_free(suite);
}

Test(lab_api, a_cancelled_test_suite_has_not_passed) {
    write_text("a.json", json(SKY));
    write_text("b.json", json(SKY));
    declined_number = 2;
    kr_test_suite *suite = create_suite(true, "1");
    char *results = NULL;
    cr_expect_eq(kr_test_suite_run(suite, &error), KR_CANCELLED);
    cr_expect(access("golden/a.exr", F_OK) == 0 && access("golden/b.exr", F_OK) != 0);
    cr_expect_not(kr_test_suite_passed(suite));
    expect_refusal(kr_test_suite_json(suite, &results, &error), "not been run to its end");
    kr_test_suite_free(suite);
}

Test(lab_api, a_golden_renders_with_no_options_and_refuses_one_layer_before_rendering) {
    kr_scene *scene = NULL;
    kr_criteria *criteria = NULL;
    kr_image *golden = NULL, *image = NULL;
    kr_comparison *comparison = NULL;
    assert_ok(open_scene(SKY, "", &scene));
    assert_ok(kr_golden_render(scene, NULL, NULL, &golden, &error));
    cr_expect_eq(kr_image_samples(golden), 8);
    assert_ok(kr_criteria_create(&criteria, &error));
    assert_ok(kr_criteria_set(criteria, "layer", "variance", &error));
    expect_refusal(kr_golden_test(scene, golden, NULL, criteria, NULL, &image, &comparison, &error),
                   "--layer needs --gate none");
    cr_expect_null(image);
    assert_ok(kr_golden_test(scene, golden, NULL, NULL, NULL, &image, &comparison, &error));
    cr_expect(kr_comparison_passed(comparison), "with no criteria");
    kr_comparison_free(comparison);
    kr_image_free(image);
    kr_criteria_free(criteria);
    kr_image_free(golden);
    kr_scene_free(scene);
}

/* Assesses an albedo of 0.25 on a ball of 0.5 that fills the view, under a white sky. */
static kr_assessment *create_assessment(void) {
    const kr_assessment_options settings = {sizeof settings, .cache = "cache", .report = "report",
                                            .on_event = record_event};
    kr_scene *scene = NULL, *material = NULL;
    kr_assessment *assessment = NULL;
    events = "";
    assert_ok(open_scene(text("{%s, 'materials': {'m': " LAMBERT(
                                  0.5) "}, 'objects': {'ball': "
                                       "{'type': 'sphere', 'material': 'm'}}, " FURNACE "}",
                              front_view(0.5, 8, 8)),
                         "", &scene));
    assert_ok(kr_scene_parse(json(LAMBERT(0.25)), "dark.json", &material, &error));
    assert_ok(kr_assessment_create(scene, &settings, NULL, &assessment, &error));
    expect_refusal(kr_assessment_run(assessment, &error), "at least one candidate");
    expect_refusal(kr_assessment_add_material(assessment, "x", material, &error), "\"x\"");
    assert_ok(kr_assessment_add_material(assessment, "m", material, &error));
    kr_scene_free(material);
    kr_scene_free(scene);
    return assessment;
}

Test(lab_api, an_assessment_measures_a_candidate_and_reuses_its_cached_reference) {
    for (int run = 0; run < 2; run++) {
        kr_assessment *assessment = create_assessment();
        char *results = NULL;
        int reused = -1;
        assert_ok(kr_assessment_run(assessment, &error));
        cr_expect_str_eq(events, text("%sstarted(1-dark) started(the error budget of 1-dark) ",
                                      run == 0 ? "started(reference) started(reference) " : ""));
        expect_contains(kr_assessment_cache(assessment, &reused), "cache/reference-");
        cr_expect_eq(reused, 8 * run);
        cr_expect_eq(kr_image_samples(kr_assessment_image(assessment, KR_ASSESSMENT_REFERENCE)), 8);
        cr_expect(kr_comparison_passed(kr_assessment_comparison(assessment, 0)));
        cr_expect(!kr_assessment_comparison(assessment, 1) && !kr_assessment_image(assessment, 1));
        assert_ok(kr_assessment_text(assessment, true, &results, &error));
        expect_near(number_in(parse_json(results)->child, "rmse"), 0.25, 0.02, "the RMSE");
        assert_ok(kr_assessment_write_report(assessment, &error));
        kr_text_free(results);
        kr_assessment_free(assessment);
    }
    cr_expect(access("report/index.html", F_OK) == 0 && access("report/1-dark.exr", F_OK) == 0);
}

Test(lab_api, a_cancelled_assessment_has_no_results) {
    declined_number = 1;
    kr_assessment *assessment = create_assessment();
    cr_expect_eq(kr_assessment_run(assessment, &error), KR_CANCELLED);
    cr_expect_null(kr_assessment_comparison(assessment, 0));
    expect_refusal(kr_assessment_write_report(assessment, &error), "not been run to its end");
    kr_assessment_free(assessment);
}

Test(lab_api, a_loaded_plugin_serves_materials_and_counts_as_an_asset) {
    kr_scene *scene = NULL;
    char *assets = NULL;
    assert_ok(open_scene(SKY, "materials.m.type=plugin", &scene));
    expect_refusal(kr_scene_load_plugin(scene, "absent.so", &error), "cannot load the plugin");
    expect_refusal(kr_scene_load_plugin(scene, DENOISER, &error), "does not define keratin_shader");
    assert_ok(kr_scene_load_plugin(scene, PLUGIN, &error));
    assert_ok(kr_scene_assets(scene, false, NULL, &assets, &error));
    expect_contains(assets, basename(PLUGIN));
    kr_text_free(assets);
    kr_scene_free(scene);
}

Test(lab_api, a_plugin_that_was_rebuilt_after_loading_is_refused_and_not_run_stale) {
    kr_scene *scenes[2] = {NULL, NULL};
    size_t size = 0;
    const char *library = read_text(PLUGIN, &size);
    for (int i = 0; i < 2; i++)
        assert_ok(open_scene(SKY, "", &scenes[i]));
    write_bytes("shader.so", library, size);
    assert_ok(kr_scene_load_plugin(scenes[0], "shader.so", &error));
    unlink("shader.so");
    write_bytes("shader.so", library, size + 1); /* with the text's final zero byte */
    expect_refusal(kr_scene_load_plugin(scenes[1], "shader.so", &error), "has changed since");
    for (int i = 0; i < 2; i++)
        kr_scene_free(scenes[i]);
}
