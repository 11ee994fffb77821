/* Subdivision and displacement against closed forms, and the search for a mesh's closest point. */
#include "geometry/closest_point.h"
#include "geometry/formats/geometry_file.h"
#include "geometry/subdivision/subdivision.h"
#include "support/alembic_writer.h"
#include "support/shapes.h"

SUITE(subdivision);

static kr_polygon_mesh read_cage(const char *path) {
    const kr_geometry_request request = {path, KR_WANT_MESH, KR_WHOLE_FILE, .arena = &arena,
                                         .error = &error};
    kr_geometry_file contents;
    assert_ok(kr_geometry_file_read(&request, &contents));
    return contents.polygons;
}

static kr_polygon_mesh obj(const char *source) {
    write_text("a.obj", source);
    return read_cage("a.obj");
}

static kr_polygon_mesh refine(kr_polygon_mesh cage, kr_subdivision settings) {
    kr_polygon_mesh refined;
    assert_ok(kr_subdivide(&cage, &settings, &arena, &refined, &error));
    return refined;
}

/* How far the mesh reaches along a direction. */
static float reach(kr_polygon_mesh mesh, float x, float y, float z) {
    float most = -INFINITY;
    for (size_t i = 0; i < mesh.position_count; i++)
        most = fmaxf(most, kr_dot(kr_unpack(mesh.positions[i]), kr_vec(x, y, z)));
    return most;
}

/* Halstead et al. 1993 give the limit of a vertex of valence n as (n² v + 4 Σ edge neighbours +
 * Σ face neighbours) / (n (n + 5)). That is 1/2 at a cube's corner, and 68/81 at a face's centre.
 */
Test(subdivision, a_cube_lies_on_its_limit_surface_at_every_level) {
    for (int levels = 1; levels <= 4; levels++) {
        const kr_polygon_mesh mesh = refine(obj(CUBE_OBJ), (kr_subdivision){.levels = levels});
        cr_expect_eq(mesh.face_count, 6U << 2 * levels);
        expect_near(reach(mesh, 1, 1, 1) / 3, 0.5, 1e-6, "a corner at level %d", levels);
        expect_near(reach(mesh, 0, 0, 1), 68.0 / 81, 1e-6, "a face at level %d", levels);
        for (size_t i = 0; i < mesh.corner_count; i++)
            cr_assert_gt(kr_dot(kr_normalize(kr_unpack(mesh.normals[mesh.normal_indices[i]])),
                                kr_normalize(kr_unpack(mesh.positions[mesh.position_indices[i]]))),
                         0.98);
    }
}

/* The top face's edges are then a closed cubic B-spline, which passes through (2/3, 2/3). */
static void expect_sharp_top(kr_polygon_mesh cage) {
    const kr_polygon_mesh mesh = refine(cage, (kr_subdivision){.levels = 3});
    expect_near(reach(mesh, 0, 0, 1), 1, 1e-6, "the top");
    expect_near(reach(mesh, 1, 1, 100), 100 + 4.0 / 3, 1e-4, "the top's corner");
    expect_near(reach(mesh, 0, 0, -1), 68.0 / 81, 1e-6, "the bottom");
}

Test(subdivision, creases_are_read_from_obj_ply_and_alembic) {
    expect_sharp_top(obj(CUBE_OBJ
                         "t crease 2/1/0 4 5 10\nt crease 2/1/0 5 6 10\nt crease 2/1/0 6 7 "
                         "10\nt crease 2/1/0 7 4 10\n"));
    write_text("a.ply", "ply\nformat ascii 1.0\nelement vertex 8\nproperty float x\nproperty float "
                        "y\nproperty float z\n"
                        "element face 6\nproperty list uchar int vertex_indices\nelement crease "
                        "4\nproperty int vertex1\n"
                        "property int vertex2\nproperty float sharpness\nend_header\n-1 -1 -1\n1 "
                        "-1 -1\n1 1 -1\n-1 1 -1\n-1 -1 1\n"
                        "1 -1 1\n1 1 1\n-1 1 1\n4 3 2 1 0\n4 4 5 6 7\n4 0 1 5 4\n4 1 2 6 5\n4 2 3 "
                        "7 6\n4 3 0 4 7\n4 5 10\n5 6 10\n6 7 10\n7 4 10\n");
    expect_sharp_top(read_cage("a.ply"));
    write_abc("a.abc", "{'/cube': {'.geom': {'.scheme': 'catmull-clark', 'P:f3': [-1,-1,-1, "
                       "1,-1,-1, 1,1,-1, -1,1,-1, -1,-1,1, 1,-1,1, 1,1,1, -1,1,1], "
                       "'.faceCounts:i1': [4,4,4,4,4,4], '.faceIndices:i1': [0,1,2,3, 7,6,5,4, "
                       "4,5,1,0, 5,6,2,1, 6,7,3,2, 7,4,0,3], "
                       "'.creaseIndices:i1': [4,5,6,7,4], '.creaseLengths:i1': [5], "
                       "'.creaseSharpnesses:f1': [10]}}}");
    expect_sharp_top(read_cage("a.abc"));
}

Test(subdivision, a_corner_moves_less_as_it_gets_sharper) {
    float before = 1.5F;
    for (int sharpness = 1; sharpness <= 3; sharpness++) {
        const float now = reach(refine(obj(text(CUBE_OBJ "t corner 1/1/0 6 %d\n", sharpness)),
                                       (kr_subdivision){.levels = 4}),
                                1, 1, 1);
        cr_expect(now > before && now < 3, "%g", now);
        before = now;
    }
    expect_near(reach(refine(obj(CUBE_OBJ "t corner 1/1/0 6 10\n"), (kr_subdivision){.levels = 2}),
                      1, 1, 1),
                3, 1e-6, "a fixed corner");
}

Test(subdivision, an_open_mesh_follows_its_boundary_rule) {
    const kr_polygon_mesh kept = refine(obj(SQUARE_OBJ), (kr_subdivision){.levels = 2});
    expect_near(reach(kept, 1, 1, 0), 2, 1e-6, "a kept corner");
    for (size_t i = 0; i < kept.corner_count; i++)
        expect_near(kept.uvs[kept.uv_indices[i]].u,
                    (kept.positions[kept.position_indices[i]].x + 1) / 2, 1e-6, "u");
    expect_near(
        reach(refine(obj(SQUARE_OBJ), (kr_subdivision){.levels = 2, .boundary = KR_BOUNDARY_EDGES}),
              1, 1, 0),
        4.0 / 3, 1e-6, "a rounded corner");
}

/* Loop's limit mask for a valence of 4 gives the vertex a weight of 24/55. */
Test(subdivision, loop_and_bilinear_have_their_own_limits) {
    const char *octahedron = "v 1 0 0\nv -1 0 0\nv 0 1 0\nv 0 -1 0\nv 0 0 1\nv 0 0 -1\nf 1 3 5\nf "
                             "3 2 5\nf 2 4 5\nf 4 1 5\nf 3 1 6\nf 2 3 6\nf 4 2 6\nf 1 4 6\n";
    expect_near(
        reach(refine(obj(octahedron), (kr_subdivision){.levels = 2, KR_SCHEME_LOOP}), 1, 0, 0),
        24.0 / 55, 1e-6, "Loop");
    expect_near(
        reach(refine(obj(CUBE_OBJ), (kr_subdivision){.levels = 2, KR_SCHEME_BILINEAR}), 1, 1, 1), 3,
        1e-6, "bilinear");
    const kr_polygon_mesh quads = obj(CUBE_OBJ);
    kr_polygon_mesh refined;
    expect_refusal(kr_subdivide(&quads, &(kr_subdivision){.levels = 1, KR_SCHEME_LOOP}, &arena,
                                &refined, &error),
                   "triangles");
}

/* Such faces repeat vertices and share edges among many, as no manifold does. */
Test(subdivision, random_faces_stay_within_their_bounds) {
    kr_random random = {7};
    for (int trial = 0; trial < 200; trial++) {
        const char *source = "";
        for (int i = 0; i < 8; i++)
            source = text("%sv %g %g %g\nvt %g 0\n", source, uniform(&random, -1, 1),
                          uniform(&random, -1, 1), uniform(&random, -1, 1), uniform(&random, 0, 1));
        for (int face = 0; face < 6; face++) {
            source = text("%sf", source);
            for (int corners = (int)uniform(&random, 3, 6); corners > 0; corners--)
                source = text("%s %d/%d", source, (int)uniform(&random, 1, 9),
                              (int)uniform(&random, 1, 9));
            source = text("%s\n", source);
        }
        const kr_polygon_mesh mesh =
            refine(obj(source), (kr_subdivision){.levels = 2, .linear_uvs = trial % 6});
        for (size_t i = 0; i < mesh.position_count; i++)
            cr_assert_leq(kr_length(kr_unpack(mesh.positions[i])), sqrt(3), "%s", source);
        for (size_t i = 0; i < mesh.uv_count; i++)
            cr_assert(mesh.uvs[i].u >= -1e-6 && mesh.uvs[i].u <= 1 + 1e-6, "%s", source);
    }
}

static float distance_to(const kr_mesh *mesh, size_t triangle, kr_uv weights, kr_vec3 query) {
    return kr_length(kr_mesh_point_at(mesh, triangle, weights).position - query);
}

Test(subdivision, no_sampled_point_of_a_mesh_is_closer_than_its_closest_point) {
    const kr_polygon_mesh polygons = refine(obj(CUBE_OBJ), (kr_subdivision){.levels = 2});
    kr_mesh mesh;
    kr_closest_point_tree tree;
    kr_random random = {3};
    assert_ok(kr_polygon_mesh_triangulate(&polygons, &arena, &mesh, &error));
    assert_ok(kr_closest_point_tree_build(&mesh, &arena, &tree, &error));
    for (int trial = 0; trial < 100; trial++) {
        const kr_vec3 query = random_direction(&random) * uniform(&random, 0, 2);
        const kr_mesh_location found = kr_closest_point(&tree, query);
        cr_assert(found.weights.u >= 0 && found.weights.v >= 0 &&
                  found.weights.u + found.weights.v <= 1 + 1e-6);
        float least = INFINITY;
        for (size_t triangle = 0; triangle < mesh.triangle_count; triangle++)
            for (int u = 0; u <= 4; u++)
                for (int v = 0; u + v <= 4; v++)
                    least = fminf(least, distance_to(&mesh, triangle,
                                                     (kr_uv){(float)u / 4, (float)v / 4}, query));
        cr_assert_leq(distance_to(&mesh, found.triangle, found.weights, query), least + 1e-6);
    }
}
