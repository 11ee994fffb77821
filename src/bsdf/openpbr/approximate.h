/* Approximate layering: a mixture of lobes, each dimmed by the directional albedo of the slabs
 * above it. This is the albedo scaling of the OpenPBR specification's sections "Layering" and
 * "Reduction to a mixture of lobes", with the formulas of its section "Coat". It conserves energy,
 * but is not reciprocal. */
#pragma once

#include "bsdf/openpbr/diffuse.h"
#include "bsdf/openpbr/fuzz.h"
#include "bsdf/openpbr/lobe_constants.h"
#include "bsdf/openpbr/slab_frames.h"
#include "math/elementary.h"

/* A GGX reflection without a Fresnel factor. It stands for the transmission of a thin wall, and for
 * reflections inside a solid. */
typedef struct kr_ggx_lobe {
    kr_ggx_view view;
    kr_rgb weight; /* The factor on the lobe, which includes any energy compensation. */
    float side;    /* 1 to reflect, or -1 to mirror the lobe to the far side. */
} kr_ggx_lobe;

/* The coat's reflection, and what the coat absorbs. */
typedef struct kr_coat_lobe {
    kr_ggx_view view;
    kr_rgb depth; /* The optical depth of one crossing at normal incidence. */
    float ior;
    float weight; /* The factor on the reflection, for the coat's weight and for the fuzz. */
} kr_coat_lobe;

/* The fuzz's reflection. */
typedef struct kr_fuzz_lobe {
    kr_frame frame;
    kr_rgb color;
    kr_fuzz_fit fit; /* Its albedo includes the fuzz's weight. */
} kr_fuzz_lobe;

/* The factor by which the fuzz and the coat dim the base's lobes, on one side of the surface. It is
 * `clear`, plus `tinted` times the coat's tint along wi. */
typedef struct kr_base_visibility {
    kr_rgb clear, tinted;
} kr_base_visibility;

/* The components of the mixture that can be sampled. Those before the coat lie under it, and the
 * first three are diffuse. */
enum {
    KR_COMPONENT_DIFFUSE,          /* The diffuse base. */
    KR_COMPONENT_SUBSURFACE_FRONT, /* The diffuse reflection of a thin wall's subsurface. */
    KR_COMPONENT_SUBSURFACE_BACK,  /* The diffuse transmission out of any subsurface. */
    KR_COMPONENT_BASE,             /* The base's microfacet reflection and refraction. */
    KR_COMPONENT_GGX_LOBE,         /* The kr_ggx_lobe. */
    KR_COMPONENT_COAT,
    KR_COMPONENT_FUZZ,
    KR_COMPONENTS
};

/* The BSDF of approximate layering at one hit. A lobe whose probability is 0 may be left unset. */
typedef struct kr_lobe_mixture {
    kr_slab_frames frames;
    float pmf[KR_COMPONENTS];       /* The probability of sampling each component. */
    bool has_tinted_coat;           /* There is a coat, and it absorbs light. */
    kr_base_visibility front, back; /* For light on the viewer's side, and on the far side. */
    /* The fraction of the base's refraction that is transmission, not subsurface. */
    kr_rgb translucent;
    kr_diffuse diffuse[KR_COMPONENT_BASE]; /* The diffuse components, with their weights. */
    kr_microfacet_bsdf base;
    kr_coat_lobe coat;
    kr_ggx_lobe ggx_lobe;
    kr_fuzz_lobe fuzz;
} kr_lobe_mixture;

/* Computes the mixture for the view in `mixture->frames`, which must be filled in, and for a base
 * of this `color`. With `pdf_only` it takes short cuts that leave only the pdf usable, which exact
 * layering needs for MIS. Albedos that no table holds are integrated under `isa`. */
void kr_lobe_mixture_setup(kr_lobe_mixture *mixture, const kr_lobe_constants *constants,
                           kr_rgb color, bool pdf_only, kr_isa isa);

/* The GGX alpha of the light that passes a thin wall, from the alpha and the index of refraction of
 * its faces. */
kr_vec3 kr_thin_wall_alpha(kr_vec3 alpha, float ior);

/* Evaluates the mixture and its pdf, as kr_bsdf_model's `eval` does. */
void kr_lobe_mixture_eval(const kr_lobe_mixture *mixture, kr_vec3 wi, kr_bsdf_value *value);

/* Samples one component, and evaluates the whole mixture for the sampled direction. */
bool kr_lobe_mixture_sample(const kr_lobe_mixture *mixture, kr_float4 u, kr_random *random,
                            kr_bsdf_sample *sample);

/* The fraction of the base's emission that reaches the viewer: the specification's lerp(1,
 * coat_color, coat_weight), less what the fuzz reflects. */
kr_rgb kr_lobe_mixture_emitted(const kr_lobe_mixture *mixture, const kr_slabs *slabs);

/* A floor on the cosine of a path through a coat or a thin wall, which keeps its length finite. */
#define KR_MIN_PATH_COSINE 1e-3F

/* The coat's transmittance in one crossing, along the refraction of a direction that has this
 * cosine to its normal (the specification's section "View-dependent absorption"). */
static inline kr_rgb kr_coat_tint(const kr_coat_lobe *coat, float cosine) {
    float sine = kr_complement(cosine) / coat->ior;
    return kr_exp4(coat->depth * (-1 / kr_max(kr_complement(sine), KR_MIN_PATH_COSINE)));
}
