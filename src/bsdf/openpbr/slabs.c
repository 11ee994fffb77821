/* Evaluating OpenPBR's parameters at a point, and the specification's formulas for dispersion and
 * for the coat's darkening. */
#include "bsdf/openpbr/slabs.h"

#include "math/elementary.h"

#define SCALAR(key) kr_surface_input(&params->key, point)[0]
#define COLOR(key) kr_surface_input(&params->key, point)

/* The range of a relative index of refraction. */
#define MIN_RELATIVE_IOR 1e-2F
#define MAX_RELATIVE_IOR 1e2F

/* The wavelengths of the Fraunhofer lines that define the Abbe number, in nanometres. */
#define FRAUNHOFER_C 656.3F
#define FRAUNHOFER_D 587.6F
#define FRAUNHOFER_F 486.1F

/* The coat's largest internal reflectance, which keeps the series of reflections finite. */
#define MAX_INTERNAL_REFLECTANCE 0.9999F

bool kr_openpbr_is_solid(const kr_openpbr_params *params) {
    return !params->geometry_thin_walled && (kr_input_is_used(&params->transmission_weight) ||
                                             kr_input_is_used(&params->subsurface_weight));
}

static float relative_ior(const kr_slabs *slabs, float ior) {
    return kr_clamp(ior / slabs->ambient_ior, MIN_RELATIVE_IOR, MAX_RELATIVE_IOR);
}

/* The base's index of refraction at the path's wavelength, by Cauchy's equation (the
 * specification's section "Translucent base"). specular_ior is the index at the d line, and the
 * Abbe number gives its rise from the C line to the F line. */
static float dispersed_ior(const kr_openpbr_params *params, const kr_shape_point *point) {
    float ior = SCALAR(specular_ior), wavelength = point->path.wavelength;
    if (wavelength == 0 || params->geometry_thin_walled || SCALAR(transmission_weight) == 0)
        return ior;
    float rise = (ior - 1) * SCALAR(transmission_dispersion_scale) /
                 kr_max(SCALAR(transmission_dispersion_abbe_number), 1);
    return ior + rise * (1 / kr_square(wavelength) - 1 / kr_square(FRAUNHOFER_D)) /
                     (1 / kr_square(FRAUNHOFER_F) - 1 / kr_square(FRAUNHOFER_C));
}

static void read_coat(const kr_openpbr_params *params, const kr_shape_point *point,
                      kr_slabs *slabs) {
    kr_coat_slab *coat = &slabs->coat;
    coat->weight = SCALAR(coat_weight);
    coat->top.ior = 1;
    if (coat->weight == 0)
        return;
    coat->depth = kr_log4(COLOR(coat_color)) * -0.5F;
    coat->darkening = SCALAR(coat_darkening);
    coat->top.roughness = SCALAR(coat_roughness);
    coat->top.anisotropy = SCALAR(coat_roughness_anisotropy);
    coat->top.ior = relative_ior(slabs, SCALAR(coat_ior));
}

/* Multiplies out the nested mixes. From inside, the subsurface base is a way out just as the
 * translucent one is. Light that has walked through the subsurface may leave anywhere, so that its
 * colour does not depend on the mix. */
static kr_base_mix read_mix(const kr_openpbr_params *params, const kr_shape_point *point,
                            const kr_slabs *slabs) {
    if (slabs->in_subsurface)
        return (kr_base_mix){.translucent = 1};
    float metal = SCALAR(base_metalness), translucent = (1 - metal) * SCALAR(transmission_weight);
    float opaque = 1 - metal - translucent, subsurface = opaque * SCALAR(subsurface_weight);
    if (slabs->is_inside)
        return (kr_base_mix){metal, translucent + subsurface, 0, opaque - subsurface};
    return (kr_base_mix){metal, translucent, subsurface, opaque - subsurface};
}

static void read_base(const kr_openpbr_params *params, const kr_shape_point *point,
                      kr_slabs *slabs) {
    kr_base_slab *base = &slabs->base;
    base->mix = read_mix(params, point, slabs);
    base->color = COLOR(base_color);
    base->weight = SCALAR(base_weight);
    base->diffuse_roughness = SCALAR(base_diffuse_roughness);
    base->specular_color = kr_min4(COLOR(specular_color), kr_splat(1));
    base->specular_weight = SCALAR(specular_weight);
    base->subsurface_color = COLOR(subsurface_color);
    base->subsurface_anisotropy = SCALAR(subsurface_scatter_anisotropy);
    bool tints = slabs->is_thin || (SCALAR(transmission_depth) == 0 && !slabs->in_subsurface);
    base->tint = tints ? COLOR(transmission_color) : kr_splat(1);

    base->film = (kr_thin_film){.weight = SCALAR(thin_film_weight)};
    if (base->film.weight > 0) {
        float thickness = SCALAR(thin_film_thickness) * slabs->ambient_ior;
        base->film = (kr_thin_film){thickness > 0 ? base->film.weight : 0,
                                    relative_ior(slabs, SCALAR(thin_film_ior)), thickness};
    }

    base->top.roughness = SCALAR(specular_roughness);
    base->top.anisotropy = SCALAR(specular_roughness_anisotropy);
    base->top.ior = relative_ior(slabs, dispersed_ior(params, point));
}

void kr_slabs_at(const kr_openpbr_params *params, const kr_shape_point *point,
                 kr_viewer_place place, kr_slabs *slabs) {
    slabs->ambient_ior = point->path.ambient_ior > 0 ? point->path.ambient_ior : 1;
    slabs->is_thin = params->geometry_thin_walled;
    slabs->compensates = params->energy_compensation;
    slabs->is_inside = place != KR_VIEWER_OUTSIDE;
    slabs->in_subsurface = place == KR_VIEWER_IN_SUBSURFACE;
    slabs->fuzz.weight = SCALAR(fuzz_weight);
    if (slabs->fuzz.weight > 0) {
        slabs->fuzz.color = COLOR(fuzz_color);
        slabs->fuzz.roughness = SCALAR(fuzz_roughness);
    }
    read_coat(params, point, slabs);
    read_base(params, point, slabs);
}

float kr_weighted_eta(float eta, float weight) {
    float amplitude =
        kr_clamp((eta - 1) / (eta + 1) * sqrtf(weight), -KR_MAX_AMPLITUDE, KR_MAX_AMPLITUDE);
    return (1 + amplitude) / (1 - amplitude);
}

void kr_base_metal_fresnel(const kr_slabs *slabs, kr_rgb color, kr_microfacet_fresnel *fresnel) {
    const kr_base_slab *base = &slabs->base;
    fresnel->metal = kr_metal_fresnel_make(color * base->weight, base->specular_color);
    fresnel->metal_weight = kr_min(base->specular_weight, 1); /* Metal takes at most 1. */
    if (base->film.weight > 0) {
        kr_metal_complex_ior(fresnel->metal.f0, base->specular_color, &fresnel->metal_n,
                             &fresnel->metal_k);
        fresnel->metal_n /= slabs->ambient_ior;
        fresnel->metal_k /= slabs->ambient_ior;
    }
}

void kr_base_fresnel(const kr_slabs *slabs, float ior_above, kr_microfacet_fresnel *fresnel) {
    const kr_base_slab *base = &slabs->base;
    fresnel->eta = kr_weighted_eta(base->top.ior / ior_above, base->specular_weight);
    fresnel->film = base->film;
    fresnel->ior_above = fresnel->incident_ior = ior_above;
    fresnel->ior_below = ior_above * fresnel->eta;
}

float kr_base_ior(const kr_slabs *slabs) {
    float ior = slabs->base.top.ior, weight = slabs->base.specular_weight,
          coat = slabs->coat.top.ior;
    return kr_lerp(kr_weighted_eta(ior, weight), coat * kr_weighted_eta(ior / coat, weight),
                   slabs->coat.weight);
}

/* The average Fresnel reflectance for uniform radiance, by the midpoint rule. From the denser side
 * it follows by reciprocity. */
static float mean_fresnel(float eta) {
    enum { STEPS = 12 };
    float mean = 0;
    for (int i = 0; i < STEPS; i++) {
        float cosine = ((float)i + 0.5F) / STEPS;
        mean += kr_fresnel_dielectric(cosine, kr_max(eta, 1 / eta)) * cosine * (2.F / STEPS);
    }
    return eta >= 1 ? mean : 1 - (1 - mean) * eta * eta;
}

/* The Fresnel reflectance of the dielectric base at normal incidence, under the coat. */
static float base_reflectance(const kr_slabs *slabs) {
    float eta = slabs->base.top.ior / slabs->coat.top.ior;
    return kr_fresnel_dielectric(1, kr_weighted_eta(eta, slabs->base.specular_weight));
}

/* Light that the base transmits does not count as lost, since its own medium darkens it. */
kr_coat_interreflection kr_coat_interreflection_of(const kr_slabs *slabs) {
    const kr_base_slab *base = &slabs->base;
    float ior = slabs->coat.top.ior, reflectance = base_reflectance(slabs);
    float diffuse = base->mix.diffuse * (1 - reflectance);
    kr_rgb lost = kr_splat(diffuse + base->mix.metal);
    if (slabs->is_thin)
        lost += (1 - base->subsurface_color) * (base->mix.subsurface * (1 - reflectance));
    float dielectric_roughness = kr_lerp(1, base->top.roughness, reflectance);
    return (kr_coat_interreflection){
        .black_albedo = 1 - lost,
        .albedo_per_color =
            base->weight * (diffuse + base->mix.metal * kr_min(base->specular_weight, 1)),
        .base_roughness = kr_lerp(dielectric_roughness, base->top.roughness, base->mix.metal),
        .mean_reflectance = mean_fresnel(1 / ior),
        .ior = ior};
}

static kr_rgb base_albedo(const kr_coat_interreflection *interreflection, kr_rgb color) {
    return interreflection->black_albedo + color * interreflection->albedo_per_color;
}

kr_rgb kr_coat_darkening(const kr_coat_interreflection *interreflection, kr_rgb color,
                         float cosine) {
    float internal_reflectance =
        kr_lerp(kr_fresnel_dielectric(cosine, interreflection->ior),
                interreflection->mean_reflectance, interreflection->base_roughness);
    internal_reflectance = kr_min(internal_reflectance, MAX_INTERNAL_REFLECTANCE);
    return (1 - internal_reflectance) /
           (1 - base_albedo(interreflection, color) * internal_reflectance);
}

kr_rgb kr_coat_emission_factor(const kr_slabs *slabs) {
    kr_coat_interreflection interreflection = kr_coat_interreflection_of(slabs);
    float reflectance = kr_min(interreflection.mean_reflectance, MAX_INTERNAL_REFLECTANCE);
    return 1 / (kr_square(interreflection.ior) *
                (1 - base_albedo(&interreflection, slabs->base.color) * reflectance));
}
