/* glTF files against the equations of the specification and of Khronos's extensions. */
#include "support/gltf_writer.h"
#include "support/image_writer.h"
#include "support/rendering.h"

/* Accessors 0 to 2 are the positions, the UVs and the indices of a unit square that faces +Z. */
static void start(void) {
    enter_folder();
    gltf_floats("VEC3", 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0);
    gltf_floats("VEC2", 0, 1, 1, 1, 1, 0, 0, 0);
    gltf_accessor("SCALAR", GLTF_SHORT, "[0, 1, 2, 0, 2, 3]", "");
}

TestSuite(gltf, .init = start, .fini = leave_folder, .timeout = 600);

/* The square as mesh 0. The arguments are further attributes and further keys of its primitive. */
#define MESH(attributes, keys)                                                                     \
    "'meshes': [{'primitives': [{'attributes': {'POSITION': 0, 'TEXCOORD_0': 1" attributes         \
    "}, 'indices': 2" keys "}]}]"
#define PAINTED(attributes) MESH(attributes, ", 'material': 0") ", 'nodes': [{'mesh': 0}]"
#define UNLIT "'extensions': {'KHR_materials_unlit': {}}"
#define MATTE                                                                                      \
    "'materials': [{'pbrMetallicRoughness': {'metallicFactor': 0}, 'extensions': "                 \
    "{'KHR_materials_specular': {'specularFactor': 0}}}]"

/* A view from -4 to 4, with four pixels to a unit. */
static picture view(const char *members, const char *settings) {
    write_gltf("a.glb", members);
    return render(text("{'import': 'a.glb', %s}", front_view(8, 32, 16)),
                  text("film.transparent=true; %s", settings));
}

static kr_float4 at(picture p, double x, double y) {
    return pixel(p, (int)floor(16 + 4 * x), (int)floor(16 - 4 * y));
}

/* What is drawn must have this area and this centroid. */
static void expect_shape(picture p, double area, double x, double y) {
    double sums[3] = {0};
    for (int row = 0; row < 32; row++)
        for (int column = 0; column < 32; column++) {
            const double alpha = pixel(p, column, row)[3] / 16;
            sums[0] += alpha;
            sums[1] += alpha * (column - 15.5) / 4;
            sums[2] += alpha * (15.5 - row) / 4;
        }
    expect_near(sums[0], area, 0.03, "the area");
    if (area > 0)
        cr_expect(hypot(sums[1] / sums[0] - x, sums[2] / sums[0] - y) < 0.02,
                  "the centroid is at %g, %g, not at %g, %g", sums[1] / sums[0], sums[2] / sums[0],
                  x, y);
}

static void expect_color(kr_float4 found, double r, double g, double b) {
    cr_expect(fabs(found[0] - r) + fabs(found[1] - g) + fabs(found[2] - b) < 0.01,
              "%g %g %g, not %g %g %g", found[0], found[1], found[2], r, g, b);
}

#define QUARTER_TURN "[0, 0, 0.70710678, 0.70710678]"

Test(gltf, nodes_scale_rotate_and_translate_inside_their_parents) {
    expect_shape(
        view(MESH("", "") ", 'nodes': [{'mesh': 0, 'scale': [2, 1, 1], 'rotation': " QUARTER_TURN
                          ", 'translation': [1, 0, 0]}, "
                          "{'children': [0], 'matrix': [1,0,0,0, 0,1,0,0, 0,0,1,0, 1,-3,0,1]}]",
             ""),
        2, 1.5, -2);
    const char *scenes = MESH("", "") ", 'nodes': [{'mesh': 0}, {'mesh': 0, 'scale': [-1, 1, 1]}, "
                                      "{'mesh': 0, 'scale': [-1, 1, -1]}], "
                                      "'scene': 1, 'scenes': [{'nodes': [0, 1]}, {'nodes': [1]}, "
                                      "{'name': 'back', 'nodes': [2]}]";
    expect_shape(view(scenes, ""), 1, -0.5, 0.5);
    expect_shape(view(scenes, "import.scene='0'"), 2, 0, 0.5);
    expect_shape(view(scenes, "import.scene=back"), 0, 0, 0);
}

Test(gltf, gpu_instances_come_before_the_nodes_transform) {
    gltf_floats("VEC3", 0, 0, 0, 1, 0, 0, 0, 0, 0);
    gltf_floats("VEC3", 1, 1, 1, 1, 2, 1, 0, 0, 0);
    expect_shape(view(MESH("", "") ", 'nodes': [{'mesh': 0, 'rotation': " QUARTER_TURN
                                   ", 'extensions': {'EXT_mesh_gpu_instancing': "
                                   "{'attributes': {'TRANSLATION': 3, 'SCALE': 4}}}}]",
                      ""),
                 3, -2.5 / 3, 3.5 / 3);
}

Test(gltf, strips_fans_and_sparse_accessors_are_read) {
    gltf_accessor("SCALAR", GLTF_BYTE, "[0, 1, 3, 2]", "");
    expect_shape(view("'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'indices': 3, "
                      "'mode': 5}]}], 'nodes': [{'mesh': 0}]",
                      ""),
                 1, 0.5, 0.5);
    const int which = gltf_view((const uint8_t[]){2}, 1),
              where = gltf_view((const float[]){3, 0, 0}, 12);
    gltf_accessor("VEC3", GLTF_FLOAT, "[0,0,0, 0,-3,0, 9,9,9]",
                  text(", 'sparse': {'count': 1, 'indices': {'bufferView': %d, 'componentType': "
                       "5121}, 'values': {'bufferView': %d}}",
                       which, where));
    expect_shape(view("'meshes': [{'primitives': [{'attributes': {'POSITION': 4}, 'mode': 6}]}], "
                      "'nodes': [{'mesh': 0}]",
                      ""),
                 4.5, 1, -1);
}

static char *animated(const char *path, const char *interpolation, int output) {
    return text(
        MESH("", ", 'targets': [{'POSITION': 0}]") ", 'nodes': [{'mesh': 0, 'weights': [0]}], "
                                                   "'animations': [{'channels': [{'sampler': 0, "
                                                   "'target': {'node': 0, 'path': '%s'}}], "
                                                   "'samplers': [{'input': 3, 'output': %d, "
                                                   "'interpolation': '%s'}]}]",
        path, output, interpolation);
}

Test(gltf, animations_are_sampled_at_the_frame) {
    gltf_floats("SCALAR", 0, 2);
    const int line = gltf_floats("VEC3", -2, 0, 0, 2, 0, 0),
              turn = gltf_floats("VEC4", 0, 0, 0, 1, 0, 0, -0.8660254, -0.5),
              spline = gltf_floats("VEC3", 0, 0, 0, 0, 0, 0, 0, 4, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0),
              weights = gltf_floats("SCALAR", 0, 2);
    expect_shape(view(animated("translation", "LINEAR", line), ""), 1, 0.5, 0.5);
    expect_shape(view(animated("translation", "LINEAR", line), "frame=12"), 1, -0.5, 0.5);
    expect_shape(view(animated("translation", "LINEAR", line), "frame=12; import.fps=1"), 1, 2.5,
                 0.5);
    expect_shape(view(animated("translation", "STEP", line), "frame=47"), 1, -1.5, 0.5);
    expect_shape(view(animated("translation", "CUBICSPLINE", spline), "frame=24"), 1, 1.5, 1.5);
    expect_shape(view(animated("rotation", "LINEAR", turn), "frame=36"), 1, -0.5, 0.5);
    expect_shape(view(animated("weights", "LINEAR", weights), "frame=24"), 4, 1, 1);
}

/* The square's right side follows the second joint by half. Its own node's transform is ignored. */
Test(gltf, a_skin_blends_its_joints_after_their_inverse_bind_matrices) {
    gltf_accessor("VEC4", GLTF_BYTE, "[0,0,0,0, 0,1,0,0, 1,0,0,0, 0,0,0,0]", "");
    gltf_floats("VEC4", 1, 0, 0, 0, 0.5, 0.5, 0, 0, 0.5, 0.5, 0, 0, 1, 0, 0, 0);
    gltf_accessor("MAT4", GLTF_FLOAT,
                  "[1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1, 1,0,0,0, 0,1,0,0, 0,0,1,0, -1,0,0,1]", "");
    expect_shape(view(MESH(", 'JOINTS_0': 3, 'WEIGHTS_0': 4",
                           "") ", 'skins': [{'joints': [1, 2], 'inverseBindMatrices': 5}], "
                               "'nodes': [{'mesh': 0, "
                               "'skin': 0, 'scale': [9, 9, 9]}, {'translation': [0, -2, 0], "
                               "'children': [2]}, {'translation': [3, 0, 0]}]",
                      ""),
                 2, 1, -1.5);
}

Test(gltf, the_camera_has_its_field_of_view_and_its_shape) {
    write_gltf("a.gltf",
               MESH("", "") ", 'cameras': [{'type': 'perspective', 'perspective': {'yfov': "
                            "1.5707963, 'znear': 0.1, 'aspectRatio': 2}}, "
                            "{'name': 'flat', 'type': 'orthographic', 'orthographic': {'xmag': 2, "
                            "'ymag': 2, 'znear': 0, 'zfar': 9}}], 'nodes': [{'mesh': 0}, "
                            "{'camera': 0, 'translation': [0, 0, 4]}, {'camera': 1, 'translation': "
                            "[0, 0, 4], 'rotation': " QUARTER_TURN "}]");
    const char *source = "{'import': 'a.gltf', 'film': {'filter': 'box', 'transparent': true}, "
                         "'render': {'samples': 16}}";
    expect_shape(render(source, "film.width=32; film.height=32"), 1, 0.5, 0.5);
    expect_shape(render(source, "film.width=32; film.height=32; import.camera=flat"), 4, 1, -1);
    const picture whole =
        render(source, "render.samples=1; render.integrator=direct; film.height=20");
    cr_expect_eq(whole.width, 1080);
}

/* The camera looks down at the square by 37 degrees. A turn of 60 degrees about +Y halves its area.
 */
Test(gltf, a_turntable_of_the_files_camera_stays_level) {
    write_gltf("a.glb",
               MESH("", ", 'material': 0") ", 'materials': [{'doubleSided': true}], 'cameras': "
                                           "[{'type': 'orthographic', 'orthographic': {'xmag': 4, "
                                           "'ymag': 4, 'znear': 0, 'zfar': 20}}], "
                                           "'nodes': [{'mesh': 0, 'translation': [-0.5, -0.5, 0]}, "
                                           "{'camera': 0, 'translation': [0, 3, 4], 'rotation': "
                                           "[-0.31622777, 0, 0, 0.9486833]}]");
    const char *source = "{'import': 'a.glb', 'film': {'width': 32, 'height': 32, 'filter': 'box', "
                         "'transparent': true}, 'render': {'samples': 16}}";
    expect_shape(render(source, "camera.orbit=60"), 0.4, 0, 0);
}

static float lit_by(const char *light, const char *generator, const char *settings) {
    return at(
        view(
            text(
                "'asset': {'version': '2.0', 'generator': '%s'}, " MESH(
                    "",
                    ", 'material': 0") ", " MATTE
                                       ", 'extensions': {'KHR_lights_punctual': {'lights': [%s]}}, "
                                       "'nodes': [{'mesh': 0}, {'translation': [0.375, 0.375, 10], "
                                       "'extensions': {'KHR_lights_punctual': {'light': 0}}}]",
                generator, light),
            settings),
        0.375, 0.375)[0];
}

Test(gltf, lights_are_in_lux_and_in_candela) {
    expect_near(lit_by("{'type': 'directional', 'intensity': 2, 'color': [0.5, 1, 1]}", "", ""),
                1 / M_PI, 1e-3, "a sun");
    expect_near(lit_by("{'type': 'point', 'intensity': 300}", "", ""), 3 / M_PI, 1e-3, "a point");
    expect_near(lit_by("{'type': 'spot', 'intensity': 300, 'spot': {'innerConeAngle': 0.1}}", "",
                       "import.light_scale=2"),
                6 / M_PI, 2e-3, "a spot");
}

/* A cone whose outer cosine is 0.6 and whose inner one is 1, seen where the cosine is 0.8. */
Test(gltf, a_spot_fades_with_the_square_of_its_share_of_the_cosines) {
    expect_near(lit_by("{'type': 'spot', 'name': 'spot', 'intensity': 400, 'spot': "
                       "{'outerConeAngle': 0.9272952}}",
                       "", "lights.spot.target=[7.875, 0.375, 0]"),
                1 / M_PI, 2e-3, "its radiance");
}

Test(gltf, blenders_lumens_are_undone_only_where_it_applied_them) {
    const char *bright = "{'type': 'directional', 'intensity': 683}",
               *blender = "Khronos glTF Blender I/O v4.2.57";
    expect_near(lit_by(bright, blender, ""), 1 / M_PI, 1e-3, "Blender's default");
    expect_near(lit_by("{'type': 'directional', 'intensity': 1}", blender, ""), 1 / M_PI, 1e-3,
                "Blender's unitless mode");
    expect_near(lit_by(bright, blender, "import.light_scale=1"), 683 / M_PI, 0.5,
                "as the user asks");
    expect_near(lit_by(bright, "another exporter", ""), 683 / M_PI, 0.5, "another program's");
}

/* An embedded image that is red, green, blue and grey in reading order, with these sampler keys. */
static char *texture(const char *sampler) {
    size_t size = 0;
    write_png("a.png", 2, 2,
              (const unsigned char[]){255, 0, 0, 0, 255, 0, 0, 0, 255, 188, 188, 188});
    const char *file = read_text("a.png", &size);
    return text("'images': [{'bufferView': %d, 'mimeType': 'image/png'}], 'samplers': "
                "[{'magFilter': 9728%s}], "
                "'textures': [{'source': 0, 'sampler': 0}]",
                gltf_view(file, size), sampler);
}

static picture textured(const char *info, const char *sampler) {
    return view(text(PAINTED(", 'TEXCOORD_1': 3") ", %s, 'materials': [{'pbrMetallicRoughness': "
                                                  "{'baseColorTexture': {'index': 0%s}}, " UNLIT
                                                  "}]",
                     texture(sampler), info),
                "");
}

#define TRANSFORM(keys) ", 'extensions': {'KHR_texture_transform': {" keys "}}"

Test(gltf, textures_follow_their_uv_set_their_transform_and_their_sampler) {
    gltf_accessor("VEC2", GLTF_SHORT, "[65535,0, 0,0, 0,65535, 65535,65535]",
                  ", 'normalized': true");
    expect_color(at(textured("", ""), 0.3, 0.8), 1, 0, 0);
    expect_color(at(textured(", 'texCoord': 1", ""), 0.3, 0.8), 0.503, 0.503, 0.503);
    expect_color(at(textured(TRANSFORM("'offset': [0, 0.5]"), ""), 0.3, 0.8), 0, 0, 1);
    /* UVs turn counter-clockwise on the image, so (u, v) becomes (v, -u). */
    expect_color(at(textured(TRANSFORM("'rotation': 1.5707963"), ""), 0.3, 0.8), 0, 0, 1);
    expect_color(at(textured(TRANSFORM("'scale': [2, 2]"), ", 'wrapS': 33071"), 0.6, 0.4), 0, 1, 0);
    expect_color(at(textured(TRANSFORM("'scale': [2, 2]"), ", 'wrapT': 33648"), 0.6, 0.4), 0, 0, 1);
}

Test(gltf, vertex_colours_multiply_the_colour_and_the_alpha) {
    gltf_accessor("VEC4", GLTF_BYTE, "[255,51,0,204, 255,51,0,204, 255,51,0,204, 255,51,0,204]",
                  ", 'normalized': true");
    const struct {
        const char *mode;
        double alpha;
    } cases[] = {
        {"'OPAQUE'", 1}, {"'BLEND'", 0.4}, {"'MASK'", 0}, {"'MASK', 'alphaCutoff': 0.39", 1}};
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        const picture p =
            view(text(PAINTED(", 'COLOR_0': 3") ", 'materials': [{'pbrMetallicRoughness': "
                                                "{'baseColorFactor': [0.5, 1, 1, 0.5]}, "
                                                "'alphaMode': %s, " UNLIT "}]",
                      cases[i].mode),
                 "render.samples=256");
        const kr_float4 mean = block_mean(p, 16, 12, 20, 16);
        expect_near(mean[3], cases[i].alpha, 0.025, "the alpha of %s", cases[i].mode);
        expect_color(mean, 0.5 * mean[3], 0.2 * mean[3], 0);
    }
}

/* The JSON of the material that a glTF material becomes. */
static const cJSON *converted(const char *material) {
    kr_scene *scene = NULL;
    write_gltf("a.glb", text(PAINTED("") ", 'materials': [{'name': 'm', %s}]", material));
    assert_ok(kr_scene_load("a.glb", &scene, &error));
    assert_ok(kr_scene_convert(scene, "a.json", NULL, &error));
    kr_scene_free(scene);
    return cJSON_GetObjectItem(
        cJSON_GetObjectItem(parse_json(read_text("a.json", NULL)), "materials"), "m");
}

#define KHR(name, keys) "'extensions': {'KHR_materials_" name "': {" keys "}}"

Test(gltf, material_extensions_become_openpbr) {
    const struct {
        const char *material, *key;
        double value;
    } cases[] = {
        {KHR("ior", "'ior': 1.33"), "specular_ior", 1.33},
        {KHR("clearcoat", "'clearcoatFactor': 0.5, 'clearcoatRoughnessFactor': 0.2"),
         "coat_roughness", 0.2},
        {KHR("sheen", "'sheenColorFactor': [0.1, 0.4, 0.2]"), "fuzz_weight", 0.4},
        {KHR("transmission", "'transmissionFactor': 0.7"), "transmission_weight", 0.7},
        {KHR("iridescence", "'iridescenceFactor': 1, 'iridescenceThicknessMaximum': 550"),
         "thin_film_thickness", 0.55},
        {KHR("diffuse_transmission", "'diffuseTransmissionFactor': 0.3"), "subsurface_weight", 0.3},
        {"'emissiveFactor': [1, 1, 1], " KHR("emissive_strength", "'emissiveStrength': 8"),
         "emission_luminance", 8},
        {"'pbrMetallicRoughness': {'roughnessFactor': 0.5}, " KHR("anisotropy",
                                                                  "'anisotropyStrength': 1"),
         "specular_roughness_anisotropy", 0.75},
        {KHR("pbrSpecularGlossiness", "'glossinessFactor': 0.8"), "specular_roughness", 0.2}};
    for (size_t i = 0; i < KR_COUNT(cases); i++)
        expect_near(number_in(converted(cases[i].material), cases[i].key), cases[i].value, 1e-5,
                    "%s", cases[i].key);
}

/* Light that crosses the attenuation distance has the attenuation colour. An index of 1 reflects
 * nothing. */
Test(gltf, a_volume_attenuates_by_beers_law) {
    const picture p =
        view(MESH("", ", 'material': 0") ", 'nodes': [{'mesh': 0}, {'mesh': 0, 'translation': [0, "
                                         "0, -2], 'scale': [1, 1, -1]}], "
                                         "'materials': [{'pbrMetallicRoughness': "
                                         "{'metallicFactor': 0, 'roughnessFactor': 0}, "
                                         "'extensions': {'KHR_materials_transmission': "
                                         "{'transmissionFactor': 1}, 'KHR_materials_ior': {'ior': "
                                         "1}, 'KHR_materials_volume': {'thicknessFactor': 2, "
                                         "'attenuationDistance': 1, "
                                         "'attenuationColor': [0.9, 0.5, 0.2]}}}]",
             "film.transparent=false; render.samples=256; lights.sky={'type': 'environment'}");
    expect_color(block_mean(p, 16, 12, 20, 16), 0.81, 0.25, 0.04);
}

Test(gltf, a_variant_changes_the_materials) {
    const char *members = MESH(
        "",
        ", 'material': 0, 'extensions': {'KHR_materials_variants': {'mappings': [{'material': 1, "
        "'variants': [0]}]}}") ", 'nodes': [{'mesh': 0}], 'extensions': {'KHR_materials_variants': "
                               "{'variants': [{'name': 'red'}]}}, 'materials': [{" UNLIT
                               "}, {'pbrMetallicRoughness': {'baseColorFactor': [1, 0, 0, "
                               "1]}, " UNLIT "}]";
    expect_color(at(view(members, ""), 0.5, 0.5), 1, 1, 1);
    expect_color(at(view(members, "import.variant=red"), 0.5, 0.5), 1, 0, 0);
}

Test(gltf, faults_are_refused_with_their_cause) {
    gltf_accessor("SCALAR", GLTF_BYTE, "[0, 1, 4]", "");
    const char *const cases[][2] = {
        {"'extensionsRequired': ['KHR_draco_mesh_compression']", "KHR_draco_mesh_compression"},
        {"'asset': {'version': '1.0'}", "only glTF 2"},
        {"'nodes': [{'mesh': 3}]", "mesh"},
        {"'nodes': [{'children': [1]}, {'children': [0]}], 'scenes': [{'nodes': [0]}]", "nodes"},
        {"'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'indices': 3}]}], 'nodes': "
         "[{'mesh': 0}]",
         "vert"},
        {PAINTED("") ", 'images': [{'uri': 'https://example.invalid/a.png'}], 'textures': "
                     "[{'source': 0}], "
                     "'materials': [{'normalTexture': {'index': 0}}]",
         "network address"},
        {PAINTED("") ", 'images': [{'uri': 'absent.png'}], 'textures': [{'source': 0}], "
                     "'materials': [{'normalTexture': {'index': 0}}]",
         "absent.png"}};
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        write_gltf("a.gltf", cases[i][0]);
        expect_refusal(check_scene("{'import': 'a.gltf'}", ""), cases[i][1]);
        expect_contains(message(), "a.gltf");
    }
}

Test(gltf, a_cut_or_damaged_file_is_read_or_refused) {
    size_t size = 0;
    kr_random random = {11};
    write_gltf("whole.glb", PAINTED("") ", " MATTE);
    char *file = read_text("whole.glb", &size);
    for (int trial = 0; trial < 150; trial++) {
        const size_t place = (size_t)uniform(&random, 0, (float)size - 1);
        const char before = file[place];
        write_bytes(text("%d.glb", trial), file, place);
        cr_assert_eq(check_scene(text("{'import': '%d.glb'}", trial), ""), KR_ERROR_INPUT);
        file[place] = (char)uniform(&random, '0', '9');
        write_bytes(text("changed%d.glb", trial), file, size);
        const kr_status status = check_scene(text("{'import': 'changed%d.glb'}", trial), "");
        cr_assert(status == KR_OK || status == KR_ERROR_INPUT, "%s", message());
        file[place] = before;
    }
}
