/* Creating the folders that outputs, cached files and temporary files go into. */
#pragma once

#include "base/arena.h"

/* Creates a folder and any missing parents. It may exist already, but it must be writable. */
kr_status kr_folder_make(const char *path, kr_error *error);

/* Creates the folder `name` in keratin's part of the user's cache, as the XDG Base Directory
 * Specification places that, and gives its path. */
kr_status kr_folder_make_in_cache(const char *name, kr_arena *arena, const char **path,
                                  kr_error *error);

/* Creates a new, private folder in `parent`, or in the system's temporary folder if that is NULL.
 * Freeing the arena removes it, with all that it holds. */
kr_status kr_folder_make_temporary(const char *parent, kr_arena *arena, const char **path,
                                   kr_error *error);
