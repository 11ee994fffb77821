/* Embree's packet traversal of triangles, with results that do not depend on a ray's neighbours.
 *
 * Embree tests every ray of a packet against a leaf that any of them reaches, and has three tests
 * for boxes that round differently. Its triangle test also accepts a ray that passes just outside
 * an edge. So whether such a hit is found would depend on the other rays. The filter functions here
 * count a hit only if the ray passes all three tests on the triangle's own box. Rounding is
 * monotonic, so the ray then passes them on every box above that too, and every traversal finds the
 * hit. Meshes are as watertight as in a robust BVH with one triangle in each leaf (Ize 2013,
 * "Robust BVH Ray Traversal").
 *
 * Embree's packets are one register wide, so a packet of 16 may take several calls. */
#include "accel/ray_packet.h"
#include "accel/triangle_pairs.h"

#include <float.h>

/* Embree's name for a type or a function, for packets of one register. */
#if KR_REGISTER_ROWS == 4
#define WIDE(name) name##16
#elif KR_REGISTER_ROWS == 2
#define WIDE(name) name##8
#else
#define WIDE(name) name##4
#endif

/* Views a field of one of Embree's packets as a register. */
#define FLOATS(field) (*(kr_register *)(field))
#define INTS(field) (*(kr_register_int *)(field))

/* The relative amounts by which Embree widens the distances to a box, for a single ray and for a
 * frustum. Its third test, for the lanes of a packet, passes whenever that for a frustum does. */
#define RAY_SLACK (3 * FLT_EPSILON)
#define FRUSTUM_SLACK (2 * FLT_EPSILON)

/* Embree's box tests take a smaller component of a direction to be this, with a positive sign. */
#define MIN_DIRECTION 1e-18F

/* The masks of all the lanes of a register, and of the first half of them. */
#define ALL_OF_REGISTER ((1U << KR_REGISTER_LANES) - 1)
#define HALF_OF_REGISTER ((1U << KR_REGISTER_LANES / 2) - 1)

/* One call to Embree, which passes `context` to the filter function. A hit's depth is the greater
 * of its distance and that to its triangle's box, so that no traversal skips a hit of lesser depth
 * than one that it has found. */
typedef struct packet_query {
    kr_embree_context context;
    const kr_accel *accel;
    kr_register origin[3], inverse_direction[3], t_max;
    kr_register distance, depth; /* of the nearest hit so far, or infinity */
    kr_register second_depth;    /* of the next nearest */
} packet_query;

KR_INLINE kr_register splat(float x) {
    return x - (kr_register){0};
}

KR_INLINE kr_register magnitude(kr_register x) {
    return (kr_register)((kr_register_int)x & INT32_MAX);
}

/* Returns Embree's form of a mask: -1 in the lanes whose bit is set, and 0 in the others. */
KR_INLINE kr_register_int expand_mask(uint32_t lanes) {
    return (kr_register_int)kr_register_select(lanes, (kr_register)(-1 + (kr_register_int){0}),
                                               splat(0));
}

/* Starts a query for register `r` of a packet, and fills in Embree's rays. A tiny component of a
 * direction becomes +0, since Embree would put a negative one in the frustum of the wrong octant.
 */
KR_INLINE void start_query(packet_query *query, const kr_accel *accel, const kr_vray *rays, int r,
                           struct WIDE(RTCRay) * out) {
    const kr_vfloat *origins[] = {&rays->origin.x, &rays->origin.y, &rays->origin.z};
    const kr_vfloat *directions[] = {&rays->direction.x, &rays->direction.y, &rays->direction.z};
    float *out_origins[] = {out->org_x, out->org_y, out->org_z};
    float *out_directions[] = {out->dir_x, out->dir_y, out->dir_z};
    for (int axis = 0; axis < 3; axis++) {
        kr_register direction = ((const kr_register *)directions[axis])[r];
        uint32_t is_tiny = kr_register_less(magnitude(direction), splat(MIN_DIRECTION));
        FLOATS(out_origins[axis]) = query->origin[axis] = ((const kr_register *)origins[axis])[r];
        FLOATS(out_directions[axis]) = kr_register_select(is_tiny, splat(0), direction);
        query->inverse_direction[axis] =
            1 / kr_register_select(is_tiny, splat(MIN_DIRECTION), direction);
    }
    FLOATS(out->tfar) = query->t_max = ((const kr_register *)&rays->t_max)[r];
    FLOATS(out->tnear) = FLOATS(out->time) = splat(0);
    INTS(out->mask) = expand_mask(ALL_OF_REGISTER);
    INTS(out->id) = INTS(out->flags) = expand_mask(0);
    query->accel = accel;
}

/* Returns the rays that pass all of Embree's tests on a box, and their distances to it. */
KR_INLINE uint32_t enter_box(const packet_query *query, const kr_bvh_box *box, kr_register *entry) {
    kr_register near = splat(0), far = splat(INFINITY), ray_near = near, ray_far = far;
    for (int axis = 0; axis < 3; axis++) {
        kr_register inverse = query->inverse_direction[axis];
        kr_register low = box->low[axis] - query->origin[axis];
        kr_register high = box->high[axis] - query->origin[axis];
        uint32_t is_backward = kr_register_signs((kr_register_int)inverse);
        kr_register front = kr_register_select(is_backward, high, low);
        kr_register back = kr_register_select(is_backward, low, high);
        near = kr_register_max(near, front * inverse);
        far = kr_register_min(far, back * inverse);
        ray_near = kr_register_max(ray_near, front * (inverse * (1 - RAY_SLACK)));
        ray_far = kr_register_min(ray_far, back * (inverse * (1 + RAY_SLACK)));
    }
    *entry = near;
    return kr_register_less(near, query->t_max) & ~kr_register_less(ray_far, ray_near) &
           ~kr_register_less(far * (1 + FRUSTUM_SLACK), near * (1 - FRUSTUM_SLACK));
}

/* Returns the box of one of Embree's primitives, which is a triangle or a quad. */
KR_INLINE kr_bvh_box primitive_box(const kr_accel *accel, const kr_mesh *mesh, uint32_t primitive) {
    kr_vec3 a = kr_mesh_corner(mesh, primitive, 0), b = kr_mesh_corner(mesh, primitive, 1),
            c = kr_mesh_corner(mesh, primitive, 2), d = c;
    if (accel->has_quads && kr_triangle_has_partner(mesh, primitive))
        d = kr_mesh_corner(mesh, primitive + 1, 2);
    return (kr_bvh_box){kr_min4(kr_min4(a, b), kr_min4(c, d)),
                        kr_max4(kr_max4(a, b), kr_max4(c, d))};
}

/* Returns the rays of a call whose hits count, and their distances to the primitive's box. All the
 * hits of one call are on one primitive. */
KR_INLINE uint32_t counted_hits(const struct RTCFilterFunctionNArguments *call,
                                kr_register *entry) {
    const packet_query *query = (const packet_query *)call->context;
    const kr_mesh *mesh = &((const kr_instance *)call->geometryUserPtr)->shape->mesh;
    uint32_t lanes = kr_register_signs(INTS(call->valid));
    uint32_t primitive = ((const struct WIDE(RTCHit) *)call->hit)->primID[__builtin_ctz(lanes)];
    const kr_bvh_box box = primitive_box(query->accel, mesh, primitive);
    return lanes & enter_box(query, &box, entry);
}

static void filter_occlusion(const struct RTCFilterFunctionNArguments *call) {
    kr_register entry;
    INTS(call->valid) = expand_mask(counted_hits(call, &entry));
}

/* Returns the depth up to which another hit may be coincident with the nearest so far. The
 * tolerance is that of the single-ray query. */
KR_INLINE kr_register end_of_ties(const packet_query *query) {
    kr_register size =
        kr_register_max(magnitude(query->origin[0]),
                        kr_register_max(magnitude(query->origin[1]), magnitude(query->origin[2])));
    return KR_END_OF_TIES(query->accel, query->depth, size);
}

/* Accepts the hits that are the nearest so far, which Embree then records. The search goes on a
 * little past them, to notice ties. */
static void filter_nearest(const struct RTCFilterFunctionNArguments *call) {
    packet_query *query = (packet_query *)call->context;
    kr_register *t_far = (kr_register *)((struct WIDE(RTCRay) *)call->ray)->tfar, entry;
    uint32_t counted = counted_hits(call, &entry);
    kr_register depth =
        kr_register_select(counted, kr_register_max(*t_far, entry), splat(INFINITY));
    uint32_t nearest = kr_register_less(depth, query->depth);
    query->second_depth =
        kr_register_min(query->second_depth, kr_register_max(query->depth, depth));
    query->depth = kr_register_min(query->depth, depth);
    query->distance = kr_register_select(nearest, *t_far, query->distance);
    *t_far = kr_register_select(nearest, kr_register_min(end_of_ties(query), query->t_max), *t_far);
    INTS(call->valid) = expand_mask(nearest);
}

/* Reads one lane of Embree's record of a packet's hits. */
KR_INLINE void read_hit(const kr_accel *accel, const struct WIDE(RTCHit) * record, int lane,
                        float distance, kr_hit *hit) {
    kr_hit_set(hit, (kr_primitive_id){record->geomID[lane], record->primID[lane]}, distance,
               (kr_uv){record->u[lane], record->v[lane]},
               kr_vec(record->Ng_x[lane], record->Ng_y[lane], record->Ng_z[lane]));
    if (accel->has_quads)
        kr_quad_hit_to_triangle(&accel->world->instances.items[hit->id.instance].shape->mesh,
                                &hit->id.primitive, &hit->u, &hit->v);
}

/* Does the work of kr_packet_intersect_triangles for register `r`. The lanes of `lanes` and `hits`
 * count from that register's first. */
static void intersect_register(const kr_accel *accel, const kr_vray *rays, int r, uint32_t lanes,
                               kr_vnearest *nearest, kr_hit *const *hits) {
    packet_query query;
    struct WIDE(RTCRayHit) record;
    start_query(&query, accel, rays, r, &record.ray);
    kr_register *distance = (kr_register *)&nearest->distance + r;
    query.distance = query.depth = *distance;
    query.second_depth = splat(INFINITY);
    FLOATS(record.ray.tfar) = kr_register_min(end_of_ties(&query), query.t_max);
    INTS(record.hit.geomID) = INTS(record.hit.instID[0]) = expand_mask(ALL_OF_REGISTER);
    const kr_register_int valid = expand_mask(lanes);
    KR_EMBREE_INTERSECT_COHERENT(WIDE(rtcIntersect), (const int *)&valid,
                                 accel->scenes[KR_SUBSET_ALL], &query.context, filter_nearest,
                                 &record);

    nearest->tied |= kr_register_less(query.second_depth, end_of_ties(&query))
                     << r * KR_REGISTER_LANES;
    KR_FOR_LANES (lane, kr_register_less(query.depth, *distance))
        read_hit(accel, &record.hit, lane, query.distance[lane], hits[lane]);
    *distance = query.distance;
}

void kr_packet_intersect_triangles(const kr_accel *accel, const kr_vray *rays, kr_mask lanes,
                                   kr_vnearest *nearest, kr_hit *const *hits) {
    for (int r = 0; r < KR_PACKET_REGISTERS; r++) {
        int first = r * KR_REGISTER_LANES;
        uint32_t own = lanes >> first & ALL_OF_REGISTER;
        if (own)
            intersect_register(accel, rays, r, own, nearest, hits + first);
    }
}

/* Does the work of kr_packet_blocked_by_triangles for register `r`, from whose first lane the masks
 * count.
 *
 * Embree's test of a quad rounds in one way for a whole packet, and in another for a ray that it
 * traces on its own, as it does once few rays are left. So among quads it gets half of the lanes at
 * a time, and traces each on its own from the start. That needs no filter, and is still faster than
 * separate calls. */
static uint32_t occlude_register(const kr_accel *accel, const kr_vray *rays, int r,
                                 uint32_t lanes) {
    packet_query query;
    struct WIDE(RTCRay) record;
    start_query(&query, accel, rays, r, &record);
    uint32_t first = accel->has_quads ? lanes & HALF_OF_REGISTER : lanes;
    const uint32_t groups[] = {first, lanes & ~first};
    for (int i = 0; i < 2; i++) {
        const kr_register_int valid = expand_mask(groups[i]);
        if (groups[i])
            KR_EMBREE_OCCLUDED(WIDE(rtcOccluded), (const int *)&valid, accel->scenes[KR_SUBSET_ALL],
                               &query.context, accel->has_quads ? NULL : filter_occlusion, &record);
    }
    return lanes & kr_register_less(FLOATS(record.tfar), splat(-FLT_MAX));
}

kr_mask kr_packet_blocked_by_triangles(const kr_accel *accel, const kr_vray *rays, kr_mask lanes) {
    kr_mask blocked = 0;
    for (int r = 0; r < KR_PACKET_REGISTERS; r++) {
        int first = r * KR_REGISTER_LANES;
        uint32_t own = lanes >> first & ALL_OF_REGISTER;
        if (own)
            blocked |= occlude_register(accel, rays, r, own) << first;
    }
    return blocked;
}
