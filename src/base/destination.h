/* What an output's path leads to, and so how it has to be written. */
#pragma once

#include "base/error.h"

#include <limits.h>
#include <sys/stat.h>

/* The ways in which an output is written. */
typedef enum kr_destination_kind {
    KR_DESTINATION_NEW,   /* nothing is there yet, so a file is created */
    KR_DESTINATION_FILE,  /* a file or a folder, of which only a file can be replaced */
    KR_DESTINATION_STREAM /* a pipe, a device or an open descriptor, which is written into */
} kr_destination_kind;

/* The end of a path's symbolic links. */
typedef struct kr_destination {
    kr_destination_kind kind;
    char path[PATH_MAX]; /* its last name is no symbolic link, except for a stream */
    struct stat info;    /* of what is there; for a new file, of its folder */
    int descriptor;      /* the process's own, if a stream must be written through that; or -1 */
} kr_destination;

/* Follows symbolic links, even one whose target does not exist yet. Opens and changes nothing.
 * Returns 0, or the errno that says why the path leads nowhere. */
int kr_destination_find(const char *path, kr_destination *destination);

/* Whether two results of stat are of one file. */
static inline bool kr_is_same_inode(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}
