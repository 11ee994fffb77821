/* A real-time shader behind the BSDF interface. */
#include "bsdf/realtime/shader.h"

static const kr_param table_rows[] = {
    {KR_KEY(kr_shader_params, ambient, color_input, "0",
            "Ambient light: a constant radiance that is added to what the camera sees, whatever "
            "the lights and shadows. It lights nothing else."),
     .range = KR_NOT_NEGATIVE, .unit = "nits"},
    {0}};

const kr_table kr_shader_table = {.params = table_rows, .base = &kr_card_table};

typedef struct shader_state {
    const kr_shader_material *material;
    kr_fragment fragment;
    kr_highlight_sampler sampler;
} shader_state;
KR_BSDF_STATE_FITS(shader_state);

kr_fragment kr_fragment_at(const kr_shader_material *material, const kr_shape_point *point,
                           kr_vec3 wo) {
    kr_vec3 normal = kr_fiber_frame(point, wo).x;
    if (point->is_card)
        normal = kr_dot(point->normal, wo) < 0 ? -point->shading_normal : point->shading_normal;
    return (kr_fragment){material->params, *point, wo, normal, KR_UNSHADOWED_LIGHT};
}

void kr_shader_setup(const void *data, const kr_shape_point *point, kr_vec3 wo, void *out) {
    shader_state *state = out;
    const kr_shader_material *material = state->material = data;
    state->fragment = kr_fragment_at(material, point, wo);
    state->sampler = kr_highlight_sampler_make(point, wo, material->widths, material->shifts);
}

void kr_shader_eval(const void *storage, kr_vec3 wi, kr_random *random, kr_bsdf_value *value) {
    (void)random;
    const shader_state *state = storage;
    *value = (kr_bsdf_value){0};
    state->material->shade(&state->fragment, wi, value->lobes);
    for (int lobe = 0; lobe < KR_MAX_LOBES; lobe++)
        value->total += value->lobes[lobe];
    value->pdf = kr_highlight_sampler_pdf(&state->sampler, wi);
}

bool kr_shader_sample(const void *storage, kr_float4 u, kr_random *random, kr_bsdf_sample *out) {
    const shader_state *state = storage;
    out->wi = kr_highlight_sampler_sample(&state->sampler, u);
    kr_shader_eval(state, out->wi, random, &out->value);
    return true;
}

kr_rgb kr_shader_emission(const void *data, const kr_shape_point *point, kr_vec3 wo) {
    const kr_shader_material *material = data;
    if (!point->path.from_camera)
        return kr_splat(0);
    kr_fragment fragment = kr_fragment_at(material, point, wo);
    return KR_FRAGMENT_COLOR(&fragment, material->params->ambient) +
           (material->view_emission ? material->view_emission(&fragment) : kr_splat(0));
}

/* The value of a parameter that may have a texture, or NULL if the parameter is of another type. */
static const kr_input *input_of(const kr_param *param, const void *values) {
    bool is_input = param->type == &kr_type_color_input || param->type == &kr_type_scalar_input ||
                    param->type == &kr_type_vector_input || param->type == &kr_type_texture;
    return is_input ? (const kr_input *)((const char *)values + param->offset) : NULL;
}

unsigned kr_shader_traits(const void *data) {
    const kr_shader_material *material = data;
    unsigned traits = KR_IS_SHADER | (material->has_own_images ? KR_MAY_READ_ROOT_UVS : 0U);
    const kr_param *param;
    for (size_t i = 0; (param = kr_table_param(material->table, i)); i++) {
        const kr_input *input = input_of(param, material->params);
        traits |= input && kr_input_attributes(input) & KR_ATTRIBUTE_UV ? KR_NEEDS_ROOT_UVS : 0U;
    }
    return traits;
}

int kr_shader_fit_params(const kr_param *first, int count, const void *values,
                         kr_fit_param *fit_params) {
    int found = 0;
    for (const kr_param *param = first; param < first + count; param++) {
        const kr_input *input = input_of(param, values);
        if (input && !input->map)
            fit_params[found++] = (kr_fit_param){NULL,
                                                 param->name,
                                                 param->type == &kr_type_color_input ? 3 : 1,
                                                 param->range.min,
                                                 param->range.max,
                                                 input->value};
    }
    return found;
}
