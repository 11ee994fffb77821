#include "integrator/realtime/voxel_grid.h"

#include "integrator/realtime/occluders.h"

/* The mean, over all directions, of the area that a strand shows over its length times its width,
 * and of the area that a card shows over its whole area. */
#define STRAND_PROJECTION (KR_PI / 4)
#define CARD_PROJECTION 0.5F

/* Strands and cards are added at points that are at most this many voxels apart. */
#define SAMPLE_SPACING 0.5F

/* A card is sampled at least this many times along each edge, to find its mean opacity. */
enum { MIN_CARD_STEPS = 8 };

/* A march ends once it has counted this many strands. */
#define MAX_STRANDS 256

/* A floor that keeps the slab test from dividing by zero. */
#define MIN_DIRECTION 1e-9F

struct kr_voxel_grid {
    kr_vec3 low, extent; /* the low corner in render space, and the size in voxels */
    float size;          /* a voxel's side, in render units */
    float *strands;      /* for each voxel: the strands that a ray crosses in one voxel's length */
};

/* `place` is in voxels from the low corner. */
static float *voxel_at(const kr_voxel_grid *grid, kr_vec3 place) {
    place = kr_min4(kr_max4(place, kr_splat(0)), grid->extent - 1);
    const size_t width = (size_t)grid->extent[0], height = (size_t)grid->extent[1];
    return &grid->strands[((size_t)(int)place[2] * height + (size_t)(int)place[1]) * width +
                          (size_t)(int)place[0]];
}

/* Adds something that shows rays this mean area, in square render units. */
static void add_area(const kr_voxel_grid *grid, kr_vec3 position, float area) {
    *voxel_at(grid, (position - grid->low) / grid->size) += area / kr_square(grid->size);
}

static void add_segment(void *context, const kr_occluding_segment *segment) {
    const kr_voxel_grid *grid = context;
    const float length = kr_length(segment->to - segment->from);
    const int steps = 1 + (int)(length / (SAMPLE_SPACING * grid->size));
    const float weight = 2 * STRAND_PROJECTION * segment->opacity * length / (float)steps;
    for (int i = 0; i < steps; i++) {
        kr_float4 point = kr_lerp4(segment->from, segment->to, ((float)i + 0.5F) / (float)steps);
        add_area(grid, point, weight * point[3]);
    }
}

/* Samples the parallelogram of the triangle's edges, and folds its far half onto the near one. */
static void add_triangle(void *context, const kr_occluding_triangle *triangle) {
    const kr_voxel_grid *grid = context;
    int steps[2];
    for (int i = 0; i < 2; i++)
        steps[i] =
            MIN_CARD_STEPS + (int)(kr_length(triangle->edges[i]) / (SAMPLE_SPACING * grid->size));
    const float area = kr_length(kr_cross(triangle->edges[0], triangle->edges[1])) / 2;
    const float weight = CARD_PROJECTION * area / ((float)steps[0] * (float)steps[1]);
    for (int i = 0; i < steps[0]; i++)
        for (int j = 0; j < steps[1]; j++) {
            kr_uv w = {((float)i + 0.25F) / (float)steps[0], ((float)j + 0.25F) / (float)steps[1]};
            w = w.u + w.v > 1 ? (kr_uv){1 - w.u, 1 - w.v} : w;
            add_area(grid, triangle->corner + triangle->edges[0] * w.u + triangle->edges[1] * w.v,
                     weight * kr_card_strand_count(triangle, w));
        }
}

kr_status kr_voxel_grid_build(const kr_hair_pass *pass, kr_arena *arena,
                              const kr_voxel_grid **result, kr_error *error) {
    kr_voxel_grid *grid = NULL;
    KR_TRY(KR_ALLOC(arena, grid, 1, error));
    *result = grid;
    const kr_vec3 sides = kr_narrow(kr_dsub(pass->bounds.high, pass->bounds.low));
    grid->low = kr_narrow(pass->bounds.low);
    grid->size = kr_max(kr_max3(sides), KR_ROUNDING) / (float)pass->settings.shadows.resolution;
    grid->extent = kr_max4(kr_round_up4(sides / grid->size), kr_splat(1));
    const size_t count =
        (size_t)grid->extent[0] * (size_t)grid->extent[1] * (size_t)grid->extent[2];
    KR_TRY(KR_ALLOC(arena, grid->strands, count, error));
    kr_memory_keep_sparse(grid->strands, count * sizeof *grid->strands);
    kr_visit_occluders(pass->world, 1, &(kr_occluder_visitor){grid, add_segment, add_triangle});
    return KR_OK;
}

/* Each step reads the voxel at its middle, without filtering. */
kr_strand_shadow kr_voxel_grid_march(const kr_voxel_grid *grid, const kr_ray *ray, float bias) {
    const kr_vec3 origin = (ray->line.origin - grid->low) / grid->size;
    const kr_vec3 direction = ray->line.direction;
    const kr_vec3 inverse =
        1 / kr_select4(kr_abs4(direction) > MIN_DIRECTION, direction, kr_splat(MIN_DIRECTION));
    const kr_vec3 a = -origin * inverse, b = a + grid->extent * inverse;
    const float start = kr_max(kr_max3(kr_min4(a, b)), bias),
                end = kr_min(kr_min3(kr_max4(a, b)), ray->t_max / grid->size);
    const int steps = (int)kr_clamp(end - start + 1, 0, kr_sum3(grid->extent));
    kr_strand_shadow shadow = {0};
    for (int i = 0; i < steps && shadow.expected < MAX_STRANDS; i++) {
        const float length = kr_min(end - start - (float)i, 1), t = start + (float)i + length / 2;
        const float strands = *voxel_at(grid, origin + direction * t);
        shadow.expected += strands * length;
        shadow.depth = strands > 0 ? t * grid->size : shadow.depth;
    }
    return shadow;
}
