/* keratin test: each scene of a folder against its picture in the folder "golden" there. */
#include "cli/judging.h"
#include "cli/junit.h"
#include "cli/test_folder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OPTION_JUNIT = OPTION_OWN, OPTION_MAX_SAMPLES };

/* A run of the command. */
typedef struct suite {
    judge judge;
    int update, as_json;
    test_folder folder;
    test_result *results; /* with room for every scene and golden */
    int count;
    int exit_status; /* the worst so far */
} suite;

/* A scene's folder may also hold materials. One that has a golden is a broken scene instead. */
static bool is_test(const kr_scene *scene, const char *golden) {
    return !kr_scene_is_material(scene) || access(golden, F_OK) == 0;
}

/* Makes the folder of an output, and adds the output to the guard. */
static kr_status add_picture(const suite *s, const char *path, kr_error *error) {
    char folder[PATH_SIZE];
    snprintf(folder, sizeof folder, "%.*s", (int)(basename(path) - path), path);
    kr_status status = kr_folder_create(folder, error);
    return status == KR_OK ? add_image_output(s->judge.args, path, error) : status;
}

/* Gives the guard a file of the folder, all that it needs, and its golden. One that does not load
 * is still an input, and is reported in its turn. */
static kr_status guard_scene(const suite *s, const char *name, kr_error *error) {
    const arguments *args = s->judge.args;
    char path[PATH_SIZE], golden[PATH_SIZE];
    test_file_path(&s->folder, name, path);
    test_golden_path(&s->folder, name, golden);
    kr_scene *scene = NULL;
    kr_error ignored;
    bool has_golden =
        load_scene_at(args, path, &scene, &ignored) == KR_OK && is_test(scene, golden);
    kr_status status = kr_file_guard_add_input(args->guard, path, error);
    if (status == KR_OK && scene)
        status = kr_file_guard_add_scene(args->guard, scene, error);
    kr_scene_free(scene);
    if (status == KR_OK && !s->update)
        return kr_file_guard_add_input(args->guard, golden, error);
    return status == KR_OK && has_golden ? add_picture(s, golden, error) : status;
}

/* Where a render that did not pass is kept: in the folder "failed", beside the report or else
 * beside the scenes. Free the result, which is NULL if memory runs out. */
static char *failed_path(const suite *s, const char *name) {
    char picture[PATH_SIZE], *path = NULL;
    const char *report = s->judge.report;
    return asprintf(&path, "%s%sfailed/%s", report ? report : s->folder.prefix, report ? "/" : "",
                    test_picture_name(name, picture)) < 0
               ? NULL
               : path;
}

/* The verdict stands even if the render cannot be written. */
static void save_picture(const suite *s, const kr_image *image, test_result *result) {
    char message[sizeof(kr_error) + 64], *path = failed_path(s, result->name);
    kr_error error;
    kr_status status = path ? add_picture(s, path, &error) : memory_error(&error);
    if (status == KR_OK && kr_image_write(image, path, &error) == KR_OK) {
        result->picture = path;
        return;
    }
    fprintf(stderr, "keratin: warning: the render is not saved: %s\n",
            kr_error_format(&error, message, sizeof message));
    free(path);
}

/* The render of an earlier failure would now mislead. It stays if a scene reads it. */
static void remove_picture(const suite *s, const test_result *result) {
    char *path = failed_path(s, result->name);
    kr_error ignored;
    if (path && access(path, F_OK) == 0 && add_image_output(s->judge.args, path, &ignored) == KR_OK)
        unlink(path);
    free(path);
}

/* A copy from malloc, or NULL, of a string from the library, which this frees. */
static char *take_text(char *text) {
    char *copy = text ? strdup(text) : NULL;
    kr_text_free(text);
    return copy;
}

/* Only a comparison that did not pass is kept, for the report. */
static kr_status note_comparison(suite *s, kr_comparison *comparison, test_result *result,
                                 kr_error *error) {
    char *summary = NULL, *details = NULL, *json = NULL;
    result->verdict = kr_comparison_passed(comparison)            ? PASSED
                      : kr_comparison_is_inconclusive(comparison) ? INCONCLUSIVE
                                                                  : FAILED;
    kr_status status = kr_comparison_summary(comparison, &summary, error);
    if (status == KR_OK)
        status = kr_comparison_text(comparison, false, &details, error);
    if (status == KR_OK)
        status = kr_comparison_text(comparison, true, &json, error);
    result->summary = take_text(summary);
    result->details = take_text(details);
    result->comparison = take_text(json);
    if (status == KR_OK && result->verdict != PASSED)
        return judge_keep(&s->judge, comparison, error);
    kr_comparison_free(comparison);
    return status;
}

/* A scene that renders has failed if its golden is missing, unreadable or of another size. */
static kr_status test_against(suite *s, const kr_scene *scene, const char *path, kr_image **image,
                              test_result *result, kr_error *error) {
    judge *j = &s->judge;
    kr_image *golden = NULL;
    kr_comparison *comparison = NULL;
    kr_status status = access(path, F_OK) == 0
                           ? kr_image_read(path, &golden, error)
                           : usage_error(error, "%s is missing; make it with --update", path);
    if (status == KR_OK) {
        status = kr_golden_test(scene, golden, result->name, j->criteria, &j->options, image,
                                &comparison, error);
    } else {
        kr_status rendered = kr_golden_render(scene, NULL, &j->options, image, error);
        status = rendered == KR_OK ? status : rendered;
    }
    kr_image_free(golden);
    if (status == KR_ERROR_INPUT && *image)
        result->verdict = FAILED;
    return status == KR_OK ? note_comparison(s, comparison, result, error) : status;
}

static kr_status update_golden(suite *s, const kr_scene *scene, const char *path, kr_image **image,
                               test_result *result, kr_error *error) {
    kr_status status = kr_golden_render(scene, s->judge.criteria, &s->judge.options, image, error);
    if (status == KR_OK)
        status = kr_image_write(*image, path, error);
    if (status != KR_OK)
        return status;
    result->verdict = UPDATED;
    if (asprintf(&result->summary, "%d samples", kr_image_samples(*image)) < 0)
        result->summary = NULL;
    return KR_OK;
}

static int exit_status_of(verdict which, kr_status status) {
    if (which == BROKEN)
        return status == KR_ERROR_INPUT ? EXIT_USAGE : EXIT_RUNTIME;
    return which == FAILED || which == INCONCLUSIVE ? EXIT_DIFFERENT : 0;
}

static void add_result(suite *s, test_result result, kr_status status) {
    int exit_status = exit_status_of(result.verdict, status);
    s->exit_status = exit_status > s->exit_status ? exit_status : s->exit_status;
    s->results[s->count++] = result;
    if (!s->as_json)
        print_test_result(&result);
}

/* Only a lack of memory for its name is an error of the whole run. */
static kr_status test_scene(suite *s, const char *name, kr_error *error) {
    char path[PATH_SIZE], golden[PATH_SIZE], message[sizeof(kr_error) + 64];
    test_golden_path(&s->folder, name, golden);
    kr_scene *scene = NULL;
    kr_image *image = NULL;
    kr_error own;
    s->judge.progress = progress_start();
    kr_status status =
        load_scene_at(s->judge.args, test_file_path(&s->folder, name, path), &scene, &own);
    bool is_material = status == KR_OK && !is_test(scene, golden);
    test_result result = {is_material ? NULL : strdup(name), .verdict = BROKEN};
    if (status == KR_OK && result.name)
        status =
            (s->update ? update_golden : test_against)(s, scene, golden, &image, &result, &own);
    kr_scene_free(scene);
    result.seconds = progress_end(&s->judge.progress);
    if (!result.name)
        return is_material ? KR_OK : memory_error(error);
    if (status != KR_OK) {
        result.verdict = result.verdict == FAILED && status == KR_ERROR_INPUT ? FAILED : BROKEN;
        free(result.details);
        if (asprintf(&result.details, "%s\n", kr_error_format(&own, message, sizeof message)) < 0)
            result.details = NULL;
    }
    result.samples = kr_image_samples(image);
    if (result.verdict == FAILED || result.verdict == INCONCLUSIVE)
        save_picture(s, image, &result);
    else if (result.verdict != BROKEN)
        remove_picture(s, &result);
    kr_image_free(image);
    add_result(s, result, status);
    return KR_OK;
}

static kr_status name_orphans(suite *s, kr_error *error) {
    for (int i = 0; i < s->folder.goldens.count; i++) {
        if (!test_golden_is_orphaned(&s->folder, i))
            continue;
        test_result result = {.verdict = ORPHANED};
        if (asprintf(&result.name, "golden/%s", s->folder.goldens.entries[i]->d_name) < 0)
            return memory_error(error);
        result.summary = strdup("its scene is gone, so nothing tests it");
        add_result(s, result, KR_OK);
    }
    return KR_OK;
}

static kr_status test_all(suite *s, kr_error *error) {
    const char *operand = s->judge.args->operands[0];
    int scenes = test_scene_count(&s->folder);
    s->results = calloc((size_t)scenes + (size_t)s->folder.goldens.count + 1, sizeof *s->results);
    if (!s->results)
        return memory_error(error);
    kr_status status = KR_OK;
    for (int i = 0; i < scenes && status == KR_OK; i++)
        status = test_scene(s, test_scene_name(&s->folder, i), error);
    bool has_scenes = s->count > 0;
    if (status == KR_OK)
        status = name_orphans(s, error);
    if (status != KR_OK || has_scenes)
        return status;
    return usage_error(error, "%s: %s", operand,
                       s->folder.only_scene ? "this is a material, and not a scene"
                                            : "there is no scene in this folder");
}

static kr_status write_results(const suite *s, const char *junit, kr_error *error) {
    char shown[PATH_SIZE];
    kr_status status = KR_OK;
    if (s->as_json)
        status = print_test_json(s->results, s->count, error);
    else
        print_test_totals(s->results, s->count, s->update);
    fflush(stdout); /* the XML may go there too */
    if (status == KR_OK && junit)
        status = junit_write(shown_path(s->judge.args->operands[0], shown), s->results, s->count,
                             junit, error);
    return status == KR_OK ? judge_write_report(&s->judge, error) : status;
}

/* All the scenes' files are guarded first, so that no golden replaces what a later scene needs. */
static int test(const arguments *args, void *flags) {
    suite *s = flags;
    const char *junit = option_value(args, OPTION_JUNIT);
    const char *max_samples = option_value(args, OPTION_MAX_SAMPLES);
    kr_error error;
    kr_status status = test_folder_open(args->operands[0], &s->folder, &error);
    if (status == KR_OK)
        status = judge_start(&s->judge, args, "noise", &error);
    if (status == KR_OK && max_samples) {
        status = kr_criteria_set(s->judge.criteria, "max_samples", max_samples, &error);
        snprintf(error.place, sizeof error.place, "--max-samples");
    }
    for (int i = 0; i < test_scene_count(&s->folder) && status == KR_OK; i++)
        status = guard_scene(s, test_scene_name(&s->folder, i), &error);
    if (status == KR_OK && junit)
        status = add_text_output(args, junit, ".xml", &error);
    if (status == KR_OK)
        status = test_all(s, &error);
    if (status == KR_OK)
        status = write_results(s, junit, &error);
    for (int i = 0; i < s->count; i++)
        test_result_free(&s->results[i]);
    free(s->results);
    test_folder_close(&s->folder);
    int exit_status = judge_finish(&s->judge, status, &error);
    return exit_status > s->exit_status ? exit_status : s->exit_status;
}

int run_test(const command *self, int argc, const char **argv) {
    suite s = {0};
    const struct poptOption options[] = {
        {"update", 0, POPT_ARG_NONE, &s.update, 0, "write the goldens instead of testing", NULL},
        {"max-samples", 0, POPT_ARG_STRING, NULL, OPTION_MAX_SAMPLES,
         ("the most samples to render; by default 4 times the golden's, or with --update 16 times "
          "the scene's"),
         "N"},
        {"json", 0, POPT_ARG_NONE, &s.as_json, 0, "print the results as JSON", NULL},
        {"junit", 0, POPT_ARG_STRING, NULL, OPTION_JUNIT, "write the results as JUnit XML", "FILE"},
        {"report", 0, POPT_ARG_STRING, NULL, OPTION_REPORT,
         "write index.html here, with the renders that did not pass", "DIR"},
        {"quiet", 'q', POPT_ARG_NONE, &s.judge.quiet, 0, "show no progress", NULL},
        THREADS_OPTION,
        SCENE_OPTIONS,
        CRITERIA_OPTIONS,
        POPT_TABLEEND};
    return with_arguments(self, argc, argv, options, 1, test, &s);
}
