/* A rough boundary for approximate layering: single scattering by GGX facets. The caller makes good
 * the light that would hit a second facet, either by scaling the lobes (Turquin 2019, "Practical
 * Multiple Scattering Compensation for Microfacet Models") or by spilling it into cosine lobes
 * (Kulla and Conty 2017, "Revisiting Physically Based Shading at Imageworks"). Directions are in
 * the boundary's frame. */
#pragma once

#include "bsdf/openpbr/facet.h"
#include "math/random.h"

typedef struct kr_interface {
    kr_vec3 wo, alpha;
    kr_facet facet;
    float bend; /* the relative index by which light refracts */
    bool from_below;
    kr_rgb metal, reflected, refracted; /* multiply each of the three lobes */
    kr_rgb spilled;     /* the light that single scattering loses, if it is spilled */
    float spilled_back; /* the share of that which is reflected */
    bool spills;
} kr_interface;

/* Of single scattering, before those factors. */
typedef struct kr_interface_albedos {
    kr_rgb reflected, refracted; /* by the dielectric */
    float mirror;                /* with a Fresnel factor of 1 */
} kr_interface_albedos;

/* From tables where they apply, and otherwise by quadrature. `roughly` always takes the tables. */
kr_interface_albedos kr_interface_measure(const kr_interface *s, bool roughly);
float kr_mirror_albedo(kr_vec3 alpha, kr_vec3 wo, bool roughly);

/* With the cosine, on either side. */
kr_rgb kr_interface_eval(const kr_interface *s, kr_vec3 wi, float *pdf);

/* False if the light hits another facet, and is not spilled. */
bool kr_interface_sample(const kr_interface *s, kr_float4 u, kr_random *random, kr_vec3 *wi);
