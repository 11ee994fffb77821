#include "base/installation.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Its address tells the dynamic linker which file this code is in. */
static const char ANCHOR = 0;

/* Finds the real path of the shared library or program that holds this code. The dynamic linker's
 * "origin" is an absolute folder even if the library was found by a relative path. */
static bool find_own_file(char path[PATH_MAX]) {
    Dl_info info;
    struct link_map *map = NULL;
    char origin[PATH_MAX], loaded[2 * PATH_MAX];
    if (!dladdr1(&ANCHOR, &info, (void **)&map, RTLD_DL_LINKMAP))
        return false;
    if (!map->l_name[0])
        return realpath("/proc/self/exe", path);
    if (dlinfo(map, RTLD_DI_ORIGIN, origin) != 0)
        return false;
    snprintf(loaded, sizeof loaded, "%s/%s", origin, basename(map->l_name));
    return realpath(loaded, path);
}

bool kr_installed_path(const char *name, char path[KR_INSTALLED_PATH_SIZE]) {
    if (!find_own_file(path))
        return false;
    snprintf(strrchr(path, '/') + 1, NAME_MAX, "%s", name);
    return true;
}
