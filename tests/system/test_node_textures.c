/* Textures that a scene computes with "nodes", seen as the emission of surfaces and strands. */
#include "support/rendering.h"

#include <stdio.h>

SUITE(node_textures);

#define SQUARE "{'type': 'quad', 'size': 2, 'material': 'm', 'transform': {'rotate_x': 90}}"

/* Two upright strands that fill the view, each over half of it. */
#define STRANDS                                                                                    \
    "{'type': 'strands', 'shape': 'flat', 'width': 1, 'material': 'm', 'points': "                 \
    "[[[-0.5, 1, 0], [-0.5, -1, 0]], [[0.5, 1, 0], [0.5, -1, 0]]]}"

static char *glowing(const char *object, const char *nodes) {
    return text(
        "{%s, 'objects': {'a': %s}, 'materials': {'m': {'type': 'openpbr', 'base_color': 0, "
        "'specular_weight': 0, 'emission_luminance': 1, 'emission_color': {'nodes': {%s}}}}}",
        front_view(2, 4, 1), object, nodes);
}

static picture show(const char *object, const char *nodes, const char *settings) {
    return render(glowing(object, nodes), text("film.filter=center; %s", settings));
}

static void expect_rgb(kr_float4 found, kr_vec3 expected) {
    for (int c = 0; c < 3; c++)
        expect_near(found[c], expected[c], 1e-4, "channel %d", c);
}

Test(node_textures, nodes_compute_from_the_uvs_in_any_order) {
    picture p =
        show(SQUARE,
             "'output': {'type': 'combine', 'inputs': ['v', 'product', 7]}, "
             "'v': {'type': 'extract', 'channel': 'g', 'inputs': ['uv']}, "
             "'product': {'type': 'multiply', 'inputs': ['uv', [4, 0]]}, 'uv': {'type': 'uv'}",
             "");
    expect_rgb(pixel(p, 1, 0), kr_vec(0.875F, 1.5F, 7));
}

Test(node_textures, a_ramp_runs_along_a_strand_and_may_step) {
    picture p = show(STRANDS,
                     "'t': {'type': 'root_to_tip'}, 'output': {'type': 'ramp', 'inputs': ['t'], "
                     "'stops': [[0.25, 1, 0, 0], [0.5, 0, 1, 0], [0.5, 4], [1, 8]]}",
                     "");
    const kr_vec3 expected[] = {{1, 0, 0}, {0.5F, 0.5F, 0}, {5, 5, 5}, {7, 7, 7}};
    for (int y = 0; y < 4; y++)
        for (int c = 0; c < 3; c++)
            expect_near(pixel(p, 0, y)[c], expected[y][c], 1e-3, "row %d", y);
}

Test(node_textures, each_strand_has_its_own_random_number_and_root_uv) {
    picture p = show(STRANDS, "'output': {'type': 'strand_random'}", "");
    cr_expect_eq(pixel(p, 0, 0)[0], pixel(p, 1, 3)[0]);
    cr_expect_neq(pixel(p, 0, 0)[0], pixel(p, 2, 0)[0]);
    const char *nodes = "'output': {'type': 'root_uv'}";
    expect_rgb(pixel(show(STRANDS, nodes, "objects.a.root_uvs=[[0, 0], [0.25, 3]]"), 3, 1),
               kr_vec(0.25F, 3, 0));
    expect_refusal(check_scene(glowing(STRANDS, nodes), ""), "no root UVs");
}

Test(node_textures, hair_reads_nodes_and_needs_root_uvs_only_for_images) {
    const char *ramp = "{'type': 'hair', 'eumelanin': {'nodes': {'t': {'type': 'root_to_tip'}, "
                       "'output': {'type': 'greater', 'inputs': ['t', 0.5]}}}}";
    const char *scene =
        text("{%s, 'objects': {'a': " STRANDS "}, " SUN("[0, 0, -1]") "}", front_view(2, 4, 16));
    picture p = render(scene, text(PLAIN "render.max_bounces=1; materials.m=%s", ramp));
    for (int y = 0; y < 4; y += 3) {
        picture plain = render(
            scene, text(PLAIN "render.max_bounces=1; materials.m={'type': 'hair', 'eumelanin': %d}",
                        y / 3));
        expect_near(pixel(p, 0, y)[2] / pixel(plain, 0, y)[2], 1, 1e-4, "row %d", y);
    }
}

Test(node_textures, vertex_colours_are_interpolated_and_survive_a_mirror) {
    write_text("a.ply",
               "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
               "property float z\nproperty float red\nproperty float green\nproperty float blue\n"
               "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
               "-1 -1 0 0 0 1\n3 -1 0 4 0 1\n-1 3 0 0 4 1\n3 0 1 2\n");
    const char *mesh = "{'type': 'mesh', 'file': 'a.ply', 'material': 'm'}",
               *nodes = "'output': {'type': 'vertex_color'}";
    expect_rgb(pixel(show(mesh, nodes, ""), 0, 0), kr_vec(0.25F, 1.75F, 1));
    expect_rgb(pixel(show(mesh, nodes, "objects.a.transform={'scale': [-1, 1, 1]}"), 0, 0),
               kr_vec(1.75F, 1.75F, 1));
    const char *lit = text("materials.m={'type': 'openpbr', 'specular_weight': 0, 'base_color': "
                           "{'nodes': {%s}}}; lights.sky={'type': 'environment'}",
                           nodes);
    expect_rgb(pixel(show(mesh, nodes, lit), 0, 3), kr_vec(0.25F, 0.25F, 1));
    expect_refusal(check_scene(glowing(SQUARE, nodes), ""), "no colours");
}

Test(node_textures, an_image_node_has_its_own_wrap_and_filter) {
    write_exr("a.exr", 2, 1, (const float[]){1, 1, 1, 3, 3, 3});
    const char *nodes =
        "'uv': {'type': 'uv'}, 'wide': {'type': 'multiply', 'inputs': ['uv', [2, 1]]}, "
        "'output': {'type': 'image', 'file': 'a.exr', 'filter': 'closest', 'inputs': ['wide']}";
    const char *wraps[] = {"repeat", "clamp", "mirror", "clip"};
    const float expected[][2] = {{1, 3}, {3, 3}, {3, 1}, {0, 0}};
    for (size_t i = 0; i < KR_COUNT(wraps); i++) {
        picture p =
            show(SQUARE, nodes, text("materials.m.emission_color.nodes.output.wrap=%s", wraps[i]));
        cr_expect(pixel(p, 2, 0)[0] == expected[i][0] && pixel(p, 3, 0)[0] == expected[i][1], "%s",
                  wraps[i]);
    }
}

/* Only the upper half of the sky shines, and a wall sees half of that. */
Test(node_textures, a_sky_is_baked_from_its_nodes) {
    const char *scene = text(
        "{%s, 'materials': {'m': " LAMBERT(
            1) "}, 'objects': {'a': {'type': 'quad', 'material': 'm'}}, 'lights': {'sky': {'type': "
               "'environment', 'radiance': {'nodes': {'uv': {'type': 'uv'}, 'v': {'type': "
               "'extract', 'channel': 'g', "
               "'inputs': ['uv']}, 'output': {'type': 'greater', 'inputs': ['v', 0.5]}}}}}}",
        spot_meter("[0, 1, 1]", 4096));
    expect_near(render(scene, "").mean[0], 1, 0.01, "a floor");
    expect_near(render(scene, "objects.a.transform={'rotate_x': 90}").mean[0], 0.5, 0.01, "a wall");
}

Test(node_textures, mistakes_name_their_node) {
    const char *cases[][2] = {
        {"'a': {'type': 'uv'}", "emission_color.nodes: no node is called \"output\""},
        {"'output': {'type': 'abs', 'inputs': ['vu']}, 'uv': {'type': 'uv'}",
         "no node is called \"vu\""},
        {"'output': {'type': 'abs', 'inputs': ['a']}, 'a': {'type': 'abs', 'inputs': ['output']}",
         "depends on itself"},
        {"'output': {'type': 'add', 'inputs': [1]}",
         "nodes.output.inputs: the inputs of \"add\" must be a list of 2"},
        {"'output': {'type': 'abs', 'inputs': [[1, 2, 3, 4, 5]]}", "1 to 4 numbers"},
        {"'output': {'type': 'abs', 'inputs': [1e30]}", "1 to 4 numbers"},
        {"'output': {'type': 'image'}", "\"file\" is missing"},
        {"'output': {'inputs': []}", "\"type\" is missing"},
        {"'output': {'type': 'uv', 'wrap': 'clip'}", "only a node of the type \"image\""},
        {"'output': {'type': 'ramp', 'inputs': [0], 'stops': [[1, 0], [0, 1]]}", "in order"},
        {"'output': {'type': 'ramp', 'inputs': [0], 'stops': [[1]]}", "1 to 4 numbers"},
        {"'output': {'type': 'uv'}}, 'scale': {", "has no other keys"}};
    for (size_t i = 0; i < KR_COUNT(cases); i++)
        expect_refusal(check_scene(glowing(SQUARE, cases[i][0]), ""), cases[i][1]);
}

Test(node_textures, the_longest_chain_of_nodes_is_read_and_a_longer_one_is_refused) {
    enum { COUNT = 2040 };
    char *nodes = kr_arena_alloc(&arena, COUNT + 16, 64), *end = nodes;
    end += sprintf(end, "'output': {'type': 'abs', 'inputs': ['0']}");
    for (int i = 0; i < COUNT; i++)
        end += sprintf(end, ", '%d': {'type': 'abs', 'inputs': ['%d']}", i, i + 1);
    end += sprintf(end, ", '%d': {'type': 'uv'}", COUNT);
    assert_ok(check_scene(glowing(SQUARE, nodes), ""));
    for (int i = 0; i < 8; i++)
        end += sprintf(end, ", 'spare %d': {'type': 'uv'}", i);
    expect_refusal(check_scene(glowing(SQUARE, nodes), ""), "up to 2048 nodes");
}
