/* Images of the hair from each light, in which a point looks up its shadow. Both kinds start from
 * the depth of the nearest hair in each texel:
 *
 * - A shadow map keeps only that, and takes the strands behind it to be evenly spaced, as AMD's
 *   TressFX does (Martin, Engel, Thibieroz, Yang and Lacroix 2014, "TressFX: Advanced
 *   Real-Time Hair Rendering").
 * - A deep opacity map also counts the strands in a few layers that follow that depth (Yuksel and
 *   Keyser 2008, "Deep Opacity Maps"). */
#pragma once

#include "integrator/realtime/light_view.h"
#include "integrator/realtime/shadows.h"

/* The image of one view. */
typedef struct kr_map_face {
    kr_light_view view;
    float *depths; /* of the nearest hair in each texel; infinite where there is none */
    /* In a deep opacity map: for each texel, the strands up to the end of each layer. */
    float *counts;
    float strand_spacing; /* in a shadow map: the depth that counts as one strand */
} kr_map_face;

/* The map of one lamp, or of one direction of a sky. */
typedef struct kr_light_map {
    int face_count;
    kr_map_face faces[KR_MAX_LIGHT_VIEWS];
    int layers;              /* 0 in a shadow map */
    const float *layer_ends; /* the depth behind the nearest hair at which each layer ends */
} kr_light_map;

/* Sets the `maps` of each of the pass's lights. */
kr_status kr_light_maps_build(kr_hair_pass *pass, const kr_accel_context *context, kr_error *error);

/* Looks up a point's shadow, with the settings' bias and filter. */
kr_strand_shadow kr_light_map_look_up(const kr_light_map *map, const kr_shadows_params *settings,
                                      kr_vec3 position);

/* The layer that holds a depth behind the nearest hair. The last also holds all beyond it. */
static inline int kr_light_map_layer(const kr_light_map *map, float depth) {
    int first = 0, last = map->layers - 1;
    while (first < last) {
        const int middle = (first + last) / 2;
        if (depth < map->layer_ends[middle])
            last = middle;
        else
            first = middle + 1;
    }
    return first;
}
