/* Starting the USD importer, and explaining its failures. */
#include "import/usd/usd.h"

#include "base/installation.h"
#include "base/memory_file.h"
#include "base/process.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

/* The exit status of the importer when Python lacks usd-core or NumPy, and that of a process that a
 * signal ended, less the signal's number. */
enum { LACKS_PACKAGES = 3, SIGNALLED = 128 };

/* How much of the end of the importer's standard error a message quotes. */
enum { MAX_QUOTED_BYTES = 300 };

#define INSTALL_ADVICE                                                                             \
    "install it with \"pip install 'keratin[usd]'\", or set KERATIN_PYTHON to a Python that has "  \
    "usd-core and numpy"

/* The request's keys as JSON, which the caller frees. Returns NULL if memory runs out. */
static char *print_request(const kr_import_request *request) {
    kr_builder json = kr_builder_start();
    cJSON *purposes = kr_put(&json, json.root, "purposes", cJSON_CreateArray());
    for (unsigned i = 0; kr_usd_purposes[i]; i++)
        if (request->purposes >> i & 1)
            kr_put_string(&json, purposes, NULL, kr_usd_purposes[i]);
    if (request->camera)
        kr_put_string(&json, json.root, "camera", request->camera);
    if (request->variants)
        kr_put(&json, json.root, "variants", cJSON_Duplicate(request->variants, true));
    if (request->subdivision >= 0)
        kr_put_number(&json, json.root, "subdivision", (double)request->subdivision);
    if (!isnan(request->frame))
        kr_put_number(&json, json.root, "frame", request->frame);
    cJSON *root = kr_builder_finish(&json);
    char *text = root ? cJSON_PrintUnformatted(root) : NULL;
    cJSON_Delete(root);
    return text;
}

/* The last line of the importer's standard error. */
static const char *last_line(kr_bytes text) {
    while (text.size && text.data[text.size - 1] == '\n')
        text.data[--text.size] = '\0';
    const char *newline = strrchr(text.data, '\n');
    return newline ? newline + 1 : text.data;
}

/* USD's readers trust their input, so a damaged binary file can crash them. */
static kr_status explain_failure(const char *path, const char *python, int exit_status,
                                 kr_bytes errors, kr_error *error) {
    const int signal = exit_status - SIGNALLED;
    if (exit_status == KR_PROCESS_NOT_FOUND)
        return kr_fail(error, path,
                       "reading USD needs Python, and \"%s\" cannot be run; " INSTALL_ADVICE,
                       python);
    if (exit_status == LACKS_PACKAGES)
        return kr_fail(
            error, path,
            "reading USD needs Pixar's library, which \"%s\" lacks (%.*s); " INSTALL_ADVICE, python,
            MAX_QUOTED_BYTES, last_line(errors));
    if (signal == SIGSEGV || signal == SIGBUS || signal == SIGABRT || signal == SIGFPE)
        return kr_fail(error, path,
                       "USD's library crashed on this file, which is probably damaged");
    if (signal == SIGINT || signal == SIGTERM)
        return kr_fail_cancelled(error);
    if (signal > 0)
        return kr_fail_runtime(error, path, "the USD importer was ended by signal %d%s", signal,
                               signal == SIGKILL ? ", perhaps for lack of memory" : "");
    return kr_fail_runtime(error, path, "the USD importer failed: %.*s", MAX_QUOTED_BYTES,
                           last_line(errors));
}

/* The importer that is run is the one that was installed with this library, so the two always
 * agree. */
static kr_status run_importer(const char *path, const char *keys, kr_arena *scratch,
                              kr_imported_scene *scene) {
    char script[KR_INSTALLED_PATH_SIZE];
    kr_error *error = scene->error;
    if (!kr_installed_path(KR_USD_IMPORTER, script) || kr_file_problem(script))
        return kr_fail_runtime(error, path,
                               "keratin's USD importer is missing; install keratin again");
    const char *chosen = getenv("KERATIN_PYTHON"),
               *python = chosen && chosen[0] ? chosen : "python3";
    const char *const command[] = {python, "-B", script, path, keys, NULL}, *output = NULL,
                      *errors = NULL;
    int exit_status = 0;
    kr_bytes reply;
    KR_TRY(kr_memory_file_make((kr_bytes){0}, scratch, &output, error));
    KR_TRY(kr_memory_file_make((kr_bytes){0}, scratch, &errors, error));
    KR_TRY(kr_process_run(command, output, errors, &exit_status, error));
    KR_TRY(kr_file_read(exit_status ? errors : output, SIZE_MAX - 1, scratch, &reply, error));
    if (exit_status)
        return explain_failure(path, python, exit_status, reply, error);
    return truncate(output, 0) == 0 ? kr_usd_read_reply(path, reply, scene) : kr_fail_memory(error);
}

kr_status kr_usd_import(const kr_import_request *request, kr_imported_scene *scene) {
    kr_arena scratch = {0};
    char *keys = print_request(request);
    kr_status status =
        keys ? run_importer(request->file, keys, &scratch, scene) : kr_fail_memory(scene->error);
    cJSON_free(keys);
    kr_arena_free(&scratch);
    return status;
}
