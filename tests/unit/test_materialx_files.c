/* MaterialX documents as programs save them, and the images that they name. */
#include "bsdf/openpbr/materialx.h"
#include "support/materialx.h"

#include <sys/stat.h>

SUITE(materialx_files);

static void write_grey(const char *path, float grey) {
    write_exr(path, 1, 1, (const float[]){grey, grey, grey});
}

/* The input that an image node with these inputs gives. */
static const kr_input *image_input(const char *inputs) {
    return &mtlx_keys("coat_weight:float@n", mtlx_node("image n float", inputs))->coat_weight;
}

static void expect_at(const kr_input *input, float u, float v, double expected, const char *what) {
    expect_near(kr_input_scalar(input, (kr_uv){u, v}), expected, 1e-5, "%s at (%g, %g)", what,
                (double)u, (double)v);
}

Test(materialx_files, each_udim_tile_covers_its_square_and_the_default_fills_the_rest) {
    const char *const sets[][4] = {{"t.<UDIM>.exr", "t.1001.exr", "t.1002.exr", "t.1013.exr"},
                                   {"t.&lt;UDIM&gt;.exr", "t.1001.exr", "t.1002.exr", "t.1013.exr"},
                                   {"<UVTILE>.exr", "u1_v1.exr", "u2_v1.exr", "u3_v2.exr"}};
    write_grey("t.1003.exr.exr", 1);
    for (size_t i = 0; i < KR_COUNT(sets); i++) {
        write_exr(sets[i][1], 2, 1, (const float[]){0.1F, 0, 0, 0.2F, 0, 0});
        write_grey(sets[i][2], 0.4F);
        write_grey(sets[i][3], 0.6F);
        const kr_input *input = image_input(text("file:filename=%s default:float=0.9", sets[i][0]));
        expect_at(input, 0.01F, 0.5F, 0.1, sets[i][0]);
        expect_at(input, 0.99F, 0.5F, 0.2, sets[i][0]);
        expect_at(input, 1.5F, 0.5F, 0.4, sets[i][0]);
        expect_at(input, 2.5F, 1.5F, 0.6, sets[i][0]);
        expect_at(input, 2.5F, 0.5F, 0.9, sets[i][0]);
        expect_at(input, -0.5F, 0.5F, 0.9, sets[i][0]);
        expect_at(input, NAN, 1e30F, 0.9, sets[i][0]);
        expect_near(kr_input_mean(input)[0], (0.15 + 0.4 + 0.6) / 3, 1e-4, "the mean");
    }
}

Test(materialx_files, a_udim_normal_map_is_flat_where_it_has_no_tile) {
    write_png("n.1002.png", 1, 1, (const unsigned char[]){192, 128, 192});
    const char *nodes = text("%s%s", mtlx_node("image map vector3", "file:filename=n.<UDIM>.png"),
                             mtlx_node("normalmap n vector3", "in:vector3@map"));
    const kr_input *input = &mtlx_keys("geometry_normal:vector3@n", nodes)->geometry_normal;
    expect_lanes(kr_normalize(kr_direction_input(input, &(kr_shape_point){.uv = {1.5F, 0.5F}})),
                 kr_normalize(kr_vec(1, 0, 1)), 1e-6, "on the tile");
    expect_lanes(kr_direction_input(input, &(kr_shape_point){.uv = {0.5F, 0.5F}}), kr_vec(0, 0, 1),
                 0, "beside it");
}

/* The image's texels are 0, 0.2, 0.8 and 0.4 from left to right. */
Test(materialx_files, address_modes_and_filters_apply_to_each_axis) {
    write_exr("t.exr", 4, 1, (const float[]){0, 0, 0, 0.2F, 0, 0, 0.8F, 0, 0, 0.4F, 0, 0});
    const struct {
        const char *inputs;
        float u, v, expected;
    } cases[] = {{"", 1, 0.5F, 0.2F},
                 {"uaddressmode:string=clamp", 1.375F, 0.5F, 0.4F},
                 {"vaddressmode:string=clamp", 1.375F, 0.5F, 0.2F},
                 {"uaddressmode:string=mirror", 1.375F, 0.5F, 0.8F},
                 {"uaddressmode:string=mirror", -0.375F, 0.5F, 0.2F},
                 {"vaddressmode:string=constant default:float=0.7", 1.375F, 0.5F, 0.2F},
                 {"vaddressmode:string=constant default:float=0.7", 0.375F, 1.5F, 0.7F},
                 {"filtertype:string=closest", 0.49F, 0.5F, 0.2F},
                 {"filtertype:string=cubic", 0.375F, 0.5F, (4 * 0.2F + 0.8F) / 6},
                 {"filtertype:string=cubic", 0.5F, 0.5F, (23 * (0.2F + 0.8F) + 0.4F) / 48}};
    for (size_t i = 0; i < KR_COUNT(cases); i++)
        expect_at(image_input(text("file:filename=t.exr %s", cases[i].inputs)), cases[i].u,
                  cases[i].v, cases[i].expected, cases[i].inputs);
    const char *usd = mtlx_node("UsdUVTexture n multioutput",
                                "file:filename=t.exr scale:color4=2,2,2,1 bias:color4=0.1,0,0,0");
    expect_at(&mtlx_keys("coat_weight:float@n.r", usd)->coat_weight, 0.375F, 0.5F, 0.5, "USD's");
    const char *sized =
        "<tiledimage name='n' type='float'><input name='file' type='filename' value='t.exr'/>"
        "<input name='realworldimagesize' type='vector2' value='4, 4' unit='inch'/>"
        "<input name='realworldtilesize' type='vector2' value='1, 1' unit='foot'/></tiledimage>";
    expect_at(&mtlx_keys("coat_weight:float@n", sized)->coat_weight, 0.125F, 0.5F, 0.2,
              "real sizes");
}

Test(materialx_files, textures_are_found_beside_the_folder_and_after_a_move) {
    cr_assert(mkdir("materials", 0700) == 0 && mkdir("textures", 0700) == 0);
    write_grey("textures/a.exr", 0.1F);
    write_grey("textures/b.1001.exr", 0.2F);
    write_grey("materials/c.exr", 0.3F);
    write_grey("materials/d.1001.exr", 0.4F);
    const char *const names[] = {"textures/a.exr", "textures\\b.<UDIM>.exr", "C:\\Work\\C.exr",
                                 "C:\\Work\\D.<UDIM>.exr"};
    for (size_t i = 0; i < KR_COUNT(names); i++) {
        const kr_openpbr_params *keys = NULL;
        mtlx_write("coat_weight:float@n",
                   mtlx_node("image n float", text("file:filename=%s", names[i])));
        cr_assert_eq(rename("m.mtlx", "materials/m.mtlx"), 0);
        assert_ok(mtlx_read("materials/m.mtlx", &keys));
        expect_at(&keys->coat_weight, 0.5F, 0.5F, 0.1 * (double)(i + 1), names[i]);
    }
    const kr_openpbr_params *keys = NULL;
    mtlx_write("coat_weight:float@n", mtlx_node("image n float", "file:filename=gone.<UDIM>.exr"));
    expect_refusal(mtlx_read("m.mtlx", &keys), "no tile of \"gone.<UDIM>.exr\"");
}

Test(materialx_files, every_udim_tile_is_listed_among_the_scenes_assets) {
    write_grey("t.1001.exr", 0);
    write_grey("t.1002.exr", 0);
    mtlx_write("coat_weight:float@n", mtlx_node("image n float", "file:filename=t.<UDIM>.exr"));
    kr_file_list files = {.arena = &arena};
    const kr_document document = {.path = "scene.json", .files = &files};
    kr_openpbr_params keys = {.file = "m.mtlx"};
    assert_ok(kr_materialx_read(&(kr_reader){&document, &arena, &error, NULL}, NULL, &keys));
    cr_assert_eq(files.paths.count, 2);
    cr_expect_str_eq(files.paths.items[1], "t.1002.exr");
}

/* A definition of the node `scaled`, which multiplies `x` by `by`, or by default by 0.5. */
#define SCALED                                                                                     \
    "<nodedef name='ND' node='scaled'><input name='x' type='float'/>"                              \
    "<input name='by' type='float' value='0.5'/><output name='out' type='float'/></nodedef>"       \
    "<nodegraph name='NG' nodedef='ND'><multiply name='m' type='float'>"                           \
    "<input name='in1' type='float' interfacename='x'/>"                                           \
    "<input name='in2' type='float' interfacename='by'/></multiply>"                               \
    "<output name='out' type='float' nodename='m'/></nodegraph>"

Test(materialx_files, each_use_of_a_defined_node_has_its_own_inputs) {
    const char *nodes = text(SCALED "%s%s", mtlx_node("scaled inner float", "x:float=0.8"),
                             mtlx_node("scaled n float", "x:float@inner by:float=0.25"));
    expect_near(mtlx_keys("coat_weight:float@n", nodes)->coat_weight.value[0], 0.1, 1e-6, "nested");
}

Test(materialx_files, shared_nodes_are_compiled_once_and_cyclic_graphs_are_refused) {
    const char *nodes = mtlx_node("ramplr n0 float", "valuer:float=1");
    for (int i = 1; i <= 60; i++)
        nodes = text(
            "%s%s", nodes,
            mtlx_node(text("max n%d float", i), text("in1:float@n%1$d in2:float@n%1$d", i - 1)));
    expect_at(&mtlx_keys("coat_weight:float@n60", nodes)->coat_weight, 0.3F, 0, 0.3,
              "60 doublings");
    const kr_openpbr_params *keys = NULL;
    mtlx_write(
        "coat_weight:float@n",
        "<nodedef name='ND' node='again'><output name='out' type='float'/></nodedef>"
        "<nodegraph name='NG' nodedef='ND'><again name='a' type='float'/>"
        "<output name='out' type='float' nodename='a'/></nodegraph><again name='n' type='float'/>");
    expect_refusal(mtlx_read("m.mtlx", &keys), "cycle");
    nodes = mtlx_node("ramplr n0 float", "valuer:float=1");
    for (int i = 1; i <= 8; i++)
        nodes = text("%s%s%s", nodes,
                     mtlx_node(text("heighttonormal h%d vector3", i), text("in:float@n%d", i - 1)),
                     mtlx_node(text("extract n%d float", i), text("in:vector3@h%d", i)));
    mtlx_write("coat_weight:float@n8", nodes);
    expect_refusal(mtlx_read("m.mtlx", &keys), "more than 2048 operations");
}

#define SHADER(name, weight)                                                                       \
    "<open_pbr_surface name='" name "' type='surfaceshader'>"                                      \
    "<input name='coat_weight' type='float' value='" weight "'/></open_pbr_surface>"
#define MATERIAL(connection)                                                                       \
    "<surfacematerial name='m' type='material'>"                                                   \
    "<input name='surfaceshader' type='surfaceshader' " connection "/></surfacematerial>"

static kr_status read_document(const char *prologue, const char *body,
                               const kr_openpbr_params **keys) {
    write_text("m.mtlx", text("%s<materialx version='1.39'>%s</materialx>", prologue, body));
    return mtlx_read("m.mtlx", keys);
}

Test(materialx_files, the_shader_is_the_one_that_the_material_uses) {
    const kr_openpbr_params *keys = NULL;
    assert_ok(read_document("",
                            SHADER("spare", "1") "<nodegraph name='g'>" SHADER(
                                "s", "0.5") "<output name='out' type='surfaceshader' "
                                            "nodename='s'/></nodegraph>" MATERIAL("nodegraph='g'"),
                            &keys));
    cr_expect_eq(keys->coat_weight.value[0], 0.5F);
    const char *mixed =
        SHADER("s", "1") "<mix name='both' type='surfaceshader'/>" MATERIAL("nodename='both'");
    expect_refusal(read_document("", mixed, &keys), "mix \"both\"");
}

Test(materialx_files, exporter_mistakes_are_read_as_materialx_reads_them_with_a_warning) {
    const kr_openpbr_params *keys = mtlx_keys("coat_weight:float=0.25 coat_weight:float=1", "");
    cr_expect_eq(keys->coat_weight.value[0], 0.25F);
    expect_contains(warnings, "m.mtlx:4: \"coat_weight\" is given twice");
    keys = mtlx_keys("coat_weight:float@n", mtlx_node("constant n color3", "value:color3=0.5,0,1"));
    cr_expect_eq(keys->coat_weight.value[0], 0.5F);
    expect_contains(warnings, "using the first");
}

Test(materialx_files, xml_entities_are_refused_by_name_and_other_xml_is_read) {
    const kr_openpbr_params *keys = NULL;
    write_text("outside.xml", SHADER("s", "1"));
    const char *cases[][3] = {
        {"<!DOCTYPE materialx [<!ENTITY half '0.5'>]>", SHADER("s", "&half;"), "entity \"half\""},
        {"<!DOCTYPE materialx [<!ENTITY file SYSTEM 'outside.xml'>]>", "&file;", "entity \"file\""},
        {"<!DOCTYPE materialx SYSTEM 'outside.xml'>", SHADER("s", "&half;"), "entity \"half\""},
        {"<!DOCTYPE materialx [<!ATTLIST input value CDATA '1'>]>", SHADER("s", "1"), "DOCTYPE"}};
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        expect_refusal(read_document(cases[i][0], cases[i][1], &keys), cases[i][2]);
        expect_contains(message(), "m.mtlx");
    }
    assert_ok(read_document("<!DOCTYPE materialx SYSTEM 'outside.xml'><!-- it's <a \"note -->",
                            "<look name='a' doc=\"it's 1 < 2 &amp; > 0\"/>" SHADER("s", "0.&#53;"),
                            &keys));
    cr_expect_eq(keys->coat_weight.value[0], 0.5F);
}

Test(materialx_files, a_file_in_another_format_is_named_in_the_error) {
    const kr_openpbr_params *params = NULL;
    write_text("skin.blend", "BLENDER-v402");
    cr_assert_eq(mtlx_read("skin.blend", &params), KR_ERROR_INPUT);
    expect_contains(message(), "this is a Blender file");
    expect_contains(message(), "export the material as MaterialX");
}
