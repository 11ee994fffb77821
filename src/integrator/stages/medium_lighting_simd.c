/* Direct lighting in media: at scattering points, and along camera rays in fog. */
#include "bsdf/phase_packet.h"
#include "integrator/manifold/manifold_nee.h"
#include "integrator/stages/stages.h"

/* The kr_evaluate_function of scattering points: the phase function, which is also its pdf. */
static void evaluate_phase(kr_path_pool *pool, kr_vertices *vertices, kr_mask lanes,
                           const kr_light_samples *light, kr_bsdf_values *values) {
    (void)pool, (void)lanes;
    values->pdf = kr_vphase_eval(vertices->anisotropy, kr_vdot(vertices->axis, light->direction));
    values->total = (kr_vrgb){values->pdf, values->pdf, values->pdf};
}

static void mark_as_scattering_points(kr_vertices *vertices) {
    kr_vertices_reset(vertices, evaluate_phase);
    vertices->is_in_medium = true;
}

/* Samples a light of one group, and a point along a camera ray that it lights. The light's radiance
 * includes the weight of that point. Returns false if the sample brings no light. */
static bool sample_equiangular(const kr_path_pool *pool, const kr_path *path, int group,
                               kr_vec3 *point, kr_sampled_light *sampled) {
    const kr_light_sampler *lights = pool->tracer->lights;
    const kr_random_walk *walk = &path->extras->walk;
    const kr_medium_segment segment = kr_random_walk_segment(walk);
    kr_line line = path->ray.line;
    line.origin -= line.direction * walk->origin_offset;
    kr_float4 u = kr_sample_get_4d(pool, path->sample, KR_SET_EQUIANGULAR + group);
    if (!(segment.start < segment.end) ||
        !kr_light_sampler_sample_near(lights, group, line.origin + line.direction * segment.start,
                                      line.origin + line.direction * segment.end,
                                      (kr_float4){u[1], u[3], u[2]}, sampled))
        return false;
    kr_medium_segment lit = kr_medium_segment_clip_to_spot(&segment, line, sampled->light);
    if (!(lit.start < lit.end))
        return false;
    float pdf = 0,
          distance = kr_medium_segment_sample_equiangular(&lit, line, sampled->light, u[0], &pdf);
    *point = line.origin + line.direction * distance;
    kr_rgb weight = walk->medium.scattering * kr_medium_segment_transmittance(&segment, distance) *
                    kr_light_sampler_reweight(lights, *point, sampled);
    if (!(pdf > 0) || !kr_sample_selected_light(*point, sampled))
        return false;
    sampled->sample.radiance *= weight / pdf;
    return true;
}

/* A beam in thin fog would be mere specks if it waited for the ray to scatter. So the ray always
 * samples each group of lights, at a distance of its own. */
void kr_light_camera_rays(kr_path_pool *pool, kr_vertices *vertices, kr_mask lanes) {
    kr_path *const *paths = vertices->packet.paths;
    mark_as_scattering_points(vertices);
    kr_vpath_load(paths, &vertices->state);
    vertices->axis = KR_GATHER3(paths, ray.line.direction);
    vertices->anisotropy = kr_vsplat(pool->tracer->scene_media->fog.anisotropy);
    for (int group = 0; group < KR_LIGHT_GROUPS; group++) {
        kr_light_samples light = {0};
        kr_mask lit = 0;
        KR_FOR_LANES (lane, lanes) {
            kr_sampled_light sampled;
            if (!sample_equiangular(pool, paths[lane], group, &vertices->origins[lane], &sampled))
                continue;
            lit |= kr_lane_if(true, lane);
            kr_vset_lane(&light.direction, lane, sampled.sample.direction);
            kr_vset_lane(&light.radiance, lane, sampled.sample.radiance);
            light.t_max[lane] = sampled.sample.t_max;
            light.pdf[lane] = sampled.sample.pdf;
            light.lights[lane] = sampled.light;
            light.is_delta |= kr_lane_if(kr_light_is_delta(sampled.light), lane);
        }
        const kr_vfloat u = kr_vsplat(0); /* a first vertex plays no roulette */
        if (lit)
            kr_add_light_samples(pool, vertices, &(kr_light_sampling){0}, lit, &light, &u);
    }
}

/* The scattering of a camera ray in fog has been lit by kr_light_camera_rays. A solid's surface
 * blocks shadow rays, so from inside it only delta lights are sampled, and only if one of them is
 * inside a solid too. */
kr_mask kr_light_scattering_points(kr_path_pool *pool, kr_vertices *vertices, kr_mask in_solid) {
    const kr_tracer *tracer = pool->tracer;
    kr_vsampler *sampler = &vertices->state.sampler;
    kr_mask unlit = kr_vpath_is_first(&vertices->state) & ~in_solid;
    if (!tracer->scene_media->has_immersed_light)
        unlit |= in_solid;
    if (vertices->packet.active & ~unlit) {
        mark_as_scattering_points(vertices);
        /* All the steps of a random walk have one vertex number, so each needs a key of its own. */
        const kr_vuint key = sampler->key;
        sampler->key = (kr_vuint)kr_vselect_int(in_solid, (kr_vint)sampler->counter, (kr_vint)key);
        kr_sample_direct_lighting(pool, vertices,
                                  &(kr_light_sampling){.counts = kr_vsplat_int(1),
                                                       .only_delta_lights = in_solid,
                                                       .has_own_sampling = unlit});
        sampler->key = key;
    }
    kr_mask receivers = 0;
    KR_FOR_LANES (lane, tracer->casters ? vertices->packet.active : 0)
        receivers |= kr_lane_if(kr_mnee_light_scattering_point(pool, vertices->packet.paths[lane],
                                                               vertices->origins[lane]),
                                lane);
    return receivers;
}
