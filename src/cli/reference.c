#include "cli/reference.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Seeds start at a multiple of this, far from those that people choose. */
enum { SEED_BLOCK = 1000 };

/* Room for a folder, and a file's name in it. */
enum { RENDER_PATH_SIZE = PATH_SIZE + NAME_SIZE };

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

/* The kept files record no display settings, so that they serve for any. */
static const scene_change UNDISPLAYED[] = {{"film.exposure", "0"},
                                           {"film.tone_map", "none"},
                                           {"film.ev100", "0"},
                                           {"film.ev100", "null"},
                                           {NULL}};

/* The list ends with a NULL path. */
static kr_status change_scene(kr_scene *scene, const scene_change *changes, kr_error *error) {
    kr_status status = KR_OK;
    for (size_t i = 0; changes[i][0] && status == KR_OK; i++)
        status = kr_scene_set(scene, changes[i][0], changes[i][1], error);
    return status;
}

/* The scene gets the plugins only if it is not valid without them. Otherwise each rebuild of a
 * candidate's shader would cost a new reference. */
static kr_status find_fingerprint(const reference *r, unsigned long long *fingerprint,
                                  kr_error *error) {
    const arguments *args = r->judge->args;
    const kr_options silent = {.size = sizeof silent, .threads = r->judge->options.threads};
    kr_status status = kr_scene_fingerprint(r->scene, &silent, fingerprint, error);
    if (status != KR_ERROR_INPUT || !option_value(args, OPTION_PLUGIN))
        return status;
    status = add_plugins(args, r->scene, error);
    if (status == KR_OK)
        status = add_plugins(args, r->shown, error);
    return status == KR_OK ? kr_scene_fingerprint(r->scene, &silent, fingerprint, error) : status;
}

/* Follows the XDG Base Directory Specification. */
static kr_status create_in_user_cache(reference *r, const char *name, kr_error *error) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (cache && cache[0] == '/')
        snprintf(r->folder, sizeof r->folder, "%s/keratin/%s", cache, name);
    else if (home && home[0])
        snprintf(r->folder, sizeof r->folder, "%s/.cache/keratin/%s", home, name);
    else
        return usage_error(error, "HOME is not set");
    return kr_folder_create(r->folder, error);
}

/* For a user with no folder of their own, as on many farms. `error` says why there is none. */
static kr_status create_temporary(reference *r, kr_error *error) {
    char why[sizeof *error + 64], message[sizeof why + 128];
    snprintf(message, sizeof message,
             "the reference will not be kept; give --cache a folder for it (%s)",
             kr_error_format(error, why, sizeof why));
    const char *parent = getenv("TMPDIR");
    snprintf(r->folder, sizeof r->folder, "%s/keratin-XXXXXX",
             parent && parent[0] ? parent : P_tmpdir);
    if (!mkdtemp(r->folder))
        return usage_error(error, "no folder can hold the reference; give --cache one (%s)", why);
    r->is_temporary = true;
    r->judge->options.warning(r->judge->options.user, message);
    return KR_OK;
}

kr_status reference_open(reference *r, judge *j, kr_scene *scene, const char *cache,
                         kr_error *error) {
    *r = (reference){.judge = j, .scene = scene};
    unsigned long long fingerprint = 0;
    kr_status status = change_scene(scene, UNBIASED, error);
    if (status == KR_OK)
        status = kr_scene_copy(scene, &r->shown, error);
    if (status == KR_OK)
        status = change_scene(scene, UNDISPLAYED, error);
    if (status == KR_OK)
        status = find_fingerprint(r, &fingerprint, error);
    if (status != KR_OK)
        return status;
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "reference-%s-%016llx", kr_version(), fingerprint);
    if (!cache)
        return create_in_user_cache(r, name, error) == KR_OK ? KR_OK : create_temporary(r, error);
    snprintf(r->folder, sizeof r->folder, "%s/%s", cache, name);
    return cache[0] ? kr_folder_create(r->folder, error)
                    : usage_error(error, "--cache takes the name of a folder");
}

static const char *render_path(const reference *r, int index, char path[RENDER_PATH_SIZE]) {
    snprintf(path, RENDER_PATH_SIZE, "%s/seed-%lld.exr", r->folder, r->first_seed + index);
    return path;
}

static kr_status render_to(const reference *r, kr_renderer *renderer, int samples, const char *path,
                           kr_error *error) {
    kr_image *image = NULL;
    if (!r->judge->quiet)
        fprintf(stderr, "Rendering reference, to %d samples\n", r->samples + samples);
    kr_status status = kr_renderer_set_scene(renderer, r->scene, error);
    if (status == KR_OK)
        status = judge_render(r->judge, renderer, &image, error);
    if (status == KR_OK)
        status = kr_image_write(image, path, error);
    kr_image_free(image);
    return status;
}

/* A kept file counts only if it is whole, and is what this release would render from the scene,
 * its assets and its plugins as they are now. */
static kr_status add_render(reference *r, kr_renderer *renderer, kr_error *error) {
    char path[RENDER_PATH_SIZE];
    render_path(r, r->render_count, path);
    int samples = r->render_count ? r->samples : FIRST_RENDER_SAMPLES;
    kr_status status = set_scene_number(r->scene, "render.samples", samples, error);
    if (status == KR_OK)
        status = set_scene_number(r->scene, "render.seed", r->first_seed + r->render_count, error);
    if (status != KR_OK)
        return status;
    if (kr_scene_is_rendered(r->scene, NULL, path))
        r->reused_samples += samples;
    else if ((status = add_image_output(r->judge->args, path, error)) == KR_OK)
        status = render_to(r, renderer, samples, path, error);
    if (status == KR_OK) {
        r->render_count++;
        r->samples += samples;
    }
    return status;
}

static kr_status merge_renders(const reference *r, int count, kr_image **image, kr_error *error) {
    char(*paths)[RENDER_PATH_SIZE] = calloc((size_t)count, sizeof *paths);
    if (!paths)
        return memory_error(error);
    const char *list[MAX_REFERENCE_RENDERS];
    for (int i = 0; i < count; i++)
        list[i] = render_path(r, i, paths[i]);
    kr_status status = kr_image_merge(list, (size_t)count, &r->judge->options, image, error);
    free(paths);
    return status;
}

kr_status reference_extend(reference *r, kr_renderer *renderer, int samples, long long other_seed,
                           kr_error *error) {
    r->first_seed = other_seed / SEED_BLOCK == 1 ? 2 * SEED_BLOCK : SEED_BLOCK;
    int earlier_count = r->render_count;
    kr_status status = KR_OK;
    while (status == KR_OK && r->render_count < MAX_REFERENCE_RENDERS &&
           (r->render_count < 2 || r->samples < samples))
        status = add_render(r, renderer, error);
    if (status != KR_OK || r->render_count == earlier_count)
        return status;
    kr_image *half = NULL;
    kr_image_free(r->image);
    r->image = NULL;
    status = merge_renders(r, r->render_count, &r->image, error);
    if (status == KR_OK)
        status = merge_renders(r, r->render_count - 1, &half, error);
    if (status == KR_OK)
        status = kr_image_estimate_noise(r->image, half, error);
    kr_image_free(half);
    if (status == KR_OK)
        status = set_scene_number(r->shown, "render.samples", r->samples, error);
    if (status == KR_OK)
        status = set_scene_number(r->shown, "render.seed", r->first_seed, error);
    return status == KR_OK ? kr_image_display_as(r->image, r->shown, error) : status;
}

void reference_release(reference *r) {
    char path[RENDER_PATH_SIZE];
    for (int i = 0; r->is_temporary && i < r->render_count; i++)
        unlink(render_path(r, i, path));
    if (r->is_temporary)
        rmdir(r->folder);
    kr_image_free(r->image);
    kr_scene_free(r->scene);
    kr_scene_free(r->shown);
}
