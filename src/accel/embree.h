/* The differences between Embree 3 and 4, and what its callbacks share. Private to this folder. */
#pragma once

#include "accel/accel.h"
#include "accel/coincident.h"
#include "accel/quadric_list.h"
#include "base/isa.h"

#include <string.h>

#if KR_EMBREE_MAJOR >= 4
#include <embree4/rtcore.h>
typedef struct RTCRayQueryContext kr_embree_context;
#else
#include <embree3/rtcore.h>
typedef struct RTCIntersectContext kr_embree_context;
#endif

/* An area light is hit early by this fraction of the distance, so that one which coincides with a
 * ceiling is in front of it. */
#define KR_LIGHT_BIAS (8 * KR_ROUNDING)

/* A query first culls what its ray cannot hit. That looks this many times as far as the ray's
 * `t_max`, since an area light is hit early and distances are rounded. */
#define KR_CULLING_MARGIN (1 + KR_LIGHT_BIAS + KR_ROUNDING)

/* Culling ends an infinite ray at this distance, which keeps the coordinates of its end finite. */
#define KR_MAX_CULLING_REACH 1e30F

/* How many crossings of strands a ray remembers. At a joint it may enter two segments of one
 * strand. Those are near each other in the BVH, so the latest crossings are enough to recognise the
 * second. */
enum { KR_REMEMBERED_CROSSINGS = 32 };

/* The state of kr_accel_visit_strands. */
typedef struct kr_crossings {
    kr_strand_visitor visit;
    void *context;
    size_t count;
    kr_primitive_id latest[KR_REMEMBERED_CROSSINGS]; /* a ring buffer of the latest crossings */
} kr_crossings;

/* The caller's array, for a query that collects all the hits along a ray. */
typedef struct kr_gathering {
    kr_hit *hits;
    size_t count, capacity;
} kr_gathering;

/* One ray query. Embree passes `context` to each callback, which casts it back to this struct. Keep
 * it within 80 bytes: every ray clears one, and past that size GCC uses a string instruction that
 * is far slower. */
typedef struct kr_query {
    kr_embree_context context;
    const kr_world *world;
    const kr_ray *ray;
    kr_candidates *candidates;  /* set if the query looks for the nearest hit */
    kr_crossings *crossings;    /* set if it passes through strands and visits them */
    kr_gathering *gathering;    /* set if it passes through faces and collects them */
    const kr_instance *ignored; /* an instance that the ray passes through, or NULL */
    bool is_local;      /* the ray is in one solid's object space, so hits have no instance ID */
    bool met_thin_wall; /* set when a shadow ray passes through a thin wall */
} kr_query;

/* An end cap: a second copy of a round segment's end sphere, for rays that run along the segment
 * (round_strands.c). */
typedef struct kr_cap {
    kr_float4 sphere; /* the centre, and the radius in the last lane */
    uint32_t owner;   /* the ID of the segments' geometry */
    uint32_t segment;
    bool at_end; /* it is at the segment's end, and not at its start */
} kr_cap;

/* An axis-aligned box in floats, like those of a BVH. An empty one has `low` above `high`. */
typedef struct kr_bvh_box {
    kr_vec3 low, high;
} kr_bvh_box;

/* How much of a packet query traces the rays together. The rest traces them one by one. */
typedef enum kr_packet_route {
    KR_SINGLE_RAYS,
    KR_QUADRICS_AS_PACKET, /* the listed quadrics, and the test against the box of the BVH */
    KR_ALL_AS_PACKET       /* the BVH too, for shadow rays and for camera rays */
} kr_packet_route;

/* How the packet queries trace a world's rays (packets.c). */
typedef struct kr_packet_plan {
    kr_isa isa;
    kr_packet_route nearest, shadow;
} kr_packet_plan;

struct kr_accel {
    const kr_world *world;
    /* NULL for a subset that is not needed. A geometry's ID is the index of its instance, and
     * caps come after those. */
    RTCScene scenes[KR_SUBSETS];
    RTCScene *shape_scenes;       /* by shape: the bottom-level BVHs of those that are instanced */
    kr_bvh_box boxes[KR_SUBSETS]; /* of what is in each of `scenes` */
    /* The slender strands that are in render space, and in none of `scenes`. NULL if a subset has
     * no such BVH. */
    const struct kr_slender_bvh *slender[KR_SUBSETS];
    kr_bvh_box slender_boxes[KR_SUBSETS]; /* of what is in each of `slender` */
    kr_quadric_list quadrics;             /* those that are in none of `scenes` */
    bool has_quads; /* `scenes` hold their meshes as quads (triangle_pairs.h) */
    kr_packet_plan packets;
    kr_dvec3 center, focus_center;
    double radius, focus_radius;
    float surface_tolerance; /* as in kr_candidates */
    size_t reused_shapes;    /* how many had their BVH from an earlier world */
};

/* Whether an instance belongs to a subset. */
bool kr_embree_holds(const kr_instance *instance, kr_subset subset);

/* Whether an instance is in a subset's top-level BVH, which leaves out the listed quadrics and what
 * the slender BVH holds. */
bool kr_accel_is_in_bvh(const kr_accel *accel, const kr_instance *instance, kr_subset subset);

/* Fills in Embree's ray. Embree loads the origin and the direction as vectors, and would stall if
 * they had been stored a float at a time. Their fourth lanes are `tnear` and `time`. */
static inline void kr_embree_set_ray(struct RTCRay *out, kr_line line, float t_min, float t_max) {
    const kr_int4 xyz = {-1, -1, -1, 0};
    const kr_float4 vectors[] = {kr_select4(xyz, line.origin, kr_splat(t_min)),
                                 kr_select4(xyz, line.direction, kr_splat(0))};
    _Static_assert(offsetof(struct RTCRay, tfar) == sizeof vectors, "the layout of RTCRay");
    memcpy(out, vectors, sizeof vectors);
    out->tfar = t_max;
    out->mask = UINT32_MAX;
    out->id = out->flags = 0;
}

/* Returns the line of Embree's ray. In a callback of an instanced shape, it is in object space. */
static inline kr_line kr_embree_line(const struct RTCRay *ray) {
    return (kr_line){kr_vec(ray->org_x, ray->org_y, ray->org_z),
                     kr_vec(ray->dir_x, ray->dir_y, ray->dir_z)};
}

/* Fills in a hit, whose clearance is 0. Assigning a whole struct would build it on the stack and
 * then copy it in vectors, which stalls on the narrower stores before them. */
static inline void kr_hit_set(kr_hit *hit, kr_primitive_id id, float distance, kr_uv barycentrics,
                              kr_vec3 normal) {
    hit->id = id;
    hit->distance = distance;
    hit->u = barycentrics.u;
    hit->v = barycentrics.v;
    hit->clearance = 0;
    hit->normal = normal;
}

/* Converts Embree's record of a hit. */
static inline kr_hit kr_embree_hit(const struct RTCHit *hit, float distance) {
    bool is_instance = hit->instID[0] != RTC_INVALID_GEOMETRY_ID;
    return (kr_hit){.id = {is_instance ? hit->instID[0] : hit->geomID, hit->primID},
                    .distance = distance,
                    .u = hit->u,
                    .v = hit->v,
                    .normal = kr_vec(hit->Ng_x, hit->Ng_y, hit->Ng_z)};
}

/* Makes a geometry of linear curves of this type, which shares the segments' arrays. */
RTCGeometry kr_embree_new_segments(RTCDevice device, const kr_segments *segments,
                                   enum RTCGeometryType type);

/* Makes a geometry that places the bottom-level BVH `scene` by an instance's transform. */
RTCGeometry kr_embree_new_instance(RTCDevice device, RTCScene scene, const kr_instance *instance);

/* Tells Embree which round segments are neighbours, so that it drops the hits inside their
 * joints. */
void kr_embree_link_segments(RTCGeometry geometry, const kr_segments *segments);

/* Makes the geometry of the end caps that round segments need, or returns NULL if they need none.
 * `owner` is the ID of the segments' geometry. */
RTCGeometry kr_embree_new_caps(RTCDevice device, const kr_segments *segments, unsigned owner);

/* Whether a ray runs along a cap's segment toward the cap, which is the case that the cap is
 * for. */
bool kr_cap_faces_ray(const kr_cap *cap, const kr_segments *segments, kr_vec3 direction);

/* kr_embree_intersect and kr_embree_occluded call rtcIntersect1 and rtcOccluded1 with the context
 * that starts a query. The macros call one of Embree's functions for packets, with a filter
 * function for that call alone, which a scene must allow by KR_EMBREE_QUERY_FILTERS. The two
 * versions of Embree take all of those differently. */
#if KR_EMBREE_MAJOR >= 4
#define KR_EMBREE_QUERY_FILTERS RTC_SCENE_FLAG_FILTER_FUNCTION_IN_ARGUMENTS

#define KR_EMBREE_TRACE_PACKET(Arguments, coherence, function, valid, scene, query, callback,      \
                               rays)                                                               \
    (rtcInitRayQueryContext(query),                                                                \
     function(                                                                                     \
         valid, scene, rays,                                                                       \
         &(struct Arguments){.flags = RTC_RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER | (coherence),     \
                             .feature_mask = RTC_FEATURE_FLAG_ALL,                                 \
                             .context = (query),                                                   \
                             .filter = (callback)}))
#define KR_EMBREE_INTERSECT_COHERENT(...)                                                          \
    KR_EMBREE_TRACE_PACKET(RTCIntersectArguments, RTC_RAY_QUERY_FLAG_COHERENT, __VA_ARGS__)
#define KR_EMBREE_OCCLUDED(...)                                                                    \
    KR_EMBREE_TRACE_PACKET(RTCOccludedArguments, RTC_RAY_QUERY_FLAG_INCOHERENT, __VA_ARGS__)

static inline void kr_embree_intersect(RTCScene scene, kr_embree_context *context,
                                       struct RTCRayHit *ray) {
    struct RTCIntersectArguments arguments;
    rtcInitRayQueryContext(context);
    rtcInitIntersectArguments(&arguments);
    arguments.context = context;
    rtcIntersect1(scene, ray, &arguments);
}

static inline void kr_embree_occluded(RTCScene scene, kr_embree_context *context,
                                      struct RTCRay *ray) {
    struct RTCOccludedArguments arguments;
    rtcInitRayQueryContext(context);
    rtcInitOccludedArguments(&arguments);
    arguments.context = context;
    rtcOccluded1(scene, ray, &arguments);
}
#else
#define KR_EMBREE_QUERY_FILTERS RTC_SCENE_FLAG_CONTEXT_FILTER_FUNCTION

#define KR_EMBREE_TRACE_PACKET(coherence, function, valid, scene, query, callback, rays)           \
    (rtcInitIntersectContext(query), (query)->flags = (coherence), (query)->filter = (callback),   \
     function(valid, scene, query, rays))
#define KR_EMBREE_INTERSECT_COHERENT(...)                                                          \
    KR_EMBREE_TRACE_PACKET(RTC_INTERSECT_CONTEXT_FLAG_COHERENT, __VA_ARGS__)
#define KR_EMBREE_OCCLUDED(...)                                                                    \
    KR_EMBREE_TRACE_PACKET(RTC_INTERSECT_CONTEXT_FLAG_INCOHERENT, __VA_ARGS__)

static inline void kr_embree_intersect(RTCScene scene, kr_embree_context *context,
                                       struct RTCRayHit *ray) {
    rtcInitIntersectContext(context);
    rtcIntersect1(scene, context, ray);
}

static inline void kr_embree_occluded(RTCScene scene, kr_embree_context *context,
                                      struct RTCRay *ray) {
    rtcInitIntersectContext(context);
    rtcOccluded1(scene, context, ray);
}
#endif
