/* The shift mapping of offset resampling (offset_resampling.h): from a ray that hits a segment, to
 * four rays that hit it at evenly spaced offsets.
 *
 * The ray is rotated about the line through its origin that is parallel to the segment. Each step
 * is a quarter of the angle that the segment subtends, and a ray that passes one edge of the
 * segment wraps around to the other. Any of the four rays would therefore have given the same set.
 * A rotation keeps solid angle, so the Jacobian is 1. */
#pragma once

#include "bsdf/hair/fiber_lobes.h"
#include "world/interaction.h"

/* Four rays from one origin that hit a segment at evenly spaced offsets. Ray 0 is the path's own,
 * and the others are its shifts. */
typedef struct kr_shifted_rays {
    /* A ray's direction is `along`, plus `toward` and `sideways` times the cosine and the sine of
     * its azimuth about the segment. */
    kr_vec3 along, toward, sideways;
    kr_float4 sines;
    kr_fiber_offsets offsets; /* roughly where each would hit; past a taper, |h| is above 1 */
} kr_shifted_rays;

/* Shifts a ray that has hit a strand. Returns false if it starts too near the segment's axis or
 * runs along it, or if its instance is stretched. All four rays would get the same answer. */
bool kr_shift_ray(const kr_line *ray, const kr_interaction *at, kr_shifted_rays *rays);

/* Returns the unit direction of ray `k`. */
static inline kr_vec3 kr_shifted_direction(const kr_shifted_rays *rays, int k) {
    return kr_normalize(rays->along + rays->toward * kr_complement(rays->sines[k]) +
                        rays->sideways * rays->sines[k]);
}
