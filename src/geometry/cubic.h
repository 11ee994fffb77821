/* One span of a strand's curve, whatever its basis. */
#pragma once

#include "geometry/strands.h"

/* c[0] + c[1] u + c[2] u^2 + c[3] u^3, of position and width. */
typedef struct kr_cubic {
    kr_float4 c[4];
} kr_cubic;

/* The span that starts at p[0]. The splines also read p[-1]. */
kr_cubic kr_cubic_make(const kr_float4 *p, kr_basis basis);

static inline kr_float4 kr_cubic_point(const kr_cubic *s, float u) {
    return s->c[0] + u * (s->c[1] + u * (s->c[2] + u * s->c[3]));
}

static inline kr_vec3 kr_cubic_velocity(const kr_cubic *s, float u) {
    return s->c[1] + u * (2 * s->c[2] + 3 * u * s->c[3]);
}

/* How many even steps keep their chords within `tolerance` times `widest` of the span. `length` is
 * that of the span's own chord. */
float kr_cubic_pieces(const kr_cubic *s, float length, float widest, float tolerance);
