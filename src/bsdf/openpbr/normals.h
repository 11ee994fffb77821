/* Shading normals: those that differ from the true surface's, through smoothing or a map. */
#pragma once

#include "geometry/hit.h"
#include "image/input.h"

/* From an input in the point's tangent space. */
kr_vec3 kr_normal_mapped(const kr_shape_point *point, const kr_input *input);
kr_vec3 kr_tangent_mapped(const kr_shape_point *point, const kr_input *input);

/* `shading`, turned just enough that the mirror image of `wo` clears the true surface. Both normals
 * must be on the viewer's side. Without this, reflections go black where the viewer sees a shading
 * normal edge-on or from behind. */
kr_vec3 kr_normal_for_reflection(kr_vec3 shading, kr_vec3 geometric, kr_vec3 wo);
