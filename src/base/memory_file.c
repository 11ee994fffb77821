#include "base/memory_file.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void close_stream(void *stream) {
    fclose(stream);
}

kr_status kr_memory_file_make(kr_bytes contents, kr_arena *arena, const char **path,
                              kr_error *error) {
    const int descriptor = memfd_create("keratin", MFD_CLOEXEC);
    if (descriptor < 0)
        return kr_fail_runtime(error, NULL, "cannot make a file in memory: %s", strerror(errno));
    FILE *stream = fdopen(descriptor, "wb");
    if (!stream) {
        close(descriptor);
        return kr_fail_memory(error);
    }
    KR_TRY(kr_arena_adopt(arena, stream, close_stream, error));
    *path = kr_arena_format(arena, "/proc/self/fd/%d", descriptor);
    const bool is_written = !contents.size || fwrite(contents.data, contents.size, 1, stream) == 1;
    return *path && is_written && fflush(stream) == 0 ? KR_OK : kr_fail_memory(error);
}
