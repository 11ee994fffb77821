#include "bsdf/openpbr/stack.h"

#include "bsdf/ggx.h"
#include "bsdf/openpbr/inversion.h"

/* True with the given chance. Leaves `*u` uniform again. */
static bool draw(float chance, float *u) {
    bool is_in = *u < chance;
    *u = kr_min(is_in ? *u / chance : (*u - chance) / (1 - chance), KR_BELOW_ONE);
    return is_in;
}

static kr_sheet *push(kr_stack *stack, kr_sheet_kind kind, int lobe, const kr_frame *frame) {
    kr_sheet *sheet = &stack->sheets[stack->count++];
    *sheet = (kr_sheet){kind, lobe, .frame = frame, .reflected = kr_splat(1),
                        .transmitted = kr_splat(1)};
    return sheet;
}

static kr_sheet *push_boundary(kr_stack *stack, int lobe, const kr_boundary *boundary,
                               const kr_facet *facet) {
    kr_sheet *sheet = push(stack, KR_SHEET_DIELECTRIC, lobe, &boundary->frame);
    sheet->facet = facet;
    sheet->alpha = kr_ggx_anisotropic(boundary->roughness, boundary->anisotropy);
    return sheet;
}

static kr_sheet *push_base_boundary(kr_stack *stack, const kr_base_slab *base) {
    stack->base_facet.eta = kr_eta_apart_from_one(stack->base_facet.eta);
    kr_sheet *sheet = push_boundary(stack, KR_SPECULAR, &base->top, &stack->base_facet);
    sheet->reflected = base->specular_color;
    return sheet;
}

static void push_diffuse(kr_stack *stack, const kr_base_slab *base, int lobe, kr_rgb color,
                         kr_rgb reflected, kr_rgb transmitted) {
    kr_sheet *sheet = push(stack, KR_SHEET_DIFFUSE, lobe, &base->diffuse_frame);
    sheet->roughness = base->diffuse_roughness;
    sheet->color = color;
    sheet->reflected = reflected;
    sheet->transmitted = transmitted;
}

/* Repeats the first `count` sheets in reverse, as the far side. */
static void push_mirror_image(kr_stack *stack, int count) {
    for (int i = count - 1; i >= 0; i--) {
        kr_sheet *sheet = &stack->sheets[stack->count++];
        *sheet = stack->sheets[i];
        sheet->is_reversed = true;
        sheet->lobe = sheet[-1].lobe;
        sheet->gap = i > 0 ? stack->sheets[i - 1].gap : kr_splat(0);
    }
}

static void push_glossy_diffuse(kr_stack *stack, const kr_slabs *s) {
    const kr_base_slab *base = &s->base;
    kr_rgb color = base->color, weighted = color * base->weight;
    if (!s->is_inside && (stack->base_facet.eta != 1 || base->film.weight > 0)) {
        push_base_boundary(stack, base);
        color = kr_invert_diffuse(color, stack->base_facet.eta, base->top.roughness);
        weighted = kr_invert_diffuse(weighted, stack->base_facet.eta, base->top.roughness);
    }
    push_diffuse(stack, base, KR_DIFFUSE, color, weighted / kr_max4(color, kr_splat(1e-30F)),
                 kr_splat(0));
}

/* The sum of its two sides and their difference each see the boundaries as one diffuse slab would.
 */
static void push_thin_subsurface(kr_stack *stack, const kr_base_slab *base) {
    push_base_boundary(stack, base);
    float eta = stack->base_facet.eta, roughness = base->top.roughness;
    kr_rgb sum = kr_invert_diffuse(base->subsurface_color, eta, roughness);
    kr_rgb excess =
        kr_invert_diffuse(base->subsurface_color * -base->subsurface_anisotropy, eta, roughness);
    excess = kr_min4(kr_max4(excess, -sum), sum);
    push_diffuse(stack, base, KR_SUBSURFACE, kr_splat(1), (sum + excess) / 2, (sum - excess) / 2);
    push_mirror_image(stack, stack->count - 1);
}

static void push_translucent(kr_stack *stack, const kr_slabs *s) {
    kr_sheet *sheet = push_base_boundary(stack, &s->base);
    if (s->is_thin)
        sheet->gap = -kr_log4(s->base.tint);
    else
        sheet->transmitted = s->base.tint;
    if (s->is_thin || s->is_inside)
        push_mirror_image(stack, stack->count);
    if (!s->is_inside)
        return;
    stack->count /= 2; /* only the far side is ahead */
    for (int i = 0; i < stack->count; i++)
        stack->sheets[i] = stack->sheets[stack->count + i];
}

static void push_base(kr_stack *stack, const kr_slabs *s, float u) {
    const kr_base_shares *shares = &s->base.shares;
    bool is_metal = u < shares->metal, is_opaque = is_metal || u < shares->metal + shares->diffuse;
    bool is_subsurface = shares->subsurface > 0 && u >= 1 - shares->subsurface;
    is_opaque |= shares->translucent == 0 && !is_subsurface; /* by rounding */
    if (is_opaque && s->is_inside)
        stack->count = 0;
    stack->base = s->is_inside ? 0 : stack->count;
    stack->beyond_lobe = is_subsurface || s->in_subsurface ? KR_SUBSURFACE : KR_TRANSMISSION;
    if (is_metal)
        push_boundary(stack, KR_SPECULAR, &s->base.top, &stack->base_facet)->kind = KR_SHEET_METAL;
    else if (is_opaque)
        push_glossy_diffuse(stack, s);
    else if (!is_subsurface)
        push_translucent(stack, s);
    else if (s->is_thin)
        push_thin_subsurface(stack, &s->base);
    else
        push_base_boundary(stack, &s->base);
}

void kr_stack_draw(const kr_slabs *s, float u, kr_stack *stack) {
    bool has_fuzz = draw(s->fuzz.weight, &u), has_coat = draw(s->coat.weight, &u);
    stack->count = 0;
    stack->boost = kr_splat(1);
    stack->base_facet = kr_base_facet(s, has_coat ? s->coat.top.ior : 1);
    if (has_fuzz) {
        kr_sheet *fuzz =
            push(stack, KR_SHEET_FUZZ, KR_FUZZ, has_coat ? &s->coat.top.frame : &s->base.top.frame);
        fuzz->roughness = s->fuzz.roughness;
        fuzz->reflected = s->fuzz.color;
    }
    if (has_coat) {
        stack->coat_facet = (kr_facet){.eta = kr_eta_apart_from_one(s->coat.top.ior)};
        push_boundary(stack, KR_COAT, &s->coat.top, &stack->coat_facet)->gap = s->coat.depth;
        if (s->coat.darkening < 1 && !s->is_inside)
            stack->boost = kr_lerp4(1 / kr_coat_darkening(s, 1), kr_splat(1), s->coat.darkening);
    }
    push_base(stack, s, u);
}
