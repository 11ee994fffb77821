/* The weights of the lobes in approximate layering. The functions follow the specification's two
 * operations: `layer` scales what is below by what the slab above transmits, and `mix` scales each
 * side by its weight. */
#include "bsdf/openpbr/approximate.h"

/* A microfacet lobe is sampled as if its albedo were at least this, since its highlight may be
 * bright however little it reflects. */
#define MIN_SAMPLED_ALBEDO 1e-3F

/* A metal is sampled as if it were this much nearer white, since even black metal reflects at
 * grazing angles. */
#define METAL_SAMPLING_WHITENESS 0.05F

/* The diffuse base is sampled as if its albedo were this much of what it is. Light sampling serves
 * it well and glossy lobes poorly, so they get more samples. */
#define DIFFUSE_SAMPLING_WEIGHT 0.5F

/* The GGX alpha of the reflection back into a subsurface medium, which is nearly a mirror. */
#define SUBSURFACE_REFLECTION_ALPHA 0.01F

/* Floors on the albedos by which energy compensation divides. */
#define MIN_TOTAL_ALBEDO 0.01F
#define MIN_REFRACTED_ALBEDO 1e-4F

/* sqrt(2) / 2, to four places. */
#define HALF_SQRT_2 0.7071F

/* What the steps of one call of kr_lobe_mixture_setup share. */
typedef struct mixer {
    const kr_lobe_constants *constants;
    const kr_slabs *slabs;
    kr_lobe_mixture *mixture;
    kr_rgb color; /* The base's colour. */
    kr_vec3 wo;   /* The view in the frame of the base's interface. */
    bool pdf_only;
    kr_isa isa;
} mixer;

/* Sets up the fuzz's lobe, and returns the fraction of light that passes it. */
static float layer_fuzz(const mixer *m) {
    const kr_slabs *slabs = m->slabs;
    if (slabs->fuzz.weight == 0 || slabs->is_inside)
        return 1;
    const kr_slab_frames *frames = &m->mixture->frames;
    kr_vec3 normal = frames->base.z;
    if (slabs->coat.weight > 0)
        normal = kr_normalize_or(kr_lerp4(normal, frames->coat.z, slabs->coat.weight), normal);
    kr_fuzz_lobe *fuzz = &m->mixture->fuzz;
    *fuzz = (kr_fuzz_lobe){kr_frame_toward(normal, frames->wo), slabs->fuzz.color,
                           kr_fuzz_fit_at(slabs->fuzz.roughness, kr_dot(normal, frames->wo))};
    fuzz->fit.albedo *= slabs->fuzz.weight;
    m->mixture->pmf[KR_COMPONENT_FUZZ] = fuzz->fit.albedo * kr_mean3(fuzz->color);
    return 1 - fuzz->fit.albedo;
}

/* Sets up the coat's lobe, and how much of the base is seen beside the coat and through it.
 * `arriving` is the fraction of light that has passed the fuzz. Light from the far side has crossed
 * a coat too, unless that side is the interior of a solid. */
static void layer_coat(const mixer *m, float arriving) {
    const kr_coat_slab *slab = &m->slabs->coat;
    kr_lobe_mixture *mixture = m->mixture;
    mixture->has_tinted_coat = slab->weight > 0 && kr_max3(slab->depth) > 0;
    mixture->front = mixture->back = (kr_base_visibility){.clear = kr_splat(arriving)};
    if (slab->weight == 0)
        return;
    kr_coat_lobe *coat = &mixture->coat;
    coat->depth = slab->depth;
    coat->ior = slab->top.ior;
    if (m->slabs->is_inside) {
        mixture->back = (kr_base_visibility){kr_splat(1 - slab->weight), kr_splat(slab->weight)};
        return;
    }
    kr_vec3 wo = kr_above_horizon(&mixture->frames.coat, mixture->frames.wo);
    float reflected =
        kr_microfacet_albedos_of(&m->constants->coat, wo, m->pdf_only, m->isa).reflected[0];
    coat->view = kr_ggx_view_make(m->constants->coat.alpha, wo);
    coat->weight = arriving * slab->weight;
    mixture->pmf[KR_COMPONENT_COAT] = coat->weight * kr_max(reflected, MIN_SAMPLED_ALBEDO);

    kr_rgb bare = kr_splat(arriving * (1 - slab->weight));
    kr_rgb coated = kr_splat(coat->weight * kr_max(1 - reflected, 0));
    if (mixture->has_tinted_coat)
        coated *= kr_coat_tint(coat, wo[2]);
    kr_rgb darkened = coated;
    if (slab->darkening > 0)
        darkened *= kr_lerp4(kr_splat(1),
                             kr_coat_darkening(&m->constants->interreflection, m->color, wo[2]),
                             slab->darkening);
    mixture->front = (kr_base_visibility){bare, darkened};
    mixture->back =
        m->slabs->is_thin ? mixture->front : (kr_base_visibility){.clear = bare + coated};
}

/* Adds the metal's lobe, with Turquin's energy compensation: light that hits a second microfacet is
 * tinted once more by the average Fresnel factor. White metal then reflects exactly 1. `mirror` is
 * the albedo with a Fresnel factor of 1. */
static void mix_metal(const mixer *m, float mirror) {
    const kr_microfacet_fresnel *fresnel = &m->mixture->base.fresnel;
    kr_rgb average_fresnel = kr_fresnel_metal_mean(&fresnel->metal) * fresnel->metal_weight;
    float lost = m->slabs->compensates ? 1 - mirror : 0;
    kr_rgb weight = (1 + average_fresnel * (lost / mirror)) * m->slabs->base.mix.metal;
    kr_rgb typical = kr_lerp4(kr_fresnel_metal(&fresnel->metal, m->wo[2]), kr_splat(1),
                              METAL_SAMPLING_WHITENESS);
    m->mixture->base.metal = weight;
    m->mixture->base.has_metal = true;
    m->mixture->pmf[KR_COMPONENT_BASE] +=
        kr_mean3(typical * weight) * mirror * fresnel->metal_weight;
}

/* Sets up the kr_ggx_lobe so that its albedo is `weight`. */
static void set_ggx_lobe(const mixer *m, kr_vec3 alpha, kr_rgb weight, float side) {
    float albedo = m->slabs->compensates ? kr_mirror_albedo(alpha, m->wo, m->pdf_only, m->isa) : 1;
    m->mixture->ggx_lobe = (kr_ggx_lobe){kr_ggx_view_make(alpha, m->wo), weight / albedo, side};
    m->mixture->pmf[KR_COMPONENT_GGX_LOBE] = kr_mean3(weight);
}

/* Sets up one of the three diffuse components, as a slab of this colour times `weight`. */
static inline void set_diffuse_lobe(const mixer *m, int component, kr_rgb color, kr_rgb weight,
                                    float roughness) {
    const kr_slab_frames *frames = &m->mixture->frames;
    kr_diffuse *lobe = &m->mixture->diffuse[component];
    m->mixture->pmf[component] = kr_mean3(weight * color);
    if (roughness == 0) {
        lobe->roughness = 0;
        lobe->single = weight * color * (1 / KR_PI);
        return;
    }
    *lobe = kr_diffuse_make(color, 1, roughness, kr_above_horizon(&frames->diffuse, frames->wo));
    lobe->single *= weight;
    lobe->multiple *= weight;
}

/* Sets up the diffuse base. `arriving` is the fraction of light that has passed the dielectric
 * interface. */
static inline void mix_diffuse(const mixer *m, kr_rgb arriving) {
    const kr_base_slab *base = &m->slabs->base;
    set_diffuse_lobe(m, KR_COMPONENT_DIFFUSE, m->color,
                     arriving * (base->weight * base->mix.diffuse), base->diffuse_roughness);
    m->mixture->pmf[KR_COMPONENT_DIFFUSE] *= DIFFUSE_SAMPLING_WEIGHT;
}

/* Two faces with independent slopes deflect light by sqrt(2) (eta - 1) times a slope, and a mirror
 * deflects it by twice the slope. */
kr_vec3 kr_thin_wall_alpha(kr_vec3 alpha, float ior) {
    alpha = kr_max4(alpha * kr_min(fabsf(ior - 1) * HALF_SQRT_2, 1), kr_splat(kr_ggx_alpha(0)));
    return kr_vec(alpha[0], alpha[1], 1);
}

/* Sets up the transmission of a translucent thin wall, summing the reflections between its two
 * faces. Returns the light that those add to the reflection, as a multiple of the first face's. */
static kr_rgb mix_thin_wall(const mixer *m, kr_rgb fresnel) {
    const kr_base_slab *base = &m->slabs->base;
    float ior = kr_base_ior(m->slabs), cos_inside = kr_complement(kr_complement(m->wo[2]) / ior);
    kr_rgb transmittance = kr_exp4(kr_log4(base->tint) / kr_max(cos_inside, KR_MIN_PATH_COSINE)),
           bounce = fresnel * transmittance;
    kr_rgb passed = (1 - fresnel) * (1 - fresnel) * transmittance /
                    kr_max4(1 - bounce * bounce, kr_splat(1e-9F));
    set_ggx_lobe(m, kr_thin_wall_alpha(m->constants->base.alpha, ior),
                 passed * base->mix.translucent, -1);
    return passed * transmittance * base->mix.translucent;
}

/* Sets up the two diffuse lobes that stand for a thin wall's subsurface scattering. `arriving` is
 * the fraction of light that has passed the dielectric interface. */
static void mix_thin_subsurface(const mixer *m, kr_rgb arriving) {
    const kr_base_slab *base = &m->slabs->base;
    kr_rgb half = arriving * base->subsurface_color * (base->mix.subsurface / 2);
    float g = base->subsurface_anisotropy, roughness = base->diffuse_roughness;
    set_diffuse_lobe(m, KR_COMPONENT_SUBSURFACE_FRONT, kr_splat(1), half * (1 - g), roughness);
    set_diffuse_lobe(m, KR_COMPONENT_SUBSURFACE_BACK, kr_splat(1), half * (1 + g), roughness);
}

/* Weighs the refraction into a solid, and returns its colour. What the interface does not reflect
 * in one bounce goes on below, so refraction is scaled up to `passing`. Toward a lower index there
 * may be little refraction to scale, so it gets the same `scale` as the reflection. */
static kr_rgb mix_refraction(const mixer *m, const kr_microfacet_albedos *albedos, kr_rgb passing,
                             kr_rgb scale) {
    const kr_base_slab *base = &m->slabs->base;
    kr_rgb translucent = base->tint * base->mix.translucent,
           refracted = translucent + base->mix.subsurface;
    if (m->slabs->compensates && m->constants->base.refraction_eta > 1)
        scale = passing / kr_max4(albedos->refracted, kr_splat(MIN_REFRACTED_ALBEDO));
    m->mixture->translucent = translucent / kr_max4(refracted, kr_splat(1e-30F));
    m->mixture->base.refracted = refracted * scale;
    return refracted;
}

/* Weighs the lobes of the three dielectric bases. */
static void mix_dielectric(const mixer *m, const kr_microfacet_albedos *albedos) {
    const kr_slabs *slabs = m->slabs;
    const kr_microfacet_interface *top = &m->constants->base;
    const kr_base_mix *mix = &slabs->base.mix;
    kr_rgb scale = kr_splat(1);
    if (slabs->compensates && top->refraction_eta < 1)
        scale /= kr_max4(albedos->reflected + albedos->refracted, kr_splat(MIN_TOTAL_ALBEDO));
    kr_rgb fresnel = kr_min4(albedos->reflected * scale, kr_splat(1)), passing = 1 - fresnel;
    kr_rgb reflected = slabs->base.specular_color * (1 - mix->metal);
    mix_diffuse(m, passing);
    if (slabs->is_thin && mix->translucent > 0)
        reflected += mix_thin_wall(m, fresnel);
    if (slabs->is_thin && mix->subsurface > 0)
        mix_thin_subsurface(m, passing);
    m->mixture->base.reflected = reflected * scale;
    m->mixture->base.has_dielectric = true;

    kr_rgb min_albedo = kr_splat(kr_microfacet_is_index_matched(top) ? 0 : MIN_SAMPLED_ALBEDO);
    kr_rgb sampled = reflected * kr_max4(fresnel, min_albedo);
    if (top->refracts)
        sampled += mix_refraction(m, albedos, passing, scale) * kr_max4(passing, min_albedo);
    m->mixture->pmf[KR_COMPONENT_BASE] += kr_mean3(sampled);
}

/* Weighs the lobes as they are seen from inside a solid. A rough interface loses much of the light
 * that it traps, and scaling that up at every bounce would be noisy, so cosine lobes restore it.
 * The metal and diffuse bases touch the interior, with no dielectric interface between. */
static void mix_from_inside(const mixer *m, const kr_microfacet_albedos *albedos) {
    const kr_base_slab *base = &m->slabs->base;
    kr_microfacet_bsdf *top = &m->mixture->base;
    kr_rgb total = albedos->reflected + albedos->refracted;
    top->has_dielectric = true;
    top->has_cosine_lobes = m->slabs->compensates;
    top->missing_energy = kr_max4(1 - total, kr_splat(1e-6F));
    top->missing_reflected = kr_sum3(albedos->reflected) / kr_max(kr_sum3(total), 1e-30F);
    top->reflected = kr_splat(base->mix.translucent);
    top->refracted = base->tint * base->mix.translucent;
    m->mixture->pmf[KR_COMPONENT_BASE] = base->mix.translucent;
    mix_diffuse(m, kr_splat(1));
    if (base->mix.metal > 0)
        set_ggx_lobe(m, top->view.alpha,
                     kr_microfacet_fresnel_metal(&top->fresnel, m->wo[2]) * base->mix.metal, 1);
}

/* Light that has made a random walk through the subsurface leaves in a cosine lobe, where lights
 * are easy to sample. The interface reflects the rest nearly as a smooth one would. */
static void leave_subsurface(const mixer *m) {
    kr_rgb fresnel = kr_microfacet_fresnel_dielectric(&m->constants->base.fresnel, m->wo[2], true);
    set_ggx_lobe(m, kr_ggx_isotropic(SUBSURFACE_REFLECTION_ALPHA), fresnel, 1);
    set_diffuse_lobe(m, KR_COMPONENT_SUBSURFACE_BACK, kr_splat(1), 1 - fresnel, 0);
}

/* Sets up all the lobes of the base. */
static void mix_base(const mixer *m) {
    const kr_microfacet_interface *top = &m->constants->base;
    const kr_base_mix *mix = &m->slabs->base.mix;
    m->mixture->translucent = kr_splat(1);
    if (m->slabs->in_subsurface && !m->pdf_only) {
        leave_subsurface(m);
        return;
    }
    if (mix->diffuse == 1 && kr_microfacet_is_index_matched(top)) {
        mix_diffuse(m, kr_splat(1));
        return;
    }
    kr_microfacet_bsdf_start(&m->mixture->base, top, m->wo);
    if (mix->metal > 0)
        kr_base_metal_fresnel(m->slabs, m->color, &m->mixture->base.fresnel);
    if (mix->metal == 1 && !m->slabs->is_inside) {
        mix_metal(m, kr_mirror_albedo(top->alpha, m->wo, m->pdf_only, m->isa));
        return;
    }
    kr_microfacet_albedos albedos = kr_microfacet_albedos_of(top, m->wo, m->pdf_only, m->isa);
    if (m->slabs->is_inside) {
        mix_from_inside(m, &albedos);
        return;
    }
    mix_dielectric(m, &albedos);
    if (mix->metal > 0)
        mix_metal(m, albedos.mirror);
}

/* Turns each component's albedo into its probability. */
static void normalize_pmf(kr_lobe_mixture *mixture) {
    float *pmf = mixture->pmf, under_coat = 0;
    float visibility = kr_mean3(mixture->front.clear + mixture->front.tinted);
    for (int component = 0; component < KR_COMPONENT_COAT; component++)
        under_coat += pmf[component];
    float total = under_coat * visibility + pmf[KR_COMPONENT_COAT] + pmf[KR_COMPONENT_FUZZ];
    float scale = 1 / kr_max(total, 1e-30F);
    for (int component = 0; component < KR_COMPONENTS; component++)
        pmf[component] *= component < KR_COMPONENT_COAT ? visibility * scale : scale;
}

void kr_lobe_mixture_setup(kr_lobe_mixture *mixture, const kr_lobe_constants *constants,
                           kr_rgb color, bool pdf_only, kr_isa isa) {
    const mixer m = {constants,
                     &constants->slabs,
                     mixture,
                     color,
                     kr_above_horizon(&mixture->frames.base, mixture->frames.wo),
                     pdf_only,
                     isa};
    for (int component = 0; component < KR_COMPONENTS; component++)
        mixture->pmf[component] = 0;
    layer_coat(&m, layer_fuzz(&m));
    mix_base(&m);
    normalize_pmf(mixture);
}

kr_rgb kr_lobe_mixture_emitted(const kr_lobe_mixture *mixture, const kr_slabs *slabs) {
    bool has_fuzz = slabs->fuzz.weight > 0 && !slabs->is_inside;
    kr_rgb passing = kr_splat(has_fuzz ? 1 - mixture->fuzz.fit.albedo : 1);
    if (slabs->coat.weight == 0)
        return passing;
    return passing * kr_lerp4(kr_splat(1), kr_exp4(-2 * slabs->coat.depth), slabs->coat.weight);
}
