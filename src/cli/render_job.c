#include "cli/render_job.h"

#include "cli/events.h"
#include "cli/signals.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool is_chatty(const job *j) {
    return !j->quiet && !has_events();
}

const char *job_path(const job *j, int option, char path[PATH_SIZE]) {
    return sequence_path(&j->plan.sequence, j->index, option_value(j->plan.args, option), path);
}

static int worse(int a, int b) {
    return a > b ? a : b;
}

int job_report(const job *j, kr_status status, kr_error *error) {
    if (status == KR_ERROR_RUNTIME && j->plan.memory_limit && strstr(error->cause, "memory")) {
        size_t used = strlen(error->cause);
        snprintf(error->cause + used, sizeof error->cause - used, " (--memory-limit is %s)",
                 option_value(j->plan.args, OPTION_MEMORY_LIMIT));
    }
    return finish(status, error);
}

bool job_on_progress(void *user, double done) {
    job *j = user;
    if (has_events() && (done >= 1 || seconds_now() >= j->last_event + 1)) {
        double left = progress_seconds_left(&j->progress, done);
        print_event("progress", NULL, NULL,
                    (const figure[]){{"done", done}, {"seconds_left", left}, {0}});
        j->last_event = seconds_now();
    }
    if (is_chatty(j))
        progress_show(&j->progress, done);
    if (done >= 1)
        progress_end(&j->progress);
    return !noted_signal() || done >= 1;
}

/* A failure here is no reason to stop: there may be room again by the end. A pipe gets only
 * the finished picture. */
static void on_refresh(void *user, const kr_image *image) {
    job *j = user;
    for (const char **output = j->plan.outputs; *output; output++) {
        char buffer[PATH_SIZE], message[sizeof(kr_error) + 64];
        const char *path = sequence_path(&j->plan.sequence, j->index, *output, buffer);
        kr_error error;
        if (kr_file_is_stream(path))
            continue;
        if (kr_image_write(image, path, &error) == KR_OK) {
            print_event("refreshed", "path", path,
                        (const figure[]){{"samples", kr_image_samples(image)}, {0}});
            continue;
        }
        progress_end(&j->progress);
        j->options.warning(NULL, kr_error_format(&error, message, sizeof message));
    }
}

static int announce_file(const job *j, kr_status status, const char *path, kr_error *error) {
    if (status == KR_OK && !print_event("wrote", "path", path, NULL) && !j->quiet)
        fprintf(stderr, "Wrote %s\n", path);
    return job_report(j, status, error);
}

static int write_stats(const job *j, const char *path) {
    char *json = NULL;
    kr_error error;
    kr_status status = kr_renderer_stats(j->renderer, &json, &error);
    if (status == KR_OK)
        status = kr_text_write(json, path, &error);
    kr_text_free(json);
    return job_report(j, status, &error);
}

/* From its file, so that the sheet is the same whether the picture was rendered or skipped. */
static int add_to_sheet(const job *j) {
    char path[PATH_SIZE], label[LABEL_SIZE];
    kr_image *image = NULL;
    kr_error error;
    const sequence *s = &j->plan.sequence;
    kr_status status =
        kr_image_read(sequence_path(s, j->index, j->plan.outputs[0], path), &image, &error);
    if (status == KR_OK)
        status =
            kr_sheet_put(j->sheet, j->index, image, sequence_label(s, j->index, label), &error);
    kr_image_free(image);
    return job_report(j, status, &error);
}

/* Writes the picture's outputs that are streams, or those that are not. One that fails does not
 * cost the others. */
static int write_outputs(const job *j, const kr_image *image, bool are_streams) {
    char buffer[PATH_SIZE];
    int worst = 0;
    for (const char **output = j->plan.outputs; *output; output++) {
        const char *path = sequence_path(&j->plan.sequence, j->index, *output, buffer);
        kr_error error;
        if (kr_file_is_stream(path) == are_streams)
            worst =
                worse(worst, announce_file(j, kr_image_write(image, path, &error), path, &error));
    }
    const char *stats = job_path(j, OPTION_STATS, buffer);
    return stats && kr_file_is_stream(stats) == are_streams ? worse(worst, write_stats(j, stats))
                                                            : worst;
}

/* A pipe may wait for ever for its reader. So the files come first, and then a signal may end the
 * program again. */
static int deliver(job *j, const kr_image *image) {
    char text[32];
    double seconds = progress_end(&j->progress);
    int samples = kr_image_samples(image);
    print_event("rendered", NULL, NULL,
                (const figure[]){{"samples", samples}, {"seconds", seconds}, {0}});
    if (is_chatty(j))
        fprintf(stderr, "Rendered %d x %d in %s, with at least %d sample%s a pixel\n",
                kr_image_width(image), kr_image_height(image), format_duration(seconds, text),
                samples, samples == 1 ? "" : "s");
    int code = write_outputs(j, image, false);
    hold_signals(false);
    return worse(code, write_outputs(j, image, true));
}

static int report_signal(const char *checkpoint) {
    int number = noted_signal();
    if (!print_event("stopped", NULL, NULL, (const figure[]){{"signal", number}, {0}}))
        fprintf(stderr, "keratin: stopped by signal %d%s%s\n", number,
                checkpoint ? "; run it again to go on from " : "", checkpoint ? checkpoint : "");
    return EXIT_SIGNAL + number;
}

static kr_status load(job *j, const kr_scene *scene, kr_error *error) {
    if (!j->renderer)
        return kr_renderer_create(scene, &j->options, &j->renderer, error);
    kr_status status = kr_renderer_set_scene(j->renderer, scene, error);
    if (status != KR_OK) {
        kr_renderer_free(j->renderer);
        j->renderer = NULL;
    }
    return status;
}

/* The time limit includes the loading. */
static int render(job *j, const kr_scene *scene, kr_render_options *options) {
    kr_error error;
    kr_status status = load(j, scene, &error);
    if (status != KR_OK)
        return job_report(j, status, &error);
    if (options->time_limit > 0)
        options->time_limit = fmax(options->time_limit - (seconds_now() - j->start), 1e-9);
    if (is_chatty(j) && options->checkpoint && access(options->checkpoint, F_OK) == 0)
        fprintf(stderr, "Resuming from %s\n", options->checkpoint);
    hold_signals(true);
    j->progress = progress_start();
    j->last_event = -HUGE_VAL;
    kr_image *image = NULL;
    status = kr_renderer_render_with(j->renderer, options, &image, &error);
    progress_end(&j->progress);
    int code =
        status == KR_CANCELLED ? report_signal(options->checkpoint) : job_report(j, status, &error);
    if (image)
        code = worse(code, deliver(j, image));
    kr_image_free(image);
    hold_signals(false);
    return code;
}

static int skip(const job *j) {
    char buffer[PATH_SIZE];
    const char *path = sequence_path(&j->plan.sequence, j->index, j->plan.outputs[0], buffer);
    if (!print_event("skipped", "path", path, NULL) && !j->quiet)
        fprintf(stderr, "%s is up to date\n", path);
    return 0;
}

static void announce_picture(const job *j) {
    char label[LABEL_SIZE];
    int ordinal = j->index - j->first + 1, count = j->end - j->first;
    sequence_label(&j->plan.sequence, j->index, label);
    for (char *newline = label; (newline = strchr(newline, '\n'));)
        *newline = ';';
    print_event("started", "label", label,
                (const figure[]){{"picture", ordinal}, {"pictures", count}, {0}});
    if (is_chatty(j) && j->plan.sequence.kind)
        fprintf(stderr, "Picture %d of %d: %s\n", ordinal, count, label);
}

static bool is_done(const job *j, const kr_scene *scene, const kr_render_options *options) {
    char buffer[PATH_SIZE];
    const char *stats = job_path(j, OPTION_STATS, buffer);
    return (!stats || access(stats, F_OK) == 0) && plan_is_done(&j->plan, j->index, scene, options);
}

static int make_picture(job *j) {
    char checkpoint[PATH_SIZE];
    kr_render_options options = j->plan.render;
    options.checkpoint = job_path(j, OPTION_CHECKPOINT, checkpoint);
    options.refresh = j->plan.never_refreshes ? NULL : on_refresh;
    announce_picture(j);
    kr_scene *scene = NULL;
    kr_error error;
    int code = job_report(j, plan_scene(&j->plan, j->index, &scene, &error), &error);
    if (code == 0)
        code = is_done(j, scene, &options) ? skip(j) : render(j, scene, &options);
    kr_scene_free(scene);
    return code == 0 && j->sheet ? add_to_sheet(j) : code;
}

/* One picture that fails does not cost the others either. */
int job_make_pictures(job *j) {
    int worst = 0, failures = 0;
    for (j->index = j->first; j->index < j->end; j->index++) {
        int code = noted_signal() ? report_signal(NULL) : make_picture(j);
        if (code > EXIT_SIGNAL)
            return code;
        worst = worse(worst, code);
        failures += code != 0;
        j->start = seconds_now();
    }
    kr_error error;
    if (failures && j->end - j->first > 1) {
        usage_error(&error, "%d of %d pictures failed", failures, j->end - j->first);
        finish(worst == EXIT_USAGE ? KR_ERROR_INPUT : KR_ERROR_RUNTIME, &error);
    }
    if (!j->sheet || failures == j->end - j->first)
        return worst;
    kr_status status = kr_sheet_write(j->sheet, j->plan.sheet, &error);
    return worse(worst, announce_file(j, status, j->plan.sheet, &error));
}
