/* Ray queries for packets of up to KR_PACKET_RAYS rays. */
#include "accel/accel.h"

uint32_t kr_accel_intersect_packet(const kr_accel *accel, int count, const kr_ray *const *rays,
                                   kr_hit *const *hits) {
    uint32_t found = 0;
    for (int i = 0; i < count; i++)
        found |= (uint32_t)kr_accel_intersect(accel, KR_SUBSET_ALL, rays[i], hits[i]) << i;
    return found;
}

kr_packet_visibility kr_accel_visibility_packet(const kr_accel *accel, int count,
                                                const kr_ray *const *rays) {
    kr_packet_visibility result = {0};
    for (int i = 0; i < count; i++) {
        kr_visibility visibility = kr_accel_visibility(accel, rays[i]);
        result.occluded |= (uint32_t)(visibility == KR_OCCLUDED) << i;
        result.behind_thin_walls |= (uint32_t)(visibility == KR_BEHIND_THIN_WALLS) << i;
    }
    return result;
}
