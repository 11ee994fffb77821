/* Dotted paths, and overriding the value at one, which is what `--set` does. */
#include "schema/document.h"

#include "base/names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One override in progress. */
typedef struct change {
    kr_document *document;
    const char *path;
    /* The new value, or NULL to remove the key. The change owns it until it is in the tree. */
    cJSON *value;
    kr_error *error;
} change;

static kr_status fail_change(const change *c, const char *problem, const char *name) {
    return kr_fail(c->error, c->document->path, "cannot set %s: %s%s", c->path, problem, name);
}

const char *kr_entry_path(const char *section, const char *name, kr_arena *arena) {
    char *escaped = kr_arena_alloc(arena, 2 * strlen(name) + 1, 1);
    for (char *end = escaped; end && *name; *end++ = *name++)
        if (*name == '.')
            *end++ = '\\';
    return escaped ? kr_arena_format(arena, "%s.%s", section, escaped) : NULL;
}

void kr_path_next_name(const char **path, char *name) {
    const char *c = *path;
    for (; *c && *c != '.'; c++) {
        c += c[0] == '\\' && c[1] == '.';
        *name++ = *c;
    }
    *name = '\0';
    *path = *c ? c + 1 : NULL;
}

const char *kr_path_under(const char *path, const char *prefix) {
    size_t length = strlen(prefix);
    if (strncmp(path, prefix, length) != 0 || (path[length] && path[length] != '.'))
        return NULL;
    return path + length + (path[length] == '.');
}

/* Finds the member or list item `name` of `parent`. `*child` is NULL for a new key, or for the
 * index one past the end of a list. */
static kr_status find_child(const change *c, cJSON *parent, const char *name, cJSON **child) {
    if (!name[0])
        return fail_change(c, "the path has an empty name", "");
    if (cJSON_IsObject(parent)) {
        *child = kr_json_get(parent, name);
        return KR_OK;
    }
    if (!cJSON_IsArray(parent))
        return fail_change(c, "a plain value has no part named ", name);
    long index = strtol(name, NULL, 10);
    if (name[strspn(name, "0123456789")] || index > cJSON_GetArraySize(parent))
        return fail_change(c, "the list has no item ", name);
    *child = cJSON_GetArrayItem(parent, (int)index);
    return KR_OK;
}

/* Puts `*item` in the place of `old`, or appends it if `old` is NULL. On success the tree owns the
 * item, and `*item` becomes NULL. */
static kr_status attach(const change *c, cJSON *parent, const char *name, cJSON *old,
                        cJSON **item) {
    bool done = false;
    if (cJSON_IsObject(parent))
        done = old ? cJSON_ReplaceItemInObjectCaseSensitive(parent, name, *item)
                   : cJSON_AddItemToObject(parent, name, *item);
    else
        done = old ? cJSON_ReplaceItemViaPointer(parent, old, *item)
                   : cJSON_AddItemToArray(parent, *item);
    if (!done)
        return kr_fail_memory(c->error);
    kr_json_forget_positions(*item);
    *item = NULL;
    return KR_OK;
}

/* Adds an empty object to `parent`, for a part of the path that does not exist yet, or in place of
 * the JSON null that `*added` points to. */
static kr_status add_object(const change *c, cJSON *parent, const char *name, cJSON **added) {
    cJSON *old = *added, *object = *added = cJSON_CreateObject();
    kr_status status = attach(c, parent, name, old, &object);
    cJSON_Delete(object);
    return status;
}

/* Adds a warning that the key to remove does not exist. That is not an error, because a script may
 * remove a key only to be sure of getting its default. */
static kr_status note_nothing_to_remove(const change *c, const cJSON *parent, const char *name) {
    kr_suggestion suggestion = {.typed = name};
    for (const cJSON *child = parent->child; child && child->string; child = child->next)
        kr_suggestion_offer(&suggestion, child->string);
    kr_document *d = c->document;
    const char *note = kr_arena_format(&d->arena, "there is no %s to remove%s", c->path,
                                       kr_suggestion_advice(&suggestion));
    return note ? KR_PUSH(&d->arena, d->notes, note, c->error) : kr_fail_memory(c->error);
}

/* Follows the change's path and makes the change. `name` is a buffer as long as the path. */
static kr_status apply(change *c, char *name) {
    cJSON *parent = c->document->root, *child = NULL;
    const char *rest = c->path;
    for (int depth = 0; depth < KR_JSON_MAX_DEPTH; depth++, parent = child) {
        kr_path_next_name(&rest, name);
        KR_TRY(find_child(c, parent, name, &child));
        if (!c->value && !child)
            return note_nothing_to_remove(c, parent, name);
        if (!c->value && !rest) {
            cJSON_Delete(cJSON_DetachItemViaPointer(parent, child));
            return KR_OK;
        }
        if (!rest)
            return attach(c, parent, name, child, &c->value);
        if (!child || cJSON_IsNull(child))
            KR_TRY(add_object(c, parent, name, &child));
    }
    return fail_change(c, "the path is more than 64 names deep", "");
}

/* Parses `text` into the change's value. Text that starts like a list, an object or a string must
 * be valid JSON. Any other text that is not JSON becomes a string. */
static kr_status parse_value(change *c, const char *text) {
    kr_document parsed;
    kr_error why;
    kr_status status = kr_document_parse(&parsed, "", text, &why);
    c->value = parsed.root;
    parsed.root = NULL;
    kr_document_free(&parsed);
    if (status == KR_OK)
        return KR_OK;
    if (text[0] && strchr("[{\"", text[0]))
        return fail_change(c, "", why.cause);
    cJSON_Delete(c->value);
    c->value = cJSON_CreateString(text);
    return c->value ? KR_OK : kr_fail_memory(c->error);
}

/* Makes a change, and takes ownership of its value. */
static kr_status make_change(change c) {
    kr_arena *arena = &c.document->arena;
    char *name = kr_arena_alloc(arena, strlen(c.path) + 1, 1);
    kr_status status = name ? apply(&c, name) : kr_fail_memory(c.error);
    cJSON_Delete(c.value);
    kr_arena_release(arena, name);
    return status;
}

kr_status kr_document_put(kr_document *document, const char *path, cJSON *value, kr_error *error) {
    if (cJSON_IsNull(value)) {
        cJSON_Delete(value);
        value = NULL;
    }
    return make_change((change){document, path, value, error});
}

kr_status kr_document_store_null(kr_document *document, const char *path, kr_error *error) {
    cJSON *value = cJSON_CreateNull();
    return value ? make_change((change){document, path, value, error}) : kr_fail_memory(error);
}

kr_status kr_document_set(kr_document *document, const char *path, const char *value,
                          kr_error *error) {
    change c = {.document = document, .path = path, .error = error};
    kr_status status = parse_value(&c, value);
    if (status == KR_OK)
        return kr_document_put(document, path, c.value, error);
    cJSON_Delete(c.value);
    return status;
}

const cJSON *kr_document_find(const kr_document *document, const char *path, kr_arena *scratch) {
    char *name = kr_arena_alloc(scratch, strlen(path) + 1, 1);
    const cJSON *node = name ? document->root : NULL;
    while (node && path) {
        kr_path_next_name(&path, name);
        node = kr_json_get(node, name);
    }
    return node;
}
