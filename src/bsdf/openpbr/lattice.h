/* Fibonacci lattices, as quadrature rules over GGX's visible normals. The build writes the tables
 * with generate_lattice.c. */
#pragma once

#include "bsdf/ggx.h"

/* One point of a lattice. */
typedef struct kr_lattice_point {
    float u, v;   /* The arguments of kr_ggx_sample_visible_normal. */
    float weight; /* The weights of a lattice's points sum to 1. */
} kr_lattice_point;

/* Returns point `index` of a lattice of `count` points. `stride` is the Fibonacci number before
 * `count`. Steep microfacets lose the most light but are rare, so u = 1 - t^2 gives them more of
 * the points. */
static inline kr_lattice_point kr_lattice_point_at(int index, int count, int stride) {
    float t = ((float)index + 0.5F) / (float)count;
    return (kr_lattice_point){1 - t * t, ((float)(index * stride % count) + 0.5F) / (float)count,
                              2 * t / (float)count};
}

/* Sets `*m` to the visible normal at a kr_lattice_point_at, and returns the point's weight. */
static inline float kr_lattice_normal(kr_vec3 alpha, kr_vec3 wo, int index, int count, int stride,
                                      kr_vec3 *m) {
    kr_lattice_point point = kr_lattice_point_at(index, count, stride);
    *m = kr_ggx_sample_visible_normal(alpha, wo, point.u, point.v);
    return point.weight;
}

/* A tabulated lattice, as a structure of arrays. Points of no weight fill the arrays up to a whole
 * number of packets. */
typedef struct kr_lattice {
    int count, stride; /* They are as in kr_lattice_point_at. */
    const float *u, *weight;
    const float *cos_phi, *sin_phi; /* The azimuth phi is 2 pi v. */
} kr_lattice;

/* The lattice for a lobe so smooth that its microfacets all scatter alike. */
extern const kr_lattice kr_coarse_lattice;

/* The lattice for most lobes. */
extern const kr_lattice kr_medium_lattice;

/* The lattice for a long, thin lobe, which meets the horizon in only a small part of it. */
extern const kr_lattice kr_fine_lattice;
