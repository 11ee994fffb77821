/* Free-flight sampling with a hero colour channel, and Dwivedi sampling. Equation numbers are those
 * of Meng, Hanika and Dachsbacher 2016, "Improving the Dwivedi Sampling Scheme". nu_0 is the
 * diffusion length in mean free paths: deep in a medium, light fades as exp(-depth / nu_0). */
#include "volume/free_flight.h"

#include "math/elementary.h"
#include "math/warp.h"

/* The lane whose technique is always classical. */
enum { CLASSICAL_LANE = 3 };

/* The probability that a path follows the classical lane, where Dwivedi sampling is allowed. */
#define CLASSICAL_PROBABILITY 0.125F

/* Bounds on 1 / nu_0. The lower keeps a direction's pdf precise, and the upper keeps free flights
 * finite. */
#define MIN_INV_NU0 0.01F
#define MAX_INV_NU0 0.9F

/* For a single-scattering albedo c near 1, 1 / nu_0 is sqrt(3 (1 - c)) (1 - 2/5 (1 - c) - ...)
 * (Case and Zweifel 1967, "Linear Transport Theory"). This is the 2/5. */
#define NU0_SERIES_TERM 0.4F

/* Any 1 / nu_0 is unbiased, and a little less than that of a half-space suits curved surfaces. */
#define INV_NU0_SCALE 0.9F

/* A step whose combined pdf is below this gets no weight, since the inverse could overflow. */
#define MIN_PDF 1e-30F

kr_hero_channel kr_hero_channel_sample(kr_rgb throughput, bool allows_dwivedi, float u) {
    float classical = allows_dwivedi ? CLASSICAL_PROBABILITY : 0;
    kr_float4 probabilities = throughput * ((1 - classical) / kr_sum3(throughput));
    probabilities[CLASSICAL_LANE] = classical;
    int lane = (u >= probabilities[0]) + (u >= probabilities[0] + probabilities[1]);
    return (kr_hero_channel){probabilities, u < 1 - classical ? lane : CLASSICAL_LANE, true,
                             allows_dwivedi};
}

/* Returns the colour channel whose light diffuses farthest. */
static int deepest_channel(const kr_medium *medium) {
    kr_rgb decay = (medium->absorption + MIN_INV_NU0 * MIN_INV_NU0 * medium->scattering) *
                   (medium->absorption + medium->scattering);
    int deepest = decay[1] < decay[0];
    return decay[2] < decay[deepest] ? 2 : deepest;
}

/* Distances are sampled by sigma_s and not sigma_t, so a medium that only absorbs adds no noise. */
kr_free_flight kr_free_flight_classical(const kr_medium *medium) {
    kr_free_flight flight = {.sigma = medium->scattering};
    flight.sigma[CLASSICAL_LANE] = medium->scattering[deepest_channel(medium)];
    return flight;
}

kr_free_flight kr_free_flight_dwivedi(const kr_medium *medium, kr_vec3 normal) {
    kr_free_flight flight = kr_free_flight_classical(medium);
    if (medium->anisotropy != 0 || kr_max3(-medium->scattering) == 0 || kr_dot(normal, normal) == 0)
        return flight;
    kr_float4 sigma = medium->absorption + medium->scattering;
    sigma[CLASSICAL_LANE] = flight.sigma[CLASSICAL_LANE];
    kr_float4 absorbed = medium->absorption / sigma,
              inv_nu0 = kr_sqrt4(3 * absorbed) * (1 - NU0_SERIES_TERM * absorbed);
    inv_nu0 =
        kr_min4(kr_max4(INV_NU0_SCALE * inv_nu0, kr_splat(MIN_INV_NU0)), kr_splat(MAX_INV_NU0));
    flight = (kr_free_flight){sigma, inv_nu0 * sigma,
                              2 * inv_nu0 * sigma / kr_log4((1 + inv_nu0) / (1 - inv_nu0)), normal,
                              true};
    flight.stretch[CLASSICAL_LANE] = 0;
    flight.normalizer[CLASSICAL_LANE] = sigma[CLASSICAL_LANE];
    return flight;
}

/* Returns each technique's coefficient for sampling distances along a direction. */
static kr_float4 sigma_along(const kr_free_flight *flight, kr_vec3 direction) {
    return flight->sigma - flight->stretch * kr_dot(direction, flight->normal);
}

float kr_free_flight_sample_distance(const kr_free_flight *flight, const kr_medium_segment *segment,
                                     kr_vec3 direction, const kr_hero_channel *hero, float u) {
    float sigma = sigma_along(flight, direction)[hero->lane];
    return sigma > 0 ? segment->start - kr_log4(kr_splat(1 - u))[0] / sigma : INFINITY;
}

/* Takes each technique's pdf for one step of the path, and updates their MIS weights. Returns the
 * inverse of the step's combined pdf. */
static float update_mis_weights(kr_hero_channel *hero, kr_float4 pdf) {
    float mean = kr_sum4(pdf * hero->probabilities), weight = mean > MIN_PDF ? 1 / mean : 0;
    hero->probabilities *= pdf * weight;
    return weight;
}

kr_rgb kr_free_flight_weight(const kr_free_flight *flight, const kr_medium_segment *segment,
                             kr_vec3 direction, kr_hero_channel *hero, float distance) {
    kr_float4 sigma = sigma_along(flight, direction);
    kr_float4 pdf = kr_exp4(sigma * -kr_medium_segment_length_to(segment, distance));
    kr_rgb transmittance = kr_medium_segment_transmittance(segment, distance);
    return distance < segment->end
               ? transmittance * segment->medium->scattering * update_mis_weights(hero, pdf * sigma)
               : transmittance * update_mis_weights(hero, pdf);
}

/* The cosine mu to the normal has a pdf proportional to 1 / (nu_0 - mu) (equation 9), and is
 * sampled by inverting its CDF (equation 10). */
float kr_dwivedi_sample_direction(const kr_free_flight *flight, kr_hero_channel *hero, float u,
                                  float v, kr_vec3 *direction) {
    float sigma = flight->sigma[hero->lane], stretch = flight->stretch[hero->lane],
          cosine = 2 * u - 1;
    if (stretch > 0) {
        float ratio = kr_exp4(kr_splat(-2 * stretch * u / flight->normalizer[hero->lane]))[0];
        cosine = kr_clamp((sigma - (sigma + stretch) * ratio) / stretch, -1, 1);
    }
    kr_frame frame = kr_frame_about(flight->normal);
    *direction =
        kr_from_frame(&frame, kr_spherical_direction(kr_complement(cosine), cosine, 2 * KR_PI * v));
    return update_mis_weights(hero,
                              flight->normalizer / (flight->sigma - flight->stretch * cosine));
}
