/* Camera rays, which are traced in at most two stretches so that each starts near what it hits. The
 * first skips the empty space before the scene. The second starts just before the world's focus,
 * which is usually its hair. */
#include "accel/embree.h"

/* A camera ray skips ahead to this many radii before the centre of a bounding sphere. */
#define APPROACH_RADII 2

/* It restarts before the world's focus only if that skips more than this many of the focus's
 * radii. */
#define MIN_RESTART_RADII 4

/* Returns how far a line can go and still be well short of a sphere. */
static double distance_before(const kr_dline *line, kr_dvec3 center, double radius) {
    double distance =
        kr_ddot(kr_dsub(center, line->origin), line->direction) - APPROACH_RADII * radius;
    return distance > 0 ? distance : 0;
}

void kr_accel_start_camera_ray(const kr_accel *accel, const kr_dline *line, uint32_t seed,
                               kr_ray *ray) {
    double start = distance_before(line, accel->center, accel->radius);
    double restart = distance_before(line, accel->focus_center, accel->focus_radius);
    kr_vec3 origin = kr_narrow(kr_dstep(line->origin, line->direction, start));
    kr_ray_set(ray, origin, kr_narrow(line->direction), INFINITY, seed);
    ray->from_camera = true;
    /* The two stretches overlap, so that no surface slips between them. */
    if (restart - start > MIN_RESTART_RADII * accel->focus_radius)
        ray->t_max = (float)(restart - start) * (1 + 8 * KR_ROUNDING);
}

bool kr_accel_restart_camera_ray(const kr_accel *accel, const kr_dline *line, kr_ray *ray) {
    if (ray->t_max == INFINITY)
        return false;
    double restart = distance_before(line, accel->focus_center, accel->focus_radius);
    ray->line.origin = kr_narrow(kr_dstep(line->origin, line->direction, restart));
    ray->t_max = INFINITY;
    return true;
}
