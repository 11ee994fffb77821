/* The medium stack: the solids that a path is inside, and so the medium that it is in. Outside all
 * solids is the fog.
 *
 * Where solids overlap, the one of highest priority fills the space, and hits on the others'
 * surfaces there are false intersections, which rays skip (Schmidt and Budge 2002, "Simple Nested
 * Dielectrics in Ray Traced Images"). */
#pragma once

#include "volume/coincident_faces.h"

#include <string.h>

/* The size of the medium stack: the most solids that a point can be inside at once. */
enum { KR_MAX_NESTING = 64 };

/* An entry of the medium stack. */
typedef struct kr_solid {
    kr_interior interior; /* its coefficients are per render unit */
    const void *material; /* the material's `data`, which identifies it */
    uint32_t instance;
    bool in_object_space; /* random walks in it are traced in object space (walk_precision.h) */
    bool casts_caustics;  /* light reaches its medium by specular transmission */
} kr_solid;

/* The solids that a point is inside, in the order of entering them. A mesh appears once for each of
 * its shells around the point. The array is large and mostly unused, so clear and copy it with the
 * functions below. */
typedef struct kr_medium_stack {
    int count;
    bool has_overflowed; /* the oldest solid was dropped to make room for another */
    kr_solid solids[KR_MAX_NESTING];
} kr_medium_stack;

/* Empties a stack, which need not have been initialised. */
static inline void kr_medium_stack_clear(kr_medium_stack *stack) {
    stack->count = 0;
    stack->has_overflowed = false;
}

/* Copies the entries that are in use. */
static inline void kr_medium_stack_copy(kr_medium_stack *copy, const kr_medium_stack *stack) {
    copy->count = stack->count;
    copy->has_overflowed = stack->has_overflowed;
    if (stack->count)
        memcpy(copy->solids, stack->solids, (size_t)stack->count * sizeof(kr_solid));
}

/* Returns the solid that fills the space: that of highest priority, and of those the last entered.
 * It is NULL if the stack is empty. */
const kr_solid *kr_medium_stack_current(const kr_medium_stack *stack);

/* Returns the index of refraction of the current medium, which is 1 outside all solids. */
static inline float kr_medium_stack_ior(const kr_medium_stack *stack) {
    return stack->count ? kr_medium_stack_current(stack)->interior.ior : 1;
}

/* Whether the current medium is that of subsurface scattering. */
static inline bool kr_medium_stack_in_subsurface(const kr_medium_stack *stack) {
    return stack->count && kr_medium_stack_current(stack)->interior.is_subsurface;
}

/* Returns the stack entry for the solid behind a face. `lobe` is the BSDF lobe by which light
 * enters, or -1 for the material's usual one. */
kr_solid kr_solid_at(const kr_world *world, const kr_interaction *at, int lobe);

/* Returns the entry of the solid that a face belongs to, or NULL if it is not on the stack. */
const kr_solid *kr_medium_stack_find(const kr_medium_stack *stack, const kr_interaction *at);

/* Builds the interaction for a hit, with the index of refraction that surrounds it. Of several
 * coincident faces, `at` becomes the one that scatters the light, and may point into `coincident`.
 * Returns false for a false intersection. */
bool kr_medium_stack_resolve_hit(const kr_accel *accel, const kr_world *world,
                                 const kr_medium_stack *stack, const kr_ray *ray, const kr_hit *hit,
                                 kr_interaction *at, kr_coincident_faces *coincident);

/* Pushes or pops a solid, for a ray that passes through one of its faces. `lobe` is the BSDF lobe
 * by which it passes, or -1 at a false intersection. */
void kr_medium_stack_cross_face(kr_medium_stack *stack, const kr_world *world,
                                const kr_interaction *at, int lobe);

/* Calls kr_medium_stack_cross_face for a hit, and for each face that coincides with it. */
void kr_medium_stack_cross(kr_medium_stack *stack, const kr_world *world, const kr_interaction *at,
                           int lobe);

/* Returns the direction of rays that test what a point is inside. It is nearly straight up, and
 * askew so as to miss the edges of meshes. */
static inline kr_vec3 kr_probe_direction(const kr_world *world) {
    return kr_normalize(world->up + kr_vec(0.0123F, 0.0171F, 0.0317F));
}

/* Fills a stack with the solids around a point: those that rays both up and down from it leave, and
 * any liquid whose open surface covers it (medium_stack_init.c). */
void kr_medium_stack_init_at(const kr_accel *accel, const kr_world *world, kr_dvec3 point,
                             kr_medium_stack *stack);
