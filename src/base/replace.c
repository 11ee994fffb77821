/* Replacing a file in one step: write a hidden one in the same folder, since a rename cannot cross
 * file systems, and rename it.
 *
 * A writer that is killed leaves its hidden file behind. So the name follows from the target's, and
 * a writer holds a lock on it: the next one removes any that is not locked. */
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { MAX_WRITERS = 1000 };

static bool is_at(int descriptor, const char *name) {
    struct stat opened, named;
    return fstat(descriptor, &opened) == 0 && lstat(name, &named) == 0 &&
           opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

static void remove_if_abandoned(const char *name) {
    int descriptor = open(name, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return;
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0 && is_at(descriptor, name))
        unlink(name);
    close(descriptor);
}

/* Where there are no locks, nothing is ever taken for abandoned. */
static bool claim(int descriptor, const char *name) {
    return (flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) &&
           is_at(descriptor, name);
}

/* Unlike mkstemp's, the file's permissions follow the umask. Returns -1 and sets errno if it fails.
 */
static int open_temporary(const char *path, char name[PATH_MAX]) {
    const char *leaf = basename(path);
    unsigned long key = crc32_z(0, (const Bytef *)leaf, strlen(leaf));
    for (int attempt = 0; attempt < MAX_WRITERS; attempt++) {
        snprintf(name, PATH_MAX, "%.*s.keratin-%08lx-%d.tmp", (int)(leaf - path), path, key,
                 attempt);
        remove_if_abandoned(name);
        int descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor < 0 ? errno != EEXIST : claim(descriptor, name))
            return descriptor;
        if (descriptor >= 0)
            close(descriptor);
    }
    errno = EEXIST;
    return -1;
}

/* Renaming would replace a device or a pipe instead of writing to it. */
static kr_status check_replaceable(const char *path, kr_error *error) {
    struct stat info;
    bool exists = stat(path, &info) == 0;
    if (!path[0] || (!exists && errno == ENAMETOOLONG))
        return kr_fail(error, path, "cannot write: the name is empty, or too long");
    if (exists && !S_ISREG(info.st_mode))
        return kr_fail(error, path, "cannot write: it is not a regular file");
    return KR_OK;
}

static bool write_all(int descriptor, kr_chunk chunk) {
    for (size_t done = 0; done < chunk.size;) {
        ssize_t written = write(descriptor, (const char *)chunk.data + done, chunk.size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

kr_status kr_file_write_chunks(const char *path, const kr_chunk *chunks, size_t count,
                               kr_error *error) {
    KR_TRY(check_replaceable(path, error));
    char temporary[PATH_MAX];
    int descriptor = open_temporary(path, temporary);
    if (descriptor < 0)
        return kr_fail_runtime(error, path, "cannot write: %s", strerror(errno));
    bool written = true;
    for (size_t i = 0; i < count && written; i++)
        written = write_all(descriptor, chunks[i]);
    kr_status status = KR_OK;
    if (!written || fsync(descriptor) != 0 || rename(temporary, path) != 0) {
        status = kr_fail_runtime(error, path, "cannot write: %s", strerror(errno));
        unlink(temporary);
    }
    close(descriptor); /* last, for the lock; fsync has reported all that this could */
    return status;
}

kr_status kr_file_write(const char *path, const void *data, size_t size, kr_error *error) {
    return kr_file_write_chunks(path, &(kr_chunk){data, size}, 1, error);
}

/* An empty file may fit on a full disk, so this one gets a byte. */
kr_status kr_file_check_writable(const char *path, kr_error *error) {
    KR_TRY(check_replaceable(path, error));
    char temporary[PATH_MAX];
    int descriptor = open_temporary(path, temporary);
    int cause = descriptor >= 0 && write_all(descriptor, (kr_chunk){"", 1}) ? 0 : errno;
    if (descriptor >= 0) {
        unlink(temporary);
        close(descriptor);
    }
    if (cause == 0)
        return KR_OK;
    kr_error_set(error, path, 0, "cannot write: %s", strerror(cause));
    return cause == ENOSPC || cause == EDQUOT || cause == EFBIG ? KR_ERROR_RUNTIME : KR_ERROR_INPUT;
}
