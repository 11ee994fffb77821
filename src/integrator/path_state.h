/* The state of a path between the stages of the path loop. Private to this folder. Every pdf is per
 * solid angle. */
#pragma once

#include "integrator/manifold/specular_chain.h"
#include "integrator/path.h"
#include "volume/free_flight.h"

/* One camera sample, which all the branches of its path add their light to. */
typedef struct kr_camera_sample {
    kr_pixel_sample pixel;
    /* The material at the first vertex. It is NULL if that is on a light or in a medium. */
    const kr_material *first_material;
    kr_rrs_path_record *record; /* set only in the pilot pass */
    float alpha;                /* the sample's coverage, from 0 to 1 */
    bool first_is_dual;         /* the first hit was shaded by dual scattering */
    bool is_finished;           /* its last branch has ended */
    kr_float4 layers[];         /* its sums: the beauty image first, then each AOV layer */
} kr_camera_sample;

/* Where a path stands in its sample's random numbers (sampler.h). */
typedef struct kr_path_sampler {
    uint32_t key;     /* chooses the scrambling; it starts as the pixel's */
    uint32_t index;   /* the index in the Sobol sequence */
    uint32_t vertex;  /* the number of vertices that have used up their dimensions */
    uint32_t counter; /* the state of the independent numbers for random walks */
} kr_path_sampler;

/* The state that only some scenes need: those with media, glass, dual scattering, the quality
 * "fast" or layers by lobe. In any other scene, all paths share one copy that never changes. */
typedef struct kr_path_extras {
    /* The BSDF sample at the first hit, which divides all later light among the lobes' layers. */
    kr_bsdf_value first_sample;
    /* An extra weight on emission that the ray finds and that light sampling could find too. It is
     * 1, except after dual scattering in hair, where it keeps light from being counted twice. */
    kr_rgb emission_weight;
    kr_specular_chain chain; /* the latest specular transmissions, for MIS with manifold NEE */
    kr_random_walk walk;     /* free-flight sampling in the medium that the ray is in */
    kr_vec3 hair_entry;      /* where the path last hit a strand without coming from another */
    float wavelength;        /* in nanometres; 0 until the path meets dispersion */
    bool is_seen_by_camera;  /* every bounce so far was a specular transmission */
    /* The solids that the path is inside. It comes last, so that its unused entries need be neither
     * cleared nor copied. */
    kr_medium_stack medium_stack;
} kr_path_extras;

/* A path in progress, or one branch of a path that has split. */
typedef struct kr_path {
    kr_ray ray; /* the ray that is being followed */
    kr_hit hit; /* the ray's nearest hit, once it has been intersected and if `has_hit` */
    /* The path throughput, pbrt's beta. It weights basic radiance: radiance over the square of the
     * medium's index of refraction, which refraction does not change. */
    kr_rgb throughput;
    /* The pdf with which the BSDF or phase function chose the ray, for MIS. It is 0 if no light
     * sample competes with the ray, as for a camera ray. */
    float scatter_pdf;
    /* The number of equal branches that the path split into at its first hit. Russian roulette
     * judges each by its throughput times this. */
    float split_factor;
    int32_t depth;        /* the number of times that the path has scattered */
    int32_t bounces_left; /* before `max_bounces`; a subsurface random walk uses none */
    kr_path_sampler sampler;
    kr_light_context previous;   /* where the path last scattered, and so sampled the lights from */
    kr_random random;            /* independent numbers, for choices that are not stratified */
    const kr_material *material; /* that of the hit, once it is queued; NULL on an area light */
    kr_camera_sample *sample;
    kr_rrs_estimate *estimate; /* in the pilot pass, that of the latest ray to leave hair */
    kr_path_extras *extras;
    struct kr_path *next_branch; /* the branch to follow when this one ends, or NULL */
    bool is_intersected;         /* `ray` is traced already, so kr_intersect_rays skips it */
    bool has_hit;
    bool has_ended; /* it is only kept to lead to `next_branch` */
    /* If `ray` left hair: the ray before it and its hit, from which offset resampling finds that
     * vertex's BSDF again. */
    kr_ray previous_ray;
    kr_hit previous_hit;
} kr_path;

/* Whether the first vertex of a sample's path is on a fibre. */
static inline bool kr_sample_starts_on_fiber(const kr_camera_sample *sample) {
    return sample->first_material && sample->first_material->model->is_fiber;
}

/* Whether the path is on a subsurface random walk. */
static inline bool kr_path_in_subsurface(const kr_path *path) {
    return kr_medium_stack_in_subsurface(&path->extras->medium_stack);
}

/* Whether rays are traced in the object space of the solid around the path (walk_precision.h). */
static inline bool kr_path_in_object_space(const kr_path *path) {
    const kr_medium_stack *stack = &path->extras->medium_stack;
    return stack->count && kr_medium_stack_current(stack)->in_object_space;
}
