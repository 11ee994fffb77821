/* keratin render: its options, and the mistakes that can be found before it starts. */
#include "cli/events.h"
#include "cli/memory.h"
#include "cli/render_job.h"
#include "cli/signals.h"

#include <limits.h>
#include <string.h>

static kr_status read_part(const char *given, kr_render_options *options, kr_error *error) {
    const char *rest = given;
    if (!given || (take_number(&rest, &options->part) && *rest++ == '/' &&
                   take_number(&rest, &options->part_count) && !*rest && options->part >= 1 &&
                   options->part <= options->part_count))
        return KR_OK;
    return usage_error(error, "--part takes I/N, with I from 1 to N, not \"%s\"", given);
}

static kr_status choose_pictures(job *j, kr_error *error) {
    const sequence *s = &j->plan.sequence;
    int number = 0;
    j->end = s->count;
    kr_status status =
        read_number(j->plan.args, OPTION_ONLY, "--only", INT_MIN, INT_MAX, &number, error);
    if (status != KR_OK || !has_option(j->plan.args, OPTION_ONLY))
        return status;
    while (j->first < s->count && sequence_number(s, j->first) != number)
        j->first++;
    j->end = j->first + 1;
    j->plan.sheet = NULL;
    return j->first < s->count ? KR_OK
                               : usage_error(error, "--only: there is no picture %d", number);
}

/* The statistics and the checkpoint. */
static kr_status add_side_file(const job *j, int option, kr_error *error) {
    char buffer[PATH_SIZE];
    const char *path = job_path(j, option, buffer);
    if (!path)
        return KR_OK;
    if (option == OPTION_CHECKPOINT && kr_file_is_stream(path))
        return usage_error(error, "%s: a checkpoint must be a file that can be read back", path);
    kr_status status =
        sequence_check_pattern(&j->plan.sequence, option_value(j->plan.args, option), error);
    return status == KR_OK ? plan_add_output(&j->plan, j->index, path, error) : status;
}

/* With --only, the sweep's other pictures may be rendered at the same time, and need their files.
 * Those that other frames need are named in the scene's own tracks. */
static kr_status add_other_inputs(const job *j, kr_error *error) {
    const sequence *s = &j->plan.sequence;
    kr_status status = KR_OK;
    for (int i = 0; s->kind == OPTION_SWEEP && i < s->count && status == KR_OK; i++)
        if (i < j->first || i >= j->end)
            status = plan_add_inputs(&j->plan, i, error);
    return status;
}

static bool is_exr(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, ".exr") == 0;
}

static kr_status check_outputs(job *j, kr_error *error) {
    const plan *p = &j->plan;
    kr_status status = add_other_inputs(j, error);
    for (j->index = j->first; j->index < j->end && status == KR_OK; j->index++) {
        status = plan_check(p, j->index, error);
        if (status == KR_OK)
            status = add_side_file(j, OPTION_STATS, error);
        if (status == KR_OK)
            status = add_side_file(j, OPTION_CHECKPOINT, error);
    }
    for (const char **output = p->outputs; *output && status == KR_OK && p->render.part; output++)
        if (!is_exr(*output) || p->sheet)
            return usage_error(error,
                               "a part can be written only as EXR; `keratin merge` makes the rest");
    if (status == KR_OK && p->sheet)
        status = add_image_output(p->args, p->sheet, error);
    if (status == KR_OK && p->sheet)
        status = kr_sheet_create(p->sequence.count,
                                 p->sequence.sweep_count > 1 ? p->sequence.sweeps[0].count : 0,
                                 &j->sheet, error);
    return status;
}

static kr_status prepare(job *j, const arguments *args, kr_error *error) {
    j->options = printing_options();
    j->options.user = j;
    j->options.progress = job_on_progress;
    kr_status status = read_part(option_value(args, OPTION_PART), &j->plan.render, error);
    if (status == KR_OK)
        status = plan_read(args, &j->plan, error);
    if (status == KR_OK)
        status = read_threads(args, &j->options, error);
    if (status == KR_OK)
        status = choose_pictures(j, error);
    if (status == KR_OK)
        status = check_outputs(j, error);
    return status == KR_OK ? limit_memory(j->plan.memory_limit, error) : status;
}

static int render_and_free(const arguments *args, void *flags) {
    job *j = flags;
    kr_error error;
    j->start = seconds_now();
    catch_signals();
    int code = job_report(j, prepare(j, args, &error), &error);
    if (code == 0)
        code = job_make_pictures(j);
    hold_signals(true); /* the outcome is settled */
    kr_sheet_free(j->sheet);
    kr_renderer_free(j->renderer);
    plan_free(&j->plan);
    return code;
}

int run_render(const command *self, int argc, const char **argv) {
    job j = {0};
    const struct poptOption table[] = {
        {"checkpoint", 0, POPT_ARG_STRING, NULL, OPTION_CHECKPOINT,
         "go on from this file if it exists, and save to it", "FILE"},
        {"part", 0, POPT_ARG_STRING, NULL, OPTION_PART, "render one share, for keratin merge",
         "I/N"},
        {"only", 0, POPT_ARG_STRING, NULL, OPTION_ONLY, "of many pictures, render this one",
         "NUMBER"},
        {"stats", 0, POPT_ARG_STRING, NULL, OPTION_STATS, "write counts and times", "FILE.json"},
        {"quiet", 'q', POPT_ARG_NONE, &j.quiet, 0, "print only warnings and errors", NULL},
        {NULL, 0, POPT_ARG_INCLUDE_TABLE, (void *)plan_options, 0, NULL, NULL},
        POPT_TABLEEND};
    start_events_if_asked(argc, argv);
    return with_arguments(self, argc, argv, table, 1, render_and_free, &j);
}
