/* Shading a fragment of hair under one light, with the hair's shadow and its multiple scattering.
 * Nothing here traces a ray. */
#pragma once

#include "bsdf/realtime/shader_dual.h"
#include "integrator/realtime/lighting.h"

/* A material at one fragment. It points into itself, so it must not be moved. */
typedef struct kr_fragment_shader {
    const kr_hair_pass *pass;
    const kr_material *material;
    kr_fragment fragment; /* for any material: the point and the view */
    kr_frame frame;
    kr_angle theta_o;
    kr_random random; /* for a stochastic model */
    /* The remaining fields serve physical hair. */
    kr_fiber fiber;
    kr_dual dual; /* the material's tables, with the pass's settings */
    union {
        kr_bsdf_state bsdf;
        kr_dual_state dual_state; /* if the material has such tables; it starts with the BSDF */
    };
} kr_fragment_shader;

/* Does the work that all of a fragment's lights share. */
void kr_fragment_shader_setup(const kr_hair_pass *pass, const kr_material *material,
                              const kr_shape_point *point, kr_vec3 wo, kr_fragment_shader *shader);

/* The radiance that one light gives a fragment. */
typedef struct kr_shaded_light {
    kr_bsdf_value own; /* by the material's lobes; it has no pdf */
    kr_rgb dual_scattering;
} kr_shaded_light;

/* Shades a fragment under one light. */
void kr_shade_fragment(kr_fragment_shader *shader, const kr_incident_light *incident,
                       kr_shaded_light *shaded);
