/* The curves that modelling programs write, turned into the one kind that can stand for them all: a
 * chain of cubic Bezier pieces. */
#pragma once

#include "geometry/strands.h"

enum { KR_MAX_SPLINE_ORDER = 16 };

typedef struct kr_spline {
    kr_basis basis;
    size_t count; /* of control points */
    bool is_periodic;

    /* Of a B-spline only. */
    size_t order;         /* its degree plus one: from 2 to `count` */
    const float *knots;   /* count + order of them, never falling; NULL for even ones */
    const float *weights; /* above 0; NULL if all are equal */
    bool is_clamped;      /* even knots are repeated at the ends of an open curve */
} kr_spline;

/* Settles what exporters leave unsaid, from the control points themselves. Call it first. */
void kr_spline_settle(kr_spline *spline, const kr_float4 *control);

/* Writes the chain's 3 n + 1 points and returns how many; `chain` may be NULL. The chain is exact
 * up to degree 3 without weights. An open one reaches the first and last control points. */
size_t kr_spline_to_bezier(const kr_spline *spline, const kr_float4 *control, kr_float4 *chain);

/* The most points that a chain can have, for `count` control points. */
size_t kr_spline_most_points(size_t count);
