/* The data of point, spot, rect, disk, sphere and distant lights, which their scalar and their
 * packet functions share. All lengths are in render units. */
#pragma once

#include "light/light.h"

/* A point nearer to a point light than this has no direction to it. */
#define KR_MIN_LIGHT_DISTANCE 1e-12F

/* A point or spot light, at `light.center`. */
typedef struct kr_point_lamp {
    kr_light light;
    kr_rgb intensity; /* the irradiance at one render unit, in lux */
} kr_point_lamp;

/* A rect or disk light around `light.center`, which emits along `light.axis`. */
typedef struct kr_flat_lamp {
    kr_light light;
    kr_vec3 half_x, half_y; /* from the centre to the edge, along each of its own axes */
    float inverse_area;
    float plane_error; /* how far from its plane a point that is computed in floats may be */
} kr_flat_lamp;

/* A sphere light, or a sphere or ellipsoid with an emissive material. */
typedef struct kr_sphere_lamp {
    kr_light light;
    float radius; /* in use only for the type KR_EMITTER_SPHERE */
    float error;  /* how far from the surface a point that is computed in floats may be */
} kr_sphere_lamp;

/* A distant light. */
typedef struct kr_distant_lamp {
    kr_light light;
    kr_frame frame;      /* its z points toward the light */
    kr_rgb radiance;     /* the irradiance, for a delta light */
    float one_minus_cos; /* 1 - cos(angular radius); 0 for a delta light */
    float pdf;
} kr_distant_lamp;
