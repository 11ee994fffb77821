/* keratin assess: the scene as it is, and then with each candidate material in turn. */
#include "cli/judging.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OPTION_MATERIAL = OPTION_OWN };

typedef struct candidate {
    const char *name, *path;
    kr_scene *material;
} candidate;

typedef struct assessment {
    judge judge;
    int as_json, count;
    candidate *candidates;
    kr_renderer *renderer;
    kr_image *reference;
} assessment;

static kr_status load_candidates(assessment *a, const arguments *args, kr_error *error) {
    a->candidates = calloc((size_t)args->option_count + 1, sizeof *a->candidates);
    kr_status status = a->candidates ? KR_OK : memory_error(error);
    for (int i = 0; a->candidates && i < args->option_count && status == KR_OK; i++) {
        if (args->options[i].id != OPTION_MATERIAL)
            continue;
        char *name = args->options[i].value, *equals = strchr(name, '=');
        if (!equals)
            return usage_error(error,
                               "--material takes NAME=FILE, where NAME is one of the scene's "
                               "materials, not \"%s\"",
                               name);
        *equals = '\0';
        candidate *c = &a->candidates[a->count++];
        *c = (candidate){name, equals + 1, NULL};
        status = load_material(args, c->path, &c->material, error);
    }
    return status == KR_OK && a->count == 0
               ? usage_error(error, "give at least one --material NAME=FILE")
               : status;
}

/* The mask and each candidate are tried on, so that a mistake is found before the long render. */
static kr_status load_renderer(assessment *a, const arguments *args, kr_error *error) {
    static const char *const aovs[] = {"hair_lobes", "surface_lobes", "variance", "hair_coverage",
                                       NULL};
    kr_scene *scene = NULL;
    kr_status status = load_scene(args, &scene, error);
    for (const char *const *aov = aovs; *aov && status == KR_OK; aov++)
        status = kr_scene_add_aov(scene, *aov, error);
    if (status == KR_OK)
        status = kr_renderer_create(scene, &a->judge.options, &a->renderer, error);
    kr_scene_free(scene);
    if (status == KR_OK)
        status = kr_criteria_check(a->judge.criteria, a->renderer, error);
    for (int i = 0; i < 2 * a->count && status == KR_OK; i++) {
        const candidate *c = &a->candidates[i / 2];
        status = kr_renderer_set_material(a->renderer, c->name, i % 2 ? NULL : c->material, error);
    }
    return status;
}

/* Room for a candidate's number and the stem of its file. */
enum { RENDER_NAME_SIZE = NAME_SIZE + 16 };

/* The index that stands for the scene as it is, before the candidates. */
enum { REFERENCE = -1 };

static const char *render_name(const assessment *a, int index, char name[RENDER_NAME_SIZE]) {
    char stem[NAME_SIZE];
    if (index == REFERENCE)
        return "reference";
    snprintf(name, RENDER_NAME_SIZE, "%d-%s", index + 1, stem_of(a->candidates[index].path, stem));
    return name;
}

/* Where a render is kept, in the report's folder. */
static const char *render_path(const assessment *a, int index, char path[PATH_SIZE]) {
    char name[RENDER_NAME_SIZE];
    snprintf(path, PATH_SIZE, "%s/%s.exr", a->judge.report, render_name(a, index, name));
    return path;
}

static kr_status add_outputs(const assessment *a, kr_error *error) {
    char path[PATH_SIZE];
    kr_status status = KR_OK;
    for (int i = REFERENCE; a->judge.report && i < a->count && status == KR_OK; i++)
        status = add_image_output(a->judge.args, render_path(a, i, path), error);
    return status;
}

/* Into the report's folder too, if there is one. */
static kr_status render(assessment *a, int index, kr_image **image, kr_error *error) {
    judge *j = &a->judge;
    char name[RENDER_NAME_SIZE], path[PATH_SIZE];
    if (!j->quiet)
        fprintf(stderr, "Rendering %s\n", render_name(a, index, name));
    kr_status status = judge_render(j, a->renderer, image, error);
    return status == KR_OK && j->report ? kr_image_write(*image, render_path(a, index, path), error)
                                        : status;
}

static kr_status try_candidate(assessment *a, int index, kr_error *error) {
    const candidate *c = &a->candidates[index];
    char shown[PATH_SIZE], title[2 * PATH_SIZE];
    snprintf(title, sizeof title, "%s as %s", shown_path(c->path, shown), c->name);
    kr_image *image = NULL;
    kr_status status = kr_renderer_set_material(a->renderer, c->name, c->material, error);
    if (status == KR_OK)
        status = render(a, index, &image, error);
    if (status == KR_OK)
        status = judge_compare(&a->judge, a->reference, image, title, error);
    kr_image_free(image);
    return status == KR_OK ? kr_renderer_set_material(a->renderer, c->name, NULL, error) : status;
}

static kr_status print_all(const assessment *a, kr_error *error) {
    kr_status status = KR_OK;
    fputs(a->as_json ? "[" : "", stdout);
    for (size_t i = 0; i < a->judge.kept_count && status == KR_OK; i++) {
        fputs(i == 0 ? "" : a->as_json ? "," : "\n", stdout);
        status = judge_print(a->judge.kept[i], a->as_json, error);
    }
    fputs(a->as_json ? "]\n" : "", stdout);
    return status;
}

static int assess(const arguments *args, void *flags) {
    assessment *a = flags;
    kr_error error;
    kr_status status = load_candidates(a, args, &error);
    if (status == KR_OK)
        status = judge_start(&a->judge, args, "none", &error);
    if (status == KR_OK)
        status = add_outputs(a, &error);
    if (status == KR_OK)
        status = load_renderer(a, args, &error);
    if (status == KR_OK)
        status = render(a, REFERENCE, &a->reference, &error);
    for (int i = 0; i < a->count && status == KR_OK; i++)
        status = try_candidate(a, i, &error);
    if (status == KR_OK)
        status = print_all(a, &error);
    if (status == KR_OK)
        status = judge_write_report(&a->judge, &error);
    kr_image_free(a->reference);
    kr_renderer_free(a->renderer);
    for (int i = 0; i < a->count; i++)
        kr_scene_free(a->candidates[i].material);
    free(a->candidates);
    return judge_finish(&a->judge, status, &error);
}

int run_assess(const command *self, int argc, const char **argv) {
    assessment a = {0};
    const struct poptOption options[] = {
        {"material", 0, POPT_ARG_STRING, NULL, OPTION_MATERIAL,
         "try this file in place of the scene's material NAME; may be repeated", "NAME=FILE"},
        {"report", 0, POPT_ARG_STRING, NULL, OPTION_REPORT, "write index.html and the renders here",
         "DIR"},
        {"json", 0, POPT_ARG_NONE, &a.as_json, 0, "print JSON", NULL},
        {"quiet", 'q', POPT_ARG_NONE, &a.judge.quiet, 0, "show no progress", NULL},
        THREADS_OPTION,
        SCENE_OPTIONS,
        CRITERIA_OPTIONS,
        POPT_TABLEEND};
    return with_arguments(self, argc, argv, options, 1, assess, &a);
}
