/* The quadrics of a world that has only a few. A ray tests them one by one, which is faster than
 * Embree's second BVH for user geometry, and leaves Embree only triangles to trace in packets.
 * Private to this folder. */
#pragma once

#include "accel/accel.h"

/* A world with more quadrics than this, apart from hidden lights, keeps them all in its BVHs. */
enum { KR_MAX_LISTED_QUADRICS = 16 };

/* Bounds the rounding error of a test against a bounding sphere, relative to the distance from the
 * ray's origin to its centre. */
#define KR_BOUNDING_SPHERE_ERROR (2 * KR_ROUNDING)

/* The listed quadrics. */
typedef struct kr_quadric_list {
    int count;
    uint32_t of_subset[KR_SUBSETS]; /* bit i is set if `instances[i]` belongs to the subset */
    const kr_instance *instances[KR_MAX_LISTED_QUADRICS];
    /* Each has its radius in the last lane. They spare most rays the work in double precision. */
    kr_float4 bounding_spheres[KR_MAX_LISTED_QUADRICS];
} kr_quadric_list;

/* Lists all of a world's quadrics except its hidden lights, or none if they are too many. */
void kr_quadric_list_init(kr_quadric_list *list, const kr_world *world);

/* Whether an instance is in the list, and so in no BVH. */
bool kr_quadric_list_has(const kr_quadric_list *list, const kr_instance *instance);

/* Returns a mask of a subset's listed quadrics, with bit i set if a line may enter the bounding
 * sphere of `instances[i]` before it has gone `reach`. */
static inline uint32_t kr_quadric_list_cull(const kr_quadric_list *list, kr_subset subset,
                                            const kr_line *line, float reach) {
    uint32_t near = 0;
    for (int i = 0; i < list->count; i++) {
        kr_float4 sphere = list->bounding_spheres[i];
        kr_vec3 to_center = sphere - line->origin;
        float t = kr_dot(to_center, line->direction) / kr_dot(line->direction, line->direction);
        kr_vec3 apart = to_center - line->direction * kr_clamp(t, 0, reach);
        float radius = sphere[3] + KR_BOUNDING_SPHERE_ERROR * kr_sum3(kr_abs4(to_center));
        near |= (uint32_t)(kr_dot(apart, apart) <= kr_square(radius)) << i;
    }
    return near & list->of_subset[subset];
}
