/* Emitters: what the light tree selects among. Each is a whole local light, or one triangle of an
 * emissive mesh. */
#pragma once

#include "light/mesh_light.h"

/* One emitter. */
typedef struct kr_emitter {
    const kr_light *light;
    uint32_t triangle; /* of the light's mesh, or KR_NO_INDEX for the whole light */
} kr_emitter;

/* Samples an emitter, as kr_light's `sample` does a whole light. */
static inline bool kr_emitter_sample(kr_emitter emitter, kr_vec3 from, kr_float4 u,
                                     kr_light_sample *sample) {
    return emitter.triangle == KR_NO_INDEX
               ? emitter.light->sample(emitter.light, from, u, sample)
               : kr_mesh_light_sample_triangle(emitter.light, emitter.triangle, from, u, sample);
}
