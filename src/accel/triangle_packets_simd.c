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

/* The mask of all the lanes of a register. */
#define ALL_OF_REGISTER ((1U << KR_REGISTER_LANES) - 1)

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

/* Returns the rays of a call whose hits count, and their distances to the triangle's box. All the
 * hits of one call are on one triangle. */
KR_INLINE uint32_t counted_hits(const struct RTCFilterFunctionNArguments *call,
                                kr_register *entry) {
    const packet_query *query = (const packet_query *)call->context;
    const kr_mesh *mesh = &((const kr_instance *)call->geometryUserPtr)->shape->mesh;
    uint32_t lanes = kr_register_signs(INTS(call->valid));
    uint32_t triangle = ((const struct WIDE(RTCHit) *)call->hit)->primID[__builtin_ctz(lanes)];
    kr_vec3 a = kr_mesh_corner(mesh, triangle, 0), b = kr_mesh_corner(mesh, triangle, 1),
            c = kr_mesh_corner(mesh, triangle, 2);
    const kr_bvh_box box = {kr_min4(a, kr_min4(b, c)), kr_max4(a, kr_max4(b, c))};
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
    const struct WIDE(RTCHit) *hit = &record.hit;
    KR_FOR_LANES (i, kr_register_less(query.depth, *distance))
        kr_hit_set(hits[i], (kr_primitive_id){hit->geomID[i], hit->primID[i]}, query.distance[i],
                   (kr_uv){hit->u[i], hit->v[i]}, kr_vec(hit->Ng_x[i], hit->Ng_y[i], hit->Ng_z[i]));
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

kr_mask kr_packet_blocked_by_triangles(const kr_accel *accel, const kr_vray *rays, kr_mask lanes) {
    kr_mask occluded = 0;
    for (int r = 0; r < KR_PACKET_REGISTERS; r++) {
        int first = r * KR_REGISTER_LANES;
        uint32_t own = lanes >> first & ALL_OF_REGISTER;
        if (!own)
            continue;
        packet_query query;
        struct WIDE(RTCRay) record;
        start_query(&query, accel, rays, r, &record);
        const kr_register_int valid = expand_mask(own);
        KR_EMBREE_OCCLUDED(WIDE(rtcOccluded), (const int *)&valid, accel->scenes[KR_SUBSET_ALL],
                           &query.context, filter_occlusion, &record);
        occluded |= (own & kr_register_less(FLOATS(record.tfar), splat(-FLT_MAX))) << first;
    }
    return occluded;
}
