/* Reading and writing whole files, and resolving the paths that name them. */
#pragma once

#include "base/arena.h"

#include <stdint.h>
#include <stdio.h>

/* A run of bytes, such as the contents of a file. */
typedef struct kr_bytes {
    char *data; /* a file that was read whole is followed by a zero byte */
    size_t size;
} kr_bytes;

/* Reads a whole file into the arena. A file of more than `limit` bytes is refused unread. */
kr_status kr_file_read(const char *path, size_t limit, kr_arena *arena, kr_bytes *bytes,
                       kr_error *error);

/* Reads a whole file of at most `limit` bytes, and passes it through kr_text_prepare. */
kr_status kr_file_read_text(const char *path, size_t limit, kr_arena *arena, kr_bytes *text,
                            kr_error *error);

/* Makes the bytes of a file usable as UTF-8 text, in place. It removes a byte-order mark, and
 * refuses zero bytes unless only line breaks follow them. */
kr_status kr_text_prepare(const char *path, kr_bytes *text, kr_error *error);

/* Opens a regular file for reading. Folders, pipes and devices are refused. */
kr_status kr_file_open(const char *path, FILE **stream, kr_error *error);

/* What identifies the contents of a file. EXRs and checkpoints store it, so it must stay CRC-32. */
typedef struct kr_checksum {
    uint64_t size;
    uint32_t crc; /* CRC-32, as in zlib */
} kr_checksum;

/* Computes the checksum of a file, which is read in blocks. */
kr_status kr_file_checksum(const char *path, kr_checksum *sum, kr_error *error);

/* Says why `path` cannot be read as a regular file, or gives NULL if it can. */
const char *kr_file_problem(const char *path);

/* Replaces the file at `path` in one step: a reader sees the old file or the whole new one. Follows
 * symbolic links, keeps the old file's permissions, and refuses a read-only file. A pipe or a
 * device is written into instead. */
kr_status kr_file_write(const char *path, const void *data, size_t size, kr_error *error);

/* One of the runs of bytes that kr_file_write_chunks writes. */
typedef struct kr_chunk {
    const void *data;
    size_t size;
} kr_chunk;

/* Writes the chunks one after another as one file, with the guarantees of kr_file_write. */
kr_status kr_file_write_chunks(const char *path, const kr_chunk *chunks, size_t count,
                               kr_error *error);

/* Writes what `print` prints to its stream, in the C locale, as kr_file_write would. */
kr_status kr_file_write_stream(const char *path, void (*print)(FILE *stream, const void *context),
                               const void *context, kr_error *error);

/* Fails if kr_file_write could not write `path`. Any file that is there is left untouched. */
kr_status kr_file_check_writable(const char *path, kr_error *error);

/* Resolves a path that is written inside the file `referrer`. A relative path starts from that
 * file's folder, and backslashes become slashes. Gives NULL if memory runs out. */
char *kr_path_resolve(kr_arena *arena, const char *referrer, const char *path);

/* Resolves a path as kr_path_resolve does, allowing for one that was written on another machine. If
 * no file is there, the path is tried in any letter case, and then with its leading folders removed
 * one by one. */
char *kr_path_find(kr_arena *arena, const char *referrer, const char *path);

/* Whether the path starts at a root: with a slash, a backslash or a Windows drive letter. */
bool kr_path_is_absolute(const char *path);

/* Whether the path ends in `extension`, which includes its dot, in any letter case. */
bool kr_path_has_extension(const char *path, const char *extension);
