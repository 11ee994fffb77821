#include "film/identity.h"

#include "base/file.h"
#include "schema/digest.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Deep enough to name "materials.hair.roughness". */
enum { NAMED_DEPTH = 3, NAME_START = KR_DIGEST_DIGITS + 1 };

typedef struct listing {
    kr_arena scratch;
    KR_ARRAY(char *) lines;
    size_t bytes;
    kr_error *error;
} listing;

static kr_status add_line(listing *l, uint64_t digest, const char *name) {
    char *line = kr_arena_format(&l->scratch, "%016" PRIx64 " %s", digest, name);
    if (!line)
        return kr_fail_memory(l->error);
    for (char *newline = line; (newline = strchr(newline, '\n'));)
        *newline = '?';
    l->bytes += strlen(line) + 1;
    return KR_PUSH(&l->scratch, l->lines, line, l->error);
}

static int by_name(const void *a, const void *b) {
    const char *first = *(char *const *)a, *second = *(char *const *)b;
    int order = strcmp(first + NAME_START, second + NAME_START);
    return order ? order : strcmp(first, second);
}

/* Frees the listing, whatever `status` is. */
static kr_status finish(listing *l, kr_status status, kr_arena *arena, const char **text) {
    char *end = NULL;
    if (status == KR_OK)
        status = KR_ALLOC(arena, end, l->bytes + 1, l->error);
    *text = end;
    if (end && l->lines.count)
        qsort((void *)l->lines.items, l->lines.count, sizeof(char *), by_name);
    for (size_t i = 0; end && i < l->lines.count; i++)
        end += sprintf(end, "%s\n", l->lines.items[i]);
    kr_arena_free(&l->scratch);
    return status;
}

/* These change no sample, or are listed as they were understood and not as they were written. */
static bool is_left_out(const char *path) {
    static const char *const paths[] = {"$schema",        "render.samples", "render.seed",
                                        "render.denoise", "film.half",      "film.aovs",
                                        "film.exposure",  "film.ev100",     "film.tone_map"};
    for (size_t i = 0; i < KR_COUNT(paths); i++)
        if (strcmp(path, paths[i]) == 0)
            return true;
    return false;
}

static kr_status add_members(listing *l, const cJSON *node, const char *above, int depth) {
    for (const cJSON *child = node->child; child; child = child->next) {
        char *path =
            kr_arena_format(&l->scratch, "%s%s%s", above, depth > 1 ? "." : "", child->string);
        if (!path)
            return kr_fail_memory(l->error);
        if (cJSON_IsObject(child) && depth < NAMED_DEPTH)
            KR_TRY(add_members(l, child, path, depth + 1));
        else if (!is_left_out(path))
            KR_TRY(add_line(l, kr_digest_json(0, child), path));
        kr_arena_release(&l->scratch, path);
    }
    return KR_OK;
}

static uint64_t digest_order(const kr_entries *entries) {
    uint64_t digest = 0;
    for (size_t i = 0; i < entries->count; i++)
        digest = kr_digest_text(digest, entries->items[i].name);
    return digest;
}

static kr_status list_scene(listing *l, const cJSON *root, const kr_description *description) {
    KR_TRY(add_members(l, root, "", 1));
    if (!description)
        return KR_OK;
    const kr_film_keys *film = &description->film;
    KR_TRY(add_line(l, film->aovs, "the choice of layers (film.aovs, or denoising)"));
    if (kr_is_set(description->render.noise_target))
        KR_TRY(add_line(l, kr_digest_bytes(0, &film->exposure, sizeof film->exposure),
                        "the exposure, which the noise target depends on,"));
    KR_TRY(add_line(l, digest_order(&description->objects), "the order of the objects"));
    KR_TRY(add_line(l, digest_order(&description->lights), "the order of the lights"));
    return add_line(l, digest_order(&description->animation), "the order of the tracks");
}

kr_status kr_identity_of_scene(const kr_document *document, const kr_description *description,
                               kr_arena *arena, const char **text, kr_error *error) {
    listing l = {.error = error};
    return finish(&l, list_scene(&l, document->root, description), arena, text);
}

/* The low half of its size, and its CRC-32. */
static kr_status digest_file(const char *path, uint64_t *digest, kr_error *error) {
    kr_checksum sum = {0};
    if (!kr_file_problem(path))
        KR_TRY(kr_file_checksum(path, &sum, error));
    *digest = sum.size << 32 | sum.crc;
    return KR_OK;
}

static kr_status list_files(listing *l, const char *scene_path, const kr_file_list *files) {
    size_t folder = (size_t)(basename(scene_path) - scene_path);
    for (size_t i = 0; i < files->paths.count; i++) {
        const char *path = files->paths.items[i];
        uint64_t digest = 0;
        KR_TRY(digest_file(path, &digest, l->error));
        KR_TRY(add_line(l, digest, strncmp(path, scene_path, folder) == 0 ? path + folder : path));
    }
    return KR_OK;
}

kr_status kr_identity_of_files(const char *scene_path, const kr_file_list *files, kr_arena *arena,
                               const char **text, kr_error *error) {
    listing l = {.error = error};
    return finish(&l, list_files(&l, scene_path, files), arena, text);
}

/* The texts may come from files, so a line may be of any length. */
static const char *next_line(const char *line) {
    const char *end = strchrnul(line, '\n');
    return end + (*end == '\n');
}

static void name_in(const char *line, char *name, size_t size) {
    size_t length = strcspn(line, "\n"), start = length < NAME_START ? length : NAME_START;
    snprintf(name, size, "%.*s", (int)(length - start < size ? length - start : size),
             line + start);
}

bool kr_identity_files_hold(const char *scene_path, const char *text) {
    kr_arena scratch = {0};
    bool holds = true;
    for (const char *line = text; *line && holds; line = next_line(line)) {
        char name[4096];
        name_in(line, name, sizeof name);
        const char *path = kr_path_resolve(&scratch, scene_path, name);
        uint64_t digest = 0;
        kr_error ignored;
        holds = path && digest_file(path, &digest, &ignored) == KR_OK &&
                digest == strtoull(line, NULL, 16);
    }
    kr_arena_free(&scratch);
    return holds;
}

bool kr_identity_differs(const char *a, const char *b, char name[KR_NAME_SIZE]) {
    for (; *a && strncmp(a, b, strcspn(a, "\n") + 1) == 0; a = next_line(a))
        b = next_line(b);
    char other[KR_NAME_SIZE];
    name_in(a, name, KR_NAME_SIZE);
    name_in(b, other, sizeof other);
    if (!*a || (*b && strcmp(other, name) < 0)) /* only `b` has it */
        memcpy(name, other, sizeof other);
    return *a || *b;
}
