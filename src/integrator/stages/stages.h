/* The stages of the path loop (path_loop_simd.c), in the order in which a path meets them. A stage
 * that takes a packet from a queue passes each of its paths on to another queue, or ends it. */
#pragma once

#include "integrator/transmittance/transmittance.h"

/* camera_simd.c */

/* Generates and intersects the camera ray of each new path, and writes its first-hit AOVs. */
void kr_trace_camera_rays(kr_path_pool *pool, kr_path_packet *packet)
    KR_PER_ISA(kr_trace_camera_rays);

/* first_hit_aovs.c */

/* Writes the AOVs that describe a camera ray's hit, such as depth, normal and albedo. */
void kr_write_first_hit_aovs(kr_path_pool *pool, const kr_path *path);

/* medium_simd.c */

/* Samples the distance at which each ray scatters in its medium, and ends the ray there. */
void kr_sample_free_flights(kr_path_pool *pool, kr_path_packet *packet)
    KR_PER_ISA(kr_sample_free_flights);

/* Applies the medium to each ray of `vertices->packet`. A ray that reached its free-flight distance
 * scatters there, and any other goes on to its hit. */
void kr_scatter_in_media(kr_path_pool *pool, kr_vertices *vertices) KR_PER_ISA(kr_scatter_in_media);

/* medium_lighting_simd.c */

/* Adds single scattering in fog along the camera rays in `lanes`, by equiangular sampling. */
void kr_light_camera_rays(kr_path_pool *pool, kr_vertices *vertices, kr_mask lanes)
    KR_PER_ISA(kr_light_camera_rays);

/* Adds the direct lighting at scattering points in media. `vertices` needs its state, its position,
 * its axis and its anisotropy. Returns the lanes that manifold next-event estimation lights. */
kr_mask kr_light_scattering_points(kr_path_pool *pool, kr_vertices *vertices, kr_mask in_solid)
    KR_PER_ISA(kr_light_scattering_points);

/* intersect.c */

/* Finds the nearest hit of the rays in some lanes, and sets their `has_hit`. */
void kr_find_nearest_hits(kr_path_pool *pool, const kr_path_packet *packet, kr_mask lanes);

/* Intersects each ray that is not intersected yet, and queues it by what it has found. */
void kr_intersect_rays(kr_path_pool *pool, kr_path_packet *packet);

/* emission.c and emission_simd.c */

/* Adds the emission of the environment and of distant lights to rays that have left the scene, and
 * ends their paths. */
void kr_add_infinite_lights(kr_path_pool *pool, kr_path_packet *packet)
    KR_PER_ISA(kr_add_infinite_lights);

/* Adds the emission at each hit. */
void kr_add_surface_emission(kr_path_pool *pool, kr_vertices *vertices);

/* Adds the emission of each hidden light that a path's ray passes before it ends. Such a light
 * stops no ray, so it is never the nearest hit. */
void kr_add_hidden_lights(kr_path_pool *pool, kr_path *path);

/* max_depth.c */

/* Ends the paths that have hit an area light, or that may not scatter again. */
void kr_end_at_max_depth(kr_path_pool *pool, kr_vertices *vertices);

/* direct_lighting_simd.c */

/* The Russian roulette of a packet's shadow rays. */
typedef struct kr_shadow_roulette {
    /* The factor on the light's radiance over its pdf, if the ray arrives: the throughput, the
     * BSDF, the MIS weight and the transmittance of the medium. */
    kr_vrgb weight;
    kr_vfloat survival; /* the probability that the ray is traced, which may be above 1 at first */
    const kr_light_samples *light;
    kr_mask lanes; /* those whose light sample would add anything */
} kr_shadow_roulette;

/* How a packet of vertices samples the lights. */
typedef struct kr_light_sampling {
    /* The samples that each lane takes from a group of lights. A lone point, spot or distant light
     * needs only one, and gets no more. */
    kr_vint counts;
    kr_mask only_delta_lights; /* the lanes that can be reached only by point and spot lights */
    kr_mask has_own_sampling;  /* the lanes to leave out, since they are lit in some other way */
    /* Optional: replaces the probabilities with which shadow rays survive Russian roulette. */
    void (*set_survival)(kr_path_pool *pool, kr_vertices *vertices, kr_shadow_roulette *roulette);
    /* Optional: takes some of the light samples that have survived in a way of its own, and returns
     * their lanes. `u` holds the numbers that the roulette used. */
    kr_mask (*resample)(kr_path_pool *pool, kr_vertices *vertices,
                        const kr_shadow_roulette *roulette, kr_mask survivors, const kr_vfloat *u);
    /* Optional: is told which shadow rays survived and were traced, and which of those arrived. */
    void (*observe)(kr_path_pool *pool, kr_vertices *vertices, const kr_shadow_roulette *roulette,
                    kr_mask traced, kr_mask arrived);
} kr_light_sampling;

/* Next-event estimation: adds the direct lighting at each vertex, from each group of lights. */
void kr_sample_direct_lighting(kr_path_pool *pool, kr_vertices *vertices,
                               const kr_light_sampling *sampling)
    KR_PER_ISA(kr_sample_direct_lighting);

/* Adds the light of one sample for each of `lanes`, if its shadow ray arrives. `u` is uniform, for
 * the shadow rays' Russian roulette. */
void kr_add_light_samples(kr_path_pool *pool, kr_vertices *vertices,
                          const kr_light_sampling *sampling, kr_mask lanes,
                          const kr_light_samples *light, const kr_vfloat *u)
    KR_PER_ISA(kr_add_light_samples);

/* scatter_simd.c */

/* How a packet of vertices continues its paths. */
typedef struct kr_bsdf_sampling {
    kr_vint counts;               /* the branches that each lane splits into; 0 ends its path */
    kr_vfloat roulette_threshold; /* as in russian_roulette.h */
    kr_sample_function *sample;
    /* Optional: is given each branch that survives, once it has its next ray. */
    void (*finish)(kr_path_pool *pool, kr_vertices *vertices, int lane, int branch, kr_path *path);
    /* A lane's branches are consecutive points of its Sobol sequence, and share its throughput
     * equally. If this is false, they go on independently, and `sample` gives each its share. */
    bool splits_evenly;
} kr_bsdf_sampling;

/* Returns the lanes whose BSDF need not be sampled: they are at their last bounce, and the scene
 * has only delta lights, which no ray can hit. */
KR_INLINE kr_mask kr_futile_bounces(const kr_tracer *tracer, const kr_vertices *vertices) {
    if (tracer->lights->can_be_hit || tracer->world->traits & KR_IS_SOLID)
        return 0;
    return kr_vequal_int(vertices->state.bounces_left, kr_vsplat_int(1)) &
           ~vertices->has_specular_lobe;
}

/* Samples the next direction of each path, or several if it splits, and plays Russian roulette. */
void kr_scatter(kr_path_pool *pool, kr_vertices *vertices, const kr_bsdf_sampling *sampling)
    KR_PER_ISA(kr_scatter);

/* accumulate.c */

/* Gives fully weighted radiance to the observer, and to the AOVs that divide the light by its
 * source and by lobe. `scatterings` counts the times that it has scattered. `first_value` is the
 * BSDF by which it left the first hit toward the camera, or NULL on a Lambertian surface or in a
 * medium. */
void kr_track_light(const kr_path_pool *pool, const kr_path *path, const kr_light *light,
                    kr_rgb radiance, const kr_bsdf_value *first_value, int scatterings);

/* Adds fully weighted radiance as light that has scattered repeatedly. The path must start on a
 * fibre. The observer is not told of it. */
void kr_add_multiple_scattering(const kr_path_pool *pool, const kr_path *path,
                                const kr_light *light, kr_rgb radiance);

/* Keeps the BSDF sample of a path's first hit, which is NULL on a Lambertian surface. */
void kr_record_first_sample(kr_path *path, const kr_bsdf_value *value);

/* Adds the fully weighted radiance of a light sample at the path's vertex to its camera sample.
 * `value` is the BSDF there, or NULL on a Lambertian surface or in a medium. */
static inline void kr_add_direct_light(const kr_path_pool *pool, const kr_path *path,
                                       const kr_light *light, kr_rgb radiance,
                                       const kr_bsdf_value *value) {
    path->sample->layers[0] += radiance;
    if (pool->tracks_light)
        kr_track_light(pool, path, light, radiance,
                       path->depth ? &path->extras->first_sample : value, path->depth + 1);
}

/* Adds fully weighted emission that the path's ray has found to its camera sample. `light` is NULL
 * for an emissive strand. */
static inline void kr_add_emission(const kr_path_pool *pool, const kr_path *path,
                                   const kr_light *light, kr_rgb radiance) {
    path->sample->layers[0] += radiance;
    if (pool->tracks_light)
        kr_track_light(pool, path, light, radiance, &path->extras->first_sample, path->depth);
}
