/* Volumetric path tracing: in fog, inside glass, and in the random walk of subsurface scattering.
 * All media are homogeneous. volume/free_flight.h explains the sampling. */
#include "bsdf/phase_packet.h"
#include "integrator/russian_roulette.h"
#include "integrator/stages/stages.h"
#include "volume/free_flight_packet.h"

/* The random walks of a packet's paths. */
typedef struct walk_lanes {
    kr_random_walk *walks[KR_LANES];
    kr_mask in_solid;      /* the lanes that are inside a solid, and not in the fog */
    kr_mask in_subsurface; /* the lanes whose steps count as no bounce */
    kr_mask is_dwivedi;    /* the lanes whose directions come from Dwivedi sampling */
} walk_lanes;

static void find_walks(const kr_path_packet *packet, walk_lanes *lanes) {
    lanes->in_solid = lanes->in_subsurface = lanes->is_dwivedi = 0;
    for (int lane = 0; lane < KR_LANES; lane++) {
        kr_random_walk *walk = lanes->walks[lane] = &packet->paths[lane]->extras->walk;
        lanes->in_solid |= kr_lane_if(walk->is_in_solid, lane);
        lanes->in_subsurface |= kr_lane_if(walk->is_subsurface, lane);
        lanes->is_dwivedi |= kr_lane_if(walk->flight.is_dwivedi, lane);
    }
}

/* Returns two numbers of a set for each lane: stratified in fog, and independent inside a solid. */
KR_INLINE kr_vuv get_2d(const kr_path_pool *pool, kr_vsampler *sampler, kr_mask in_fog, int set) {
    kr_vuv u;
    u.u = kr_vsampler_next(sampler);
    u.v = kr_vsampler_next(sampler);
    if (!in_fog)
        return u;
    kr_vuv stratified = kr_vsampler_get_2d(pool->tracer->sobol_pairs, sampler, set);
    return (kr_vuv){kr_vselect(in_fog, stratified.u, u.u), kr_vselect(in_fog, stratified.v, u.v)};
}

/* Sets up free-flight sampling in a new medium. The first medium on a path chooses its hero
 * channel. */
static void start_free_flight(const kr_path_pool *pool, const kr_path *path) {
    const kr_tracer *tracer = pool->tracer;
    kr_random_walk *walk = &path->extras->walk;
    if (!walk->hero.is_chosen)
        walk->hero = kr_hero_channel_sample(
            path->throughput, tracer->world->traits & KR_IS_SOLID && !tracer->settings->plain,
            kr_sample_get_4d(pool, path->sample, KR_SET_HERO_CHANNEL)[0]);
    walk->flight = walk->hero.allows_dwivedi && walk->is_subsurface
                       ? kr_free_flight_dwivedi(&walk->medium, walk->surface_normal)
                       : kr_free_flight_classical(&walk->medium);
    walk->has_flight = true;
}

void kr_sample_free_flights(kr_path_pool *pool, kr_path_packet *packet) {
    KR_FOR_LANES (lane, packet->active)
        if (!packet->paths[lane]->extras->walk.has_flight)
            start_free_flight(pool, packet->paths[lane]);
    walk_lanes lanes;
    find_walks(packet, &lanes);
    kr_vfree_flight flight;
    kr_vfree_flight_load(lanes.walks, &flight);

    /* Find the part of each ray that is in its medium, and sample a distance from its start. */
    kr_vvec3 direction = KR_GATHER3(packet->paths, ray.line.direction);
    kr_vvec3 origin =
        kr_vstep(KR_GATHER3(packet->paths, ray.line.origin), direction, -flight.origin_offset);
    const kr_scene_media *media = pool->tracer->scene_media;
    kr_vfree_flight_find_segment(&flight, &media->solid_bounds, origin, direction);
    KR_FOR_LANES (lane, packet->active & ~lanes.in_solid) {
        /* The fog's sphere may be as large as a planet, so its edge needs double precision. */
        const kr_medium_segment fog = kr_medium_segment_along(
            media, &packet->paths[lane]->extras->medium_stack,
            (kr_line){kr_vlane(&origin, lane), kr_vlane(&direction, lane)}, INFINITY);
        flight.start[lane] = fog.start;
        flight.end[lane] = fog.end;
    }
    kr_vsampler sampler = kr_vsampler_load(packet->paths);
    kr_vfloat u = get_2d(pool, &sampler, packet->active & ~lanes.in_solid, KR_SET_FREE_FLIGHT).u;
    kr_vfree_flight_sample_distance(&flight, direction, u);
    kr_vsampler_store(packet->paths, &sampler);
    kr_vfree_flight_store_segment(lanes.walks, &flight);

    /* Only a surface before that distance matters. */
    kr_vfloat t_max =
        kr_vselect(kr_vless(flight.distance, flight.end), flight.distance, kr_vsplat(INFINITY));
    KR_FOR_LANES (lane, packet->active) {
        kr_path *path = packet->paths[lane];
        if (!path->is_intersected)
            path->ray.t_max = t_max[lane];
        kr_pool_enqueue(pool, KR_QUEUE_INTERSECT, path);
    }
}

/* Ends each ray's segment of the medium at its hit, and adds the light that does not depend on
 * where the ray scatters: that of hidden lights, and for a camera ray, single scattering in fog. */
static void light_segments(kr_path_pool *pool, kr_vertices *vertices) {
    kr_mask camera_rays_in_fog = 0;
    KR_FOR_LANES (lane, vertices->packet.active) {
        kr_path *path = vertices->packet.paths[lane];
        kr_random_walk *walk = &path->extras->walk;
        if (path->has_hit)
            walk->end = kr_clamp(walk->origin_offset + path->hit.distance, walk->start, walk->end);
        if (pool->tracer->world->has_hidden_lights)
            kr_add_hidden_lights(pool, path);
        if (path->depth > 0)
            continue;
        camera_rays_in_fog |= kr_lane_if(!walk->is_in_solid && path->bounces_left > 0, lane);
        const kr_medium_segment segment = kr_random_walk_segment(walk);
        if (path->sample->alpha == 0) /* the medium's opacity covers the background */
            path->sample->alpha =
                1 - kr_mean3(kr_medium_segment_transmittance(&segment, segment.end));
    }
    if (camera_rays_in_fog)
        kr_light_camera_rays(pool, vertices, camera_rays_in_fog);
}

/* Moves the paths to their scattering points. A walk in object space keeps its point in double
 * precision. */
static void move_to_scattering_points(kr_vertices *vertices, const kr_vfree_flight *flight) {
    kr_path *const *paths = vertices->packet.paths;
    kr_vvec3 origin =
        kr_vstep(KR_GATHER3(paths, ray.line.origin), vertices->axis, -flight->origin_offset);
    vertices->context = (kr_light_contexts){kr_vstep(origin, vertices->axis, flight->distance),
                                            kr_vsplat3(kr_splat(0))};
    KR_FOR_LANES (lane, vertices->packet.active) {
        kr_random_walk *walk = &paths[lane]->extras->walk;
        walk->origin_offset = 0;
        if (!walk->is_in_object_space)
            continue;
        walk->precise_origin = kr_dstep(walk->precise_origin,
                                        kr_widen(paths[lane]->ray.line.direction), walk->distance);
        kr_vset_lane(&vertices->context.position, lane, kr_narrow(walk->precise_origin));
    }
    kr_vstore(vertices->origins, kr_vxyzw(vertices->context.position, kr_vsplat(0)));
}

/* Plays Russian roulette, and returns the lanes that survive. That comes before sampling a
 * direction: Dwivedi sampling gives a low weight to directions toward the surface, and roulette
 * would end just those paths. */
static kr_mask play_roulette(const kr_path_pool *pool, kr_vertices *vertices,
                             const walk_lanes *lanes) {
    kr_vpath *state = &vertices->state;
    kr_vfloat threshold =
        kr_vselect(lanes->in_solid & ~lanes->is_dwivedi, kr_vsplat(KR_ROULETTE_IN_SOLIDS),
                   kr_vsplat(KR_ROULETTE_ELSEWHERE));
    kr_vfloat u =
        get_2d(pool, &state->sampler, vertices->packet.active & ~lanes->in_solid, KR_SET_ROULETTE)
            .u;
    return kr_russian_roulette(
        state, kr_survival_probability(state, threshold, KR_MEDIUM_STEP_IN_BOUNCES), u);
}

/* Samples each path's next direction, by Dwivedi sampling or from the phase function, and queues
 * its ray. `receivers` are the lanes that manifold next-event estimation has lit. */
static void scatter(kr_path_pool *pool, kr_vertices *vertices, const walk_lanes *lanes,
                    kr_vfree_flight *flight, kr_mask receivers) {
    kr_vpath *state = &vertices->state;
    kr_mask active = vertices->packet.active, in_fog = active & ~lanes->in_solid;
    kr_vuv u = get_2d(pool, &state->sampler, in_fog, KR_SET_BSDF);
    kr_vvec3 wi = vertices->axis;
    if (active & ~lanes->is_dwivedi)
        wi = kr_vphase_sample(vertices->anisotropy, vertices->axis, u.u, u.v);
    if (active & lanes->is_dwivedi)
        state->throughput =
            kr_vscale(state->throughput,
                      kr_vdwivedi_sample_direction(flight, lanes->is_dwivedi, u.u, u.v, &wi));
    kr_vfloat pdf = kr_vphase_eval(vertices->anisotropy, kr_vdot(vertices->axis, wi));

    /* In a solid, only delta lights are sampled, so no light sample competes with the ray. */
    state->scatter_pdf = kr_vselect(in_fog, pdf, kr_vsplat(0));
    state->depth += 1;
    state->bounces_left -= kr_vone_if(~lanes->in_subsurface);
    state->sampler.vertex += (kr_vuint)kr_vone_if(in_fog);
    kr_vpath_store(vertices->packet.paths, state);
    kr_vec3 directions[KR_LANES];
    kr_vstore(directions, kr_vxyzw(wi, kr_vsplat(0)));
    KR_FOR_LANES (lane, active) {
        kr_path *path = vertices->packet.paths[lane];
        kr_ray_set(&path->ray, vertices->origins[lane], directions[lane], INFINITY, path->ray.seed);
        path->previous.position = vertices->origins[lane];
        path->previous.normal = kr_splat(0);
        path->is_intersected = false;
        path->extras->emission_weight = kr_splat(1);
        path->extras->is_seen_by_camera &= kr_has_lane(lanes->in_subsurface, lane);
        kr_specular_chain_start(&path->extras->chain, kr_has_lane(receivers, lane) ? pdf[lane] : 0);
        kr_pool_enqueue(pool, KR_QUEUE_FREE_FLIGHT, path);
    }
}

void kr_scatter_in_media(kr_path_pool *pool, kr_vertices *vertices) {
    kr_path_packet *packet = &vertices->packet;
    light_segments(pool, vertices);
    walk_lanes lanes;
    find_walks(packet, &lanes);
    kr_vfree_flight flight;
    kr_vfree_flight_load(lanes.walks, &flight);

    /* Update the throughput for the way through the medium. */
    kr_vpath *state = &vertices->state;
    kr_vpath_load(packet->paths, state);
    vertices->axis = KR_GATHER3(packet->paths, ray.line.direction);
    vertices->anisotropy = kr_vgather(lanes.walks, offsetof(kr_random_walk, medium.anisotropy)).x;
    state->throughput =
        kr_vmul(state->throughput, kr_vfree_flight_weight(&flight, lanes.walks, vertices->axis));
    KR_SCATTER3(packet->paths, throughput, state->throughput);

    /* A ray that gets through goes on to its hit, and one that may not scatter again ends. */
    kr_mask scatters = kr_vless(flight.distance, flight.end);
    kr_mask ends =
        ~kr_vpositive(kr_vmax3(state->throughput)) | (scatters & kr_vpath_at_max_depth(state));
    kr_vfree_flight_store_hero(lanes.walks, &flight);
    KR_FOR_LANES (lane, packet->active & (ends | ~scatters))
        lanes.walks[lane] = &pool->idle_extras.walk;
    kr_pool_end_lanes(pool, packet, packet->active & ends);
    KR_FOR_LANES (lane, packet->active & ~scatters)
        kr_pool_follow_hit(pool, kr_packet_remove(pool, packet, lane));
    if (!packet->active)
        return;

    /* At the scattering points, sample direct lighting, play Russian roulette, and scatter. */
    move_to_scattering_points(vertices, &flight);
    kr_mask receivers = kr_light_scattering_points(pool, vertices, lanes.in_solid);
    kr_mask ended = packet->active & ~play_roulette(pool, vertices, &lanes);
    KR_FOR_LANES (lane, ended)
        lanes.walks[lane] = &pool->idle_extras.walk;
    kr_pool_end_lanes(pool, packet, ended);
    scatter(pool, vertices, &lanes, &flight, receivers);
    kr_vfree_flight_store_hero(lanes.walks, &flight);
}
