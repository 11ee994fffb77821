/* The settings of the realtime integrator: how each part of an engine's hair pass is approximated.
 * In each part, the type 0 adds no approximation of its own. */
#pragma once

#include "bsdf/hair/dual_params.h"

#include <stdbool.h>
#include <stdint.h>

/* How the hair's shadow is found. */
typedef enum kr_shadows_type {
    KR_SHADOWS_EXACT,
    KR_SHADOWS_NONE,
    KR_SHADOWS_SHADOW_MAP,
    KR_SHADOWS_DEEP_OPACITY_MAP,
    KR_SHADOWS_VOXELS
} kr_shadows_type;

/* The most layers of a deep opacity map. */
enum { KR_MAX_OPACITY_LAYERS = 256 };

typedef struct kr_shadows_params {
    int type;           /* kr_shadows_type */
    int64_t resolution; /* texels across a map, or voxels along the grid's longest side */
    int64_t layers;
    double depth;          /* of all the layers together, in scene units; may be unset */
    double layer_exponent; /* layer k of n ends at depth (k / n)^exponent */
    double strand_spacing; /* a shadow map's depth for each strand, in scene units; may be unset */
    double filter_radius;  /* in texels */
    double bias;           /* in texels or voxels */
    double density;        /* multiplies the strand count */
} kr_shadows_params;

typedef enum kr_multiple_scattering_type {
    KR_MULTIPLE_SHADER,
    KR_MULTIPLE_NONE,
    KR_MULTIPLE_DUAL_SCATTERING
} kr_multiple_scattering_type;

typedef struct kr_multiple_scattering_params {
    kr_dual_params dual;
    int type; /* kr_multiple_scattering_type */
} kr_multiple_scattering_params;

/* How environment lights reach the hair. */
typedef enum kr_sky_type {
    KR_SKY_EXACT,
    KR_SKY_SPHERICAL_HARMONICS,
    KR_SKY_DIRECTIONS
} kr_sky_type;

/* The most directions that may stand for one sky. */
enum { KR_MAX_SKY_DIRECTIONS = 64 };

typedef struct kr_sky_params {
    int type; /* kr_sky_type */
    int64_t directions;
    double intensity, widening;
} kr_sky_params;

typedef enum kr_area_lights_type { KR_AREA_LIGHTS_EXACT, KR_AREA_LIGHTS_POINT } kr_area_lights_type;

typedef struct kr_area_lights_params {
    int type; /* kr_area_lights_type */
    double widening;
} kr_area_lights_params;

/* How strands that are thinner than a pixel are drawn. */
typedef enum kr_thin_strands_type {
    KR_THIN_STRANDS_EXACT,
    KR_THIN_STRANDS_BLENDED,
    KR_THIN_STRANDS_K_BUFFER,
    KR_THIN_STRANDS_DITHERED
} kr_thin_strands_type;

typedef struct kr_thin_strands_params {
    int type;         /* kr_thin_strands_type */
    double min_width; /* in pixels */
    int64_t layers;   /* the k of a k-buffer */
} kr_thin_strands_params;

typedef struct kr_level_of_detail {
    double share;       /* of the strands that is drawn */
    double width_scale; /* multiplies their widths; it is always set */
} kr_level_of_detail;

/* How a card's opacity is applied to what the camera sees. */
typedef enum kr_cards_type { KR_CARDS_EXACT, KR_CARDS_ALPHA_TEST, KR_CARDS_BLENDED } kr_cards_type;

typedef struct kr_cards_params {
    int type;      /* kr_cards_type */
    double cutoff; /* of the alpha test */
    bool mip_maps;
    double mip_bias; /* in mip levels */
} kr_cards_params;

typedef struct kr_realtime_params {
    kr_shadows_params shadows;
    kr_multiple_scattering_params multiple_scattering;
    kr_sky_params sky;
    kr_area_lights_params area_lights;
    kr_thin_strands_params thin_strands;
    kr_level_of_detail level_of_detail;
    kr_cards_params cards;
} kr_realtime_params;
