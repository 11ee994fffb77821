/* The layers of one patch of the surface for exact layering, in order from the viewer. A slab's
 * weight is the probability that a patch has that slab, so each random walk samples its own
 * stack. */
#pragma once

#include "bsdf/openpbr/slab_frames.h"

/* How a layer scatters. */
typedef enum kr_stack_layer_kind {
    KR_STACK_FUZZ,
    KR_STACK_DIELECTRIC,
    KR_STACK_METAL,
    KR_STACK_DIFFUSE
} kr_stack_layer_kind;

/* Anything that scatters in the stack: a slab, or the interface between two. */
typedef struct kr_stack_layer {
    kr_stack_layer_kind kind;
    int lobe;         /* The lobe of reflected light whose deepest layer is this one. */
    bool is_reversed; /* The layer's outside faces away from the viewer. */
    float roughness;  /* The roughness of fuzz or of a diffuse layer. */
    const kr_frame *frame;
    const kr_microfacet_fresnel *fresnel; /* For a dielectric or a metal. */
    kr_vec3 alpha;                        /* GGX's alpha of a dielectric or a metal. */
    kr_rgb reflected, transmitted;        /* The factors on what it reflects and transmits. */
    kr_rgb color; /* The albedo for a diffuse layer's own multiple scattering. */
    kr_rgb gap;   /* The optical depth from here to the next layer, at normal incidence. */
} kr_stack_layer;

/* The most layers: a thin wall has fuzz, a coat and an interface on both sides of its middle. */
enum { KR_MAX_STACK_LAYERS = 7 };

/* The layers that one random walk meets. */
typedef struct kr_layer_stack {
    kr_stack_layer layers[KR_MAX_STACK_LAYERS];
    const kr_slab_frames *frames;
    int count;
    int base;             /* The index of the base's first layer. */
    int transmitted_lobe; /* The lobe of the light that passes through the whole stack. */
    /* The factor on light that the base reflects, for a coat_darkening under 1. */
    kr_rgb darkening_compensation;
    kr_microfacet_fresnel coat_fresnel, base_fresnel;
} kr_layer_stack;

/* Samples a stack with the uniform number `u`. The stack points into itself and into `frames`, so
 * it cannot be copied. */
void kr_layer_stack_sample(const kr_slabs *slabs, const kr_slab_frames *frames, float u,
                           kr_layer_stack *stack);
