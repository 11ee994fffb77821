/* The inputs of the RRS cache's network, which describe a vertex in hair and a ray that leaves it.
 *
 * Scattering among parallel strands keeps a ray's inclination to them, and soon loses its azimuth.
 * So what a ray finds depends mostly on its depth in the hair, and on its inclination relative to
 * each light's. The inputs give the network those directly. */
#pragma once

#include "guiding/rrs_cache.h"
#include "math/packet_vector.h"

/* The inputs for all the candidate rays of one vertex. The network takes `vertex` and then `ray`.
 */
typedef struct kr_ray_features {
    kr_vfloat ray[KR_RAY_FEATURES + KR_KEY_LIGHTS * KR_RAY_FEATURES_PER_KEY];
    float vertex[KR_VERTEX_FEATURES + KR_KEY_LIGHTS * KR_VERTEX_FEATURES_PER_KEY];
    int vertex_count, ray_count; /* how many of each are in use */
} kr_ray_features;

/* Computes the inputs for rays that leave a vertex in these directions, in render space. */
void kr_ray_features_compute(const kr_rrs_vertex *vertex, int key_count, const kr_vvec3 *directions,
                             kr_ray_features *features) KR_PER_ISA(kr_ray_features_compute);
