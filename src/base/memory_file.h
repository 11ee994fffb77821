/* Files that exist only in memory, for readers and programs that take a path. They leave nothing on
 * a disk, even if the process is killed. */
#pragma once

#include "base/file.h"

/* Makes a file with a copy of `contents`, which may be empty, and gives its path. The path holds in
 * this process and in kr_process_run's redirections, until the arena is freed. */
kr_status kr_memory_file_make(kr_bytes contents, kr_arena *arena, const char **path,
                              kr_error *error);
