#include "integrator/manifold/manifold_walk.h"

/* A walk has converged once its next step would turn neither end of the path by this many radians.
 * Floats allow little less. */
#define TOLERANCE 3e-4F

/* The longest step of Newton's method, in radians at the receiver. */
#define MAX_STEP 0.5F

/* Bounds on the chains traced in one walk, on how often one step is halved, and on how often a seed
 * is turned to escape total internal reflection. */
enum { MAX_TRACES = 24, MAX_HALVINGS = 5, MAX_SEED_TURNS = 5 };

/* The finite differences turn a direction or a normal by about this many radians. */
#define DIFFERENCE_ANGLE 2e-3F

/* On a textured surface they move no farther than this in UV, which is under a texel. */
#define DIFFERENCE_UV 2e-4F

/* A ray ends at a local light's distance if its cosine to the light is above this. Otherwise it is
 * passing the light by, and glass beyond may still bend it back. */
#define AIMED_COSINE 0.85F

/* How a ray's origin and direction change as the first direction turns toward one axis. */
typedef struct differential {
    kr_vec3 origin, direction;
} differential;

typedef enum outcome { TRACED, FAILED, REFLECTED_TOTALLY } outcome;

kr_ray kr_manifold_first_ray(const kr_manifold *m, kr_vec3 direction) {
    const kr_receiver *receiver = m->receiver;
    return receiver->at
               ? kr_walk_spawn_ray(m->walk, receiver->at, direction, INFINITY)
               : kr_ray_from((kr_line){receiver->position, direction}, INFINITY, m->walk->ray.seed);
}

kr_uv kr_manifold_microfacet(const kr_manifold *m, int index) {
    kr_random random = kr_random_stream(m->microfacet_key, (uint64_t)index);
    float u = kr_random_next(&random);
    return (kr_uv){u, kr_random_next(&random)};
}

/* The change in the refracted direction `wi` if the point and the view were these. Zero if light
 * would then not pass. */
static kr_vec3 change_in_refraction(const kr_material *material, const kr_shape_point *point,
                                    kr_vec3 wo, kr_uv microfacet, kr_vec3 wi) {
    kr_specular_transmission lobe;
    kr_vec3 other;
    return material->model->specular_transmission(material->data, point, wo, &lobe) &&
                   kr_specular_sample(&lobe, microfacet, &other)
               ? other - wi
               : kr_splat(0);
}

/* The derivative of `wi` as the arriving ray turns at the rate `turn`. Near the critical angle the
 * difference is taken on the side where light still passes. */
static kr_vec3 derivative_by_view(const kr_interaction *at, kr_uv microfacet, kr_vec3 wi,
                                  kr_vec3 turn) {
    float rate = kr_length(turn);
    if (!(rate > 1e-12F))
        return kr_splat(0);
    float step = DIFFERENCE_ANGLE / rate;
    step *= kr_dot(turn, at->point.shading_normal) * kr_dot(at->wo, at->point.shading_normal) > 0
                ? -1
                : 1;
    kr_vec3 wo = kr_normalize(at->wo - turn * step);
    return change_in_refraction(at->material, &at->point, wo, microfacet, wi) / step;
}

/* The derivative of `wi` as the point moves over the surface at `velocity`. The step starts as what
 * suits a surface of curvature 1 / `length`, and shrinks to suit the real one. */
static kr_vec3 derivative_by_position(const kr_interaction *at, kr_uv microfacet, kr_vec3 wi,
                                      kr_vec3 velocity, float length) {
    enum { MAX_SHRINKS = 4 };
    float speed = kr_length(velocity);
    if (!(speed > 1e-20F))
        return kr_splat(0);
    bool is_textured = at->material->traits & KR_IS_TEXTURED;
    float step = DIFFERENCE_ANGLE * length / speed;
    for (int shrinks = 0;; shrinks++) {
        kr_shape_point moved = kr_interaction_nearby(at, velocity * step);
        float excess =
            kr_length(moved.shading_normal - at->point.shading_normal) / DIFFERENCE_ANGLE;
        if (is_textured)
            excess = kr_max(excess, kr_max(fabsf(moved.uv.u - at->point.uv.u),
                                           fabsf(moved.uv.v - at->point.uv.v)) /
                                        DIFFERENCE_UV);
        if (excess == 0 && !is_textured) /* flat */
            return kr_splat(0);
        if (excess < 2 || shrinks == MAX_SHRINKS)
            return change_in_refraction(at->material, &moved, at->wo, microfacet, wi) / step;
        step /= excess;
    }
}

/* Carries a differential along `distance` to a boundary, and through it. */
static void refract_differential(const kr_interaction *at, kr_uv microfacet, kr_vec3 wi,
                                 float distance, float path_length, differential *d) {
    kr_vec3 moved = d->origin + d->direction * distance;
    d->origin = moved - at->wo * (kr_dot(moved, at->face_normal) / kr_dot(at->wo, at->face_normal));
    d->direction = derivative_by_view(at, microfacet, wi, d->direction) +
                   derivative_by_position(at, microfacet, wi, d->origin, path_length);
}

/* How the direction to the light changes as the point that it is sampled from moves. */
static kr_vec3 light_derivative(const kr_manifold *m, kr_vec3 from, const kr_light_sample *sample,
                                kr_vec3 velocity) {
    float speed = kr_length(velocity);
    if (!m->light->is_local || !(speed > 1e-20F))
        return kr_splat(0);
    float step = DIFFERENCE_ANGLE * sample->reach / speed;
    kr_light_sample moved;
    return m->light->sample(m->light, from + velocity * step, m->light_numbers, &moved)
               ? (moved.direction - sample->direction) / step
               : kr_splat(0);
}

static void measure_error(const kr_manifold *m, kr_line last, const kr_light_sample *sample,
                          const differential d[2], kr_refracted_path *path) {
    kr_frame axes = kr_frame_about(last.direction);
    kr_vec3 target = kr_to_frame(&axes, sample->direction);
    float sine = hypotf(target[0], target[1]);
    float angle_per_sine = sine > 1e-6F ? atan2f(sine, target[2]) / sine : 1;
    for (int j = 0; j < 2; j++) {
        kr_vec3 turn = d[j].direction - light_derivative(m, last.origin, sample, d[j].origin);
        path->jacobian[0][j] = kr_dot(turn, axes.x);
        path->jacobian[1][j] = kr_dot(turn, axes.y);
        path->error[j] = sine > 1e-6F || target[2] > 0 ? target[j] * angle_per_sine : KR_PI;
    }
}

/* Follows one direction through every boundary before the light. After a total internal reflection,
 * `*escape` is the normal of that boundary, on its far side. */
static outcome trace(const kr_manifold *m, kr_vec3 direction, kr_refracted_path *path,
                     kr_vec3 *escape) {
    const kr_tracer *tracer = m->walk->tracer;
    const kr_interaction *receiver = m->receiver->at;
    *path = (kr_refracted_path){.frame = kr_frame_about(direction)};
    differential d[2] = {{.direction = path->frame.x}, {.direction = path->frame.y}};
    kr_ray first = kr_manifold_first_ray(m, direction);
    kr_shadow_ray shadow;
    kr_shadow_ray_start(&shadow, &first, &m->walk->media);
    shadow.wavelength = m->wavelength;
    if (receiver && kr_is_solid(receiver) && kr_interaction_crosses(receiver, direction))
        kr_media_cross(&shadow.media, tracer->world, receiver, KR_TRANSMISSION);
    for (;; path->refractions++) {
        kr_line line = shadow.ray.line;
        kr_light_sample sample;
        bool sees_light = m->light->sample(m->light, line.origin, m->light_numbers, &sample);
        if (sees_light && kr_dot(sample.direction, line.direction) > AIMED_COSINE)
            shadow.ray.reach = sample.reach;
        float start = shadow.length;
        kr_specular_vertex vertex;
        m->walk->counts->shadow_rays++;
        if (kr_shadow_ray_follow(tracer->accel, tracer->world, KR_SUBSET_REFRACTIVE, NULL, &shadow,
                                 &vertex) != KR_SHADOW_DEFLECTED) {
            if (!sees_light || path->refractions == 0)
                return FAILED;
            measure_error(m, line, &sample, d, path);
            return TRACED;
        }
        const kr_interaction *at = &vertex.at;
        kr_uv microfacet = kr_manifold_microfacet(m, path->refractions);
        kr_vec3 wi;
        if (path->refractions == KR_MAX_REFRACTIONS)
            return FAILED;
        if (!kr_specular_sample(&vertex.lobe, microfacet, &wi) || !kr_interaction_crosses(at, wi)) {
            *escape = -vertex.lobe.frame.z;
            return REFLECTED_TOTALLY;
        }
        if (path->refractions == 0)
            path->first_length = shadow.length;
        for (int j = 0; j < 2; j++)
            refract_differential(at, microfacet, wi, shadow.length - start, shadow.length, &d[j]);
        if (kr_is_solid(at))
            kr_media_cross(&shadow.media, tracer->world, at, vertex.lobe.lobe);
        shadow.ray = kr_interaction_ray(at, wi, INFINITY);
    }
}

/* A bound on how many times faster than the first direction either end of the path can turn. */
static float magnification(const kr_refracted_path *path) {
    const float(*j)[2] = path->jacobian;
    return kr_max(
        sqrtf(j[0][0] * j[0][0] + j[0][1] * j[0][1] + j[1][0] * j[1][0] + j[1][1] * j[1][1]), 1);
}

static float error_of(const kr_refracted_path *path) {
    return hypotf(path->error[0], path->error[1]);
}

/* The turn of the first direction that would remove the error, were the path linear. */
static kr_vec3 newton_step(const kr_refracted_path *path) {
    const float(*j)[2] = path->jacobian, *e = path->error;
    kr_vec3 step = kr_vec(j[1][1] * e[0] - j[0][1] * e[1], j[0][0] * e[1] - j[1][0] * e[0], 0);
    return kr_from_frame(&path->frame, step / (j[0][0] * j[1][1] - j[0][1] * j[1][0]));
}

/* From inside water, the straight line to a low sun is reflected totally. The refracted path is
 * nearer the normal, so the seed is turned that way. */
static bool trace_seed(const kr_manifold *m, kr_vec3 seed, kr_refracted_path *path) {
    for (int turns = 0; turns <= MAX_SEED_TURNS; turns++) {
        kr_vec3 escape;
        outcome result = trace(m, seed, path, &escape);
        if (result != REFLECTED_TOTALLY)
            return result == TRACED;
        seed = kr_normalize_or(seed + escape * MAX_STEP, escape);
    }
    return false;
}

/* A step that breaks the chain or adds to the error is halved. */
bool kr_manifold_walk(const kr_manifold *m, kr_vec3 seed, kr_refracted_path *path) {
    if (!trace_seed(m, seed, path))
        return false;
    for (int traces = 1, halvings = 0; traces < MAX_TRACES && halvings <= MAX_HALVINGS; traces++) {
        kr_vec3 step = newton_step(path), escape;
        float length = kr_length(step);
        if (!(length < INFINITY))
            return false;
        if (length * magnification(path) < TOLERANCE)
            return true;
        step *= ldexpf(kr_min(MAX_STEP / length, 1), -halvings);
        kr_refracted_path next;
        if (trace(m, kr_normalize(path->frame.z + step), &next, &escape) == TRACED &&
            error_of(&next) < error_of(path)) {
            *path = next;
            halvings = halvings > 0 ? halvings - 1 : 0;
        } else {
            halvings++;
        }
    }
    return false;
}

bool kr_refracted_paths_agree(const kr_refracted_path *a, const kr_refracted_path *b) {
    return a->refractions == b->refractions &&
           kr_length(a->frame.z - b->frame.z) * kr_min(magnification(a), magnification(b)) <
               4 * TOLERANCE;
}

float kr_refracted_path_turn(const kr_refracted_path *path, kr_vec3 direction) {
    kr_vec3 local = kr_to_frame(&path->frame, direction);
    const float(*j)[2] = path->jacobian;
    return hypotf(j[0][0] * local[0] + j[0][1] * local[1], j[1][0] * local[0] + j[1][1] * local[1]);
}
