/* The packet queries. All 16 rays meet the listed quadrics at once. Those that then reach the box
 * of the BVH go to Embree, as a packet or one by one. A ray's route depends only on that ray and on
 * the world. */
#include "accel/packets.h"
#include "accel/ray_packet.h"

_Static_assert((int)KR_PACKET_RAYS == (int)KR_LANES, "each ray has one lane");

KR_INLINE void gather_rays(const kr_ray *const *rays, kr_vray *packet) {
    packet->origin = kr_vxyz(kr_vgather(rays, offsetof(kr_ray, line.origin)));
    packet->direction = kr_vxyz(kr_vgather(rays, offsetof(kr_ray, line.direction)));
    packet->t_max = kr_vgather(rays, offsetof(kr_ray, t_max)).x;
    packet->reach = kr_vmin(packet->t_max * KR_CULLING_MARGIN, kr_vsplat(KR_MAX_CULLING_REACH));
}

/* Returns the lanes where `a` and `b` are both below `low`, or both above `high`. */
KR_INLINE kr_mask both_outside(kr_vfloat a, kr_vfloat b, float low, float high) {
    return kr_vless(kr_vmax(a, b), kr_vsplat(low)) | kr_vless(kr_vsplat(high), kr_vmin(a, b));
}

/* Returns the rays that stay on one side of the BVH's box. The arithmetic is that of the single-ray
 * queries, so both cull the same rays. */
KR_INLINE kr_mask misses_bvh(const kr_accel *accel, const kr_vray *rays) {
    const kr_bvh_box *box = &accel->boxes[KR_SUBSET_ALL];
    kr_vvec3 start = rays->origin, end = kr_vadd(start, kr_vscale(rays->direction, rays->reach));
    return both_outside(start.x, end.x, box->low[0], box->high[0]) |
           both_outside(start.y, end.y, box->low[1], box->high[1]) |
           both_outside(start.z, end.z, box->low[2], box->high[2]);
}

/* Returns those of the rays in `lanes` that come from the camera. */
static kr_mask camera_rays(const kr_ray *const *rays, kr_mask lanes) {
    kr_mask from_camera = 0;
    KR_FOR_LANES (lane, lanes)
        from_camera |= kr_lane_if(rays[lane]->from_camera, lane);
    return from_camera;
}

uint32_t kr_packet_intersect(const kr_accel *accel, int count, const kr_ray *const *rays,
                             kr_hit *const *hits) {
    kr_vray packet;
    gather_rays(rays, &packet);
    kr_vnearest nearest;
    kr_packet_intersect_quadrics(accel, &packet, kr_first_lanes(count), &nearest, hits);

    /* Trace the camera rays through the BVH together. */
    kr_mask in_bvh = kr_first_lanes(count) & ~misses_bvh(accel, &packet) & ~nearest.tied;
    kr_mask coherent = accel->packets.nearest == KR_ALL_AS_PACKET ? camera_rays(rays, in_bvh) : 0;
    if (coherent)
        kr_packet_intersect_triangles(accel, &packet, coherent, &nearest, hits);
    kr_mask found = kr_vless(nearest.distance, kr_vsplat(INFINITY)) & ~nearest.tied;

    /* Trace the other rays through it one by one, and then those with ties from the start. */
    kr_mask found_alone = 0;
    KR_FOR_LANES (lane, in_bvh & ~coherent)
        found_alone |= kr_lane_if(
            kr_accel_intersect_bvh(accel, rays[lane], kr_has_lane(found, lane), hits[lane]), lane);
    KR_FOR_LANES (lane, nearest.tied)
        found_alone |=
            kr_lane_if(kr_accel_intersect(accel, KR_SUBSET_ALL, rays[lane], hits[lane]), lane);
    return found | found_alone;
}

kr_packet_visibility kr_packet_test_occlusion(const kr_accel *accel, int count,
                                              const kr_ray *const *rays) {
    kr_vray packet;
    gather_rays(rays, &packet);
    kr_packet_visibility result = {
        .occluded = kr_packet_blocked_by_quadrics(accel, &packet, kr_first_lanes(count))};
    kr_mask in_bvh = kr_first_lanes(count) & ~misses_bvh(accel, &packet) & ~result.occluded;
    if (accel->packets.shadow == KR_ALL_AS_PACKET) {
        result.occluded |= kr_packet_blocked_by_triangles(accel, &packet, in_bvh);
        return result;
    }
    KR_FOR_LANES (lane, in_bvh)
        kr_packet_visibility_set(&result, lane, kr_accel_visibility_in_bvh(accel, rays[lane]));
    return result;
}
