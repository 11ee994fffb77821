/* Probing the emission of a mesh's triangles, and building a distribution over each large one. */
#include "light/emission_map.h"

/* The lattice takes this many steps for each texel, if the budget allows. */
#define STEPS_PER_TEXEL 2

/* Probes may miss a small bright spot, so every estimate gains a fraction of the material's mean.
 * That is the first of these where there is a probe for each texel, and it grows with the texels
 * for each probe, up to the second. */
#define MIN_DEFENSIVE_FRACTION 0.03F
#define MAX_DEFENSIVE_FRACTION 0.5F

/* A triangle gets a distribution of its own if its lattice has at least this many steps. */
enum { MIN_STEPS_FOR_MAP = 8 };

/* A triangle's distribution has at most this many cells along each side. */
enum { MAX_CELLS = 256 };

/* A triangle is taken to span at most this many texels, however often its texture repeats. */
#define MAX_TEXELS 1e6F

/* Returns the texels of a material's emission along one unit of UV, or 0 if it has none. */
static float emission_resolution(const kr_material *material) {
    return kr_material_mean_emission(material) > 0
               ? material->model->emission_traits(material->data).resolution
               : 0;
}

bool kr_has_textured_emission(const kr_instance *instance) {
    size_t count = instance->has_slots ? instance->shape->mesh.material_slots.names.count : 1;
    for (size_t i = 0; i < count; i++)
        if (emission_resolution(&instance->materials[i]) > 0)
            return true;
    return false;
}

/* A triangle that is being probed. */
typedef struct triangle {
    const kr_material *material;
    kr_vec3 uvs[3]; /* of its corners */
    float texels;   /* the length of its longest edge, in texels */
} triangle;

static triangle triangle_at(const kr_instance *instance, size_t index) {
    const kr_mesh *mesh = &instance->shape->mesh;
    triangle t = {.material = kr_instance_material(instance, index)};
    const uint32_t *corners = kr_triangle_corners(mesh->uv_indices, index);
    for (int i = 0; corners && i < 3; i++)
        t.uvs[i] = kr_vec(mesh->uvs[corners[i]].u, mesh->uvs[corners[i]].v, 0);
    float longest = 0;
    for (int i = 0; i < 3; i++)
        longest = kr_max(kr_length(t.uvs[i] - t.uvs[(i + 1) % 3]), longest);
    t.texels = kr_clamp(longest * emission_resolution(t.material), 0, MAX_TEXELS);
    return t;
}

/* A square lattice of probes, which is divided into cells of equal size. */
typedef struct lattice {
    size_t cells, steps_per_cell; /* along each side */
    size_t steps;                 /* their product; a side has one more probe than this */
    float *radiance;              /* at each probe, row by row */
} lattice;

static lattice lattice_of(double wanted_steps) {
    size_t steps = (size_t)fmax(wanted_steps, 1);
    size_t steps_per_cell = (steps + MAX_CELLS - 1) / MAX_CELLS, cells = steps / steps_per_cell;
    return (lattice){cells, steps_per_cell, cells * steps_per_cell, NULL};
}

/* Fills a lattice with the radiance that leaves along the normal. Only the UVs differ between the
 * probes, and the rest of the point is that of the triangle's middle. */
static void probe(const triangle *t, kr_shape_point point, const lattice *probes) {
    float *radiance = probes->radiance, step = 1 / (float)probes->steps;
    for (size_t y = 0; y <= probes->steps; y++)
        for (size_t x = 0; x <= probes->steps; x++) {
            kr_uv weights = kr_square_to_triangle((kr_uv){(float)x * step, (float)y * step});
            kr_vec3 uv = t->uvs[0] + (t->uvs[1] - t->uvs[0]) * weights.u +
                         (t->uvs[2] - t->uvs[0]) * weights.v;
            point.uv = (kr_uv){uv[0], uv[1]};
            *radiance++ =
                kr_mean3(kr_expected_emitted_radiance(NULL, t->material, &point, point.normal));
        }
}

/* Returns the mean of the probes in one cell and on its border. */
static float cell_mean(const lattice *probes, size_t column, size_t row) {
    size_t size = probes->steps_per_cell, stride = probes->steps + 1;
    const float *corner = probes->radiance + (row * stride + column) * size;
    double sum = 0;
    for (size_t y = 0; y <= size; y++)
        for (size_t x = 0; x <= size; x++)
            sum += corner[y * stride + x];
    return (float)(sum / (double)((size + 1) * (size + 1)));
}

/* Turns a triangle's probes into its mean, and into a distribution if there are enough of them. */
static kr_status summarize(const kr_light_builder *builder, const triangle *t,
                           const lattice *probes, kr_triangle_emission *emission) {
    kr_distribution_2d *map = NULL;
    size_t cells = probes->cells;
    if (probes->steps >= MIN_STEPS_FOR_MAP) {
        KR_TRY(KR_ALLOC(builder->arena, map, 1, builder->error));
        KR_TRY(kr_distribution_2d_alloc(map, cells, cells, builder->arena, builder->error));
    }
    float texels_per_probe = kr_square(t->texels / (float)probes->steps);
    float defensive = kr_material_mean_emission(t->material) *
                      kr_clamp(MIN_DEFENSIVE_FRACTION * texels_per_probe, MIN_DEFENSIVE_FRACTION,
                               MAX_DEFENSIVE_FRACTION);
    double sum = 0;
    for (size_t row = 0; row < cells; row++)
        for (size_t column = 0; column < cells; column++) {
            float weight = cell_mean(probes, column, row) + defensive;
            sum += weight;
            if (map)
                kr_distribution_2d_weights(map, row)[column] = weight;
        }
    if (map)
        kr_distribution_2d_finish(map);
    *emission = (kr_triangle_emission){(float)(sum / (double)(cells * cells)), map};
    return KR_OK;
}

kr_status kr_emission_map_build(const kr_light_builder *builder, const kr_instance *instance,
                                double budget, const kr_triangle_emission **result) {
    if (!kr_has_textured_emission(instance))
        return KR_OK;
    size_t count = instance->shape->mesh.triangle_count;
    double texels = 0, longest = 0;
    for (size_t i = 0; i < count; i++) {
        double own = triangle_at(instance, i).texels;
        texels += own * own;
        longest = fmax(longest, own);
    }
    double steps_per_texel = fmin(sqrt(budget / fmax(texels, 1)), STEPS_PER_TEXEL);
    size_t max_side = (size_t)(longest * steps_per_texel) + 2;
    kr_triangle_emission *emission = NULL;
    float *scratch = NULL;
    KR_TRY(KR_ALLOC(builder->arena, emission, count, builder->error));
    KR_TRY(KR_ALLOC(builder->arena, scratch, max_side * max_side, builder->error));
    for (size_t i = 0; i < count; i++) {
        triangle t = triangle_at(instance, i);
        emission[i].mean = kr_material_mean_emission(t.material);
        if (emission_resolution(t.material) == 0)
            continue;
        lattice probes = lattice_of(t.texels * steps_per_texel);
        probes.radiance = scratch;
        probe(&t, kr_instance_mesh_point(instance, i, KR_TRIANGLE_CENTER), &probes);
        KR_TRY(summarize(builder, &t, &probes, &emission[i]));
    }
    kr_arena_release(builder->arena, scratch);
    *result = emission;
    return KR_OK;
}
