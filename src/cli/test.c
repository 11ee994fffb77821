/* keratin test: each scene of a folder against its picture in the folder "golden" there. */
#include "cli/judging.h"
#include "cli/junit.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OPTION_JUNIT = OPTION_OWN };

typedef struct suite {
    judge judge;
    int update, count;
    const char *folder;
    outcome *outcomes;
    int worst; /* exit status */
} suite;

static int is_json(const struct dirent *entry) {
    const char *dot = strrchr(entry->d_name, '.');
    return entry->d_name[0] != '.' && dot &&
           (strcasecmp(dot, ".json") == 0 || strcasecmp(dot, ".jsonc") == 0);
}

static const char *scene_path(const suite *s, const char *name, char path[PATH_SIZE]) {
    snprintf(path, PATH_SIZE, "%s/%s", s->folder, name);
    return path;
}

static const char *golden_path(const suite *s, const char *name, char path[PATH_SIZE]) {
    char stem[NAME_SIZE];
    bool is_plain = strcmp(strrchr(name, '.'), ".json") == 0; /* so that no two share a golden */
    snprintf(path, PATH_SIZE, "%s/golden/%s.exr", s->folder, is_plain ? stem_of(name, stem) : name);
    return path;
}

/* A scene's folder may also hold materials. One that has a golden is a broken scene instead. */
static bool is_test(const kr_scene *scene, const char *golden) {
    return !kr_scene_is_material(scene) || access(golden, F_OK) == 0;
}

static kr_status add_new_golden(const suite *s, const char *golden, kr_error *error) {
    char folder[PATH_SIZE];
    snprintf(folder, sizeof folder, "%s/golden", s->folder);
    kr_status status = kr_folder_create(folder, error);
    return status == KR_OK ? add_image_output(s->judge.args, golden, error) : status;
}

/* Gives the guard a file of the folder and all that it needs. One that does not load is still an
 * input, and is reported in its turn. */
static kr_status add_inputs(const suite *s, const char *name, bool *has_golden, kr_error *error) {
    const arguments *args = s->judge.args;
    char path[PATH_SIZE], golden[PATH_SIZE];
    kr_scene *scene = NULL;
    kr_error ignored;
    *has_golden = load_scene_at(args, scene_path(s, name, path), &scene, &ignored) == KR_OK &&
                  is_test(scene, golden_path(s, name, golden));
    kr_status status = kr_file_guard_add_input(args->guard, path, error);
    if (status == KR_OK && scene)
        status = kr_file_guard_add_scene(args->guard, scene, error);
    kr_scene_free(scene);
    return status;
}

/* All the scenes' files, so that no golden replaces what a later scene needs. */
static kr_status guard_files(const suite *s, struct dirent **entries, int count, kr_error *error) {
    kr_status status = KR_OK;
    for (int i = 0; i < count && status == KR_OK; i++) {
        char golden[PATH_SIZE];
        bool has_golden = false;
        golden_path(s, entries[i]->d_name, golden);
        status = add_inputs(s, entries[i]->d_name, &has_golden, error);
        if (status == KR_OK && !s->update)
            status = kr_file_guard_add_input(s->judge.args->guard, golden, error);
        else if (status == KR_OK && has_golden)
            status = add_new_golden(s, golden, error);
    }
    return status;
}

/* `*image` stays NULL if the file is no test. The gate cannot judge a denoised picture. */
static kr_status render(suite *s, const char *name, const char *golden, kr_image **image,
                        kr_error *error) {
    char path[PATH_SIZE];
    kr_scene *scene = NULL;
    kr_renderer *renderer = NULL;
    kr_status status = load_scene_at(s->judge.args, scene_path(s, name, path), &scene, error);
    if (status == KR_OK && is_test(scene, golden)) {
        status = kr_scene_add_aov(scene, "variance", error);
        if (status == KR_OK)
            status = kr_scene_set(scene, "render.denoise", "false", error);
        if (status == KR_OK)
            status = kr_renderer_create(scene, &s->judge.options, &renderer, error);
        if (status == KR_OK)
            status = judge_render(&s->judge, renderer, image, error);
    }
    kr_renderer_free(renderer);
    kr_scene_free(scene);
    return status;
}

/* Only a comparison that fails is kept for the report. */
static kr_status hold_to_golden(suite *s, const kr_image *image, const char *path, outcome *o,
                                kr_error *error) {
    judge *j = &s->judge;
    kr_image *golden = NULL;
    o->verdict = FAILED;
    if (access(path, F_OK) != 0)
        return usage_error(error, "%s is missing; make it with --update", path);
    kr_status status = kr_image_read(path, &golden, error);
    if (status == KR_OK)
        status = judge_compare(j, golden, image, o->name, error);
    kr_image_free(golden);
    if (status != KR_OK)
        return status;
    kr_comparison *comparison = j->kept[j->kept_count - 1];
    status = kr_comparison_text(comparison, false, &o->details, error);
    if (status == KR_OK && kr_comparison_passed(comparison)) {
        o->verdict = PASSED;
        kr_comparison_free(j->kept[--j->kept_count]);
    }
    return status;
}

static void test_scene(suite *s, const char *name) {
    char golden[PATH_SIZE], message[sizeof(kr_error) + 64];
    golden_path(s, name, golden);
    progress clock = progress_start();
    kr_image *image = NULL;
    kr_error error;
    kr_status status = render(s, name, golden, &image, &error);
    if (status == KR_OK && !image)
        return;
    outcome *o = &s->outcomes[s->count++];
    *o = (outcome){.name = name};
    if (status == KR_OK)
        status = s->update ? kr_image_write(image, golden, &error)
                           : hold_to_golden(s, image, golden, o, &error);
    kr_image_free(image);
    o->seconds = progress_end(&clock);
    if (status != KR_OK) {
        o->verdict = o->verdict == FAILED && status == KR_ERROR_INPUT ? FAILED : BROKEN;
        if (asprintf(&o->details, "%s\n", kr_error_format(&error, message, sizeof message)) < 0)
            o->details = NULL;
    }
    int exit_status = o->verdict != BROKEN       ? o->verdict == FAILED
                      : status == KR_ERROR_INPUT ? EXIT_USAGE
                                                 : EXIT_RUNTIME;
    s->worst = exit_status > s->worst ? exit_status : s->worst;
    printf("%-7s %s\n%s",
           o->verdict == BROKEN   ? "ERROR"
           : o->verdict == FAILED ? "FAILED"
           : s->update            ? "updated"
                                  : "ok",
           name, o->verdict != PASSED && o->details ? o->details : "");
    fflush(stdout);
}

static kr_status test_all(suite *s, struct dirent **entries, int count, const char *junit,
                          kr_error *error) {
    s->outcomes = calloc((size_t)count + 1, sizeof *s->outcomes);
    if (!s->outcomes)
        return memory_error(error);
    int passed = 0;
    for (int i = 0; i < count; i++)
        test_scene(s, entries[i]->d_name);
    if (s->count == 0)
        return usage_error(error, "%s: there is no scene in this folder", s->folder);
    for (int i = 0; i < s->count; i++)
        passed += s->outcomes[i].verdict == PASSED;
    printf("%d of %d %s\n", passed, s->count, s->update ? "updated" : "passed");
    fflush(stdout); /* the XML may go there too */
    char shown[PATH_SIZE];
    kr_status status =
        junit ? junit_write(shown_path(s->folder, shown), s->outcomes, s->count, junit, error)
              : KR_OK;
    return status == KR_OK ? judge_write_report(&s->judge, error) : status;
}

static int test(const arguments *args, void *flags) {
    suite *s = flags;
    const char *junit = option_value(args, OPTION_JUNIT);
    struct dirent **entries = NULL;
    kr_error error;
    s->folder = args->operands[0];
    int count = scandir(s->folder, &entries, is_json, alphasort);
    kr_status status = count < 0 ? usage_error(&error, "%s: cannot list the folder: %s", s->folder,
                                               strerror(errno))
                                 : judge_start(&s->judge, args, "noise", &error);
    if (status == KR_OK)
        status = kr_criteria_set(s->judge.criteria, "same_crop", "true", &error);
    if (status == KR_OK)
        status = guard_files(s, entries, count, &error);
    if (status == KR_OK && junit)
        status = add_text_output(args, junit, ".xml", &error);
    if (status == KR_OK)
        status = test_all(s, entries, count, junit, &error);
    for (int i = 0; s->outcomes && i < s->count; i++)
        free(s->outcomes[i].details);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(s->outcomes);
    free((void *)entries);
    int exit_status = judge_finish(&s->judge, status, &error);
    return exit_status > s->worst ? exit_status : s->worst;
}

int run_test(const command *self, int argc, const char **argv) {
    suite s = {0};
    const struct poptOption options[] = {
        {"update", 0, POPT_ARG_NONE, &s.update, 0, "write the goldens instead", NULL},
        {"junit", 0, POPT_ARG_STRING, NULL, OPTION_JUNIT, "write the results as JUnit XML", "FILE"},
        {"report", 0, POPT_ARG_STRING, NULL, OPTION_REPORT,
         "write index.html here, with the pictures that differ", "DIR"},
        {"quiet", 'q', POPT_ARG_NONE, &s.judge.quiet, 0, "show no progress", NULL},
        THREADS_OPTION,
        SCENE_OPTIONS,
        CRITERIA_OPTIONS,
        POPT_TABLEEND};
    return with_arguments(self, argc, argv, options, 1, test, &s);
}
