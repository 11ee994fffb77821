/* The BSDF of a rough interface for approximate layering: single scattering by GGX microfacets
 * (Walter et al. 2007). Directions are in the interface's frame.
 *
 * The caller adds energy compensation for the light that would hit a second microfacet. It either
 * scales the lobes (Turquin 2019, "Practical Multiple Scattering Compensation for Microfacet
 * Models"), or adds cosine lobes (after Kulla and Conty 2017, "Revisiting Physically Based Shading
 * at Imageworks"). */
#pragma once

#include "base/isa.h"
#include "bsdf/openpbr/albedo.h"
#include "bsdf/openpbr/ggx_view.h"
#include "bsdf/openpbr/microfacet_fresnel.h"
#include "math/random.h"

/* A rough interface, for any view. */
typedef struct kr_microfacet_interface {
    kr_vec3 alpha;
    kr_microfacet_fresnel fresnel;
    /* The relative index by which light refracts. Under a coat, it is not fresnel.eta. */
    float refraction_eta;
    bool from_below;         /* The viewer is inside the dielectric. */
    bool refracts;           /* Refracted light is followed, and not left to a slab below. */
    bool has_metal;          /* Some of the microfacets are metal. */
    bool is_tabulated;       /* The tables have its albedos, so that it needs no quadrature. */
    kr_dielectric_rows rows; /* Where it lies in the tables. */
} kr_microfacet_interface;

/* Sets an interface's `is_tabulated` and `rows` from its other fields. */
void kr_microfacet_interface_locate(kr_microfacet_interface *interface);

/* Whether an interface is a dielectric that reflects nothing, as with a specular_weight of 0. */
static inline bool kr_microfacet_is_index_matched(const kr_microfacet_interface *interface) {
    return interface->fresnel.eta == 1 && interface->fresnel.film.weight == 0;
}

/* Whether energy compensation needs an interface's refracted albedo. It does to scale refraction,
 * and to scale the reflection from a lower index. */
static inline bool kr_microfacet_needs_refracted_albedo(const kr_microfacet_interface *interface) {
    return interface->refracts || interface->refraction_eta < 1;
}

/* The directional albedos of single scattering, before the lobes' weights. */
typedef struct kr_microfacet_albedos {
    kr_rgb reflected; /* The dielectric's reflection. */
    kr_rgb refracted; /* It is left at 0 if light neither refracts nor meets a lower index. */
    float mirror;     /* The albedo with a Fresnel factor of 1. It is set only if there is metal. */
} kr_microfacet_albedos;

/* Finds the albedos for a view, from tables where they apply and otherwise by quadrature under
 * `isa`. With `force_tables`, it takes the tables even where they are only approximate. */
kr_microfacet_albedos kr_microfacet_albedos_of(const kr_microfacet_interface *interface, kr_vec3 wo,
                                               bool force_tables, kr_isa isa);

/* The albedo with a Fresnel factor of 1. An anisotropic alpha takes quadrature under `isa`, unless
 * `force_tables` is set. */
float kr_mirror_albedo(kr_vec3 alpha, kr_vec3 wo, bool force_tables, kr_isa isa);

/* The BSDF of an interface for one view. */
typedef struct kr_microfacet_bsdf {
    kr_ggx_view view;
    kr_microfacet_fresnel fresnel;
    /* The weights of the metal's lobe and of the dielectric's two lobes. */
    kr_rgb metal, reflected, refracted;
    kr_rgb missing_energy;   /* What single scattering loses, and the cosine lobes restore. */
    float missing_reflected; /* The fraction of `missing_energy` that is reflected. */
    float refraction_eta;
    bool from_below, refracts;
    bool has_metal, has_dielectric; /* The weights of those lobes are set. */
    bool has_cosine_lobes;          /* The cosine lobes of energy compensation are in use. */
} kr_microfacet_bsdf;

/* Starts the BSDF of an interface that is seen from `wo`, with no lobes yet. */
static inline void kr_microfacet_bsdf_start(kr_microfacet_bsdf *bsdf,
                                            const kr_microfacet_interface *interface, kr_vec3 wo) {
    bsdf->view = kr_ggx_view_make(interface->alpha, wo);
    bsdf->fresnel = interface->fresnel;
    bsdf->refraction_eta = interface->refraction_eta;
    bsdf->from_below = interface->from_below;
    bsdf->refracts = interface->refracts;
    bsdf->has_metal = bsdf->has_dielectric = bsdf->has_cosine_lobes = false;
}

/* The BSDF times the cosine, and its pdf, for a `wi` above the horizon. */
kr_rgb kr_microfacet_bsdf_eval_reflection(const kr_microfacet_bsdf *bsdf, kr_vec3 wi, float *pdf);

/* The BSDF times the cosine, and its pdf, for a `wi` below the horizon. */
kr_rgb kr_microfacet_bsdf_eval_refraction(const kr_microfacet_bsdf *bsdf, kr_vec3 wi, float *pdf);

/* Samples a direction. Returns false if the light hits a second microfacet, and no cosine lobes
 * restore it. `azimuth` takes the place of u[1], as in kr_ggx_view_sample_normal. */
bool kr_microfacet_bsdf_sample(const kr_microfacet_bsdf *bsdf, kr_float4 u, kr_vec3 azimuth,
                               kr_random *random, kr_vec3 *wi);
