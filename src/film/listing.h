/* The text in which stored files say what they were made from: a line "DIGEST NAME" for each thing,
 * with 16 hexadecimal digits in the digest, sorted by name. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

/* One line of such a text. */
typedef struct kr_listing_line {
    uint64_t digest;
    const char *name;
} kr_listing_line;

/* Lines being gathered or read. Start from `{.error = error}`, and end with `kr_listing_finish` or
 * by freeing `scratch`. */
typedef struct kr_listing {
    kr_arena scratch;
    KR_ARRAY(kr_listing_line) lines;
    kr_error *error;
} kr_listing;

/* Adds a line, with a copy of the name. A NULL name means that memory ran out. */
kr_status kr_listing_add(kr_listing *listing, uint64_t digest, const char *name);

/* Adds the lines of a text, which may come from a file and so may hold anything. */
kr_status kr_listing_read(kr_listing *listing, const char *text);

/* Gives the sorted text, in `arena`, if `status` is KR_OK. Frees the listing whatever it is. */
kr_status kr_listing_finish(kr_listing *listing, kr_status status, kr_arena *arena,
                            const char **text);

/* Room for a line's name in a message. */
enum { KR_NAME_SIZE = 512 };

/* Whether two texts differ; and if so, the first name under which they do. */
bool kr_listings_differ(const char *a, const char *b, char name[KR_NAME_SIZE]);
