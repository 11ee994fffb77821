/* Shaders in HLSL, GLSL and Slang. These tests need Slang, so only `./run shaders` runs them. */
#include "support/program.h"
#include "support/rendering.h"

#include <stdlib.h>

SUITE(shaders);

#define EXAMPLE SOURCE_DIR "/docs/examples/hair."
#define SHADE "void keratin_shade(KeratinInput i, inout KeratinOutput o) "
#define EVAL KERATIN "bsdf eval m.json "

static void write_material(const char *parameters) {
    write_text("m.json", json("{'type': 'plugin', 'parameters': {%s}}", parameters));
}

/* The number in one column of a row of CSV, counted from 0 after the header. */
static double cell(const char *csv, int row, int column) {
    for (int i = 0; i <= row; i++)
        csv = strchr(csv, '\n') + 1;
    for (int i = 0; i < column; i++)
        csv = strchr(csv, ',') + 1;
    return strtod(csv, NULL);
}

enum { RED_COLUMN = 7, COLUMNS = 25 };

/* A shader must give this colour, whatever the directions. */
static void expect_color(const char *plugin, double red, double green, double blue) {
    cr_assert_eq(run(text(EVAL "--count 1 --plugin '%s'", plugin)), 0, "%s", err);
    const double expected[] = {red, green, blue};
    for (int c = 0; c < 3; c++)
        expect_near(cell(out, 0, RED_COLUMN + c), expected[c], 1e-5 * (1 + expected[c]),
                    "%s, channel %d", plugin, c);
}

Test(shaders, both_examples_match_the_twin_in_c) {
    write_material("'Width': 0.1, 'Color': '#c08040'");
    expect_run(0, EVAL "--count 500 --plugin " TWIN);
    const char *twin = out, *languages[] = {"hlsl", "glsl"};
    for (size_t i = 0; i < KR_COUNT(languages); i++) {
        cr_assert_eq(run(text(EVAL "--count 500 --plugin " EXAMPLE "%s", languages[i])), 0, "%s",
                     err);
        for (int at = 0; at < 500 * COLUMNS; at++) {
            const double expected = cell(twin, at / COLUMNS, at % COLUMNS);
            if (fabs(cell(out, at / COLUMNS, at % COLUMNS) - expected) >
                1e-4 * fabs(expected) + 1e-7)
                cr_assert_fail("%s differs in row %d, column %d", languages[i], at / COLUMNS,
                               at % COLUMNS);
        }
    }
}

Test(shaders, the_example_renders_as_its_twin_does_with_shadows_and_wide_lights) {
    write_text("s.json", json("%s", fur_ball("'type': 'plugin'",
                                             "'lights': {'sky': {'type': 'environment'}}")));
#define RENDER                                                                                     \
    KERATIN "render s.json --samples 2 --set render.integrator=realtime --set "                    \
            "render.realtime.shadows.type=voxels --set render.realtime.sky.type=directions "
    expect_run(0,
               RENDER "--plugin " TWIN " -o twin.exr && " RENDER "--plugin " EXAMPLE
                      "hlsl -o hlsl.exr && " KERATIN "compare twin.exr hlsl.exr --max-rmse 1e-6");
    cr_expect_gt(read_picture("hlsl.exr").mean[0], 0.01);
}

Test(shaders, hlsl_mixes_scalars_and_vectors_of_every_size) {
    const char *scalars[] = {"2", "2.0", "2u", "two", "int(two)"};
    const char *source = SHADE "{ float two = 2, sum = 0;";
    for (int size = 2; size <= 4; size++)
        for (size_t i = 0; i < KR_COUNT(scalars); i++)
            source = text("%s\n#define S %s\n{ float%d v = 1; v += S; v -= S; v *= S; v /= S;"
                          "v = (S + v - S) * S / S; v = max(min(S, v), 0) * min(max(S, v), S);"
                          "sum += (dot(v, S) + dot(S, v)) / (8 * %d); }\n#undef S\n",
                          source, scalars[i], size, size);
    write_text("a.hlsl", text("%s o.r = float3(sum, max(int2(1, 3), 2).x,"
                              "saturate(sqrt(-1 - two)) + max(4, sqrt(-1 - two))); }",
                              source));
    write_material("");
    expect_color("a.hlsl", 15, 2, 4);
}

Test(shaders, hlsl_uniforms_of_every_kind_become_parameters_with_their_defaults) {
    write_text(
        "a.hlsl",
        "static const float K = 2;\n"
        "struct Light { float3 color; float weights[2]; };\n"
        "cbuffer B : register(b0) { half gain = K * 0.25, unset; int count; bool is_on = true;\n"
        "  float2x2 m; Light lights[2]; };\n"
        "uniform float4 tint = {1, 2, 3, 4};\n"
        "float plain : register(c3) = 3;\n"
        "StructuredBuffer<float> unread; TextureCube sky; Texture2D unused;\n" SHADE "{\n"
        "  float3 color = tint; color *= tint; // HLSL truncates\n"
        "  o.r = color * gain * plain + unset;\n"
        "  if (is_on) o.r += count * lights[1].color * lights[1].weights[1] * mul(m, float2(1, "
        "0)).y;\n}\n");
    write_material("");
    expect_color("a.hlsl", 1.5, 6, 13.5);
    write_material(
        "'gain': 0, 'count': 3, 'lights_1_color': [1, 2, 4], 'lights_1_weights': [0, 0.5], "
        "'m': [[1, 10], [100, 1000]]");
    expect_color("a.hlsl", 15, 30, 60);
    write_material("'is_on': false, 'tint': 2, 'count': 3, 'm': 1, 'lights_1_color': 1, "
                   "'lights_1_weights': 1");
    expect_color("a.hlsl", 6, 6, 6);
    write_material("'tint': [1, 2, 3]");
    expect_run(2, EVAL "--plugin a.hlsl");
    expect_contains(err, "expected 4 numbers");
}

Test(shaders, glsl_has_its_own_uniforms_matrices_and_functions) {
    write_text("a.glsl",
               "#version 450\nprecision highp float;\nfloat variable = 2.0;\n"
               "uniform vec3 tint = vec3(1, 2, 3);\nuniform mat2 m;\n"
               "layout(std140, binding = 1) uniform Hair { float gain; } hair;\n" SHADE
               "{ o.tt = tint * variable + hair.gain * (m * vec2(1, 0)).y + mod(-1.0, 4.0); }\n");
    write_material("'gain': 2, 'm': [1, 10, 100, 1000]");
    expect_color("a.glsl", 25, 27, 29);
}

Test(shaders, glsl_constructs_and_inverts_matrices_as_its_specification_says) {
    write_text("a.glsl",
               "const mat3 I = mat3(1.0);\n" SHADE "{\n"
               "  mat3 m = mat3(0, 2, 1, 3, 0, 1, 1, 1, 5) * mat3(mat4(2));\n"
               "  o.r = inverse(m) * (m * (I * vec3(1, 2, 3))) + (mat4(m) * vec4(0, 0, 0, 1)).w;\n"
               "  o.r.xy += inverse(mat2(vec4(1, 0, 1, 1))) * (mat3x2(10.0) * vec3(3, 1, 7)); }\n");
    write_material("");
    expect_color("a.glsl", 22, 13, 4);
}

Test(shaders, a_whole_fragment_shader_compiles_and_its_adapter_sets_its_inputs) {
    write_exr("t.exr", 1, 2, (float[]){1, 0, 0, 2, 0, 0});
    write_text("whole.frag",
               "#version 450\nlayout(constant_id = 0) const int N = 3;\n"
               "layout(constant_id = 1) const float K = 0.5;\nuniform sampler2D map;\n"
               "layout(location = 0) in vec2 uv, unread;\nflat in int id;\nvarying float old;\n"
               "in Named { float a; } named;\nin Bare { float b, c; };\nout vec4 color;\n"
               "vec3 shade(in float x) { return vec3(x * N + K, named.a + b, texture(map, uv).r +\n"
               "  texelFetch(map, textureSize(map, 0) - 1, 0).r); }\n"
               "void main() { if (!gl_FrontFacing) discard; color = vec4(shade(c), id); }\n");
    write_text("a.glsl", "#include \"whole.frag\"\n" SHADE
                         "{ uv = vec2(0.5); named.a = 1.0; b = 4.0; o.r = shade(2.0); }");
    write_material("'map': {'file': 't.exr'}");
    expect_color("a.glsl", 6.5, 5, 3.5);
    write_text("a.glsl",
               "#include \"whole.frag\"\n" SHADE "{ uv = i.uv; named.a = 1.0; o.r = shade(2.0); }");
    expect_run(2, EVAL "--plugin a.glsl");
    expect_contains(err, "reads its input \"b\"");
}

Test(shaders, hlsl_reads_a_texture_in_each_usual_way) {
    write_exr("t.exr", 1, 2, (float[]){1, 0, 0, 2, 0, 0});
    write_text("a.usf", "Texture2D t; SamplerState s; sampler2D old;\n" SHADE
                        "{ float2 uv = 0.5; o.r = float3(t[uint2(0, 1)].r, tex2D(old, uv).r,\n"
                        "  t.SampleBias(s, uv, 1).r + t.SampleGrad(s, uv, ddx(uv), ddy(uv)).r); }");
    write_material("'t': {'file': 't.exr'}, 'old': {'file': 't.exr'}");
    expect_color("a.usf", 2, 1.5, 3);
}

Test(shaders, dividing_by_zero_or_indexing_past_an_array_does_not_crash) {
    write_text("a.hlsl", "int n, m = 7; static const float W[2] = {5, 6};\n" SHADE
                         "{ int2 q = int2(m, 9) / int2(2, n);\n"
                         "  o.r = float3(W[i.strand % uint(n)], q.x - q.y + m * 3 / 2 % 4,\n"
                         "               (n - 2147483647 - 1) % (n - 1) + m / 2.0); }");
    write_material("");
    expect_color("a.hlsl", 5, 6, 3.5);
}

Test(shaders, a_nan_is_reported_and_stops_a_fit) {
    write_text("a.hlsl", "float width;\n" SHADE "{ o.r = exp(-1 / width) / width; }");
    write_text("s.json", json("%s", fur_ball("'type': 'hair'", SUN("[1, 0.4, 0.1]"))));
    const char *patches[] = {"", ", 'render': {'integrator': 'realtime'}"};
    for (size_t i = 0; i < KR_COUNT(patches); i++) {
        write_text("p.json", json("{'materials': {'m': {'type': 'plugin'}}%s}", patches[i]));
        expect_run(2, KERATIN "fit s.json --width 8 --plugin a.hlsl --candidate p.json");
        expect_contains(err, "not a number, and count as black");
        expect_contains(err, "starting values");
    }
}

Test(shaders, a_file_as_editors_save_it_compiles_the_same) {
    expect_run(0, "mkdir 'my $haders' inc");
    write_text("inc/k.hlsli", "\xef\xbb\xbfstatic const float K = 0.5; // \xe9\r\n");
    write_text("my $haders/Hair Shader.HLSL",
               "\xef\xbb\xbf#include <k.hlsli>\r\n" SHADE "{\r\n  o.r = K;\r\n}");
    write_material("");
    setenv("KERATIN_SHADER_PATH", "absent:inc", 1);
    expect_color("my $haders/Hair Shader.HLSL", 0.5, 0.5, 0.5);
}

Test(shaders, textures_are_bound_by_name_with_v_running_down) {
    write_exr("t.exr", 1, 4, (float[]){1, 0, 0, 2, 0, 0, 4, 0, 0, 8, 0, 0});
    write_text("a.slang",
               "Texture2D<float4> flat; Texture3D<float> volume; SamplerState s;\n" SHADE
               "{ o.r = float3(flat.Sample(s, float2(0.5, 0.25)).r, flat.Load(int3(0, 3, 0)).r,\n"
               "  volume.SampleLevel(s, float3(0.5, 1, 0.5), 0)); }\n");
    write_material("'flat': {'file': 't.exr'}, 'volume': {'file': 't.exr', 'slices': 2}");
    expect_color("a.slang", 1.5, 8, 5);
    write_text(
        "s.json",
        json("%s",
             fur_ball(text("'type': 'plugin', 'parameters': {%s}",
                           "'flat': {'file': 't.exr'}, 'volume': {'file': 't.exr', 'slices': 2}"),
                      SUN("[1, 0.4, 0.1]"))));
    write_text("s.obj", "v 0 0 0\nv 0 1 0\nl 1 2\n");
    expect_run(0,
               KERATIN "check s.json --plugin a.slang --set 'objects.bare={\"type\": \"strands\", "
                       "\"file\": \"s.obj\", \"width\": 0.1, \"material\": \"m\"}'");
    expect_contains(err, "objects.bare has no root UVs");
    write_material("'flat': {'file': 't.exr'}");
    expect_run(2, EVAL "--plugin a.slang");
    expect_contains(err, "reads the texture \"volume\"");
}

/* The shader is that of docs/baking.md. */
Test(shaders, a_baked_table_bound_to_a_shader_renders_as_its_material_does) {
    write_text(
        "a.glsl",
        "uniform sampler3D scattering;\nconst float PI = 3.14159265;\n" SHADE "{\n"
        "  float sin_i = dot(i.to_light, i.tangent), sin_o = dot(i.to_viewer, i.tangent);\n"
        "  float cos_phi = clamp((dot(i.to_light, i.to_viewer) - sin_i * sin_o) *\n"
        "      inversesqrt(max((1.0 - sin_i * sin_i) * (1.0 - sin_o * sin_o), 1e-9)), -1.0, 1.0);\n"
        "  float theta_o = asin(sin_o), x = asin(sin_i) + theta_o;\n"
        "  o.r = texture(scattering, vec3(0.5 + 0.5 * sign(x) * sqrt(abs(x) / PI), acos(cos_phi) / "
        "PI,\n"
        "      theta_o / PI + 0.5)).rgb;\n}\n");
    write_text("s.json",
               json("%s", fur_ball("'type': 'hair', 'far_field': true", SUN("[1, 0.4, 0.1]"))));
    write_text("p.json", json("{'materials': {'m': {'type': 'plugin', 'parameters': {'scattering': "
                              "{'file': 'tables/scattering.exr'}}}}}"));
    expect_run(0, KERATIN
               "bsdf bake s.json --material m -o tables --size 64 && " KERATIN
               "assess s.json --set render.integrator=direct --samples 256 --max-samples 256 "
               "--candidate p.json --plugin a.glsl --max-mean-error 0.02 --no-error-budget");
}

/* A uniform sky of radiance 2 gives any surface 2 pi lux. The card fills the view, with v = 0.25 at
 * the middle of its upper half. */
Test(shaders, the_skys_entry_is_used_for_harmonics) {
    write_text("a.hlsl",
               SHADE "{ o.r = 0; }\n"
                     "void keratin_sky(KeratinInput i, KeratinSky sky, inout KeratinOutput o) {\n"
                     "  o.r = float3(keratin_sky_radiance(sky, i.tangent).r,\n"
                     "               keratin_sky_irradiance(sky, i.normal).r, i.uv.y); }\n");
    write_text("s.json",
               json("{%s, 'materials': {'m': {'type': 'plugin'}}, 'objects': {'card': {'type': "
                    "'quad', 'size': 2, 'material': 'm', 'transform': [{'rotate_x': 90}]}}, "
                    "'lights': {'sky': {'type': 'environment', 'radiance': 2}}}",
                    front_view(2, 2, 16)));
    expect_run(0, KERATIN "render s.json --plugin a.hlsl -o a.exr --set render.integrator=realtime "
                          "--set render.realtime.sky.type=spherical_harmonics");
    const kr_float4 upper = pixel(read_picture("a.exr"), 0, 0);
    expect_near(upper[0], 2, 0.005, "radiance");
    expect_near(upper[1], 2 * M_PI, 0.01, "irradiance");
    expect_near(upper[2], 0.25, 0.01, "v");
}

Test(shaders, an_error_names_the_users_file_and_line) {
    const char *cases[][3] = {
        {"#include \"b.hlsli\"\n" SHADE "{}", "b.hlsli:3:", "missing_name"},
        {"\n#include \"absent.hlsli\"\n" SHADE "{}", "a.hlsl:2:", "absent.hlsli"},
        {"float f() { return 1; }", "a.hlsl: ", "does not define `void keratin_shade"},
        {"void keratin_shade(float x) {}", "a.hlsl", "keratin_shade"},
        {"void keratin_shade(KeratinInput i, KeratinOutput o) {}", "a.hlsl", "inout"},
        {"Texture2D t; SamplerState s;\n" SHADE "{\n  o.r = t.Gather(s, i.uv).rgb;\n}",
         "a.hlsl:3:", "'Gather' is not available"},
        {"StructuredBuffer<float> b;\n" SHADE "{ o.r = b[0]; }", "a.hlsl: ", "reads \"b\""},
        {"float w[2] = {1, 2};\n" SHADE "{ o.r = w[1]; }",
         "a.hlsl: ", "\"w\" has an initial value"},
        {"Texture2D t; SamplerState s;\n" SHADE "{\n  o.r = t.Sample(s, i.uv, int2(1, 1)).rgb;\n}",
         "a.hlsl:3:", "Sample"}};
    write_material("");
    write_text("b.hlsli", "\nfloat f() {\n  return missing_name;\n}\n");
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        write_text("a.hlsl", cases[i][0]);
        expect_run(2, EVAL "--plugin a.hlsl");
        expect_contains(err, cases[i][1]);
        expect_contains(err, cases[i][2]);
    }
    expect_run(0, "test -z \"$(ls keratin/shaders)\"");
}

Test(shaders, a_shader_is_cached_by_the_contents_of_all_its_files) {
    write_material("");
    write_text("a.hlsl", "#include \"k.hlsli\"\n" SHADE "{ o.r = K; }");
    write_text("k.hlsli", "#define K 1");
    expect_color("a.hlsl", 1, 1, 1);
    write_text("k.hlsli", "#define K 2");
    expect_color("a.hlsl", 2, 2, 2);
    setenv("KERATIN_SLANG", "/absent", 1);
    write_text("k.hlsli", "#define K 1");
    expect_color("a.hlsl", 1, 1, 1);
    write_text("k.hlsli", "#define K 3");
    expect_run(2, EVAL "--plugin a.hlsl");
    expect_contains(err, "pip install slangpy");
}

Test(shaders, it_needs_no_cache_and_says_if_it_lacks_a_compiler) {
    write_material("");
    write_text("a.hlsl", SHADE "{ o.r = 1; }");
    expect_run(2, "CXX=absent " EVAL "--plugin a.hlsl");
    expect_contains(err, "needs a C++ compiler");
    expect_run(0, "mkdir tmp && XDG_CACHE_HOME=/dev/null TMPDIR=tmp " EVAL
                  "--plugin a.hlsl && rmdir tmp");
}

Test(shaders, a_fit_turns_only_the_uniforms_that_act_smoothly) {
    write_text("a.hlsl", "cbuffer B { float4 diffuse = 0.5; float unread; int steps = 2; };\n" SHADE
                         "{ float s = dot(i.to_light, i.tangent);\n"
                         "  o.multiple = diffuse.rgb * sqrt(1 - s * s) / (3.14159265 * steps); }");
    write_text("hair.json",
               json("{'type': 'kajiya_kay', 'diffuse': [0.3, 0.2, 0.1], 'specular': 0}"));
    expect_run(0, KERATIN "bsdf fit hair.json --plugin a.hlsl");
    const cJSON *parameters = cJSON_GetObjectItem(parse_json(out), "parameters");
    cr_assert_eq(cJSON_GetArraySize(parameters), 1);
    const double expected[] = {0.6, 0.4, 0.2, 0.5};
    for (int c = 0; c < 4; c++)
        expect_near(cJSON_GetArrayItem(parameters->child, c)->valuedouble, expected[c], 1e-3,
                    "component %d", c);
}
