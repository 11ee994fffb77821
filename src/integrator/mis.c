/* Multiple importance sampling (MIS) between light sampling and BSDF sampling (Veach and Guibas
 * 1995, "Optimally Combining Sampling Techniques for Monte Carlo Rendering"; pbrt-v4, section
 * 2.2.3). manifold/specular_chain.h adds manifold next-event estimation as a third technique.
 *
 * Where a vertex takes several light samples, the weights are still those for one sample of each
 * technique. They sum to 1, so the estimate is unbiased. */
#include "integrator/path_state.h"

/* The power heuristic with an exponent of 2, written so that neither pdf can overflow it. */
static float power_heuristic(float pdf, float other_pdf) {
    return 1 / (1 + kr_square(other_pdf / pdf));
}

/* With `shadows` off, a BSDF sample's ray hits nothing, so it finds only the infinite lights. */
float kr_mis_light_weight(const kr_path_state *path, const kr_sampled_light *sampled,
                          float bsdf_pdf) {
    const kr_render_params *settings = path->tracer->settings;
    bool can_be_hit = kr_light_is_infinite(sampled->light) ||
                      (kr_light_is_area(sampled->light) && settings->shadows);
    return can_be_hit && settings->strategy == KR_STRATEGY_MIS
               ? power_heuristic(sampled->sample.pdf, bsdf_pdf)
               : 1;
}

void kr_path_add_emission_mis(kr_path_state *path, const kr_light *light, kr_rgb radiance,
                              float light_pdf, float distance) {
    if (light_pdf > 0 && path->scatter_pdf > 0) {
        if (path->tracer->settings->strategy == KR_STRATEGY_LIGHT)
            return;
        radiance *= path->emission_weight * power_heuristic(path->scatter_pdf, light_pdf);
        if (path->chain.refractions > 0)
            radiance *= 1 - kr_mnee_mis_weight(&path->chain, distance, light_pdf);
    }
    kr_path_add_emission(path, light, path->throughput * radiance);
}

void kr_path_add_surface_emission(kr_path_state *path, const kr_interaction *at, kr_rgb weight) {
    const kr_light *light = path->tracer->lights->by_instance[at->id.instance];
    kr_rgb radiance = kr_emitted_radiance(light, at->material, &at->point, at->wo);
    if (!(kr_max3(radiance) > 0))
        return;
    float light_pdf =
        light && path->scatter_pdf > 0
            ? kr_light_sampler_pdf(path->tracer->lights, &path->last_vertex, light, at)
            : 0;
    kr_rgb basic_radiance = radiance * weight / kr_square(kr_medium_stack_ior(&path->medium_stack));
    kr_path_add_emission_mis(path, light, basic_radiance, light_pdf,
                             kr_length(at->point.position - path->last_vertex.position));
}
