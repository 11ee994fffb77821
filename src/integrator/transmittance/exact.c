/* Exact shadows, by tracing each shadow ray. */
#include "integrator/transmittance/transmittance.h"

/* Outside all solids there are no false intersections, so an occlusion query usually settles a ray.
 * The others are followed from surface to surface. */
static kr_mask trace(kr_path_pool *pool, const kr_vertices *vertices, kr_shadow_rays *shadows) {
    const kr_ray *rays[KR_LANES];
    int lanes[KR_LANES], count = 0;
    kr_mask unsettled = 0, arrived = 0;
    KR_FOR_LANES (lane, shadows->active) {
        bool is_simple = shadows->stacks[lane]->count == 0 && !shadows->rays[lane].next_layer;
        unsettled |= kr_lane_if(!is_simple, lane);
        rays[count] = &shadows->rays[lane];
        lanes[count] = lane;
        count += is_simple;
        pool->counts.shadow_rays++;
    }
    if (count > 0) {
        for (int i = count; i < KR_LANES; i++)
            rays[i] = rays[0];
        kr_packet_visibility found = kr_accel_visibility_packet(pool->tracer->accel, count, rays);
        KR_FOR_LANES (i, kr_first_lanes(count) & ~(found.occluded | found.behind_thin_walls))
            arrived |= kr_lane_if(true, lanes[i]);
        KR_FOR_LANES (i, found.behind_thin_walls)
            unsettled |= kr_lane_if(true, lanes[i]);
    }
    KR_FOR_LANES (lane, unsettled) {
        kr_rgb transmittance = kr_shadow_surface_transmittance(
            pool->tracer, KR_SUBSET_ALL, &vertices->packet.paths[lane]->random,
            shadows->stacks[lane], &shadows->rays[lane]);
        kr_vset_lane(&shadows->transmittance, lane, transmittance);
        arrived |= kr_lane_if(kr_max3(transmittance) > 0, lane);
    }
    return arrived;
}

const kr_transmittance kr_exact_shadows = {.trace = trace};
