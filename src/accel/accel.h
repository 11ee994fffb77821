/* Finding what rays hit. Every call to Embree is in this folder. */
#pragma once

#include "scene/interaction.h"

typedef struct kr_accel kr_accel;

/* The traits of materials that a BVH is built for. */
enum { KR_ACCEL_TRAITS = KR_HAS_HOLES | KR_IS_SOLID };

/* The world must outlive it. Even after a failure, `*result` must be released. `parts_hair` gives
 * all that is not hair a second BVH, for kr_accel_intersect_surfaces. `earlier` is NULL, or that of
 * the world after which this one was built; it is then good only for releasing. */
kr_status kr_accel_build(const kr_world *world, int threads, bool parts_hair,
                         const kr_accel *earlier, kr_arena *arena, kr_accel **result,
                         kr_error *error);
void kr_accel_release(kr_accel *accel);

/* How many meshes and grooms had their BVH from the earlier one. */
size_t kr_accel_reused_shapes(const kr_accel *accel);

bool kr_accel_intersect(const kr_accel *accel, const kr_ray *ray, kr_hit *hit);
bool kr_accel_occluded(const kr_accel *accel, const kr_ray *ray);

/* Passes through strands that have a hair material. */
bool kr_accel_intersect_surfaces(const kr_accel *accel, const kr_ray *ray, kr_hit *hit);

/* The triangles along a ray, in no fixed order. Returns how many, up to `most`. Only for a world
 * that has solids. */
size_t kr_accel_gather_triangles(const kr_accel *accel, const kr_ray *ray, kr_hit *hits,
                                 size_t most);

/* Calls `visit` once for each crossing of a strand, in no fixed order. False if that returns false
 * or a surface blocks the ray, either of which ends the search. */
typedef bool (*kr_strand_visitor)(void *context, const kr_hit *hit);
bool kr_accel_cross_strands(const kr_accel *accel, const kr_ray *ray, kr_strand_visitor visit,
                            void *context);

/* For a camera, which may be so far off that floats would blur a hair. `*ray` becomes the last
 * stretch of `line`, which starts near the hit. */
bool kr_accel_intersect_from_afar(const kr_accel *accel, kr_dline line, uint32_t seed, kr_ray *ray,
                                  kr_hit *hit);
