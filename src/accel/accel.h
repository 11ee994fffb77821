/* The acceleration structure (BVH), and the ray queries against it. Every call to Embree is in this
 * folder. */
#pragma once

#include "world/interaction.h"

/* The BVHs of one world. Any number of threads may trace rays against them at once. */
typedef struct kr_accel kr_accel;

/* The traits of materials that a BVH is built for. */
enum { KR_ACCEL_TRAITS = KR_HAS_ALPHA_CUTOUT | KR_IS_SOLID | KR_IS_THIN_WALL };

/* The parts of a world that a ray can be traced against. Each has a BVH of its own. */
typedef enum kr_subset {
    KR_SUBSET_ALL,           /* everything that blocks light */
    KR_SUBSET_SURFACES,      /* everything that blocks light, except strands of hair */
    KR_SUBSET_REFRACTIVE,    /* solids and caustic casters; built only if there are casters */
    KR_SUBSET_HIDDEN_LIGHTS, /* area lights that are not visible; built only if there are any */
    KR_SUBSETS
} kr_subset;

/* What a build needs besides the world. */
typedef struct kr_accel_context {
    kr_cache *cache;       /* the one that the world came from; it holds earlier worlds' BVHs */
    kr_arena *arena;       /* owns the result, and keeps its BVHs alive */
    kr_progress *progress; /* may be NULL */
    int threads;
    bool needs_surfaces; /* KR_SUBSET_SURFACES is built only if this is set */
} kr_accel_context;

/* Builds the BVHs of a world, which must outlive them, or finds them in the cache. They are
 * then the active ones. */
kr_status kr_accel_build(const kr_world *world, const kr_accel_context *context, kr_accel **result,
                         kr_error *error);

/* Worlds from one cache may share BVHs, whose callbacks can lead into only one of them. This makes
 * them lead into this one's world, which must come before any ray is traced. */
void kr_accel_activate(const kr_accel *accel);

/* How many meshes and grooms had their BVH from an earlier world. */
size_t kr_accel_reused_shapes(const kr_accel *accel);

/* Finds a ray's nearest hit, and returns false if there is none. Among coincident primitives, the
 * choice depends only on the scene, and not on the BVH or the instruction set (coincident.h). */
bool kr_accel_intersect(const kr_accel *accel, kr_subset subset, const kr_ray *ray, kr_hit *hit);

/* Finds the nearest hit in KR_SUBSET_ALL for a ray whose origin, before rounding, is `origin`. The
 * sphere or instanced mesh `instance` is traced in its object space, and so at its own
 * precision. */
bool kr_accel_intersect_object_space(const kr_accel *accel, const kr_ray *ray, kr_dvec3 origin,
                                     uint32_t instance, kr_hit *hit);

/* The result of an occlusion query. */
typedef enum kr_visibility {
    KR_OCCLUDED,
    KR_UNOCCLUDED,
    KR_BEHIND_THIN_WALLS /* nothing is in the way but thin walls that may be smooth */
} kr_visibility;

/* Traces a shadow ray against KR_SUBSET_ALL, without finding its nearest hit. */
kr_visibility kr_accel_visibility(const kr_accel *accel, const kr_ray *ray);

/* Collects the hits on triangles and spheres along a ray, in the order in which they would win a
 * tie. Returns their number, which is at most `capacity`. */
size_t kr_accel_gather_faces(const kr_accel *accel, const kr_ray *ray, kr_hit *hits,
                             size_t capacity);

/* Collects the hits on hair cards along a ray, nearest first, whatever their opacity. Returns their
 * number, which is at most `capacity`. It needs KR_SUBSET_SURFACES. */
size_t kr_accel_gather_cards(const kr_accel *accel, const kr_ray *ray, kr_hit *hits,
                             size_t capacity);

/* Collects the first hit on each hidden light along a ray, in no fixed order. Returns their number,
 * which is at most `capacity`. */
size_t kr_accel_gather_hidden_lights(const kr_accel *accel, const kr_ray *ray, kr_hit *hits,
                                     size_t capacity);

/* A function that is told of each strand that a ray crosses. It returns false to block the ray. */
typedef bool (*kr_strand_visitor)(void *context, const kr_hit *hit);

/* Calls `visit` once for each crossing of a strand, in no fixed order. Returns false if `visit`
 * blocks the ray, or if a surface other than a clear thin wall does. Either ends the search. */
bool kr_accel_visit_strands(const kr_accel *accel, const kr_ray *ray, kr_strand_visitor visit,
                            void *context);

/* The most rays that a packet query takes. */
enum { KR_PACKET_RAYS = 16 };

/* Finds the nearest hits in KR_SUBSET_ALL of the first `count` rays, and returns a mask in which
 * bit i is set if ray i hits. Only those rays' hits are written. Both arrays hold KR_PACKET_RAYS
 * valid pointers, of which those past `count` repeat an earlier one. A ray's result does not depend
 * on its place in the packet, or on the other rays. It may differ from that of kr_accel_intersect
 * by rounding, so a given ray must always take the same query. Camera rays are traced together, and
 * are fastest in a packet of their own. */
uint32_t kr_accel_intersect_packet(const kr_accel *accel, int count, const kr_ray *const *rays,
                                   kr_hit *const *hits);

/* The result of an occlusion query for a packet. Bit i of each mask is for ray i, and a ray that is
 * in neither is KR_UNOCCLUDED. */
typedef struct kr_packet_visibility {
    uint32_t occluded;          /* the rays that are KR_OCCLUDED */
    uint32_t behind_thin_walls; /* the rays that are KR_BEHIND_THIN_WALLS */
} kr_packet_visibility;

/* Does what kr_accel_visibility does, for the first `count` rays. The array holds KR_PACKET_RAYS
 * valid pointers, of which those past `count` repeat an earlier one. A ray's result does not depend
 * on the other rays, but may differ from that of kr_accel_visibility if it grazes an edge. */
kr_packet_visibility kr_accel_visibility_packet(const kr_accel *accel, int count,
                                                const kr_ray *const *rays);

/* Makes the first stretch of a camera ray, whose origin may be so far away that floats would blur a
 * hair. The stretch skips the empty space before the scene. The ray sees nothing past the distance
 * `length`, which may be infinite. */
void kr_accel_start_camera_ray(const kr_accel *accel, const kr_dline *line, double length,
                               uint32_t seed, kr_ray *ray);

/* Turns a stretch of a camera ray that has hit nothing into the next one, which starts just before
 * the world's focus. If that was the last stretch, it returns false, and only makes the ray's
 * `t_max` infinite. */
bool kr_accel_restart_camera_ray(const kr_accel *accel, const kr_dline *line, double length,
                                 kr_ray *ray);
