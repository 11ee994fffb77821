/* Intersecting a line with a capsule, which is the shape of a round segment of constant width: the
 * solid that a sphere sweeps out as it moves along a chord. */
#pragma once

#include "geometry/hit.h"

/* The part of a line that is inside a capsule. Distances are the line's parameter t, and may be
 * negative. */
typedef struct kr_capsule_span {
    double enter, leave;
    float u; /* the place on the chord that is nearest to the entry, from 0 to 1 */
} kr_capsule_span;

/* Intersects a line with the capsule from `ends[0]` to `ends[1]`, whose radius is the last lane of
 * `ends[0]`. Returns false if the line misses. */
bool kr_capsule_intersect(const kr_float4 *ends, const kr_line *line, kr_capsule_span *span);

/* Returns the outward normal, not normalised, where a line meets a capsule at `distance`. `u` is
 * the nearest place on the chord. */
static inline kr_vec3 kr_capsule_normal(const kr_float4 *ends, const kr_line *line, float distance,
                                        float u) {
    const kr_float4 normal =
        (line->origin - ends[0]) + line->direction * distance - (ends[1] - ends[0]) * u;
    return kr_vec(normal[0], normal[1], normal[2]);
}
