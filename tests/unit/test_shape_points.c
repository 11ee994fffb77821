/* The short cuts in describing a point of a mesh or a sphere. */
#include "geometry/mesh.h"
#include "geometry/quadric.h"
#include "support/support.h"

SUITE(shape_points);

Test(shape_points, only_vertex_normals_that_repeat_the_face_normal_are_dropped) {
    kr_packed3 positions[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};
    kr_packed3 normals[] = {{0, 0, 2}, {5e-5F, 0, 1}, {0, 0, -1}, {1e-3F, 0, 1}, {0, 0, 0}};
    const struct {
        kr_triangle normals;
        bool is_dropped;
        const char *what;
    } cases[] = {{{{0, 0, 0}}, true, "exact"},    {{{1, 1, 1}}, true, "rounded"},
                 {{{0, 0, 1}}, false, "unequal"}, {{{2, 2, 2}}, false, "reversed"},
                 {{{3, 3, 3}}, false, "tilted"},  {{{4, 4, 4}}, false, "zero"}};
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        kr_triangle corners = {{0, 1, 2}}, indices = cases[i].normals;
        kr_mesh mesh = {.triangle_count = 1,
                        .positions = positions,
                        .normals = normals,
                        .triangles = &corners,
                        .normal_indices = &indices};
        kr_mesh_drop_flat_normals(&mesh);
        cr_expect_eq(!kr_triangle_corners(&indices, 0), cases[i].is_dropped, "%s normals",
                     cases[i].what);
    }
}

/* The distance in a hit is a float, which from afar is much coarser than the sphere. */
Test(shape_points, a_hit_on_a_sphere_is_precise_from_any_distance) {
    kr_quadric sphere = kr_quadric_make(KR_QUADRIC_SPHERE, KR_IDENTITY);
    kr_random random = kr_random_stream(1, 0);
    for (int i = 0; i < 1000; i++) {
        float x = uniform(&random, -0.7F, 0.7F), z = powf(10, uniform(&random, 0.1F, 6));
        double expected_z = sqrt(1 - (double)x * x);
        kr_shape_hit hit = {.ray = {{x, 0, z}, {0, 0, -1}}, .distance = (float)(z - expected_z)};
        kr_shape_point point = kr_quadric_point_at(&sphere, kr_quadric_local_hit(&sphere, &hit));
        expect_near(point.position[0], x, 1e-6, "x from %g away", z);
        expect_near(point.position[2], expected_z, 1e-6, "z from %g away", z);
    }
}
