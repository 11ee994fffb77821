/* To evaluate, one walk starts from the viewer, and another goes straight in from the light. After
 * its last reflection, a path only passes sheets on its way to the light. It could be joined at
 * that reflection or at any of those passages; we join it at whichever scatters most widely, so
 * that the narrow ones are sampled. Fuzz that scatters the light on its way out is always the join.
 */
#include "bsdf/openpbr/exact.h"

#include "bsdf/openpbr/diffuse.h"
#include "bsdf/openpbr/microflakes.h"
#include "bsdf/openpbr/microsurface.h"
#include "bsdf/openpbr/stack.h"

#define ROULETTE 0.25F /* a lighter walk plays to get back up to this */

/* `step` is the way that light travels: 1 away from the viewer, and -1 toward. */
static kr_vec3 to_sheet(const kr_sheet *sheet, int step, kr_vec3 w) {
    return kr_to_frame(sheet->frame, w) * kr_vec(1, 1, (float)step);
}

static kr_vec3 from_sheet(const kr_sheet *sheet, int step, kr_vec3 w) {
    return kr_from_frame(sheet->frame, w * kr_vec(1, 1, (float)step));
}

static kr_rgb diffuse_value(const kr_sheet *sheet, const kr_diffuse *shape, kr_vec3 wi,
                            float *pdf) {
    kr_rgb value = kr_diffuse_eval(shape, kr_vec(wi[0], wi[1], fabsf(wi[2])), pdf);
    return value * (wi[2] > 0 ? sheet->reflected : sheet->transmitted);
}

static kr_passage visit_diffuse(const kr_sheet *sheet, const kr_arrival *a) {
    kr_diffuse shape = kr_diffuse_make(sheet->color, 1, sheet->roughness, a->wo);
    float through = kr_sum3(sheet->transmitted), pdf = 0;
    through /= kr_max(through + kr_sum3(sheet->reflected), 1e-30F);
    kr_passage out = {.wi = kr_diffuse_sample(&shape, a->u[0], a->u[1])};
    if (a->target)
        out.connected = diffuse_value(sheet, &shape, *a->target, &pdf);
    bool passes = a->u[2] < through;
    out.wi[2] *= passes ? -1 : 1;
    out.weight = diffuse_value(sheet, &shape, out.wi, &pdf);
    out.weight /= kr_max(pdf * (passes ? through : 1 - through), 1e-30F);
    return out;
}

static kr_rgb tint(const kr_sheet *sheet, bool from_outside, kr_vec3 wi) {
    return wi[2] < 0 ? sheet->transmitted : from_outside ? sheet->reflected : kr_splat(1);
}

static kr_passage visit(const kr_sheet *sheet, int step, const kr_arrival *a) {
    if (sheet->kind == KR_SHEET_DIFFUSE)
        return visit_diffuse(sheet, a);
    bool from_outside = (step > 0) != sheet->is_reversed;
    kr_microsurface surface = {sheet->alpha, sheet->facet, sheet->kind == KR_SHEET_METAL,
                               !from_outside};
    kr_passage out = sheet->kind == KR_SHEET_FUZZ ? kr_microflakes_walk(sheet->roughness, a)
                                                  : kr_microsurface_walk(&surface, a);
    out.weight *= tint(sheet, from_outside, out.wi);
    if (a->target)
        out.connected *= tint(sheet, from_outside, *a->target);
    return out;
}

/* Roughly in radians. Any measure would be unbiased. */
static float width(const kr_sheet *sheet, bool reflects) {
    if (sheet->kind == KR_SHEET_DIFFUSE)
        return 10;
    if (sheet->kind == KR_SHEET_FUZZ)
        return 5;
    float eta = sheet->facet->eta;
    return sqrtf(sheet->alpha[0] * sheet->alpha[1]) * (reflects ? 2 : 1 - kr_min(eta, 1 / eta));
}

/* Between the sheet `from` and the next one along `step`. */
static kr_rgb cross_gap(const kr_stack *stack, int from, int step, kr_vec3 w) {
    const kr_sheet *upper = &stack->sheets[step > 0 ? from : from - 1];
    if (kr_max3(upper->gap) <= 0)
        return kr_splat(1);
    return kr_exp4(upper->gap * (-1 / kr_max(fabsf(kr_dot(w, upper->frame->z)), 1e-6F)));
}

/* The light as one sheet receives it. */
typedef struct beam {
    kr_vec3 wi;
    kr_rgb weight;
    float width; /* of the widest passage that it has made */
} beam;

/* The walk from the light samples each boundary backward, so reciprocity turns its weight round:
 * k(a -> b) cos_a n_a^2 is the same both ways. */
static beam pass_inward(const kr_sheet *sheet, int step, beam b, kr_random *random) {
    kr_vec3 local = to_sheet(sheet, step, b.wi);
    if (local[2] <= 0 || sheet->kind == KR_SHEET_DIFFUSE || sheet->kind == KR_SHEET_METAL)
        return (beam){0};
    if (sheet->kind == KR_SHEET_FUZZ)
        return (beam){b.wi, b.weight * kr_microflakes_clear(sheet->roughness, local), b.width};
    kr_passage p = visit(sheet, step, &(kr_arrival){local, NULL, kr_random_next4(random), random});
    if (p.wi[2] > -1e-6F)
        return (beam){0};
    float eta = (step > 0) != sheet->is_reversed ? sheet->facet->eta : 1 / sheet->facet->eta;
    return (beam){-from_sheet(sheet, step, p.wi),
                  b.weight * p.weight * (local[2] / (-p.wi[2] * eta * eta)),
                  kr_max(b.width, width(sheet, false))};
}

static void shine(const kr_stack *stack, kr_vec3 wi, int step, kr_random *random, beam *beams) {
    int at = step > 0 ? 0 : stack->count - 1;
    beams[at] = (beam){wi, kr_splat(1), 0};
    for (int n = 1; n < stack->count; n++, at += step) {
        beam next = kr_max3(beams[at].weight) > 0
                        ? pass_inward(&stack->sheets[at], step, beams[at], random)
                        : (beam){0};
        next.weight *= cross_gap(stack, at, step, next.wi);
        beams[at + step] = next;
    }
}

typedef struct walk {
    kr_stack stack;
    kr_random *random;
    kr_vec3 heading;
    kr_rgb weight;
    int at, step, deepest;
    float width; /* of the widest scattering since, and including, the last reflection */
    int steps;
} walk;

static void start(walk *w, const kr_slabs *slabs, float u, kr_random *random) {
    kr_stack_draw(slabs, u, &w->stack);
    w->random = random;
    w->heading = -slabs->wo;
    w->weight = kr_splat(1);
    w->at = w->deepest = w->steps = 0;
    w->step = 1;
    w->width = 0;
}

static bool is_within(const walk *w) {
    return w->at >= 0 && w->at < w->stack.count && kr_max3(w->weight) > 0;
}

static void play_roulette(walk *w) {
    float chance = kr_max3(w->weight) / ROULETTE;
    if (kr_outlasts(w->steps++, &w->weight, w->random) && chance < 1)
        w->weight *= kr_random_next(w->random) < chance ? 1 / chance : 0;
}

/* Visits one sheet, and returns what it sends toward the target. Where the normals of two sheets
 * differ, light that would meet one from behind grazes it instead. */
static kr_rgb advance(walk *w, kr_float4 u, const kr_vec3 *target) {
    const kr_sheet *sheet = &w->stack.sheets[w->at];
    kr_vec3 wo = to_sheet(sheet, w->step, -w->heading);
    if (wo[2] < 1e-6F)
        wo = kr_normalize(kr_vec(wo[0], wo[1], 1e-6F));
    kr_passage p = visit(sheet, w->step, &(kr_arrival){wo, target, u, w->random});
    kr_rgb connected = w->weight * p.connected;
    bool reflects = p.wi[2] > 0;
    w->deepest = w->at > w->deepest ? w->at : w->deepest;
    w->width = kr_max(p.is_unscattered ? 0 : width(sheet, reflects), reflects ? 0 : w->width);
    w->heading = from_sheet(sheet, w->step, p.wi);
    w->weight *= p.weight;
    w->step = reflects ? -w->step : w->step;
    w->at += w->step;
    if (is_within(w)) {
        w->weight *= cross_gap(&w->stack, w->at - w->step, w->step, w->heading);
        play_roulette(w);
    }
    return connected;
}

static void add_light(const walk *w, bool is_reflected, kr_rgb light, kr_bsdf_value *value) {
    const kr_stack *stack = &w->stack;
    if (is_reflected && w->deepest >= stack->base)
        light *= stack->boost;
    value->lobes[is_reflected ? stack->sheets[w->deepest].lobe : stack->beyond_lobe] += light;
    value->total += light;
}

/* `inward` is the step from the light. */
static bool is_join(const walk *w, const beam *b, int inward) {
    const kr_sheet *sheet = &w->stack.sheets[w->at];
    bool reflects = w->step == inward, is_last = w->at == (inward > 0 ? 0 : w->stack.count - 1);
    float own = width(sheet, reflects);
    if (sheet->kind == KR_SHEET_FUZZ && is_last)
        return true;
    return kr_max3(b->weight) > 0 && own >= b->width && (reflects || own > w->width);
}

void kr_exact_eval(const kr_slabs *slabs, kr_vec3 wi, kr_random *random, kr_bsdf_value *value) {
    *value = (kr_bsdf_value){0};
    walk w;
    start(&w, slabs, kr_random_next(random), random);
    int inward = kr_dot(wi, slabs->normal) > 0 ? 1 : -1;
    if (inward < 0 && slabs->base.shares.translucent + slabs->base.shares.subsurface == 0)
        return;
    beam beams[KR_MAX_SHEETS];
    shine(&w.stack, wi, inward, random, beams);
    while (is_within(&w)) {
        const beam *b = &beams[w.at];
        kr_vec3 target = to_sheet(&w.stack.sheets[w.at], w.step, b->wi);
        bool joins = is_join(&w, b, inward) && target[2] * (float)(w.step * inward) > 0;
        kr_rgb connected = advance(&w, kr_random_next4(random), joins ? &target : NULL);
        add_light(&w, inward > 0, connected * b->weight, value);
    }
}

/* The stratified numbers go to the first choice, and to the first direction from the deepest sheet.
 */
bool kr_exact_sample(const kr_slabs *slabs, kr_float4 u, kr_random *random, kr_bsdf_sample *out) {
    walk w;
    start(&w, slabs, u[3], random);
    for (bool has_pair = true; is_within(&w);) {
        bool takes_pair = has_pair && w.at == w.stack.count - 1;
        kr_int4 stratified = {-takes_pair, -takes_pair, -(w.steps == 0)};
        has_pair &= !takes_pair;
        advance(&w, kr_select4(stratified, u, kr_random_next4(random)), NULL);
    }
    *out = (kr_bsdf_sample){.wi = w.heading};
    add_light(&w, w.at < 0, w.weight, &out->value);
    return kr_max3(w.weight) > 0 && kr_dot(w.heading, slabs->normal) * (float)w.step < 0;
}

/* The base gives off the same power under a coat as without, so its radiance there is lower, as
 * seen from outside, by the square of the coat's index. */
kr_rgb kr_exact_emitted(const kr_slabs *slabs, kr_random *random) {
    walk w;
    start(&w, slabs, kr_random_next(random), random);
    kr_rgb seen = {0};
    while (is_within(&w)) {
        if (w.at == w.stack.base && w.step > 0)
            seen += w.weight;
        advance(&w, kr_random_next4(random), NULL);
    }
    float above = w.stack.base_facet.above;
    if (above == 1)
        return seen;
    return seen / (above * above) *
           kr_lerp4(1 / kr_coat_emission_factor(slabs), kr_splat(1), slabs->coat.darkening);
}
