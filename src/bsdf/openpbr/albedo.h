/* The directional albedo of a GGX surface in one bounce, for energy compensation and albedo
 * scaling. The tables are computed during the build, by generate_albedo.c. */
#pragma once

#include "bsdf/fresnel.h"
#include "bsdf/ggx.h"

/* The sizes of the tables' axes. Each axis is evenly spaced in a coordinate from 0 to 1. */
enum {
    KR_MIRROR_ROUGHNESSES = 64,
    KR_MIRROR_VIEWS = 64,
    KR_DIELECTRIC_IORS = 49,
    KR_DIELECTRIC_ROUGHNESSES = 32,
    KR_DIELECTRIC_VIEWS = 32,
};

/* The albedo with a Fresnel factor of 1, by roughness and by kr_ggx_view_coordinate. */
extern const float kr_mirror_albedos[KR_MIRROR_ROUGHNESSES][KR_MIRROR_VIEWS];

/* A table by kr_dielectric_ior_coordinate, by roughness, and by the square root of the view's
 * cosine. */
typedef float kr_dielectric_table[KR_DIELECTRIC_IORS][KR_DIELECTRIC_ROUGHNESSES]
                                 [KR_DIELECTRIC_VIEWS];

/* The fraction of light that a dielectric reflects, and the fraction that it reflects or
 * refracts. */
extern const kr_dielectric_table kr_dielectric_reflected, kr_dielectric_total;

/* Maps a relative index of refraction to the tables' axis. Entries are densest near an index of 1,
 * where the reflectance at grazing angles changes fast. */
static inline float kr_dielectric_ior_coordinate(float ior) {
    float amplitude = (ior - 1) / (ior + 1);
    return (1 + copysignf(sqrtf(fabsf(amplitude)), amplitude)) / 2;
}

/* The inverse of kr_dielectric_ior_coordinate. */
static inline float kr_dielectric_ior_at(float coordinate) {
    float root = 2 * coordinate - 1,
          amplitude = kr_clamp(root * fabsf(root), -KR_MAX_AMPLITUDE, KR_MAX_AMPLITUDE);
    return (1 + amplitude) / (1 - amplitude);
}

/* Looks up the albedo of isotropic GGX with a Fresnel factor of 1. `cosine` is the view's. */
float kr_ggx_mirror_albedo(float cosine, float roughness);

/* Where an isotropic GGX dielectric lies in the tables: between four rows, each of which has an
 * entry for every view. */
typedef struct kr_dielectric_rows {
    kr_float4 weights;  /* The weight of each row, with the roughness changing first. */
    int ior, roughness; /* The indices of the first row. */
    float eta;          /* The far side's index of refraction over the near side's. */
} kr_dielectric_rows;

/* Locates a dielectric in the tables. */
kr_dielectric_rows kr_dielectric_rows_at(float roughness, float eta);

/* Looks up the fraction of light that a dielectric reflects in one bounce, for a view's cosine. */
float kr_dielectric_reflected_albedo(const kr_dielectric_rows *rows, float cosine);

/* Looks up the fraction of light that a dielectric reflects or refracts in one bounce. */
float kr_dielectric_total_albedo(const kr_dielectric_rows *rows, float cosine);
