/* Intersecting the rays of paths with the scene. Only shadow rays are cast elsewhere
 * (transmittance/). */
#include "integrator/stages/stages.h"

void kr_find_nearest_hits(kr_path_pool *pool, const kr_path_packet *packet, kr_mask lanes) {
    kr_path *paths[KR_LANES];
    const kr_ray *rays[KR_LANES];
    kr_hit *hits[KR_LANES];
    int count = 0;
    KR_FOR_LANES (lane, lanes)
        paths[count++] = packet->paths[lane];
    if (count == 0)
        return;
    for (int i = 0; i < KR_LANES; i++) {
        kr_path *path = paths[i < count ? i : 0];
        rays[i] = &path->ray;
        hits[i] = &path->hit;
    }
    kr_mask has_hit = kr_accel_intersect_packet(pool->tracer->accel, count, rays, hits);
    for (int i = 0; i < count; i++) {
        paths[i]->has_hit = kr_has_lane(has_hit, i);
        paths[i]->is_intersected = true;
    }
}

/* Settles a ray that the packet query cannot serve, and returns false for any other. With `shadows`
 * off, a scattered ray hits nothing, unless it is looking for the way out of a subsurface. */
static bool intersect_alone(kr_path_pool *pool, kr_path *path) {
    const kr_path_extras *extras = path->extras;
    if (path->is_intersected)
        return true;
    if (!pool->tracer->settings->shadows && !kr_path_in_subsurface(path)) {
        path->has_hit = false;
        return true;
    }
    pool->counts.rays++;
    if (!kr_path_in_object_space(path))
        return false;
    path->has_hit = kr_accel_intersect_object_space(
        pool->tracer->accel, &path->ray, extras->walk.precise_origin,
        kr_medium_stack_current(&extras->medium_stack)->instance, &path->hit);
    return true;
}

void kr_intersect_rays(kr_path_pool *pool, kr_path_packet *packet) {
    kr_mask lanes = 0;
    KR_FOR_LANES (lane, packet->active)
        lanes |= kr_lane_if(!intersect_alone(pool, packet->paths[lane]), lane);
    kr_find_nearest_hits(pool, packet, lanes);

    KR_FOR_LANES (lane, packet->active) {
        kr_path *path = packet->paths[lane];
        if (path->extras->walk.is_in_medium) {
            kr_pool_enqueue(pool, KR_QUEUE_MEDIUM, path);
            continue;
        }
        if (pool->tracer->world->has_hidden_lights)
            kr_add_hidden_lights(pool, path);
        kr_pool_follow_hit(pool, path);
    }
}
