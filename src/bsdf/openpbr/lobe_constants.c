/* The rough interfaces of the coat and the base, as approximate layering treats them. */
#include "bsdf/openpbr/lobe_constants.h"

/* The base's roughness under a rough coat (the specification's section "Roughening"). */
static float roughness_under_coat(const kr_slabs *slabs) {
    float own = slabs->base.top.roughness;
    if (slabs->coat.weight == 0)
        return own;
    float fourth = kr_square(own * own) + 2 * kr_square(kr_square(slabs->coat.top.roughness));
    return kr_lerp(own, sqrtf(sqrtf(kr_min(fourth, 1))), slabs->coat.weight);
}

/* The view is not refracted by the coat, so a ratio of indices under 1 is inverted: it would cause
 * total internal reflection at angles that no light reaches (the specification's section "Total
 * internal reflection"). From inside, the coat and the base are one interface. */
void kr_base_interface(const kr_slabs *slabs, kr_microfacet_interface *top) {
    const kr_base_slab *base = &slabs->base;
    float coat = slabs->is_inside ? 0 : slabs->coat.weight;
    top->alpha = kr_ggx_anisotropic(roughness_under_coat(slabs), base->top.anisotropy);
    top->from_below = slabs->is_inside;
    top->has_metal = base->mix.metal > 0;
    top->refracts = !slabs->is_thin && base->mix.translucent + base->mix.subsurface > 0;
    kr_base_fresnel(slabs, kr_lerp(1, slabs->coat.top.ior, coat), &top->fresnel);
    top->fresnel.incident_ior = 1;
    if (coat > 0) {
        float under = base->top.ior / slabs->coat.top.ior;
        top->fresnel.eta = kr_weighted_eta(kr_lerp(base->top.ior, kr_max(under, 1 / under), coat),
                                           base->specular_weight);
    }
    float ior = top->refracts ? kr_eta_apart_from_one(kr_base_ior(slabs)) : top->fresnel.eta;
    top->refraction_eta = slabs->is_inside ? 1 / ior : ior;
    if (top->refracts && coat == 0)
        top->fresnel.eta = top->fresnel.ior_below = ior;
    kr_microfacet_interface_locate(top);
}

static void coat_interface(const kr_slab_interface *coat, kr_microfacet_interface *top) {
    top->alpha = kr_ggx_anisotropic(coat->roughness, coat->anisotropy);
    top->from_below = top->refracts = top->has_metal = false;
    top->fresnel.film.weight = 0;
    top->fresnel.eta = top->refraction_eta = coat->ior;
    kr_microfacet_interface_locate(top);
}

void kr_lobe_constants_derive(kr_lobe_constants *constants) {
    const kr_slabs *slabs = &constants->slabs;
    kr_base_interface(slabs, &constants->base);
    if (slabs->coat.weight == 0)
        return;
    coat_interface(&slabs->coat.top, &constants->coat);
    if (slabs->coat.darkening > 0)
        constants->interreflection = kr_coat_interreflection_of(slabs);
}
