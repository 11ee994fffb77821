/* Newton's method on the first direction of a specular chain. */
#include "integrator/manifold/manifold_walk.h"

#include "integrator/spawn.h"

#include "integrator/manifold/ray_differential.h"

/* A manifold walk has converged once its next step would turn neither end of the path by this many
 * radians. Floats allow little less. */
#define TOLERANCE 3e-4F

/* Two converged paths are the same solution if they differ by less than this many radians. */
#define SAME_PATH_TOLERANCE (4 * TOLERANCE)

/* However fast the last direction turns, the first is found only to TOLERANCE over this. */
#define MAX_MAGNIFICATION 200

/* The least step of a finite difference in position, in rounding errors of that position. */
#define MIN_DIFFERENCE_IN_ROUNDINGS 200

/* The longest step of Newton's method, in radians at the receiver, and at the light. */
#define MAX_STEP 0.5F
#define MAX_STEP_AT_LIGHT 0.7F

/* A step is a setback if it leaves more than this share of the error. */
#define SLOW_PROGRESS 0.85F

/* Bounds on the steps of one walk, on the setbacks among them, and on how often a seed is turned to
 * escape total internal reflection. Most walks have no path to find, so they give up early. */
enum { MAX_STEPS = 20, MAX_SETBACKS = 4, MAX_SEED_TURNS = 5 };

/* A ray ends at a local light's distance if its cosine to the light is above this. Otherwise it is
 * passing the light by, and glass beyond may still bend it back. */
#define AIMED_COSINE 0.85F

/* The factors on the length of the next step, after a step that lowers the error and, as a divisor,
 * after one that does not. */
enum { STEP_GROWTH = 2, STEP_SHRINKAGE = 3 };

/* A point that moves slower than this counts as still. */
#define MIN_SPEED 1e-20F

/* The specular chain that one first direction leads to, through every interface before the
 * light. */
typedef struct traced_chain {
    kr_vec3 direction;      /* the direction that leaves the receiver */
    kr_line last;           /* the ray that leaves the last interface */
    kr_light_sample sample; /* the light, sampled from the last interface */
    float length;           /* the distance from the receiver to the last interface */
    float miss; /* the angle by which it misses the light, as seen over the whole path */
    int count;
    kr_refraction refractions[KR_MAX_REFRACTIONS];
} traced_chain;

/* How tracing a chain ended. */
typedef enum trace_result { TRACED, FAILED, TOTAL_INTERNAL_REFLECTION } trace_result;

kr_ray kr_manifold_first_ray(const kr_manifold *manifold, kr_vec3 direction) {
    const kr_receiver *receiver = manifold->receiver;
    kr_ray ray =
        kr_ray_from((kr_line){receiver->position, direction}, INFINITY, receiver->path->ray.seed);
    if (receiver->at)
        kr_spawn_ray(receiver->pool->tracer->accel, receiver->at, direction, INFINITY, &ray);
    return ray;
}

kr_uv kr_manifold_microfacet(const kr_manifold *manifold, int index) {
    kr_random random = kr_random_stream(manifold->microfacet_key, (uint64_t)index);
    float u = kr_random_next(&random);
    return (kr_uv){u, kr_random_next(&random)};
}

/* Returns the fraction of the path's length that lies between the last interface and the light. */
static float last_fraction(const traced_chain *chain) {
    return 1 / (1 + chain->length / chain->sample.t_max);
}

/* Whether the light is close behind the glass, where the angle to it swings too fast for Newton's
 * method. The error is then the light's distance from the last ray, which is nearly linear and has
 * the same zeros. */
static bool is_light_close(const traced_chain *chain) {
    return chain->sample.t_max < chain->length;
}

/* Whether light reaches the viewer only from the viewer's own side of a surface. */
static bool is_opaque(const kr_interaction *at) {
    return !at->point.is_card && !kr_is_solid(at) && !kr_is_thin_wall(at);
}

/* Traces the chain that leaves the receiver in `direction`. After a total internal reflection,
 * refractions[count] is the one that failed. */
static trace_result trace_chain(const kr_manifold *manifold, kr_vec3 direction,
                                traced_chain *chain) {
    const kr_tracer *tracer = manifold->receiver->pool->tracer;
    const kr_interaction *receiver = manifold->receiver->at;
    bool crosses = receiver && kr_interaction_crosses(receiver, direction);
    if (crosses && is_opaque(receiver))
        return FAILED;
    kr_ray first = kr_manifold_first_ray(manifold, direction);
    kr_shadow_ray shadow;
    kr_shadow_ray_start(&shadow, &first, &manifold->receiver->path->extras->medium_stack);
    shadow.wavelength = manifold->wavelength;
    if (crosses && kr_is_solid(receiver))
        kr_medium_stack_cross(&shadow.medium_stack, tracer->world, receiver, KR_TRANSMISSION);
    chain->direction = direction;
    chain->length = 0;
    for (chain->count = 0;; chain->count++) {
        chain->last = shadow.ray.line;
        bool sees_light =
            kr_selected_light_sample_li(manifold->selected, chain->last.origin, &chain->sample);
        float cosine = sees_light ? kr_dot(chain->sample.direction, chain->last.direction) : 0;
        if (cosine > AIMED_COSINE)
            shadow.ray.t_max = chain->sample.t_max;
        kr_specular_vertex vertex;
        shadow.length = 0;
        manifold->receiver->pool->counts.shadow_rays++;
        if (kr_shadow_ray_follow(tracer->accel, tracer->world, KR_SUBSET_REFRACTIVE, NULL, &shadow,
                                 &vertex) != KR_SHADOW_DEFLECTED) {
            if (!sees_light || chain->count == 0)
                return FAILED;
            float sine = kr_length(kr_cross(chain->sample.direction, chain->last.direction));
            chain->miss =
                (is_light_close(chain) ? sine : kr_atan2(sine, cosine)) * last_fraction(chain);
            return TRACED;
        }
        if (chain->count == KR_MAX_REFRACTIONS)
            return FAILED;
        kr_refraction *refraction = &chain->refractions[chain->count];
        refraction->at = vertex.at;
        refraction->lobe = vertex.lobe;
        refraction->microfacet = kr_manifold_microfacet(manifold, chain->count);
        refraction->distance = shadow.length;
        chain->length += shadow.length;
        if (!kr_specular_sample(&refraction->lobe, refraction->microfacet, &refraction->wi) ||
            !kr_interaction_crosses(&refraction->at, refraction->wi))
            return TOTAL_INTERNAL_REFLECTION;
        if (kr_is_solid(&refraction->at))
            kr_medium_stack_cross(&shadow.medium_stack, tracer->world, &refraction->at,
                                  refraction->lobe.lobe);
        shadow.ray = kr_interaction_spawn_ray(&refraction->at, refraction->wi, INFINITY);
        refraction->at.coincident = NULL; /* it pointed into `vertex`, which is about to go */
    }
}

/* Returns the derivative of the vector to the light, over that vector's length, as the chain's end
 * moves at `velocity`. The finite difference is never so short that rounding matters. */
static kr_vec3 light_derivative(const kr_manifold *manifold, const traced_chain *chain,
                                kr_vec3 velocity) {
    float speed = kr_length(velocity), t_max = chain->sample.t_max;
    if (!manifold->selected->light->is_local || !(speed > MIN_SPEED))
        return kr_splat(0);
    float rounding = KR_ROUNDING * (chain->length + kr_max3(kr_abs4(chain->last.origin)));
    float step =
        kr_max(KR_DIFFERENCE_ANGLE * t_max, MIN_DIFFERENCE_IN_ROUNDINGS * rounding) / speed;
    kr_light_sample moved;
    if (!kr_selected_light_sample_li(manifold->selected, chain->last.origin + velocity * step,
                                     &moved))
        return -velocity / t_max;
    return (moved.direction * (moved.t_max / t_max) - chain->sample.direction) / step;
}

/* Computes a chain's error and Jacobian, by carrying two ray differentials along it. */
static kr_refracted_path differentiate(const kr_manifold *manifold, const traced_chain *chain) {
    kr_refracted_path refracted = {.frame = kr_frame_about(chain->direction),
                                   .first_length = chain->refractions[0].distance,
                                   .last_fraction = last_fraction(chain),
                                   .refractions = chain->count};
    kr_frame axes = kr_frame_about(chain->last.direction);
    kr_vec3 toward_light = kr_normalize_or(kr_reject(chain->sample.direction, axes.z), axes.x);
    float lever = is_light_close(chain) ? kr_dot(chain->sample.direction, axes.z) : 1;
    for (int j = 0; j < 2; j++) {
        kr_ray_differential d = {.direction = j ? refracted.frame.y : refracted.frame.x};
        for (int i = 0; i < chain->count; i++)
            kr_ray_differential_refract(&d, &chain->refractions[i]);
        kr_vec3 turn = d.direction * lever - light_derivative(manifold, chain, d.origin);
        refracted.jacobian[0][j] = kr_dot(turn, axes.x);
        refracted.jacobian[1][j] = kr_dot(turn, axes.y);
        refracted.error[j] =
            chain->miss / refracted.last_fraction * kr_dot(toward_light, j ? axes.y : axes.x);
    }
    return refracted;
}

/* Returns a bound on how many times faster than the first direction either end of the path can
 * turn. */
static float magnification(const kr_refracted_path *refracted) {
    const float(*j)[2] = refracted->jacobian;
    float norm =
        sqrtf(j[0][0] * j[0][0] + j[0][1] * j[0][1] + j[1][0] * j[1][0] + j[1][1] * j[1][1]);
    return kr_clamp(norm, 1, MAX_MAGNIFICATION);
}

/* Returns the change in the first direction that would remove the error if the path were linear. */
static kr_vec3 newton_step(const kr_refracted_path *refracted) {
    const float(*j)[2] = refracted->jacobian, *e = refracted->error;
    kr_vec3 step = kr_vec(j[1][1] * e[0] - j[0][1] * e[1], j[0][0] * e[1] - j[1][0] * e[0], 0);
    return kr_from_frame(&refracted->frame, step / (j[0][0] * j[1][1] - j[0][1] * j[1][0]));
}

/* Traces the first chain of a manifold walk. From under water, the straight line to a low sun meets
 * total internal reflection. The refracted path is nearer the normal, so the seed is turned that
 * way until it gets through. */
static bool trace_seed(const kr_manifold *manifold, kr_vec3 seed, traced_chain *chain) {
    for (int turns = 0; turns <= MAX_SEED_TURNS; turns++) {
        trace_result result = trace_chain(manifold, seed, chain);
        if (result != TOTAL_INTERNAL_REFLECTION)
            return result == TRACED;
        kr_vec3 outward = -chain->refractions[chain->count].lobe.frame.z;
        seed = kr_normalize_or(seed + outward * MAX_STEP, outward);
    }
    return false;
}

/* A step that breaks the chain or adds to the error is taken back, and the next is shorter. */
bool kr_manifold_walk(const kr_manifold *manifold, kr_vec3 seed, kr_refracted_path *refracted) {
    traced_chain chain;
    if (!trace_seed(manifold, seed, &chain))
        return false;
    *refracted = differentiate(manifold, &chain);
    float miss = chain.miss, damping = 1;
    for (int steps = 0, setbacks = 0; steps < MAX_STEPS && setbacks <= MAX_SETBACKS; steps++) {
        kr_vec3 step = newton_step(refracted);
        float length = kr_length(step);
        if (!(length < INFINITY))
            return false;
        if (length * magnification(refracted) < TOLERANCE)
            return true;
        step *= damping * kr_min(kr_min(MAX_STEP / length, MAX_STEP_AT_LIGHT / miss), 1);
        bool is_better =
            trace_chain(manifold, kr_normalize(refracted->frame.z + step), &chain) == TRACED &&
            chain.miss < miss;
        setbacks += !is_better || chain.miss > SLOW_PROGRESS * miss;
        damping = is_better ? kr_min(STEP_GROWTH * damping, 1) : damping / STEP_SHRINKAGE;
        if (is_better) {
            *refracted = differentiate(manifold, &chain);
            miss = chain.miss;
        }
    }
    return false;
}

bool kr_refracted_paths_agree(const kr_refracted_path *a, const kr_refracted_path *b) {
    return a->refractions == b->refractions &&
           kr_length(a->frame.z - b->frame.z) * kr_min(magnification(a), magnification(b)) <
               SAME_PATH_TOLERANCE;
}

float kr_refracted_path_miss_angle(const kr_refracted_path *refracted, kr_vec3 direction) {
    kr_vec3 local = kr_to_frame(&refracted->frame, direction);
    const float(*j)[2] = refracted->jacobian;
    return refracted->last_fraction *
           hypotf(j[0][0] * local[0] + j[0][1] * local[1], j[1][0] * local[0] + j[1][1] * local[1]);
}
