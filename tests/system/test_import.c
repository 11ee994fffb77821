/* The key "import" and `keratin convert`: overrides, defaults, dependencies and warnings. */
#include "support/gltf_writer.h"
#include "support/program.h"
#include "support/rendering.h"

/* A textured square called "card", which moves, and an extension that keratin lacks. */
static void write_shot(const char *path, const char *image) {
    write_gltf(path, text("'extensionsUsed': ['EXT_unknown'], 'meshes': [{'primitives': "
                          "[{'attributes': {'POSITION': 0, 'TEXCOORD_0': 1}, "
                          "'mode': 6, 'material': 0}]}], 'nodes': [{'name': 'card', 'mesh': 0}], "
                          "'images': [%s], 'textures': [{'source': 0}], "
                          "'materials': [{'name': 'paint', 'pbrMetallicRoughness': "
                          "{'baseColorTexture': {'index': 0}, 'metallicFactor': 0}}], "
                          "'animations': [{'channels': [{'sampler': 0, 'target': {'node': 0, "
                          "'path': 'translation'}}], 'samplers': [{'input': 2, 'output': 0}]}]",
                          image));
}

static void start(void) {
    enter_folder();
    gltf_floats("VEC3", 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0);
    gltf_floats("VEC2", 0, 1, 1, 1, 1, 0, 0, 0);
    gltf_floats("SCALAR", 0, 0.1, 0.2, 0.3);
    write_png("red.png", 1, 1, (const unsigned char[]){255, 0, 0});
    write_shot("shot.gltf", "{'uri': 'red.png'}");
}

TestSuite(import, .init = start, .fini = leave_folder, .timeout = 600);

#define SMALL " --set film.width=16 --set film.height=16 --set render.samples=4"

Test(import, a_file_without_a_camera_or_lights_is_framed_and_lit) {
    expect_run(0,
               KERATIN "render shot.gltf" SMALL " --set film.transparent=true && test -s shot.png");
    const picture p = read_picture("shot.exr");
    cr_expect(p.mean[3] > 0.1 && p.mean[3] < 0.9, "%g", p.mean[3]);
    cr_expect(p.mean[0] > 0.1 * p.mean[3] && p.mean[0] > 3 * p.mean[1]);
}

static kr_float4 card_color(const char *keys, const char *settings) {
    const picture p = render(
        text("{'import': 'shot.gltf', %s, " FURNACE "%s}", front_view(2, 8, 64), keys), settings);
    return block_mean(p, 4, 0, 8, 4);
}

Test(import, the_scenes_own_keys_win) {
    const char *matte = ", 'materials': {'paint': {'specular_weight': 0}}";
    expect_near(card_color(matte, "")[0], 1, 0.02,
                "the imported texture under the scene's one light");
    cr_expect_eq(card_color(matte, "")[1], 0);
    expect_near(card_color(matte, "materials.paint.base_color=0.25")[1], 0.25, 0.01,
                "a changed colour");
    expect_near(card_color(matte, "materials.paint.base_color=null")[1], 0.8, 0.02,
                "OpenPBR's default");
    expect_near(card_color(", 'materials': {'new': " LAMBERT(
                               0.5) "}, 'objects': {'card': {'material': 'new'}}",
                           "")[1],
                0.5, 0.01, "a new material");
    cr_expect_eq(card_color(", 'objects': {'card': null}", "")[1], 1);
    cr_expect_eq(card_color("", "objects.card=null")[1], 1);
    cr_expect_eq(card_color("", "objects.card.transform={'translate': [-1, 0, 0]}")[1], 1);
    cr_expect_gt(card_color("", "materials.paint={'type': 'hair', 'color': 0.9}")[1], 0.2);
}

Test(import, mistakes_name_their_key) {
    expect_refusal(
        check_scene("{'import': 'shot.gltf', 'materials': {'pant': {'coat_weight': 1}}}", ""),
        "paint");
    expect_refusal(
        check_scene("{'import': 'shot.gltf', 'materials': {'paint': {'coat_weight': 7}}}", ""),
        "materials.paint.coat_weight");
    expect_refusal(check_scene("{'import': 'absent.glb'}", ""), "absent.glb");
    expect_refusal(check_scene("{'import': {'file': 'shot.gltf', 'variants': {}}}", ""),
                   "only for USD");
    expect_refusal(check_scene("{'import': {'file': 'shot.gltf', 'camera': 'main'}}", ""), "main");
    expect_refusal(check_scene("{'import': 'red.png'}", ""), "red.png");
}

Test(import, a_converted_scene_renders_the_same_without_its_source) {
    size_t size = 0;
    const char *png = read_text("red.png", &size);
    write_shot("shot.glb", text("{'bufferView': %d}", gltf_view(png, size)));
    expect_run(0,
               "for x in gltf glb; do " KERATIN "render shot.$x --frames 1 -o $x.exr" SMALL
               " && mkdir $x && " KERATIN
               "convert shot.$x $x/shot.json --frame 1 || exit 1; done; rm shot.* red.png *.bin");
    expect_run(0, "for x in gltf glb; do " KERATIN "render $x/shot.json -o $x/a.exr" SMALL
                  " || exit 1; done");
    cr_expect(same_pixels(read_picture("gltf.exr"), read_picture("gltf/a.exr")));
    cr_expect(same_pixels(read_picture("glb.exr"), read_picture("glb/a.exr")));
}

Test(import, a_sequence_follows_the_animation_and_warns_once) {
    write_text("a.json", json("{'import': 'shot.gltf', %s}", front_view(4, 8, 1)));
    expect_run(0, KERATIN "render a.json --frames 1-3");
    cr_expect(strstr(err, "EXT_unknown") && !strstr(strstr(err, "EXT_unknown") + 1, "EXT_unknown"),
              "%s", err);
    expect_run(0, KERATIN "render a.json --set frame=3 -o third.exr");
    cr_expect(same_pixels(read_picture("a.0003.exr"), read_picture("third.exr")));
    cr_expect_not(same_pixels(read_picture("a.0001.exr"), read_picture("third.exr")));
}

Test(import, an_automatic_camera_stays_still_while_the_objects_move) {
    expect_run(0, KERATIN "render shot.gltf --frames 0,2 -o 'a#.exr'" SMALL
                          " --set film.transparent=true");
    const picture first = read_picture("a0.exr"), last = read_picture("a2.exr");
    cr_expect_gt(block_mean(first, 0, 0, 8, 16)[3], 2 * block_mean(first, 8, 0, 16, 16)[3]);
    cr_expect_gt(block_mean(last, 8, 0, 16, 16)[3], 2 * block_mean(last, 0, 0, 8, 16)[3]);
}

/* The lamp moves ten times as far away, so the second picture must be much darker. */
Test(import, bright_lights_are_metered_once_for_a_sequence) {
    const int times = gltf_floats("SCALAR", 0, 1),
              places = gltf_floats("VEC3", 0.5, 0.5, 1, 0.5, 0.5, 10);
    write_gltf(
        "lit.glb",
        text("'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'mode': 6, 'material': "
             "0}]}], 'materials': [{'pbrMetallicRoughness': {'metallicFactor': 0}}], "
             "'nodes': [{'mesh': 0}, {'extensions': {'KHR_lights_punctual': {'light': 0}}}], "
             "'extensions': {'KHR_lights_punctual': {'lights': [{'type': 'point', 'intensity': "
             "1e5}]}}, "
             "'animations': [{'channels': [{'sampler': 0, 'target': {'node': 1, 'path': "
             "'translation'}}], 'samplers': [{'input': %d, 'output': %d}]}]",
             times, places));
    expect_run(0, KERATIN "render lit.glb --frames 0,24 -o 'a#.png'" SMALL);
    const float near = pixel(read_picture("a0.png"), 8, 8)[0],
                far = pixel(read_picture("a24.png"), 8, 8)[0];
    cr_expect(near > 0.5 && far < 0.03, "%g and %g", near, far);
}

Test(import, a_scan_is_shown_in_its_vertex_colours) {
    write_text("a.ply",
               "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float "
               "y\nproperty float z\nproperty uchar red\nproperty uchar green\nproperty uchar "
               "blue\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0 0 "
               "0 255\n1 0 0 0 0 255\n0 1 0 0 0 255\n3 0 1 2\n");
    const picture p =
        render("{'import': 'a.ply', 'film': {'width': 8, 'height': 8, 'transparent': true}}", "");
    cr_expect_gt(p.mean[2], 5 * p.mean[0]);
}

Test(import, check_lists_every_file_and_a_checkpoint_notices_a_change_of_any) {
    expect_run(0, KERATIN "check shot.gltf --json");
    cr_expect(strstr(out, "red.png") && strstr(out, "buffer data.bin"), "%s", out);
    expect_run(2, KERATIN "render shot.gltf -o red.png");
    const char *resume = KERATIN "render shot.gltf" SMALL " --checkpoint a.ckpt";
    const char *const changes[] = {
        "cp shot.png red.png", "printf '\\1' | dd of='buffer data.bin' bs=1 seek=12 conv=notrunc",
        "sed -i s/'\"metallicFactor\": 0/\"metallicFactor\": 1/' shot.gltf"};
    for (size_t i = 0; i < KR_COUNT(changes); i++) {
        expect_run(0, text("rm -f a.ckpt; %s && %s && %s", resume, resume, changes[i]));
        expect_run(2, resume);
    }
}

Test(import, a_candidate_can_replace_an_imported_material) {
    write_text("a.json", json("{'import': 'shot.gltf', %s, " SUN(
                                  "[0, 0, 1]") ", 'materials': {'paint': {'coat_weight': 0}}}",
                              front_view(2, 16, 4)));
    write_text("toon.json", json("{'materials': {'paint': {'type': 'kajiya_kay'}}}"));
    expect_run(0, KERATIN "assess a.json --candidate toon.json --json");
    expect_contains(out, "shader");
}

Test(import, usd_without_its_library_says_how_to_install_it) {
    write_text("a.usda", "#usda 1.0\n");
    write_text("python", "#!/bin/sh\necho \"No module named 'pxr'\" >&2\nexit 3\n");
    const char *const pythons[] = {"./absent", "./python"};
    for (size_t i = 0; i < KR_COUNT(pythons); i++) {
        expect_run(2,
                   text("chmod +x python; KERATIN_PYTHON=%s " KERATIN "render a.usda", pythons[i]));
        expect_contains(err, "pip install 'keratin[usd]'");
    }
}
