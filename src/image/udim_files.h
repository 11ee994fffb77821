/* Finding the files of a UDIM set, from a name such as "skin.<UDIM>.png". Each file is a tile,
 * which covers one unit square of UV space. */
#pragma once

#include "base/file_list.h"

/* Mari's numbering: a tile's number is 1001 + column + 10 row. */
enum { KR_FIRST_UDIM = 1001, KR_UDIM_COLUMNS = 10, KR_LAST_UDIM = 9999 };

/* One file of a set. It covers u from `column` and v from `row`, for one unit each. */
typedef struct kr_udim_file {
    const char *path;
    int column, row;
} kr_udim_file;

typedef KR_ARRAY(kr_udim_file) kr_udim_files;

/* Whether a path stands for a set. Its name then has <UDIM>, or <UVTILE> for "u1_v1", in any letter
 * case, and no file has that very name. */
bool kr_udim_is_pattern(const char *path);

/* Lists the files of a set, in the order of their names. If none has the name exactly, any letter
 * case will do. The list may be empty. */
kr_status kr_udim_list(const char *pattern, kr_arena *arena, kr_udim_files *files, kr_error *error);

/* Adds an image's file to a list, or each file of its UDIM set. */
kr_status kr_file_list_add_image(kr_file_list *list, const char *path, kr_error *error);
