/* N_p of a smooth cylinder, by finding the offsets h from which light leaves at the azimuth phi
 * (Marschner et al. 2003, sections 4 and 5.2).
 *
 *     N_p = sum over those roots of A_p(h) / |2 dPhi_p / dh|
 *
 * Phi_p is the paper's cubic in gamma. TRT's has two turning points, whose infinite caustics are
 * replaced with Gaussian glints. */
#pragma once

#include "bsdf/hair/fiber.h"

typedef struct kr_glints {
    float gain;  /* k_G */
    float width; /* w_c in radians; 0 leaves the caustics as they are */
    float fade;  /* the range of Bravais' index past 2 over which the merged glints die away */
    float limit; /* Delta h_M, the most of the fibre's width that feeds a glint */
} kr_glints;

/* Where TRT's cubic turns, or zeros past a Bravais index of 2. */
typedef struct kr_caustic {
    float gamma, phi;
} kr_caustic;

kr_caustic kr_cylinder_caustic(float bravais_index);

/* `trt_ior` stands for `ior` in TRT. Both must be above 1, and `ior` above 1.16, which gives TT a
 * single root. `phi` is within half a turn of 0. */
void kr_cylinder_lobes(kr_angle theta_d, float phi, float ior, float trt_ior, kr_rgb absorption,
                       const kr_glints *glints, kr_rgb lobes[3]);
