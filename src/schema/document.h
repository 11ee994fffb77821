/* A JSON file as users write it, with comments, which remembers where each value stood. */
#pragma once

#include "base/file_list.h"

#include <cJSON.h>

enum { KR_JSON_MAX_DEPTH = 64, KR_JSON_MAX_BYTES = 256 << 20 };

typedef struct kr_document {
    kr_arena arena;
    const char *path; /* for messages, and the base of relative paths */
    const char *text;
    cJSON *root;
    const char *moment; /* such as "frame 3", for messages about keyframed values */
    KR_ARRAY(const struct kr_shader *) shaders; /* that its materials may name */
    KR_ARRAY(const char *) notes; /* on changes that changed nothing, to be given as warnings */
    KR_ARRAY(const char *) other_assets; /* files that it depends on, but does not name */
    KR_ARRAY(uint64_t) other_digests;    /* of each of those files' contents, when it was added */
    kr_file_list *files; /* if not NULL, gathers the files that readers find named */
} kr_document;

/* All three leave a document that must be freed, even when they fail. They refuse what cJSON lets
 * pass in silence: duplicate keys, trailing text and bad escapes. */
kr_status kr_document_load(kr_document *document, const char *path, kr_error *error);
kr_status kr_document_parse(kr_document *document, const char *path, const char *text,
                            kr_error *error);
kr_status kr_document_copy(kr_document *copy, const kr_document *document, kr_error *error);
void kr_document_free(kr_document *document);

/* Sets the value at a dotted path, making objects on the way. In the path, a number indexes a list
 * and "\." is a dot inside a name. `value` is JSON or a bare word; null removes the key. */
kr_status kr_document_set(kr_document *document, const char *path, const char *value,
                          kr_error *error);

/* The same with a tree, of which it takes ownership. */
kr_status kr_document_put(kr_document *document, const char *path, cJSON *value, kr_error *error);

/* Copies the next name out of such a path, and moves past its dot or to NULL. */
void kr_path_next_name(const char **path, char *name);

/* Fills `error` with the file, position and dotted path of `node`. */
void kr_document_blame(const kr_document *document, const cJSON *node, kr_error *error,
                       const char *format, ...) KR_PRINTF(4);
#define kr_fail_at(document, node, error, ...)                                                     \
    (kr_document_blame(document, node, error, __VA_ARGS__), KR_ERROR_INPUT)

/* Marks a tree as not from the document's text, so that messages give it no line. */
void kr_json_forget_positions(cJSON *node);

/* Marks a tree as written by keratin and not by the user, in a document that has no text. */
void kr_json_mark_built_in(cJSON *node);

/* Whether a value is so marked. One that the user has replaced since is not. */
bool kr_json_is_built_in(const cJSON *node);

/* Marks a tree as a track's value. Between two keys it is blended, and may be rounded to fit. */
void kr_json_mark_keyframed(cJSON *node, bool is_blended);
bool kr_json_is_blended(const cJSON *node);

static inline cJSON *kr_json_get(const cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}
