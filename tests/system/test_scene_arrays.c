/* Strands, meshes and textures from a program's arrays render as the same data in a file does. */
#include "api/handles.h"
#include "support/batch.h"

#include <keratin/arrays.h>
#include <keratin/lab.h>

#include <stdio.h>

SUITE(scene_arrays);

static const float POINTS[] = {-0.5F, -1, 0, -0.25F, 0, 0, -0.5F, 1, 0, 0.5F, -1, 0, 0.25F, 1, 0};
static const kr_strand_arrays STRANDS = {.size = sizeof STRANDS,
                                         .strand_count = 2,
                                         .point_count = 5,
                                         .points = POINTS,
                                         .counts = (const uint32_t[]){3, 2},
                                         .widths = (const float[]){0.5F, 0.25F, 0, 0.25F, 0.25F},
                                         .root_uvs = (const float[]){0.25F, 0.5F, 0.75F, 0.5F}};

static const kr_mesh_arrays MESH = {
    .size = sizeof MESH,
    .vertex_count = 5,
    .positions = (const float[]){-1, -1, 0, 0, -1, 0, 0, 1, 0, -1, 1, 0, 1, 0, -0.5F},
    .corner_count = 7,
    .indices = (const uint32_t[]){0, 1, 2, 3, 1, 4, 2},
    .face_count = 2,
    .face_sizes = (const uint32_t[]){4, 3},
    .normals = (const float[]){0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0.6F, 0, 0.8F},
    .uvs = (const float[]){0, 0, 1, 0, 1, 1, 0, 1, 0, 0, 1, 0.5F, 0, 1},
    .uvs_per_corner = true,
    .material_count = 2,
    .material_names = (const char *const[]){"m", "grey"},
    .material_indices = (const uint32_t[]){0, 1}};

static const float TEXELS[] = {0.9F, 0.1F, 0.1F, 0.1F, 0.8F, 0.2F, 0, 0.25F, 1, 0.5F, 0.5F, 0.5F};

static char *scene_with(const char *material) {
    return text("{%s, 'materials': {'m': %s, 'grey': " LAMBERT(0.5) "}, " SUN("[1, 1, 2]") "}",
                front_view(2.5, 12, 4), material);
}

static kr_scene *empty_scene(const char *material) {
    kr_scene *scene = NULL;
    assert_ok(open_scene(scene_with(material), "", &scene));
    return scene;
}

static void set_texture(kr_scene *scene, const char *path, const float *texels, int channels) {
    kr_image *image = NULL;
    assert_ok(kr_image_create(texels, 2, 2, channels, &image, &error));
    assert_ok(kr_scene_set_texture(scene, path, image, &error));
    kr_image_free(image);
}

/* Frees the scene before it renders, since the renderer must not need it. */
static picture render_and_free(kr_scene *scene) {
    kr_renderer *renderer = NULL;
    kr_options options = listening_options();
    assert_ok(kr_renderer_create(scene, &options, &renderer, &error));
    kr_scene_free(scene);
    assert_ok(render_to_file_with("arrays.exr", renderer, NULL));
    kr_renderer_free(renderer);
    return read_picture("arrays.exr");
}

Test(scene_arrays, strands_and_a_texture_match_a_text_file_and_an_exr) {
    write_exr("map.exr", 2, 2, TEXELS);
    write_text("two.obj", "# keratin: the fourth number of a vertex is its width\n"
                          "v -0.5 -1 0 0.5\nv -0.25 0 0 0.25\nv -0.5 1 0 0\n"
                          "v 0.5 -1 0 0.25\nv 0.25 1 0 0.25\nl 1 2 3\nl 4 5\n");
    const char *hair = "{'type': 'hair', 'color': {'file': 'map.exr', 'scale': 0.75}}";
    picture from_files =
        render(scene_with(hair), "objects.a={'type': 'strands', 'file': 'two.obj', 'material': 'm',"
                                 " 'root_uvs': [[0.25, 0.5], [0.75, 0.5]]}");
    kr_scene *scene = empty_scene(hair);
    set_texture(scene, "materials.m.color", TEXELS, 3);
    remove("map.exr");
    assert_ok(kr_scene_set_strands(scene, "a", &STRANDS, &error));
    assert_ok(kr_scene_set(scene, "objects.a.material", "m", &error));
    cr_expect(from_files.mean[0] > 0.001 && same_pixels(render_and_free(scene), from_files));
}

Test(scene_arrays, polygons_with_normals_uvs_and_material_names_match_an_obj) {
    write_exr("map.exr", 2, 2, TEXELS);
    write_text("a.obj", "v -1 -1 0\nv 0 -1 0\nv 0 1 0\nv -1 1 0\nv 1 0 -0.5\n"
                        "vn 0 0 1\nvn 0.6 0 0.8\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nvt 1 0.5\n"
                        "usemtl m\nf 1/1/1 2/2/1 3/3/1 4/4/1\nusemtl grey\nf 2/1/1 5/5/2 3/4/1\n");
    const char *paint = "{'type': 'openpbr', 'base_color': {'file': 'map.exr'}}";
    picture from_file = render(scene_with(paint), "objects.a={'type': 'mesh', 'file': 'a.obj'}");
    kr_scene *scene = empty_scene(paint), *copy = NULL;
    assert_ok(kr_scene_set_strands(scene, "a.b", &STRANDS, &error));
    assert_ok(kr_scene_set_mesh(scene, "a.b", &MESH, &error));
    assert_ok(kr_scene_copy(scene, &copy, &error));
    kr_scene_free(scene);
    cr_expect(from_file.mean[0] > 0.01 && same_pixels(render_and_free(copy), from_file));
}

Test(scene_arrays, a_premultiplied_image_gives_its_straight_colour_and_its_alpha) {
    float texels[4][4];
    for (int i = 0; i < 4; i++)
        memcpy(texels[i], (float[]){0.125F, 0.25F, 0.5F, 0.5F}, sizeof texels[i]);
    const char *wall =
        "{'type': 'quad', 'size': 9, 'material': 'm', 'transform': {'rotate_x': 90}}";
    for (int channel = 0; channel < 2; channel++) {
        kr_scene *scene = empty_scene("{'type': 'openpbr', 'base_weight': 0, 'specular_weight': 0,"
                                      " 'emission_luminance': 1}");
        assert_ok(kr_scene_set(scene, "objects.wall", json("%s", wall), &error));
        set_texture(scene, "materials.m.emission_color", &texels[0][0], 4);
        assert_ok(
            kr_scene_set(scene, "materials.m.emission_color.channel", channel ? "a" : "b", &error));
        expect_near(render_and_free(scene).mean[1], channel ? 0.5 : 1, 1e-5, "channel %d", channel);
    }
}

Test(scene_arrays, new_arrays_keep_the_objects_keys_and_change_the_fingerprint) {
    kr_scene *scene = empty_scene("{'type': 'hair'}");
    assert_ok(kr_scene_set(
        scene, "objects.a",
        json("{'type': 'strands', 'file': 'gone.abc', 'frame': 2, 'taper': 0.5}"), &error));
    kr_strand_arrays smooth = STRANDS;
    smooth.basis = KR_CURVE_CATMULL_ROM;
    const kr_strand_arrays *versions[] = {&STRANDS, &smooth, &STRANDS};
    unsigned long long fingerprints[3];
    for (int i = 0; i < 3; i++) {
        assert_ok(kr_scene_set_strands(scene, "a", versions[i], &error));
        assert_ok(kr_scene_fingerprint(scene, NULL, &fingerprints[i], &error));
    }
    cr_expect(fingerprints[0] != fingerprints[1] && fingerprints[0] == fingerprints[2]);

    char *saved = NULL;
    expect_refusal(kr_scene_to_json(scene, "a.json", &saved, &error), "which JSON cannot store");
    assert_ok(kr_scene_to_json(scene, NULL, &saved, &error));
    expect_contains(saved, "taper");
    expect_refusal(check_scene(saved, ""), "objects.a.arrays: this stands for strands that");
    kr_text_free(saved);
    assert_ok(kr_scene_set(scene, "objects.a", "null", &error));
    assert_ok(kr_scene_to_json(scene, "a.json", &saved, &error));
    kr_text_free(saved);
    kr_scene_free(scene);
}

Test(scene_arrays, a_replacement_material_brings_its_texture_along) {
    kr_scene *scene = empty_scene(LAMBERT(0.5)), *paint = NULL;
    assert_ok(kr_scene_set_mesh(scene, "a", &MESH, &error));
    assert_ok(open_scene("{'type': 'openpbr'}", "", &paint));
    set_texture(paint, "base_color", TEXELS, 3);
    kr_renderer *renderer = NULL;
    assert_ok(kr_renderer_create(scene, NULL, &renderer, &error));
    assert_ok(kr_renderer_set_material(renderer, "m", paint, &error));
    assert_ok(kr_scene_set_material(scene, "m", paint, &error));
    kr_scene_free(paint);
    assert_ok(render_to_file_with("replaced.exr", renderer, NULL));
    expect_near(number_in(stats, "reused_bvhs"), 1, 0, "the mesh's BVH");
    kr_renderer_free(renderer);
    cr_expect(same_pixels(read_picture("replaced.exr"), render_and_free(scene)));
}

Test(scene_arrays, bad_arrays_are_refused_by_name_and_leave_the_scene_alone) {
    kr_scene *scene = empty_scene("{'type': 'hair'}");
    kr_mesh_arrays mesh = MESH;
    mesh.vertex_count = 4;
    expect_refusal(kr_scene_set_mesh(scene, "head", &mesh, &error),
                   "objects.head: indices[5] is 4");
    kr_strand_arrays strands = STRANDS;
    memset(&strands.basis, 9, sizeof strands.basis);
    expect_refusal(kr_scene_set_strands(scene, "hair", &strands, &error), "not a kr_curve_basis");
    strands.size = 0;
    expect_refusal(kr_scene_set_strands(scene, "hair", &strands, &error), "kr_strand_arrays.size");
    expect_refusal(kr_scene_set_strands(scene, "hair", NULL, &error), "is NULL");
    expect_refusal(kr_scene_set_mesh(scene, NULL, &MESH, &error), "is NULL");
    expect_refusal(kr_scene_set_texture(scene, "a", NULL, &error), "is NULL");
    cr_expect_eq(render_and_free(scene).mean[0], 0);
}

Test(scene_arrays, a_scene_holds_exactly_the_arrays_that_its_objects_use) {
    enum { OBJECTS = 6, SHAPES = 4 };
    kr_scene *scene = empty_scene("{'type': 'hair'}");
    kr_random random = {5};
    int shape_of[OBJECTS] = {0}; /* from 1; 0 if the object is absent */
    for (int step = 0; step < 300; step++) {
        int object = (int)uniform(&random, 0, OBJECTS - 0.01F);
        int shape = shape_of[object] = (int)uniform(&random, 0, SHAPES + 0.99F);
        const kr_strand_arrays strands = {sizeof strands, 1, 2,
                                          .points = (const float[]){0, 0, 0, 0, (float)shape, 0}};
        assert_ok(shape ? kr_scene_set_strands(scene, text("o%d", object), &strands, &error)
                        : kr_scene_set(scene, text("objects.o%d", object), "null", &error));
        unsigned in_use = 0;
        for (int i = 0; i < OBJECTS; i++)
            in_use |= shape_of[i] ? 1U << shape_of[i] : 0;
        cr_assert_eq(scene->document.attachments.count, (size_t)__builtin_popcount(in_use),
                     "step %d", step);
        assert_ok(kr_scene_check_keys(scene, &error));
    }
    kr_scene_free(scene);
}

Test(scene_arrays, a_saved_scene_has_its_arrays_in_files_and_renders_the_same) {
    kr_scene *scene = empty_scene("{'type': 'openpbr'}");
    kr_renderer *renderer = NULL;
    kr_image *image = NULL, *texels = NULL, *copy = NULL;
    assert_ok(kr_image_create(TEXELS, 2, 2, 3, &texels, &error));
    assert_ok(kr_scene_set_texture(scene, "materials.m.base_color", texels, &error));
    assert_ok(kr_scene_set_mesh(scene, "mesh", &MESH, &error));
    assert_ok(kr_scene_set_strands(scene, "hair", &STRANDS, &error));
    assert_ok(kr_scene_set(scene, "film.exposure", "0.30000000000000004", &error));
    expect_refusal(kr_scene_save(scene, "shot.exr", &error), "must end in .json");
    assert_ok(kr_scene_save(scene, "shot.json", &error));
    assert_ok(kr_renderer_create(scene, NULL, &renderer, &error));
    assert_ok(kr_renderer_render(renderer, &image, &error));
    assert_ok(kr_image_copy(image, &copy, &error));
    kr_image_free(image);
    assert_ok(kr_image_write(copy, "arrays.exr", &error));
    const char *saved = read_text("shot.json", NULL);
    expect_contains(saved, "0.30000000000000004");
    cr_expect(same_pixels(render(saved, ""), read_picture("arrays.exr")));
    cr_expect_str_eq(attribute("arrays.exr", "samples"), "4");
    kr_image_free(copy);
    kr_image_free(texels);
    kr_renderer_free(renderer);
    kr_scene_free(scene);
}
