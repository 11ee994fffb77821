/* Measuring how far other materials and integrators are from a scene's own (docs/assess.md). The
 * scene as it is gives the reference, and the scene with a change gives a candidate. This is
 * `keratin assess`. The rules of keratin.h apply. */
#ifndef KERATIN_ASSESS_H
#define KERATIN_ASSESS_H

#include <keratin/events.h>
#include <keratin/guard.h>
#include <keratin/lab.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A reference and its candidates, with their pictures and comparisons once it has been run. */
typedef struct kr_assessment kr_assessment;

/* Start from `{.size = sizeof(kr_assessment_options)}`: zero is every field's default. */
typedef struct kr_assessment_options {
    size_t size;
    const kr_criteria *criteria; /* how to compare */
    /* No picture's samples are doubled past this. By default it is 16 times the scene's samples. */
    int max_samples;
    /* The folder in which references are cached between runs. By default it is "keratin" in
     * $XDG_CACHE_HOME, or in ~/.cache. */
    const char *cache;
    /* Shaders for the candidates, as for kr_scene_load_plugin, in a list that ends with
     * NULL. The reference gets them only if it needs them, so rebuilding one keeps its cache. */
    const char *const *plugins;
    const char *report; /* a folder for the report and the pictures, which is created */
    /* Is given every file that is read or written, and must outlive the assessment. Pass one that
     * holds your own files to protect those too. */
    kr_file_guard *guard;
    kr_event_callback on_event; /* is told as each render starts and ends */
    bool no_error_budget;       /* saves the renders that trace each error to its parts */
} kr_assessment_options;

/* Starts an assessment that has no candidates yet. The scene and both sets of options are copied,
 * with the criteria, and `settings` may be NULL. Each distinct warning is given only once. */
KR_API kr_status kr_assessment_create(const kr_scene *scene, const kr_assessment_options *settings,
                                      const kr_options *options, kr_assessment **assessment,
                                      kr_error *error);

/* Adds a candidate: the scene with a copy of `material` in place of its material `name`. */
KR_API kr_status kr_assessment_add_material(kr_assessment *assessment, const char *name,
                                            const kr_scene *material, kr_error *error);

/* Adds a candidate: the scene with a JSON merge patch applied (docs/assess.md#candidates). Load the
 * patch as a scene is loaded. */
KR_API kr_status kr_assessment_add_patch(kr_assessment *assessment, const kr_scene *patch,
                                         kr_error *error);

/* Replaces each candidate so far with one for each of `values`, which kr_scene_set writes at
 * `path`. The list ends with NULL. If there are no candidates, it starts from the scene. */
KR_API kr_status kr_assessment_sweep(kr_assessment *assessment, const char *path,
                                     const char *const *values, kr_error *error);

/* Validates every candidate. Then renders the reference and the candidates, doubling their samples
 * until noise is small beside their differences, and compares them. It can be run only once. */
KR_API kr_status kr_assessment_run(kr_assessment *assessment, kr_error *error);

/* The comparison of the candidate at `index`, from 0, with the reference. The assessment owns it.
 * It is NULL past the last, and until a run has succeeded. It can go into a report only if the
 * options name one. */
KR_API const kr_comparison *kr_assessment_comparison(const kr_assessment *assessment, int index);

/* The index that stands for the reference in kr_assessment_image. */
#define KR_ASSESSMENT_REFERENCE (-1)

/* The picture of the candidate at `index`, or of the reference. The assessment owns it. It is NULL
 * past the last, and until a run has succeeded. */
KR_API const kr_image *kr_assessment_image(const kr_assessment *assessment, int index);

/* The folder in which the run cached its reference, or NULL if it kept none. Unless it is NULL,
 * `*reused_samples` is set to the samples that earlier runs had left there. */
KR_API const char *kr_assessment_cache(const kr_assessment *assessment, int *reused_samples);

/* All the comparisons of a run: as a JSON list, or as tables for people. */
KR_API kr_status kr_assessment_text(const kr_assessment *assessment, bool as_json, char **text,
                                    kr_error *error);

/* After a run, writes index.html, reference.exr and each candidate's EXR into the options' `report`
 * folder. */
KR_API kr_status kr_assessment_write_report(const kr_assessment *assessment, kr_error *error);

/* Frees the assessment, with its pictures and comparisons. */
KR_API void kr_assessment_free(kr_assessment *assessment);

#ifdef __cplusplus
}
#endif

#endif
