/* A Smith surface is a half space of facets (Dupuy, Heitz and d'Eon 2016). A ray's depth in it is
 * -ln of the share of the surface that lies below the ray. The walk turns its frame over whenever
 * it crosses, so that it is always above. */
#include "bsdf/openpbr/microsurface.h"

#include "bsdf/ggx.h"

typedef struct walker {
    kr_vec3 back; /* toward where it came from */
    float depth, side;
    bool is_below;
} walker;

static kr_vec3 turned(kr_vec3 w, float side) {
    return w * kr_vec(1, 1, side);
}

static float depth_from_beyond(float depth) {
    float share = depth < 1e-3F ? depth : 1 - kr_exp4(kr_splat(-depth))[0];
    return -kr_log4(kr_splat(share))[0];
}

static float escape(kr_vec3 alpha, kr_vec3 wi, float depth) {
    return kr_exp4(kr_splat(-depth * kr_ggx_facing_area(alpha, -wi) / kr_max(wi[2], 1e-12F)))[0];
}

static kr_rgb reflectance(const kr_microsurface *s, const walker *w, kr_vec3 m) {
    float cosine = kr_clamp(kr_dot(w->back, m), 0, 1);
    return s->is_metal ? kr_facet_metal(s->facet, cosine)
                       : kr_facet_dielectric(s->facet, cosine, w->is_below);
}

static float eta_ahead(const kr_microsurface *s, const walker *w) {
    return w->is_below ? 1 / s->facet->eta : s->facet->eta;
}

/* For the first facet, the chance of escaping upward is averaged over the depth: G2 / G1. */
static kr_rgb connect(const kr_microsurface *s, const walker *w, kr_vec3 target, bool is_first) {
    kr_vec3 wi = turned(target, w->side), m = kr_normalize_or(w->back + wi, kr_vec(0, 0, -1));
    if (wi[2] > 0 && m[2] <= 0)
        return kr_splat(0);
    if (wi[2] > 0)
        return reflectance(s, w, m) * kr_ggx_reflection_pdf(s->alpha, w->back, m) *
               (is_first ? kr_ggx_escape(s->alpha, w->back, wi) : escape(s->alpha, wi, w->depth));
    float pdf = s->is_metal ? 0 : kr_ggx_refraction_pdf(s->alpha, eta_ahead(s, w), w->back, wi, &m);
    if (pdf == 0)
        return kr_splat(0);
    return (1 - reflectance(s, w, m)) * (pdf * escape(s->alpha, -wi, depth_from_beyond(w->depth)));
}

/* Returns the weight of the turn. */
static kr_rgb scatter(const kr_microsurface *s, walker *w, kr_float4 u) {
    kr_vec3 m = kr_ggx_sample_normal(s->alpha, w->back, u[0], u[1]);
    kr_rgb fresnel = reflectance(s, w, m);
    float chance = s->is_metal ? 1 : kr_sum3(fresnel) / 3;
    if (u[2] < chance) {
        w->back = -kr_reflect(w->back, m);
        return fresnel / chance;
    }
    *w = (walker){turned(-kr_refract(w->back, m, eta_ahead(s, w)), -1), depth_from_beyond(w->depth),
                  -w->side, !w->is_below};
    return (1 - fresnel) / (1 - chance);
}

kr_passage kr_microsurface_walk(const kr_microsurface *s, const kr_arrival *arrival) {
    walker w = {arrival->wo, 0, 1, s->from_below};
    kr_passage out = {.weight = kr_splat(1)};
    float flight = arrival->u[3];
    for (int steps = 0; kr_outlasts(steps, &out.weight, arrival->random); steps++) {
        float area = kr_max(kr_ggx_facing_area(s->alpha, w.back), 1e-20F);
        w.depth += kr_free_flight(flight) * w.back[2] / area;
        if (w.depth < 0)
            break;
        if (arrival->target)
            out.connected += out.weight * connect(s, &w, *arrival->target, steps == 0);
        out.weight *= scatter(s, &w, steps ? kr_random_next4(arrival->random) : arrival->u);
        flight = kr_random_next(arrival->random);
    }
    out.wi = kr_normalize(turned(-w.back, w.side));
    return out;
}
