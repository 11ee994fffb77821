/* Selecting a light for a receiver, and the probability of having done so. */
#include "light/light_sampler.h"

static bool select_by_power(const kr_light_group *group, kr_float4 u, kr_sampled_light *sampled) {
    if (group->lights.count == 0)
        return false;
    float u_light = u[2];
    size_t index =
        group->lights.count > 1 ? kr_distribution_sample(&group->distribution, &u_light) : 0;
    sampled->light = group->lights.items[index];
    sampled->triangle = KR_NO_INDEX;
    sampled->pmf = sampled->light->pmf;
    sampled->u = (kr_float4){u[0], u[1], u_light, u[3]};
    return true;
}

bool kr_light_sampler_sample(const kr_light_sampler *sampler, int group,
                             const kr_light_context *context, kr_float4 u,
                             kr_sampled_light *sampled) {
    (void)context;
    return select_by_power(&sampler->groups[group], u, sampled);
}

bool kr_light_sampler_sample_near(const kr_light_sampler *sampler, int group, kr_vec3 start,
                                  kr_vec3 end, kr_float4 u, kr_sampled_light *sampled) {
    (void)start, (void)end;
    return select_by_power(&sampler->groups[group], u, sampled);
}

float kr_light_sampler_pmf(const kr_light_sampler *sampler, const kr_light_context *context,
                           const kr_light *light, uint32_t triangle) {
    (void)sampler, (void)context, (void)triangle;
    return light->pmf;
}

float kr_light_sampler_pdf(const kr_light_sampler *sampler, const kr_light_context *context,
                           const kr_light *light, const kr_interaction *at) {
    float pmf = kr_light_sampler_pmf(sampler, context, light, at->id.primitive);
    return pmf > 0 ? pmf * light->pdf(light, context->position, at) : 0;
}

bool kr_selected_light_sample_li(const kr_sampled_light *selected, kr_vec3 from,
                                 kr_light_sample *sample) {
    return selected->light->sample(selected->light, from, selected->u, sample);
}
