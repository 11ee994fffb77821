/* keratin fit, on references whose right answer is known. */
#include "support/program.h"
#include "support/rendering.h"

SUITE(picture_fit);

#define FIT KERATIN "fit s.json --candidate p.json --json "

#define LIGHTS                                                                                     \
    "'lights': {'sun': {'type': 'distant', 'to_light': [1, 0.5, 0.6]}, 'rim': {'type': "           \
    "'distant', "                                                                                  \
    "'to_light': [-1, 0.3, -1]}}"

static void write_scenes(const char *hair, const char *patch) {
    write_text("s.json", json("%s", fur_ball(hair, LIGHTS)));
    write_text("p.json", json("%s", patch));
}

#define FUR "--set objects.fur.strands=800 --set render.integrator=direct "
#define SMALL FUR "--width 12 "

/* The value at a dotted path of the printed result. */
static const cJSON *found(const char *path) {
    const cJSON *node = parse_json(out);
    char *rest = NULL;
    for (char *name = strtok_r(text("%s", path), ".", &rest); name;
         name = strtok_r(NULL, ".", &rest))
        node = cJSON_IsArray(node) ? cJSON_GetArrayItem(node, name[0] - '0')
                                   : cJSON_GetObjectItem(node, name);
    return node;
}

static double number_at(const char *path) {
    return cJSON_GetNumberValue(found(path));
}

Test(picture_fit, it_recovers_the_references_own_shader_from_two_views) {
    write_scenes(
        "'type': 'kajiya_kay', 'diffuse': [0.3, 0.1, 0.05], 'specular': 0.4, 'exponent': 12",
        "{'materials': {'m': {'diffuse': 0.6, 'specular': 0.05, 'exponent': 50}}}");
    write_text("side.json", json("{'camera': {'position': [10, 2, 0]}}"));
    expect_run(0, FIT FUR "--width 48 --view side.json -o fitted.json");
    cr_expect_lt(number_at("error_after"), number_at("error_before") / 4);
    expect_near(number_at("candidate.materials.m.diffuse.0"), 0.3, 0.02, "red");
    expect_near(number_at("candidate.materials.m.diffuse.2"), 0.05, 0.015, "blue");
    expect_near(number_at("candidate.materials.m.specular.1"), 0.4, 0.04, "specular");
    expect_near(number_at("candidate.materials.m.exponent"), 12, 2, "exponent");
    cr_expect(cJSON_Compare(parse_json(read_text("fitted.json", NULL)), found("candidate"), true));
}

Test(picture_fit, it_turns_the_settings_that_the_pipeline_uses_within_their_limits) {
    write_scenes(
        "'type': 'kajiya_kay'",
        "{'materials': {'m': {'type': 'kajiya_kay'}}, 'render': {'integrator': 'realtime', "
        "'realtime': {'shadows': {'type': 'voxels', 'resolution': 32, 'density': 5}}}}");
    expect_run(0, FIT SMALL "--fix materials --range bias=0.1:0.3");
    cr_expect_lt(number_at("error_after"), number_at("error_before") / 2);
    expect_near(number_at("candidate.render.realtime.shadows.density"), 1.1, 0.35, "density");
    expect_near(number_at("candidate.render.realtime.shadows.bias"), 0.2, 0.1 + 1e-9, "bias");
    expect_near(number_at("mean_ratio.0"), 1, 0.04, "mean");
    cr_expect_null(found("candidate.materials.m.diffuse"));
    cr_expect_null(found("candidate.render.realtime.sky"));
    const char *on_two_threads = out;
    expect_run(0, FIT SMALL "--fix materials --range bias=0.1:0.3 --threads 1");
    cr_expect_str_eq(out, on_two_threads);
}

Test(picture_fit, it_turns_the_densities_of_the_dual_scattering_integrator) {
    write_scenes("'type': 'hair', 'eumelanin': 0.2, 'far_field': true",
                 "{'render': {'dual_scattering': {'forward_density': 0.9}}}");
    expect_run(0, FIT SMALL "--set render.integrator=dual_scattering --set "
                            "render.dual_scattering.forward_density=0.4 --fix backward_density "
                            "--fix shadowed_backscatter");
    expect_near(number_at("candidate.render.dual_scattering.forward_density"), 0.4, 0.06,
                "density");
}

Test(picture_fit, mistakes_are_refused_before_any_render) {
    write_scenes("'type': 'hair'", "{'materials': {'m': {'type': 'karis'}}}");
    const char *cases[][2] = {{"--fix roughnes", "roughness"},
                              {"--range roughness=0.5", "KEY=MIN:MAX"},
                              {"--range roughness=0.5:2", "within 0 to 1"},
                              {"-o s.json", "s.json"},
                              {"--mask-layer nothing", "no layer"},
                              {"--view absent.json", "absent.json"}};
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        expect_run(2, text(FIT SMALL "%s", cases[i][0]));
        expect_contains(err, cases[i][1]);
        cr_expect_null(strstr(err, "Rendering"), "%s", cases[i][0]);
    }
    write_text("p.json", json("{'materials': {'m': {'roughness': 0.5}}}"));
    expect_run(2, FIT SMALL);
    expect_contains(err, "nothing to fit");
}
