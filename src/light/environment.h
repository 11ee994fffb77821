/* The data of an environment light, which its scalar and its packet functions share.
 *
 * A point of the map has u from 0 to 1 across it, and v from 0 to 1 down it, from its top left. */
#pragma once

#include "light/light.h"
#include "math/distribution_2d.h"

/* What is prepared once for a latitude-longitude map, whatever its rotation. */
typedef struct kr_environment_map {
    kr_map map; /* with its colours premultiplied by its alpha */
    /* The map's own texels, if they are RGB floats that can be filtered as they lie. It is NULL for
     * any other map, which is read through kr_map_lookup_panorama. */
    const float *texels;
    int width, height;
    int channels;                    /* the number of floats from one texel to the next */
    float mean_brightness;           /* over the sphere, with the light's colour */
    kr_distribution_2d distribution; /* over the map's texels */
} kr_environment_map;

/* An environment light. */
typedef struct kr_environment {
    kr_light light;
    kr_rgb color;                  /* multiplies the map, if there is one */
    const kr_environment_map *map; /* NULL for a constant colour */
    float rotation;                /* in turns */
    float handedness;              /* -1 if mirrored, else 1 */
    bool is_z_up; /* the scene has +Z up, while the map's directions are worked out with +Y up */
} kr_environment;

/* The map covers this many steradians, times sin(theta), for each unit of its area. */
#define KR_MAP_JACOBIAN (2 * KR_PI * KR_PI)

/* The floor on sin(theta), which keeps the pdf finite at the poles. */
#define KR_MIN_SIN_THETA 1e-7F

/* Gives the prepared map of a light that has one, from the builder's cache (environment_map.c). */
kr_status kr_environment_map_get(const kr_light_builder *builder, const kr_light_params *params,
                                 const kr_environment_map **map);

/* Returns the light's radiance at a point of its map, filtered bilinearly. */
kr_rgb kr_environment_look_up(const kr_environment *environment, kr_uv point);
