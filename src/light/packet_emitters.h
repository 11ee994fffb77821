/* The packet form of each type of light. Private to this folder.
 *
 * A function that samples does for all 16 lanes what the light's own `sample` does for one, and
 * returns the lanes that succeed. A lane that is dark may succeed or fail. It reads the lights from
 * `out->lights`, which must all be of its type, and fills the rest of `out`. The pdf leaves out the
 * pmf. */
#pragma once

#include "light/light_packet.h"

/* What the lanes of a packet sample their lights with. */
typedef struct kr_light_queries {
    kr_vfloat u, v;       /* uniform in [0, 1) */
    const kr_vvec3 *from; /* the points that are being lit */
    bool is_one_light;    /* all the lanes have the same light, whose data is then read only once */
} kr_light_queries;

/* Samples point and spot lights (lamps_simd.c). */
kr_mask kr_sample_point_lamps(const kr_light_queries *queries, kr_light_samples *out)
    KR_PER_ISA(kr_sample_point_lamps);

/* Samples rect lights, or disk lights, uniformly by area (lamps_simd.c). */
kr_mask kr_sample_flat_lamps(const kr_light_queries *queries, kr_light_samples *out)
    KR_PER_ISA(kr_sample_flat_lamps);

/* Samples each lane's triangle uniformly by area. It does not read `out->lights` (lamps_simd.c). */
kr_mask kr_sample_diffuse_triangles(const kr_light_queries *queries,
                                    const kr_diffuse_triangle *const triangles[KR_LANES],
                                    kr_light_samples *out) KR_PER_ISA(kr_sample_diffuse_triangles);

/* Samples sphere lights over the cones that they subtend. It fails from inside one, where no light
 * arrives (lamps_simd.c). */
kr_mask kr_sample_sphere_lamps(const kr_light_queries *queries, kr_light_samples *out)
    KR_PER_ISA(kr_sample_sphere_lamps);

/* Samples distant lights (lamps_simd.c). */
kr_mask kr_sample_distant_lamps(const kr_light_queries *queries, kr_light_samples *out)
    KR_PER_ISA(kr_sample_distant_lamps);

/* Samples an environment map, which must be the same in all the lanes (environment_simd.c). */
kr_mask kr_sample_environment_map(const kr_light_queries *queries, kr_light_samples *out)
    KR_PER_ISA(kr_sample_environment_map);

/* Gives the radiance of a distant light with a disk, and the pdf of sampling it (lamps_simd.c). */
void kr_distant_lamp_radiance(const kr_light *light, const kr_vvec3 *directions, kr_vrgb *radiance,
                              kr_vfloat *pdf) KR_PER_ISA(kr_distant_lamp_radiance);

/* Gives the radiance of an environment map, and the pdf of sampling it (environment_simd.c). */
void kr_environment_map_radiance(const kr_light *light, const kr_vvec3 *directions,
                                 kr_vrgb *radiance, kr_vfloat *pdf)
    KR_PER_ISA(kr_environment_map_radiance);

/* Does what kr_light_tree_sample does for each of `lanes` (light_tree_simd.c). */
void kr_light_tree_sample_packet(const kr_light_tree *tree, kr_mask lanes,
                                 const kr_light_contexts *contexts, kr_vfloat *u, kr_vfloat *pmf,
                                 kr_vint *emitters) KR_PER_ISA(kr_light_tree_sample_packet);
