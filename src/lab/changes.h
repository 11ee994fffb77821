/* What differs between the scenes of two renders, by their metadata. It helps a reader to find the
 * cause of a failure, and has no part in the verdict. */
#pragma once

#include "image/picture.h"

/* Sentences, each of which names a scene key or an asset. */
typedef struct kr_changes {
    bool are_known; /* both pictures record their scenes */
    KR_ARRAY(const char *) sentences;
    KR_ARRAY(const char *) keys; /* the dotted path of every key that differs, however many */
} kr_changes;

/* Leaves out the keys that change only the noise or the storage. `arena` owns the result. */
kr_status kr_changes_find(const kr_picture *reference, const kr_picture *test, kr_arena *arena,
                          kr_changes *changes, kr_error *error);
