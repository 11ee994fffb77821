/* keratin compare */
#include "cli/judging.h"

#include <stdio.h>
#include <string.h>

enum { TITLE_SIZE = 3 * PATH_SIZE };

/* A path as it is if it is relative, and otherwise its last folder and its name. */
static const char *with_last_folder(const char *path) {
    const char *name = basename(path);
    const char *slash = path[0] == '/' ? memrchr(path, '/', (size_t)(name - 1 - path)) : NULL;
    return slash ? slash + strspn(slash, "/") : path + strspn(path, "/");
}

/* Two pictures with one name are told apart by their folders. */
static void make_title(const char *reference, const char *test, char title[TITLE_SIZE]) {
    char buffers[2][PATH_SIZE];
    bool is_one_name = strcmp(basename(reference), basename(test)) == 0;
    snprintf(title, TITLE_SIZE, "%s against %s",
             is_one_name ? with_last_folder(test) : shown_path(test, buffers[0]),
             is_one_name ? with_last_folder(reference) : shown_path(reference, buffers[1]));
}

static int compare(const arguments *args, void *as_json) {
    judge j = {0};
    kr_image *images[2] = {0};
    kr_error error;
    char title[TITLE_SIZE];
    make_title(args->operands[0], args->operands[1], title);
    kr_status status = judge_start(&j, args, "none", &error);
    for (int i = 0; i < 2 && status == KR_OK; i++)
        status = kr_file_guard_add_input(args->guard, args->operands[i], &error);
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
