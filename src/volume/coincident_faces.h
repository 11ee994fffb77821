/* Coincident faces, as where a glass stands on a table. A ray hits whichever face rounding puts
 * first, and the next ray would start beyond them all. So they are treated as one interface, with
 * no air gap.
 *
 * A thin wall among them is a layer of its own, like a label on a bottle. It lies just outside a
 * solid, and just in front of anything else, and light may bounce in the gap between the layers. */
#pragma once

#include "accel/accel.h"

/* At most this many coincident faces are taken into account at one hit. */
enum { KR_MAX_COINCIDENT_FACES = 4 };

/* The faces that coincide at a hit. If they form two layers, these are of the one that the ray
 * hits. */
typedef struct kr_coincident_faces {
    int count;
    kr_interaction faces[KR_MAX_COINCIDENT_FACES];
} kr_coincident_faces;

/* Finds the faces that a ray would step over if it went on through `at`, and replaces `at` with one
 * of them in the layer that the ray hits. If that layer has several, `at->coincident` is set. */
void kr_coincident_faces_find(const kr_accel *accel, const kr_world *world, const kr_ray *ray,
                              const kr_hit *hit, kr_interaction *at,
                              kr_coincident_faces *coincident);

/* Whether a hit is on the surface of a solid: an object with a medium inside, such as glass or
 * skin. */
static inline bool kr_is_solid(const kr_interaction *at) {
    return at->material && at->material->traits & KR_IS_SOLID && !kr_interaction_on_strand(at);
}

/* Whether a hit is on a thin wall: a surface that transmits light and has no inside. */
static inline bool kr_is_thin_wall(const kr_interaction *at) {
    return at->material && at->material->traits & KR_IS_THIN_WALL && !kr_interaction_on_strand(at);
}

/* Whether the ray hit the front of the surface, and so would enter a solid by going on. */
static inline bool kr_is_entering(const kr_interaction *at) {
    return kr_dot(at->point.normal, at->wo) >= 0;
}
