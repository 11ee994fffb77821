#include "integrator/realtime/lighting.h"

#include "bsdf/hair/hair.h"
#include "integrator/mis.h"
#include "integrator/transmittance/transmittance.h"

/* The probability that physical hair samples a direction by its own model. The other directions are
 * spread more widely, as dual scattering's light is. */
#define MODEL_PROBABILITY 0.6F

/* The widths of the highlights that are sampled for a material that does not state its own. */
static const kr_float4 DEFAULT_WIDTHS = {0.1F, 0.2F, 0.4F, 0.8F};

/* The width of a sky of harmonics, in radians. It is the `Area` of Karis 2016, "Physically Based
 * Hair Shading in Unreal". */
#define HARMONICS_WIDTH 0.2F

/* One fragment's lighting in progress. */
typedef struct lighter {
    const kr_lit_fragment *fragment;
    const kr_hair_pass *pass;
    bool counts_strands; /* the material can use light that has crossed strands */
    /* The remaining fields are set once a light needs MIS. */
    bool has_sampler;
    float model_probability; /* 0 if the model cannot give an exact pdf */
    kr_highlight_sampler highlights;
    kr_bsdf_state bsdf;
    kr_vec3 sampled;   /* the one direction that is sampled from the material */
    float sampled_pdf; /* 0 if there is none */
} lighter;

/* Returns the fragment's Sobol point for one purpose. */
static kr_float4 get_4d(const lighter *l, uint64_t set) {
    const kr_lit_fragment *fragment = l->fragment;
    return kr_sobol_point(fragment->tracer->sobol, kr_hash(fragment->key, set),
                          fragment->path->sampler.index);
}

/* The sets of `get_4d`. Each of the scene's lights has one, from the last of these on. */
enum { SET_MATERIAL, SET_EMISSIVE_OBJECTS, SET_FIRST_LIGHT };

/* The pdf with which `start_sampler` chooses a direction. */
static float material_pdf(const lighter *l, kr_vec3 wi) {
    kr_bsdf_value value = {0};
    if (l->model_probability > 0)
        l->fragment->at->material->model->eval(&l->bsdf, wi, &l->fragment->path->random, &value);
    return kr_lerp(kr_highlight_sampler_pdf(&l->highlights, wi), value.pdf, l->model_probability);
}

/* Sets up the material's sampling, and samples the direction that all the lights share. */
static void start_sampler(lighter *l) {
    const kr_interaction *at = l->fragment->at;
    const kr_material *material = at->material;
    kr_lobe_shape shape = {.width = DEFAULT_WIDTHS};
    if (material->traits & KR_IS_SHADER) {
        const kr_shader_material *shader = material->data;
        shape = (kr_lobe_shape){shader->widths, shader->shifts};
    } else if (material->model->setup_fiber) {
        shape = ((const kr_hair *)material->data)->shape;
    }
    l->has_sampler = true;
    l->highlights = kr_highlight_sampler_make(&at->point, at->wo, shape.width, shape.shift);
    l->model_probability =
        material->traits & (KR_IS_SHADER | KR_IS_STOCHASTIC) ? 0 : MODEL_PROBABILITY;
    if (l->model_probability > 0)
        material->model->setup(material->data, &at->point, at->wo, &l->bsdf);
    kr_float4 u = get_4d(l, SET_MATERIAL);
    kr_random *random = &l->fragment->path->random;
    kr_bsdf_sample sample;
    l->sampled_pdf = 0;
    if (kr_random_next(random) >= l->model_probability)
        sample.wi = kr_highlight_sampler_sample(&l->highlights, u);
    else if (!material->model->sample(&l->bsdf, u, random, &sample))
        return;
    l->sampled = kr_normalize(sample.wi);
    l->sampled_pdf = material_pdf(l, l->sampled);
}

/* Spawns a shadow ray, and returns the transmittance of the surfaces and media along it. */
static kr_rgb trace_surfaces(const lighter *l, const kr_light *light, kr_vec3 wi, float t_max,
                             kr_ray *ray) {
    const kr_lit_fragment *fragment = l->fragment;
    const kr_medium_stack *stack = &fragment->path->extras->medium_stack;
    *ray = kr_interaction_spawn_ray(fragment->at, wi, t_max);
    ray->cards = KR_CARDS_SKIPPED;
    fragment->counts->shadow_rays++;
    const kr_rgb visibility = kr_shadow_surface_transmittance(fragment->tracer, KR_SUBSET_SURFACES,
                                                              &fragment->path->random, stack, ray);
    return kr_max3(visibility) > 0
               ? visibility * kr_shadow_medium_transmittance(fragment->tracer, stack, light,
                                                             ray->line, t_max)
               : visibility;
}

/* Finds the shadows of a sample, and passes it on if any of its light can be used. */
static void shadow_and_send(const lighter *l, kr_incident_light incident) {
    if (!(kr_max3(incident.weight) > 0))
        return;
    kr_ray ray;
    incident.weight *= trace_surfaces(l, incident.light, incident.wi, incident.t_max, &ray);
    if (!(kr_max3(incident.weight) > 0))
        return;
    incident.shadow = kr_find_strand_shadow(l->pass, incident.light, &ray, l->counts_strands);
    if (l->counts_strands || incident.shadow.crossed == 0)
        l->fragment->receive(l->fragment->context, &incident);
}

/* Sends a Monte Carlo sample, whose pdf competes with `other_pdf`. */
static void send_sample(const lighter *l, const kr_light *light, const kr_light_sample *sample,
                        float other_pdf) {
    if (!(sample->pdf > 0))
        return;
    const float weight = KR_POWER_HEURISTIC(sample->pdf, other_pdf) / sample->pdf;
    shadow_and_send(l, (kr_incident_light){sample->direction, sample->radiance * weight, light,
                                           .t_max = sample->t_max});
}

/* Finds what a lamp or a sky gives along a direction, with the pdf of sampling that from the light.
 * Returns false if the direction misses it. */
static bool find_along(const lighter *l, const kr_light *light, kr_vec3 wi,
                       kr_light_sample *found) {
    *found = (kr_light_sample){.direction = wi, .t_max = INFINITY};
    if (kr_light_is_infinite(light)) {
        found->radiance = light->radiance(light, wi, &found->pdf);
        return true;
    }
    const kr_world *world = l->pass->world;
    const kr_vec3 from = l->fragment->at->origin;
    const kr_ray ray = kr_ray_from((kr_line){from, wi}, INFINITY, 0);
    double distances[2];
    kr_quadric_intersect(&light->instance->shape->quadric, kr_line_widen(ray.line), distances);
    if (!(distances[0] < INFINITY))
        return false;
    const kr_hit hit = {.id.instance = (uint32_t)(light->instance - world->instances.items),
                        .distance = (float)distances[0]};
    kr_interaction on_light;
    kr_interaction_at(world, &ray, &hit, &on_light);
    kr_light_sample_set_point(found, from, &on_light.point);
    found->direction = wi;
    found->radiance = kr_emitted_radiance(light, NULL, &on_light.point, -wi);
    found->pdf = light->pdf(light, from, &on_light);
    return found->t_max > 0;
}

/* Integrates over a light, with one sample of it and one of the material, combined by MIS. A
 * uniform sky needs only the second. */
static void integrate(lighter *l, const kr_light *light) {
    const bool is_delta = kr_light_is_delta(light);
    if (!is_delta && !l->has_sampler)
        start_sampler(l);
    kr_light_sample sample;
    if (!light->is_uniform && light->sample(light, l->fragment->at->origin,
                                            get_4d(l, SET_FIRST_LIGHT + light->entry), &sample))
        send_sample(l, light, &sample, is_delta ? 0 : material_pdf(l, sample.direction));
    if (is_delta || l->sampled_pdf == 0 || !find_along(l, light, l->sampled, &sample))
        return;
    const float light_pdf = light->is_uniform ? 0 : sample.pdf;
    sample.pdf = l->sampled_pdf;
    send_sample(l, light, &sample, light_pdf);
}

/* Sends an area light as a point at its centre. The pdf of a sample there is 1 over the light's
 * solid angle, and a disk of angular radius r has a standard deviation of r / 2 along one axis. */
static void send_as_point(const lighter *l, const kr_light *light) {
    const kr_float4 center = light->type == KR_EMITTER_RECT ? kr_splat(0.5F) : kr_splat(0);
    kr_light_sample sample;
    if (!light->sample(light, l->fragment->at->origin, center, &sample) || !(sample.pdf > 0))
        return;
    const float solid_angle = kr_min(1 / sample.pdf, 2 * KR_PI);
    shadow_and_send(l, (kr_incident_light){sample.direction, sample.radiance * solid_angle, light,
                                           .t_max = sample.t_max,
                                           .width = sqrtf(solid_angle / KR_PI) / 2,
                                           .kind = KR_INCIDENT_POINT});
}

static void send_directions(const lighter *l, const kr_pass_light *own) {
    for (int i = 0; i < own->sky->count; i++) {
        const kr_sky_direction *part = &own->sky->directions[i];
        shadow_and_send(l, (kr_incident_light){part->direction, part->irradiance, own->light,
                                               .t_max = INFINITY, .width = part->width,
                                               .kind = KR_INCIDENT_SKY_DIRECTION});
    }
}

/* The irradiance that one of a sky's directions gives a surface with this normal. */
static float irradiance_from(const kr_sky_direction *part, kr_vec3 normal) {
    return kr_max(kr_dot(part->direction, normal), 0) * kr_mean3(part->irradiance);
}

/* Averages the hair's shadow over the open directions of a sky, by their irradiance. `at` spawns
 * the rays of exact shadows, and may be NULL for any other method. */
static kr_strand_shadow mean_shadow(const kr_hair_pass *pass, const kr_incident_light *incident,
                                    kr_vec3 origin, const kr_interaction *at, bool counts) {
    const kr_sky *sky = pass->lights[incident->light->entry].sky;
    kr_float4 sums = {0}; /* of the transmittance, the strands, the depth and 1 */
    for (int i = 0; i < sky->count; i++) {
        if (!(incident->open_directions >> i & 1))
            continue;
        const kr_vec3 direction = sky->directions[i].direction;
        const kr_ray ray = at ? kr_interaction_spawn_ray(at, direction, INFINITY)
                              : kr_ray_from((kr_line){origin, direction}, INFINITY, 0);
        const kr_strand_shadow one = kr_find_strand_shadow(pass, incident->light, &ray, counts);
        sums += irradiance_from(&sky->directions[i], incident->wi) *
                (kr_float4){kr_strand_shadow_transmittance(&one), one.crossed + one.expected,
                            one.depth, 1};
    }
    if (!(sums[3] > 0))
        return (kr_strand_shadow){0};
    const kr_float4 means = sums / sums[3];
    if (means[0] > 0)
        return (kr_strand_shadow){.expected = kr_max(-logf(means[0]), 0), .depth = means[2]};
    return kr_shadow_is_traced(pass, incident->light)
               ? (kr_strand_shadow){.crossed = means[1], .depth = means[2]}
               : (kr_strand_shadow){.expected = means[1], .depth = means[2]};
}

/* Sends a whole sky as one light, from the normal of the fibre that faces the viewer most, as in
 * Karis 2016. Its shadows are the means over the directions that this normal faces, much as ambient
 * occlusion is. */
static void send_harmonics(const lighter *l, const kr_pass_light *own) {
    const kr_interaction *at = l->fragment->at;
    kr_incident_light incident = {kr_fiber_frame(&at->point, at->wo).x, .light = own->light,
                                  .t_max = INFINITY, .width = HARMONICS_WIDTH,
                                  .kind = KR_INCIDENT_SKY_HARMONICS};
    float total = 0;
    for (int i = 0; i < own->sky->count; i++) {
        const kr_sky_direction *part = &own->sky->directions[i];
        const float irradiance = irradiance_from(part, incident.wi);
        if (irradiance == 0)
            continue;
        kr_ray ray;
        const kr_rgb visibility = trace_surfaces(l, own->light, part->direction, INFINITY, &ray);
        total += irradiance;
        incident.weight += visibility * irradiance;
        incident.open_directions |= (uint64_t)(kr_max3(visibility) > 0) << i;
    }
    incident.weight = total > 0 ? incident.weight / total : kr_splat(1);
    incident.shadow = mean_shadow(l->pass, &incident, at->origin, at, l->counts_strands);
    l->fragment->receive(l->fragment->context, &incident);
}

/* Emissive objects may be many, so one is selected. A lamp that is selected instead adds nothing,
 * since it has been taken already. */
static void sample_emissive_objects(const lighter *l) {
    const kr_light_context context = kr_light_context_at_point(l->fragment->at->origin);
    kr_sampled_light sampled;
    if (kr_select_and_sample_light(l->fragment->tracer->lights, KR_GROUP_LOCAL, &context,
                                   get_4d(l, SET_EMISSIVE_OBJECTS), &sampled) &&
        sampled.light->entry == KR_NOT_FOUND)
        send_sample(l, sampled.light, &sampled.sample, 0);
}

void kr_light_fragment(const kr_lit_fragment *fragment) {
    const kr_hair_pass *pass = fragment->tracer->hair_pass;
    const kr_realtime_params *settings = &pass->settings;
    const kr_material *material = fragment->at->material;
    lighter l;
    l.fragment = fragment;
    l.pass = pass;
    l.has_sampler = false;
    l.counts_strands = material->dual || material->shader_dual ||
                       (settings->multiple_scattering.type == KR_MULTIPLE_SHADER &&
                        material->traits & KR_IS_SHADER &&
                        ((const kr_shader_material *)material->data)->applies_transmittance);
    for (const kr_pass_light *own = pass->lights; own < pass->lights + pass->light_count; own++) {
        if (!own->light)
            continue;
        if (own->sky && settings->sky.type == KR_SKY_DIRECTIONS)
            send_directions(&l, own);
        else if (own->sky && settings->sky.type == KR_SKY_SPHERICAL_HARMONICS)
            send_harmonics(&l, own);
        else if (!own->sky && !kr_light_is_delta(own->light) &&
                 settings->area_lights.type == KR_AREA_LIGHTS_POINT)
            send_as_point(&l, own->light);
        else
            integrate(&l, own->light);
    }
    if (fragment->tracer->lights->has_objects)
        sample_emissive_objects(&l);
}

void kr_incident_update_shadow(const kr_hair_pass *pass, kr_vec3 origin,
                               kr_incident_light *incident) {
    if (kr_shadow_is_traced(pass, incident->light))
        return;
    const kr_ray ray = kr_ray_from((kr_line){origin, incident->wi}, incident->t_max, 0);
    incident->shadow = incident->kind == KR_INCIDENT_SKY_HARMONICS
                           ? mean_shadow(pass, incident, origin, NULL, true)
                           : kr_find_strand_shadow(pass, incident->light, &ray, true);
}
