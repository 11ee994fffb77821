/* A path's random numbers: which dimensions of its sample each decision uses.
 *
 * Dimensions come in sets of four, from Owen-scrambled Sobol sequences (math/sobol.h). The numbers
 * depend only on the path's kr_path_sampler, so asking again gives the same ones. The functions for
 * a packet and those for one path give different numbers for the same set, so a stage keeps to one
 * of the two. */
#pragma once

#include "integrator/pool.h"
#include "math/packet_sobol.h"

/* The sets of each vertex. The first KR_LIGHT_GROUPS sets have no names: each samples the group of
 * lights that has its number. */
enum {
    KR_SET_BSDF = KR_LIGHT_GROUPS,
    KR_SET_ROULETTE,
    KR_SET_FREE_FLIGHT,
    KR_SET_CAMERA, /* only a path's first vertex has a camera ray */
    KR_SETS_PER_VERTEX
};

/* The sets that belong to a whole camera sample, and not to a vertex. */
enum {
    KR_SET_WAVELENGTH,     /* for dispersion */
    KR_SET_HERO_CHANNEL,   /* for media */
    KR_SET_FIRST_HIT_AOVS, /* for the layers that describe the first hit */
    KR_SET_EQUIANGULAR,    /* the first of one set for each group of lights */
    KR_SET_FRAGMENTS = KR_SET_EQUIANGULAR + KR_LIGHT_GROUPS /* for blended hair */
};

/* Returns the four stratified numbers of one of a camera sample's own sets. */
static inline kr_float4 kr_sample_get_4d(const kr_path_pool *pool, const kr_camera_sample *sample,
                                         int set) {
    return kr_sobol_point(pool->tracer->sobol, kr_hash(sample->pixel.key, (uint64_t)set),
                          sample->pixel.index);
}

/* Returns the four stratified numbers of one of the sets of a path's current vertex. */
static inline kr_float4 kr_path_get_4d(const kr_path_pool *pool, const kr_path *path, int set) {
    uint64_t place = (uint64_t)path->sampler.vertex * KR_SETS_PER_VERTEX + (uint64_t)set;
    return kr_sobol_point(pool->tracer->sobol, kr_hash(path->sampler.key, place),
                          path->sampler.index);
}

/* A packet of kr_path_sampler. */
typedef struct kr_vsampler {
    kr_vuint key, index, vertex, counter;
} kr_vsampler;

/* Returns the sampler for sample `i` of the `count` that a vertex takes. They are consecutive
 * points of the sequence, so they are stratified with each other and with the pixel's other
 * samples. */
KR_INLINE kr_vsampler kr_vsampler_split(kr_vsampler sampler, kr_vint count, int i) {
    sampler.index = sampler.index * (kr_vuint)count + (uint32_t)i;
    return sampler;
}

/* This many vertices draw from one Sobol point of many dimensions. Later ones are padded with
 * independently scrambled points, as in pbrt's PaddedSobolSampler. */
enum { KR_JOINT_VERTICES = 3 };
_Static_assert(KR_SOBOL_PAIRS == 4 * KR_JOINT_VERTICES, "two sets of two pairs for each vertex");

/* Where the numbers of one set are: a Sobol point, and two of its pairs of dimensions. */
typedef struct kr_vset {
    kr_vsobol_point point;
    kr_vint first_pair, second_pair;
} kr_vset;

/* Finds one of the sets of each lane's vertex. The BSDF samples of the first three vertices, and
 * the light samples of the three that those lead to, are all dimensions of one point. They are then
 * stratified with each other, which lowers the noise of indirect light. The groups of lights can
 * share their dimensions, since their light is only added. Any other set has a point of its own. */
KR_INLINE kr_vset kr_vsampler_find_set(const kr_vsampler *sampler, int set) {
    const bool is_light = set < KR_LIGHT_GROUPS;
    const kr_vint order = (kr_vint)sampler->vertex - (is_light ? 1 : 0);
    const kr_mask is_joint =
        is_light || set == KR_SET_BSDF
            ? kr_vnegative_int(order - KR_JOINT_VERTICES) & ~kr_vnegative_int(order)
            : 0;
    const kr_vuint own =
        (sampler->vertex * KR_SETS_PER_VERTEX + (uint32_t)set + 1) * KR_GOLDEN_STEP32;
    const kr_vint zero = kr_vsplat_int(0), pair = order + (is_light ? KR_JOINT_VERTICES : 0);
    return (kr_vset){
        kr_vsobol_point_at(sampler->key ^ (kr_vuint)kr_vselect_int(is_joint, zero, (kr_vint)own),
                           sampler->index),
        kr_vselect_int(is_joint, pair, zero),
        kr_vselect_int(is_joint, pair + 2 * KR_JOINT_VERTICES, zero + 1)};
}

/* Returns the first two numbers of a set, which are the best stratified. */
KR_INLINE kr_vuv kr_vsampler_get_2d(const kr_sobol_pairs *pairs, const kr_vsampler *sampler,
                                    int set) {
    const kr_vset found = kr_vsampler_find_set(sampler, set);
    return kr_vsobol_pair(pairs, &found.point, found.first_pair);
}

/* Returns all four numbers of a set. */
KR_INLINE kr_vfloat4 kr_vsampler_get_4d(const kr_sobol_pairs *pairs, const kr_vsampler *sampler,
                                        int set) {
    const kr_vset found = kr_vsampler_find_set(sampler, set);
    kr_vuv first = kr_vsobol_pair(pairs, &found.point, found.first_pair);
    kr_vuv second = kr_vsobol_pair(pairs, &found.point, found.second_pair);
    return (kr_vfloat4){first.u, first.v, second.u, second.v};
}

/* Returns an independent number, and advances the sampler's counter. A random walk has too many
 * steps for stratification to help, and using up no sets keeps the path stratified where it comes
 * out. */
KR_INLINE kr_vfloat kr_vsampler_next(kr_vsampler *sampler) {
    sampler->counter += KR_GOLDEN_STEP32;
    return kr_vto_unit_interval(kr_vmix(sampler->counter));
}
