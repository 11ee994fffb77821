/* Building the optical-depth grid: strands are splatted into voxels as a density, which is then ray
 * marched toward the sky and each key light. */
#include "guiding/optical_depth_grid.h"

#include "base/threads.h"
#include "math/sobol.h"

#include <stddef.h>

/* With more segments than this, only every nth is read, and stands for n. */
enum { MAX_SEGMENTS = 1 << 21 };

/* The voxels along the grid's longest side are RESOLUTION_SCALE times the cube root of the number
 * of segments, within these bounds. */
enum { MIN_VOXELS_ACROSS = 4, MAX_VOXELS_ACROSS = 128 };
#define RESOLUTION_SCALE 0.6F

/* The number of light samples that estimate a light's irradiance and direction. */
enum { LIGHT_PROBES = 32 };

/* A light without a centre can be a key light only if the mean of its sampled directions is longer
 * than this. */
#define MIN_DIRECTIONALITY 0.5F

/* Optical depths are stored in a byte: up to MAX_DEPTH strands, in STEPS_PER_STRAND steps each. */
#define MAX_DEPTH 31.F
#define STEPS_PER_STRAND 8

/* Light that hair scatters forward is taken to fade as exp(-this) for each strand. */
#define ATTENUATION_PER_STRAND 0.5F

/* The quantised `depth` and `outward` of a kr_optical_depths. */
typedef struct voxel {
    uint8_t depth[4];
    int8_t outward[4];
} voxel;

typedef struct key_light {
    const kr_light *light;
    kr_vec3 direction; /* the mean direction from the hair to the light */
    float irradiance;  /* summed over the probes; it only ranks the lights */
} key_light;

struct kr_optical_depth_grid {
    kr_vec3 low, extent; /* the low corner in render space, and the size in voxels */
    float scale;         /* voxels per render unit */
    size_t strides[4];   /* the stride along each axis, and then the number of voxels */
    voxel *voxels;
    float *density; /* while building: the strands that a ray meets across each voxel */
    key_light keys[KR_KEY_LIGHTS];
    int key_count;
};

/* Returns the index of the voxel nearest to a point, whose coordinates are in voxels. */
static size_t index_at(const kr_optical_depth_grid *grid, kr_vec3 grid_point) {
    kr_int4 cell = __builtin_convertvector(
        kr_min4(kr_max4(grid_point, kr_splat(0)), grid->extent - 1), kr_int4);
    return (size_t)cell[0] + (size_t)cell[1] * grid->strides[1] +
           (size_t)cell[2] * grid->strides[2];
}

static kr_vec3 direction_to_key(const key_light *key, kr_vec3 from) {
    return key->light->has_center ? kr_normalize_or(key->light->center - from, key->direction)
                                  : key->direction;
}

void kr_optical_depth_grid_lookup(const kr_optical_depth_grid *grid, kr_vec3 position,
                                  kr_optical_depths *depths) {
    kr_vec3 grid_point = (position - grid->low) * grid->scale;
    const voxel *v = &grid->voxels[index_at(grid, grid_point)];
    depths->region = 0;
    for (int axis = 0; axis < 3; axis++)
        depths->region = depths->region * KR_REGIONS_ACROSS +
                         (int)(kr_clamp(grid_point[axis] / grid->extent[axis], 0, KR_BELOW_ONE) *
                               KR_REGIONS_ACROSS);
    depths->depth =
        (kr_float4){v->depth[0], v->depth[1], v->depth[2], v->depth[3]} * (1.F / STEPS_PER_STRAND);
    depths->outward = kr_vec(v->outward[0], v->outward[1], v->outward[2]) * (1.F / INT8_MAX);
    depths->key_count = grid->key_count;
    for (int k = 0; k < grid->key_count; k++)
        depths->to_key[k] = direction_to_key(&grid->keys[k], position);
}

int kr_optical_depth_grid_lane(const kr_optical_depth_grid *grid, const kr_light *light) {
    for (int k = 0; k < grid->key_count; k++)
        if (grid->keys[k].light == light)
            return k;
    return KR_KEY_LIGHTS;
}

/* Estimates a light's irradiance and direction from points all over the hair, since a spot may
 * light only part of it. A light that comes from all sides gets an irradiance of 0. */
static key_light probe_light(const kr_optical_depth_grid *grid, const kr_sobol *sobol,
                             const kr_light *light) {
    key_light key = {.light = light};
    float found = 0;
    for (uint32_t i = 0; i < LIGHT_PROBES; i++) {
        kr_light_sample sample;
        kr_vec3 from = grid->low + kr_sobol_point(sobol, 1, i) * grid->extent / grid->scale;
        if (!light->sample(light, from, kr_sobol_point(sobol, 2, i), &sample))
            continue;
        key.direction += sample.direction;
        key.irradiance += kr_mean3(sample.radiance) / sample.pdf;
        found++;
    }
    if (!light->has_center && !(kr_length(key.direction) > MIN_DIRECTIONALITY * found))
        key.irradiance = 0;
    key.direction = kr_normalize_or(key.direction, kr_vec(0, 1, 0));
    return key;
}

/* Keeps the lights of greatest irradiance, brightest first. */
static void choose_key_lights(kr_optical_depth_grid *grid, const kr_light_sampler *lights) {
    kr_sobol sobol;
    kr_sobol_init(&sobol);
    for (const kr_light_group *group = lights->groups; group < lights->groups + KR_LIGHT_GROUPS;
         group++)
        for (size_t i = 0; i < group->lights.count; i++) {
            key_light key = probe_light(grid, &sobol, group->lights.items[i]);
            grid->key_count += key.irradiance > 0 && grid->key_count < KR_KEY_LIGHTS;
            for (int k = 0; k < KR_KEY_LIGHTS; k++)
                if (key.irradiance > grid->keys[k].irradiance) {
                    key_light dimmer = grid->keys[k];
                    grid->keys[k] = key;
                    key = dimmer;
                }
        }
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
            grid->density[index_at(grid, (point - grid->low) * grid->scale)] += area;
        }
    }
}

/* Returns the optical depth from a voxel's centre to the edge of the grid, along a direction. */
static float march(const kr_optical_depth_grid *grid, kr_vec3 grid_point, kr_vec3 direction) {
    float depth = grid->density[index_at(grid, grid_point)] / 2;
    for (grid_point += direction;
         depth < MAX_DEPTH && kr_max3(kr_max4(-grid_point, grid_point - grid->extent)) < 0;
         grid_point += direction)
        depth += grid->density[index_at(grid, grid_point)];
    return depth;
}

/* Returns the optical depth along an axis, forward if `sign` is 1 and backward if it is -1. This is
 * much quicker than `march`. */
static float march_along(const kr_optical_depth_grid *grid, kr_vec3 grid_point, int axis,
                         int sign) {
    const float *density = &grid->density[index_at(grid, grid_point)];
    float depth = *density / 2;
    for (int left = (int)(sign < 0 ? grid_point[axis] : grid->extent[axis] - grid_point[axis]);
         left > 0 && depth < MAX_DEPTH; left--) {
        density += sign * (ptrdiff_t)grid->strides[axis];
        depth += *density;
    }
    return kr_min(depth, MAX_DEPTH);
}

static uint8_t pack_depth(float depth) {
    return (uint8_t)(kr_clamp(depth, 0, MAX_DEPTH) * STEPS_PER_STRAND);
}

/* Computes one voxel's optical depths. The six directions along the axes stand for the sky. */
static voxel compute_voxel(const kr_optical_depth_grid *grid, kr_vec3 grid_point) {
    voxel v = {0};
    kr_vec3 ahead = {0}, behind = {0};
    for (int axis = 0; axis < 3; axis++) {
        ahead[axis] = expf(-ATTENUATION_PER_STRAND * march_along(grid, grid_point, axis, 1));
        behind[axis] = expf(-ATTENUATION_PER_STRAND * march_along(grid, grid_point, axis, -1));
    }
    kr_vec3 outward = kr_normalize_or(ahead - behind, kr_splat(0));
    v.depth[KR_KEY_LIGHTS] =
        pack_depth(-logf(kr_sum3(ahead + behind) / 6) / ATTENUATION_PER_STRAND);
    for (int axis = 0; axis < 3; axis++)
        v.outward[axis] = (int8_t)(outward[axis] * INT8_MAX);
    for (int k = 0; k < grid->key_count; k++)
        v.depth[k] = pack_depth(
            march(grid, grid_point,
                  direction_to_key(&grid->keys[k], grid->low + grid_point / grid->scale)));
    return v;
}

/* Computes the voxels at one z, as an item of a parallel job. A voxel with no density keeps a depth
 * of 0. */
static void compute_slice(void *context, size_t z, const atomic_bool *stop) {
    (void)stop;
    const kr_optical_depth_grid *grid = context;
    for (int y = 0; y < (int)grid->extent[1]; y++)
        for (int x = 0; x < (int)grid->extent[0]; x++) {
            kr_vec3 grid_point = kr_vec((float)x, (float)y, (float)z) + 0.5F;
            if (grid->density[index_at(grid, grid_point)] > 0)
                grid->voxels[index_at(grid, grid_point)] = compute_voxel(grid, grid_point);
        }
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

kr_status kr_optical_depth_grid_build(const kr_world *world, const kr_light_sampler *lights,
                                      int threads, kr_arena *arena,
                                      const kr_optical_depth_grid **result, kr_error *error) {
    const kr_instance *instances = world->instances.items;
    size_t count = 0;
    for (size_t i = 0; i < world->instances.count; i++)
        count += kr_hair_is_strands(instances[i].hair) ? instances[i].shape->segments.count : 0;
    *result = NULL;
    if (count == 0)
        return KR_OK;
    kr_optical_depth_grid *grid = NULL;
    KR_TRY(KR_ALLOC(arena, grid, 1, error));
    set_resolution(grid, &world->focus, count);
    KR_TRY(KR_ALLOC(arena, grid->density, grid->strides[3], error));
    KR_TRY(KR_ALLOC(arena, grid->voxels, grid->strides[3], error));
    size_t stride = (1 + count / MAX_SEGMENTS) | 1;
    for (size_t i = 0; i < world->instances.count; i++)
        if (kr_hair_is_strands(instances[i].hair))
            add_strands(grid, &instances[i], i % stride, stride);
    choose_key_lights(grid, lights);
    KR_TRY(kr_parallel_for(&(kr_parallel_loop){(size_t)grid->extent[2], grid, compute_slice, NULL},
                           threads, error));
    kr_arena_release(arena, grid->density);
    *result = grid;
    return KR_OK;
}
