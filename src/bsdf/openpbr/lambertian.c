/* The Lambertian BRDF, for OpenPBR materials that have no other lobe. */
#include "bsdf/openpbr/lambertian.h"

#include "bsdf/openpbr/normals.h"
#include "math/warp.h"

bool kr_is_lambertian(const kr_openpbr_params *params) {
    const kr_input *others[] = {
        &params->specular_weight,     &params->base_metalness,    &params->base_diffuse_roughness,
        &params->transmission_weight, &params->subsurface_weight, &params->coat_weight,
        &params->fuzz_weight,         &params->thin_film_weight};
    for (size_t i = 0; i < KR_COUNT(others); i++)
        if (kr_input_is_used(others[i]))
            return false;
    return true;
}

void kr_lambertian_setup(const kr_openpbr_params *params, const kr_shape_point *point, kr_vec3 wo,
                         kr_lambertian *lambertian) {
    float side = kr_dot(point->normal, wo) < 0 ? -1 : 1;
    *lambertian = (kr_lambertian){point->normal * side,
                                  kr_normal_mapped(point, &params->geometry_normal) * side,
                                  kr_surface_input(&params->base_color, point) *
                                      kr_surface_input(&params->base_weight, point)[0]};
}

void kr_lambertian_eval(const kr_lambertian *lambertian, kr_vec3 wi, kr_bsdf_value *value) {
    float cosine =
        kr_dot(wi, lambertian->normal) > 0 ? kr_max(kr_dot(wi, lambertian->shading_normal), 0) : 0;
    for (int lobe = 0; lobe < KR_MAX_LOBES; lobe++)
        value->lobes[lobe] = kr_splat(0);
    value->pdf = kr_max3(lambertian->color) > 0 ? cosine * (1 / KR_PI) : 0;
    value->total = value->lobes[KR_DIFFUSE] = lambertian->color * value->pdf;
}

bool kr_lambertian_sample(const kr_lambertian *lambertian, kr_float4 u, kr_bsdf_sample *sample) {
    kr_frame frame = kr_frame_about(lambertian->shading_normal);
    sample->wi = kr_from_frame(&frame, kr_warp_cosine(u[0], u[1]));
    kr_lambertian_eval(lambertian, sample->wi, &sample->value);
    return sample->value.pdf > 0;
}
