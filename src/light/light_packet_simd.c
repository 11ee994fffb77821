/* Selecting and sampling lights for a packet of receivers. */
#include "light/light_packet.h"

kr_mask kr_light_sampler_sample_packet(const kr_light_sampler *sampler, int group, kr_mask lanes,
                                       const kr_light_contexts *contexts, const kr_vfloat4 *u,
                                       kr_light_samples *samples) {
    kr_mask lit = 0;
    *samples = (kr_light_samples){0};
    KR_FOR_LANES (lane, lanes) {
        kr_light_context context = {kr_vlane(&contexts->position, lane),
                                    kr_vlane(&contexts->normal, lane)};
        kr_sampled_light sampled;
        if (!kr_select_and_sample_light(sampler, group, &context, kr_vlane4(u, lane), &sampled))
            continue;
        kr_vset_lane(&samples->direction, lane, sampled.sample.direction);
        kr_vset_lane(&samples->radiance, lane, sampled.sample.radiance);
        samples->t_max[lane] = sampled.sample.t_max;
        samples->pdf[lane] = sampled.sample.pdf;
        samples->lights[lane] = sampled.light;
        samples->is_delta |= kr_lane_if(kr_light_is_delta(sampled.light), lane);
        lit |= kr_lane_if(true, lane);
    }
    return lit;
}

void kr_infinite_light_radiance_packet(const kr_light *light, kr_mask lanes,
                                       const kr_vvec3 *directions, kr_vrgb *radiance,
                                       kr_vfloat *pdf) {
    *radiance = kr_vsplat3(kr_splat(0));
    *pdf = kr_vsplat(0);
    KR_FOR_LANES (lane, lanes) {
        float own = 0;
        kr_vset_lane(radiance, lane, light->radiance(light, kr_vlane(directions, lane), &own));
        (*pdf)[lane] = own * light->pmf;
    }
}
