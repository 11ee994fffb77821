/* Distant lights, such as the sun: a single direction, or a disk of uniform radiance at
 * infinity. */
#include "light/lamps.h"
#include "math/warp.h"

/* A smaller disk becomes a delta light, since floats cannot tell its directions apart. */
#define MIN_DIAMETER_DEGREES 0.01

static bool sample(const kr_light *light, kr_vec3 from, kr_float4 u, kr_light_sample *out) {
    (void)from;
    const kr_distant_lamp *sun = (const kr_distant_lamp *)light;
    kr_vec3 direction =
        sun->one_minus_cos > 0
            ? kr_from_frame(&sun->frame, kr_warp_cone(u[0], u[1], sun->one_minus_cos))
            : sun->frame.z;
    *out = (kr_light_sample){direction, INFINITY, sun->radiance, sun->pdf};
    return true;
}

static kr_rgb radiance(const kr_light *light, kr_vec3 direction, float *pdf) {
    const kr_distant_lamp *sun = (const kr_distant_lamp *)light;
    kr_vec3 chord = direction - sun->frame.z; /* its square is 2 (1 - cos), without cancellation */
    bool is_inside = kr_dot(chord, chord) <= 2 * sun->one_minus_cos;
    *pdf = is_inside ? sun->pdf : 0;
    return is_inside ? sun->radiance : kr_splat(0);
}

kr_status kr_distant_light(const kr_light_builder *builder, const kr_light_params *params,
                           kr_light **light) {
    kr_distant_lamp *sun = NULL;
    KR_TRY(KR_ALLOC(builder->arena, sun, 1, builder->error));
    kr_rgb irradiance = params->irradiance * params->color;
    *sun = (kr_distant_lamp){.light = {.type = KR_EMITTER_DISTANT,
                                       .sample = sample,
                                       .power = kr_mean3(irradiance),
                                       .hidden_from_camera = !params->visible},
                             .frame = kr_frame_about(kr_narrow(params->to_light)),
                             .radiance = irradiance,
                             .pdf = 1};
    if (params->angular_diameter >= MIN_DIAMETER_DEGREES) {
        double radius = kr_radians(params->angular_diameter / 2);
        sun->light.radiance = radiance;
        sun->one_minus_cos = (float)(2 * pow(sin(radius / 2), 2));
        sun->pdf = 1 / (2 * KR_PI * sun->one_minus_cos);
        sun->radiance = irradiance / (float)(KR_PI_DOUBLE * pow(sin(radius), 2));
    }
    *light = &sun->light;
    return KR_OK;
}
