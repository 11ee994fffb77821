/* Evaluating and sampling the mixture of lobes of approximate layering. Whatever the shading
 * normals, only transmission takes light through the geometric surface. A lobe that is never
 * sampled is absent, and is not set up.
 *
 * Each function that evaluates a lobe returns its value, and adds its share to `*pdf`. */
#include "bsdf/openpbr/approximate.h"

/* w, mirrored to the far side of the surface if `side` is -1. */
static kr_vec3 mirrored(kr_vec3 w, float side) {
    return w * kr_vec(1, 1, side);
}

/* Evaluates the base's microfacet lobes. `side` is 1 if wi is on the viewer's side, or else -1. */
static inline kr_rgb eval_glossy(const kr_lobe_mixture *mixture, kr_vec3 wi, float side,
                                 float *pdf) {
    const float *pmf = mixture->pmf;
    bool has_base = pmf[KR_COMPONENT_BASE] > 0,
         has_ggx_lobe = pmf[KR_COMPONENT_GGX_LOBE] > 0 && mixture->ggx_lobe.side == side;
    kr_rgb sum = {0};
    if (!has_base && !has_ggx_lobe)
        return sum;
    kr_vec3 local = kr_to_frame(&mixture->frames.base, wi);
    if (local[2] * side <= 0)
        return sum;
    if (has_base) {
        float own_pdf;
        sum = side > 0 ? kr_microfacet_bsdf_eval_reflection(&mixture->base, local, &own_pdf)
                       : kr_microfacet_bsdf_eval_refraction(&mixture->base, local, &own_pdf);
        *pdf += pmf[KR_COMPONENT_BASE] * own_pdf;
    }
    if (has_ggx_lobe) {
        kr_ggx_scattering lobe =
            kr_ggx_view_reflection(&mixture->ggx_lobe.view, mirrored(local, side));
        sum += mixture->ggx_lobe.weight * lobe.value;
        *pdf += pmf[KR_COMPONENT_GGX_LOBE] * lobe.pdf;
    }
    return sum;
}

/* Evaluates one of the three diffuse components. */
static inline kr_rgb eval_diffuse(const kr_lobe_mixture *mixture, int component, kr_vec3 wi,
                                  float *pdf) {
    if (!(mixture->pmf[component] > 0))
        return kr_splat(0);
    const kr_frame *frame = &mixture->frames.diffuse;
    const kr_diffuse *lobe = &mixture->diffuse[component];
    float side = component == KR_COMPONENT_SUBSURFACE_BACK ? -1 : 1;
    float cosine = kr_dot(wi, frame->z) * side, own_pdf = cosine * (1 / KR_PI);
    if (cosine <= 0)
        return kr_splat(0);
    kr_rgb value = lobe->roughness == 0
                       ? lobe->single * cosine
                       : kr_diffuse_eval(lobe, mirrored(kr_to_frame(frame, wi), side), &own_pdf);
    *pdf += mixture->pmf[component] * own_pdf;
    return value;
}

static kr_rgb eval_coat(const kr_lobe_mixture *mixture, kr_vec3 wi, float *pdf) {
    if (!(mixture->pmf[KR_COMPONENT_COAT] > 0))
        return kr_splat(0);
    const kr_coat_lobe *coat = &mixture->coat;
    kr_vec3 local = kr_to_frame(&mixture->frames.coat, wi);
    if (local[2] <= 0)
        return kr_splat(0);
    kr_ggx_scattering lobe = kr_ggx_view_reflection(&coat->view, local);
    *pdf += mixture->pmf[KR_COMPONENT_COAT] * lobe.pdf;
    return kr_splat(coat->weight * lobe.value * kr_fresnel_dielectric(lobe.cosine, coat->ior));
}

static kr_rgb eval_fuzz(const kr_lobe_mixture *mixture, kr_vec3 wi, float *pdf) {
    if (!(mixture->pmf[KR_COMPONENT_FUZZ] > 0))
        return kr_splat(0);
    const kr_fuzz_lobe *fuzz = &mixture->fuzz;
    float own_pdf = kr_fuzz_pdf(&fuzz->fit, kr_to_frame(&fuzz->frame, wi));
    *pdf += mixture->pmf[KR_COMPONENT_FUZZ] * own_pdf;
    return fuzz->color * (fuzz->fit.albedo * own_pdf);
}

/* The factor on the base's lobes for the fuzz and the coat above them, toward `wi`. */
static inline kr_rgb visibility_toward(const kr_lobe_mixture *mixture,
                                       const kr_base_visibility *visibility, kr_vec3 wi) {
    if (!mixture->has_tinted_coat)
        return visibility->clear + visibility->tinted;
    return visibility->clear +
           visibility->tinted * kr_coat_tint(&mixture->coat, kr_dot(wi, mixture->frames.coat.z));
}

static void eval_reflection(const kr_lobe_mixture *mixture, kr_vec3 wi, kr_bsdf_value *value) {
    float pdf = 0;
    kr_rgb visibility = visibility_toward(mixture, &mixture->front, wi), *lobes = value->lobes;
    kr_rgb total = lobes[KR_SPECULAR] = eval_glossy(mixture, wi, 1, &pdf) * visibility;
    total += lobes[KR_DIFFUSE] = eval_diffuse(mixture, KR_COMPONENT_DIFFUSE, wi, &pdf) * visibility;
    total += lobes[KR_SUBSURFACE] =
        eval_diffuse(mixture, KR_COMPONENT_SUBSURFACE_FRONT, wi, &pdf) * visibility;
    total += lobes[KR_COAT] = eval_coat(mixture, wi, &pdf);
    total += lobes[KR_FUZZ] = eval_fuzz(mixture, wi, &pdf);
    lobes[KR_TRANSMISSION] = kr_splat(0);
    value->total = total;
    value->pdf = pdf;
}

static void eval_transmission(const kr_lobe_mixture *mixture, kr_vec3 wi, kr_bsdf_value *value) {
    float pdf = 0;
    kr_rgb visibility = visibility_toward(mixture, &mixture->back, wi), *lobes = value->lobes;
    kr_rgb glossy = eval_glossy(mixture, wi, -1, &pdf) * visibility;
    kr_rgb diffuse = eval_diffuse(mixture, KR_COMPONENT_SUBSURFACE_BACK, wi, &pdf) * visibility;
    lobes[KR_TRANSMISSION] = glossy * mixture->translucent;
    lobes[KR_SUBSURFACE] = glossy * (1 - mixture->translucent) + diffuse;
    lobes[KR_DIFFUSE] = lobes[KR_SPECULAR] = lobes[KR_COAT] = lobes[KR_FUZZ] = kr_splat(0);
    value->total = glossy + diffuse;
    value->pdf = pdf;
}

void kr_lobe_mixture_eval(const kr_lobe_mixture *mixture, kr_vec3 wi, kr_bsdf_value *value) {
    for (int lobe = KR_SURFACE_LOBES; lobe < KR_MAX_LOBES; lobe++)
        value->lobes[lobe] = kr_splat(0);
    if (kr_dot(wi, mixture->frames.normal) > 0)
        eval_reflection(mixture, wi, value);
    else
        eval_transmission(mixture, wi, value);
}

/* Samples one component. Sets `*wi` in the component's own frame and returns that frame, or NULL if
 * the light is lost. `azimuth` is the point of the unit circle that u[1] stands for. */
static const kr_frame *sample_component(const kr_lobe_mixture *mixture, int component, kr_float4 u,
                                        kr_vec3 azimuth, kr_random *random, kr_vec3 *wi) {
    const kr_slab_frames *frames = &mixture->frames;
    switch (component) {
    case KR_COMPONENT_BASE:
        return kr_microfacet_bsdf_sample(&mixture->base, u, azimuth, random, wi) ? &frames->base
                                                                                 : NULL;
    case KR_COMPONENT_COAT:
        *wi = kr_ggx_view_sample_reflection(&mixture->coat.view, u[0], azimuth);
        return (*wi)[2] > 0 ? &frames->coat : NULL;
    case KR_COMPONENT_FUZZ:
        *wi = kr_fuzz_sample(&mixture->fuzz.fit, u[0], u[1]);
        return &mixture->fuzz.frame;
    case KR_COMPONENT_GGX_LOBE:
        *wi = mirrored(kr_ggx_view_sample_reflection(&mixture->ggx_lobe.view, u[0], azimuth),
                       mixture->ggx_lobe.side);
        return (*wi)[2] * mixture->ggx_lobe.side > 0 ? &frames->base : NULL;
    default:
        *wi = mixture->diffuse[component].roughness == 0
                  ? azimuth * sqrtf(u[0]) + kr_vec(0, 0, sqrtf(1 - u[0]))
                  : kr_diffuse_sample(&mixture->diffuse[component], u[0], u[1]);
        *wi = mirrored(*wi, component == KR_COMPONENT_SUBSURFACE_BACK ? -1 : 1);
        return &frames->diffuse;
    }
}

/* u[0] chooses the component, and is then rescaled to sample it. The pair u[0] and u[1] is the best
 * stratified, and this way it stays so within each component. */
bool kr_lobe_mixture_sample(const kr_lobe_mixture *mixture, kr_float4 u, kr_random *random,
                            kr_bsdf_sample *out) {
    kr_vec3 azimuth = kr_spherical_direction(1, 0, 2 * KR_PI * u[1]);
    int component = 0;
    float rest = u[0];
    while (component < KR_COMPONENTS && rest >= mixture->pmf[component])
        rest -= mixture->pmf[component++];
    if (component == KR_COMPONENTS)
        return false;
    u[0] = kr_min(rest / mixture->pmf[component], KR_BELOW_ONE);
    kr_vec3 local;
    const kr_frame *frame = sample_component(mixture, component, u, azimuth, random, &local);
    if (!frame)
        return false;
    out->wi = kr_from_frame(frame, local);
    if (!(kr_dot(out->wi, mixture->frames.normal) * local[2] > 0))
        return false;
    kr_lobe_mixture_eval(mixture, out->wi, &out->value);
    return out->value.pdf > 0;
}
