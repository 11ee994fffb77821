/* The camera: from a position on the film to a ray in render space, in double precision. */
#pragma once

#include "world/world.h"

/* A perspective camera with a thin lens, or an orthographic one. */
typedef struct kr_camera {
    kr_transform frame; /* camera to render space: +Z is forward, +Y up, and +X to the left */
    bool is_orthographic;
    double pixel_size[2]; /* in the plane at distance 1, or in render units if orthographic */
    double center[2];     /* the principal point, in pixels from the top left */
    double lens_radius, focus_distance; /* in render units; a radius of 0 is a pinhole */
    double near, far; /* the clipping planes' distances in render units; 0 and infinity for none */
} kr_camera;

/* Makes the camera that a scene describes. A position, target or size that the scene leaves out is
 * chosen so that all the objects are in view. */
kr_camera kr_camera_make(const kr_description *description, const kr_world *world);

/* Generates a camera ray. `x` and `y` are in pixels from the frame's top left, and `lens` is a
 * uniform sample of the unit square. The ray starts on the near clipping plane. */
kr_dline kr_camera_ray(const kr_camera *camera, double x, double y, kr_uv lens);

/* The distance along a camera ray to the far clipping plane. */
static inline double kr_camera_ray_length(const kr_camera *camera, const kr_dline *ray) {
    return camera->far == INFINITY
               ? INFINITY
               : (camera->far - camera->near) / kr_ddot(ray->direction, camera->frame.z);
}
