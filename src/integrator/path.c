/* The path loop. Its steps, and the files that hold them, are:
 * 1. Intersect the ray, with free flight and scattering in media: medium_scattering.c.
 * 2. Find the media on each side of the hit, by the medium stack: medium_stack.c.
 * 3. Add emission, with its multiple importance sampling (MIS) weight: mis.c.
 * 4. Sample direct lighting, by light selection and a shadow ray: next_event_estimation.c. Behind
 *    glass, manifold/ does manifold next-event estimation.
 * 5. Sample the BSDF and spawn the next ray: bounce.c. In hair, splitting.c may take several.
 * 6. Play Russian roulette: russian_roulette.c.
 *
 * All the light that these steps find goes to the sample's layers through accumulate.c. */
#include "integrator/path_state.h"

#include <string.h>

/* Adds the emission of the environment and distant lights, for a ray that has left the scene. */
static void add_infinite_lights(kr_path_state *path) {
    const kr_light_sampler *lights = path->tracer->lights;
    for (size_t i = 0; i < lights->at_infinity.count; i++) {
        const kr_light *light = lights->at_infinity.items[i];
        if (path->ray.from_camera && (light->hidden_from_camera || path->tracer->transparent))
            continue;
        float pdf = 0;
        kr_rgb radiance = light->radiance(light, path->ray.line.direction, &pdf);
        kr_path_add_emission_mis(path, light, radiance, light->pmf * pdf, INFINITY);
    }
}

/* Samples direct lighting at a hit and bounces. Returns false if the path ends here. */
static bool scatter(kr_path_state *path, const kr_interaction *at) {
    const kr_bsdf_model *model = at->material->model;
    kr_bsdf_state bsdf;
    model->setup(at->material->data, &at->point, at->wo, &bsdf);

    /* Sample direct lighting: next-event estimation. */
    kr_nee_at_surface(path, at, path->hair.far_field ? path->hair.far_field : &bsdf);

    /* Skip the last bounce where its ray could find no light. */
    if (!path->tracer->lights->can_be_hit && kr_path_at_max_depth(path, 1) &&
        path->medium_stack.count == 0 && !kr_is_solid(at) && !path->specular_lobe)
        return false;
    path->is_intersected = false;

    /* In hair, let learned Russian roulette and splitting decide how many BSDF samples to take. */
    if (kr_path_uses_rrs(path))
        return kr_path_split(path, at, &bsdf);

    /* Sample the BSDF for the next direction, update the throughput, and play Russian roulette. */
    kr_bsdf_sample sample;
    kr_float4 u = kr_path_get_4d(path, KR_SET_BSDF);
    return model->sample(&bsdf, u, &path->random, &sample) && kr_path_bounce(path, at, &sample);
}

static bool is_on_hair(const kr_world *world, const kr_hit *hit) {
    return world->instances.items[hit->id.instance].hair == KR_HAIR_PHYSICAL;
}

/* Calls `scatter` for a hit on hair, with the optical depths that the RRS cache is indexed by, and
 * with the far-field BSDF where that is allowed. */
static bool scatter_in_hair(kr_path_state *path, const kr_interaction *at) {
    const kr_rrs_cache *rrs_cache = path->tracer->rrs_cache;
    kr_optical_depths depths;
    kr_bsdf_state far_field;
    if (rrs_cache) {
        kr_optical_depth_grid_lookup(rrs_cache->grid, at->origin, &depths);
        path->hair.optical_depths = &depths;
    }
    if (!kr_ray_leaves_strand(&path->ray))
        path->hair_entry = at->origin;
    if (kr_path_may_use_far_field(path, at)) {
        at->material->model->setup(at->material->averaged, &at->point, at->wo, &far_field);
        path->hair.far_field = &far_field;
    }
    bool survives = scatter(path, at);
    path->hair = (kr_hair_vertex){0};
    return survives;
}

/* Continues the ray through a surface that lies inside a solid of higher priority. Only the medium
 * stack changes. Shadow rays cross such a surface too, so the state for MIS stays as it is. */
static void skip_false_intersection(kr_path_state *path, const kr_interaction *at) {
    bool from_camera = path->ray.from_camera;
    kr_medium_stack_cross(&path->medium_stack, path->tracer->world, at, -1);
    kr_path_set_next_ray(path, at, -at->wo);
    path->ray.from_camera = from_camera;
    path->is_intersected = false;
}

/* Calls `scatter` for a surface with a specular transmission lobe. A path at its maximum depth
 * still crosses a smooth thin wall, as its last shadow rays did, since their MIS weights count on
 * that. */
static bool scatter_specular(kr_path_state *path, const kr_interaction *at,
                             const kr_specular_transmission *lobe) {
    path->specular_lobe = lobe;
    bool survives = false;
    if (!kr_path_at_max_depth(path, 0)) {
        survives = scatter(path, at);
    } else if (kr_path_at_smooth_thin_wall(path)) {
        path->throughput *= kr_thin_wall_transmittance(at, lobe, &path->random);
        kr_path_set_next_ray(path, at, -at->wo);
        path->is_intersected = false;
        survives = kr_max3(path->throughput) > 0;
    }
    path->specular_lobe = NULL;
    return survives;
}

/* Does the steps of the path loop that follow a hit. Returns false if the path ends here. */
static bool shade_hit(kr_path_state *path) {
    const kr_tracer *tracer = path->tracer;
    kr_interaction at;
    kr_coincident_faces coincident;
    path->origin_offset = 0;

    /* Build the interaction, and skip it if the medium stack shows that it is false. */
    if (!kr_medium_stack_resolve_hit(tracer->accel, tracer->world, &path->medium_stack, &path->ray,
                                     &path->hit, &at, &coincident)) {
        skip_false_intersection(path, &at);
        return true;
    }
    bool is_dual = at.instance->hair == KR_HAIR_PHYSICAL && at.material->dual;
    if (path->depth == 0) {
        path->first_material = at.material;
        path->first_is_dual = is_dual;
    }
    at.point.path.camera_up = kr_narrow(tracer->camera->frame.y);

    /* Add emission at the hit, with its MIS weight. An area light reflects nothing. */
    kr_path_add_surface_emission(path, &at, kr_splat(1));
    if (!at.material)
        return false;

    /* Sample a wavelength at the first dispersive surface. */
    if (at.material->traits & KR_DISPERSES && path->wavelength == 0) {
        kr_wavelength chosen = kr_path_sample_wavelength(path);
        path->wavelength = chosen.nanometres;
        path->throughput *= chosen.weight;
    }
    at.point.path.wavelength = path->wavelength;

    /* Shade glass and clear thin walls, which have their own rule at the maximum depth. */
    kr_specular_transmission lobe;
    if (at.material->traits & KR_HAS_SPECULAR_TRANSMISSION && kr_interaction_specular(&at, &lobe))
        return scatter_specular(path, &at, &lobe);

    /* End the path at the maximum depth. A real-time shader receives only direct light. */
    if (kr_path_at_max_depth(path, 0))
        return false;
    if (at.material->traits & KR_IS_SHADER)
        path->max_bounces = path->bounces + 1;

    /* Sample direct lighting and bounce, in the way that suits what was hit. */
    if (is_dual)
        return kr_dual_scattering_shade_hair(path, &at);
    if (is_on_hair(tracer->world, &path->hit))
        return scatter_in_hair(path, &at);
    kr_interaction_smooth(&at);
    return scatter(path, &at);
}

/* Initialises a path, clears its layers, and intersects its camera ray. */
static void start_path(kr_path_state *path, const kr_tracer *tracer, kr_dline line,
                       const kr_sampler *sampler, kr_ray_counts *counts, kr_float4 *layers) {
    memset(path, 0, offsetof(kr_path_state, medium_stack));
    path->tracer = tracer;
    path->sampler = sampler;
    path->counts = counts;
    path->layers = layers;
    path->precise_origin = line.origin;
    memset(path->layers, 0, tracer->layers->list.count * sizeof *path->layers);
    path->random = kr_sampler_stream(path->sampler);
    uint32_t seed = (uint32_t)kr_mix(path->random.state);
    path->first_dimension_set = KR_CAMERA_SET + 1;
    path->max_bounces = tracer->settings->max_bounces;
    if (tracer->settings->integrator == KR_INTEGRATOR_DIRECT && path->max_bounces != 0)
        path->max_bounces = 1;
    path->counts->rays++;
    path->has_hit =
        kr_accel_intersect_camera_ray(tracer->accel, line, seed, &path->ray, &path->hit);
    path->is_intersected = true;
    path->origin_offset =
        (float)kr_ddot(kr_dsub(kr_widen(path->ray.line.origin), line.origin), line.direction);
    path->alpha = path->has_hit || !tracer->transparent ? 1 : 0;
    if (tracer->camera->is_orthographic) /* each pixel's ray may start in a different solid */
        kr_medium_stack_init_at(tracer->accel, tracer->world, line.origin, &path->medium_stack);
    else
        kr_medium_stack_copy(&path->medium_stack, &tracer->scene_media->at_camera);
    path->throughput = kr_splat(kr_square(kr_medium_stack_ior(&path->medium_stack)));
}

void kr_path_loop(kr_path_state *path) {
    for (;;) {
        /* Intersect the ray with the scene, scattering in any medium on the way. */
        if (!kr_path_intersect(path))
            break;

        /* Add emission from infinite lights if the ray leaves the scene. */
        if (!path->has_hit) {
            add_infinite_lights(path);
            break;
        }

        /* Add emission, sample direct lighting, sample the BSDF, and play Russian roulette. */
        if (!shade_hit(path))
            break;
    }
    path->counts->overflows += path->medium_stack.has_overflowed;
}

void kr_path_trace(const kr_tracer *tracer, kr_dline line, kr_pixel_policy pixel,
                   const kr_sampler *sampler, kr_ray_counts *counts, kr_float4 *layers) {
    kr_path_state path;
    start_path(&path, tracer, line, sampler, counts, layers);
    path.pixel = pixel;
    if (path.has_hit && tracer->layers->has_first_hit) {
        kr_interaction at;
        kr_interaction_at(tracer->world, &path.ray, &path.hit, &at);
        kr_path_write_first_hit_aovs(&path, &at);
    }
    kr_path_loop(&path);
    layers[0][3] = path.alpha;
}

void kr_path_trace_training(const kr_tracer *tracer, kr_dline line, const kr_sampler *sampler,
                            kr_ray_counts *counts, kr_rrs_path_record *record) {
    kr_float4 layers[KR_MAX_LAYERS];
    kr_path_state path;
    start_path(&path, tracer, line, sampler, counts, layers);
    path.pixel = kr_rrs_cache_pixel(NULL, 0, 0);
    path.training = record;
    path.estimate = &record->estimate;
    record->first_hit = !path.has_hit                          ? KR_HIT_NOTHING
                        : is_on_hair(tracer->world, &path.hit) ? KR_HIT_HAIR
                                                               : KR_HIT_OTHER;
    if (record->first_hit != KR_HIT_OTHER)
        kr_path_loop(&path);
}
