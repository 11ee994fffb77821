/* Sampling point, spot, rect, disk, sphere and distant lights, and diffuse triangles, 16 lanes at a
 * time. The methods are those of point.c, quadric_light.c, distant.c and mesh_light.c. */
#include "light/lamps.h"
#include "light/packet_emitters.h"
#include "math/packet_elementary.h"

/* Reads four floats from each lane's light, at an offset in bytes. After a lamp's last field it
 * reads padding, or the spare bytes that end every allocation. */
KR_INLINE kr_vfloat4 read_floats(const kr_light_queries *queries, const kr_light_samples *samples,
                                 size_t offset) {
    if (!queries->is_one_light)
        return kr_vgather(samples->lights, offset);
    const float *own = (const float *)((const char *)samples->lights[0] + offset);
    return (kr_vfloat4){kr_vsplat(own[0]), kr_vsplat(own[1]), kr_vsplat(own[2]), kr_vsplat(own[3])};
}

/* Each lane's `field` of the struct `type`, in x, with the three floats that follow it. */
#define READ_FLOATS(type, field) read_floats(queries, out, offsetof(type, field))

/* Each lane's `field` of the struct `type`, which is a vector or a colour. */
#define READ_VECTOR(type, field) kr_vxyz(READ_FLOATS(type, field))

/* Returns the fraction of a spot light's full intensity that leaves in a direction. `beam` has the
 * first four numbers of a kr_beam. */
KR_INLINE kr_vfloat falloff(kr_vvec3 outward, kr_vvec3 axis, kr_vfloat4 beam) {
    const kr_vfloat start = beam.x, end = beam.y, square = beam.z, cube = beam.w;
    kr_vvec3 chord = kr_vsub(outward, axis);
    kr_vfloat one_minus_cos = kr_vmin(kr_vdot(chord, chord) * 0.5F, kr_vsplat(2));
    kr_vfloat t = kr_vclamp((end - one_minus_cos) / (end - start), 0, 1);
    return kr_vselect(kr_vless(start, one_minus_cos), t * t * (square - cube * t), kr_vsplat(1));
}

kr_mask kr_sample_point_lamps(const kr_light_queries *queries, kr_light_samples *out) {
    kr_vvec3 gap = kr_vsub(READ_VECTOR(kr_light, center), *queries->from);
    kr_vfloat distance = kr_vlength(gap), inverse = 1 / distance;
    kr_vvec3 direction = kr_vscale(gap, inverse);
    kr_vfloat4 beam = READ_FLOATS(kr_light, beam.falloff_start);
    kr_vfloat fraction = falloff(kr_vnegate(direction), READ_VECTOR(kr_light, axis), beam);
    out->radiance = kr_vscale(READ_VECTOR(kr_point_lamp, intensity), fraction * inverse * inverse);
    out->direction = direction;
    out->t_max = distance * (1 - KR_SHADOW_EPSILON);
    out->pdf = kr_vsplat(1);
    out->is_delta = KR_ALL_LANES;
    return kr_vless(kr_vsplat(KR_MIN_LIGHT_DISTANCE), distance);
}

/* Returns where a shadow ray must end to stop short of a surface, as in kr_light_sample_set_point.
 * `secant` is 1 / cos of its angle to the normal. */
KR_INLINE kr_vfloat t_max_before(kr_vfloat distance, kr_vfloat error, kr_vfloat secant) {
    return distance - (2 * error + KR_SHADOW_EPSILON * distance) * secant;
}

/* A point in each lane that was sampled uniformly on a flat emitter. */
typedef struct flat_points {
    kr_vvec3 position, normal;
    kr_vfloat inverse_area, error;
    kr_mask is_two_sided;
} flat_points;

/* Fills all of the samples but their radiance. Returns the lanes that the points shine on. */
KR_INLINE kr_mask aim_at(const flat_points *points, const kr_vvec3 *from, kr_light_samples *out) {
    kr_vvec3 gap = kr_vsub(points->position, *from);
    kr_vfloat distance = kr_vlength(gap);
    kr_vvec3 direction = kr_vscale(gap, 1 / distance);
    kr_vfloat cosine = -kr_vdot(points->normal, direction), secant = 1 / kr_vabs(cosine);
    out->direction = direction;
    out->t_max = t_max_before(distance, points->error, secant);
    out->pdf = distance * distance * secant * points->inverse_area;
    out->is_delta = 0;
    return (kr_vpositive(cosine) | points->is_two_sided) & kr_vpositive(out->t_max);
}

kr_mask kr_sample_flat_lamps(const kr_light_queries *queries, kr_light_samples *out) {
    kr_vvec3 local = {2 * queries->u - 1, 2 * queries->v - 1, kr_vsplat(0)};
    if (out->lights[0]->type == KR_EMITTER_DISK)
        local = kr_vspherical_direction(kr_vsqrt(queries->u), kr_vsplat(0), 2 * KR_PI * queries->v);
    kr_vvec3 point =
        kr_vstep(READ_VECTOR(kr_light, center), READ_VECTOR(kr_flat_lamp, half_x), local.x);
    point = kr_vstep(point, READ_VECTOR(kr_flat_lamp, half_y), local.y);
    kr_vfloat4 scalars = READ_FLOATS(kr_flat_lamp, inverse_area);
    kr_vfloat inverse_area = scalars.x, error = scalars.y + KR_ROUNDING * kr_vmax3(kr_vabs3(point));
    const flat_points points = {point, READ_VECTOR(kr_light, axis), inverse_area, error, 0};
    out->radiance = READ_VECTOR(kr_light, emitted_radiance);
    return aim_at(&points, queries->from, out);
}

/* Each lane's `field` of its kr_diffuse_triangle, with whatever follows it up to four floats. */
#define READ_TRIANGLES(field) kr_vgather(triangles, offsetof(kr_diffuse_triangle, field))

kr_mask kr_sample_diffuse_triangles(const kr_light_queries *queries,
                                    const kr_diffuse_triangle *const triangles[KR_LANES],
                                    kr_light_samples *out) {
    kr_vfloat root = kr_vsqrt(queries->u); /* as in kr_warp_triangle */
    kr_vvec3 point = kr_vxyz(READ_TRIANGLES(corner));
    point = kr_vstep(point, kr_vxyz(READ_TRIANGLES(edges[0])), root * (1 - queries->v));
    point = kr_vstep(point, kr_vxyz(READ_TRIANGLES(edges[1])), root * queries->v);
    kr_vfloat4 scalars = READ_TRIANGLES(inverse_area);
    kr_vfloat inverse_area = scalars.x, error = scalars.y, sides = scalars.z;
    const flat_points points = {point, kr_vxyz(READ_TRIANGLES(normal)), inverse_area, error,
                                kr_vless(kr_vsplat(1), sides)};
    out->radiance = kr_vxyz(READ_TRIANGLES(radiance));
    return aim_at(&points, queries->from, out);
}

/* Samples cones about +z uniformly, as kr_warp_cone does. */
KR_INLINE kr_vvec3 warp_cone(const kr_light_queries *queries, kr_vfloat one_minus_cos_max) {
    kr_vfloat one_minus_cos = queries->u * one_minus_cos_max;
    return kr_vspherical_direction(kr_vsqrt(one_minus_cos * (2 - one_minus_cos)), 1 - one_minus_cos,
                                   2 * KR_PI * queries->v);
}

/* By the law of sines, a ray at the angle theta from the centre meets the sphere at an angle of
 * incidence whose sine is sin(theta) / sin(theta_max). */
kr_mask kr_sample_sphere_lamps(const kr_light_queries *queries, kr_light_samples *out) {
    kr_vfloat4 scalars = READ_FLOATS(kr_sphere_lamp, radius);
    kr_vfloat radius = scalars.x, error = scalars.y;
    kr_vvec3 to_center = kr_vsub(READ_VECTOR(kr_light, center), *queries->from);
    kr_vfloat center_distance = kr_vlength(to_center), inverse = 1 / center_distance;
    kr_vfloat sin_max = radius * inverse, sin_max_squared = sin_max * sin_max;
    kr_vfloat one_minus_cos_max = sin_max_squared / (1 + kr_vcomplement(sin_max));
    kr_vvec3 local = warp_cone(queries, one_minus_cos_max);
    kr_vfloat cosine = kr_vsqrt(1 - (local.x * local.x + local.y * local.y) / sin_max_squared);
    out->radiance = READ_VECTOR(kr_light, emitted_radiance);
    out->direction = kr_vfrom_frame_about(kr_vscale(to_center, inverse), local);
    out->t_max = t_max_before(center_distance * local.z - radius * cosine, error, 1 / cosine);
    out->pdf = 1 / (2 * KR_PI * one_minus_cos_max);
    out->is_delta = 0;
    return kr_vless(radius, center_distance) & kr_vpositive(out->t_max);
}

kr_mask kr_sample_distant_lamps(const kr_light_queries *queries, kr_light_samples *out) {
    kr_vfloat4 scalars = READ_FLOATS(kr_distant_lamp, one_minus_cos);
    kr_vvec3 direction = READ_VECTOR(kr_distant_lamp, frame.z);
    kr_mask has_disk = kr_vpositive(scalars.x);
    if (has_disk)
        direction = kr_vselect3(
            has_disk, kr_vfrom_frame_about(direction, warp_cone(queries, scalars.x)), direction);
    out->radiance = READ_VECTOR(kr_distant_lamp, radiance);
    out->direction = direction;
    out->t_max = kr_vsplat(INFINITY);
    out->pdf = scalars.y;
    out->is_delta = KR_ALL_LANES & ~has_disk;
    return KR_ALL_LANES;
}

void kr_distant_lamp_radiance(const kr_light *light, const kr_vvec3 *directions, kr_vrgb *radiance,
                              kr_vfloat *pdf) {
    const kr_distant_lamp *sun = (const kr_distant_lamp *)light;
    kr_vvec3 chord = kr_vsub(*directions, kr_vsplat3(sun->frame.z));
    kr_mask is_outside = kr_vless(kr_vsplat(2 * sun->one_minus_cos), kr_vdot(chord, chord));
    *radiance = kr_vselect3(is_outside, kr_vsplat3(kr_splat(0)), kr_vsplat3(sun->radiance));
    *pdf = kr_vselect(is_outside, kr_vsplat(0), kr_vsplat(sun->pdf));
}
