/* Finding and running Slang and the C++ compiler. */
#include "base/installation.h"
#include "base/process.h"
#include "slang/job.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The most that is read of what a compiler prints. */
enum { MAX_OUTPUT_BYTES = 64 << 20 };

#define HOW_TO_GET_SLANG                                                                           \
    "get it with `pip install slangpy`, or with `./run shaders` in keratin's source, or put "      \
    "slangc on the PATH, or set KERATIN_SLANG to it or to slangpy's folder"

/* Prints the folder of the package slangpy, without importing it. The first statement keeps Python
 * from running any file in the working folder. */
static const char FIND_SLANGPY[] =
    "import sys; sys.path = [p for p in sys.path if p]; import importlib.util as u; "
    "print(u.find_spec('slangpy').submodule_search_locations[0], end='')";

typedef KR_ARRAY(const char *) word_list;

static kr_status read_job_file(const kr_shader_job *job, const char *name, kr_bytes *bytes) {
    const char *path = kr_job_file(job, name);
    return path ? kr_file_read(path, MAX_OUTPUT_BYTES, job->arena, bytes, job->error)
                : kr_fail_memory(job->error);
}

/* Runs a command, whose output and errors go to files in the job's folder. */
static kr_status run(const kr_shader_job *job, const char *const *command, int *exit_status) {
    const char *output = kr_job_file(job, "output"), *errors = kr_job_file(job, "errors");
    return output && errors ? kr_process_run(command, output, errors, exit_status, job->error)
                            : kr_fail_memory(job->error);
}

/* Uses Slang's library through keratin's own stand-in for slangc. */
static kr_status use_library(kr_shader_job *job, const char *library) {
    char driver[KR_INSTALLED_PATH_SIZE];
    if (!kr_installed_path(KR_SLANG_DRIVER, driver) || access(driver, X_OK) != 0)
        return kr_fail_runtime(job->error, NULL,
                               "cannot find " KR_SLANG_DRIVER " beside keratin's library; install "
                               "keratin again");
    job->slang[0] = kr_arena_format(job->arena, "%s", driver);
    job->slang[1] = kr_arena_format(job->arena, "%s", library);
    return job->slang[0] && job->slang[1] ? KR_OK : kr_fail_memory(job->error);
}

/* Sets the job's `slang` if `place` is slangc, Slang's library, or a folder that holds either. */
static kr_status look_in(kr_shader_job *job, const char *place) {
    static const char *const PATTERNS[] = {"slangc", "bin/slangc", "libslang-compiler.so*"};
    const char *file = kr_file_problem(place) ? NULL : place;
    for (size_t i = 0; i < KR_COUNT(PATTERNS) && !file; i++) {
        const char *pattern = kr_arena_format(job->arena, "%s/%s", place, PATTERNS[i]);
        glob_t found;
        if (!pattern || glob(pattern, 0, NULL, &found) != 0)
            continue;
        file = kr_arena_format(job->arena, "%s", found.gl_pathv[0]);
        globfree(&found);
    }
    if (file && strstr(basename(file), ".so"))
        return use_library(job, file);
    job->slang[0] = file ? kr_arena_format(job->arena, "%s", file) : NULL;
    return KR_OK;
}

static kr_status look_for_slangc(kr_shader_job *job) {
    int status = 0;
    KR_TRY(run(job, (const char *[]){"slangc", "-v", NULL}, &status));
    job->slang[0] = status == 0 ? "slangc" : NULL;
    return KR_OK;
}

static kr_status look_for_slangpy(kr_shader_job *job) {
    int status = 0;
    kr_bytes folder;
    KR_TRY(run(job, (const char *[]){"python3", "-c", FIND_SLANGPY, NULL}, &status));
    KR_TRY(read_job_file(job, "output", &folder));
    return status == 0 ? look_in(job, folder.data) : KR_OK;
}

kr_status kr_find_slang(kr_shader_job *job) {
    const char *chosen = getenv("KERATIN_SLANG");
    if (chosen && chosen[0]) {
        KR_TRY(look_in(job, chosen));
        return job->slang[0] ? KR_OK
                             : kr_fail(job->error, job->path,
                                       "this shader needs Slang, which is not at KERATIN_SLANG "
                                       "(%s); " HOW_TO_GET_SLANG,
                                       chosen);
    }
    char beside_library[KR_INSTALLED_PATH_SIZE];
    if (kr_installed_path("keratin/slang", beside_library))
        KR_TRY(look_in(job, beside_library));
    if (!job->slang[0])
        KR_TRY(look_for_slangc(job));
    if (!job->slang[0])
        KR_TRY(look_for_slangpy(job));
    return job->slang[0]
               ? KR_OK
               : kr_fail(job->error, job->path,
                         "this shader needs Slang, which is not installed; " HOW_TO_GET_SLANG);
}

/* Runs a compiler, and reports its first error. `advice` says what to do if it cannot be run. */
static kr_status compile(const kr_shader_job *job, const char *const *command, const char *advice) {
    int status = 0;
    kr_bytes errors;
    KR_TRY(run(job, command, &status));
    if (status == 0)
        return KR_OK;
    KR_TRY(read_job_file(job, "errors", &errors));
    if (status != KR_PROCESS_NOT_FOUND)
        return kr_fail_with_diagnostics(job, errors.data);
    return kr_fail(job->error, job->path, "%s%s%.*s", advice, errors.size ? ": " : "",
                   (int)strcspn(errors.data, "\n"), errors.data);
}

static kr_status add_words(const kr_shader_job *job, word_list *command, const char *const *words) {
    for (; *words; words++)
        KR_TRY(KR_PUSH(job->arena, *command, *words, job->error));
    return KR_OK;
}

/* Includes are looked for beside the including file, beside the shader, and then in the folders of
 * KERATIN_SHADER_PATH. */
static kr_status add_include_folders(const kr_shader_job *job, word_list *command) {
    const char *own = kr_path_resolve(job->arena, job->absolute, "."),
               *more = getenv("KERATIN_SHADER_PATH");
    char *folders = kr_arena_format(job->arena, "%s", more ? more : ""), *rest = NULL;
    if (!own || !folders)
        return kr_fail_memory(job->error);
    KR_TRY(add_words(job, command, (const char *[]){"-I", own, NULL}));
    for (char *folder = strtok_r(folders, ":", &rest); folder; folder = strtok_r(NULL, ":", &rest))
        KR_TRY(add_words(job, command, (const char *[]){"-I", folder, NULL}));
    return KR_OK;
}

kr_status kr_run_slang(const kr_shader_job *job, const char *const *arguments) {
    word_list command = {0};
    const char *wrapper = kr_job_file(job, "wrapper.slang");
    if (!wrapper)
        return kr_fail_memory(job->error);
    KR_TRY(add_words(job, &command, (const char *[]){job->slang[0], job->slang[1], NULL}));
    KR_TRY(KR_PUSH(job->arena, command, wrapper, job->error));
    /* Either way, a matrix is stored column by column. Slang calls GLSL's columns rows. */
    const char *const glsl[] = {"-allow-glsl", "-matrix-layout-row-major", NULL},
                      *const others[] = {"-matrix-layout-column-major", NULL};
    KR_TRY(add_words(job, &command, job->language == KR_GLSL ? glsl : others));
    KR_TRY(add_include_folders(job, &command));
    KR_TRY(add_words(job, &command, arguments));
    KR_TRY(KR_PUSH(job->arena, command, NULL, job->error));
    return compile(job, command.items, "Slang cannot be run");
}

/* The shell only splits CXX into words, as make does. Slang's C++ breaks the aliasing rules, and
 * needs -O3 to inline its vectors. Without contraction, the library gives the same values on every
 * processor. */
kr_status kr_run_cxx(const kr_shader_job *job) {
    const char *source = kr_job_file(job, "glue.cpp"), *library = kr_job_file(job, "shader.so");
    if (!source || !library)
        return kr_fail_memory(job->error);
    const char *script = "LC_ALL=C exec ${CXX:-c++} -std=c++17 -O3 -fno-strict-aliasing "
                         "-fno-math-errno -ffp-contract=off -fno-semantic-interposition -fPIC "
                         "-shared -Werror=return-type \"$1\" -o \"$2\"";
    const char *const command[] = {"/bin/sh", "-c", script, "sh", source, library, NULL};
    return compile(job, command,
                   "this shader needs a C++ compiler; install g++, or set CXX to one");
}
