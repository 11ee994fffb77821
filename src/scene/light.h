/* The parameters of a scene's lights. */
#pragma once

#include "image/input.h"
#include "scene/up_axis.h"
#include "schema/entry.h"

typedef enum kr_light_kind {
    KR_LIGHT_DISTANT,
    KR_LIGHT_POINT,
    KR_LIGHT_SPOT,
    KR_LIGHT_RECT,
    KR_LIGHT_DISK,
    KR_LIGHT_SPHERE,
    KR_LIGHT_ENVIRONMENT
} kr_light_kind;

/* The curve of a spot light's fade, in the cosine of the angle from its axis. */
typedef enum kr_spot_falloff { KR_FALLOFF_SMOOTHSTEP, KR_FALLOFF_QUADRATIC } kr_spot_falloff;

/* All kinds share this struct, and the fields of other kinds stay zero. Lengths are in scene units,
 * and angles in degrees. */
typedef struct kr_light_params {
    kr_rgb color;      /* multiplies whichever quantity below is given */
    kr_rgb irradiance; /* of a distant light, in lux */
    kr_rgb intensity;  /* in candela */
    kr_rgb power;      /* in lumens */
    kr_rgb radiance;   /* of an area light, in nits */
    kr_input sky;      /* an environment light's radiance, in nits */
    bool visible;      /* to the camera */

    kr_dvec3 to_light;       /* of a distant light */
    double angular_diameter; /* of a distant light */
    kr_dvec3 position, target, up;
    double angle;   /* across a spot light's cone */
    double blend;   /* the fraction of that angle over which the light fades */
    int falloff;    /* kr_spot_falloff */
    double size[2]; /* a rect's width and height, or a disk's radii along them */
    double radius;  /* of a sphere light or a spot light */
    double spread;  /* the full angle into which a rect or a disk emits */

    double rotation;    /* of an environment map, about the up axis */
    bool mirror;        /* swaps an environment map's +X and -X */
    kr_up_axis up_axis; /* the scene's */
} kr_light_params;

/* Whether one of a scene's lights has a surface that rays can hit. */
static inline bool kr_is_area_light(const kr_entry *light) {
    const kr_light_params *params = light->values;
    return light->kind == KR_LIGHT_RECT || light->kind == KR_LIGHT_DISK || params->radius > 0;
}
