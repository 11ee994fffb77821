/* Adding the emission of the surfaces that rays hit, with its MIS weight. */
#include "integrator/mis.h"
#include "integrator/stages/stages.h"

/* A ray finds at most this many of the hidden lights along it. */
enum { MAX_HIDDEN_LIGHTS = 128 };

/* Adds the emission at a hit, if there is any, with its MIS weight and a further `weight`. */
static void add_emission_at(kr_path_pool *pool, kr_path *path, const kr_interaction *at,
                            kr_rgb weight) {
    const kr_tracer *tracer = pool->tracer;
    const kr_light *light = tracer->lights->by_instance[at->id.instance];
    kr_rgb radiance = kr_emitted_radiance(light, at->material, &at->point, at->wo);
    if (!(kr_max3(radiance) > 0))
        return;
    float light_pdf = light && path->scatter_pdf > 0
                          ? kr_light_sampler_pdf(tracer->lights, &path->previous, light, at)
                          : 0;
    if (light_pdf > 0) {
        if (!kr_uses_mis(tracer))
            return;
        float distance = kr_length(at->point.position - path->previous.position);
        weight *= KR_POWER_HEURISTIC(path->scatter_pdf, light_pdf) *
                  kr_mis_extra_weight(path, light_pdf, distance);
    }
    if (pool->transmittance->of_emission)
        weight *= kr_emission_transmittance(pool, path, light,
                                            kr_length(at->point.position - path->ray.line.origin));
    kr_rgb basic_radiance = radiance / kr_square(kr_medium_stack_ior(&path->extras->medium_stack));
    kr_add_emission(pool, path, light, path->throughput * weight * basic_radiance);
}

void kr_add_surface_emission(kr_path_pool *pool, kr_vertices *vertices) {
    KR_FOR_LANES (lane, vertices->packet.active & vertices->may_emit)
        add_emission_at(pool, vertices->packet.paths[lane], &vertices->lanes[lane].at, kr_splat(1));
}

void kr_add_hidden_lights(kr_path_pool *pool, kr_path *path) {
    const kr_tracer *tracer = pool->tracer;
    const kr_random_walk *walk = &path->extras->walk;
    if (path->ray.from_camera || !tracer->settings->shadows)
        return;
    kr_ray ray = path->ray;
    ray.t_max = path->has_hit ? path->hit.distance : INFINITY;
    if (walk->is_in_medium && walk->distance < walk->end)
        ray.t_max = kr_min(ray.t_max, walk->distance);
    kr_hit hits[MAX_HIDDEN_LIGHTS];
    size_t count = kr_accel_gather_hidden_lights(tracer->accel, &ray, hits, MAX_HIDDEN_LIGHTS);
    for (size_t i = 0; i < count; i++) {
        kr_interaction at;
        kr_interaction_at(tracer->world, &ray, &hits[i], &at);
        add_emission_at(pool, path, &at,
                        walk->is_in_medium
                            ? kr_random_walk_weight_to(walk, ray.line.direction, hits[i].distance)
                            : kr_splat(1));
    }
}
