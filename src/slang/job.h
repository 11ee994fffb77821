/* One compilation of a shader, and its steps. Private to this folder. */
#pragma once

#include "base/file.h"
#include "slang/slang.h"

#include <cJSON.h>

typedef enum kr_shader_language { KR_HLSL, KR_GLSL, KR_SLANG } kr_shader_language;

/* A uniform whose declaration has an initial value. */
typedef struct kr_initial_value {
    const char *name, *type, *expression;
    int size; /* the components of a number or a vector, or 0 for any other type */
} kr_initial_value;

typedef struct kr_shader_job {
    kr_arena *arena;
    kr_error *error;
    const char *path;     /* of the user's file, as they gave it */
    const char *absolute; /* the same file, from the root */
    kr_shader_language language;
    const char *folder;   /* a temporary one, for the files of the steps */
    const char *slang[2]; /* the command that runs Slang; the second word may be NULL */
    /* From kr_scan_declarations. */
    bool has_shade, has_sky;
    KR_ARRAY(kr_initial_value) initial_values;
    /* Slang's C++ target crashes on GLSL's global `in` and `out` variables. For a shader that has
     * any, this is its preprocessed text, with plain variables in their place. Otherwise NULL. */
    const char *without_varyings;
    KR_ARRAY(const char *) unset_inputs; /* the `in` variables that the adapter does not assign */
} kr_shader_job;

/* The texts that the build embeds: prelude.slang, preamble.inc, runtime.inc and keratin/plugin.h.
 */
extern const char kr_slang_prelude[], kr_slang_preamble[], kr_slang_runtime[],
    kr_slang_plugin_header[];

/* The path of a file in the job's folder, or NULL if memory runs out. */
static inline const char *kr_job_file(const kr_shader_job *job, const char *name) {
    return kr_arena_format(job->arena, "%s/%s", job->folder, name);
}

/* Sets the job's `slang`, or says how to get Slang (toolchain.c). */
kr_status kr_find_slang(kr_shader_job *job);

/* Runs Slang on the job's file "wrapper.slang", with further arguments that end with NULL. Its
 * standard output goes to the job's file "output" (toolchain.c). */
kr_status kr_run_slang(const kr_shader_job *job, const char *const *arguments);

/* Builds the job's file "glue.cpp" into its file "shader.so" (toolchain.c). */
kr_status kr_run_cxx(const kr_shader_job *job);

/* Reports the first error that a compiler has printed, at its file and line (diagnostics.c). */
kr_status kr_fail_with_diagnostics(const kr_shader_job *job, const char *text);

/* Finds the adapter's functions and the uniforms' initial values in the preprocessed shader, whose
 * tokens are separated by spaces. It writes into that text (declarations.c). */
kr_status kr_scan_declarations(kr_shader_job *job, char *tokens);

/* Writes the prelude and the user's file, or else the text `preprocessed`. It then writes the entry
 * points for the declarations that have been scanned so far (wrapper.c). */
void kr_write_wrapper(const kr_shader_job *job, const char *preprocessed, FILE *stream);

/* Writes the C++ of the plugin, from Slang's reflection and the C++ that it generated (glue.c). */
kr_status kr_write_glue(const kr_shader_job *job, const cJSON *json, const char *generated,
                        FILE *stream);
