/* Finding the image files that a MaterialX document names. */
#pragma once

#include "bsdf/openpbr/materialx/document.h"

/* Finds the file or the UDIM set that the `value` of `port` names, after its `fileprefix`. It is
 * looked for from the document's folder, and then from the folder above it, where a project keeps
 * its textures beside its materials. Failing that, the name is taken for one that another machine
 * wrote, as `kr_path_find` does. The result is absolute, or relative to the document's folder. A
 * file that is nowhere keeps the name as it is written. */
kr_status kr_mtlx_find_file(const kr_mtlx *file, const xmlNode *port, kr_arena *arena,
                            const char **path);
