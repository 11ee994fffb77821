/* Hair's absorption, from its colour, melanin and dye, and from their variation between strands. */
#include "bsdf/hair/pigment.h"

#include "math/elementary.h"

/* How one renderer interprets melanin. */
typedef struct convention {
    kr_rgb eumelanin, pheomelanin; /* The absorption of each pigment at a concentration of 1. */
    float default_eumelanin, default_pheomelanin;
    bool keeps_defaults; /* Giving one pigment leaves the other at its default, and not at zero. */
} convention;

/* The pigments' absorption in d'Eon et al. 2011, which all the renderers but Cycles take. */
#define DEON_EUMELANIN 0.419F, 0.697F, 1.37F
#define DEON_PHEOMELANIN 0.187F, 0.4F, 1.05F

/* Indexed by kr_convention. */
static const convention CONVENTIONS[] = {
    [KR_CONVENTION_KERATIN] = {{DEON_EUMELANIN}, {DEON_PHEOMELANIN}, 1.3F, 0, false},
    [KR_CONVENTION_PBRT] = {{DEON_EUMELANIN}, {DEON_PHEOMELANIN}, 1.3F, 0, false},
    [KR_CONVENTION_MITSUBA] = {{DEON_EUMELANIN}, {DEON_PHEOMELANIN}, 1.3F, 0.2F, true},
    [KR_CONVENTION_CYCLES] = {{0.506F, 0.841F, 1.653F}, {0.343F, 0.733F, 1.924F}, 0, 0, false}};

/* The defaults of Cycles' Principled Hair BSDF, for its colour and its Melanin input. */
static const kr_rgb CYCLES_DEFAULT_COLOR = {0.017513F, 0.005763F, 0.002059F};
#define CYCLES_DEFAULT_MELANIN 0.8F

kr_rgb kr_absorption_of_color(kr_rgb color, float azimuthal_roughness) {
    static const float fit[] = {5.969F, -0.215F, 2.532F, -10.73F, 5.574F, 0.245F};
    kr_rgb sqrt_absorption = kr_log4(kr_max4(color, kr_splat(1e-30F))) /
                             KR_POLYNOMIAL4(kr_splat(azimuthal_roughness), fit);
    return sqrt_absorption * sqrt_absorption;
}

static bool is_given(const kr_input *input) {
    return input->map || kr_is_set(input->value[0]);
}

bool kr_pigment_is_given(const kr_pigment_params *pigment) {
    return is_given(&pigment->absorption) || is_given(&pigment->color) ||
           is_given(&pigment->eumelanin) || is_given(&pigment->pheomelanin);
}

bool kr_pigment_is_textured(const kr_pigment_params *pigment) {
    return pigment->absorption.map || pigment->color.map || pigment->eumelanin.map ||
           pigment->pheomelanin.map || pigment->melanin.map || pigment->melanin_redness.map ||
           pigment->tint.map;
}

static float scalar_or(const kr_input *input, const kr_shape_point *point, float fallback) {
    return is_given(input) ? kr_fiber_input(input, point)[0] : fallback;
}

static kr_rgb from_melanin(const convention *renderer, const kr_pigment_params *pigment,
                           const kr_shape_point *point) {
    float default_weight = renderer->keeps_defaults || !kr_pigment_is_given(pigment) ? 1 : 0;
    return renderer->eumelanin *
               scalar_or(&pigment->eumelanin, point, default_weight * renderer->default_eumelanin) +
           renderer->pheomelanin * scalar_or(&pigment->pheomelanin, point,
                                             default_weight * renderer->default_pheomelanin);
}

/* Cycles' total concentration is -ln(1 - Melanin), and Melanin Redness is the fraction of it that
 * is pheomelanin. */
static kr_rgb from_cycles_melanin(const convention *renderer, const kr_pigment_params *pigment,
                                  const kr_shape_point *point) {
    kr_float4 total = -kr_log4(
        kr_splat(kr_max(1 - scalar_or(&pigment->melanin, point, CYCLES_DEFAULT_MELANIN), 1e-4F)));
    return total * kr_lerp4(renderer->eumelanin, renderer->pheomelanin,
                            scalar_or(&pigment->melanin_redness, point, 1));
}

/* The absorption at one end of a strand, without the dye that `tint` adds. */
static kr_rgb undyed_absorption(const kr_hair_params *params, const kr_pigment_params *end,
                                const kr_shape_point *point) {
    const convention *renderer = &CONVENTIONS[params->convention];
    float roughness = (float)params->azimuthal_roughness;
    if (is_given(&end->absorption))
        return kr_fiber_input(&end->absorption, point);
    if (is_given(&end->color))
        return kr_absorption_of_color(kr_fiber_input(&end->color, point), roughness);
    if (kr_pigment_is_given(end))
        return from_melanin(renderer, end, point);
    if (params->file_color)
        return kr_absorption_of_color(point->color, roughness);
    if (is_given(&end->melanin) || is_given(&end->melanin_redness))
        return from_cycles_melanin(renderer, end, point);
    if (params->convention == KR_CONVENTION_CYCLES)
        return kr_absorption_of_color(CYCLES_DEFAULT_COLOR, roughness);
    return from_melanin(renderer, end, point);
}

kr_rgb kr_pigment_absorption(const kr_hair_params *params, const kr_pigment_params *end,
                             const kr_shape_point *point) {
    kr_rgb absorption = undyed_absorption(params, end, point);
    if (is_given(&params->root.tint))
        absorption += kr_absorption_of_color(kr_fiber_input(&params->root.tint, point),
                                             (float)params->azimuthal_roughness);
    absorption[3] = 0;
    return absorption;
}

/* The gradient from root to tip. It is linear in the square root of the absorption, which is
 * proportional to the logarithm of the colour. A gradient in the absorption itself would keep dark
 * roots dark almost to the tip. */
static kr_rgb along_strand(const kr_hair_params *params, const kr_shape_point *point) {
    kr_rgb root = kr_pigment_absorption(params, &params->root, point);
    if (!kr_pigment_is_given(&params->tip))
        return root;
    float start = (float)params->tip_blend[0], span = (float)params->tip_blend[1] - start;
    float t = kr_clamp((point->uv.u - start) / kr_max(span, 1e-6F), 0, 1);
    kr_rgb tip = kr_pigment_absorption(params, &params->tip, point);
    kr_rgb blend = kr_lerp4(kr_sqrt4(root), kr_sqrt4(tip), t);
    return blend * blend;
}

kr_rgb kr_strand_absorption(const kr_hair_params *params, const kr_shape_point *point,
                            kr_float4 u) {
    if (u[0] < params->grey_share)
        return kr_absorption_of_color(params->grey_color, (float)params->azimuthal_roughness);
    float darker = (float)params->color_variation * (2 * u[1] - 1);
    float redder = (float)params->hue_variation * (2 * u[2] - 1);
    return along_strand(params, point) * kr_vec(1 - redder, 1, 1 + redder) * (1 + darker);
}
