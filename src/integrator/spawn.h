/* Spawning rays from a vertex, and what changes for a path that passes through a surface. */
#pragma once

#include "integrator/vertices.h"

/* Moves a grazing ray's origin from a coarse mesh out to the smooth surface, to avoid the shadow
 * terminator (geometry/terminator.h). A ray with a finite t_max still ends at the same point. */
void kr_offset_terminator(const kr_accel *accel, const kr_interaction *at, kr_ray *ray);

/* Spawns a ray from a hit, with the shadow terminator offset where that is needed. */
static inline void kr_spawn_ray(const kr_accel *accel, const kr_interaction *at, kr_vec3 direction,
                                float t_max, kr_ray *ray) {
    kr_interaction_set_ray(at, direction, t_max, ray);
    if (at->normal_spread > 0)
        kr_offset_terminator(accel, at, ray);
}

/* Spawns a ray from one lane's vertex, of any kind. */
static inline void kr_vertex_spawn_ray(const kr_path_pool *pool, const kr_vertices *vertices,
                                       int lane, kr_vec3 direction, float t_max, kr_ray *ray) {
    if (kr_has_lane(vertices->has_interaction, lane))
        kr_spawn_ray(pool->tracer->accel, &vertices->lanes[lane].at, direction, t_max, ray);
    else
        kr_ray_set(ray, vertices->origins[lane], direction, t_max,
                   vertices->packet.paths[lane]->ray.seed);
}

/* Spawns a path's next ray from a hit. The medium stack must already be that of the side toward
 * which the ray leaves. */
void kr_path_spawn_next_ray(const kr_path_pool *pool, kr_path *path, const kr_interaction *at,
                            kr_vec3 direction);

/* Transmission and subsurface scattering lead into different media. So if the BSDF `value` of light
 * that enters a solid has both, this keeps one at random, and reweights it to match. */
void kr_choose_medium(kr_random *random, kr_bsdf_value *value);

/* Calls kr_choose_medium, and updates `stack` for the light that passes through a solid's surface.
 */
void kr_cross_surface(const kr_world *world, const kr_interaction *at, kr_random *random,
                      kr_bsdf_value *value, kr_medium_stack *stack);

/* Updates the extras of a path that leaves one lane's hit by a BSDF sample, and spawns its ray.
 * `value` must have been through kr_choose_medium if the ray enters a solid. Returns false if the
 * path only goes straight through a smooth thin wall, which is not a bounce. */
bool kr_path_leave_hit(const kr_path_pool *pool, const kr_vertices *vertices, int lane,
                       kr_path *path, kr_vec3 wi, float pdf, kr_bsdf_value *value);

/* The single wavelength that a path carries once it has met dispersion. */
typedef struct kr_wavelength {
    float nanometres;
    kr_rgb weight; /* the wavelength's colour over its pdf, which multiplies the throughput */
} kr_wavelength;

/* Samples the wavelength of a camera sample. Every call gives the same one. */
kr_wavelength kr_sample_wavelength(const kr_path_pool *pool, const kr_camera_sample *sample);
