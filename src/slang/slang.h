/* Turning a user's HLSL, GLSL or Slang into a plugin's shared library (docs/shaders.md).
 *
 * Slang translates the shader to C++, and the system's C++ compiler builds that. Both run as child
 * processes. The steps are:
 *
 * 1. Slang preprocesses the file, and declarations.c finds in it what reflection does not report.
 * 2. wrapper.c writes the entry points around it. Slang compiles them, and reflects the uniforms.
 * 3. glue.c writes the C++ that makes those a kr_shader.
 * 4. The library is built, and cached by the contents of every file that went into it. */
#pragma once

#include "base/file_list.h"

#include <stdbool.h>

/* Whether a path has the extension of a shader's source. */
bool kr_is_shader_source(const char *path);

/* A shader that has been compiled. */
typedef struct kr_compiled_shader {
    const char *library;  /* its path; the file lasts at least as long as the arena */
    kr_file_list sources; /* the shader's own file, and those that it includes */
} kr_compiled_shader;

/* Finds a shader's library in the user's cache, or else compiles it. An error in the shader names
 * the user's file and line. */
kr_status kr_shader_compile(const char *path, kr_arena *arena, kr_compiled_shader *compiled,
                            kr_error *error);
