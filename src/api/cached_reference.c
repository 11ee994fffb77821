/* Finding, rendering and averaging the cached renders of an assessment's reference. */
#include "api/cached_reference.h"

#include "api/candidates.h"
#include "base/folder.h"

#include <stdlib.h>
#include <string.h>

/* The samples of the first render, and the most renders that an int's samples can need. */
enum { FIRST_RENDER_SAMPLES = 4, MAX_RENDERS = 29 };

/* Seeds start at a multiple of this, far from those that people choose. */
enum { SEED_BLOCK = 1000 };

/* Room for a folder, and a file's name in it. */
enum { RENDER_PATH_SIZE = KR_PATH_SIZE + NAME_MAX };

/* A key's path, and its new value. */
typedef const char *const scene_change[2];

/* A reference is the plain mean of its samples, at full precision. A key is set before it is
 * removed, since removing one that is absent gives a warning. */
static const scene_change UNBIASED[] = {{"render.denoise", "false"},
                                        {"film.half", "false"},
                                        {"render.seed", "0"},
                                        {"render.noise_target", "1"},
                                        {"render.noise_target", "null"},
                                        {"render.min_samples", "1"},
                                        {"render.min_samples", "null"},
                                        {NULL}};

/* The cached files record no display settings, so that they serve for any. */
static const scene_change NO_DISPLAY_SETTINGS[] = {{"film.exposure", "0"},
                                                   {"film.tone_map", "none"},
                                                   {"film.ev100", "0"},
                                                   {"film.ev100", "null"},
                                                   {NULL}};

/* Applies a list of changes that ends with a NULL path. */
static kr_status change_scene(kr_scene *scene, const scene_change *changes, kr_error *error) {
    for (size_t i = 0; changes[i][0]; i++)
        KR_TRY(kr_scene_set(scene, changes[i][0], changes[i][1], error));
    return KR_OK;
}

/* The scene gets the plugins only if it is not valid without them. Otherwise each rebuild of a
 * candidate's shader would cost a new reference. */
static kr_status find_fingerprint(const kr_cached_reference *r, const char *const *plugins,
                                  unsigned long long *fingerprint, kr_error *error) {
    kr_options silent = r->run->options;
    silent.warning = NULL;
    kr_status status = kr_scene_fingerprint(r->scene, &silent, fingerprint, error);
    if (status != KR_ERROR_INPUT || !plugins[0])
        return status;
    KR_TRY(kr_scene_load_plugins(r->scene, plugins, error));
    KR_TRY(kr_scene_load_plugins(r->displayed, plugins, error));
    return kr_scene_fingerprint(r->scene, &silent, fingerprint, error);
}

/* Creates a temporary folder, for a user who has no cache folder, as on many farms. On entry,
 * `error` says why there is none. */
static kr_status create_temporary(kr_cached_reference *r, kr_error *error) {
    char why[KR_MESSAGE_SIZE];
    kr_error_format(error, why, sizeof why);
    if (kr_folder_make_temporary(NULL, &r->run->arena, &r->folder, error) != KR_OK)
        return kr_fail(error, NULL, "no folder can hold the reference; give --cache one (%s)", why);
    r->is_temporary = true;
    kr_warn(&r->run->options, "the reference will not be kept; give --cache a folder for it (%s)",
            why);
    return KR_OK;
}

kr_status kr_cached_reference_open(kr_cached_reference *reference, kr_run *run,
                                   const kr_scene *scene, const char *const *plugins,
                                   const char *cache, kr_error *error) {
    kr_cached_reference *r = reference;
    unsigned long long fingerprint = 0;
    r->run = run;
    KR_TRY(kr_run_copy_scene(run, scene, &r->displayed, error));
    KR_TRY(change_scene(r->displayed, UNBIASED, error));
    KR_TRY(kr_run_copy_scene(run, r->displayed, &r->scene, error));
    KR_TRY(change_scene(r->scene, NO_DISPLAY_SETTINGS, error));
    KR_TRY(find_fingerprint(r, plugins, &fingerprint, error));
    char name[NAME_MAX];
    snprintf(name, sizeof name, "reference-%s-%016llx", kr_version(), fingerprint);
    if (!cache)
        return kr_folder_make_in_cache(name, &run->arena, &r->folder, error) == KR_OK
                   ? KR_OK
                   : create_temporary(r, error);
    if (!cache[0])
        return kr_fail(error, NULL, "--cache takes the name of a folder");
    r->folder = kr_arena_format(&run->arena, "%s/%s", cache, name);
    return r->folder ? kr_folder_make(r->folder, error) : kr_fail_memory(error);
}

static const char *render_path(const kr_cached_reference *r, int index,
                               char path[RENDER_PATH_SIZE]) {
    snprintf(path, RENDER_PATH_SIZE, "%s/seed-%lld.exr", r->folder, r->first_seed + index);
    return path;
}

/* Renders the reference's scene, which asks for `samples`, to a file. */
static kr_status render_to(const kr_cached_reference *r, kr_renderer *renderer, int samples,
                           const char *path, kr_error *error) {
    KR_TRY(kr_run_add_image_output(r->run, path, error));
    KR_TRY(kr_run_announce(
        r->run, (kr_event){.label = "reference", .samples = r->samples + samples}, error));
    KR_TRY(kr_renderer_set_scene(renderer, r->scene, error));
    kr_image *image = NULL;
    KR_TRY(kr_run_render(r->run, renderer, &image, error));
    kr_status status = kr_image_write(image, path, error);
    kr_image_free(image);
    return status;
}

static kr_status set_sampling(kr_scene *scene, int samples, long long seed, kr_error *error) {
    KR_TRY(kr_scene_set_number(scene, "render.samples", samples, error));
    return kr_scene_set_number(scene, "render.seed", (double)seed, error);
}

/* A cached file counts only if it is whole, and is what this release would render from the scene,
 * its assets and its plugins as they are now. */
static kr_status add_render(kr_cached_reference *r, kr_renderer *renderer, kr_error *error) {
    char path[RENDER_PATH_SIZE];
    render_path(r, r->render_count, path);
    int samples = r->render_count ? r->samples : FIRST_RENDER_SAMPLES;
    KR_TRY(set_sampling(r->scene, samples, r->first_seed + r->render_count, error));
    if (kr_scene_is_rendered(r->scene, NULL, path))
        r->reused_samples += samples;
    else
        KR_TRY(render_to(r, renderer, samples, path, error));
    r->render_count++;
    r->samples += samples;
    return KR_OK;
}

/* Averages the first `count` renders. */
static kr_status merge_renders(const kr_cached_reference *r, int count, kr_image **image,
                               kr_error *error) {
    char(*paths)[RENDER_PATH_SIZE] = calloc((size_t)count, sizeof *paths);
    if (!paths)
        return kr_fail_memory(error);
    const char *list[MAX_RENDERS];
    for (int i = 0; i < count; i++)
        list[i] = render_path(r, i, paths[i]);
    kr_status status = kr_image_merge(list, (size_t)count, &r->run->options, image, error);
    free(paths);
    return status;
}

/* Makes the image from the renders. All but the last hold half of its samples, and their difference
 * from the whole gives its noise. */
static kr_status update_image(kr_cached_reference *r, kr_error *error) {
    kr_cached_reference_release(r);
    KR_TRY(merge_renders(r, r->render_count, &r->image, error));
    KR_TRY(merge_renders(r, r->render_count - 1, &r->first_half, error));
    KR_TRY(kr_image_estimate_noise(r->image, r->first_half, error));
    KR_TRY(set_sampling(r->displayed, r->samples, r->first_seed, error));
    return kr_image_display_as(r->image, r->displayed, error);
}

kr_status kr_cached_reference_extend(kr_cached_reference *reference, kr_renderer *renderer,
                                     int samples, long long other_seed, kr_error *error) {
    kr_cached_reference *r = reference;
    r->first_seed = other_seed / SEED_BLOCK == 1 ? 2 * SEED_BLOCK : SEED_BLOCK;
    int earlier_count = r->render_count;
    while (r->render_count < MAX_RENDERS && (r->render_count < 2 || r->samples < samples))
        KR_TRY(add_render(r, renderer, error));
    return r->render_count == earlier_count ? KR_OK : update_image(r, error);
}

void kr_cached_reference_release(kr_cached_reference *reference) {
    kr_image_free(reference->image);
    kr_image_free(reference->first_half);
    reference->image = reference->first_half = NULL;
}
