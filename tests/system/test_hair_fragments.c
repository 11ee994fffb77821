/* What the realtime integrator's camera sees: thin strands, levels of detail, and cards. */
#include "support/rendering.h"

SUITE(hair_fragments);

#define REALTIME "render.integrator=realtime; film.transparent=true; "
#define AS_RASTERISER "film.filter=center; render.samples=1; "
#define THIN(keys) "render.realtime.thin_strands={" keys "}; "
#define CARDS(keys) "render.realtime.cards={" keys "}; "

/* A material that shows one colour, whatever the light. */
#define FLAT(color) "{'type': 'kajiya_kay', 'diffuse': 0, 'specular': 0, 'ambient': " color "}"

/* An upright strand of this material, through the centres of a column of pixels. */
static char *strand(const char *material, double z, double width) {
    return text("{'type': 'strands', 'material': '%s', 'width': %g, 'basis': 'linear', 'points': "
                "[[[0.5, -9, %g], [0.5, 0.2, %g], [0.5, 9, %g]]]}",
                material, width, z, z, z);
}

/* The pixels are one unit wide. */
static char *scene_of(const char *objects) {
    return text(
        "{%s, 'materials': {'red': " FLAT("[1, 0, 0]") ", 'green': " FLAT(
            "[0, 1, 0]") ", 'blue': " FLAT("[0, 0, 1]") "}, 'objects': {%s}, " SUN("[0, 0, 1]") "}",
        front_view(4, 4, 256), objects);
}

static void expect_pixel(picture p, int x, kr_float4 expected, double tolerance, const char *what) {
    for (int c = 0; c < 4; c++)
        expect_near(pixel(p, x, 1)[c], expected[c], tolerance, "%s, channel %d", what, c);
}

/* Red is drawn first and is nearest, then green, which is farthest, and then blue. */
static char *three_strands(void) {
    return scene_of(text("'a': %s, 'b': %s, 'c': %s", strand("red", 2, 0.5),
                         strand("green", 0, 0.5), strand("blue", 1, 0.5)));
}

Test(hair_fragments, a_thin_strand_is_widened_and_its_alpha_keeps_its_coverage) {
    const char *scene = scene_of(text("'a': %s", strand("red", 0, 0.1)));
    expect_pixel(render(scene, REALTIME AS_RASTERISER), 2, (kr_float4){1, 0, 0, 1}, 0, "exact");
    const picture blended = render(scene, REALTIME AS_RASTERISER THIN("'type': 'blended'"));
    expect_pixel(blended, 2, (kr_float4){0.1F, 0, 0, 0.1F}, 1e-5, "one pixel");
    expect_pixel(blended, 1, kr_splat(0), 0, "beside it");
    expect_pixel(render(scene, REALTIME AS_RASTERISER THIN("'type': 'blended', 'min_width': 2.5")),
                 1, (kr_float4){0.04F, 0, 0, 0.04F}, 1e-5, "2.5 pixels");
}

Test(hair_fragments, strands_blend_by_depth_and_behind_a_k_buffer_in_the_order_of_drawing) {
    const char *scene = three_strands();
    const kr_float4 by_depth = {0.5F, 0.125F, 0.25F, 0.875F};
    expect_pixel(render(scene, REALTIME AS_RASTERISER THIN("'type': 'blended'")), 2, by_depth, 1e-5,
                 "blended");
    expect_pixel(render(scene, REALTIME AS_RASTERISER THIN("'type': 'k_buffer', 'layers': 2")), 2,
                 by_depth, 1e-5, "k = 2");
    expect_pixel(render(scene, REALTIME AS_RASTERISER THIN("'type': 'k_buffer', 'layers': 0")), 2,
                 (kr_float4){0.125F, 0.25F, 0.5F, 0.875F}, 1e-5, "k = 0");
    expect_pixel(render(scene, REALTIME THIN("'type': 'blended'")), 2, by_depth, 0.01, "sampled");
    expect_pixel(render(scene, REALTIME THIN("'type': 'dithered'") "render.samples=2048"), 2,
                 by_depth, 0.04, "dithered");
    const kr_float4 one =
        pixel(render(scene, REALTIME AS_RASTERISER THIN("'type': 'dithered'")), 2, 1);
    cr_expect(one[3] == 0 || one[3] == 1);
}

Test(hair_fragments, a_surface_hides_the_strands_behind_it) {
    expect_pixel(render(three_strands(),
                        REALTIME AS_RASTERISER THIN("'type': 'blended'") "materials.black=" LAMBERT(
                            0) "; objects.wall={'type': 'quad', 'size': 9, 'material': 'black', "
                               "'transform': [{'rotate_x': 90}, {'translate': [0, 0, 1.5]}]}"),
                 2, (kr_float4){0.5F, 0, 0, 1}, 1e-5, "wall");
}

Test(hair_fragments, blended_strands_in_fog_are_dimmed_by_their_own_distances) {
    const picture p = render(
        three_strands(),
        REALTIME THIN(
            "'type': 'blended'") "fog={'density': 0.2, 'color': 0, "
                                 "'radius': 100}; camera.position=[0, 0, 5]; render.samples=1024");
    const double front = 0.25 * M_PI / 4; /* the mean height of a strand's surface above its axis */
    expect_near(pixel(p, 2, 1)[0], 0.5 * exp(-0.2 * (3 - front)), 0.02, "red");
    expect_near(pixel(p, 2, 1)[1], 0.125 * exp(-0.2 * (5 - front)), 0.01, "green");
}

/* Sparse fur, in perspective, with many more fragments along a ray than one query finds. */
static char *fur(void) {
    return text(
        "{'camera': {'position': [0, 0, 6], 'target': [0, 0, 0], 'fov': 24}, 'film': {'width': 12, "
        "'height': 12, 'filter': 'box', 'aovs': 'hair_coverage'}, 'render': {'samples': 16}, "
        "'materials': {'m': " FLAT(
            "1") "}, 'objects': {'ball': {'type': 'sphere', 'radius': 0.2, "
                 "'visible': false}, 'fur': {'type': 'groom', 'surface': 'ball', 'material': 'm', "
                 "'strands': 3000, 'points': 5, 'length': 0.8, 'gravity': 0, 'frizz': 0.03, "
                 "'width': 0.002}}, " SUN("[0, 0, 1]") "}");
}

Test(hair_fragments, each_way_of_drawing_keeps_the_mean_coverage_of_fur) {
    const float exact = render(fur(), REALTIME "render.samples=64").mean[3];
    const char *ways[] = {
        THIN("'type': 'blended', 'min_width': 0.4"), THIN("'type': 'dithered', 'min_width': 0.4"),
        THIN("'type': 'k_buffer', 'min_width': 0.4"), "render.realtime.level_of_detail.share=0.25"};
    for (size_t i = 0; i < KR_COUNT(ways); i++) {
        const picture p = render(fur(), text(REALTIME "%s", ways[i]));
        expect_near(p.mean[3] / exact, 1, 0.06, "%s", ways[i]);
        expect_near(p.mean[0], p.mean[3], 1e-5, "%s", ways[i]);
        expect_near(layer(p, "hair_coverage").mean[0], p.mean[3], 1e-5, "%s", ways[i]);
    }
}

Test(hair_fragments, the_order_of_blending_and_instancing_leave_the_alpha_alone) {
    const picture sorted = render(fur(), REALTIME AS_RASTERISER THIN("'type': 'blended'"));
    const char *others[] = {
        THIN("'type': 'k_buffer', 'layers': 70"),
        THIN("'type': 'blended'") "objects.fur.visible=false; "
                                  "objects.copy={'type': 'instance', 'source': 'fur'}"};
    for (size_t i = 0; i < KR_COUNT(others); i++) {
        const picture p = render(fur(), text(REALTIME AS_RASTERISER "%s", others[i]));
        for (int at = 0; at < p.width * p.height; at++)
            expect_near(pixel(p, at % 12, at / 12)[3], pixel(sorted, at % 12, at / 12)[3], 0.012,
                        "%s", others[i]);
    }
}

Test(hair_fragments, a_level_of_detail_keeps_its_share_of_the_strands) {
    const float whole =
        render(fur(), REALTIME "objects.fur.width=0.0001; render.samples=256").mean[3];
    const float thinned =
        render(fur(), REALTIME "objects.fur.width=0.0001; render.samples=256; "
                               "render.realtime.level_of_detail={'share': 0.2, 'width_scale': 2.5}")
            .mean[3];
    expect_near(thinned / whole, 0.5, 0.1, "coverage");
}

static char *card_at(const char *material, double z) {
    return text("{'type': 'quad', 'size': 4, 'material': '%s', 'transform': [{'rotate_x': 90}, "
                "{'translate': [0, 0, %g]}]}",
                material, z);
}

Test(hair_fragments, cards_are_blended_or_alpha_tested) {
    const char *scene = scene_of(text("'a': %s, 'b': %s", card_at("green", 0), card_at("red", 1)));
    const char *settings =
        REALTIME AS_RASTERISER "materials.red.opacity=0.4; materials.green.opacity=0.6; ";
    expect_pixel(render(scene, text("%s" CARDS("'type': 'blended'"), settings)), 1,
                 (kr_float4){0.4F, 0.36F, 0, 0.76F}, 1e-5, "blended");
    expect_pixel(render(scene, text("%s" CARDS("'type': 'alpha_test'"), settings)), 1,
                 (kr_float4){0, 1, 0, 1}, 0, "tested");
    expect_pixel(render(scene, text("%s" CARDS("'type': 'alpha_test', 'cutoff': 0.3"), settings)),
                 1, (kr_float4){1, 0, 0, 1}, 0, "a lower cutoff");
}

Test(hair_fragments, a_card_shadows_by_its_opacity_in_every_method) {
    const char *scene = scene_of(text("'a': %s", card_at("red", 1)));
    const char *wall = "render.integrator=realtime; render.samples=4; materials.red.opacity=0.4; "
                       "camera.position=[0, 0, 0.5]; camera.height=2; materials.w=" LAMBERT(
                           1) "; objects.wall={'type': 'quad', 'size': 4, 'material': 'w', "
                              "'transform': [{'rotate_x': 90}]};";
    expect_near(M_PI * render(scene, text("%s render.samples=512", wall)).mean[0], 0.6, 0.02,
                "exact");
    expect_near(
        M_PI *
            render(scene, text("%s render.realtime.shadows.type=deep_opacity_map", wall)).mean[0],
        0.6, 1e-3, "a map");
    /* The grid takes the card to face in all directions. */
    expect_near(
        M_PI * render(scene,
                      text("%s render.realtime.shadows={'type': 'voxels', 'resolution': 4}", wall))
                   .mean[0],
        sqrt(0.6), 0.03, "voxels");
}

/* Writes a square grey texture whose columns repeat `pattern`, which has four values. */
static void write_columns(const char *path, int size, const float pattern[4]) {
    float *rgb = kr_arena_alloc(&arena, (size_t)size * (size_t)size, 3 * sizeof(float));
    for (int i = 0; i < 3 * size * size; i++)
        rgb[i] = pattern[i / 3 % 4];
    write_exr(path, size, size, rgb);
}

/* A pixel covers four texels, of which the two in its middle are opaque. */
Test(hair_fragments, mip_maps_average_a_pixels_texels_and_so_thin_an_alpha_tested_card) {
    write_columns("stripes.exr", 16, (float[]){0, 0.8F, 0.8F, 0});
    const char *scene = scene_of(text("'a': %s", card_at("red", 0)));
    const char *settings = REALTIME AS_RASTERISER "materials.red.opacity={'file': 'stripes.exr'}; ";
    expect_near(render(scene, text("%s" CARDS("'type': 'blended'"), settings)).mean[3], 0.8, 1e-5,
                "no mips");
    expect_near(
        render(scene, text("%s" CARDS("'type': 'blended', 'mip_maps': true"), settings)).mean[3],
        0.4, 1e-5, "mips");
    expect_near(
        render(scene,
               text("%s" CARDS("'type': 'blended', 'mip_maps': true, 'mip_bias': -1.5"), settings))
            .mean[3],
        0.6, 1e-4, "between two levels");
    cr_expect_eq(render(scene, text("%s" CARDS("'type': 'alpha_test'"), settings)).mean[3], 1);
    cr_expect_eq(
        render(scene, text("%s" CARDS("'type': 'alpha_test', 'mip_maps': true"), settings)).mean[3],
        0);
    expect_near(render(scene, REALTIME AS_RASTERISER
                       "materials.red.ambient={'file': 'stripes.exr'}; " CARDS("'mip_maps': true"))
                    .mean[0],
                0.4, 1e-5, "a colour");
}

Test(hair_fragments, a_cards_maps_give_its_tangent_its_roots_and_its_strands_under_any_integrator) {
    write_exr("flow.exr", 1, 1, (float[]){0.8F, 0.9F, 0.5F});
    write_exr("still.exr", 1, 1, (float[]){128 / 255.F, 127 / 255.F, 1});
    write_columns("steps.exr", 4, (float[]){0, 0.25F, 0.5F, 1});
    const char *scene = scene_of(text("'a': %s", card_at("red", 0)));
    const char *layers =
        "render.samples=4; film.aovs=[\"tangent\", \"root_to_tip\", \"strand_id\"];";
    const picture p = render(scene, text("%s materials.red.flow_map={'file': 'flow.exr'}; "
                                         "materials.red.root_map={'file': 'flow.exr'}; "
                                         "materials.red.id_map={'file': 'steps.exr'}",
                                         layers));
    expect_near(kr_dot(layer(p, "tangent").mean, kr_vec(0.6F, 0.8F, 0)), 1, 1e-5, "flow");
    expect_near(layer(p, "root_to_tip").mean[0], 0.8, 1e-5, "root");
    for (int y = 0; y < 4; y++)
        cr_expect_eq(pixel(layer(p, "strand_id"), 1, y)[0], 16384);
    const picture still =
        render(scene, text("%s materials.red.flow_map={'file': 'still.exr'}", layers));
    expect_near(layer(still, "tangent").mean[1], -1, 1e-5, "no flow");
}
