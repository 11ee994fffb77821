/* Shading normals, which differ from the geometric normal through smoothing or a normal map. */
#pragma once

#include "geometry/hit.h"
#include "image/input.h"

/* Whether a normal input may turn the shading normal, as a normal map does. */
static inline bool kr_input_tilts_normal(const kr_input *input) {
    return input->map || input->value[0] != 0 || input->value[1] != 0;
}

/* The shading normal in render space, from an input in the point's tangent space. */
kr_vec3 kr_normal_mapped(const kr_shape_point *point, const kr_input *input);

/* The shading tangent in render space, from an input in the point's tangent space. */
kr_vec3 kr_tangent_mapped(const kr_shape_point *point, const kr_input *input);

/* `shading`, turned just enough that the reflection of `wo` stays above the geometric surface. Both
 * normals must be on the viewer's side. Without this, reflections go black where the viewer sees a
 * shading normal edge-on or from behind. */
kr_vec3 kr_normal_for_reflection(kr_vec3 shading, kr_vec3 geometric, kr_vec3 wo);
