/* keratin assess: the scene as it is, against the scene with each candidate material written in. */
#include "cli/assessment.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OPTION_MATERIAL = OPTION_OWN, OPTION_MAX_SAMPLES, OPTION_CACHE };

/* The command's state. The judge is first, since the library's callbacks are given its address. */
typedef struct request {
    assessment assessment;
    int as_json;
    char **warnings; /* that have been printed */
    size_t warning_count;
} request;

/* Every render loads its scene, and would repeat the scene's warnings. */
static void warn_once(void *user, const char *message) {
    request *r = user;
    for (size_t i = 0; i < r->warning_count; i++)
        if (strcmp(r->warnings[i], message) == 0)
            return;
    printing_options().warning(NULL, message);
    char **grown = (char **)reallocarray((void *)r->warnings, r->warning_count + 1, sizeof *grown);
    r->warnings = grown ? grown : r->warnings;
    if (grown && (grown[r->warning_count] = strdup(message)))
        r->warning_count++;
}

/* The scene with the layers that an assessment compares, and no plugins yet. */
static kr_status load_base(const arguments *args, kr_scene **scene, kr_error *error) {
    static const char *const aovs[] = {"hair_lobes", "surface_lobes", "variance", "hair_coverage",
                                       NULL};
    kr_status status = load_scene_without_plugins(args, scene, error);
    for (const char *const *aov = aovs; *aov && status == KR_OK; aov++)
        status = kr_scene_add_aov(*scene, *aov, error);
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

/* `assignment` is NAME=FILE. The material brings the plugins into the candidate's scene. */
static kr_status add_material(assessment *a, const kr_scene *base, char *assignment,
                              kr_error *error) {
    char *equals = strchr(assignment, '='), stem[NAME_SIZE], shown[PATH_SIZE];
    if (!equals)
        return usage_error(error,
                           "--material takes NAME=FILE, where NAME is one of the scene's "
                           "materials, not \"%s\"",
                           assignment);
    *equals = '\0';
    const char *name = assignment, *path = equals + 1;
    candidate *c = &a->candidates[a->count++];
    snprintf(c->name, sizeof c->name, "%d-%s", a->count, stem_of(path, stem));
    snprintf(c->title, sizeof c->title, "%s as %s", shown_path(path, shown), name);
    kr_scene *material = NULL;
    kr_status status = load_material(a->judge.args, path, &material, error);
    if (status == KR_OK)
        status = kr_scene_copy(base, &c->scene, error);
    if (status == KR_OK)
        status = kr_scene_set_material(c->scene, name, material, error);
    kr_scene_free(material);
    return status == KR_OK ? are_equal(base, c->scene, &c->is_control, error) : status;
}

static kr_status add_candidates(assessment *a, const kr_scene *base, kr_error *error) {
    const arguments *args = a->judge.args;
    a->candidates = calloc((size_t)args->option_count, sizeof *a->candidates);
    kr_status status = a->candidates ? KR_OK : memory_error(error);
    for (int i = 0; a->candidates && i < args->option_count && status == KR_OK; i++)
        if (args->options[i].id == OPTION_MATERIAL)
            status = add_material(a, base, args->options[i].value, error);
    return status;
}

/* The index that stands for the reference, before the candidates. */
enum { REFERENCE = -1 };

/* Where a picture goes, in the report's folder. */
static const char *picture_path(const assessment *a, int index, char path[PATH_SIZE]) {
    snprintf(path, PATH_SIZE, "%s/%s.exr", a->judge.report,
             index == REFERENCE ? "reference" : a->candidates[index].name);
    return path;
}

static kr_status add_outputs(const assessment *a, kr_error *error) {
    char path[PATH_SIZE];
    kr_status status = KR_OK;
    for (int i = REFERENCE; a->judge.report && i < a->count && status == KR_OK; i++)
        status = add_image_output(a->judge.args, picture_path(a, i, path), error);
    return status;
}

static kr_status write_pictures(const assessment *a, kr_error *error) {
    char path[PATH_SIZE];
    kr_status status = KR_OK;
    for (int i = REFERENCE; a->judge.report && i < a->count && status == KR_OK; i++)
        status = kr_image_write(i == REFERENCE ? a->reference.image : a->candidates[i].image,
                                picture_path(a, i, path), error);
    return status;
}

static kr_status prepare(assessment *a, const arguments *args, kr_error *error) {
    if (!option_value(args, OPTION_MATERIAL))
        return usage_error(error, "give at least one --material NAME=FILE");
    kr_scene *base = NULL;
    kr_status status =
        read_count(args, OPTION_MAX_SAMPLES, "--max-samples", &a->max_samples, error);
    if (status == KR_OK && option_value(args, OPTION_MAX_SAMPLES) && a->max_samples == 0)
        return usage_error(error, "--max-samples must be at least 1");
    if (status == KR_OK)
        status = load_base(args, &base, error);
    if (status == KR_OK)
        status = add_candidates(a, base, error);
    if (status == KR_OK)
        status = add_outputs(a, error);
    if (status == KR_OK)
        return reference_open(&a->reference, &a->judge, base, option_value(args, OPTION_CACHE),
                              error);
    kr_scene_free(base);
    return status;
}

static kr_status print_all(const request *r, kr_error *error) {
    const judge *j = &r->assessment.judge;
    const reference *kept = &r->assessment.reference;
    if (!j->quiet && !kept->is_temporary)
        fprintf(stderr, "The reference is kept in %s; %d of its %d samples were there already\n",
                kept->folder, kept->reused_samples, kept->samples);
    kr_status status = KR_OK;
    fputs(r->as_json ? "[" : "", stdout);
    for (size_t i = 0; i < j->kept_count && status == KR_OK; i++) {
        fputs(i == 0 ? "" : r->as_json ? "," : "\n", stdout);
        status = judge_print(j->kept[i], r->as_json, error);
    }
    fputs(r->as_json ? "]\n" : "", stdout);
    return status;
}

static int assess(const arguments *args, void *flags) {
    request *r = flags;
    assessment *a = &r->assessment;
    kr_error error;
    kr_status status = judge_start(&a->judge, args, "none", &error);
    a->judge.options.warning = warn_once;
    if (status == KR_OK)
        status = prepare(a, args, &error);
    if (status == KR_OK)
        status = assessment_run(a, &error);
    if (status == KR_OK)
        status = print_all(r, &error);
    if (status == KR_OK)
        status = write_pictures(a, &error);
    if (status == KR_OK)
        status = judge_write_report(&a->judge, &error);
    assessment_release(a);
    for (size_t i = 0; i < r->warning_count; i++)
        free(r->warnings[i]);
    free((void *)r->warnings);
    return judge_finish(&a->judge, status, &error);
}

int run_assess(const command *self, int argc, const char **argv) {
    request r = {0};
    const struct poptOption options[] = {
        {"material", 0, POPT_ARG_STRING, NULL, OPTION_MATERIAL,
         "try this file in place of the scene's material NAME; may be repeated", "NAME=FILE"},
        {"max-samples", 0, POPT_ARG_STRING, NULL, OPTION_MAX_SAMPLES,
         "the most samples that a picture is doubled to while noise hides the error; 16 times the "
         "scene's by default",
         "N"},
        {"cache", 0, POPT_ARG_STRING, NULL, OPTION_CACHE,
         "keep the reference here between runs; ~/.cache/keratin by default", "DIR"},
        {"report", 0, POPT_ARG_STRING, NULL, OPTION_REPORT, "write index.html and the renders here",
         "DIR"},
        {"json", 0, POPT_ARG_NONE, &r.as_json, 0, "print JSON", NULL},
        {"quiet", 'q', POPT_ARG_NONE, &r.assessment.judge.quiet, 0, "show no progress", NULL},
        THREADS_OPTION,
        SCENE_OPTIONS,
        CRITERIA_OPTIONS,
        POPT_TABLEEND};
    return with_arguments(self, argc, argv, options, 1, assess, &r);
}
