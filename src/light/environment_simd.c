/* Sampling and looking up an environment map, 16 lanes at a time. The methods are those of
 * environment.c and math/distribution_2d.c. */
#include "light/environment.h"
#include "light/packet_emitters.h"
#include "math/packet_elementary.h"

/* Returns the texel in each lane's column and row. */
KR_INLINE kr_vrgb texels_at(const kr_environment_map *map, kr_vint x, kr_vint y) {
    kr_vuint index = (kr_vuint)y * (uint32_t)map->width + (kr_vuint)x;
    const float *texels[KR_LANES];
    for (int lane = 0; lane < KR_LANES; lane++)
        texels[lane] = map->texels + (size_t)index[lane] * (uint32_t)map->channels;
    return kr_vxyz(kr_vgather(texels, 0));
}

/* Interpolates linearly from `a` at t = 0 to `b` at t = 1. */
KR_INLINE kr_vrgb lerp(kr_vrgb a, kr_vrgb b, kr_vfloat t) {
    return kr_vstep(a, kr_vsub(b, a), t);
}

/* Filters the map's texels bilinearly. It wraps from side to side, but not over the poles. */
KR_INLINE kr_vrgb filter(const kr_environment_map *map, kr_vfloat u, kr_vfloat v) {
    kr_vfloat x = kr_vclamp(u, 0, 1) * (float)map->width + 0.5F;
    kr_vfloat y = kr_vclamp(v, 0, 1) * (float)map->height + 0.5F;
    kr_vint column = kr_vto_int(x), row = kr_vto_int(y), zero = kr_vsplat_int(0);
    kr_vint width = kr_vsplat_int(map->width), height = kr_vsplat_int(map->height);
    kr_vint left = kr_vselect_int(kr_vequal_int(column, zero), width, column) - 1;
    kr_vint right = kr_vselect_int(kr_vequal_int(column, width), zero, column);
    kr_vint upper = kr_vselect_int(kr_vequal_int(row, zero), row, row - 1);
    kr_vint lower = kr_vselect_int(kr_vequal_int(row, height), row - 1, row);
    kr_vfloat across = kr_vfraction(x);
    return lerp(lerp(texels_at(map, left, upper), texels_at(map, right, upper), across),
                lerp(texels_at(map, left, lower), texels_at(map, right, lower), across),
                kr_vfraction(y));
}

/* Gives the light's radiance at each lane's point of the map. */
static void look_up(const kr_environment *e, kr_vfloat u, kr_vfloat v, kr_vrgb *radiance) {
    if (!e->map->texels) {
        for (int lane = 0; lane < KR_LANES; lane++)
            kr_vset_lane(radiance, lane, kr_environment_look_up(e, (kr_uv){u[lane], v[lane]}));
        return;
    }
    const kr_map *map = &e->map->map;
    kr_vrgb value =
        kr_vadd(kr_vmul(filter(e->map, u, v), kr_vsplat3(map->scale)), kr_vsplat3(map->offset));
    value =
        (kr_vrgb){kr_vclamp(value.x, map->min, map->max), kr_vclamp(value.y, map->min, map->max),
                  kr_vclamp(value.z, map->min, map->max)};
    *radiance = kr_vmul(value, kr_vsplat3(e->color));
}

/* Where each lane's row, or each lane's column, lies under its CDF. */
typedef struct intervals {
    kr_vfloat start, pmf;
} intervals;

/* Returns the interval of each lane's item, under the CDF with that lane's index. */
KR_INLINE intervals intervals_of(const kr_guided_cdfs *cdfs, kr_vint index, kr_vint item) {
    kr_vint first = index * (int32_t)(cdfs->count + 1) + item;
    kr_vfloat start = kr_vlook_up(cdfs->values, first);
    return (intervals){start, kr_vlook_up(cdfs->values + 1, first) - start};
}

/* Returns the item in which each lane's `u` falls, by the search of kr_guided_cdf_find. */
KR_INLINE kr_vint find_items(const kr_guided_cdfs *cdfs, kr_vint index, kr_vfloat u) {
    kr_vint items;
    for (int lane = 0; lane < KR_LANES; lane++)
        items[lane] = (int32_t)kr_guided_cdf_find(cdfs, (size_t)index[lane], u[lane]);
    return items;
}

/* Returns the pdf, per solid angle, of a direction in the texel of these rows and columns. */
KR_INLINE kr_vfloat texel_pdf(const kr_environment_map *map, intervals rows, intervals columns,
                              kr_vfloat sin_theta) {
    float scale = (float)map->width * (float)map->height / KR_MAP_JACOBIAN;
    return rows.pmf * columns.pmf * scale / kr_vmax(sin_theta, kr_vsplat(KR_MIN_SIN_THETA));
}

kr_mask kr_sample_environment_map(const kr_light_queries *queries, kr_light_samples *out) {
    const kr_environment *e = (const kr_environment *)out->lights[0];
    const kr_distribution_2d *distribution = &e->map->distribution;
    kr_vint row = find_items(&distribution->rows, kr_vsplat_int(0), queries->v);
    kr_vint column = find_items(&distribution->columns, row, queries->u);
    intervals rows = intervals_of(&distribution->rows, kr_vsplat_int(0), row);
    intervals columns = intervals_of(&distribution->columns, row, column);
    kr_vfloat u = kr_vto_float(column) + (queries->u - columns.start) / columns.pmf;
    kr_vfloat v = kr_vto_float(row) + (queries->v - rows.start) / rows.pmf;
    u /= (float)e->map->width;
    v /= (float)e->map->height;
    look_up(e, u, v, &out->radiance);

    kr_vfloat theta = KR_PI * v, phi = 2 * KR_PI * ((u - 0.5F) * e->handedness - e->rotation);
    kr_vfloat sin_theta = kr_vsin(theta);
    kr_vvec3 d = {sin_theta * kr_vsin(phi), kr_vcos(theta), -sin_theta * kr_vcos(phi)};
    out->direction = e->is_z_up ? (kr_vvec3){d.x, -d.z, d.y} : d;
    out->t_max = kr_vsplat(INFINITY);
    out->pdf = texel_pdf(e->map, rows, columns, sin_theta);
    out->is_delta = 0;
    return KR_ALL_LANES;
}

/* Returns which of `count` texels holds a coordinate from 0 to 1. */
KR_INLINE kr_vint index_at(kr_vfloat coordinate, int count) {
    return kr_vto_int(kr_vclamp(coordinate * (float)count, 0, (float)(count - 1)));
}

void kr_environment_map_radiance(const kr_light *light, const kr_vvec3 *directions,
                                 kr_vrgb *radiance, kr_vfloat *pdf) {
    const kr_environment *e = (const kr_environment *)light;
    kr_vvec3 d = *directions;
    d = e->is_z_up ? (kr_vvec3){d.x, d.z, -d.y} : d;
    kr_vfloat sin_theta = kr_vsqrt(d.x * d.x + d.z * d.z);
    kr_vfloat u = (kr_vatan2(d.x, -d.z) * (1 / (2 * KR_PI)) + e->rotation) * e->handedness + 0.5F;
    u = kr_vselect(kr_vnegative(u), u + 1, kr_vfraction(u));
    kr_vfloat v = kr_vatan2(sin_theta, d.y) * (1 / KR_PI);
    look_up(e, u, v, radiance);

    const kr_distribution_2d *distribution = &e->map->distribution;
    kr_vint row = index_at(v, e->map->height), column = index_at(u, e->map->width);
    *pdf = texel_pdf(e->map, intervals_of(&distribution->rows, kr_vsplat_int(0), row),
                     intervals_of(&distribution->columns, row, column), sin_theta);
}
