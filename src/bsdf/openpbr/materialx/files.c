/* Searching for a MaterialX document's image files. */
#include "bsdf/openpbr/materialx/files.h"

#include "base/file.h"
#include "image/udim_files.h"

#include <string.h>

/* The ways in which a path is tried, in order: from the document's folder, from the folder above
 * that, and as a path that another machine wrote. */
typedef enum search { AS_WRITTEN, FROM_ABOVE, MOVED, SEARCH_COUNT } search;

static bool is_absolute(const char *path) {
    return path[0] == '/';
}

/* `path` under one of the searches, as the document would write it. NULL if memory runs out. */
static const char *candidate(const kr_mtlx *file, const char *path, search how, kr_arena *arena) {
    if (how == AS_WRITTEN)
        return path;
    if (how == FROM_ABOVE)
        return is_absolute(path) ? path : kr_arena_format(arena, "../%s", path);
    const char *found = kr_path_find(arena, file->path, path);
    size_t folder = (size_t)(basename(file->path) - file->path);
    return found && strncmp(found, file->path, folder) == 0 ? found + folder : found;
}

/* Sets `*found` to `path` under one of the searches, if a file or a tile is there. A UDIM set has
 * no file of its own name, so it is its folder that is searched for. */
static kr_status try_search(const kr_mtlx *file, const char *path, search how, kr_arena *arena,
                            const char **found) {
    const char *name = kr_udim_is_pattern(path) ? basename(path) : path + strlen(path);
    const char *start = kr_arena_format(arena, "%.*s", (int)(name - path), path);
    start = start ? candidate(file, start, how, arena) : NULL;
    const char *tried = start ? kr_arena_format(arena, "%s%s", start, name) : NULL;
    const char *resolved = tried ? kr_path_resolve(arena, file->path, tried) : NULL;
    if (!resolved)
        return kr_fail_memory(file->error);
    kr_udim_files tiles;
    KR_TRY(kr_udim_list(resolved, arena, &tiles, file->error));
    *found = tiles.count || !kr_file_problem(resolved) ? tried : NULL;
    return KR_OK;
}

kr_status kr_mtlx_find_file(const kr_mtlx *file, const xmlNode *port, kr_arena *arena,
                            const char **path) {
    char *written = kr_arena_format(arena, "%s%s", kr_mtlx_inherited(port, "fileprefix"),
                                    kr_mtlx_attribute(port, "value"));
    if (!written)
        return kr_fail_memory(file->error);
    for (char *slash = written; (slash = strchr(slash, '\\'));)
        *slash = '/';
    *path = NULL;
    for (search how = AS_WRITTEN; how < SEARCH_COUNT && !*path; how++)
        KR_TRY(try_search(file, written, how, arena, path));
    if (!*path && kr_udim_is_pattern(written))
        return kr_mtlx_refuse(file, port, "there is no tile of \"%s\"", written);
    *path = *path ? *path : written;
    return KR_OK;
}
