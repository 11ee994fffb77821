#include "import/json/animation.h"

#include "import/json/import_key.h"
#include "import/json/preview.h"
#include "import/json/track.h"
#include "schema/types.h"

#include <string.h>

static bool can_be_animated(const char *path) {
    return !kr_path_under(path, "animation") && !kr_path_under(path, "frame") &&
           !kr_path_under(path, "import");
}

/* Makes an override in each keyframe of the track `node`. `rest` is the dotted path within the
 * track's value. Sets `*is_found` if any keyframe changed. A malformed track is left for the
 * importer to refuse. */
static kr_status set_in_keyframes(const kr_document *document, const cJSON *node, const char *rest,
                                  const char *value, bool *is_found, kr_error *error) {
    const cJSON *keys = kr_json_get(node, "keys");
    for (const cJSON *key = keys ? keys->child : NULL; key; key = key->next) {
        kr_document keyframe = {.root = cJSON_GetArrayItem(key, 1)};
        if (!keyframe.root || cJSON_IsNull(keyframe.root))
            continue;
        kr_status status = kr_document_set(&keyframe, rest, value, error);
        *is_found |= keyframe.notes.count == 0;
        kr_arena_free(&keyframe.arena);
        if (status == KR_ERROR_INPUT) {
            kr_error why = *error;
            return kr_fail_at(document, key, error, "this key gives all of %s, and %s",
                              node->string, why.cause);
        }
        KR_TRY(status);
    }
    return KR_OK;
}

/* Removes the tracks at or under a dotted path, and returns whether there were any. */
static bool remove_tracks_under(cJSON *tracks, const char *path) {
    bool is_found = false;
    for (cJSON *node = tracks->child, *next; node; node = next) {
        next = node->next;
        if (kr_path_under(node->string, path)) {
            cJSON_Delete(cJSON_DetachItemViaPointer(tracks, node));
            is_found = true;
        }
    }
    return is_found;
}

/* Makes an override in the document, and in the tracks that would otherwise undo it. */
static kr_status set_with_tracks(kr_document *document, const char *path, const char *value,
                                 kr_error *error) {
    cJSON *tracks = kr_json_get(document->root, "animation");
    if (!cJSON_IsObject(tracks) || !can_be_animated(path))
        return kr_document_set(document, path, value, error);
    bool is_in_keyframes = false;
    for (const cJSON *node = tracks->child; node; node = node->next) {
        const char *rest = kr_path_under(path, node->string);
        if (rest && rest[0])
            KR_TRY(set_in_keyframes(document, node, rest, value, &is_in_keyframes, error));
    }
    size_t notes = document->notes.count;
    kr_status status = kr_document_set(document, path, value, error);
    if (status != KR_ERROR_INPUT || !is_in_keyframes) /* what a track replaces may have any shape */
        KR_TRY(status);
    if (remove_tracks_under(tracks, path) || is_in_keyframes)
        document->notes.count = notes; /* there was something to remove after all */
    return KR_OK;
}

/* Turns "import": PATH into "import": {"file": PATH}, so that another key can be set in it. */
static kr_status spell_out_import(kr_document *document, kr_error *error) {
    const cJSON *path = kr_json_get(document->root, "import");
    if (!cJSON_IsString(path))
        return KR_OK;
    kr_builder json = kr_builder_start();
    kr_put_string(&json, json.root, "file", path->valuestring);
    cJSON *keys = kr_builder_finish(&json);
    return keys ? kr_document_put(document, "import", keys, error) : kr_fail_memory(error);
}

/* Whether removing `path` must leave a null, to remove an imported value. An entry that the scene
 * defines itself, or an item of its list, is simply removed. */
static bool removes_imported_value(kr_document *document, const char *path) {
    if (!kr_json_get(document->root, "import") || !can_be_animated(path))
        return false;
    char *name = kr_arena_alloc(&document->arena, strlen(path) + 1, 1);
    const cJSON *node = name ? document->root : NULL;
    bool is_own = false;
    for (int depth = 0; node && path; depth++) {
        is_own |= cJSON_IsArray(node);
        kr_path_next_name(&path, name);
        node = kr_json_get(node, name);
        is_own |= depth == 1 && !path && kr_json_get(node, "type");
    }
    kr_arena_release(&document->arena, name);
    return !is_own;
}

kr_status kr_animation_override(kr_document *document, const char *path, const char *value,
                                kr_error *error) {
    const char *import_key = kr_path_under(path, "import");
    if (import_key && import_key[0])
        KR_TRY(spell_out_import(document, error));
    const bool stores_null = strcmp(value, "null") == 0 && removes_imported_value(document, path);
    const size_t notes = document->notes.count;
    KR_TRY(set_with_tracks(document, path, value, error));
    kr_preview_drop_replaced_pigments(document);
    if (!stores_null)
        return KR_OK;
    document->notes.count = notes;
    return kr_document_store_null(document, path, error);
}

/* Writes one track's value at `frame` into the evaluated document. A null value removes the key. */
static kr_status apply_track(const kr_entry *entry, double frame, kr_document *evaluated,
                             kr_error *error) {
    bool is_interpolated = false;
    cJSON *value = kr_track_evaluate(entry, frame, &is_interpolated);
    if (!value)
        return kr_fail_memory(error);
    bool removes = cJSON_IsNull(value);
    KR_TRY(kr_document_put(evaluated, entry->name, value, error));
    if (!removes)
        kr_json_mark_keyframed(value, is_interpolated);
    return KR_OK;
}

/* Reads every track of the reader's document, and writes its value into `evaluated`. */
static kr_status apply_tracks(const kr_reader *reader, kr_document *evaluated) {
    const cJSON *root = reader->document->root;
    const cJSON *given_frame = kr_json_get(root, "frame"), *tracks = kr_json_get(root, "animation");
    double frame = NAN;
    if (given_frame)
        KR_TRY(
            kr_type_number.read(reader, &(kr_param){.type = &kr_type_number}, given_frame, &frame));
    if (!cJSON_IsObject(tracks))
        return kr_reader_fail_type(reader, &(kr_param){.type = &kr_type_map}, tracks);
    evaluated->frame_label =
        kr_is_set(frame) ? kr_arena_format(reader->arena, "frame %.10g", frame) : "the first frame";
    if (!evaluated->frame_label)
        return kr_fail_memory(reader->error);
    for (const cJSON *node = tracks->child; node; node = node->next) {
        kr_entry entry;
        KR_TRY(kr_entry_read(reader, &kr_track_family, node, &entry));
        if (!can_be_animated(entry.name))
            return kr_reader_fail(reader, node, "this cannot be animated");
        KR_TRY(apply_track(&entry, frame, evaluated, reader->error));
    }
    kr_preview_drop_replaced_pigments(evaluated);
    return KR_OK;
}

/* Gives the view a tree of its own, in which the import is merged, and the attachments of both. */
static kr_status apply_import(const kr_document *document, kr_document *view, kr_error *error) {
    memset(&view->attachments, 0, sizeof view->attachments);
    view->root = NULL;
    KR_TRY(kr_import_get(document, &view->arena, &view->imported, error));
    KR_TRY(kr_import_merge(document, view->imported, &view->root, error));
    KR_TRY(kr_document_attach_all(view, view->imported->attachments.items,
                                  view->imported->attachments.count, error));
    return kr_document_attach_all(view, document->attachments.items, document->attachments.count,
                                  error);
}

kr_status kr_document_expand(const kr_document *document, kr_document *view, kr_error *error) {
    *view = *document;
    view->arena = (kr_arena){0};
    view->import_cache = NULL;
    memset(&view->notes, 0, sizeof view->notes);
    if (!kr_json_get(document->root, "import") || !document->import_cache)
        return KR_OK;
    KR_TRY(apply_import(document, view, error));
    cJSON_DeleteItemFromObjectCaseSensitive(view->root, "import");
    return KR_OK;
}

kr_status kr_animation_evaluate(const kr_document *document, kr_document *evaluated,
                                kr_error *error) {
    KR_TRY(kr_document_expand(document, evaluated, error));
    if (!kr_json_get(evaluated->root, "animation"))
        return KR_OK;
    if (evaluated->root == document->root)
        evaluated->root = cJSON_Duplicate(document->root, true);
    if (!evaluated->root)
        return kr_fail_memory(error);
    return apply_tracks(&(kr_reader){document, &evaluated->arena, error, NULL}, evaluated);
}

void kr_animation_release(const kr_document *document, kr_document *evaluated) {
    if (evaluated->root == document->root)
        evaluated->root = NULL;
    if (evaluated->attachments.items == document->attachments.items)
        evaluated->attachments.count = 0;
    kr_document_free(evaluated);
}
