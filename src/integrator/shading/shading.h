/* What differs between the kinds of hit. Each kind has a queue, and plugs these two steps into the
 * path loop's shading. */
#pragma once

#include "integrator/stages/stages.h"

/* How a packet of hits samples the lights and its BSDFs. */
typedef struct kr_vertex_sampling {
    kr_light_sampling lights;
    kr_bsdf_sampling bsdf;
} kr_vertex_sampling;

/* The shading of one kind of hit. Either step may pass a path on, and take it out of the packet. */
typedef struct kr_shading {
    /* Finds the geometry at the hits of `vertices->packet`, and sets the vertices' masks. */
    void (*find_interactions)(kr_path_pool *pool, kr_vertices *vertices);
    /* Sets the rest of the vertices, and says how they are to be sampled. `sampling` starts zeroed.
     */
    void (*set_up_bsdfs)(kr_path_pool *pool, kr_vertices *vertices, kr_vertex_sampling *sampling);
} kr_shading;

/* Lambertian surfaces, which are shaded wholly in SIMD lanes (lambertian_simd.c). */
extern const kr_shading kr_lambertian_shading KR_PER_ISA(kr_lambertian_shading);

/* Any material, through its kr_bsdf_model (surface_simd.c). */
extern const kr_shading kr_surface_shading KR_PER_ISA(kr_surface_shading);

/* Hair, with learned Russian roulette and splitting (hair_simd.c). */
extern const kr_shading kr_hair_shading KR_PER_ISA(kr_hair_shading);

/* Hair in the pilot pass, which also records what it learns from (pilot_simd.c). */
extern const kr_shading kr_pilot_hair_shading KR_PER_ISA(kr_pilot_hair_shading);

/* The observer that keeps the rest of the pilot pass's records (pilot_simd.c). */
extern const kr_path_observer kr_pilot_observer KR_PER_ISA(kr_pilot_observer);

/* Hair under dual scattering (dual_scattering_simd.c). */
extern const kr_shading kr_dual_scattering_shading KR_PER_ISA(kr_dual_scattering_shading);

/* Hair under the realtime integrator (realtime_simd.c). */
extern const kr_shading kr_realtime_shading KR_PER_ISA(kr_realtime_shading);

/* hair_simd.c */

/* The `set_up_bsdfs` of kr_hair_shading. */
void kr_set_up_hair(kr_path_pool *pool, kr_vertices *vertices, kr_vertex_sampling *sampling)
    KR_PER_ISA(kr_set_up_hair);

/* far_field_lighting.c */

/* Whether light samples at a hit on a strand may use its material's far-field BSDF. It notes where
 * the path has entered the hair, so call it for every hit on such a strand. */
bool kr_may_use_far_field(const kr_camera *camera, kr_path *path, const kr_interaction *at);

/* surface.c */

/* The `find_interactions` of any material. It skips false intersections, and chooses a wavelength
 * at the first dispersive surface. */
void kr_find_interactions(kr_path_pool *pool, kr_vertices *vertices);

/* Evaluates a model's BSDF `count` times, and gives the mean. Only a stochastic BSDF needs more
 * than one. */
void kr_average_evaluations(const kr_material *material, const kr_bsdf_state *bsdf, kr_vec3 wi,
                            int count, kr_random *random, kr_bsdf_value *mean);

/* Evaluates a model's BSDF for one of the `light_samples` that a path's vertex takes from a group.
 */
void kr_evaluate_bsdf(const kr_tracer *tracer, kr_path *path, const kr_material *material,
                      const kr_bsdf_state *bsdf, kr_vec3 wi, int light_samples,
                      kr_bsdf_value *value);

/* The kr_evaluate_function of vertices that have a model's BSDF. */
kr_evaluate_function kr_evaluate_models;

/* surface_simd.c */

/* Loads the paths' state, and sets each vertex's light context from its interaction. */
void kr_load_vertices(kr_vertices *vertices) KR_PER_ISA(kr_load_vertices);

/* Fills the packets of `samples` from its `by_lane`, which is set in `lanes`. */
void kr_load_bsdf_samples(kr_bsdf_samples *samples, kr_mask lanes) KR_PER_ISA(kr_load_bsdf_samples);

/* Sets how many samples hits on surfaces take, and their roulette. */
void kr_plan_surface_sampling(const kr_path_pool *pool, const kr_vertices *vertices,
                              kr_vertex_sampling *sampling) KR_PER_ISA(kr_plan_surface_sampling);
