#include "schema/attachment.h"

#include <stdlib.h>
#include <string.h>

/* The index of the first attachment whose ID is not before `id`. They are sorted by their IDs. */
static size_t lower_bound(const kr_document *document, const char *id) {
    size_t low = 0, high = document->attachments.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(document->attachments.items[middle].id, id) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

kr_attachment *kr_document_attachment(const kr_document *document, const char *id) {
    size_t index = id ? lower_bound(document, id) : KR_NOT_FOUND;
    if (index >= document->attachments.count)
        return NULL;
    kr_attachment *attachment = &document->attachments.items[index];
    return strcmp(attachment->id, id) == 0 ? attachment : NULL;
}

kr_status kr_document_attach(kr_document *document, const kr_attachment *attachment,
                             kr_error *error) {
    if (kr_document_attachment(document, attachment->id))
        return KR_OK;
    size_t index = lower_bound(document, attachment->id);
    size_t later = document->attachments.count - index;
    KR_TRY(KR_PUSH(&document->arena, document->attachments, *attachment, error));
    kr_attachment *place = &document->attachments.items[index];
    memmove(place + 1, place, later * sizeof *place);
    *place = *attachment;
    kr_shared_arena_retain(attachment->memory);
    return KR_OK;
}

static int by_id(const void *a, const void *b) {
    return strcmp(((const kr_attachment *)a)->id, ((const kr_attachment *)b)->id);
}

kr_status kr_document_attach_all(kr_document *document, const kr_attachment *attachments,
                                 size_t count, kr_error *error) {
    kr_status status = KR_OK;
    for (size_t i = 0; i < count && status == KR_OK; i++)
        if ((status = KR_PUSH(&document->arena, document->attachments, attachments[i], error)) ==
            KR_OK)
            kr_shared_arena_retain(attachments[i].memory);
    kr_attachment *all = document->attachments.items;
    size_t kept = 0;
    if (all)
        qsort(all, document->attachments.count, sizeof *all, by_id);
    for (size_t i = 0; all && i < document->attachments.count; i++)
        if (kept && by_id(&all[kept - 1], &all[i]) == 0)
            kr_shared_arena_release(all[i].memory);
        else
            all[kept++] = all[i];
    document->attachments.count = kept;
    return status;
}

/* Whether `node` is the value of a key "arrays". */
static bool is_reference(const cJSON *node) {
    return node->string && strcmp(node->string, "arrays") == 0;
}

bool kr_json_has_attachments(const cJSON *node) {
    for (const cJSON *child = node ? node->child : NULL; child; child = child->next)
        if (kr_json_has_attachments(child))
            return true;
    return node && is_reference(node);
}

/* Marks the attachments that `node` refers to. */
static void mark_referenced(const kr_document *document, const cJSON *node) {
    kr_attachment *attachment =
        is_reference(node) ? kr_document_attachment(document, cJSON_GetStringValue(node)) : NULL;
    if (attachment)
        attachment->is_marked = true;
    for (const cJSON *child = node->child; child; child = child->next)
        mark_referenced(document, child);
}

void kr_document_prune_attachments(kr_document *document) {
    if (document->attachments.count == 0)
        return;
    mark_referenced(document, document->root);
    kr_attachment *attachments = document->attachments.items;
    size_t survivors = 0;
    for (size_t i = 0; i < document->attachments.count; i++) {
        bool is_referenced = attachments[i].is_marked;
        attachments[i].is_marked = false;
        if (is_referenced)
            attachments[survivors++] = attachments[i];
        else
            kr_shared_arena_release(attachments[i].memory);
    }
    document->attachments.count = survivors;
}

kr_status kr_read_attachment(const kr_reader *reader, const kr_param *param, const cJSON *node,
                             void *field) {
    const kr_attachment *found =
        kr_document_attachment(reader->document, cJSON_GetStringValue(node));
    if (!found || found->type != param->type)
        return kr_reader_fail(reader, node,
                              "this stands for %s that a program gave to the scene as arrays, "
                              "which JSON does not store; give a \"file\" in its place",
                              param->type->name);
    memcpy(field, &found->data, sizeof found->data);
    return kr_arena_keep_alive(reader->arena, found->memory, reader->error);
}
