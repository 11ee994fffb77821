#include "integrator/shading/shifted_rays.h"

/* A ray is shifted only if it starts farther from the segment's axis than this many radii.
 * From nearer, the shifts are so wide that they leave the lobe from which the ray was sampled. */
#define MIN_DISTANCE_IN_RADII 5

/* A ray is shifted only if the sine of its angle to the segment's axis is above this. */
#define MIN_SINE_TO_AXIS 0.02F

bool kr_shift_ray(const kr_line *ray, const kr_interaction *at, kr_shifted_rays *rays) {
    if (at->instance->is_stretched) /* its strands are not round, so the offsets would be wrong */
        return false;
    const kr_segments *segments = &at->instance->shape->segments;
    const kr_float4 *ends = &segments->vertices[segments->starts[at->id.primitive]];
    const kr_float4 start = kr_instance_vertex(at->instance, ends[0]),
                    end = kr_instance_vertex(at->instance, ends[1]);
    const kr_float4 without_radius = {1, 1, 1, 0};
    const kr_vec3 axis = kr_normalize_or((end - start) * without_radius, ray->direction);
    const kr_vec3 to_axis = kr_reject(start * without_radius - ray->origin, axis);
    const float distance = kr_length(to_axis), radius = kr_max(start[3], end[3]);
    const float along = kr_dot(ray->direction, axis), across = kr_complement(along);
    if (!(distance > MIN_DISTANCE_IN_RADII * radius && across > MIN_SINE_TO_AXIS))
        return false;

    /* Find the azimuths of the segment's edge and of the ray, from the direction to the axis. */
    const kr_vec3 toward = to_axis / distance, sideways = kr_cross(axis, toward);
    const kr_float4 angles =
        kr_atan2_4((kr_float4){radius, kr_dot(ray->direction, sideways)},
                   (kr_float4){sqrtf((distance - radius) * (distance + radius)),
                               kr_dot(ray->direction, toward)});
    const float edge = angles[0], own = angles[1];

    /* A slightly stretched strand is wider than `radius`. No shift leads to a ray out there, so
     * none may start from it. */
    if (!(fabsf(own) < edge))
        return false;

    kr_float4 azimuths = own + (2 * edge / KR_FIBER_OFFSETS) * (kr_float4){0, 1, 2, 3};
    azimuths = kr_select4(azimuths < edge, azimuths, azimuths - 2 * edge);
    const kr_float4 sines = kr_sin4(azimuths);
    const kr_float4 h = sines * (distance / kr_lerp(start[3], end[3], at->barycentrics.u));
    *rays = (kr_shifted_rays){
        axis * along, toward * across, sideways * across, sines, {h, azimuths - own}};
    return true;
}
