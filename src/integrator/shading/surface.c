/* The scalar part of shading any material: building each hit's interaction, and evaluating its
 * model's BSDF for light samples. */
#include "integrator/mis.h"
#include "integrator/shading/shading.h"
#include "integrator/spawn.h"
#include "world/prefetch.h"

/* The least number of evaluations of a stochastic BSDF at the first hit, for each group of lights.
 */
enum { FIRST_HIT_EVALUATIONS = 6 };

/* Continues the ray through a surface that lies inside a solid of higher priority. Only the medium
 * stack changes. Shadow rays cross such a surface too, so the state for MIS stays as it is. */
static void skip_false_intersection(kr_path_pool *pool, kr_path *path, const kr_interaction *at) {
    bool from_camera = path->ray.from_camera;
    kr_medium_stack_cross(&path->extras->medium_stack, pool->tracer->world, at, -1);
    kr_path_spawn_next_ray(pool, path, at, -at->wo);
    path->ray.from_camera = from_camera;
    path->is_intersected = false;
    kr_pool_follow_ray(pool, path);
}

/* Sets what a hit's material needs to know of its path, and finds any specular transmission lobe.
 */
static void prepare_for_material(kr_path_pool *pool, kr_vertices *vertices, int lane) {
    kr_path *path = vertices->packet.paths[lane];
    kr_vertex *vertex = &vertices->lanes[lane];
    kr_interaction *at = &vertex->at;
    if (at->material->traits & KR_IS_TEXTURED && at->material->model->prefetch)
        at->material->model->prefetch(at->material->data, &at->point);
    at->point.path.wavelength = path->extras->wavelength;
    if (at->material->traits & KR_DISPERSES && at->point.path.wavelength == 0)
        at->point.path.wavelength = kr_sample_wavelength(pool, path->sample).nanometres;
    at->point.path.camera_up = kr_narrow(pool->tracer->camera->frame.y);
    at->point.path.to_scene = &pool->tracer->world->to_scene;
    vertices->is_on_strand |= kr_lane_if(kr_interaction_on_strand(at), lane);
    vertices->has_specular_lobe |= kr_lane_if(at->material->traits & KR_HAS_SPECULAR_TRANSMISSION &&
                                                  kr_interaction_specular(at, &vertex->lobe),
                                              lane);
}

void kr_find_interactions(kr_path_pool *pool, kr_vertices *vertices) {
    const kr_tracer *tracer = pool->tracer;
    kr_path_packet *packet = &vertices->packet;
    kr_vertices_reset(vertices, kr_evaluate_models);
    const kr_hit *hits[KR_LANES];
    for (int lane = 0; lane < KR_LANES; lane++)
        hits[lane] = &packet->paths[lane]->hit;
    kr_prefetch_interactions(tracer->world, packet->active, hits);
    KR_FOR_LANES (lane, packet->active) {
        kr_path *path = packet->paths[lane];
        kr_vertex *vertex = &vertices->lanes[lane];
        if (!kr_medium_stack_resolve_hit(tracer->accel, tracer->world, &path->extras->medium_stack,
                                         &path->ray, &path->hit, &vertex->at,
                                         &vertex->coincident)) {
            skip_false_intersection(pool, kr_packet_remove(pool, packet, lane), &vertex->at);
            continue;
        }
        const kr_material *material = vertex->at.material;
        if (path->depth == 0)
            path->sample->first_material = material;
        vertices->may_emit |= kr_lane_if(!material || kr_material_may_emit(material), lane);
        if (material)
            prepare_for_material(pool, vertices, lane);
    }
    vertices->has_interaction = packet->active;
}

void kr_average_evaluations(const kr_material *material, const kr_bsdf_state *bsdf, kr_vec3 wi,
                            int count, kr_random *random, kr_bsdf_value *mean) {
    material->model->eval(bsdf, wi, random, mean);
    for (int taken = 2; taken <= count; taken++) {
        kr_bsdf_value value;
        material->model->eval(bsdf, wi, random, &value);
        mean->total += (value.total - mean->total) / (float)taken;
        for (int lobe = 0; material->model->lobe_names[lobe]; lobe++)
            mean->lobes[lobe] += (value.lobes[lobe] - mean->lobes[lobe]) / (float)taken;
    }
}

/* A random walk through a surface's slabs is much noisier than the rest of a path, and cheaper. So
 * the first hit, which matters most, averages several. */
void kr_evaluate_bsdf(const kr_tracer *tracer, kr_path *path, const kr_material *material,
                      const kr_bsdf_state *bsdf, kr_vec3 wi, int light_samples,
                      kr_bsdf_value *value) {
    bool averages = material->traits & KR_IS_STOCHASTIC && path->depth == 0 &&
                    !material->model->is_fiber && !tracer->settings->plain;
    kr_average_evaluations(material, bsdf, wi,
                           averages ? (FIRST_HIT_EVALUATIONS + light_samples - 1) / light_samples
                                    : 1,
                           &path->random, value);
}

/* Returns the weight of a light sample that passes through the surface's specular lobe. An earlier
 * vertex may find the same light, by a shadow ray through this thin wall or by manifold NEE, and
 * this is the part that it leaves. */
static float specular_mis_weight(const kr_tracer *tracer, const kr_vertices *vertices, int lane,
                                 const kr_light_samples *light) {
    const kr_path *path = vertices->packet.paths[lane];
    const kr_vertex *vertex = &vertices->lanes[lane];
    if (kr_path_at_smooth_thin_wall(path, &vertex->lobe))
        return 0;
    if (!tracer->casters)
        return 1;
    kr_specular_chain chain = path->extras->chain;
    kr_specular_chain_extend(&chain, path->previous.position, &vertex->at, &vertex->lobe,
                             kr_vlane(&light->direction, lane));
    return 1 - kr_mnee_mis_weight(&chain, light->t_max[lane],
                                  kr_mis_light_pdf(tracer, light->lights[lane], light->pdf[lane]));
}

void kr_evaluate_models(kr_path_pool *pool, kr_vertices *vertices, kr_mask lanes,
                        const kr_light_samples *light, kr_bsdf_values *values) {
    KR_FOR_LANES (lane, lanes) {
        kr_path *path = vertices->packet.paths[lane];
        kr_vertex *vertex = &vertices->lanes[lane];
        const kr_interaction *at = &vertex->at;
        kr_bsdf_value *value = &values->by_lobe[lane];
        kr_vec3 wi = kr_vlane(&light->direction, lane);
        kr_evaluate_bsdf(pool->tracer, path, at->material, &vertex->bsdf, wi,
                         vertices->light_samples[lane], value);
        float weight = kr_is_specular_transmission(at, kr_vertex_specular_lobe(vertices, lane), wi)
                           ? specular_mis_weight(pool->tracer, vertices, lane, light)
                           : 1;
        if (kr_is_solid(at) && kr_interaction_crosses(at, wi) &&
            kr_max3(value->total) * weight > 0) {
            kr_medium_stack_copy(&vertex->far_side, &path->extras->medium_stack);
            kr_cross_surface(pool->tracer->world, at, &path->random, value, &vertex->far_side);
            values->is_on_far_side |= kr_lane_if(true, lane);
        }
        kr_vset_lane(&values->total, lane, value->total * weight);
        values->pdf[lane] = value->pdf;
    }
}
