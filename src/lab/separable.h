/* Any fibre's lobes in the separable form of Marschner et al. 2003,
 *
 *     S_p = M_p(theta_i, theta_o) N_p(phi, cos(theta_d)) cos(theta_i) / cos^2(theta_d)
 *
 * At one theta_d this is a matrix of rank 1, and the one nearest to the true lobe, by
 * Kullback-Leibler divergence, is the product of that lobe's marginals. So N_p is the lobe
 * integrated along the fibre, and M_p gives each pair of inclinations the light that the lobe has
 * there, summed around the fibre and over the colour channels. */
#pragma once

#include "lab/scattering_table.h"

typedef struct kr_separable {
    kr_lut n[KR_TABULATED_LOBES]; /* with u = |phi| / pi, and v = cos(theta_d) */
    /* The means of the table's lobes, and of `n`, over phi and colour. A lane holds a lobe. */
    kr_lut lobe_means, n_means;
} kr_separable;

kr_status kr_separable_fit(const kr_scattering_table *table, kr_arena *arena,
                           kr_separable *separable, kr_error *error);

/* M of R, TT and TRT, in the first three lanes. */
kr_float4 kr_separable_m(const kr_separable *separable, kr_angle theta_i, kr_angle theta_o);
