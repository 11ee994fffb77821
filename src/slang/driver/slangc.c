/* A stand-in for Slang's `slangc`, for an installation that has only Slang's library, as the Python
 * package slangpy does. It is a program of its own, so that a crash in the compiler harms nothing.
 *
 *     slangc-VERSION LIBRARY ARGUMENT...
 *
 * It declares the few functions that it needs of slang.h and slang-deprecated.h, so that keratin
 * builds without Slang. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* The exit statuses besides 0. */
enum { COMPILE_ERROR = 1, NO_COMPILER = 127 };

/* SlangGlobalSessionDesc. */
typedef struct session_description {
    uint32_t size, api_version, min_language_version;
    bool enable_glsl;
    uint32_t reserved[16];
} session_description;

/* Gives a function of the library, or ends the program. */
static void *require(void *library, const char *name) {
    void *function = library ? dlsym(library, name) : NULL;
    if (function)
        return function;
    fprintf(stderr, "%s\n", dlerror());
    exit(NO_COMPILER);
}

static void print_diagnostic(const char *message, void *stream) {
    fputs(message, stream);
}

int main(int argc, const char **argv) {
    if (argc < 2) {
        fputs("This program is for keratin to run.\n", stderr);
        return NO_COMPILER;
    }
    void *library = dlopen(argv[1], RTLD_NOW);
    int32_t (*create_session)(const session_description *, void **) =
        require(library, "slang_createGlobalSession2");
    void *(*create_request)(void *) = require(library, "spCreateCompileRequest");
    void (*set_callback)(void *, void (*)(const char *, void *), const void *) =
        require(library, "spSetDiagnosticCallback");
    /* In this mode, the option -o writes its file. The function has a C++ name. */
    void (*set_command_line_mode)(void *) =
        require(library, "_Z28spSetCommandLineCompilerModePN5slang15ICompileRequestE");
    int32_t (*read_arguments)(void *, const char *const *, int) =
        require(library, "spProcessCommandLineArguments");
    int32_t (*compile)(void *) = require(library, "spCompile");

    const session_description description = {sizeof description, .min_language_version = 2025,
                                             .enable_glsl = true};
    void *session = NULL;
    if (create_session(&description, &session) < 0) {
        fputs("Slang could not start\n", stderr);
        return NO_COMPILER;
    }
    void *request = create_request(session);
    set_callback(request, print_diagnostic, stderr);
    set_command_line_mode(request);
    return read_arguments(request, argv + 2, argc - 2) < 0 || compile(request) < 0 ? COMPILE_ERROR
                                                                                   : EXIT_SUCCESS;
}
