/* Importance sampling of textured emission on a mesh: how bright each triangle is, and where.
 *
 * A material is only ever asked for its emission at a point, so each triangle is probed on a
 * lattice that is about as fine as its texels. The lattice lies on the unit square, which
 * kr_square_to_triangle maps to the triangle. */
#pragma once

#include "light/light.h"
#include "math/distribution_2d.h"

/* The estimated emission of one triangle. */
typedef struct kr_triangle_emission {
    float mean;                    /* its mean radiance, in nits; above 0 if its material emits */
    const kr_distribution_2d *map; /* over the unit square; NULL if it is sampled uniformly */
} kr_triangle_emission;

/* Estimates the emission of each triangle of a mesh, with about `budget` probes and at least four
 * for each textured triangle. `*result` is left alone if no emission has a texture. */
kr_status kr_emission_map_build(const kr_light_builder *builder, const kr_instance *instance,
                                double budget, const kr_triangle_emission **result);

/* Whether any material of an instance has textured emission. */
bool kr_has_textured_emission(const kr_instance *instance);

/* Maps the unit square to the barycentric weights of a triangle's second and third corners. It
 * preserves area, and distorts less than kr_warp_triangle does (Heitz 2019, "A Low-Distortion Map
 * Between Triangle and Square"). */
static inline kr_uv kr_square_to_triangle(kr_uv p) {
    float half = kr_min(p.u, p.v) / 2;
    return (kr_uv){p.u - half, p.v - half};
}

/* Returns the point that kr_square_to_triangle maps to these barycentric weights. */
static inline kr_uv kr_triangle_to_square(kr_uv weights) {
    float least = kr_min(weights.u, weights.v);
    return (kr_uv){weights.u + least, weights.v + least};
}
