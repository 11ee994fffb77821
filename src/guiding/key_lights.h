/* The lights that matter most to the hair, which the RRS cache (rrs_cache.h) treats one by one. */
#pragma once

#include "light/light_sampler.h"

/* The greatest number of key lights, which is also the index of the light lane for all others. */
enum { KR_KEY_LIGHTS = 3 };

/* A key light: one of the brightest lights that come from one side. */
typedef struct kr_key_light {
    const kr_light *light;
    kr_vec3 direction; /* the mean direction from the hair to the light */
    float irradiance;  /* its mean over the hair, on a surface that faces each sample */
} kr_key_light;

/* The key lights, brightest first. */
typedef struct kr_key_lights {
    kr_key_light items[KR_KEY_LIGHTS];
    int count;
    /* The brightest light of all, even if it comes from every side. It is NULL if none reaches the
     * hair. */
    const kr_light *brightest;
} kr_key_lights;

/* Ranks the lights by what they would give to a box in render space, if nothing were in the way. */
kr_key_lights kr_key_lights_choose(const kr_light_sampler *lights, const kr_box *box);

/* Returns the unit vector from a point toward a key light. */
static inline kr_vec3 kr_key_light_direction(const kr_key_light *key, kr_vec3 from) {
    return key->light->has_center ? kr_normalize_or(key->light->center - from, key->direction)
                                  : key->direction;
}

/* Returns a light's lane: its index if it is a key light, and otherwise KR_KEY_LIGHTS. */
static inline int kr_key_lights_lane(const kr_key_lights *keys, const kr_light *light) {
    for (int k = 0; k < keys->count; k++)
        if (keys->items[k].light == light)
            return k;
    return KR_KEY_LIGHTS;
}
