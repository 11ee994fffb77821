/* Loading the OpenImageIO module on first use, and forwarding calls to it. */
#include "image/oiio.h"

#include "base/installation.h"
#include "image/oiio_module/exports.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#ifdef KR_SANITIZED
#include <sanitizer/lsan_interface.h>
#endif

/* The module's functions, or NULL until it is loaded. It is never unloaded, since images point to
 * its strings. */
static const kr_oiio_exports *_Atomic module;

/* Held while the module is being loaded. */
static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;

static void lock_loading(void) {
    pthread_mutex_lock(&loading);
}

static void unlock_loading(void) {
    pthread_mutex_unlock(&loading);
}

/* A fork waits for a load in progress, which the child could neither finish nor use. */
__attribute__((constructor)) static void make_forks_wait(void) {
    pthread_atfork(lock_loading, unlock_loading, unlock_loading);
}

/* KR_OIIO_MODULE is the module's path from the library's folder, as the build lays them out. */
static kr_status find_module(char path[KR_INSTALLED_PATH_SIZE], kr_error *error) {
    if (!kr_installed_path(KR_OIIO_MODULE, path))
        return kr_fail_runtime(error, NULL,
                               "cannot find the image module: keratin's library was moved or "
                               "deleted while it was in use");
    const char *problem = kr_file_problem(path);
    return problem ? kr_fail_runtime(error, path,
                                     "cannot load keratin's module for image files: %s; install "
                                     "keratin again, or copy the module with the library",
                                     problem)
                   : KR_OK;
}

/* Whether `ulimit -v` or `ulimit -d` is in force. */
static bool has_memory_limit(void) {
    struct rlimit address_space, data;
    return getrlimit(RLIMIT_AS, &address_space) == 0 && getrlimit(RLIMIT_DATA, &data) == 0 &&
           (address_space.rlim_cur != RLIM_INFINITY || data.rlim_cur != RLIM_INFINITY);
}

/* Lazy binding spares resolving the many functions that are never called. Some of OpenImageIO's
 * dependencies, such as log4cplus, allocate a few kilobytes for the thread that loads them, and
 * never free those. The leak sanitizer is told to overlook what they allocate while they load. */
static void *open_library(const char *path) {
#ifdef KR_SANITIZED
    __lsan_disable();
#endif
    void *handle = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
#ifdef KR_SANITIZED
    __lsan_enable();
#endif
    return handle;
}

static kr_status open_module(kr_error *error) {
    char path[KR_INSTALLED_PATH_SIZE];
    KR_TRY(find_module(path, error));
    void *handle = open_library(path);
    __typeof__(kr_oiio_module_init) *init = NULL;
    if (!handle || !(*(void **)&init = dlsym(handle, "kr_oiio_module_init")))
        return kr_fail_runtime(
            error, path, "cannot load keratin's module for image files: %s%s", dlerror(),
            has_memory_limit() ? "; the process may be out of memory, under its ulimit" : "");
    module = init();
    return module ? KR_OK : kr_fail_memory(error);
}

kr_status kr_oiio_load(kr_error *error) {
    lock_loading();
    kr_status status = module ? KR_OK : open_module(error);
    unlock_loading();
    return status;
}

/* A failure is not kept, because the module's first user tries again and reports it. */
static void load_quietly(void *unused) {
    (void)unused;
    kr_error ignored;
    kr_oiio_load(&ignored);
}

static void *load_in_background(void *unused) {
    load_quietly(unused);
    return NULL;
}

/* The C++ ABI's way to register the destructor of a thread_local object. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
extern void *__dso_handle;
int __cxa_thread_atexit(void (*destructor)(void *), void *object, void *library);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

/* An exit must not destroy the static objects of some libraries while others are still being
 * initialised. An atexit handler would wait too late, after the destructors that the load has
 * registered so far. The destructors of the exiting thread run before all of those. */
kr_status kr_oiio_start_loading(kr_error *error) {
    static _Thread_local bool has_started;
    char path[KR_INSTALLED_PATH_SIZE];
    pthread_t thread;
    if (module || has_started)
        return KR_OK;
    if (has_memory_limit())
        return kr_oiio_load(error);
    KR_TRY(find_module(path, error));
    has_started = __cxa_thread_atexit(load_quietly, NULL, &__dso_handle) == 0;
    if (has_started && pthread_create(&thread, NULL, load_in_background, NULL) == 0)
        pthread_detach(thread);
    return KR_OK;
}

bool kr_oiio_knows(const char *path) {
    kr_error ignored;
    return kr_oiio_load(&ignored) != KR_OK || module->knows(path);
}

kr_status kr_oiio_decode(const char *path, const kr_bytes *dds, kr_channel_range range,
                         kr_arena *arena, kr_raster *raster, kr_error *error) {
    KR_TRY(kr_oiio_load(error));
    return module->decode(path, dds, range, arena, raster, error);
}

kr_status kr_oiio_encode(const char *path, const kr_raster *raster, kr_output_format format,
                         kr_arena *arena, kr_encoded_file *encoded, kr_error *error) {
    KR_TRY(kr_oiio_load(error));
    return module->encode(path, raster, format, arena, encoded, error);
}

kr_status kr_oiio_write(const char *path, const kr_raster *raster, kr_error *error) {
    kr_output_format format = raster->depth == KR_DEPTH_8 ? KR_OUTPUT_PNG : KR_OUTPUT_EXR;
    kr_arena scratch = {0};
    kr_encoded_file encoded;
    kr_status status = kr_oiio_encode(path, raster, format, &scratch, &encoded, error);
    if (status == KR_OK)
        status = kr_file_write_chunks(path, encoded.chunks, encoded.count, error);
    kr_arena_free(&scratch);
    return status;
}

kr_status kr_oiio_draw_text(const char *text, int size, int width, int height, float *coverage,
                            kr_error *error) {
    KR_TRY(kr_oiio_load(error));
    return module->draw_text(text, size, width, height, coverage, error);
}
