/* The commands that validate a shader or a commit, as a script would use them. */
#include "bsdf/bsdf.h"
#include "support/program.h"
#include "support/rendering.h"

#include <libxml/parser.h>
#include <sys/stat.h>
#include <unistd.h>

SUITE(workbench);

static void write_fur(const char *path, const char *material) {
    write_text(path, json("%s", fur_ball(material, SUN("[0.3, 0.2, 1]"))));
}

static void expect_xml(const char *path) {
    xmlDoc *document = xmlReadFile(path, NULL, XML_PARSE_NONET);
    cr_expect_not_null(document, "%s", path);
    xmlFreeDoc(document);
}

Test(workbench, a_plugin_loads_only_by_its_flag_and_works_everywhere) {
    write_fur("own.json", "'type': 'plugin', 'parameters': {'gloss': 0.1}");
    write_fur("fur.json", "'type': 'hair'");
    write_text("hair.json", json("{'type': 'hair'}"));
    expect_run(2, KERATIN "render own.json");
    expect_contains(err, "--plugin");
    expect_run(2, KERATIN "render own.json --plugin hair.json");
    expect_run(2, KERATIN "check own.json --plugin " PLUGIN " --set materials.m.parameters.glos=1");
    expect_contains(err, "did you mean \"gloss\"");
    expect_run(0, KERATIN "render own.json --plugin " PLUGIN);
    expect_run(0, KERATIN "bsdf fit hair.json -o fitted.json --plugin " PLUGIN);
    expect_contains(out, "after");
    expect_run(0,
               KERATIN "assess fur.json --material m=fitted.json --max-samples 1 --plugin " PLUGIN);
    expect_contains(out, "hair_R");
    expect_run(0, "cp fitted.json '<a&b>.json' && " KERATIN
                  "bsdf plot '<a&b>.json' -o p.svg --plugin " PLUGIN);
    expect_xml("p.svg");
    expect_contains(read_text("p.svg", NULL), "&lt;a&amp;b&gt;.json");
}

Test(workbench, assess_gives_the_pictures_that_render_would) {
    write_fur("fur.json", "'type': 'hair'");
    write_fur("karis-fur.json", "'type': 'karis'");
    write_text("same.json", json("{'type': 'hair'}"));
    write_text("<script>.json", json("{'type': 'karis'}"));
    expect_run(
        0, KERATIN
        "assess fur.json --material 'm=<script>.json' --material m=same.json --json --report r/s "
        "--max-samples 1");
    const cJSON *results = parse_json(out);
    cr_expect_gt(number_in(cJSON_GetArrayItem(results, 0), "flip"), 0.01);
    cr_expect(cJSON_IsTrue(cJSON_GetObjectItem(cJSON_GetArrayItem(results, 1), "within_noise")));
    cr_expect_null(strstr(read_text("r/s/index.html", NULL), "<script>.json"));
    expect_run(0, KERATIN "render karis-fur.json && " KERATIN
                          "compare r/s/1-*.exr karis-fur.exr --max-rmse 0");
    expect_run(1, KERATIN "compare r/s/reference.exr karis-fur.exr --max-rmse 0");
    expect_run(2, KERATIN "assess fur.json --material skn=same.json --samples 1000000000");
    expect_contains(err, "did you mean \"skin\"");
}

Test(workbench, assess_finds_a_bad_mask_before_it_renders) {
    write_fur("fur.json", "'type': 'hair'");
    write_text("m.json", json("{'type': 'karis'}"));
    expect_run(0, KERATIN "render fur.json --set film.width=3 --set film.height=3 -o small.png");
    expect_run(2, KERATIN "assess fur.json --material m=m.json --mask small.png");
    expect_contains(err, "the mask is 3 x 3 pixels");
    cr_expect_null(strstr(err, "Rendering"));
    expect_run(2, KERATIN "assess fur.json --material m=m.json --mask-layer coverage");
    expect_contains(err, "no layer \"coverage\"");
    cr_expect_null(strstr(err, "Rendering"));
    expect_run(0, KERATIN
               "assess fur.json --material m=m.json --mask-layer hair_coverage --max-samples 1");
}

Test(workbench, a_candidate_keeps_the_cut_of_the_cards) {
    write_text("karis.json", json("{'type': 'karis'}"));
    expect_run(
        0, KERATIN
        "assess '" SOURCE_DIR
        "/tests/goldens/card.json' --samples 8 --material m=karis.json --gate noise --report r");
    expect_run(0, KERATIN "info r/1-karis.exr");
    expect_contains(out, "\"opacity\":0.7");
}

Test(workbench, a_golden_holds_the_alpha_too) {
    mkdir("suite", 0777);
    write_text("suite/a.json",
               json("{'film': {'width': 16, 'height': 16, 'transparent': true}, 'render': "
                    "{'samples': 16, 'denoise': true}, 'camera': {'position': [0, 0, 6], "
                    "'target': [0, 0, 0]}, 'objects': {'ball': {'type': 'sphere'}}}"));
    expect_run(0, KERATIN "test suite --update && " KERATIN "test suite --seed 1");
    expect_run(1, KERATIN "test suite --set film.transparent=false");
    expect_contains(out, "alpha is");
    expect_run(1, KERATIN "test suite --set objects.ball.radius=0.8");
    write_text("suite/a.json", json("{'type': 'hair'}"));
    expect_run(2, KERATIN "test suite");
    expect_contains(out, "ERROR   a.json");
}

Test(workbench, a_folder_is_held_to_its_goldens) {
    mkdir("suite", 0777);
    write_fur("suite/a&b.json", "'type': 'hair'");
    write_text("suite/material.json", json("{'type': 'karis'}"));
    expect_run(1, KERATIN "test suite");
    expect_contains(out, "is missing");
    expect_run(0, KERATIN "test suite --update");
    expect_run(0, KERATIN "test suite --seed 7");
    expect_contains(out, "1 of 1 passed");
    expect_run(1, KERATIN "test suite --set lights.sun.irradiance=1.5 --junit j.xml --report r");
    expect_contains(out, "brighter");
    expect_xml("j.xml");
    expect_contains(read_text("j.xml", NULL), "<failure");
    cr_expect(access("r/index.html", F_OK) == 0);
    expect_run(1, KERATIN "test suite --set 'film.crop=[0, 0, 2, 2]'");
    expect_contains(out, "different crops");
    expect_run(2, KERATIN "test suite --junit suite/material.json");
    write_text("suite/broken.json", "{");
    expect_run(2, KERATIN "test suite");
    expect_contains(out, "1 of 2 passed");
}

Test(workbench, our_goldens_cover_every_model_and_integrator) {
    const char *search = "grep -qF '\"%s\": \"%s\"' '" SOURCE_DIR "'/tests/goldens/*.json";
    const char *integrators[] = {"path", "direct", "dual_scattering"};
    for (size_t i = 0; kr_bsdf_model_at(i); i++)
        expect_run(0, text(search, "type", kr_bsdf_model_at(i)->table.name));
    for (size_t i = 0; i < KR_COUNT(integrators); i++)
        expect_run(0, text(search, "integrator", integrators[i]));
}
