#include "schema/digest.h"

#include "math/random.h"

#include <string.h>

uint64_t kr_digest_bytes(uint64_t digest, const void *data, size_t size) {
    for (size_t i = 0; i < size; i += sizeof digest) {
        uint64_t word = 0;
        memcpy(&word, (const char *)data + i, size - i < sizeof word ? size - i : sizeof word);
        digest = kr_hash(digest, word);
    }
    return kr_hash(digest, size);
}

uint64_t kr_digest_text(uint64_t digest, const char *text) {
    return kr_digest_bytes(digest, text, text ? strlen(text) : 0);
}

uint64_t kr_digest_json(uint64_t digest, const cJSON *node) {
    if (!node)
        return kr_hash(digest, 0);
    digest = kr_hash(kr_digest_text(digest, node->string), (uint8_t)node->type);
    if (cJSON_IsNumber(node))
        return kr_digest_bytes(digest, &node->valuedouble, sizeof node->valuedouble);
    for (const cJSON *child = node->child; child; child = child->next)
        digest = kr_digest_json(digest, child);
    return kr_digest_text(digest, node->valuestring);
}
