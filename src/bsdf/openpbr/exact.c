/* The position-free random walk of exact layering.
 *
 * Evaluation is bidirectional: one walk starts from the viewer, and a subpath from the light is
 * transmitted straight in, layer by layer. After its last reflection, a path is only transmitted on
 * its way to the light, so the two could be connected at that reflection or at any of those
 * transmissions. Where Guo et al. weigh the connections by MIS, we connect only at the vertex that
 * scatters most widely, so that the narrow lobes are sampled. Fuzz that scatters the light on its
 * way out is always the connection. */
#include "bsdf/openpbr/exact.h"

#include "bsdf/openpbr/diffuse.h"
#include "bsdf/openpbr/layer_stack.h"
#include "bsdf/openpbr/microflakes.h"
#include "bsdf/openpbr/microsurface.h"

/* A walk whose throughput is under this plays Russian roulette, and survivors are scaled up to
 * it. */
#define ROULETTE_THRESHOLD 0.25F

/* The widths that rank diffuse layers and fuzz as wider than any microfacet lobe. */
#define DIFFUSE_WIDTH 10
#define FUZZ_WIDTH 5

/* The cosine of the most grazing direction that a walk may take. */
#define MIN_COSINE 1e-6F

/* Transforms a direction to a layer's frame, with z on the side that the walk comes from. `step` is
 * the way that the walk moves through the stack: 1 away from the viewer, and -1 toward. */
static kr_vec3 to_layer(const kr_stack_layer *layer, int step, kr_vec3 direction) {
    return kr_to_frame(layer->frame, direction) * kr_vec(1, 1, (float)step);
}

/* The inverse of to_layer. */
static kr_vec3 from_layer(const kr_stack_layer *layer, int step, kr_vec3 direction) {
    return kr_from_frame(layer->frame, direction * kr_vec(1, 1, (float)step));
}

/* A diffuse layer's BSDF times the cosine, on either side. */
static kr_rgb diffuse_value(const kr_stack_layer *layer, const kr_diffuse *brdf, kr_vec3 wi,
                            float *pdf) {
    kr_rgb value = kr_diffuse_eval(brdf, kr_vec(wi[0], wi[1], fabsf(wi[2])), pdf);
    return value * (wi[2] > 0 ? layer->reflected : layer->transmitted);
}

/* Scatters at a diffuse layer, which may transmit as well as reflect. */
static kr_layer_sample scatter_diffuse(const kr_stack_layer *layer, const kr_layer_query *query) {
    kr_diffuse brdf = kr_diffuse_make(layer->color, 1, layer->roughness, query->wo);
    float transmit_probability = kr_sum3(layer->transmitted), pdf = 0;
    transmit_probability /= kr_max(transmit_probability + kr_sum3(layer->reflected), 1e-30F);
    kr_layer_sample out = {.wi = kr_diffuse_sample(&brdf, query->u[0], query->u[1])};
    if (query->target)
        out.target_value = diffuse_value(layer, &brdf, *query->target, &pdf);
    bool transmits = query->u[2] < transmit_probability;
    out.wi[2] *= transmits ? -1 : 1;
    out.weight = diffuse_value(layer, &brdf, out.wi, &pdf);
    out.weight /=
        kr_max(pdf * (transmits ? transmit_probability : 1 - transmit_probability), 1e-30F);
    return out;
}

/* The factor on light that leaves a layer toward `wi`. Reflections from inside are not tinted. */
static kr_rgb tint(const kr_stack_layer *layer, bool from_outside, kr_vec3 wi) {
    return wi[2] < 0 ? layer->transmitted : from_outside ? layer->reflected : kr_splat(1);
}

/* Scatters at any layer: samples a direction, and estimates the value toward the query's target. */
static kr_layer_sample scatter(const kr_stack_layer *layer, int step, const kr_layer_query *query) {
    if (layer->kind == KR_STACK_DIFFUSE)
        return scatter_diffuse(layer, query);
    bool from_outside = (step > 0) != layer->is_reversed;
    kr_microsurface surface = {layer->alpha, layer->fresnel, layer->kind == KR_STACK_METAL,
                               !from_outside};
    kr_layer_sample out = layer->kind == KR_STACK_FUZZ
                              ? kr_microflakes_walk(layer->roughness, query)
                              : kr_microsurface_walk(&surface, query);
    out.weight *= tint(layer, from_outside, out.wi);
    if (query->target)
        out.target_value *= tint(layer, from_outside, *query->target);
    return out;
}

/* Roughly how widely a layer reflects or transmits, in radians. It only chooses where to connect,
 * so any measure would be unbiased. */
static float width(const kr_stack_layer *layer, bool reflects) {
    if (layer->kind == KR_STACK_DIFFUSE)
        return DIFFUSE_WIDTH;
    if (layer->kind == KR_STACK_FUZZ)
        return FUZZ_WIDTH;
    float eta = layer->fresnel->eta;
    return sqrtf(layer->alpha[0] * layer->alpha[1]) * (reflects ? 2 : 1 - kr_min(eta, 1 / eta));
}

/* The transmittance of the medium between the layer `from` and the next one along `step`. */
static kr_rgb gap_transmittance(const kr_layer_stack *stack, int from, int step,
                                kr_vec3 direction) {
    const kr_stack_layer *upper = &stack->layers[step > 0 ? from : from - 1];
    if (kr_max3(upper->gap) <= 0)
        return kr_splat(1);
    return kr_exp4(upper->gap *
                   (-1 / kr_max(fabsf(kr_dot(direction, upper->frame->z)), MIN_COSINE)));
}

/* The light subpath, as it arrives at one layer. */
typedef struct light_vertex {
    kr_vec3 wi;
    kr_rgb weight;
    float width; /* The width of the widest transmission that it has made. */
} light_vertex;

/* Transmits the light subpath through one layer, and gives it no weight if it reflects instead.
 * Each interface is sampled in the adjoint direction, so reciprocity converts the weight: k(a -> b)
 * cos_a n_a^2 is the same both ways. */
static light_vertex transmit_light(const kr_stack_layer *layer, int step, light_vertex vertex,
                                   kr_random *random) {
    kr_vec3 local = to_layer(layer, step, vertex.wi);
    if (local[2] <= 0 || layer->kind == KR_STACK_DIFFUSE || layer->kind == KR_STACK_METAL)
        return (light_vertex){0};
    if (layer->kind == KR_STACK_FUZZ)
        return (light_vertex){vertex.wi,
                              vertex.weight * kr_microflakes_transmittance(layer->roughness, local),
                              vertex.width};
    kr_layer_sample scattered =
        scatter(layer, step, &(kr_layer_query){local, NULL, kr_random_next4(random), random});
    if (scattered.wi[2] > -MIN_COSINE)
        return (light_vertex){0};
    float eta = (step > 0) != layer->is_reversed ? layer->fresnel->eta : 1 / layer->fresnel->eta;
    return (light_vertex){-from_layer(layer, step, scattered.wi),
                          vertex.weight * scattered.weight *
                              (local[2] / (-scattered.wi[2] * eta * eta)),
                          kr_max(vertex.width, width(layer, false))};
}

/* Traces the light subpath through the stack, and stores its arrival at each layer. */
static void trace_light_subpath(const kr_layer_stack *stack, kr_vec3 wi, int step,
                                kr_random *random, light_vertex *vertices) {
    int at = step > 0 ? 0 : stack->count - 1;
    vertices[at] = (light_vertex){wi, kr_splat(1), 0};
    for (int n = 1; n < stack->count; n++, at += step) {
        light_vertex next = kr_max3(vertices[at].weight) > 0
                                ? transmit_light(&stack->layers[at], step, vertices[at], random)
                                : (light_vertex){0};
        next.weight *= gap_transmittance(stack, at, step, next.wi);
        vertices[at + step] = next;
    }
}

/* The random walk from the viewer. */
typedef struct layer_walk {
    kr_layer_stack stack;
    kr_random *random;
    kr_vec3 direction;
    kr_rgb weight;
    int at;      /* The index of the layer that it meets next. */
    int step;    /* 1 if it moves away from the viewer, and -1 if toward. */
    int deepest; /* The furthest layer that it has met, which names its lobe. */
    float width; /* The width of the widest scattering since, and including, the last reflection. */
    int steps;   /* The number of layers that it has met. */
} layer_walk;

/* Samples which layers this patch of the surface has, and starts a walk at the first. */
static void start_walk(layer_walk *walk, const kr_slabs *slabs, const kr_slab_frames *frames,
                       float u, kr_random *random) {
    kr_layer_stack_sample(slabs, frames, u, &walk->stack);
    walk->random = random;
    walk->direction = -frames->wo;
    walk->weight = kr_splat(1);
    walk->at = walk->deepest = walk->steps = 0;
    walk->step = 1;
    walk->width = 0;
}

/* Whether the walk is still in the stack, and has not been absorbed. */
static bool is_within(const layer_walk *walk) {
    return walk->at >= 0 && walk->at < walk->stack.count && kr_max3(walk->weight) > 0;
}

/* Ends a walk of low throughput, or a very long one, at random and without bias. */
static void russian_roulette(layer_walk *walk) {
    float survival = kr_max3(walk->weight) / ROULETTE_THRESHOLD;
    if (kr_long_walk_roulette(walk->steps++, &walk->weight, walk->random) && survival < 1)
        walk->weight *= kr_random_next(walk->random) < survival ? 1 / survival : 0;
}

/* Scatters the walk at one layer, and returns what that layer sends toward `target`, if there is
 * one. Where the normals of two layers differ, light that would meet one from behind grazes it
 * instead. */
static kr_rgb advance(layer_walk *walk, kr_float4 u, const kr_vec3 *target) {
    const kr_stack_layer *layer = &walk->stack.layers[walk->at];
    kr_vec3 wo = to_layer(layer, walk->step, -walk->direction);
    if (wo[2] < MIN_COSINE)
        wo = kr_normalize(kr_vec(wo[0], wo[1], MIN_COSINE));
    kr_layer_sample scattered =
        scatter(layer, walk->step, &(kr_layer_query){wo, target, u, walk->random});
    kr_rgb target_value = walk->weight * scattered.target_value;
    bool reflects = scattered.wi[2] > 0;
    walk->deepest = walk->at > walk->deepest ? walk->at : walk->deepest;
    walk->width =
        kr_max(scattered.is_unscattered ? 0 : width(layer, reflects), reflects ? 0 : walk->width);
    walk->direction = from_layer(layer, walk->step, scattered.wi);
    walk->weight *= scattered.weight;
    walk->step = reflects ? -walk->step : walk->step;
    walk->at += walk->step;
    if (is_within(walk)) {
        walk->weight *=
            gap_transmittance(&walk->stack, walk->at - walk->step, walk->step, walk->direction);
        russian_roulette(walk);
    }
    return target_value;
}

/* Adds a contribution to the total, and to the lobe of the deepest layer that the walk met. */
static void add_contribution(const layer_walk *walk, bool is_reflected, kr_rgb light,
                             kr_bsdf_value *value) {
    const kr_layer_stack *stack = &walk->stack;
    if (is_reflected && walk->deepest >= stack->base)
        light *= stack->darkening_compensation;
    value->lobes[is_reflected ? stack->layers[walk->deepest].lobe : stack->transmitted_lobe] +=
        light;
    value->total += light;
}

/* Whether to connect the walk to the light subpath at the walk's next layer. `inward` is the light
 * subpath's `step`. */
static bool should_connect(const layer_walk *walk, const light_vertex *vertex, int inward) {
    const kr_stack_layer *layer = &walk->stack.layers[walk->at];
    bool reflects = walk->step == inward,
         is_last = walk->at == (inward > 0 ? 0 : walk->stack.count - 1);
    float own = width(layer, reflects);
    if (layer->kind == KR_STACK_FUZZ && is_last)
        return true;
    return kr_max3(vertex->weight) > 0 && own >= vertex->width && (reflects || own > walk->width);
}

void kr_exact_eval(const kr_slabs *slabs, const kr_slab_frames *frames, kr_vec3 wi,
                   kr_random *random, kr_bsdf_value *value) {
    *value = (kr_bsdf_value){0};
    layer_walk walk;
    start_walk(&walk, slabs, frames, kr_random_next(random), random);
    int inward = kr_dot(wi, frames->normal) > 0 ? 1 : -1;
    if (inward < 0 && slabs->base.mix.translucent + slabs->base.mix.subsurface == 0)
        return;
    light_vertex vertices[KR_MAX_STACK_LAYERS];
    trace_light_subpath(&walk.stack, wi, inward, random, vertices);
    while (is_within(&walk)) {
        const light_vertex *vertex = &vertices[walk.at];
        kr_vec3 target = to_layer(&walk.stack.layers[walk.at], walk.step, vertex->wi);
        bool connects =
            should_connect(&walk, vertex, inward) && target[2] * (float)(walk.step * inward) > 0;
        kr_rgb target_value = advance(&walk, kr_random_next4(random), connects ? &target : NULL);
        add_contribution(&walk, inward > 0, target_value * vertex->weight, value);
    }
}

/* The stratified numbers `u` choose the layers, the first reflection or transmission, and the first
 * direction from the deepest layer. */
bool kr_exact_sample(const kr_slabs *slabs, const kr_slab_frames *frames, kr_float4 u,
                     kr_random *random, kr_bsdf_sample *out) {
    layer_walk walk;
    start_walk(&walk, slabs, frames, u[3], random);
    for (bool has_pair = true; is_within(&walk);) {
        bool takes_pair = has_pair && walk.at == walk.stack.count - 1;
        kr_int4 stratified = {-takes_pair, -takes_pair, -(walk.steps == 0)};
        has_pair &= !takes_pair;
        advance(&walk, kr_select4(stratified, u, kr_random_next4(random)), NULL);
    }
    *out = (kr_bsdf_sample){.wi = walk.direction};
    add_contribution(&walk, walk.at < 0, walk.weight, &out->value);
    return kr_max3(walk.weight) > 0 &&
           kr_dot(walk.direction, frames->normal) * (float)walk.step < 0;
}

/* The base emits the same power under a coat as without one, so its radiance there, as seen from
 * outside, is lower by the square of the coat's index of refraction. */
kr_rgb kr_exact_emitted(const kr_slabs *slabs, const kr_slab_frames *frames, kr_random *random) {
    layer_walk walk;
    start_walk(&walk, slabs, frames, kr_random_next(random), random);
    kr_rgb seen = {0};
    while (is_within(&walk)) {
        if (walk.at == walk.stack.base && walk.step > 0)
            seen += walk.weight;
        advance(&walk, kr_random_next4(random), NULL);
    }
    float ior_above = walk.stack.base_fresnel.ior_above;
    if (ior_above == 1)
        return seen;
    return seen / (ior_above * ior_above) *
           kr_lerp4(1 / kr_coat_emission_factor(slabs), kr_splat(1), slabs->coat.darkening);
}
