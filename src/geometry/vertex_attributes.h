/* What shading needs at a vertex of a strand, in six bytes. It is kept apart from the positions,
 * which traversal reads. The tangent has the octahedral encoding (Meyer et al. 2010, "On
 * Floating-Point Normal Vectors"), and is accurate to 0.004 degrees. */
#pragma once

#include "math/vector.h"

/* The curve's tangent at a vertex, and the vertex's place along its strand. */
typedef struct kr_vertex_attributes {
    int16_t tangent[2]; /* times INT16_MAX; the first is INT16_MIN if the derivative is zero */
    uint16_t along;     /* the fraction of the strand's length from the root, times UINT16_MAX */
} kr_vertex_attributes;

/* Maps the octahedron's lower faces to the square's corners. The mapping is its own inverse. */
static inline kr_vec3 kr_octahedral_fold(kr_vec3 v) {
    return v[2] < 0
               ? kr_vec(copysignf(1 - fabsf(v[1]), v[0]), copysignf(1 - fabsf(v[0]), v[1]), v[2])
               : v;
}

/* Encodes the direction of the curve's derivative, which may have any length. */
static inline void kr_vertex_attributes_set_tangent(kr_vertex_attributes *attributes,
                                                    kr_vec3 derivative) {
    const float min_size = 1e-30F; /* dividing by less could overflow */
    float size = kr_sum3(kr_abs4(derivative));
    kr_vec3 code = size > min_size ? kr_round4(kr_octahedral_fold(derivative / size) * INT16_MAX)
                                   : kr_vec(INT16_MIN, 0, 0);
    attributes->tangent[0] = (int16_t)code[0];
    attributes->tangent[1] = (int16_t)code[1];
}

/* Decodes the tangent. It is of unit length, or zero where the curve has none. */
static inline kr_vec3 kr_vertex_attributes_tangent(kr_vertex_attributes attributes) {
    if (attributes.tangent[0] == INT16_MIN)
        return kr_splat(0);
    float x = (float)attributes.tangent[0] / INT16_MAX,
          y = (float)attributes.tangent[1] / INT16_MAX;
    return kr_normalize(kr_octahedral_fold(kr_vec(x, y, 1 - fabsf(x) - fabsf(y))));
}
