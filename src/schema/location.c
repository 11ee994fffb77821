/* Where each value of a document came from, and errors that point to that place. */
#include "schema/json_text.h"

#include <stdio.h>
#include <string.h>

/* keratin never reads a number from cJSON's `valueint`, so that field holds the node's byte offset
 * in the text (json_text.h). A node that is not in the text has one of these origins there. */
enum { NO_POSITION = -1, AT_KEYFRAME = -2, INTERPOLATED = -3, BUILT_IN = -4, IMPORTED = -5 };

/* Sets the origin of `node` and of all its descendants. */
static void set_origin(cJSON *node, int origin) {
    node->valueint = origin;
    for (cJSON *child = node->child; child; child = child->next)
        set_origin(child, origin);
}

void kr_json_forget_positions(cJSON *node) {
    set_origin(node, NO_POSITION);
}

void kr_json_mark_built_in(cJSON *node) {
    set_origin(node, BUILT_IN);
}

bool kr_json_is_built_in(const cJSON *node) {
    return node->valueint == BUILT_IN;
}

void kr_json_mark_imported(cJSON *node) {
    set_origin(node, IMPORTED);
}

bool kr_json_is_imported(const cJSON *node) {
    return node->valueint == IMPORTED;
}

void kr_json_mark_keyframed(cJSON *node, bool is_interpolated) {
    set_origin(node, is_interpolated ? INTERPOLATED : AT_KEYFRAME);
}

bool kr_json_is_interpolated(const cJSON *node) {
    return node->valueint == INTERPOLATED;
}

/* Searches the descendants of `node` for `target`. If it is found, appends its dotted path to
 * `path` and returns true. */
static bool find_path(const cJSON *node, const cJSON *target, char *path, size_t size) {
    size_t used = strlen(path);
    int index = 0;
    for (const cJSON *child = node->child; child; child = child->next, index++) {
        if (child != target && !child->child)
            continue;
        if (child->string)
            snprintf(path + used, size - used, "%s%s", used ? "." : "", child->string);
        else
            snprintf(path + used, size - used, "%s%d", used ? "." : "", index);
        if (child == target || find_path(child, target, path, size))
            return true;
    }
    path[used] = '\0';
    return false;
}

void kr_document_set_error(const kr_document *document, const cJSON *node, kr_error *error,
                           const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    kr_error_set_list(error, document->path, 0, format, arguments);
    va_end(arguments);
    if (!node || (node != document->root &&
                  !find_path(document->root, node, error->place, sizeof error->place)))
        return;
    size_t used = strlen(error->place);
    if (!document->text) /* the tree was made from a file of another format */
        return;
    if (node->valueint == NO_POSITION)
        snprintf(error->place + used, sizeof error->place - used, " (as overridden)");
    else if (node->valueint <= BUILT_IN)
        snprintf(error->place + used, sizeof error->place - used, " (as imported)");
    else if (node->valueint < 0)
        snprintf(error->place + used, sizeof error->place - used, " (as keyframed for %s)",
                 document->frame_label);
    else
        kr_json_text_locate(document, document->text + node->valueint, error);
}

/* Returns the descendant of `node` whose dotted path is `path`, or NULL. Names may contain
 * unescaped dots, as they do in an error's place. */
static const cJSON *find_node(const cJSON *node, const char *path) {
    int index = 0;
    for (const cJSON *child = node->child; child; child = child->next, index++) {
        char number[16];
        snprintf(number, sizeof number, "%d", index);
        const char *name = child->string ? child->string : number;
        size_t length = strlen(name);
        if (strncmp(path, name, length) != 0)
            continue;
        const cJSON *found = path[length] == '\0'  ? child
                             : path[length] == '.' ? find_node(child, path + length + 1)
                                                   : NULL;
        if (found)
            return found;
    }
    return NULL;
}

void kr_document_locate(const kr_document *document, kr_error *error) {
    if (error->file[0])
        return;
    const kr_error unlocated = *error;
    const cJSON *node = find_node(document->root, unlocated.place);
    if (node)
        kr_document_set_error(document, node, error, "%s", unlocated.cause);
    else
        snprintf(error->file, sizeof error->file, "%s", document->path);
}
