#include "schema/document.h"

#include "base/file.h"
#include "base/file_format.h"
#include "base/names.h"
#include "schema/import_cache.h"
#include "schema/json_text.h"

#include <string.h>

static kr_status check_duplicate_keys(kr_document *document, const cJSON *node, kr_error *error) {
    kr_names seen = {0};
    for (const cJSON *child = node->child; child; child = child->next) {
        if (child->string) {
            if (kr_names_find(&seen, child->string) != KR_NOT_FOUND)
                return kr_fail_at(document, child, error, "duplicate key \"%s\"", child->string);
            KR_TRY(kr_names_add(&seen, &document->arena, child->string, 0, error));
        }
        KR_TRY(check_duplicate_keys(document, child, error));
    }
    kr_arena_release(&document->arena, seen.slots);
    return KR_OK;
}

/* Parses `text`, which the document's arena owns. It is NULL if its allocation failed. */
static kr_status parse(kr_document *document, const char *path, char *text, kr_error *error) {
    document->path = kr_arena_format(&document->arena, "%s", path);
    document->text = text;
    if (!document->path || !text)
        return kr_fail_memory(error);
    KR_TRY(kr_import_cache_create(&document->import_cache, error));
    KR_TRY(kr_json_text_parse(document, text, error));
    return check_duplicate_keys(document, document->root, error);
}

kr_status kr_document_load(kr_document *document, const char *path, kr_error *error) {
    *document = (kr_document){0};
    KR_TRY(kr_file_refuse_foreign(path, KR_READS_SCENE, error));
    kr_bytes text;
    KR_TRY(kr_file_read_text(path, KR_JSON_MAX_BYTES, &document->arena, &text, error));
    return parse(document, path, text.data, error);
}

kr_status kr_document_parse(kr_document *document, const char *path, const char *text,
                            kr_error *error) {
    *document = (kr_document){0};
    if (strlen(text) > KR_JSON_MAX_BYTES)
        return kr_fail(error, path, "the limit for JSON is %d MiB", KR_JSON_MAX_BYTES >> 20);
    return parse(document, path, kr_arena_format(&document->arena, "%s", text), error);
}

/* Copies a string, which may be NULL, into `arena`. */
static kr_status copy_text(kr_arena *arena, const char *text, const char **copy, kr_error *error) {
    *copy = text ? kr_arena_format(arena, "%s", text) : NULL;
    return *copy || !text ? KR_OK : kr_fail_memory(error);
}

kr_status kr_document_copy(kr_document *copy, const kr_document *document, kr_error *error) {
    *copy = (kr_document){.root = cJSON_Duplicate(document->root, true),
                          .import_cache = document->import_cache};
    if (copy->import_cache)
        kr_shared_arena_retain(copy->import_cache->owner);
    kr_arena *arena = &copy->arena;
    const char *text = NULL;
    KR_TRY(copy_text(arena, document->path, &copy->path, error));
    KR_TRY(copy_text(arena, document->text, &copy->text, error));
    for (size_t i = 0; i < document->shaders.count; i++)
        KR_TRY(KR_PUSH(arena, copy->shaders, document->shaders.items[i], error));
    for (size_t i = 0; i < document->notes.count; i++) {
        KR_TRY(copy_text(arena, document->notes.items[i], &text, error));
        KR_TRY(KR_PUSH(arena, copy->notes, text, error));
    }
    for (size_t i = 0; i < document->other_assets.count; i++) {
        KR_TRY(copy_text(arena, document->other_assets.items[i], &text, error));
        KR_TRY(KR_PUSH(arena, copy->other_assets, text, error));
        KR_TRY(KR_PUSH(arena, copy->other_digests, document->other_digests.items[i], error));
    }
    for (size_t i = 0; i < document->attachments.count; i++) {
        KR_TRY(KR_PUSH(arena, copy->attachments, document->attachments.items[i], error));
        kr_shared_arena_retain(document->attachments.items[i].memory);
    }
    return copy->root ? KR_OK : kr_fail_memory(error);
}

void kr_document_free(kr_document *document) {
    for (size_t i = 0; i < document->attachments.count; i++)
        kr_shared_arena_release(document->attachments.items[i].memory);
    if (document->import_cache)
        kr_shared_arena_release(document->import_cache->owner);
    cJSON_Delete(document->root);
    kr_arena_free(&document->arena);
    *document = (kr_document){0};
}
