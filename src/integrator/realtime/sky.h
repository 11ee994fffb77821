/* The forms in which engines keep an environment light: a few distant lights, and spherical
 * harmonics. */
#pragma once

#include "bsdf/realtime/shader.h"
#include "light/light.h"
#include "math/sobol.h"

/* A distant light that stands for a part of the sky. */
typedef struct kr_sky_direction {
    kr_vec3 direction; /* toward the light */
    kr_rgb irradiance; /* the integral of that part's radiance, in lux */
    float width;       /* the standard deviation of its directions along one axis, in radians */
} kr_sky_direction;

typedef struct kr_sky {
    int count;
    kr_sky_direction directions[KR_MAX_SKY_DIRECTIONS];
    /* The radiance in the real spherical harmonics of the first three bands, in the order and with
     * the signs of Ramamoorthi and Hanrahan 2001, "An Efficient Representation for Irradiance
     * Environment Maps", equation 3. */
    kr_rgb harmonics[KR_SKY_HARMONICS];
} kr_sky;

/* Projects an environment light onto the harmonics, and divides it among `count` directions. */
kr_status kr_sky_build(const kr_light *light, const kr_sobol *sobol, int count, kr_arena *arena,
                       const kr_sky **result, kr_error *error);

/* The index of the sky's direction that is nearest to this one. */
int kr_sky_nearest_direction(const kr_sky *sky, kr_vec3 direction);

/* The irradiance that the harmonics give a surface with this normal, in lux. Ringing could make it
 * negative, so it is clamped. */
kr_rgb kr_sky_irradiance(const kr_sky *sky, kr_vec3 normal);
