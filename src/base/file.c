/* Reading whole files, and resolving paths. Writing is in replace.c. */
#include "base/file.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

const char *kr_file_problem(const char *path) {
    struct stat info;
    if (stat(path, &info) != 0 || access(path, R_OK) != 0)
        return strerror(errno);
    if (S_ISDIR(info.st_mode))
        return "it is a folder";
    return S_ISREG(info.st_mode) ? NULL : "it is not a regular file";
}

static kr_status read_stream(FILE *stream, const char *path, size_t limit, kr_arena *arena,
                             kr_bytes *bytes, kr_error *error) {
    struct stat info;
    if (fstat(fileno(stream), &info) != 0)
        return kr_fail(error, path, "cannot read: %s", strerror(errno));
    bytes->size = (size_t)info.st_size;
    if (bytes->size > limit)
        return kr_fail(error, path, "the file has %zu bytes; the limit is %zu MiB", bytes->size,
                       limit >> 20);
    KR_TRY(KR_ALLOC(arena, bytes->data, bytes->size + 1, error));
    if (fread(bytes->data, 1, bytes->size, stream) != bytes->size)
        return kr_fail_runtime(error, path, "cannot read: %s",
                               ferror(stream) ? strerror(errno) : "the file shrank");
    return KR_OK;
}

kr_status kr_file_open(const char *path, FILE **stream, kr_error *error) {
    const char *problem = kr_file_problem(path);
    *stream = problem ? NULL : fopen(path, "rbe");
    return *stream ? KR_OK
                   : kr_fail(error, path, "cannot read: %s", problem ? problem : strerror(errno));
}

kr_status kr_file_read(const char *path, size_t limit, kr_arena *arena, kr_bytes *bytes,
                       kr_error *error) {
    FILE *stream = NULL;
    KR_TRY(kr_file_open(path, &stream, error));
    kr_status status = read_stream(stream, path, limit, arena, bytes, error);
    fclose(stream);
    return status;
}

kr_status kr_file_checksum(const char *path, kr_checksum *sum, kr_error *error) {
    FILE *stream = NULL;
    KR_TRY(kr_file_open(path, &stream, error));
    *sum = (kr_checksum){0};
    unsigned char block[1 << 16];
    for (size_t size; (size = fread(block, 1, sizeof block, stream)); sum->size += size)
        sum->crc = (uint32_t)crc32_z(sum->crc, block, size);
    kr_status status =
        ferror(stream) ? kr_fail_runtime(error, path, "cannot read: %s", strerror(errno)) : KR_OK;
    fclose(stream);
    return status;
}

kr_status kr_text_prepare(const char *path, kr_bytes *text, kr_error *error) {
    size_t length = strlen(text->data); /* ZBrush puts a zero byte on its files' last line */
    for (size_t i = length; i < text->size; i++)
        if (!strchr("\r\n", text->data[i]))
            return kr_fail(error, path, "not UTF-8 text: it has zero bytes (UTF-16, or binary)");
    text->size = length;
    if (strncmp(text->data, "\xef\xbb\xbf", 3) == 0) {
        text->size -= 3;
        memmove(text->data, text->data + 3, text->size + 1);
    }
    return KR_OK;
}

kr_status kr_file_read_text(const char *path, size_t limit, kr_arena *arena, kr_bytes *text,
                            kr_error *error) {
    KR_TRY(kr_file_read(path, limit, arena, text, error));
    return kr_text_prepare(path, text, error);
}

/* The length of the path's folder, with its final slash. */
static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

char *kr_path_resolve(kr_arena *arena, const char *referrer, const char *path) {
    int prefix = path[0] == '/' || path[0] == '\\' ? 0 : folder_length(referrer);
    char *resolved = kr_arena_format(arena, "%.*s%s", prefix, referrer, path);
    for (char *c = resolved ? resolved + prefix : NULL; c && *c; c++)
        if (*c == '\\')
            *c = '/';
    return resolved;
}

/* Changes the letter case of the path's last component to that of an entry in its folder. If
 * several entries match, it takes the first in byte order. False if none matches. */
static bool match_last_name(char *path) {
    if (access(path, F_OK) == 0)
        return true;
    char folder[PATH_MAX], *name = path + folder_length(path);
    snprintf(folder, sizeof folder, "%.*s.", folder_length(path), path);
    DIR *listing = opendir(folder);
    if (!listing)
        return false;
    bool is_found = false;
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing))
        if (strlen(entry->d_name) == strlen(name) && strcasecmp(entry->d_name, name) == 0 &&
            (!is_found || strcmp(entry->d_name, name) < 0)) {
            memcpy(name, entry->d_name, strlen(name) + 1);
            is_found = true;
        }
    closedir(listing);
    return is_found;
}

/* Changes the letter case of `path`, past its first `fixed` bytes, to that of a file that exists.
 * False if there is no such file. */
static bool match_case(char *path, size_t fixed) {
    if (strlen(path) >= PATH_MAX)
        return false;
    for (char *end = path + fixed; *end;) {
        end += strspn(end, "/");
        end += strcspn(end, "/");
        char separator = *end;
        *end = '\0';
        bool is_found = match_last_name(path);
        *end = separator;
        if (!is_found)
            return false;
    }
    return true;
}

char *kr_path_find(kr_arena *arena, const char *referrer, const char *path) {
    size_t fixed = (size_t)folder_length(referrer);
    char *resolved = kr_path_resolve(arena, referrer, path);
    if (!resolved || match_case(resolved, path[0] == '/' || path[0] == '\\' ? 0 : fixed))
        return resolved;
    for (const char *tail = path; (tail = strpbrk(tail, "/\\")) && strlen(tail) < PATH_MAX;) {
        tail += strspn(tail, "/\\");
        char *moved = kr_path_resolve(arena, referrer, tail);
        if (!moved || match_case(moved, fixed))
            return moved;
        kr_arena_release(arena, moved);
    }
    return resolved;
}

bool kr_path_is_absolute(const char *path) {
    const char *root = isalpha((unsigned char)path[0]) && path[1] == ':' ? path + 2 : path;
    return *root == '/' || *root == '\\';
}

bool kr_path_has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}
