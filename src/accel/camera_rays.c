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

/* Returns the distance at which a line's second stretch starts, or 0 if it needs only one. `start`
 * is where its first stretch starts, and `length` is where the line ends. */
static double restart_distance(const kr_accel *accel, const kr_dline *line, double start,
                               double length) {
    double restart = distance_before(line, accel->focus_center, accel->focus_radius);
    return restart - start > MIN_RESTART_RADII * accel->focus_radius && restart < length ? restart
                                                                                         : 0;
}

void kr_accel_start_camera_ray(const kr_accel *accel, const kr_dline *line, double length,
                               uint32_t seed, kr_ray *ray) {
    double start = distance_before(line, accel->center, accel->radius);
    double restart = restart_distance(accel, line, start, length);
    kr_vec3 origin = kr_narrow(kr_dstep(line->origin, line->direction, start));
    /* The two stretches overlap, so that no surface slips between them. */
    float t_max = restart > 0 ? (float)(restart - start) * (1 + 8 * KR_ROUNDING)
                              : kr_max((float)(length - start), 0);
    kr_ray_set(ray, origin, kr_narrow(line->direction), t_max, seed);
    ray->from_camera = true;
}

bool kr_accel_restart_camera_ray(const kr_accel *accel, const kr_dline *line, double length,
                                 kr_ray *ray) {
    if (ray->t_max == INFINITY)
        return false;
    double start = distance_before(line, accel->center, accel->radius);
    double restart = restart_distance(accel, line, start, length);
    kr_vec3 origin = kr_narrow(kr_dstep(line->origin, line->direction, restart));
    if (restart == 0 || kr_equal3(origin, ray->line.origin)) {
        ray->t_max = INFINITY; /* the sky is never clipped */
        return false;
    }
    ray->line.origin = origin;
    ray->t_max = (float)(length - restart);
    return true;
}
