/* A document kept for later in little memory. As a tree, each number of a scene's inline strands
 * takes 80 bytes; packed, it takes 13. */
#pragma once

#include "schema/document.h"

/* Zero is empty. */
typedef struct kr_packed_document {
    kr_document shell; /* all but the tree; free this to free the whole */
    const char *tree;  /* in the shell's arena */
} kr_packed_document;

/* Packs an exact copy. Free its shell even after a failure. */
kr_status kr_document_pack(const kr_document *document, kr_packed_document *packed,
                           kr_error *error);

/* Gives what kr_document_copy gave for the original. Free it even after a failure. */
kr_status kr_document_unpack(const kr_packed_document *packed, kr_document *document,
                             kr_error *error);
