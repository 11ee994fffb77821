#include "base/guard.h"

#include "base/destination.h"
#include "base/file.h"

#include <string.h>

/* A file under the first name by which the run knows it. */
typedef struct kr_guarded_file {
    const char *path;
    const char *role; /* as for `kr_guard_add_input`; NULL for an output */
} kr_guarded_file;

/* Room for two 64-bit numbers in hexadecimal, their separators and a file's name. */
enum { KEY_SIZE = 2 * 17 + NAME_MAX + 1 };

/* Makes a text that is the same for all paths to one file: its device and inode, or for a new file
 * its folder's and its name. False for a path that leads nowhere, and for a character device, such
 * as a terminal, which holds nothing to lose. */
static bool make_key(const char *path, char key[KEY_SIZE]) {
    kr_destination at;
    if (kr_destination_find(path, &at) != 0 || S_ISCHR(at.info.st_mode))
        return false;
    snprintf(key, KEY_SIZE, "%jx/%jx/%.*s", (uintmax_t)at.info.st_dev, (uintmax_t)at.info.st_ino,
             NAME_MAX, at.kind == KR_DESTINATION_NEW ? basename(at.path) : "");
    return true;
}

static kr_status refuse(kr_guarded_file earlier, kr_guarded_file later, kr_error *error) {
    kr_guarded_file output = later.role ? earlier : later, other = later.role ? later : earlier;
    const char *role = other.role ? other.role : "another output";
    if (strcmp(output.path, other.path) == 0)
        return kr_fail(error, output.path, "the output would replace %s; give it another name",
                       role);
    return kr_fail(error, output.path, "the output would replace %s, \"%s\"; give it another name",
                   role, other.path);
}

/* Whether the file still has this key. Another process, such as a task on a farm, may have replaced
 * it since it was noted, and its inode may then have gone to another file. */
static bool has_key(kr_guarded_file file, const char *key) {
    char now[KEY_SIZE];
    return make_key(file.path, now) && strcmp(now, key) == 0;
}

static kr_status add(kr_guard *g, kr_guarded_file file, kr_error *error) {
    char key[KEY_SIZE];
    if (!make_key(file.path, key))
        return KR_OK;
    size_t index = kr_names_find(&g->keys, key);
    kr_guarded_file *known = index == KR_NOT_FOUND ? NULL : &g->files.items[index];
    if (known && has_key(*known, key))
        return known->role && file.role ? KR_OK : refuse(*known, file, error);
    file.path = kr_arena_format(&g->arena, "%s", file.path);
    const char *kept_key = kr_arena_format(&g->arena, "%s", key);
    if (!file.path || !kept_key)
        return kr_fail_memory(error);
    if (known) {
        *known = file;
        return KR_OK;
    }
    KR_TRY(KR_PUSH(&g->arena, g->files, file, error));
    return kr_names_add(&g->keys, &g->arena, kept_key, g->files.count - 1, error);
}

kr_status kr_guard_add_input(kr_guard *guard, const char *path, const char *role, kr_error *error) {
    return add(guard, (kr_guarded_file){path, role}, error);
}

kr_status kr_guard_add_output(kr_guard *guard, const char *path, kr_error *error) {
    KR_TRY(kr_file_check_writable(path, error));
    return add(guard, (kr_guarded_file){path, NULL}, error);
}
