/* Sampling which layers a patch of an OpenPBR surface has. */
#include "bsdf/openpbr/layer_stack.h"

#include "bsdf/ggx.h"
#include "bsdf/openpbr/inversion.h"

/* Returns true with the given probability, and remaps `*u` so that it is uniform again. */
static bool sample_bernoulli(float probability, float *u) {
    bool is_in = *u < probability;
    *u = kr_min(is_in ? *u / probability : (*u - probability) / (1 - probability), KR_BELOW_ONE);
    return is_in;
}

/* Appends a layer that tints nothing. */
static kr_stack_layer *push(kr_layer_stack *stack, kr_stack_layer_kind kind, int lobe,
                            const kr_frame *frame) {
    kr_stack_layer *layer = &stack->layers[stack->count++];
    *layer = (kr_stack_layer){kind, lobe, .frame = frame, .reflected = kr_splat(1),
                              .transmitted = kr_splat(1)};
    return layer;
}

/* Appends a rough dielectric interface. */
static kr_stack_layer *push_interface(kr_layer_stack *stack, int lobe,
                                      const kr_slab_interface *interface,
                                      const kr_microfacet_fresnel *fresnel) {
    kr_stack_layer *layer = push(stack, KR_STACK_DIELECTRIC, lobe,
                                 lobe == KR_COAT ? &stack->frames->coat : &stack->frames->base);
    layer->fresnel = fresnel;
    layer->alpha = kr_ggx_anisotropic(interface->roughness, interface->anisotropy);
    return layer;
}

static kr_stack_layer *push_base_interface(kr_layer_stack *stack, const kr_base_slab *base) {
    stack->base_fresnel.eta = kr_eta_apart_from_one(stack->base_fresnel.eta);
    kr_stack_layer *layer = push_interface(stack, KR_SPECULAR, &base->top, &stack->base_fresnel);
    layer->reflected = base->specular_color;
    return layer;
}

static void push_diffuse(kr_layer_stack *stack, const kr_base_slab *base, int lobe, kr_rgb color,
                         kr_rgb reflected, kr_rgb transmitted) {
    kr_stack_layer *layer = push(stack, KR_STACK_DIFFUSE, lobe, &stack->frames->diffuse);
    layer->roughness = base->diffuse_roughness;
    layer->color = color;
    layer->reflected = reflected;
    layer->transmitted = transmitted;
}

/* Appends the first `count` layers again in reverse, as the far side of the surface. */
static void push_mirror_image(kr_layer_stack *stack, int count) {
    for (int i = count - 1; i >= 0; i--) {
        kr_stack_layer *layer = &stack->layers[stack->count++];
        *layer = stack->layers[i];
        layer->is_reversed = true;
        layer->lobe = layer[-1].lobe;
        layer->gap = i > 0 ? stack->layers[i - 1].gap : kr_splat(0);
    }
}

/* Appends a diffuse layer under a dielectric interface. The albedo is inverted, so that the base
 * looks like its colour from outside. */
static void push_glossy_diffuse(kr_layer_stack *stack, const kr_slabs *slabs) {
    const kr_base_slab *base = &slabs->base;
    kr_rgb color = base->color, weighted = color * base->weight;
    if (!slabs->is_inside && (stack->base_fresnel.eta != 1 || base->film.weight > 0)) {
        push_base_interface(stack, base);
        color = kr_invert_diffuse(color, stack->base_fresnel.eta, base->top.roughness);
        weighted = kr_invert_diffuse(weighted, stack->base_fresnel.eta, base->top.roughness);
    }
    push_diffuse(stack, base, KR_DIFFUSE, color, weighted / kr_max4(color, kr_splat(1e-30F)),
                 kr_splat(0));
}

/* Appends a thin wall's subsurface: a diffuse layer that reflects and transmits, between two
 * interfaces. The sum of its two sides and their difference each see the interfaces as one diffuse
 * slab would, so each is inverted on its own. */
static void push_thin_subsurface(kr_layer_stack *stack, const kr_base_slab *base) {
    push_base_interface(stack, base);
    float eta = stack->base_fresnel.eta, roughness = base->top.roughness;
    kr_rgb sum = kr_invert_diffuse(base->subsurface_color, eta, roughness);
    kr_rgb excess =
        kr_invert_diffuse(base->subsurface_color * -base->subsurface_anisotropy, eta, roughness);
    excess = kr_min4(kr_max4(excess, -sum), sum);
    push_diffuse(stack, base, KR_SUBSURFACE, kr_splat(1), (sum + excess) / 2, (sum - excess) / 2);
    push_mirror_image(stack, stack->count - 1);
}

/* Appends the translucent base: one interface for a solid, or two for a thin wall. From inside a
 * solid, the layers come in reverse order. */
static void push_translucent(kr_layer_stack *stack, const kr_slabs *slabs) {
    kr_stack_layer *layer = push_base_interface(stack, &slabs->base);
    if (slabs->is_thin)
        layer->gap = -kr_log4(slabs->base.tint);
    else
        layer->transmitted = slabs->base.tint;
    if (slabs->is_thin || slabs->is_inside)
        push_mirror_image(stack, stack->count);
    if (!slabs->is_inside)
        return;
    stack->count /= 2; /* Only the mirror image is ahead of the walk. */
    for (int i = 0; i < stack->count; i++)
        stack->layers[i] = stack->layers[stack->count + i];
}

/* Chooses one kind of base with the uniform number `u`, and appends its layers. */
static void push_base(kr_layer_stack *stack, const kr_slabs *slabs, float u) {
    const kr_base_mix *mix = &slabs->base.mix;
    bool is_metal = u < mix->metal, is_opaque = is_metal || u < mix->metal + mix->diffuse;
    bool is_subsurface = mix->subsurface > 0 && u >= 1 - mix->subsurface;
    is_opaque |= mix->translucent == 0 && !is_subsurface; /* Rounding may leave a gap. */
    if (is_opaque && slabs->is_inside)
        stack->count = 0;
    stack->base = slabs->is_inside ? 0 : stack->count;
    stack->transmitted_lobe =
        is_subsurface || slabs->in_subsurface ? KR_SUBSURFACE : KR_TRANSMISSION;
    if (is_metal)
        push_interface(stack, KR_SPECULAR, &slabs->base.top, &stack->base_fresnel)->kind =
            KR_STACK_METAL;
    else if (is_opaque)
        push_glossy_diffuse(stack, slabs);
    else if (!is_subsurface)
        push_translucent(stack, slabs);
    else if (slabs->is_thin)
        push_thin_subsurface(stack, &slabs->base);
    else
        push_base_interface(stack, &slabs->base);
}

void kr_layer_stack_sample(const kr_slabs *slabs, const kr_slab_frames *frames, float u,
                           kr_layer_stack *stack) {
    bool has_fuzz = sample_bernoulli(slabs->fuzz.weight, &u),
         has_coat = sample_bernoulli(slabs->coat.weight, &u);
    stack->frames = frames;
    stack->count = 0;
    stack->darkening_compensation = kr_splat(1);
    kr_base_fresnel(slabs, has_coat ? slabs->coat.top.ior : 1, &stack->base_fresnel);
    if (slabs->base.mix.metal > 0)
        kr_base_metal_fresnel(slabs, slabs->base.color, &stack->base_fresnel);
    if (has_fuzz) {
        kr_stack_layer *fuzz =
            push(stack, KR_STACK_FUZZ, KR_FUZZ, has_coat ? &frames->coat : &frames->base);
        fuzz->roughness = slabs->fuzz.roughness;
        fuzz->reflected = slabs->fuzz.color;
    }
    if (has_coat) {
        stack->coat_fresnel =
            (kr_microfacet_fresnel){.eta = kr_eta_apart_from_one(slabs->coat.top.ior)};
        push_interface(stack, KR_COAT, &slabs->coat.top, &stack->coat_fresnel)->gap =
            slabs->coat.depth;
        if (slabs->coat.darkening < 1 && !slabs->is_inside) {
            kr_coat_interreflection interreflection = kr_coat_interreflection_of(slabs);
            stack->darkening_compensation =
                kr_lerp4(1 / kr_coat_darkening(&interreflection, slabs->base.color, 1), kr_splat(1),
                         slabs->coat.darkening);
        }
    }
    push_base(stack, slabs, u);
}
