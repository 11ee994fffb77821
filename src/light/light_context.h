/* What light selection knows of the point that is being lit, like pbrt's LightSampleContext. */
#pragma once

#include "world/interaction.h"

/* A receiver of light, in render space. */
typedef struct kr_light_context {
    kr_vec3 position;
    /* The unit normal on the side from which light counts. It is zero for a receiver that is lit
     * from all sides, such as a strand, a surface that transmits light, or a point in fog. */
    kr_vec3 normal;
} kr_light_context;

/* A material with any of these traits may use light from behind its surface. */
enum {
    KR_LIT_FROM_BEHIND = KR_IS_SOLID | KR_IS_THIN_WALL | KR_HAS_SPECULAR_TRANSMISSION | KR_IS_SHADER
};

/* Returns the context of a receiver that is lit from all sides. */
static inline kr_light_context kr_light_context_at_point(kr_vec3 position) {
    return (kr_light_context){.position = position};
}

/* Returns the context of a hit that has a material. Its normal is zero on every surface that
 * refracts, so manifold next-event estimation knows the context there from the position alone. */
static inline kr_light_context kr_light_context_at_hit(const kr_interaction *at) {
    if (at->material->traits & KR_LIT_FROM_BEHIND || at->material->model->is_fiber ||
        kr_interaction_on_strand(at))
        return kr_light_context_at_point(at->origin);
    kr_vec3 normal = at->point.normal;
    return (kr_light_context){at->origin, kr_dot(normal, at->wo) < 0 ? -normal : normal};
}
