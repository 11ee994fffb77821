/* The light that arrives at a fragment of hair. As in an engine, every one of the scene's lights is
 * taken in turn, and none is selected at random. */
#pragma once

#include "integrator/path_state.h"
#include "integrator/realtime/shadows.h"

/* How a light sample stands for its light. */
typedef enum kr_incident_kind {
    KR_INCIDENT_EXACT,         /* it is a delta light, or a Monte Carlo sample */
    KR_INCIDENT_POINT,         /* it is the whole of an area light, from its centre */
    KR_INCIDENT_SKY_DIRECTION, /* it is one part of a sky */
    KR_INCIDENT_SKY_HARMONICS  /* it is a whole sky, as spherical harmonics */
} kr_incident_kind;

/* Light from one direction. It holds nothing that depends on the material's parameters, or on the
 * settings that kr_shade_fragment applies. */
typedef struct kr_incident_light {
    kr_vec3 wi;
    /* The factor on the material's value, in lux. It has the shadows of surfaces, the transmittance
     * of media, and for a Monte Carlo sample its MIS weight over its pdf. For harmonics it has only
     * the first two. */
    kr_rgb weight;
    const kr_light *light;
    kr_strand_shadow shadow;
    float t_max; /* of its shadow ray */
    float width; /* as in kr_fragment_light, before the settings' `widening` */
    kr_incident_kind kind;
    uint64_t open_directions; /* for harmonics: a bit for each direction that no surface blocks */
} kr_incident_light;

/* A fragment that is to be lit, and where its light goes. */
typedef struct kr_lit_fragment {
    const kr_tracer *tracer;
    const kr_interaction *at;
    kr_path *path;         /* gives the random numbers and the media around the fragment */
    uint64_t key;          /* scrambles the fragment's Sobol points */
    kr_ray_counts *counts; /* is added to */
    void *context;         /* is passed to `receive` */
    void (*receive)(void *context, const kr_incident_light *incident);
} kr_lit_fragment;

/* Passes on each sample of the light that reaches the fragment, or the hair in front of it. */
void kr_light_fragment(const kr_lit_fragment *fragment);

/* Looks up an approximate shadow again, for a pass whose settings have changed. `origin` is that of
 * the fragment's rays. */
void kr_incident_update_shadow(const kr_hair_pass *pass, kr_vec3 origin,
                               kr_incident_light *incident);
