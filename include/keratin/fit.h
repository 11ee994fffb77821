/* Fitting a candidate's parameters to a scene's path-traced picture (docs/fit.md). This is
 * `keratin fit`. The rules of keratin.h apply. */
#ifndef KERATIN_FIT_H
#define KERATIN_FIT_H

#include <keratin/events.h>
#include <keratin/guard.h>
#include <keratin/lab.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A range for the parameters that `key` names. */
typedef struct kr_fit_range {
    const char *key;
    double min, max;
} kr_fit_range;

/* Start from `{.size = sizeof(kr_fit_options)}`: zero is every field's default. Each list ends with
 * NULL, or with a NULL key. A key is a parameter's name, its dotted path, or a path above it. */
typedef struct kr_fit_options {
    size_t size;
    const kr_criteria *criteria; /* its mask and blocks say which pixels count */
    /* Patches of the scene, each of which adds a view or a lighting to the scene's own. */
    const kr_scene *const *views;
    const char *const *fixed; /* the keys of the parameters to leave alone */
    const kr_fit_range *ranges;
    const char *cache;          /* as in kr_assessment_options */
    const char *const *plugins; /* as in kr_assessment_options */
    kr_file_guard *guard;       /* is given every file that is read or written */
    kr_event_callback on_event; /* is told as each render starts and ends */
} kr_fit_options;

/* Fits the shaders that the merge patch `candidate` sets, and the continuous settings of its
 * integrator, and writes their values into that patch. `errors` gets the mean FLIP of the views
 * before and after, from whole renders. Unless it is NULL, `mean_ratio` gets the candidate's mean
 * red, green and blue over the reference's afterwards, in the view where each is farthest from 1.
 * `settings` may be NULL. */
KR_API kr_status kr_scene_fit(const kr_scene *scene, kr_scene *candidate,
                              const kr_fit_options *settings, const kr_options *options,
                              double errors[2], double mean_ratio[3], kr_error *error);

#ifdef __cplusplus
}
#endif

#endif
