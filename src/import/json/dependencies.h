/* Finding the files that a scene depends on without loading them, so that outputs can be checked
 * against them before any work is done. */
#pragma once

#include "schema/document.h"

/* The files of any number of scenes. Start from `kr_dependencies_start`. */
typedef struct kr_dependencies {
    kr_file_list files;
    kr_file_list searched; /* the meshes and materials already searched for further files */
} kr_dependencies;

/* An empty set, whose memory will belong to `arena`. */
kr_dependencies kr_dependencies_start(kr_arena *arena);

/* Adds the files of a scene or a material. These are its plugins, and every file that it names at
 * any frame. For its current frame, they also include the MTL libraries of its meshes, and the
 * textures of MTL and MaterialX files. The current frame's files are added even if they are
 * missing. A mistake in the scene is left for loading to report, and does not stop the search. */
kr_status kr_dependencies_add(kr_dependencies *dependencies, const kr_document *document,
                              kr_error *error);

/* A callback that receives a JSON string that names a file, and may change it. */
typedef kr_status (*kr_file_visitor)(void *context, cJSON *name);

/* Visits each string in or under `node` that names a file: the value of a key "file" or "import",
 * or a keyframe of a track that sets one. Stops at the first failure. */
kr_status kr_json_visit_files(cJSON *node, kr_file_visitor visit, void *context);
