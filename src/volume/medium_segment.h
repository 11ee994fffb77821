/* Homogeneous participating media, in the fog and inside solids: their extent along a ray, their
 * transmittance, and equiangular sampling. */
#pragma once

#include "film/camera.h"
#include "light/light_sampler.h"
#include "volume/medium_stack.h"

/* A sphere in render space. */
typedef struct kr_bounding_sphere {
    kr_dvec3 center;
    double radius;
} kr_bounding_sphere;

/* What all paths need to know of a scene's media. Lengths are in render units. */
typedef struct kr_scene_media {
    kr_medium fog;
    kr_bounding_sphere fog_bounds;   /* the fog fills this sphere */
    kr_bounding_sphere solid_bounds; /* ends the medium of a solid that has a gap in its surface */
    kr_medium_stack at_camera;       /* the medium stack with which camera rays start */
    bool has_fog;
    bool has_immersed_light; /* a point or spot light is inside a solid */
} kr_scene_media;

/* Sets up the fog, and finds the solids around the camera and around each point or spot light. */
void kr_scene_media_init(const kr_fog_params *params, const kr_world *world, const kr_accel *accel,
                         const kr_light_sampler *lights, const kr_camera *camera,
                         kr_scene_media *scene_media);

/* The part of a ray that is in a medium. */
typedef struct kr_medium_segment {
    const kr_medium *medium; /* NULL if there is none */
    float start, end;        /* distances along the ray */
} kr_medium_segment;

/* Returns the part of a ray, up to `t_max`, that is in the current medium of `stack`, or in the fog
 * if the stack is empty. A medium that neither absorbs nor scatters counts as none. */
kr_medium_segment kr_medium_segment_along(const kr_scene_media *scene_media,
                                          const kr_medium_stack *stack, kr_line line, float t_max);

/* Returns the length of the segment that lies before `distance` along the ray. */
static inline float kr_medium_segment_length_to(const kr_medium_segment *segment, float distance) {
    return kr_clamp(distance, segment->start, segment->end) - segment->start;
}

/* Returns the transmittance up to `distance` along the ray, by the Beer-Lambert law. */
kr_rgb kr_medium_segment_transmittance(const kr_medium_segment *segment, float distance);

/* Returns the part of a segment inside a spot light's cone, which may be empty. For other lights,
 * and for a cone wider than a hemisphere, it returns the whole segment. */
kr_medium_segment kr_medium_segment_clip_to_spot(const kr_medium_segment *segment, kr_line line,
                                                 const kr_light *light);

/* Samples a distance in a segment for single scattering from `light`, and gives its pdf per unit
 * length. Half of the samples are equiangular, or uniform in the angle seen from the light (Kulla
 * and Fajardo 2012, "Importance Sampling Techniques for Path Tracing in Participating Media"). The
 * rest follow the transmittance, as all do for a light without a centre. */
float kr_medium_segment_sample_equiangular(const kr_medium_segment *segment, kr_line line,
                                           const kr_light *light, float u, float *pdf);
