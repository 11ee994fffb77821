/* What assets from film pipelines need in a scene: subdivision, displacement, root UVs from a
 * scalp, lists of instances, and Alembic cameras. */
#include "support/alembic_writer.h"
#include "support/rendering.h"
#include "support/shapes.h"

SUITE(film_assets);

#define DEPTH "film.transparent=true; film.aovs=['depth', 'normal']; "

static char *mesh_scene(const char *source, const char *keys) {
    write_text("a.obj", source);
    return text("{%s, " FURNACE ", 'objects': {'o': {'type': 'mesh', 'file': 'a.obj', %s}}}",
                front_view(4, 32, 4), keys);
}

static float depth_at(picture p, int x, int y) {
    for (int c = 0; c < p.channels; c++)
        if (strcmp(p.names[c], "Z") == 0 || strncmp(p.names[c], "depth", 5) == 0)
            return p.pixels[(y * p.width + x) * p.channels + c];
    cr_assert_fail("there is no depth");
    return 0;
}

Test(film_assets, displacement_moves_a_subdivided_mesh_by_its_map) {
    write_exr("ramp.exr", 2, 1, (const float[]){0, 0, 0, 1, 1, 1});
    const picture flat = render(mesh_scene(SQUARE_OBJ, "'subdivision': 4"), DEPTH);
    const picture p = render(
        mesh_scene(SQUARE_OBJ, "'subdivision': 4, 'displacement': {'file': 'ramp.exr', 'wrap': "
                               "'clamp', 'scale': 0.5, 'offset': -0.25}"),
        DEPTH);
    expect_near(depth_at(flat, 9, 16) - depth_at(p, 9, 16), -0.25, 1e-4, "the low side");
    expect_near(depth_at(flat, 22, 16) - depth_at(p, 22, 16), 0.25, 1e-4, "the high side");
    expect_near(pixel(layer(p, "normal"), 16, 16)[0], -0.5 / sqrt(1.25), 1e-3,
                "the slope's normal");
}

Test(film_assets, a_displaced_cube_stays_closed) {
    const char *source = mesh_scene(
        CUBE_OBJ, "'subdivision': 2, 'subdivision_scheme': 'bilinear', 'displacement': 0.3");
    const picture p =
        render(source, "camera={'position': [0, 0, 0], 'target': [1, 1, 1], 'fov': 120}");
    cr_expect_eq(p.mean[0], 0, "no light gets in");
}

Test(film_assets, too_much_subdivision_is_refused) {
    expect_refusal(check_scene(mesh_scene(CUBE_OBJ, "'subdivision': 11"), ""),
                   "objects.o.subdivision");
    const char *many = CUBE_OBJ;
    for (int i = 0; i < 40; i++)
        many = text("%sv 0 0 %d\nv 1 0 %d\nv 0 1 %d\nf -1 -2 -3\n", many, i + 2, i + 2, i + 2);
    expect_refusal(check_scene(mesh_scene(many, "'subdivision': 10"), ""), "33554432");
}

/* Each strand stands in one quarter of the scalp, and leans far across the others. */
Test(film_assets, strands_take_the_uv_that_is_under_their_roots) {
    write_text("a.obj", SQUARE_OBJ);
    write_hair("a.hair", 2, 2,
               (const float[]){-0.5F, 0.2F, 0.01F, 3, 0.2F, 1, 0.6F, -0.8F, -0.1F, -3, -0.8F, 1},
               0.2F);
    const char *source =
        text("{%s, " FURNACE
             ", 'materials': {'m': {'type': 'openpbr', 'specular_weight': 0, 'base_color': "
             "{'nodes': {'output': {'type': 'root_uv'}}}}}, 'objects': {'hair': {'type': "
             "'strands', 'file': 'a.hair', 'material': 'm', "
             "'scalp': 'head'}, 'head': {'type': 'mesh', 'file': 'a.obj', 'visible': false}}}",
             front_view(2, 20, 4));
    const struct {
        const char *settings;
        double uvs[2][2];
    } cases[] = {{"", {{0.25, 0.6}, {0.8, 0.1}}},
                 {"objects.head.transform={'rotate_z': 180}", {{0.75, 0.4}, {0.2, 0.9}}},
                 {"objects.head={'type': 'quad', 'size': [4, 4], 'transform': {'rotate_x': 90}, "
                  "'visible': false}",
                  {{0.375, 0.55}, {0.65, 0.3}}}};
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        const picture p =
            layer(render(source, text("film.aovs=['albedo']; %s", cases[i].settings)), "albedo");
        for (int c = 0; c < 2; c++) {
            expect_near(pixel(p, 12, 8)[c], cases[i].uvs[0][c], 1e-3,
                        "the first strand in case %zu", i);
            expect_near(pixel(p, 8, 18)[c], cases[i].uvs[1][c], 1e-3,
                        "the second strand in case %zu", i);
        }
    }
    expect_refusal(check_scene(source, "objects.hair.scalp=headd"), "\"head\"");
    write_text("a.obj", CUBE_OBJ);
    expect_refusal(check_scene(source, ""), "has no UVs");
}

Test(film_assets, a_list_of_transforms_is_an_instance_for_each) {
    const char *source = mesh_scene(CUBE_OBJ, "'visible': false, 'transform': {'scale': 0.3}");
#define COPY "{'type': 'instance', 'source': 'o', "
    const picture each = render(
        source, PLAIN "objects.a=" COPY
                      "'transform': [{'translate': [1, 0, 0]}, {'rotate_z': 30}]}; objects.b=" COPY
                      "'transform': [{'scale': [-1, 2, 1]}, {'rotate_z': 30}]}");
    const picture list =
        render(source, PLAIN "objects.a=" COPY "'transforms': [{'translate': [1, 0, 0]}, {'scale': "
                             "[-1, 2, 1]}], 'transform': {'rotate_z': 30}}");
    cr_expect(same_pixels(each, list));
    cr_expect_lt(list.mean[0], 0.995);
}

/* A 50 mm lens with a film back of 36 by 24 mm, which moves from z = 5 to z = 10. */
#define CAMERA(offset)                                                                             \
    "{'.xform': {'.ops:b1': [16], '.vals:d3': [[0, 0, 5], [0, 0, 10]]}, '/lens': {'.geom': "       \
    "{'.core:d16': "                                                                               \
    "[50, 3.6, " offset ", 2.4, 0, 1, 0, 0, 0, 0, 5.6, 5, 0, 0.02, 0.1, 1000]}}}"

Test(film_assets, an_alembic_camera_has_its_lens_and_follows_the_frame) {
    write_abc("a.abc", "{'/persp': " CAMERA("3") ", '/shot': " CAMERA("0") ", '/shifted': " CAMERA(
                           "0.36") "}");
    const char *source = "{'camera': {'file': 'a.abc'}, 'film': {'width': 36, 'height': 24, "
                         "'filter': 'box', 'transparent': true}, "
                         "'render': {'samples': 16}, " FURNACE
                         ", 'objects': {'o': {'type': 'quad', 'transform': {'rotate_x': 90}}}}";
    const picture near = render(source, ""), far = render(source, "frame=2"),
                  shifted = render(source, "camera.object=shifted");
    expect_near(near.mean[3] * 36 * 24, 100, 0.01, "the pixels that a unit square covers");
    expect_near(far.mean[3] * 36 * 24, 25, 0.3, "the pixels that it covers from twice as far");
    cr_expect(pixel(shifted, 10, 12)[3] == 1 && pixel(shifted, 20, 12)[3] == 0);
    expect_near(render(source, "camera.transform={'scale': 2}").mean[3], far.mean[3], 1e-4,
                "a scaled file");
    expect_refusal(check_scene(source, "camera.object=other"), "other");
}
