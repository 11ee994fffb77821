/* keratin fit: turning a candidate's parameters until it matches the scene's picture. */
#include "cli/comparing.h"

#include <keratin/fit.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    OPTION_CANDIDATE = OPTION_OWN,
    OPTION_VIEW,
    OPTION_FIX,
    OPTION_RANGE,
    OPTION_CACHE,
    OPTION_OUTPUT
};

/* The `version` key of --json. */
enum { FORMAT_VERSION = 1 };

/* What the command has loaded. Each list has room for every option, and ends with NULL. */
typedef struct inputs {
    kr_scene *scene, *candidate, **views;
    kr_fit_range *ranges;
    const char **fixed, **plugins;
} inputs;

/* Reads one --range, which is KEY=MIN:MAX. */
static kr_status read_range(char *text, kr_fit_range *range, kr_error *error) {
    char *equals = strchr(text, '='), *colon = NULL, *end = NULL;
    if (equals)
        range->min = strtod(equals + 1, &colon);
    if (colon && colon > equals + 1 && *colon == ':')
        range->max = strtod(colon + 1, &end);
    if (!end || end == colon + 1 || *end)
        return usage_error(
            error, "--range takes KEY=MIN:MAX, such as roughness=0.1:0.6, not \"%s\"", text);
    *equals = '\0';
    range->key = text;
    return KR_OK;
}

static kr_status load(const arguments *args, inputs *in, kr_error *error) {
    in->views = calloc((size_t)args->option_count + 1, sizeof(kr_scene *));
    in->ranges = calloc((size_t)args->option_count + 1, sizeof *in->ranges);
    in->fixed = option_values(args, OPTION_FIX);
    in->plugins = option_values(args, OPTION_PLUGIN);
    if (!in->views || !in->ranges || !in->fixed || !in->plugins)
        return memory_error(error);
    kr_status status = open_scene(args, args->operands[0], &in->scene, error);
    if (status == KR_OK)
        status = apply_overrides(args, in->scene, error);
    for (int i = 0, views = 0, ranges = 0; i < args->option_count && status == KR_OK; i++) {
        const given_option *option = &args->options[i];
        if (option->id == OPTION_VIEW)
            status = open_scene(args, option->value, &in->views[views++], error);
        else if (option->id == OPTION_RANGE)
            status = read_range(option->value, &in->ranges[ranges++], error);
        else if (option->id == OPTION_CANDIDATE)
            status = in->candidate ? usage_error(error, "a fit takes only one --candidate")
                                   : open_scene(args, option->value, &in->candidate, error);
    }
    return status == KR_OK && !in->candidate ? usage_error(error, "give a --candidate PATCH.json")
                                             : status;
}

static void free_inputs(inputs *in) {
    for (kr_scene **view = in->views; view && *view; view++)
        kr_scene_free(*view);
    kr_scene_free(in->scene);
    kr_scene_free(in->candidate);
    free((void *)in->views);
    free(in->ranges);
    free((void *)in->fixed);
    free((void *)in->plugins);
}

/* The JSON of --json; NULL if memory runs out. */
static cJSON *result_to_json(const char *patch, const double errors[2],
                             const double mean_ratio[3]) {
    cJSON *json = cJSON_CreateObject();
    if (cJSON_AddNumberToObject(json, "version", FORMAT_VERSION) &&
        cJSON_AddNumberToObject(json, "error_before", errors[0]) &&
        cJSON_AddNumberToObject(json, "error_after", errors[1]) &&
        cJSON_AddItemToObjectCS(json, "mean_ratio", cJSON_CreateDoubleArray(mean_ratio, 3)) &&
        cJSON_AddItemToObjectCS(json, "candidate", cJSON_Parse(patch)))
        return json;
    cJSON_Delete(json);
    return NULL;
}

/* Writes or prints the fitted patch, whose files are named from where it goes, and its errors. */
static kr_status report(const comparing *c, const kr_scene *fitted, const double errors[2],
                        const double mean_ratio[3], kr_error *error) {
    const char *output = option_value(c->args, OPTION_OUTPUT);
    char *patch = NULL;
    kr_status status = kr_scene_to_json(
        fitted, output && !kr_file_is_stream(output) ? output : "./-", &patch, error);
    if (status == KR_OK && output)
        status = kr_text_write(patch, output, error);
    if (status == KR_OK && c->as_json)
        status = print_json(result_to_json(patch, errors, mean_ratio), error);
    if (status == KR_OK && !c->as_json) {
        fputs(output ? "" : patch, stdout);
        fprintf(output ? stdout : stderr,
                "FLIP: %.4f before, %.4f after; mean ratio: %.3f, %.3f, %.3f\n", errors[0],
                errors[1], mean_ratio[0], mean_ratio[1], mean_ratio[2]);
    }
    kr_text_free(patch);
    return status;
}

static int fit(const arguments *args, void *flags) {
    comparing *c = flags;
    inputs in = {0};
    double errors[2] = {0}, mean_ratio[3] = {0};
    kr_error error;
    kr_status status = comparing_start(c, args, &error);
    if (status == KR_OK)
        status = load(args, &in, &error);
    if (status == KR_OK && has_option(args, OPTION_OUTPUT))
        status = add_text_output(args, option_value(args, OPTION_OUTPUT), ".json", &error);
    const kr_fit_options settings = {.size = sizeof settings,
                                     .criteria = c->criteria,
                                     .views = (const kr_scene *const *)in.views,
                                     .fixed = in.fixed,
                                     .ranges = in.ranges,
                                     .cache = option_value(args, OPTION_CACHE),
                                     .plugins = in.plugins,
                                     .guard = args->guard,
                                     .on_event = announce_render};
    if (status == KR_OK)
        status = kr_scene_fit(in.scene, in.candidate, &settings, &c->options, errors, mean_ratio,
                              &error);
    progress_end(&c->progress);
    if (status == KR_OK)
        status = report(c, in.candidate, errors, mean_ratio, &error);
    free_inputs(&in);
    return comparing_finish(c, status, true, &error);
}

int run_fit(const command *self, int argc, const char **argv) {
    comparing c = {0};
    const struct poptOption options[] = {
        VALUE_OPTION("candidate", OPTION_CANDIDATE, "PATCH.json",
                     "Candidate to fit: a JSON merge patch of the scene, which sets a real-time "
                     "shader, the realtime integrator, or both"),
        OUTPUT_OPTION(OPTION_OUTPUT, "FITTED.json",
                      "File for the fitted patch (default: standard output)"),
        VALUE_OPTION("view", OPTION_VIEW, "PATCH.json",
                     "Also fit the scene with this patch, which may move the camera or change the "
                     "lights. May be repeated"),
        VALUE_OPTION("fix", OPTION_FIX, "KEY",
                     "Keep this parameter fixed, or all that are under this path, such as render. "
                     "May be repeated"),
        VALUE_OPTION("range", OPTION_RANGE, "KEY=MIN:MAX",
                     "Keep this parameter within a range. May be repeated"),
        CACHE_OPTION(OPTION_CACHE),
        FLAG_OPTION("json", &c.as_json,
                    "Print the fitted patch, and its FLIP before and after, as JSON"),
        QUIET_OPTION(&c.quiet),
        THREADS_OPTION,
        SCENE_OPTIONS,
        OPTION_GROUP(pixel_options, "Choosing the pixels to match:"),
        POPT_TABLEEND};
    return with_arguments(self, argc, argv, options, 1, fit, &c);
}
