/* A light's angular profile: how its emission falls off away from the direction that it faces. */
#pragma once

#include "scene/light.h"

typedef enum kr_beam_kind {
    KR_BEAM_NONE, /* there is no falloff */
    KR_BEAM_SPOT, /* a curve in the cosine, such as the smoothstep of pbrt's SpotLight */
    /* The share of a flat light that the slats of a softbox's grid leave in view, which is linear
     * in the tangent. This is the Spread of Blender's area lights. */
    KR_BEAM_GRID
} kr_beam_kind;

typedef struct kr_beam {
    /* For a spot: 1 - cos of the angles at which the falloff starts and ends. Both are 2 for the
     * other kinds. */
    float falloff_start, falloff_end;
    /* The curve is t² (square - cube t), where t runs from 0 at the end to 1 at the start. */
    float square, cube;
    float tangent; /* for a grid: of the angle at which it hides the whole light */
    /* The luminous flux that the light emits, over the flux that it would emit with no falloff. */
    float efficiency;
    kr_beam_kind kind;
} kr_beam;

/* Makes the profile of one of a scene's lights. */
kr_beam kr_beam_make(const kr_entry *light);

/* The fraction of the emission along `axis` that leaves along the unit vector `outward`. */
float kr_beam_falloff(const kr_beam *beam, kr_vec3 axis, kr_vec3 outward);
