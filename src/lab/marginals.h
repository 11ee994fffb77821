/* A material's scattering as functions of one angle, with the other angle and the fibre's width
 * integrated out. Angles are those of bsdf/hair/fiber.h. */
#pragma once

#include "bsdf/bsdf.h"

/* The angle that a marginal is a function of. */
typedef enum kr_marginal_axis {
    KR_LONGITUDINAL, /* theta, the light's inclination toward the tip: -pi/2 to pi/2 */
    KR_AZIMUTHAL,    /* phi, the light's angle around the fibre from the viewer: -pi to pi */
    KR_MARGINAL_AXES
} kr_marginal_axis;

/* One point of a marginal. */
typedef struct kr_marginal_point {
    double angle;                  /* radians */
    double lobes[KR_MAX_LOBES][3]; /* albedo per radian, for R, G and B */
} kr_marginal_point;

/* Points in rising order of angle, over its whole range, and closest where a lobe is narrow. */
typedef KR_ARRAY(kr_marginal_point) kr_marginal;

/* Both marginals, for a viewer inclined `view` radians toward the tip. The arena owns them. */
kr_status kr_marginals_integrate(const kr_material *material, double view, kr_arena *arena,
                                 kr_marginal marginals[KR_MARGINAL_AXES], kr_error *error);

/* The integral of one lobe's curve in one colour channel, which is that lobe's albedo. */
double kr_marginal_albedo(const kr_marginal *marginal, int lobe, int channel);
