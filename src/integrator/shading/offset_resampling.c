#include "integrator/shading/offset_resampling.h"

#include "geometry/capsule.h"
#include "integrator/mis.h"
#include "integrator/stages/stages.h"

/* A light sample is resampled if its pdf, per steradian, is at least this. A broader light reaches
 * the viewer from the strand's whole width, so the offset adds little noise. */
#define MIN_LIGHT_PDF 30

/* Each ray's probability of being chosen is raised by about this, since the estimates of their
 * light are only rough (defensive sampling). */
#define DEFENSIVE_PROBABILITY 0.01F

/* A ray is expected to miss a tapered segment if its rough offset is above this. A ray that hit
 * against that expectation would be a firefly, so the limit has a margin. */
#define MAX_OFFSET 1.1F

/* One light sample that is being resampled. */
typedef struct resampling {
    kr_path_pool *pool;
    kr_path *path;
    const kr_vertex *vertex;
    int light_group;
    kr_float4 light_u; /* the numbers that made the light sample */
} resampling;

/* Where one of the four rays hits the segment, and the light sample from there. */
typedef struct lit_hit {
    kr_interaction at;
    kr_sampled_light light;
} lit_hit;

static bool is_small_light(bool is_delta, float pdf) {
    return is_delta || pdf >= MIN_LIGHT_PDF;
}

/* Whether a path's ray came through a vacuum, from hair whose BSDF can be evaluated exactly. */
static bool may_shift(const kr_path_pool *pool, const kr_path *path) {
    if (!kr_ray_leaves_strand(&path->ray) || pool->tracer->scene_media->has_fog ||
        path->extras->medium_stack.count > 0)
        return false;
    const kr_instance *previous = &pool->instances[path->ray.leaving.instance];
    return previous->hair == KR_HAIR_PHYSICAL && !(previous->traits & KR_IS_STOCHASTIC);
}

bool kr_estimate_over_offsets(const kr_path_pool *pool, kr_vertices *vertices, int lane,
                              const kr_light_samples *light, kr_rgb *mean) {
    const kr_path *path = vertices->packet.paths[lane];
    kr_vertex *vertex = &vertices->lanes[lane];
    kr_hair_vertex *hair = &vertex->hair;
    const kr_bsdf_model *model = vertex->at.material->model;
    kr_rgb values[KR_FIBER_OFFSETS];
    if (!model->eval_at_offsets ||
        !is_small_light(kr_has_lane(light->is_delta, lane), light->pdf[lane]) ||
        !may_shift(pool, path) || !kr_shift_ray(&path->ray.line, &vertex->at, &hair->shifted) ||
        !model->eval_at_offsets(&vertex->bsdf, kr_vlane(&light->direction, lane),
                                &hair->shifted.offsets, values))
        return false;
    const kr_rgb color = path->throughput * kr_vlane(&light->radiance, lane);
    kr_rgb sum = kr_splat(0);
    float hits = 0;
    for (int k = 0; k < KR_FIBER_OFFSETS; k++) {
        const float may_hit = k == 0 || fabsf(hair->shifted.offsets.h[k]) <= MAX_OFFSET ? 1 : 0;
        hair->shifted_light[k] = may_hit * kr_dot(values[k], color);
        sum += may_hit * values[k];
        hits += may_hit;
    }
    *mean = sum / hits;
    return true;
}

static kr_ray shifted_ray(const resampling *r, int k) {
    kr_ray ray = r->path->ray;
    ray.line.direction = kr_shifted_direction(&r->vertex->hair.shifted, k);
    return ray;
}

/* Whether the vertex's segment is a capsule, which can be intersected without the BVH. */
static bool is_on_capsule(const resampling *r) {
    const kr_segments *segments = &r->vertex->at.instance->shape->segments;
    return !segments->is_flat && !segments->is_tapered;
}

/* Intersects a ray with the vertex's capsule, whatever else is in the way. */
static bool intersect_capsule(const resampling *r, const kr_ray *ray, kr_hit *hit) {
    const kr_interaction *at = &r->vertex->at;
    const kr_segments *segments = &at->instance->shape->segments;
    const kr_float4 *ends = &segments->vertices[segments->starts[at->id.primitive]];
    const kr_line line = kr_instance_local_line(at->instance, ray->line);
    kr_capsule_span span;
    if (!kr_capsule_intersect(ends, &line, &span))
        return false;
    const float distance = (float)span.enter;
    *hit = (kr_hit){at->id, distance, span.u,
                    .normal = kr_capsule_normal(ends, &line, distance, span.u)};
    return true;
}

/* Intersects a ray with the whole scene. Returns whether its nearest hit is on the vertex's
 * segment. */
static bool intersect_scene(const resampling *r, const kr_ray *ray, kr_hit *hit) {
    r->pool->counts.rays++;
    return kr_accel_intersect(r->pool->tracer->accel, KR_SUBSET_ALL, ray, hit) &&
           kr_primitive_id_equal(hit->id, r->vertex->at.id);
}

/* Finds where ray `k` hits the segment, and samples the lights from there with the same numbers as
 * the vertex did. Returns false if a path along that ray would not have resampled that light
 * sample. Unless `tests_occlusion`, a ray to a capsule is taken to be unoccluded. */
static bool find_lit_hit(const resampling *r, int k, bool tests_occlusion, lit_hit *found) {
    const kr_tracer *tracer = r->pool->tracer;
    const kr_ray ray = shifted_ray(r, k);
    kr_hit hit;
    if (tests_occlusion || !is_on_capsule(r) ? !intersect_scene(r, &ray, &hit)
                                             : !intersect_capsule(r, &ray, &hit))
        return false;
    kr_interaction_at(tracer->world, &ray, &hit, &found->at);
    const kr_light_context context = kr_light_context_at_hit(&found->at);
    return kr_select_and_sample_light(tracer->lights, r->light_group, &context, r->light_u,
                                      &found->light) &&
           is_small_light(kr_light_is_delta(found->light.light), found->light.sample.pdf);
}

/* Tests the occlusion of ray `k`, if find_lit_hit has left that out. */
static bool reaches_segment(const resampling *r, int k) {
    const kr_ray ray = shifted_ray(r, k);
    kr_hit hit;
    return k == 0 || !is_on_capsule(r) || intersect_scene(r, &ray, &hit);
}

/* Returns the transmittance of a hit's shadow ray. */
static kr_rgb trace_shadow_ray(const resampling *r, const lit_hit *hit) {
    const kr_tracer *tracer = r->pool->tracer;
    const kr_light_sample *sample = &hit->light.sample;
    const kr_ray ray = kr_interaction_spawn_ray(&hit->at, sample->direction, sample->t_max);
    r->pool->counts.shadow_rays++;
    const kr_visibility visibility = kr_accel_visibility(tracer->accel, &ray);
    if (visibility != KR_BEHIND_THIN_WALLS)
        return kr_splat(visibility == KR_UNOCCLUDED ? 1 : 0);
    return kr_shadow_surface_transmittance(tracer, KR_SUBSET_ALL, &r->path->random,
                                           &r->path->extras->medium_stack, &ray);
}

/* Returns the radiance that a hit's light sample scatters back along its ray if it is unoccluded,
 * over its pdf and with its MIS weight against BSDF sampling. */
static kr_rgb scattered_radiance(const resampling *r, const lit_hit *hit) {
    const kr_material *material = hit->at.material;
    const kr_light_sample *sample = &hit->light.sample;
    kr_bsdf_state bsdf;
    kr_bsdf_value value;
    material->model->setup(material->data, &hit->at.point, hit->at.wo, &bsdf);
    material->model->eval(&bsdf, sample->direction, &r->path->random, &value);
    const float light_pdf = kr_mis_light_pdf(r->pool->tracer, hit->light.light, sample->pdf);
    const float mis_weight = light_pdf > 0 ? KR_POWER_HEURISTIC(light_pdf, value.pdf) : 1;
    return value.total * sample->radiance * (mis_weight / sample->pdf);
}

/* Returns the factor that turns the path's throughput into that along ray `chosen`, with its MIS
 * weight. With f_k for the previous vertex's BSDF toward ray k, the throughput changes by
 * f_chosen / f_0. The weight is the balance heuristic with f_k in place of each pdf, which is f_0
 * over the sum of f_k for the rays that count. `value` gets f_chosen. */
static kr_rgb shift_weight(const resampling *r, int chosen, kr_bsdf_value *value) {
    kr_interaction previous;
    kr_interaction_at(r->pool->tracer->world, &r->path->previous_ray, &r->path->previous_hit,
                      &previous);
    const kr_bsdf_model *model = previous.material->model;
    const kr_shifted_rays *rays = &r->vertex->hair.shifted;
    kr_bsdf_state bsdf;
    model->setup(previous.material->data, &previous.point, previous.wo, &bsdf);
    model->eval(&bsdf, kr_shifted_direction(rays, chosen), &r->path->random, value);
    kr_rgb sum = value->total;
    for (int k = 0; k < KR_FIBER_OFFSETS; k++) {
        lit_hit hit;
        if (k == chosen || (k != 0 && !find_lit_hit(r, k, true, &hit)))
            continue;
        kr_bsdf_value other;
        model->eval(&bsdf, kr_shifted_direction(rays, k), &r->path->random, &other);
        sum += other.total;
    }
    return kr_select4(sum > 0, value->total / sum, kr_splat(0));
}

void kr_add_resampled_light(kr_path_pool *pool, const kr_vertices *vertices, int lane,
                            const kr_light_samples *light, float survival, float u) {
    kr_path *path = vertices->packet.paths[lane];
    const resampling r = {pool, path, &vertices->lanes[lane], vertices->light_group,
                          kr_vlane4(&vertices->light_u, lane)};
    const float count = (float)vertices->light_samples[lane];

    /* Choose one of the four rays, and find its hit and its light sample. */
    const kr_float4 pmf =
        kr_lobe_pmf(kr_lobe_pmf(r.vertex->hair.shifted_light) + DEFENSIVE_PROBABILITY);
    const int chosen = kr_lobe_sample(pmf, u);
    lit_hit hit;
    if (chosen == 0) {
        hit.at = r.vertex->at;
        hit.light.light = light->lights[lane];
        hit.light.sample =
            (kr_light_sample){kr_vlane(&light->direction, lane), light->t_max[lane],
                              kr_vlane(&light->radiance, lane) * count, light->pdf[lane]};
    } else if (!find_lit_hit(&r, chosen, false, &hit)) {
        return;
    }

    /* Trace the shadow ray first, since it is the likeliest to be blocked. */
    const kr_rgb transmittance = trace_shadow_ray(&r, &hit);
    if (!(kr_max3(transmittance) > 0) || !reaches_segment(&r, chosen))
        return;

    /* Add the light. If the previous vertex is the first, the chosen ray decides its lobes. */
    kr_bsdf_value previous;
    const kr_rgb throughput = path->throughput * shift_weight(&r, chosen, &previous);
    const kr_rgb radiance = throughput * scattered_radiance(&r, &hit) * transmittance /
                            (pmf[chosen] * survival * count);
    path->sample->layers[0] += radiance;
    if (pool->tracks_light)
        kr_track_light(pool, path, hit.light.light, radiance,
                       path->depth == 1 ? &previous : &path->extras->first_sample, path->depth + 1);
}
