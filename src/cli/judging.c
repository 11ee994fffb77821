#include "cli/judging.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CRITERION(index, name, value, help)                                                        \
    { name, 0, POPT_ARG_STRING, NULL, OPTION_CRITERIA + (index), help, value }

/* The criteria that name files. */
enum { OPTION_MASK = OPTION_CRITERIA, OPTION_DISPLAY = OPTION_CRITERIA + 7 };

const struct poptOption criteria_options[] = {
    CRITERION(0, "mask", "IMAGE", "weigh each pixel by this image, from 0 at black to 1 at white"),
    CRITERION(1, "mask-layer", "NAME",
              "weigh each pixel by this layer of the reference, such as hair_coverage"),
    CRITERION(2, "layer", "NAME", "compare only this layer of the reference, such as hair_R"),
    CRITERION(3, "block", "N", "average squares of N pixels a side before measuring"),
    CRITERION(4, "pixels-per-degree", "X",
              "pixels in one degree of the viewer's sight, for FLIP; 67 by default"),
    CRITERION(5, "exposure", "STOPS", "display an EXR with this exposure instead of its own"),
    CRITERION(6, "ev100", "EV", "display an EXR with this camera exposure instead of its own"),
    CRITERION(7, "tone-map", "NAME",
              "display an EXR with this tone map instead of its own: " TONE_MAP_CHOICES),
    CRITERION(8, "gate", "none|noise",
              "with noise, fail on a difference that noise does not explain"),
    CRITERION(9, "max-flip", "X", "fail if FLIP is above X"),
    CRITERION(10, "max-rmse", "X", "fail if the RMSE is above X"),
    CRITERION(11, "max-relmse", "X", "fail if the relative MSE is above X"),
    CRITERION(12, "min-ssim", "X", "fail if SSIM is below X"),
    CRITERION(13, "max-mean-error", "X", "fail if a channel's mean ratio is further than X from 1"),
    CRITERION(
        14, "sensitivity", "X",
        "the gate is inconclusive unless it could detect a relative change of X; 0.05 in test"),
    POPT_TABLEEND};

static kr_status set_criterion(kr_criteria *criteria, const given_option *option, kr_error *error) {
    const char *name = criteria_options[option->id - OPTION_CRITERIA].longName;
    char key[NAME_SIZE];
    snprintf(key, sizeof key, "%s", name);
    for (char *dash = key; (dash = strchr(dash, '-'));)
        *dash = '_';
    kr_status status = kr_criteria_set(criteria, key, option->value, error);
    snprintf(error->place, sizeof error->place, "--%s", name);
    return status;
}

static bool show_progress(void *user, double done) {
    judge *j = user;
    if (!j->quiet && j->progress.on_terminal)
        progress_show(&j->progress, done);
    return true;
}

static kr_status start_report(const judge *j, kr_error *error) {
    char page[PATH_SIZE];
    snprintf(page, sizeof page, "%s/index.html", j->report);
    kr_status status = kr_folder_create(j->report, error);
    return status == KR_OK ? kr_file_guard_add_output(j->args->guard, page, error) : status;
}

kr_status judge_start(judge *j, const arguments *args, const char *gate, kr_error *error) {
    j->args = args;
    j->report = option_value(args, OPTION_REPORT);
    j->options = printing_options();
    j->options.user = j;
    j->options.progress = show_progress;
    kr_status status = read_threads(args, &j->options, error);
    if (status == KR_OK)
        status = kr_criteria_create(&j->criteria, error);
    if (status == KR_OK)
        status = kr_criteria_set(j->criteria, "gate", gate, error);
    for (int i = 0; i < args->option_count && status == KR_OK; i++)
        if (args->options[i].id >= OPTION_CRITERIA)
            status = set_criterion(j->criteria, &args->options[i], error);
    const char *mask = option_value(args, OPTION_MASK);
    if (status == KR_OK && mask)
        status = kr_file_guard_add_input(args->guard, mask, error);
    const char *tone_map = option_value(args, OPTION_DISPLAY);
    if (status == KR_OK && is_tone_map_file(tone_map))
        status = kr_file_guard_add_input(args->guard, tone_map, error);
    return status == KR_OK && j->report ? start_report(j, error) : status;
}

kr_status judge_render(judge *j, kr_renderer *renderer, kr_image **image, kr_error *error) {
    j->progress = progress_start();
    kr_status status = kr_renderer_render(renderer, image, error);
    progress_end(&j->progress);
    return status;
}

kr_status judge_keep(judge *j, kr_comparison *comparison, kr_error *error) {
    kr_comparison **grown =
        reallocarray((void *)j->kept, j->kept_count + 1, sizeof(kr_comparison *));
    if (!grown) {
        kr_comparison_free(comparison);
        return memory_error(error);
    }
    j->kept = grown;
    j->kept[j->kept_count++] = comparison;
    return KR_OK;
}

kr_status judge_compare(judge *j, const kr_image *reference, const kr_image *test,
                        const char *title, kr_error *error) {
    kr_comparison *comparison = NULL;
    kr_status status =
        kr_compare(reference, test, title, j->criteria, &j->options, &comparison, error);
    return status == KR_OK ? judge_keep(j, comparison, error) : status;
}

kr_status judge_print(const kr_comparison *comparison, bool as_json, kr_error *error) {
    char *text = NULL;
    kr_status status = kr_comparison_text(comparison, as_json, &text, error);
    if (status == KR_OK)
        fputs(text, stdout);
    kr_text_free(text);
    return status;
}

kr_status judge_write_report(const judge *j, kr_error *error) {
    if (!j->report)
        return KR_OK;
    char heading[PATH_SIZE]; /* the scene, the folder of tests, or the reference */
    kr_status status =
        kr_report_write_with_heading((const kr_comparison *const *)j->kept, j->kept_count,
                                     shown_path(j->args->operands[0], heading), j->report, error);
    if (status == KR_OK && !j->quiet)
        fprintf(stderr, "Wrote %s/index.html\n", j->report);
    return status;
}

int judge_finish(judge *j, kr_status status, const kr_error *error) {
    bool passed = true;
    for (size_t i = 0; i < j->kept_count; i++) {
        passed &= kr_comparison_passed(j->kept[i]);
        kr_comparison_free(j->kept[i]);
    }
    free((void *)j->kept);
    kr_criteria_free(j->criteria);
    return status != KR_OK ? finish(status, error) : passed ? 0 : EXIT_DIFFERENT;
}
