/* Reading the options of `render` and `farm` into a sequence. */
#include "cli/render_options.h"

#include "cli/progress.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The time that stands for 0 seconds. */
#define MIN_SECONDS 1e-9

static const struct poptOption sampling_options[] = {
    VALUE_OPTION(
        "noise-target", OPTION_NOISE_TARGET, "X",
        "Adaptive sampling: stop sampling each tile once its noise is down to X, such as 0.01"),
    {"denoise", 0, POPT_ARG_NONE, NULL, OPTION_DENOISE,
     "Denoise the image with Intel Open Image Denoise", NULL},
    VALUE_OPTION("time-limit", OPTION_TIME_LIMIT, "SECONDS",
                 "Finish each image within this time, including loading, with fewer samples in "
                 "every pixel if need be"),
    POPT_TABLEEND};

static const struct poptOption sequence_options[] = {
    VALUE_OPTION("frames", OPTION_FRAMES, "LIST",
                 "Render these frames of an animation, such as 1-24,30,40-100x5, where x5 takes "
                 "every fifth"),
    VALUE_OPTION("turntable", OPTION_TURNTABLE, "N",
                 "Render a turntable: N images in which the camera orbits once"),
    VALUE_OPTION("sweep", OPTION_SWEEP, "PATH=A,B,C",
                 "Render a parameter sweep (wedge): one image for each value of a scene key. "
                 "PATH=FIRST:LAST:COUNT gives even steps. May be repeated"),
    VALUE_OPTION("contact-sheet", OPTION_CONTACT_SHEET, "FILE",
                 "Also write a contact sheet: all the images in one labelled grid"),
    {"force", 0, POPT_ARG_NONE, NULL, OPTION_FORCE,
     "Render every image again, instead of skipping those that are up to date", NULL},
    POPT_TABLEEND};

static const struct poptOption long_render_options[] = {
    VALUE_OPTION("checkpoint-interval", OPTION_CHECKPOINT_INTERVAL, "SECONDS",
                 "Time between saves of the checkpoint (default: 60)"),
    VALUE_OPTION("refresh-interval", OPTION_REFRESH_INTERVAL, "SECONDS|never",
                 "Time between writes of the unfinished image to the outputs, as a preview "
                 "(default: the checkpoint interval)"),
    VALUE_OPTION("memory-limit", OPTION_MEMORY_LIMIT, "SIZE",
                 "Stop with an error rather than use more memory than this, such as 500M or 8G"),
    VALUE_OPTION(
        "progress", OPTION_PROGRESS, "text|json",
        "Format of progress and messages. With json, each line of standard error is a JSON object"),
    POPT_TABLEEND};

const struct poptOption render_options[] = {
    OUTPUT_OPTION(OPTION_OUTPUT, "FILE",
                  "Image to write: .exr, .png or .jpg. May be repeated (default: the scene's name "
                  "with .exr, and for any file but JSON also with .png, which never "
                  "replace a file that keratin did not render)"),
    THREADS_OPTION,
    SCENE_OPTIONS,
    OPTION_GROUP(display_options, "PNG and JPEG output:"),
    OPTION_GROUP(sampling_options, "Rendering faster:"),
    OPTION_GROUP(sequence_options,
                 "Image sequences (#### in a file name stands for each image's number):"),
    OPTION_GROUP(long_render_options, "Long renders and scripts:"),
    POPT_TABLEEND};

/* Reads a time, unless `given` is NULL. To the library 0 means the default, so it becomes
 * MIN_SECONDS. */
static kr_status read_seconds(const char *given, const char *name, double *seconds,
                              kr_error *error) {
    if (!given)
        return KR_OK;
    char *end = NULL;
    double value = strtod(given, &end);
    if (end == given || *end || !(value >= 0) || !isfinite(value))
        return usage_error(error, "%s takes seconds, not \"%s\"", name, given);
    *seconds = fmax(value, MIN_SECONDS);
    return KR_OK;
}

/* A bare number is in MiB, as for Slurm. */
kr_status read_memory_limit(const arguments *args, unsigned long long *bytes, kr_error *error) {
    static const char units[] = "KMGT";
    const char *given = option_value(args, OPTION_MEMORY_LIMIT);
    *bytes = 0;
    if (!given)
        return KR_OK;
    char *end = NULL;
    double value = strtod(given, &end);
    const char *unit = strchr(units, *end ? toupper((unsigned char)*end++) : 'M');
    value = unit ? ldexp(value, 10 * (int)(unit - units + 1)) : 0;
    if (!(value >= 1 && value < 1e18) ||
        (*end && strcasecmp(end, "B") != 0 && strcasecmp(end, "iB") != 0))
        return usage_error(error, "--memory-limit takes a size such as 500M or 8G, not \"%s\"",
                           given);
    *bytes = (unsigned long long)value;
    return KR_OK;
}

static kr_status read_times(const arguments *args, kr_sequence_options *settings, kr_error *error) {
    const char *refresh = option_value(args, OPTION_REFRESH_INTERVAL);
    settings->no_refresh = refresh && strcmp(refresh, "never") == 0;
    kr_status status = read_seconds(option_value(args, OPTION_CHECKPOINT_INTERVAL),
                                    "--checkpoint-interval", &settings->checkpoint_interval, error);
    if (status == KR_OK && !settings->no_refresh)
        status = read_seconds(refresh, "--refresh-interval", &settings->refresh_interval, error);
    return status == KR_OK ? read_seconds(option_value(args, OPTION_TIME_LIMIT), "--time-limit",
                                          &settings->time_limit, error)
                           : status;
}

/* Reads all but the lists. The memory limit is only checked, since a farm passes it on. */
static kr_status read_settings(const arguments *args, kr_sequence_options *settings,
                               kr_error *error) {
    const char *format = option_value(args, OPTION_PROGRESS);
    if (format && strcmp(format, "json") != 0 && strcmp(format, "text") != 0)
        return usage_error(error, "--progress takes text or json, not \"%s\"", format);
    settings->frames = option_value(args, OPTION_FRAMES);
    settings->force = has_option(args, OPTION_FORCE);
    settings->contact_sheet = option_value(args, OPTION_CONTACT_SHEET);
    settings->guard = args->guard;
    unsigned long long bytes = 0;
    kr_status status = read_times(args, settings, error);
    if (status == KR_OK)
        status = read_memory_limit(args, &bytes, error);
    return status == KR_OK ? read_number(args, OPTION_TURNTABLE, "--turntable", 1,
                                         KR_SEQUENCE_MAX_PICTURES, &settings->turntable, error)
                           : status;
}

static kr_status load_with_sampling(const arguments *args, kr_scene **scene, kr_error *error) {
    const char *noise = option_value(args, OPTION_NOISE_TARGET);
    kr_status status = load_scene(args, scene, error);
    if (status == KR_OK && noise)
        status = kr_scene_set(*scene, "render.noise_target", noise, error);
    if (status == KR_OK && has_option(args, OPTION_DENOISE))
        status = kr_scene_set(*scene, "render.denoise", "true", error);
    return status;
}

kr_status create_sequence(const arguments *args, kr_sequence_options *settings, kr_options *options,
                          kr_sequence **sequence, kr_error *error) {
    const double start = seconds_now();
    const char **outputs = option_values(args, OPTION_OUTPUT);
    const char **sweeps = option_values(args, OPTION_SWEEP);
    kr_scene *scene = NULL;
    kr_status status =
        outputs && sweeps ? read_settings(args, settings, error) : memory_error(error);
    if (status == KR_OK)
        status = read_threads(args, options, error);
    if (status == KR_OK)
        status = load_with_sampling(args, &scene, error);
    kr_sequence_options all = *settings;
    all.outputs = outputs;
    all.sweeps = sweeps;
    all.time_spent = seconds_now() - start;
    if (status == KR_OK)
        status = kr_sequence_create(scene, &all, options, sequence, error);
    kr_scene_free(scene);
    free((void *)outputs);
    free((void *)sweeps);
    return status;
}
