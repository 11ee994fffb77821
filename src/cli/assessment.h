/* Rendering a reference and its candidates until noise is small beside their differences, and
 * comparing them. A candidate is any scene with the reference's film. */
#pragma once

#include "cli/reference.h"

/* Room for a candidate's number and the stem of its file. */
enum { CANDIDATE_NAME_SIZE = NAME_SIZE + 16 };

typedef struct candidate {
    char name[CANDIDATE_NAME_SIZE]; /* in progress messages, and of its EXR */
    char title[2 * PATH_SIZE];      /* of its comparison */
    kr_scene *scene;
    bool is_control; /* it is the reference's scene, so that only noise can differ */
    int samples;     /* that its image was asked for */
    kr_image *image;
    bool is_over_budget; /* it needed more samples than were allowed */
} candidate;

typedef struct assessment {
    judge judge; /* which ends with a comparison for each candidate, in order */
    reference reference;
    candidate *candidates;
    int count;
    int max_samples; /* the budget for each picture; 0 for the default */
    kr_renderer *renderer;
} assessment;

/* The default budget, as a multiple of the scene's samples. */
#define DEFAULT_BUDGET_FACTOR 16

/* Needs a started judge, an open reference, and each candidate's name, title and scene. Every
 * candidate is validated before anything is rendered. */
kr_status assessment_run(assessment *a, kr_error *error);

/* Frees all but the judge. */
void assessment_release(assessment *a);
