/* Reflectance of a smooth boundary. */
#pragma once

#include "math/vector.h"

/* Exact, for unpolarised light. `eta` is the far side's index over the near side's. */
static inline float kr_fresnel_dielectric(float cos_i, float eta) {
    float g_squared = (eta - 1) * (eta + 1) + cos_i * cos_i; /* (eta cos_t)^2 */
    if (g_squared <= 0)
        return eta == 1 ? 0 : 1;
    float g = sqrtf(g_squared), scaled = eta * eta * cos_i;
    float perpendicular = (cos_i - g) / (cos_i + g), parallel = (scaled - g) / (scaled + g);
    return (perpendicular * perpendicular + parallel * parallel) / 2;
}

/* Schlick's curve less a dip near grazing: the F82-tint model (Kutz, Hasan and Edmondson 2021). */
typedef struct kr_metal_fresnel {
    kr_rgb normal, dip;
} kr_metal_fresnel;

static inline float kr_fifth_power(float x) {
    return kr_square(x * x) * x;
}

/* `tint` multiplies Schlick's value where the cosine is 1/7. */
static inline kr_metal_fresnel kr_metal_fresnel_make(kr_rgb normal, kr_rgb tint) {
    const float edge = 1 / 7.F, weight = kr_fifth_power(1 - edge);
    kr_rgb schlick = normal + (1 - normal) * weight;
    return (kr_metal_fresnel){normal, schlick * (1 - tint) / (edge * weight * (1 - edge))};
}

static inline kr_rgb kr_fresnel_metal(const kr_metal_fresnel *f, float cos_i) {
    float weight = kr_fifth_power(1 - cos_i);
    kr_rgb value = f->normal + (1 - f->normal) * weight - f->dip * (cos_i * weight * (1 - cos_i));
    return kr_min4(kr_max4(value, kr_splat(0)), kr_splat(1));
}

/* The cosine-weighted mean over the hemisphere. */
static inline kr_rgb kr_fresnel_metal_mean(const kr_metal_fresnel *f) {
    kr_rgb mean = f->normal + (1 - f->normal) / 21 - f->dip / 126;
    return kr_min4(kr_max4(mean, kr_splat(0)), kr_splat(1));
}
