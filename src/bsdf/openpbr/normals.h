/* Shading normals, which differ from the geometric normal through smoothing or a normal map. */
#pragma once

#include "bsdf/inputs.h"

/* Whether a normal input may turn the shading normal, as a normal map does. */
static inline bool kr_input_tilts_normal(const kr_input *input) {
    return input->map || input->value[0] != 0 || input->value[1] != 0;
}

/* kr_normal_mapped for an input that tilts the normal. */
kr_vec3 kr_normal_tilted(const kr_shape_point *point, const kr_input *input);

/* The shading normal in render space, from an input in the point's tangent space. */
static inline kr_vec3 kr_normal_mapped(const kr_shape_point *point, const kr_input *input) {
    return kr_input_tilts_normal(input) ? kr_normal_tilted(point, input) : point->shading_normal;
}

/* The shading tangent in render space, from an input in the point's tangent space. */
kr_vec3 kr_tangent_mapped(const kr_shape_point *point, const kr_input *input);

/* The cosine by which the reflection of `wo` must clear the geometric surface: a small constant, or
 * half of the view's cosine if that is less. */
static inline float kr_reflection_clearance(kr_vec3 geometric, kr_vec3 wo) {
    const float max_clearance = 0.05F;
    return kr_min(0.5F * kr_dot(wo, geometric), max_clearance);
}

/* Whether the reflection of `wo` about a shading normal clears the geometric surface. */
static inline bool kr_reflects_above_surface(kr_vec3 shading, kr_vec3 geometric, kr_vec3 wo) {
    return kr_dot(kr_reflect(wo, shading), geometric) >= kr_reflection_clearance(geometric, wo) &&
           kr_dot(wo, shading) > 0;
}

/* `shading`, turned just enough that the reflection of `wo` stays above the geometric surface. Both
 * normals must be on the viewer's side. Without this, reflections go black where the viewer sees a
 * shading normal edge-on or from behind. */
kr_vec3 kr_normal_for_reflection(kr_vec3 shading, kr_vec3 geometric, kr_vec3 wo);
