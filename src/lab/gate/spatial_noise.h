/* Noise estimated from how pixels differ from their neighbours, for channels that have no variance
 * layer. Detail looks like noise too, so the estimate errs on the high side. */
#pragma once

#include "lab/gate/difference.h"

/* The degrees of freedom that a single pixel's estimate has at least. The estimates of neighbours
 * share their pixels, so in a sum each counts for one. */
enum { KR_SPATIAL_FREEDOM = 12 };

/* Estimates the variance of each of the window's `values`, in place. A value that is not finite is
 * absent, and its variance is 0. `scratch` has room for as many values. */
void kr_spatial_variance(const kr_gate_pictures *p, double *values, double *scratch);
