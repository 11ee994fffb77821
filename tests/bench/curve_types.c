/* Times Embree's kinds of curve on one groom: curve_types FILE.hair
 *
 * Each kind gets the same rays, which start beside random points of the strands and leave in random
 * directions, as scattered rays do. "Segments" are keratin's own, at a tolerance in widths. */
#include "accel/embree.h"
#include "base/threads.h"
#include "geometry/formats/strand_file.h"
#include "math/warp.h"

#include <stdio.h>

enum { RAYS = 1000000 };

typedef struct curves {
    kr_float4 *vertices;
    uint32_t *starts;
    size_t vertex_count, count;
} curves;

static double microseconds_per_ray(RTCScene scene, const kr_strands *strands) {
    kr_random random = kr_random_stream(1, 0);
    double start = kr_clock_cpu();
    for (size_t i = 0; i < RAYS; i++) {
        kr_float4 u = kr_random_next4(&random);
        size_t strand = i / 8 * strands->count / (RAYS / 8); /* eight in a row, like a path */
        kr_float4 from = strands->points[strands->first[strand] + strand % 16];
        kr_vec3 d = kr_warp_sphere(u[0], u[1]), o = from + d * (3 * from[3]);
        struct RTCRayHit ray = {
            .ray = {o[0], o[1], o[2], 0, d[0], d[1], d[2], 0, INFINITY, UINT32_MAX, 0, 0},
            .hit = {.geomID = RTC_INVALID_GEOMETRY_ID}};
        kr_embree_intersect(scene, &(kr_embree_context){0}, &ray);
    }
    return (kr_clock_cpu() - start) * 1e6 / RAYS;
}

static void race(const char *name, enum RTCGeometryType type, curves c, const kr_strands *strands) {
    RTCDevice device = rtcNewDevice("threads=1");
    RTCScene scene = rtcNewScene(device);
    rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST);
    RTCGeometry geometry = rtcNewGeometry(device, type);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT4, c.vertices,
                               0, 16, c.vertex_count);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT, c.starts, 0, 4,
                               c.count);
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene, geometry);
    rtcReleaseGeometry(geometry);
    double start = kr_clock_cpu();
    rtcCommitScene(scene);
    double build = kr_clock_cpu() - start;
    printf("| %s | %.1f | %.1f | %.2f |\n", name, (double)c.count / 1e6, build,
           microseconds_per_ray(scene, strands));
    rtcReleaseScene(scene);
    rtcReleaseDevice(device);
}

/* Each end point is doubled, so that the spline reaches it. */
static kr_status make_splines(const kr_strands *strands, kr_arena *arena, curves *c,
                              kr_error *error) {
    KR_TRY(KR_ALLOC(arena, c->vertices, strands->point_count + 2 * strands->count, error));
    KR_TRY(KR_ALLOC(arena, c->starts, strands->point_count, error));
    for (size_t s = 0; s < strands->count; s++) {
        long first = strands->first[s], last = (long)strands->first[s + 1] - 1;
        for (long i = first - 1; i <= last + 1; i++) {
            if (i < last - 1)
                c->starts[c->count++] = (uint32_t)c->vertex_count;
            c->vertices[c->vertex_count++] = strands->points[i < first  ? first
                                                             : i > last ? last
                                                                        : i] *
                                             (kr_float4){1, 1, 1, 0.5F};
        }
    }
    return KR_OK;
}

static kr_status race_all(const char *path, kr_arena *arena, kr_error *error) {
    kr_strands strands;
    curves splines = {0};
    KR_TRY(kr_strand_file_read(path, NULL, arena, &strands, error));
    KR_TRY(make_splines(&strands, arena, &splines, error));
    printf("| Curves | Millions | Build, CPU s | Microseconds a ray |\n|---|---|---|---|\n");
    race("Round Catmull-Rom", RTC_GEOMETRY_TYPE_ROUND_CATMULL_ROM_CURVE, splines, &strands);
    race("Flat Catmull-Rom", RTC_GEOMETRY_TYPE_FLAT_CATMULL_ROM_CURVE, splines, &strands);
    const double tolerances[] = {4, 1, 0.25};
    for (size_t i = 0; i < KR_COUNT(tolerances); i++) {
        kr_tessellation settings = {
            KR_IDENTITY, KR_BASIS_CATMULL_ROM, false, {NAN, NAN}, tolerances[i]};
        kr_segments s;
        KR_TRY(kr_segments_build(&strands, &settings, arena, &s, error));
        curves lines = {s.vertices, s.starts, s.vertex_count, s.count};
        race(kr_arena_format(arena, "Round segments, tolerance %g", tolerances[i]),
             RTC_GEOMETRY_TYPE_ROUND_LINEAR_CURVE, lines, &strands);
        race(kr_arena_format(arena, "Flat segments, tolerance %g", tolerances[i]),
             RTC_GEOMETRY_TYPE_FLAT_LINEAR_CURVE, lines, &strands);
    }
    return KR_OK;
}

int main(int argc, char **argv) {
    kr_arena arena = {0};
    kr_error error;
    char message[1024];
    kr_status status = argc == 2 ? race_all(argv[1], &arena, &error)
                                 : kr_fail(&error, NULL, "usage: curve_types FILE.hair");
    if (status != KR_OK)
        fprintf(stderr, "%s\n", kr_error_format(&error, message, sizeof message));
    kr_arena_free(&arena);
    return (int)status;
}
