/* Approximate layering: a sum of lobes, each dimmed by the albedo of the slabs above it as the
 * viewer sees them. That is the specification's albedo scaling, with its formulas for what a coat
 * does. It conserves energy, but is not reciprocal. */
#pragma once

#include "bsdf/openpbr/diffuse.h"
#include "bsdf/openpbr/fuzz.h"
#include "bsdf/openpbr/interface.h"
#include "bsdf/openpbr/slabs.h"
#include "math/elementary.h"

/* A GGX reflection of unit albedo, times `weight`. With a `side` of -1 it is mirrored, to pass
 * through a sheet. */
typedef struct kr_blur {
    kr_vec3 alpha;
    kr_rgb weight;
    float side;
} kr_blur;

/* What can be sampled. */
enum {
    KR_PART_DIFFUSE,
    KR_PART_FRONT,
    KR_PART_BACK,
    KR_PART_BASE,
    KR_PART_BLUR,
    KR_PART_COAT,
    KR_PART_FUZZ,
    KR_PARTS
};

typedef struct kr_lobes {
    kr_slabs slabs;
    kr_frame fuzz_frame;
    kr_fuzz_fit fuzz;
    kr_interface coat, base;
    kr_blur blur;
    kr_diffuse diffuse;
    kr_diffuse scattered; /* white: a thin wall's subsurface, or the way out of a solid's */
    kr_rgb front, back;   /* its weight on each side */
    kr_rgb translucent;   /* the share of the base's refraction that is not the subsurface's */
    kr_rgb bare, coated;  /* how much of the base is seen past the coat, and through it */
    kr_rgb darkening;
    float chances[KR_PARTS];
} kr_lobes;

/* `lobes->slabs` must be filled in. `roughly` gives only a density, to guide exact layering. */
void kr_lobes_setup(kr_lobes *lobes, bool roughly);

/* The boundary of the base, with the coat's roughening, and before its lobes are weighed. */
void kr_base_interface(const kr_slabs *slabs, kr_interface *top);

/* The GGX alpha of the light that passes a thin wall, from the alpha and index of its faces. */
kr_vec3 kr_sheet_alpha(kr_vec3 alpha, float ior);

void kr_lobes_eval(const kr_lobes *lobes, kr_vec3 wi, kr_bsdf_value *value);
bool kr_lobes_sample(const kr_lobes *lobes, kr_float4 u, kr_random *random, kr_bsdf_sample *sample);

/* The share of the base's emission that reaches the viewer: the specification's
 * lerp(1, coat_color, coat_weight), less what the fuzz reflects. */
kr_rgb kr_lobes_emitted(const kr_lobes *lobes);

/* What the coat lets through along w, in one crossing. */
static inline kr_rgb kr_coat_tint(const kr_coat_slab *coat, kr_vec3 w) {
    float sine = kr_complement(kr_dot(w, coat->top.frame.z)) / coat->top.ior;
    return kr_exp4(coat->depth * (-1 / kr_max(kr_complement(sine), 1e-3F)));
}
