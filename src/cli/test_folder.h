/* The files of a folder of golden tests: the scene NAME.json has the golden golden/NAME.exr. */
#pragma once

#include "cli/cli.h"

#include <dirent.h>

/* Some names of files in one folder, in alphabetical order. */
typedef struct file_names {
    struct dirent **entries;
    int count;
} file_names;

/* A folder of scenes, or one scene of it. */
typedef struct test_folder {
    char prefix[PATH_SIZE]; /* the folder with a final slash; empty for the current one */
    const char *only_scene; /* the name of the one scene to test, or NULL */
    file_names scenes, goldens;
} test_folder;

/* Lists the folder or the scene at `path`. Close it even after a failure. */
kr_status test_folder_open(const char *path, test_folder *folder, kr_error *error);

/* Frees the lists. */
void test_folder_close(test_folder *folder);

/* The number of files that may be scenes. */
int test_scene_count(const test_folder *folder);

/* The name of one of them. */
const char *test_scene_name(const test_folder *folder, int index);

/* The path of a file in the folder. */
const char *test_file_path(const test_folder *folder, const char *name, char path[PATH_SIZE]);

/* The name of a scene's picture, which no other scene shares. */
const char *test_picture_name(const char *scene_name, char name[PATH_SIZE]);

/* The path of a scene's golden. */
const char *test_golden_path(const test_folder *folder, const char *scene_name,
                             char path[PATH_SIZE]);

/* Whether no file of the folder has the golden with this index in `goldens`. */
bool test_golden_is_orphaned(const test_folder *folder, int index);
