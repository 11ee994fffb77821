/* OpenPBR's lobe of specular transmission, and the traits that say whether it may have one. */
#include "bsdf/openpbr/transmission.h"

#include "bsdf/ggx.h"
#include "bsdf/openpbr/approximate.h"

/* Roughly the angle by which an interface's microfacets deflect light, in radians. */
static float spread_of(float alpha, float eta) {
    return alpha * (kr_max(eta, 1 / eta) - 1);
}

/* Whether light leaves the subsurface by refraction. With approximate layering, it leaves in a
 * cosine lobe. */
static bool refracts_subsurface(const kr_openpbr_params *params) {
    return params->layering == KR_LAYERING_EXACT && !params->geometry_thin_walled;
}

unsigned kr_openpbr_transmission_traits(const kr_openpbr_params *params) {
    bool transmits = kr_input_is_used(&params->transmission_weight);
    bool scatters = kr_input_is_used(&params->subsurface_weight);
    unsigned traits =
        params->geometry_thin_walled && (transmits || scatters) ? KR_IS_THIN_WALL : 0U;
    bool varies = params->specular_roughness.map || params->specular_ior.map;
    float alpha = kr_ggx_alpha(params->specular_roughness.value[0]);
    float ior = params->specular_ior.value[0];
    if (!(transmits || (scatters && refracts_subsurface(params))) ||
        (!varies && spread_of(alpha, ior) > KR_MAX_SPECULAR_SPREAD))
        return traits;
    if (!params->geometry_thin_walled)
        return KR_HAS_SPECULAR_TRANSMISSION | KR_CASTS_CAUSTICS;
    bool has_rough_coat =
        kr_input_is_used(&params->coat_weight) && kr_input_is_used(&params->coat_roughness);
    bool blurs = varies || has_rough_coat ||
                 kr_thin_wall_alpha(kr_ggx_isotropic(alpha), ior)[0] > kr_ggx_alpha(0);
    return traits | KR_HAS_SPECULAR_TRANSMISSION | (blurs ? KR_CASTS_CAUSTICS : 0U);
}

bool kr_openpbr_specular_transmission(const kr_openpbr_params *params, const kr_shape_point *point,
                                      kr_vec3 wo, kr_specular_transmission *lobe) {
    kr_slabs slabs;
    kr_slabs_at(params, point, kr_viewer_place_at(kr_openpbr_is_solid(params), point, wo), &slabs);
    const kr_base_mix *mix = &slabs.base.mix;
    bool transmits = mix->translucent > 0 && !slabs.in_subsurface;
    if (!transmits && !(refracts_subsurface(params) && mix->translucent + mix->subsurface > 0))
        return false;
    kr_slab_frames frames;
    kr_slab_frames_at(params, &slabs, point, wo, &frames);
    kr_microfacet_interface top;
    kr_base_interface(&slabs, &top);
    /* In exact layering, the bare part of a partly coated surface keeps its own, narrower lobe. */
    if (params->layering == KR_LAYERING_EXACT && slabs.coat.weight < 1)
        top.alpha = kr_ggx_anisotropic(slabs.base.top.roughness, slabs.base.top.anisotropy);
    float ior = kr_base_ior(&slabs);
    *lobe = (kr_specular_transmission){.frame = frames.base,
                                       .wo = kr_above_horizon(&frames.base, wo),
                                       .alpha = slabs.is_thin ? kr_thin_wall_alpha(top.alpha, ior)
                                                              : top.alpha,
                                       .eta = top.refraction_eta,
                                       .is_thin = slabs.is_thin,
                                       .lobe = transmits ? KR_TRANSMISSION : KR_SUBSURFACE};
    return spread_of(top.alpha[0], ior) <= KR_MAX_SPECULAR_SPREAD;
}
