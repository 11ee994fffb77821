/* Point and spot lights. */
#include "light/lamps.h"

/* Returns the fraction of the full intensity that leaves in a direction: a smoothstep in the
 * cosine. */
static float falloff(const kr_point_lamp *point, kr_vec3 outward) {
    kr_vec3 chord = outward - point->light.axis;
    float one_minus_cos = kr_min(kr_dot(chord, chord) / 2, 2);
    if (one_minus_cos <= point->falloff_start || one_minus_cos >= point->falloff_end)
        return one_minus_cos <= point->falloff_start ? 1 : 0;
    float t = (point->falloff_end - one_minus_cos) / (point->falloff_end - point->falloff_start);
    return t * t * (3 - 2 * t);
}

static bool sample(const kr_light *light, kr_vec3 from, kr_float4 u, kr_light_sample *out) {
    (void)u;
    const kr_point_lamp *point = (const kr_point_lamp *)light;
    kr_vec3 gap = light->center - from;
    float distance = kr_length(gap);
    if (!(distance > KR_MIN_LIGHT_DISTANCE))
        return false;
    kr_vec3 direction = gap / distance;
    *out =
        (kr_light_sample){direction, distance * (1 - KR_SHADOW_EPSILON),
                          point->intensity * (falloff(point, -direction) / distance / distance), 1};
    return true;
}

/* Returns 1 - cos of half of a cone's full angle. */
static float one_minus_cos_of_cone(double full_angle_degrees) {
    return (float)(1 - cos(kr_radians(full_angle_degrees / 2)));
}

kr_status kr_point_light(const kr_light_builder *builder, const kr_entry *entry, kr_light **light) {
    const kr_light_params *params = entry->values;
    kr_point_lamp *point = NULL;
    KR_TRY(KR_ALLOC(builder->arena, point, 1, builder->error));
    kr_vec3 axis = kr_splat(0),
            position = kr_narrow(kr_transform_point(&builder->world->to_render, params->position));
    point->falloff_start = point->falloff_end = 2;
    if (entry->kind == KR_LIGHT_SPOT) {
        axis = kr_narrow(kr_dnormalize(kr_dsub(params->target, params->position)));
        point->falloff_start = one_minus_cos_of_cone(params->angle * (1 - params->blend));
        point->falloff_end = one_minus_cos_of_cone(params->angle);
    }
    /* The smoothstep averages one half, so the beam counts up to the middle of its falloff. */
    float solid_angle = KR_PI * (point->falloff_start + point->falloff_end);
    kr_rgb candela = kr_is_set(params->power[0])       ? params->power / solid_angle
                     : kr_is_set(params->intensity[0]) ? params->intensity
                                                       : kr_splat(1);
    point->intensity = candela * params->color / (float)pow(builder->world->meters_per_unit, 2);
    point->light = (kr_light){.type = KR_EMITTER_POINT,
                              .sample = sample,
                              .center = position,
                              .has_center = true,
                              .axis = axis,
                              .cone_cosine = 1 - point->falloff_end,
                              .power = kr_mean3(point->intensity) * solid_angle};
    *light = &point->light;
    return KR_OK;
}
