/* Selecting and sampling lights for a packet of receivers. The lanes are sampled together by type
 * of light, and one by one where a type has no packet form. */
#include "light/environment.h"
#include "light/packet_emitters.h"

/* Each lane's selection, as in kr_sampled_light. */
typedef struct selections {
    kr_vfloat pmf;
    kr_vfloat u; /* what is left of the number that selected the light */
    kr_emitter emitters[KR_LANES];
    kr_mask is_diffuse_triangle;
    const kr_diffuse_triangle *triangles[KR_LANES]; /* all valid, if any lane has selected one */
} selections;

static void select_by_power(const kr_light_group *group, kr_mask lanes, selections *selected) {
    KR_FOR_LANES (lane, lanes) {
        float u = selected->u[lane];
        const kr_light *light = kr_light_group_sample(group, &u);
        selected->emitters[lane] = (kr_emitter){light, KR_NO_INDEX};
        selected->pmf[lane] = light->pmf;
        selected->u[lane] = u;
    }
}

static void select_in_tree(const kr_light_sampler *sampler, kr_mask lanes,
                           const kr_light_contexts *contexts, selections *selected) {
    kr_vint indices;
    kr_light_tree_sample_packet(&sampler->tree, lanes, contexts, &selected->u, &selected->pmf,
                                &indices);
    KR_FOR_LANES (lane, lanes)
        selected->emitters[lane] = sampler->emitters.items[indices[lane]];
    if (!sampler->diffuse_triangles)
        return;
    indices = kr_vselect_int(lanes, indices, kr_vsplat_int(0));
    for (int lane = 0; lane < KR_LANES; lane++) {
        selected->triangles[lane] = &sampler->diffuse_triangles[indices[lane]];
        selected->is_diffuse_triangle |=
            lanes & kr_lane_if(selected->triangles[lane]->sides > 0, lane);
    }
}

/* Whether a light is sampled by one of the functions of packet_emitters.h. */
static bool has_packet_form(const kr_light *light) {
    return light->type != KR_EMITTER_OBJECT && light->type != KR_EMITTER_UNIFORM &&
           (light->type == KR_EMITTER_POINT || !light->beam.kind);
}

/* Samples the lights in `samples`, which are all of one type that has a packet form. */
static kr_mask sample_together(const kr_light_queries *queries, kr_light_samples *samples) {
    switch (samples->lights[0]->type) {
    case KR_EMITTER_POINT:
        return kr_sample_point_lamps(queries, samples);
    case KR_EMITTER_SPHERE:
        return kr_sample_sphere_lamps(queries, samples);
    case KR_EMITTER_DISTANT:
        return kr_sample_distant_lamps(queries, samples);
    case KR_EMITTER_MAP:
        return kr_sample_environment_map(queries, samples);
    default:
        return kr_sample_flat_lamps(queries, samples);
    }
}

/* Samples the light of one lane with scalar code. Returns that lane if it succeeds. */
static kr_mask sample_alone(const kr_light_queries *queries, const selections *selected, int lane,
                            kr_light_samples *samples) {
    const kr_emitter *emitter = &selected->emitters[lane];
    kr_float4 u = {queries->u[lane], queries->v[lane], selected->u[lane], 0};
    kr_light_sample sample;
    if (!kr_emitter_sample(*emitter, kr_vlane(queries->from, lane), u, &sample))
        return 0;
    kr_vset_lane(&samples->direction, lane, sample.direction);
    kr_vset_lane(&samples->radiance, lane, sample.radiance);
    samples->t_max[lane] = sample.t_max;
    samples->pdf[lane] = sample.pdf;
    return kr_lane_if(true, lane);
}

/* Finds those of `lanes` that can be sampled together with the light `first`, and gives `batch`
 * their lights, with `first` in all its other lanes. */
static kr_mask gather_batch(const selections *selected, kr_mask lanes, const kr_light *first,
                            kr_light_samples *batch, bool *is_one_light) {
    kr_mask alike = 0;
    *is_one_light = true;
    for (int lane = 0; lane < KR_LANES; lane++)
        batch->lights[lane] = first;
    KR_FOR_LANES (lane, lanes) {
        const kr_light *light = selected->emitters[lane].light;
        bool joins = first->type == KR_EMITTER_MAP ? light == first : light->type == first->type;
        batch->lights[lane] = joins ? light : first;
        *is_one_light &= batch->lights[lane] == first;
        alike |= kr_lane_if(joins, lane);
    }
    return alike;
}

/* Copies the samples of some lanes. */
static void merge_samples(kr_light_samples *all, kr_mask lanes, const kr_light_samples *batch) {
    all->direction = kr_vselect3(lanes, batch->direction, all->direction);
    all->t_max = kr_vselect(lanes, batch->t_max, all->t_max);
    all->radiance = kr_vselect3(lanes, batch->radiance, all->radiance);
    all->pdf = kr_vselect(lanes, batch->pdf, all->pdf);
    all->is_delta |= lanes & batch->is_delta;
}

/* Samples the lights that the lanes have selected, which may be of any types. */
static kr_mask sample_selected(kr_light_queries *queries, const selections *selected, kr_mask lanes,
                               kr_light_samples *samples) {
    kr_mask succeeded = 0, waiting = 0;
    if (selected->is_diffuse_triangle)
        succeeded = selected->is_diffuse_triangle &
                    kr_sample_diffuse_triangles(queries, selected->triangles, samples);
    else
        *samples = (kr_light_samples){0};
    KR_FOR_LANES (lane, lanes)
        samples->lights[lane] = selected->emitters[lane].light;
    KR_FOR_LANES (lane, lanes & ~selected->is_diffuse_triangle) {
        if (has_packet_form(samples->lights[lane]))
            waiting |= kr_lane_if(true, lane);
        else
            succeeded |= sample_alone(queries, selected, lane, samples);
    }
    while (waiting) {
        kr_light_samples batch;
        kr_mask alike = gather_batch(selected, waiting, samples->lights[__builtin_ctz(waiting)],
                                     &batch, &queries->is_one_light);
        succeeded |= alike & sample_together(queries, &batch);
        merge_samples(samples, alike, &batch);
        waiting &= ~alike;
    }
    samples->pdf *= selected->pmf;
    return succeeded;
}

/* Selects a light for each lane, and samples it. */
static kr_mask select_and_sample(const kr_light_sampler *sampler, int group, kr_mask lanes,
                                 const kr_light_contexts *contexts, kr_vfloat u,
                                 kr_light_queries *queries, kr_light_samples *samples) {
    selections selected;
    selected.u = u;
    selected.is_diffuse_triangle = 0;
    selected.pmf = kr_vsplat(1);
    if (kr_light_sampler_uses_tree(sampler, group))
        select_in_tree(sampler, lanes, contexts, &selected);
    else
        select_by_power(&sampler->groups[group], lanes, &selected);
    return sample_selected(queries, &selected, lanes, samples);
}

/* The numbers are clamped because tables are searched with them, even in lanes that are not in
 * use. */
kr_mask kr_light_sampler_sample_packet(const kr_light_sampler *sampler, int group, kr_mask lanes,
                                       const kr_light_contexts *contexts, const kr_vfloat4 *u,
                                       kr_light_samples *samples) {
    const kr_light_group *lights = &sampler->groups[group];
    kr_light_queries queries = {kr_vclamp(u->x, 0, KR_BELOW_ONE), kr_vclamp(u->y, 0, KR_BELOW_ONE),
                                &contexts->position, true};
    if (lights->lights.count == 1 && has_packet_form(lights->lights.items[0])) {
        for (int lane = 0; lane < KR_LANES; lane++)
            samples->lights[lane] = lights->lights.items[0];
        lanes &= sample_together(&queries, samples);
    } else {
        lanes = select_and_sample(sampler, group, lanes, contexts, u->z, &queries, samples);
    }
    lanes &= kr_vpositive(kr_vmax3(samples->radiance)) & kr_vpositive(samples->pdf);
    samples->is_delta &= lanes;
    return lanes;
}

void kr_infinite_light_radiance_packet(const kr_light *light, kr_mask lanes,
                                       const kr_vvec3 *directions, kr_vrgb *radiance,
                                       kr_vfloat *pdf) {
    if (light->type == KR_EMITTER_MAP) {
        kr_vvec3 valid = kr_vselect3(lanes, *directions, kr_vsplat3(kr_vec(1, 0, 0)));
        kr_environment_map_radiance(light, &valid, radiance, pdf);
    } else if (light->type == KR_EMITTER_DISTANT) {
        kr_distant_lamp_radiance(light, directions, radiance, pdf);
    } else {
        *radiance = kr_vsplat3(((const kr_environment *)light)->color);
        *pdf = kr_vsplat(1 / (4 * KR_PI));
    }
    *pdf *= light->pmf;
}
