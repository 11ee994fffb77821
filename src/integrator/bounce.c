/* Continuing a path from a surface: applying a BSDF sample, and spawning the next ray. */
#include "integrator/path_state.h"

#include "volume/walk_precision.h"

/* The range of wavelengths that dispersion samples, in nanometres. */
#define MIN_WAVELENGTH 420
#define MAX_WAVELENGTH 650

/* The floor on a far-field pdf, since a `scatter_pdf` of 0 would turn MIS off. */
#define MIN_FAR_FIELD_PDF 1e-20F

void kr_path_cross_surface(kr_path_state *path, const kr_interaction *at, kr_bsdf_value *value,
                           kr_medium_stack *stack) {
    float transmission = kr_sum3(value->lobes[KR_TRANSMISSION]),
          subsurface = kr_sum3(value->lobes[KR_SUBSURFACE]);
    int lobe = subsurface > 0 ? KR_SUBSURFACE : KR_TRANSMISSION;
    if (transmission > 0 && subsurface > 0) {
        lobe = kr_random_next(&path->random) * (transmission + subsurface) < subsurface
                   ? KR_SUBSURFACE
                   : KR_TRANSMISSION;
        value->total = value->lobes[lobe] *=
            (transmission + subsurface) / kr_sum3(value->lobes[lobe]);
        value->lobes[KR_SUBSURFACE + KR_TRANSMISSION - lobe] = kr_splat(0);
    }
    kr_medium_stack_cross(stack, path->tracer->world, at, lobe);
}

/* Wavelengths are sampled uniformly. Their colour ramps from blue through green to red, and each
 * channel covers a third of the range in all, so the weights average to white. */
kr_wavelength kr_path_sample_wavelength(const kr_path_state *path) {
    float u = kr_sampler_get(path->sampler, KR_SET_WAVELENGTH)[0];
    float red = kr_clamp(3 * u - 1.5F, 0, 1), blue = kr_clamp(1.5F - 3 * u, 0, 1);
    return (kr_wavelength){kr_lerp(MIN_WAVELENGTH, MAX_WAVELENGTH, u),
                           3 * kr_vec(red, 1 - red - blue, blue)};
}

/* The origin never moves through another surface, such as cloth on skin, so no light leaks. */
void kr_path_offset_terminator(const kr_path_state *path, const kr_interaction *at, kr_ray *ray) {
    kr_vec3 offset = kr_interaction_terminator_offset(at, ray->line.direction);
    float height = kr_length(offset);
    if (!(height > 0))
        return;
    kr_ray probe = kr_ray_from((kr_line){ray->line.origin, offset / height}, 2 * height, ray->seed);
    kr_hit blocker;
    if (kr_accel_intersect(path->tracer->accel, KR_SUBSET_ALL, &probe, &blocker))
        offset = probe.line.direction * (blocker.distance / 2);
    ray->line.origin += offset;
    if (ray->t_max < INFINITY) {
        kr_vec3 to_end = ray->line.direction * ray->t_max - offset;
        ray->t_max = kr_length(to_end);
        ray->line.direction = kr_normalize_or(to_end, ray->line.direction);
    }
}

void kr_path_set_next_ray(kr_path_state *path, const kr_interaction *at, kr_vec3 direction) {
    kr_path_spawn_ray(path, at, direction, INFINITY, &path->ray);
    if (path->tracer->casters)
        path->ray.seed = kr_seed_of_next_vertex(path->ray.seed);
    if (!kr_path_in_object_space(path))
        return;
    bool is_same_solid = kr_medium_stack_current(&path->medium_stack)->instance == at->id.instance;
    path->precise_origin = is_same_solid && !at->coincident && !path->ray.next_layer
                               ? kr_precise_origin(at, direction)
                               : kr_widen(path->ray.line.origin);
}

/* Plays Russian roulette after going straight through a smooth thin wall. That is not a bounce, so
 * the depth and the state for MIS stay as they were. */
static bool pass_smooth_thin_wall(kr_path_state *path) {
    int64_t depth = path->depth, bounces = path->bounces;
    kr_rgb emission_weight = path->emission_weight;
    bool survives = kr_path_russian_roulette(path, false);
    path->depth = depth;
    path->bounces = bounces;
    path->emission_weight = emission_weight;
    return survives;
}

bool kr_path_bounce(kr_path_state *path, const kr_interaction *at, kr_bsdf_sample *sample) {
    /* Update the medium stack and the throughput. */
    if (kr_is_solid(at) && kr_interaction_crosses(at, sample->wi))
        kr_path_cross_surface(path, at, &sample->value, &path->medium_stack);
    path->throughput *= sample->value.total / sample->value.pdf;
    if (!kr_is_finite3(path->throughput + sample->wi)) {
        /* This is a bug in a BSDF. A NaN lets the film count the sample as a bad one. */
        path->layers[0] = kr_splat(NAN);
        return false;
    }
    if (path->depth == 0)
        kr_path_record_first_sample(path, &sample->value);

    /* Spawn the next ray. */
    kr_path_set_next_ray(path, at, kr_normalize(sample->wi));
    bool is_specular = kr_path_specular_pdf(path, at, sample->wi) > 0;
    if (is_specular && kr_path_at_smooth_thin_wall(path))
        return pass_smooth_thin_wall(path);

    /* Keep what MIS needs if that ray hits a light, and what Dwivedi sampling needs. */
    path->scatter_pdf = sample->value.pdf;
    if (kr_is_solid(at))
        path->dwivedi_normal =
            at->point.normal * -copysignf(1, kr_dot(at->point.normal, sample->wi));
    if (path->hair.far_field && path->tracer->lights->can_be_hit) {
        /* The MIS weights sum to 1 only if both use the pdf that the light samples used. */
        kr_bsdf_value value;
        at->material->model->eval(path->hair.far_field, sample->wi, &path->random, &value);
        path->scatter_pdf = kr_max(value.pdf, MIN_FAR_FIELD_PDF);
    }
    if (is_specular)
        kr_specular_chain_extend(&path->chain, path->last_vertex.position, at, path->specular_lobe,
                                 sample->wi);
    else
        kr_specular_chain_start(&path->chain, path->tracer->casters ? path->scatter_pdf : 0);
    path->specular_bounces += is_specular;
    path->last_vertex = kr_light_context_at_hit(at);

    /* Possibly terminate the path with Russian roulette. */
    return kr_path_russian_roulette(path, false);
}
