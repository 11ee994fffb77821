/* Writing a file through a stream in memory, so that it can replace the old one in one step. */
#include "base/decimal.h"
#include "base/file.h"

#include <stdlib.h>

kr_status kr_file_write_stream(const char *path, void (*print)(FILE *stream, const void *context),
                               const void *context, kr_error *error) {
    kr_bytes file = {0};
    FILE *stream = open_memstream(&file.data, &file.size);
    if (!stream)
        return kr_fail_memory(error);
    locale_t callers = kr_decimal_begin();
    print(stream, context);
    kr_decimal_end(callers);
    bool is_made = !ferror(stream);
    is_made &= fclose(stream) == 0;
    kr_status status =
        is_made ? kr_file_write(path, file.data, file.size, error) : kr_fail_memory(error);
    free(file.data);
    return status;
}
