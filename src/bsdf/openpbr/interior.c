/* From OpenPBR's transmission and subsurface parameters to a medium's coefficients. */
#include "bsdf/openpbr/interior.h"

#include "bsdf/openpbr/inversion.h"
#include "bsdf/phase.h"

#define SCALAR(key) kr_surface_input(&params->key, point)[0]
#define COLOR(key) kr_surface_input(&params->key, point)

/* A floor on lengths, in scene units, which keeps the coefficients finite. */
#define MIN_LENGTH 1e-15F

static float clamp_anisotropy(float anisotropy) {
    return kr_clamp(anisotropy, -KR_MAX_ANISOTROPY, KR_MAX_ANISOTROPY);
}

/* The medium of the specification's section "Translucent base". Where scattering alone would dim
 * the light more than asked, the absorption would be negative, and grey is added to it. */
static kr_medium translucent_medium(const kr_openpbr_params *params, const kr_shape_point *point) {
    float depth = SCALAR(transmission_depth);
    if (depth == 0)
        return (kr_medium){0};
    kr_rgb scattering = COLOR(transmission_scatter);
    kr_rgb absorption = -kr_log4(COLOR(transmission_color)) - scattering;
    absorption += kr_max(kr_max3(-absorption), 0);
    depth = kr_max(depth, MIN_LENGTH);
    return (kr_medium){absorption / depth, scattering / depth,
                       clamp_anisotropy(SCALAR(transmission_scatter_anisotropy))};
}

/* The medium of the specification's section "Subsurface", with our own albedo inversion. Under a
 * physical coat, the colour is the one that the base has within the coat's medium, which the coat
 * then darkens. Approximate layering reflects light back in as a smooth interface does. */
static kr_medium subsurface_medium(const kr_openpbr_params *params, const kr_shape_point *point,
                                   const kr_slabs *slabs) {
    float darkening = slabs->coat.weight > 0 ? slabs->coat.weight * slabs->coat.darkening : 0;
    float eta = kr_base_ior(slabs) / kr_lerp(1, slabs->coat.top.ior, darkening);
    float roughness = params->layering == KR_LAYERING_EXACT ? slabs->base.top.roughness : 0;
    float g = clamp_anisotropy(slabs->base.subsurface_anisotropy);
    kr_rgb albedo = kr_invert_subsurface(slabs->base.subsurface_color, eta, roughness, g);
    kr_rgb mean_free_path =
        kr_max4(COLOR(subsurface_radius_scale) * SCALAR(subsurface_radius), kr_splat(MIN_LENGTH));
    return (kr_medium){kr_max4(1 - albedo, kr_splat(0)) / mean_free_path, albedo / mean_free_path,
                       g};
}

kr_interior kr_openpbr_interior(const kr_openpbr_params *params, const kr_shape_point *point,
                                int lobe) {
    kr_slabs slabs;
    kr_slabs_at(params, point, KR_VIEWER_OUTSIDE, &slabs);
    bool is_subsurface =
        lobe < 0 ? slabs.base.mix.subsurface > slabs.base.mix.translucent : lobe == KR_SUBSURFACE;
    return (kr_interior){is_subsurface ? subsurface_medium(params, point, &slabs)
                                       : translucent_medium(params, point),
                         slabs.base.subsurface_color,
                         kr_base_ior(&slabs) * slabs.ambient_ior,
                         (int)params->priority,
                         is_subsurface,
                         !is_subsurface || params->layering == KR_LAYERING_EXACT};
}
