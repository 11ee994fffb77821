/* The version, options and text. */
#include "api/handles.h"
#include "base/file.h"
#include "base/folder.h"
#include "base/threads.h"
#include "base/utf8.h"
#include "film/tiling.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *kr_version(void) {
    return KR_VERSION;
}

kr_status kr_options_resolve(const kr_options *given, kr_options *options, kr_error *error) {
    *options = (kr_options){0};
    if (given && given->size < sizeof given->size)
        return kr_fail(error, NULL, "kr_options.size must be sizeof(kr_options)");
    if (given)
        memcpy(options, given, given->size < sizeof *options ? given->size : sizeof *options);
    if (options->threads < 0 || options->threads > KR_MAX_THREADS)
        return kr_fail(error, NULL, "threads must be 1 to %d, or 0 for all cores", KR_MAX_THREADS);
    if (options->threads == 0)
        options->threads = kr_cores_allowed();
    return KR_OK;
}

kr_status kr_render_options_resolve(const kr_render_options *given, kr_render_options *options,
                                    kr_error *error) {
    enum { DEFAULT_INTERVAL = 60 };
    kr_render_options o = {0};
    if (given && given->size < sizeof given->size)
        return kr_fail(error, NULL, "kr_render_options.size must be sizeof(kr_render_options)");
    if (given)
        memcpy(&o, given, given->size < sizeof o ? given->size : sizeof o);
    if ((o.part || o.part_count) &&
        (o.part < 1 || o.part > o.part_count || o.part_count > KR_MAX_PARTS))
        return kr_fail(error, NULL, "a part is I/N with 1 <= I <= N <= %d, not %d/%d", KR_MAX_PARTS,
                       o.part, o.part_count);
    if (!(o.checkpoint_interval >= 0 && o.refresh_interval >= 0 && o.time_limit >= 0))
        return kr_fail(error, NULL, "intervals and time limits cannot be negative");
    if (o.checkpoint_interval == 0)
        o.checkpoint_interval = DEFAULT_INTERVAL;
    if (o.refresh_interval == 0)
        o.refresh_interval = o.checkpoint_interval;
    *options = o;
    return KR_OK;
}

kr_status kr_json_to_text(cJSON *json, char **text, kr_error *error) {
    char *printed = cJSON_Print(json);
    kr_arena scratch = {0};
    const char *utf8 = kr_utf8_copy(&scratch, printed);
    if (!utf8 || asprintf(text, "%s\n", utf8) < 0)
        *text = NULL;
    kr_arena_free(&scratch);
    cJSON_free(printed);
    cJSON_Delete(json);
    return *text ? KR_OK : kr_fail_memory(error);
}

void kr_text_free(char *text) {
    free(text);
}

kr_status kr_text_write(const char *text, const char *path, kr_error *error) {
    KR_REQUIRE(text, path);
    return kr_file_write(path, text, strlen(text), error);
}

kr_status kr_text_check_output(const char *path, kr_error *error) {
    KR_REQUIRE(path);
    return kr_file_check_writable(path, error);
}

static kr_status close_stream(FILE *stream, char **text, kr_error *error) {
    bool failed = ferror(stream);
    if (fclose(stream) == 0 && !failed)
        return KR_OK;
    free(*text);
    *text = NULL;
    return kr_fail_memory(error);
}

kr_status kr_text_start(kr_text *text, kr_error *error) {
    text->stream = open_memstream(&text->data, &text->size);
    if (!text->stream)
        return kr_fail_memory(error);
    text->callers = kr_decimal_begin();
    return KR_OK;
}

kr_status kr_text_finish(kr_text *text, kr_status status, char **result, kr_error *error) {
    kr_error ignored;
    kr_decimal_end(text->callers);
    kr_status closed = close_stream(text->stream, &text->data, status == KR_OK ? error : &ignored);
    *result = status == KR_OK ? text->data : NULL;
    if (status != KR_OK)
        free(text->data);
    return status == KR_OK ? closed : status;
}

kr_status kr_folder_create(const char *path, kr_error *error) {
    KR_REQUIRE(path);
    return kr_folder_make(path, error);
}
