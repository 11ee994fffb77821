/* Deciding whether strands get a slender BVH, and building one. */
#include "accel/slender_bvh.h"

#include "base/threads.h"

/* Segments are slender if their mean length is at least this many of their largest radius. */
#define MIN_LENGTH_IN_RADII 12

/* The tangent grid's cells are at least this many mean segments wide. They are also as wide as half
 * the longest segment, which limits the number of cells that any segment is added to. */
#define CELL_WIDTH_IN_SEGMENTS 2

enum {
    MIN_SEGMENTS = 4096,       /* with fewer, the tests of segments are little of a ray's cost */
    MIN_SEGMENTS_PER_CELL = 8, /* the tangent grid has at most one cell for this many segments */
    SEGMENTS_PER_BATCH = 1 << 15
};

/* A run of one member's segments, which one worker adds to the tangent grid. */
typedef struct segment_batch {
    const kr_segments *segments;
    size_t first, end;
} segment_batch;

/* The filling of a BVH's tangent grid. */
typedef struct grid_filling {
    kr_slender_bvh *bvh;
    KR_ARRAY(segment_batch) batches;
} grid_filling;

/* Returns the statistics of all the members together, in a struct that has no arrays. */
static kr_segments sum_up(const kr_slender_member *members, size_t member_count) {
    kr_segments sum = {.bounds = KR_EMPTY_BOX};
    for (size_t i = 0; i < member_count; i++) {
        const kr_segments *segments = members[i].segments;
        sum.count += segments->count;
        sum.total_length += segments->total_length;
        sum.max_length = kr_max(sum.max_length, segments->max_length);
        sum.max_radius = kr_max(sum.max_radius, segments->max_radius);
        sum.is_tapered |= segments->is_tapered;
        sum.is_flat |= segments->is_flat;
        kr_box_merge(&sum.bounds, &segments->bounds);
    }
    return sum;
}

bool kr_segments_are_slender(const kr_segments *segments) {
    return !segments->is_flat && !segments->is_tapered &&
           segments->total_length >=
               MIN_LENGTH_IN_RADII * segments->max_radius * (double)segments->count;
}

bool kr_slender_bvh_pays(const kr_slender_member *members, size_t member_count) {
    const kr_segments sum = sum_up(members, member_count);
    return sum.count >= MIN_SEGMENTS && kr_segments_are_slender(&sum);
}

static void add_batch_to_grid(void *context, size_t index, const atomic_bool *stop) {
    (void)stop;
    const grid_filling *filling = context;
    const segment_batch *batch = &filling->batches.items[index];
    const kr_segments *segments = batch->segments;
    for (size_t i = batch->first; i < batch->end; i++)
        kr_tangent_grid_add(&filling->bvh->tangents, &segments->vertices[segments->starts[i]],
                            filling->bvh->max_radius);
}

static kr_status fill_tangent_grid(const kr_slender_input *input, kr_arena *arena,
                                   kr_slender_bvh *bvh, kr_error *error) {
    grid_filling filling = {.bvh = bvh};
    for (size_t i = 0; i < input->member_count; i++) {
        const kr_segments *segments = input->members[i].segments;
        for (size_t first = 0; first < segments->count; first += SEGMENTS_PER_BATCH) {
            const size_t end = first + SEGMENTS_PER_BATCH;
            const segment_batch batch = {segments, first,
                                         end < segments->count ? end : segments->count};
            KR_TRY(KR_PUSH(arena, filling.batches, batch, error));
        }
    }
    const kr_parallel_loop loop = {filling.batches.count, &filling, add_batch_to_grid, NULL};
    return kr_parallel_for_cancellable(&loop, input->threads, input->progress, error);
}

static RTCGeometry new_proxies(RTCDevice device, const kr_segments *segments) {
    RTCGeometry geometry =
        kr_embree_new_segments(device, segments, RTC_GEOMETRY_TYPE_FLAT_LINEAR_CURVE);
    rtcSetGeometryIntersectFilterFunction(geometry, kr_slender_bvh_filter);
    rtcSetGeometryOccludedFilterFunction(geometry, kr_slender_bvh_filter);
    return geometry;
}

kr_status kr_slender_bvh_build(const kr_slender_input *input, kr_arena *arena, kr_slender_bvh *bvh,
                               kr_error *error) {
    const kr_segments sum = sum_up(input->members, input->member_count);
    const kr_vec3 farthest =
        kr_max4(kr_abs4(kr_narrow(sum.bounds.low)), kr_abs4(kr_narrow(sum.bounds.high)));
    bvh->max_radius = sum.max_radius + 2 * KR_ROUNDING * kr_max3(farthest);
    bvh->max_length = sum.max_length;
    const double cell_width =
        fmax(CELL_WIDTH_IN_SEGMENTS * sum.total_length / (double)sum.count, sum.max_length / 2);
    KR_TRY(kr_tangent_grid_init(&bvh->tangents, &sum.bounds, cell_width,
                                sum.count / MIN_SEGMENTS_PER_CELL, arena, error));
    KR_TRY(fill_tangent_grid(input, arena, bvh, error));
    for (size_t i = 0; i < input->member_count; i++) {
        const kr_slender_member *member = &input->members[i];
        KR_TRY(kr_embree_attach(input->device, bvh->scene,
                                new_proxies(input->device->handle, member->segments), member->id,
                                error));
    }
    return kr_embree_commit(input->device, bvh->scene, input->progress, input->share, error);
}
