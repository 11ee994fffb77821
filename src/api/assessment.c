/* Rendering a reference and its candidates until noise is small beside their differences, and
 * comparing them. */
#include "api/candidates.h"
#include "api/error_budget.h"
#include "api/refinement.h"
#include "import/json/merge_patch.h"

#include <keratin/assess.h>

#include <stdlib.h>
#include <string.h>

/* Noise is small once its floor is at most these fractions of the metrics. Errors add as squares,
 * so it then raises the RMSE by 6%. FLIP goes as the error to the power 0.7, so its fraction is
 * alike. */
#define MAX_NOISE_IN_RMSE (1. / 3)
#define MAX_NOISE_IN_FLIP 0.5

/* A picture is given more samples if it has at least this fraction of the pair's variance. */
#define MIN_VARIANCE_FRACTION (1. / 3)

/* The default budget, as a multiple of the scene's samples. */
enum { BUDGET_OVER_SCENE = 16 };

/* The renders for an error budget have the scene's samples, and at least this many. */
enum { MIN_BUDGET_SAMPLES = 4 };

/* A candidate's part in the run. */
typedef struct candidate {
    const char *name;  /* in events, and of its EXR */
    const char *title; /* of its comparison */
    kr_scene *scene;
    const kr_scene *patch; /* that it came from, or NULL */
    bool is_control;       /* it is the reference's scene, so that only noise can differ */
    bool is_over_budget;   /* it needed more samples than were allowed */
    int samples;           /* that its image was asked for */
    kr_image *image;
} candidate;

struct kr_assessment {
    kr_run run;
    kr_assessment_options settings; /* with copies of its criteria and its texts */
    kr_scene *scene;                /* with the layers to compare, and no plugins */
    kr_cached_reference reference;
    kr_candidate_list added;
    KR_ARRAY(candidate) candidates;        /* one for each of those, once the run has started */
    KR_ARRAY(kr_comparison *) comparisons; /* one for each candidate, in order */
    kr_renderer *renderer;                 /* during the run; it serves every picture */
    long long seed;                        /* of the candidates, which the reference avoids */
    int scene_samples;
    candidate *current; /* the one that is being rendered */
    bool has_started, has_finished;
};

/* Where a picture goes in the report's folder. */
static const char *image_path(const kr_assessment *a, const char *name, char path[KR_PATH_SIZE]) {
    snprintf(path, KR_PATH_SIZE, "%s/%s.exr", a->settings.report, name);
    return path;
}

/* Gives the guard the file of the picture of this name, if there is to be a report. */
static kr_status guard_image(const kr_assessment *a, const char *name, kr_error *error) {
    char path[KR_PATH_SIZE];
    return a->settings.report ? kr_run_add_image_output(&a->run, image_path(a, name, path), error)
                              : KR_OK;
}

static kr_status start(kr_assessment *a, const kr_scene *scene,
                       const kr_assessment_options *settings, const kr_options *options,
                       kr_error *error) {
    kr_assessment_options *o = &a->settings;
    KR_TRY(KR_COPY_OPTIONS(kr_assessment_options, settings, o, error));
    if (o->max_samples < 0)
        return kr_fail(error, NULL, "max_samples cannot be negative");
    KR_TRY(kr_run_start(&a->run, options, o->on_event, o->guard, error));
    a->run.warns_once = true; /* every render loads its scene, and would repeat its warnings */
    KR_TRY(kr_run_copy_text(&a->run, &o->cache, error));
    KR_TRY(kr_run_copy_text(&a->run, &o->report, error));
    KR_TRY(kr_run_copy_list(&a->run, &o->plugins, error));
    KR_TRY(kr_run_copy_criteria(&a->run, &o->criteria, o->report != NULL, error));
    KR_TRY(kr_copy_scene_for_comparing(&a->run, scene, &a->scene, error));
    a->added = (kr_candidate_list){&a->run, a->scene, .plugins = o->plugins};
    KR_TRY(kr_file_guard_add_scene(a->run.guard, a->scene, error));
    if (o->report)
        KR_TRY(kr_file_guard_add_report(a->run.guard, o->report, error));
    return guard_image(a, "reference", error);
}

kr_status kr_assessment_create(const kr_scene *scene, const kr_assessment_options *settings,
                               const kr_options *options, kr_assessment **assessment,
                               kr_error *error) {
    KR_REQUIRE_RESULT(assessment, scene);
    *assessment = calloc(1, sizeof **assessment);
    if (!*assessment)
        return kr_fail_memory(error);
    kr_status status = start(*assessment, scene, settings, options, error);
    if (status != KR_OK) {
        kr_assessment_free(*assessment);
        *assessment = NULL;
    }
    return status;
}

static kr_status are_equal(const kr_scene *a, const kr_scene *b, bool *equal, kr_error *error) {
    char *texts[2] = {NULL, NULL};
    kr_status status = kr_scene_to_json(a, NULL, &texts[0], error);
    if (status == KR_OK)
        status = kr_scene_to_json(b, NULL, &texts[1], error);
    *equal = status == KR_OK && strcmp(texts[0], texts[1]) == 0;
    kr_text_free(texts[0]);
    kr_text_free(texts[1]);
    return status;
}

static kr_status require_not_started(const kr_assessment *a, kr_error *error) {
    return a->has_started
               ? kr_fail(error, NULL, "a candidate must be added before the assessment is run")
               : KR_OK;
}

kr_status kr_assessment_add_material(kr_assessment *assessment, const char *name,
                                     const kr_scene *material, kr_error *error) {
    KR_REQUIRE(assessment, name, material);
    KR_TRY(require_not_started(assessment, error));
    return kr_candidates_add_material(&assessment->added, name, material, error);
}

kr_status kr_assessment_add_patch(kr_assessment *assessment, const kr_scene *patch,
                                  kr_error *error) {
    KR_REQUIRE(assessment, patch);
    KR_TRY(require_not_started(assessment, error));
    return kr_candidates_add_patch(&assessment->added, patch, error);
}

kr_status kr_assessment_sweep(kr_assessment *assessment, const char *path,
                              const char *const *values, kr_error *error) {
    KR_REQUIRE(assessment, path, values);
    KR_TRY(require_not_started(assessment, error));
    return kr_candidates_sweep(&assessment->added, path, values, error);
}

/* Names each candidate after its number and its file. */
static kr_status list_candidates(kr_assessment *a, kr_error *error) {
    for (size_t i = 0; i < a->added.list.count; i++) {
        const kr_candidate *added = &a->added.list.items[i];
        candidate c = {kr_arena_format(&a->run.arena, "%zu-%s", i + 1, added->stem), added->title,
                       added->scene, .patch = added->patch};
        KR_TRY(c.name ? are_equal(a->scene, c.scene, &c.is_control, error) : kr_fail_memory(error));
        KR_TRY(guard_image(a, c.name, error));
        KR_TRY(KR_PUSH(&a->run.arena, a->candidates, c, error));
    }
    return KR_OK;
}

/* Loads each candidate as a render would, so that a mistake is found before the long wait. */
static kr_status validate(kr_assessment *a, kr_error *error) {
    KR_TRY(kr_renderer_create(a->reference.scene, &a->run.options, &a->renderer, error));
    KR_TRY(kr_criteria_check(a->settings.criteria, a->renderer, error));
    a->scene_samples = kr_renderer_samples(a->renderer);
    for (size_t i = 0; i < a->candidates.count; i++) {
        candidate *c = &a->candidates.items[i];
        KR_TRY(kr_patch_locate_error(c->patch ? &c->patch->document : NULL,
                                     kr_renderer_set_scene(a->renderer, c->scene, error), error));
        c->samples = kr_renderer_samples(a->renderer);
    }
    return KR_OK;
}

/* The fraction of a metric that its noise floor is; 0 if there is no floor, whatever the metric. */
static double noise_fraction(double floor, double metric) {
    return floor > 0 ? floor / metric : 0;
}

/* Whether noise is large beside the difference in the picture itself, whatever its layers show. */
static bool is_noise_large(const kr_comparison *comparison) {
    const kr_compared_layer *picture = &comparison->layers.items[0];
    return noise_fraction(picture->floor.rmse, picture->metrics.rmse) > MAX_NOISE_IN_RMSE ||
           noise_fraction(picture->floor.flip, kr_metrics_flip(&picture->metrics)) >
               MAX_NOISE_IN_FLIP;
}

/* The rule for a candidate: the samples of the noisier picture, or of both, are doubled until noise
 * is small or the budget ends. */
static kr_status until_noise_is_small(void *context, const kr_refinement *r, int64_t *samples,
                                      kr_error *error) {
    kr_assessment *a = context;
    kr_cached_reference *reference = &a->reference;
    kr_criteria_params params = a->settings.criteria->params;
    params.other_layers = false;
    params.metrics_only = true;
    kr_comparison *comparison = NULL;
    KR_TRY(kr_compare_by_params(reference->image, r->image, NULL, &params, &a->run.options,
                                &comparison, error));
    bool is_noisy = is_noise_large(comparison);
    double from_reference = comparison->layers.items[0].floor.reference_share;
    kr_comparison_free(comparison);
    const int half_budget = a->settings.max_samples / 2;
    bool doubles_reference =
        from_reference >= MIN_VARIANCE_FRACTION && reference->samples <= half_budget;
    bool doubles_candidate =
        1 - from_reference >= MIN_VARIANCE_FRACTION && r->samples <= half_budget;
    a->current->is_over_budget = is_noisy && !doubles_reference && !doubles_candidate;
    *samples = KR_ENOUGH_SAMPLES;
    if (!is_noisy || a->current->is_over_budget)
        return KR_OK;
    *samples = doubles_candidate ? 2 * r->samples : r->samples;
    return doubles_reference ? kr_cached_reference_extend(reference, a->renderer,
                                                          2 * reference->samples, a->seed, error)
                             : KR_OK;
}

/* The candidate's picture is the one that rendering its scene with as many samples gives. */
static kr_status render_candidate(kr_assessment *a, size_t index, kr_error *error) {
    candidate *c = a->current = &a->candidates.items[index];
    const kr_event announcement = {
        .label = c->name, .number = (int)index + 1, .count = (int)a->candidates.count};
    kr_refinement r = {&a->run,
                       a->renderer,
                       c->scene,
                       .announcement = &announcement,
                       .estimates_layer_noise = true,
                       .samples = c->samples};
    kr_status status = kr_refine(&r, c->is_control ? NULL : until_noise_is_small, a, error);
    c->image = r.image;
    c->samples = (int)r.samples;
    return status;
}

static kr_status render_all(kr_assessment *a, kr_error *error) {
    KR_TRY(validate(a, error));
    const int samples = a->scene_samples;
    a->seed = kr_renderer_seed(a->renderer);
    if (a->settings.max_samples == 0)
        a->settings.max_samples =
            samples < INT_MAX / BUDGET_OVER_SCENE ? samples * BUDGET_OVER_SCENE : INT_MAX;
    KR_TRY(kr_cached_reference_extend(&a->reference, a->renderer, samples, a->seed, error));
    for (size_t i = 0; i < a->candidates.count; i++)
        KR_TRY(render_candidate(a, i, error));
    return KR_OK;
}

/* `note` is in the comparison's arena, or is NULL if memory ran out. */
static kr_status add_note(kr_comparison *comparison, const char *note, kr_error *error) {
    return note ? KR_PUSH(&comparison->arena, comparison->notes, note, error)
                : kr_fail_memory(error);
}

static void release_comparison(void *comparison) {
    kr_comparison_free(comparison);
}

/* Gives a comparison its error budget, or a note on why it can have none. */
static kr_status add_budget(kr_assessment *a, const candidate *c, kr_comparison *comparison,
                            kr_error *error) {
    const kr_criteria_params *criteria = &a->settings.criteria->params;
    if (a->settings.no_error_budget || criteria->layer)
        return KR_OK;
    if (memcmp(&c->image->picture.window, &a->reference.image->picture.window, sizeof(kr_window)) !=
        0)
        return add_note(comparison,
                        "There is no error budget, because the candidate's film has another size.",
                        error);
    kr_error_budget *budget = NULL;
    KR_TRY(KR_ALLOC(&comparison->arena, budget, 1, error));
    comparison->budget = budget;
    const kr_event announcement = {
        .label = kr_arena_format(&a->run.arena, "the error budget of %s", c->name),
        .number = (int)(c - a->candidates.items) + 1,
        .count = (int)a->candidates.count,
        .samples = a->scene_samples > MIN_BUDGET_SAMPLES ? a->scene_samples : MIN_BUDGET_SAMPLES};
    if (!announcement.label)
        return kr_fail_memory(error);
    const kr_budget_request request = {&a->run,  a->renderer, a->scene,    &a->reference,
                                       criteria, c->scene,    announcement};
    return c->is_control ? KR_OK
                         : kr_find_error_budget(&request, &comparison->arena, budget, error);
}

/* A later candidate may have improved the reference, so the noise is measured again. */
static kr_status compare(kr_assessment *a, const candidate *c, kr_error *error) {
    kr_comparison *comparison = NULL;
    KR_TRY(kr_compare(a->reference.image, c->image, c->title, a->settings.criteria, &a->run.options,
                      &comparison, error));
    KR_TRY(kr_arena_adopt(&a->run.arena, comparison, release_comparison, error));
    KR_TRY(KR_PUSH(&a->run.arena, a->comparisons, comparison, error));
    const char *note =
        kr_arena_format(&comparison->arena, "The reference has %d samples, and the candidate %d.",
                        a->reference.samples, c->samples);
    KR_TRY(add_note(comparison, note, error));
    KR_TRY(add_budget(a, c, comparison, error));
    if (!c->is_over_budget || !is_noise_large(comparison))
        return KR_OK;
    note = kr_arena_format(&comparison->arena,
                           "The budget of %d samples ended before the noise was small beside this "
                           "error. Raise --max-samples, or average noise away with --block.",
                           a->settings.max_samples);
    return add_note(comparison, note, error);
}

kr_status kr_assessment_run(kr_assessment *assessment, kr_error *error) {
    KR_REQUIRE(assessment);
    kr_assessment *a = assessment;
    if (a->has_started)
        return kr_fail(error, NULL, "an assessment can be run only once");
    if (a->added.list.count == 0)
        return kr_fail(error, NULL, "an assessment needs at least one candidate");
    a->has_started = true;
    KR_TRY(list_candidates(a, error));
    KR_TRY(kr_image_preload(false, error));
    KR_TRY(kr_cached_reference_open(&a->reference, &a->run, a->scene, a->settings.plugins,
                                    a->settings.cache, error));
    kr_status status = render_all(a, error);
    for (size_t i = 0; i < a->candidates.count && status == KR_OK; i++)
        status = compare(a, &a->candidates.items[i], error);
    kr_renderer_free(a->renderer);
    a->renderer = NULL;
    KR_TRY(status);
    a->has_finished = true;
    return KR_OK;
}

static bool has_result(const kr_assessment *a, int index) {
    return a && a->has_finished && index >= 0 && (size_t)index < a->candidates.count;
}

const kr_comparison *kr_assessment_comparison(const kr_assessment *assessment, int index) {
    return has_result(assessment, index) ? assessment->comparisons.items[index] : NULL;
}

const kr_image *kr_assessment_image(const kr_assessment *assessment, int index) {
    if (index == KR_ASSESSMENT_REFERENCE && has_result(assessment, 0))
        return assessment->reference.image;
    return has_result(assessment, index) ? assessment->candidates.items[index].image : NULL;
}

const char *kr_assessment_cache(const kr_assessment *assessment, int *reused_samples) {
    bool has_cache = has_result(assessment, 0) && !assessment->reference.is_temporary;
    if (reused_samples)
        *reused_samples = has_cache ? assessment->reference.reused_samples : 0;
    return has_cache ? assessment->reference.folder : NULL;
}

static kr_status require_finished(const kr_assessment *a, kr_error *error) {
    return a->has_finished ? KR_OK
                           : kr_fail(error, NULL, "the assessment has not been run to its end");
}

kr_status kr_assessment_text(const kr_assessment *assessment, bool as_json, char **text,
                             kr_error *error) {
    KR_REQUIRE_RESULT(text, assessment);
    KR_TRY(require_finished(assessment, error));
    kr_comparison *const *comparisons = assessment->comparisons.items;
    const size_t count = assessment->comparisons.count;
    if (as_json) {
        kr_builder b = {.root = cJSON_CreateArray()};
        for (size_t i = 0; i < count; i++)
            kr_comparison_to_json(comparisons[i], &b,
                                  kr_put(&b, b.root, NULL, cJSON_CreateObject()));
        return kr_json_to_text(kr_builder_finish(&b), text, error);
    }
    kr_text tables;
    KR_TRY(kr_text_start(&tables, error));
    for (size_t i = 0; i < count; i++) {
        fputs(i > 0 ? "\n" : "", tables.stream);
        kr_comparison_print(comparisons[i], tables.stream);
    }
    return kr_text_finish(&tables, KR_OK, text, error);
}

kr_status kr_assessment_write_report(const kr_assessment *assessment, kr_error *error) {
    KR_REQUIRE(assessment);
    const kr_assessment *a = assessment;
    KR_TRY(require_finished(a, error));
    if (!a->settings.report)
        return kr_fail(error, NULL, "the assessment's options name no report folder");
    char path[KR_PATH_SIZE], heading[KR_PATH_SIZE];
    KR_TRY(kr_image_write(a->reference.image, image_path(a, "reference", path), error));
    for (size_t i = 0; i < a->candidates.count; i++) {
        const candidate *c = &a->candidates.items[i];
        KR_TRY(kr_image_write(c->image, image_path(a, c->name, path), error));
    }
    kr_path_for_report(kr_scene_path(a->scene), heading, sizeof heading);
    return kr_report_write_with_heading((const kr_comparison *const *)a->comparisons.items,
                                        a->comparisons.count, heading, a->settings.report, error);
}

void kr_assessment_free(kr_assessment *assessment) {
    if (!assessment)
        return;
    for (size_t i = 0; i < assessment->candidates.count; i++)
        kr_image_free(assessment->candidates.items[i].image);
    kr_cached_reference_release(&assessment->reference);
    kr_arena_free(&assessment->run.arena);
    free(assessment);
}
