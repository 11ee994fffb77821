/* A packet of rays, and its intersection with the listed quadrics and with a BVH of triangles. Only
 * *_simd.c files include this. Private to this folder. */
#pragma once

#include "accel/embree.h"
#include "math/packet_vector.h"

/* A packet of rays. */
typedef struct kr_vray {
    kr_vvec3 origin, direction;
    kr_vfloat t_max;
    kr_vfloat reach; /* how far culling looks */
} kr_vray;

/* The state of a search for a packet's nearest hits. */
typedef struct kr_vnearest {
    kr_vfloat distance; /* to the nearest hit so far, or infinity */
    /* The rays with two hits so close that they may be coincident. Which of those the search
     * keeps may depend on the other rays, so the single-ray query must break the ties. */
    kr_mask tied;
} kr_vnearest;

/* Returns the distance up to which another hit may be coincident with one at `distance`, for
 * packets or registers. `size` is the greatest magnitude of the origin's coordinates. The tolerance
 * is that of the single-ray query. */
#define KR_END_OF_TIES(accel, distance, size)                                                      \
    ((distance) + ((accel)->surface_tolerance + 2 * KR_ROUNDING * ((distance) + (size))))

/* Starts a search with the listed quadrics, which must have no alpha cutouts, and writes the hits
 * of the rays in `lanes`. */
void kr_packet_intersect_quadrics(const kr_accel *accel, const kr_vray *rays, kr_mask lanes,
                                  kr_vnearest *nearest, kr_hit *const *hits)
    KR_PER_ISA(kr_packet_intersect_quadrics);

/* Returns those of the rays in `lanes` that hit any listed quadric. */
kr_mask kr_packet_blocked_by_quadrics(const kr_accel *accel, const kr_vray *rays, kr_mask lanes)
    KR_PER_ISA(kr_packet_blocked_by_quadrics);

/* Continues a search in the top-level BVH, which must hold only plain triangles, and overwrites the
 * hits of the rays in `lanes` that find a nearer one. This is fast only for coherent rays. */
void kr_packet_intersect_triangles(const kr_accel *accel, const kr_vray *rays, kr_mask lanes,
                                   kr_vnearest *nearest, kr_hit *const *hits)
    KR_PER_ISA(kr_packet_intersect_triangles);

/* Returns those of the rays in `lanes` that hit anything in the top-level BVH, which must hold only
 * plain triangles. */
kr_mask kr_packet_blocked_by_triangles(const kr_accel *accel, const kr_vray *rays, kr_mask lanes)
    KR_PER_ISA(kr_packet_blocked_by_triangles);
