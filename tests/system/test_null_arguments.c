/* Every public function answers a NULL argument with a status, or with a harmless value. */
#include "support/rendering.h"

#include <keratin/assess.h>
#include <keratin/batch.h>
#include <keratin/fit.h>
#include <keratin/golden.h>
#include <keratin/guard.h>
#include <keratin/lab.h>
#include <keratin/sequence.h>

SUITE(null_arguments);

/* The position of the argument that is NULL in this call; 0 stands for the error. */
static int absent;

#define ARG(position, value) ((position) == absent ? NULL : (value))
#define ERR ARG(0, &error)

/* Makes the call once with each of its `count` marked arguments NULL, and once with no error. */
#define EXPECT_STATUS(count, call)                                                                 \
    for (absent = 0; absent <= (count); absent++)                                                  \
    expect_null_refused(call, #call)

static void expect_null_refused(kr_status status, const char *call) {
    if (status != KR_ERROR_INPUT || (absent > 0 && !strstr(error.cause, "is NULL")))
        cr_expect_fail("argument %d of %s: status %d, %s", absent, call, status, error.cause);
    error = (kr_error){0};
}

/* Valid handles for the other arguments. */
static kr_scene *scene, *material;
static kr_renderer *renderer;
static kr_image *image;
static kr_bsdf *bsdf;
static kr_criteria *criteria;
static kr_comparison *comparison;
static kr_sheet *sheet;
static kr_file_guard *guard;

/* Where results would go. */
static kr_scene *new_scene;
static kr_image *new_image;
static char *new_text;

static void check_scenes(void) {
    EXPECT_STATUS(2, kr_scene_save(ARG(1, scene), ARG(2, "a.json"), ERR));
    static const kr_shader shader = {0};
    unsigned long long fingerprint = 0;
    EXPECT_STATUS(2, kr_scene_load(ARG(1, "a"), ARG(2, &new_scene), ERR));
    EXPECT_STATUS(2, kr_scene_parse(ARG(1, "{}"), NULL, ARG(2, &new_scene), ERR));
    EXPECT_STATUS(2, kr_scene_copy(ARG(1, scene), ARG(2, &new_scene), ERR));
    EXPECT_STATUS(3, kr_scene_set(ARG(1, scene), ARG(2, "a"), ARG(3, "1"), ERR));
    EXPECT_STATUS(1, kr_scene_check(ARG(1, scene), NULL, ERR));
    EXPECT_STATUS(1, kr_scene_check_keys(ARG(1, scene), ERR));
    EXPECT_STATUS(2, kr_scene_to_json(ARG(1, scene), NULL, ARG(2, &new_text), ERR));
    EXPECT_STATUS(1, kr_scene_json_schema(ARG(1, &new_text), ERR));
    EXPECT_STATUS(1, kr_scene_reference(ARG(1, &new_text), ERR));
    EXPECT_STATUS(2, kr_scene_add_asset(ARG(1, scene), ARG(2, "a"), ERR));
    EXPECT_STATUS(2, kr_scene_add_aov(ARG(1, scene), ARG(2, "a"), ERR));
    EXPECT_STATUS(2, kr_scene_add_shader(ARG(1, scene), ARG(2, &shader), ERR));
    EXPECT_STATUS(2, kr_scene_assets(ARG(1, scene), true, NULL, ARG(2, &new_text), ERR));
    EXPECT_STATUS(2, kr_scene_fingerprint(ARG(1, scene), NULL, ARG(2, &fingerprint), ERR));
    EXPECT_STATUS(2, kr_scene_read(-1, ARG(1, "a"), ARG(2, &new_scene), ERR));
    EXPECT_STATUS(1, kr_scene_set_resolution(ARG(1, scene), 1, 1, ERR));
    EXPECT_STATUS(2, kr_scene_load_plugin(ARG(1, scene), ARG(2, "a"), ERR));
    EXPECT_STATUS(2, kr_scene_info(ARG(1, scene), true, NULL, ARG(2, &new_text), ERR));
    cr_expect(!kr_scene_is_material(NULL) && !kr_scene_is_rendered(NULL, NULL, "a") &&
              !kr_scene_is_rendered(scene, NULL, NULL));
    new_scene = scene;
    cr_expect(kr_scene_load(NULL, &new_scene, &error) && !new_scene, "a result can be freed");
}

static void check_renderers(void) {
    kr_renderer *created = NULL;
    EXPECT_STATUS(2, kr_renderer_create(ARG(1, scene), NULL, ARG(2, &created), ERR));
    EXPECT_STATUS(2, kr_renderer_render(ARG(1, renderer), ARG(2, &new_image), ERR));
    EXPECT_STATUS(2, kr_renderer_render_with(ARG(1, renderer), NULL, ARG(2, &new_image), ERR));
    EXPECT_STATUS(2, kr_renderer_stats(ARG(1, renderer), ARG(2, &new_text), ERR));
    EXPECT_STATUS(2, kr_renderer_set_scene(ARG(1, renderer), ARG(2, scene), ERR));
    EXPECT_STATUS(2, kr_renderer_set_material(ARG(1, renderer), ARG(2, "a"), NULL, ERR));
    EXPECT_STATUS(3, kr_scene_set_material(ARG(1, scene), ARG(2, "a"), ARG(3, material), ERR));
    cr_expect(!kr_renderer_samples(NULL) && !kr_renderer_seed(NULL));
}

static void check_images(void) {
    EXPECT_STATUS(2, kr_image_copy(ARG(1, image), ARG(2, &new_image), ERR));
    EXPECT_STATUS(2, kr_image_create_srgb(ARG(1, (const unsigned char *)"a"), 1, 1, 1,
                                          ARG(2, &new_image), ERR));
    kr_sheet *created = NULL;
    EXPECT_STATUS(2, kr_image_create(ARG(1, (const float[]){0}), 1, 1, 1, ARG(2, &new_image), ERR));
    EXPECT_STATUS(0, kr_image_preload(false, ERR));
    EXPECT_STATUS(2, kr_image_read(ARG(1, "a"), ARG(2, &new_image), ERR));
    EXPECT_STATUS(3, kr_image_layer(ARG(1, image), ARG(2, "a"), ARG(3, &new_image), ERR));
    EXPECT_STATUS(3, kr_image_set(ARG(1, image), ARG(2, "a"), ARG(3, "1"), ERR));
    EXPECT_STATUS(2, kr_image_write(ARG(1, image), ARG(2, "a.exr"), ERR));
    EXPECT_STATUS(1, kr_image_check_output(ARG(1, "a.exr"), ERR));
    EXPECT_STATUS(1, kr_image_denoise(ARG(1, image), NULL, ERR));
    EXPECT_STATUS(
        3, kr_image_merge(ARG(1, (const char *[]){ARG(2, "a")}), 1, NULL, ARG(3, &new_image), ERR));
    EXPECT_STATUS(1, kr_sheet_create(1, 1, ARG(1, &created), ERR));
    EXPECT_STATUS(2, kr_sheet_put(ARG(1, sheet), 0, ARG(2, image), NULL, ERR));
    EXPECT_STATUS(2, kr_sheet_write(ARG(1, sheet), ARG(2, "a.png"), ERR));
    cr_expect(!kr_image_width(NULL) && !kr_image_height(NULL) && !kr_image_samples(NULL) &&
              !kr_image_channel_count(NULL) && !kr_image_channel_name(NULL, 0) &&
              !kr_image_pixels(NULL));
}

static void check_materials(void) {
    double many[3 * KR_BSDF_MAX_LOBES] = {0, 0, 1};
    EXPECT_STATUS(5, kr_bsdf_eval_many(ARG(1, bsdf), 1, ARG(2, many), ARG(3, many), ARG(4, many),
                                       ARG(5, many), ERR));
    kr_bsdf *created = NULL;
    double v[3] = {0, 0, 1}, w[3] = {0, 0, 1}, h = 2, lobes[KR_BSDF_MAX_LOBES][3];
    EXPECT_STATUS(2, kr_bsdf_create(ARG(1, material), ARG(2, &created), ERR));
    EXPECT_STATUS(4, kr_bsdf_eval(ARG(1, bsdf), ARG(2, v), ARG(3, w), 0, ARG(4, lobes), ERR));
    EXPECT_STATUS(3, kr_bsdf_albedo(ARG(1, bsdf), 1, ARG(2, v), ARG(3, w), ERR));
    EXPECT_STATUS(5, kr_bsdf_plot(ARG(1, (const kr_bsdf *[]){ARG(2, bsdf)}),
                                  ARG(3, (const char *[]){ARG(4, "a")}), 1, 0, ARG(5, &new_text),
                                  ERR));
    EXPECT_STATUS(
        4, kr_bsdf_fit(ARG(1, bsdf), ARG(2, material), NULL, ARG(3, v), ARG(4, &new_text), ERR));
    EXPECT_STATUS(3, kr_bsdf_bake(ARG(1, bsdf), 2, ARG(2, "a"), ARG(3, &new_text), ERR));
    EXPECT_STATUS(3, kr_bsdf_measure_tables(ARG(1, bsdf), ARG(2, "a"), ARG(3, &new_text), ERR));
    EXPECT_STATUS(
        2, kr_scene_get_material(ARG(1, scene), NULL, KR_MATERIAL_ANY, ARG(2, &new_scene), ERR));
    cr_expect(!kr_scene_is_whole(NULL));
    for (absent = 1; absent <= 4; absent++)
        kr_bsdf_test_case(ARG(1, bsdf), 0, 0, ARG(2, v), ARG(3, w), ARG(4, &h));
    cr_expect(h == 2 && !kr_bsdf_lobe_name(NULL, 0));
}

static void check_comparisons(void) {
    kr_criteria *new_criteria = NULL;
    kr_comparison *created = NULL;
    EXPECT_STATUS(1, kr_criteria_create(ARG(1, &new_criteria), ERR));
    EXPECT_STATUS(3, kr_criteria_set(ARG(1, criteria), ARG(2, "a"), ARG(3, "1"), ERR));
    EXPECT_STATUS(2, kr_criteria_check(ARG(1, criteria), ARG(2, renderer), ERR));
    EXPECT_STATUS(
        3, kr_compare(ARG(1, image), ARG(2, image), NULL, NULL, NULL, ARG(3, &created), ERR));
    EXPECT_STATUS(2, kr_comparison_text(ARG(1, comparison), true, ARG(2, &new_text), ERR));
    EXPECT_STATUS(3, kr_report_write(ARG(1, (const kr_comparison *[]){ARG(2, comparison)}), 1,
                                     ARG(3, "a"), ERR));
    EXPECT_STATUS(
        3, kr_report_write_with_heading(ARG(1, (const kr_comparison *[]){ARG(2, comparison)}), 1,
                                        NULL, ARG(3, "a"), ERR));
    EXPECT_STATUS(2, kr_image_display_as(ARG(1, image), ARG(2, scene), ERR));
    EXPECT_STATUS(2, kr_image_estimate_noise(ARG(1, image), ARG(2, image), ERR));
    cr_expect_not(kr_comparison_passed(NULL));
    cr_expect_not(kr_comparison_is_inconclusive(NULL));
    EXPECT_STATUS(2, kr_comparison_summary(ARG(1, comparison), ARG(2, &new_text), ERR));
    kr_image *rendered = NULL;
    EXPECT_STATUS(2, kr_golden_render(ARG(1, scene), NULL, NULL, ARG(2, &rendered), ERR));
    EXPECT_STATUS(4, kr_golden_test(ARG(1, scene), ARG(2, image), NULL, NULL, NULL,
                                    ARG(3, &rendered), ARG(4, &created), ERR));
}

static void check_files_and_text(void) {
    kr_file_guard *created = NULL;
    char buffer[8] = "old";
    EXPECT_STATUS(2, kr_file_info(ARG(1, "a"), true, NULL, ARG(2, &new_text), ERR));
    EXPECT_STATUS(2, kr_groom_convert(ARG(1, "a"), NULL, NULL, ARG(2, "b"), NULL, ERR));
    EXPECT_STATUS(2, kr_text_write(ARG(1, "a"), ARG(2, "b"), ERR));
    EXPECT_STATUS(1, kr_text_check_output(ARG(1, "a"), ERR));
    EXPECT_STATUS(1, kr_folder_create(ARG(1, "a"), ERR));
    EXPECT_STATUS(1, kr_file_guard_create(ARG(1, &created), ERR));
    EXPECT_STATUS(2, kr_file_guard_add_input(ARG(1, guard), ARG(2, "a"), ERR));
    EXPECT_STATUS(2, kr_file_guard_add_output(ARG(1, guard), ARG(2, "a"), ERR));
    EXPECT_STATUS(2, kr_file_guard_add_scene(ARG(1, guard), ARG(2, scene), ERR));
    EXPECT_STATUS(2, kr_file_guard_add_criteria(ARG(1, guard), ARG(2, criteria), ERR));
    EXPECT_STATUS(2, kr_file_guard_add_report(ARG(1, guard), ARG(2, "a"), ERR));
    cr_expect(!kr_path_for_report(NULL, buffer, sizeof buffer) &&
              !kr_path_for_report("a", NULL, 8));
    cr_expect(!kr_file_is_geometry(NULL) && !kr_file_is_stream(NULL));
    cr_expect(!*kr_error_format(NULL, buffer, sizeof buffer) && !*kr_error_format(&error, NULL, 8));
    cr_expect(!*kr_text_to_utf8(NULL, buffer, sizeof buffer) && !*kr_text_to_utf8("a", NULL, 8));
}

static void check_sequences(void) {
    kr_sequence *sequence = NULL;
    unsigned long long fingerprint = 0;
    char path[8];
    EXPECT_STATUS(2, kr_sequence_create(ARG(1, scene), NULL, NULL, ARG(2, &sequence), ERR));
    assert_ok(kr_sequence_create(scene, NULL, NULL, &sequence, &error));
    EXPECT_STATUS(1, kr_sequence_render(ARG(1, sequence), ERR));
    EXPECT_STATUS(2, kr_sequence_fingerprint(ARG(1, sequence), ARG(2, &fingerprint), ERR));
    cr_expect(!kr_sequence_count(NULL) && !kr_sequence_is_numbered(NULL) &&
              !kr_sequence_number(NULL, 0) && !kr_sequence_name(NULL) &&
              !kr_sequence_output(NULL, 0) && !kr_sequence_contact_sheet(NULL) &&
              !kr_sequence_is_up_to_date(NULL, 0));
    for (absent = 1; absent <= 3; absent++)
        cr_expect_null(
            kr_sequence_path(ARG(1, sequence), 0, ARG(2, "a"), ARG(3, path), sizeof path));
    kr_sequence_free(sequence);
    kr_sequence_free(NULL);
}

static void check_test_suites(void) {
    kr_test_suite *suite = NULL;
    EXPECT_STATUS(2, kr_test_suite_create(ARG(1, "."), NULL, NULL, ARG(2, &suite), ERR));
    assert_ok(kr_test_suite_create(".", NULL, NULL, &suite, &error));
    EXPECT_STATUS(1, kr_test_suite_run(ARG(1, suite), ERR));
    EXPECT_STATUS(2, kr_test_suite_json(ARG(1, suite), ARG(2, &new_text), ERR));
    EXPECT_STATUS(2, kr_test_suite_junit(ARG(1, suite), ARG(2, &new_text), ERR));
    EXPECT_STATUS(1, kr_test_suite_write_report(ARG(1, suite), ERR));
    cr_expect(!kr_test_suite_passed(NULL) && !kr_test_suite_result(NULL, 0));
    kr_test_suite_free(suite);
    kr_test_suite_free(NULL);
}

static void check_assessments(void) {
    kr_assessment *a = NULL;
    EXPECT_STATUS(2, kr_assessment_create(ARG(1, scene), NULL, NULL, ARG(2, &a), ERR));
    assert_ok(kr_assessment_create(scene, NULL, NULL, &a, &error));
    EXPECT_STATUS(3, kr_assessment_add_material(ARG(1, a), ARG(2, "a"), ARG(3, material), ERR));
    EXPECT_STATUS(2, kr_assessment_add_patch(ARG(1, a), ARG(2, scene), ERR));
    const char *const no_values[] = {NULL};
    EXPECT_STATUS(3, kr_assessment_sweep(ARG(1, a), ARG(2, "frame"), ARG(3, no_values), ERR));
    double errors[2];
    EXPECT_STATUS(
        3, kr_scene_fit(ARG(1, scene), ARG(2, scene), NULL, NULL, ARG(3, errors), NULL, ERR));
    EXPECT_STATUS(1, kr_assessment_run(ARG(1, a), ERR));
    EXPECT_STATUS(2, kr_assessment_text(ARG(1, a), true, ARG(2, &new_text), ERR));
    EXPECT_STATUS(1, kr_assessment_write_report(ARG(1, a), ERR));
    cr_expect(!kr_assessment_comparison(NULL, 0) && !kr_assessment_cache(NULL, NULL) &&
              !kr_assessment_image(NULL, KR_ASSESSMENT_REFERENCE));
    kr_assessment_free(a);
    kr_assessment_free(NULL);
}

static void free_handles(void) {
    kr_scene_free(scene);
    kr_scene_free(material);
    kr_renderer_free(renderer);
    kr_image_free(image);
    kr_bsdf_free(bsdf);
    kr_criteria_free(criteria);
    kr_comparison_free(comparison);
    kr_sheet_free(sheet);
    kr_file_guard_free(guard);
    kr_text_free(new_text);
}

Test(null_arguments, every_public_function_survives_null_arguments) {
    free_handles(); /* which are all NULL */
    assert_ok(open_scene("{'film': {'width': 2, 'height': 2}, " FURNACE "}", "", &scene));
    assert_ok(kr_scene_parse(json("{'type': 'karis'}"), NULL, &material, &error));
    assert_ok(kr_renderer_create(scene, NULL, &renderer, &error));
    assert_ok(kr_renderer_render(renderer, &image, &error));
    assert_ok(kr_bsdf_create(material, &bsdf, &error));
    assert_ok(kr_criteria_create(&criteria, &error));
    assert_ok(kr_compare(image, image, NULL, NULL, NULL, &comparison, &error));
    assert_ok(kr_sheet_create(1, 1, &sheet, &error));
    assert_ok(kr_file_guard_create(&guard, &error));
    check_scenes();
    check_renderers();
    check_images();
    check_materials();
    check_comparisons();
    check_files_and_text();
    check_sequences();
    check_test_suites();
    check_assessments();
    free_handles();
}
