/* The steps of a random walk, for 16 paths at once: sampling a free-flight distance, weighting it,
 * and sampling a direction by Dwivedi sampling. free_flight.h has the method, and free_flight.c
 * cites its equations. The four techniques are the four components of each kr_vfloat4. */
#pragma once

#include "math/packet_elementary.h"
#include "volume/free_flight.h"

/* A packet of the parts of kr_random_walk that each step uses. The fields mean what they do there,
 * in kr_free_flight and in kr_hero_channel. */
typedef struct kr_vfree_flight {
    kr_vfloat4 sigma, stretch, normalizer, probabilities;
    kr_vvec3 normal;
    kr_vfloat start, end, distance, origin_offset;
    kr_vint hero;
} kr_vfree_flight;

/* Gathers the state of 16 walks. */
KR_INLINE void kr_vfree_flight_load(kr_random_walk *const walks[KR_LANES],
                                    kr_vfree_flight *flight) {
    kr_vfloat4 segment = kr_vgather(walks, offsetof(kr_random_walk, start));
    *flight =
        (kr_vfree_flight){kr_vgather(walks, offsetof(kr_random_walk, flight.sigma)),
                          kr_vgather(walks, offsetof(kr_random_walk, flight.stretch)),
                          kr_vgather(walks, offsetof(kr_random_walk, flight.normalizer)),
                          kr_vgather(walks, offsetof(kr_random_walk, hero.probabilities)),
                          kr_vxyz(kr_vgather(walks, offsetof(kr_random_walk, flight.normal))),
                          segment.x,
                          segment.y,
                          segment.z,
                          segment.w,
                          (kr_vint)kr_vgather(walks, offsetof(kr_random_walk, hero.technique)).x};
}

/* Scatters the segments, with their sampled distances, to 16 walks. */
KR_INLINE void kr_vfree_flight_store_segment(kr_random_walk *const walks[KR_LANES],
                                             const kr_vfree_flight *flight) {
    kr_vscatter(walks, offsetof(kr_random_walk, start),
                (kr_vfloat4){flight->start, flight->end, flight->distance, flight->origin_offset});
}

/* Scatters the techniques' MIS weights to 16 walks. */
KR_INLINE void kr_vfree_flight_store_hero(kr_random_walk *const walks[KR_LANES],
                                          const kr_vfree_flight *flight) {
    kr_vscatter(walks, offsetof(kr_random_walk, hero.probabilities), flight->probabilities);
}

/* Returns the component of each lane that belongs to its hero technique. */
KR_INLINE kr_vfloat kr_vhero_component(const kr_vfree_flight *flight, kr_vfloat4 v) {
    kr_mask is_odd = kr_vequal_int(flight->hero & 1, kr_vsplat_int(1));
    return kr_vselect(kr_vnegative_int(flight->hero - 2), kr_vselect(is_odd, v.y, v.x),
                      kr_vselect(is_odd, v.w, v.z));
}

/* Returns each technique's coefficient for sampling distances along a direction with this cosine to
 * the normal. */
KR_INLINE kr_vfloat4 kr_vsigma_along(const kr_vfree_flight *flight, kr_vfloat cosine) {
    const kr_vfloat4 *sigma = &flight->sigma, *stretch = &flight->stretch;
    return (kr_vfloat4){sigma->x - stretch->x * cosine, sigma->y - stretch->y * cosine,
                        sigma->z - stretch->z * cosine, sigma->w - stretch->w * cosine};
}

/* Sets the part of each ray that is in the medium of a solid, as kr_medium_segment_along does.
 * `bounds` holds all solids with a margin, so single precision is enough. */
KR_INLINE void kr_vfree_flight_find_segment(kr_vfree_flight *flight,
                                            const kr_bounding_sphere *bounds, kr_vvec3 origin,
                                            kr_vvec3 direction) {
    origin = kr_vsub(origin, kr_vsplat3(kr_narrow(bounds->center)));
    kr_vfloat radius = kr_vsplat((float)bounds->radius);
    kr_vfloat middle = -kr_vdot(origin, direction),
              miss = kr_vlength(kr_vstep(origin, direction, middle));
    kr_vfloat half = kr_vsqrt(radius - miss) * kr_vsqrt(radius + miss);
    flight->start = kr_vmax(middle - half, kr_vsplat(0));
    flight->end = kr_vmax(middle + half, flight->start);
}

/* Samples the distance along each ray at which its path next scatters. */
KR_INLINE void kr_vfree_flight_sample_distance(kr_vfree_flight *flight, kr_vvec3 direction,
                                               kr_vfloat u) {
    kr_vfloat sigma =
        kr_vhero_component(flight, kr_vsigma_along(flight, kr_vdot(direction, flight->normal)));
    flight->distance = kr_vselect(kr_vpositive(sigma), flight->start - kr_vlog(1 - u) / sigma,
                                  kr_vsplat(INFINITY));
}

/* Takes each technique's pdf for one step of the paths, and updates their MIS weights. Returns the
 * inverse of the step's combined pdf. */
KR_INLINE kr_vfloat kr_vupdate_mis_weights(kr_vfloat4 *probabilities, kr_vfloat4 pdf) {
    kr_vfloat4 p = {probabilities->x * pdf.x, probabilities->y * pdf.y, probabilities->z * pdf.z,
                    probabilities->w * pdf.w};
    kr_vfloat mean = (p.x + p.y) + (p.z + p.w);
    kr_vfloat weight =
        kr_vselect(kr_vless(kr_vsplat(KR_MIN_FREE_FLIGHT_PDF), mean), 1 / mean, kr_vsplat(0));
    *probabilities = (kr_vfloat4){p.x * weight, p.y * weight, p.z * weight, p.w * weight};
    return weight;
}

/* Returns one technique's pdf of scattering after `length`, or its probability of getting that far
 * in the lanes that do not scatter. */
KR_INLINE kr_vfloat kr_vfree_flight_pdf(kr_vfloat sigma, kr_vfloat length, kr_mask scatters) {
    return kr_vexp(-sigma * length) * kr_vselect(scatters, sigma, kr_vsplat(1));
}

/* Returns the factor on the throughput for scattering at the sampled distance, or for crossing the
 * whole segment if that is past its end. It updates the techniques' MIS weights. */
KR_INLINE kr_vrgb kr_vfree_flight_weight(kr_vfree_flight *flight,
                                         kr_random_walk *const walks[KR_LANES],
                                         kr_vvec3 direction) {
    kr_mask scatters = kr_vless(flight->distance, flight->end);
    kr_vfloat length = kr_vmin(flight->distance, flight->end) - flight->start;
    kr_vfloat4 sigma = kr_vsigma_along(flight, kr_vdot(direction, flight->normal));
    kr_vfloat weight = kr_vupdate_mis_weights(
        &flight->probabilities, (kr_vfloat4){kr_vfree_flight_pdf(sigma.x, length, scatters),
                                             kr_vfree_flight_pdf(sigma.y, length, scatters),
                                             kr_vfree_flight_pdf(sigma.z, length, scatters),
                                             kr_vfree_flight_pdf(sigma.w, length, scatters)});

    kr_vrgb sigma_s = kr_vxyz(kr_vgather(walks, offsetof(kr_random_walk, medium.scattering)));
    kr_vrgb sigma_t =
        kr_vadd(sigma_s, kr_vxyz(kr_vgather(walks, offsetof(kr_random_walk, medium.absorption))));
    kr_vrgb transmittance = {kr_vexp(-sigma_t.x * length), kr_vexp(-sigma_t.y * length),
                             kr_vexp(-sigma_t.z * length)};
    return kr_vscale(kr_vselect3(scatters, kr_vmul(transmittance, sigma_s), transmittance), weight);
}

/* Replaces `*direction` in some lanes by Dwivedi sampling, and returns the factor on the
 * throughput, which is 1 in the other lanes. It updates the techniques' MIS weights. The cosine mu
 * to the normal has a pdf proportional to 1 / (nu_0 - mu) (equation 9), and is sampled by inverting
 * its CDF (equation 10). */
KR_INLINE kr_vfloat kr_vdwivedi_sample_direction(kr_vfree_flight *flight, kr_mask lanes,
                                                 kr_vfloat u, kr_vfloat v, kr_vvec3 *direction) {
    kr_vfloat sigma = kr_vhero_component(flight, flight->sigma),
              stretch = kr_vhero_component(flight, flight->stretch);
    kr_vfloat ratio = kr_vexp(-2 * stretch * u / kr_vhero_component(flight, flight->normalizer));
    kr_vfloat cosine =
        kr_vselect(kr_vpositive(stretch),
                   kr_vclamp((sigma - (sigma + stretch) * ratio) / stretch, -1, 1), 2 * u - 1);
    kr_vvec3 local = kr_vspherical_direction(kr_vcomplement(cosine), cosine, 2 * KR_PI * v);
    *direction = kr_vselect3(lanes, kr_vfrom_frame_about(flight->normal, local), *direction);

    const kr_vfloat4 along = kr_vsigma_along(flight, cosine), *normalizer = &flight->normalizer;
    const kr_vfloat one = kr_vsplat(1);
    const kr_vfloat4 pdf = {kr_vselect(lanes, normalizer->x / along.x, one),
                            kr_vselect(lanes, normalizer->y / along.y, one),
                            kr_vselect(lanes, normalizer->z / along.z, one),
                            kr_vselect(lanes, normalizer->w / along.w, one)};
    kr_vfloat4 updated = flight->probabilities, *kept = &flight->probabilities;
    kr_vfloat weight = kr_vupdate_mis_weights(&updated, pdf);
    *kept =
        (kr_vfloat4){kr_vselect(lanes, updated.x, kept->x), kr_vselect(lanes, updated.y, kept->y),
                     kr_vselect(lanes, updated.z, kept->z), kr_vselect(lanes, updated.w, kept->w)};
    return kr_vselect(lanes, weight, one);
}
