#include "bsdf/openpbr/interface.h"

#include "bsdf/openpbr/albedo.h"

/* A Fibonacci lattice for the quadrature. */
typedef struct lattice {
    int count, stride;
} lattice;

/* A long, thin lobe meets the horizon at a few points only, and needs more of them. */
static lattice lattice_for(kr_vec3 alpha) {
    return alpha[0] > 0.5F && alpha[0] > 8 * alpha[1] ? (lattice){610, 377} : (lattice){144, 89};
}

static float roughness_of(kr_vec3 alpha) {
    return sqrtf(sqrtf((alpha[0] * alpha[0] + alpha[1] * alpha[1]) / 2));
}

static float escape_above(kr_vec3 alpha, kr_vec3 wo, kr_vec3 wi) {
    return wi[2] > 0 ? kr_ggx_escape(alpha, wo, wi) : 0;
}

float kr_mirror_albedo(kr_vec3 alpha, kr_vec3 wo, bool roughly) {
    if (roughly || alpha[0] == alpha[1])
        return kr_ggx_mirror_albedo(wo[2], roughness_of(alpha));
    float sum = 0;
    lattice points = lattice_for(alpha);
    for (int i = 0; i < points.count; i++) {
        kr_vec3 m;
        float weight = kr_ggx_lattice(alpha, wo, i, points.count, points.stride, &m);
        sum += weight * escape_above(alpha, wo, kr_reflect(wo, m));
    }
    return sum;
}

/* Under a coat, the index that bends light is not the one that reflects it. */
static kr_rgb reflectance(const kr_interface *s, float cosine) {
    if (s->bend * s->bend <= 1 - cosine * cosine)
        return kr_splat(1);
    return kr_facet_dielectric(&s->facet, cosine, s->from_below);
}

static kr_interface_albedos integrate(const kr_interface *s, lattice points) {
    kr_interface_albedos sum = {0};
    for (int i = 0; i < points.count; i++) {
        kr_vec3 m;
        float weight = kr_ggx_lattice(s->alpha, s->wo, i, points.count, points.stride, &m);
        float mirrored = weight * escape_above(s->alpha, s->wo, kr_reflect(s->wo, m));
        kr_rgb fresnel = reflectance(s, kr_clamp(kr_dot(s->wo, m), 0, 1));
        sum.mirror += mirrored;
        sum.reflected += fresnel * mirrored;
        sum.refracted += (1 - fresnel) *
                         (weight * escape_above(s->alpha, s->wo, -kr_refract(s->wo, m, s->bend)));
    }
    return sum;
}

kr_interface_albedos kr_interface_measure(const kr_interface *s, bool roughly) {
    float eta = s->from_below ? 1 / s->facet.eta : s->facet.eta, roughness = roughness_of(s->alpha);
    bool is_isotropic = s->alpha[0] == s->alpha[1];
    if (!roughly && (!is_isotropic || s->facet.film.weight > 0 || s->bend != eta)) {
        bool is_smooth = s->alpha[0] < 0.02F * s->wo[2];
        kr_interface_albedos sum =
            integrate(s, is_smooth ? (lattice){8, 5} : lattice_for(s->alpha));
        if (is_isotropic)
            sum.mirror = kr_ggx_mirror_albedo(s->wo[2], roughness);
        return sum;
    }
    kr_dielectric_albedo albedo = kr_ggx_dielectric_albedo(s->wo[2], roughness, eta);
    return (kr_interface_albedos){kr_splat(albedo.reflected),
                                  kr_splat(kr_max(albedo.kept - albedo.reflected, 0)),
                                  kr_ggx_mirror_albedo(s->wo[2], roughness)};
}

/* What one facet sends each way, and the chance of sampling the first. */
typedef struct split {
    kr_rgb reflected, refracted;
    float chance;
} split;

static split split_at(const kr_interface *s, kr_vec3 m) {
    float cosine = kr_clamp(kr_dot(s->wo, m), 0, 1);
    kr_rgb fresnel = reflectance(s, cosine);
    split parts = {s->reflected * fresnel, s->refracted * (1 - fresnel), 1};
    if (kr_max3(s->metal) > 0)
        parts.reflected += s->metal * kr_facet_metal(&s->facet, cosine);
    if (s->spills)
        parts.chance = kr_sum3(fresnel) / 3;
    else if (kr_max3(parts.refracted) > 0)
        parts.chance = kr_sum3(parts.reflected) / kr_sum3(parts.reflected + parts.refracted);
    return parts;
}

static kr_rgb eval_single(const kr_interface *s, kr_vec3 wi, float *pdf) {
    kr_vec3 m = kr_normalize_or(s->wo + wi, kr_vec(0, 0, 1));
    bool reflects = wi[2] > 0;
    *pdf = reflects ? kr_ggx_reflection_pdf(s->alpha, s->wo, m)
           : s->spills || kr_max3(s->refracted) > 0
               ? kr_ggx_refraction_pdf(s->alpha, s->bend, s->wo, wi, &m)
               : 0;
    if (*pdf == 0)
        return kr_splat(0);
    split parts = split_at(s, m);
    float density = *pdf * kr_ggx_escape(s->alpha, s->wo, reflects ? wi : -wi);
    *pdf = (s->spills ? density : *pdf) * (reflects ? parts.chance : 1 - parts.chance);
    return (reflects ? parts.reflected : parts.refracted) * density;
}

kr_rgb kr_interface_eval(const kr_interface *s, kr_vec3 wi, float *pdf) {
    kr_rgb single = eval_single(s, wi, pdf);
    if (!s->spills)
        return single;
    float density = (wi[2] > 0 ? s->spilled_back : 1 - s->spilled_back) * fabsf(wi[2]) / KR_PI;
    *pdf += kr_mean3(s->spilled) * density;
    return single + s->spilled * density * (wi[2] > 0 ? s->reflected : s->refracted);
}

/* A sample spills exactly when it is masked, so clear glass gives every sample a weight of 1. */
bool kr_interface_sample(const kr_interface *s, kr_float4 u, kr_random *random, kr_vec3 *wi) {
    kr_vec3 m = kr_ggx_sample_normal(s->alpha, s->wo, u[0], u[1]);
    bool reflects = (!s->spills && kr_max3(s->refracted) == 0) || u[2] < split_at(s, m).chance;
    *wi = reflects ? kr_reflect(s->wo, m) : kr_refract(s->wo, m, s->bend);
    float escapes = escape_above(s->alpha, s->wo, reflects ? *wi : -*wi);
    if (!s->spills || u[3] < escapes)
        return escapes > 0;
    u = kr_random_next4(random);
    *wi = kr_warp_cosine(u[0], u[1]) * kr_vec(1, 1, u[2] < s->spilled_back ? 1 : -1);
    return true;
}
