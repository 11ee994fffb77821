/* What the shading of hair keeps for each vertex, and shares with the pilot pass. */
#pragma once

#include "guiding/rrs_cache.h"
#include "integrator/shading/shifted_rays.h"

/* A vertex on a strand, under learned Russian roulette and splitting (RRS). */
typedef struct kr_hair_vertex {
    kr_optical_depths depths; /* how deep the vertex lies in the hair */
    kr_pixel_policy pixel;    /* how RRS treats the paths of its pixel */
    kr_rrs_split split;       /* the branches to follow */
    /* The BSDF to sample. It is the vertex's own `bsdf`, unless that is the far-field form. */
    const kr_bsdf_state *sampled_bsdf;
    kr_bsdf_state near_field;
    kr_ray ray; /* the ray that arrived */
    /* The current light sample is to be taken at one of `shifted` (offset_resampling.h). */
    bool is_resampled;
    kr_shifted_rays shifted;
    kr_float4 shifted_light;        /* roughly how much of it each of those rays would bring */
    kr_rrs_predictions predictions; /* filled only in the pilot pass */
} kr_hair_vertex;
