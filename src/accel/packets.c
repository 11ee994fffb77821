/* Ray queries for packets of up to KR_PACKET_RAYS rays: choosing how a world's packets are traced.
 *
 * Embree's packet traversal pays for camera rays and shadow rays among triangles. It gains nothing
 * on strands, and Embree itself traces other incoherent packets one ray at a time. */
#include "accel/packets.h"

/* Whether Embree has code of its own for packets as wide as the registers of an ISA. */
static bool has_native_packets(RTCDevice device, kr_isa isa) {
    static const enum RTCDeviceProperty properties[] = {
        [KR_ISA_BASELINE] = RTC_DEVICE_PROPERTY_NATIVE_RAY4_SUPPORTED,
        [KR_ISA_AVX2] = RTC_DEVICE_PROPERTY_NATIVE_RAY8_SUPPORTED,
        [KR_ISA_AVX512] = RTC_DEVICE_PROPERTY_NATIVE_RAY16_SUPPORTED};
    return rtcGetDeviceProperty(device, properties[isa]);
}

/* Chooses the route for a query. Only single rays can pass through a surface, which those of this
 * query may do if its material has any of the traits `passable`. */
static kr_packet_route route_for(const kr_accel *accel, unsigned passable, bool allows_packets) {
    if (accel->world->segment_count > 0)
        return KR_SINGLE_RAYS;
    bool has_only_plain_triangles = true;
    for (size_t id = 0; id < accel->world->instances.count; id++) {
        const kr_instance *instance = &accel->world->instances.items[id];
        bool may_pass = instance->traits & passable;
        if (kr_accel_is_in_bvh(accel, instance, KR_SUBSET_ALL))
            has_only_plain_triangles &=
                instance->shape->kind == KR_SHAPE_MESH && !instance->is_instanced && !may_pass;
        else if (may_pass)
            return KR_SINGLE_RAYS;
    }
    return allows_packets && has_only_plain_triangles ? KR_ALL_AS_PACKET : KR_QUADRICS_AS_PACKET;
}

kr_packet_plan kr_packet_plan_for(const kr_accel *accel, RTCDevice device) {
    kr_isa isa = kr_isa_best();
    bool is_native = has_native_packets(device, isa);
    /* Shadow rays among quads rely on Embree to trace the rays of a half-empty packet singly, which
     * its code for SSE2 does not do (triangle_packets_simd.c). */
    bool suits_shadows = is_native && !(accel->has_quads && isa == KR_ISA_BASELINE);
    return (kr_packet_plan){
        .isa = isa,
        .nearest = route_for(accel, KR_HAS_ALPHA_CUTOUT, is_native),
        .shadow = route_for(accel, KR_HAS_ALPHA_CUTOUT | KR_IS_THIN_WALL, suits_shadows)};
}

uint32_t kr_accel_intersect_packet(const kr_accel *accel, int count, const kr_ray *const *rays,
                                   kr_hit *const *hits) {
    bool may_be_culled = false;
    for (int i = 0; i < count && accel->world->traits & KR_CULLS_BACKFACES; i++)
        may_be_culled |= rays[i]->from_camera;
    if (accel->packets.nearest != KR_SINGLE_RAYS && !may_be_culled)
        return KR_DISPATCH(accel->packets.isa, kr_packet_intersect)(accel, count, rays, hits);
    uint32_t found = 0;
    for (int i = 0; i < count; i++)
        found |= (uint32_t)kr_accel_intersect(accel, KR_SUBSET_ALL, rays[i], hits[i]) << i;
    return found;
}

kr_packet_visibility kr_accel_visibility_packet(const kr_accel *accel, int count,
                                                const kr_ray *const *rays) {
    if (accel->packets.shadow != KR_SINGLE_RAYS)
        return KR_DISPATCH(accel->packets.isa, kr_packet_test_occlusion)(accel, count, rays);
    kr_packet_visibility result = {0};
    for (int i = 0; i < count; i++)
        kr_packet_visibility_set(&result, i, kr_accel_visibility(accel, rays[i]));
    return result;
}
