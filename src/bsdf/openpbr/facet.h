/* What one smooth microfacet reflects: as a dielectric or a metal, and under a thin film. Indices
 * of refraction are relative to the ambient medium. */
#pragma once

#include "bsdf/fresnel.h"

typedef struct kr_thin_film {
    float weight, ior;
    float thickness; /* in micrometres, times the ambient index */
} kr_thin_film;

typedef struct kr_facet {
    kr_metal_fresnel metal;
    kr_rgb metal_n, metal_k; /* its complex index, for the film */
    float metal_weight;
    float eta; /* the dielectric's index over that above it */
    kr_thin_film film;
    float above, below; /* the indices on each side of the film */
    float seen_from;    /* the index in which a cosine from above is measured */
} kr_facet;

/* The Airy sum for a film on a base of index n + ik. `sine` is the index times the sine of the
 * angle in any of the media, which refraction keeps. */
kr_rgb kr_thin_film_reflectance(const kr_thin_film *film, float sine, float above, kr_rgb n,
                                kr_rgb k);

/* The index that reflects `normal` face on and has this edge tint (Gulbrandsen 2014, "Artist
 * Friendly Metallic Fresnel"). */
void kr_metal_index(kr_rgb normal, kr_rgb tint, kr_rgb *n, kr_rgb *k);

static inline kr_rgb kr_facet_dielectric(const kr_facet *f, float cosine, bool from_below) {
    kr_rgb bare = kr_splat(kr_fresnel_dielectric(cosine, from_below ? 1 / f->eta : f->eta));
    if (f->film.weight == 0)
        return bare;
    float sine = kr_complement(cosine) * (from_below ? f->below : f->seen_from);
    kr_rgb filmed =
        kr_thin_film_reflectance(&f->film, sine, from_below ? f->below : f->above,
                                 kr_splat(from_below ? f->above : f->below), kr_splat(0));
    return kr_lerp4(bare, filmed, f->film.weight);
}

static inline kr_rgb kr_facet_metal(const kr_facet *f, float cosine) {
    kr_rgb value = kr_fresnel_metal(&f->metal, cosine);
    if (f->film.weight > 0)
        value = kr_lerp4(value,
                         kr_thin_film_reflectance(&f->film, kr_complement(cosine) * f->seen_from,
                                                  f->above, f->metal_n, f->metal_k),
                         f->film.weight);
    return value * f->metal_weight;
}

/* Between equal indices light would pass in a lobe of no width, which has no density. */
static inline float kr_eta_apart_from_one(float eta) {
    return fabsf(eta - 1) < 1e-3F ? 1 + copysignf(1e-3F, eta - 1) : eta;
}
