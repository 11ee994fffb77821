/* Deciding which meshes Embree gets as quads, and making their geometry. */
#include "accel/triangle_pairs.h"

/* With no more triangles than this, quads gain less than packets of shadow rays lose by them. */
enum { MAX_TRIANGLES_WITHOUT_QUADS = 128 };

/* Quads pay only if at least this fraction of the triangles have a partner. */
#define MIN_PAIRED_FRACTION 0.75

/* The indices of a quad's four positions. */
typedef struct quad {
    uint32_t corner[4];
} quad;

static size_t count_paired_triangles(const kr_mesh *mesh) {
    size_t paired = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++)
        if (kr_triangle_has_partner(mesh, i)) {
            paired += 2;
            i++;
        }
    return paired;
}

static bool do_quads_pay(size_t triangles, size_t paired) {
    return triangles > MAX_TRIANGLES_WITHOUT_QUADS &&
           (double)paired >= MIN_PAIRED_FRACTION * (double)triangles;
}

bool kr_world_suits_quads(const kr_world *world) {
    size_t triangles = 0, paired = 0;
    for (size_t id = 0; id < world->instances.count; id++) {
        const kr_instance *instance = &world->instances.items[id];
        if (instance->shape->kind != KR_SHAPE_MESH || instance->is_instanced)
            continue;
        triangles += instance->shape->mesh.triangle_count;
        paired += count_paired_triangles(&instance->shape->mesh);
    }
    return do_quads_pay(triangles, paired);
}

bool kr_accel_uses_quads(const kr_accel *accel, const kr_instance *instance) {
    if (instance->shape->kind != KR_SHAPE_MESH)
        return false;
    const kr_mesh *mesh = &instance->shape->mesh;
    return instance->is_instanced ? do_quads_pay(mesh->triangle_count, count_paired_triangles(mesh))
                                  : accel->has_quads;
}

/* Writes one quad for each triangle. That of a pair's second triangle has invalid indices, so
 * Embree leaves it out. */
static void write_quads(const kr_mesh *mesh, quad *quads) {
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *first = mesh->triangles[i].corner;
        bool has_partner = kr_triangle_has_partner(mesh, i);
        uint32_t last = has_partner ? mesh->triangles[i + 1].corner[2] : first[0];
        quads[i] = (quad){{first[1], first[2], last, first[0]}};
        if (has_partner)
            quads[++i] = (quad){{KR_NO_INDEX, KR_NO_INDEX, KR_NO_INDEX, KR_NO_INDEX}};
    }
}

RTCGeometry kr_embree_new_quads(RTCDevice device, const kr_mesh *mesh) {
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_QUAD);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                               mesh->positions, 0, sizeof(kr_packed3), mesh->position_count);
    quad *quads = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT4,
                                          sizeof(quad), mesh->triangle_count);
    if (quads)
        write_quads(mesh, quads);
    return geometry;
}
