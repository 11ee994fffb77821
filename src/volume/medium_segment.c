/* The extent and transmittance of homogeneous media, and equiangular sampling of distances. */
#include "volume/medium_segment.h"

#include "math/elementary.h"

/* The default radius of the fog, over that of the sphere that holds the objects. */
#define FOG_MARGIN 1.25

/* With no objects, the default radius in the fog's own mean free paths. */
#define EMPTY_FOG_FREE_PATHS 2

/* The radius at which a leaking solid's medium ends, over that of the objects' bounding sphere. */
#define SOLID_MARGIN 1.01

/* Widens a spot light's cone, in its cosine, so that rounding cuts off none of the beam. */
#define CONE_MARGIN 1e-6

/* The probability of equiangular sampling, against sampling by transmittance. */
#define EQUIANGULAR_PROBABILITY 0.5F

/* A segment that subtends fewer radians than this at the light is sampled only by transmittance. */
#define MIN_SUBTENDED_ANGLE 1e-3F

/* The least distance from the light to the ray that is assumed, relative to the segment's
 * length. */
#define MIN_RELATIVE_GAP 1e-6F

/* Sampling by transmittance assumes at least this optical depth. Thinner fog is then sampled almost
 * uniformly, where floats could not resolve its true transmittance. */
#define MIN_OPTICAL_DEPTH 0.01F

/* The floor on the fog's density, which keeps its default radius finite. */
#define MIN_DENSITY 1e-12F

/* Returns the sphere that the fog fills. Its defaults depend only on the objects, so that moving
 * the camera or adding a light leaves the fog as it is. */
static kr_bounding_sphere fog_bounds(const kr_fog_params *params, const kr_world *world) {
    const kr_box *objects = &world->object_bounds;
    kr_dvec3 middle = kr_box_is_empty(objects) ? world->to_render.origin : kr_box_center(objects);
    kr_dvec3 center = kr_is_set(params->center.x)
                          ? kr_transform_point(&world->to_render, params->center)
                          : middle;
    if (kr_is_set(params->radius))
        return (kr_bounding_sphere){center, params->radius * world->scale};
    if (kr_box_is_empty(objects))
        return (kr_bounding_sphere){center, EMPTY_FOG_FREE_PATHS * world->scale /
                                                kr_max(kr_max3(params->density), MIN_DENSITY)};
    return (kr_bounding_sphere){
        center, FOG_MARGIN * (kr_dlength(kr_dsub(middle, center)) + kr_box_radius(objects))};
}

void kr_scene_media_init(const kr_fog_params *params, const kr_world *world, const kr_accel *accel,
                         const kr_light_sampler *lights, const kr_camera *camera,
                         kr_scene_media *media) {
    kr_rgb density = params->density / (float)world->scale;
    *media = (kr_scene_media){
        .fog = {density * (1 - params->color), density * params->color, (float)params->anisotropy},
        .fog_bounds = fog_bounds(params, world),
        .solid_bounds = {kr_box_center(&world->object_bounds),
                         SOLID_MARGIN * kr_box_radius(&world->object_bounds)},
        .has_fog = kr_max3(density) > 0};
    kr_medium_stack_init_at(accel, world, camera->frame.origin, &media->at_camera);
    const kr_light_group *local = &lights->groups[KR_GROUP_LOCAL];
    for (size_t i = 0; i < local->lights.count && !media->has_immersed_light; i++) {
        kr_medium_stack around;
        kr_medium_stack_clear(&around);
        if (kr_light_is_delta(local->lights.items[i]))
            kr_medium_stack_init_at(accel, world, kr_widen(local->lights.items[i]->center),
                                    &around);
        media->has_immersed_light = around.count > 0;
    }
}

kr_medium_segment kr_medium_segment_along(const kr_scene_media *media, const kr_medium_stack *stack,
                                          kr_line line, float t_max) {
    if (stack->count == 0 && !media->has_fog)
        return (kr_medium_segment){0};
    const kr_medium *medium =
        stack->count ? &kr_medium_stack_current(stack)->interior.medium : &media->fog;
    const kr_bounding_sphere *bounds = stack->count ? &media->solid_bounds : &media->fog_bounds;
    kr_dvec3 origin = kr_dsub(kr_widen(line.origin), bounds->center),
             direction = kr_widen(line.direction);
    /* The direction has unit length only to a float's precision, which a huge sphere would show. */
    double scale = 2 - kr_ddot(direction, direction); /* 1 over its squared length */
    double middle = -kr_ddot(origin, direction) * scale;
    kr_dvec3 nearest = kr_dstep(origin, direction, middle);
    double half =
        sqrt(fmax(bounds->radius * bounds->radius - kr_ddot(nearest, nearest), 0) * scale);
    kr_medium_segment segment = {medium, kr_max((float)(middle - half), 0),
                                 kr_min((float)(middle + half), t_max)};
    return segment.start < segment.end && kr_max3(medium->absorption + medium->scattering) > 0
               ? segment
               : (kr_medium_segment){0};
}

kr_rgb kr_medium_segment_transmittance(const kr_medium_segment *segment, float distance) {
    if (!segment->medium)
        return kr_splat(1);
    return kr_exp4((segment->medium->absorption + segment->medium->scattering) *
                   -kr_medium_segment_length_to(segment, distance));
}

/* The cone's surface cuts the segment into at most three parts, of which only one can be inside. */
kr_medium_segment kr_medium_segment_clip_to_spot(const kr_medium_segment *segment, kr_line line,
                                                 const kr_light *light) {
    if (light->cone_cosine <= 0)
        return *segment;
    kr_dvec3 origin = kr_widen(line.origin - light->center), direction = kr_widen(line.direction);
    double cosine = light->cone_cosine - CONE_MARGIN, square = cosine * cosine;
    double height = kr_ddot(origin, kr_widen(light->axis)),
           climb = kr_ddot(direction, kr_widen(light->axis));
    double a = climb * climb - square, b = height * climb - square * kr_ddot(origin, direction);
    double root = sqrt(fmax(b * b - a * (height * height - square * kr_ddot(origin, origin)), 0));
    float first = kr_clamp((float)((-b - root) / a), segment->start, segment->end);
    float second = kr_clamp((float)((-b + root) / a), segment->start, segment->end);
    const float cuts[] = {segment->start, kr_min(first, second), kr_max(first, second),
                          segment->end};
    kr_medium_segment lit = {segment->medium, segment->end, segment->start};
    for (int i = 0; i < 3; i++) {
        double middle = (cuts[i] + cuts[i + 1]) / 2.0;
        if (height + climb * middle > cosine * kr_dlength(kr_dstep(origin, direction, middle)))
            lit = (kr_medium_segment){segment->medium, kr_min(lit.start, cuts[i]), cuts[i + 1]};
    }
    return lit;
}

float kr_medium_segment_sample_equiangular(const kr_medium_segment *segment, kr_line line,
                                           const kr_light *light, float u, float *pdf) {
    float length = segment->end - segment->start;
    float p_equiangular = light->has_center ? EQUIANGULAR_PROBABILITY : 0;
    float extinction = kr_max(kr_mean3(segment->medium->absorption + segment->medium->scattering),
                              MIN_OPTICAL_DEPTH / length);
    float opacity = 1 - expf(-extinction * length);
    kr_vec3 to_light = light->center - line.origin;
    float nearest = kr_dot(to_light, line.direction);
    float gap = kr_max(kr_length(kr_reject(to_light, line.direction)), MIN_RELATIVE_GAP * length);
    float first = atan2f(segment->start - nearest, gap),
          angle = atan2f(segment->end - nearest, gap) - first;
    if (angle < MIN_SUBTENDED_ANGLE)
        p_equiangular = 0;

    float distance =
        u < p_equiangular
            ? nearest + gap * tanf(first + angle * u / p_equiangular)
            : segment->start -
                  log1pf(-opacity * (u - p_equiangular) / (1 - p_equiangular)) / extinction;
    distance = kr_clamp(distance, segment->start, segment->end);
    *pdf = (1 - p_equiangular) * extinction * expf(-extinction * (distance - segment->start)) /
           opacity;
    if (p_equiangular > 0)
        *pdf += p_equiangular * gap / (angle * (gap * gap + kr_square(distance - nearest)));
    return distance;
}
