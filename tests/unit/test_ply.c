/* Reading and writing PLY files. */
#include "geometry/formats/ply.h"
#include "geometry/formats/strand_file.h"
#include "support/support.h"

SUITE(ply);

#define XYZ "property float x\nproperty float y\nproperty float z\n"
#define TRIANGLE_HEADER                                                                            \
    "element vertex 3\n" XYZ "element face 1\nproperty list uchar int "                            \
    "vertex_indices\nend_header\n"
#define ASCII "ply\nformat ascii 1.0\n"
#define TRIANGLE ASCII TRIANGLE_HEADER "0 0 0\n2 0 0\n0 -1.5 0\n3 0 1 2\n"

static kr_geometry_file contents;

static kr_status read_path(const char *path) {
    const kr_geometry_request request = {path, KR_WANT_STRANDS | KR_WANT_MESH, KR_WHOLE_FILE,
                                         .arena = &arena, .error = &error};
    return kr_geometry_file_read(&request, &contents);
}

static kr_status read_bytes(const char *bytes, size_t size) {
    write_bytes("a.ply", bytes, size);
    return read_path("a.ply");
}

#define READ(literal) read_bytes(literal, sizeof(literal) - 1)

static void expect_the_triangle(void) {
    const kr_polygon_mesh *mesh = &contents.polygons;
    cr_assert(mesh->face_count == 1 && mesh->corner_count == 3);
    cr_expect(mesh->positions[1].x == 2 && mesh->positions[2].y == -1.5F);
    cr_expect_eq(mesh->position_indices[2], 2);
}

#define ZERO "\0\0\0\0"

Test(ply, text_and_both_byte_orders_give_the_same_mesh) {
    assert_ok(READ(TRIANGLE));
    expect_the_triangle();
    assert_ok(READ("ply\nformat binary_big_endian 1.0\n" TRIANGLE_HEADER ZERO ZERO ZERO
                   "\x40\0\0\0" ZERO ZERO ZERO "\xbf\xc0\0\0" ZERO "\3" ZERO "\0\0\0\1\0\0\0\2"));
    expect_the_triangle();
    assert_ok(READ("ply\nformat binary_little_endian 1.0\n" TRIANGLE_HEADER "\n\0\0\0" ZERO ZERO
                   "\0\0\0\x40" ZERO ZERO ZERO "\0\0\xc0\xbf" ZERO "\3" ZERO "\1\0\0\0\2\0\0\0"));
    expect_the_triangle();
}

Test(ply, exporters_dialects_are_read) {
    assert_ok(READ(
        "\xef\xbb\xbfPLY\r\nformat  ASCII 1.0 \r\ncomment a b\r\n\r\nelement camera 1\r\nproperty "
        "list uint8 float64 k\r\nelement vertex 3\r\nproperty double Z\r\nproperty int16 x\r\n"
        "property float32 y\r\nproperty uchar red\r\nproperty uchar green\r\nproperty uchar "
        "blue\r\n"
        "property float s\r\nproperty float t\r\n"
        "element face 1\r\nproperty list uint8 uint32 vertex_index\r\nend_header\r\n2 1 1\r\n"
        "0 0 0 255 188 0 0 0\r\n0\t2 0 0 0 0 1 0\r\n0 0 -15e-1 0 0 0 0 .5\r\n3 0 1 2"));
    expect_the_triangle();
    expect_near(contents.polygons.colors[0].y, 0.503, 1e-3, "an sRGB code");
    cr_expect_eq(contents.polygons.uvs[2].v, 0.5F);
}

Test(ply, a_faces_colour_goes_to_its_corners) {
    assert_ok(READ(
        ASCII "element vertex 3\n" XYZ "element face 2\nproperty list uchar int vertex_indices\n"
              "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n"
              "0 0 0 1 0 0 0 1 0 3 0 1 2 0 255 0 3 2 1 0 255 0 0"));
    const kr_packed3 color = contents.polygons.colors[contents.polygons.color_indices[2]];
    cr_expect(color.x == 0 && color.y > 0.999F);
    const kr_packed3 second = contents.polygons.colors[contents.polygons.color_indices[3]];
    cr_expect(second.x > 0.999F && second.y == 0);
}

Test(ply, every_truncation_is_refused) {
    for (size_t size = 0; size < sizeof TRIANGLE - 2; size++)
        cr_expect_eq(read_bytes(TRIANGLE, size), KR_ERROR_INPUT, "%zu bytes", size);
}

Test(ply, mistakes_are_named_before_any_memory_is_spent) {
    expect_refusal(READ(ASCII "element vertex 1000000000\n" XYZ "end_header\n0 0 0"),
                   "vertex 1: the file ends too soon");
    expect_refusal(READ(TRIANGLE "3 2 1 0\n"), "more numbers than its header declares");
    expect_refusal(READ(ASCII "element vertex 1\nproprety float x\n"), "no keyword \"proprety\"");
    expect_refusal(READ(ASCII "element vertex 9999999999\n"), "a.ply:3: expected a count");
    expect_refusal(READ(ASCII "element vertex 1\nproperty real x\n"),
                   "a.ply:4: PLY has no type \"real\"");
    expect_refusal(READ(ASCII TRIANGLE_HEADER "0 0 0\n1,5 0 0\n"), "vertex 1: expected a number");
    expect_refusal(READ(ASCII TRIANGLE_HEADER "0 0 0 1 0 0 0 1 0 3 0 1 3"), "indices[2] is 3");
    expect_refusal(READ(ASCII TRIANGLE_HEADER "0 0 0 1 0 0 0 nan 0 3 0 1 2"), "positions[2]");
    expect_refusal(READ(ASCII "element vertex 1\n" XYZ "end_header\n0 0 0"), "it has only points");
}

Test(ply, random_strands_come_back_exactly) {
    kr_random random = kr_random_stream(1, 0);
    for (unsigned trial = 0; trial < 32; trial++) {
        kr_strands given;
        assert_ok(kr_strands_alloc_even(&given, 1 + trial % 5, 4 + 3 * (trial % 3), NULL, &arena,
                                        &error));
        given.basis = (kr_basis)(trial % 4);
        given.has_widths = trial & 4;
        given.has_colors = trial & 8;
        given.origin = (kr_dvec3){trial & 16 ? 1e6 : 0, 0, 0};
        given.colors =
            given.has_colors ? kr_arena_alloc(&arena, given.point_count, sizeof(kr_packed3)) : NULL;
        given.root_uvs = trial % 3 ? kr_arena_alloc(&arena, given.count, sizeof(kr_uv)) : NULL;
        for (size_t i = 1; i < given.point_count; i++) {
            given.points[i] = kr_random_next4(&random) * (kr_float4){1, 1, 1, given.has_widths};
            if (given.colors)
                given.colors[i] = kr_pack(kr_random_next4(&random));
        }
        for (size_t s = 0; given.root_uvs && s < given.count; s++)
            given.root_uvs[s] = (kr_uv){kr_random_next(&random), (float)s};
        assert_ok(kr_strand_file_write("a.ply", &given, NULL, &error));
        assert_ok(read_path("a.ply"));
        const kr_strands *read = &contents.strands;
        cr_assert(read->count == given.count && read->point_count == given.point_count);
        cr_expect(read->basis == given.basis && read->origin.x == given.origin.x);
        cr_assert(read->has_widths == given.has_widths && !read->colors == !given.colors &&
                  !read->root_uvs == !given.root_uvs);
        cr_expect_arr_eq(read->points, given.points, given.point_count * sizeof *given.points);
        if (given.colors)
            cr_expect_arr_eq(read->colors, given.colors, given.point_count * sizeof *given.colors);
        if (given.root_uvs)
            cr_expect_arr_eq(read->root_uvs, given.root_uvs, given.count * sizeof *given.root_uvs);
    }
}

Test(ply, the_strands_of_hairutil_are_read) {
    assert_ok(read_path(public_file("ply/c2_interp_test1.ply")));
    cr_expect(contents.strands.count == 1 && contents.strands.point_count == 4);
    cr_expect_eq(contents.strands.points[2][0], -100);
}

/* The strands must have these numbers of points, in a list that ends with 0. */
static void expect_strands(const int *counts) {
    size_t i = 0;
    for (; counts[i] && i < contents.strands.count; i++)
        cr_expect_eq(contents.strands.first[i + 1] - contents.strands.first[i], counts[i]);
    cr_expect(!counts[i] && i == contents.strands.count, "%zu strands", contents.strands.count);
}

Test(ply, points_are_joined_by_edges_or_by_labels) {
    assert_ok(READ(ASCII "element vertex 6\n" XYZ
                         "element edge 3\nproperty int vertex1\nproperty int vertex2\nend_header\n"
                         "0 2 0\n5 0 0\n0 0 0\n9 9 9\n0 1 0\n5 1 0\n4 0\n1 5\n2 4\n"));
    expect_strands((const int[]){2, 3, 0});
    cr_expect_lt(contents.strands.points[2][1], contents.strands.points[4][1],
                 "an edge points away from the root");
    assert_ok(READ(
        ASCII "element vertex 5\n" XYZ
              "property int strand_id\nend_header\n0 0 0 4\n0 1 0 4\n0 2 0 4\n0 3 0 1\n0 4 0 1\n"));
    expect_strands((const int[]){3, 2, 0});
    expect_refusal(READ(ASCII
                        "element vertex 4\n" XYZ
                        "element edge 3\nproperty int vertex1\nproperty int vertex2\nend_header\n"
                        "0 0 0\n1 0 0\n0 1 0\n0 0 1\n0 1\n0 2\n0 3\n"),
                   "cannot branch");
}

Test(ply, bare_points_are_divided_at_their_gaps) {
    kr_random random = {5};
    for (int trial = 0; trial < 30; trial++) {
        const int strands = (int)uniform(&random, 2, 20),
                  points = trial ? (int)uniform(&random, 8, 40) : 100;
        char *file = NULL;
        size_t size = 0;
        FILE *stream = open_memstream(&file, &size);
        fprintf(stream, ASCII "element vertex %d\n" XYZ "end_header\n", strands * points);
        for (int i = 0; i < strands; i++) {
            kr_vec3 at = random_direction(&random) * 0.1F;
            for (int k = 0; k < points;
                 k++, at += kr_vec(0, -0.01F, 0) + random_direction(&random) * 0.003F)
                fprintf(stream, "%g %g %g\n", at[0], at[1], at[2]);
        }
        fclose(stream);
        assert_ok(read_bytes(file, size));
        free(file);
        cr_expect_eq(contents.strands.count, strands, "%zu of %d strands of %d",
                     contents.strands.count, strands, points);
    }
    expect_refusal(READ(ASCII "element vertex 4\n" XYZ "end_header\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n"),
                   "points_per_strand");
}
