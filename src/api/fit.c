/* The renders around a fit to the picture: each view's reference, its G-buffer, and whole renders
 * of the candidate before and after each round of the search. */
#include "api/cached_reference.h"
#include "api/candidates.h"
#include "api/renderer.h"
#include "import/json/merge_patch.h"
#include "import/json/scene_json.h"
#include "lab/picture_fit.h"

#include <keratin/fit.h>

#include <string.h>

/* The reference has at least this many samples, and so has the candidate unless its patch says. */
enum { MIN_SAMPLES = 64 };

/* Another round is made only if the last one's whole render is this far from the reference's mean.
 * The parameters may then have changed something that the G-buffer does not hold, such as the
 * hair's shadow on the skin. */
#define MAX_MEAN_ERROR 0.03

/* A candidate cannot be fitted if more than this share of its samples are not numbers. */
#define MAX_NON_FINITE 1e-3

/* The most rounds. */
enum { MAX_ROUNDS = 3 };

/* One view of the scene. */
typedef struct view_scenes {
    kr_scene *scene; /* with the view's patch */
    const kr_scene *patch;
    kr_cached_reference reference;
} view_scenes;

/* What whole renders of the candidate gave. */
typedef struct score {
    double flip, mean_ratio[3];
} score;

typedef struct fitter {
    kr_run run;
    kr_fit_options settings;
    kr_error *error;
    kr_scene *patch; /* the candidate, with the values of the latest round */
    kr_renderer *renderer;
    view_scenes *scenes;
    kr_picture_fit fit;
    kr_progress progress;
} fitter;

static kr_status start(fitter *f, const kr_scene *scene, const kr_scene *candidate,
                       const kr_options *options) {
    kr_fit_options *o = &f->settings;
    kr_run *run = &f->run;
    KR_TRY(kr_run_start(run, options, o->on_event, o->guard, f->error));
    run->warns_once = true;
    KR_TRY(kr_run_copy_list(run, &o->plugins, f->error));
    KR_TRY(kr_run_copy_criteria(run, &o->criteria, false, f->error));
    if (o->criteria->params.layer)
        return kr_fail(f->error, NULL, "a fit matches the whole picture, and not one layer");
    KR_TRY(kr_run_copy_scene(run, candidate, &f->patch, f->error));
    size_t count = 1;
    while (o->views && o->views[count - 1])
        count++;
    f->fit = (kr_picture_fit){.pixels_per_degree = o->criteria->params.pixels_per_degree,
                              .threads = run->options.threads,
                              .progress = &f->progress,
                              .problem = {.arena = &run->arena, .error = f->error}};
    KR_TRY(KR_ALLOC(&run->arena, f->scenes, count, f->error));
    KR_TRY(KR_ALLOC(&run->arena, f->fit.views, count, f->error));
    f->fit.view_count = count;
    KR_TRY(kr_copy_scene_for_comparing(run, scene, &f->scenes[0].scene, f->error));
    KR_TRY(kr_file_guard_add_scene(run->guard, f->scenes[0].scene, f->error));
    for (size_t i = 1; i < count; i++) {
        f->scenes[i].patch = o->views[i - 1];
        KR_TRY(
            kr_copy_patched_scene(run, scene, f->scenes[i].patch, &f->scenes[i].scene, f->error));
    }
    return KR_OK;
}

/* Makes the candidate's scene for a view, and checks its keys. */
static kr_status make_candidate(fitter *f, const view_scenes *view, kr_scene **scene) {
    KR_TRY(kr_copy_patched_scene(&f->run, view->scene, f->patch, scene, f->error));
    KR_TRY(kr_scene_load_plugins(*scene, f->settings.plugins, f->error));
    KR_TRY(kr_file_guard_add_scene(f->run.guard, *scene, f->error));
    kr_status status = kr_scene_check_keys(*scene, f->error);
    status = kr_patch_locate_error(&f->patch->document, status, f->error);
    return kr_patch_locate_error(view->patch ? &view->patch->document : NULL, status, f->error);
}

/* Gives a scene that has another integrator the nearest settings of the realtime one. */
static kr_status make_realtime(const kr_render_params *render, kr_scene *scene, kr_error *error) {
    if (render->integrator == KR_INTEGRATOR_REALTIME)
        return KR_OK;
    const kr_dual_params *dual = &render->dual_scattering.shading;
    kr_arena scratch = {0};
    const char *settings = kr_arena_format(
        &scratch,
        "{\"shadows\": {\"type\": \"%s\"}, \"multiple_scattering\": {\"type\": \"%s\", "
        "\"forward_density\": %.17g, \"backward_density\": %.17g, \"shadowed_backscatter\": "
        "%.17g}}",
        render->shadows ? "exact" : "none",
        render->integrator == KR_INTEGRATOR_DUAL_SCATTERING ? "dual_scattering" : "shader",
        dual->forward_density, dual->backward_density, dual->shadowed_backscatter);
    kr_status status =
        settings ? kr_scene_set(scene, "render.realtime", settings, error) : kr_fail_memory(error);
    kr_arena_free(&scratch);
    KR_TRY(status);
    KR_TRY(kr_scene_set(scene, "render.strategy", "mis", error));
    KR_TRY(kr_scene_set(scene, "render.shadows", "true", error));
    return kr_scene_set(scene, "render.integrator", "realtime", error);
}

/* Prepares a view's candidate under the realtime integrator, with the geometry of the renderer's
 * cache, and gives the settings that the candidate has of its own. */
static kr_status prepare_view(fitter *f, size_t index, kr_scene **scene, kr_render_params *render) {
    kr_prepared_scene *prepared = &f->fit.views[index].prepared;
    kr_description description;
    KR_TRY(make_candidate(f, &f->scenes[index], scene));
    KR_TRY(kr_json_import_scene(&(*scene)->document, (kr_json_import){.arena = &f->run.arena},
                                &description, f->error));
    *render = description.render;
    KR_TRY(make_realtime(render, *scene, f->error));
    *prepared = (kr_prepared_scene){.cache = f->renderer->cache, .skips_unused = true};
    KR_TRY(kr_prepared_scene_load(prepared, &(*scene)->document, &f->run.options, f->error));
    return kr_json_locate_error(&(*scene)->document,
                                kr_prepared_scene_build(prepared, &f->run.options, f->error),
                                f->error);
}

/* Lists the parameters, and applies the caller's keys to them. */
static kr_status list_variables(fitter *f, const kr_scene *scene, const kr_render_params *render) {
    const char *file = kr_scene_path(f->patch);
    kr_least_squares *problem = &f->fit.problem;
    const cJSON *material = NULL;
    cJSON_ArrayForEach (material, kr_json_get(f->patch->document.root, "materials"))
        KR_TRY(kr_picture_fit_add_material(&f->fit, &scene->document, material->string));
    KR_TRY(kr_picture_fit_add_settings(&f->fit, render));
    if (problem->variables.count == 0)
        return kr_fail(f->error, file,
                       "there is nothing to fit; the candidate must give the hair a real-time "
                       "shader, or choose the integrator \"realtime\" or \"dual_scattering\"");
    for (const kr_fit_range *range = f->settings.ranges; range && range->key; range++)
        KR_TRY(kr_least_squares_limit(problem, range->key, range->min, range->max, file));
    for (const char *const *key = f->settings.fixed; key && *key; key++)
        KR_TRY(kr_least_squares_fix(problem, *key, file));
    return KR_OK;
}

/* Loads every view's scenes, so that a mistake is found before the long wait. */
static kr_status validate(fitter *f) {
    kr_scene *scene = NULL;
    kr_render_params render;
    for (size_t i = 0; i < f->fit.view_count; i++) {
        view_scenes *view = &f->scenes[i];
        kr_status status =
            kr_cached_reference_open(&view->reference, &f->run, view->scene, f->settings.plugins,
                                     f->settings.cache, f->error);
        KR_TRY(
            kr_patch_locate_error(view->patch ? &view->patch->document : NULL, status, f->error));
        KR_TRY(make_candidate(f, view, &scene));
        if (i == 0) {
            KR_TRY(kr_renderer_create(scene, &f->run.options, &f->renderer, f->error));
            KR_TRY(kr_criteria_check(f->settings.criteria, f->renderer, f->error));
        }
        KR_TRY(prepare_view(f, i, &scene, &render));
        if (i == 0)
            KR_TRY(list_variables(f, scene, &render));
    }
    return KR_OK;
}

/* Renders a view's reference, and records its G-buffer. */
static kr_status trace_view(fitter *f, size_t index) {
    kr_cached_reference *reference = &f->scenes[index].reference;
    kr_fit_view *view = &f->fit.views[index];
    kr_description description;
    KR_TRY(kr_json_import_scene(&reference->scene->document,
                                (kr_json_import){.arena = &f->run.arena}, &description, f->error));
    const int64_t samples = description.render.samples;
    KR_TRY(kr_cached_reference_extend(reference, f->renderer,
                                      samples > MIN_SAMPLES ? (int)samples : MIN_SAMPLES,
                                      view->prepared.description.render.seed, f->error));
    const kr_window window = kr_film_window(&view->prepared.description.film);
    if (memcmp(&window, &reference->image->picture.window, sizeof window) != 0)
        return kr_fail(f->error, kr_scene_path(f->patch),
                       "a fit needs a candidate with the size and the crop of the scene's film");
    kr_accel_activate(view->prepared.accel);
    return kr_fit_view_start(&f->fit, &reference->image->picture, &f->settings.criteria->params,
                             view);
}

/* Adds a view's whole render to a score, and calibrates the view by it. */
static kr_status use_render(fitter *f, size_t index, const kr_image *image, score *total) {
    const double samples =
        (double)kr_window_area(&image->picture.window) * kr_renderer_samples(f->renderer);
    if ((double)f->renderer->last_job.non_finite > MAX_NON_FINITE * samples)
        return kr_fail(f->error, kr_scene_path(f->patch),
                       "the shader's results are not numbers; give its parameters other starting "
                       "values, or ranges");
    kr_criteria_params params = f->settings.criteria->params;
    params.other_layers = false;
    kr_comparison *comparison = NULL;
    KR_TRY(kr_compare_by_params(f->scenes[index].reference.image, image, NULL, &params,
                                &f->run.options, &comparison, f->error));
    const kr_metrics *metrics = &comparison->layers.items[0].metrics;
    total->flip += kr_metrics_flip(metrics) / (double)f->fit.view_count;
    for (int c = 0; c < 3; c++)
        if (fabs(kr_mean_ratio(metrics, c) - 1) > fabs(total->mean_ratio[c] - 1))
            total->mean_ratio[c] = kr_mean_ratio(metrics, c);
    kr_comparison_free(comparison);
    return kr_picture_fit_calibrate(&f->fit, &f->fit.views[index], &image->picture);
}

/* Renders the candidate as its patch now has it, in every view. */
static kr_status render_candidate(fitter *f, const char *label, score *result) {
    *result = (score){0, {1, 1, 1}};
    for (size_t i = 0; i < f->fit.view_count; i++) {
        kr_scene *scene = NULL;
        kr_image *image = NULL;
        KR_TRY(make_candidate(f, &f->scenes[i], &scene));
        if (!kr_json_get(kr_json_get(f->patch->document.root, "render"), "samples"))
            KR_TRY(kr_scene_set_number(scene, "render.samples", f->scenes[i].reference.samples,
                                       f->error));
        KR_TRY(kr_renderer_set_scene(f->renderer, scene, f->error));
        const kr_event event = {.label = label,
                                .number = (int)i + 1,
                                .count = (int)f->fit.view_count,
                                .samples = kr_renderer_samples(f->renderer)};
        KR_TRY(kr_run_announce(&f->run, event, f->error));
        KR_TRY(kr_run_render(&f->run, f->renderer, &image, f->error));
        kr_status status = use_render(f, i, image, result);
        kr_image_free(image);
        KR_TRY(status);
    }
    return KR_OK;
}

static kr_status write_values(const fitter *f, kr_scene *patch) {
    for (size_t i = 0; i < f->fit.problem.variables.count; i++) {
        const kr_fit_variable *v = &f->fit.problem.variables.items[i];
        KR_TRY(kr_fit_variable_write(v, KR_RESULT_DIGITS, &patch->document, v->path, f->error));
    }
    return KR_OK;
}

static kr_status run_round(fitter *f, bool is_near, score *after) {
    f->progress = kr_progress_start(&f->run.options, KR_PHASE_FIT);
    KR_TRY(kr_picture_fit_solve(&f->fit, is_near));
    KR_TRY(kr_progress_finish(&f->progress, f->error));
    KR_TRY(write_values(f, f->patch));
    return render_candidate(f, "the fitted candidate", after);
}

static double mean_error(const score *result) {
    const double *ratios = result->mean_ratio;
    return fmax(fabs(ratios[0] - 1), fmax(fabs(ratios[1] - 1), fabs(ratios[2] - 1)));
}

static kr_status run(fitter *f, score scores[2]) {
    KR_TRY(kr_image_preload(false, f->error));
    KR_TRY(validate(f));
    for (size_t i = 0; i < f->fit.view_count; i++)
        KR_TRY(trace_view(f, i));
    f->progress = kr_progress_start(&f->run.options, KR_PHASE_FIT);
    KR_TRY(kr_picture_fit_choose_unknowns(&f->fit, kr_scene_path(f->patch)));
    KR_TRY(render_candidate(f, "the candidate", &scores[0]));
    for (int round = 0;
         round < MAX_ROUNDS && (round == 0 || mean_error(&scores[1]) > MAX_MEAN_ERROR); round++)
        KR_TRY(run_round(f, round > 0, &scores[1]));
    return KR_OK;
}

kr_status kr_scene_fit(const kr_scene *scene, kr_scene *candidate, const kr_fit_options *settings,
                       const kr_options *options, double errors[2], double mean_ratio[3],
                       kr_error *error) {
    KR_REQUIRE(scene, candidate, errors);
    fitter f = {.error = error};
    score scores[2] = {{0}};
    kr_status status = KR_COPY_OPTIONS(kr_fit_options, settings, &f.settings, error);
    if (status == KR_OK)
        status = start(&f, scene, candidate, options);
    if (status == KR_OK)
        status = run(&f, scores);
    if (status == KR_OK)
        status = write_values(&f, candidate);
    errors[0] = scores[0].flip;
    errors[1] = scores[1].flip;
    if (mean_ratio)
        memcpy(mean_ratio, scores[1].mean_ratio, sizeof scores[1].mean_ratio);
    for (size_t i = 0; i < f.fit.view_count; i++) {
        kr_prepared_scene_release(&f.fit.views[i].prepared);
        kr_cached_reference_release(&f.scenes[i].reference);
    }
    kr_renderer_free(f.renderer);
    kr_arena_free(&f.run.arena);
    return status;
}
