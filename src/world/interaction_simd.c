/* The interactions of hits on flat triangles, 16 at a time. geometry/mesh.c and interaction.c give
 * the reasons for each step. */
#include "world/interaction_packet.h"

/* Floats lose precision not far below this. */
#define MIN_SQUARED_AREA 1e-35F

/* A packet of vectors in double precision. */
typedef struct vdvec3 {
    kr_vdouble x, y, z;
} vdvec3;

KR_INLINE vdvec3 widen(kr_vvec3 v) {
    return (vdvec3){__builtin_convertvector(v.x, kr_vdouble),
                    __builtin_convertvector(v.y, kr_vdouble),
                    __builtin_convertvector(v.z, kr_vdouble)};
}

KR_INLINE kr_vvec3 narrow(vdvec3 v) {
    return (kr_vvec3){__builtin_convertvector(v.x, kr_vfloat),
                      __builtin_convertvector(v.y, kr_vfloat),
                      __builtin_convertvector(v.z, kr_vfloat)};
}

KR_INLINE vdvec3 subtract(vdvec3 a, vdvec3 b) {
    return (vdvec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

KR_INLINE kr_vdouble dot(vdvec3 a, vdvec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* Points each flat triangle's lane at its corners, and returns those lanes. */
static kr_mask find_corners(const kr_world *world, kr_mask lanes,
                            const kr_hit *const hits[KR_LANES], const void *corners[3][KR_LANES]) {
    static const kr_float4 nowhere = {0};
    for (int lane = 0; lane < KR_LANES; lane++)
        corners[0][lane] = corners[1][lane] = corners[2][lane] = &nowhere;
    kr_mask is_flat = 0;
    KR_FOR_LANES (lane, lanes) {
        const kr_primitive_id id = hits[lane]->id;
        const kr_instance *instance = &world->instances.items[id.instance];
        const kr_mesh *mesh = &instance->shape->mesh;
        if (instance->shape->kind != KR_SHAPE_MESH || instance->is_instanced ||
            kr_triangle_corners(mesh->normal_indices, id.primitive))
            continue;
        is_flat |= kr_lane_if(true, lane);
        for (int i = 0; i < 3; i++) /* an arena leaves room to read past an array's last item */
            corners[i][lane] = &mesh->positions[mesh->triangles[id.primitive].corner[i]];
    }
    return is_flat;
}

kr_mask kr_flat_triangle_interactions(const kr_world *world, kr_mask lanes,
                                      const kr_ray *const rays[KR_LANES],
                                      const kr_hit *const hits[KR_LANES], kr_vvec3 *origins,
                                      kr_vvec3 *normals) {
    const void *corners[3][KR_LANES];
    lanes = find_corners(world, lanes, hits, corners);
    if (!lanes)
        return 0;
    const kr_vvec3 a = kr_vxyz(kr_vgather(corners[0], 0)), b = kr_vxyz(kr_vgather(corners[1], 0)),
                   c = kr_vxyz(kr_vgather(corners[2], 0));
    const kr_vvec3 direction = kr_vxyz(kr_vgather(rays, offsetof(kr_ray, line.direction)));
    _Static_assert(offsetof(kr_hit, clearance) == offsetof(kr_hit, distance) + 3 * sizeof(float),
                   "they are read together");
    const kr_vfloat4 hit = kr_vgather(hits, offsetof(kr_hit, distance));
    const kr_vfloat distance = hit.x, clearance = hit.w;

    /* Intersect the ray with the triangle's plane again, in double precision. */
    const vdvec3 corner = widen(a), p = subtract(widen(b), corner), q = subtract(widen(c), corner);
    const vdvec3 area = {p.y * q.z - p.z * q.y, p.z * q.x - p.x * q.z, p.x * q.y - p.y * q.x};
    const vdvec3 o = widen(kr_vxyz(kr_vgather(rays, offsetof(kr_ray, line.origin)))),
                 d = widen(direction);
    const kr_vdouble t = dot(subtract(corner, o), area) / dot(d, area);
    const kr_vvec3 position = narrow((vdvec3){o.x + d.x * t, o.y + d.y * t, o.z + d.z * t});

    /* Leave a triangle to kr_interaction_at if floats cannot hold its area, or the ray grazes it.
     */
    kr_vvec3 normal = narrow(area);
    const kr_vfloat squared = kr_vdot(normal, normal);
    lanes &= kr_vless(kr_vsplat(MIN_SQUARED_AREA), squared) &
             kr_vless(squared, kr_vsplat(INFINITY)) &
             kr_vless(kr_vabs(__builtin_convertvector(t, kr_vfloat) - distance),
                      (float)KR_MAX_DISTANCE_CORRECTION * distance);
    *normals = normal =
        kr_vscale(normal, kr_vcopysign(1 / kr_vsqrt(squared), -kr_vdot(normal, direction)));

    /* Offset the origin back along the ray, and along the normal by the error of the plane. */
    const kr_vvec3 extent = {kr_vmax3(kr_vabs3((kr_vvec3){a.x, b.x, c.x})),
                             kr_vmax3(kr_vabs3((kr_vvec3){a.y, b.y, c.y})),
                             kr_vmax3(kr_vabs3((kr_vvec3){a.z, b.z, c.z}))};
    const kr_vfloat error = 2 * KR_ROUNDING * kr_vdot(kr_vabs3(normal), extent) + clearance;
    const kr_vfloat rounding = 2 * KR_ROUNDING * (distance + kr_vmax3(kr_vabs3(position)));
    *origins = kr_vstep(kr_vstep(position, direction, -kr_vmin(rounding, distance)), normal,
                        error + KR_NORMAL_OFFSET_FRACTION * rounding);
    return lanes;
}
