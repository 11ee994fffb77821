/* The hair's shadow under dual scattering, for the rays that hair itself casts. */
#pragma once

#include "bsdf/hair/dual.h"
#include "integrator/transmittance/transmittance.h"

/* A light sample's ray through hair plays Russian roulette once the throughput times its
 * transmittance is below this. */
#define KR_HAIR_SHADOW_THRESHOLD 0.15F

/* Finds the hair's shadow along a ray that no surface blocks. It plays Russian roulette by `u`,
 * with a `threshold` such as KR_HAIR_SHADOW_THRESHOLD. Returns false if no light comes along the
 * ray. */
bool kr_find_hair_shadow(kr_path_pool *pool, const kr_path *path, const kr_ray *ray,
                         float threshold, float u, kr_hair_shadow *shadow);

/* Finds the hair's shadow on the way to a light. Returns the transmittance of the thin walls on the
 * way, or 0 if no light arrives. */
kr_rgb kr_find_shadow_of_light(kr_path_pool *pool, kr_path *path, const kr_medium_stack *stack,
                               const kr_ray *ray, float u, kr_hair_shadow *shadow);

/* Light that hair scatters on toward a surface is found twice: by the surface's shadow ray, and by
 * its BSDF sample, which hits that hair. The shadow ray suits a diffuse surface and the BSDF sample
 * suits a mirror. This returns the BSDF sample's weight, from its pdf. */
static inline float kr_forward_scattering_bsdf_weight(float pdf) {
    const float equal_weight_pdf = 2; /* per steradian */
    return 1 - 1 / (1 + kr_square(pdf / equal_weight_pdf));
}
