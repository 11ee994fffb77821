/* Hits on hair under the realtime integrator. The hair pass lights and shades each of them, and its
 * path ends there (realtime/hair_pass.h). */
#include "integrator/realtime/draw.h"
#include "integrator/realtime/fragments.h"
#include "integrator/shading/shading.h"

static void find_interactions(kr_path_pool *pool, kr_vertices *vertices) {
    kr_find_interactions(pool, vertices);
    KR_FOR_LANES (lane, pool->tracer->hair_pass->draws_cards ? vertices->packet.active : 0) {
        const kr_path *path = vertices->packet.paths[lane];
        kr_fragment_interaction(pool->tracer, &path->ray, &path->hit, &vertices->lanes[lane].at);
    }
}

static void set_up_bsdfs(kr_path_pool *pool, kr_vertices *vertices, kr_vertex_sampling *sampling) {
    (void)sampling;
    kr_path_packet *packet = &vertices->packet;
    KR_FOR_LANES (lane, packet->active) {
        kr_path *path = packet->paths[lane];
        kr_draw_fragment(pool, path, &vertices->lanes[lane].at, path->throughput, 0);
    }
    kr_pool_end_lanes(pool, packet, packet->active);
}

const kr_shading kr_realtime_shading = {find_interactions, set_up_bsdfs};
