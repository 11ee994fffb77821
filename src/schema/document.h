/* A parsed JSON file, which may have comments. It remembers where each value is in the text, so
 * that errors can give a line and a column.
 *
 * A dotted path, such as "lights.sun.irradiance", addresses a value. In a path, a number indexes a
 * list, and "\." is a dot inside a name. */
#pragma once

#include "base/file_list.h"
#include "base/shared_arena.h"

#include <cJSON.h>

/* The limits on the nesting and on the size of a JSON text. */
enum { KR_JSON_MAX_DEPTH = 64, KR_JSON_MAX_BYTES = 256 << 20 };

/* Arrays that the JSON refers to (attachment.h). */
typedef struct kr_attachment {
    char id[17];                /* a hash of the contents, in hexadecimal */
    const struct kr_type *type; /* says what `data` is */
    const void *data;
    kr_shared_arena *memory; /* owns `data`; each document that lists it holds one reference */
    bool is_marked;          /* is false, except while the attachments are being pruned */
} kr_attachment;

/* A JSON tree, with what is needed to read it as a scene or a material. */
typedef struct kr_document {
    kr_arena arena;
    /* The file's name. It appears in messages, and relative paths start from its folder. */
    const char *path;
    /* The source text, or NULL if the tree was generated from a file of another format. */
    const char *text;
    cJSON *root;
    /* The frame at which the keyframes were evaluated, such as "frame 3", for messages. */
    const char *frame_label;
    /* The plugin shaders that the document's materials may name. */
    KR_ARRAY(const struct kr_shader *) shaders;
    /* Warnings to give when the scene is loaded, such as that an override had no effect. */
    KR_ARRAY(const char *) notes;
    /* Files that the document depends on but does not name, such as plugins. */
    KR_ARRAY(const char *) other_assets;
    /* The digest of each file in `other_assets`, taken when the file was added. */
    KR_ARRAY(uint64_t) other_digests;
    /* The arrays that the JSON refers to. */
    KR_ARRAY(kr_attachment) attachments;
    /* If this is not NULL, each file name that is read from the document is added to it. */
    kr_file_list *files;
    /* The last result of the key "import" (import_cache.h). It is NULL in a tree that was not
     * parsed. */
    struct kr_import_cache *import_cache;
    /* That result may be of another frame. This is for checking the keys of many frames quickly. */
    bool takes_any_imported_frame;
    /* In a document that has been evaluated: what its key "import" gave, or NULL. */
    const struct kr_imported_scene *imported;
} kr_document;

/* Reads and parses a JSON file. Duplicate keys, trailing text and bad escapes are errors. Free the
 * document even after a failure. */
kr_status kr_document_load(kr_document *document, const char *path, kr_error *error);

/* Parses a copy of `text` as if it were the contents of the file `path`. Free the document even
 * after a failure. */
kr_status kr_document_parse(kr_document *document, const char *path, const char *text,
                            kr_error *error);

/* Makes a deep copy, which shares only shaders and attachments with the original. Free the copy
 * even after a failure. */
kr_status kr_document_copy(kr_document *copy, const kr_document *document, kr_error *error);

/* Frees all that the document owns, and zeroes it. */
void kr_document_free(kr_document *document);

/* Sets the value at a dotted path, and creates any missing objects above it. `value` is JSON text,
 * or a bare word that becomes a string. The value null removes the key. */
kr_status kr_document_set(kr_document *document, const char *path, const char *value,
                          kr_error *error);

/* Does what kr_document_set does with the value null, but stores the null. In a scene with
 * "import", that removes the imported value. */
kr_status kr_document_store_null(kr_document *document, const char *path, kr_error *error);

/* Sets the value at a dotted path to the tree `value`, of which it takes ownership even if it
 * fails. A JSON null removes the key. */
kr_status kr_document_put(kr_document *document, const char *path, cJSON *value, kr_error *error);

/* The dotted path of the entry `name` in `section`. Returns NULL if memory runs out. */
const char *kr_entry_path(const char *section, const char *name, kr_arena *arena);

/* Returns the value at a dotted path, or NULL if there is none. This path cannot index a list. */
const cJSON *kr_document_find(const kr_document *document, const char *path, kr_arena *scratch);

/* Copies the first name of the dotted path `*path` to `name`, which must have room for the whole
 * path. Advances `*path` to the next name, or sets it to NULL after the last. */
void kr_path_next_name(const char **path, char *name);

/* Returns the rest of a dotted path after `prefix` and its dot, or "" if the two are equal. Returns
 * NULL if `path` is not at or under `prefix`. */
const char *kr_path_under(const char *path, const char *prefix);

/* Fills `error` with a formatted cause, and with the file, line, column and dotted path of
 * `node`. */
void kr_document_set_error(const kr_document *document, const cJSON *node, kr_error *error,
                           const char *format, ...) KR_PRINTF(4);

/* Reports an error at `node`, and evaluates to KR_ERROR_INPUT. */
#define kr_fail_at(document, node, error, ...)                                                     \
    (kr_document_set_error(document, node, error, __VA_ARGS__), KR_ERROR_INPUT)

/* Completes an error that has a dotted path for its place, but no file. It gains the document's
 * name, and the line and column of the value at that path. */
void kr_document_locate(const kr_document *document, kr_error *error);

/* Marks a tree as not from the document's text, so that messages give it no line. */
void kr_json_forget_positions(cJSON *node);

/* Marks a tree as written by keratin and not by the user. */
void kr_json_mark_built_in(cJSON *node);

/* Whether a value was marked by kr_json_mark_built_in, and has not been overridden since. */
bool kr_json_is_built_in(const cJSON *node);

/* Marks a tree as made from an imported file. */
void kr_json_mark_imported(cJSON *node);

/* Whether a value came from an imported file, and has not been overridden since. */
bool kr_json_is_imported(const cJSON *node);

/* Marks a tree as the value of an animation track, either at a keyframe or interpolated between
 * two. */
void kr_json_mark_keyframed(cJSON *node, bool is_interpolated);

/* Whether a value was interpolated between keyframes. An integer parameter rounds such a value, and
 * does not refuse it. */
bool kr_json_is_interpolated(const cJSON *node);

/* Returns an object's member by its case-sensitive key, or NULL. `object` may be NULL. */
static inline cJSON *kr_json_get(const cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}
