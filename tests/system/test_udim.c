/* UDIM sets: where each tile lies, when it is read, and how precise it stays. */
#include "support/program.h"
#include "support/rendering.h"

#include <stdio.h>

SUITE(udim);

/* A white-lit square whose UVs run from 0 to 2. */
static char *tiled_square(const char *file) {
    write_text("a.obj", "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 2 0\nvt 2 2\nvt 0 2\nf "
                        "1/1 2/2 3/3 4/4\n");
    return text(
        "{%s, " FURNACE
        ", 'materials': {'m': {'type': 'openpbr', 'specular_weight': 0, 'base_color': "
        "{'file': '%s'}}}, 'objects': {'o': {'type': 'mesh', 'file': 'a.obj', 'material': 'm'}}}",
        front_view(2, 16, 64), file);
}

static void write_tile(const char *path, int red) {
    write_png(path, 1, 1, (const unsigned char[]){(unsigned char)red, 0, 255});
}

/* The texture's colour in the tile at this column and row. Blue is 1 in every tile, and cancels the
 * noise. */
static void expect_red(picture p, int column, int row, double red) {
    const kr_float4 mean = block_mean(p, 8 * column, 8 - 8 * row, 8 * column + 8, 16 - 8 * row);
    expect_near(mean[0] / mean[2], red, 1e-3 * red + 1e-6, "the tile at %d, %d", column, row);
}

Test(udim, tiles_are_numbered_along_u_and_then_along_v) {
    const char *const names[][4] = {
        {"a.<UDIM>.png", "a.1001.png", "a.1002.png", "a.1011.png"},
        {"b <udim>.png", "B 1001.PNG", "B 1002.PNG", "B 1011.PNG"},
        {"c_<UVTILE>.png", "c_u1_v1.png", "c_u2_v1.png", "c_u1_v2.png"}};
    for (size_t i = 0; i < KR_COUNT(names); i++) {
        write_tile(names[i][1], 255);
        write_tile(names[i][2], 188);
        write_tile(names[i][3], 0);
        const picture p = render(tiled_square(names[i][0]), "");
        expect_red(p, 0, 0, 1);
        expect_red(p, 1, 0, 0.50289);
        expect_red(p, 0, 1, 0);
        cr_expect_eq(block_mean(p, 8, 0, 16, 8)[2], 0, "a missing tile is black");
    }
}

Test(udim, each_tile_keeps_its_own_precision_and_colour_space) {
    write_exr("a.1001.exr", 1, 1, (const float[]){1e-4F, 0, 1});
    write_exr("a.1002.exr", 1, 1, (const float[]){0.123456F, 0, 1});
    const picture p = render(tiled_square("a.<UDIM>.exr"), "");
    expect_red(p, 0, 0, 1e-4);
    expect_red(p, 1, 0, 0.123456);
}

Test(udim, a_tile_looks_as_it_does_alone) {
    const unsigned char texels[] = {10, 200, 30, 250, 3, 90, 70, 70, 0, 255, 255, 128};
    write_png("a.1001.png", 2, 2, texels);
    const char *settings =
        PLAIN "materials.m.base_color.uv_scale=0.5; materials.m.base_color.wrap=clamp";
    const picture tile = render(tiled_square("a.<UDIM>.png"), settings),
                  alone = render(tiled_square("a.1001.png"), settings);
    for (int i = 0; i < 16 * 16 * tile.channels; i++)
        expect_near(tile.pixels[i], alone.pixels[i], 1e-5, "number %d", i);
}

Test(udim, a_damaged_tile_is_refused_only_if_it_is_used_or_checked) {
    write_tile("a.1001.png", 255);
    write_text("a.1005.png", "not an image");
    write_text("a.json", json("%s", tiled_square("a.<UDIM>.png")));
    expect_run(0, KERATIN "render a.json");
    expect_run(2, KERATIN "check a.json");
    expect_contains(err, "a.1005.png");
    rename("a.1005.png", "a.1002.png");
    expect_run(2, KERATIN "render a.json -o b.exr");
    expect_contains(err, "a.1002.png");
    expect_run(1, "test -e b.exr");
    expect_refusal(check_scene(tiled_square("b.<UDIM>.png"), ""), "b.<UDIM>.png");
}

Test(udim, check_lists_the_tiles_and_a_checkpoint_notices_a_change_of_any) {
    write_tile("a.1001.png", 255);
    write_tile("a.1012.png", 255);
    write_text("a.json", json("%s", tiled_square("a.<UDIM>.png")));
    expect_run(0, KERATIN "check a.json --json");
    cr_expect(strstr(out, "a.1001.png") && strstr(out, "a.1012.png"), "%s", out);
    const char *resume = KERATIN "render a.json --checkpoint a.ckpt";
    const char *const changes[] = {"a.1012.png", "a.1002.png"};
    for (size_t i = 0; i < KR_COUNT(changes); i++) {
        remove("a.ckpt");
        expect_run(0, resume);
        expect_run(0, resume);
        write_tile(changes[i], 7);
        expect_run(2, resume);
    }
}
