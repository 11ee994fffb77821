/* Choosing the key lights, by sampling each light from points all over the hair. */
#include "guiding/key_lights.h"

#include "math/sobol.h"

/* The number of light samples that estimate a light's irradiance and direction. */
enum { LIGHT_PROBES = 32 };

/* A light without a centre can be a key light only if the mean of its sampled directions is longer
 * than this. */
#define MIN_DIRECTIONALITY 0.5F

/* Estimates a light's irradiance and mean direction. The probes start from many points, since a
 * spot may light only part of the hair. The direction is shorter the more the samples spread. */
static kr_key_light probe_light(const kr_light *light, const kr_box *box, const kr_sobol *sobol) {
    kr_key_light key = {.light = light};
    kr_vec3 low = kr_narrow(box->low), sides = kr_narrow(kr_dsub(box->high, box->low));
    float found = 0;
    for (uint32_t i = 0; i < LIGHT_PROBES; i++) {
        kr_light_sample sample;
        kr_vec3 from = low + kr_sobol_point(sobol, 1, i) * sides;
        if (!light->sample(light, from, kr_sobol_point(sobol, 2, i), &sample))
            continue;
        key.direction += sample.direction;
        key.irradiance += kr_mean3(sample.radiance) / (sample.pdf * LIGHT_PROBES);
        found++;
    }
    key.direction /= kr_max(found, 1);
    return key;
}

/* Puts a light in its place among the key lights, if it is one-sided and bright enough. */
static void insert_key(kr_key_lights *keys, kr_key_light key) {
    bool is_one_sided = key.light->has_center || kr_length(key.direction) > MIN_DIRECTIONALITY;
    if (!is_one_sided || !(key.irradiance > 0))
        return;
    key.direction = kr_normalize_or(key.direction, kr_vec(0, 1, 0));
    keys->count += keys->count < KR_KEY_LIGHTS;
    for (int k = 0; k < keys->count; k++)
        if (key.irradiance > keys->items[k].irradiance) {
            kr_key_light dimmer = keys->items[k];
            keys->items[k] = key;
            key = dimmer;
        }
}

/* Considers one more light. `*max_irradiance` is that of the brightest so far. */
static void consider(kr_key_lights *keys, kr_key_light key, float *max_irradiance) {
    insert_key(keys, key);
    if (key.irradiance > *max_irradiance) {
        *max_irradiance = key.irradiance;
        keys->brightest = key.light;
    }
}

kr_key_lights kr_key_lights_choose(const kr_light_sampler *lights, const kr_box *box) {
    kr_key_lights keys = {0};
    float max_irradiance = 0;
    kr_sobol sobol;
    kr_sobol_init(&sobol);
    for (const kr_light_group *group = lights->groups; group < lights->groups + KR_LIGHT_GROUPS;
         group++)
        for (size_t i = 0; i < group->lights.count; i++)
            consider(&keys, probe_light(group->lights.items[i], box, &sobol), &max_irradiance);

    /* A uniform sky is never sampled, and so is in no group. */
    for (size_t i = 0; i < lights->at_infinity.count; i++)
        if (lights->at_infinity.items[i]->is_uniform)
            consider(&keys, probe_light(lights->at_infinity.items[i], box, &sobol),
                     &max_irradiance);
    return keys;
}
