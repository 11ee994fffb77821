/* What planning a sequence (sequence.c) and rendering it (sequence_render.c) share. */
#pragma once

#include "api/run.h"
#include "render/series.h"

struct kr_sequence {
    kr_run run;                   /* first, so that a callback's `user` is also the sequence */
    kr_sequence_options settings; /* with copies of its texts, and the default names filled in */
    kr_scene *scene;              /* with no picture's changes */
    const char *name;             /* of the scene's file, without its folder or extension */
    kr_series series;
    int first, end; /* the indices of the pictures to render; `end` is one past the last */
    int index;      /* of the picture that is being rendered */
};

/* A copy of the scene with one picture's changes. Free `*scene` even after a failure. */
kr_status kr_sequence_scene(const kr_sequence *sequence, int index, kr_scene **scene,
                            kr_error *error);

/* The options with which a picture is rendered, which may point to `checkpoint`. */
kr_render_options kr_sequence_render_options(const kr_sequence *sequence, int index,
                                             char checkpoint[KR_PATH_SIZE]);

/* Whether the picture at `index`, whose scene is `scene`, is skipped as up to date. */
bool kr_sequence_skips(const kr_sequence *sequence, int index, const kr_scene *scene);

/* If the sequence plays an imported animation, this keeps its automatic framing and exposure the
 * same over all the frames (sequence_camera.c). */
kr_status kr_sequence_hold_camera(kr_sequence *sequence, kr_error *error);
