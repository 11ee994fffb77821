/* GGX for one view. It has the formulas and conventions of bsdf/ggx.h, arranged so that all the
 * evaluations and samples at a hit share what depends only on `wo`. */
#pragma once

#include "bsdf/ggx.h"

/* A GGX distribution as it is seen from `wo`, which is above the horizon. */
typedef struct kr_ggx_view {
    kr_vec3 wo, alpha, inverse_alpha;
    float stretched_length; /* The length of alpha * wo. */
    float pdf_scale;        /* The reflection's pdf, times the fourth power of |m / alpha|. */
} kr_ggx_view;

/* Makes the view of a distribution from `wo`. */
static inline kr_ggx_view kr_ggx_view_make(kr_vec3 alpha, kr_vec3 wo) {
    float length = kr_length(alpha * wo);
    return (kr_ggx_view){wo, alpha, 1 / (kr_vec3){alpha[0], alpha[1], 1, 1}, length,
                         1 / (2 * KR_PI * alpha[0] * alpha[1] * (length + wo[2]))};
}

/* The scattering into one direction, by the microfacets that send the view there. */
typedef struct kr_ggx_scattering {
    float pdf;    /* The density of that direction, when visible normals are sampled. */
    float value;  /* The BSDF times the cosine, with a Fresnel factor of 1. */
    float cosine; /* The cosine between the view and those microfacets. */
} kr_ggx_scattering;

/* kr_ggx_reflection_pdf, for a microfacet normal of any length. */
static inline float kr_ggx_view_pdf(const kr_ggx_view *view, kr_vec3 m) {
    kr_vec3 slopes = m * view->inverse_alpha;
    return view->pdf_scale * kr_square(kr_dot(m, m) / kr_dot(slopes, slopes));
}

/* kr_ggx_g2_over_g1, for a `wi` above the horizon. */
static inline float kr_ggx_view_g2_over_g1(const kr_ggx_view *view, kr_vec3 wi) {
    float o = view->stretched_length, i = kr_length(view->alpha * wi);
    return wi[2] * (view->wo[2] + o) / (wi[2] * o + view->wo[2] * i);
}

/* Evaluates the reflection into `wi`, which must be above the horizon. */
static inline kr_ggx_scattering kr_ggx_view_reflection(const kr_ggx_view *view, kr_vec3 wi) {
    kr_vec3 half = view->wo + wi;
    float pdf = kr_ggx_view_pdf(view, half);
    return (kr_ggx_scattering){pdf, pdf * kr_ggx_view_g2_over_g1(view, wi),
                               kr_min(kr_length(half) / 2, 1)};
}

/* Evaluates the refraction into `wi`, which must be below the horizon. It is all zeros if no
 * microfacet refracts the view there. `eta` is as in kr_ggx_refraction_pdf, and must not be 1. */
static inline kr_ggx_scattering kr_ggx_view_refraction(const kr_ggx_view *view, float eta,
                                                       kr_vec3 wi) {
    kr_vec3 half = (view->wo + wi * eta) * (eta > 1 ? -1.F : 1.F);
    float along_o = kr_dot(view->wo, half), along_i = -kr_dot(wi, half);
    if (!(half[2] > 0 && along_o > 0 && along_i > 0))
        return (kr_ggx_scattering){0};
    float squared = kr_dot(half, half);
    float pdf = 4 * along_o * along_i * kr_square(eta / squared) * kr_ggx_view_pdf(view, half);
    return (kr_ggx_scattering){pdf, pdf * kr_ggx_view_g2_over_g1(view, -wi),
                               kr_min(along_o / sqrtf(squared), 1)};
}

/* Samples a visible normal as kr_ggx_sample_visible_normal does, but does not normalise it.
 * `azimuth` is a uniformly random unit vector in the plane z = 0. */
static inline kr_vec3 kr_ggx_view_sample_normal(const kr_ggx_view *view, float u, kr_vec3 azimuth) {
    kr_vec3 stretched = view->wo * view->alpha * (1 / view->stretched_length);
    float height = 1 + stretched[2], drop = u * height;
    kr_vec3 across = azimuth * kr_sqrt(drop * (2 - drop)) + stretched;
    return kr_vec(across[0], across[1], (1 - u) * height) * view->alpha;
}

/* Reflects the view in a sampled visible normal. The result may be below the horizon. */
static inline kr_vec3 kr_ggx_view_sample_reflection(const kr_ggx_view *view, float u,
                                                    kr_vec3 azimuth) {
    kr_vec3 m = kr_ggx_view_sample_normal(view, u, azimuth);
    return m * (2 * kr_dot(view->wo, m) / kr_dot(m, m)) - view->wo;
}
