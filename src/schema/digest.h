/* 64-bit digests that tell whether something has changed. They are no defence against forgery. */
#pragma once

#include <cJSON.h>
#include <stddef.h>
#include <stdint.h>

/* Each continues from `digest`, which may start as 0. */
uint64_t kr_digest_bytes(uint64_t digest, const void *data, size_t size);
uint64_t kr_digest_text(uint64_t digest, const char *text);

/* Of a value and its key, whatever their spacing and spelling in the file. `node` may be NULL. */
uint64_t kr_digest_json(uint64_t digest, const cJSON *node);
