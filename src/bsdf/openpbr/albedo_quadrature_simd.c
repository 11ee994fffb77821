/* Integrating a microfacet lobe over a lattice of visible normals, with one normal in each lane. */
#include "bsdf/openpbr/albedo_quadrature.h"

#include "bsdf/openpbr/microfacet_fresnel_packet.h"

/* The microfacets at 16 points of a lattice. */
typedef struct microfacets {
    kr_vvec3 normal;
    kr_vfloat cosine; /* The cosine between the view and the normal, in [0, 1]. */
    kr_vfloat weight; /* The weight of the lattice's point. */
} microfacets;

/* Finds the visible normals at the points from `first` on, as kr_ggx_view_sample_normal does. */
KR_INLINE microfacets microfacets_at(const kr_lattice *lattice, int first,
                                     const kr_ggx_view *view) {
    kr_vec3 stretched = view->wo * view->alpha * (1 / view->stretched_length);
    float height = 1 + stretched[2];
    kr_vfloat u = kr_vload_floats(lattice->u + first), drop = u * height;
    kr_vfloat sin_theta = kr_vsqrt(drop * (2 - drop));
    kr_vvec3 half = {sin_theta * kr_vload_floats(lattice->cos_phi + first) + stretched[0],
                     sin_theta * kr_vload_floats(lattice->sin_phi + first) + stretched[1],
                     (1 - u) * height};
    kr_vvec3 normal = kr_vnormalize(kr_vmul(half, kr_vsplat3(view->alpha)));
    return (microfacets){normal, kr_vclamp(kr_vdot(kr_vsplat3(view->wo), normal), 0, 1),
                         kr_vload_floats(lattice->weight + first)};
}

/* kr_ggx_view_g2_over_g1, or 0 for a direction below the horizon. */
KR_INLINE kr_vfloat unshadowed(const kr_ggx_view *view, kr_vvec3 wi) {
    float o = view->stretched_length;
    kr_vfloat i = kr_vlength(kr_vmul(wi, kr_vsplat3(view->alpha)));
    kr_vfloat z = kr_vmax(wi.z, kr_vsplat(0));
    return z * (view->wo[2] + o) / (z * o + view->wo[2] * i);
}

/* Each point's term of the albedo, if its microfacet reflects all the light. */
KR_INLINE kr_vfloat reflection_terms(const kr_ggx_view *view, const microfacets *at) {
    return at->weight *
           unshadowed(view, kr_vstep(kr_vsplat3(-view->wo), at->normal, 2 * at->cosine));
}

/* Each point's term of the albedo, if its microfacet refracts all the light. The direction is that
 * of kr_refract, reversed so that it lies above the horizon. */
KR_INLINE kr_vfloat refraction_terms(const kr_ggx_view *view, const microfacets *at, float eta) {
    kr_vvec3 across =
        kr_vscale(kr_vstep(kr_vsplat3(view->wo), at->normal, -at->cosine), kr_vsplat(1 / eta));
    kr_vfloat cos_refracted = kr_vsqrt(1 - kr_vdot(across, across));
    return at->weight * unshadowed(view, kr_vstep(across, at->normal, cos_refracted));
}

/* The dielectric's Fresnel reflectance. Under a coat, the index that refracts light is not the one
 * that reflects it, so total internal reflection is checked for separately. */
KR_INLINE kr_vrgb reflectance(const kr_microfacet_interface *interface, kr_vfloat cosine) {
    kr_mask can_refract =
        kr_vless(1 - cosine * cosine, kr_vsplat(kr_square(interface->refraction_eta)));
    return kr_vselect3(
        can_refract,
        kr_vmicrofacet_fresnel_dielectric(&interface->fresnel, cosine, interface->from_below),
        kr_vsplat3(kr_splat(1)));
}

/* The sum of the colours in all the lanes. */
KR_INLINE kr_rgb sum_lanes(kr_vrgb colors) {
    return kr_vec(kr_vsum(colors.x), kr_vsum(colors.y), kr_vsum(colors.z));
}

float kr_integrate_mirror_albedo(const kr_lattice *lattice, kr_vec3 alpha, kr_vec3 wo) {
    const kr_ggx_view view = kr_ggx_view_make(alpha, wo);
    kr_vfloat mirror = {0};
    for (int first = 0; first < lattice->count; first += KR_LANES) {
        microfacets at = microfacets_at(lattice, first, &view);
        mirror += reflection_terms(&view, &at);
    }
    return kr_vsum(mirror);
}

kr_microfacet_albedos kr_integrate_albedos(const kr_lattice *lattice,
                                           const kr_microfacet_interface *interface, kr_vec3 wo) {
    const kr_ggx_view view = kr_ggx_view_make(interface->alpha, wo);
    kr_vrgb reflected = {0}, refracted = {0};
    kr_vfloat mirror = {0};
    for (int first = 0; first < lattice->count; first += KR_LANES) {
        microfacets at = microfacets_at(lattice, first, &view);
        kr_vrgb fresnel = reflectance(interface, at.cosine);
        kr_vfloat mirrored = reflection_terms(&view, &at);
        mirror += mirrored;
        reflected = kr_vstep(reflected, fresnel, mirrored);
        if (kr_microfacet_needs_refracted_albedo(interface))
            refracted = kr_vstep(refracted, kr_vsub(kr_vsplat3(kr_splat(1)), fresnel),
                                 refraction_terms(&view, &at, interface->refraction_eta));
    }
    return (kr_microfacet_albedos){sum_lanes(reflected), sum_lanes(refracted), kr_vsum(mirror)};
}
