/* The light sampler: all of a world's lights, and light selection among them.
 *
 * The lights form three groups: local, distant and environment. Their powers are in lumens, lux and
 * nits, which cannot be compared without knowing where the receiver is. So a vertex samples every
 * group, once or a few times. Each sample selects one light of its group. A local light comes from
 * the light tree (light_tree.h), which weighs distance and orientation. A light at infinity is
 * equally near to every receiver, so it is selected mostly by power, like pbrt's
 * PowerLightSampler. Under `render.plain`, so are the local lights. */
#pragma once

#include "light/emitters.h"

/* The groups of lights. The local group holds every light that is not at infinity, emissive objects
 * included. */
enum { KR_GROUP_LOCAL, KR_GROUP_DISTANT, KR_GROUP_ENVIRONMENT, KR_LIGHT_GROUPS };

/* The lights of one group that next-event estimation samples. */
typedef struct kr_light_group {
    KR_ARRAY(kr_light *) lights;
    kr_distribution distribution; /* the pmf of selecting each of `lights` by power */
} kr_light_group;

/* Selects one light of a group by power. The group must not be empty. It remaps `*u` to [0, 1), so
 * that the number can be used again. */
static inline const kr_light *kr_light_group_sample(const kr_light_group *group, float *u) {
    return group->lights
        .items[group->lights.count > 1 ? kr_distribution_sample(&group->distribution, u) : 0];
}

/* A world's lights, arranged for selection and for looking up what a ray has hit. */
typedef struct kr_light_sampler {
    kr_light_group groups[KR_LIGHT_GROUPS];
    KR_ARRAY(kr_emitter) emitters; /* those of the local group */
    kr_light_tree tree;            /* over `emitters`, if there are two or more */
    /* An element for each of `emitters`, which is zeroed unless that is a diffuse triangle. It is
     * NULL if there are no emissive objects, or too many emitters. */
    kr_diffuse_triangle *diffuse_triangles;
    /* The infinite lights that a ray can see by leaving the scene. */
    KR_ARRAY(kr_light *) at_infinity;
    kr_light **by_instance; /* each instance's area light, or NULL */
    kr_light **by_entry;    /* the light for each of the scene's `lights`; may be NULL if dark */
    size_t count;           /* the number of lights that emit anything */
    bool can_be_hit;        /* at least one of them is not a delta light */
    bool has_objects;       /* at least one of them is an emissive object */
} kr_light_sampler;

/* Creates the lights of a scene and of its emissive objects, and the distributions that select
 * them. */
kr_status kr_light_sampler_build(const kr_light_builder *builder, const kr_description *description,
                                 kr_light_sampler *sampler);

/* Lists the local group's emitters, and builds the tree over them. It is the last step of
 * kr_light_sampler_build (emitters.c). */
kr_status kr_light_sampler_build_tree(const kr_light_builder *builder, kr_light_sampler *sampler);

/* Whether the light tree selects a group's lights. A lone emitter needs no tree. */
static inline bool kr_light_sampler_uses_tree(const kr_light_sampler *sampler, int group) {
    return group == KR_GROUP_LOCAL && sampler->emitters.count > 1;
}

/* A light that has been selected, and a sample of it. */
typedef struct kr_sampled_light {
    const kr_light *light;
    uint32_t triangle; /* the selected triangle of a mesh, or KR_NO_INDEX for the whole light */
    float pmf;         /* the probability with which they were selected */
    kr_float4 u;       /* lanes 0 to 2 sample the light; lane 3 is left for the caller */
    kr_light_sample sample; /* its pdf includes `pmf` */
} kr_sampled_light;

/* Selects a light of a group for a receiver by u[2], and fills all of `sampled` but its `sample`.
 * Returns false if the group is empty. */
bool kr_light_sampler_sample(const kr_light_sampler *sampler, int group,
                             const kr_light_context *context, kr_float4 u,
                             kr_sampled_light *sampled);

/* Selects a light as kr_light_sampler_sample does, but only by its power and its distance from the
 * segment between `start` and `end`, which may be one point. This suits a receiver that is yet to
 * be chosen along a ray, and one whose light is refracted, which a light that faces away may
 * reach. */
bool kr_light_sampler_sample_near(const kr_light_sampler *sampler, int group, kr_vec3 start,
                                  kr_vec3 end, kr_float4 u, kr_sampled_light *sampled);

/* Returns the probability that kr_light_sampler_sample selects a light for a receiver. `triangle`
 * is the one that was hit or selected, and matters only for a mesh. */
float kr_light_sampler_pmf(const kr_light_sampler *sampler, const kr_light_context *context,
                           const kr_light *light, uint32_t triangle);

/* Returns the pdf, per solid angle, with which selecting and sampling a light for a receiver finds
 * the hit `at` on that area light. */
float kr_light_sampler_pdf(const kr_light_sampler *sampler, const kr_light_context *context,
                           const kr_light *light, const kr_interaction *at);

/* Samples a selected light from any point, and gives the sample a pdf without the pmf. The same
 * `selected` gives the same point of a flat light from everywhere. Returns false if the sample has
 * no direction, but true if it is only dark. */
static inline bool kr_selected_light_sample_li(const kr_sampled_light *selected, kr_vec3 from,
                                               kr_light_sample *sample) {
    return kr_emitter_sample((kr_emitter){selected->light, selected->triangle}, from, selected->u,
                             sample);
}

/* Fills the `sample` of a selected light. Returns false if no light arrives from it. */
static inline bool kr_sample_selected_light(kr_vec3 from, kr_sampled_light *sampled) {
    if (!kr_selected_light_sample_li(sampled, from, &sampled->sample))
        return false;
    sampled->sample.pdf *= sampled->pmf;
    return kr_max3(sampled->sample.radiance) > 0 && sampled->sample.pdf > 0;
}

/* Calls kr_light_sampler_sample and then kr_sample_selected_light. Returns false if either does. */
static inline bool kr_select_and_sample_light(const kr_light_sampler *sampler, int group,
                                              const kr_light_context *context, kr_float4 u,
                                              kr_sampled_light *sampled) {
    return kr_light_sampler_sample(sampler, group, context, u, sampled) &&
           kr_sample_selected_light(context->position, sampled);
}

/* Makes a light from kr_light_sampler_sample_near look as if kr_light_sampler_sample had selected
 * it at a point that is lit from all sides. MIS weights need that, since the other techniques
 * know only that point's pmf. Call it before sampling the light, and multiply the contribution by
 * the result, which is the new pmf over the true one. */
static inline float kr_light_sampler_reweight(const kr_light_sampler *sampler, kr_vec3 position,
                                              kr_sampled_light *selected) {
    const kr_light_context context = kr_light_context_at_point(position);
    float true_pmf = selected->pmf;
    selected->pmf = kr_light_sampler_pmf(sampler, &context, selected->light, selected->triangle);
    return selected->pmf / true_pmf;
}
