/* Building the optical-depth grid: strands are splatted into voxels as a density, which is then
 * summed along the axes and ray marched toward each key light. */
#include "guiding/optical_depth_grid.h"

#include "base/threads.h"
#include "math/elementary.h"

#include <string.h>

/* With more segments than this, only every nth is read, and stands for n. */
enum { MAX_SEGMENTS = 1 << 21 };

/* The voxels along the grid's longest side are RESOLUTION_SCALE times the cube root of the number
 * of segments, within these bounds. */
enum { MIN_VOXELS_ACROSS = 4, MAX_VOXELS_ACROSS = 128 };
#define RESOLUTION_SCALE 0.6F

/* Light is taken not to get past this many strands. */
#define MAX_STRANDS 40.F

/* Light that hair scatters forward is taken to fade as exp(-this) for each strand. */
#define ATTENUATION_PER_STRAND 0.5F

/* A voxel's numbers are stored in bytes, as multiples of this. */
#define QUANTUM (1 / 32.F)

/* Four numbers from -4 to 4. */
typedef int8_t packed4 __attribute__((vector_size(4)));

/* The fields of a kr_optical_depths that are stored. The last lane of `outward` is the density. */
typedef struct voxel {
    packed4 depth, ahead, behind, outward, slopes[KR_KEY_LIGHTS];
} voxel;

struct kr_optical_depth_grid {
    kr_vec3 low, extent; /* the low corner in render space, and the size in voxels */
    float scale;         /* voxels per render unit */
    size_t strides[4];   /* the stride along each axis, and then the number of voxels */
    voxel *voxels;       /* those without hair are zero */
    float *density;      /* while building: the strands that a ray meets across each voxel */
    const kr_key_lights *keys;
};

static packed4 pack(kr_float4 x) {
    kr_float4 steps = kr_min4(kr_max4(x / QUANTUM, kr_splat(-INT8_MAX)), kr_splat(INT8_MAX));
    return __builtin_convertvector(__builtin_convertvector(kr_round4(steps), kr_int4), packed4);
}

static kr_float4 unpack(packed4 x) {
    return __builtin_convertvector(__builtin_convertvector(x, kr_int4), kr_float4) * QUANTUM;
}

/* Converts numbers of strands to optical depths as the grid gives them. */
static kr_float4 compress(kr_float4 strands) {
    return kr_log4(1 + kr_min4(strands, kr_splat(MAX_STRANDS)));
}

/* Returns the coordinates of the voxel nearest to a point, whose own are in voxels. */
static kr_int4 cell_at(const kr_optical_depth_grid *grid, kr_vec3 grid_point) {
    return __builtin_convertvector(kr_min4(kr_max4(grid_point, kr_splat(0)), grid->extent - 1),
                                   kr_int4);
}

static size_t index_of(const kr_optical_depth_grid *grid, kr_int4 cell) {
    return (size_t)cell[0] + (size_t)cell[1] * grid->strides[1] +
           (size_t)cell[2] * grid->strides[2];
}

static kr_vec3 center_of(kr_int4 cell) {
    return __builtin_convertvector(cell, kr_float4) + 0.5F;
}

void kr_optical_depth_grid_lookup(const kr_optical_depth_grid *grid, kr_vec3 position,
                                  kr_optical_depths *depths) {
    kr_vec3 grid_point =
        kr_min4(kr_max4((position - grid->low) * grid->scale, kr_splat(0)), grid->extent);
    kr_int4 cell = cell_at(grid, grid_point);
    const voxel *v = &grid->voxels[index_of(grid, cell)];
    depths->in_grid = 2 * grid_point / grid->extent - 1;
    depths->in_voxel = grid_point - center_of(cell);
    depths->ahead = unpack(v->ahead);
    depths->behind = unpack(v->behind);
    depths->outward = unpack(v->outward);
    depths->density = depths->outward[3];
    kr_float4 depth = unpack(v->depth);
    for (int k = 0; k < grid->keys->count; k++) {
        depths->to_key[k] = kr_key_light_direction(&grid->keys->items[k], position);
        depths->slopes[k] = unpack(v->slopes[k]);
        depth[k] += kr_dot(depths->slopes[k], depths->in_voxel);
    }
    depths->depth = kr_max4(depth, kr_splat(0));
}

/* Adds every `stride`th segment to the density. Averaged over directions, a strand's projected area
 * is pi / 4 of its length times its width. */
static void add_strands(kr_optical_depth_grid *grid, const kr_instance *instance, size_t first,
                        size_t stride) {
    const kr_segments *segments = &instance->shape->segments;
    for (size_t i = first; i < segments->count; i += stride) {
        const kr_float4 *ends = &segments->vertices[segments->starts[i]];
        kr_float4 from = kr_instance_vertex(instance, ends[0]),
                  to = kr_instance_vertex(instance, ends[1]);
        float length = kr_length(to - from) * grid->scale;
        int steps = 1 + (int)length;
        float area =
            KR_PI / 4 * length * (from[3] + to[3]) * grid->scale * (float)stride / (float)steps;
        for (int step = 0; step < steps; step++) {
            kr_vec3 point = kr_lerp4(from, to, ((float)step + 0.5F) / (float)steps);
            grid->density[index_of(grid, cell_at(grid, (point - grid->low) * grid->scale))] += area;
        }
    }
}

/* Sets each voxel's optical depth along one axis, or against it, by a running sum from the side of
 * the grid where those rays leave. `sums` has room for a slice of the grid. */
static void sum_along(const kr_optical_depth_grid *grid, int axis, bool is_ahead, float *sums) {
    const size_t stride = grid->strides[axis], length = (size_t)grid->extent[axis];
    for (size_t start = 0; start < grid->strides[3]; start += stride * length) {
        memset(sums, 0, stride * sizeof *sums);
        for (size_t step = 0; step < length; step++) {
            size_t first = start + stride * (is_ahead ? length - 1 - step : step);
            for (size_t line = 0; line < stride; line++) {
                float density = grid->density[first + line];
                if (density == 0)
                    continue;
                voxel *v = &grid->voxels[first + line];
                packed4 *depths = is_ahead ? &v->ahead : &v->behind;
                (*depths)[axis] = pack(compress(kr_splat(sums[line] + density / 2)))[0];
                sums[line] += density;
            }
        }
    }
}

/* Returns the number of strands from a voxel's centre to the edge of the grid, along a ray. */
static float march(const kr_optical_depth_grid *grid, kr_int4 cell, kr_vec3 direction) {
    float strands = grid->density[index_of(grid, cell)] / 2;
    for (kr_vec3 point = center_of(cell) + direction;
         strands < MAX_STRANDS && kr_max3(kr_max4(-point, point - grid->extent)) < 0;
         point += direction)
        strands += grid->density[index_of(grid, __builtin_convertvector(point, kr_int4))];
    return strands;
}

/* Returns the fraction of the light that passes these optical depths. */
static kr_float4 transmittance(packed4 depths) {
    return kr_exp4(-ATTENUATION_PER_STRAND * (kr_exp4(unpack(depths)) - 1));
}

/* Computes a voxel's depths toward the lights. The six directions along the axes stand for the sky.
 */
static void compute_depths(const kr_optical_depth_grid *grid, kr_int4 cell) {
    const size_t index = index_of(grid, cell);
    voxel *v = &grid->voxels[index];
    kr_vec3 ahead = transmittance(v->ahead), behind = transmittance(v->behind);
    float total = kr_sum3(ahead + behind);
    kr_float4 strands =
        kr_max4(-kr_log4(kr_splat(total / 6)) / ATTENUATION_PER_STRAND, kr_splat(0));
    kr_vec3 position = grid->low + center_of(cell) / grid->scale;
    for (int k = 0; k < grid->keys->count; k++)
        strands[k] = march(grid, cell, kr_key_light_direction(&grid->keys->items[k], position));
    v->depth = pack(compress(strands));
    kr_float4 outward = (ahead - behind) / total;
    outward[3] = compress(kr_splat(grid->density[index]))[0];
    v->outward = pack(outward);
}

/* Computes a voxel's slopes by finite differences, between those of its neighbours that have hair.
 */
static void compute_slopes(const kr_optical_depth_grid *grid, kr_int4 cell) {
    const size_t index = index_of(grid, cell);
    kr_float4 along[3];
    for (int axis = 0; axis < 3; axis++) {
        size_t stride = grid->strides[axis];
        bool has_low = cell[axis] > 0 && grid->density[index - stride] > 0;
        bool has_high =
            cell[axis] + 1 < (int)grid->extent[axis] && grid->density[index + stride] > 0;
        along[axis] = (unpack(grid->voxels[has_high ? index + stride : index].depth) -
                       unpack(grid->voxels[has_low ? index - stride : index].depth)) /
                      (has_low && has_high ? 2.F : 1.F);
    }
    for (int k = 0; k < grid->keys->count; k++)
        grid->voxels[index].slopes[k] = pack(kr_vec(along[0][k], along[1][k], along[2][k]));
}

/* A computation for every voxel that has hair. */
typedef struct voxel_job {
    const kr_optical_depth_grid *grid;
    void (*compute)(const kr_optical_depth_grid *grid, kr_int4 cell);
} voxel_job;

/* Does a job for the voxels at one z, as an item of a parallel loop. */
static void compute_slice(void *context, size_t z, const atomic_bool *stop) {
    (void)stop;
    const voxel_job *job = context;
    const kr_optical_depth_grid *grid = job->grid;
    const float *density = grid->density + z * grid->strides[2];
    for (int y = 0; y < (int)grid->extent[1]; y++)
        for (int x = 0; x < (int)grid->extent[0]; x++)
            if (*density++ > 0)
                job->compute(grid, (kr_int4){x, y, (int)z, 0});
}

static kr_status run_job(voxel_job job, int threads, kr_error *error) {
    return kr_parallel_for(
        &(kr_parallel_loop){(size_t)job.grid->extent[2], &job, compute_slice, NULL}, threads,
        error);
}

static void set_resolution(kr_optical_depth_grid *grid, const kr_box *box, size_t segments) {
    kr_vec3 sides = kr_narrow(kr_dsub(box->high, box->low));
    grid->low = kr_narrow(box->low);
    grid->scale =
        kr_clamp(RESOLUTION_SCALE * cbrtf((float)segments), MIN_VOXELS_ACROSS, MAX_VOXELS_ACROSS) /
        kr_max3(sides);
    grid->extent = kr_max4(kr_round_up4(sides * grid->scale), kr_splat(1));
    grid->strides[0] = 1;
    for (int axis = 0; axis < 3; axis++)
        grid->strides[axis + 1] = grid->strides[axis] * (size_t)grid->extent[axis];
}

static size_t count_segments(const kr_world *world) {
    const kr_instance *instances = world->instances.items;
    size_t count = 0;
    for (size_t i = 0; i < world->instances.count; i++)
        count += kr_hair_is_strands(instances[i].hair) ? instances[i].shape->segments.count : 0;
    return count;
}

bool kr_world_has_strands(const kr_world *world) {
    return count_segments(world) > 0;
}

kr_status kr_optical_depth_grid_build(const kr_world *world, const kr_key_lights *keys, int threads,
                                      kr_arena *arena, const kr_optical_depth_grid **result,
                                      kr_error *error) {
    const size_t count = count_segments(world), stride = (1 + count / MAX_SEGMENTS) | 1;
    kr_optical_depth_grid *grid = NULL;
    float *sums = NULL;
    KR_TRY(KR_ALLOC(arena, grid, 1, error));
    grid->keys = keys;
    set_resolution(grid, &world->focus, count);
    KR_TRY(KR_ALLOC(arena, grid->density, grid->strides[3], error));
    KR_TRY(KR_ALLOC(arena, grid->voxels, grid->strides[3], error));
    KR_TRY(KR_ALLOC(arena, sums, grid->strides[2], error));
    for (size_t i = 0; i < world->instances.count; i++)
        if (kr_hair_is_strands(world->instances.items[i].hair))
            add_strands(grid, &world->instances.items[i], i % stride, stride);
    for (int axis = 0; axis < 3; axis++) {
        sum_along(grid, axis, true, sums);
        sum_along(grid, axis, false, sums);
    }
    KR_TRY(run_job((voxel_job){grid, compute_depths}, threads, error));
    KR_TRY(run_job((voxel_job){grid, compute_slopes}, threads, error));
    kr_arena_release(arena, sums);
    kr_arena_release(arena, grid->density);
    *result = grid;
    return KR_OK;
}
