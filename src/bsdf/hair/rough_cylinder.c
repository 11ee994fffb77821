#include "bsdf/hair/rough_cylinder.h"

#include "bsdf/fresnel.h"
#include "bsdf/ggx.h"

/* Both ways on from a visible microfacet. Each weight is its Fresnel share, less what is masked. */
typedef struct split {
    kr_vec3 reflected, refracted;
    float reflected_weight, refracted_weight, reflectance;
} split;

static split split_at_facet(float width, float eta, kr_vec3 wo, kr_uv u) {
    kr_vec3 alpha = kr_ggx_isotropic(width);
    kr_vec3 m = kr_ggx_sample_normal(alpha, wo, u.u, u.v);
    float cosine = kr_clamp(kr_dot(wo, m), 0, 1);
    split s = {.reflected = kr_reflect(wo, m), .reflectance = kr_fresnel_dielectric(cosine, eta)};
    if (s.reflected[2] > 0)
        s.reflected_weight = s.reflectance * kr_ggx_escape(alpha, wo, s.reflected);
    s.refracted = kr_refract(wo, m, eta);
    if (s.refracted[2] < 0)
        s.refracted_weight = (1 - s.reflectance) * kr_ggx_escape(alpha, wo, -s.refracted);
    return s;
}

/* On a Fibonacci lattice. Steep facets lose the most, and u = 1 - t^2 gives them more points. */
static float measure_view(float alpha, float eta, float cosine) {
    enum { POINTS = 610, STRIDE = 377 };
    kr_vec3 wo = kr_vec(kr_complement(cosine), 0, cosine);
    float sum = 0;
    for (int i = 0; i < POINTS; i++) {
        float t = ((float)i + 0.5F) / POINTS, v = ((float)(i * STRIDE % POINTS) + 0.5F) / POINTS;
        split s = split_at_facet(alpha, eta, wo, (kr_uv){1 - t * t, v});
        sum += (s.reflected_weight + s.refracted_weight) * 2 * t;
    }
    return sum / POINTS;
}

void kr_wall_albedo_measure(kr_vec3 alphas, float ior, kr_wall_albedo *albedo) {
    for (int inside = 0; inside < 2; inside++)
        for (int view = 0; view < KR_WALL_VIEWS; view++)
            for (int lane = 0; lane < 3; lane++) {
                float coordinate = kr_max((float)view / (KR_WALL_VIEWS - 1), 1e-3F);
                float cosine = kr_min(kr_ggx_view_cosine(coordinate, alphas[lane]), 1);
                albedo->sides[inside][view][lane] =
                    measure_view(alphas[lane], inside ? 1 / ior : ior, cosine);
            }
}

static float wall_albedo(const kr_rough_cylinder *c, bool inside, float cosine) {
    kr_cell at = kr_cell_at(kr_ggx_view_coordinate(cosine, c->alpha), KR_WALL_VIEWS);
    const kr_vec3 *pair = &c->albedo->sides[inside][at.index];
    return kr_dot(kr_lerp4(pair[0], pair[1], at.across), c->albedo_weights);
}

/* Positions are kept on the unit circle, which is the ellipse with its minor axis stretched. */
static kr_vec3 to_circle(const kr_rough_cylinder *c, kr_vec3 direction) {
    return kr_vec(direction[0], direction[1] / c->aspect_ratio, 0);
}

/* False if the scale there faces away from the walk. */
static bool meet_wall(const kr_rough_cylinder *c, kr_vec3 place, kr_vec3 back, bool inside,
                      kr_wall_hit *hit) {
    float side = inside ? -1 : 1;
    hit->normal = kr_normalize(to_circle(c, place)) * side;
    kr_vec3 tilted = hit->normal * c->tilt.cos - kr_vec(0, 0, c->tilt.sin * side);
    kr_vec3 around = kr_vec(-hit->normal[1], hit->normal[0], 0);
    hit->scale = (kr_frame){around, kr_cross(tilted, around), tilted};
    hit->back = kr_to_frame(&hit->scale, back);
    return hit->back[2] > 1e-6F;
}

/* The walk between walls. */
typedef struct walker {
    kr_vec3 place, heading;
    kr_rgb weight;
    kr_rgb stray;       /* what the tilt has sent to the wrong side of the wall */
    float length;       /* travelled inside */
    float transmission; /* summed over the walls met from inside */
} walker;

/* Sends part of the light out, and the rest on inside. False if nothing goes on. */
static bool scatter(const kr_rough_cylinder *c, walker *w, bool inside, kr_uv u, kr_wall_hit *hit) {
    if (!meet_wall(c, w->place, -w->heading, inside, hit)) {
        w->stray += w->weight;
        return false;
    }
    hit->arriving = w->weight / wall_albedo(c, inside, hit->back[2]);
    split s = split_at_facet(c->alpha, inside ? 1 / c->ior : c->ior, hit->back, u);
    hit->exit = kr_from_frame(&hit->scale, inside ? s.refracted : s.reflected);
    w->heading = kr_from_frame(&hit->scale, inside ? s.reflected : s.refracted);
    kr_rgb leaving = hit->arriving * (inside ? s.refracted_weight : s.reflected_weight);
    w->weight = hit->arriving * (inside ? s.reflected_weight : s.refracted_weight);
    w->transmission += inside ? 1 - s.reflectance : 0;

    kr_vec3 outward = inside ? -hit->normal : hit->normal;
    *(kr_dot(hit->exit, outward) > 0 ? &hit->leaving : &w->stray) += leaving;
    bool goes_on = kr_dot(w->heading, outward) < -1e-6F;
    if (!goes_on)
        w->stray += w->weight;
    return goes_on && kr_max3(w->weight) > 0;
}

static void cross_fiber(const kr_rough_cylinder *c, walker *w) {
    kr_vec3 step = to_circle(c, w->heading);
    float length = -2 * kr_dot(w->place, step) / kr_dot(step, step);
    w->place = kr_normalize(w->place + step * length);
    w->length += length;
    w->weight *= kr_exp4(c->absorption * -length);
}

/* Later crossings are taken to be like the two so far, which makes a geometric series. */
static kr_rgb later_light(const kr_rough_cylinder *c, const walker *w) {
    kr_rgb crossing = kr_exp4(c->absorption * (-w->length / 2));
    float transmission = kr_max(w->transmission / 2, 1e-4F);
    return w->weight * crossing * transmission / (1 - crossing + crossing * transmission);
}

void kr_cylinder_walk_trace(const kr_rough_cylinder *c, kr_vec3 wo, float h, kr_uv first,
                            kr_random *random, kr_cylinder_walk *walk) {
    kr_vec3 view = kr_normalize_or(to_circle(c, wo), kr_vec(1, 0, 0));
    walker w = {.place = view * kr_complement(h) + kr_vec(view[1], -view[0], 0) * h,
                .heading = -wo,
                .weight = kr_splat(1)};
    for (int p = 0; p < 3; p++)
        walk->hits[p].arriving = walk->hits[p].leaving = kr_splat(0);
    bool goes_on = scatter(c, &w, false, first, &walk->hits[0]);
    for (int p = 1; p < 3 && goes_on; p++) {
        cross_fiber(c, &w);
        kr_uv u;
        u.u = kr_random_next(random);
        u.v = kr_random_next(random);
        goes_on = scatter(c, &w, true, u, &walk->hits[p]);
    }
    walk->residual = w.stray * kr_exp4(-2 * c->absorption); /* it has still to cross the fibre */
    if (goes_on)
        walk->residual += later_light(c, &w);
}

static float reflection(const kr_rough_cylinder *c, kr_vec3 wo, kr_vec3 wi) {
    kr_vec3 alpha = kr_ggx_isotropic(c->alpha), m = kr_normalize_or(wo + wi, kr_vec(0, 0, 1));
    return kr_fresnel_dielectric(kr_clamp(kr_dot(wo, m), 0, 1), c->ior) *
           kr_ggx_reflection_pdf(alpha, wo, m) * kr_ggx_escape(alpha, wo, wi);
}

/* Out of the fibre. The index cancels against the way in. */
static float refraction(const kr_rough_cylinder *c, kr_vec3 wo, kr_vec3 wi) {
    kr_vec3 alpha = kr_ggx_isotropic(c->alpha), m;
    float pdf = kr_ggx_refraction_pdf(alpha, 1 / c->ior, wo, wi, &m);
    return pdf > 0 ? (1 - kr_fresnel_dielectric(kr_dot(wo, m), 1 / c->ior)) * pdf *
                         kr_ggx_escape(alpha, wo, -wi)
                   : 0;
}

kr_rgb kr_cylinder_walk_connect(const kr_rough_cylinder *c, const kr_cylinder_walk *walk, int lobe,
                                kr_vec3 wi) {
    const kr_wall_hit *hit = &walk->hits[lobe];
    if (!(kr_max3(hit->arriving) > 0))
        return kr_splat(0);
    float outward = lobe == 0 ? 1 : -1;
    kr_vec3 local = kr_to_frame(&hit->scale, wi);
    if (local[2] * outward <= 0 || kr_dot(wi, hit->normal) * outward <= 0)
        return kr_splat(0);
    return hit->arriving * (lobe == 0 ? reflection : refraction)(c, hit->back, local);
}
