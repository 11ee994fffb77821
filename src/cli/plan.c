#include "cli/plan.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define VALUE(name, id, value, help)                                                               \
    { name, 0, POPT_ARG_STRING, NULL, id, help, value }
#define GROUP(table, title)                                                                        \
    { NULL, 0, POPT_ARG_INCLUDE_TABLE, (void *)(table), 0, title, NULL }

static const struct poptOption sampling_options[] = {
    VALUE("noise-target", OPTION_NOISE_TARGET, "X", "stop each tile at this noise, such as 0.01"),
    {"denoise", 0, POPT_ARG_NONE, NULL, OPTION_DENOISE, "with Intel Open Image Denoise", NULL},
    VALUE("time-limit", OPTION_TIME_LIMIT, "SECONDS", "end each picture by then, evenly sampled"),
    POPT_TABLEEND};

static const struct poptOption sequence_options[] = {
    VALUE("frames", OPTION_FRAMES, "1-24,30,40-100x5", "render these frames"),
    VALUE("turntable", OPTION_TURNTABLE, "N", "carry the camera once around, in N pictures"),
    VALUE("sweep", OPTION_SWEEP, "PATH=A,B,C",
          "try each value, or FIRST:LAST:COUNT; may be repeated"),
    VALUE("contact-sheet", OPTION_CONTACT_SHEET, "FILE",
          "also put them all on one labelled picture"),
    {"force", 0, POPT_ARG_NONE, NULL, OPTION_FORCE, "render even those that are up to date", NULL},
    POPT_TABLEEND};

static const struct poptOption unattended_options[] = {
    VALUE("checkpoint-interval", OPTION_CHECKPOINT_INTERVAL, "SECONDS", "default: 60"),
    VALUE("refresh-interval", OPTION_REFRESH_INTERVAL, "SECONDS|never",
          "write the outputs so far; default: as for checkpoints"),
    VALUE("memory-limit", OPTION_MEMORY_LIMIT, "SIZE", "fail rather than pass this, such as 8G"),
    VALUE("progress", OPTION_PROGRESS, "text|json", "json makes each line of standard error JSON"),
    POPT_TABLEEND};

const struct poptOption plan_options[] = {
    {"output", 'o', POPT_ARG_STRING, NULL, OPTION_OUTPUT,
     "an .exr or .png to write; may be repeated (default: the scene's name with .exr)", "FILE"},
    THREADS_OPTION,
    GROUP(scene_options, "Changing the scene:"),
    GROUP(png_options, "For PNG output:"),
    GROUP(sampling_options, "Fewer samples:"),
    GROUP(sequence_options, "Many pictures, with #### in file names for their numbers:"),
    GROUP(unattended_options, "Unattended:"),
    POPT_TABLEEND};

bool has_option(const arguments *args, int id) {
    for (int i = 0; i < args->option_count; i++)
        if (args->options[i].id == id)
            return true;
    return false;
}

bool take_number(const char **text, int *number) {
    size_t sign = **text == '-', digits = strspn(*text + sign, "0123456789");
    if (digits < 1 || digits > 9)
        return false;
    *number = (int)strtol(*text, NULL, 10);
    *text += sign + digits;
    return true;
}

kr_status read_number(const arguments *args, int id, const char *name, int least, int most,
                      int *number, kr_error *error) {
    const char *given = option_value(args, id), *rest = given;
    if (!given || (take_number(&rest, number) && !*rest && *number >= least && *number <= most))
        return KR_OK;
    return usage_error(error, "%s takes a whole number from %d to %d, not \"%s\"", name, least,
                       most, given);
}

/* 0 would mean the default to the library, so it becomes the least time instead. */
static kr_status read_seconds(const char *given, const char *name, double *seconds,
                              kr_error *error) {
    if (!given)
        return KR_OK;
    char *end = NULL;
    double value = strtod(given, &end);
    if (end == given || *end || !(value >= 0) || !isfinite(value))
        return usage_error(error, "%s takes seconds, not \"%s\"", name, given);
    *seconds = fmax(value, 1e-9);
    return KR_OK;
}

/* A bare number is in MiB, as for Slurm. */
static kr_status read_size(const char *given, unsigned long long *bytes, kr_error *error) {
    static const char units[] = "KMGT";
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

static kr_status read_manners(const arguments *args, plan *p, kr_error *error) {
    const char *style = option_value(args, OPTION_PROGRESS);
    if (style && strcmp(style, "json") != 0 && strcmp(style, "text") != 0)
        return usage_error(error, "--progress takes text or json, not \"%s\"", style);
    const char *refresh = option_value(args, OPTION_REFRESH_INTERVAL);
    p->never_refreshes = refresh && strcmp(refresh, "never") == 0;
    p->render.size = sizeof p->render;
    kr_status status = read_seconds(option_value(args, OPTION_CHECKPOINT_INTERVAL),
                                    "--checkpoint-interval", &p->render.checkpoint_interval, error);
    if (status == KR_OK && !p->never_refreshes)
        status = read_seconds(refresh, "--refresh-interval", &p->render.refresh_interval, error);
    if (status == KR_OK)
        status = read_seconds(option_value(args, OPTION_TIME_LIMIT), "--time-limit",
                              &p->render.time_limit, error);
    return status == KR_OK
               ? read_size(option_value(args, OPTION_MEMORY_LIMIT), &p->memory_limit, error)
               : status;
}

/* With no -o, the scene's name with .exr, in the current folder. */
static kr_status read_outputs(const arguments *args, plan *p, kr_error *error) {
    if (!(p->outputs = calloc((size_t)args->option_count + 2, sizeof *p->outputs)))
        return memory_error(error);
    char stem[NAME_SIZE], part[32] = "";
    if (p->render.part)
        snprintf(part, sizeof part, ".part-%d", p->render.part);
    snprintf(p->default_output, sizeof p->default_output, "%s%s%s.exr",
             stem_of(args->operands[0], stem), p->sequence.kind ? ".####" : "", part);
    p->outputs[0] = p->default_output;
    kr_status status = KR_OK;
    for (int i = 0, count = 0; i < args->option_count && status == KR_OK; i++)
        if (args->options[i].id == OPTION_OUTPUT) {
            p->outputs[count++] = args->options[i].value;
            status = sequence_check_pattern(&p->sequence, args->options[i].value, error);
        }
    p->sheet = option_value(args, OPTION_CONTACT_SHEET);
    if (!p->sheet && p->sequence.kind == OPTION_SWEEP && !p->render.part &&
        fill_pattern(p->outputs[0], "sheet", p->default_sheet)) {
        char *dot = strrchr(p->default_sheet, '.');
        if (dot && strcasecmp(dot, ".exr") == 0)
            memcpy(dot, ".png", sizeof ".png");
        p->sheet = p->default_sheet;
    }
    return status;
}

kr_status plan_read(const arguments *args, plan *p, kr_error *error) {
    const char *noise = option_value(args, OPTION_NOISE_TARGET);
    p->args = args;
    kr_status status = read_manners(args, p, error);
    if (status == KR_OK)
        status = sequence_read(args, &p->sequence, error);
    if (status == KR_OK)
        status = read_outputs(args, p, error);
    if (status == KR_OK)
        status = load_scene(args, &p->scene, error);
    if (status == KR_OK && noise)
        status = kr_scene_set(p->scene, "render.noise_target", noise, error);
    if (status == KR_OK && has_option(args, OPTION_DENOISE))
        status = kr_scene_set(p->scene, "render.denoise", "true", error);
    return status;
}

void plan_free(plan *p) {
    kr_scene_free(p->scene);
    sequence_free(&p->sequence);
    free((void *)p->outputs);
}

kr_status plan_scene(const plan *p, int index, kr_scene **scene, kr_error *error) {
    kr_status status = kr_scene_copy(p->scene, scene, error);
    return status == KR_OK ? sequence_apply(&p->sequence, index, *scene, error) : status;
}

kr_status plan_add_inputs(const plan *p, int index, kr_error *error) {
    kr_scene *scene = NULL;
    kr_status status = plan_scene(p, index, &scene, error);
    if (status == KR_OK)
        status = kr_file_guard_add_scene(p->args->guard, scene, error);
    kr_scene_free(scene);
    return status;
}

static bool will_be_skipped(const plan *p, int index) {
    kr_scene *scene = NULL;
    kr_error ignored;
    bool is_done = plan_scene(p, index, &scene, &ignored) == KR_OK &&
                   plan_is_done(p, index, scene, &p->render);
    kr_scene_free(scene);
    return is_done;
}

kr_status plan_add_output(const plan *p, int index, const char *path, kr_error *error) {
    kr_status status = kr_file_guard_add_output(p->args->guard, path, error);
    kr_error ignored;
    bool is_locked = status == KR_ERROR_INPUT && access(path, F_OK) == 0 &&
                     kr_text_check_output(path, &ignored) != KR_OK;
    return is_locked && will_be_skipped(p, index)
               ? kr_file_guard_add_input(p->args->guard, path, error)
               : status;
}

/* The sheet is made from each picture's first output. */
static kr_status add_image(const plan *p, int index, const char *pattern, kr_error *error) {
    char buffer[PATH_SIZE];
    const char *path = sequence_path(&p->sequence, index, pattern, buffer);
    kr_status status = kr_image_check_output(path, error);
    if (status != KR_OK && !will_be_skipped(p, index))
        return status;
    if (p->sheet && pattern == p->outputs[0] && kr_file_is_stream(path))
        return usage_error(error, "%s: a contact sheet needs pictures that it can read back", path);
    return plan_add_output(p, index, path, error);
}

kr_status plan_check(const plan *p, int index, kr_error *error) {
    kr_status status = KR_OK;
    for (const char **output = p->outputs; *output && status == KR_OK; output++)
        status = add_image(p, index, *output, error);
    if (status != KR_OK || !p->sequence.kind)
        return status;
    kr_scene *scene = NULL;
    status = plan_scene(p, index, &scene, error);
    if (status == KR_OK)
        status = kr_scene_check_keys(scene, error);
    if (status == KR_OK)
        status = kr_file_guard_add_scene(p->args->guard, scene, error);
    kr_scene_free(scene);
    return status;
}

bool plan_is_done(const plan *p, int index, const kr_scene *scene,
                  const kr_render_options *options) {
    bool is_done = p->sequence.kind && !has_option(p->args, OPTION_FORCE);
    char path[PATH_SIZE];
    for (const char **output = p->outputs; *output && is_done; output++)
        is_done =
            kr_scene_is_rendered(scene, options, sequence_path(&p->sequence, index, *output, path));
    return is_done;
}
