/* Importing USD. Pixar's library needs a newer C++ runtime than this process may have, so the
 * importer is Python code (python/keratin/usd), which runs as a child process. */
#pragma once

#include "base/file.h"
#include "import/imported_scene.h"

/* Runs the importer, and fills `scene` from its reply. */
kr_status kr_usd_import(const kr_import_request *request, kr_imported_scene *scene);

/* Fills `scene` from the importer's reply about the file `path`, which must be aligned to 8
 * bytes. python/keratin/usd/reply.py describes it (reply.c). */
kr_status kr_usd_read_reply(const char *path, kr_bytes reply, kr_imported_scene *scene);
