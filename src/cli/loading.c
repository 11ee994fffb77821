/* Scenes and materials, with what the command line changes in them. */
#include "cli/cli.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A library stays loaded until the program ends. */
static kr_status add_plugin(const char *path, kr_scene *scene, kr_error *error) {
    char name[PATH_SIZE];
    snprintf(name, sizeof name, "%s%s", strchr(path, '/') ? "" : "./", path); /* no search path */
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return usage_error(error, "cannot load the plugin: %s", dlerror());
    const kr_shader *shader = dlsym(library, "keratin_shader");
    kr_status status = shader ? kr_scene_add_shader(scene, shader, error)
                              : usage_error(error, "it does not define keratin_shader");
    if (status == KR_OK)
        status = kr_scene_add_asset(scene, path, error);
    snprintf(error->file, sizeof error->file, "%s", path);
    return status;
}

kr_status add_plugins(const arguments *args, kr_scene *scene, kr_error *error) {
    kr_status status = KR_OK;
    for (int i = 0; i < args->option_count && status == KR_OK; i++)
        if (args->options[i].id == OPTION_PLUGIN)
            status = add_plugin(args->options[i].value, scene, error);
    return status;
}

kr_status apply_assignment(kr_scene *scene, char *assignment, kr_error *error) {
    char *equals = strchr(assignment, '=');
    if (!equals)
        return usage_error(error, "--set takes PATH=VALUE, not \"%s\"", assignment);
    *equals = '\0';
    kr_status status = kr_scene_set(scene, assignment, equals + 1, error);
    *equals = '=';
    return status;
}

bool is_tone_map_file(const char *value) {
    const char *extension = value ? strrchr(value, '.') : NULL;
    return extension && strcasecmp(extension, ".cube") == 0;
}

/* A file on the command line is relative to the working folder, but one in a scene is relative to
 * the scene. */
static kr_status set_tone_map(kr_scene *scene, const char *scene_path, const char *value,
                              kr_error *error) {
    if (!is_tone_map_file(value) || value[0] == '/' || !strchr(scene_path, '/'))
        return kr_scene_set(scene, "film.tone_map", value, error);
    char folder[PATH_MAX], absolute[2 * PATH_MAX];
    if (!getcwd(folder, sizeof folder))
        return usage_error(error, "cannot find the working folder: %s", strerror(errno));
    snprintf(absolute, sizeof absolute, "%s/%s", folder, value);
    return kr_scene_set(scene, "film.tone_map", absolute, error);
}

static kr_status apply_changes(const arguments *args, const char *path, kr_scene *scene,
                               kr_error *error) {
    static const char *const keys[OPTION_OTHER] = {[OPTION_SAMPLES] = "render.samples",
                                                   [OPTION_SEED] = "render.seed",
                                                   [OPTION_EXPOSURE] = "film.exposure"};
    kr_status status = KR_OK;
    for (int i = 0; i < args->option_count && status == KR_OK; i++) {
        const given_option *option = &args->options[i];
        if (option->id == OPTION_SET)
            status = apply_assignment(scene, option->value, error);
        else if (option->id == OPTION_TONE_MAP)
            status = set_tone_map(scene, path, option->value, error);
        else if (option->id < OPTION_OTHER && keys[option->id])
            status = kr_scene_set(scene, keys[option->id], option->value, error);
    }
    return status;
}

static kr_status load_with_plugins(const arguments *args, const char *path, kr_scene **scene,
                                   kr_error *error) {
    kr_status status = kr_scene_load(path, scene, error);
    return status == KR_OK ? add_plugins(args, *scene, error) : status;
}

kr_status load_material(const arguments *args, const char *path, kr_scene **material,
                        kr_error *error) {
    kr_status status = load_with_plugins(args, path, material, error);
    return status == KR_OK ? kr_file_guard_add_scene(args->guard, *material, error) : status;
}

kr_status load_scene_at(const arguments *args, const char *path, kr_scene **scene,
                        kr_error *error) {
    kr_status status = load_with_plugins(args, path, scene, error);
    if (status == KR_OK)
        status = apply_changes(args, path, *scene, error);
    return status == KR_OK ? kr_file_guard_add_scene(args->guard, *scene, error) : status;
}

kr_status load_scene(const arguments *args, kr_scene **scene, kr_error *error) {
    return load_scene_at(args, args->operands[0], scene, error);
}

kr_status load_scene_without_plugins(const arguments *args, kr_scene **scene, kr_error *error) {
    kr_status status = kr_scene_load(args->operands[0], scene, error);
    if (status == KR_OK)
        status = apply_changes(args, args->operands[0], *scene, error);
    return status == KR_OK ? kr_file_guard_add_scene(args->guard, *scene, error) : status;
}

kr_status set_scene_number(kr_scene *scene, const char *path, long long number, kr_error *error) {
    char text[NAME_SIZE];
    snprintf(text, sizeof text, "%lld", number);
    return kr_scene_set(scene, path, text, error);
}
