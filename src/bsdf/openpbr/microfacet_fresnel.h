/* The Fresnel reflectance of one smooth microfacet: as a dielectric or a metal, and under a thin
 * film. Indices of refraction are relative to the ambient medium. */
#pragma once

#include "bsdf/fresnel.h"

/* The centre of each colour channel's band of wavelengths, in micrometres. */
static const kr_rgb KR_FILM_WAVELENGTHS = {0.62F, 0.54F, 0.45F, 1};

/* The standard deviation of each band, as a fraction of its wavelength. */
#define KR_FILM_BANDWIDTH 0.025F

/* The phase past which a film's fringes have died away: 6 standard deviations of their damping. */
#define KR_FILM_MAX_PHASE (6 / KR_FILM_BANDWIDTH)

/* The floor on the divisor of an Airy sum, which would be 0 if both faces reflected totally. */
#define KR_FILM_MIN_DIVISOR 1e-12F

/* An iridescent film on the base. */
typedef struct kr_thin_film {
    float weight, ior;
    float thickness; /* In micrometres, times the ambient index of refraction. */
} kr_thin_film;

/* All that a microfacet's reflectance depends on, but the angle. */
typedef struct kr_microfacet_fresnel {
    kr_metal_fresnel metal;
    kr_rgb metal_n, metal_k; /* The metal's complex index of refraction n + ik, for the film. */
    float metal_weight;      /* The factor on the metal's reflectance. */
    float eta; /* The dielectric's index of refraction over that of the medium above it. */
    kr_thin_film film;
    float ior_above, ior_below; /* The indices of refraction on each side of the film. */
    float incident_ior; /* The index of the medium in which a cosine from above is measured. */
} kr_microfacet_fresnel;

/* The reflectance of a film on a base of index n + ik, by Airy summation. `sine` is the index times
 * the sine of the angle in any of the media, which by Snell's law is the same in all. */
kr_rgb kr_thin_film_reflectance(const kr_thin_film *film, float sine, float ior_above, kr_rgb n,
                                kr_rgb k);

/* Finds the complex index n + ik that has the reflectance `f0` at normal incidence and this edge
 * tint (Gulbrandsen 2014, "Artist Friendly Metallic Fresnel"). */
void kr_metal_complex_ior(kr_rgb f0, kr_rgb tint, kr_rgb *n, kr_rgb *k);

/* The reflectance as a dielectric, with the film if there is one. */
static inline kr_rgb kr_microfacet_fresnel_dielectric(const kr_microfacet_fresnel *fresnel,
                                                      float cosine, bool from_below) {
    kr_rgb bare =
        kr_splat(kr_fresnel_dielectric(cosine, from_below ? 1 / fresnel->eta : fresnel->eta));
    if (fresnel->film.weight == 0)
        return bare;
    float sine = kr_complement(cosine) * (from_below ? fresnel->ior_below : fresnel->incident_ior);
    kr_rgb filmed = kr_thin_film_reflectance(
        &fresnel->film, sine, from_below ? fresnel->ior_below : fresnel->ior_above,
        kr_splat(from_below ? fresnel->ior_above : fresnel->ior_below), kr_splat(0));
    return kr_lerp4(bare, filmed, fresnel->film.weight);
}

/* The reflectance as a metal, with the film if there is one. */
static inline kr_rgb kr_microfacet_fresnel_metal(const kr_microfacet_fresnel *fresnel,
                                                 float cosine) {
    kr_rgb value = kr_fresnel_metal(&fresnel->metal, cosine);
    if (fresnel->film.weight > 0)
        value = kr_lerp4(
            value,
            kr_thin_film_reflectance(&fresnel->film, kr_complement(cosine) * fresnel->incident_ior,
                                     fresnel->ior_above, fresnel->metal_n, fresnel->metal_k),
            fresnel->film.weight);
    return value * fresnel->metal_weight;
}

/* Moves a relative index of refraction slightly away from 1. Between equal indices, refraction
 * would be a Dirac delta, which has no pdf. */
static inline float kr_eta_apart_from_one(float eta) {
    const float margin = 1e-3F;
    return fabsf(eta - 1) < margin ? 1 + copysignf(margin, eta - 1) : eta;
}
