/* Evaluating and sampling the lobes. No light passes the true surface but by transmission. */
#include "bsdf/openpbr/approximate.h"

#include "bsdf/ggx.h"

static kr_vec3 mirrored(kr_vec3 w, float side) {
    return w * kr_vec(1, 1, side);
}

static kr_rgb eval_blur(const kr_lobes *l, kr_vec3 local, float *pdf) {
    kr_vec3 wo = l->base.wo, wi = mirrored(local, l->blur.side);
    *pdf = kr_ggx_reflection_pdf(l->blur.alpha, wo, kr_normalize_or(wo + wi, kr_vec(0, 0, 1)));
    return l->blur.weight * (*pdf * kr_ggx_escape(l->blur.alpha, wo, wi));
}

static void eval_glossy(const kr_lobes *l, kr_vec3 wi, float side, kr_bsdf_value *value) {
    kr_vec3 local = kr_to_frame(&l->slabs.base.top.frame, wi);
    if (local[2] * side <= 0)
        return;
    float pdf = 0;
    kr_rgb sum = {0};
    if (l->chances[KR_PART_BASE] > 0) {
        sum += kr_interface_eval(&l->base, local, &pdf);
        value->pdf += l->chances[KR_PART_BASE] * pdf;
    }
    if (l->chances[KR_PART_BLUR] > 0 && l->blur.side == side) {
        sum += eval_blur(l, local, &pdf);
        value->pdf += l->chances[KR_PART_BLUR] * pdf;
    }
    if (side > 0) {
        value->lobes[KR_SPECULAR] = sum;
        return;
    }
    value->lobes[KR_TRANSMISSION] = sum * l->translucent;
    value->lobes[KR_SUBSURFACE] = sum * (1 - l->translucent);
}

static void eval_diffuse(const kr_lobes *l, kr_vec3 wi, float side, kr_bsdf_value *value) {
    kr_vec3 local = mirrored(kr_to_frame(&l->slabs.base.diffuse_frame, wi), side);
    if (local[2] <= 0)
        return;
    float pdf = 0, chance = l->chances[side > 0 ? KR_PART_FRONT : KR_PART_BACK];
    if (side > 0 && l->chances[KR_PART_DIFFUSE] > 0) {
        value->lobes[KR_DIFFUSE] = kr_diffuse_eval(&l->diffuse, local, &pdf);
        value->pdf += l->chances[KR_PART_DIFFUSE] * pdf;
    }
    if (chance > 0) {
        value->lobes[KR_SUBSURFACE] +=
            kr_diffuse_eval(&l->scattered, local, &pdf) * (side > 0 ? l->front : l->back);
        value->pdf += chance * pdf;
    }
}

/* Light from the far side has crossed a coat too, unless that side is the bulk. */
static kr_rgb seen_of_base(const kr_lobes *l, kr_vec3 wi, float side) {
    const kr_slabs *s = &l->slabs;
    if (s->coat.weight == 0)
        return l->bare;
    kr_rgb tint = kr_coat_tint(&s->coat, wi);
    if (s->is_inside)
        return side > 0 ? l->bare : kr_lerp4(l->bare, tint, s->coat.weight);
    return l->bare + l->coated * (side > 0 || s->is_thin ? tint * l->darkening : kr_splat(1));
}

static void eval_top(const kr_lobes *l, kr_vec3 wi, kr_bsdf_value *value) {
    float pdf = 0;
    if (l->chances[KR_PART_COAT] > 0) {
        value->lobes[KR_COAT] =
            kr_interface_eval(&l->coat, kr_to_frame(&l->slabs.coat.top.frame, wi), &pdf);
        value->pdf += l->chances[KR_PART_COAT] * pdf;
    }
    if (l->chances[KR_PART_FUZZ] > 0) {
        pdf = kr_fuzz_pdf(&l->fuzz, kr_to_frame(&l->fuzz_frame, wi));
        value->lobes[KR_FUZZ] = l->slabs.fuzz.color * (l->fuzz.albedo * pdf);
        value->pdf += l->chances[KR_PART_FUZZ] * pdf;
    }
}

void kr_lobes_eval(const kr_lobes *l, kr_vec3 wi, kr_bsdf_value *value) {
    *value = (kr_bsdf_value){0};
    float side = kr_dot(wi, l->slabs.normal) > 0 ? 1 : -1;
    eval_glossy(l, wi, side, value);
    eval_diffuse(l, wi, side, value);
    kr_rgb seen = seen_of_base(l, wi, side);
    for (int lobe = 0; lobe < KR_COAT; lobe++)
        value->total += value->lobes[lobe] *= seen;
    if (side > 0)
        eval_top(l, wi, value);
    value->total += value->lobes[KR_COAT] + value->lobes[KR_FUZZ];
}

/* Gives the direction in the part's own frame, and returns that frame; NULL if the light is lost.
 */
static const kr_frame *sample_part(const kr_lobes *l, int part, kr_float4 u, kr_random *random,
                                   kr_vec3 *wi) {
    const kr_base_slab *base = &l->slabs.base;
    switch (part) {
    case KR_PART_BASE:
        return kr_interface_sample(&l->base, u, random, wi) ? &base->top.frame : NULL;
    case KR_PART_COAT:
        return kr_interface_sample(&l->coat, u, random, wi) ? &l->slabs.coat.top.frame : NULL;
    case KR_PART_FUZZ:
        *wi = kr_fuzz_sample(&l->fuzz, u[0], u[1]);
        return &l->fuzz_frame;
    case KR_PART_BLUR:
        *wi = kr_reflect(l->base.wo, kr_ggx_sample_normal(l->blur.alpha, l->base.wo, u[0], u[1]));
        *wi = mirrored(*wi, l->blur.side);
        return (*wi)[2] * l->blur.side > 0 ? &base->top.frame : NULL;
    default:
        *wi = kr_diffuse_sample(part == KR_PART_DIFFUSE ? &l->diffuse : &l->scattered, u[0], u[1]);
        *wi = mirrored(*wi, part == KR_PART_BACK ? -1 : 1);
        return &base->diffuse_frame;
    }
}

bool kr_lobes_sample(const kr_lobes *l, kr_float4 u, kr_random *random, kr_bsdf_sample *out) {
    int part = 0;
    while (part < KR_PARTS && u[2] >= l->chances[part])
        u[2] -= l->chances[part++];
    if (part == KR_PARTS)
        return false;
    u[2] /= l->chances[part];
    kr_vec3 local;
    const kr_frame *frame = sample_part(l, part, u, random, &local);
    if (!frame)
        return false;
    out->wi = kr_from_frame(frame, local);
    if (!(kr_dot(out->wi, l->slabs.normal) * local[2] > 0))
        return false;
    kr_lobes_eval(l, out->wi, &out->value);
    return out->value.pdf > 0;
}
