/* keratin compare */
#include "cli/judging.h"

#include <stdio.h>

static int compare(const arguments *args, void *as_json) {
    judge j = {0};
    kr_image *images[2] = {0};
    kr_error error;
    char title[2 * PATH_SIZE];
    snprintf(title, sizeof title, "%s against %s", args->operands[1], args->operands[0]);
    kr_status status = judge_start(&j, args, "none", &error);
    for (int i = 0; i < 2 && status == KR_OK; i++)
        status = kr_image_read(args->operands[i], &images[i], &error);
    if (status == KR_OK)
        status = judge_compare(&j, images[0], images[1], title, &error);
    if (status == KR_OK)
        status = judge_print(j.kept[0], *(int *)as_json, &error);
    if (status == KR_OK)
        status = judge_write_report(&j, &error);
    kr_image_free(images[0]);
    kr_image_free(images[1]);
    return judge_finish(&j, status, &error);
}

int run_compare(const command *self, int argc, const char **argv) {
    int as_json = 0;
    const struct poptOption options[] = {
        {"json", 0, POPT_ARG_NONE, &as_json, 0, "print JSON", NULL},
        {"report", 0, POPT_ARG_STRING, NULL, OPTION_REPORT, "write index.html here", "DIR"},
        THREADS_OPTION,
        CRITERIA_OPTIONS,
        POPT_TABLEEND};
    return with_arguments(self, argc, argv, options, 2, compare, &as_json);
}
