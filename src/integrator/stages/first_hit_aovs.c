/* The AOVs that describe the camera ray's hit. They leave the path's random numbers alone, so
 * asking for them changes no pixel of the beauty image. */
#include "integrator/stages/stages.h"

/* A ray that counts strands passes through at most this many surfaces. */
enum { MAX_SURFACES = 64 };

/* How far that ray stays from each surface, relative to the size of its coordinates. */
#define SURFACE_MARGIN (20 * KR_ROUNDING)

/* Sets an AOV's layer, if the film has that AOV. */
static void write_aov(kr_path_pool *pool, const kr_path *path, kr_aov aov, kr_float4 value) {
    int layer = pool->tracer->layers->first[aov];
    if (layer)
        path->sample->layers[layer] = value;
}

/* Sets an AOV of one number. The 1 in the second lane tells the film that the sample has a
 * value. */
static void write_scalar_aov(kr_path_pool *pool, const kr_path *path, kr_aov aov, float value) {
    write_aov(pool, path, aov, (kr_float4){value, 1});
}

/* Returns the weight of one BSDF sample, whose mean is the albedo from this view. Light that enters
 * a subsurface counts by the subsurface's colour. */
static kr_rgb albedo(kr_path_pool *pool, const kr_path *path, const kr_interaction *at) {
    kr_random random = path->random;
    kr_bsdf_state bsdf;
    kr_bsdf_sample sample;
    const kr_bsdf_model *model = at->material->model;
    model->setup(at->material->data, &at->point, at->wo, &bsdf);
    if (!model->sample(&bsdf, kr_sample_get_4d(pool, path->sample, KR_SET_FIRST_HIT_AOVS), &random,
                       &sample))
        return kr_splat(0);
    kr_rgb value = sample.value.total;
    if (kr_is_solid(at) && kr_max3(sample.value.lobes[KR_SUBSURFACE]) > 0)
        value -= sample.value.lobes[KR_SUBSURFACE] *
                 (1 - model->interior(at->material->data, &at->point, KR_SUBSURFACE).color);
    return value / sample.value.pdf;
}

/* A kr_strand_visitor that adds 1 to the int at `count`. */
static bool count_strand(void *count, const kr_hit *hit) {
    (void)hit;
    ++*(int *)count;
    return true;
}

/* Counts the strands that a ray crosses. As in a deep opacity map, surfaces do not stop the
 * count. */
static int count_strands_along(const kr_accel *accel, kr_ray ray) {
    int count = 0;
    for (int surfaces = 0; surfaces < MAX_SURFACES && ray.t_max > 0; surfaces++) {
        kr_hit surface;
        kr_ray before_surface = ray;
        bool is_blocked = kr_accel_intersect(accel, KR_SUBSET_SURFACES, &ray, &surface);
        float gap = is_blocked
                        ? SURFACE_MARGIN * (surface.distance + kr_max3(kr_abs4(ray.line.origin)))
                        : 0;
        before_surface.t_max = is_blocked ? kr_max(surface.distance - gap, 0) : ray.t_max;
        kr_accel_visit_strands(accel, &before_surface, count_strand, &count);
        if (!is_blocked)
            break;
        ray.line.origin += ray.line.direction * (surface.distance + gap);
        ray.t_max -= surface.distance + gap;
    }
    return count;
}

/* Writes the shadow_strands AOV: the number of strands between the hit and a sample of its
 * light. */
static void write_shadow_strands(kr_path_pool *pool, const kr_path *path,
                                 const kr_interaction *at) {
    const kr_light *light = pool->tracer->shadow_light;
    kr_light_sample sample;
    if (!light->sample(light, at->origin,
                       kr_sample_get_4d(pool, path->sample, KR_SET_FIRST_HIT_AOVS), &sample))
        return;
    kr_ray ray = kr_interaction_spawn_ray(at, sample.direction, sample.t_max);
    pool->counts.shadow_rays++;
    write_scalar_aov(pool, path, KR_AOV_SHADOW_STRANDS,
                     (float)count_strands_along(pool->tracer->accel, ray));
}

void kr_write_first_hit_aovs(kr_path_pool *pool, const kr_path *path) {
    const kr_tracer *tracer = pool->tracer;
    kr_interaction interaction;
    kr_interaction_at(tracer->world, &path->ray, &path->hit, &interaction);
    const kr_interaction *at = &interaction;
    const kr_shape_point *point = &at->point;
    const kr_transform *camera = &tracer->camera->frame;
    double depth = kr_ddot(kr_dsub(kr_widen(point->position), camera->origin), camera->z);
    write_scalar_aov(pool, path, KR_AOV_DEPTH, (float)(depth / tracer->world->scale));
    write_aov(pool, path, KR_AOV_NORMAL,
              kr_dot(point->normal, at->wo) < 0 ? -point->shading_normal : point->shading_normal);
    if (tracer->layers->first[KR_AOV_TANGENT])
        write_aov(pool, path, KR_AOV_TANGENT, kr_interaction_tangent(at));
    if (tracer->layers->first[KR_AOV_ALBEDO] && at->material)
        write_aov(pool, path, KR_AOV_ALBEDO, albedo(pool, path, at));
    if (tracer->shadow_light)
        write_shadow_strands(pool, path, at);
    if (kr_interaction_hair(at) == KR_NOT_HAIR)
        return;
    write_scalar_aov(pool, path, KR_AOV_H, point->h);
    write_scalar_aov(pool, path, KR_AOV_ROOT_TO_TIP, point->uv.u);
    write_scalar_aov(pool, path, KR_AOV_STRAND_ID, (float)point->strand);
    write_scalar_aov(pool, path, KR_AOV_HAIR_COVERAGE, 1);
}
