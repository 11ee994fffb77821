/* What the far-field hair models share. Their scattering function is averaged over the fibre's
 * width, S = sum over lobes p of M_p N_p. This supplies the sampling, and the normalisation that
 * makes a fibre without absorption conserve energy. A model supplies only the value of its
 * lobes. */
#pragma once

#include "bsdf/hair/azimuthal.h"
#include "bsdf/hair/hair.h"

typedef struct kr_far_field kr_far_field;

/* A far-field BSDF at one hit. */
typedef struct kr_far_field_state {
    const kr_far_field *model;
    kr_frame frame;
    kr_angle theta_o;
    kr_rgb absorption;
    kr_lobe_shape shape;
    kr_longitudinal longitudinal;
    kr_shifted_view view;
    kr_float4 lobe_scale; /* The lobes' weights, over the albedo without absorption. */
    kr_rgb albedos[4];    /* Roughly the albedo of each lobe. */
    kr_float4 lobe_pmf;   /* The probability of sampling each lobe. */
    float major_axis;     /* The azimuth of an elliptical fibre's major axis. */
} kr_far_field_state;
KR_HAIR_STATE_FITS(kr_far_field_state);

/* The direction to the light, with what every model needs of it. */
typedef struct kr_far_field_light {
    kr_fiber_angles angles; /* phi is from -pi to pi. */
    float cos_theta; /* The cosine of theta_d if the model `uses_theta_d`, or else of theta_o. */
    kr_float4 longitudinal; /* d'Eon's M_p. */
} kr_far_field_light;

/* A far-field model's material starts with this. */
struct kr_far_field {
    kr_hair hair;
    /* N_p. It is used for sampling even if the model evaluates its own. */
    const kr_azimuthal *table;
    /* Evaluates each lobe of S, before the weights and the normalisation. */
    void (*lobes)(const kr_far_field_state *state, const kr_far_field_light *light,
                  kr_rgb lobes[4]);
    bool uses_theta_d; /* N_p depends on the difference angle theta_d, and not on theta_o. */
    kr_float4 relative_energy; /* Roughly each lobe's energy over its energy in `table`. */
    kr_vec3 *albedos;          /* The table that kr_far_field_normalize makes, or NULL. */
};

/* Tabulates the albedo of a fibre without absorption for each view. The model's values are then
 * divided by it. */
kr_status kr_far_field_normalize(kr_far_field *model, kr_arena *arena, kr_error *error);

/* kr_bsdf_model's `setup` for a far-field model. */
void kr_far_field_setup(const void *material, const kr_shape_point *point, kr_vec3 wo, void *data);

/* kr_bsdf_model's `setup_fiber` for a far-field model. */
void kr_far_field_setup_fiber(const void *material, const kr_fiber *fiber,
                              const kr_shape_point *point, kr_vec3 wo, void *data);

/* kr_bsdf_model's `eval` for a far-field model. */
void kr_far_field_eval(const void *data, kr_vec3 wi, kr_random *random, kr_bsdf_value *value);

/* kr_bsdf_model's `sample` for a far-field model. */
bool kr_far_field_sample(const void *data, kr_float4 u, kr_random *random, kr_bsdf_sample *sample);

/* kr_bsdf_model's `approximate_lobes` for a far-field model. */
void kr_far_field_approximate_lobes(const void *data, kr_fiber_lobes *lobes);
