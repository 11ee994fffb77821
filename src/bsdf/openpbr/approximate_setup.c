/* Weighing the lobes: `layer` scales what is below by what the slab above lets pass, and `mix`
 * scales each side by its share. */
#include "bsdf/openpbr/approximate.h"

#include "bsdf/ggx.h"

#include <string.h>

/* Returns the share of light that passes. */
static float layer_fuzz(kr_lobes *l) {
    const kr_slabs *s = &l->slabs;
    if (s->fuzz.weight == 0 || s->is_inside)
        return 1;
    kr_vec3 normal = s->base.top.frame.z;
    if (s->coat.weight > 0)
        normal = kr_normalize_or(kr_lerp4(normal, s->coat.top.frame.z, s->coat.weight), normal);
    l->fuzz_frame = kr_frame_toward(normal, s->wo);
    l->fuzz = kr_fuzz_fit_at(s->fuzz.roughness, kr_dot(normal, s->wo));
    l->fuzz.albedo *= s->fuzz.weight;
    l->chances[KR_PART_FUZZ] = l->fuzz.albedo * kr_mean3(s->fuzz.color);
    return 1 - l->fuzz.albedo;
}

static void layer_coat(kr_lobes *l, float arriving, bool roughly) {
    const kr_slabs *s = &l->slabs;
    const kr_boundary *top = &s->coat.top;
    l->bare = kr_splat(s->is_inside ? 1 : arriving * (1 - s->coat.weight));
    l->coated = kr_splat(0);
    l->darkening = kr_splat(1);
    if (s->coat.weight == 0 || s->is_inside)
        return;
    l->coat = (kr_interface){.wo = kr_above_horizon(&top->frame, s->wo),
                             .alpha = kr_ggx_anisotropic(top->roughness, top->anisotropy),
                             .facet.eta = top->ior,
                             .bend = top->ior};
    kr_interface_albedos albedos = kr_interface_measure(&l->coat, roughly);
    kr_rgb reflected = albedos.reflected;
    arriving *= s->coat.weight;
    l->coat.reflected = kr_splat(arriving);
    l->chances[KR_PART_COAT] = arriving * kr_max(reflected[0], 1e-3F);
    l->coated = arriving * kr_max4(1 - reflected, kr_splat(0)) * kr_coat_tint(&s->coat, s->wo);
    if (s->coat.darkening > 0)
        l->darkening =
            kr_lerp4(kr_splat(1), kr_coat_darkening(s, l->coat.wo[2]), s->coat.darkening);
}

static float roughened(const kr_slabs *s) {
    float own = s->base.top.roughness;
    if (s->coat.weight == 0)
        return own;
    float fourth = kr_square(own * own) + 2 * kr_square(kr_square(s->coat.top.roughness));
    return kr_lerp(own, sqrtf(sqrtf(kr_min(fourth, 1))), s->coat.weight);
}

/* The view is not refracted by the coat, so a ratio of indices under 1 is inverted: it would
 * reflect totally at angles that no light reaches. From inside, the coat and base are one boundary.
 */
void kr_base_interface(const kr_slabs *s, kr_interface *top) {
    const kr_base_slab *base = &s->base;
    float coat = s->is_inside ? 0 : s->coat.weight, under = base->top.ior / s->coat.top.ior;
    *top = (kr_interface){.wo = kr_above_horizon(&base->top.frame, s->wo),
                          .alpha = kr_ggx_anisotropic(roughened(s), base->top.anisotropy),
                          .facet = kr_base_facet(s, kr_lerp(1, s->coat.top.ior, coat)),
                          .from_below = s->is_inside};
    top->facet.seen_from = 1;
    if (coat > 0)
        top->facet.eta = kr_weighted_eta(kr_lerp(base->top.ior, kr_max(under, 1 / under), coat),
                                         base->specular_weight);
    top->bend = top->facet.eta;
    if (s->is_thin || base->shares.translucent + base->shares.subsurface == 0) {
        top->bend = s->is_inside ? 1 / top->bend : top->bend;
        return;
    }
    float ior = kr_eta_apart_from_one(kr_base_ior(s));
    top->bend = s->is_inside ? 1 / ior : ior;
    if (coat == 0)
        top->facet.eta = top->facet.below = ior;
}

/* Light that hits a second facet is tinted once more. White metal then reflects exactly 1. */
static void mix_metal(kr_lobes *l, float mirror) {
    const kr_facet *facet = &l->base.facet;
    kr_rgb further = kr_fresnel_metal_mean(&facet->metal) * facet->metal_weight;
    float lost = l->slabs.compensates ? 1 - mirror : 0;
    l->base.metal = (1 + further * (lost / mirror)) * l->slabs.base.shares.metal;
    kr_rgb typical = kr_lerp4(kr_fresnel_metal(&facet->metal, l->base.wo[2]), kr_splat(1), 0.05F);
    l->chances[KR_PART_BASE] += kr_mean3(typical * l->base.metal) * mirror * facet->metal_weight;
}

static void set_blur(kr_lobes *l, kr_vec3 alpha, kr_rgb weight, float side, bool roughly) {
    float albedo = l->slabs.compensates ? kr_mirror_albedo(alpha, l->base.wo, roughly) : 1;
    l->blur = (kr_blur){alpha, weight / albedo, side};
    l->chances[KR_PART_BLUR] = kr_mean3(weight);
}

/* Two independent slopes deflect light by sqrt(2) (eta - 1) times a slope; a mirror by twice. */
kr_vec3 kr_sheet_alpha(kr_vec3 alpha, float ior) {
    alpha = kr_max4(alpha * kr_min(fabsf(ior - 1) * 0.7071F, 1), kr_splat(kr_ggx_alpha(0)));
    return kr_vec(alpha[0], alpha[1], 1);
}

/* Sums the reflections between a sheet's faces, and returns those that come back, over the first.
 */
static kr_rgb mix_sheet(kr_lobes *l, kr_rgb fresnel, bool roughly) {
    const kr_base_slab *base = &l->slabs.base;
    float ior = kr_base_ior(&l->slabs), inner = kr_complement(kr_complement(l->base.wo[2]) / ior);
    kr_rgb crossing = kr_exp4(kr_log4(base->tint) / kr_max(inner, 1e-3F)),
           trip = fresnel * crossing;
    kr_rgb passed =
        (1 - fresnel) * (1 - fresnel) * crossing / kr_max4(1 - trip * trip, kr_splat(1e-9F));
    set_blur(l, kr_sheet_alpha(l->base.alpha, ior), passed * base->shares.translucent, -1, roughly);
    return passed * crossing * base->shares.translucent;
}

static void set_scattered(kr_lobes *l, kr_rgb front, kr_rgb back, float roughness) {
    const kr_slabs *s = &l->slabs;
    l->scattered =
        kr_diffuse_make(kr_splat(1), 1, roughness, kr_above_horizon(&s->base.diffuse_frame, s->wo));
    l->front = front;
    l->back = back;
    l->chances[KR_PART_FRONT] = kr_mean3(front);
    l->chances[KR_PART_BACK] = kr_mean3(back);
}

static void mix_diffuse(kr_lobes *l, kr_rgb arriving) {
    const kr_base_slab *base = &l->slabs.base;
    arriving *= base->weight * base->shares.diffuse;
    l->diffuse = kr_diffuse_make(base->color, 1, base->diffuse_roughness,
                                 kr_above_horizon(&base->diffuse_frame, l->slabs.wo));
    l->diffuse.single *= arriving;
    l->diffuse.multiple *= arriving;
    l->chances[KR_PART_DIFFUSE] = kr_mean3(arriving * base->color);
}

/* What the gloss does not reflect in one bounce goes on below, so refraction is scaled up to that.
 * Toward a lower index there may be little refraction to scale, so both lobes are scaled alike. */
static void mix_dielectric(kr_lobes *l, const kr_interface_albedos *albedos, bool roughly) {
    const kr_slabs *s = &l->slabs;
    const kr_base_shares *shares = &s->base.shares;
    kr_rgb kept = kr_max4(albedos->reflected + albedos->refracted, kr_splat(0.01F));
    kr_rgb scale = s->compensates && l->base.bend < 1 ? 1 / kept : kr_splat(1);
    kr_rgb fresnel = kr_min4(albedos->reflected * scale, kr_splat(1)), passing = 1 - fresnel;
    kr_rgb reflected = s->base.specular_color * (1 - shares->metal), refracted = {0};
    mix_diffuse(l, passing);
    if (!s->is_thin) {
        refracted = s->base.tint * shares->translucent + shares->subsurface;
        l->translucent = s->base.tint * shares->translucent / kr_max4(refracted, kr_splat(1e-30F));
    }
    if (s->is_thin && shares->translucent > 0)
        reflected += mix_sheet(l, fresnel, roughly);
    if (s->is_thin && shares->subsurface > 0) {
        kr_rgb half = passing * s->base.subsurface_color * (shares->subsurface / 2);
        float g = s->base.subsurface_anisotropy;
        set_scattered(l, half * (1 - g), half * (1 + g), s->base.diffuse_roughness);
    }
    l->base.reflected = reflected * scale;
    if (s->compensates && l->base.bend > 1)
        scale = passing / kr_max4(albedos->refracted, kr_splat(1e-4F));
    l->base.refracted = refracted * scale;
    float least = l->base.facet.eta == 1 && s->base.film.weight == 0 ? 0 : 1e-3F;
    l->chances[KR_PART_BASE] += kr_mean3(reflected * kr_max4(fresnel, kr_splat(least)) +
                                         refracted * kr_max4(passing, kr_splat(least)));
}

/* A rough boundary loses much of the light that it traps, and scaling that up at every bounce would
 * be noisy. The opaque shares touch the bulk, with no gloss between. */
static void mix_from_inside(kr_lobes *l, bool roughly) {
    const kr_base_slab *base = &l->slabs.base;
    kr_interface *top = &l->base;
    kr_interface_albedos albedos = kr_interface_measure(top, roughly);
    kr_rgb kept = albedos.reflected + albedos.refracted;
    top->spills = l->slabs.compensates;
    top->spilled = kr_max4(1 - kept, kr_splat(1e-6F));
    top->spilled_back = kr_sum3(albedos.reflected) / kr_max(kr_sum3(kept), 1e-30F);
    top->reflected = kr_splat(base->shares.translucent);
    top->refracted = base->tint * base->shares.translucent;
    l->chances[KR_PART_BASE] = base->shares.translucent;
    mix_diffuse(l, kr_splat(1));
    if (base->shares.metal > 0)
        set_blur(l, top->alpha, kr_facet_metal(&top->facet, top->wo[2]) * base->shares.metal, 1,
                 roughly);
}

/* Light that has walked through the subsurface leaves in a cosine lobe, where lights are easy to
 * sample. The boundary reflects the rest nearly as a smooth one would. */
static void leave_subsurface(kr_lobes *l) {
    kr_rgb fresnel = kr_facet_dielectric(&l->base.facet, l->base.wo[2], true);
    set_blur(l, kr_ggx_isotropic(0.01F), fresnel, 1, false);
    set_scattered(l, kr_splat(0), 1 - fresnel, 0);
}

static void mix_base(kr_lobes *l, bool roughly) {
    const kr_base_shares *shares = &l->slabs.base.shares;
    kr_base_interface(&l->slabs, &l->base);
    l->translucent = kr_splat(1);
    if (l->slabs.in_subsurface && !roughly) {
        leave_subsurface(l);
    } else if (l->slabs.is_inside) {
        mix_from_inside(l, roughly);
    } else if (shares->metal == 1) {
        mix_metal(l, kr_mirror_albedo(l->base.alpha, l->base.wo, roughly));
    } else {
        kr_interface_albedos albedos = kr_interface_measure(&l->base, roughly);
        mix_dielectric(l, &albedos, roughly);
        if (shares->metal > 0)
            mix_metal(l, albedos.mirror);
    }
}

void kr_lobes_setup(kr_lobes *l, bool roughly) {
    memset(l->chances, 0, sizeof l->chances);
    layer_coat(l, layer_fuzz(l), roughly);
    mix_base(l, roughly);
    l->chances[KR_PART_DIFFUSE] /= 2; /* light samples serve it well, and the gloss poorly */
    float total = 1e-30F, seen = kr_mean3(l->bare + l->coated * l->darkening);
    for (int part = 0; part < KR_PARTS; part++)
        total += l->chances[part] *= part < KR_PART_COAT ? seen : 1;
    for (int part = 0; part < KR_PARTS; part++)
        l->chances[part] /= total;
}

kr_rgb kr_lobes_emitted(const kr_lobes *l) {
    const kr_slabs *s = &l->slabs;
    kr_rgb passing = kr_splat(s->fuzz.weight > 0 ? 1 - l->fuzz.albedo : 1);
    if (s->coat.weight == 0)
        return passing;
    return passing * kr_lerp4(kr_splat(1), kr_exp4(-2 * s->coat.depth), s->coat.weight);
}
