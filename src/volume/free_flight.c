/* Free-flight sampling with a hero colour channel, and Dwivedi sampling. Equation numbers are those
 * of Meng, Hanika and Dachsbacher 2016, "Improving the Dwivedi Sampling Scheme". nu_0 is the
 * diffusion length in mean free paths: deep in a medium, light fades as exp(-depth / nu_0). */
#include "volume/free_flight.h"

#include "math/elementary.h"

/* The technique that is always classical. */
enum { CLASSICAL_TECHNIQUE = 3 };

/* The probability that a path follows the classical technique, where Dwivedi sampling is allowed.
 */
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

kr_hero_channel kr_hero_channel_sample(kr_rgb throughput, bool allows_dwivedi, float u) {
    float classical = allows_dwivedi ? CLASSICAL_PROBABILITY : 0;
    kr_float4 probabilities = throughput * ((1 - classical) / kr_sum3(throughput));
    probabilities[CLASSICAL_TECHNIQUE] = classical;
    int channel = (u >= probabilities[0]) + (u >= probabilities[0] + probabilities[1]);
    return (kr_hero_channel){probabilities, u < 1 - classical ? channel : CLASSICAL_TECHNIQUE, true,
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
    flight.sigma[CLASSICAL_TECHNIQUE] = medium->scattering[deepest_channel(medium)];
    return flight;
}

kr_free_flight kr_free_flight_dwivedi(const kr_medium *medium, kr_vec3 normal) {
    kr_free_flight flight = kr_free_flight_classical(medium);
    if (medium->anisotropy != 0 || kr_max3(-medium->scattering) == 0 || kr_dot(normal, normal) == 0)
        return flight;
    kr_float4 sigma = medium->absorption + medium->scattering;
    sigma[CLASSICAL_TECHNIQUE] = flight.sigma[CLASSICAL_TECHNIQUE];
    kr_float4 absorbed = medium->absorption / sigma,
              inv_nu0 = kr_sqrt4(3 * absorbed) * (1 - NU0_SERIES_TERM * absorbed);
    inv_nu0 =
        kr_min4(kr_max4(INV_NU0_SCALE * inv_nu0, kr_splat(MIN_INV_NU0)), kr_splat(MAX_INV_NU0));
    flight = (kr_free_flight){sigma, inv_nu0 * sigma,
                              2 * inv_nu0 * sigma / kr_log4((1 + inv_nu0) / (1 - inv_nu0)), normal,
                              true};
    flight.stretch[CLASSICAL_TECHNIQUE] = 0;
    flight.normalizer[CLASSICAL_TECHNIQUE] = sigma[CLASSICAL_TECHNIQUE];
    return flight;
}

bool kr_random_walk_start(kr_random_walk *walk, const kr_scene_media *scene_media,
                          const kr_medium_stack *stack) {
    const kr_solid *solid = kr_medium_stack_current(stack);
    walk->medium = solid ? solid->interior.medium : scene_media->fog;
    walk->origin_offset = 0;
    walk->is_in_medium = kr_max3(walk->medium.absorption + walk->medium.scattering) > 0;
    walk->is_in_solid = solid;
    walk->is_subsurface = solid && solid->interior.is_subsurface;
    walk->is_in_object_space = solid && solid->in_object_space;
    walk->has_flight = false;
    return walk->is_in_medium;
}

kr_rgb kr_random_walk_weight_to(const kr_random_walk *walk, kr_vec3 direction, float distance) {
    const kr_medium_segment segment = kr_random_walk_segment(walk);
    kr_float4 sigma =
        walk->flight.sigma - walk->flight.stretch * kr_dot(direction, walk->flight.normal);
    float probability = kr_sum4(walk->hero.probabilities *
                                kr_exp4(sigma * -kr_medium_segment_length_to(&segment, distance)));
    return probability > KR_MIN_FREE_FLIGHT_PDF
               ? kr_medium_segment_transmittance(&segment, distance) / probability
               : kr_splat(0);
}
