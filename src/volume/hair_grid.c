/* Building and ray marching the grid of hair density. a_f is a strand's average forward-scattering
 * attenuation, and beta_f^2 is the variance that it adds to the light's inclination. */
#include "volume/hair_grid.h"

/* With more segments than this, only every nth strand is read, and stands for n. */
enum { MAX_SEGMENTS = 1 << 23 };

/* The cosine of the inclination at which a_f is taken. It is 8 / (3 pi), the mean over a ray's hits
 * on strands that lie at random. */
#define TYPICAL_COSINE 0.85F

/* 1 - (pi / 4)^2. It makes mean_cosine give pi / 4 for strands that lie at random. */
#define RANDOM_SINE_SQUARED 0.383F

/* Each march starts with this many crossings of a typical strand, so that a ray through empty
 * voxels still has means to divide by. */
#define INITIAL_CROSSINGS 1e-3F

/* A march stops once every channel has this optical depth. */
#define MAX_OPTICAL_DEPTH 12

/* Below this x, 1 - exp(-x) is taken from its series, to avoid cancellation. */
#define SERIES_LIMIT 0.01F

/* Floors that keep the slab test, and the conditional mean of a shadow, from dividing by zero. */
#define MIN_DIRECTION 1e-9F
#define MIN_CROSSINGS 1e-6F

/* Sums over the strands in a voxel, each weighted by its length times its width, per unit
 * volume. */
typedef struct voxel {
    kr_float4 loss;        /* 1 - a_f by channel; the last lane sums 1, giving the density */
    kr_float4 tangent_sum; /* the tangent; the last lane sums beta_f^2 */
} voxel;

struct kr_hair_grid {
    kr_vec3 low, extent; /* the low corner in render space, and the size in voxels */
    float size;          /* a voxel's side, in render units */
    voxel *voxels;
    voxel typical;      /* the optics of the last strand that was read, at unit weight */
    bool lacks_strands; /* the world has strands that are not in the grid */
};

static voxel *voxel_at(const kr_hair_grid *grid, kr_vec3 position) {
    kr_vec3 place = (position - grid->low) * (1 / grid->size);
    place = kr_min4(kr_max4(place, kr_splat(0)), grid->extent - 1);
    size_t width = (size_t)grid->extent[0], height = (size_t)grid->extent[1];
    return &grid->voxels[((size_t)place[2] * height + (size_t)place[1]) * width + (size_t)place[0]];
}

/* Returns what a strand adds to a voxel at unit weight, apart from its tangent. `u` runs from 0 to
 * 1 along the segment. */
static voxel optics_at(const kr_dual *dual, const kr_segments *segments, uint32_t segment,
                       float u) {
    kr_shape_hit hit = {.ray.direction = {0, 0, 1}, .primitive = segment, .u = u};
    kr_shape_point point = kr_segments_point(segments, &hit);
    kr_fiber fiber = kr_hair_fiber(dual->hair.data, &point);
    kr_hair_shadow one = kr_dual_strand_shadow(dual, &fiber, TYPICAL_COSINE);
    voxel optics = {1 - one.transmittance, {0, 0, 0, kr_mean3(one.variance)}};
    optics.loss[3] = 1;
    return optics;
}

/* Returns the dual scattering tables of an instance's strands, or NULL if it has none. */
static const kr_dual *dual_of(const kr_instance *instance) {
    return instance->hair == KR_HAIR_PHYSICAL ? instance->materials->dual : NULL;
}

/* Adds a segment to the grid, in steps no longer than a voxel. */
static void add_segment(kr_hair_grid *grid, const kr_instance *instance, uint32_t segment,
                        float weight) {
    const kr_segments *segments = &instance->shape->segments;
    const kr_hair *hair = dual_of(instance)->hair.data;
    const kr_float4 *ends = &segments->vertices[segments->starts[segment]];
    kr_float4 from = kr_instance_vertex(instance, ends[0]),
              to = kr_instance_vertex(instance, ends[1]);
    kr_vec3 tangent = kr_normalize_or(to - from, kr_splat(0)) * (kr_float4){1, 1, 1, 0};
    float length = kr_length(to - from);
    int steps = 1 + (int)(length / grid->size);
    weight *= 2 * length / ((float)steps * grid->size * grid->size * grid->size);
    for (int i = 0; i < steps; i++) {
        float u = ((float)i + 0.5F) / (float)steps;
        if (segment == 0 || hair->color_varies || hair->shape_varies)
            grid->typical = optics_at(dual_of(instance), segments, segment, u);
        kr_float4 place = kr_lerp4(from, to, u); /* the last lane is the radius */
        voxel *v = voxel_at(grid, place);
        v->loss += grid->typical.loss * (weight * place[3]);
        v->tangent_sum += (grid->typical.tangent_sum + tangent) * (weight * place[3]);
    }
}

static void add_strands(kr_hair_grid *grid, const kr_instance *instance, uint32_t stride) {
    const kr_segments *segments = &instance->shape->segments;
    for (uint32_t i = 0; i < segments->count; i++)
        if (kr_segments_strand(segments, i) % stride == 0)
            add_segment(grid, instance, i, (float)stride);
}

kr_status kr_hair_grid_build(const kr_world *world, int voxels, kr_arena *arena,
                             const kr_hair_grid **result, kr_error *error) {
    kr_hair_grid *grid = NULL;
    KR_TRY(KR_ALLOC(arena, grid, 1, error));
    *result = grid;
    kr_box box = KR_EMPTY_BOX;
    size_t count = 0;
    for (size_t i = 0; i < world->instances.count; i++) {
        const kr_instance *instance = &world->instances.items[i];
        grid->lacks_strands |= kr_hair_is_strands(instance->hair) && !dual_of(instance);
        if (!dual_of(instance))
            continue;
        const kr_box *own = &instance->shape->segments.bounds;
        kr_box bounds = instance->is_instanced ? kr_box_transform(own, &instance->transform) : *own;
        kr_box_merge(&box, &bounds);
        count += instance->shape->segments.count;
    }
    if (count == 0)
        box = (kr_box){{0, 0, 0}, {1, 1, 1}};
    kr_vec3 sides = kr_narrow(kr_dsub(box.high, box.low));
    grid->low = kr_narrow(box.low);
    grid->size = kr_max3(sides) / (float)voxels;
    grid->extent = kr_max4(kr_round_up4(sides / grid->size), kr_splat(1));
    grid->typical.loss = kr_splat(1);
    size_t total = (size_t)grid->extent[0] * (size_t)grid->extent[1] * (size_t)grid->extent[2];
    KR_TRY(KR_ALLOC(arena, grid->voxels, total, error));
    for (size_t i = 0; i < world->instances.count; i++)
        if (dual_of(&world->instances.items[i]))
            add_strands(grid, &world->instances.items[i], (uint32_t)(1 + count / MAX_SEGMENTS));
    return KR_OK;
}

bool kr_hair_grid_holds_all(const kr_hair_grid *grid) {
    return !grid->lacks_strands;
}

/* Returns the mean cosine of a ray's inclination to a voxel's strands. Some are taken to lie along
 * the mean tangent, and the rest at random. */
static float mean_cosine(const voxel *v, kr_vec3 direction) {
    kr_vec3 mean = v->tangent_sum / v->loss[3];
    return kr_sqrt(1 - kr_square(kr_dot(mean, direction)) -
                   (1 - kr_dot(mean, mean)) * RANDOM_SINE_SQUARED);
}

/* Returns the sums over the strands that a ray is expected to cross. The last lane of `loss` is
 * their number. */
static voxel march(const kr_hair_grid *grid, const kr_ray *ray, float u) {
    kr_vec3 origin = ray->line.origin, direction = ray->line.direction;
    kr_vec3 inverse =
        1 / kr_select4(kr_abs4(direction) > MIN_DIRECTION, direction, kr_splat(MIN_DIRECTION));
    kr_vec3 a = (grid->low - origin) * inverse, b = a + grid->extent * grid->size * inverse;
    float start = kr_max(kr_max3(kr_min4(a, b)), 0);
    float end = kr_min(-kr_max3(-kr_max4(a, b)), ray->t_max);
    int steps = (int)kr_clamp((end - start) / grid->size + 1, 0, kr_sum3(grid->extent));
    float step = (end - start) / kr_max((float)steps, 1);
    voxel sum = {grid->typical.loss * INITIAL_CROSSINGS,
                 grid->typical.tangent_sum * INITIAL_CROSSINGS};
    for (int i = 0; i < steps && kr_max3(-sum.loss) > -MAX_OPTICAL_DEPTH; i++) {
        const voxel *v = voxel_at(grid, origin + direction * (start + ((float)i + u) * step));
        if (v->loss[3] == 0)
            continue;
        float weight = step * mean_cosine(v, direction);
        sum.loss += v->loss * weight;
        sum.tangent_sum += v->tangent_sum * weight;
    }
    return sum;
}

/* Among strands placed at random, the number crossed is a Poisson variable. With mean n, the
 * expected product of the albedos a is exp(-n (1 - a)), of which exp(-n) is from crossing none. */
kr_hair_shadow kr_hair_grid_shadow(const kr_hair_grid *grid, const kr_ray *ray, float u) {
    voxel sum = march(grid, ray, u);
    float count = sum.loss[3];
    kr_float4 passed = kr_max4(count - sum.loss, kr_splat(MIN_CROSSINGS)); /* n a */
    passed[3] = count;
    kr_float4 any_crossing =
        kr_select4(passed < SERIES_LIMIT, passed * (1 - passed / 2), 1 - kr_exp4(-passed));
    return (kr_hair_shadow){false, kr_exp4(-sum.loss) * any_crossing / any_crossing[3],
                            passed / any_crossing * (sum.tangent_sum[3] / count)};
}
