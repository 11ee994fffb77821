#include "film/camera.h"

#include "math/warp.h"
#include "scene/up_axis.h"

/* With automatic framing, the frame's size over that of the objects' bounding box in it. */
#define MARGIN 1.05

/* The gap that automatic framing leaves before the bounding box, as a share of the box's radius. */
#define GAP 0.05

/* The least half height of an automatic orthographic view, as a share of that gap. */
#define MIN_HALF_HEIGHT 1e-3

/* The step between the angles at which an orbit is framed. */
enum { ORBIT_STEP_DEGREES = 5 };

/* Where a camera must be to have a bounding box in view. All are in render units. */
typedef struct framing {
    double distance;    /* from the target, for a perspective view */
    double half_height; /* of an orthographic view */
    double clearance;   /* from the target, for an orthographic view to be outside the box */
} framing;

/* Frames a box for a camera that is oriented like `frame`, whose origin is the target. `slope` is
 * the tangent of half the vertical field of view. */
static framing frame_box(const kr_box *box, const kr_transform *frame, double aspect,
                         double slope) {
    if (kr_box_radius(box) == 0)
        return (framing){1, 1, 1};
    kr_transform to_view = kr_transform_inverse(frame);
    double gap = GAP * kr_box_radius(box);
    framing framed = {gap, MIN_HALF_HEIGHT * gap, gap};
    for (int corner = 0; corner < 8; corner++) {
        kr_dvec3 p = kr_transform_point(&to_view, kr_box_corner(box, corner));
        double half_height = MARGIN * fmax(fabs(p.y), fabs(p.x) / aspect);
        framed.half_height = fmax(framed.half_height, half_height);
        framed.clearance = fmax(framed.clearance, gap - p.z);
        framed.distance = fmax(framed.distance, fmax(half_height / slope, gap) - p.z);
    }
    return framed;
}

/* Turns `frame`, whose origin is the target, about the axis `up`. */
static kr_transform orbit(const kr_transform *frame, kr_dvec3 up, double degrees) {
    kr_transform axis = kr_transform_facing(frame->origin, up, frame->y);
    kr_transform local = kr_transform_then(*frame, kr_transform_inverse(&axis));
    return kr_transform_then(kr_transform_then(local, kr_rotation(2, degrees)), axis);
}

/* Frames a box from every angle of an orbit at once, so that the subject keeps its size. */
static framing frame_orbit(const kr_box *box, const kr_transform *frame, kr_dvec3 up, double aspect,
                           double slope) {
    framing widest = {0};
    for (int degrees = 0; degrees < 360; degrees += ORBIT_STEP_DEGREES) {
        kr_transform turned = orbit(frame, up, degrees);
        framing framed = frame_box(box, &turned, aspect, slope);
        widest = (framing){fmax(widest.distance, framed.distance),
                           fmax(widest.half_height, framed.half_height),
                           fmax(widest.clearance, framed.clearance)};
    }
    return widest;
}

/* Makes a camera from an engine's view and projection matrices. Only the projection's rows for x, y
 * and w place a ray. A parallel projection has a constant w, so its row for depth tells which way
 * is forward. */
static kr_camera from_matrices(const kr_camera_params *params, double width, double height,
                               const kr_world *world) {
    const double *p = params->projection;
    bool is_parallel = p[15] > 0.5;
    double forward = copysign(1, !is_parallel ? p[14] : params->reversed_z ? -p[10] : p[10]);
    double shift_x = is_parallel ? p[3] : p[2] * forward;
    double shift_y = (is_parallel ? p[7] : p[6] * forward) * copysign(1, p[5]);
    kr_transform view = kr_transform_of_rows(params->view);
    kr_transform frame = kr_transform_then(kr_transform_inverse(&view), world->to_render);
    double scale = kr_dlength(frame.z), unit = is_parallel ? 2 * scale : 2;
    return (kr_camera){.frame = kr_transform_then(
                           kr_scaling((kr_dvec3){-1 / scale, 1 / scale, forward / scale}), frame),
                       .is_orthographic = is_parallel,
                       .pixel_size = {unit / (width * p[0]), unit / (height * fabs(p[5]))},
                       .center = {width / 2 * (1 + shift_x), height / 2 * (1 - shift_y)},
                       .far = INFINITY};
}

kr_camera kr_camera_make(const kr_description *description, const kr_world *world) {
    const kr_camera_params *params = description->camera.values;
    double width = (double)description->film.width, height = (double)description->film.height;
    if (description->camera.kind == KR_CAMERA_MATRIX)
        return from_matrices(params, width, height, world);
    const bool is_clipped = kr_is_set(params->clip[0]);
    kr_camera camera = {
        .is_orthographic = description->camera.kind == KR_CAMERA_ORTHOGRAPHIC,
        .center = {width * (0.5 - params->shift[0]), height * (0.5 + params->shift[1])},
        .lens_radius = params->aperture / 2 * world->scale,
        .near = is_clipped ? params->clip[0] * world->scale : 0,
        .far = is_clipped ? params->clip[1] * world->scale : INFINITY};

    const kr_box bounds = kr_is_set(params->bounds.low.x)
                              ? kr_box_transform(&params->bounds, &world->to_render)
                              : world->object_bounds;
    kr_dvec3 target = kr_is_set(params->target.x)
                          ? kr_transform_point(&world->to_render, params->target)
                          : kr_box_center(&bounds);
    kr_dvec3 position = kr_transform_point(&world->to_render, params->position);
    double distance = kr_dlength(kr_dsub(target, position)); /* NaN with no position */
    kr_dvec3 forward = distance > 0 ? kr_dsub(target, position) : kr_dscale(params->from, -1);
    camera.frame = kr_up_axis_facing((kr_up_axis)description->up_axis, target, forward, params->up);

    double slope = camera.is_orthographic ? 1 : tan(kr_radians(params->fov / 2));
    framing framed = frame_box(&bounds, &camera.frame, width / height, slope);
    if (kr_is_set(params->orbit)) {
        framed = frame_orbit(&bounds, &camera.frame, params->up, width / height, slope);
        camera.frame = orbit(&camera.frame, params->up, params->orbit);
        position = kr_dstep(target, camera.frame.z, -distance);
    }
    if (!kr_is_set(distance)) {
        distance = camera.is_orthographic ? framed.clearance : framed.distance;
        position = kr_dstep(target, camera.frame.z, -distance);
    }
    camera.frame.origin = position;

    if (camera.is_orthographic) {
        double view =
            kr_is_set(params->height) ? params->height * world->scale : 2 * framed.half_height;
        camera.pixel_size[0] = camera.pixel_size[1] = view / height;
        return camera;
    }
    camera.pixel_size[0] = camera.pixel_size[1] = 2 * slope / height;
    camera.focus_distance = kr_is_set(params->focus_distance)
                                ? params->focus_distance * world->scale
                            : distance > 0 ? distance
                                           : 1;
    return camera;
}

kr_dline kr_camera_ray(const kr_camera *camera, double x, double y, kr_uv lens) {
    kr_dvec3 on_film = {(camera->center[0] - x) * camera->pixel_size[0],
                        (camera->center[1] - y) * camera->pixel_size[1], camera->near};
    if (camera->is_orthographic)
        return (kr_dline){kr_transform_point(&camera->frame, on_film), camera->frame.z};
    kr_dvec3 origin = {0, 0, 0}, direction = {on_film.x, on_film.y, 1};
    if (camera->lens_radius > 0) {
        origin = kr_dscale(kr_widen(kr_warp_disk(lens.u, lens.v)), camera->lens_radius);
        direction = kr_dstep(direction, origin, -1 / camera->focus_distance);
    }
    origin = kr_dstep(origin, direction, camera->near);
    kr_dline ray = kr_dline_transform(&camera->frame, (kr_dline){origin, direction});
    return (kr_dline){ray.origin, kr_dnormalize(ray.direction)};
}
