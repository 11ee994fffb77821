#include "cli/judging.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CRITERION(index, name, value, help)                                                        \
    { name, 0, POPT_ARG_STRING, NULL, OPTION_CRITERIA + (index), help, value }

/* The first of the criteria. */
enum { OPTION_MASK = OPTION_CRITERIA };

const struct poptOption criteria_options[] = {
    CRITERION(0, "mask", "IMAGE", "weigh pixels by this, from black to white"),
    CRITERION(1, "mask-layer", "NAME", "or by a layer of the reference, such as hair_coverage"),
    CRITERION(2, "block", "N", "average squares of N pixels a side first"),
    CRITERION(3, "pixels-per-degree", "X", "for FLIP; 67 by default"),
    CRITERION(4, "exposure", "STOPS", "display an EXR so, and not as it was rendered"),
    CRITERION(5, "ev100", "EV", "likewise"),
    CRITERION(6, "tone-map", "none|filmic", "likewise"),
    CRITERION(7, "gate", "none|noise", "fail on a difference that noise does not explain"),
    CRITERION(8, "max-flip", "X", "fail above this"),
    CRITERION(9, "max-rmse", "X", "likewise"),
    CRITERION(10, "max-relmse", "X", "likewise"),
    CRITERION(11, "min-ssim", "X", "fail below this"),
    CRITERION(12, "max-mean-error", "X", "fail if a mean ratio is further from 1"),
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
    return status == KR_OK && j->report ? start_report(j, error) : status;
}

kr_status judge_render(judge *j, kr_renderer *renderer, kr_image **image, kr_error *error) {
    j->progress = progress_start();
    kr_status status = kr_renderer_render(renderer, image, error);
    progress_end(&j->progress);
    return status;
}

kr_status judge_compare(judge *j, const kr_image *reference, const kr_image *test,
                        const char *title, kr_error *error) {
    kr_comparison **grown =
        reallocarray((void *)j->kept, j->kept_count + 1, sizeof(kr_comparison *));
    if (!grown)
        return memory_error(error);
    j->kept = grown;
    kr_status status =
        kr_compare(reference, test, title, j->criteria, &j->options, &grown[j->kept_count], error);
    j->kept_count += status == KR_OK;
    return status;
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
    kr_status status =
        kr_report_write((const kr_comparison *const *)j->kept, j->kept_count, j->report, error);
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
