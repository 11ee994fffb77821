/* Adding the emission of infinite lights to rays that leave the scene, with its MIS weight. */
#include "integrator/mis.h"
#include "integrator/stages/stages.h"

void kr_add_infinite_lights(kr_path_pool *pool, kr_path_packet *packet) {
    const kr_tracer *tracer = pool->tracer;
    for (size_t i = 0; i < tracer->lights->at_infinity.count; i++) {
        const kr_light *light = tracer->lights->at_infinity.items[i];
        const kr_vvec3 directions = KR_GATHER3(packet->paths, ray.line.direction);
        kr_vpath state;
        kr_vpath_load(packet->paths, &state);
        kr_mask lanes = packet->active;
        if (light->hidden_from_camera || tracer->transparent)
            lanes &= ~kr_vpath_is_first(&state);
        kr_vrgb radiance;
        kr_vfloat light_pdf;
        kr_infinite_light_radiance_packet(light, lanes, &directions, &radiance, &light_pdf);

        /* Weight the lanes whose last vertex could also have found this light by sampling it. */
        kr_mask competes = kr_vpositive(light_pdf) & kr_vpositive(state.scatter_pdf);
        if (!kr_uses_mis(tracer))
            lanes &= ~competes;
        kr_vfloat weight =
            kr_vselect(competes, KR_POWER_HEURISTIC(state.scatter_pdf, light_pdf), kr_vsplat(1));
        kr_rgb found[KR_LANES];
        kr_vstore(found,
                  kr_vxyzw(kr_vscale(kr_vmul(state.throughput, radiance), weight), kr_vsplat(0)));
        KR_FOR_LANES (lane, pool->has_extras ? lanes & competes : 0)
            found[lane] *= kr_mis_extra_weight(packet->paths[lane], light_pdf[lane], INFINITY);
        KR_FOR_LANES (lane, pool->transmittance->of_emission ? lanes : 0)
            if (kr_max3(found[lane]) > 0)
                found[lane] *=
                    kr_emission_transmittance(pool, packet->paths[lane], light, INFINITY);
        KR_FOR_LANES (lane, lanes)
            kr_add_emission(pool, packet->paths[lane], light, found[lane]);
    }
    kr_pool_end_lanes(pool, packet, packet->active);
}
