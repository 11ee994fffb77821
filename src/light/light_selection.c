/* Selecting a light for a receiver, and the probability of having done so. */
#include "light/light_sampler.h"

/* Fills a selection. `u_left` is what remains of the number that made it. */
static void set_selection(kr_sampled_light *sampled, kr_emitter emitter, float pmf, kr_float4 u,
                          float u_left) {
    sampled->light = emitter.light;
    sampled->triangle = emitter.triangle;
    sampled->pmf = pmf;
    sampled->u = (kr_float4){u[0], u[1], u_left, u[3]};
}

static bool select_by_power(const kr_light_group *group, kr_float4 u, kr_sampled_light *sampled) {
    if (group->lights.count == 0)
        return false;
    float u_light = u[2];
    const kr_light *light = kr_light_group_sample(group, &u_light);
    set_selection(sampled, (kr_emitter){light, KR_NO_INDEX}, light->pmf, u, u_light);
    return true;
}

bool kr_light_sampler_sample(const kr_light_sampler *sampler, int group,
                             const kr_light_context *context, kr_float4 u,
                             kr_sampled_light *sampled) {
    if (!kr_light_sampler_uses_tree(sampler, group))
        return select_by_power(&sampler->groups[group], u, sampled);
    const kr_light_tree *tree = &sampler->tree;
    float u_light = u[2], pmf = 0;
    uint32_t index = KR_DISPATCH(tree->isa, kr_light_tree_sample)(tree, context, &u_light, &pmf);
    set_selection(sampled, sampler->emitters.items[index], pmf, u, u_light);
    return true;
}

bool kr_light_sampler_sample_near(const kr_light_sampler *sampler, int group, kr_vec3 start,
                                  kr_vec3 end, kr_float4 u, kr_sampled_light *sampled) {
    if (!kr_light_sampler_uses_tree(sampler, group))
        return select_by_power(&sampler->groups[group], u, sampled);
    const kr_light_tree *tree = &sampler->tree;
    float u_light = u[2], pmf = 0;
    uint32_t index =
        KR_DISPATCH(tree->isa, kr_light_tree_sample_near)(tree, start, end, &u_light, &pmf);
    set_selection(sampled, sampler->emitters.items[index], pmf, u, u_light);
    return true;
}

/* Whether the tree selects among a light's triangles, and not the light as a whole. */
static bool is_split(const kr_light_sampler *sampler, const kr_light *light) {
    return light->triangle_emitters && kr_light_sampler_uses_tree(sampler, KR_GROUP_LOCAL);
}

float kr_light_sampler_pmf(const kr_light_sampler *sampler, const kr_light_context *context,
                           const kr_light *light, uint32_t triangle) {
    if (!light->is_local || !kr_light_sampler_uses_tree(sampler, KR_GROUP_LOCAL))
        return light->pmf;
    uint32_t index = is_split(sampler, light) ? light->triangle_emitters[triangle] : light->emitter;
    const kr_light_tree *tree = &sampler->tree;
    return index == KR_NO_INDEX ? 0
                                : KR_DISPATCH(tree->isa, kr_light_tree_pmf)(tree, context, index);
}

float kr_light_sampler_pdf(const kr_light_sampler *sampler, const kr_light_context *context,
                           const kr_light *light, const kr_interaction *at) {
    float pmf = kr_light_sampler_pmf(sampler, context, light, at->id.primitive);
    if (pmf == 0)
        return 0;
    return pmf * (is_split(sampler, light)
                      ? kr_mesh_light_triangle_pdf(light, context->position, at)
                      : light->pdf(light, context->position, at));
}
