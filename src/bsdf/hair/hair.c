/* A physical hair material from its parameters, and the random variation between its strands. */
#include "bsdf/hair/hair.h"

#include "bsdf/hair/pigment.h"
#include "math/warp.h"

/* No lobe is a Dirac delta, because that could never meet a point light. */
#define MIN_ROUGHNESS 0.001F

float kr_hair_longitudinal_width(float roughness) {
    float beta = kr_max(roughness, MIN_ROUGHNESS);
    return 0.726F * beta + 0.812F * beta * beta + 3.7F * powf(beta, 20);
}

float kr_hair_logistic_scale(float azimuthal_roughness) {
    float beta = kr_max(azimuthal_roughness, MIN_ROUGHNESS);
    return sqrtf(KR_PI / 8) * (0.265F * beta + 1.194F * beta * beta + 5.372F * powf(beta, 22));
}

static bool is_textured(const kr_hair_params *params) {
    return kr_pigment_is_textured(&params->root) || kr_pigment_is_textured(&params->tip);
}

void kr_hair_reshape(kr_hair *hair, kr_lobe_shape shape) {
    shape.width = kr_max4(shape.width, KR_LOBE_WIDTHS * kr_hair_longitudinal_width(0));
    hair->shape = shape;
    hair->longitudinal = kr_longitudinal_make(shape.width * shape.width, shape.shift);
}

kr_hair kr_hair_make(const kr_hair_params *params) {
    bool is_reversed =
        params->convention == KR_CONVENTION_PBRT || params->convention == KR_CONVENTION_MITSUBA;
    kr_hair hair = {
        .params = params,
        .absorption = kr_pigment_absorption(params, &params->root, &(kr_shape_point){.h = 0}),
        .weights = {(float)params->r_weight, (float)params->tt_weight, (float)params->trt_weight,
                    (float)params->residual_weight},
        .ior = (float)params->ior,
        .tilt = (float)kr_radians(is_reversed ? -params->tilt : params->tilt),
        .color_varies = is_textured(params) || params->file_color ||
                        kr_pigment_is_given(&params->tip) ||
                        params->color_variation + params->hue_variation + params->grey_share > 0,
        .shape_varies = params->roughness_variation + params->tilt_variation > 0};
    kr_hair_reshape(&hair, (kr_lobe_shape){KR_LOBE_WIDTHS *
                                               kr_hair_longitudinal_width((float)params->roughness),
                                           KR_LOBE_SHIFTS * hair.tilt});
    return hair;
}

/* Each kind of variation has its own random numbers, so that turning one on leaves the others as
 * they were. */
enum { FOR_COLOR, FOR_SHAPE, FOR_ELLIPSE };

/* Four uniform numbers that depend only on the seed, the strand and the purpose. */
static kr_float4 strand_random4(const kr_hair *hair, const kr_shape_point *point, int purpose) {
    kr_random random =
        kr_random_stream(kr_hash((uint64_t)hair->params->seed, (uint64_t)purpose), point->strand);
    return kr_random_next4(&random);
}

kr_fiber kr_hair_fiber(const kr_hair *hair, const kr_shape_point *point) {
    kr_fiber fiber = {.absorption = hair->absorption};
    if (hair->color_varies)
        fiber.absorption =
            kr_strand_absorption(hair->params, point, strand_random4(hair, point, FOR_COLOR));
    if (hair->shape_varies) {
        kr_float4 u = 2 * strand_random4(hair, point, FOR_SHAPE) - 1;
        fiber.roughness_deviate = hair->params->roughness_variation > 0 ? u[0] : 0;
        fiber.tilt_deviate = hair->params->tilt_variation > 0 ? u[1] : 0;
    }
    return fiber;
}

kr_frame kr_fiber_ellipse(const kr_hair *hair, const kr_shape_point *point, kr_dvec3 wanted) {
    if (kr_is_set(wanted.x))
        return kr_frame_toward(point->tangent, kr_narrow(wanted));
    kr_float4 u = strand_random4(hair, point, FOR_ELLIPSE);
    return kr_frame_toward(point->tangent, kr_warp_sphere(u[0], u[1]));
}

unsigned kr_hair_traits(const void *material) {
    const kr_hair_params *params = ((const kr_hair *)material)->params;
    bool scales_lobes = params->r_weight < 1 || params->tt_weight < 1 || params->trt_weight < 1 ||
                        params->residual_weight < 1;
    return (params->file_color ? KR_NEEDS_COLORS : 0U) | (scales_lobes ? KR_SCALES_LOBES : 0U);
}

/* Adds the absorption at the root or the tip to `object`, or "varies" if it has no one value. */
static void describe_end(const kr_hair_params *params, const kr_pigment_params *end,
                         const char *key, kr_builder *builder, cJSON *object) {
    bool varies = kr_pigment_is_textured(end) || params->root.tint.map ||
                  (params->file_color && end == &params->root);
    kr_rgb absorption = kr_pigment_absorption(params, end, &(kr_shape_point){.h = 0});
    if (varies)
        kr_put_string(builder, object, key, "varies");
    else
        kr_put_floats(builder, object, key, (const float *)&absorption, 3);
}

void kr_hair_describe(const void *material, kr_builder *builder, cJSON *object) {
    const kr_hair *hair = material;
    const kr_hair_params *params = hair->params;
    const float degrees = 180 / KR_PI;
    describe_end(params, &params->root, "absorption", builder, object);
    if (kr_pigment_is_given(&params->tip))
        describe_end(params, &params->tip, "tip_absorption", builder, object);
    kr_put_float(builder, object, "tilt", hair->tilt * degrees);
    kr_put_float(builder, object, "ior", hair->ior);
    kr_lobe_shape shape = {hair->shape.width * degrees, hair->shape.shift * degrees};
    kr_put_floats(builder, object, "lobe_widths", (const float *)&shape.width, 3);
    kr_put_floats(builder, object, "lobe_shifts", (const float *)&shape.shift, 3);
}
