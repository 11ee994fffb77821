#include "integrator/realtime/shading.h"

/* A floor on a transmittance that is a divisor. */
#define MIN_TRANSMITTANCE 1e-20F

void kr_fragment_shader_setup(const kr_hair_pass *pass, const kr_material *material,
                              const kr_shape_point *point, kr_vec3 wo, kr_fragment_shader *shader) {
    shader->pass = pass;
    shader->material = material;
    shader->frame = kr_fiber_frame(point, wo);
    shader->theta_o = kr_fiber_inclination(kr_to_frame(&shader->frame, wo));
    if (material->traits & KR_IS_SHADER) {
        shader->fragment = kr_fragment_at(material->data, point, wo);
        return;
    }
    shader->fragment = (kr_fragment){.point = *point, .wo = wo};
    shader->random = (kr_random){kr_hash4(point->path.seed, point->position)};
    if (material->model->setup_fiber)
        shader->fiber = kr_hair_fiber(material->data, point);
    if (!material->dual) {
        material->model->setup(material->data, point, wo, &shader->bsdf);
        return;
    }
    shader->dual = *material->dual;
    shader->dual.params = pass->settings.multiple_scattering.dual;
    kr_dual_setup(&shader->dual, point, wo, &shader->dual_state);
}

/* Evaluates physical hair under a light of some width. Each lobe is stretched along theta_i +
 * theta_o, about its peak, until its variance has grown by the light's. */
static void eval_widened(kr_fragment_shader *shader, kr_vec3 wi, float width, kr_rgb *lobes) {
    const kr_lobe_shape shape = kr_fiber_shape(shader->material->data, &shader->fiber);
    const kr_fiber_angles angles = kr_fiber_angles_of(&shader->frame, wi);
    const float theta_i = kr_atan2(angles.theta.sin, angles.theta.cos);
    const kr_float4 narrowing = shape.width / kr_sqrt4(shape.width * shape.width + width * width);
    const kr_float4 from_peak = kr_theta_sum(angles.theta, shader->theta_o) - shape.shift;
    for (int lobe = KR_R; lobe <= KR_RESIDUAL; lobe++) {
        const float moved = theta_i - from_peak[lobe] * (1 - narrowing[lobe]);
        const kr_fiber_angles at = {kr_angle_of(kr_clamp(moved, -KR_PI / 2, KR_PI / 2)),
                                    angles.phi};
        kr_bsdf_value value;
        shader->material->model->eval(&shader->bsdf, kr_fiber_direction(&shader->frame, at),
                                      &shader->random, &value);
        lobes[lobe] = value.lobes[lobe] * narrowing[lobe];
    }
}

/* Evaluates the material's own lobes for a light of one lux, with the hair's shadow. */
static void eval_lobes(kr_fragment_shader *shader, kr_vec3 wi, kr_bsdf_value *value) {
    const kr_material *material = shader->material;
    const kr_fragment_light *light = &shader->fragment.light;
    const bool is_shader = material->traits & KR_IS_SHADER;
    const kr_shader_material *code = material->data; /* only if it is a shader */
    if (is_shader && code->applies_transmittance) {
        code->shade(&shader->fragment, wi, value->lobes);
        return;
    }
    if (light->transmittance == 0)
        return;
    if (is_shader)
        code->shade(&shader->fragment, wi, value->lobes);
    else if (light->width > 0 && material->model->setup_fiber)
        eval_widened(shader, wi, light->width, value->lobes);
    else
        material->model->eval(&shader->bsdf, wi, &shader->random, value);
    for (int lobe = 0; lobe < KR_MAX_LOBES; lobe++)
        value->lobes[lobe] *= light->transmittance;
}

/* The light that strands have scattered forward, given the shadow of one of them. With a Poisson
 * number of strands of mean n, each of which passes a, the mean product is exp(-n (1 - a)), and the
 * light has crossed n a of them on average. The light that crosses none is left out. */
static kr_hair_shadow scattered_through(const kr_strand_shadow *shadow, kr_hair_shadow one) {
    const kr_rgb a = kr_max4(one.transmittance, kr_splat(MIN_TRANSMITTANCE));
    const kr_rgb all = kr_exp4(kr_log4(a) * shadow->crossed - shadow->expected * (1 - a));
    const kr_rgb scattered = kr_max4(all - kr_strand_shadow_transmittance(shadow), kr_splat(0));
    const kr_rgb crossings = (shadow->crossed + shadow->expected * a) * all /
                             kr_max4(scattered, kr_splat(MIN_TRANSMITTANCE));
    return (kr_hair_shadow){false, scattered,
                            one.variance *
                                kr_min4(crossings, 1 + shadow->crossed + shadow->expected * a)};
}

/* Evaluates dual scattering for a light of one lux. As in the real-time method of Zinke et al. 2008
 * (section 4.1.3), the strands on the way to the light are taken to be like this one. */
static kr_rgb eval_dual_scattering(const kr_fragment_shader *shader, kr_vec3 wi,
                                   const kr_strand_shadow *shadow) {
    const kr_fiber_angles angles = kr_fiber_angles_of(&shader->frame, wi);
    const kr_hair_shadow direct = {.is_direct = true};
    const float unshadowed = shader->fragment.light.transmittance;
    if (shader->material->shader_dual) {
        const kr_dual_params *params = &shader->pass->settings.multiple_scattering.dual;
        const kr_fiber_halves halves =
            kr_shader_dual_halves(shader->material, &shader->fragment.point,
                                  kr_cos_theta_d(angles.theta, shader->theta_o));
        const kr_hair_shadow through = scattered_through(
            shadow, (kr_hair_shadow){false, halves.forward.albedo, halves.forward.variance});
        return kr_shader_dual_eval(&halves, params, shader->theta_o, angles, &through) +
               kr_shader_dual_eval(&halves, params, shader->theta_o, angles, &direct) * unshadowed;
    }
    kr_rgb global = {0}, local = {0}, sum = {0};
    if (unshadowed > 0) {
        kr_dual_eval_multiple(&shader->dual_state, angles, &direct, &global, &local);
        sum = local * unshadowed;
    }
    if (unshadowed == 1)
        return sum;
    const kr_hair_shadow through = scattered_through(
        shadow, kr_dual_strand_shadow(&shader->dual, &shader->fiber, angles.theta.cos));
    kr_dual_eval_multiple(&shader->dual_state, angles, &through, &global, &local);
    return sum + global + local;
}

/* Multiplies the lobes by the light, drops those that the settings leave out, and sums them. */
static void apply_light(const kr_fragment_shader *shader, kr_rgb light, kr_bsdf_value *value) {
    const kr_bsdf_model *model = shader->material->model;
    const bool keeps_multiple =
        shader->pass->settings.multiple_scattering.type == KR_MULTIPLE_SHADER ||
        !(shader->material->traits & KR_IS_SHADER);
    value->total = kr_splat(0);
    for (int lobe = 0; model->lobe_names[lobe]; lobe++) {
        const bool is_kept = keeps_multiple || kr_lobe_role(model, lobe) != KR_MULTIPLE;
        value->lobes[lobe] = is_kept ? value->lobes[lobe] * light : kr_splat(0);
        value->total += value->lobes[lobe];
    }
}

void kr_shade_fragment(kr_fragment_shader *shader, const kr_incident_light *incident,
                       kr_shaded_light *shaded) {
    const kr_hair_pass *pass = shader->pass;
    const kr_material *material = shader->material;
    const kr_realtime_params *settings = &pass->settings;
    const bool is_sky = incident->kind >= KR_INCIDENT_SKY_DIRECTION;
    const kr_strand_shadow shadow = kr_shadow_with_density(pass, incident->light, incident->shadow);
    shader->fragment.light = (kr_fragment_light){
        shadow.crossed + shadow.expected, shadow.depth / (float)pass->world->scale,
        kr_strand_shadow_transmittance(&shadow),
        incident->width *
            (float)(is_sky ? settings->sky.widening : settings->area_lights.widening)};
    const kr_rgb weight = incident->weight * (is_sky ? (float)settings->sky.intensity : 1);
    const kr_sky *sky = incident->kind == KR_INCIDENT_SKY_HARMONICS
                            ? pass->lights[incident->light->entry].sky
                            : NULL;
    const kr_rgb irradiance = sky ? weight * kr_sky_irradiance(sky, incident->wi) : weight;
    const kr_shader_material *code = material->traits & KR_IS_SHADER ? material->data : NULL;

    *shaded = (kr_shaded_light){0};
    if (sky && code && code->shade_sky) {
        code->shade_sky(&shader->fragment, sky->harmonics, shaded->own.lobes);
        apply_light(shader, weight, &shaded->own);
    } else {
        eval_lobes(shader, incident->wi, &shaded->own);
        apply_light(shader, irradiance, &shaded->own);
    }
    if (material->dual || material->shader_dual)
        shaded->dual_scattering = eval_dual_scattering(shader, incident->wi, &shadow) * irradiance;
}
