/* Faces that lie in each other, as where a glass stands on a table. A ray meets whichever rounding
 * puts first, and the next would start beyond them all, so they are met as one. */
#pragma once

#include "accel/accel.h"

enum { KR_MAX_FLUSH_FACES = 4 };

typedef struct kr_boundary {
    int count;
    kr_interaction faces[KR_MAX_FLUSH_FACES]; /* the first is the one that was hit */
} kr_boundary;

/* Finds the triangles that a ray would step over, were it to go on through `at`. If there are
 * several, `at` is pointed to `boundary`. */
void kr_boundary_find(const kr_accel *accel, const kr_world *world, const kr_ray *ray,
                      const kr_hit *hit, kr_interaction *at, kr_boundary *boundary);

static inline bool kr_is_entering(const kr_interaction *at) {
    return kr_dot(at->point.normal, at->wo) >= 0;
}
