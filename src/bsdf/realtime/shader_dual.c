#include "bsdf/realtime/shader_dual.h"

#include "bsdf/realtime/shader.h"
#include "math/sobol.h"

enum {
    /* The table's entries along the cosine of the inclination, at the centres of equal steps. */
    INCLINATIONS = 8,
    /* A textured shader is integrated at this many UVs along each axis. */
    UV_STEPS = 8,
    /* The directions of each integral. */
    DIRECTIONS = 512
};

/* A shader may return more light than it receives, and the series of dual scattering would then
 * diverge. So a_f + a_b is scaled down to at most this. */
#define MAX_ALBEDO 0.98F

/* Floors on an albedo that is a divisor, and on a lobe's variance. */
#define MIN_ALBEDO 1e-12F
#define MIN_VARIANCE 1e-4F

typedef struct kr_shader_dual {
    int uv_steps;
    kr_fiber_halves *entries; /* by v, then by u, then by inclination */
} kr_shader_dual;

/* The albedo of one half, and its first two moments in theta_i + theta_o. */
typedef struct moments {
    kr_rgb albedo, first, second;
} moments;

static void add_to_moments(moments *sums, kr_rgb weight, float theta_sum) {
    sums->albedo += weight;
    sums->first += weight * theta_sum;
    sums->second += weight * theta_sum * theta_sum;
}

static kr_mean_lobe lobe_of(const moments *sums, kr_rgb scale) {
    kr_rgb albedo = kr_max4(sums->albedo, kr_splat(MIN_ALBEDO)), shift = sums->first / albedo;
    return (kr_mean_lobe){sums->albedo * scale, shift,
                          kr_max4(sums->second / albedo - shift * shift, kr_splat(MIN_VARIANCE))};
}

/* Returns the sum of a shader's lobes, without its term for multiple scattering. */
static kr_rgb single_scattering(const kr_material *material, const kr_fragment *fragment,
                                kr_vec3 wi) {
    const kr_bsdf_model *model = material->model;
    kr_rgb lobes[KR_MAX_LOBES] = {{0}}, sum = {0};
    ((const kr_shader_material *)material->data)->shade(fragment, wi, lobes);
    for (int lobe = 0; model->lobe_names[lobe]; lobe++)
        if (kr_lobe_role(model, lobe) != KR_MULTIPLE)
            sum += lobes[lobe];
    return kr_is_finite3(sum) ? sum : kr_splat(0);
}

/* Integrates over the lights, for views that lean toward the root and toward the tip in turn. Light
 * at the azimuth phi counts as forward with the weight |phi| / pi, as in hair/dual_tables.h. */
static kr_fiber_halves integrate(const kr_material *material, const kr_sobol *sobol,
                                 const kr_shape_point *point, float cosine) {
    const kr_shader_material *shader = material->data;
    moments forward = {0}, backward = {0};
    for (int side = -1; side <= 1; side += 2) {
        const kr_angle theta_o = {(float)side * kr_complement(cosine), cosine};
        const kr_vec3 wo = kr_vec(theta_o.sin, 0, theta_o.cos);
        const kr_fragment fragment = kr_fragment_at(shader, point, wo);
        const kr_highlight_sampler sampler =
            kr_highlight_sampler_make(point, wo, shader->widths, shader->shifts);
        for (uint32_t i = 0; i < DIRECTIONS / 2; i++) {
            kr_vec3 wi = kr_highlight_sampler_sample(&sampler, kr_sobol_point(sobol, side > 0, i));
            kr_rgb weight = single_scattering(material, &fragment, wi) /
                            (DIRECTIONS * kr_highlight_sampler_pdf(&sampler, wi));
            kr_fiber_angles angles = kr_fiber_angles_of(&sampler.frame, wi);
            float forwardness = fabsf(angles.phi) / KR_PI,
                  sum = kr_theta_sum(angles.theta, theta_o);
            add_to_moments(&forward, weight * forwardness, sum);
            add_to_moments(&backward, weight * (1 - forwardness), sum);
        }
    }
    kr_rgb scale = MAX_ALBEDO / kr_max4(forward.albedo + backward.albedo, kr_splat(MAX_ALBEDO));
    return (kr_fiber_halves){lobe_of(&forward, scale), lobe_of(&backward, scale)};
}

kr_status kr_shader_dual_prepare(kr_material *material, kr_arena *arena, kr_error *error) {
    kr_shader_dual *dual = NULL;
    kr_sobol *sobol = NULL;
    KR_TRY(KR_ALLOC(arena, dual, 1, error));
    const bool varies = material->traits & KR_IS_TEXTURED ||
                        ((const kr_shader_material *)material->data)->has_own_textures;
    const int steps = dual->uv_steps = varies ? UV_STEPS : 1;
    KR_TRY(KR_ALLOC(arena, dual->entries, (size_t)(steps * steps * INCLINATIONS), error));
    KR_TRY(KR_ALLOC(arena, sobol, 1, error));
    kr_sobol_init(sobol);
    kr_shape_point point = {.normal = {0, 0, 1},
                            .shading_normal = {0, 0, 1},
                            .tangent = {1, 0, 0},
                            .bitangent = {0, 1, 0},
                            .uv = {0.5F, 0.5F},
                            .path.footprint = {1 / (float)steps, 1 / (float)steps}};
    kr_fiber_halves *entry = dual->entries;
    for (int v = 0; v < steps; v++)
        for (int u = 0; u < steps; u++) {
            point.root_uv =
                (kr_uv){((float)u + 0.5F) / (float)steps, ((float)v + 0.5F) / (float)steps};
            for (int i = 0; i < INCLINATIONS; i++)
                *entry++ = integrate(material, sobol, &point, ((float)i + 0.5F) / INCLINATIONS);
        }
    kr_arena_release(arena, sobol);
    material->shader_dual = dual;
    return KR_OK;
}

static kr_mean_lobe blend_lobes(const kr_mean_lobe *a, const kr_mean_lobe *b, float t) {
    return (kr_mean_lobe){kr_lerp4(a->albedo, b->albedo, t), kr_lerp4(a->shift, b->shift, t),
                          kr_lerp4(a->variance, b->variance, t)};
}

static kr_fiber_halves blend(kr_fiber_halves a, kr_fiber_halves b, float t) {
    return (kr_fiber_halves){blend_lobes(&a.forward, &b.forward, t),
                             blend_lobes(&a.backward, &b.backward, t)};
}

/* The first of the two entries around x, of `count` that are centred in equal steps from 0 to 1. */
typedef struct entry_pair {
    int first;
    float weight; /* of the second */
} entry_pair;

static entry_pair entries_around(float x, int count) {
    float place = kr_clamp(x * (float)count - 0.5F, 0, (float)(count - 1));
    int first = (int)kr_min(place, (float)(count - 2));
    return (entry_pair){first, place - (float)first};
}

static kr_fiber_halves at_inclination(const kr_shader_dual *dual, int u, int v, entry_pair pair) {
    const kr_fiber_halves *entry =
        &dual->entries[(v * dual->uv_steps + u) * INCLINATIONS + pair.first];
    return blend(entry[0], entry[1], pair.weight);
}

kr_fiber_halves kr_shader_dual_halves(const kr_material *material, const kr_shape_point *point,
                                      float cosine) {
    const kr_shader_dual *dual = material->shader_dual;
    const entry_pair inclination = entries_around(cosine, INCLINATIONS);
    if (dual->uv_steps == 1)
        return at_inclination(dual, 0, 0, inclination);
    const kr_uv uv = point->root_uv;
    const entry_pair u = entries_around(uv.u - floorf(uv.u), UV_STEPS),
                     v = entries_around(uv.v - floorf(uv.v), UV_STEPS);
    kr_fiber_halves rows[2];
    for (int i = 0; i < 2; i++)
        rows[i] = blend(at_inclination(dual, u.first, v.first + i, inclination),
                        at_inclination(dual, u.first + 1, v.first + i, inclination), u.weight);
    return blend(rows[0], rows[1], v.weight);
}

/* One half's part of the global term: its lobe, widened by the strands on the shadow path. */
static kr_rgb widened(const kr_mean_lobe *half, float theta_sum, kr_rgb variance) {
    return half->albedo *
           kr_gaussian4(theta_sum - half->shift, kr_sqrt4(half->variance + variance));
}

/* Forward-scattered light arrives from a half circle. That spreads each half of the fibre's
 * scattering into a triangle over the azimuth. */
kr_rgb kr_shader_dual_eval(const kr_fiber_halves *halves, const kr_dual_params *params,
                           kr_angle theta_o, kr_fiber_angles wi, const kr_hair_shadow *shadow) {
    const float sum = kr_theta_sum(wi.theta, theta_o), forwardness = fabsf(wi.phi) / KR_PI;
    const float projection = kr_dual_projection(wi.theta, kr_cos_theta_d(wi.theta, theta_o));
    const kr_rgb variance = shadow->is_direct ? kr_splat(0) : shadow->variance;
    kr_rgb local = {0};
    if (forwardness < 0.5F)
        local = (float)params->backward_density *
                kr_dual_local_term(halves->forward, halves->backward, sum, variance);
    if (shadow->is_direct)
        return local * projection;
    kr_rgb global = kr_lerp4(widened(&halves->backward, sum, variance),
                             widened(&halves->forward, sum, variance), forwardness) /
                    KR_PI;
    return (global + local * (float)params->shadowed_backscatter) * shadow->transmittance *
           ((float)params->forward_density * projection);
}
