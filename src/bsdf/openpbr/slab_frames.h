/* The shading frames of OpenPBR's slabs at one hit. */
#pragma once

#include "bsdf/openpbr/slabs.h"

/* How the slabs lie at a hit. Each frame's z is a shading normal on the viewer's side, and its x is
 * the direction of any anisotropy. */
typedef struct kr_slab_frames {
    kr_vec3 wo;
    kr_vec3 normal;   /* The geometric normal, on the viewer's side. */
    kr_frame coat;    /* The coat's interface. It is set only where there is a coat. */
    kr_frame base;    /* The base's interface. */
    kr_frame diffuse; /* The base's diffuse slab, without kr_normal_for_reflection. */
} kr_slab_frames;

/* Whether the frames may depend on a point's tangents, through a normal map or anisotropy. */
bool kr_slab_frames_need_tangents(const kr_openpbr_params *params);

/* Finds the frames of `slabs`, at a hit that is seen from `wo`. */
void kr_slab_frames_at(const kr_openpbr_params *params, const kr_slabs *slabs,
                       const kr_shape_point *point, kr_vec3 wo, kr_slab_frames *frames);

/* `wo` in the given frame, raised to just above the horizon if it is below. */
static inline kr_vec3 kr_above_horizon(const kr_frame *frame, kr_vec3 wo) {
    const float min_cosine = 1e-6F;
    kr_vec3 local = kr_to_frame(frame, wo);
    return local[2] >= min_cosine ? local : kr_normalize(kr_vec(local[0], local[1], min_cosine));
}
