/* The parameters of a scene's camera. */
#pragma once

#include "geometry/formats/geometry_file.h"

typedef enum kr_camera_kind {
    KR_CAMERA_PERSPECTIVE,
    KR_CAMERA_ORTHOGRAPHIC,
    KR_CAMERA_MATRIX /* given by an engine's view and projection matrices */
} kr_camera_kind;

/* All kinds share this struct, and the fields of other kinds stay zero. Lengths are in scene units,
 * and angles in degrees. */
typedef struct kr_camera_params {
    /* Perspective and orthographic cameras. Without a position, the camera frames all objects. */
    kr_dvec3 position, target, up;
    kr_dvec3 from;   /* the direction from the target to a camera that has no position */
    kr_box bounds;   /* what such a camera frames; NaN for all the objects */
    double orbit;    /* turns the camera about `up`, around the target */
    double shift[2]; /* of the view, right and up, in widths and heights of the image */
    double clip[2];  /* the distances of the near and far planes; NaN if not given */

    /* A perspective camera. */
    double fov;      /* vertical */
    double aperture; /* the lens's diameter */
    double focus_distance;
    const char *file; /* an Alembic file that gives what the scene does not; or NULL */
    kr_alembic_selection selection;
    kr_transform transform; /* from that file's coordinates */
    struct {
        bool up, from, fov, shift;
    } is_given; /* which of the keys that have defaults the scene gives */

    /* An orthographic camera. */
    double height;

    /* A matrix camera. */
    double view[16], projection[16]; /* row by row */
    int order;                       /* how the user wrote them: by rows, or by columns */
    bool reversed_z;                 /* depth falls with distance */
} kr_camera_params;
