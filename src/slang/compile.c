/* The steps of compiling a shader, and the cache of their results.
 *
 * Which files a shader includes is known only once it has been compiled. So the cache holds two
 * files for it: a list of those sources, named by a hash of the shader's own path and contents, and
 * the library, named by a hash of all their contents. */
#include "base/folder.h"
#include "base/hash.h"
#include "slang/job.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* The most that is read of a shader's source, or of a file that is made from it. */
enum { MAX_FILE_BYTES = 256 << 20 };

/* Returns a kr_shader_language, or -1. */
static int language_of(const char *path) {
    static const struct {
        const char *extension;
        kr_shader_language language;
    } KNOWN[] = {{".hlsl", KR_HLSL}, {".hlsli", KR_HLSL}, {".usf", KR_HLSL},
                 {".ush", KR_HLSL},  {".cginc", KR_HLSL}, {".fx", KR_HLSL},
                 {".glsl", KR_GLSL}, {".frag", KR_GLSL},  {".slang", KR_SLANG}};
    for (size_t i = 0; i < KR_COUNT(KNOWN); i++)
        if (kr_path_has_extension(path, KNOWN[i].extension))
            return (int)KNOWN[i].language;
    return -1;
}

bool kr_is_shader_source(const char *path) {
    return language_of(path) >= 0;
}

static kr_status read_file(const kr_shader_job *job, const char *path, kr_bytes *bytes) {
    return path ? kr_file_read(path, MAX_FILE_BYTES, job->arena, bytes, job->error)
                : kr_fail_memory(job->error);
}

static kr_status open_file(const kr_shader_job *job, const char *name, FILE **stream) {
    const char *path = kr_job_file(job, name);
    if (!path)
        return kr_fail_memory(job->error);
    *stream = fopen(path, "we");
    return *stream ? KR_OK : kr_fail_runtime(job->error, path, "cannot write: %s", strerror(errno));
}

/* Closes a file of `open_file`. `status` is the result of writing it. */
static kr_status close_file(const kr_shader_job *job, FILE *stream, kr_status status) {
    const bool has_failed = ferror(stream);
    if ((fclose(stream) != 0 || has_failed) && status == KR_OK)
        return kr_fail_runtime(job->error, job->folder, "cannot write: %s", strerror(errno));
    return status;
}

static kr_status write_wrapper(const kr_shader_job *job, const char *preprocessed) {
    FILE *stream = NULL;
    KR_TRY(open_file(job, "wrapper.slang", &stream));
    kr_write_wrapper(job, preprocessed, stream);
    return close_file(job, stream, KR_OK);
}

static kr_status scan(kr_shader_job *job) {
    kr_bytes tokens;
    KR_TRY(write_wrapper(job, NULL));
    KR_TRY(kr_run_slang(job, (const char *[]){"-E", NULL}));
    KR_TRY(read_file(job, kr_job_file(job, "output"), &tokens));
    KR_TRY(kr_scan_declarations(job, tokens.data));
    if (job->has_shade)
        return write_wrapper(job, NULL);
    return kr_fail(job->error, job->path,
                   "the shader does not define `void keratin_shade(KeratinInput i, inout "
                   "KeratinOutput o)`; docs/shaders.md shows such an adapter");
}

/* Slang crashes if it is asked to reflect a shader that has an error, so it first only checks it.
 * Its target must be known for that, to refuse the functions that the target lacks. */
static kr_status translate(const kr_shader_job *job) {
    const char *code = kr_job_file(job, "shader.cpp"), *reflected = kr_job_file(job, "shader.json"),
               *rule = kr_job_file(job, "shader.d"),
               *module = kr_job_file(job, "shader.slang-module");
    if (!code || !reflected || !rule || !module)
        return kr_fail_memory(job->error);
    if (job->without_varyings) {
        KR_TRY(
            kr_run_slang(job, (const char *[]){"-target", "cpp", "-o", code, "-no-codegen", NULL}));
        KR_TRY(kr_run_slang(job, (const char *[]){"-o", module, "-depfile", rule, NULL}));
        KR_TRY(write_wrapper(job, job->without_varyings));
    } else {
        KR_TRY(kr_run_slang(
            job, (const char *[]){"-target", "cpp", "-o", code, "-depfile", rule, NULL}));
    }
    KR_TRY(kr_run_slang(
        job, (const char *[]){"-target", "cpp", "-o", code, "-reflection-json", reflected, NULL}));
    kr_bytes generated, text;
    FILE *stream = NULL;
    KR_TRY(read_file(job, code, &generated));
    KR_TRY(read_file(job, reflected, &text));
    KR_TRY(open_file(job, "glue.cpp", &stream));
    cJSON *reflection = cJSON_Parse(text.data);
    const kr_status status =
        reflection
            ? kr_write_glue(job, reflection, generated.data, stream)
            : kr_fail_runtime(job->error, job->path, "Slang's reflection of it cannot be read");
    cJSON_Delete(reflection);
    return close_file(job, stream, status);
}

/* Lists the files in Slang's rule for make, other than the job's own. A backslash escapes the
 * character after it, and a dollar sign is doubled. */
static kr_status list_sources(const kr_shader_job *job, kr_file_list *sources) {
    kr_bytes rule;
    KR_TRY(read_file(job, kr_job_file(job, "shader.d"), &rule));
    KR_TRY(kr_file_list_add(sources, job->absolute, job->error));
    for (char *from = rule.data; *from;) {
        char *word = from, *to = from;
        while (*from && *from != ' ' && *from != '\n') {
            from += (*from == '\\' || *from == '$') && from[1];
            *to++ = *from++;
        }
        from += *from != '\0';
        *to = '\0';
        char absolute[PATH_MAX];
        if (!strstr(word, basename(job->folder)) && !kr_file_problem(word) &&
            realpath(word, absolute))
            KR_TRY(kr_file_list_add(sources, absolute, job->error));
    }
    return KR_OK;
}

/* Continues a hash with a file's path and contents. */
static kr_status hash_file(const kr_shader_job *job, const char *path, uint64_t *hash) {
    kr_bytes bytes;
    KR_TRY(read_file(job, path, &bytes));
    *hash = kr_hash_bytes(kr_hash_text(*hash, path), bytes.data, bytes.size);
    kr_arena_release(job->arena, bytes.data);
    return KR_OK;
}

/* A shader's place in the cache. */
typedef struct cache_entry {
    const char *folder;
    uint64_t key;     /* a hash of all that is known before compiling */
    const char *list; /* the file that lists its sources, each of which ends with a zero byte */
} cache_entry;

static kr_status find_entry(const kr_shader_job *job, cache_entry *entry) {
    const char *const texts[] = {KR_VERSION,
                                 kr_slang_prelude,
                                 kr_slang_preamble,
                                 kr_slang_runtime,
                                 kr_slang_plugin_header,
                                 basename(job->path),
                                 getenv("KERATIN_SHADER_PATH")};
    for (size_t i = 0; i < KR_COUNT(texts); i++)
        entry->key = kr_hash_text(entry->key, texts[i]);
    KR_TRY(hash_file(job, job->absolute, &entry->key));
    entry->list =
        kr_arena_format(job->arena, "%s/%016" PRIx64 ".sources", entry->folder, entry->key);
    return entry->list ? KR_OK : kr_fail_memory(job->error);
}

/* Sets the path that the library has in the cache, for its sources as they are now. */
static kr_status name_library(const kr_shader_job *job, const cache_entry *entry,
                              kr_compiled_shader *compiled) {
    uint64_t hash = entry->key;
    for (size_t i = 0; i < compiled->sources.paths.count; i++)
        KR_TRY(hash_file(job, compiled->sources.paths.items[i], &hash));
    compiled->library = kr_arena_format(job->arena, "%s/%016" PRIx64 ".so", entry->folder, hash);
    return compiled->library ? KR_OK : kr_fail_memory(job->error);
}

/* Whatever goes wrong here only means that the shader is compiled again. */
static bool find_in_cache(const kr_shader_job *job, const cache_entry *entry,
                          kr_compiled_shader *compiled) {
    kr_bytes list;
    if (read_file(job, entry->list, &list) != KR_OK)
        return false;
    for (const char *path = list.data; path < list.data + list.size; path += strlen(path) + 1)
        if (kr_file_list_add(&compiled->sources, path, job->error) != KR_OK)
            return false;
    return name_library(job, entry, compiled) == KR_OK && !kr_file_problem(compiled->library);
}

/* Each file appears in one step, so several processes may compile the same shader at once. */
static kr_status add_to_cache(const kr_shader_job *job, const cache_entry *entry,
                              const kr_compiled_shader *compiled) {
    const char *built = kr_job_file(job, "shader.so");
    const size_t count = compiled->sources.paths.count;
    kr_chunk *chunks = NULL;
    KR_TRY(built ? KR_ALLOC(job->arena, chunks, count, job->error) : kr_fail_memory(job->error));
    if (rename(built, compiled->library) != 0)
        return kr_fail_runtime(job->error, compiled->library, "cannot write: %s", strerror(errno));
    for (size_t i = 0; i < count; i++) {
        const char *path = compiled->sources.paths.items[i];
        chunks[i] = (kr_chunk){path, strlen(path) + 1};
    }
    return kr_file_write_chunks(entry->list, chunks, count, job->error);
}

/* The sources are hashed before the slow step, so that an edit made meanwhile is not missed. */
static kr_status compile(kr_shader_job *job, const cache_entry *entry,
                         kr_compiled_shader *compiled) {
    KR_TRY(kr_folder_make_temporary(entry->folder, job->arena, &job->folder, job->error));
    KR_TRY(kr_find_slang(job));
    KR_TRY(scan(job));
    KR_TRY(translate(job));
    compiled->sources = (kr_file_list){.arena = job->arena};
    KR_TRY(list_sources(job, &compiled->sources));
    KR_TRY(name_library(job, entry, compiled));
    KR_TRY(kr_run_cxx(job));
    return add_to_cache(job, entry, compiled);
}

/* A user with no cache folder, as on many farms, gets one that lasts only as long as the arena. */
kr_status kr_shader_compile(const char *path, kr_arena *arena, kr_compiled_shader *compiled,
                            kr_error *error) {
    char absolute[PATH_MAX];
    const char *problem = kr_file_problem(path);
    if (problem || !realpath(path, absolute))
        return kr_fail(error, path, "cannot read: %s", problem ? problem : strerror(errno));
    if (absolute[strcspn(absolute, "\"\\\r\n")])
        return kr_fail(error, path,
                       "a shader's path cannot hold a quote, a backslash or a line break");
    kr_shader_job job = {arena, error, path, absolute,
                         .language = (kr_shader_language)language_of(path)};
    cache_entry entry = {0};
    if (kr_folder_make_in_cache("shaders", arena, &entry.folder, error) != KR_OK)
        KR_TRY(kr_folder_make_temporary(NULL, arena, &entry.folder, error));
    KR_TRY(find_entry(&job, &entry));
    *compiled = (kr_compiled_shader){.sources.arena = arena};
    return find_in_cache(&job, &entry, compiled) ? KR_OK : compile(&job, &entry, compiled);
}
