/* The receivers of manifold next-event estimation: hits, and scattering points in media. */
#include "bsdf/phase.h"
#include "integrator/manifold/manifold_nee.h"
#include "integrator/shading/shading.h"

/* The `evaluate` of a receiver on a surface. It leaves out the surface's own specular lobe, which
 * belongs to the specular chain of an earlier receiver. */
static void evaluate_hit(const kr_receiver *receiver, kr_vec3 wi, float t_max,
                         kr_bsdf_value *value) {
    (void)t_max;
    if (kr_is_specular_transmission(receiver->at, receiver->specular_lobe, wi))
        *value = (kr_bsdf_value){0};
    else
        kr_evaluate_bsdf(receiver->pool->tracer, receiver->path, receiver->at->material,
                         receiver->bsdf, wi, 1, value);
}

void kr_mnee_light_hit(kr_path_pool *pool, const kr_vertices *vertices, int lane, int group) {
    const kr_vertex *vertex = &vertices->lanes[lane];
    kr_path *path = vertices->packet.paths[lane];
    const kr_receiver receiver = {pool,
                                  path,
                                  &vertex->at,
                                  vertex->at.origin,
                                  kr_vertex_specular_lobe(vertices, lane),
                                  evaluate_hit,
                                  &vertex->bsdf,
                                  false};
    kr_mnee_sample_light(&receiver, group, kr_path_get_4d(pool, path, group));
}

/* The `evaluate` of a receiver in a medium, where the path's ray is still the one that arrived. */
static void evaluate_phase(const kr_receiver *receiver, kr_vec3 wi, float t_max,
                           kr_bsdf_value *value) {
    (void)t_max;
    const kr_path *path = receiver->path;
    float pdf =
        kr_phase_eval(path->extras->walk.medium.anisotropy, kr_dot(path->ray.line.direction, wi));
    *value = (kr_bsdf_value){.total = kr_splat(pdf), .pdf = pdf};
}

bool kr_mnee_light_scattering_point(kr_path_pool *pool, kr_path *path, kr_vec3 position) {
    const kr_medium_stack *stack = &path->extras->medium_stack;
    if (stack->count && !kr_medium_stack_current(stack)->casts_caustics)
        return false;
    const kr_receiver receiver = {pool, path, .position = position, .evaluate = evaluate_phase};
    for (int group = 0; group < KR_LIGHT_GROUPS; group++)
        if (pool->tracer->lights->groups[group].lights.count > 0)
            kr_mnee_sample_light(&receiver, group, kr_random_next4(&path->random));
    return true;
}
