/* Grooms and meshes as users bring them: converted, previewed, grown, and saved in other ways. */
#include "support/alembic_writer.h"
#include "support/rendering.h"

#include <glob.h>
#include <sys/resource.h>
#include <sys/stat.h>

SUITE(assets);

#define BLENDER SOURCE_DIR "/tests/data/blender.abc"
#define SQUARE "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
#define FACE "f 1/1 2/2 3/3 4/4\n"

static char *one_object(const char *view, const char *keys) {
    return text("{%s, 'objects': {'a': {%s}}, " FURNACE "}", view, keys);
}

static cJSON *info(const char *path) {
    char *printed = NULL;
    kr_options options = listening_options();
    assert_ok(kr_file_info(path, true, &options, &printed, &error));
    cJSON *parsed = parse_json(printed);
    kr_text_free(printed);
    return parsed;
}

static kr_status convert(const char *input, const char *object, const char *output) {
    kr_options options = listening_options();
    return kr_groom_convert(input, object, NULL, output, &options, &error);
}

static double mean_difference(picture a, picture b) {
    double sum = 0;
    for (int i = 0; i < a.width * a.height; i++)
        sum += kr_sum4(
            kr_abs4(pixel(a, i % a.width, i / a.width) - pixel(b, i % a.width, i / a.width)));
    return sum / (4 * a.width * a.height);
}

Test(assets, width_is_the_diameter_in_every_format) {
    write_abc(
        "a.abc",
        "{'/a': {'.geom': {'P:f3': [0,-0.5,0, 0,0.5,0], 'nVertices:i1': [2], 'width:f1': [0.1]}}}");
    write_text("a.txt", "0 -0.5 0 0.05\n0 0.5 0 0.05\n");
    assert_ok(convert("a.abc", NULL, "a.obj"));
    const char *files[] = {"a.abc", "a.txt", "a.obj"};
    for (size_t i = 0; i < KR_COUNT(files); i++) {
        const char *scene =
            one_object(front_view(2, 37, 128), text("'type': 'strands', 'file': '%s'", files[i]));
        expect_near(render(scene, "film.transparent=true").mean[3], 0.026963, 1e-4, "%s", files[i]);
    }
}

Test(assets, a_groom_renders_the_same_in_every_format_that_we_write) {
    const char *scene =
        one_object("'film': {'width': 32, 'height': 32, 'transparent': true}, 'render': "
                   "{'samples': 16}, 'camera': {'position': [4, 1.5, 6], 'target': [0.5, 1.5, 0]}",
                   "'type': 'strands'");
    picture curved = render(scene, "objects.a.file='" BLENDER "'; objects.a.object=nurbs");
    cr_assert_gt(curved.mean[3], 0.01F);
    assert_ok(convert(BLENDER, "nurbs", "a.hair"));
    assert_ok(convert("a.hair", NULL, "a.obj"));
    assert_ok(convert("a.obj", NULL, "a.txt"));
    assert_ok(convert("a.txt", NULL, "b.HAIR"));
    picture first = render(scene, "objects.a.file=a.hair");
    cr_expect(same_pixels(first, render(scene, "objects.a.file=a.obj")));
    cr_expect(same_pixels(first, render(scene, "objects.a.file=a.txt")));
    cr_expect(same_pixels(first, render(scene, "objects.a.file=b.HAIR")));
    /* The polyline has the spline's outline, but shades with each segment's own tangent. */
    expect_near(first.mean[3], curved.mean[3], 1e-4, "coverage");
    expect_near(mean_difference(first, curved), 0, 0.1 * curved.mean[3], "against the spline");
    expect_refusal(convert("a.hair", NULL, "a.abc"), "must end in .hair, .obj, .ply or .txt");
    expect_refusal(convert("a.hair", "nurbs", "c.obj"), "only an Alembic file has objects");
}

Test(assets, degenerate_strands_are_dropped_and_counted) {
    write_text("a.txt", "0 0 0\n\n0 0 0\n0 0.1 0\n\n1 1 1\n1 1 1\n");
    cr_expect_eq(number_in(info("a.txt"), "degenerate"), 2);
    assert_ok(check_scene(one_object("'version': 1", "'type': 'strands', 'file': 'a.txt'"), ""));
    expect_contains(warnings, "left out 2 of 3 strands");
    assert_ok(convert("a.txt", NULL, "b.txt"));
    expect_contains(warnings, "left out 2 of 3 strands");
    expect_contains(warnings, "writing 80 micrometres");
    cr_expect_eq(number_in(info("b.txt"), "points"), 2);
}

Test(assets, a_strand_whose_length_underflows_is_dropped) {
    write_text("a.txt", "2e-38 0 0\n2.0001e-38 0 0\n\n0 0 0\n0 0.1 0\n");
    assert_ok(check_scene(one_object("'version': 1", "'type': 'strands', 'file': 'a.txt'"), ""));
    expect_contains(warnings, "left out 1 of 2 strands");
}

Test(assets, info_guesses_the_units_and_doubts_odd_widths) {
    const struct {
        float length, width;
        const char *units;
        bool is_doubted;
    } cases[] = {{0.3F, 1e-4F, "metres", false},
                 {0.3F, 1, "metres", true},
                 {30, 0.01F, "centimetres", false},
                 {30, 1e-4F, "centimetres", true},
                 {300, 0.1F, "millimetres", false}};
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        write_hair("a.hair", 1, 2, (const float[]){0, 0, 0, 0, cases[i].length, 0}, cases[i].width);
        cr_expect_str_eq(cJSON_GetObjectItem(info("a.hair"), "likely_units")->valuestring,
                         cases[i].units);
        cr_expect_eq(strstr(warnings, "implausible") != NULL, cases[i].is_doubted, "case %zu", i);
    }
    cr_expect_str_eq(
        cJSON_GetObjectItem(info(SOURCE_DIR "/tests/fuzz/seeds/graph.mtlx"), "kind")->valuestring,
        "material");
}

/* How much of the picture the subject covers, and how much of its border. */
static kr_uv preview_coverage(const char *path) {
    enum { SIDE = 32 };
    kr_scene *scene = NULL;
    kr_renderer *renderer = NULL;
    kr_image *image = NULL;
    assert_ok(kr_scene_load(path, &scene, &error));
    assert_ok(kr_scene_set(
        scene, "film", json("{'width': 32, 'height': 32, 'transparent': true, 'filter': 'box'}"),
        &error));
    assert_ok(kr_renderer_create(scene, NULL, &renderer, &error));
    assert_ok(kr_renderer_render(renderer, &image, &error));
    picture p = {SIDE, SIDE, 4, .pixels = kr_image_pixels(image)};
    kr_float4 mean = block_mean(p, 0, 0, SIDE, SIDE);
    kr_uv coverage = {mean[3], block_mean(p, 0, 0, SIDE, 1)[3] + block_mean(p, 0, 0, 1, SIDE)[3]};
    cr_expect_gt(mean[0], 0.03F * mean[3], "%s is not lit", path);
    kr_image_free(image);
    kr_renderer_free(renderer);
    kr_scene_free(scene);
    return coverage;
}

Test(assets, a_geometry_file_rendered_alone_is_framed_and_lit) {
    mkdir("in here", 0700);
    write_text("in here/box.OBJ", SQUARE FACE);
    write_tfx("guides.tfx", 2, 2, (const float[]){900, 0, 0, 900, 30, 0, 910, 0, 0, 910, 30, 5}, 0);
    const char *files[] = {"in here/box.OBJ", "guides.tfx", BLENDER};
    for (size_t i = 0; i < KR_COUNT(files); i++) {
        kr_uv coverage = preview_coverage(files[i]);
        cr_expect(coverage.u > 0.003F && coverage.v < 0.05F, "%s: %g, %g", files[i], coverage.u,
                  coverage.v);
    }
}

Test(assets, child_strands_follow_the_transform_of_their_guides) {
    write_text("scene.json",
               json("%s", one_object("'version': 1",
                                     "'type': 'strands', 'points': [[[0, 0, 0], [0, 1, 0]], [[1, "
                                     "0, 0], [1, 1, 0]]], 'width': 1e-6, "
                                     "'transform': [{'scale': 2}, {'translate': [10, 0, 0]}], "
                                     "'children': 500, 'spread': 0, 'length_variation': 0")));
    const cJSON *scene = info("scene.json"), *bounds = cJSON_GetObjectItem(scene, "bounds");
    cr_expect_eq(number_in(scene, "strands"), 500);
    expect_near(bounds->child->child->valuedouble, 10, 0.1, "lowest x");
    expect_near(bounds->child->next->child->valuedouble, 12, 0.1, "highest x");
    expect_near(bounds->child->next->child->next->valuedouble, 2, 1e-4, "highest y");
}

Test(assets, grooms_take_faces_maps_and_guides_by_name) {
    write_text("a.obj", SQUARE "usemtl face\nf 1/1 2/2 3/3\nusemtl scalp\nf 1/1 3/3 4/4\n");
    write_png("top.png", 1, 2, (const unsigned char[]){255, 255, 255, 0, 0, 0});
    const char *scene =
        text("{%s, 'objects': {'head': {'type': 'mesh', 'file': 'a.obj', 'visible': false}, "
             "'g': {'type': 'strands', 'visible': false, 'points': [[[0.8, -0.8, 0], [0.8, -0.8, "
             "0.1]]]},"
             "'a': {'type': 'groom', 'surface': 'head', 'strands': 500, 'points': 2, 'width': "
             "0.02}}, " FURNACE "}",
             front_view(2, 4, 256));
    const struct {
        const char *keys;
        int hairy_x, hairy_y, bare_x, bare_y;
    } cases[] = {
        {"objects.a.gravity=0; objects.a.faces=['scalp']", 0, 0, 3, 3},
        {"objects.a.gravity=0; objects.a.density={'file': 'top.png', 'wrap': 'clamp'}", 3, 0, 0, 3},
        {"objects.a.gravity=0; objects.a.regions=[{'center': [-1, -1, 0], 'radius': 0.4}]", 0, 3, 1,
         3},
        {"objects.a.guides=g; objects.a.spread=0.2", 3, 3, 2, 3}};
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        picture p = render(scene, text("film.transparent=true; %s", cases[i].keys));
        cr_expect(pixel(p, cases[i].hairy_x, cases[i].hairy_y)[3] > 0 &&
                      pixel(p, cases[i].bare_x, cases[i].bare_y)[3] == 0,
                  "%s", cases[i].keys);
    }
    expect_refusal(check_scene(scene, "objects.a.faces=['scalps']"), "did you mean \"scalp\"");
    expect_refusal(check_scene(scene, "objects.a.guides=head"), "not of the type \"strands\"");
    expect_refusal(check_scene(scene, "objects.a.guides=g; objects.a.gravity=2"), "not both");
    expect_refusal(check_scene(scene, "objects.a.guides=g; objects.a.spread=0.2; "
                                      "objects.g.transform={'translate': [0, 0, 1]}"),
                   "no point of the surface is within \"spread\" (0.2) of a guide's root");
    cr_expect(
        same_pixels(render(scene, "lights.sky.radiance={'file': 'top.png', 'scale': '#ff0'}"),
                    render(scene, "lights.sky.radiance={'file': 'top.png', 'scale': [1, 1, 0]}")));
    expect_refusal(check_scene(scene, "objects.a.density=0.5"), "expected a texture");
    expect_refusal(check_scene(scene, "objects.g.frizz=0.1"), "this needs \"children\"");
}

/* Of what is visible: `side` is 0 for the low corner, and 1 for the high. */
static double bound_of(const char *objects, int side, int axis) {
    write_text("s.json", json("{'objects': {%s}, " FURNACE "}", objects));
    const cJSON *corner = cJSON_GetArrayItem(cJSON_GetObjectItem(info("s.json"), "bounds"), side);
    return cJSON_GetArrayItem(corner, axis)->valuedouble;
}

Test(assets, hair_rests_on_a_floor_of_any_size) {
    const char *sizes[] = {"1", "100", "1e4", "[1e5, 1]"};
    for (size_t i = 0; i < KR_COUNT(sizes); i++) {
        const char *objects =
            text("'ball': {'type': 'sphere', 'radius': 0.05}, 'floor': {'type': 'quad', 'size': "
                 "%s, 'visible': false, 'transform': {'translate': [0, -0.07, 0]}}, 'hair': "
                 "{'type': 'groom', 'surface': 'ball', 'strands': 200, 'length': 0.2, "
                 "'gravity': 10, 'avoid': ['floor']}",
                 sizes[i]);
        expect_near(bound_of(objects, 0, 1), -0.07, 0.002, "size %s", sizes[i]);
    }
}

Test(assets, rotating_a_surface_keeps_the_length_and_the_roots_of_its_hair) {
    write_png("a.png", 2, 1, (const unsigned char[]){30, 30, 30, 255, 255, 255});
    const char *scene =
        "{'film': {'width': 32, 'height': 32, 'transparent': true}, 'render': {'samples': 4}, "
        "'camera': {'position': [0, 0, 6], 'target': [0, 0, 0]}, 'objects': {'head': {'type': "
        "'sphere', 'visible': false, 'transform': [{'scale': [0.75, 1, 0.95]}, {'rotate_y': 0}]}, "
        "'hair': {'type': 'groom', 'surface': 'head', 'strands': 100, 'gravity': 0, 'volume': 0, "
        "'width': 0.03, 'density': {'file': 'a.png'}}}, " FURNACE "}";
    picture a = render(scene, "");
    picture b = render(scene, "objects.head.transform.1.rotate_y=40; camera.orbit=40");
    double moved = 0; /* of alpha alone, since the colour has other noise */
    for (int i = 0; i < 32 * 32; i++)
        moved += fabsf(pixel(a, i % 32, i / 32)[3] - pixel(b, i % 32, i / 32)[3]) / (32 * 32);
    expect_near(moved / a.mean[3], 0, 0.01, "as a share of the coverage");
}

Test(assets, taper_starts_at_the_set_position) {
    const char *scene = one_object(
        front_view(2, 37, 128), "'type': 'strands', 'points': [[[0, -0.5, 0], [0, 0.5, 0]]], "
                                "'width': 0.1, 'shape': 'flat', 'taper': 0.8, 'taper_start': 0.5");
    expect_near(render(scene, "film.transparent=true").mean[3], 0.1 * (0.5 + 0.5 * 0.6) / 4, 1e-4,
                "area");
}

static picture painted(const char *library, const char *settings) {
    write_text("a.mtl", text("newmtl m\n%s\n", library));
    write_text("a.obj", "mtllib a.mtl\nusemtl m\n" SQUARE FACE);
    return render(one_object(front_view(2, 4, 256), "'type': 'mesh', 'file': 'a.obj'"), settings);
}

Test(assets, mtl_transparency_lets_the_background_through) {
    write_png("grey.png", 1, 1, (const unsigned char[]){51, 51, 51});
    const struct {
        const char *library;
        float red, green;
    } cases[] = {{"Kd 0\nd 0.75", 0.25F, 0.25F},
                 {"Kd 0\nTr 0.75", 0.75F, 0.75F},
                 {"Kd 0\nd 0\nmap_d grey.png", 0.8F, 0.8F},
                 {"Kd 0\nillum 4\nTf 1 1 1\nNi 1", 0, 0},
                 {"Kd 0\nillum 9\nd 0.5\nNi 1.001", 0.5F, 0.5F},
                 {"Kd 0.01\nillum 7\nTf 0.1 0.1 0.1\nNi 1.001", 1, 1},
                 {"Kd 0.01\nillum 6\nTf 0.5 0 0\nNi 1.001", 1, 0}};
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        picture p = painted(cases[i].library, "");
        expect_near(p.mean[0], cases[i].red, 0.02, "%s", cases[i].library);
        expect_near(p.mean[1], cases[i].green, 0.02, "%s", cases[i].library);
    }
    painted("d 0\ndisp grey.png", "");
    expect_contains(warnings, "\"m\" is invisible");
    expect_contains(warnings, "a.mtl:3: \"disp\" has no counterpart");
    expect_near(painted("Kd 0\nPr 0\nPm 0", "").mean[0], 0.04, 0.002,
                "smooth, and not Phong's matte");
}

Test(assets, mtl_emission_multiplies_its_map_unless_it_is_black) {
    write_png("a.png", 1, 1, (const unsigned char[]){255, 255, 0});
    const struct {
        const char *color;
        kr_float4 expected;
    } cases[] = {{"Ke 5 2 3", {5, 2, 0}}, {"Ke 0 0 0", {1, 1, 0}}, {"", {1, 1, 0}}};
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        picture p = painted(text("Kd 0\n%s\nmap_Ke a.png", cases[i].color),
                            "lights.sky=null; render.samples=1");
        expect_near(kr_max3(kr_abs4(p.mean - cases[i].expected)), 0, 1e-4, "%s", cases[i].color);
    }
}

Test(assets, a_texture_on_faces_without_uvs_is_a_warning) {
    write_png("a.png", 1, 1, (const unsigned char[]){51, 51, 51});
    write_text("a.mtl", "newmtl wood\nmap_Kd a.png\nnewmtl plain\n");
    const struct {
        const char *faces, *settings, *warning;
    } cases[] = {{"usemtl wood\nf 1 2 3", "",
                  "objects.a has faces with no UVs, so the texture of its material \"wood\""},
                 {"usemtl wood\n" FACE "f 1 2 3", "", "\"wood\""},
                 {"usemtl wood\n" FACE "usemtl plain\nf 1 2 3", "", NULL},
                 {"usemtl plain\nf 1 2 3", "objects.a.material=m", "\"m\""},
                 {"usemtl plain\nf 1 2 3", "objects.a.materials.plain=m", "\"m\""},
                 {"usemtl plain\nf 1 2 3",
                  "objects.b={'type': 'instance', 'source': 'a', 'material': 'm'}",
                  "objects.b has"}};
    const char *scene =
        one_object("'materials': {'m': {'type': 'openpbr', 'base_color': {'file': 'a.png'}}}",
                   "'type': 'mesh', 'file': 'a.obj'");
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        write_text("a.obj", text("mtllib a.mtl\n" SQUARE "%s\n", cases[i].faces));
        assert_ok(check_scene(scene, cases[i].settings));
        cr_expect(cases[i].warning ? strstr(warnings, cases[i].warning) != NULL
                                   : !strstr(warnings, "no UVs"),
                  "case %zu: %s", i, warnings);
    }
}

Test(assets, mtl_bump_maps_are_read_as_heights_or_normals_by_their_colour) {
    const float heights[] = {0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3,
                             4, 4, 4, 5, 5, 5, 6, 6, 6, 7, 7, 7};
    write_exr("ramp.exr", 8, 1, heights);
    write_exr("tilt.exr", 1, 1, (const float[]){0.25F, 0.5F, 1});
    /* The ramp rises by 8 x 0.005 x 12.5 across the image, so both face the light squarely. */
    const char *libraries[] = {"Kd 1\nbump ramp.exr -bm 12.5", "Kd 1\nmap_Bump tilt.exr"};
    for (int i = 0; i < 2; i++) {
        picture p = painted(libraries[i], "lights.sky={'type': 'distant', 'to_light': [-1, 0, 2]}");
        expect_near(pixel(p, 1, 1)[0] * KR_PI, 1, 0.005, "%s", libraries[i]);
    }
}

static char *as_windows_saves(const char *clean) {
    char *saved = text("\xef\xbb\xbf");
    for (const char *line = clean; *line; line += strcspn(line, "\n") + 1)
        saved = text("%s%.*s \r\n\r\n", saved, (int)strcspn(line, "\n"), line);
    return saved;
}

Test(assets, formatting_variants_of_files_give_the_same_image) {
    mkdir("模型 и", 0700);
    mkdir("模型 и/Maps", 0700);
    const unsigned char texels[] = {255, 0, 0, 0, 255, 0};
    write_png("clean.png", 2, 1, texels);
    write_png("模型 и/Maps/old [é] wood.png", 2, 1, texels);
    picture clean = painted("map_Kd clean.png", "");
    const char *names[][2] = {
        {"my paints.mtl", "Maps/old [é] wood.png"},
        {"\"my paints.mtl\"", "\"Maps\\old [é] wood.png\""},
        {"MY Paints.MTL", "-clamp off maps\\OLD [é] Wood.PNG"},
        {"my\\ paints.mtl", ".\\Maps\\\\old [é] wood.png -bm 1"},
        {"my paints.mtl", "Maps/old\\ [é]\\ wood.png"},
        {"C:\\Users\\Zoë\\my paints.mtl", "D:\\work\\maps\\old [é] wood.png"}};
    for (size_t i = 0; i < KR_COUNT(names); i++) {
        write_text("模型 и/my paints.mtl",
                   as_windows_saves(text("newmtl 木 材\nmap_Kd %s\n", names[i][1])));
        write_text("模型 и/a b.obj",
                   as_windows_saves(text("mtllib %s\nusemtl 木 材\n" SQUARE FACE, names[i][0])));
        picture p = render(
            one_object(front_view(2, 4, 256), "'type': 'mesh', 'file': '模型 и\\\\a b.obj'"), "");
        cr_expect(same_pixels(clean, p) && !warnings[0], "%s: %s", names[i][0], warnings);
    }
}

Test(assets, a_very_deep_path_is_reported_as_a_missing_file) {
    char *folders = "a/";
    for (int i = 0; i < 10; i++)
        folders = text("%s%s", folders, folders);
    painted(text("map_Kd %s%.1800sb.png", folders, folders), "");
    expect_contains(warnings, "cannot read the texture");
}

static long peak_megabytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss / 1024;
}

Test(assets, a_jpeg_with_an_inflated_size_is_refused_without_filling_memory) {
    size_t size = 0;
    char *jpeg = read_text(SOURCE_DIR "/docs/images/demo.jpg", &size);
    char *frame = memmem(jpeg, size, "\xff\xc0\x00\x11\x08", 5);
    cr_assert(frame);
    frame[5] = frame[7] = 0x50; /* over 20,000 pixels a side, or 1.2 GB */
    write_bytes("big.jpg", jpeg, size);
    long before = peak_megabytes();
    expect_refusal(
        check_scene("{'materials': {'m': {'type': 'openpbr', 'base_color': {'file': 'big.jpg'}}}}",
                    ""),
        "big.jpg: cannot read the image");
    cr_expect_lt(peak_megabytes() - before, 500);
}

Test(assets, a_truncated_jpeg_is_refused) {
    size_t size = 0;
    const char *jpeg = read_text(SOURCE_DIR "/docs/images/demo.jpg", &size);
    write_bytes("cut.jpg", jpeg, size / 2);
    expect_refusal(
        check_scene("{'materials': {'m': {'type': 'openpbr', 'base_color': {'file': 'cut.jpg'}}}}",
                    ""),
        "cut.jpg: cannot read the image");
}

Test(assets, public_grooms_have_their_published_counts) {
    const struct {
        const char *name;
        double strands, points;
    } files[] = {{"tail_v3.tfx", 255, 4080},
                 {"front_v2.tfx", 93, 1488},
                 {"harolongo.data", 7905, 166005},
                 {"Cube_Hair.obj", 1000, 5000},
                 {"test-hair.abc", 100, 900},
                 {"widthTest.abc", 2, 8},
                 {"curves.abc", 3, 17}};
    for (size_t i = 0; i < KR_COUNT(files); i++) {
        const cJSON *found = info(public_file(text("grooms/%s", files[i].name)));
        cr_expect(number_in(found, "strands") == files[i].strands &&
                      number_in(found, "points") == files[i].points,
                  "%s", files[i].name);
    }
}

Test(assets, public_meshes_load_unless_they_are_malformed) {
    const char *refusals[][2] = {{"box_UTF16BE", "UTF-16"},
                                 {"number_formats", "\"3.1+e2\""},
                                 {"catmark_torus", "normal index 1 is too large: the file has 0"}};
    glob_t files;
    cr_assert_eq(glob(text("%s/*/*.obj", public_file("obj")), 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *path = files.gl_pathv[i], *cause = NULL;
        for (size_t k = 0; k < KR_COUNT(refusals); k++)
            cause = strstr(path, refusals[k][0]) ? refusals[k][1] : cause;
        kr_scene *scene = NULL;
        kr_status status = kr_scene_load(path, &scene, &error);
        status = status == KR_OK ? kr_scene_check(scene, NULL, &error) : status;
        cr_expect(cause ? status == KR_ERROR_INPUT && strstr(message(), cause) : status == KR_OK,
                  "%s: %s", path, message());
        kr_scene_free(scene);
    }
    globfree(&files);
}
