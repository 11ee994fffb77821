/* Moving the state of 16 paths between their structs and SIMD lanes. */
#pragma once

#include "integrator/sampler.h"

/* The part of kr_path that changes at every vertex, with one path in each lane. The fields mean
 * what they do there. */
typedef struct kr_vpath {
    kr_vrgb throughput;
    kr_vfloat scatter_pdf, split_factor;
    kr_vint depth, bounces_left;
    kr_vsampler sampler;
} kr_vpath;

_Static_assert(offsetof(kr_path, bounces_left) ==
                   offsetof(kr_path, scatter_pdf) + 3 * sizeof(float),
               "the four fields from scatter_pdf on are moved together");

/* Gathers a kr_vec3 or a kr_rgb from each of 16 paths. */
#define KR_GATHER3(paths, field) kr_vxyz(kr_vgather(paths, offsetof(kr_path, field)))

/* Scatters a packet of vectors or colours to a field of each of 16 paths. */
#define KR_SCATTER3(paths, field, v)                                                               \
    kr_vscatter(paths, offsetof(kr_path, field), kr_vxyzw(v, kr_vsplat(0)))

/* Gathers the samplers of 16 paths. */
KR_INLINE kr_vsampler kr_vsampler_load(kr_path *const paths[KR_LANES]) {
    kr_vfloat4 bits = kr_vgather(paths, offsetof(kr_path, sampler));
    return (kr_vsampler){(kr_vuint)bits.x, (kr_vuint)bits.y, (kr_vuint)bits.z, (kr_vuint)bits.w};
}

/* Scatters samplers to 16 paths. */
KR_INLINE void kr_vsampler_store(kr_path *const paths[KR_LANES], const kr_vsampler *sampler) {
    kr_vscatter(paths, offsetof(kr_path, sampler),
                (kr_vfloat4){(kr_vfloat)sampler->key, (kr_vfloat)sampler->index,
                             (kr_vfloat)sampler->vertex, (kr_vfloat)sampler->counter});
}

/* Gathers the state of 16 paths. */
KR_INLINE void kr_vpath_load(kr_path *const paths[KR_LANES], kr_vpath *state) {
    kr_vfloat4 bits = kr_vgather(paths, offsetof(kr_path, scatter_pdf));
    *state =
        (kr_vpath){KR_GATHER3(paths, throughput), bits.x, bits.y, (kr_vint)bits.z, (kr_vint)bits.w,
                   kr_vsampler_load(paths)};
}

/* Scatters the state to 16 paths. */
KR_INLINE void kr_vpath_store(kr_path *const paths[KR_LANES], const kr_vpath *state) {
    KR_SCATTER3(paths, throughput, state->throughput);
    kr_vscatter(paths, offsetof(kr_path, scatter_pdf),
                (kr_vfloat4){state->scatter_pdf, state->split_factor, (kr_vfloat)state->depth,
                             (kr_vfloat)state->bounces_left});
    kr_vsampler_store(paths, &state->sampler);
}

/* Returns the lanes whose path is at its first vertex. */
KR_INLINE kr_mask kr_vpath_is_first(const kr_vpath *state) {
    return kr_vequal_int(state->depth, kr_vsplat_int(0));
}

/* Returns the lanes whose path may not scatter again. */
KR_INLINE kr_mask kr_vpath_at_max_depth(const kr_vpath *state) {
    return kr_vequal_int(state->bounces_left, kr_vsplat_int(0));
}

/* Returns 1 in the lanes of a mask, and 0 in the others. */
KR_INLINE kr_vint kr_vone_if(kr_mask mask) {
    return kr_vselect_int(mask, kr_vsplat_int(1), kr_vsplat_int(0));
}
