/* Whole files in and out, and the paths that name them. */
#pragma once

#include "base/arena.h"

#include <stdint.h>
#include <stdio.h>

typedef struct kr_bytes {
    char *data; /* followed by a zero byte */
    size_t size;
} kr_bytes;

/* Refuses a file of more than `limit` bytes without reading it. */
kr_status kr_file_read(const char *path, size_t limit, kr_arena *arena, kr_bytes *bytes,
                       kr_error *error);

/* The same for UTF-8 text, less its byte-order mark. Refuses zero bytes. */
kr_status kr_file_read_text(const char *path, size_t limit, kr_arena *arena, kr_bytes *text,
                            kr_error *error);

/* That treatment, for a file already read. */
kr_status kr_text_prepare(const char *path, kr_bytes *text, kr_error *error);

/* For reading. Refuses all but regular files. */
kr_status kr_file_open(const char *path, FILE **stream, kr_error *error);

typedef struct kr_checksum {
    uint64_t size;
    uint32_t crc; /* CRC-32, as in zlib */
} kr_checksum;

kr_status kr_file_checksum(const char *path, kr_checksum *sum, kr_error *error);

/* Why `path` cannot be read as a file, or NULL if it can. */
const char *kr_file_problem(const char *path);

/* Replaces the file at `path` in one step: a reader sees the old file or the whole new one. Follows
 * symbolic links, keeps the old file's permissions, and refuses a read-only file. A pipe or a
 * device is written into instead. */
kr_status kr_file_write(const char *path, const void *data, size_t size, kr_error *error);

typedef struct kr_chunk {
    const void *data;
    size_t size;
} kr_chunk;

kr_status kr_file_write_chunks(const char *path, const kr_chunk *chunks, size_t count,
                               kr_error *error);

/* Whether kr_file_write could write `path`, found without touching that file. */
kr_status kr_file_check_writable(const char *path, kr_error *error);

/* `path` as written inside the file `referrer`: relative to its folder, and with backslashes for
 * slashes. NULL if memory runs out. */
char *kr_path_resolve(kr_arena *arena, const char *referrer, const char *path);

/* The same for a path that another machine wrote. If no file is there, it is tried in any letter
 * case, and then without its leading folders, one by one. */
char *kr_path_find(kr_arena *arena, const char *referrer, const char *path);

/* Whether the path starts at a root: with a slash, a backslash or a Windows drive letter. */
bool kr_path_is_absolute(const char *path);

/* `extension` includes its dot. Ignores case. */
bool kr_path_has_extension(const char *path, const char *extension);
