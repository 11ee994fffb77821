/* Finding the files that are installed beside keratin's library. */
#pragma once

#include <limits.h>
#include <stdbool.h>

/* Room for the path of such a file. */
enum { KR_INSTALLED_PATH_SIZE = PATH_MAX + NAME_MAX };

/* Gives the absolute path of `name`, which is relative to the library's folder. Returns false if
 * the library was moved or deleted while it was in use. */
bool kr_installed_path(const char *name, char path[KR_INSTALLED_PATH_SIZE]);
