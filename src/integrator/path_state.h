/* The state of a path that is being traced, and the steps of the path loop (path.c), each of which
 * has a file of its own. Private to this folder.
 *
 * A step that returns bool returns false when it ends the path. Every pdf is per solid angle. */
#pragma once

#include "integrator/manifold/specular_chain.h"
#include "integrator/path.h"
#include "integrator/transmittance/shadow_ray.h"
#include "volume/free_flight.h"

/* The sampler's dimensions come in sets of four (math/sobol.h). These are the sets of one vertex,
 * counted from the path's `first_dimension_set`. Those below KR_LIGHT_GROUPS sample the groups of
 * lights. */
enum { KR_SET_BSDF = KR_LIGHT_GROUPS, KR_SET_ROULETTE, KR_SET_FREE_FLIGHT, KR_SETS_PER_VERTEX };

/* The set that chooses a path's wavelength, for dispersion. It lies far past those of vertices. */
#define KR_SET_WAVELENGTH (UINT64_C(1) << 62)

/* The set that chooses a path's hero colour channel, for media. */
#define KR_SET_HERO_CHANNEL (KR_SET_WAVELENGTH + 1)

/* The first of the sets for equiangular sampling along the camera ray, one for each light group. */
#define KR_SET_EQUIANGULAR (KR_SET_WAVELENGTH + 2)

/* What a path knows only while it shades a strand of hair. At other times both are NULL. */
typedef struct kr_hair_vertex {
    const kr_optical_depths
        *optical_depths;            /* how deep the hit lies in hair; NULL with no RRS cache */
    const kr_bsdf_state *far_field; /* replaces the BSDF for light samples, unless it is NULL */
} kr_hair_vertex;

/* A path in progress. Splitting copies it for each branch. */
typedef struct kr_path_state {
    kr_ray ray; /* the ray that is being followed */
    kr_hit hit; /* the ray's nearest hit, if `is_intersected` and `has_hit` */
    /* The path throughput, pbrt's beta. It weights basic radiance: radiance over the square of the
     * medium's index of refraction, which refraction does not change. */
    kr_rgb throughput;
    /* An extra weight on emission that the ray finds and that light sampling could find too. It is
     * 1, except after dual scattering in hair, where it keeps light from being counted twice. */
    kr_rgb emission_weight;
    kr_vec3 hair_entry; /* where the path last hit a strand without coming from another */
    /* The normal where the path last scattered from a solid, on the side opposite to the scattered
     * ray. Dwivedi sampling steers a random walk along it, back toward the surface. */
    kr_vec3 dwivedi_normal;
    kr_bsdf_value first_sample; /* the BSDF sample at the first hit, if lobe AOVs are on */
    /* Where the path last scattered, and so sampled the lights from. */
    kr_light_context last_vertex;
    kr_dvec3 precise_origin; /* the ray's origin, while kr_path_in_object_space holds */
    kr_specular_chain chain; /* the latest specular transmissions, for MIS with manifold NEE */
    /* The specular transmission lobe of the surface that is being shaded, or NULL. */
    const kr_specular_transmission *specular_lobe;
    kr_hero_channel hero; /* the technique that samples free flights in media */
    const kr_tracer *tracer;
    const kr_sampler *sampler;
    kr_ray_counts *counts;
    kr_float4 *layers; /* the sample's sums: the beauty image first, then each AOV layer */
    kr_rrs_path_record *training; /* NULL except in the pilot pass */
    kr_rrs_estimate *estimate;    /* in the pilot pass, that of the latest ray to leave hair */
    kr_pixel_policy pixel;        /* how RRS treats the paths of this pixel */
    kr_hair_vertex hair;
    /* The material at the first vertex. It is NULL if that is on a light or in a medium. */
    const kr_material *first_material;
    kr_random random; /* independent numbers, for choices that are not stratified */
    uint64_t
        first_dimension_set;  /* the first sampler set of this vertex; each branch has its own */
    int64_t depth;            /* the number of times that the path has scattered */
    int64_t bounces;          /* `depth`, less the bounces into and inside a subsurface */
    int64_t specular_bounces; /* how many of `bounces` were specular transmissions */
    int64_t max_bounces;      /* the limit on `bounces`, or -1 for none */
    /* The path's length for Russian roulette, in which a step in a medium counts as a small part of
     * a bounce. It serves to end paths that lose no energy. */
    float weighted_depth;
    /* How far behind `ray`'s origin the camera is, since camera rays skip empty space. It is 0 for
     * all later rays. */
    float origin_offset;
    /* The pdf with which the BSDF or phase function chose the ray, for MIS. It is 0 if no light
     * sample competes with the ray, as for a camera ray. */
    float scatter_pdf;
    float wavelength;    /* in nanometres; 0 until the path meets dispersion */
    float alpha;         /* the sample's coverage, from 0 to 1 */
    int split_depth;     /* how many splits deep this branch is */
    bool is_intersected; /* `ray` has been traced, so `has_hit` is up to date */
    bool has_hit;
    bool first_is_dual; /* the first hit was shaded by dual scattering */
    bool uses_dwivedi;  /* the latest medium was sampled by Dwivedi sampling */
    /* The solids that the path is inside. It comes last, so that its unused entries need be neither
     * cleared nor copied. */
    kr_medium_stack medium_stack;
} kr_path_state;

/* Copies a path, without the unused part of its medium stack. */
static inline void kr_path_state_copy(kr_path_state *copy, const kr_path_state *path) {
    memcpy(copy, path, offsetof(kr_path_state, medium_stack));
    kr_medium_stack_copy(&copy->medium_stack, &path->medium_stack);
}

/* Returns the four stratified numbers of one of the current vertex's sets. Asking for the same set
 * again gives the same numbers. */
static inline kr_float4 kr_path_get_4d(const kr_path_state *path, int set) {
    return kr_sampler_get(path->sampler, path->first_dimension_set + (uint64_t)set);
}

/* Returns four numbers for a vertex in a medium: stratified in fog, and independent inside a solid.
 * A random walk has too many steps for stratification to help, and using up no sets keeps the path
 * stratified where it comes out. */
static inline kr_float4 kr_path_get_medium_4d(kr_path_state *path, int set) {
    return path->medium_stack.count ? kr_random_next4(&path->random) : kr_path_get_4d(path, set);
}

/* Whether the path will have reached `max_bounces` after `extra_bounces` more. */
static inline bool kr_path_at_max_depth(const kr_path_state *path, int extra_bounces) {
    return path->bounces + extra_bounces == path->max_bounces;
}

/* Whether learned Russian roulette and splitting (RRS) applies at the current vertex. It does on
 * hair, if the tracer has an RRS cache. */
static inline bool kr_path_uses_rrs(const kr_path_state *path) {
    return path->hair.optical_depths;
}

/* Whether the path's first vertex is on a fibre. */
static inline bool kr_path_starts_on_fiber(const kr_path_state *path) {
    return path->first_material && path->first_material->model->is_fiber;
}

/* Whether a group has any lights. Asking first saves drawing random numbers for an empty one. */
static inline bool kr_path_has_lights(const kr_path_state *path, int group) {
    return path->tracer->lights->groups[group].lights.count > 0;
}

/* Whether the path is on a subsurface random walk. */
static inline bool kr_path_in_subsurface(const kr_path_state *path) {
    return kr_medium_stack_in_subsurface(&path->medium_stack);
}

/* Whether rays are traced in the object space of the solid around the path (walk_precision.h). */
static inline bool kr_path_in_object_space(const kr_path_state *path) {
    return path->medium_stack.count &&
           kr_medium_stack_current(&path->medium_stack)->in_object_space;
}

/* Returns the pdf of `wi` under the specular transmission lobe of the surface that is being shaded.
 * It is 0 outside that lobe, or if there is no such lobe. */
static inline float kr_path_specular_pdf(const kr_path_state *path, const kr_interaction *at,
                                         kr_vec3 wi) {
    return path->specular_lobe && kr_interaction_crosses(at, wi)
               ? kr_specular_pdf(path->specular_lobe, wi)
               : 0;
}

/* Whether the surface that is being shaded is a smooth thin wall, met after the first vertex. Going
 * straight through such a wall is not a bounce, since the last vertex's shadow rays cross it
 * too. */
static inline bool kr_path_at_smooth_thin_wall(const kr_path_state *path) {
    return path->specular_lobe && path->depth > 0 && kr_specular_is_straight(path->specular_lobe);
}

/* The path loop: path.c */

/* Runs the path loop from the path's current ray until the path ends. */
void kr_path_loop(kr_path_state *path);

/* Intersection and media: medium_scattering.c */

/* Intersects the path's ray with the scene. In a medium it samples free-flight distances and
 * scatters, as often as it takes for a ray to reach a surface or leave the scene. `has_hit` then
 * says which of the two happened. Returns false if the path ends in the medium. */
bool kr_path_intersect(kr_path_state *path);

/* Light selection and next-event estimation (NEE): next_event_estimation.c */

/* Adds the direct lighting at a hit on a surface or strand, by sampling each group of lights. */
void kr_nee_at_surface(kr_path_state *path, const kr_interaction *at, const kr_bsdf_state *bsdf);

/* Returns the transmittance of the medium along a shadow ray to `light`. For a light that is not at
 * infinity, it includes the 1 / ior^2 that turns emitted radiance into basic radiance. */
kr_rgb kr_shadow_medium_transmittance(const kr_path_state *path, const kr_medium_stack *stack,
                                      const kr_light *light, const kr_ray *ray);

/* Traces a shadow ray that starts inside the solids of `stack`. Returns the transmittance of the
 * smooth thin walls that it crosses, which is 1 if there are none, or 0 if it is occluded. */
kr_rgb kr_shadow_surface_transmittance(kr_path_state *path, kr_subset subset,
                                       const kr_medium_stack *stack, const kr_ray *ray);

/* Finishes a light sample: plays Russian roulette on its shadow ray, traces that, and adds the
 * light. `weight` is the product of the throughput, the BSDF or phase function, the MIS weight and
 * the medium's transmittance. `bsdf_value` is as for kr_path_add_direct_light. */
void kr_nee_trace_shadow_ray(kr_path_state *path, const kr_medium_stack *stack, const kr_ray *ray,
                             const kr_sampled_light *sampled, kr_rgb weight,
                             const kr_bsdf_value *bsdf_value);

/* Manifold next-event estimation (MNEE): manifold/manifold_nee.c */

/* A vertex that MNEE may light through glass: a hit, or a scattering point in a medium. */
typedef struct kr_receiver {
    const kr_interaction *at; /* NULL in a medium */
    kr_vec3 position;
    /* Evaluates the BSDF times the cosine, or the phase function, toward `wi`. The first refraction
     * is `t_max` away. A `t_max` of 0 asks only for a cheap estimate. */
    void (*evaluate)(kr_path_state *path, const struct kr_receiver *receiver, kr_vec3 wi,
                     float t_max, kr_bsdf_value *value);
    const void *context;     /* data for `evaluate` */
    bool shades_hair_shadow; /* `evaluate` accounts for the hair before the first refraction */
} kr_receiver;

/* Adds the light of one group that reaches a receiver through refraction. The tracer must have
 * caustic casters. `u` holds uniform numbers, as for kr_light_sampler_sample. */
void kr_mnee_sample_light(kr_path_state *path, const kr_receiver *receiver, int group, kr_float4 u);

/* Multiple importance sampling (MIS): mis.c */

/* Returns the MIS weight of a light sample, given the pdf of its direction under BSDF sampling. */
float kr_mis_light_weight(const kr_path_state *path, const kr_sampled_light *sampled,
                          float bsdf_pdf);

/* Returns the pdf with which a light sample competes against BSDF samples. It is 0 where they do
 * not compete: for a delta light, or under a strategy other than MIS. */
static inline float kr_mis_light_pdf(const kr_path_state *path, const kr_sampled_light *sampled) {
    return kr_light_is_delta(sampled->light) || path->tracer->settings->strategy != KR_STRATEGY_MIS
               ? 0
               : sampled->sample.pdf;
}

/* Adds emitted radiance that the path's ray has found, times the throughput and the MIS weight.
 * `light_pdf` is the pdf of finding it by light sampling from the last vertex, which is `distance`
 * away. `light` is NULL for an emissive strand. */
void kr_path_add_emission_mis(kr_path_state *path, const kr_light *light, kr_rgb radiance,
                              float light_pdf, float distance);

/* Adds the emission at a hit, if there is any, with its MIS weight and a further `weight`. */
void kr_path_add_surface_emission(kr_path_state *path, const kr_interaction *at, kr_rgb weight);

/* Accumulating radiance: accumulate.c */

/* Adds the fully weighted radiance of a light sample at the current vertex to the beauty image and
 * the AOVs. `bsdf_value` divides it among the lobe AOVs, and may be NULL in a medium. */
void kr_path_add_direct_light(kr_path_state *path, const kr_light *light, kr_rgb radiance,
                              const kr_bsdf_value *bsdf_value);

/* Adds fully weighted emission that the path's ray has found to the beauty image and the AOVs. */
void kr_path_add_emission(kr_path_state *path, const kr_light *light, kr_rgb radiance);

/* Adds fully weighted radiance as light that has scattered repeatedly. The path must start on a
 * fibre. */
void kr_path_add_multiple_scattering(kr_path_state *path, const kr_light *light, kr_rgb radiance);

/* Keeps the BSDF sample of the first hit, which divides all later light among the lobe AOVs. */
void kr_path_record_first_sample(kr_path_state *path, const kr_bsdf_value *value);

/* Bouncing: bounce.c */

/* Applies a BSDF sample: updates the medium stack, the throughput and the state for MIS, spawns the
 * next ray, and plays Russian roulette. */
bool kr_path_bounce(kr_path_state *path, const kr_interaction *at, kr_bsdf_sample *sample);

/* Updates `stack` for light that passes through a solid's surface. Transmission and subsurface
 * scattering lead into different media, so if `value` has both, one is chosen at random and `value`
 * is reweighted to match. */
void kr_path_cross_surface(kr_path_state *path, const kr_interaction *at, kr_bsdf_value *value,
                           kr_medium_stack *stack);

/* Moves a grazing ray's origin from a coarse mesh out to the smooth surface, to avoid the shadow
 * terminator (geometry/terminator.h). A ray with a finite t_max still ends at the same point. */
void kr_path_offset_terminator(const kr_path_state *path, const kr_interaction *at, kr_ray *ray);

/* Spawns a ray from a hit, with the shadow terminator offset where that is needed. The ray is built
 * in place, since copying one that was just written stalls the processor. */
static inline void kr_path_spawn_ray(const kr_path_state *path, const kr_interaction *at,
                                     kr_vec3 direction, float t_max, kr_ray *ray) {
    *ray = kr_interaction_spawn_ray(at, direction, t_max);
    if (at->normal_spread > 0)
        kr_path_offset_terminator(path, at, ray);
}

/* Spawns the path's next ray from a hit. The medium stack must already be that of the side toward
 * which the ray leaves. */
void kr_path_set_next_ray(kr_path_state *path, const kr_interaction *at, kr_vec3 direction);

/* The single wavelength that a path carries once it has met dispersion. */
typedef struct kr_wavelength {
    float nanometres;
    kr_rgb weight; /* the wavelength's colour over its pdf, which multiplies the throughput */
} kr_wavelength;

/* Samples the path's wavelength. Every call for one camera sample gives the same one. */
kr_wavelength kr_path_sample_wavelength(const kr_path_state *path);

/* Russian roulette: russian_roulette.c */

/* Plays Russian roulette after a scattering event. If the path survives, this divides its
 * throughput by the survival probability, and advances its depth and sampler to the next vertex. */
bool kr_path_russian_roulette(kr_path_state *path, bool in_medium);

/* Learned Russian roulette and splitting (RRS) in hair: splitting.c */

/* Samples the BSDF as many times as the RRS cache says, which may be none. It follows each branch
 * but one to its end, and makes `path` the remaining one. Returns false if no branch remains. */
bool kr_path_split(kr_path_state *path, const kr_interaction *at, const kr_bsdf_state *bsdf);

/* Returns the probability, not yet limited to 1, that a shadow ray from hair survives Russian
 * roulette. `weight` is as for kr_nee_trace_shadow_ray. */
float kr_path_shadow_survival(const kr_path_state *path, const kr_sampled_light *sampled,
                              kr_rgb weight);

/* Returns how many evaluations of a stochastic BSDF to average for a light sample in hair. The more
 * light is at stake, the more it takes. */
int kr_path_fiber_evaluations(const kr_path_state *path, const kr_sampled_light *sampled);

/* Records fully weighted radiance that a training path has found after `scatterings` events. */
void kr_path_record_light(const kr_path_state *path, const kr_light *light, kr_rgb radiance,
                          int64_t scatterings);

/* Records a training path's light sample in hair, whose shadow ray did not survive roulette. */
void kr_path_record_skipped_shadow_ray(const kr_path_state *path, const kr_sampled_light *sampled,
                                       kr_rgb weight);

/* Records a shadow ray that a training path has traced from hair. `weight` includes the
 * transmittance that it found. */
void kr_path_record_shadow_ray(const kr_path_state *path, const kr_sampled_light *sampled,
                               kr_rgb weight, float survival_probability);

/* Far-field lighting: far_field_lighting.c */

/* Whether light samples at this hit on a strand may use the far-field BSDF. */
bool kr_path_may_use_far_field(const kr_path_state *path, const kr_interaction *at);

/* AOVs of the first hit: first_hit_aovs.c */

/* Writes the AOVs that describe the camera ray's hit, such as depth, normal and albedo. */
void kr_path_write_first_hit_aovs(const kr_path_state *path, const kr_interaction *at);

/* Dual scattering: dual_scattering.c */

/* Shades a hit on hair by dual scattering, then bounces and finds the next surface behind the
 * hair. */
bool kr_dual_scattering_shade_hair(kr_path_state *path, const kr_interaction *at);

/* Finishes a light sample at a surface, with a shadow ray that hair dims and does not block. */
void kr_dual_scattering_light_surface(kr_path_state *path, const kr_medium_stack *stack,
                                      const kr_ray *ray, const kr_sampled_light *sampled,
                                      const kr_bsdf_value *value);
