/* Properties of the geometric algorithms, on random input. */
#include "geometry/ear_clipping.h"
#include "geometry/segments.h"
#include "support/support.h"

SUITE(geometry);

Test(geometry, triangulation_covers_a_concave_polygon_exactly) {
    kr_random random = kr_random_stream(1, 0);
    for (int trial = 0; trial < 500; trial++) {
        kr_polygon_corner corners[40];
        kr_triangle triangles[38];
        uint32_t count = 4 + (uint32_t)trial % 37;
        kr_frame plane = kr_frame_about(random_direction(&random));
        float radii[40], step = 2 * KR_PI / (float)count, expected = 0, covered = 0;
        for (uint32_t i = 0; i < count; i++) {
            radii[i] = uniform(&random, 0.05F, 1);
            kr_vec3 flat = kr_vec(cosf(step * (float)i), sinf(step * (float)i), 0) * radii[i];
            corners[i].position = kr_from_frame(&plane, flat);
        }
        for (uint32_t i = 0; i < count; i++)
            expected += radii[i] * radii[(i + 1) % count] * sinf(step);
        kr_polygon_triangulate(corners, count, triangles);
        for (uint32_t i = 0; i < count - 2; i++) {
            const uint32_t *c = triangles[i].corner;
            kr_vec3 a = corners[c[0]].position;
            covered += kr_length(kr_cross(corners[c[1]].position - a, corners[c[2]].position - a));
        }
        expect_near(covered, expected, 1e-4, "%u corners", count);
    }
}

enum { POINTS = 7 };

/* The splines in their textbook form, with mirrored end points. */
static kr_vec3 true_curve(const kr_float4 *p, kr_basis basis, int span, float t) {
    kr_vec3 a = span ? p[span - 1] : 2 * p[0] - p[1], b = p[span], c = p[span + 1];
    kr_vec3 d = span + 2 < POINTS ? p[span + 2] : 2 * c - b;
    float s = 1 - t;
    if (basis == KR_BASIS_LINEAR)
        return b * s + c * t;
    if (basis == KR_BASIS_BSPLINE)
        return (a * s * s * s + b * (3 * t * t * t - 6 * t * t + 4) +
                c * (3 * s * s * s - 6 * s * s + 4) + d * t * t * t) /
               6;
    return (-a * t * s * s + b * (2 - 5 * t * t + 3 * t * t * t) +
            c * (2 - 5 * s * s + 3 * s * s * s) - d * t * t * s) /
           2;
}

static float distance_to_segments(const kr_segments *segments, kr_vec3 point) {
    float nearest = INFINITY;
    for (size_t i = 0; i < segments->count; i++) {
        kr_vec3 a = segments->vertices[i], along = segments->vertices[i + 1] - a;
        float t = kr_clamp(kr_dot(point - a, along) / kr_dot(along, along), 0, 1);
        nearest = kr_min(nearest, kr_length(a + along * t - point));
    }
    return nearest;
}

Test(geometry, tessellation_follows_each_curve_basis_within_the_tolerance) {
    kr_random random = kr_random_stream(2, 0);
    for (int trial = 0; trial < 90; trial++) {
        kr_strands strand;
        assert_ok(kr_strands_alloc_even(&strand, 1, POINTS, NULL, &arena, &error));
        for (int i = 0; i < POINTS; i++)
            strand.points[i] = kr_vec(0, (float)i, 0) + random_direction(&random) * 0.4F;
        double width = pow(10, uniform(&random, -2.5F, -1)), tolerance = uniform(&random, 0.1F, 2);
        kr_tessellation settings = {
            KR_IDENTITY, (kr_basis)(trial % 3), false, {width, width}, .tolerance = tolerance};
        kr_segments segments;
        assert_ok(kr_segments_build(&strand, &settings, &arena, &segments, &error));
        float worst = 0;
        for (int i = 0; i < 50 * (POINTS - 1); i++) {
            kr_vec3 exact = true_curve(strand.points, settings.basis, i / 50, (float)(i % 50) / 49);
            worst = kr_max(worst, distance_to_segments(&segments, exact));
        }
        expect_near(worst, 0, 1.02 * width * tolerance, "basis %d", trial % 3);
        cr_assert_eq(kr_length(segments.vertices[0] - strand.points[0]), 0);
        cr_assert_eq(kr_length(segments.vertices[segments.count] - strand.points[POINTS - 1]), 0);
    }
}

Test(geometry, shading_tangents_match_the_analytic_curve) {
    kr_strands arc;
    assert_ok(kr_strands_alloc_even(&arc, 1, 17, NULL, &arena, &error));
    for (int i = 0; i < 17; i++)
        arc.points[i] = kr_vec(cosf(0.1F * (float)i), sinf(0.1F * (float)i), 0);
    kr_tessellation settings = {KR_IDENTITY, KR_BASIS_BSPLINE, true, {0.01, 0.01}, .tolerance = 1};
    kr_segments segments;
    assert_ok(kr_segments_build(&arc, &settings, &arena, &segments, &error));
    for (uint32_t i = 4; i + 4 < segments.count; i++) {
        kr_vec3 at = kr_lerp4(segments.vertices[i], segments.vertices[i + 1], 0.1F);
        kr_shape_hit hit = {{at + kr_vec(0, 0, 1), {0, 0, -1}}, 1, i, 0.1F, 0, {0}};
        kr_vec3 tangent = kr_segments_point(&segments, &hit).tangent;
        expect_near(kr_dot(tangent, at), 0, 2e-4, "lean toward the centre");
        expect_near(kr_length(tangent), 1, 1e-6, "length");
    }
}

Test(geometry, extremely_thin_strands_get_no_extra_segments) {
    kr_strands strands;
    assert_ok(kr_strands_alloc_even(&strands, 100, 2, NULL, &arena, &error));
    for (int i = 0; i < 200; i++)
        strands.points[i] = kr_vec((float)i, (float)(i % 2), 0);
    kr_tessellation settings = {KR_IDENTITY, KR_BASIS_LINEAR, false, {1e-9, 1e-9}, .tolerance = 1};
    kr_segments segments;
    assert_ok(kr_segments_build(&strands, &settings, &arena, &segments, &error));
    cr_expect(segments.is_forced_flat && segments.count <= 200);
    strands.count = 1, strands.point_count = 2;
    assert_ok(kr_segments_build(&strands, &settings, &arena, &segments, &error));
    cr_expect(segments.is_forced_flat && segments.count <= 2, "even one alone");
}

/* Strands of no length leave gaps in the parts that threads fill. */
Test(geometry, tessellating_many_strands_matches_tessellating_each_alone) {
    enum { STRANDS = 15000, EACH = 3 };
    kr_strands strands;
    kr_random random = kr_random_stream(8, 0);
    assert_ok(kr_strands_alloc(&strands, STRANDS, (size_t)STRANDS * EACH, NULL, &arena, &error));
    for (uint32_t i = 0; i < STRANDS * EACH; i++) {
        strands.first[i / EACH + 1] = i + 1;
        strands.points[i] = i / EACH % 7 ? kr_random_next4(&random) : kr_splat(1);
    }
    kr_tessellation settings = {KR_IDENTITY, KR_BASIS_BSPLINE, .width = {0.1, 0.1}, .tolerance = 16,
                                .threads = 3};
    kr_segments all, one;
    assert_ok(kr_segments_build(&strands, &settings, &arena, &all, &error));
    cr_assert(all.dropped == (STRANDS + 6) / 7 && all.vertex_count == all.count + all.strand_count);
    for (uint32_t i = 0; i < all.count; i += 997) {
        uint32_t kept = kr_segments_strand(&all, i), first = i;
        while (first > 0 && kr_segments_strand(&all, first - 1) == kept)
            first--;
        kr_strands alone = {.count = 1,
                            .point_count = EACH,
                            .first = strands.first,
                            .points = &strands.points[(size_t)EACH * all.strand_ids[kept]]};
        assert_ok(kr_segments_build(&alone, &settings, &arena, &one, &error));
        cr_expect(one.count <= all.max_strand_segments);
        cr_expect_arr_eq(one.vertices, &all.vertices[all.starts[first]],
                         one.vertex_count * sizeof(kr_float4));
    }
}

Test(geometry, packed_tangents_round_trip_and_keep_the_axes_exactly) {
    kr_random random = {7};
    float worst = 0;
    for (int i = 0; i < 100000; i++) {
        kr_vec3 tangent = random_direction(&random);
        kr_vertex_attributes knot = {0};
        kr_vertex_attributes_set_tangent(&knot, tangent * uniform(&random, 0.001F, 1000));
        worst = kr_max(worst, kr_length(kr_vertex_attributes_tangent(knot) - tangent));
    }
    cr_expect_lt(worst, 0.004 * KR_PI / 180, "%g radians", worst);
    for (int axis = 0; axis < 3; axis++)
        for (int sense = -1; sense <= 1; sense++) {
            kr_vec3 tangent = {0};
            tangent[axis] = (float)sense;
            kr_vertex_attributes knot = {0};
            kr_vertex_attributes_set_tangent(&knot, tangent);
            cr_expect(kr_equal3(kr_vertex_attributes_tangent(knot), tangent));
        }
}
