/* The parameters of a scene's film, integrator and fog. */
#pragma once

#include "image/tone_map.h"
#include "scene/realtime.h"

/* The most samples that a pixel may have. */
enum { KR_MAX_SAMPLES = 1 << 30 };

/* The reconstruction filter. */
typedef enum kr_filter_kind {
    KR_FILTER_BOX,
    KR_FILTER_GAUSSIAN,
    KR_FILTER_BLACKMAN_HARRIS,
    KR_FILTER_CENTER /* every sample is at the pixel's centre, as in a rasteriser */
} kr_filter_kind;

/* The arbitrary output variables (AOVs), each of which adds one or more layers to the image. Those
 * from KR_AOV_DEPTH on describe the first hit. */
typedef enum kr_aov {
    KR_AOV_HAIR_LOBES,
    KR_AOV_SURFACE_LOBES,
    KR_AOV_DUAL_SCATTERING,
    KR_AOV_LIGHTS,
    KR_AOV_VARIANCE,
    KR_AOV_SAMPLES,
    KR_AOV_DEPTH,
    KR_AOV_NORMAL,
    KR_AOV_ALBEDO,
    KR_AOV_TANGENT,
    KR_AOV_H,
    KR_AOV_ROOT_TO_TIP,
    KR_AOV_STRAND_ID,
    KR_AOV_HAIR_COVERAGE,
    KR_AOV_SHADOW_STRANDS,
    KR_AOV_COUNT
} kr_aov;

typedef struct kr_film_params {
    int64_t width, height; /* of the whole frame, in pixels */
    int filter;            /* kr_filter_kind */
    double filter_radius;  /* in pixels */
    double crop[4];        /* x0, y0, x1 and y1; the whole frame if none was given */
    bool transparent;      /* the background has alpha 0 */
    bool half;             /* an EXR stores colour as 16-bit floats */
    double exposure;       /* in stops; it includes the effect of `ev100` */
    double ev100;
    const kr_tone_map *tone_map;
    unsigned aovs;            /* a bit for each kr_aov */
    const char *shadow_light; /* the light that KR_AOV_SHADOW_STRANDS counts toward */
} kr_film_params;

/* How direct light is found: by multiple importance sampling, or by one of its two techniques. */
typedef enum kr_strategy { KR_STRATEGY_MIS, KR_STRATEGY_LIGHT, KR_STRATEGY_BSDF } kr_strategy;

typedef enum kr_integrator {
    KR_INTEGRATOR_PATH,
    KR_INTEGRATOR_DUAL_SCATTERING,
    KR_INTEGRATOR_DIRECT,
    KR_INTEGRATOR_REALTIME
} kr_integrator;

/* How dual scattering finds its global term: by ray shooting, or from a voxel grid. */
typedef enum kr_dual_method { KR_DUAL_RAYS, KR_DUAL_GRID } kr_dual_method;

/* The settings of the dual scattering integrator. */
typedef struct kr_dual_settings {
    kr_dual_params shading;
    int method;     /* kr_dual_method */
    int64_t voxels; /* along the grid's longest side */
} kr_dual_settings;

typedef enum kr_quality { KR_QUALITY_REFERENCE, KR_QUALITY_FAST } kr_quality;

typedef struct kr_render_params {
    int integrator;  /* kr_integrator */
    int quality;     /* kr_quality */
    int strategy;    /* kr_strategy */
    int64_t samples; /* for each pixel; the upper limit in adaptive sampling */
    int64_t seed;
    int64_t max_bounces; /* -1 for no limit */
    double noise_target; /* turns on adaptive sampling */
    int64_t min_samples; /* always set if there is a noise target */
    bool shadows, denoise;
    bool plain; /* turns off the variance reduction that is learned or tuned */
    kr_dual_settings dual_scattering;
    kr_realtime_params realtime;
} kr_render_params;

/* A homogeneous medium that fills a ball. */
typedef struct kr_fog_params {
    kr_rgb density;    /* the extinction coefficient, per scene unit */
    kr_rgb color;      /* the single-scattering albedo */
    double anisotropy; /* Henyey-Greenstein's g */
    double radius;
    kr_dvec3 center;
} kr_fog_params;
