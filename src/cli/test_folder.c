#include "cli/test_folder.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool has_extension(const struct dirent *entry, const char *extension) {
    const char *dot = strrchr(entry->d_name, '.');
    return entry->d_name[0] != '.' && dot && strcasecmp(dot, extension) == 0;
}

static int is_json(const struct dirent *entry) {
    return has_extension(entry, ".json") || has_extension(entry, ".jsonc");
}

static int is_exr(const struct dirent *entry) {
    return has_extension(entry, ".exr");
}

kr_status test_folder_open(const char *path, test_folder *folder, kr_error *error) {
    struct stat file;
    if (stat(path, &file) != 0)
        return usage_error(error, "%s: cannot find this folder or scene: %s", path,
                           strerror(errno));
    if (!S_ISDIR(file.st_mode)) {
        folder->only_scene = basename(path);
        snprintf(folder->prefix, PATH_SIZE, "%.*s", (int)(folder->only_scene - path), path);
        return KR_OK;
    }
    snprintf(folder->prefix, PATH_SIZE, "%s%s", path, basename(path)[0] ? "/" : "");
    folder->scenes.count = scandir(path, &folder->scenes.entries, is_json, alphasort);
    if (folder->scenes.count < 0)
        return usage_error(error, "%s: cannot list the folder: %s", path, strerror(errno));
    char goldens[PATH_SIZE];
    test_file_path(folder, "golden", goldens);
    int count = scandir(goldens, &folder->goldens.entries, is_exr, alphasort);
    folder->goldens.count = count > 0 ? count : 0;
    return KR_OK;
}

static void free_names(const file_names *names) {
    for (int i = 0; i < names->count; i++)
        free(names->entries[i]);
    free((void *)names->entries);
}

void test_folder_close(test_folder *folder) {
    free_names(&folder->scenes);
    free_names(&folder->goldens);
}

int test_scene_count(const test_folder *folder) {
    return folder->only_scene ? 1 : folder->scenes.count;
}

const char *test_scene_name(const test_folder *folder, int index) {
    return folder->only_scene ? folder->only_scene : folder->scenes.entries[index]->d_name;
}

const char *test_file_path(const test_folder *folder, const char *name, char path[PATH_SIZE]) {
    snprintf(path, PATH_SIZE, "%.*s%.*s", PATH_SIZE - 2 * NAME_SIZE, folder->prefix,
             2 * NAME_SIZE - 1, name);
    return path;
}

const char *test_picture_name(const char *scene_name, char name[PATH_SIZE]) {
    char stem[NAME_SIZE];
    const char *dot = strrchr(scene_name, '.');
    bool is_plain = dot && strcmp(dot, ".json") == 0;
    snprintf(name, PATH_SIZE, "%s.exr", is_plain ? stem_of(scene_name, stem) : scene_name);
    return name;
}

const char *test_golden_path(const test_folder *folder, const char *scene_name,
                             char path[PATH_SIZE]) {
    char picture[PATH_SIZE], name[PATH_SIZE + sizeof "golden/"];
    snprintf(name, sizeof name, "golden/%s", test_picture_name(scene_name, picture));
    return test_file_path(folder, name, path);
}

bool test_golden_is_orphaned(const test_folder *folder, int index) {
    char picture[PATH_SIZE];
    for (int i = 0; i < folder->scenes.count; i++)
        if (strcmp(test_picture_name(test_scene_name(folder, i), picture),
                   folder->goldens.entries[index]->d_name) == 0)
            return false;
    return true;
}
