/* keratin assess with patches and sweeps, and the error budget of each candidate. */
#include "support/program.h"
#include "support/rendering.h"

SUITE(error_budget);

#define ASSESS KERATIN "assess s.json --json --samples 16 --max-samples 16 --block 2 "

/* Fur in front of two cards, under a large lamp and a sky. Black hair scatters so little more than
 * once that a pipeline without multiple scattering is nearly right. */
static void write_scene(const char *hair) {
    write_text(
        "s.json",
        json("{%s, 'materials': {'m': {'type': 'hair', 'far_field': true, %s}, 'card': {'type': "
             "'kajiya_kay', 'diffuse': 0, 'specular': 0, 'ambient': 0.05, 'opacity': 0.4}}, "
             "'objects': {'ball': {'type': 'sphere', 'radius': 0.3, 'visible': false}, 'fur': "
             "{'type': 'groom', 'surface': 'ball', 'material': 'm', 'strands': 1500, 'points': "
             "4, 'length': 0.6, 'gravity': 3, 'width': 0.006}, 'card': {'type': 'quad', 'size': "
             "[1, 0.5], 'material': 'card', 'transform': [{'rotate_x': 90}, {'translate': [0, "
             "0.7, -1]}]}}, 'lights': {'lamp': {'type': 'disk', 'position': [1, 1, 2], 'radius': "
             "1, 'radiance': 5, 'visible': false}, 'sky': {'type': 'environment', 'radiance': "
             "0.5, 'visible': false}}}",
             front_view(2, 16, 16), hair));
}

static const cJSON *result_at(int index) {
    return cJSON_GetArrayItem(parse_json(out), index);
}

static double share_of(const cJSON *result, const char *part) {
    return number_in(cJSON_GetObjectItem(result, "error_budget"), part);
}

static void expect_blamed(const char *part, const char *patch) {
    write_text("p.json", json("%s", patch));
    expect_run(0, ASSESS "--candidate p.json");
    const cJSON *result = result_at(0), *share = NULL;
    cr_expect_gt(share_of(result, part), 0.8, "%s has %g", part, share_of(result, part));
    double sum = 0;
    cJSON_ArrayForEach (share, cJSON_GetObjectItem(result, "error_budget"))
        sum += share->valuedouble;
    expect_near(sum, 1, 1e-9, "the shares of %s", patch);
}

/* A pipeline that already has one good approximation, and some more keys. */
#define PIPELINE(keys) "{'render': {'integrator': 'realtime', 'realtime': {" keys "}}}"
#define GOOD_SHADOWS "'shadows': {'type': 'deep_opacity_map', 'resolution': 128, 'layers': 16}"
#define GOOD_SKY "'sky': {'type': 'directions', 'directions': 8}"

Test(error_budget, a_spoiled_part_of_the_lighting_gets_most_of_the_error) {
    write_scene("'eumelanin': 8");
    expect_blamed("shadows", PIPELINE("'shadows': {'type': 'none'}, " GOOD_SKY));
    expect_blamed(
        "sky", PIPELINE(GOOD_SHADOWS ", 'sky': {'type': 'spherical_harmonics', 'intensity': 8}"));
    expect_blamed("area_lights",
                  PIPELINE(GOOD_SHADOWS ", 'area_lights': {'type': 'point', 'widening': 10}"));
}

Test(error_budget, a_spoiled_part_of_the_drawing_gets_most_of_the_error) {
    write_scene("'eumelanin': 8");
    expect_blamed("level_of_detail",
                  PIPELINE(GOOD_SHADOWS ", 'level_of_detail': {'share': 0.03, 'width_scale': 1}"));
    expect_blamed("thin_strands",
                  PIPELINE(GOOD_SHADOWS
                           ", 'thin_strands': {'type': 'k_buffer', 'layers': 0, 'min_width': 8}"));
    expect_blamed("cards",
                  PIPELINE(GOOD_SHADOWS ", 'cards': {'type': 'alpha_test', 'cutoff': 0.1}"));
}

Test(error_budget, a_spoiled_shader_or_scene_gets_most_of_the_error) {
    write_scene("'eumelanin': 8");
    expect_blamed("shader",
                  "{'materials': {'m': {'type': 'kajiya_kay', 'diffuse': 0, 'specular': 1}}, "
                  "'render': {'integrator': 'realtime', 'realtime': {" GOOD_SHADOWS "}}}");
    expect_blamed("scene", "{'lights': {'lamp': {'radiance': 15}}}");
}

Test(error_budget, missing_multiple_scattering_gets_most_of_the_error_and_the_parts_sum_to_it) {
    write_scene("'eumelanin': 0.1");
    expect_blamed("multiple_scattering", PIPELINE(GOOD_SHADOWS));
    const cJSON *result = result_at(0), *part = NULL;
    double change = 0, means[2] = {0};
    cJSON_ArrayForEach (part, cJSON_GetObjectItem(result, "error_parts"))
        change += number_in(part, "mean_change");
    for (int c = 0; c < 6; c++)
        means[c / 3] +=
            cJSON_GetArrayItem(cJSON_GetObjectItem(result, c / 3 ? "test_mean" : "reference_mean"),
                               c % 3)
                ->valuedouble;
    expect_near(change, means[1] / means[0] - 1, 0.03, "the mean changes");
}

Test(error_budget, sweeps_make_every_combination_of_each_candidate) {
    write_scene("'eumelanin': 8");
    write_text("p.json", json(PIPELINE("")));
    expect_run(0, ASSESS
               "--samples 1 --no-error-budget --sweep 'render.realtime.shadows.type=none, voxels' "
               "--candidate p.json --sweep 'lights.sky.radiance=[1,0,0],\"#00f\",2' --report r");
    cr_assert_eq(cJSON_GetArraySize(parse_json(out)), 6);
    cr_expect_str_eq(cJSON_GetObjectItem(result_at(4), "title")->valuestring,
                     "p.json, render.realtime.shadows.type=voxels, lights.sky.radiance=\"#00f\"");
    cr_expect_null(cJSON_GetObjectItem(result_at(0), "error_budget"));
    expect_run(0, "test -f r/6-p.exr");
    expect_run(
        0, KERATIN
        "assess s.json --samples 4 --max-samples 4 --sweep render.integrator=direct --report r");
    expect_contains(out, "Error budget");
}

Test(error_budget, a_mistake_in_a_patch_names_its_file_and_line_before_any_render) {
    write_scene("'eumelanin': 8");
    write_text(
        "p.json",
        json(
            "{'render': {'integrator': 'realtime',\n'realtime': {'shadows': {'type': 'voxel'}}}}"));
    expect_run(2, ASSESS "--candidate p.json");
    expect_contains(err, "p.json:2:");
    expect_contains(err, "voxels");
    cr_expect_null(strstr(err, "Rendering"));
    write_text("p.json", json("{'render': {'realtime': {'shadows': {'type': 'none'}}}}"));
    expect_run(0, ASSESS "--candidate p.json --samples 1 --no-error-budget");
    expect_contains(err, "p.json: render.realtime has no effect");
    write_text("p.json", json("{'type': 'karis'}"));
    expect_run(2, ASSESS "--candidate p.json");
    expect_contains(err, "this is a material");
    expect_run(2, ASSESS "--sweep render.seed");
    expect_contains(err, "PATH=VALUE");
}
