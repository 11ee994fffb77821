/* Planning a sequence: its pictures, their files, and the mistakes that show before rendering. */
#include "api/sequence.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/threads.h"
#include "image/raster.h"
#include "image/sheet.h"
#include "render/name_pattern.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool has_picture(const kr_sequence *s, int index) {
    return s && index >= 0 && index < s->series.count;
}

int kr_sequence_count(const kr_sequence *sequence) {
    return sequence ? sequence->series.count : 0;
}

bool kr_sequence_is_numbered(const kr_sequence *sequence) {
    return sequence && sequence->series.kind != KR_SERIES_SINGLE;
}

int kr_sequence_number(const kr_sequence *sequence, int index) {
    return has_picture(sequence, index) ? kr_series_number(&sequence->series, index) : 0;
}

const char *kr_sequence_name(const kr_sequence *sequence) {
    return sequence ? sequence->name : NULL;
}

const char *kr_sequence_output(const kr_sequence *sequence, int output) {
    for (int i = 0; sequence && sequence->settings.outputs[i]; i++)
        if (i == output)
            return sequence->settings.outputs[i];
    return NULL;
}

const char *kr_sequence_contact_sheet(const kr_sequence *sequence) {
    return sequence ? sequence->settings.contact_sheet : NULL;
}

const char *kr_sequence_path(const kr_sequence *sequence, int index, const char *pattern,
                             char *path, size_t size) {
    if (!has_picture(sequence, index) || !pattern || !path || size == 0)
        return NULL;
    if (kr_sequence_is_numbered(sequence))
        return kr_pattern_fill_number(pattern, kr_sequence_number(sequence, index), path, size);
    snprintf(path, size, "%s", pattern);
    return path;
}

kr_status kr_sequence_scene(const kr_sequence *sequence, int index, kr_scene **scene,
                            kr_error *error) {
    const kr_series *series = &sequence->series;
    KR_TRY(kr_scene_copy(sequence->scene, scene, error));
    if (series->kind == KR_SERIES_FRAMES)
        return kr_scene_set_number(*scene, "frame", kr_series_number(series, index), error);
    if (series->kind == KR_SERIES_TURNTABLE)
        return kr_scene_set_number(*scene, "camera.orbit", kr_series_angle(series, index), error);
    for (int i = 0; i < series->sweep_count; i++)
        KR_TRY(kr_scene_set(*scene, series->sweeps[i].path, kr_series_sweep_value(series, i, index),
                            error));
    return KR_OK;
}

kr_render_options kr_sequence_render_options(const kr_sequence *sequence, int index,
                                             char checkpoint[KR_PATH_SIZE]) {
    const kr_sequence_options *o = &sequence->settings;
    return (kr_render_options){
        .size = sizeof(kr_render_options),
        .part = o->part,
        .part_count = o->part_count,
        .checkpoint = kr_sequence_path(sequence, index, o->checkpoint, checkpoint, KR_PATH_SIZE),
        .checkpoint_interval = o->checkpoint_interval,
        .time_limit = o->time_limit,
        .refresh_interval = o->refresh_interval};
}

bool kr_sequence_skips(const kr_sequence *sequence, int index, const kr_scene *scene) {
    char path[KR_PATH_SIZE], checkpoint[KR_PATH_SIZE];
    if (!kr_sequence_is_numbered(sequence) || sequence->settings.force)
        return false;
    if (kr_sequence_path(sequence, index, sequence->settings.stats, path, sizeof path) &&
        access(path, F_OK) != 0)
        return false;
    const kr_render_options options = kr_sequence_render_options(sequence, index, checkpoint);
    for (const char *const *output = sequence->settings.outputs; *output; output++)
        if (!kr_scene_is_rendered(scene, &options,
                                  kr_sequence_path(sequence, index, *output, path, sizeof path)))
            return false;
    return true;
}

bool kr_sequence_is_up_to_date(const kr_sequence *sequence, int index) {
    kr_scene *scene = NULL;
    kr_error ignored;
    bool is_skipped = has_picture(sequence, index) &&
                      kr_sequence_scene(sequence, index, &scene, &ignored) == KR_OK &&
                      kr_sequence_skips(sequence, index, scene);
    kr_scene_free(scene);
    return is_skipped;
}

kr_status kr_sequence_fingerprint(const kr_sequence *sequence, unsigned long long *fingerprint,
                                  kr_error *error) {
    KR_REQUIRE(sequence, fingerprint);
    kr_scene *scene = NULL;
    kr_status status = kr_sequence_scene(sequence, 0, &scene, error);
    if (status == KR_OK && sequence->series.kind == KR_SERIES_FRAMES)
        status = kr_scene_set_number(scene, "frame", 0, error);
    if (status == KR_OK)
        status = kr_scene_fingerprint(scene, &sequence->run.options, fingerprint, error);
    kr_scene_free(scene);
    if (status == KR_OK)
        *fingerprint = kr_hash_text(kr_series_hash(&sequence->series, *fingerprint), kr_version());
    return status;
}

/* Narrows the pictures to render to the one that `only` names, if it is given. */
static kr_status choose_pictures(kr_sequence *s, kr_error *error) {
    const int *only = s->settings.only;
    s->settings.only = NULL;
    s->end = s->series.count;
    if (!only)
        return KR_OK;
    while (s->first < s->end && kr_sequence_number(s, s->first) != *only)
        s->first++;
    if (s->first == s->end)
        return kr_fail(error, NULL, "--only: there is no picture %d", *only);
    s->end = s->first + 1;
    return KR_OK;
}

/* Finds whether writing to `path` would destroy a file that is not a render by any release of
 * keratin, or not one of its contact sheets if `is_sheet`. A file that cannot be read counts as
 * foreign. */
static kr_status find_if_foreign(const char *path, bool is_sheet, bool *is_foreign,
                                 kr_error *error) {
    struct stat info;
    *is_foreign = false;
    if (stat(path, &info) != 0 || !S_ISREG(info.st_mode) || info.st_size == 0)
        return KR_OK;
    kr_arena scratch = {0};
    kr_raster file;
    kr_status status = is_sheet ? kr_picture_read(path, &scratch, &file.metadata, error)
                                : kr_raster_read(path, 0, &scratch, &file, error);
    *is_foreign = status != KR_OK ||
                  !(is_sheet ? kr_picture_is_sheet(&file.metadata)
                             : kr_picture_attribute(&file.metadata, "keratin:fingerprint") != NULL);
    kr_arena_free(&scratch);
    return status == KR_ERROR_INPUT ? KR_OK : status;
}

/* Finds whether `pattern` names a foreign file for any picture, and if so leaves it in `path`. */
static kr_status find_foreign_output(const kr_sequence *s, const char *pattern,
                                     char path[KR_PATH_SIZE], bool *is_found, kr_error *error) {
    *is_found = false;
    for (int i = s->first; i < s->end && !*is_found; i++)
        KR_TRY(find_if_foreign(kr_sequence_path(s, i, pattern, path, KR_PATH_SIZE), false, is_found,
                               error));
    return KR_OK;
}

/* Refuses a default name under which there is an image that keratin did not make, such as an HDRI
 * that has the scene's name. `given` are the options as the caller gave them. */
static kr_status check_default_names(const kr_sequence *s, const kr_sequence_options *given,
                                     kr_error *error) {
    char path[KR_PATH_SIZE];
    bool is_foreign = false;
    if (!given->outputs || !given->outputs[0])
        KR_TRY(find_foreign_output(s, s->settings.outputs[0], path, &is_foreign, error));
    if (is_foreign)
        return kr_fail(error, path,
                       "the default output would replace this file, which keratin did not render; "
                       "name the output with -o");
    const char *sheet = s->settings.contact_sheet;
    if (sheet && !given->contact_sheet)
        KR_TRY(find_if_foreign(sheet, true, &is_foreign, error));
    if (is_foreign)
        return kr_fail(error, sheet,
                       "the sweep's contact sheet would replace this file, which is not one of "
                       "keratin's sheets; name the sheet with --contact-sheet");
    return KR_OK;
}

/* A mesh's texture often has the mesh's own name. A preview's PNG is only an extra, so it is then
 * left out, and the EXR is still rendered. */
static kr_status name_default_outputs(kr_sequence *s, kr_error *error) {
    kr_arena *arena = &s->run.arena;
    char part[sizeof ".part--2147483648"] = "";
    if (s->settings.part)
        snprintf(part, sizeof part, ".part-%d", s->settings.part);
    const char *number = kr_sequence_is_numbered(s) ? ".####" : "";
    const char *exr = kr_arena_format(arena, "%s%s%s.exr", s->name, number, part);
    const char *png = kr_arena_format(arena, "%s%s.png", s->name, number);
    if (!exr || !png)
        return kr_fail_memory(error);
    char path[KR_PATH_SIZE];
    const char *source = kr_scene_path(s->scene);
    bool wants_png =
        (kr_file_is_geometry(source) || kr_file_is_imported(source)) && !s->settings.part;
    bool is_taken = false;
    if (wants_png)
        KR_TRY(find_foreign_output(s, png, path, &is_taken, error));
    if (is_taken)
        kr_warn(&s->run.options,
                "%s is not a render, so it is left alone; for a PNG, name one with -o", path);
    const char *const *outputs = (const char *[]){exr, wants_png && !is_taken ? png : NULL, NULL};
    KR_TRY(kr_run_copy_list(&s->run, &outputs, error));
    s->settings.outputs = outputs;
    return KR_OK;
}

/* A sweep's sheet is named as its first output is, with "sheet" for the number and PNG for EXR. */
static kr_status name_default_sheet(kr_sequence *s, kr_error *error) {
    const char *pattern = s->settings.outputs[0];
    if (s->series.kind != KR_SERIES_SWEEP || s->settings.part ||
        !kr_pattern_has_placeholder(pattern))
        return KR_OK;
    char path[KR_PATH_SIZE];
    kr_pattern_fill_text(pattern, "sheet", path, sizeof path);
    if (kr_path_has_extension(path, ".exr"))
        memcpy(strrchr(path, '.'), ".png", sizeof ".png");
    s->settings.contact_sheet = kr_arena_format(&s->run.arena, "%s", path);
    return s->settings.contact_sheet ? KR_OK : kr_fail_memory(error);
}

/* Refuses a pattern that would give two pictures one name. `pattern` may be NULL. */
static kr_status check_pattern(const kr_sequence *s, const char *pattern, kr_error *error) {
    if (!pattern || s->series.count == 1 || kr_pattern_has_placeholder(pattern))
        return KR_OK;
    return kr_fail(error, NULL,
                   "%s: for %d pictures, the name needs #### to stand for their numbers", pattern,
                   s->series.count);
}

/* Copies the options' file names, fills in the defaults, and checks the patterns. */
static kr_status name_files(kr_sequence *s, bool has_sheet, kr_error *error) {
    kr_sequence_options *o = &s->settings;
    o->contact_sheet = has_sheet ? o->contact_sheet : NULL;
    KR_TRY(kr_run_copy_list(&s->run, &o->outputs, error));
    KR_TRY(kr_run_copy_text(&s->run, &o->contact_sheet, error));
    KR_TRY(kr_run_copy_text(&s->run, &o->stats, error));
    KR_TRY(kr_run_copy_text(&s->run, &o->checkpoint, error));
    if (!o->outputs[0])
        KR_TRY(name_default_outputs(s, error));
    if (has_sheet && !o->contact_sheet)
        KR_TRY(name_default_sheet(s, error));
    for (const char *const *output = o->outputs; *output; output++) {
        KR_TRY(check_pattern(s, *output, error));
        if (o->part && (!kr_path_has_extension(*output, ".exr") || o->contact_sheet))
            return kr_fail(error, NULL,
                           "a part can be written only as EXR; `keratin merge` makes the rest");
    }
    KR_TRY(check_pattern(s, o->stats, error));
    return check_pattern(s, o->checkpoint, error);
}

/* Gives the guard the files that a picture's scene needs, after validating its keys if asked. */
static kr_status guard_inputs(const kr_sequence *s, int index, bool checks_keys, kr_error *error) {
    kr_scene *scene = NULL;
    kr_status status = kr_sequence_scene(s, index, &scene, error);
    if (status == KR_OK) /* importing every frame twice would delay the first for too long */
        scene->document.takes_any_imported_frame = true;
    if (status == KR_OK && checks_keys)
        status = kr_scene_check_keys(scene, error);
    if (status == KR_OK)
        status = kr_file_guard_add_scene(s->run.guard, scene, error);
    kr_scene_free(scene);
    return status;
}

/* Gives the guard a file that a picture writes. The file of a picture that is up to date may be
 * read-only, since the picture will be skipped. */
static kr_status guard_output(const kr_sequence *s, int index, const char *path, kr_error *error) {
    kr_status status = kr_file_guard_add_output(s->run.guard, path, error);
    kr_error ignored;
    bool is_read_only = status == KR_ERROR_INPUT && access(path, F_OK) == 0 &&
                        kr_text_check_output(path, &ignored) != KR_OK;
    return is_read_only && kr_sequence_is_up_to_date(s, index)
               ? kr_file_guard_add_input(s->run.guard, path, error)
               : status;
}

/* Checks and guards a picture's images. The contact sheet is made from the first of them. */
static kr_status guard_images(const kr_sequence *s, int index, kr_error *error) {
    char path[KR_PATH_SIZE];
    for (const char *const *output = s->settings.outputs; *output; output++) {
        kr_sequence_path(s, index, *output, path, sizeof path);
        kr_status status = kr_image_check_output(path, error);
        if (status != KR_OK && !kr_sequence_is_up_to_date(s, index))
            return status;
        if (s->settings.contact_sheet && output == s->settings.outputs && kr_file_is_stream(path))
            return kr_fail(error, NULL, "%s: a contact sheet needs pictures that it can read back",
                           path);
        KR_TRY(guard_output(s, index, path, error));
    }
    return KR_OK;
}

/* Checks and guards all that one picture reads and writes. */
static kr_status guard_picture(const kr_sequence *s, int index, kr_error *error) {
    char path[KR_PATH_SIZE];
    KR_TRY(guard_images(s, index, error));
    if (kr_sequence_is_numbered(s))
        KR_TRY(guard_inputs(s, index, true, error));
    if (kr_sequence_path(s, index, s->settings.stats, path, sizeof path))
        KR_TRY(guard_output(s, index, path, error));
    if (!kr_sequence_path(s, index, s->settings.checkpoint, path, sizeof path))
        return KR_OK;
    if (kr_file_is_stream(path))
        return kr_fail(error, NULL, "%s: a checkpoint must be a file that can be read back", path);
    return guard_output(s, index, path, error);
}

/* With `only`, a sweep's other pictures may be rendered at the same time elsewhere, so their inputs
 * are guarded too. The files that other frames need are named in the scene's own tracks. */
static kr_status guard_files(const kr_sequence *s, kr_error *error) {
    KR_TRY(kr_file_guard_add_scene(s->run.guard, s->scene, error));
    for (int i = 0; s->series.kind == KR_SERIES_SWEEP && i < s->series.count; i++)
        if (i < s->first || i >= s->end)
            KR_TRY(guard_inputs(s, i, false, error));
    for (int i = s->first; i < s->end; i++)
        KR_TRY(guard_picture(s, i, error));
    const char *sheet = s->settings.contact_sheet;
    return sheet ? kr_run_add_image_output(&s->run, sheet, error) : KR_OK;
}

static kr_status plan(kr_sequence *s, const kr_scene *scene, const kr_sequence_options *settings,
                      const kr_options *options, kr_error *error) {
    double start = kr_clock_wall();
    KR_TRY(KR_COPY_OPTIONS(kr_sequence_options, settings, &s->settings, error));
    KR_TRY(kr_run_start(&s->run, options, s->settings.on_event, s->settings.guard, error));
    s->run.warns_once = true; /* each picture loads the scene again */
    KR_TRY(kr_run_copy_scene(&s->run, scene, &s->scene, error));
    if (!(s->name = kr_path_stem(&s->run.arena, kr_scene_path(scene))))
        return kr_fail_memory(error);
    KR_TRY(kr_series_read(&s->settings, &s->run.arena, &s->series, error));
    s->settings.frames = NULL;
    s->settings.sweeps = NULL;
    bool has_sheet = !s->settings.only;
    KR_TRY(choose_pictures(s, error));
    char checkpoint[KR_PATH_SIZE];
    kr_render_options render = kr_sequence_render_options(s, 0, checkpoint);
    KR_TRY(kr_render_options_resolve(&render, &render, error));
    const kr_sequence_options given = s->settings;
    KR_TRY(name_files(s, has_sheet, error));
    KR_TRY(kr_sequence_hold_camera(s, error));
    KR_TRY(guard_files(s, error));
    KR_TRY(check_default_names(s, &given, error));
    s->settings.time_spent += kr_clock_wall() - start;
    return KR_OK;
}

kr_status kr_sequence_create(const kr_scene *scene, const kr_sequence_options *settings,
                             const kr_options *options, kr_sequence **sequence, kr_error *error) {
    KR_REQUIRE_RESULT(sequence, scene);
    *sequence = calloc(1, sizeof **sequence);
    if (!*sequence)
        return kr_fail_memory(error);
    kr_status status = plan(*sequence, scene, settings, options, error);
    if (status != KR_OK) {
        kr_sequence_free(*sequence);
        *sequence = NULL;
    }
    return status;
}

void kr_sequence_free(kr_sequence *sequence) {
    if (sequence)
        kr_arena_free(&sequence->run.arena);
    free(sequence);
}
