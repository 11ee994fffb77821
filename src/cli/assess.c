/* keratin assess: the scene as it is, against the scene with each candidate's changes. */
#include "cli/comparing.h"

#include <keratin/assess.h>

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    OPTION_MATERIAL = OPTION_OWN,
    OPTION_CANDIDATE,
    OPTION_SWEEP,
    OPTION_NO_BUDGET,
    OPTION_MAX_SAMPLES,
    OPTION_CACHE
};

/* The assessment itself decides which scenes get the plugins. */
static kr_status create(const comparing *c, kr_assessment **assessment, kr_error *error) {
    const arguments *args = c->args;
    const char **plugins = option_values(args, OPTION_PLUGIN);
    kr_assessment_options settings = {.size = sizeof settings,
                                      .criteria = c->criteria,
                                      .cache = option_value(args, OPTION_CACHE),
                                      .plugins = plugins,
                                      .report = c->report,
                                      .guard = args->guard,
                                      .on_event = announce_render,
                                      .no_error_budget = has_option(args, OPTION_NO_BUDGET)};
    kr_scene *scene = NULL;
    kr_status status = plugins ? read_number(args, OPTION_MAX_SAMPLES, "--max-samples", 1, INT_MAX,
                                             &settings.max_samples, error)
                               : memory_error(error);
    if (status == KR_OK)
        status = open_scene(args, args->operands[0], &scene, error);
    if (status == KR_OK)
        status = apply_overrides(args, scene, error);
    if (status == KR_OK)
        status = kr_assessment_create(scene, &settings, &c->options, assessment, error);
    kr_scene_free(scene);
    free((void *)plugins);
    return status;
}

/* Adds the candidate of one --material, which is NAME=FILE. */
static kr_status add_material(const arguments *args, char *assignment, kr_assessment *assessment,
                              kr_error *error) {
    char *equals = strchr(assignment, '=');
    if (!equals)
        return usage_error(error,
                           "--material takes NAME=FILE, where NAME is one of the scene's "
                           "materials, not \"%s\"",
                           assignment);
    *equals = '\0';
    kr_scene *material = NULL;
    kr_status status = open_scene(args, equals + 1, &material, error);
    if (status == KR_OK)
        status = kr_assessment_add_material(assessment, assignment, material, error);
    kr_scene_free(material);
    return status;
}

static kr_status add_patch(const arguments *args, const char *path, kr_assessment *assessment,
                           kr_error *error) {
    kr_scene *patch = NULL;
    kr_status status = open_scene(args, path, &patch, error);
    if (status == KR_OK)
        status = kr_assessment_add_patch(assessment, patch, error);
    kr_scene_free(patch);
    return status;
}

/* Splits a list at the commas that are outside brackets and quotes, and drops the spaces after
 * them. */
static void split_values(char *text, const char **values) {
    *values++ = text;
    bool is_quoted = false;
    for (int depth = 0; *text; text++) {
        text += is_quoted && text[0] == '\\' && text[1] ? 1 : 0;
        is_quoted ^= *text == '"' && text[-1] != '\\';
        depth += is_quoted ? 0 : (*text == '[' || *text == '{') - (*text == ']' || *text == '}');
        if (*text != ',' || is_quoted || depth > 0)
            continue;
        *text = '\0';
        *values++ = text + 1 + strspn(text + 1, " ");
    }
}

/* Applies one --sweep, which is PATH=VALUE,VALUE and so on. */
static kr_status add_sweep(char *assignment, kr_assessment *assessment, kr_error *error) {
    char *equals = strchr(assignment, '=');
    if (!equals || !equals[1])
        return usage_error(error, "--sweep takes PATH=VALUE,VALUE,..., not \"%s\"", assignment);
    const char **values = calloc(strlen(equals) + 1, sizeof(const char *));
    if (!values)
        return memory_error(error);
    *equals = '\0';
    split_values(equals + 1, values);
    kr_status status = kr_assessment_sweep(assessment, assignment, values, error);
    free((void *)values);
    return status;
}

/* Every sweep applies to every candidate, wherever it stands on the command line. */
static kr_status prepare(const comparing *c, kr_assessment **assessment, kr_error *error) {
    const arguments *args = c->args;
    if (!has_option(args, OPTION_MATERIAL) && !has_option(args, OPTION_CANDIDATE) &&
        !has_option(args, OPTION_SWEEP))
        return usage_error(
            error, "give at least one --material NAME=FILE, --candidate PATCH.json or --sweep");
    kr_status status = create(c, assessment, error);
    for (int i = 0; i < args->option_count && status == KR_OK; i++)
        if (args->options[i].id == OPTION_MATERIAL)
            status = add_material(args, args->options[i].value, *assessment, error);
        else if (args->options[i].id == OPTION_CANDIDATE)
            status = add_patch(args, args->options[i].value, *assessment, error);
    for (int i = 0; i < args->option_count && status == KR_OK; i++)
        if (args->options[i].id == OPTION_SWEEP)
            status = add_sweep(args->options[i].value, *assessment, error);
    return status;
}

static kr_status print_results(const comparing *c, const kr_assessment *assessment,
                               kr_error *error) {
    int reused = 0;
    const char *cache = kr_assessment_cache(assessment, &reused);
    if (cache && !c->quiet)
        fprintf(stderr, "The reference is kept in %s; %d of its %d samples were there already\n",
                cache, reused,
                kr_image_samples(kr_assessment_image(assessment, KR_ASSESSMENT_REFERENCE)));
    char *text = NULL;
    kr_status status = kr_assessment_text(assessment, c->as_json, &text, error);
    if (status == KR_OK)
        fputs(text, stdout);
    kr_text_free(text);
    return status;
}

static int assess(const arguments *args, void *flags) {
    comparing *c = flags;
    kr_assessment *assessment = NULL;
    kr_error error;
    kr_status status = comparing_start(c, args, &error);
    if (status == KR_OK)
        status = prepare(c, &assessment, &error);
    if (status == KR_OK)
        status = kr_assessment_run(assessment, &error);
    if (status == KR_OK)
        status = print_results(c, assessment, &error);
    if (status == KR_OK && c->report)
        status = announce_report(c, kr_assessment_write_report(assessment, &error));
    bool passed = true;
    for (int i = 0; kr_assessment_comparison(assessment, i); i++)
        passed &= kr_comparison_passed(kr_assessment_comparison(assessment, i));
    kr_assessment_free(assessment);
    return comparing_finish(c, status, passed, &error);
}

int run_assess(const command *self, int argc, const char **argv) {
    comparing c = {0};
    const struct poptOption options[] = {
        VALUE_OPTION("material", OPTION_MATERIAL, "NAME=FILE",
                     "Candidate to assess: the material in FILE replaces the scene's material "
                     "NAME. May be repeated"),
        VALUE_OPTION("candidate", OPTION_CANDIDATE, "PATCH.json",
                     "Candidate to assess: the scene with this JSON merge patch, which may change "
                     "materials, the integrator or anything else. May be repeated"),
        VALUE_OPTION("sweep", OPTION_SWEEP, "PATH=A,B,...",
                     "Assess each candidate with each of these values at PATH. Several sweeps give "
                     "every combination"),
        {"no-error-budget", 0, POPT_ARG_NONE, NULL, OPTION_NO_BUDGET,
         "Skip the renders that trace each candidate's error to its parts", NULL},
        VALUE_OPTION("max-samples", OPTION_MAX_SAMPLES, "N",
                     "Limit on samples per pixel, which are doubled while noise hides the error "
                     "(default: 16 times the scene's)"),
        CACHE_OPTION(OPTION_CACHE),
        VALUE_OPTION(
            "report", OPTION_REPORT, "DIR",
            "Write an HTML report to DIR/index.html, with each render as an EXR beside it"),
        FLAG_OPTION("json", &c.as_json, "Print each candidate's metrics and verdict as JSON"),
        QUIET_OPTION(&c.quiet),
        THREADS_OPTION,
        SCENE_OPTIONS,
        CRITERIA_OPTIONS,
        POPT_TABLEEND};
    return with_arguments(self, argc, argv, options, 1, assess, &c);
}
