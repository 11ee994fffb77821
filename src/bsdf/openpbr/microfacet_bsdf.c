/* Evaluating, sampling and integrating the microfacet BSDF of approximate layering. */
#include "bsdf/openpbr/microfacet_bsdf.h"

#include "bsdf/openpbr/albedo_quadrature.h"

/* A lobe counts as smooth, and takes few quadrature points, if its alpha is under this times the
 * view's cosine. */
#define SMOOTH_ALPHA_PER_COSINE 0.02F

/* A lobe counts as long and thin if its alpha along the tangent is over the first of these, and
 * over the second times its alpha across. */
#define LONG_LOBE_ALPHA 0.5F
#define THIN_LOBE_RATIO 8

/* Chooses the lattice for a lobe that does not count as smooth. */
static const kr_lattice *lattice_for(kr_vec3 alpha) {
    bool is_long_and_thin = alpha[0] > LONG_LOBE_ALPHA && alpha[0] > THIN_LOBE_RATIO * alpha[1];
    return is_long_and_thin ? &kr_fine_lattice : &kr_medium_lattice;
}

/* The isotropic roughness that has the same alpha_x^2 + alpha_y^2. */
static float roughness_of(kr_vec3 alpha) {
    return sqrtf(sqrtf((alpha[0] * alpha[0] + alpha[1] * alpha[1]) / 2));
}

float kr_mirror_albedo(kr_vec3 alpha, kr_vec3 wo, bool force_tables, kr_isa isa) {
    if (force_tables || alpha[0] == alpha[1])
        return kr_ggx_mirror_albedo(wo[2], roughness_of(alpha));
    return KR_DISPATCH(isa, kr_integrate_mirror_albedo)(lattice_for(alpha), alpha, wo);
}

/* Finds the albedos by quadrature over the visible normals. */
static kr_microfacet_albedos integrate(const kr_microfacet_interface *top, kr_vec3 wo, kr_isa isa) {
    bool is_smooth = top->alpha[0] < SMOOTH_ALPHA_PER_COSINE * wo[2];
    const kr_lattice *lattice = is_smooth ? &kr_coarse_lattice : lattice_for(top->alpha);
    kr_microfacet_albedos sum = KR_DISPATCH(isa, kr_integrate_albedos)(lattice, top, wo);
    if (top->has_metal && top->alpha[0] == top->alpha[1])
        sum.mirror = kr_mirror_albedo(top->alpha, wo, true, isa);
    return sum;
}

void kr_microfacet_interface_locate(kr_microfacet_interface *interface) {
    float eta = interface->from_below ? 1 / interface->fresnel.eta : interface->fresnel.eta;
    interface->rows = kr_dielectric_rows_at(roughness_of(interface->alpha), eta);
    interface->is_tabulated = interface->alpha[0] == interface->alpha[1] &&
                              interface->fresnel.film.weight == 0 &&
                              interface->refraction_eta == eta;
}

kr_microfacet_albedos kr_microfacet_albedos_of(const kr_microfacet_interface *interface, kr_vec3 wo,
                                               bool force_tables, kr_isa isa) {
    if (!interface->is_tabulated && !force_tables)
        return integrate(interface, wo, isa);
    float reflected = kr_dielectric_reflected_albedo(&interface->rows, wo[2]), refracted = 0;
    if (kr_microfacet_needs_refracted_albedo(interface))
        refracted = kr_max(kr_dielectric_total_albedo(&interface->rows, wo[2]) - reflected, 0);
    return (kr_microfacet_albedos){
        kr_splat(reflected), kr_splat(refracted),
        interface->has_metal ? kr_mirror_albedo(interface->alpha, wo, true, isa) : 0};
}

/* The dielectric's Fresnel reflectance. Under a coat, the index that refracts light is not the one
 * that reflects it, so total internal reflection is checked for separately. */
static inline kr_rgb reflectance(const kr_microfacet_fresnel *fresnel, float refraction_eta,
                                 bool from_below, float cosine) {
    if (refraction_eta * refraction_eta <= 1 - cosine * cosine)
        return kr_splat(1);
    return kr_microfacet_fresnel_dielectric(fresnel, cosine, from_below);
}

/* What one microfacet reflects and refracts, with the lobes' weights. */
typedef struct fresnel_split {
    kr_rgb reflected, refracted;
    float reflect_probability; /* The probability of sampling the reflection. */
} fresnel_split;

/* `cosine` is that between the view and the microfacet's normal. */
static inline fresnel_split split_at(const kr_microfacet_bsdf *bsdf, float cosine) {
    fresnel_split parts = {.reflect_probability = 1};
    if (bsdf->has_metal)
        parts.reflected = bsdf->metal * kr_microfacet_fresnel_metal(&bsdf->fresnel, cosine);
    if (!bsdf->has_dielectric)
        return parts;
    kr_rgb fresnel = reflectance(&bsdf->fresnel, bsdf->refraction_eta, bsdf->from_below, cosine);
    parts.reflected += bsdf->reflected * fresnel;
    if (!bsdf->refracts)
        return parts;
    parts.refracted = bsdf->refracted * (1 - fresnel);
    if (bsdf->has_cosine_lobes)
        parts.reflect_probability = kr_sum3(fresnel) / 3;
    else if (kr_max3(parts.refracted) > 0)
        parts.reflect_probability =
            kr_sum3(parts.reflected) / kr_sum3(parts.reflected + parts.refracted);
    return parts;
}

/* Evaluates the cosine lobe on the side of `wi`, and adds its share to `*pdf`. */
static kr_rgb eval_cosine_lobe(const kr_microfacet_bsdf *bsdf, kr_vec3 wi, float *pdf) {
    float density =
        (wi[2] > 0 ? bsdf->missing_reflected : 1 - bsdf->missing_reflected) * fabsf(wi[2]) / KR_PI;
    *pdf += kr_mean3(bsdf->missing_energy) * density;
    return bsdf->missing_energy * density * (wi[2] > 0 ? bsdf->reflected : bsdf->refracted);
}

kr_rgb kr_microfacet_bsdf_eval_reflection(const kr_microfacet_bsdf *bsdf, kr_vec3 wi, float *pdf) {
    kr_ggx_scattering lobe = kr_ggx_view_reflection(&bsdf->view, wi);
    fresnel_split parts = split_at(bsdf, lobe.cosine);
    kr_rgb single = parts.reflected * lobe.value;
    *pdf = (bsdf->has_cosine_lobes ? lobe.value : lobe.pdf) * parts.reflect_probability;
    return bsdf->has_cosine_lobes ? single + eval_cosine_lobe(bsdf, wi, pdf) : single;
}

kr_rgb kr_microfacet_bsdf_eval_refraction(const kr_microfacet_bsdf *bsdf, kr_vec3 wi, float *pdf) {
    kr_ggx_scattering lobe = {0};
    if (bsdf->refracts)
        lobe = kr_ggx_view_refraction(&bsdf->view, bsdf->refraction_eta, wi);
    kr_rgb single = {0};
    *pdf = 0;
    if (lobe.pdf > 0) {
        fresnel_split parts = split_at(bsdf, lobe.cosine);
        single = parts.refracted * lobe.value;
        *pdf = (bsdf->has_cosine_lobes ? lobe.value : lobe.pdf) * (1 - parts.reflect_probability);
    }
    return bsdf->has_cosine_lobes ? single + eval_cosine_lobe(bsdf, wi, pdf) : single;
}

/* A sample goes to the cosine lobes exactly when it hits a second microfacet, so clear glass gives
 * every sample a weight of 1. */
bool kr_microfacet_bsdf_sample(const kr_microfacet_bsdf *bsdf, kr_float4 u, kr_vec3 azimuth,
                               kr_random *random, kr_vec3 *wi) {
    if (!bsdf->refracts) {
        *wi = kr_ggx_view_sample_reflection(&bsdf->view, u[0], azimuth);
        return (*wi)[2] > 0;
    }
    kr_vec3 wo = bsdf->view.wo,
            m = kr_normalize(kr_ggx_view_sample_normal(&bsdf->view, u[0], azimuth));
    bool reflects = u[2] < split_at(bsdf, kr_clamp(kr_dot(wo, m), 0, 1)).reflect_probability;
    *wi = reflects ? kr_reflect(wo, m) : kr_refract(wo, m, bsdf->refraction_eta);
    kr_vec3 outward = reflects ? *wi : -*wi;
    if (!bsdf->has_cosine_lobes)
        return outward[2] > 0;
    if (outward[2] > 0 && u[3] < kr_ggx_view_g2_over_g1(&bsdf->view, outward))
        return true;
    u = kr_random_next4(random);
    *wi = kr_warp_cosine(u[0], u[1]) * kr_vec(1, 1, u[2] < bsdf->missing_reflected ? 1 : -1);
    return true;
}
