/* Ending the paths that cannot go on from a hit. */
#include "integrator/spawn.h"
#include "integrator/stages/stages.h"

/* A path at its maximum depth still crosses a smooth thin wall, as its last shadow rays did, since
 * their MIS weights count on that. Returns whether it has. */
static bool cross_smooth_thin_wall(kr_path_pool *pool, kr_vertices *vertices, int lane) {
    kr_path *path = vertices->packet.paths[lane];
    const kr_interaction *at = &vertices->lanes[lane].at;
    const kr_specular_transmission *lobe = kr_vertex_specular_lobe(vertices, lane);
    if (!kr_path_at_smooth_thin_wall(path, lobe))
        return false;
    path->throughput *= kr_thin_wall_transmittance(at, lobe, &path->random);
    path->sampler.vertex++;
    path->is_intersected = false;
    kr_path_spawn_next_ray(pool, path, at, -at->wo);
    return kr_max3(path->throughput) > 0;
}

void kr_end_at_max_depth(kr_path_pool *pool, kr_vertices *vertices) {
    kr_path_packet *packet = &vertices->packet;
    KR_FOR_LANES (lane, packet->active & vertices->may_emit)
        if (!vertices->lanes[lane].at.material) /* an area light reflects nothing */
            kr_pool_end_path(pool, kr_packet_remove(pool, packet, lane));
    KR_FOR_LANES (lane, packet->active) {
        if (packet->paths[lane]->bounces_left > 0)
            continue;
        if (cross_smooth_thin_wall(pool, vertices, lane))
            kr_pool_follow_ray(pool, kr_packet_remove(pool, packet, lane));
        else
            kr_pool_end_path(pool, kr_packet_remove(pool, packet, lane));
    }
}
