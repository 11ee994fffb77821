/* Finding the image files that a MaterialX document names. */
#pragma once

#include "bsdf/openpbr/materialx/document.h"

typedef struct kr_mtlx_tile {
    const char *path; /* as the document would write it: absolute, or relative to its folder */
    int column, row;  /* the tile covers u from `column` and v from `row`, for one unit each */
} kr_mtlx_tile;

typedef struct kr_mtlx_files {
    KR_ARRAY(kr_mtlx_tile) tiles; /* at least one, in the order of their names */
    bool is_tiled;                /* the name has <UDIM> or <UVTILE> in it */
} kr_mtlx_files;

/* The files that the `value` of `port` names, after its `fileprefix`. They are looked for from the
 * document's folder, and then from the folder above it, where a project keeps its textures beside
 * its materials. Failing that, the name is taken for one that another machine wrote, as
 * `kr_path_find` does. A single file that is nowhere keeps the name as it is written. */
kr_status kr_mtlx_find_files(const kr_mtlx *file, const xmlNode *port, kr_arena *arena,
                             kr_mtlx_files *files);
