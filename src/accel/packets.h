/* What the parts of the packet queries need of each other, and of the single-ray queries. Private
 * to this folder. */
#pragma once

#include "accel/embree.h"

/* Does the work of kr_accel_intersect_packet, unless its route is KR_SINGLE_RAYS. */
uint32_t kr_packet_intersect(const kr_accel *accel, int count, const kr_ray *const *rays,
                             kr_hit *const *hits) KR_PER_ISA(kr_packet_intersect);
KR_DISPATCHED(kr_packet_intersect);

/* Does the work of kr_accel_visibility_packet, unless its route is KR_SINGLE_RAYS. */
kr_packet_visibility kr_packet_test_occlusion(const kr_accel *accel, int count,
                                              const kr_ray *const *rays)
    KR_PER_ISA(kr_packet_test_occlusion);
KR_DISPATCHED(kr_packet_test_occlusion);

/* Finds a ray's nearest hit in the top-level BVH of KR_SUBSET_ALL. If `has_hit` is set, `*hit` is
 * its nearest hit on the listed quadrics, which competes with those. */
bool kr_accel_intersect_bvh(const kr_accel *accel, const kr_ray *ray, bool has_hit, kr_hit *hit);

/* Traces a shadow ray against the top-level BVH of KR_SUBSET_ALL, without the listed quadrics. */
kr_visibility kr_accel_visibility_in_bvh(const kr_accel *accel, const kr_ray *ray);

/* Decides how a world's packets are traced, once its BVHs are built. */
kr_packet_plan kr_packet_plan_for(const kr_accel *accel, RTCDevice device);

/* Records one ray's visibility in a packet's. */
static inline void kr_packet_visibility_set(kr_packet_visibility *packet, int lane,
                                            kr_visibility visibility) {
    packet->occluded |= (uint32_t)(visibility == KR_OCCLUDED) << lane;
    packet->behind_thin_walls |= (uint32_t)(visibility == KR_BEHIND_THIN_WALLS) << lane;
}
