/* The candidates of an assessment or a fit: scenes that differ from the reference's by a material,
 * by a patch, or by the values of a sweep. */
#pragma once

#include "api/run.h"

/* Gives a copy of `scene` that the run owns, with the layers that comparing its parts needs. */
kr_status kr_copy_scene_for_comparing(kr_run *run, const kr_scene *scene, kr_scene **copy,
                                      kr_error *error);

/* Gives such a copy with a patch applied, and gives the run's guard the files of both. */
kr_status kr_copy_patched_scene(kr_run *run, const kr_scene *scene, const kr_scene *patch,
                                kr_scene **copy, kr_error *error);

/* Loads each plugin of a list that ends with NULL. */
kr_status kr_scene_load_plugins(kr_scene *scene, const char *const *plugins, kr_error *error);

/* One candidate. All that it points to belongs to the run. */
typedef struct kr_candidate {
    const char *stem;  /* the name of its file, without the folder or the extension */
    const char *title; /* of its comparison */
    kr_scene *scene;
    const kr_scene *patch; /* that it came from, or NULL */
} kr_candidate;

/* The candidates of one reference. */
typedef struct kr_candidate_list {
    kr_run *run;
    const kr_scene *scene; /* the reference's, with no plugins */
    const char *const *plugins;
    KR_ARRAY(kr_candidate) list;
} kr_candidate_list;

/* Adds the scene with a copy of `material` in place of its material `name`. */
kr_status kr_candidates_add_material(kr_candidate_list *candidates, const char *name,
                                     const kr_scene *material, kr_error *error);

/* Adds the scene with a patch applied. */
kr_status kr_candidates_add_patch(kr_candidate_list *candidates, const kr_scene *patch,
                                  kr_error *error);

/* Replaces each candidate with one for each of `values`, a list that ends with NULL, at `path`.
 * With no candidates, it starts from the scene. */
kr_status kr_candidates_sweep(kr_candidate_list *candidates, const char *path,
                              const char *const *values, kr_error *error);
