/* Intersecting the rays of paths with the scene. The path loop casts rays here, and its shadow rays
 * in transmittance/. Offset resampling, dual scattering and manifold next-event estimation add rays
 * of their own. */
#include "integrator/stages/stages.h"

void kr_find_nearest_hits(kr_path_pool *pool, const kr_path_packet *packet, kr_mask lanes) {
    if (!lanes)
        return;
    const kr_ray *rays[KR_LANES];
    kr_hit *hits[KR_LANES];
    int count = 0;
    KR_FOR_LANES (lane, lanes) {
        rays[count] = &packet->paths[lane]->ray;
        hits[count++] = &packet->paths[lane]->hit;
    }
    for (int i = count; i < KR_LANES; i++) {
        rays[i] = rays[0];
        hits[i] = hits[0];
    }
    kr_mask has_hit = kr_accel_intersect_packet(pool->tracer->accel, count, rays, hits);
    KR_FOR_LANES (lane, lanes) {
        packet->paths[lane]->has_hit = has_hit & 1;
        has_hit >>= 1;
    }
}

/* Handles a ray that cannot be intersected in a packet, and returns false for any other. With
 * `shadows` off, a scattered ray hits nothing, unless it is looking for the way out of a
 * subsurface. With approximate shadows from hair, it passes through the hair. */
static bool intersect_alone(kr_path_pool *pool, kr_path *path) {
    const kr_path_extras *extras = path->extras;
    if (path->is_intersected)
        return true;
    if (!pool->tracer->settings->shadows && !kr_path_in_subsurface(path)) {
        path->has_hit = false;
        return true;
    }
    if (pool->transmittance->of_emission && !extras->walk.is_in_object_space) {
        pool->counts.rays++;
        path->ray.cards = KR_CARDS_SKIPPED;
        path->has_hit =
            kr_accel_intersect(pool->tracer->accel, KR_SUBSET_SURFACES, &path->ray, &path->hit);
        return true;
    }
    if (!extras->walk.is_in_object_space)
        return false;
    pool->counts.rays++;
    path->has_hit = kr_accel_intersect_object_space(
        pool->tracer->accel, &path->ray, extras->walk.precise_origin,
        kr_medium_stack_current(&extras->medium_stack)->instance, &path->hit);
    return true;
}

void kr_intersect_rays(kr_path_pool *pool, kr_path_packet *packet) {
    const kr_tracer *tracer = pool->tracer;
    kr_mask lanes = packet->active, in_medium = 0;
    KR_FOR_LANES (lane, pool->has_extras || !tracer->settings->shadows ? lanes : 0) {
        lanes &= ~kr_lane_if(intersect_alone(pool, packet->paths[lane]), lane);
        in_medium |= kr_lane_if(packet->paths[lane]->extras->walk.is_in_medium, lane);
    }
    pool->counts.rays += (uint64_t)__builtin_popcount(lanes);
    kr_find_nearest_hits(pool, packet, lanes);

    KR_FOR_LANES (lane, in_medium)
        kr_pool_enqueue(pool, KR_QUEUE_MEDIUM, packet->paths[lane]);
    KR_FOR_LANES (lane, tracer->world->has_hidden_lights ? packet->active & ~in_medium : 0)
        kr_add_hidden_lights(pool, packet->paths[lane]);
    KR_FOR_LANES (lane, packet->active & ~in_medium)
        kr_pool_follow_hit(pool, packet->paths[lane]);
}
