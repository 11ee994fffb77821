/* Environment lights, which pbrt calls infinite lights: a constant colour, or a latitude-longitude
 * map that is importance sampled by its brightness. */
#include "light/environment.h"

#include "math/warp.h"

#include <string.h>

static bool sample_constant(const kr_light *light, kr_vec3 from, kr_float4 u,
                            kr_light_sample *out) {
    (void)from;
    *out = (kr_light_sample){kr_warp_sphere(u[0], u[1]), INFINITY,
                             ((const kr_environment *)light)->color, 1 / (4 * KR_PI)};
    return true;
}

static kr_rgb radiance_constant(const kr_light *light, kr_vec3 direction, float *pdf) {
    (void)direction;
    *pdf = 1 / (4 * KR_PI);
    return ((const kr_environment *)light)->color;
}

/* Returns one texel in a single load. Its spare lane may come from the next texel, or from the
 * spare bytes that end every allocation. */
static kr_rgb texel(const kr_environment_map *map, int x, int y) {
    kr_rgb rgb;
    memcpy(&rgb, map->texels + ((size_t)y * (size_t)map->width + (size_t)x) * (size_t)map->channels,
           sizeof rgb);
    return rgb;
}

/* The map wraps from side to side, but not over the poles. */
kr_rgb kr_environment_look_up(const kr_environment *e, kr_uv point) {
    const kr_environment_map *map = e->map;
    if (!map->texels)
        return e->color * kr_map_lookup_panorama(&map->map, (kr_uv){point.u, 1 - point.v});
    float x = kr_clamp(point.u, 0, 1) * (float)map->width + 0.5F;
    float y = kr_clamp(point.v, 0, 1) * (float)map->height + 0.5F;
    int column = (int)x, row = (int)y;
    int left = column > 0 ? column - 1 : map->width - 1, right = column < map->width ? column : 0;
    int upper = row > 0 ? row - 1 : 0, lower = row < map->height ? row : map->height - 1;
    float across = x - (float)column;
    kr_rgb mean = kr_lerp4(kr_lerp4(texel(map, left, upper), texel(map, right, upper), across),
                           kr_lerp4(texel(map, left, lower), texel(map, right, lower), across),
                           y - (float)row);
    kr_rgb value = mean * map->map.scale + map->map.offset;
    return e->color * kr_min4(kr_max4(value, kr_splat(map->map.min)), kr_splat(map->map.max));
}

/* Converts a pdf over the map to one per solid angle. */
static float per_solid_angle(float pdf, float sin_theta) {
    return pdf / (KR_MAP_JACOBIAN * kr_max(sin_theta, KR_MIN_SIN_THETA));
}

static bool sample_map(const kr_light *light, kr_vec3 from, kr_float4 u, kr_light_sample *out) {
    (void)from;
    const kr_environment *e = (const kr_environment *)light;
    float pdf = 0;
    kr_uv point = kr_distribution_2d_sample(&e->map->distribution, (kr_uv){u[0], u[1]}, &pdf);
    float theta = KR_PI * point.v,
          phi = 2 * KR_PI * ((point.u - 0.5F) * e->handedness - e->rotation);
    kr_float4 sines = kr_sin4((kr_float4){theta, theta + KR_PI / 2, phi, phi + KR_PI / 2});
    float sin_theta = sines[0], cos_theta = sines[1], sin_phi = sines[2], cos_phi = sines[3];
    kr_vec3 d = kr_vec(sin_theta * sin_phi, cos_theta, -sin_theta * cos_phi);
    *out = (kr_light_sample){e->is_z_up ? kr_vec(d[0], -d[2], d[1]) : d, INFINITY,
                             kr_environment_look_up(e, point), per_solid_angle(pdf, sin_theta)};
    return true;
}

static kr_rgb radiance_map(const kr_light *light, kr_vec3 d, float *pdf) {
    const kr_environment *e = (const kr_environment *)light;
    d = e->is_z_up ? kr_vec(d[0], d[2], -d[1]) : d;
    float sin_theta = sqrtf(d[0] * d[0] + d[2] * d[2]);
    kr_float4 angles = kr_atan2_4((kr_float4){d[0], sin_theta}, (kr_float4){-d[2], d[1]});
    float turns = (angles[0] * (1 / (2 * KR_PI)) + e->rotation) * e->handedness + 0.5F;
    kr_uv point = {turns + (float)((turns < 0) - (turns >= 1)), angles[1] * (1 / KR_PI)};
    *pdf = per_solid_angle(kr_distribution_2d_pdf(&e->map->distribution, point), sin_theta);
    return kr_environment_look_up(e, point);
}

kr_status kr_environment_light(const kr_light_builder *builder, const kr_light_params *params,
                               kr_light **light) {
    kr_environment *e = NULL;
    KR_TRY(KR_ALLOC(builder->arena, e, 1, builder->error));
    *light = &e->light;
    if (params->sky.map)
        KR_TRY(kr_environment_map_get(builder, params, &e->map));
    e->color = e->map ? params->color : params->color * params->sky.value;
    e->rotation = (float)(params->rotation / 360 - floor(params->rotation / 360));
    e->handedness = params->mirror ? -1 : 1;
    e->is_z_up = params->up_axis == KR_UP_AXIS_Z;
    e->light = (kr_light){.type = e->map ? KR_EMITTER_MAP : KR_EMITTER_UNIFORM,
                          .sample = e->map ? sample_map : sample_constant,
                          .radiance = e->map ? radiance_map : radiance_constant,
                          .power = e->map ? e->map->mean_brightness : kr_mean3(e->color),
                          .is_uniform = !e->map,
                          .hidden_from_camera = !params->visible};
    return KR_OK;
}
