/* Fitting a candidate's parameters so that its pictures match the reference's (docs/fit.md). Each
 * trial only shades the candidate's G-buffers again. */
#pragma once

#include "lab/least_squares.h"
#include "lab/masked_view.h"
#include "render/gbuffer.h"

/* One view and lighting of the candidate. */
typedef struct kr_fit_view {
    kr_prepared_scene prepared; /* the candidate under the realtime integrator */
    kr_gbuffer *gbuffer;
    kr_masked_view mask;
    kr_plane reference;
    kr_plane rest; /* the part of the candidate's picture that the G-buffer does not give */
} kr_fit_view;

/* A material whose parameters are fitted. */
typedef struct kr_fit_material {
    const char *name, *path; /* its name in the scene, and its dotted path there */
    kr_document document;    /* the material alone, into which each trial is written */
} kr_fit_material;

/* A fit in progress. Set the fields up to `problem`, with that one's arena and error. */
typedef struct kr_picture_fit {
    kr_fit_view *views;
    size_t view_count;
    double pixels_per_degree;
    int threads;
    kr_progress *progress; /* is polled for each trial */
    kr_least_squares problem;
    KR_ARRAY(kr_fit_material *) materials;
    int trials; /* that have been made, for the progress */
    int stage;  /* of the search; it chooses the residuals */
} kr_picture_fit;

/* Starts a view whose scene is prepared: reads the reference, and records the G-buffer. */
kr_status kr_fit_view_start(const kr_picture_fit *fit, const kr_picture *reference,
                            const kr_criteria_params *criteria, kr_fit_view *view);

/* Adds the parameters of one of the candidate's materials, if it is a shader that the view uses. */
kr_status kr_picture_fit_add_material(kr_picture_fit *fit, const kr_document *candidate,
                                      const char *name);

/* Adds the continuous settings of the candidate's integrator. */
kr_status kr_picture_fit_add_settings(kr_picture_fit *fit, const kr_render_params *render);

/* Drops the variables that change no picture. `file` is for errors. */
kr_status kr_picture_fit_choose_unknowns(kr_picture_fit *fit, const char *file);

/* Sets a view's `rest` from a whole render of the candidate with the variables' current values. */
kr_status kr_picture_fit_calibrate(kr_picture_fit *fit, kr_fit_view *view,
                                   const kr_picture *render);

/* Searches for the values with the least FLIP, and with the reference's mean colour. `is_near` says
 * that the current values come from an earlier search. */
kr_status kr_picture_fit_solve(kr_picture_fit *fit, bool is_near);
