/* Point and spot lights. */
#include "light/lamps.h"

static bool sample(const kr_light *light, kr_vec3 from, kr_float4 u, kr_light_sample *out) {
    (void)u;
    const kr_point_lamp *point = (const kr_point_lamp *)light;
    kr_vec3 gap = light->center - from;
    float distance = kr_length(gap);
    if (!(distance > KR_MIN_LIGHT_DISTANCE))
        return false;
    kr_vec3 direction = gap / distance;
    *out = (kr_light_sample){
        direction, distance * (1 - KR_SHADOW_EPSILON),
        point->intensity *
            (kr_beam_falloff(&light->beam, light->axis, -direction) / distance / distance),
        1};
    return true;
}

kr_status kr_point_light(const kr_light_builder *builder, const kr_entry *entry, kr_light **light) {
    const kr_light_params *params = entry->values;
    kr_point_lamp *point = NULL;
    KR_TRY(KR_ALLOC(builder->arena, point, 1, builder->error));
    kr_vec3 axis = kr_splat(0),
            position = kr_narrow(kr_transform_point(&builder->world->to_render, params->position));
    if (entry->kind == KR_LIGHT_SPOT)
        axis = kr_narrow(kr_dnormalize(kr_dsub(params->target, params->position)));
    const kr_beam beam = kr_beam_make(entry);
    float solid_angle = 4 * KR_PI * beam.efficiency;
    kr_rgb candela = kr_is_set(params->power[0])       ? params->power / solid_angle
                     : kr_is_set(params->intensity[0]) ? params->intensity
                                                       : kr_splat(1);
    point->intensity = candela * params->color / (float)pow(builder->world->meters_per_unit, 2);
    point->light = (kr_light){.type = KR_EMITTER_POINT,
                              .sample = sample,
                              .center = position,
                              .has_center = true,
                              .axis = axis,
                              .beam = beam,
                              .cone_cosine = 1 - beam.falloff_end,
                              .power = kr_mean3(point->intensity) * solid_angle};
    *light = &point->light;
    return KR_OK;
}
