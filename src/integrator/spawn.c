/* Spawning rays, crossing the surfaces of solids, and the state that a path takes from a hit. */
#include "integrator/spawn.h"

#include "volume/walk_precision.h"

/* The range of wavelengths that dispersion samples, in nanometres. */
#define MIN_WAVELENGTH 420
#define MAX_WAVELENGTH 650

/* The origin never moves through another surface, such as cloth on skin, so no light leaks. */
void kr_offset_terminator(const kr_accel *accel, const kr_interaction *at, kr_ray *ray) {
    kr_vec3 offset = kr_interaction_terminator_offset(at, ray->line.direction);
    float height = kr_length(offset);
    if (!(height > 0))
        return;
    kr_ray probe = kr_ray_from((kr_line){ray->line.origin, offset / height}, 2 * height, ray->seed);
    kr_hit blocker;
    if (kr_accel_intersect(accel, KR_SUBSET_ALL, &probe, &blocker))
        offset = probe.line.direction * (blocker.distance / 2);
    ray->line.origin += offset;
    if (ray->t_max < INFINITY) {
        kr_vec3 to_end = ray->line.direction * ray->t_max - offset;
        ray->t_max = kr_length(to_end);
        ray->line.direction = kr_normalize_or(to_end, ray->line.direction);
    }
}

void kr_path_spawn_next_ray(const kr_path_pool *pool, kr_path *path, const kr_interaction *at,
                            kr_vec3 direction) {
    kr_spawn_ray(pool->tracer->accel, at, direction, INFINITY, &path->ray);
    if (pool->tracer->casters)
        path->ray.seed = kr_seed_of_next_vertex(path->ray.seed);
    if (!kr_path_in_object_space(path))
        return;
    kr_path_extras *extras = path->extras;
    bool is_same_solid =
        kr_medium_stack_current(&extras->medium_stack)->instance == at->id.instance;
    extras->walk.precise_origin = is_same_solid && !at->coincident && !path->ray.next_layer
                                      ? kr_precise_origin(at, direction)
                                      : kr_widen(path->ray.line.origin);
}

void kr_choose_medium(kr_random *random, kr_bsdf_value *value) {
    float transmission = kr_sum3(value->lobes[KR_TRANSMISSION]),
          subsurface = kr_sum3(value->lobes[KR_SUBSURFACE]);
    if (!(transmission > 0 && subsurface > 0))
        return;
    float both = transmission + subsurface;
    int lobe = kr_random_next(random) * both < subsurface ? KR_SUBSURFACE : KR_TRANSMISSION;
    value->total = value->lobes[lobe] *= both / kr_sum3(value->lobes[lobe]);
    value->lobes[KR_SUBSURFACE + KR_TRANSMISSION - lobe] = kr_splat(0);
}

void kr_cross_surface(const kr_world *world, const kr_interaction *at, kr_random *random,
                      kr_bsdf_value *value, kr_medium_stack *stack) {
    kr_choose_medium(random, value);
    kr_medium_stack_cross(stack, world, at,
                          kr_sum3(value->lobes[KR_SUBSURFACE]) > 0 ? KR_SUBSURFACE
                                                                   : KR_TRANSMISSION);
}

bool kr_path_leave_hit(const kr_path_pool *pool, const kr_vertices *vertices, int lane,
                       kr_path *path, kr_vec3 wi, float pdf, kr_bsdf_value *value) {
    const kr_interaction *at = &vertices->lanes[lane].at;
    const kr_specular_transmission *lobe = kr_vertex_specular_lobe(vertices, lane);
    kr_path_extras *extras = path->extras;
    if (kr_is_solid(at) && kr_interaction_crosses(at, wi))
        kr_cross_surface(pool->tracer->world, at, &path->random, value, &extras->medium_stack);
    kr_path_spawn_next_ray(pool, path, at, wi);
    bool is_specular = kr_is_specular_transmission(at, lobe, wi);
    if (is_specular && kr_path_at_smooth_thin_wall(path, lobe))
        return false;

    /* Keep what Dwivedi sampling needs, and what MIS with manifold NEE needs. */
    if (kr_is_solid(at))
        extras->walk.surface_normal =
            at->point.normal * -copysignf(1, kr_dot(at->point.normal, wi));
    if (!pool->tracer->casters)
        return true;
    if (is_specular)
        kr_specular_chain_extend(&extras->chain, path->previous.position, at, lobe, wi);
    else
        kr_specular_chain_start(&extras->chain, pdf);
    extras->is_seen_by_camera &= is_specular || kr_path_in_subsurface(path);
    return true;
}

/* Wavelengths are sampled uniformly. Their colour ramps from blue through green to red, and each
 * channel covers a third of the range in all, so the weights average to white. */
kr_wavelength kr_sample_wavelength(const kr_path_pool *pool, const kr_camera_sample *sample) {
    float u = kr_sample_get_4d(pool, sample, KR_SET_WAVELENGTH)[0];
    float red = kr_clamp(3 * u - 1.5F, 0, 1), blue = kr_clamp(1.5F - 3 * u, 0, 1);
    return (kr_wavelength){kr_lerp(MIN_WAVELENGTH, MAX_WAVELENGTH, u),
                           3 * kr_vec(red, 1 - red - blue, blue)};
}
