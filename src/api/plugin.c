/* Loading a shader from a shared library, or from source that is compiled to one. */
#include "api/run.h"
#include "base/file.h"
#include "slang/slang.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* A library that has been loaded. None is ever unloaded, since renderers and copies of a scene keep
 * its shader. */
typedef struct loaded_library {
    struct loaded_library *next;
    const void *handle;   /* from dlopen */
    kr_checksum checksum; /* of its file, when it was first loaded */
} loaded_library;

static loaded_library *loaded_libraries;
static pthread_mutex_t loaded_libraries_lock = PTHREAD_MUTEX_INITIALIZER;

/* Finds the record of a library, or makes one with this checksum. NULL if memory runs out. */
static const loaded_library *find_or_record(const void *handle, kr_checksum checksum) {
    pthread_mutex_lock(&loaded_libraries_lock);
    loaded_library *found = loaded_libraries;
    while (found && found->handle != handle)
        found = found->next;
    if (!found && (found = malloc(sizeof *found))) {
        *found = (loaded_library){loaded_libraries, handle, checksum};
        loaded_libraries = found;
    }
    pthread_mutex_unlock(&loaded_libraries_lock);
    return found;
}

/* For a name that it has loaded before, dlopen gives the old code. Pictures would then be recorded
 * as made by the new file, so a file that has changed is refused. */
static kr_status check_unchanged(const void *handle, const char *path, kr_error *error) {
    kr_checksum now;
    KR_TRY(kr_file_checksum(path, &now, error));
    const loaded_library *first = find_or_record(handle, now);
    if (!first)
        return kr_fail_memory(error);
    if (first->checksum.size != now.size || first->checksum.crc != now.crc)
        return kr_fail(error, path,
                       "the plugin has changed since this process loaded it; start again, or give "
                       "the new one another name");
    return KR_OK;
}

/* Adds the shader of the library at `path`. Errors name the file `shown`. */
static kr_status load_library(kr_scene *scene, const char *path, const char *shown,
                              kr_error *error) {
    char name[KR_PATH_SIZE]; /* has a slash, so that dlopen does not search the system's folders */
    snprintf(name, sizeof name, "%s%s", strchr(path, '/') ? "" : "./", path);
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return kr_fail(error, NULL,
                       "cannot load the plugin, which must be a shared library or a .hlsl, .glsl "
                       "or .slang file: %s",
                       dlerror());
    const kr_shader *shader = dlsym(library, "keratin_shader");
    if (!kr_is_shader_source(shown))
        KR_TRY(check_unchanged(library, path, error));
    if (!shader)
        return kr_fail(error, shown, "it does not define keratin_shader");
    kr_status status = kr_scene_add_shader(scene, shader, error);
    if (status != KR_OK)
        snprintf(error->file, sizeof error->file, "%s", shown);
    return status;
}

/* The scene's assets are the source and its includes, and not the cached library. */
static kr_status load_source(kr_scene *scene, const char *path, kr_arena *scratch,
                             kr_error *error) {
    kr_compiled_shader compiled;
    KR_TRY(kr_shader_compile(path, scratch, &compiled, error));
    KR_TRY(load_library(scene, compiled.library, path, error));
    for (size_t i = 0; i < compiled.sources.paths.count; i++)
        KR_TRY(kr_scene_add_asset(scene, i ? compiled.sources.paths.items[i] : path, error));
    return KR_OK;
}

kr_status kr_scene_load_plugin(kr_scene *scene, const char *path, kr_error *error) {
    KR_REQUIRE(scene, path);
    if (!kr_is_shader_source(path)) {
        KR_TRY(load_library(scene, path, path, error));
        return kr_scene_add_asset(scene, path, error);
    }
    kr_arena scratch = {0};
    kr_status status = load_source(scene, path, &scratch, error);
    kr_arena_free(&scratch);
    return status;
}
