/* Arrays that a program has handed to a scene: strands, a mesh or an image. They stay outside the
 * JSON, which refers to them by a hash of their contents under the key "arrays". So whatever
 * fingerprints the JSON also covers the arrays. */
#pragma once

#include "schema/param.h"

/* Adds an attachment to the document, unless it has an equal one, and keeps its memory alive. */
kr_status kr_document_attach(kr_document *document, const kr_attachment *attachment,
                             kr_error *error);

/* Does what kr_document_attach does with many attachments, in less time. */
kr_status kr_document_attach_all(kr_document *document, const kr_attachment *attachments,
                                 size_t count, kr_error *error);

/* Returns NULL if the document has no attachment with this ID, or if `id` is NULL. */
kr_attachment *kr_document_attachment(const kr_document *document, const char *id);

/* Whether `node`, which may be NULL, refers to any attachment. */
bool kr_json_has_attachments(const cJSON *node);

/* Lets go of the attachments that the JSON no longer refers to. It reads the whole document, so
 * call it only after an edit that has replaced a reference. */
void kr_document_prune_attachments(kr_document *document);

/* The `read` function of a type whose value is an attachment of that same type. The field becomes a
 * pointer to the attachment's data. */
kr_status kr_read_attachment(const kr_reader *reader, const kr_param *param, const cJSON *node,
                             void *field);

/* The row of the key "arrays" in a parameter table. */
#define KR_ARRAYS_KEY(owner, field, attachment_type)                                               \
    { .name = "arrays", .offset = offsetof(owner, field), .type = &(attachment_type) }
