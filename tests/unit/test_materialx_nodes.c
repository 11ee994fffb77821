/* The values of MaterialX's nodes, on constants and on textures. */
#include "bsdf/openpbr/normals.h"
#include "support/materialx.h"

SUITE(materialx_nodes);

/* Here the UVs are `AT`, and these nodes hold the same numbers either as constants or as images:
 * the colours a = (0.2, 0.5, 0.8) and b = (0.6, 0.25, 0.1), the scalar f = 0.2, and the colours
 * with alpha a4 = (a, 0.5) and b4 = (b, 0.75). */
#define AT ((kr_uv){0.3F, 0.6F})

static char *operands(bool are_images) {
    const char *a = are_images ? "file:filename=a.exr" : "value:color3=0.2,0.5,0.8";
    const char *b = are_images ? "file:filename=b.exr" : "value:color3=0.6,0.25,0.1";
    const char *tag = are_images ? "image" : "constant";
    return text("%s%s%s%s%s", mtlx_node(text("%s a color3", tag), a),
                mtlx_node(text("%s b color3", tag), b), mtlx_node("extract f float", "in:color3@a"),
                mtlx_node("combine2 a4 color4", "in1:color3@a in2:float=0.5"),
                mtlx_node("combine2 b4 color4", "in1:color3@b in2:float=0.75"));
}

static void write_operands(void) {
    write_exr("a.exr", 1, 1, (const float[]){0.2F, 0.5F, 0.8F});
    write_exr("b.exr", 1, 1, (const float[]){0.6F, 0.25F, 0.1F});
}

typedef struct example {
    const char *tag, *type, *inputs;
    kr_float4 expected; /* as `convert` makes a colour of it */
} example;

/* The result is shifted by 2 on its way through the material, which takes no negative colour. */
static void expect_examples(const example *examples, size_t count) {
    write_operands();
    for (size_t i = 0; i < 2 * count; i++) {
        const example *e = &examples[i / 2];
        const char *nodes = text("%s%s%s%s", operands(i % 2),
                                 mtlx_node(text("%s n %s", e->tag, e->type), e->inputs),
                                 mtlx_node("convert c color3", text("in:%s@n", e->type)),
                                 mtlx_node("add out color3", "in1:color3@c in2:float=2"));
        const kr_input *input = &mtlx_keys("emission_color:color3@out", nodes)->emission_color;
        expect_lanes(kr_input_color(input, AT) - 2, e->expected, 2e-4,
                     text("%s(%s) of %s", e->tag, e->inputs, i % 2 ? "images" : "constants"));
    }
}

#define A "in:color3@a"
#define AB "in1:color3@a in2:color3@b"
#define GREY(x)                                                                                    \
    { x, x, x }

Test(materialx_nodes, arithmetic_has_the_specified_values) {
    const example examples[] = {
        {"add", "color3", AB, {0.8F, 0.75F, 0.9F}},
        {"subtract", "color3", AB, {-0.4F, 0.25F, 0.7F}},
        {"multiply", "color3", AB, {0.12F, 0.125F, 0.08F}},
        {"multiply", "color3", "in2:color3@b", GREY(0)},
        {"divide", "color3", "in1:color3@a in2:float@f", {1, 2.5F, 4}},
        {"divide", "color3", "in1:color3@a in2:float=0", GREY(0)},
        {"modulo", "color3", "in1:color3@a in2:float=-0.3", {-0.1F, -0.1F, -0.1F}},
        {"invert", "color3", A, {0.8F, 0.5F, 0.2F}},
        {"invert", "color3", A " amount:color3@b", {0.4F, -0.25F, -0.7F}},
        {"power", "color3", "in1:color3@a in2:float=2", {0.04F, 0.25F, 0.64F}},
        {"power", "float", "in1:float=-2 in2:float@f", GREY(0)},
        {"safepower", "float", "in1:float=-32 in2:float@f", GREY(-2)},
        {"min", "color3", AB, {0.2F, 0.25F, 0.1F}},
        {"max", "color3", AB, {0.6F, 0.5F, 0.8F}},
        {"clamp", "color3", A " low:float=0.3 high:float=0.7", {0.3F, 0.5F, 0.7F}},
        {"absval", "vector2", "in:vector2=-0.5,0.25", {0.5F, 0.25F, 0}},
        {"sign", "vector3", "in:vector3=-3,0,2", {-1, 0, 1}},
        {"floor", "vector3", "in:vector3=-0.5,1,1.7", {-1, 1, 1}},
        {"ceil", "vector3", "in:vector3=-0.5,1,1.2", {0, 1, 2}},
        {"round", "color3", "in:color3@b", {1, 0, 0}},
        {"fract", "vector3", "in:vector3=-0.25,1,1.5", {0.75F, 0, 0.5F}},
        {"trianglewave", "float", "in:float=-1.7", GREY(0.3F)},
        {"sqrt", "float", "in:float@f", GREY(0.44721F)},
        {"ln", "float", "in:float@f", GREY(-1.60944F)},
        {"exp", "float", "in:float@f", GREY(1.22140F)},
        {"sin", "float", "in:float@f", GREY(0.19867F)},
        {"cos", "float", "in:float@f", GREY(0.98007F)},
        {"tan", "float", "in:float@f", GREY(0.20271F)},
        {"asin", "float", "in:float@f", GREY(0.20136F)},
        {"acos", "float", "in:float@f", GREY(1.36944F)},
        {"atan2", "float", "iny:float@f inx:float=-0.2", GREY(3 * KR_PI / 4)}};
    expect_examples(examples, KR_COUNT(examples));
}

Test(materialx_nodes, channels_and_conditionals_have_the_specified_values) {
    const example examples[] = {
        {"extract", "float", "in:color4@a4 index:integer=3", GREY(0.5F)},
        {"extract", "float", A " index:integer=2", GREY(0.8F)},
        {"combine2", "vector2", "in1:float=0.7 in2:float@f", {0.7F, 0.2F, 0}},
        {"combine2", "vector4", "in1:vector2=1,2 in2:vector2=3,4", {1, 2, 3}},
        {"combine3", "color3", "in1:float=0.7 in3:float@f", {0.7F, 0, 0.2F}},
        {"combine4", "color4", "in1:float=1 in2:float@f in3:float=3 in4:float=4", {1, 0.2F, 3}},
        {"convert", "vector2", A, {0.2F, 0.5F, 0}},
        {"convert", "boolean", "in:integer=7", GREY(1)},
        {"swizzle", "color3", A " channels:string=b1r", {0.8F, 1, 0.2F}},
        {"ifgreater", "color3", AB " value1:float@f value2:float=0.1", {0.2F, 0.5F, 0.8F}},
        {"ifgreater", "color3", AB " value1:float@f value2:float@f", {0.6F, 0.25F, 0.1F}},
        {"ifgreatereq", "color3", AB " value1:float@f value2:float@f", {0.2F, 0.5F, 0.8F}},
        {"ifequal", "color3", AB " value1:float@f", {0.6F, 0.25F, 0.1F}},
        {"ifequal", "color3", AB " value1:boolean=true value2:boolean=true", {0.2F, 0.5F, 0.8F}},
        {"switch", "color3", AB " which:float@f", {0.2F, 0.5F, 0.8F}},
        {"switch", "color3", AB " which:float=1.9", {0.6F, 0.25F, 0.1F}},
        {"and", "boolean", "in1:boolean=true", GREY(0)},
        {"or", "boolean", "in1:boolean=true", GREY(1)},
        {"xor", "boolean", "in1:boolean=true in2:boolean=true", GREY(0)},
        {"not", "boolean", "", GREY(1)}};
    expect_examples(examples, KR_COUNT(examples));
    const char *nodes = text("%s%s", operands(true), mtlx_node("separate3 n multioutput", A));
    const kr_openpbr_params *keys =
        mtlx_keys("coat_weight:float@n.outb fuzz_weight:float@n.outg", nodes);
    expect_near(kr_input_scalar(&keys->coat_weight, AT), 0.8, 1e-6, "outb");
    expect_near(kr_input_scalar(&keys->fuzz_weight, AT), 0.5, 1e-6, "outg");
}

/* a has the hue 7/12, the saturation 0.75 and the value 0.8. Its default luminance is 0.43444. */
Test(materialx_nodes, adjustments_have_the_specified_values) {
    const example examples[] = {
        {"remap", "color3", A " inlow:float=0.4 inhigh:float=0.6 outhigh:float=2", {-2, 1, 4}},
        {"range",
         "color3",
         A " inlow:float=0.4 inhigh:float=0.8 gamma:float=0.5",
         {-0.25F, 0.0625F, 1}},
        {"range",
         "color3",
         A " inlow:float=0.4 inhigh:float=0.6 doclamp:boolean=true",
         {0, 0.5F, 1}},
        {"smoothstep", "color3", A " low:float=0.4 high:float=0.8", {0, 0.15625F, 1}},
        {"contrast", "color3", A " amount:float=2", {-0.1F, 0.5F, 1.1F}},
        {"luminance", "color3", A, GREY(0.43444F)},
        {"saturate", "color3", A " amount:float=0.5 lumacoeffs:color3=0,1,0", {0.35F, 0.5F, 0.65F}},
        {"rgbtohsv", "color3", A, {7.F / 12, 0.75F, 0.8F}},
        {"hsvtorgb", "color3", A, {0.72F, 0.8F, 0.4F}},
        {"hsvadjust", "color3", A " amount:vector3=0.5,1,0.5", {0.4F, 0.25F, 0.1F}},
        {"colorcorrect", "color3", A " hue:float=0.5", {0.8F, 0.5F, 0.2F}},
        {"colorcorrect", "color3", A " saturation:float=0", GREY(0.43444F)},
        {"colorcorrect",
         "color3",
         A " gamma:float=0.5 lift:float=0.5 gain:float=2 contrast:float=2 contrastpivot:float=1 "
           "exposure:float=-1",
         {0.54F, 0.75F, 1.14F}}};
    expect_examples(examples, KR_COUNT(examples));
}

#define LAYERS "fg:color3@a bg:color3@b"
#define LAYERS4 "fg:color4@a4 bg:color4@b4"

Test(materialx_nodes, compositing_has_the_specified_values) {
    const example examples[] = {{"mix", "color3", LAYERS " mix:float@f", {0.52F, 0.3F, 0.24F}},
                                {"plus", "color3", LAYERS " mix:float=0.5", {0.7F, 0.5F, 0.5F}},
                                {"minus", "color3", LAYERS, {0.4F, -0.25F, -0.7F}},
                                {"difference", "color3", LAYERS, {0.4F, 0.25F, 0.7F}},
                                {"burn", "color3", LAYERS, {-1, -0.5F, -0.125F}},
                                {"dodge", "color3", LAYERS, {0.75F, 0.5F, 0.5F}},
                                {"screen", "color3", LAYERS, {0.68F, 0.625F, 0.82F}},
                                {"overlay", "color3", LAYERS, {0.36F, 0.25F, 0.16F}},
                                {"inside", "color3", A " mask:float@f", {0.04F, 0.1F, 0.16F}},
                                {"outside", "color3", A " mask:float@f", {0.16F, 0.4F, 0.64F}},
                                {"premult", "color4", "in:color4@a4", {0.1F, 0.25F, 0.4F}},
                                {"unpremult", "color4", "in:color4@a4", {0.4F, 1, 1.6F}},
                                {"over", "color4", LAYERS4, {0.5F, 0.625F, 0.85F}},
                                {"matte", "color4", LAYERS4, {0.4F, 0.375F, 0.45F}},
                                {"disjointover", "color4", LAYERS4, {0.6F, 0.66667F, 0.86667F}},
                                {"in", "color4", LAYERS4, {0.15F, 0.375F, 0.6F}},
                                {"out", "color4", LAYERS4, {0.05F, 0.125F, 0.2F}},
                                {"mask", "color4", LAYERS4, {0.3F, 0.125F, 0.05F}}};
    expect_examples(examples, KR_COUNT(examples));
}

#define PLACEMENT "pivot:vector2=0.1,0.2 scale:vector2=2,4 rotate:float=90 offset:vector2=0.1,0"

Test(materialx_nodes, vectors_and_patterns_have_the_specified_values) {
    const example examples[] = {
        {"normalize", "vector2", "in:vector2=3,4", {0.6F, 0.8F, 0}},
        {"normalize", "vector3", "in:vector3=2,-1,2", {2.F / 3, -1.F / 3, 2.F / 3}},
        {"magnitude", "float", "in:vector2=1,1", GREY(1.41421F)},
        {"distance", "float", "in1:vector3@a in2:vector3@b", GREY(0.84410F)},
        {"dotproduct", "float", "in1:vector4@a4 in2:vector4@b4", GREY(0.7F)},
        {"crossproduct", "vector3", "in1:vector3@a in2:vector3@b", {-0.15F, 0.46F, -0.25F}},
        {"reflect", "vector3", "in:vector3@a normal:vector3@b", {-0.19F, 0.3375F, 0.735F}},
        {"rotate2d", "vector2", "in:vector2=1,0 amount:float=90", {0, -1, 0}},
        {"rotate3d",
         "vector3",
         "in:vector3@a amount:float=90 axis:vector3=0,0,2",
         {0.5F, -0.2F, 0.8F}},
        {"place2d", "vector2", PLACEMENT, {0.1F, 0.1F, 0}},
        {"place2d", "vector2", PLACEMENT " operationorder:integer=1", {0.3F, 0.175F, 0}},
        {"UsdTransform2d",
         "vector2",
         "in:vector2=1,0 scale:vector2=2,1 rotation:float=90 translation:vector2=1,0",
         {1, 2, 0}},
        {"texcoord", "vector3", "", {0.3F, 0.6F, 0}},
        {"ramplr", "float", "valuel:float@f valuer:float=1.2", GREY(0.5F)},
        {"ramplr", "float", "valuer:float=1 texcoord:vector2=0,0", GREY(0.3F)},
        {"ramptb", "float", "valueb:float@f valuet:float=1.2", GREY(0.8F)},
        {"ramp4",
         "color3",
         "valuetl:color3=1,0,0 valuetr:color3=0,1,0 valuebr:color3=0,0,1",
         {0.42F, 0.18F, 0.12F}},
        {"splitlr", "float", "valuel:float@f valuer:float=1", GREY(0.2F)},
        {"splittb", "float", "valueb:float@f valuet:float=1", GREY(1)},
        {"checkerboard", "color3", "color1:color3@a uvtiling:vector2=2,2", {0.2F, 0.5F, 0.8F}},
        {"checkerboard", "color3", "color2:color3@a", {0.2F, 0.5F, 0.8F}},
        {"ramp", "color4", "", GREY(0.216F)},
        {"ramp",
         "color4",
         "interpolation:integer=0 num_intervals:integer=3 interval2:float=0.2 color2:color4@a4 "
         "interval3:float=0.4 color3:color4@b4",
         {0.4F, 0.375F, 0.45F}}};
    expect_examples(examples, KR_COUNT(examples));
}

Test(materialx_nodes, node_outputs_are_clamped_to_the_parameters_range) {
    write_operands();
    for (int are_images = 0; are_images < 2; are_images++) {
        const char *nodes =
            text("%s%s", operands(are_images), mtlx_node("contrast n color3", A " amount:float=4"));
        expect_lanes(kr_input_color(&mtlx_keys("base_color:color3@n", nodes)->base_color, AT),
                     kr_vec(0, 0.5F, 1), 1e-6, "base_color");
    }
    cr_expect_eq(mtlx_keys("coat_color:color3=0.5,1.00002,0.5", "")->coat_color.value[1], 1);
}

/* The nodes with which exporters turn the green of the image "map" over, as "flipped". */
static char *green_flip(void) {
    return text(
        "%s%s%s", mtlx_node("separate3 s multioutput", "in:vector3@map"),
        mtlx_node("invert up float", "in:float@s.outy"),
        mtlx_node("combine3 flipped vector3", "in1:float@s.outx in2:float@up in3:float@s.outz"));
}

Test(materialx_nodes, a_scaled_or_flipped_image_stays_a_plain_texture) {
    write_png("n.png", 1, 1, (const unsigned char[]){128, 64, 238});
    const char *nodes =
        text("%s%s%s%s%s",
             mtlx_node("tiledimage map vector3", "file:filename=n.png uvtiling:vector2=2,3"),
             green_flip(), mtlx_node("normalmap n vector3", "in:vector3@flipped scale:float=2"),
             mtlx_node("colorcorrect gain color3", "in:color3@map gain:float=0.5"),
             mtlx_node("invert inverse float", "in:float@s.outz"));
    const kr_openpbr_params *keys = mtlx_keys(
        "geometry_normal:vector3@n base_color:color3@gain coat_weight:float@inverse", nodes);
    cr_expect_null(keys->geometry_normal.map->graph);
    cr_expect_null(keys->base_color.map->graph);
    cr_expect_null(keys->coat_weight.map->graph);
    expect_lanes(
        kr_normalize(kr_direction_input(&keys->geometry_normal, &(kr_shape_point){.uv = AT})),
        kr_normalize(kr_vec(0, 2 * 64, 110)), 1e-5, "the normal");
    expect_lanes(kr_input_color(&keys->base_color, AT), kr_vec(128, 64, 238) / 510, 1e-6,
                 "the gain");
    expect_near(kr_input_scalar(&keys->coat_weight, AT), 17.0 / 255, 1e-6, "the channel");
    cr_expect_eq(keys->base_color.map->uv_scale[1], 3);
}

/* A point that faces +Z, with u along +X and v along +Y or, mirrored, along -Y. */
static kr_shape_point flat_point(bool is_mirrored) {
    return (kr_shape_point){.normal = {0, 0, 1},
                            .shading_normal = {0, 0, 1},
                            .tangent = {1, 0, 0},
                            .bitangent = {0, is_mirrored ? -1 : 1, 0},
                            .uv = AT};
}

static kr_vec3 mapped_normal(const char *nodes) {
    kr_shape_point point = flat_point(false);
    return kr_normal_mapped(&point,
                            &mtlx_keys("geometry_normal:vector3@n", nodes)->geometry_normal);
}

Test(materialx_nodes, normal_maps_are_scaled_mixed_and_stacked) {
    write_operands();
    const char *of_a = mtlx_node("normalmap m vector3", "in:vector3@a");
    for (int are_images = 0; are_images < 2; are_images++) {
        const char *shared = text("%s%s", operands(are_images), of_a);
        const char *scaled = mtlx_node("normalmap n vector3", "in:vector3@a scale:float@f");
        expect_lanes(mapped_normal(text("%s%s", shared, scaled)), kr_normalize(kr_vec(-0.2F, 0, 1)),
                     1e-5, "a scale from a texture");
        const char *mixed =
            text("%s%s", mtlx_node("normal flat vector3", "space:string=world"),
                 mtlx_node("mix n vector3", "fg:vector3@m bg:vector3@flat mix:float=0.5"));
        expect_lanes(mapped_normal(text("%s%s", shared, mixed)),
                     kr_vec(-sinf(KR_PI / 8), 0, cosf(KR_PI / 8)), 1e-5, "halfway to flat");
        const char *stacked =
            mtlx_node("normalmap n vector3", "in:vector3=0.5,1,1 normal:vector3@m");
        expect_lanes(mapped_normal(text("%s%s", shared, stacked)), kr_vec(-0.5F, sqrtf(0.5F), 0.5F),
                     1e-5, "one map over another");
    }
}

/* A height of 1 is a sixteenth of a unit of UV, so a ramp to 16 has a slope of 1. */
Test(materialx_nodes, height_maps_become_normals) {
    const char *ramp = mtlx_node("ramplr h float", "valuer:float=16");
    expect_lanes(mapped_normal(text("%s%s", ramp, mtlx_node("bump n vector3", "height:float@h"))),
                 kr_normalize(kr_vec(-1, 0, 1)), 2e-3, "bump");
    write_exr("h.exr", 1, 2, (const float[]){2, 2, 2, 0, 0, 0});
    const char *nodes = text("%s%s%s", mtlx_node("image h float", "file:filename=h.exr"),
                             mtlx_node("heighttonormal e vector3", "in:float@h scale:float=2"),
                             mtlx_node("normalmap n vector3", "in:vector3@e"));
    expect_lanes(mapped_normal(nodes), kr_normalize(kr_vec(0, -0.5F, 1)), 2e-3, "heighttonormal");
}

Test(materialx_nodes, a_tangent_turns_the_same_way_on_mirrored_uvs) {
    const char *nodes =
        text("%s%s%s", mtlx_node("tangent t vector3", ""), mtlx_node("normal up vector3", ""),
             mtlx_node("rotate3d n vector3", "in:vector3@t axis:vector3@up amount:float=-30"));
    const kr_openpbr_params *keys = mtlx_keys("geometry_tangent:vector3@n", nodes);
    for (int is_mirrored = 0; is_mirrored < 2; is_mirrored++) {
        kr_shape_point point = flat_point(is_mirrored);
        expect_lanes(kr_tangent_mapped(&point, &keys->geometry_tangent),
                     kr_vec(sqrtf(0.75F), 0.5F, 0), 1e-5,
                     is_mirrored ? "mirrored" : "not mirrored");
    }
}

Test(materialx_nodes, nodes_that_would_give_a_wrong_value_are_refused_by_name) {
    const char *normal = mtlx_node("normal up vector3", "");
    const char *cases[][4] = {
        {"coat_weight:float@n", "extract n float", "in:vector3@up", "which way the surface faces"},
        {"coat_weight:float@n", "dotproduct n float", "in1:vector3@up in2:vector3=0,1,0", "faces"},
        {"base_color:color3@up", "dot n float", "", "cannot be a normal"},
        {"geometry_normal:vector3@n", "texcoord n vector3", "", "through a normalmap"},
        {"geometry_normal:vector3@n", "normalmap n vector3", "space:string=object",
         "no input \"space\""},
        {"coat_weight:float@n", "add n float", "in3:float=1", "no input \"in3\""},
        {"base_color:color3@n", "texcoord n vector3", "index:integer=1", "one set of UVs"},
        {"base_color:color3@n", "geompropvalue n color3", "geomprop:string=Cd", "\"Cd\""},
        {"coat_weight:float@n.outa", "separate3 n multioutput", "in:color3=1,0,0",
         "no channel \"a\""},
        {"geometry_thin_walled:boolean@n", "ramplr n boolean", "valuer:float=1", "cannot vary"}};
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        const kr_openpbr_params *keys = NULL;
        mtlx_write(cases[i][0], text("%s%s", normal, mtlx_node(cases[i][1], cases[i][2])));
        expect_refusal(mtlx_read("m.mtlx", &keys), cases[i][3]);
    }
}

/* Random chains of the operations that the builder simplifies and sees through, against the same
 * arithmetic done directly. */
Test(materialx_nodes, simplifying_a_chain_of_arithmetic_keeps_its_value) {
    static const char *const tags[] = {"add", "subtract", "multiply", "divide"};
    static const float constants[] = {0, 1, 1, 2, -1, 0.5F};
    kr_random random = kr_random_stream(7, 0);
    write_operands();
    for (int trial = 0; trial < 100; trial++) {
        const char *nodes = text("%s%s", operands(true), mtlx_node("dot n0 color3", A));
        kr_rgb value = {0.2F, 0.5F, 0.8F};
        for (int i = 1; i <= 3; i++) {
            int op = (int)uniform(&random, 0, 4), is_swapped = (int)uniform(&random, 0, 2);
            float k = constants[(int)uniform(&random, 0, 6)];
            kr_rgb x = is_swapped ? kr_splat(k) : value, y = is_swapped ? value : kr_splat(k);
            const kr_rgb results[] = {x + y, x - y, x * y, kr_select4(y != 0, x / y, kr_splat(0))};
            value = results[op];
            const char *inputs = text("in%d:color3@n%d in%d:float=%g", 1 + is_swapped, i - 1,
                                      2 - is_swapped, (double)k);
            nodes = text("%s%s", nodes, mtlx_node(text("%s n%d color3", tags[op], i), inputs));
        }
        expect_lanes(
            kr_input_color(&mtlx_keys("emission_color:color3@n3", nodes)->emission_color, AT),
            kr_max4(value, kr_splat(0)), 1e-4, nodes);
    }
}
