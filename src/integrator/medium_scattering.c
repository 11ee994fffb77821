/* Intersecting a path's ray with the scene, and volumetric path tracing on the way: in fog, inside
 * glass, and in the random walk of subsurface scattering. All media are homogeneous. free_flight.h
 * samples the distances.
 *
 * Here `at` is a scattering point with the direction in which the path arrived, and `g` is the
 * asymmetry of the Henyey-Greenstein phase function. */
#include "bsdf/phase.h"
#include "integrator/path_state.h"

/* A ray finds at most this many of the hidden lights along it. */
enum { MAX_HIDDEN_LIGHTS = 128 };

/* Weights a light sample at a scattering point by the phase function, MIS and transmittance, and
 * traces its shadow ray. */
static void add_light_sample(kr_path_state *path, kr_line at, float g, kr_rgb weight,
                             const kr_sampled_light *sampled) {
    float phase = kr_phase_eval(g, kr_dot(at.direction, sampled->sample.direction));
    kr_ray ray = kr_ray_from((kr_line){at.origin, sampled->sample.direction}, sampled->sample.t_max,
                             path->ray.seed);
    weight *= phase * kr_mis_light_weight(path, sampled, phase) *
              kr_shadow_medium_transmittance(path, &path->medium_stack, sampled->light, &ray);
    kr_nee_trace_shadow_ray(path, &path->medium_stack, &ray, sampled, weight, NULL);
}

/* Adds single scattering along the camera ray, by equiangular sampling. A beam in thin fog would be
 * mere specks if it waited for the ray to scatter, so the ray always samples each group of lights,
 * at a distance of its own. */
static void sample_lights_along_camera_ray(kr_path_state *path, const kr_medium_segment *segment,
                                           kr_line line) {
    const kr_light_sampler *lights = path->tracer->lights;
    kr_vec3 start = line.origin + line.direction * segment->start,
            end = line.origin + line.direction * segment->end;
    for (int group = 0; group < KR_LIGHT_GROUPS; group++) {
        kr_float4 u = kr_sampler_get(path->sampler, KR_SET_EQUIANGULAR + (uint64_t)group);
        kr_sampled_light sampled;
        if (!kr_light_sampler_sample_near(lights, group, start, end, (kr_float4){u[1], u[3], u[2]},
                                          &sampled))
            continue;
        kr_medium_segment lit = kr_medium_segment_clip_to_spot(segment, line, sampled.light);
        if (!(lit.start < lit.end))
            continue;
        float pdf = 0, distance = kr_medium_segment_sample_equiangular(&lit, line, sampled.light,
                                                                       u[0], &pdf);
        kr_line at = {line.origin + line.direction * distance, line.direction};
        kr_rgb weight = path->throughput * segment->medium->scattering *
                        kr_medium_segment_transmittance(segment, distance) *
                        kr_light_sampler_reweight(lights, at.origin, &sampled);
        if (pdf > 0 && kr_sample_selected_light(at.origin, &sampled))
            add_light_sample(path, at, segment->medium->anisotropy, weight / pdf, &sampled);
    }
}

/* Next-event estimation at a scattering point. The camera ray's is left to
 * sample_lights_along_camera_ray. A solid's surface blocks shadow rays, so from inside it only
 * delta lights are sampled, and only if one of them is inside a solid too. */
static void sample_lights(kr_path_state *path, kr_line at, float g) {
    bool in_solid = path->medium_stack.count > 0;
    if (in_solid ? !path->tracer->scene_media->has_immersed_light : path->depth == 0)
        return;
    const kr_light_context context = kr_light_context_at_point(at.origin);
    for (int group = 0; group < (in_solid ? 1 : KR_LIGHT_GROUPS); group++) {
        kr_sampled_light sampled;
        if (kr_path_has_lights(path, group) &&
            kr_select_and_sample_light(path->tracer->lights, group, &context,
                                       kr_path_get_medium_4d(path, group), &sampled) &&
            (!in_solid || kr_light_is_delta(sampled.light)))
            add_light_sample(path, at, g, path->throughput, &sampled);
    }
}

/* The phase function at a scattering point, as the `context` of a kr_receiver. */
typedef struct phase_function {
    kr_vec3 direction; /* the direction in which the path arrived */
    float g;
} phase_function;

/* The `evaluate` of a kr_receiver in a medium. */
static void evaluate_phase(kr_path_state *path, const kr_receiver *receiver, kr_vec3 wi,
                           float t_max, kr_bsdf_value *value) {
    (void)path, (void)t_max;
    const phase_function *phase = receiver->context;
    float pdf = kr_phase_eval(phase->g, kr_dot(phase->direction, wi));
    *value = (kr_bsdf_value){.total = kr_splat(pdf), .pdf = pdf};
}

/* Manifold next-event estimation at a scattering point. Returns whether it applies there, as it
 * does in fog and inside a solid with a smooth surface. */
static bool sample_lights_by_mnee(kr_path_state *path, kr_line at, float g) {
    if (!path->tracer->casters ||
        (path->medium_stack.count && !kr_medium_stack_current(&path->medium_stack)->casts_caustics))
        return false;
    const kr_receiver receiver = {.position = at.origin,
                                  .evaluate = evaluate_phase,
                                  .context = &(phase_function){at.direction, g}};
    for (int group = 0; group < KR_LIGHT_GROUPS; group++)
        if (kr_path_has_lights(path, group))
            kr_mnee_sample_light(path, &receiver, group, kr_random_next4(&path->random));
    return true;
}

/* Handles a real scattering event, and spawns the next ray with u[2] and u[3]. Returns false if the
 * path ends here. */
static bool scatter_in_medium(kr_path_state *path, const kr_free_flight *flight, kr_line at,
                              float g, kr_float4 u) {
    if (kr_path_at_max_depth(path, 0))
        return false;

    /* Sample direct lighting. */
    sample_lights(path, at, g);
    bool is_receiver = sample_lights_by_mnee(path, at, g);

    /* Play Russian roulette before sampling a direction. Dwivedi sampling gives a low weight to
     * directions toward the surface, and roulette would end just those paths. */
    if (!kr_path_russian_roulette(path, true))
        return false;

    /* Sample the next direction, by Dwivedi sampling or from the phase function. */
    kr_vec3 wi;
    if (flight->is_dwivedi)
        path->throughput *= kr_dwivedi_sample_direction(flight, &path->hero, u[2], u[3], &wi);
    else
        wi = kr_normalize(kr_phase_sample(g, at.direction, u[2], u[3]));
    path->ray = kr_ray_from((kr_line){at.origin, wi}, INFINITY, path->ray.seed);
    path->last_vertex = kr_light_context_at_point(at.origin);
    float pdf =
        is_receiver || !path->medium_stack.count ? kr_phase_eval(g, kr_dot(at.direction, wi)) : 0;
    path->scatter_pdf = path->medium_stack.count ? 0 : pdf;
    kr_specular_chain_start(&path->chain, is_receiver ? pdf : 0);
    path->is_intersected = false;
    return true;
}

/* Finds the ray's nearest hit within `t_max`, unless that is done already. With `shadows` off, a
 * scattered ray hits nothing, unless it is looking for the way out of a subsurface. */
static void intersect_scene(kr_path_state *path, float t_max) {
    if (path->is_intersected)
        return;
    bool is_traced = path->tracer->settings->shadows || kr_path_in_subsurface(path);
    path->ray.t_max = t_max;
    path->counts->rays += is_traced;
    const kr_accel *accel = path->tracer->accel;
    path->has_hit =
        is_traced && (kr_path_in_object_space(path)
                          ? kr_accel_intersect_object_space(
                                accel, &path->ray, path->precise_origin,
                                kr_medium_stack_current(&path->medium_stack)->instance, &path->hit)
                          : kr_accel_intersect(accel, KR_SUBSET_ALL, &path->ray, &path->hit));
    path->is_intersected = true;
}

/* Adds the emission of each hidden light that the ray passes before `distance`. Such a light stops
 * no ray, so it is never the nearest hit. `flight` and `segment` are NULL outside a medium. */
static void add_hidden_lights(kr_path_state *path, const kr_free_flight *flight,
                              const kr_medium_segment *segment, float distance) {
    const kr_tracer *tracer = path->tracer;
    if (path->ray.from_camera || !tracer->settings->shadows)
        return;
    kr_ray ray = path->ray;
    ray.t_max = kr_min(path->has_hit ? path->hit.distance : INFINITY, distance);
    kr_hit hits[MAX_HIDDEN_LIGHTS];
    size_t count = kr_accel_gather_hidden_lights(tracer->accel, &ray, hits, MAX_HIDDEN_LIGHTS);
    for (size_t i = 0; i < count; i++) {
        kr_rgb weight = kr_splat(1);
        if (flight) {
            kr_medium_segment before = {segment->medium, segment->start,
                                        kr_clamp(hits[i].distance, segment->start, segment->end)};
            kr_hero_channel hero = path->hero;
            weight = kr_free_flight_weight(flight, &before, ray.line.direction, &hero, INFINITY);
        }
        kr_interaction at;
        kr_interaction_at(tracer->world, &ray, &hits[i], &at);
        kr_path_add_surface_emission(path, &at, weight);
    }
}

/* Sets up free-flight sampling in a medium. The first medium on a path chooses its hero channel. */
static kr_free_flight start_free_flight(kr_path_state *path, const kr_medium *medium) {
    const kr_tracer *tracer = path->tracer;
    if (!path->hero.is_chosen)
        path->hero = kr_hero_channel_sample(
            path->throughput, tracer->world->traits & KR_IS_SOLID && !tracer->settings->plain,
            kr_sampler_get(path->sampler, KR_SET_HERO_CHANNEL)[0]);
    kr_free_flight flight = path->hero.allows_dwivedi && kr_path_in_subsurface(path)
                                ? kr_free_flight_dwivedi(medium, path->dwivedi_normal)
                                : kr_free_flight_classical(medium);
    path->uses_dwivedi = flight.is_dwivedi;
    return flight;
}

bool kr_path_intersect(kr_path_state *path) {
    kr_free_flight flight;
    for (bool is_first = true;; is_first = false) {
        /* Find the part of the ray that is in a medium. If there is none, only intersect it. */
        kr_line line = {path->ray.line.origin - path->ray.line.direction * path->origin_offset,
                        path->ray.line.direction};
        float t_max = path->is_intersected && path->has_hit
                          ? path->origin_offset + path->hit.distance
                          : INFINITY;
        kr_medium_segment segment =
            kr_medium_segment_along(path->tracer->scene_media, &path->medium_stack, line, t_max);
        if (!segment.medium) {
            intersect_scene(path, INFINITY);
            if (path->tracer->world->has_hidden_lights)
                add_hidden_lights(path, NULL, NULL, INFINITY);
            return true;
        }

        /* Sample a free-flight distance, and look for a surface before it. */
        kr_float4 u = kr_path_get_medium_4d(path, KR_SET_FREE_FLIGHT);
        if (is_first)
            flight = start_free_flight(path, segment.medium);
        float distance =
            kr_free_flight_sample_distance(&flight, &segment, line.direction, &path->hero, u[0]);
        intersect_scene(path, distance < segment.end ? distance : INFINITY);
        if (path->has_hit)
            segment.end =
                kr_clamp(path->origin_offset + path->hit.distance, segment.start, segment.end);

        /* For a camera ray, add single scattering in fog, and the medium's opacity as alpha. */
        if (path->depth == 0 && path->medium_stack.count == 0 && !kr_path_at_max_depth(path, 0))
            sample_lights_along_camera_ray(path, &segment, line);
        if (path->depth == 0 && path->alpha == 0)
            path->alpha = 1 - kr_mean3(kr_medium_segment_transmittance(&segment, segment.end));

        /* Update the throughput, and return if the ray gets through without scattering. */
        bool scatters = distance < segment.end;
        if (path->tracer->world->has_hidden_lights)
            add_hidden_lights(path, &flight, &segment, scatters ? distance : INFINITY);
        path->throughput *=
            kr_free_flight_weight(&flight, &segment, line.direction, &path->hero, distance);
        if (kr_max3(path->throughput) == 0 || !scatters)
            return kr_max3(path->throughput) > 0;

        /* Move to the scattering point, and scatter there. */
        line.origin += line.direction * distance;
        if (kr_path_in_object_space(path)) {
            path->precise_origin =
                kr_dstep(path->precise_origin, kr_widen(line.direction), distance);
            line.origin = kr_narrow(path->precise_origin);
        }
        path->origin_offset = 0;
        if (!scatter_in_medium(path, &flight, line, segment.medium->anisotropy, u))
            return false;
    }
}
