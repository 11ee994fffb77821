/* The share of light that a GGX surface reflects in one bounce. The tables are computed during the
 * build, by generate_albedo.c. */
#pragma once

#include "bsdf/ggx.h"

enum {
    KR_MIRROR_ROUGHNESSES = 64,
    KR_MIRROR_VIEWS = 64,
    KR_DIELECTRIC_IORS = 49,
    KR_DIELECTRIC_ROUGHNESSES = 32,
    KR_DIELECTRIC_VIEWS = 32,
};

/* Each axis runs evenly from 0 to 1: over the roughness itself, the mirror's view as in ggx.h,
 * and the coordinate below. */
extern const float kr_mirror_albedos[KR_MIRROR_ROUGHNESSES][KR_MIRROR_VIEWS];
typedef float kr_dielectric_table[KR_DIELECTRIC_IORS][KR_DIELECTRIC_ROUGHNESSES]
                                 [KR_DIELECTRIC_VIEWS];
extern const kr_dielectric_table kr_dielectric_reflected, kr_dielectric_kept;

/* Crowds near an index of 1, where the reflectance at grazing angles changes fast. */
static inline float kr_dielectric_ior_coordinate(float ior) {
    float amplitude = (ior - 1) / (ior + 1);
    return (1 + copysignf(sqrtf(fabsf(amplitude)), amplitude)) / 2;
}

static inline float kr_dielectric_ior_at(float coordinate) {
    float root = 2 * coordinate - 1, amplitude = kr_clamp(root * fabsf(root), -0.9999F, 0.9999F);
    return (1 + amplitude) / (1 - amplitude);
}

/* With a Fresnel factor of 1. */
float kr_ggx_mirror_albedo(float cosine, float roughness);

typedef struct kr_dielectric_albedo {
    float reflected;
    float kept; /* reflected or refracted */
} kr_dielectric_albedo;

/* The view axis is the square root of the cosine. */
kr_dielectric_albedo kr_ggx_dielectric_albedo(float cosine, float roughness, float ior);
