/* The GGX (Trowbridge-Reitz) microfacet distribution, with Smith's height-correlated masking and
 * shadowing. See Walter et al. 2007, "Microfacet Models for Refraction through Rough Surfaces", and
 * Heitz 2014, "Understanding the Masking-Shadowing Function in Microfacet-Based BRDFs".
 *
 * Directions are in the surface's frame, with z > 0 unless stated. `m` is a microfacet's normal.
 * `alpha` is the vector (alpha_x, alpha_y, 1), which stretches a hemisphere of normals into the
 * distribution. */
#pragma once

#include "math/warp.h"

/* No lobe is a Dirac delta, because that could never meet a point light, and its highlight would
 * vanish. */
#define KR_GGX_MIN_ROUGHNESS 0.01F

/* GGX's alpha for a perceptual roughness, which is its square root. */
static inline float kr_ggx_alpha(float roughness) {
    return kr_square(kr_max(roughness, KR_GGX_MIN_ROUGHNESS));
}

/* The vector form of an isotropic alpha. */
static inline kr_vec3 kr_ggx_isotropic(float alpha) {
    return kr_vec(alpha, alpha, 1);
}

/* The vector form of alpha for a roughness and an anisotropy from 0 to 1. The mapping keeps
 * alpha_x^2 + alpha_y^2 (the OpenPBR specification's section "Microfacet model"). */
static inline kr_vec3 kr_ggx_anisotropic(float roughness, float anisotropy) {
    float along = kr_ggx_alpha(roughness) * sqrtf(2 / (1 + kr_square(1 - anisotropy)));
    return kr_vec(along, kr_max(along * (1 - anisotropy), kr_ggx_alpha(0)), 1);
}

/* The normal distribution function D(m): the anisotropic form of Walter's equation 33, arranged to
 * keep its precision when alpha is small. */
static inline float kr_ggx_ndf(kr_vec3 alpha, kr_vec3 m) {
    kr_vec3 scaled = m * kr_vec(alpha[1], alpha[0], alpha[0] * alpha[1]);
    float area = alpha[0] * alpha[1], stretched = kr_dot(scaled, scaled) / area;
    return area / (KR_PI * stretched * stretched);
}

/* The area of the microfacets that face w, projected along w. It is cos(theta) / G1(w) above the
 * horizon, and w may also be below it. */
static inline float kr_ggx_projected_area(kr_vec3 alpha, kr_vec3 w) {
    float across = kr_square(alpha[0] * w[0]) + kr_square(alpha[1] * w[1]);
    float sum = sqrtf(across + w[2] * w[2]) + fabsf(w[2]);
    return (w[2] >= 0 ? sum : across / sum) / 2;
}

/* The pdf of the direction that is reflected from a sampled visible normal m: G1 D / (4 cos_o). */
static inline float kr_ggx_reflection_pdf(kr_vec3 alpha, kr_vec3 wo, kr_vec3 m) {
    return kr_ggx_ndf(alpha, m) / (4 * kr_ggx_projected_area(alpha, wo));
}

/* The pdf of wi when it is refracted through a sampled visible normal. Sets `*m` to the normal that
 * refracts wo into wi (Walter's equation 16), and returns 0 if no microfacet does. `eta` is the far
 * side's index of refraction over the near side's. */
static inline float kr_ggx_refraction_pdf(kr_vec3 alpha, float eta, kr_vec3 wo, kr_vec3 wi,
                                          kr_vec3 *m) {
    kr_vec3 half = wo + wi * eta;
    *m = kr_normalize_or(eta > 1 ? -half : half, kr_vec(0, 0, -1));
    float cos_om = kr_dot(wo, *m), cos_im = -kr_dot(wi, *m);
    if (!((*m)[2] > 0 && cos_om > 0 && cos_im > 0))
        return 0;
    return 4 * cos_om * kr_ggx_reflection_pdf(alpha, wo, *m) * eta * eta * cos_im /
           kr_dot(half, half);
}

/* G2 / G1(wo), with G2 from Heitz's equation 99: the probability that a ray scattered toward wi
 * meets no other microfacet. Times the pdf and the Fresnel factor, it is the BSDF with its
 * cosine. */
static inline float kr_ggx_g2_over_g1(kr_vec3 alpha, kr_vec3 wo, kr_vec3 wi) {
    float o = kr_length(alpha * wo), i = kr_length(alpha * wi);
    return wi[2] * (wo[2] + o) / (wi[2] * o + wo[2] * i);
}

/* Samples the distribution of visible normals (VNDF) for wo, which may be below the horizon. See
 * Dupuy and Benyoub 2023, "Sampling Visible GGX Normals with Spherical Caps". */
static inline kr_vec3 kr_ggx_sample_visible_normal(kr_vec3 alpha, kr_vec3 wo, float u, float v) {
    kr_vec3 view = kr_normalize(wo * alpha);
    kr_vec3 half = kr_warp_cone(u, v, 1 + view[2]) + view;
    half[2] = (1 - u) * (1 + view[2]); /* This form of z avoids cancellation. */
    return kr_normalize_or(half * alpha, kr_vec(0, 0, 1));
}

/* Maps the view's cosine to the axis of an albedo table, from 0 to 1. Entries are densest where the
 * cosine is near alpha, since the albedo dips there. */
static inline float kr_ggx_view_coordinate(float cosine, float alpha) {
    return cosine * (1 + alpha) / (cosine + alpha);
}

/* The inverse of kr_ggx_view_coordinate. */
static inline float kr_ggx_view_cosine(float coordinate, float alpha) {
    return coordinate * alpha / (1 + alpha - coordinate);
}
