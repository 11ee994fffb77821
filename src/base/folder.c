#include "base/folder.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

kr_status kr_folder_make(const char *path, kr_error *error) {
    char name[PATH_MAX];
    if (!path[0] || snprintf(name, sizeof name, "%s/", path) >= PATH_MAX)
        return kr_fail(error, path, "a folder's name is empty, or too long");
    bool made = true;
    for (char *slash = name; made && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        made = mkdir(name, 0777) == 0 || errno == EEXIST;
        *slash = '/';
    }
    if (made && access(name, W_OK | X_OK) == 0)
        return KR_OK;
    bool is_full = errno == ENOSPC || errno == EDQUOT;
    kr_error_set(error, path, 0, "cannot write in this folder: %s", strerror(errno));
    return is_full ? KR_ERROR_RUNTIME : KR_ERROR_INPUT;
}

kr_status kr_folder_make_in_cache(const char *name, kr_arena *arena, const char **path,
                                  kr_error *error) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (cache && cache[0] == '/')
        *path = kr_arena_format(arena, "%s/keratin/%s", cache, name);
    else if (home && home[0])
        *path = kr_arena_format(arena, "%s/.cache/keratin/%s", home, name);
    else
        return kr_fail(error, NULL, "HOME is not set");
    return *path ? kr_folder_make(*path, error) : kr_fail_memory(error);
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *place) {
    (void)info, (void)type, (void)place;
    remove(path);
    return 0;
}

/* Removes a folder without following links, and frees its path. */
static void remove_folder(void *path) {
    const int max_open_folders = 8;
    nftw(path, remove_entry, max_open_folders, FTW_DEPTH | FTW_PHYS);
    free(path);
}

kr_status kr_folder_make_temporary(const char *parent, kr_arena *arena, const char **path,
                                   kr_error *error) {
    parent = parent ? parent : getenv("TMPDIR");
    parent = parent && parent[0] ? parent : P_tmpdir;
    char *name = NULL;
    if (asprintf(&name, "%s/keratin-XXXXXX", parent) < 0)
        return kr_fail_memory(error);
    if (!mkdtemp(name)) {
        kr_error_set(error, parent, 0, "cannot write in this folder: %s", strerror(errno));
        free(name);
        return KR_ERROR_INPUT;
    }
    *path = name;
    return kr_arena_adopt(arena, name, remove_folder, error);
}
